//! Accuracy on real plans, which are other people's work and so are not kept in this repository.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pace_core::base::text::Text;
use pace_core::plan::{Document, NewPhase, Plan, Status, Verdict, edit, import};
use serde::Deserialize;

#[derive(Deserialize)]
struct Label {
    statuses: Vec<Status>,
    verdict: Verdict,
    ambiguous: bool,
    surely_unfinished: bool,
    forms: Vec<String>,
}

/// One labelled plan.
struct Sample {
    name: String,
    /// Where its tool keeps it, if the folder's `manifest.tsv` says.
    path: String,
    text: String,
    label: Label,
}

impl Sample {
    fn document(&self) -> Document<'_> {
        Document::of_file(&self.text, self.path.as_str().into(), |_| None)
    }
}

/// The plans in the folder that `variable` names.
fn labelled(variable: &str) -> Vec<Sample> {
    let folder = PathBuf::from(std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")));
    let read = |name: &str| Some(Text::decode(&std::fs::read(folder.join(name)).ok()?).unwrap().content);
    let manifest = read("manifest.tsv").unwrap_or_default();
    let rows: Vec<Vec<_>> = manifest.lines().map(|row| row.split('\t').collect()).collect();
    let column = rows.first().and_then(|header| header.iter().position(|name| *name == "path"));
    let labels: BTreeMap<String, Label> = serde_json::from_str(&read("labels.json").unwrap()).unwrap();
    let sample = |(name, label): (String, Label)| {
        let path = rows.iter().find(|row| row[0] == name).zip(column).map_or("", |(row, at)| row[at]);
        Sample { path: path.into(), text: read(&name).unwrap(), name, label }
    };
    labels.into_iter().map(sample).collect()
}

#[test]
#[ignore = "needs PACE_LABELLED_PLANS"]
fn labelled_plans_get_their_verdict() {
    let plans = labelled("PACE_LABELLED_PLANS");
    score(&plans, |plan| Plan::parse(&plan.text));
    // Under another name, none may be mistaken for another tool's.
    score(&plans, |plan| Document::of_text(&plan.text).plan());
}

#[test]
#[ignore = "needs PACE_LABELLED_SPECS"]
fn labelled_specs_get_their_verdict() {
    score(&labelled("PACE_LABELLED_SPECS"), |spec| spec.document().plan());
}

#[test]
#[ignore = "needs PACE_LABELLED_SPECS"]
fn labelled_specs_lose_no_task_or_tick_in_an_import() {
    let (mut total, mut losses) = (0, Vec::new());
    for spec in labelled("PACE_LABELLED_SPECS") {
        let draft = import::from_document(&spec.document(), "Untitled").unwrap();
        let marks: Vec<_> = draft.progress.iter().flat_map(|phase| &phase.tasks).collect();
        let lines = spec.text.lines().map(|line| {
            if line.starts_with("status") { String::new() } else { line.trim_start().to_lowercase() }
        });
        // What the import says that it left out is no loss, but is shown.
        let lines: Vec<_> = lines.zip(1..).filter(|(_, number)| !draft.left_out.contains(number)).collect();
        let count = |starts: &[&str]| {
            lines.iter().filter(|(line, _)| starts.iter().any(|start| line.starts_with(start))).count()
        };
        let ticks = count(&["- [x]", "* [x]", "status: completed"]);
        let tasks = ticks + count(&["- [ ]", "* [ ]", "- [-]", "- [~]", "status: pending"]);
        let ticked = marks.iter().filter(|mark| ***mark == Status::Complete).count();
        if marks.len() < tasks || ticked != ticks {
            losses.push(format!("{}: {ticked} of {}, not {ticks} of {tasks}", spec.name, marks.len()));
        }
        if !draft.left_out.is_empty() {
            println!("{}: left out lines {:?}", spec.name, draft.left_out);
        }
        total += tasks;
    }
    println!("tasks: {total}");
    assert!(losses.is_empty(), "{losses:#?}");
}

fn score(plans: &[Sample], read: impl Fn(&Sample) -> Plan) {
    let (mut verdicts, mut totals, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
    let mut false_completes = Vec::new();
    for sample @ Sample { name, label, .. } in plans {
        let plan = read(sample);
        let (verdict, reasons) = plan.judge();
        if verdict == Verdict::Complete && label.surely_unfinished {
            false_completes.push(name);
        }
        if label.forms.iter().any(|form| form == "picked-after-run") {
            continue;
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
#[ignore = "needs PACE_LABELLED_PLANS"]
fn labelled_plans_can_be_edited_and_finished() {
    let plans = labelled("PACE_LABELLED_PLANS");
    let new = NewPhase {
        title: "More".into(),
        tasks: vec!["Do it".into()],
        verify: Some("true".into()),
        ..NewPhase::default()
    };
    let mut failures = Vec::new();
    for Sample { name, text, .. } in &plans {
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
