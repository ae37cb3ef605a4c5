//! What a layout does in its own way. Rules, approvals and verdicts see only the [`Plan`].

pub mod native;
pub mod paceflow;
pub mod resolve;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::Result;
use crate::commands::NewPlan;
use crate::layouts::native::PlanFiles;
use crate::layouts::paceflow::Artifacts;
use crate::plan::{NewPhase, Phase, Plan, Status};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{Layout, PlanLocation};
use crate::records::journal::{self, TestRow};
use crate::txn::Txn;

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

/// How a layout reads and writes its files.
pub(crate) trait PlanLayout {
    /// The names of the files that state the plan.
    fn plan_files(&self) -> &'static [&'static str];

    /// What those files say, given their texts in that order.
    fn parse(&self, texts: &[String]) -> Plan;

    /// The phases that those files hold as history, where the layout puts phases away one by one.
    fn archived_phases(&self, _texts: &[String]) -> Vec<Phase> {
        Vec::new()
    }

    /// Reads the plan at `location`, with what its ledger proves.
    fn load(&self, io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan>;

    /// Writes new work.
    fn begin(&self, txn: &mut Txn, new: &NewPlan) -> Result<Begun>;

    /// Where the outside text that new work was made from is kept.
    fn source_file(&self, txn: &Txn, begun: &Begun) -> Utf8PathBuf;

    /// Makes `edit` in `loaded` and asks for it to be saved. Gives the id of what it added, if anything.
    fn revise(&self, txn: &mut Txn, loaded: &mut LoadedPlan, edit: Edit) -> Result<String>;

    /// Writes what was done to the journal.
    fn journal(&self, txn: &mut Txn, loaded: &LoadedPlan, entry: &journal::Entry) -> Result<()>;

    /// Writes a run of a check to the journal.
    fn journal_test(&self, txn: &mut Txn, loaded: &LoadedPlan, row: &TestRow) -> Result<()>;

    /// Shows the approvals and evidence in the plan's own files, where the layout has a place for them.
    fn show_proofs(&self, _scene: &mut Txn, _work: &mut LoadedPlan) {}

    /// Puts a closed plan away, and says where it went.
    fn archive(&self, txn: &mut Txn, loaded: &mut LoadedPlan) -> Result<String>;

    /// The settled phases that could be put away by themselves, while the rest of the plan stays open.
    fn archivable(&self, _work: &LoadedPlan) -> Vec<String> {
        Vec::new()
    }

    /// Puts away some of the [`archivable`](Self::archivable) phases, and says where they went.
    fn archive_phases(&self, txn: &mut Txn, loaded: &mut LoadedPlan, _phases: &[String]) -> Result<String> {
        self.archive(txn, loaded)
    }

    /// Whether a phase keeps its id for good, so that approvals can know it by that.
    fn has_lasting_ids(&self) -> bool {
        false
    }
}

impl Layout {
    pub(crate) fn format(self) -> &'static dyn PlanLayout {
        match self {
            Layout::Named | Layout::Root => &PlanFiles,
            Layout::Artifacts => &Artifacts,
        }
    }
}

impl PlanLocation {
    /// The files that state the plan.
    pub fn plan_files(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.layout.format().plan_files().iter().map(|name| self.dir.join(name))
    }

    /// The plan that those files state, with `read` giving the text of each.
    pub fn parse(&self, read: impl Fn(&camino::Utf8Path) -> Result<String>) -> Result<Plan> {
        let texts: Result<Vec<_>> = self.plan_files().map(|file| read(&file)).collect();
        Ok(self.layout.format().parse(&texts?))
    }

    /// The phases that they hold as history.
    pub(crate) fn archived_phases(
        &self,
        read: impl Fn(&camino::Utf8Path) -> Result<String>,
    ) -> Result<Vec<Phase>> {
        let texts: Result<Vec<_>> = self.plan_files().map(|file| read(&file)).collect();
        Ok(self.layout.format().archived_phases(&texts?))
    }
}
