//! spec-kit's prose on the order of phases, as in `**Stories (Phase 3+)**: All depend on Foundational completion`.

use super::groups::headings;
use crate::base::markdown::Block;
use crate::plan::topic::name_of;
use crate::plan::vocabulary::{DEPENDS, NEEDS, PHASE, PHASES};
use crate::plan::words::word_starts;
use crate::plan::{Phase, field};

/// Each line is compared with each phase, so a list with more phases than this goes by its order alone.
const MOST_PHASES: usize = 100;
/// A line is read this far.
const MOST_BYTES: usize = 300;

/// Gives `phases` the dependencies that the prose states. Only an earlier phase is believed, so there is no circle.
pub(super) fn read(blocks: &[Block], phases: &mut [Phase]) {
    if phases.len() > MOST_PHASES {
        return;
    }
    let sections = headings(blocks, |at| DEPENDS.starts(name_of(blocks[at].text)));
    for block in sections.into_iter().flat_map(|at| &blocks[at..blocks[at].next]) {
        let Some((subject, needs)) = parts(&block.text[..block.text.floor_char_boundary(MOST_BYTES)]) else {
            continue;
        };
        let subjects = numbered(subject, phases);
        let Some(first) = phases.iter().position(|phase| subjects.contains(&phase.id)) else { continue };
        let needed = named(needs, &phases[..first]);
        let is_open_ended = subject.contains("+)");
        for phase in phases[first..].iter_mut().filter(|phase| is_open_ended || subjects.contains(&phase.id))
        {
            let new: Vec<_> = needed.iter().filter(|id| !phase.depends_on.contains(id)).cloned().collect();
            phase.depends_on.extend(new);
        }
    }
}

/// What a line speaks of, and the clause that says what that needs.
fn parts(line: &str) -> Option<(&str, &str)> {
    let (subject, rest) = line.split_once("**:").or_else(|| line.split_once(":**"))?;
    let needs = word_starts(rest).take(2).find_map(|words| NEEDS.strip(words))?;
    // A comma may only part two stories.
    let comma = needs.match_indices(", ").find(|(at, _)| story(&needs[at + 2..]).is_none());
    let needs = comma.map_or(needs, |(at, _)| &needs[..at]);
    let clause = ["; ", ". ", " - ", " — ", " – ", " but ", "(no", "independent", "parallel with"]
        .iter()
        .fold(needs, |clause, end| clause.split_once(end).map_or(clause, |(clause, _)| clause));
    Some((subject, clause))
}

/// The ids of the phases that `text` names by their number, or by that of their user story.
fn numbered(text: &str, phases: &[Phase]) -> Vec<String> {
    let stories: Vec<_> = word_starts(text).filter_map(story).collect();
    let tells = |phase: &&Phase| {
        !stories.is_empty()
            && word_starts(&phase.title).find_map(story).is_some_and(|own| stories.contains(&own))
    };
    word_starts(text)
        .filter(|words| PHASE.starts(words) || PHASES.starts(words))
        .flat_map(field::phase_ids)
        .chain(phases.iter().filter(tells).map(|phase| phase.id.clone()))
        .collect()
}

/// The number of the story that `text` starts by naming, as `US2` or `User Story 2`.
fn story(text: &str) -> Option<u8> {
    let rest =
        ["US", "User Story", "user story", "User story"].iter().find_map(|name| text.strip_prefix(name))?;
    rest.trim_start_matches([' ', '-']).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The ids of those of `phases` that `text` names, by number or by a first word that no other title has.
fn named(text: &str, phases: &[Phase]) -> Vec<String> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphabetic())
    }
    let mut ids = numbered(text, phases);
    for word in words(text).filter(|word| word.len() > 4) {
        let mut titled = phases.iter().filter(|phase| words(&phase.title).next() == Some(word));
        if let (Some(only), None) = (titled.next(), titled.next()) {
            ids.push(only.id.clone());
        }
    }
    phases.iter().map(|phase| phase.id.clone()).filter(|id| ids.contains(id)).collect()
}
