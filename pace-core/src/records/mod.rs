//! The ledger, the journal, the findings and the log, as text.

pub(crate) mod errors;
pub(crate) mod findings;
pub mod fixes;
pub(crate) mod journal;
pub mod ledger;
pub mod log;
pub mod proof;
pub mod settings;
