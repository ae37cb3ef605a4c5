//! Plans, fixes and phases.

use camino::Utf8PathBuf;
use pace_core::Result;
use pace_core::commands::import::{self, Import, Imported};
use pace_core::commands::overview::{self, Overview, PlanLine};
use pace_core::commands::{self, NewPlan, Receipt};
use pace_core::plan::NewPhase;
use pace_core::txn::Txn;

use crate::store::plan_cache::PlanCache;
use crate::sys::files;
use crate::sys::threads::in_parallel;
use crate::{Project, txn};

impl Project {
    /// Makes a plan, and makes it this session's and this checkout's.
    pub fn new_plan(&self, plan: &NewPlan) -> Result<Receipt> {
        self.create(|txn| commands::create(txn, plan))
    }

    /// Brings in a pm store or a Markdown plan, unapproved. What an earlier import brought is left as it is.
    pub fn import(&self, import: &Import) -> Result<Imported> {
        // A link in the project is left for the reader to judge.
        let root = self.site().root;
        let location = |path: Utf8PathBuf| if path.starts_with(&root) { path } else { files::resolve(&path) };
        let real = |path: &Option<Utf8PathBuf>| {
            path.as_ref().map(|path| location(files::normalize(&self.dir.join(path))))
        };
        let import = Import { file: real(&import.file), spec: real(&import.spec), ..import.clone() };
        let bring = |txn: &mut Txn| import::import(txn, &import);
        if import.dry_run { self.read(bring) } else { self.create(bring) }
    }

    /// Opens a fix: small work that needs no plan and no approval.
    pub fn fix(&self, title: &str) -> Result<Receipt> {
        self.write(|txn| commands::fix(txn, title))
    }

    /// Turns the open fix into a plan.
    pub fn upgrade(&self, title: Option<&str>) -> Result<Receipt> {
        self.write(|txn| commands::upgrade(txn, title))
    }

    /// Adds a phase, which reopens a finished plan.
    pub fn add_phase(&self, phase: &NewPhase) -> Result<Receipt> {
        self.write(|txn| commands::add_phase(txn, phase))
    }

    /// Adds a task to a phase.
    pub fn add_task(&self, phase: &str, text: &str) -> Result<Receipt> {
        self.write(|txn| commands::add_task(txn, phase, text))
    }

    /// Starts a phase or task; with no id, the next that is ready.
    pub fn start(&self, id: Option<&str>) -> Result<Receipt> {
        self.write(|txn| commands::start(txn, id))
    }

    /// Blocks a phase on a question; with no id, the one in hand.
    pub fn block(&self, question: &str, id: Option<&str>) -> Result<Receipt> {
        self.write(|txn| commands::block(txn, question, id))
    }

    /// Sets a phase or task aside. For a phase, that counts once a person has approved it.
    pub fn skip(&self, id: &str, reason: &str) -> Result<Receipt> {
        self.write(|txn| commands::skip(txn, id, reason))
    }

    /// Makes the plan `id` this session's and this checkout's.
    pub fn use_plan(&self, id: &str) -> Result<Receipt> {
        self.write(|txn| commands::switch_to(txn, id))
    }

    /// Archives the plan. One that is not complete needs `abandon`, a reason, and a person's approval.
    pub fn close(&self, abandon: Option<&str>) -> Result<Receipt> {
        self.write(|txn| commands::close(txn, abandon))
    }

    /// Where the work stands.
    pub fn status(&self) -> Result<Overview> {
        self.read(|txn| overview::overview(txn))
    }

    /// The open plans, newest first, and then the closed ones if `closed_too`.
    pub fn list(&self, closed_too: bool) -> Result<Vec<PlanLine>> {
        let mut opened = self.opened(false)?;
        opened.plan_cache = PlanCache::Use;
        txn::read(&opened, &self.caller, |txn| {
            let chosen = txn.chosen().ok().flatten();
            let chosen = chosen.map(|(loaded, _)| (loaded.location.clone(), PlanLine::new(&loaded, true)));
            let plans = txn.plans();
            let locations = plans.open().chain(closed_too.then(|| plans.closed()).into_iter().flatten());
            let mut lines = in_parallel(locations.collect(), |location| match &chosen {
                Some((own, line)) if *own == location => line.clone(),
                _ => PlanLine::of(&opened, location),
            });
            lines.retain(|line| closed_too || !line.closed);
            Ok(lines)
        })
    }
}
