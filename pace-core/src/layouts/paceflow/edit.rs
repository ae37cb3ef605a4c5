//! Edits that keep the tasks, the index, the details and the focus line in step.

use super::index::{Index, tasks_field};
use super::syntax::{self, CHANGE, HOTFIX, Splice, end_of_lead, task_id};
use super::tasks::{LOOSE, TaskFile};
use super::words::{self, ACTIVE_TASKS, CHANGE_INDEX, DEPENDS, DETAILS, FOCUS, NO_FOCUS, NOTE, language_of};
use super::{INDEX, TASKS, read};
use crate::base::markdown::{Kind, Outline, escape, splice};
use crate::base::text::quoted;
use crate::config::Language;
use crate::layouts::Edit;
use crate::plan::{NewPhase, Phase, Status};
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;
use crate::{Error, Result};

/// The two files as they stand, and the changes to make in each.
struct Desk<'a> {
    file: TaskFile<'a>,
    index: Index<'a>,
    language: Language,
    in_tasks: Vec<Splice>,
    in_index: Vec<Splice>,
}

pub(super) fn revise(changes: &mut Changes, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
    match edit {
        Edit::Pointers => at_desk(changes, loaded, |_, _| Ok(String::new())),
        Edit::AddPhase(change) => add_change(changes, loaded, change, None),
        Edit::AddTask { phase, text } => {
            at_desk(changes, loaded, |desk, loaded| Ok(desk.add_task(loaded.phase(phase)?, text)))
        }
        Edit::Phase { id, status, note } => {
            at_desk(changes, loaded, |desk, loaded| {
                loaded.phase(id).map(|phase| desk.set_status(phase, status, note))
            })?;
            let phase = loaded.phase(id)?;
            if phase.status != status {
                let cause =
                    format!("{TASKS}:{}: cannot mark {} {status} as it is written", phase.line, phase.id);
                return Err(Error::invalid(
                    cause,
                    "Put its tasks under a change: `pace add \"title\"` makes one.",
                ));
            }
            Ok(String::new())
        }
        Edit::Task { id, status, note } => at_desk(changes, loaded, |desk, loaded| {
            let unknown =
                || Error::not_found(format!("there is no task {}", quoted(id)), "`pace status` lists them.");
            desk.mark_task(loaded.plan.task(id).ok_or_else(unknown)?.line, status, note);
            Ok(String::new())
        }),
        Edit::MarkLines(lines) => at_desk(changes, loaded, |desk, _| {
            lines.iter().for_each(|(line, status)| desk.mark_task(*line, *status, None));
            Ok(String::new())
        }),
        Edit::TickOpenTasks { phase } => at_desk(changes, loaded, |desk, loaded| {
            loaded
                .phase(phase)?
                .open_tasks()
                .for_each(|task| desk.mark_task(task.line, Status::Complete, None));
            Ok(String::new())
        }),
    }
}

/// Adds a change with the next id of the day. A title that begins "Hotfix:" makes it a hotfix.
pub(super) fn add_change(
    changes: &mut Changes,
    loaded: &mut LoadedPlan,
    change: &NewPhase,
    goal: Option<&str>,
) -> Result<String> {
    let urgent = change
        .title
        .split_once([':', '：'])
        .filter(|(word, title)| word.eq_ignore_ascii_case("hotfix") && !title.trim().is_empty());
    let (kind, title) = urgent.map_or((CHANGE, change.title.as_str()), |(_, title)| (HOTFIX, title));
    let stem = format!("{kind}{}-", changes.io.date(changes.now).strftime("%Y%m%d"));
    at_desk(changes, loaded, |desk, _| {
        let used = desk.sources().into_iter().flat_map(syntax::change_ids);
        let last = used.filter_map(|id| id.strip_prefix(&stem)?.parse::<u64>().ok()).max().unwrap_or(0);
        let (id, title, first) =
            (format!("{stem}{:02}", last.saturating_add(1)), escape(title), desk.next_number());
        let tasks = change.tasks.iter().map(|text| escape(text)).filter(|text| !text.is_empty());
        let tasks: Vec<_> =
            tasks.zip(first..=u32::MAX).map(|(text, number)| task_line(number, &text)).collect();
        let runs = Vec::from_iter(tasks.len().checked_sub(1).map(|more| (first, first + more as u32)));
        let depends = (!change.depends_on.is_empty()).then(|| {
            format!(
                "- **{}:** {}",
                desk.language.say(DEPENDS),
                escape(&change.depends_on.join(", ").to_uppercase())
            )
        });
        desk.add_group(&id, &title, tasks.into_iter().chain(change.field_lines()).chain(depends).collect());
        desk.list(&id, &title, Status::Pending, &runs, goal);
        Ok(id)
    })
}

/// Lets `change` work on both files, then saves them and reads them again.
fn at_desk<T>(
    changes: &mut Changes,
    loaded: &mut LoadedPlan,
    change: impl FnOnce(&mut Desk, &LoadedPlan) -> Result<T>,
) -> Result<T> {
    words::create_missing(changes, loaded)?;
    let (tasks_file, index_file) = (loaded.location.dir.join(TASKS), loaded.location.dir.join(INDEX));
    let (old_index, language) =
        (changes.read_text(&index_file)?.unwrap_or_default(), language_of(changes, loaded));
    let whole = |text, file| syntax::whole(text).map_err(|error| error.in_file(changes.project.shown(file)));
    let index = Index::of(whole(&old_index.content, &index_file)?);
    let file = TaskFile::of(whole(&loaded.text.content, &tasks_file)?, &index);
    let mut desk = Desk { file, index, language, in_tasks: Vec::new(), in_index: Vec::new() };
    let result = change(&mut desk, loaded)?;
    let Desk { index, in_tasks, mut in_index, .. } = desk;
    if !in_index.is_empty() {
        let updated = index.outline.blocks.iter().find_map(|block| syntax::field(block.text, words::UPDATED));
        in_index.extend(updated.map(|old| (index.outline.range_of(old), format!("{:.0}", changes.now))));
    }
    let new_index = splice(&old_index.content, in_index);
    loaded.text.content = splice(&loaded.text.content, in_tasks);
    // The tasks go first: a change that lacks its index line is still read, by its tasks.
    save(changes, loaded, &new_index)?;
    changes.edit(index_file, |_| Ok(new_index))?;
    Ok(result)
}

/// Reads `loaded` again, makes its focus line true, and asks for `task.md` to be saved.
pub(super) fn save(changes: &mut Changes, loaded: &mut LoadedPlan, index: &str) -> Result<()> {
    read::reread(loaded, index)?;
    let outline = Outline::parse(&loaded.text.content);
    let focus = outline.blocks.iter().find_map(|block| syntax::field(block.text, FOCUS));
    let runs = |id: String| loaded.plan.phase(&id).is_some_and(|phase| phase.status == Status::InProgress);
    if let Some(old) = focus.filter(|old| !syntax::change_id(old).is_some_and(|(id, _)| runs(id))) {
        let current = loaded.plan.current().filter(|phase| phase.id != LOOSE);
        let none = || language_of(changes, loaded).say(NO_FOCUS).to_owned();
        let new = current.map_or_else(none, |phase| format!("{} {}", phase.id, escape(&phase.title)));
        loaded.text.content = splice(&loaded.text.content, vec![(outline.range_of(old), new)]);
    }
    let text = loaded.text.content.clone();
    changes.edit(loaded.location.dir.join(TASKS), |_| Ok(text))
}

fn task_line(number: u32, text: &str) -> String {
    format!("- [ ] {} {text}", task_id(number))
}

impl Desk<'_> {
    fn sources(&self) -> [&str; 2] {
        [self.file.outline.source, self.index.outline.source]
    }

    /// Numbers rise across both zones.
    fn next_number(&self) -> u32 {
        self.sources().into_iter().flat_map(syntax::task_numbers).max().unwrap_or(0).saturating_add(1)
    }

    fn add_group(&mut self, id: &str, title: &str, lines: Vec<String>) {
        let outline = &self.file.outline;
        let body = if lines.is_empty() { String::new() } else { format!("\n\n{}", lines.join("\n")) };
        self.in_tasks.push(
            outline.insertion(end_of_lead(outline, ACTIVE_TASKS), &format!("\n### {id}: {title}{body}")),
        );
    }

    /// Puts a change at the top of the index, and gives it a detail if it has none.
    fn list(&mut self, id: &str, title: &str, status: Status, runs: &[(u32, u32)], goal: Option<&str>) {
        let (outline, line) = (
            &self.index.outline,
            format!("- {} {id} {title} #change{}", status.checkbox(), tasks_field(runs)),
        );
        let first = self.index.lines.first().filter(|first| first.block.kind == Kind::Item);
        self.in_index.push(match first {
            Some(first) => (
                first.block.start..first.block.start,
                format!("{line}{}", crate::base::text::newline_of(outline.source)),
            ),
            None => outline.insertion(end_of_lead(outline, CHANGE_INDEX), &format!("\n{line}")),
        });
        if self.index.detail(id).is_none() {
            let goal = goal.map(|goal| format!("\n\n**Goal**: {}", escape(goal))).unwrap_or_default();
            self.in_index
                .push(outline.insertion(end_of_lead(outline, DETAILS), &format!("\n### {id} {title}{goal}")));
        }
    }

    /// Adds `line` after the tasks of `phase`, under a new heading if it has none.
    fn add_line(&mut self, phase: &Phase, line: String) {
        let outline = &self.file.outline;
        let last = self.file.items_of(&phase.id).rfind(|item| !item.is_nested);
        match (last, self.file.group(&phase.id)) {
            (Some(last), _) => self.in_tasks.push(outline.insertion(outline.end_of(&last.block), &line)),
            (None, Some(group)) => {
                let end = outline.end_before(outline.blocks[group.heading].next);
                self.in_tasks.push(outline.insertion(end, &format!("\n{line}")));
            }
            (None, None) => self.add_group(&phase.id, &escape(&phase.title), vec![line]),
        }
    }

    fn add_task(&mut self, phase: &Phase, text: &str) -> String {
        let (number, outline) = (self.next_number(), &self.index.outline);
        self.in_index.extend(self.index.line(&phase.id).and_then(|line| line.with_task(outline, number)));
        if let Some(related) =
            self.index.field(&phase.id, words::RELATED_TASKS).filter(|tasks| !tasks.is_empty())
        {
            let end = outline.range_of(related).end;
            self.in_index.push((end..end, format!(", {}", task_id(number))));
        }
        self.add_line(phase, task_line(number, &escape(text)));
        task_id(number)
    }

    fn mark_task(&mut self, line: usize, status: Status, note: Option<&str>) {
        let (outline, items) = (&self.file.outline, &self.file.items);
        let Ok(at) = items.binary_search_by_key(&line, |item| item.block.line) else { return };
        self.in_tasks.push((outline.range_of(items[at].mark), status.checkbox().into()));
        let end = outline.range_of(items[at].block.text).end;
        self.in_tasks.extend(note.map(|note| (end..end, format!(" ({})", escape(note)))));
    }

    fn set_status(&mut self, phase: &Phase, status: Status, note: Option<&str>) {
        if phase.id == LOOSE {
            // With no index line, only the tasks can say it.
            let count = if status == Status::InProgress { 1 } else { usize::MAX };
            return phase.open_tasks().take(count).for_each(|task| self.mark_task(task.line, status, None));
        }
        let (index, file) = (&self.index, &self.file);
        self.in_index.extend(index.lines_of(&phase.id).map(|line| line.restated(&index.outline, status)));
        let group = file.group(&phase.id);
        let old_note = group.and_then(|group| {
            file.body(group).iter().find(|block| syntax::field(block.text, NOTE).is_some())
        });
        // Any other line of this name is the author's own.
        let was_reason = matches!(phase.status, Status::Blocked | Status::Skipped);
        let old_note =
            old_note.filter(|_| was_reason).map(|block| syntax::line_at(file.outline.source, block.start));
        self.in_tasks.extend(old_note.map(|line| (line, String::new())));
        let (has_group, has_tasks) = (group.is_some(), !phase.tasks.is_empty());
        if index.line(&phase.id).is_none() {
            let numbers = || file.items_of(&phase.id).filter_map(|item| item.number);
            let runs = Vec::from_iter(numbers().min().zip(numbers().max()));
            self.list(&phase.id, &escape(&phase.title), status, &runs, None);
        }
        match note.filter(|_| has_group || !has_tasks) {
            Some(note) => {
                self.add_line(phase, format!("- **{}:** {}", self.language.say(NOTE), escape(note)))
            }
            None if !has_group && !has_tasks => self.add_group(&phase.id, &escape(&phase.title), Vec::new()),
            None => {}
        }
    }
}
