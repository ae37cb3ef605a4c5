//! What an empty context is told besides the brief, and what is saved for it before compaction.

use super::{failing, pressing, spec, trail};
use crate::brief::first_of;
use crate::context::data;
use crate::event::TodoState;
use crate::markdown::Outline;
use crate::scene::Scene;
use crate::site::Activation;
use crate::{Result, brief, vault};

impl Scene<'_> {
    /// Says `lines` as data under `lead`, if there are any.
    pub(crate) fn say_data(&mut self, lead: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            self.say(format!("[pace] {lead}\n{}", data(lines)));
        }
    }
}

/// Gives the main agent's empty context all that it needs to carry on, the most needed first.
pub(crate) fn tell(scene: &mut Scene) -> Result<()> {
    if scene.site.activation == Activation::Enforced {
        scene.tell_router();
    }
    brief::tell(scene);
    if let Some(work) = scene.open_work() {
        scene.say_data("Since the journal was last written:", trail(scene, &work));
        let noted = scene.findings_of(&work).map(|text| pressing(&Outline::parse(&text.content), 3));
        scene.say_data("From the findings:", noted.unwrap_or_else(|error| vec![error.message]));
    }
    let snapshot = std::mem::take(&mut scene.session.pulse.snapshot);
    scene.say_data("Before compaction:", snapshot);
    scene.tell_unread();
    let file = spec::file(scene);
    scene.say_data(
        &format!("From {}:", crate::text::inert(scene.site.shown(&file).as_str(), 300)),
        spec::summary(scene, &file),
    );
    vault::tell_related(scene);
    scene.rescan_decisions()
}

/// Saves what the context knows and no file does.
pub(crate) fn take_snapshot(scene: &mut Scene) {
    let decisions = first_of(scene.decisions_told().into_iter(), 8, "decisions");
    let pulse = &scene.session.pulse;
    let mut lines = first_of(pulse.todos(TodoState::Open).map(|text| format!("To-do: {text}")), 5, "to-dos");
    lines.extend((!decisions.is_empty()).then(|| format!("Decisions in play: {}", decisions.join(", "))));
    // A phase has its trail for these.
    if let Some(index) = scene.own_fix() {
        lines.extend(super::changed(scene.board.fixes[index].spend.names()));
        lines.extend(pulse.failing.iter().map(failing));
    }
    scene.session.pulse.snapshot = lines;
}
