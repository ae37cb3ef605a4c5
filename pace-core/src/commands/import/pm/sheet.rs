//! From pm's features and issues to the text of plans.

use std::collections::HashMap;

use super::store::{Event, Feature, Item, State};
use crate::base::markdown::escape;
use crate::base::text::one_line;
use crate::plan::{self, NewPhase, Status, Template, edit};
use crate::records::findings;

/// The events of each task and issue, oldest first.
pub(super) type History<'a> = HashMap<&'a str, Vec<&'a Event>>;

/// How a task or issue really stands.
pub(super) struct Progress {
    pub status: Status,
    /// Why that is not what pm's own status suggests.
    reason: Option<String>,
    pub was_swept: bool,
}

impl Progress {
    pub fn of(item: &Item, history: &History) -> Self {
        let events = history.get(item.id.as_str()).map_or(&[][..], Vec::as_slice);
        let failure = || {
            let note =
                events.iter().rfind(|event| event.action == "error").and_then(|event| event.note.as_ref());
            note.map_or("failed in pm".into(), |note| format!("failed in pm: {note}"))
        };
        // A sweep keeps a task's own note, so the log speaks first.
        let note = item.note.as_deref().unwrap_or_default();
        let swept =
            events.last().map_or(note.contains("swept: "), |last| last.note.as_deref() == Some("swept"));
        let was_swept = item.status == State::Done && swept;
        let before_sweep = events.iter().rev().nth(1);
        let had_failed =
            note.contains("swept: was error") || before_sweep.is_some_and(|event| event.action == "error");
        let (status, reason) = match item.status {
            State::Done if was_swept && had_failed => (Status::Blocked, Some(failure())),
            State::Done if was_swept => {
                (Status::Pending, Some("closed by pm's sweep, perhaps unfinished".into()))
            }
            State::Done => (Status::Complete, None),
            State::Error => (Status::Blocked, Some(failure())),
            State::Review => (Status::Blocked, Some("awaits review".into())),
            State::InProgress => (Status::InProgress, None),
            State::Pending => (Status::Pending, None),
        };
        Self { status, reason, was_swept }
    }
}

/// A phase to write, with the pm items that it is made of.
pub(super) struct Part<'a> {
    phase: NewPhase,
    pub status: Status,
    marks: Vec<Status>,
    pub items: Vec<&'a Item>,
}

/// A plan to write.
pub(super) struct Sheet<'a> {
    pub title: String,
    pub feature: Option<&'a Item>,
    pub parts: Vec<Part<'a>>,
}

fn task_text(item: &Item, standing: &Progress) -> String {
    let reason = standing.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let text = one_line(&format!("{}{reason}", item.title));
    if text.is_empty() { item.id.clone() } else { text }
}

impl<'a> Part<'a> {
    fn new(title: &str, items: Vec<&'a Item>, history: &History) -> Self {
        let standings: Vec<_> = items.iter().map(|item| Progress::of(item, history)).collect();
        let marks: Vec<_> = standings.iter().map(|standing| standing.status).collect();
        let status =
            match [Status::InProgress, Status::Blocked].into_iter().find(|status| marks.contains(status)) {
                Some(status) => status,
                None if !marks.is_empty() && !marks.contains(&Status::Pending) => Status::Complete,
                None => Status::Pending,
            };
        let mut files: Vec<_> = items.iter().flat_map(|item| item.files.clone()).collect();
        files.sort();
        files.dedup();
        let tasks = items.iter().zip(&standings).map(|(item, standing)| task_text(item, standing)).collect();
        let title =
            Some(one_line(title)).filter(|title| !title.is_empty()).unwrap_or_else(|| "Untitled".into());
        Self { phase: NewPhase { title, tasks, files, ..NewPhase::default() }, status, marks, items }
    }
}

impl<'a> Sheet<'a> {
    pub fn of_feature(feature: &'a Feature, history: &History) -> Self {
        let part =
            |phase: &'a super::store::Phase| Part::new(&phase.title, phase.tasks.iter().collect(), history);
        let mut parts: Vec<_> = feature.phases.iter().map(part).collect();
        // In pm the last task closes a feature, whatever empty phases it has.
        if feature.item.status == State::Done && parts.iter().any(|part| !part.items.is_empty()) {
            parts.retain(|part| !part.items.is_empty());
        }
        Self { title: feature.item.title.clone(), feature: Some(&feature.item), parts }
    }

    /// Each issue is a phase.
    pub fn of_issues(title: &str, issues: Vec<&'a Item>, history: &History) -> Self {
        let parts = issues.into_iter().map(|issue| Part::new(&issue.title, vec![issue], history)).collect();
        Self { title: title.into(), feature: None, parts }
    }

    pub fn is_finished(&self) -> bool {
        !self.parts.is_empty() && self.parts.iter().all(|part| part.status == Status::Complete)
    }

    /// Each of its items, with the id of its phase; the feature itself has none.
    pub fn items(&self) -> impl Iterator<Item = (String, &'a Item)> {
        let parts = self.parts.iter().zip(1..);
        let items = parts
            .flat_map(|(part, id): (_, usize)| part.items.iter().map(move |item| (id.to_string(), *item)));
        self.feature.map(|feature| (String::new(), feature)).into_iter().chain(items)
    }

    /// The plan. It is written with everything open, and then marked in one pass, since a store may be large.
    pub fn plan(&self) -> String {
        let phases: Vec<_> = self.parts.iter().map(|part| part.phase.clone()).collect();
        let goal = self.feature.and_then(|feature| feature.description.as_deref());
        let open = plan::render(Template::Empty, &self.title, goal, &phases);
        let mut marks = self.parts.iter().flat_map(|part| &part.marks);
        let mut statuses = self.parts.iter().map(|part| part.status);
        let marked = open.lines().map(|line| match line.strip_prefix("- [ ]") {
            Some(rest) => format!("- {}{rest}\n", marks.next().map_or("[ ]", |status| status.checkbox())),
            None if line == "- **Status:** pending" => {
                format!("- **Status:** {}\n", statuses.next().unwrap_or(Status::Pending))
            }
            None => format!("{line}\n"),
        });
        edit::refresh_pointers(&marked.collect::<String>())
    }

    /// The findings file, with what a plan has no place for.
    pub fn findings(&self) -> Option<String> {
        let details = self.items().filter_map(|(_, item)| {
            let priority = item
                .priority
                .as_ref()
                .map(|priority| priority.as_str().map_or(priority.to_string(), String::from));
            let files = (!item.files.is_empty()).then(|| item.files.join(", "));
            let facts = [
                ("type", &item.kind),
                ("priority", &priority),
                ("description", &item.description),
                ("files", &files),
                ("note", &item.note),
            ];
            let facts: Vec<_> = facts
                .iter()
                .filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)))
                .collect();
            (!facts.is_empty())
                .then(|| format!("\n- {}", escape(&format!("{} ({})", item.title, facts.join("; ")))))
        });
        let details: String = details.collect();
        (!details.is_empty()).then(|| format!("{}\n## Details from pm{details}\n", findings::TITLE))
    }
}
