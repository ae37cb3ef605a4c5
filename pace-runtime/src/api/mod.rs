//! The methods of [`Project`](crate::Project), by subject.

mod approval;
mod branch;
mod checks;
mod history;
mod judge;
mod memory;
mod parallel;
mod pwf;
mod records;
mod report;
mod rounds;
mod setup;
mod sweep;
mod work;

pub use checks::Completion;
pub use judge::CheckOptions;
pub use pace_core::commands::CheckRun;
pub use pwf::Attest;
pub use records::{Appended, Resolved};
pub use rounds::{LoopOptions, LoopSummary, LoopWatcher};
pub use setup::{Initialized, Setup};
pub use sweep::SweepOptions;
