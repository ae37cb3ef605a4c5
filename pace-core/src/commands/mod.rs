//! The commands that change a project, each a decision on a [`Txn`].

mod approve;
mod baseline;
pub mod branch;
pub mod changed_tests;
mod claims;
pub mod decide;
mod finish;
mod fixes;
pub mod history;
pub mod import;
mod judge;
pub mod manifest;
pub mod notes;
pub mod overview;
pub mod pause;
mod phases;
mod plans;
pub mod report;
pub mod roster;
pub mod rounds;
mod runs;
pub mod scratch;
pub mod skills;
mod sweep;
pub(crate) mod take_up;

pub use crate::layouts::NewPlan;
pub use crate::txn::receipt::Receipt;
pub use approve::{Asked, ask, grant, reject, renew};
pub use baseline::Baseline;
pub use claims::{Queue, Queued, claim, queue, release};
pub use finish::{Check, Finish, done, due_before, has_subject, measure_change, standing_checks};
pub use fixes::{fix, upgrade};
pub use judge::judge_plans;
pub use phases::{add_phase, add_task, block, skip, start};
pub use plans::{close, create, phases_from, switch_to};
pub use runs::{CheckRun, record_run, run_stale};
pub use sweep::{Swept, Tidying, sweep_plan, sweep_shared};

pub(crate) use approve::grant_in;
use approve::grant_own;
pub(crate) use fixes::{close_fix, end_fix};
pub(crate) use phases::resume;
pub(crate) use plans::{create_from, record_closing};

use crate::briefing::doctrine;
use crate::project::loaded_plan::LoadedPlan;
use crate::txn::Txn;

/// [`Txn::receipt`] for a step that leads to edits, with the doctrines that have to be read first.
fn receipt_with_doctrine(txn: &mut Txn, loaded: LoadedPlan, id: Option<&str>, message: String) -> Receipt {
    Receipt { doctrine: doctrine::unread_for_receipt(txn), ..txn.receipt(loaded, id, message) }
}
