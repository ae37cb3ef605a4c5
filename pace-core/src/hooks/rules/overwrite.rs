use std::collections::HashSet;

use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::{counted, quoted, within_limit};
use crate::config::RuleId;
use crate::event::Change;
use crate::hooks::ProjectEvent;
use crate::plan::{self, Plan, Template};
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "a whole-file write would drop content from a plan, journal or findings file",
    page: "An agent that rewrites a plan from memory loses what it had forgotten. A whole-file write is \
        refused if it leaves out lines that are in the file now, apart from ticks, statuses and the \
        template's own lines. Editing part of the file is always allowed, and so is rewriting a damaged \
        plan. On hosts whose only edit is a whole-file write, it is refused when most lines would go.",
    ..Rule::new(RuleId::Overwrite, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    for target in event.coming_writes() {
        let (Some(PathKind::Planning(role)), Change::Replace { content }) = (target.kind, target.change)
        else {
            continue;
        };
        if let Some(error) = content.as_deref().and_then(|text| within_limit(text).err()) {
            let file = listed(&[txn.project.shown(&target.path)]);
            return Ok(Some(Violation::new(
                format!("pace could not read {file} after this: {error}."),
                error.hint,
            )));
        }
        // Other tools write their task lists whole, and again when the design changes.
        if crate::layouts::holding(&txn.project.root, &target.path).is_some() {
            continue;
        }
        let Ok(Some(old)) = txn.io.read_text(&target.path) else { continue };
        let plan = (role == Role::Plan).then(|| Plan::parse(&old.content));
        if plan.as_ref().is_some_and(|plan| !plan.damage.is_empty()) {
            continue;
        }
        let boilerplate = boilerplate(plan.as_ref());
        let boilerplate: HashSet<_> = boilerplate.lines().map(substance).collect();
        let kept: HashSet<_> = content.as_deref().unwrap_or_default().lines().map(substance).collect();
        let lines = old.content.lines().map(|line| (line, substance(line)));
        let lines: Vec<_> = lines.filter(|(_, substance)| !boilerplate.contains(substance)).collect();
        let lost: Vec<_> = lines.iter().filter(|(_, substance)| !kept.contains(substance)).collect();
        let tolerated = if event.host.partial_edits { 0 } else { lines.len().div_ceil(2) };
        if lost.len() > tolerated {
            let (file, first) = (listed(&[txn.project.shown(&target.path)]), quoted(lost[0].0));
            return Ok(Some(Violation::new(
                format!("Rewriting {file} would drop {}, such as {first}.", counted(lost.len(), "line")),
                "Read the file and edit only the lines that should change.",
            )));
        }
    }
    Ok(None)
}

/// The heads of the sections and tables that are made at need, or that a plan from elsewhere has with nothing in them.
const HEADS: &str = "Progress Log\nTest Results\nTest Input Expected Actual Status\nRequirements\nResearch Findings\n\
    Decisions Made\nErrors Encountered\nError Attempt Resolution";

/// The lines that pace itself wrote or keeps true, which nobody will miss.
fn boilerplate(plan: Option<&Plan>) -> String {
    let templates = [Template::Default, Template::Analytics];
    let title = plan.and_then(|plan| plan.title.as_deref()).unwrap_or_default();
    let written = templates
        .map(|template| plan::render(template, title, None, &[]) + template.findings().unwrap_or_default());
    let pointers = plan.into_iter().flat_map(|plan| {
        plan.next_step
            .clone()
            .into_iter()
            .chain(plan.phases.iter().map(|phase| format!("Phase {}", phase.id)))
    });
    written.into_iter().chain(pointers).chain([HEADS.into()]).collect::<Vec<_>>().join("\n")
}

/// A line's words, without what changes as work goes on.
fn substance(line: &str) -> String {
    const STATES: [&str; 9] =
        ["x", "pending", "in", "progress", "complete", "completed", "done", "blocked", "skipped"];
    let lower = line.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !STATES.contains(word)).collect()
}
