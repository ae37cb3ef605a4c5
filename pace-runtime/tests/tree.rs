use std::time::Duration;

use camino::Utf8Path;
use pace_runtime::internals::Tree;
use pace_runtime::is_ignored;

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
fn snapshots_differ_by_content_and_not_by_what_git_was_told() {
    let in_git = format!("{FILES}; {IN_GIT}");
    for (setup, script, expected) in [
        (in_git.as_str(), "echo 2 > src/a; touch new; commit", "new src/a"),
        (&in_git, "echo 1 > src/a; touch a.log; mkdir .pace; touch .pace/a", ""),
        (&in_git, "cp -p src/a ../old; echo 2 > src/a; touch -r ../old src/a", "src/a"),
        (&in_git, "git update-index --assume-unchanged src/a; echo 2 > src/a", "src/a"),
        (&in_git, "rm -r src", "src/a src/b"),
        (&in_git, "chmod +x src/a", "src/a"),
        (&format!("{in_git}; git config core.autocrlf true"), "printf '1\\r\\n' > src/a", ""),
        (&format!("git init -q --object-format=sha256; {in_git}"), "echo 1 > src/a; echo 2 > src/b", "src/b"),
        (&format!("{FILES}; touch notes"), "echo notes >> .gitignore; rm src/a", ".gitignore src/a"),
    ] {
        let scratch = Scratch::new(setup);
        let tree = tree(&scratch.root, &scratch);
        let before = tree.snapshot(&tree.list().unwrap(), &Default::default());
        scratch.sh(script);
        let differences = tree.differences(&before, &tree.snapshot(&tree.list().unwrap(), &before));
        let paths: Vec<_> = differences.iter().map(|found| found.path.as_str()).collect();
        assert_eq!(paths.join(" "), expected, "{script}");
    }
}

#[test]
fn the_executable_bit_counts_where_git_counts_it() {
    let scratch = Scratch::new(&format!("{FILES}; {IN_GIT}"));
    check(&scratch, true, &["chmod +x src/a", "chmod -x src/a"]);
    check(&scratch, false, &["chmod g+x src/a", "git config core.fileMode false; chmod +x src/a"]);
    check(&scratch, true, &["git update-index --chmod=+x src/b"]);
}

#[test]
fn where_git_ignores_case_a_file_keeps_the_spelling_that_git_has() {
    let scratch = Scratch::new(&format!("{FILES}; {IN_GIT}; git config core.ignoreCase true"));
    let before = fingerprint(&scratch);
    scratch.sh("mv src/b src/B");
    assert_eq!(fingerprint(&scratch), before);
}

#[test]
fn a_fresh_clone_agrees_whatever_gits_settings() {
    let crlf = "printf '1\\r\\n' > src/c";
    for setup in [
        "git config core.ignoreCase true; touch RUN.LOG".into(),
        format!(
            "printf '[core]\\nautocrlf\\n' > ../more; git config \"includeIf.gitdir:$PWD/.path\" \"$PWD/../more\"; {crlf}"
        ),
        format!(
            "printf '[core]\\nautocrlf = input' > ../more; git config 'includeIf.onbranch:*.path' ../../more; {crlf}"
        ),
        format!(
            "printf '[core]\\nautocrlf = input' > ../more; git config 'includeIf.gitdir:/nowhere/.path' ../../more; {crlf}"
        ),
        format!("printf '[attr]code text eol=lf\\nsrc/* code\\n' > .gitattributes; {crlf}"),
        format!(
            "printf '[attr]raw -text\\nsrc/c raw\\n' > .gitattributes; git config core.autocrlf input; {crlf}"
        ),
        format!("echo 'src/* text -text' > .gitattributes; echo 'c text' > .git/info/attributes; {crlf}"),
        "git sparse-checkout set --no-cone '/*' '!/src/a'".into(),
        "git sparse-checkout set --sparse-index build".into(),
    ] {
        let scratch =
            Scratch::new(&format!("{FILES}; printf 'build/\\n*.log\\n' > .gitignore; {IN_GIT}; {setup}"));
        let before = fingerprint(&scratch);
        scratch.sh("commit; git clone -q . ../clone");
        assert_eq!(tree(&scratch.beside("clone"), &scratch).fingerprint(false).unwrap(), before, "{setup}");
    }
}

#[test]
fn settings_that_include_themselves_many_times_are_read_to_an_end() {
    let scratch = Scratch::new(&format!("{FILES}; git init -q"));
    std::fs::write(scratch.root.join(".git/config"), format!("[include]\n{}", "path = config\n".repeat(20)))
        .unwrap();
    assert!(is_ignored(&scratch.root, &scratch.root.join("x.log")));
}
