//! Finds the decisions that bear on a prompt or a path, through an index that is read in small pieces.

mod index;
mod paths;
mod score;
mod search;
mod segment;
mod table;
mod terms;
mod words;

pub use index::{Folders, Index, Source, Updated};
pub use search::{Answer, InHand, Lookup};
pub use table::{Damaged, Stored};
