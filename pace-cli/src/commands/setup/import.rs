//! What `pace import` and `pace init --migrate` report.

use std::io::Read;

use pace_core::base::text::{SIZE_LIMIT, Text, counted, one_line};
use pace_core::commands::import::{Imported, ImportedPlan};
use pace_core::{Error, Result};

use crate::output::{DIM, next, paint};

/// An agent may read this, and a large store must not fill its context.
const MOST: usize = 20;

/// The text on standard input.
pub fn from_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let hint = "Save the plan to a file, and import that.";
    let read = std::io::stdin().take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::invalid(format!("cannot read standard input: {error}"), hint))?
        > SIZE_LIMIT
    {
        let cause = format!("standard input is over the limit of {} MiB", SIZE_LIMIT >> 20);
        return Err(Error::invalid(cause, "Import the part that lists the work."));
    }
    Ok(Text::decode(&bytes)?.content)
}

/// What came across, line by line.
pub fn summary(imported: &Imported) -> Vec<String> {
    let haul = &imported.haul;
    let plan = |plan: &ImportedPlan| {
        let (phases, closed) = (counted(plan.phases, "phase"), if plan.closed { ", closed" } else { "" });
        let facts = format!("({phases}, {} of {} done{closed})", plan.done, counted(plan.tasks, "task"));
        format!("{}  {} {}", plan.id, one_line(&plan.title), paint(DIM, facts))
    };
    let plans: Vec<_> = haul.plans.iter().map(plan).collect();
    let mut lines = vec![imported.receipt.message.clone()];
    for (kind, names) in [
        ("plan", &plans),
        ("decision", &haul.decisions),
        ("setting", &haul.settings),
        ("doctrine", &haul.doctrines),
    ] {
        lines.extend(names.iter().take(MOST).map(|name| format!("  {kind:<8}  {name}")));
        lines.extend((names.len() > MOST).then(|| format!("  {kind:<8}  and {} more", names.len() - MOST)));
    }
    let is_partial = haul.known > 0 && lines.len() > 1;
    lines.extend(
        is_partial.then(|| format!("Left as an earlier import brought it: {}.", counted(haul.known, "item"))),
    );
    lines.extend(haul.remarks.iter().map(|remark| one_line(remark)));
    lines
}

/// The summary, between the line that scripts read the plan's id from and the next step.
pub fn text(imported: &Imported) -> String {
    let id = imported.receipt.plan.iter().map(|id| format!("PLAN_ID={id}"));
    id.chain(summary(imported)).chain([next(&imported.receipt.next)]).collect::<Vec<_>>().join("\n")
}
