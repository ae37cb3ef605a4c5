//! What an agent has been doing, counted for the nudges and kept for whoever carries on.

use serde::{Deserialize, Serialize};

use crate::base::text::{excerpt, hash32, one_line};
use crate::briefing::doctrine;
use crate::event::{EventKind, Todo, TodoState, Tool, ToolResult};
use crate::hooks::ProjectEvent;
use crate::project::paths::{PathKind, Role};
use crate::shell::Analysis;
use crate::state::session::EditTally;
use crate::txn::Txn;
use crate::txn::active::Active;

const MOST_FAILURES: usize = 6;
const MOST_TODOS: usize = 24;

/// The main agent's habits in one piece of work.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// The mark of that work.
    pub(crate) work: u32,
    /// Reads, and twice the searches.
    pub(crate) explored: u32,
    /// Reads, searches and edits since anything was written down.
    pub(crate) unnoted: u32,
    /// The commands that are failing, the latest last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) failing: Vec<Failure>,
    /// The host's open to-dos, and those that the latest call finished.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) todos: Vec<Todo>,
    /// What only the context knew when it was about to be compacted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) snapshot: Vec<String>,
}

/// What has happened in a phase since the journal was last written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unjournaled {
    pub(crate) changed: EditTally,
    pub(crate) failing: Vec<Failure>,
}

/// A command whose latest runs failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// The mark of the whole command.
    pub command: u32,
    /// Its opening words.
    pub label: String,
    /// How many times in a row.
    pub times: u32,
}

/// The programs of a command and the plain words after them. Options and values may be secrets, and are not kept.
fn label(shell: Option<&Analysis>) -> String {
    let is_plain = |word: &&String| {
        !word.starts_with('-')
            && word.len() <= 32
            && word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
    };
    let calls = shell
        .iter()
        .flat_map(|shell| &shell.calls)
        .filter(|call| !["cd", "echo", "export"].contains(&&*call.program));
    let worded = calls.take(2).map(|call| {
        let words = std::iter::once(&call.program).chain(call.args.iter().take_while(is_plain).take(2));
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    });
    excerpt(&worded.collect::<Vec<_>>().join("; "), 80)
}

fn tally(failing: &mut Vec<Failure>, command: u32, label: &str) {
    let before = failing
        .extract_if(.., |failure| failure.command == command)
        .next()
        .map_or(0, |failure| failure.times);
    failing.drain(..failing.len().saturating_sub(MOST_FAILURES - 1));
    failing.push(Failure { command, label: label.into(), times: before + 1 });
}

impl Txn<'_> {
    /// Counts a call that has run, before the rules look at it.
    pub(crate) fn observe(&mut self, event: &ProjectEvent) {
        let EventKind::AfterTool { tool, result, .. } = &event.sent.kind else { return };
        let is_main = event.sent.subagent.is_none();
        let fix = self.own_fix().map(|index| &self.shared.fixes[index].title);
        let work = hash32(format!("{:?}{:?}{fix:?}", self.session.plan, self.session.phase));
        let activity = &mut self.session.activity;
        if activity.work != work {
            *activity = Activity { work, todos: std::mem::take(&mut activity.todos), ..Activity::default() };
        }
        if let Tool::Shell { command, .. } = tool {
            self.observe_command(hash32(one_line(command)), event, *result);
        }
        if *result != ToolResult::Succeeded {
            return;
        }
        let writes = |role| event.writes.iter().any(|write| write.zone == Some(PathKind::Planning(role)));
        if let Some(loaded) = writes(Role::Journal).then(|| self.open_plan()).flatten() {
            self.journal_written(&loaded.location.id);
        }
        if !is_main {
            return;
        }
        let activity = &mut self.session.activity;
        match tool {
            Tool::Read => activity.explored += 1,
            Tool::Search => activity.explored += 2,
            Tool::Todos { items, whole_list } => activity.follow(items, *whole_list),
            _ => {}
        }
        activity.unnoted += u32::from(matches!(tool, Tool::Read | Tool::Search) || !event.edits().is_empty());
        let records = event.commands.iter().any(|call| ["note", "done", "decide"].contains(&&*call.command));
        if records || writes(Role::Findings) {
            activity.unnoted = 0;
        }
        // These print doctrines, but in a shell that knows no session they cannot note that they did.
        for call in &event.commands {
            match call.command.as_str() {
                "doctrine" => call.operands().for_each(|name| _ = self.has_now_read(&name.to_lowercase())),
                "new" | "start" | "upgrade" => {
                    doctrine::required(self.config).for_each(|name| _ = self.has_now_read(name));
                }
                // These too may put a phase in the agent's hands, and print none.
                "next" | "use" => self.tell_unread(),
                _ => {}
            }
        }
    }

    fn observe_command(&mut self, command: u32, event: &ProjectEvent, result: ToolResult) {
        if result == ToolResult::Succeeded {
            let unjournaled = self.shared.claims.iter_mut().map(|claim| &mut claim.unjournaled.failing);
            unjournaled
                .chain([&mut self.session.activity.failing])
                .for_each(|failing| failing.retain(|old| old.command != command));
        } else if result == ToolResult::Failed && event.sent.subagent.is_none() {
            let label = label(event.shell);
            tally(&mut self.session.activity.failing, command, &label);
            if let Active::Phase(focus) = self.active() {
                let claim = self.shared.claim_mut(
                    &focus.loaded.location.id,
                    &focus.phase().id,
                    self.session_id(),
                    self.now,
                );
                tally(&mut claim.unjournaled.failing, command, &label);
            }
        }
    }

    /// The journal of `plan` is up to date.
    pub(crate) fn journal_written(&mut self, plan: &str) {
        self.session.activity.unnoted = 0;
        self.shared
            .claims
            .iter_mut()
            .filter(|claim| claim.plan == plan)
            .for_each(|claim| claim.unjournaled = Unjournaled::default());
    }
}

impl Activity {
    /// Keeps up with the host's list, which some hosts send whole and some one change at a time.
    fn follow(&mut self, items: &[Todo], whole_list: bool) {
        self.todos.retain(|todo| !whole_list && todo.state == Some(TodoState::Open));
        for item in items {
            let text = item.text.as_deref().map(|text| excerpt(text, 100));
            let old = self.todos.extract_if(.., |old| old.id.is_some() && old.id == item.id).next();
            let (text, state) = (text.or(old.and_then(|old| old.text)), item.state.or(Some(TodoState::Open)));
            if state != Some(TodoState::Dropped) {
                self.todos.push(Todo { id: item.id.as_deref().map(|id| excerpt(id, 64)), text, state });
            }
            self.todos.drain(..self.todos.len().saturating_sub(MOST_TODOS));
        }
    }

    /// The texts of the host's to-dos in this state.
    pub(crate) fn todos(&self, state: TodoState) -> impl Iterator<Item = &str> {
        self.todos
            .iter()
            .filter(move |todo| todo.state == Some(state))
            .map(|todo| todo.text.as_deref().unwrap_or_default())
    }
}
