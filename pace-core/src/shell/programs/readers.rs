//! Programs that read, search and list. What they list may be written further down a pipeline.

use super::args::{Args, lists};
use super::{files, wrappers};
use crate::event::Change;
use crate::shell::Look;
use crate::shell::state::{ROUGHLY, SOME_FILE, Shell, UNKNOWN};

pub fn read_files(shell: &mut Shell, files: &[&str]) -> String {
    if !files.is_empty() {
        shell.look(Look::Read);
    }
    UNKNOWN.into()
}

pub fn read(shell: &mut Shell, args: &Args) -> String {
    read_files(shell, &args.operands)
}

pub fn query(shell: &mut Shell, args: &Args) -> String {
    read_files(shell, args.script_and_files("").1)
}

pub fn cat(shell: &mut Shell, args: &Args) -> String {
    match args.words {
        [] => args.stdin.to_owned(),
        [only] if only == "-" => args.stdin.to_owned(),
        [only] if only == "/dev/null" => String::new(),
        _ => read(shell, args),
    }
}

/// Passes on some of its lines.
pub fn select(shell: &mut Shell, args: &Args) -> String {
    if args.operands.is_empty() { some_lines(args.stdin) } else { read(shell, args) }
}

/// What is left of a listing is still that listing. What is left of other text cannot be known.
fn some_lines(input: &str) -> String {
    if input.lines().all(|line| line.ends_with(ROUGHLY)) && !input.is_empty() {
        input.to_owned()
    } else {
        UNKNOWN.into()
    }
}

pub fn sort(shell: &mut Shell, args: &Args) -> String {
    files::write_outputs(shell, args.values("-o --output"));
    select(shell, args)
}

pub fn grep(shell: &mut Shell, args: &Args) -> String {
    shell.look(Look::Search);
    let places =
        if args.has("--files") { &args.operands } else { args.script_and_files("-e --regexp -f --file").1 };
    match places {
        _ if args.has("-l -L --files --files-with-matches --files-without-match") => {
            listing(&files_in(places))
        }
        [] => some_lines(args.stdin),
        _ => UNKNOWN.into(),
    }
}

pub fn list(shell: &mut Shell, args: &Args) -> String {
    shell.look(Look::Search);
    listing(&files_in(&args.operands))
}

pub fn find(shell: &mut Shell, args: &Args) -> String {
    shell.look(Look::Search);
    let words = &args.words[args.words.iter().take_while(|word| lists("-H -L -P -E", word)).count()..];
    let (roots, expression) =
        words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let is_action = |word: &String| lists("-exec -execdir -ok -okdir -delete -fprint", word);
    let names =
        name_patterns(&expression[..expression.iter().position(is_action).unwrap_or(expression.len())]);
    let roots: Vec<_> = if roots.is_empty() { vec!["."] } else { roots.iter().map(String::as_str).collect() };
    let found = match names {
        Some(names) if names.len() * roots.len() <= 64 => {
            roots.iter().flat_map(|root| names.iter().map(move |name| format!("{root}/**/{name}"))).collect()
        }
        _ => files_in(&roots),
    };
    let mut output = listing(&found);
    let mut rest = expression;
    while let Some(at) = rest.iter().position(is_action) {
        let action = rest[at].as_str();
        rest = &rest[at + 1..];
        match action {
            "-delete" => found.iter().for_each(|path| shell.write(path, Change::Delete)),
            "-fprint" => files::write_outputs(shell, rest.first().map(String::as_str).into_iter()),
            _ => {
                let command;
                (command, rest) =
                    rest.split_at(rest.iter().position(|word| lists("; +", word)).unwrap_or(rest.len()));
                output += &wrappers::for_each(shell, command, "{}", &found);
            }
        }
        if !shell.spend(found.len() * 64) {
            break;
        }
    }
    output
}

/// The `-name` patterns, if whatever passes `tests` must match one of them.
fn name_patterns(tests: &[String]) -> Option<Vec<&str>> {
    let is_name = |at: usize| tests.get(at).is_some_and(|word| word == "-name");
    let negates = |word: &String| lists("! -not", word);
    let between_names = |at: usize| at >= 2 && is_name(at - 2) && is_name(at + 1);
    let plain = tests.iter().enumerate().all(|(at, word)| match word.as_str() {
        "-o" | "-or" => between_names(at),
        _ => !negates(word) || tests.get(at + 1).is_none_or(|next| next != "("),
    });
    let wanted = (0..tests.len()).filter(|at| is_name(*at) && !tests[..*at].last().is_some_and(negates));
    let names: Vec<_> = wanted.filter_map(|at| tests.get(at + 1)).map(String::as_str).collect();
    let has_choice = tests.iter().any(|word| lists("-o -or", word));
    (plain && !names.is_empty() && !(has_choice && tests.iter().any(negates))).then_some(names)
}

pub fn fd(shell: &mut Shell, args: &Args) -> String {
    shell.look(Look::Search);
    let exec = args.words.iter().position(|word| lists("-x -X --exec --exec-batch", word));
    let own = args.with_words(&args.words[..exec.unwrap_or(args.words.len())]);
    let found = files_in(own.script_and_files("").1);
    let Some(exec) = exec else { return listing(&found) };
    let mut command = args.words[exec + 1..].to_vec();
    if !command.iter().any(|word| word.contains("{}")) {
        command.push("{}".into());
    }
    wrappers::for_each(shell, &command, "{}", &found)
}

/// What a search of `places` may find. A pattern, or a name with an extension, is taken for the files themselves.
fn files_in(places: &[&str]) -> Vec<String> {
    let is_file = |place: &str| {
        place.contains('*') || place.contains(SOME_FILE) || camino::Utf8Path::new(place).extension().is_some()
    };
    let found = places
        .iter()
        .map(|place| if is_file(place) { (*place).into() } else { format!("{place}/{SOME_FILE}") });
    if places.is_empty() { vec![SOME_FILE.into()] } else { found.collect() }
}

fn listing(paths: &[String]) -> String {
    paths.iter().flat_map(|path| [path, ROUGHLY, "\n"]).collect()
}
