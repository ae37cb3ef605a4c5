//! Which of a project's plans is meant.

use std::fmt;

use camino::Utf8Path;
use serde::Serialize;

use super::{LAYOUTS, standing_plan};
use crate::base::text::quoted;
use crate::layouts::{self};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::PlanLocation;
use crate::project::paths::{ARCHIVE, PLANS, POINTER, is_plan_id};
use crate::project::root::{ProjectRoot, holds_plan, plan_ids};
use crate::{Error, Result};

/// Why a plan was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// `--plan` or `PLAN_ID` names it.
    Selector,
    /// The session is bound to it.
    Session,
    /// `.active_plan` names it.
    Pointer,
    /// Nothing chooses, and it is the newest that is open.
    Newest,
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Why::Selector => "named by --plan or PLAN_ID",
            Why::Session => "this session works on it",
            Why::Pointer => "named by .planning/.active_plan",
            Why::Newest => "the newest open plan",
        })
    }
}

/// A project's plans.
#[derive(Clone, Copy)]
pub struct Plans<'a> {
    /// The project's files.
    pub io: &'a dyn ProjectIo,
    /// The project.
    pub project: &'a ProjectRoot,
}

impl<'a> Plans<'a> {
    /// The plan that a command or hook is about, and why.
    pub fn choose(self, selector: Option<&str>, session: Option<&str>) -> Result<Option<(LoadedPlan, Why)>> {
        if let Some(id) = selector {
            return Ok(Some((layouts::load(self.io, self.named(id)?)?, Why::Selector)));
        }
        let bound = session.and_then(|id| self.open_named(id));
        let pointed = std::iter::once_with(|| self.open_in(&self.project.root, &self.pointer()?));
        let candidates = (bound.into_iter().map(|location| (location, Why::Session)))
            .chain(pointed.flatten().map(|location| (location, Why::Pointer)))
            .chain(std::iter::once_with(|| self.open()).flatten().map(|location| (location, Why::Newest)));
        for (location, why) in candidates {
            let loaded = layouts::load(self.io, location)?;
            let gives_way = || layouts::of(&loaded.location).gives_way(self.io, self.project, &loaded);
            if !(loaded.is_closed() || why == Why::Pointer && gives_way()) {
                return Ok(Some((loaded, why)));
            }
        }
        Ok(None)
    }

    /// The plan with this id, open or closed. No other plan ever stands in for it.
    pub fn named(self, id: &str) -> Result<PlanLocation> {
        self.open_named(id).or_else(|| self.closed_named(id)).ok_or_else(|| {
            let hint = match plan_ids(self.io, &self.project.root.join(PLANS))
                .chain(layouts::waiting(self.io, &self.project.root))
                .find(|whole| !id.is_empty() && whole.contains(id))
            {
                Some(whole) => format!("Give the whole id, such as {whole}."),
                None => "`pace list --all` shows the ids.".into(),
            };
            Error::not_found(format!("no plan has the id {}", quoted(id)), hint)
        })
    }

    /// The open plan with this id. A worktree that lacks it, open or closed, has the main checkout's.
    fn open_named(self, id: &str) -> Option<PlanLocation> {
        let at_home = || {
            self.open_in(self.project.main_checkout.as_ref().filter(|_| self.closed_named(id).is_none())?, id)
        };
        self.open_in(&self.project.root, id).or_else(at_home)
    }

    /// The closed plan with this id.
    pub(crate) fn closed_named(self, id: &str) -> Option<PlanLocation> {
        Some(PlanLocation::archived(&self.project.root, id))
            .filter(|location| is_plan_id(id) && holds_plan(self.io, location))
    }

    /// The id in `.active_plan`, which may name nothing.
    pub fn pointer(self) -> Option<String> {
        let text = self.io.read_text(&self.project.root.join(POINTER)).ok()??;
        Some(text.content.trim().to_owned())
    }

    /// The plans outside the archive: those of each layout in turn, the newest first.
    pub fn open(self) -> impl Iterator<Item = PlanLocation> + 'a {
        LAYOUTS.iter().flat_map(move |layout| layout.open(self.io, self.project))
    }

    /// The plan that stays where it is when all the work in it has ended, if there is one that commands can choose.
    pub fn standing(self) -> Option<PlanLocation> {
        self.open_in(&self.project.root, &standing_plan(self.io, self.project)?.id)
    }

    /// The archived plans, newest first, and then those that other layouts have done with.
    pub fn closed(self) -> impl Iterator<Item = PlanLocation> + 'a {
        let archived =
            plan_ids(self.io, &self.project.root.join(ARCHIVE)).filter_map(move |id| self.closed_named(&id));
        archived.chain(LAYOUTS.iter().flat_map(move |layout| layout.closed(self.io, self.project)))
    }

    /// The open plan with this id in the checkout at `root`.
    pub(crate) fn open_in(self, root: &Utf8Path, id: &str) -> Option<PlanLocation> {
        let project = ProjectRoot { root: root.into(), ..self.project.clone() };
        LAYOUTS.iter().find_map(|layout| layout.open_named(self.io, &project, id))
    }
}
