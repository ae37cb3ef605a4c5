//! What an empty context is told besides the brief, and what is saved for it before compaction.

use super::{failing, pressing, spec, unjournaled};
use crate::Result;
use crate::base::frame::first_of;
use crate::base::markdown::Outline;
use crate::briefing::{brief, doctrine, remind, vault};
use crate::event::TodoState;
use crate::project::root::Activation;
use crate::txn::Txn;

/// Gives the main agent's empty context all that it needs to carry on, the most needed first. `in_play` are the
/// ids of the decisions that the context before it had.
pub(crate) fn tell(txn: &mut Txn, in_play: &[String]) -> Result<()> {
    if txn.project.activation == Activation::Enforced {
        doctrine::tell_router(txn);
    }
    brief::tell(txn);
    if let Some(loaded) = txn.open_plan() {
        txn.say_data("Since the journal was last written:", unjournaled(txn, &loaded));
        let noted = txn.findings_of(&loaded).map(|text| pressing(&Outline::parse(&text.content), 3));
        txn.say_data("From the findings:", noted.unwrap_or_else(|error| vec![error.message]));
    }
    let snapshot = std::mem::take(&mut txn.session.activity.snapshot);
    txn.say_data("Before compaction:", snapshot);
    remind::tell_standing(txn, in_play)?;
    txn.say_data("The latest work:", super::latest_work(txn));
    doctrine::tell_unread(txn);
    let file = spec::file(txn);
    txn.say_data(
        &format!("From {}:", crate::base::text::escape_for_model(txn.project.shown(&file).as_str(), 300)),
        spec::summary(txn, &file),
    );
    vault::tell_related(txn);
    Ok(())
}

/// Saves what the context knows and no file does.
pub(crate) fn take_snapshot(txn: &mut Txn) {
    let activity = &txn.session.activity;
    let mut lines =
        first_of(activity.todos(TodoState::Open).map(|text| format!("To-do: {text}")), 5, "to-dos");
    // A phase has its trail for these.
    if let Some(index) = txn.own_fix() {
        lines.extend(super::changed(txn.shared.fixes[index].spend.names()));
        lines.extend(activity.failing.iter().map(failing));
    }
    txn.session.activity.snapshot = lines;
}
