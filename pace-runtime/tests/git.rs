use pace_runtime::internals::Checkout;

use crate::scratch::Scratch;

const REPOSITORY: &str = "git init -qb main; mkdir d; echo 1 > d/a; echo 1 > d/b; echo 1 > c; commit";

fn checkout(scratch: &Scratch) -> Checkout {
    Checkout::containing(&scratch.root.join("d")).unwrap()
}

#[test]
fn worktrees_know_their_main_checkout_and_submodules_have_none() {
    let scratch = Scratch::new(REPOSITORY);
    scratch.sh("git worktree add -q ../w; git -c protocol.file.allow=always submodule -q add \"$PWD\" s; mkdir d/.git");
    for (dir, top, main) in [("p/d", "p", None), ("w/d", "w", Some("p")), ("p/s/d", "p/s", None)] {
        let found = Checkout::containing(&scratch.beside(dir)).unwrap();
        assert_eq!(
            (&found.top, found.main_top()),
            (&scratch.beside(top), main.map(|main| scratch.beside(main)))
        );
    }
}

#[test]
fn a_conflict_frees_only_the_files_that_git_touched() {
    let scratch = Scratch::new(REPOSITORY);
    scratch.sh("git switch -qc other; echo 2 > c; commit; git switch -q main; echo 3 > c; commit");
    for operation in ["merge", "rebase", "cherry-pick", "revert"] {
        scratch.sh(&format!("! git {operation} other"));
        let merge = checkout(&scratch).merge(&scratch.root).unwrap();
        assert_eq!((merge.command, Vec::from_iter(merge.files)), (operation, vec!["c".into()]));
        scratch.sh(&format!("git {operation} --abort"));
        assert_eq!(checkout(&scratch).merge(&scratch.root), None, "{operation}");
    }
    scratch.sh("mkdir .git/sequencer");
    assert_eq!(checkout(&scratch).merge(&scratch.root), None);
}

#[test]
fn the_stamp_follows_gits_moves_and_not_edits() {
    let scratch = Scratch::new(REPOSITORY);
    for (script, moves) in [
        ("echo 2 > c; git add c; git status", false),
        ("git stash", true),
        ("git stash pop", true),
        ("git switch -c other", true),
        ("git reset --hard", true),
    ] {
        let before = checkout(&scratch).stamp();
        scratch.sh(script);
        assert_eq!(checkout(&scratch).stamp() != before, moves, "{script}");
    }
}

#[test]
fn history_is_read_from_the_merge_base() {
    let scratch = Scratch::new(REPOSITORY);
    let (base, dir) = (scratch.sh("git rev-parse HEAD"), scratch.root.join("d"));
    scratch.sh(
        "git switch -qc work; git mv d/a 'd/é a'; commit; echo 2 > d/b; echo 2 > c; mkdir d/e; touch d/e/new",
    );
    let checkout = checkout(&scratch);
    assert_eq!(checkout.merge_base("main").unwrap(), base);
    let committed = checkout.between(Some(&base), "HEAD", &dir).unwrap();
    let diff = checkout.net(committed.clone(), &checkout.not_committed(&dir).unwrap()).unwrap();
    let found: Vec<_> = diff.into_iter().map(|(path, old)| (path, old.is_some())).collect();
    assert_eq!(
        found,
        [("a", true), ("b", true), ("e/new", false), ("é a", false)].map(|(name, was)| (dir.join(name), was))
    );
    scratch.sh("mv 'd/é a' d/a; git add d/b; echo 1 > d/b");
    let diff = checkout.net(committed, &checkout.not_committed(&dir).unwrap()).unwrap();
    assert_eq!(diff.into_keys().collect::<Vec<_>>(), [dir.join("e/new")], "what is put back is no change");
}

#[test]
fn a_base_that_cannot_be_found_is_explained() {
    let scratch = Scratch::new(REPOSITORY);
    scratch.sh("commit; git clone -q --depth 1 \"file://$PWD\" ../shallow");
    for base in ["nowhere", "--all", "-h"] {
        assert_eq!(
            checkout(&scratch).merge_base(base).unwrap_err().message,
            format!("git knows no branch or commit `{base}`")
        );
    }
    let shallow = Checkout::containing(&scratch.beside("shallow")).unwrap();
    assert!(shallow.merge_base("HEAD~1").unwrap_err().hint.contains("--unshallow"));
}

#[test]
fn a_repositorys_settings_run_no_program() {
    let scratch = Scratch::new(REPOSITORY);
    scratch
        .sh("git config core.fsmonitor 'touch ../ran; false'; git config filter.x.clean 'touch ../ran; cat'
         git config filter.x.required true; echo '* filter=x' > .git/info/attributes; echo 2 > c");
    let uncommitted = checkout(&scratch).not_committed(&scratch.root).unwrap();
    assert!(
        checkout(&scratch)
            .net(Default::default(), &uncommitted)
            .unwrap()
            .contains_key(&scratch.root.join("c"))
    );
    assert!(!scratch.beside("ran").exists());
    scratch.sh("git status; test -e ../ran");
}
