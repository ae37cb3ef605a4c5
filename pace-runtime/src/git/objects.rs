//! Reading trees and files out of git's store of objects.

use std::fmt::Display;
use std::io::Write;
use std::process::Stdio;

use bstr::ByteSlice;
use pace_core::project::tree::Version;

use super::Checkout;
use super::index::version;

impl Checkout {
    /// Every file in `tree`, which is a commit or the id of a tree, by its path in that. None if git lacks it.
    pub(crate) fn files_in(&self, tree: &str) -> Vec<(Vec<u8>, Version)> {
        let listing =
            self.stdout(self.git(&["ls-tree", "-r", "-z", "--end-of-options", tree])).unwrap_or_default();
        let file = |entry: &[u8]| {
            let (facts, path) = entry.split_once_str("\t")?;
            let [mode, _, id] = facts.to_str().ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((path.to_vec(), version(mode, id)?))
        };
        listing.split_str("\0").filter_map(file).collect()
    }

    /// The content of the object that each of these names, where git has it.
    pub(crate) fn objects(&self, names: &[impl Display]) -> Vec<Option<Vec<u8>>> {
        let ask = || {
            let mut git = self.git(&["cat-file", "--batch"]);
            let mut child =
                git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
            let (mut input, ids) =
                (child.stdin.take()?, names.iter().map(|one| format!("{one}\n")).collect::<String>());
            // Git answers as it reads, so one thread could wait for ever on a full pipe.
            std::thread::scope(|scope| {
                scope.spawn(move || input.write_all(ids.as_bytes()));
                child.wait_with_output().ok()
            })
        };
        let output = (!names.is_empty()).then(ask).flatten().map(|output| output.stdout).unwrap_or_default();
        answers(&output).take(names.len()).collect()
    }
}

/// The content of each object in the `output` of `git cat-file --batch`. It is `None` for one that git lacks, and
/// from the end of the output on.
pub(super) fn answers(mut output: &[u8]) -> impl Iterator<Item = Option<Vec<u8>>> {
    std::iter::repeat_with(move || {
        let header;
        (header, output) = output.split_once_str("\n")?;
        let size = header.rsplit_str(" ").next()?.to_str().ok()?.parse::<usize>().ok()?;
        Some(output.split_off(..size + 1)?[..size].to_vec())
    })
}
