//! Moving finished work below the archive line of each artifact.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::index::Index;
use super::syntax::{self, ARCHIVE, change_ids, is_heading};
use super::tasks::TaskFile;
use super::{FINDINGS, INDEX, TASKS, WALKTHROUGH, edit, markers, walkthrough};
use crate::Result;
use crate::base::markdown::{Kind, Outline, splice};
use crate::base::text::newline_of;
use crate::layouts::Edit;
use crate::plan::Status;
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;

/// A finding's line and its detail belong together if their titles begin with this many of the same characters.
const OPENING: usize = 8;

/// The changes that are settled, with no open task.
pub(super) fn settled(loaded: &LoadedPlan) -> Vec<String> {
    let is_over = |phase: &&crate::plan::Phase| match phase.status {
        Status::Complete => phase.open_tasks().next().is_none(),
        status => status == Status::Skipped,
    };
    loaded.plan.phases.iter().filter(is_over).map(|phase| phase.id.clone()).collect()
}

/// Archives the changes `ids`. One that is not settled is marked as dropped first.
pub(super) fn lower(changes: &mut Changes, loaded: &mut LoadedPlan, ids: &[String]) -> Result<String> {
    markers::show(changes, loaded);
    let ids: BTreeSet<_> = ids.iter().collect();
    let going = |loaded: &LoadedPlan| {
        loaded.plan.phases.iter().filter(|phase| ids.contains(&phase.id)).cloned().collect::<Vec<_>>()
    };
    for phase in going(loaded).iter().filter(|phase| !phase.status.is_settled()) {
        edit::revise(changes, loaded, Edit::Phase { id: &phase.id, status: Status::Skipped, note: None })?;
    }
    for phase in going(loaded) {
        let entry = markers::finished(loaded, &phase);
        changes.record(loaded, entry);
    }
    let staying: BTreeSet<_> =
        loaded.plan.phases.iter().map(|phase| phase.id.clone()).filter(|id| !ids.contains(id)).collect();
    let dir = loaded.location.dir.clone();
    let (old_index, goes) =
        (changes.read_text(&dir.join(INDEX))?.unwrap_or_default().content, |id| ids.contains(id));
    let whole = |text, name| syntax::whole(text).map_err(|error| error.in_file(name));
    let index = Index::of(whole(&old_index, INDEX)?);
    let file = TaskFile::of(whole(&loaded.text.content, TASKS)?, &index);

    let groups =
        file.groups.iter().filter(|group| goes(&group.id)).map(|group| section(&file.outline, group.heading));
    let ungrouped = file.items.iter().filter(|item| !item.is_grouped && !item.is_nested && goes(&item.owner));
    let items = ungrouped.map(|item| item.block.start..file.outline.end_of(&item.block));
    let new_tasks = moved(&file.outline, items.chain(groups).collect());

    let lines = index
        .lines
        .iter()
        .filter(|line| goes(&line.id))
        .map(|line| line.block.start..index.outline.end_of(&line.block));
    let details = index
        .details
        .iter()
        .filter(|detail| goes(&detail.id))
        .map(|detail| section(&index.outline, detail.heading));
    let new_index = moved(&index.outline, lines.chain(details).collect());

    loaded.text.content = new_tasks;
    changes.edit(dir.join(INDEX), |_| Ok(new_index.clone()))?;
    edit::save(changes, loaded, &new_index)?;
    // A passage goes once nothing that it names is open; one that names nothing, once nothing at all is.
    let is_over = |text: &str| match change_ids(text).next() {
        Some(_) => !change_ids(text).any(|id| staying.contains(&id)),
        None => staying.is_empty(),
    };
    changes.edit(dir.join(WALKTHROUGH), |text| {
        let outline = syntax::whole(text)?;
        let days = (0..outline.blocks.len()).filter(|&at| walkthrough::is_dated(&outline.blocks[at]));
        Ok(moved(
            &outline,
            days.map(|at| section(&outline, at)).filter(|day| is_over(&text[day.clone()])).collect(),
        ))
    })?;
    changes.edit(dir.join(FINDINGS), |text| {
        let outline = syntax::whole(text)?;
        Ok(moved(&outline, settled_findings(&outline, is_over)))
    })?;
    Ok(format!("below {ARCHIVE} in {}", changes.project.shown(&dir.join(TASKS))))
}

/// The index lines of the adopted and rejected findings whose change is over, and then their details.
fn settled_findings(outline: &Outline, is_over: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let (mut lines, mut details) = (Vec::new(), Vec::new());
    let headings = outline.blocks.iter().enumerate().rev().filter(|(_, block)| is_heading(block));
    let titles = headings.filter_map(|(at, block)| Some((block.text.split_once("] ")?.1, at)));
    // By each start of its title, the first heading that has it.
    let by_opening: BTreeMap<String, usize> = titles
        .flat_map(|(title, at)| (0..=OPENING).map(move |length| (title.chars().take(length).collect(), at)))
        .collect();
    for block in
        outline.blocks.iter().filter(|block| block.kind == Kind::Item && block.text.contains("#finding"))
    {
        let read = syntax::read_checkbox(block.text)
            .filter(|(_, status, text)| status.is_settled() && is_over(text));
        let Some((.., text)) = read else { continue };
        lines.push(block.start..outline.end_of(block));
        let opening: String = text.split(" — ").next().unwrap_or(text).chars().take(OPENING).collect();
        let detail = by_opening.get(&opening).copied();
        // An unsolved problem stays in sight.
        details.extend(
            detail
                .map(|at| section(outline, at))
                .filter(|detail| !outline.source[detail.clone()].contains('⚠')),
        );
    }
    lines.extend(details);
    lines
}

fn section(outline: &Outline, heading: usize) -> Range<usize> {
    let block = &outline.blocks[heading];
    block.start..outline.end_before(block.next)
}

/// The text with `parts`, each of whole lines, at the top of its archive.
fn moved(outline: &Outline, mut parts: Vec<Range<usize>>) -> String {
    let (text, newline) = (outline.source, newline_of(outline.source));
    let (mut sorted, mut reach) = (parts.clone(), 0);
    sorted.sort_by_key(|part| (part.start, std::cmp::Reverse(part.end)));
    sorted.retain(|part| {
        let is_outermost = part.end > reach;
        reach = reach.max(part.end);
        is_outermost
    });
    let mut outermost: BTreeSet<_> = sorted.into_iter().map(|part| (part.start, part.end)).collect();
    parts.retain(|part| outermost.remove(&(part.start, part.end)));
    if parts.is_empty() {
        return text.into();
    }
    let (mut archived, mut splices, mut in_list) = (String::new(), Vec::new(), false);
    for part in parts {
        let is_section = text[part.clone()].starts_with('#');
        let gap = if in_list && !is_section { newline.into() } else { newline.repeat(2) };
        archived.extend([&gap, &text[part.clone()]]);
        in_list = !is_section;
        let rest = text[part.end..outline.end].split_inclusive('\n').take(if is_section { 2 } else { 1 });
        let blank: usize = rest.take_while(|line| line.trim().is_empty()).map(str::len).sum();
        splices.push((part.start..part.end + blank, String::new()));
    }
    splices.push(match &text[outline.end..] {
        "" => (text.len()..text.len(), format!("{newline}{ARCHIVE}{archived}{newline}")),
        archive => {
            // The archive's own heading stays above what is in it.
            let below = outline.line_end(outline.end);
            let first = archive[below - outline.end..].trim_start();
            let is_title = first
                .strip_prefix("## ")
                .is_some_and(|title| !title.starts_with(|c: char| c.is_ascii_digit()));
            let at = if is_title { outline.line_end(text.len() - first.len()) } else { below };
            (at..at, archived)
        }
    });
    splice(text, splices)
}
