//! Which of a project's plans is meant.

use std::fmt;

use camino::Utf8Path;
use serde::Serialize;

use crate::layout::{ARCHIVE, PLANS, POINTER, Place, ROOT_PLAN, is_plan_id};
use crate::site::{Site, holds_plan};
use crate::text::quoted;
use crate::work::Work;
use crate::world::World;
use crate::{Error, Result, artifacts};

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
    pub world: &'a dyn World,
    /// The project.
    pub site: &'a Site,
}

impl<'a> Plans<'a> {
    /// The plan that a command or hook is about, and why.
    pub fn choose(self, selector: Option<&str>, session: Option<&str>) -> Result<Option<(Work, Why)>> {
        if let Some(id) = selector {
            return Ok(Some((Work::load(self.world, self.named(id)?)?, Why::Selector)));
        }
        let bound = session.and_then(|id| self.open_named(id));
        let pointed = std::iter::once_with(|| self.open_in(&self.site.root, &self.pointer()?));
        let candidates = (bound.into_iter().map(|place| (place, Why::Session)))
            .chain(pointed.flatten().map(|place| (place, Why::Pointer)))
            .chain(std::iter::once_with(|| self.open()).flatten().map(|place| (place, Why::Newest)));
        for (place, why) in candidates {
            let work = Work::load(self.world, place)?;
            if !work.is_closed() {
                return Ok(Some((work, why)));
            }
        }
        Ok(None)
    }

    /// The plan with this id, open or closed. No other plan ever stands in for it.
    pub fn named(self, id: &str) -> Result<Place> {
        self.open_named(id).or_else(|| self.closed_named(id)).ok_or_else(|| {
            let hint = match self.ids(PLANS).find(|whole| !id.is_empty() && whole.contains(id)) {
                Some(whole) => format!("Give the whole id, such as {whole}."),
                None => "`pace list --all` shows the ids.".into(),
            };
            Error::not_found(format!("no plan has the id {}", quoted(id)), hint)
        })
    }

    /// The open plan with this id. A worktree that lacks it, open or closed, has the main checkout's.
    fn open_named(self, id: &str) -> Option<Place> {
        let at_home =
            || self.open_in(self.site.home.as_ref().filter(|_| self.closed_named(id).is_none())?, id);
        self.open_in(&self.site.root, id).or_else(at_home)
    }

    /// The closed plan with this id.
    pub(crate) fn closed_named(self, id: &str) -> Option<Place> {
        Some(Place::archived(&self.site.root, id))
            .filter(|place| is_plan_id(id) && holds_plan(self.world, place))
    }

    /// The id in `.active_plan`, which may name nothing.
    pub fn pointer(self) -> Option<String> {
        let text = self.world.read_text(&self.site.root.join(POINTER)).ok()??;
        Some(text.content.trim().to_owned())
    }

    /// The plans outside the archive, newest first by their dated ids, then the root plan, then the artifacts.
    pub fn open(self) -> impl Iterator<Item = Place> + 'a {
        let root = &self.site.root;
        let named = self.ids(PLANS).map(move |id| Place::named(root, &id));
        let held = named.chain([Place::root(root)]).filter(move |place| holds_plan(self.world, place));
        held.chain(std::iter::once_with(move || self.artifacts()).flatten())
    }

    /// The project's artifacts. Those that pace cannot read are passed over once it has plans of its own there.
    pub fn artifacts(self) -> Option<Place> {
        let is_left_behind = |place: &Place| {
            artifacts::is_later_version(self.world, place)
                && self.world.node(&self.site.root.join(PLANS)).is_some()
        };
        artifacts::find(self.world, self.site).filter(|place| !is_left_behind(place))
    }

    /// The archived plans, newest first.
    pub fn closed(self) -> impl Iterator<Item = Place> + 'a {
        self.ids(ARCHIVE).filter_map(move |id| self.closed_named(&id))
    }

    fn ids(self, dir: &str) -> impl Iterator<Item = String> + use<> {
        let mut ids = self.world.names(&self.site.root.join(dir));
        ids.retain(|id| is_plan_id(id));
        ids.sort_unstable();
        ids.into_iter().rev()
    }

    pub(crate) fn open_in(self, root: &Utf8Path, id: &str) -> Option<Place> {
        let named = is_plan_id(id).then(|| Place::named(root, id));
        let in_root = (id == ROOT_PLAN).then(|| Place::root(root));
        let site = || Site { root: root.into(), ..self.site.clone() };
        let in_artifacts =
            || (id == artifacts::PLAN_ID).then(|| Plans { site: &site(), ..self }.artifacts())?;
        named.into_iter().chain(in_root).find(|place| holds_plan(self.world, place)).or_else(in_artifacts)
    }
}
