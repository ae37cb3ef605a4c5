//! Where a project's files are, what may be asked of the disk, and what is to be written.

pub mod caller;
pub mod changes;
pub mod io;
pub mod loaded_plan;
pub mod location;
pub mod paths;
pub mod root;
pub mod tree;
