//! The ledger, the journal, the findings and the log, as text.

pub(crate) mod errors;
pub(crate) mod findings;
pub(crate) mod journal;
pub mod ledger;
pub mod log;
pub mod proof;
