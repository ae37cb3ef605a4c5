//! What the core may ask about a project's tree and its git checkout. Paths are from the project's root.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Result;
use crate::shell::Discard;

/// One state of a file, named as git would name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// What sort of file it is.
    pub mode: FileMode,
    /// The first bytes of the id that git gives its content.
    pub id: [u8; 20],
}

/// The sorts of file that git tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum FileMode {
    /// An ordinary file.
    Plain = b'f',
    /// One that may be run.
    Executable = b'x',
    /// A symbolic link, whose content is where it leads.
    Link = b'l',
}

impl FileMode {
    /// The mode that `letter` stands for.
    pub fn of_letter(letter: u8) -> Option<Self> {
        [Self::Plain, Self::Executable, Self::Link].into_iter().find(|mode| *mode as u8 == letter)
    }
}

impl Version {
    /// The version with this mode whose id is written in `hex`.
    pub fn parse(mode: FileMode, hex: &str) -> Option<Self> {
        let mut id = [0; 20];
        for (at, byte) in id.iter_mut().enumerate() {
            *byte = u8::from_str_radix(hex.get(2 * at..2 * at + 2)?, 16).ok()?;
        }
        Some(Self { mode, id })
    }
}

/// The id, as git takes it.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}{self}", char::from(self.mode as u8)))
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let read = || Self::parse(FileMode::of_letter(*text.as_bytes().first()?)?, text.get(1..)?);
        read().ok_or_else(|| D::Error::custom("not the version of a file"))
    }
}

/// A file that is not as it was.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeDifference {
    /// The file.
    pub path: Utf8PathBuf,
    /// What it was; `None` if it did not exist.
    pub before: Option<Version>,
    /// What it is; `None` if it is gone.
    pub after: Option<Version>,
    /// The times at which the file system says that this may have happened. For a file that is gone, they are
    /// those of the nearest directory that is left.
    pub times: Vec<Timestamp>,
    /// Git's index has the file as it now is.
    pub is_staged: bool,
}

/// How a file stood just before the agent wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Before {
    /// As the last look at the tree found it.
    AsLastSeen,
    /// It did not exist.
    Absent,
    /// It had this content, of which a copy was kept.
    Kept(Version),
}

/// A merge, rebase, cherry-pick or revert that git has begun and not finished.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merge {
    /// Which of those it is, as git's command is called.
    pub command: &'static str,
    /// The files that it brings, or that are in conflict.
    pub files: BTreeSet<Utf8PathBuf>,
}

/// How far git's logs went at some moment.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GitMark {
    /// The length of the log of HEAD.
    pub log_end: u64,
    /// The newest stash, where that was about to be applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stash: Option<String>,
}

/// The files of one checkout, over time.
pub trait TreeIo {
    /// A hash of the content of the project's tree.
    fn fingerprint(&self) -> Result<String>;

    /// Walks the tree, and gives what differs from the last look; `None` if no look is remembered.
    fn look(&self) -> Result<Option<Vec<TreeDifference>>>;

    /// What differs between git's last commit and the look just taken. Without git, nothing does.
    fn uncommitted(&self) -> Result<Vec<TreeDifference>>;

    /// The file as the look just taken found it.
    fn version(&self, path: &Utf8Path) -> Option<Version>;

    /// Makes sure that the present content of a file can be had later, without a walk of the tree.
    fn keep(&self, path: &Utf8Path) -> Result<Before>;

    /// The content of each of these versions of files, where it was kept or git has it.
    fn contents(&self, wanted: &[(&Utf8Path, Version)]) -> Vec<Option<Vec<u8>>>;

    /// The book of changes that was saved with the last look; empty if there is none.
    fn change_book(&self) -> Vec<u8>;

    /// Whether the project's ignore rules leave out the absolute `path`.
    fn is_ignored(&self, path: &Utf8Path) -> bool;

    /// What git is in the middle of, if anything.
    fn merge(&self) -> Option<&Merge>;

    /// The absolute paths of the uncommitted files, or whole directories, that git would throw away.
    fn lost_by(&self, discard: &Discard) -> Vec<Utf8PathBuf>;

    /// The files as the commits and the stash made since `time` have them, where those are no part of this branch.
    fn put_away_since(&self, time: Timestamp) -> BTreeMap<Utf8PathBuf, Option<Version>>;

    /// Where the log of git's HEAD ends now.
    fn git_log_end(&self) -> u64;

    /// The commit of git's newest stash.
    fn newest_stash(&self) -> Option<String>;

    /// The files as git has brought them since `mark`, from commits that were not made here meanwhile or from its stash.
    fn brought_since(&self, mark: &GitMark) -> BTreeMap<Utf8PathBuf, Option<Version>>;

    /// The files in the commits that were made in this checkout since `mark`.
    fn committed_since(&self, mark: &GitMark) -> BTreeSet<Utf8PathBuf>;

    /// A number that changes whenever git moves the checkout.
    fn git_stamp(&self) -> u64;
}
