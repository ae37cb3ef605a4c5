//! Superpowers' plans. Each `Task` heading is a phase, whatever section it seems to be in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::groups::{self, headings, is_box, is_boxed};
use crate::base::markdown::{Block, Outline, offset_in, splice};
use crate::base::text::among;
use crate::plan::claim::StatusMark;
use crate::plan::entry::Entry;
use crate::plan::label::Rank;
use crate::plan::vocabulary::TASK;
use crate::plan::{Plan, Status, commands};

/// Whether `text` has tasks, and opens as the template does.
pub(super) fn is_one(text: &str) -> bool {
    let is_task = |line: &str| line.starts_with("##") && TASK.starts(line.trim_start_matches(['#', ' ']));
    let is_sign = |line: &str| {
        line.contains("superpowers:")
            || line.contains("SUB-SKILL")
            || line.trim_end() == "## Global Constraints"
            || line.starts_with("# ") && line.trim_end().ends_with(" Implementation Plan")
    };
    text.lines().take_while(|line| !is_task(line)).any(is_sign) && text.lines().any(is_task)
}

/// The ledger that subagents keep for the plan at `path`.
pub(super) fn progress_file(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let root = path.ancestors().find(|dir| dir.file_name() == Some("docs"))?.parent()?;
    Some(root.join(".superpowers/sdd").join(path.file_stem()?).join("progress.md"))
}

pub(super) fn read(outline: &Outline, progress: Option<&str>) -> Option<Plan> {
    let blocks = &outline.blocks[..];
    let entry = |block: &Block| {
        let entry = Entry::read(block.text, true);
        (entry.rank(), entry.label.is_some_and(|label| TASK.starts(label.text)))
    };
    let tasks = headings(blocks, |at| entry(&blocks[at]).1);
    // A phase with no tasks under it is work in another form, which the general reader knows.
    let holds_tasks = |at: usize| {
        tasks.get(tasks.partition_point(|&task| task < at)).is_some_and(|&task| task < blocks[at].next)
    };
    let phases = headings(blocks, |at| entry(&blocks[at]).1 || entry(&blocks[at]).0 == Some(Rank::Phase));
    if tasks.is_empty() || !phases.into_iter().all(holds_tasks) {
        return None;
    }
    let mut listings: Vec<_> =
        tasks.into_iter().map(|at| vec![groups::listing(blocks, at..blocks[at].next)]).collect();
    for listing in listings.iter_mut().flatten().filter(|listing| listing.body.items.iter().any(is_boxed)) {
        listing.body.items.retain(is_boxed);
        listing.body.has_gaps = false;
    }
    let mut plan = groups::assemble(outline, &mut listings);
    for (phase, copies) in plan.phases.iter_mut().zip(&listings).filter(|(phase, _)| phase.verify.is_none()) {
        phase.verify = commands::joined(passing_runs(outline, &blocks[copies[0].blocks.clone()]));
    }
    let recorded: BTreeMap<_, _> = progress.unwrap_or_default().lines().filter_map(ledger_line).collect();
    for phase in plan.phases.iter_mut().filter(|phase| recorded.get(&*phase.id) == Some(&Status::Complete)) {
        phase.status = Status::Complete;
        phase.tasks.iter_mut().for_each(|task| task.status = Status::Complete);
    }
    groups::note_loose_ends(outline, &mut plan, |_, _| true);
    Some(plan)
}

/// The commands after each `Run:` among `blocks` that is expected to pass. A new test is first run to see it fail.
fn passing_runs(outline: &Outline, blocks: &[Block]) -> Vec<String> {
    let (mut found, mut run) = (Vec::new(), None);
    for block in blocks {
        if block.text.trim_start_matches('*').split([':', '*']).next() == Some("Run") {
            run = Some(block.start);
        } else if is_box(block) || block.is_heading() {
            run = None;
        }
        let Some((_, expected)) = block.text.split_once("Expected") else { continue };
        let expected = expected.replace(" 0 fail", " ").replace(" no fail", " ");
        let says = |list| expected.split(|c: char| !c.is_alphabetic()).any(|word| among(list, word));
        let passes = says("pass passes passed passing succeeds success green")
            && !says("fail fails failed failing failure failures not");
        if let Some(start) = run.take().filter(|_| passes) {
            let text = &outline.source[start..offset_in(outline.source, block.text) + block.text.len()];
            found.extend(commands::checks_in(text.rsplit_once("Expected").map_or(text, |(run, _)| run)));
        }
    }
    found
}

/// The id and status in `Task 3: complete (commits …)`.
fn ledger_line(line: &str) -> Option<(&str, Status)> {
    let (id, rest) = TASK.strip(line.trim_start_matches(['-', ' ']))?.split_once(':')?;
    Some((id.trim(), StatusMark::read(rest.split('(').next()?)?.status))
}

/// `text` without the fences that stand inside another. These plans quote whole Markdown files between plain fences,
/// and Markdown would end the quotation at its first inner one. Fences that do not pair up this way are left alone.
pub(super) fn without_inner_fences(text: &str) -> Cow<'_, str> {
    let (mut open, mut inner) = (Vec::new(), Vec::new());
    for line in text.lines().map(str::trim) {
        let info = line.trim_start_matches('`');
        let ticks = line.len() - info.len();
        if ticks < 3 || info.contains('`') || open.last().is_some_and(|&outer| ticks < outer) {
            continue;
        }
        let closes = info.is_empty() && open.pop().is_some();
        if !open.is_empty() {
            inner.push((offset_in(text, line)..offset_in(text, info), "'".repeat(ticks)));
        }
        open.extend((!closes).then_some(ticks));
    }
    if open.is_empty() && !inner.is_empty() { splice(text, inner).into() } else { text.into() }
}
