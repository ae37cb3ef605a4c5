//! Speaking to the model: each thing once, and within a budget.

use crate::base::frame::{BUDGET, data, fit};
use crate::base::text::hash32;
use crate::state::session::ContextState;
use crate::txn::Txn;

impl Txn<'_> {
    /// What the context spoken to has been told.
    pub fn told(&mut self) -> &mut ContextState {
        self.session.told.entry(self.subagent.clone()).or_default()
    }

    /// Whether the context spoken to has been told anything on `topic`.
    pub(crate) fn was_told(&self, topic: &str) -> bool {
        self.session.told.get(&self.subagent).is_some_and(|told| told.known.contains_key(topic))
    }

    /// Whether the context has not had this `content` on this `topic`. From now on it has.
    pub(crate) fn is_news(&mut self, topic: &str, content: &str) -> bool {
        let mark = hash32(content);
        self.told().known.insert(topic.into(), mark) != Some(mark)
    }

    /// Queues `text` for the next answer that the model will see.
    pub fn say(&mut self, text: impl Into<String>) {
        /// Older text than this is no longer worth its bytes.
        const MOST_WAITING: usize = 12;
        let pending_text = &mut self.told().pending_text;
        pending_text.push(text.into());
        pending_text.drain(..pending_text.len().saturating_sub(MOST_WAITING));
    }

    /// Says `lines` as data under `lead`, if there are any.
    pub(crate) fn say_data(&mut self, lead: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            self.say(format!("[pace] {lead}\n{}", data(lines)));
        }
    }

    /// As much of the queued text as one answer may hold. The rest waits for the next.
    pub(crate) fn take_pending_text(&mut self) -> Option<String> {
        const MORE: &str = "[pace] More follows; `pace status` shows where the work stands.";
        let pending_text = &mut self.session.told.get_mut(&self.subagent)?.pending_text;
        let (room, mut used) = (BUDGET - MORE.len(), 0);
        let fitting = pending_text.iter().take_while(|text| {
            used += text.len() + 1;
            used <= room
        });
        let count = fitting.count().max(1).min(pending_text.len());
        let mut texts: Vec<_> = pending_text.drain(..count).map(|text| fit(text, room - 1)).collect();
        texts.extend((!pending_text.is_empty()).then(|| MORE.to_owned()));
        (!texts.is_empty()).then(|| texts.join("\n"))
    }
}
