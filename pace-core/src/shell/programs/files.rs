//! Programs that create, copy, move and remove whole files.

use super::args::Args;
use super::harmless;
use crate::event::Change;
use crate::shell::state::{HOLES, SOME_FILE, Shell, UNKNOWN, shown};

const REPLACED: Change = Change::Replace { content: None };

/// Makes the same change to each of `paths`.
pub fn change_all(shell: &mut Shell, paths: &[&str], change: &Change) -> String {
    let size = if let Change::Edit { splices } = change {
        splices.iter().map(|it| it.old.len() + it.new.len() + 64).sum()
    } else {
        0
    };
    for path in paths {
        if shell.spend(size) {
            shell.write(path, change.clone());
        }
    }
    String::new()
}

pub fn tee(shell: &mut Shell, args: &Args) -> String {
    let appends = args.has("-a --append");
    args.operands.iter().for_each(|path| shell.write_text(path, args.stdin, appends));
    args.stdin.to_owned()
}

pub fn remove(shell: &mut Shell, args: &Args) -> String {
    super::git_losses::note_removal_of_untracked(shell, args);
    change_all(shell, &args.operands, &Change::Delete)
}

pub fn touch(shell: &mut Shell, args: &Args) -> String {
    change_all(shell, &args.operands, &Change::Edit { splices: Vec::new() })
}

pub fn overwrite(shell: &mut Shell, args: &Args) -> String {
    change_all(shell, &args.operands, &REPLACED)
}

pub fn make_directory(shell: &mut Shell, args: &Args) -> String {
    for dir in &args.operands {
        let dir = shell.absolute(dir);
        shell.made_dirs.insert(dir);
    }
    shell.acted = true;
    String::new()
}

pub fn copy(shell: &mut Shell, args: &Args) -> String {
    shell.found.copies_directory |= args.has("-r -R -a --recursive --archive");
    place(shell, args);
    String::new()
}

pub fn rename(shell: &mut Shell, args: &Args) -> String {
    change_all(shell, sources_and_target(args).map_or(&[], |it| it.0), &Change::Delete);
    copy(shell, args)
}

pub fn link(shell: &mut Shell, args: &Args) -> String {
    match args.operands.as_slice() {
        [_] if !args.has("-t --target-directory") => land(shell, &args.operands, "."),
        _ => place(shell, args),
    }
    String::new()
}

pub fn install(shell: &mut Shell, args: &Args) -> String {
    if args.has("-d --directory") { make_directory(shell, args) } else { copy(shell, args) }
}

/// `rsync` and `scp`, whose `host:path` is elsewhere, and whose `dir/` means what is in it.
pub fn transfer(shell: &mut Shell, args: &Args) -> String {
    if let Some((target, sources)) = args.operands.split_last()
        && !args.has("-n --dry-run")
        && target.find(':').is_none_or(|at| at == 1 || target[..at].contains('/'))
    {
        let (contents, files): (Vec<&str>, _) = sources.iter().partition(|source| source.ends_with('/'));
        contents.iter().for_each(|_| shell.write_under(target));
        shell.found.copies_directory |= args.has("-r -a --recursive --archive");
        land(shell, &files, target);
    }
    harmless(shell)
}

fn sources_and_target<'a>(args: &'a Args) -> Option<(&'a [&'a str], String)> {
    match (args.value("-t --target-directory"), args.operands.as_slice()) {
        (Some(dir), sources) => Some((sources, format!("{dir}/"))),
        (None, [sources @ .., target]) => Some((sources, (*target).to_owned())),
        (None, []) => None,
    }
}

fn place(shell: &mut Shell, args: &Args) {
    match sources_and_target(args) {
        Some((_, target)) if args.has("-T --no-target-directory") => shell.write(&target, REPLACED),
        Some((sources, target)) => land(shell, sources, &target),
        None => {}
    }
}

/// Records where `sources` end up when copied to `target`, which may be a file or a directory.
pub fn land(shell: &mut Shell, sources: &[&str], target: &str) {
    let absolute = shell.absolute(target);
    let is_dir = sources.len() > 1
        || matches!(target.rsplit('/').next(), Some("" | "." | ".."))
        || shell.made_dirs.contains(&absolute);
    for source in sources {
        let name = match base_name(source) {
            "." | ".." | "" => SOME_FILE,
            name => name,
        };
        if is_dir || name.contains(['*', '?']) {
            shell.write(&format!("{target}/{name}"), REPLACED);
        } else {
            let index = shell.found.writes.len();
            shell.write(target, REPLACED);
            if shell.found.writes.len() > index {
                shell.found.landings.push((index, shown(&name.replace(HOLES, "*"))));
            }
        }
    }
}

fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or(path)
}

pub fn dd(shell: &mut Shell, args: &Args) -> String {
    let targets: Vec<_> = args.operands.iter().filter_map(|operand| operand.strip_prefix("of=")).collect();
    change_all(shell, &targets, &REPLACED);
    UNKNOWN.into()
}

pub fn tar(shell: &mut Shell, args: &Args) -> String {
    // The first word is options even with no dash.
    let mut words = args.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.starts_with('-')) {
        first.insert(0, '-');
    }
    let args = args.with_words(&words);
    if args.has("-x --extract") && !args.has("-O --to-stdout") {
        shell.write_under(args.value("-C --directory").unwrap_or("."));
    } else if args.has("-c --create -r --append -u --update") {
        write_outputs(shell, args.values("-f --file"));
    }
    harmless(shell)
}

pub fn unzip(shell: &mut Shell, args: &Args) -> String {
    if !args.has("-l -p -t -v -Z") && !args.operands.is_empty() {
        shell.write_under(args.value("-d").unwrap_or("."));
    }
    harmless(shell)
}

pub fn curl(shell: &mut Shell, args: &Args) -> String {
    write_outputs(shell, args.values("-D --dump-header -c --cookie-jar"));
    shell.subshell(|shell| {
        args.values("--output-dir").for_each(|dir| shell.change_dir(dir));
        write_outputs(shell, args.values("-o --output"));
        if args.has("-O --remote-name --remote-name-all") {
            download(shell, args, ".");
        }
        harmless(shell)
    })
}

pub fn wget(shell: &mut Shell, args: &Args) -> String {
    if args.has("-O --output-document --spider") {
        write_outputs(shell, args.values("-O --output-document"));
    } else {
        download(shell, args, args.value("-P --directory-prefix").unwrap_or("."));
    }
    harmless(shell)
}

/// Saves each address under its own last name.
fn download(shell: &mut Shell, args: &Args, dir: &str) {
    for address in args.operands.iter().filter(|operand| operand.contains('/') || operand.contains(HOLES)) {
        let name = base_name(address.split(['?', '#']).next().unwrap_or(address));
        shell.write(&format!("{dir}/{name}"), REPLACED);
    }
}

/// Replaces the files that options name, where `-` is the standard output.
pub fn write_outputs<'a>(shell: &mut Shell, paths: impl Iterator<Item = &'a str>) {
    paths.filter(|path| *path != "-").for_each(|path| shell.write(path, REPLACED));
}
