//! From the two files to a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::index::Index;
use super::syntax::{self, age};
use super::tasks::{Item, LOOSE, TaskFile};
use super::words::{DEPENDS, NOTE, TITLE};
use super::{INDEX, TASKS, markers};
use crate::base::markdown::{Kind, Outline, unescape};
use crate::base::text::line_at;
use crate::plan::{Phase, Plan, Reason, Status, Task};
use crate::project::io::ProjectIo;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::PlanLocation;
use crate::records::ledger::PROOF_AGENT;
use crate::records::proof::{ApprovalKind, Proofs};
use crate::verdict::approval;
use crate::{Error, Result};

pub(super) fn load(io: &dyn ProjectIo, location: PlanLocation) -> Result<LoadedPlan> {
    if super::find::is_later_version(io, &location) {
        let cause = "these artifacts come from PACEflow 6 or later, and pace reads those of version 5";
        let hint = "Bring each open change across with `pace import changes/FILE.md`.";
        return Err(Error::invalid(cause, hint).in_file(location.dir.join("changes")));
    }
    let text = io.read_text(&location.dir.join(TASKS))?.unwrap_or_default();
    let index = io.read_text(&location.dir.join(INDEX))?.map(|text| text.content);
    if index.as_deref() == Some("") && syntax::change_ids(&text.content).next().is_some() {
        return Err(Error::invalid(CUT_OFF, "Repair the file.").in_file(location.dir.join(INDEX)));
    }
    let index = index.unwrap_or_default();
    let ledger = io.read(&location.ledger(PROOF_AGENT))?;
    let (is_new, proofs) = (ledger.is_none(), Proofs::new(ledger.unwrap_or_default()));
    let mut loaded = LoadedPlan::of_plan(location, text, Plan::default(), proofs);
    reread(&mut loaded, &index)?;
    if is_new && loaded.plan.damage.is_empty() {
        markers::inherit(&mut loaded, &index);
    }
    Ok(loaded)
}

pub(super) fn parse(tasks: &str, index: &str) -> Plan {
    let index = Index::of(Outline::parse(index));
    let mut plan = plan(&TaskFile::of(Outline::parse(tasks), &index), &index);
    plan.closed = plan.phases.is_empty();
    plan
}

/// Gives `loaded` the plan that its text and `index` now state.
pub(super) fn reread(loaded: &mut LoadedPlan, index: &str) -> Result<()> {
    let in_index = |error: Error| error.in_file(loaded.location.dir.join(INDEX));
    let index = Index::of(Outline::parse(index));
    if let Some((line, cause)) = index.outline.damage.first() {
        return Err(in_index(Error::invalid(
            format!("line {line}: {cause}"),
            "Repair the file at that line.",
        )));
    }
    let file = TaskFile::of(Outline::parse(&loaded.text.content), &index);
    let unlisted = file.groups.iter().any(|group| index.detail(&group.id).is_none());
    if !index.outline.source.is_empty() && is_cut_off(&index.outline, || unlisted) {
        return Err(in_index(Error::invalid(CUT_OFF, "Repair the file.")));
    }
    let mut plan = plan(&file, &index);
    let lacks_tasks = || {
        let present: BTreeSet<_> = syntax::task_numbers(file.outline.source).collect();
        index.lines.iter().flat_map(|line| line.task_runs()).any(|(_, last)| !present.contains(&last))
    };
    if plan.damage.is_empty() && is_cut_off(&file.outline, lacks_tasks) {
        plan.damage.push(Reason::at(line_at(file.outline.source, file.outline.end), CUT_OFF));
    }
    let only_listed: BTreeSet<_> = (plan.phases.iter())
        .filter(|phase| {
            phase.status.is_settled() && phase.tasks.is_empty() && file.group(&phase.id).is_none()
        })
        .map(|phase| phase.id.clone())
        .collect();
    loaded.set_plan(plan);
    // Someone archived a change that pace saw finished, and left its index line behind.
    let is_history = |phase: &Phase| {
        let hashes = loaded.hashes(phase);
        only_listed.contains(&phase.id)
            && loaded.proofs.grants(ApprovalKind::Removal, &hashes.subject)
            && loaded.proofs.unchecked(&hashes.scope).is_none()
    };
    let phases = loaded.plan.phases.iter().filter(|phase| !is_history(phase)).cloned().collect();
    Arc::make_mut(&mut loaded.plan).phases = phases;
    Arc::make_mut(&mut loaded.plan).closed = loaded.plan.phases.is_empty()
        && loaded.plan.damage.is_empty()
        && approval::vanished(loaded).is_empty();
    Ok(())
}

const CUT_OFF: &str =
    "the file is cut off before its <!-- ARCHIVE --> line; restore the rest, or add that line at its end";

/// A file needs no archive line, so it takes a second sign: a broken last line, or what the other file `misses`.
fn is_cut_off(outline: &Outline, misses: impl FnOnce() -> bool) -> bool {
    let text = outline.source;
    outline.end == text.len() && (!text.is_empty() && !text.ends_with(['\n', '\r']) || misses())
}

fn plan(file: &TaskFile, index: &Index) -> Plan {
    let mut items: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    file.items.iter().for_each(|item| items.entry(&item.owner).or_default().push(item));
    let listed = index.lines.iter().map(|line| line.id.as_str());
    let ids = listed.chain(file.groups.iter().map(|group| group.id.as_str())).chain(items.keys().copied());
    let ids: BTreeSet<_> = ids.map(|id| (age(id), id)).collect();
    let end = line_at(file.outline.source, file.outline.end);
    let phase = |&(_, id): &(&str, &str)| {
        let mut phase = phase(id, items.get(id).map_or(&[], Vec::as_slice), file, index, end);
        // What has left the plan is finished or dropped, and holds nothing up.
        phase.depends_on.retain(|other| other != id && ids.contains(&(age(other), other.as_str())));
        phase
    };
    let title = file.outline.blocks.iter().find(|block| block.kind == Kind::Heading(1));
    let mut plan = Plan::of_phases(title.map(|block| unescape(block.text)), ids.iter().map(phase).collect());
    plan.damage = file.outline.damage.iter().map(|&(line, cause)| Reason::at(line, cause)).collect();
    plan
}

/// The change `id`. One that `task.md` does not mention is placed at the line `end`.
fn phase(id: &str, items: &[&Item], file: &TaskFile, index: &Index, end: usize) -> Phase {
    let (line, group) = (index.line(id), file.group(id));
    let titles = [
        group.map(|group| group.title),
        line.map(|line| line.title),
        index.detail(id).map(|detail| detail.title),
        index.field(id, TITLE),
        (id == LOOSE).then_some("Tasks outside any change"),
    ];
    let body = group.map_or(&[][..], |group| file.body(group));
    let field = |name| body.iter().find_map(|block| syntax::field(block.text, name));
    let heading = group.map(|group| file.outline.blocks[group.heading].line);
    // A change that is listed twice, as a merge leaves it, is settled only if both lines say so.
    let stated = index.lines_of(id).map(|line| line.status);
    let mut phase = Phase {
        id: id.into(),
        title: unescape(titles.into_iter().flatten().find(|title| !title.is_empty()).unwrap_or_default()),
        status: stated.min_by_key(|status| status.is_settled()).unwrap_or_else(|| status_by_tasks(items)),
        line: heading.or(items.first().map(|item| item.block.line)).unwrap_or(end),
        tasks: tasks(id, items),
        files: Vec::new(),
        verify: None,
        unclear_verify: None,
        depends_on: [field(DEPENDS), index.field(id, DEPENDS)]
            .into_iter()
            .flatten()
            .flat_map(syntax::change_ids)
            .collect(),
        note: field(NOTE).map(unescape),
    };
    body.iter().for_each(|block| phase.read_field(block.text));
    phase
}

fn status_by_tasks(items: &[&Item]) -> Status {
    let any = |status| items.iter().any(|item| item.status == status);
    match items.iter().all(|item| item.status.is_settled()) {
        true if any(Status::Complete) => Status::Complete,
        true if any(Status::Skipped) => Status::Skipped,
        _ if any(Status::InProgress) => Status::InProgress,
        _ if any(Status::Blocked) => Status::Blocked,
        _ if any(Status::Complete) => Status::InProgress,
        _ => Status::Pending,
    }
}

fn tasks(change: &str, items: &[&Item]) -> Vec<Task> {
    let (mut parent, mut outer, mut inner) = (String::new(), 0, 0);
    let task = |item: &&Item| {
        (outer, inner) = if item.is_nested { (outer, inner + 1) } else { (outer + 1, 0) };
        let id = match item.number {
            Some(number) => syntax::task_id(number),
            None if item.is_nested => format!("{parent}.{inner}"),
            None => format!("{change}.{outer}"),
        };
        if !item.is_nested {
            parent.clone_from(&id);
        }
        Task { id: id.into(), text: unescape(item.text), status: item.status, line: item.block.line }
    };
    items.iter().map(task).collect()
}
