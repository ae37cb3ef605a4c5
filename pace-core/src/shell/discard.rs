//! What a git command throws away without a copy in any commit.

use camino::Utf8PathBuf;

/// Something that one git command throws away.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Discard {
    /// Where git runs.
    pub dir: Utf8PathBuf,
    /// What goes.
    pub loss: Loss,
    /// The pathspecs that it is limited to; none for the whole checkout.
    pub paths: Vec<String>,
}

/// The sorts of thing that git throws away.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Loss {
    /// Untracked files, as `git clean` with these options chooses them.
    Untracked(Vec<String>),
    /// Changes to tracked files, and with them new files if the command line has staged those.
    Changes {
        /// `git add` comes earlier in the command line.
        after_adding: bool,
    },
    /// What is in this stash, or in every stash.
    Stash(Option<String>),
    /// Nothing for good, but untracked files leave the tree until the stash is popped.
    StashedAway {
        /// Ignored files leave too.
        ignored_too: bool,
    },
    /// All that is uncommitted in the linked worktree at the one path given.
    Worktree,
}
