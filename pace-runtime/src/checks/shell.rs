//! The shell that a check runs in, which is as near to an agent's as can be.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use camino::Utf8Path;

/// Where a virtual environment keeps its programs.
const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// The shell that runs `command` in `dir`, with these variables beyond pace's own.
pub(super) fn command(command: &str, dir: &Utf8Path, env: &[(OsString, OsString)]) -> Command {
    let inherited = env.iter().find(|(name, _)| name == "PATH").map(|(_, path)| path.clone());
    let path = search_path(dir, inherited.or_else(|| std::env::var_os("PATH")));
    let mut shell = shell(command, &path);
    shell.current_dir(dir).envs(env.iter().cloned()).env("CI", "true");
    shell.envs(std::env::join_paths(path).map(|path| ("PATH", path)));
    shell.envs(virtual_environment(dir).map(|own| ("VIRTUAL_ENV", own)));
    shell
}

/// The project's own virtual environment, unless the caller has activated one.
fn virtual_environment(dir: &Utf8Path) -> Option<PathBuf> {
    let own =
        [".venv", "venv"].into_iter().map(|name| dir.join(name)).find(|it| it.join("pyvenv.cfg").exists());
    own.filter(|_| std::env::var_os("VIRTUAL_ENV").is_none()).map(Into::into)
}

/// The directories in which a check in `dir` finds its programs.
fn search_path(dir: &Utf8Path, inherited: Option<OsString>) -> Vec<PathBuf> {
    let python = virtual_environment(dir).map(|own| own.join(SCRIPTS));
    let node = Some(dir.join("node_modules/.bin").into()).filter(|programs: &PathBuf| programs.is_dir());
    python.into_iter().chain(inherited.iter().flat_map(std::env::split_paths)).chain(node).collect()
}

fn holds(dirs: &[PathBuf], program: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &["", ".exe", ".cmd", ".bat"] } else { &[""] };
    dirs.iter().any(|dir| endings.iter().any(|ending| dir.join(format!("{program}{ending}")).is_file()))
}

/// The first program that `command` starts with and that a check in `dir` would not find.
pub(crate) fn missing_program(command: &str, dir: &Utf8Path) -> Option<String> {
    /// After one of these, programs may be found elsewhere.
    const MOVES: [&str; 6] = ["cd", "source", ".", "export", "eval", "pushd"];
    const BUILT_IN: [&str; 12] =
        ["set", "exit", "[", "[[", ":", "if", "for", "while", "{", "exec", "command", "time"];
    let path = search_path(dir, std::env::var_os("PATH"));
    let words = shlex::split(&command.replace(['(', ')'], " ").replace(';', " ; "))?;
    let commands = words.split(|word| ["&&", "||", "|", ";"].contains(&word.as_str()));
    let programs = commands.filter_map(|words| words.iter().find(|word| *word != "!" && !word.contains('=')));
    let is_known =
        |program: &&String| !MOVES.contains(&program.as_str()) && !BUILT_IN[5..9].contains(&program.as_str());
    let is_found = |program: &str| match program.contains(['/', '\\']) {
        true => holds(&[dir.into()], program),
        false => holds(&path, program) || BUILT_IN.contains(&program) || cfg!(windows) && program == "echo",
    };
    programs.take_while(is_known).find(|program| !program.contains(['$', '~']) && !is_found(program)).cloned()
}

#[cfg(unix)]
fn shell(command: &str, path: &[PathBuf]) -> Command {
    let command = pace_core::shell::with_patient_pipes(command);
    let mut shell = Command::new(if holds(path, "bash") { "bash" } else { "sh" });
    // An old `sh` that is given an option which it lacks ends at once.
    match shell.get_program() == "bash" {
        true => shell.args(["-o", "pipefail", "-c", "--", &command]),
        false => shell.args(["-c", &format!("(set -o pipefail) 2>/dev/null && set -o pipefail; {command}")]),
    };
    shell
}

#[cfg(windows)]
fn shell(command: &str, _path: &[PathBuf]) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{command}\""));
    shell
}
