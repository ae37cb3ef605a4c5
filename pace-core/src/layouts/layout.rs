//! What a layout does in its own way. Rules, approvals and verdicts see only the [`Plan`].

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::controls::Mode;
use crate::Result;
use crate::base::markdown::Block;
use crate::event::Change;
use crate::plan::{NewPhase, Phase, Plan, Status, Template};
use crate::project::changes::Changes;
use crate::project::io::{FileProbe, ProjectIo};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{Layout, PlanLocation};
use crate::project::paths::PathKind;
use crate::project::root::{Activation, ProjectRoot};
use crate::records::journal::{self, TestRow};

/// A plan to make.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewPlan {
    /// Its title.
    pub title: String,
    /// What it is for.
    pub goal: Option<String>,
    /// Its phases. With none, it gets the template's.
    pub phases: Vec<NewPhase>,
    /// The form that it takes.
    pub template: Template,
    /// How far it runs by itself. The project's own mode is a floor.
    pub mode: Mode,
}

/// One change to a plan.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Edit<'a> {
    Phase {
        id: &'a str,
        status: Status,
        note: Option<&'a str>,
    },
    Task {
        id: &'a str,
        status: Status,
        note: Option<&'a str>,
    },
    TickOpenTasks {
        phase: &'a str,
    },
    /// Gives these statuses to the phases and tasks on these lines of new work.
    MarkLines(&'a BTreeMap<usize, Status>),
    /// Only what the plan says of where it stands.
    Pointers,
    AddPhase(&'a NewPhase),
    AddTask {
        phase: &'a str,
        text: &'a str,
    },
}

/// New work, as a layout has written it.
pub(crate) struct Begun {
    pub loaded: LoadedPlan,
    /// Its phase, where it joined a plan that holds other work too.
    pub phase: Option<String>,
}

/// A question about a path from the project's root, with `/` in it.
pub type PathTest = Box<dyn Fn(&str) -> bool + Sync>;

/// Plans, found one at a time.
pub(crate) type Found<'a> = Box<dyn Iterator<Item = PlanLocation> + 'a>;

/// Why an agent may not make a write.
pub(crate) struct Objection {
    /// What the write would do, to follow the file's name.
    pub what: &'static str,
    pub next: &'static str,
}

/// How a layout finds, reads and writes its files.
pub(crate) trait PlanLayout: Sync {
    /// The arrangements of files that it reads and writes.
    fn layouts(&self) -> &'static [&'static Layout];

    /// The plans of `project` that are outside the archive, the newest first.
    fn open<'a>(&self, files: &'a dyn FileProbe, project: &'a ProjectRoot) -> Found<'a>;

    /// The plans that it has done with, other than those in pace's archive.
    fn closed<'a>(&self, _files: &'a dyn FileProbe, _project: &'a ProjectRoot) -> Found<'a> {
        Box::new(std::iter::empty())
    }

    /// Whether `loaded`, though `.active_plan` names it, is over and its tool has moved on to other work.
    fn gives_way(&self, _io: &dyn ProjectIo, _project: &ProjectRoot, _loaded: &LoadedPlan) -> bool {
        false
    }

    /// The open plan with this id.
    fn open_named(&self, files: &dyn FileProbe, project: &ProjectRoot, id: &str) -> Option<PlanLocation>;

    /// The open plan that `file` would state, going by its path alone.
    fn stated_by(&self, root: &Utf8Path, file: &Utf8Path) -> Option<PlanLocation>;

    /// Its one plan that stays where it is when all the work in it has ended, if it has such a thing.
    fn standing_plan(&self, _files: &dyn FileProbe, _project: &ProjectRoot) -> Option<PlanLocation> {
        None
    }

    /// How far its files turn pace on, in a project with no settings.
    fn activation(&self, _files: &dyn FileProbe, _project: &ProjectRoot) -> Activation {
        Activation::Absent
    }

    /// What the absolute `path` is, if it is one of this layout's files and not where pace keeps its own.
    fn path_kind(
        &self,
        _files: &dyn FileProbe,
        _project: &ProjectRoot,
        _path: &Utf8Path,
    ) -> Option<PathKind> {
        None
    }

    /// Tells those files from the project's own, for a walk of the whole tree.
    fn bookkeeping(&self, _files: &dyn FileProbe, _project: &ProjectRoot) -> Option<PathTest> {
        None
    }

    /// Whether it keeps the project's plans at `path`, which is outside the project.
    fn keeps_outside(&self, _files: &dyn FileProbe, _project: &ProjectRoot, _path: &Utf8Path) -> bool {
        false
    }

    /// Where the file really is, if `path` is another place where this layout could have had it.
    fn misplaced(&self, _changes: &Changes, _path: &Utf8Path) -> Option<Utf8PathBuf> {
        None
    }

    /// Why an agent may not make `change` to `path`, if it would forge something that this layout believes.
    fn objects_to(&self, _changes: &Changes, _path: &Utf8Path, _change: &Change) -> Option<Objection> {
        None
    }

    /// Whether the project's new work is written in this layout.
    fn takes_new_work(&self, _changes: &Changes) -> bool {
        false
    }

    /// Adds what has to go with the changes of a decision that is about to be carried out.
    fn before_commit(&self, _changes: &mut Changes) {}

    /// The file in which the plan at `location` describes the project, if it has one.
    fn spec_file(&self, _location: &PlanLocation) -> Option<Utf8PathBuf> {
        None
    }

    /// Whether `block` of a journal opens a day that is earlier than those above it.
    fn opens_earlier_day(&self, _block: &Block) -> bool {
        false
    }

    /// What those files say, given their texts in that order.
    fn parse(&self, layout: &Layout, texts: &[String]) -> Plan;

    /// The phases that those files hold as history, where the layout puts phases away one by one.
    fn archived_phases(&self, _texts: &[String]) -> Vec<Phase> {
        Vec::new()
    }

    /// Reads the plan at `location`, with what its ledger proves.
    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan>;

    /// Writes new work.
    fn begin(&self, changes: &mut Changes, new: &NewPlan) -> Result<Begun>;

    /// Where the outside text that new work was made from is kept.
    fn source_file(&self, changes: &Changes, begun: &Begun) -> Utf8PathBuf;

    /// Makes `edit` in `loaded` and asks for it to be saved. Gives the id of what it added, if anything.
    fn revise(&self, changes: &mut Changes, loaded: &mut LoadedPlan, edit: Edit) -> Result<String>;

    /// The folder in which pace keeps its own files for each plan, where another tool keeps the plans.
    fn records_dir(&self) -> Option<&'static str> {
        None
    }

    /// The plan of another tool's whose folder `file` would be in, going by its path alone.
    fn holding(&self, _root: &Utf8Path, _file: &Utf8Path) -> Option<PlanLocation> {
        None
    }

    /// The ids of some unfinished plans of another tool's, any of which `pace use` would take up.
    fn waiting(&self, _files: &dyn FileProbe, _root: &Utf8Path) -> Vec<String> {
        Vec::new()
    }

    /// Whether pace has kept anything for the plan. Another tool's may be one that it has only seen.
    fn is_taken_up(&self, _files: &dyn FileProbe, _location: &PlanLocation) -> bool {
        true
    }

    /// Whether the plan's own tool has archived it, which needs nobody's leave.
    fn is_put_away(&self, _location: &PlanLocation) -> bool {
        false
    }

    /// Makes a plan of another tool's this checkout's, if it has work left or `was_chosen` before. Says whether it did.
    fn take_up(&self, _changes: &mut Changes, _location: &PlanLocation, _was_chosen: bool) -> Result<bool> {
        Ok(false)
    }

    /// Writes what was done to the journal.
    fn journal(&self, changes: &mut Changes, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()>;

    /// Writes a run of a check to the journal.
    fn journal_test(&self, changes: &mut Changes, loaded: &LoadedPlan, row: &TestRow) -> Result<()>;

    /// Shows the approvals and evidence in the plan's own files, where the layout has a place for them.
    fn show_proofs(&self, _changes: &mut Changes, _loaded: &mut LoadedPlan) {}

    /// Puts a closed plan away, and says where it went.
    fn archive(&self, changes: &mut Changes, loaded: &mut LoadedPlan) -> Result<String>;

    /// The settled phases that could be put away by themselves, while the rest of the plan stays open.
    fn archivable(&self, _loaded: &LoadedPlan) -> Vec<String> {
        Vec::new()
    }

    /// Puts away some of the [`archivable`](Self::archivable) phases, and says where they went.
    fn archive_phases(
        &self,
        changes: &mut Changes,
        loaded: &mut LoadedPlan,
        _phases: &[String],
    ) -> Result<String> {
        self.archive(changes, loaded)
    }
}
