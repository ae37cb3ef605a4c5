//! One libFuzzer program for every parser that pace wrote. `fuzz/run` builds it and chooses the parser.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::pattern::in_patterns;
use pace_core::decisions::Decision;
use pace_core::decisions::recall::{Index, Lookup, Source};
use pace_core::event::{Outcome, Syntax};
use pace_core::plan::{NewPhase, Plan, Status, Verdict, edit, import};
use pace_core::records::ledger;
use pace_core::records::proof::Proofs;
use pace_core::shell::{self, patch};
use pace_runtime::internals::{Tree, receive};
use pace_runtime::{host_names, is_ignored};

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
    let sources = [FILE, "findings.md", "task_plan.md"].map(|path| Source { path: path.into(), stamp: 1 });
    let updated =
        Index::update(None, Default::default(), &sources, &|_| Ok(text.into())).expect("an index is made");
    assert!(updated.index.answer(Lookup::Prompt(text), 3).is_ok());
}

/// Git's index, in a repository with one file that counts and one that is ignored.
fn index(bytes: &[u8]) {
    let root = Utf8PathBuf::from(std::env::var("SCRATCH").expect("fuzz/run sets SCRATCH"));
    fs::write(root.join(".git/index"), bytes).unwrap();
    is_ignored(&root, &root.join(Utf8Path::new("a.pyc")));
    let _ = Tree::new(&root, |_| false, root.join("cache")).snapshot(&Default::default());
}
