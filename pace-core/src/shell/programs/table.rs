//! Everything that pace knows about particular programs. One that is not here may write anything.

use super::{Handler, builtins, editors, files, git, readers, wrappers};

/// What a program does.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Writes no project file and prints something unknown.
    Harmless,
    /// Writes nothing and prints nothing.
    Silent,
    /// Its arguments tell what it does.
    Known(Handler),
    /// As `Known`, and its arguments may be assignments.
    Declares,
    /// Runs the command that follows its options and so many operands.
    Wrapper(usize),
    /// Runs other commands, and is itself no call.
    Runner(Handler),
    /// A package manager. Its `manages` subcommands only manage packages, and its `runs` ones are wrappers.
    Packages { manages: &'static str, runs: &'static str },
}

const NODE: &str = "install i ci add remove rm uninstall un update up upgrade ls list view info show outdated \
                    audit why dedupe prune config cache";
const PYTHON: &str =
    "add remove sync lock pip install uninstall update venv tree show list freeze check download";

/// What `program` (in lower case) does, and its options that take a value.
///
/// An option that ends in `?` takes a value only when that is attached, as in `sed -i.bak`.
pub fn lookup(program: &str) -> Option<(Kind, &'static str)> {
    use Kind::{Declares, Harmless, Known, Packages, Runner, Silent, Wrapper};
    Some(match program {
        // The shell's own commands.
        ":" | "true" | "false" | "test" | "[" | "[[" | "exit" | "return" | "break" | "continue" | "wait"
        | "sleep" | "set" | "shopt" | "umask" | "ulimit" | "let" | "hash" | "alias" | "unalias"
        | "disown" => (Silent, ""),
        "cd" | "chdir" => (Known(builtins::cd), ""),
        "pushd" => (Known(builtins::pushd), ""),
        "popd" => (Known(builtins::popd), ""),
        "pwd" => (Known(builtins::pwd), ""),
        "echo" => (Known(builtins::echo), ""),
        "printf" => (Known(builtins::printf), ""),
        "shift" => (Known(builtins::shift), ""),
        "read" | "mapfile" | "readarray" => (Known(builtins::read), "-d -n -N -p -u"),
        "unset" => (Known(builtins::unset), ""),
        "export" | "declare" | "typeset" | "local" | "readonly" => (Declares, ""),

        // Programs that run others.
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => {
            (Runner(wrappers::shell), "-o -O --rcfile --init-file")
        }
        "pwsh" | "powershell" => (Runner(wrappers::powershell), ""),
        "cmd" => (Runner(wrappers::cmd), ""),
        "eval" => (Runner(wrappers::eval), ""),
        "trap" => (Runner(wrappers::trap), ""),
        "command" | "builtin" => (Runner(wrappers::command), ""),
        "env" => (Runner(wrappers::env), "-u --unset -C --chdir -S --split-string"),
        "xargs" => (
            Runner(wrappers::xargs),
            "-a --arg-file -d --delimiter -E -I -J -i? -L -n --max-args -P --max-procs -s",
        ),
        "python" | "python3" | "py" => (Runner(wrappers::python), "-W -X -c"),
        "sudo" | "doas" => (Wrapper(0), "-u --user -g --group -h -p -C -D --chdir"),
        "exec" | "nohup" | "setsid" | "busybox" | "coproc" | "cross-env" | "caffeinate" => (Wrapper(0), "-a"),
        "time" => (Wrapper(0), "-f --format -o --output"),
        "nice" | "ionice" | "stdbuf" | "watch" => (Wrapper(0), "-n -c -i -o -e"),
        "timeout" | "gtimeout" => (Wrapper(1), "-k --kill-after -s --signal"),
        "npx" | "bunx" | "pnpx" | "uvx" => (Wrapper(0), "-p --package --from --with --python"),

        // Programs that write files.
        "tee" | "sponge" => (Known(files::tee), ""),
        "rm" | "unlink" | "rimraf" | "trash" => (Known(files::remove), ""),
        "touch" => (Known(files::touch), "-d --date -r --reference -t"),
        "truncate" | "shred" => (Known(files::overwrite), "-s --size -r --reference -n"),
        "cp" => (Known(files::copy), "-t --target-directory -S --suffix"),
        "mv" => (Known(files::rename), "-t --target-directory -S --suffix"),
        "ln" => (Known(files::link), "-t --target-directory -S --suffix"),
        "install" => {
            (Known(files::install), "-t --target-directory -S --suffix -m --mode -o --owner -g --group")
        }
        "rsync" => {
            (Known(files::transfer), "-e --rsh --exclude --include --exclude-from --files-from -f --filter")
        }
        "scp" => (Known(files::transfer), "-i -o -P -F -J"),
        "mkdir" => (Known(files::make_directory), "-m --mode"),
        "dd" => (Known(files::dd), ""),
        "tar" => (Known(files::tar), "-f --file -C --directory --exclude -T -X -I"),
        "unzip" => (Known(files::unzip), "-d -P"),
        "curl" => (
            Known(files::curl),
            "-o --output --output-dir -D --dump-header -c --cookie-jar -H --header -d --data --data-raw \
             --data-binary --json -X --request -u --user -A -b -e -F -m -T -w -x",
        ),
        "wget" => (Known(files::wget), "-O --output-document -P --directory-prefix -o -T -t -U --header"),
        "sed" | "gsed" => (Known(editors::sed), "-e --expression -f --file -i? -l"),
        "perl" | "ruby" => (Known(editors::perl), "-e -E -i? -I -M? -m? -F? -r -C? -x?"),
        "awk" | "gawk" | "mawk" => (Known(editors::awk), "-F -v -f --file -i --include"),
        "yq" => (Known(editors::yq), "-o -p -I"),
        "sd" => (Known(editors::sd), "-f --flags -n"),
        "patch" => (Known(editors::patch), "-p --strip -i --input -d --directory -o --output -F -r -B -z"),
        "apply_patch" | "applypatch" => (Known(editors::apply_patch), ""),
        "git" => (Known(git::git), "-C -c --git-dir --work-tree --namespace"),
        "gh" | "glab" => (Known(git::forge), "-R --repo"),

        // Programs that read and search.
        "cat" => (Known(readers::cat), ""),
        "head" | "tail" | "uniq" | "tac" | "less" | "more" | "bat" | "nl" => {
            (Known(readers::select), "-n -c")
        }
        "sort" => (Known(readers::sort), "-o --output -k -t -S -T"),
        "wc" | "cut" | "od" | "xxd" | "hexdump" | "strings" | "diff" | "cmp" | "comm" | "column"
        | "paste" => (Known(readers::read), ""),
        "jq" => (Known(readers::query), ""),
        "grep" | "egrep" | "fgrep" => {
            (Known(readers::grep), "-e --regexp -f --file -A -B -C -m --include --exclude --exclude-dir")
        }
        "rg" | "ag" | "ack" => (
            Known(readers::grep),
            "-e --regexp -f --file -A -B -C -m -g --glob -t --type -T -r --replace -j -M --max-depth",
        ),
        "ls" | "tree" | "eza" | "dir" => (Known(readers::list), "-I -L"),
        "find" => (Known(readers::find), ""),
        "fd" | "fdfind" => (Known(readers::fd), "-e --extension -t --type -E --exclude -d --max-depth"),
        "tr" | "basename" | "dirname" | "realpath" | "readlink" | "seq" | "date" | "rev" | "fold"
        | "expr" => (Known(builtins::filter), ""),
        "pace" | "chmod" | "chown" | "chgrp" | "rmdir" | "mktemp" | "which" | "type" | "whereis"
        | "whoami" | "id" | "uname" | "hostname" | "printenv" | "stat" | "file" | "du" | "df" | "ps"
        | "pgrep" | "kill" | "pkill" | "lsof" | "jobs" | "nproc" | "free" | "uptime" | "man" | "yes"
        | "clear" | "base64" | "md5sum" | "sha1sum" | "sha256sum" | "shasum" | "apt" | "apt-get" | "brew"
        | "pip" | "pip3" | "gem" | "rustup" => (Harmless, ""),

        // Package managers. Their other subcommands build, or run the project's scripts.
        "npm" | "pnpm" | "yarn" | "bun" => (
            Packages { manages: NODE, runs: "exec dlx x" },
            "--prefix -C --dir --cwd --filter -F --workspace -p --package",
        ),
        "uv" | "poetry" | "pipenv" | "pdm" | "pipx" | "conda" => (
            Packages { manages: PYTHON, runs: "run" },
            "--with --python -p --project --directory --extra --group --package --env-file --spec --from -n",
        ),
        "cargo" => (
            Packages { manages: "add remove rm update fetch install tree metadata search info", runs: "" },
            "",
        ),
        "go" => (Packages { manages: "get mod install list env version doc", runs: "" }, "-C"),
        "bundle" | "composer" => {
            (Packages { manages: "install update add remove require show", runs: "exec" }, "")
        }
        _ => return None,
    })
}
