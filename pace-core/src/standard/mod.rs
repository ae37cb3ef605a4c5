//! The tests as they stood: which parts of a change touch them, and what each file is with those parts put back.
//!
//! The *standard* is the tests and the harness from before the work. A file may belong to it whole or, as Rust
//! source and manifests do, in part. Nothing here judges a change by its looks: the runtime runs the standard
//! against the new code, and that decides.

mod accepted;
mod additions;
mod builds;
mod command;
pub mod counts;
mod manifests;
mod outcome;
mod parts;
mod put_back;
mod python;
mod renames;
mod rust;
mod tokens;

use std::collections::BTreeMap;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

pub use self::accepted::{ACCEPTED, Accepted, FileChange, Hunk, seal};
pub use self::command::{is_negated, without_side_steps};
pub use self::outcome::{OldTests, Outcome};
use self::put_back::{Restored, Restorer};
use self::tokens::is_word;
use crate::base::text::among;
use crate::kinds::{Classifier, FileKind, is_runner_setting};

/// What makes a runner leave tests out, or run only some.
const SKIP_MARKERS: [&str; 22] = [
    ".skip",
    "Skip",
    "skip(",
    "skipif",
    "xfail",
    ".only",
    ".todo",
    "xit(",
    "xtest(",
    "xdescribe(",
    "fit(",
    "fdescribe(",
    "#[ignore",
    "should_panic",
    "@Disabled",
    "@Ignore",
    "expectedFailure",
    "go:build",
    "__test__",
    "exit(",
    "exit 0",
    "|| true",
];
/// What source can do to have the test that calls it skipped.
const SKIPS_FROM_SOURCE: [&str; 4] = ["pytest.skip(", "pytest.xfail(", "SkipTest", "importorskip("];

/// How the content of a symbolic link begins. The rest is where it leads.
pub const LINK_TO: &[u8] = b"symbolic link to ";

/// The content of a file or link, given what git stores for it.
pub fn content_of(is_link: bool, stored: Vec<u8>) -> Vec<u8> {
    if is_link { [LINK_TO, &stored].concat() } else { stored }
}

/// A file that is not as it was. Its path is from the project's root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// The file.
    pub path: Utf8PathBuf,
    /// What it held; `None` if it did not exist.
    pub old: Option<Vec<u8>>,
    /// What it holds; `None` if it is gone.
    pub new: Option<Vec<u8>>,
}

impl Difference {
    fn texts(&self) -> Option<(&str, &str)> {
        let text = |bytes| str::from_utf8(Option::unwrap_or_default(bytes)).ok();
        text(self.old.as_deref()).zip(text(self.new.as_deref()))
    }

    /// The lines that only the old text has, and those that only the new one has, without their indentation.
    fn lines(&self) -> Option<(Vec<&str>, Vec<&str>)> {
        let ((old, new), mut surplus) = (self.texts()?, BTreeMap::<_, i32>::new());
        for (text, step) in [(old, -1), (new, 1)] {
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.for_each(|line| *surplus.entry(line).or_insert(0) += step);
        }
        let with = |sign: i32| surplus.iter().filter(|it| it.1.signum() == sign).map(|it| *it.0).collect();
        Some((with(-1), with(1)))
    }

    fn may_weaken(&self) -> bool {
        let stops =
            |line: &&str| among("return return;", line) || SKIP_MARKERS.iter().any(|it| line.contains(it));
        !self.only_adds_lines() || self.lines().is_some_and(|(_, added)| added.iter().any(stops))
    }

    /// Whether a test file has more markers that skip or focus tests than it had.
    pub(crate) fn gains_marker(&self) -> bool {
        let gains = |(old, new): (&str, &str)| {
            let count = |text: &str, marker: &str| {
                let is_inside_word = |at: usize| {
                    marker.starts_with(is_word) && marker.ends_with('(') && text[..at].ends_with(is_word)
                };
                text.match_indices(marker).filter(|(at, _)| !is_inside_word(*at)).count()
            };
            SKIP_MARKERS.iter().any(|marker| count(new, marker) > count(old, marker))
        };
        self.old.is_some() && self.texts().is_some_and(gains)
    }

    /// Whether every line that the file had is still there.
    pub fn only_adds_lines(&self) -> bool {
        self.old.is_none()
            || self.new.is_some() && self.lines().is_some_and(|(removed, _)| removed.is_empty())
    }
}

/// The two trees that are compared.
pub struct Trees<'a, 'k> {
    /// The kinds of files, as they were.
    pub kinds: &'a Classifier<'k>,
    /// The text that a file had.
    pub before: &'a dyn Fn(&Utf8Path) -> Option<String>,
    /// Every file of the tree as it is. Listing them is slow.
    pub files: &'a dyn Fn() -> Rc<[Utf8PathBuf]>,
    /// The text that a file has.
    pub now: &'a dyn Fn(&Utf8Path) -> Option<String>,
}

/// How a change touches the standard.
#[derive(Debug, Clone, Default)]
pub struct Touched {
    /// Each file that differs from the standard. Its old content is its new code with the old tests.
    pub files: Vec<Difference>,
    /// By file, the hash of what it held before.
    origins: BTreeMap<Utf8PathBuf, Option<String>>,
    /// A file that went, and took with it tests that cannot run anywhere else.
    lost: Option<Utf8PathBuf>,
    /// Source that has gained a way to skip the test that calls it.
    skipping: Vec<Difference>,
    /// Those of `files` that are a runner's settings, or the check's script or target.
    harness: Vec<Utf8PathBuf>,
    only_adds_tests: bool,
}

impl Touched {
    /// What `differences` do to the standard, once it has taken in what was `accepted`, oldest first.
    pub fn of(differences: &[Difference], trees: &Trees, accepted: &[Accepted]) -> Self {
        let restorer = Restorer::new(differences, trees);
        let mut touched = Self { only_adds_tests: true, ..Self::default() };
        // The sources and build files that the second run has, each with the text that it had before.
        let mut staying = Vec::new();
        for difference in differences {
            let (path, kind) = (&difference.path, restorer.kind(&difference.path));
            let restored = restorer.restore(difference, kind);
            let mut file = Difference { old: restored.content(difference), ..difference.clone() };
            if let Some(renamed) = restorer.under_new_names(&file, &restored) {
                file.old = Some(renamed.into());
            }
            if kind == FileKind::Source {
                let text = String::from_utf8_lossy(file.old.as_deref().unwrap_or_default()).into_owned();
                staying.push((difference.texts().unwrap_or_default().0, text));
            }
            let own = || accepted.iter().flat_map(|it| &it.files).filter(|change| change.path == *path);
            if kind == FileKind::Source && own().next().is_none() && gains_skip(difference) {
                touched.skipping.push(difference.clone());
            }
            for change in own() {
                if file.old != file.new {
                    file.old = change.applied(file.old, file.new.as_deref());
                }
            }
            if file.old == file.new {
                continue;
            }
            touched.lost = touched.lost.or((restored == Restored::Lost).then(|| path.clone()));
            let is_harness = kind == FileKind::Harness
                || is_runner_setting(path)
                || matches!(restored, Restored::Settings(_));
            touched.harness.extend(is_harness.then(|| path.clone()));
            touched.only_adds_tests &= restorer.only_adds_tests(&file, kind);
            touched.origins.insert(path.clone(), difference.old.as_deref().map(accepted::hash));
            touched.files.push(file);
        }
        // Without a new test file that a build list or the code itself has come to name, nothing would build.
        let is_needed = |path: &Utf8Path| {
            let name = short_name(path).filter(|_| !is_runner_setting(path));
            name.is_some_and(|name| staying.iter().any(|(old, new)| names(new, name) && !names(old, name)))
        };
        touched.files.retain(|file| {
            file.old.is_some() || restorer.kind(&file.path) != FileKind::Test || !is_needed(&file.path)
        });
        touched
    }

    /// Whether the old tests have to run again.
    pub fn needs_run(&self, trees: &Trees) -> bool {
        // Any Rust file may have tests in it.
        let is_old_test = |file: &Utf8PathBuf| {
            let may_test = file.extension() == Some("rs")
                || matches!(trees.kinds.kind(file), FileKind::Test | FileKind::Harness);
            may_test && (trees.before)(file).is_some()
        };
        let is_first_suite =
            || self.files.iter().all(Difference::only_adds_lines) && !(trees.files)().iter().any(is_old_test);
        !(self.files.is_empty() || self.only_adds_tests && !self.changes_harness() || is_first_suite())
    }

    /// Whether a runner's settings, or the check's script or target, have changed.
    pub fn changes_harness(&self) -> bool {
        !self.harness.is_empty()
    }

    /// The new files that `command` names, without which it could not run.
    pub fn named_by<'s>(&'s self, command: &'s str) -> impl Iterator<Item = &'s Utf8Path> {
        let added = self.files.iter().filter(|file| file.old.is_none()).map(|file| file.path.as_path());
        added.filter(|path| {
            match is_runner_setting(path) || among("pytest unittest", path.file_stem().unwrap_or_default()) {
                true => path.file_name().is_some_and(|name| command.contains(name)),
                false => {
                    !path.starts_with("pytest")
                        && !path.starts_with("unittest")
                        && short_name(path).is_some_and(|name| names(command, name))
                }
            }
        })
    }

    /// Whether `command` picks a test by a name that the standard lacks, as `pytest tests/a.py::test_new` does.
    pub fn has_test_named_by(&self, command: &str) -> bool {
        let picks = || {
            command
                .split(|c| !is_word(c))
                .filter(|word| word.len() > 4 && word.to_lowercase().contains("test"))
        };
        let texts = self.files.iter().filter_map(Difference::texts);
        texts.into_iter().any(|(old, new)| {
            let defines =
                |word: &str| ["def ", "class "].iter().any(|keyword| names(new, &format!("{keyword}{word}")));
            picks().any(|word| defines(word) && !names(old, word))
        })
    }

    /// Whether `command` names each of the touched files, or a directory that holds it.
    pub fn is_covered_by(&self, command: &str) -> bool {
        let paths =
            || command.split_whitespace().map(|word| word.trim_matches(['"', '\'']).trim_start_matches("./"));
        let covers = |file: &Difference| paths().any(|path| !path.is_empty() && file.path.starts_with(path));
        self.files.iter().all(covers) && !command.contains(" -k") && !command.contains(" -t")
    }

    /// Why no run can show that the old tests hold, if none can. `skipped` tests were skipped in the check.
    pub fn beyond_running(&self, skipped: u32) -> Option<String> {
        let lost = self.lost.as_ref().map(|path| format!("{path} is gone, and its tests with it"));
        let skipping = self.skipping.first().filter(|_| skipped > 0);
        lost.or(skipping.map(|file| format!("{} can now skip the tests that call it", file.path)))
    }

    /// Whether, to judge by the lines alone, the tests may prove less than they did.
    pub fn may_weaken(&self) -> bool {
        self.changes_harness() || self.files.iter().any(Difference::may_weaken)
    }

    /// The same for one file.
    pub fn may_weaken_in(&self, path: &Utf8Path) -> bool {
        let file = self.files.iter().find(|file| file.path == path);
        file.is_some_and(|file| file.may_weaken() || self.harness.iter().any(|harness| harness == path))
    }

    /// The changes as a person is shown them. Those that take something away come first.
    pub fn changes(&self) -> Vec<FileChange> {
        let mut files: Vec<_> = self.files.iter().chain(&self.skipping).collect();
        files.sort_by_cached_key(|file| {
            (file.only_adds_lines(), !is_runner_setting(&file.path), file.old.is_none())
        });
        let change = |file: &Difference| {
            let change = FileChange::between(file.path.as_str(), file.old.as_deref(), file.new.as_deref());
            FileChange { origin: self.origins.get(&file.path).unwrap_or(&change.origin).clone(), ..change }
        };
        files.into_iter().map(change).collect()
    }
}

fn gains_skip(source: &Difference) -> bool {
    let gains = |(old, new): (&str, &str)| {
        SKIPS_FROM_SOURCE.iter().any(|it| new.matches(it).count() > old.matches(it).count())
    };
    source.path.extension() == Some("py") && source.texts().is_some_and(gains)
}

/// The word by which other files refer to this one, unless it is one that any file may hold.
fn short_name(path: &Utf8Path) -> Option<&str> {
    let stem = path.file_stem()?;
    let name =
        if among("mod index main __init__ __main__", stem) { path.parent()?.file_name()? } else { stem };
    (!among("test tests", name))
        .then_some(name)
        .or(path.file_name().filter(|_| stem == name && path.extension().is_some()))
}

/// Whether `text` has `name` as a whole word.
fn names(text: &str, name: &str) -> bool {
    let stands_alone =
        |(at, _)| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
    text.match_indices(name).any(stands_alone)
}
