//! Which of a project's plans is meant.

use std::fmt;

use camino::Utf8Path;
use serde::Serialize;

use crate::base::text::quoted;
use crate::layouts::paceflow;
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{ARCHIVE, PLANS, POINTER, PlanLocation, ROOT_PLAN, is_plan_id};
use crate::project::root::{ProjectRoot, holds_plan};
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
            return Ok(Some((LoadedPlan::load(self.io, self.named(id)?)?, Why::Selector)));
        }
        let bound = session.and_then(|id| self.open_named(id));
        let pointed = std::iter::once_with(|| self.open_in(&self.project.root, &self.pointer()?));
        let candidates = (bound.into_iter().map(|location| (location, Why::Session)))
            .chain(pointed.flatten().map(|location| (location, Why::Pointer)))
            .chain(std::iter::once_with(|| self.open()).flatten().map(|location| (location, Why::Newest)));
        for (location, why) in candidates {
            let loaded = LoadedPlan::load(self.io, location)?;
            if !loaded.is_closed() {
                return Ok(Some((loaded, why)));
            }
        }
        Ok(None)
    }

    /// The plan with this id, open or closed. No other plan ever stands in for it.
    pub fn named(self, id: &str) -> Result<PlanLocation> {
        self.open_named(id).or_else(|| self.closed_named(id)).ok_or_else(|| {
            let hint = match self.ids(PLANS).find(|whole| !id.is_empty() && whole.contains(id)) {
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

    /// The plans outside the archive, newest first by their dated ids, then the root plan, then the artifacts.
    pub fn open(self) -> impl Iterator<Item = PlanLocation> + 'a {
        let root = &self.project.root;
        let named = self.ids(PLANS).map(move |id| PlanLocation::named(root, &id));
        let held =
            named.chain([PlanLocation::root(root)]).filter(move |location| holds_plan(self.io, location));
        held.chain(std::iter::once_with(move || self.artifacts()).flatten())
    }

    /// The project's artifacts. Those that pace cannot read are passed over once it has plans of its own there.
    pub fn artifacts(self) -> Option<PlanLocation> {
        let is_left_behind = |location: &PlanLocation| {
            paceflow::is_later_version(self.io, location)
                && self.io.node(&self.project.root.join(PLANS)).is_some()
        };
        paceflow::find(self.io, self.project).filter(|location| !is_left_behind(location))
    }

    /// The archived plans, newest first.
    pub fn closed(self) -> impl Iterator<Item = PlanLocation> + 'a {
        self.ids(ARCHIVE).filter_map(move |id| self.closed_named(&id))
    }

    fn ids(self, dir: &str) -> impl Iterator<Item = String> + use<> {
        let mut ids = self.io.names(&self.project.root.join(dir));
        ids.retain(|id| is_plan_id(id));
        ids.sort_unstable();
        ids.into_iter().rev()
    }

    pub(crate) fn open_in(self, root: &Utf8Path, id: &str) -> Option<PlanLocation> {
        let named = is_plan_id(id).then(|| PlanLocation::named(root, id));
        let in_root = (id == ROOT_PLAN).then(|| PlanLocation::root(root));
        let project = || ProjectRoot { root: root.into(), ..self.project.clone() };
        let in_artifacts =
            || (id == paceflow::PLAN_ID).then(|| Plans { project: &project(), ..self }.artifacts())?;
        named.into_iter().chain(in_root).find(|location| holds_plan(self.io, location)).or_else(in_artifacts)
    }
}
