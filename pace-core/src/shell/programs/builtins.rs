//! The shell's own commands: directories, variables and printing.

use super::args::Args;
use crate::shell::patch::unescape;
use crate::shell::state::{BREAK, HOLES, SOME_FILE, Shell, UNKNOWN};

pub fn cd(shell: &mut Shell, args: &Args) -> String {
    let to = match args.operands.first() {
        None => shell.variable("HOME"),
        Some(&"-") => shell.variable("OLDPWD"),
        Some(dir) => (*dir).to_owned(),
    };
    shell.change_dir(&to);
    String::new()
}

pub fn pushd(shell: &mut Shell, args: &Args) -> String {
    shell.scope.pushed_dirs.push(shell.scope.dir.clone());
    shell.change_dir(args.operands.first().unwrap_or(&UNKNOWN));
    UNKNOWN.into()
}

pub fn popd(shell: &mut Shell, _: &Args) -> String {
    let to = shell.scope.pushed_dirs.pop();
    shell.change_dir(to.as_deref().unwrap_or(UNKNOWN));
    UNKNOWN.into()
}

pub fn pwd(shell: &mut Shell, _: &Args) -> String {
    format!("{}\n", shell.scope.dir)
}

/// A program that only turns its input or arguments into other text.
pub fn filter(_: &mut Shell, _: &Args) -> String {
    UNKNOWN.into()
}

pub fn echo(_: &mut Shell, args: &Args) -> String {
    let is_option = |word: &&String| {
        word.strip_prefix('-').is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = args.words.split_at(args.words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') { unescape(&words.join(" ")) } else { words.join(" ") };
    if has('n') { text } else { text + "\n" }
}

pub fn printf(shell: &mut Shell, args: &Args) -> String {
    let (format, mut values) = match args.words {
        [option, name, ..] if option == "-v" => {
            shell.set(name, UNKNOWN);
            return String::new();
        }
        [end, format, values @ ..] if end == "--" => (format, values.iter()),
        [format, values @ ..] => (format, values.iter()),
        [] => return String::new(),
    };
    let mut output = String::new();
    // The format is used again while values are left.
    while shell.spend(format.len()) {
        let left = values.len();
        let mut rest = format.as_str();
        while let Some((text, after)) = rest.split_once('%') {
            let end =
                after.find(|c: char| c.is_ascii_alphabetic() || c == '%').map_or(after.len(), |at| at + 1);
            output += &unescape(text);
            output += &match &after[..end] {
                "%" => "%".into(),
                "s" | "d" => values.next().cloned().unwrap_or_default(),
                "b" => unescape(values.next().map_or("", String::as_str)),
                _ => values.next().map_or("", |_| UNKNOWN).into(),
            };
            rest = &after[end..];
        }
        output += &unescape(rest);
        if values.len() == 0 || values.len() == left {
            break;
        }
    }
    output
}

pub fn shift(shell: &mut Shell, args: &Args) -> String {
    let count = args.operands.first().map_or(Some(1), |count| count.parse().ok());
    let shifted =
        shell.scope.positional.take().zip(count).and_then(|(all, count)| all.get(count..).map(<[_]>::to_vec));
    shell.spend(shifted.iter().flatten().map(|arg| arg.len() + 32).sum());
    shell.scope.positional = shifted.map(Into::into);
    String::new()
}

/// A loop reads every line, so the variable stands for all of them at once.
pub fn read(shell: &mut Shell, args: &Args) -> String {
    let value =
        if args.operands.len() == 1 { items(args.stdin.lines()).join(BREAK) } else { SOME_FILE.into() };
    for name in &args.operands {
        shell.set(name, &value);
    }
    String::new()
}

/// The names in some input. Input that cannot be known is taken to name files here.
pub fn items<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let parts = parts.filter(|part| !part.is_empty());
    let mut items: Vec<_> = parts
        .map(|part| if part.trim_matches(HOLES).is_empty() { SOME_FILE } else { part })
        .take(257)
        .collect();
    if items.len() > 256 {
        items = vec![SOME_FILE];
    }
    items.into_iter().map(str::to_owned).collect()
}

pub fn unset(shell: &mut Shell, args: &Args) -> String {
    args.operands.iter().for_each(|name| shell.set(name, ""));
    String::new()
}

pub fn declare(shell: &mut Shell, args: &Args) -> String {
    let only_shows = args.has("-p -f -F");
    for operand in &args.operands {
        if !shell.assign(operand) && !only_shows {
            shell.set(operand, &shell.variable(operand));
        }
    }
    if args.operands.is_empty() { UNKNOWN.into() } else { String::new() }
}
