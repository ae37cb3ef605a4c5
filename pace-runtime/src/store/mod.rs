//! A project's own files on disk: finding them, local state, ledgers and caches.

pub(crate) mod baseline;
mod contents;
pub(crate) mod decision_index;
pub(crate) mod history;
pub(crate) mod ledger;
pub(crate) mod local;
pub(crate) mod locate;
pub(crate) mod plan_cache;
pub(crate) mod project_files;
pub(crate) mod trusted;
