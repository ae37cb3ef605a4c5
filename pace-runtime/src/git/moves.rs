//! What git has done to a checkout since some moment, by its own logs, whichever program ran it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pace_core::project::tree::{GitMark, Version};

use super::history::is_object_name;
use super::index::version;
use super::{Checkout, MAX_FILE_BYTES, read_text};

/// Files by their paths from a project's root; `None` for one that is removed.
type Versions = BTreeMap<Utf8PathBuf, Option<Version>>;

/// Has git list each changed file with its version.
const RAW: [&str; 4] = ["--raw", "--no-abbrev", "-z", "--no-renames"];

/// Some steps in a row that HEAD took, all of one sort.
struct Stretch {
    from: String,
    to: String,
    /// They were commits made here, and not a pull, a checkout or the like.
    is_committing: bool,
}

impl Checkout {
    /// Where the log of HEAD ends now.
    pub fn log_end(&self) -> u64 {
        self.git_dir.join("logs/HEAD").metadata().map_or(0, |log| log.len())
    }

    /// The commit of the newest stash.
    pub fn newest_stash(&self) -> Option<String> {
        let log = read_text(self.common_dir.join("logs/refs/stash"));
        log.lines().last()?.split(' ').nth(1).filter(|id| is_object_name(id)).map(Into::into)
    }

    /// The files below `root` as other commits, or the stash of `mark`, have brought them since then.
    pub fn brought_since(&self, mark: &GitMark, root: &Utf8Path) -> Versions {
        let moved = self.stretches(mark).into_iter().filter(|stretch| !stretch.is_committing);
        let mut brought: Versions =
            moved.flat_map(|it| self.versions_after(&[&it.from, &it.to], root)).collect();
        if !brought.is_empty() {
            // A rebase brings back the very commits that were just made here.
            self.committed_since(mark, root).iter().for_each(|path| _ = brought.remove(path));
        }
        if let Some(stash) = mark.stash.as_ref().filter(|id| is_object_name(id)) {
            brought.extend(self.versions_after(&[&format!("{stash}^"), stash], root));
            // Its third parent, if it has one, holds the untracked files.
            brought.extend(self.versions_after(&["--root", "--no-commit-id", &format!("{stash}^3")], root));
        }
        brought
    }

    /// The files below `root` in the commits that were made here since `mark`.
    pub fn committed_since(&self, mark: &GitMark, root: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
        let made = self.stretches(mark).into_iter().filter(|stretch| stretch.is_committing);
        made.flat_map(|it| self.versions_after(&[&it.from, &it.to], root).into_keys()).collect()
    }

    /// The files below `root` as the stash and the other branches' commits made since `time` have them.
    pub fn put_away_since(&self, time: Timestamp, root: &Utf8Path) -> Versions {
        let since = format!("--since=@{}", time.as_second() - 1);
        let log = ["log", "--reverse", "--format=", "--root", "--diff-merges=first-parent", &since];
        // A pattern may match nothing, where the stash's name would be an error.
        let commits = ["--branches", "--glob=refs/stas[h]", "--not", "HEAD", "--"];
        self.versions(&[&log[..], &RAW, &commits].concat(), root)
    }

    /// The way that HEAD has gone since `mark`. A repository that keeps no log file has none to tell.
    fn stretches(&self, mark: &GitMark) -> Vec<Stretch> {
        let (mut log, mut stretches) = (Vec::new(), Vec::<Stretch>::new());
        if self.log_end() > mark.log_end {
            let _ = File::open(self.git_dir.join("logs/HEAD")).and_then(|mut file| {
                file.seek(SeekFrom::Start(mark.log_end))?;
                file.take(MAX_FILE_BYTES).read_to_end(&mut log)
            });
        }
        for line in log.to_str_lossy().lines() {
            let (facts, reason) = line.split_once('\t').unwrap_or((line, ""));
            let ids: Vec<_> = facts.split(' ').take_while(|word| is_object_name(word)).collect();
            let ([from, to], is_committing) = (&ids[..], reason.starts_with("commit")) else { continue };
            match stretches.last_mut().filter(|last| last.is_committing == is_committing) {
                Some(last) => last.to = (*to).into(),
                None => stretches.push(Stretch { from: (*from).into(), to: (*to).into(), is_committing }),
            }
        }
        stretches.retain(|stretch| stretch.from != stretch.to);
        stretches
    }

    /// What the last of these `commits` has for each file in which they differ.
    fn versions_after(&self, commits: &[&str], root: &Utf8Path) -> Versions {
        self.versions(&[&["diff-tree", "-r"][..], &RAW, commits, &["--"]].concat(), root)
    }

    /// The new versions that git lists in its raw form when given `words`.
    fn versions(&self, words: &[&str], root: &Utf8Path) -> Versions {
        let file = |[facts, path]: &[Utf8PathBuf; 2]| {
            let [_, mode, _, id, _] = facts.as_str().split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((self.top.join(path).strip_prefix(root).ok()?.into(), version(mode, id)))
        };
        self.names(self.git(words), "".into()).as_chunks().0.iter().filter_map(file).collect()
    }
}
