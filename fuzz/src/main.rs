//! One libFuzzer program for every parser that pace wrote. `fuzz/run` builds it and chooses the parser.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::pattern::in_patterns;
use pace_core::config::Config;
use pace_core::decisions::Decision;
use pace_core::decisions::recall::{Index, Lookup, Source};
use pace_core::event::{Outcome, Syntax};
use pace_core::kinds::{Classifier, Exempt, Reach, TreeFacts};
use pace_core::plan::{Document, NewPhase, Plan, Status, Verdict, edit, import};
use pace_core::records::ledger;
use pace_core::records::proof::Proofs;
use pace_core::shell::{self, patch};
use pace_core::standard::counts::Tally;
use pace_core::standard::{Difference, Touched, Trees, without_side_steps};
use pace_runtime::internals::{Tree, receive};
use pace_runtime::{Project, host_names, is_ignored};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("fuzz/run sets PARSER"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    match PARSER.as_str() {
        "plan" => plan(text),
        "ledger" => ledger(bytes),
        "patch" => drop(patch::writes(text)),
        "payload" => payload(bytes),
        "shell" => {
            for syntax in [Syntax::Auto, Syntax::PowerShell] {
                drop(shell::analyze_as(syntax, text, "/project".into(), Some("/home".into())));
            }
        }
        "decision" => decision(text),
        "index" => index(bytes),
        "dialect" => dialect(text),
        "tests" => tests(parts(text)),
        "check" => check(parts(text)),
        "git" => git(parts(text)),
        "predecessors" => predecessors(parts(text)),
        other => panic!("there is no parser called {other}"),
    }
});

fn plan(text: &str) {
    let plan = Plan::parse(text);
    assert_eq!(plan.is_finished(), plan.judge().0 == Verdict::Complete);
    assert!(plan.damage.is_empty() || !plan.is_finished());
    let _ = (import::from_markdown(text, "Title"), edit::refresh_pointers(text));
    if let Ok((edited, id)) = edit::add_phase(text, &NewPhase { title: "New".into(), ..NewPhase::default() })
    {
        assert_eq!(Plan::parse(&edited).phase(&id).map(|phase| phase.status), Some(Status::Pending));
    }
    let Some(phase) = plan.phases.last() else { return };
    let _ = (edit::tick_open_tasks(text, &phase.id), edit::add_task(text, &phase.id, "New"));
    let _ = phase.tasks.first().map(|task| edit::set_task(text, &task.id, Status::Skipped));
    in_patterns(&phase.files, "src/a/b.rs".into());
    if let Ok(edited) = edit::set_status(text, &phase.id, Status::Blocked, Some("Why")) {
        assert_eq!(Plan::parse(&edited).phase(&phase.id).map(|phase| phase.status), Some(Status::Blocked));
    }
}

fn ledger(bytes: &[u8]) {
    let highest = ledger::highest_tick(bytes);
    assert!(ledger::lines::<ledger::Record>(bytes).all(|record| record.tick <= highest));
    Proofs::new(bytes.into()).replace_runs([]);
    let _ = ledger::first_unreadable(bytes);
}

fn payload(bytes: &[u8]) {
    for host in host_names().map(Some).chain([None]) {
        let _ = receive(bytes, host, &|_| None).map(|delivery| delivery.reply(&Outcome::default()));
    }
}

fn decision(text: &str) {
    const FILE: &str = ".pace/decisions/a.md";
    let _ = Decision::parse(FILE, text).map(|decision| decision.markdown());
    let sources = [FILE, "findings.md", "task_plan.md", "docs/adr/0001-a.md"]
        .map(|path| Source { path: path.into(), stamp: 1 });
    let updated =
        Index::update(None, Default::default(), &sources, &|_| Ok(text.into())).expect("an index is made");
    assert!(updated.index.answer(Lookup::Prompt(text), 3).is_ok());
}

/// Git's index, in a repository with one file that counts and one that is ignored.
fn index(bytes: &[u8]) {
    let root = scratch("index");
    fs::write(root.join(".git/index"), bytes).unwrap();
    is_ignored(&root, &root.join(Utf8Path::new("a.pyc")));
    let tree = Tree::new(&root, |_| false, root.join("cache"));
    let _ = tree.list().map(|listing| tree.snapshot(&listing, &Default::default()));
}

/// Other tools' plans, each at a path that its tool uses.
fn dialect(text: &str) {
    const PATHS: [&str; 9] = [
        "specs/1/tasks.md",
        "openspec/changes/a/tasks.md",
        ".kiro/specs/a/tasks.md",
        "docs/superpowers/plans/a.md",
        "a.plan.md",
        ".planning/ROADMAP.md",
        ".planning/1-PLAN.md",
        "backlog/tasks/a.md",
        "PLANS.md",
    ];
    for path in PATHS {
        let document = Document::of_file(text, path.into(), |_| None);
        let plan = document.plan();
        assert!(plan.damage.is_empty() || !plan.is_finished());
        let _ = import::from_document(&document, "Title");
    }
}

/// A tree in which every file has this text.
struct Everywhere<'a>(&'a str);

impl TreeFacts for Everywhere<'_> {
    fn text(&self, _: &Utf8Path) -> Option<String> {
        Some(self.0.into())
    }

    fn is_planning(&self, _: &Utf8Path) -> bool {
        false
    }
}

/// The tests in a file of each language, and in each manifest, before and after a change.
fn tests([old, new]: [&str; 2]) {
    let config = Config { verify: "make check && npm test".into(), ..Config::default() };
    let kinds = Classifier::new(&config, Everywhere(old));
    let (before, now) = (|_: &Utf8Path| Some(old.into()), |_: &Utf8Path| Some(new.into()));
    let trees = Trees { kinds: &kinds, before: &before, now: &now, files: &|| [].into() };
    let files = "src/a.rs tests/a.rs a.py tests/test_a.py a.test.js a_test.go package.json Cargo.toml pyproject.toml \
        setup.cfg Makefile pom.xml build.gradle CMakeLists.txt";
    for path in files.split(' ') {
        let difference = Difference { path: path.into(), old: Some(old.into()), new: Some(new.into()) };
        let touched = Touched::of(&[difference], &trees, &[]);
        let _ = (touched.needs_run(&trees), touched.may_weaken(), touched.changes());
    }
}

/// A check, the scripts and makefiles that it leads through, and a runner's output.
fn check([command, text]: [&str; 2]) {
    let read = |_: &Utf8Path| Some(text.into());
    let analysis = shell::analyze_as(Syntax::Auto, command, "/project".into(), None);
    let _ = (Reach::of([command], &read), Exempt::of(command, &analysis, "".into(), &read));
    let _ = without_side_steps(command, false);
    let mut tally = Tally::default();
    text.lines().for_each(|line| tally.read(line));
    tally.hollow(true);
}

/// Git's settings, ignore rules and attributes.
fn git(texts: [&str; 3]) {
    let root = scratch("git");
    write(&root, [".git/config", ".gitignore", ".gitattributes"], texts);
    is_ignored(&root, &root.join("d/a.pyc"));
    let _ = Tree::new(&root, |_| false, root.join("cache")).fingerprint(false);
}

/// PACEflow's files and pm's store.
fn predecessors(texts: [&str; 5]) {
    let root = scratch("predecessors");
    let _ = [".pace", ".planning"].map(|dir| fs::remove_dir_all(root.join(dir)));
    write(
        &root,
        ["task.md", "implementation_plan.md", "findings.md", "walkthrough.md", ".pm/data.json"],
        texts,
    );
    write(&root, [".pace/config.toml"], ["approval = \"off\""]);
    let project = Project::open(&root).unwrap();
    let _ = (project.status(), project.close(Some("Why")), project.import(&Default::default()));
}

/// The texts of several files, which the input has with `%%` between them.
fn parts<const N: usize>(text: &str) -> [&str; N] {
    let mut parts = text.splitn(N, "%%");
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// The repository that `fuzz/run` has made for this parser.
fn scratch(parser: &str) -> Utf8PathBuf {
    Utf8PathBuf::from(std::env::var("SCRATCH").expect("fuzz/run sets SCRATCH")).join(parser)
}

fn write<const N: usize>(root: &Utf8Path, files: [&str; N], texts: [&str; N]) {
    for (file, text) in files.map(|file| root.join(file)).iter().zip(texts) {
        fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(file, text)).unwrap();
    }
}
