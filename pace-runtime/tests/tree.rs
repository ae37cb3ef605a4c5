use std::time::Duration;

use camino::Utf8Path;
use jiff::Timestamp;
use pace_runtime::internals::{Tree, is_ignored};

use crate::scratch::Scratch;

const FILES: &str = "mkdir src build; echo 1 > src/a; echo 1 > src/b; ln -s src/a link; echo 1 > build/kept
    printf '\\357\\273\\277build/\\r\\n*.log\\r\\n!keep.log\\r\\n' > .gitignore";
const IN_GIT: &str = "git init -q; git add -f build/kept; commit";

fn tree(root: &Utf8Path, scratch: &Scratch) -> Tree<'static> {
    Tree::new(root, |path| path == ".pace", scratch.beside("cache"))
}

fn fingerprint(scratch: &Scratch) -> String {
    tree(&scratch.root, scratch).fingerprint(true).unwrap()
}

/// Lets the file clock move on, so that what came before is cached, or outside a window.
fn pause() {
    std::thread::sleep(Duration::from_millis(40));
}

/// Runs each script in turn on a warm cache, and compares the fingerprints before and after.
#[track_caller]
fn check(scratch: &Scratch, changes: bool, scripts: &[&str]) {
    for script in scripts {
        pause();
        let before = fingerprint(scratch);
        scratch.sh(script);
        assert_eq!(fingerprint(scratch) != before, changes, "{script}");
    }
}

fn projects() -> [Scratch; 2] {
    [Scratch::new(FILES), Scratch::new(&format!("{FILES}; {IN_GIT}"))]
}

#[test]
fn any_change_shows_with_or_without_git() {
    for scratch in projects() {
        let scripts = [
            "cp -p src/a ../old; echo 2 > src/a; touch -r ../old src/a",
            "printf '2\\r\\n' > src/a",
            "touch src/empty",
            "mv src/b src/c",
            "rm src/c",
            "ln -sf src/b link",
            "touch keep.log",
            "head -c 9000000 /dev/zero > large",
            "printf x | dd of=large bs=1 seek=8999999 conv=notrunc",
            "git init -q nested; echo 1 > nested/a.log",
            "for i in $(seq 60); do mkdir -p many/$i; echo 1 > many/$i/a; done",
            "echo 2 > many/37/a",
        ];
        check(&scratch, true, &scripts);
        if cfg!(target_os = "linux") {
            check(
                &scratch,
                true,
                &["touch \"$(printf 'a\\377')\"", "mv \"$(printf 'a\\377')\" \"$(printf 'a\\376')\""],
            );
        }
        check(
            &scratch,
            true,
            &["echo 1 > secret; chmod 0 secret", "chmod 600 secret; echo 2 > secret; chmod 0 secret"],
        );
    }
}

#[test]
fn what_checks_leave_behind_does_not_show() {
    for scratch in projects() {
        let scripts = [
            "touch src/a build/out src/run.log; mkdir empty .pace; touch .pace/state",
            "for d in node_modules src/__pycache__ .pytest_cache; do mkdir $d; touch $d/a; done",
            "mkdir -p target/debug env; touch target/CACHEDIR.TAG target/debug/a env/pyvenv.cfg env/a",
            "mkfifo pipe src/.gitignore",
            "rm ../cache",
            "printf xxxx | dd of=../cache bs=1 seek=36 conv=notrunc",
            "echo junk > ../cache",
        ];
        check(&scratch, false, &scripts);
    }
}

#[test]
fn tracked_files_count_in_every_form_of_index() {
    for (init, after) in [
        ("", ":"),
        ("", "touch build/k; git add -f build/k; git update-index --index-version 4"),
        ("", "touch new; git add -N new"),
        ("", "git update-index --split-index; echo 2 > src/a; git add src/a"),
        ("--object-format=sha256", ":"),
    ] {
        let scratch = Scratch::new(&format!("git init -q {init}; {FILES}; {IN_GIT}; {after}"));
        check(&scratch, true, &["echo 2 > build/kept"]);
        check(&scratch, false, &["echo 2 > build/other"]);
        let ignored =
            ["build/kept", "build/other"].map(|path| is_ignored(&scratch.root, &scratch.root.join(path)));
        assert_eq!(ignored, [false, true], "{after}");
    }
}

#[test]
fn a_damaged_index_is_an_error() {
    let scratch = Scratch::new(&format!("{FILES}; {IN_GIT}; head -c 90 .git/index > cut; mv cut .git/index"));
    assert!(tree(&scratch.root, &scratch).fingerprint(false).unwrap_err().message.contains("index"));
}

#[test]
fn it_survives_adding_committing_and_cloning() {
    let scratch = Scratch::new(&format!(
        "{FILES}; {IN_GIT}; echo 1 > new; printf '1\\r\\n' > run.bat; touch mine also"
    ));
    scratch
        .sh("echo '*.bat eol=crlf' > .gitattributes; echo mine > .git/info/exclude; echo build > .gitignore
         echo also > ../excludes; git config core.excludesFile \"$PWD/../excludes\"");
    check(&scratch, false, &["git add -A", "commit", "git worktree add -q .claude/worktrees/x"]);
    scratch
        .sh("git clone -q . ../plain; git clone -qc core.autocrlf=true . ../crlf; ! cmp -s new ../crlf/new");
    let own = |root: &Utf8Path| Tree::new(root, |_| false, scratch.beside("none")).fingerprint(false);
    for clone in ["plain", "crlf"] {
        assert_eq!(own(&scratch.beside(clone)), own(&scratch.root), "{clone}");
    }
    assert!(!scratch.beside("none").exists());
}

#[test]
fn submodules_count_by_their_own_rules() {
    let scratch = Scratch::new(&format!("{FILES}; {IN_GIT}"));
    scratch.sh("git -c protocol.file.allow=always submodule -q add \"$PWD\" sub; echo sub >> .gitignore");
    check(&scratch, true, &["echo 2 > sub/src/a", "echo 2 > sub/build/kept"]);
    check(&scratch, false, &["touch sub/build/other"]);
}

#[test]
fn a_project_inside_a_checkout_covers_only_itself() {
    let scratch = Scratch::new("git init -q ..; echo '*.log' > ../.gitignore; touch a");
    check(&scratch, false, &["touch ../outside a.log"]);
    check(&scratch, true, &["echo 1 > a"]);
    scratch.sh("echo '*' > ../.gitignore");
    check(&scratch, true, &["echo 2 > a"]);
}

#[test]
fn one_path_is_ignored_just_when_the_fingerprint_leaves_it_out() {
    let scratch = Scratch::new(&format!("{FILES}; {IN_GIT}; mkdir env; touch env/pyvenv.cfg"));
    scratch.sh("printf '/gen\\n!b.log\\ndocs/**/*.html\\nout/\\n' > src/.gitignore");
    for (path, ignored) in [
        ("src/new", false),
        ("a.log", true),
        ("x/keep.log", false),
        ("build/x/keep.log", true),
        ("build/kept", false),
        ("src/b.log", false),
        ("src/gen/a", true),
        ("src/x/gen", false),
        ("src/docs/x/y/a.html", true),
        ("env/a", true),
        ("node_modules/a", true),
        ("src/__pycache__/a", true),
    ] {
        assert_eq!(is_ignored(&scratch.root, &scratch.root.join(path)), ignored, "{path}");
        check(&scratch, !ignored, &[&format!("mkdir -p $(dirname {path}); echo new > {path}")]);
    }
    for (path, ignored) in
        [("src/out", true), ("env", true), ("build", false), ("src", false), ("", false), ("**/*.pyc", true)]
    {
        assert_eq!(is_ignored(&scratch.root, &scratch.root.join(path)), ignored, "{path}");
    }
}

#[test]
fn changes_are_placed_in_their_window() {
    let setup = format!("{FILES}; {IN_GIT}");
    for (setup, before, during, after, expected) in [
        (setup.as_str(), "touch early", "echo 2 > src/a; touch new", "touch late", "new src/a"),
        (&setup, "", "echo 1 > src/a; touch a.log; mkdir .pace; touch .pace/a", "", ""),
        (&setup, "", "rm -r src", "", "src/a src/b"),
        (&setup, "", "echo 2 > src/a; touch -t 200001010000 src/a", "", "src/a"),
        (&setup, "echo 2 > src/a", "git stash", "", ""),
        (&setup, "rm src/a", "mkdir src/__pycache__", "", ""),
        (&setup, "rm src/a", "touch new", "", "new"),
        (FILES, "", "rm src/a; echo 2 > src/b", "", "src/a src/b"),
    ] {
        let scratch = Scratch::new(setup);
        fingerprint(&scratch);
        scratch.sh(before);
        pause();
        let start = Timestamp::now();
        scratch.sh(during);
        let end = Timestamp::now();
        pause();
        scratch.sh(after);
        let changed = tree(&scratch.root, &scratch).changed_during(&[(start, end)]).unwrap();
        assert_eq!(changed, expected.split_terminator(' ').collect::<Vec<_>>(), "{during}");
    }
}
