//! Programs that run other commands.

use super::args::{Args, lists};
use super::{builtins, harmless, unknown};
use crate::shell::state::{Shell, UNKNOWN};

/// Runs what follows the options, `operands` operands and any assignments.
pub fn wrapper(shell: &mut Shell, args: &Args, operands: usize) -> String {
    let (own, command) = args.split();
    shell.subshell(|shell| {
        own.values("--chdir --directory").for_each(|dir| shell.change_dir(dir));
        let command = command.get(operands..).unwrap_or(&[]);
        let assignments = command.iter().take_while(|word| shell.assign(word)).count();
        let mut command = command[assignments..].to_vec();
        // A package runner takes `name@version`.
        if let Some(program) = command.first_mut()
            && let Some(at) = program.rfind('@').filter(|at| *at > 0 && !program[*at..].contains('/'))
        {
            program.truncate(at);
        }
        shell.run(&command, args.stdin)
    })
}

pub fn env(shell: &mut Shell, args: &Args) -> String {
    let (own, mut command) = args.split();
    let dash = command.split_first().filter(|(first, _)| *first == "-").inspect(|(_, rest)| command = rest);
    shell.subshell(|shell| {
        if dash.is_some() || own.has("-i --ignore-environment") {
            shell.found.assigned.push("*".into());
        }
        own.values("-u --unset").for_each(|name| shell.set(name, ""));
        own.values("-C --chdir").for_each(|dir| shell.change_dir(dir));
        let split = own.value("-S --split-string").and_then(shlex::split).unwrap_or_default();
        wrapper(shell, &args.with_words(&[&split, command].concat()), 0)
    })
}

pub fn command(shell: &mut Shell, args: &Args) -> String {
    let (own, command) = args.split();
    if own.has("-v -V") {
        itself(shell, args, |shell, _| harmless(shell))
    } else {
        shell.run(command, args.stdin)
    }
}

pub fn shell(shell: &mut Shell, args: &Args) -> String {
    let (own, operands) = args.split();
    let (text, positional, stdin) = match operands {
        _ if own.has("-n --version") => return itself(shell, args, |shell, _| harmless(shell)),
        [text, rest @ ..] if own.has("-c") => (text.as_str(), rest.get(1..).unwrap_or(&[]), args.stdin),
        _ if (operands.is_empty() || own.has("-s")) && args.stdin != UNKNOWN => {
            (args.stdin, operands, UNKNOWN)
        }
        _ => return itself(shell, args, unknown),
    };
    shell.subshell(|shell| {
        shell.scope.positional = Some(positional.into());
        shell.source(text, stdin)
    })
}

pub fn powershell(shell: &mut Shell, args: &Args) -> String {
    // An option goes by any start of its name.
    let position = |option: &str| {
        args.words.iter().position(|word| word.len() > 1 && option.starts_with(&word.to_ascii_lowercase()))
    };
    let text = match (position("-command").map(|at| &args.words[at + 1..]), args.words.last()) {
        (Some([only]), _) if only == "-" => args.stdin.to_owned(),
        (Some(words), _) => words.join(" "),
        // Windows PowerShell takes a command without that option.
        (None, Some(last)) if last.contains(' ') && position("-file").is_none() => last.clone(),
        (None, _) => return itself(shell, args, unknown),
    };
    shell.subshell(|shell| shell.source_powershell(&text, args.stdin))
}

pub fn cmd(shell: &mut Shell, args: &Args) -> String {
    match args.words.iter().position(|word| lists("/c //c", &word.to_ascii_lowercase())) {
        Some(at) => shell.subshell(|shell| shell.source_cmd(&args.words[at + 1..].join(" "), args.stdin)),
        None => itself(shell, args, unknown),
    }
}

pub fn eval(shell: &mut Shell, args: &Args) -> String {
    shell.source(&args.words.join(" "), args.stdin)
}

pub fn trap(shell: &mut Shell, args: &Args) -> String {
    match args.operands.as_slice() {
        [action, _, ..] if *action != "-" => shell.subshell(|shell| shell.source(action, UNKNOWN)),
        _ => String::new(),
    }
}

pub fn xargs(shell: &mut Shell, args: &Args) -> String {
    let (own, command) = args.split();
    let input = if own.has("-a --arg-file") { UNKNOWN } else { args.stdin };
    match own.value("-I -J -i --replace") {
        _ if command.is_empty() => input.to_owned(),
        Some(mark) => for_each(
            shell,
            command,
            if mark.is_empty() { "{}" } else { mark },
            &builtins::items(input.lines()),
        ),
        None => {
            let items = builtins::items(input.split_ascii_whitespace());
            shell.subshell(|shell| shell.run(&[command, &items].concat(), UNKNOWN))
        }
    }
}

/// Runs `command` for each item, which takes the place of `mark`.
pub fn for_each(shell: &mut Shell, command: &[String], mark: &str, items: &[String]) -> String {
    let marks: usize = command.iter().map(|word| word.matches(mark).count()).sum();
    let run = |item: &String| {
        if !shell.spend(marks.saturating_mul(item.len())) {
            return UNKNOWN.into();
        }
        let words: Vec<_> = command.iter().map(|word| word.replace(mark, item)).collect();
        shell.subshell(|shell| shell.run(&words, UNKNOWN))
    };
    items.iter().map(run).collect()
}

/// `python -m pip` is `pip`.
pub fn python(shell: &mut Shell, args: &Args) -> String {
    match args.split() {
        (own, module @ [_, ..]) if own.has("-m") => shell.subshell(|shell| shell.run(module, args.stdin)),
        _ => itself(shell, args, unknown),
    }
}

pub fn packages(shell: &mut Shell, args: &Args, manages: &str, runs: &str) -> String {
    let (own, command) = args.split();
    let command = if matches!(command, [tool, run, ..] if tool == "tool" && run == "run") {
        &command[1..]
    } else {
        command
    };
    match command.split_first() {
        Some((subcommand, rest)) if lists(runs, subcommand) => shell.subshell(|shell| {
            own.values("-C --dir --cwd --directory").for_each(|dir| shell.change_dir(dir));
            wrapper(shell, &args.with_words(rest), 0)
        }),
        Some((subcommand, _)) if !lists(manages, subcommand) => itself(shell, args, unknown),
        _ => itself(shell, args, |shell, _| harmless(shell)),
    }
}

/// The program runs no command that can be seen, so it is a call in its own right.
fn itself(shell: &mut Shell, args: &Args, handler: super::Handler) -> String {
    shell.record_call(args.program, args.words);
    handler(shell, args)
}
