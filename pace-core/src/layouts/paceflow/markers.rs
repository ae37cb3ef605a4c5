//! The `APPROVED` and `VERIFIED` lines. They are believed once, on first opening; from then on they mirror the ledger.

use std::ops::Range;

use camino::Utf8Path;

use super::index::Index;
use super::tasks::TaskFile;
use super::{INDEX, TASKS, find, read};
use crate::base::markdown::{Outline, splice};
use crate::base::text::newline_of;
use crate::event::Change;
use crate::plan::{Phase, Status};
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::proof::{ApprovalKind, Channel, Proof};
use crate::verdict::approval;
use crate::verdict::approval::{Item, Policy};

const APPROVED: &str = "<!-- APPROVED -->";
const VERIFIED: &str = "<!-- VERIFIED -->";

struct Marker {
    kind: &'static str,
    /// The id of its change; empty if it has none.
    owner: String,
    line: Range<usize>,
    /// It stands above its change's heading.
    is_above: bool,
}

fn kind_of(line: &str) -> Option<&'static str> {
    let word = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim();
    [("APPROVED", APPROVED), ("VERIFIED", VERIFIED)]
        .into_iter()
        .find(|(own, _)| word.eq_ignore_ascii_case(own))
        .map(|(_, kind)| kind)
}

/// Whether `change` to `path` would give the project's artifacts markers that they do not have now.
pub(super) fn would_forge(changes: &Changes, path: &Utf8Path, change: &Change) -> bool {
    let (Some(dir), Some(name @ (TASKS | INDEX))) = (path.parent(), path.file_name()) else { return false };
    if !find::could_be_in(changes.io, changes.project, dir) {
        return false;
    }
    let before = [TASKS, INDEX].map(|name| changes.io.peek(&dir.join(name)).unwrap_or_default());
    let (mut after, changed) = (before.clone(), usize::from(name == INDEX));
    let Some(text) = change.applied_to(&before[changed]) else { return false };
    after[changed] = text;
    let believed = |texts: &[String; 2]| match texts.iter().any(|text| find::is_artifact(text)) {
        true => crate::base::text::lines(&texts[0]).filter_map(kind_of).count(),
        false => 0,
    };
    // The repair of a damaged file may well bring lines back.
    let is_whole =
        |location| read::load(changes.io, location).is_ok_and(|loaded| loaded.plan.damage.is_empty());
    believed(&after) > believed(&before) && find::usable(changes.io, changes.project).is_none_or(is_whole)
}

fn markers(file: &TaskFile) -> Vec<Marker> {
    let (blocks, mut start, mut fenced, mut found) = (&file.outline.blocks, 0, false, Vec::new());
    while start < file.outline.end {
        let line = super::syntax::line_at(file.outline.source, start);
        let text = &file.outline.source[line.clone()];
        start = line.end;
        fenced ^= text.trim_start().starts_with("```") || text.trim_start().starts_with("~~~");
        let Some(kind) = kind_of(text).filter(|_| !fenced) else { continue };
        let next = blocks.partition_point(|block| block.start < line.start);
        let around =
            file.groups.iter().rfind(|group| group.heading < next && next <= blocks[group.heading].next);
        let (before, after) =
            file.items.split_at(file.items.partition_point(|item| item.block.start < line.start));
        let follows_tasks =
            around.is_none_or(|group| before.last().is_some_and(|item| item.owner == group.id));
        let below = file.groups.iter().find(|group| group.heading == next && follows_tasks);
        let ungrouped = after.first().into_iter().chain(before.last()).find(|item| !item.is_grouped);
        let owner = below.or(around).map(|group| &group.id).or(ungrouped.map(|item| &item.owner));
        found.push(Marker {
            kind,
            owner: owner.cloned().unwrap_or_default(),
            line,
            is_above: below.is_some(),
        });
    }
    found
}

fn proof_entry(phase: &Phase, event: &str, proof: Proof) -> Entry {
    let (phase, event, summary) = (phase.id.clone(), event.into(), phase.title.clone());
    Entry { agent: PROOF_AGENT.into(), phase, event, summary, files: Vec::new(), proof: Some(proof) }
}

/// The event that lets a change leave the plan.
pub(super) fn finished(loaded: &LoadedPlan, phase: &Phase) -> Entry {
    proof_entry(phase, "finished", Proof::Finished { subject: loaded.hashes(phase).subject })
}

/// Gives `loaded` the approvals that its markers state. They reach the ledger with its first event.
pub(super) fn inherit(loaded: &mut LoadedPlan, index: &str) {
    let file = TaskFile::of(Outline::parse(&loaded.text.content), &Index::of(Outline::parse(index)));
    let (markers, mut entries) = (markers(&file), Vec::new());
    for phase in &loaded.plan.phases {
        let has = |kind| markers.iter().any(|marker| marker.kind == kind && marker.owner == phase.id);
        let is_archived = phase.tasks.is_empty() && file.group(&phase.id).is_none();
        let verified = phase.status == Status::Complete
            && phase.open_tasks().next().is_none()
            && (has(VERIFIED) || is_archived);
        let hashes = loaded.hashes(phase);
        let granted = |matter| {
            let hashes = [&hashes.subject, &hashes.scope, &hashes.reach].map(String::clone);
            Item { phase: phase.id.clone(), hashes, ..Item::whole(matter, &phase.title, None) }.granted(
                loaded,
                Channel::Marker,
                None,
            )
        };
        entries.extend((has(APPROVED) || verified).then(|| granted(ApprovalKind::Scope)));
        entries.extend((phase.status == Status::Skipped).then(|| granted(ApprovalKind::Skip)));
        if verified {
            let proof = Proof::Unchecked {
                scope: hashes.scope.clone(),
                reason: "finished under PACEflow".into(),
                revision: 0,
            };
            entries.extend([
                proof_entry(phase, "unchecked", proof),
                granted(ApprovalKind::Unchecked),
                finished(loaded, phase),
            ]);
        }
    }
    loaded.inherit(entries);
}

fn has_passed(policy: Policy, loaded: &LoadedPlan, phase: &Phase) -> bool {
    policy.check_for(phase).is_some_and(|check| approval::has_passed(loaded, phase, check))
}

/// Makes the markers say what the ledger does.
pub(super) fn show(changes: &mut Changes, loaded: &mut LoadedPlan) {
    let Ok(Some(index)) = changes.read_text(&loaded.location.dir.join(INDEX)) else { return };
    if !loaded.plan.damage.is_empty() {
        return;
    }
    let file = TaskFile::of(Outline::parse(&loaded.text.content), &Index::of(Outline::parse(&index.content)));
    let (policy, source, mut stale) =
        (Policy::of(changes.project, changes.config), file.outline.source, markers(&file));
    let (mut splices, mut entries) = (Vec::new(), Vec::new());
    for phase in &loaded.plan.phases {
        let is_done = phase.status == Status::Complete
            && phase.open_tasks().next().is_none()
            && policy.allows(loaded, phase);
        let (passed, waived) = (has_passed(policy, loaded, phase), policy.waives_check(loaded, phase));
        let is_proven = is_done && (passed || waived || policy.check_for(phase).is_none());
        if is_proven && !loaded.proofs.grants(ApprovalKind::Removal, &loaded.hashes(phase).subject) {
            entries.push(finished(loaded, phase));
        }
        let heading = file
            .group(&phase.id)
            .map(|group| file.outline.line_end(file.outline.blocks[group.heading].start));

        let (granted, mut after) = (policy.is_granted(loaded, phase), None);
        for (kind, is_due, may_stay) in
            [(APPROVED, granted, !policy.approval), (VERIFIED, is_done && passed, is_proven && waived)]
        {
            let own = stale.iter().position(|marker| marker.kind == kind && marker.owner == phase.id);
            let kept = own.filter(|_| is_due || may_stay);
            if let Some(at) = kept.filter(|&at| !stale[at].is_above) {
                after = Some(file.outline.line_end(stale.remove(at).line.start));
            } else if is_due || kept.is_some() {
                splices.extend(match (after, heading) {
                    (Some(end), _) => Some(file.outline.insertion(end, kind)),
                    (None, Some(end)) => Some(file.outline.insertion(end, &format!("\n{kind}"))),
                    (None, None) => {
                        let start = file.items_of(&phase.id).next().map(|item| item.block.start);
                        start.map(|start| (start..start, format!("{kind}{}", newline_of(source))))
                    }
                });
                after = heading.map(|heading| after.unwrap_or(heading));
            }
        }
    }
    splices.extend(stale.into_iter().map(|marker| (marker.line, String::new())));
    if !splices.is_empty() {
        loaded.text.content = splice(source, splices);
        changes.write(loaded.location.dir.join(TASKS), loaded.text.encode(&loaded.text.content));
        // The same files were read a moment ago, and only line numbers have moved.
        _ = read::reread(loaded, &index.content);
    }
    entries.into_iter().for_each(|entry| changes.record(loaded, entry));
}
