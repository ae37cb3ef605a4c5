//! What an agent has been doing, counted for the nudges and kept for whoever carries on.

use serde::{Deserialize, Serialize};

use crate::base::text::excerpt;
use crate::event::{Todo, TodoState};
use crate::state::session::EditTally;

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

impl Activity {
    /// Keeps up with the host's list, which some hosts send whole and some one change at a time.
    pub(crate) fn follow(&mut self, items: &[Todo], whole_list: bool) {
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
