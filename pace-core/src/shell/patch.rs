//! The files that a patch writes: Codex's `*** Begin Patch` format, and unified diffs.

use camino::Utf8PathBuf;

use crate::event::{Change, FileWrite, Splice};

/// Each file that `patch` creates, changes or removes, with paths as the patch gives them.
///
/// A splice is one hunk, context included. Text that is no patch writes nothing.
pub fn writes(patch: &str) -> Vec<FileWrite> {
    writes_stripping(patch, None)
}

/// [`writes`], taking `strip` leading directories off a unified diff's paths, as `patch -p` does.
pub(crate) fn writes_stripping(patch: &str, strip: Option<usize>) -> Vec<FileWrite> {
    let lines: Vec<&str> = patch.trim_start_matches('\u{feff}').lines().collect();
    let first_header = lines.iter().find(|line| codex_header(line).is_some() || line.starts_with("--- "));
    let sections = match first_header.and_then(|line| codex_header(line)) {
        Some(_) => codex_sections(&lines),
        None => unified_sections(&lines, strip),
    };
    sections.into_iter().flat_map(Section::into_writes).collect()
}

/// What a patch says of one file. No `old` path is a creation, and no `new` path a removal.
#[derive(Default)]
struct Section {
    old: Option<String>,
    new: Option<String>,
    /// The two paths differ because the file moves, not because one names a backup or an original.
    moves: bool,
    /// The hunks do not give the content: a binary file or a copy.
    hidden: bool,
    hunks: Vec<Splice>,
}

impl Section {
    fn start_hunk(&mut self) {
        self.hunks.push(Splice { old: String::new(), new: String::new() });
    }

    /// Adds a line to the current hunk, and says whether it counts on the old side and on the new.
    fn push(&mut self, line: &str) -> (bool, bool) {
        let (old, new) = match line.bytes().next() {
            Some(b'-') => (true, false),
            Some(b'+') => (false, true),
            Some(b' ') | None => (true, true),
            Some(_) => return (false, false),
        };
        if self.hunks.is_empty() {
            self.start_hunk();
        }
        if let Some(hunk) = self.hunks.last_mut() {
            for (_, side) in [(old, &mut hunk.old), (new, &mut hunk.new)].into_iter().filter(|side| side.0) {
                side.extend([line.get(1..).unwrap_or(""), "\n"]);
            }
        }
        (old, new)
    }

    fn into_writes(mut self) -> Vec<FileWrite> {
        let write = |path: String, change| FileWrite { path: Utf8PathBuf::from(path), change };
        let mut writes = match (self.old, self.new) {
            (None, None) => vec![],
            (Some(old), None) => vec![write(old, Change::Delete)],
            (Some(old), Some(new)) if self.moves && old != new => {
                vec![write(old, Change::Delete), write(new, Change::Replace { content: None })]
            }
            (_, Some(new)) if self.hidden => vec![write(new, Change::Replace { content: None })],
            (None, Some(new)) => {
                let content = self.hunks.into_iter().map(|hunk| hunk.new).collect();
                vec![write(new, Change::Replace { content: Some(content) })]
            }
            (Some(_), Some(new)) => {
                self.hunks.retain(|hunk| hunk.old != hunk.new);
                vec![write(new, Change::Edit { splices: self.hunks })]
            }
        };
        writes.retain(|write| !write.path.as_str().is_empty());
        writes
    }
}

/// The verb and path of a header. Codex applies one with spaces around it too.
fn codex_header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to").then(|| (verb, path.trim()))
}

fn codex_sections(lines: &[&str]) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut ended = false;
    for line in lines {
        match (codex_header(line), sections.last_mut()) {
            (Some(("Move to", path)), Some(section)) => {
                (section.new, section.moves) = (Some(path.to_owned()), true);
            }
            (Some((verb, path)), _) => {
                let side = |absent| (verb != absent).then(|| path.to_owned());
                sections.push(Section {
                    old: side("Add File"),
                    new: side("Delete File"),
                    ..Section::default()
                });
                ended = false;
            }
            (None, _) if ended || line.trim() == "*** End Patch" => ended = true,
            (None, Some(section)) if line.starts_with("@@") => section.start_hunk(),
            (None, Some(section)) if section.old.is_some() || line.starts_with('+') => {
                section.push(line);
            }
            (None, _) => {}
        }
    }
    sections
}

fn unified_sections(lines: &[&str], strip: Option<usize>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    // Lines left in the hunk on each side. Hand-written counts are often wrong, so they only settle doubts.
    let mut left = (0, 0);
    let mut in_git_header = false;
    let mut rest = lines;
    while let [line, tail @ ..] = rest {
        rest = tail;
        if let Some(paths) = line.strip_prefix("diff --git ") {
            let (old, new) = git_paths(paths);
            sections.push(section_between(&old, &new, strip));
            (in_git_header, left) = (true, (0, 0));
        } else if let (Some(old), [new, hunk, ..]) = (line.strip_prefix("--- "), tail)
            && let Some(new) = new.strip_prefix("+++ ")
            && hunk.starts_with("@@")
            && left != (1, 1)
        {
            if !in_git_header {
                sections.push(section_between(&header_path(old), &header_path(new), strip));
            } else if let Some(section) =
                sections.last_mut().filter(|section| !section.moves && !section.hidden)
            {
                *section = section_between(&header_path(old), &header_path(new), strip);
            }
            rest = &tail[1..];
        } else if let Some(section) = sections.last_mut() {
            if line.starts_with("@@") {
                section.start_hunk();
                (in_git_header, left) = (false, hunk_lengths(line));
            } else if in_git_header {
                read_git_header(line, section);
            } else if left != (0, 0) || (line.starts_with(['+', '-']) && !matches!(*line, "-- " | "---")) {
                let (old, new) = section.push(line);
                left = (left.0.saturating_sub(old.into()), left.1.saturating_sub(new.into()));
            }
        }
    }
    // What is left with nothing to do only changes a file's mode.
    sections
        .retain(|it| it.old.is_none() || it.new.is_none() || it.moves || it.hidden || !it.hunks.is_empty());
    sections
}

fn read_git_header(line: &str, section: &mut Section) {
    if line.starts_with("new file mode") {
        section.old = None;
    } else if line.starts_with("deleted file mode") {
        section.new = None;
    } else if line.starts_with("GIT binary patch") || line.starts_with("Binary files") {
        section.hidden = true;
    } else if let Some(path) = line.strip_prefix("rename from ") {
        (section.old, section.moves) = (Some(header_path(path)), true);
    } else if let Some(path) = line.strip_prefix("rename to ") {
        section.new = Some(header_path(path));
    } else if let Some(path) = line.strip_prefix("copy to ") {
        (section.new, section.hidden) = (Some(header_path(path)), true);
    }
}

/// With no `strip`, git's `a/` and `b/` come off where both sides have them.
fn section_between(old: &str, new: &str, strip: Option<usize>) -> Section {
    let [old, new] = [old, new].map(|path| Some(path).filter(|path| *path != "/dev/null"));
    let prefixed = old.is_none_or(|old| old.starts_with("a/")) && new.is_none_or(|new| new.starts_with("b/"));
    let strip = strip.unwrap_or(prefixed.into());
    let stripped = |path: &str| path.splitn(strip.saturating_add(1), '/').last().unwrap_or(path).to_owned();
    Section { old: old.map(stripped), new: new.map(stripped), ..Section::default() }
}

/// The paths of a `diff --git` line. They are equally long except in a rename or copy, which names them again.
fn git_paths(paths: &str) -> (String, String) {
    let (old, new) = paths.split_at_checked(paths.len() / 2).unwrap_or((paths, paths));
    (header_path(old), header_path(new))
}

/// A path without the date that may follow it, and without git's quoting.
fn header_path(text: &str) -> String {
    let path = text.split('\t').next().unwrap_or(text).trim();
    match path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) {
        Some(quoted) => unescape(quoted),
        None => path.to_owned(),
    }
}

/// `text` with C's backslash escapes resolved, as in git's quoted paths, `printf` and `$'…'`.
pub(crate) fn unescape(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, tail @ ..] = rest {
        let number = |digits: &[u8], radix, most| {
            let values = digits.iter().take(most).map_while(|digit| char::from(*digit).to_digit(radix));
            values
                .fold((0, 0), |(value, length), digit| ((u32::from(value) * radix + digit) as u8, length + 1))
        };
        let (byte, length) = match (first, tail) {
            (b'\\', [b'n', ..]) => (b'\n', 1),
            (b'\\', [b't', ..]) => (b'\t', 1),
            (b'\\', [b'r', ..]) => (b'\r', 1),
            (b'\\', [same @ (b'\\' | b'"' | b'\''), ..]) => (*same, 1),
            (b'\\', [b'0'..=b'7', ..]) => number(tail, 8, 3),
            (b'\\', [b'x', digit, ..]) if digit.is_ascii_hexdigit() => {
                let (byte, length) = number(&tail[1..], 16, 2);
                (byte, length + 1)
            }
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The two lengths in `@@ -1,4 +1,5 @@`. A bare `@@` sets no end.
fn hunk_lengths(header: &str) -> (usize, usize) {
    let length = |sign| match header.split(' ').find(|range| range.starts_with(sign)) {
        Some(range) => range.split_once(',').map_or(1, |(_, length)| length.parse().unwrap_or(usize::MAX)),
        None => usize::MAX,
    };
    (length('-'), length('+'))
}
