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
    /// Untracked files, as `git clean` chooses them.
    Untracked {
        /// The options that choose them.
        options: Vec<String>,
        /// The commit to which the command line first resets the index, so that the files added since are untracked.
        reset_to: Option<String>,
    },
    /// Changes to tracked files, and with them new files if the command line has staged those.
    Changes {
        /// `git add` comes earlier in the command line.
        after_adding: bool,
        /// Where HEAD goes as well.
        on_way_to: Option<Destination>,
    },
    /// What was staged besides a merge or the like, as that is given up.
    Aborted {
        /// It is a rebase, which drops the changes that are not staged too.
        is_rebase: bool,
    },
    /// What is in this stash, or in every stash.
    Stash(Option<String>),
    /// Nothing for good, but these files leave the tree until the stash is popped.
    StashedAway(Stashed),
    /// Nothing for good, but a sparse checkout keeps only the paths given in the tree.
    LeftOut,
    /// All that is uncommitted in the linked worktree at the one path given.
    Worktree,
}

/// Where a command that throws changes away takes HEAD.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// To this commit, with its branch.
    Commit(String),
    /// To another branch, as these arguments of git would without force.
    Branch(Vec<String>),
    /// Nowhere: these arguments of git, which end in paths, only put files back.
    Files(Vec<String>),
}

/// What a stash takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stashed {
    /// The changes to tracked files.
    Changes,
    /// Untracked files too.
    Untracked,
    /// Ignored files as well.
    Ignored,
}
