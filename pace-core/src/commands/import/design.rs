//! The design note that goes with a plan, and the decisions in it.

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::markdown::{Kind, Outline};
use crate::decisions::Decision;
use crate::project::io::ProjectIo;

pub(super) const ENDING: &str = "-design.md";

/// What a plan and its design note have in common in their names.
fn subject(name: &str) -> &str {
    let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    [".md", "-design", "-plan", "-implementation"]
        .iter()
        .fold(name, |name, end| name.strip_suffix(end).unwrap_or(name))
}

/// The newest design note of the plan at `file`: beside it, or in `specs/` beside its directory.
pub(super) fn note_of(io: &dyn ProjectIo, file: &Utf8Path) -> Option<Utf8PathBuf> {
    let (dir, wanted) = (file.parent()?, subject(file.file_name()?));
    [dir.to_owned(), dir.with_file_name("specs")].into_iter().find_map(|dir| {
        let notes =
            io.names(&dir).into_iter().filter(|name| name.ends_with(ENDING) && subject(name) == wanted);
        Some(dir.join(notes.max()?))
    })
}

/// Each `**Decision:**` with the `**Why:**` and `**Action:**` after it. A field runs on to the end of its paragraph.
pub(super) fn decisions(text: &str) -> Vec<Decision> {
    type Field = fn(&mut Decision) -> &mut String;
    let (mut found, mut open) = (Vec::<Decision>::new(), None::<(Field, usize)>);
    let mut is_within = false;
    for block in Outline::parse(text).blocks {
        let labelled = block.text.strip_prefix("**").and_then(|text| text.split_once([':', '：']));
        let label = labelled.map(|(label, value)| {
            (label.trim_end_matches('*').to_lowercase(), value.strip_prefix("**").unwrap_or(value))
        });
        let (field, value): (Field, _) = match label.as_ref().map(|(label, value)| (label.as_str(), *value)) {
            Some(("decision", value)) => {
                found.push(Decision::default());
                (|decision| &mut decision.statement, value)
            }
            Some(("why", value)) if is_within => (|decision| &mut decision.reasoning, value),
            Some(("action", value)) if is_within => (|decision| &mut decision.action, value),
            _ => match open.filter(|&(_, line)| line + 1 == block.line && block.kind == Kind::Line) {
                Some((field, _)) => (field, block.text),
                None => {
                    is_within = false;
                    continue;
                }
            },
        };
        (open, is_within) = (Some((field, block.line)), true);
        found.last_mut().into_iter().for_each(|decision| field(decision).extend([" ", value]));
    }
    found
}
