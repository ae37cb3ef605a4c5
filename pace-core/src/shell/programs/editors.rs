//! Programs that change files in place.

use super::args::Args;
use super::files::{change_all, write_outputs};
use super::{harmless, readers, unknown};
use crate::event::{Change, Splice};
use crate::shell::patch;
use crate::shell::state::{Shell, UNKNOWN, shown};

pub fn sed(shell: &mut Shell, args: &Args) -> String {
    // BSD sed takes the backup suffix as a word of its own.
    let is_suffix = |word: &str| word.is_empty() || word.starts_with('.') && !word.contains('/');
    let mut words = args.words.to_vec();
    let suffix =
        words.windows(2).position(|it| it[0].starts_with('-') && it[0].ends_with('i') && is_suffix(&it[1]));
    if let Some(at) = suffix.filter(|at| at + 3 < words.len()) {
        words.remove(at + 1);
    }
    let args = args.with_words(&words);
    let (scripts, files) = args.script_and_files("-e --expression -f --file");
    if args.has("-i --in-place") {
        return edit(shell, files, &scripts);
    }
    shell.found.opaque |= scripts.iter().any(|script| script.starts_with("w ") || script.contains("/w "));
    readers::read_files(shell, files)
}

pub fn perl(shell: &mut Shell, args: &Args) -> String {
    let (own, operands) = args.split();
    if !own.has("-i") {
        return unknown(shell, args);
    }
    let files: Vec<_> = operands.iter().skip((!own.has("-e -E")).into()).map(String::as_str).collect();
    edit(shell, &files, &own.values("-e -E").collect::<Vec<_>>())
}

pub fn awk(shell: &mut Shell, args: &Args) -> String {
    let (scripts, files) = args.script_and_files("-f --file");
    let files: Vec<_> = files.iter().copied().filter(|file| !file.contains('=')).collect();
    if args.values("-i --include").any(|library| library.starts_with("inplace")) {
        return edit(shell, &files, &[]);
    }
    let redirects = |script: &&str| script.split("print").skip(1).any(|rest| rest.contains(['>', '|']));
    shell.found.opaque |=
        args.has("-f --file") || scripts.iter().any(|it| redirects(it) || it.contains("system"));
    readers::read_files(shell, &files)
}

pub fn yq(shell: &mut Shell, args: &Args) -> String {
    let skipped = 1 + usize::from(matches!(args.operands.first(), Some(&("e" | "eval"))));
    let files = args.operands.get(skipped..).unwrap_or(&[]);
    if args.has("-i --inplace --in-place") {
        edit(shell, files, &[])
    } else {
        readers::read_files(shell, files)
    }
}

pub fn sd(shell: &mut Shell, args: &Args) -> String {
    match args.operands.as_slice() {
        [old, new, files @ ..] if !files.is_empty() && !args.has("-p --preview") => change_all(
            shell,
            files,
            &Change::Edit { splices: vec![Splice { old: shown(old), new: shown(new) }] },
        ),
        _ => UNKNOWN.into(),
    }
}

fn edit(shell: &mut Shell, files: &[&str], scripts: &[&str]) -> String {
    change_all(
        shell,
        files,
        &Change::Edit { splices: scripts.iter().flat_map(|script| splices(script)).collect() },
    )
}

/// What the `s`, `a`, `i` and `c` commands of a sed script put in. The old text is a pattern, less its backslashes.
fn splices(script: &str) -> Vec<Splice> {
    let mut splices = Vec::new();
    let mut chars = script.chars();
    while let Some(command) = chars.next() {
        match command {
            '/' => _ = delimited(&mut chars, '/'),
            's' => {
                let Some(delimiter) = chars.next().filter(|c| !c.is_alphanumeric()) else { break };
                let [old, new] = [(); 2].map(|()| delimited(&mut chars, delimiter));
                splices.push(Splice { old, new });
                chars.find(|c| matches!(c, ';' | '\n'));
            }
            'a' | 'i' | 'c' => {
                chars = chars.as_str().trim_start().trim_start_matches(['\\', '\n']).chars();
                splices.push(Splice { old: String::new(), new: delimited(&mut chars, '\n') + "\n" });
            }
            'd' | 'p' => {}
            _ if command.is_alphabetic() => break,
            _ => {}
        }
    }
    splices
}

fn delimited(chars: &mut std::str::Chars, delimiter: char) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next().filter(|c| *c != delimiter) {
        text.extend(if c == '\\' { chars.next().map(|c| if c == 'n' { '\n' } else { c }) } else { Some(c) });
    }
    shown(&text)
}

pub fn patch(shell: &mut Shell, args: &Args) -> String {
    if args.has("--dry-run --check --version --help") {
        return harmless(shell);
    }
    shell.subshell(|shell| {
        args.values("-d --directory").for_each(|dir| shell.change_dir(dir));
        let text =
            if args.value("-i --input").is_some_and(|file| file != "-") { UNKNOWN } else { args.stdin };
        match args.operands.first() {
            _ if args.has("-o --output") => write_outputs(shell, args.values("-o --output")),
            Some(file) => _ = edit(shell, &[file], &[]),
            None => apply(shell, text, args.value("-p --strip"), args.has("-R --reverse")),
        }
        UNKNOWN.into()
    })
}

pub fn apply_patch(shell: &mut Shell, args: &Args) -> String {
    apply(shell, args.words.first().map_or(args.stdin, String::as_str), None, false);
    UNKNOWN.into()
}

/// Records what the patch in `text` writes.
pub fn apply(shell: &mut Shell, text: &str, strip: Option<&str>, reversed: bool) {
    let writes = patch::writes_stripping(text, strip.and_then(|strip| strip.parse().ok()));
    if writes.is_empty() && text.contains(UNKNOWN) {
        shell.write_under(".");
    }
    shell.spend(text.len());
    for write in writes {
        match write.change {
            _ if reversed => shell.write(write.path.as_str(), Change::Unknown),
            Change::Replace { content: Some(content) } => {
                shell.write_text(write.path.as_str(), &content, false)
            }
            Change::Edit { splices } => {
                let splices =
                    splices.iter().map(|it| Splice { old: shown(&it.old), new: shown(&it.new) }).collect();
                shell.write(write.path.as_str(), Change::Edit { splices });
            }
            change => shell.write(write.path.as_str(), change),
        }
    }
}
