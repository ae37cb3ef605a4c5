//! Accuracy on real plans, which are other people's work and so are not kept in this repository.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pace_core::base::text::Text;
use pace_core::plan::{NewPhase, Plan, Status, Verdict, edit};
use serde::Deserialize;

#[derive(Deserialize)]
struct Label {
    statuses: Vec<Status>,
    verdict: Verdict,
    ambiguous: bool,
    surely_unfinished: bool,
    forms: Vec<String>,
}

/// The name, text and label of each plan in the folder that `PACE_LABELLED_PLANS` names.
fn labelled() -> Option<Vec<(String, String, Label)>> {
    let Some(folder) = std::env::var_os("PACE_LABELLED_PLANS").map(PathBuf::from) else {
        // Written to the stream itself, which the test harness does not capture.
        let notice = b"skipped: set PACE_LABELLED_PLANS to a folder of plans with a labels.json\n";
        std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
        return None;
    };
    let read = |name: &str| Text::decode(&std::fs::read(folder.join(name)).unwrap()).unwrap().content;
    let labels: BTreeMap<String, Label> = serde_json::from_str(&read("labels.json")).unwrap();
    Some(labels.into_iter().map(|(name, label)| (name.clone(), read(&name), label)).collect())
}

#[test]
fn real_plans_get_the_labelled_verdict() {
    let Some(plans) = labelled() else { return };
    let (mut verdicts, mut totals, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
    let mut false_completes = Vec::new();
    for (name, text, label) in &plans {
        let plan = Plan::parse(text);
        let (verdict, reasons) = plan.judge();
        if verdict == Verdict::Complete && label.surely_unfinished {
            false_completes.push(name);
        }
        if !label.ambiguous {
            verdicts.push(verdict == label.verdict);
            if verdict != label.verdict {
                println!("{name}: {verdict:?}, labelled {:?}: {:?}", label.verdict, reasons.first());
            }
        }
        if !label.forms.iter().any(|form| form == "count-debatable") {
            let read: Vec<_> = plan.phases.iter().map(|phase| phase.status).collect();
            totals.push(read.len() == label.statuses.len());
            statuses.push(read == label.statuses);
            if read != label.statuses {
                println!("{name}: {read:?}, labelled {:?}", label.statuses);
            }
        }
    }
    let percent = |name: &str, results: &[bool]| {
        let right = results.iter().filter(|right| **right).count();
        println!("{name}: {right} of {}", results.len());
        (100 * right).checked_div(results.len()).unwrap_or(100)
    };
    let scores = [percent("verdicts", &verdicts), percent("totals", &totals), percent("statuses", &statuses)];
    assert!(false_completes.is_empty(), "called complete: {false_completes:?}");
    assert!(scores[0] >= 97 && scores[1] >= 95 && scores[2] >= 90, "{scores:?}");
}

#[test]
fn real_plans_can_be_edited_and_finished() {
    let Some(plans) = labelled() else { return };
    let new = NewPhase {
        title: "More".into(),
        tasks: vec!["Do it".into()],
        verify: Some("true".into()),
        ..NewPhase::default()
    };
    let mut failures = Vec::new();
    for (name, text, _) in &plans {
        let finish = || -> pace_core::Result<_> {
            let mut text = edit::add_phase(text, &new)?.0;
            for phase in Plan::parse(&text).phases {
                text = edit::add_task(&text, &phase.id, "One more")?.0;
                text = edit::set_status(&text, &phase.id, Status::Blocked, Some("which key?"))?;
                text = edit::set_status(&text, &phase.id, Status::InProgress, None)?;
                text = edit::tick_open_tasks(&text, &phase.id)?;
                text = edit::refresh_pointers(&edit::set_status(&text, &phase.id, Status::Complete, None)?);
            }
            Ok(Plan::parse(&text).judge().1)
        };
        match finish() {
            Ok(reasons) => {
                // No command rewrites a line that is in no phase or task.
                let is_by_hand =
                    |text: &str| text.contains("outside every phase") || text.contains("work is left");
                let others = reasons.iter().filter(|reason| !is_by_hand(&reason.message));
                failures.extend(others.map(|reason| format!("{name}: {reason}")));
            }
            Err(error) => failures.push(format!("{name}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
