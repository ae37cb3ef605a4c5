//! A verdict in words, and as GitHub's annotations.

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::one_line;
use pace_core::plan::Verdict;
use pace_core::verdict::{CheckState, Judgement, Unmet};

use crate::output::{BUSY, GOOD, paint};

fn headline(judgement: &Judgement) -> String {
    let count = format!("{}/{}", judgement.complete, judgement.total);
    match judgement.verdict {
        Verdict::Complete => paint(GOOD, format!("ALL PHASES COMPLETE ({count})")),
        Verdict::Incomplete => paint(BUSY, format!("Task in progress ({count} phases complete)")),
        Verdict::NoPhases => "No phases to judge".into(),
    }
}

/// What a count of phases leaves unsaid. Scripts read the headline, so that keeps its form.
fn basis(judgement: &Judgement) -> Option<String> {
    let tasks = &judgement.checklist;
    let done = tasks.iter().filter(|status| status.is_settled()).count();
    (!tasks.is_empty()).then(|| format!("a checklist with no phases: {done}/{} tasks done", tasks.len()))
}

pub fn unchecked(judgement: &Judgement) -> impl Iterator<Item = String> {
    let phases = judgement.phases.iter().filter(|phase| phase.evidence == Some(CheckState::Unchecked));
    phases.map(|phase| format!("phase {} \"{}\" is unchecked", phase.id, one_line(&phase.title)))
}

pub fn text(judgement: &Judgement) -> String {
    let details = basis(judgement)
        .into_iter()
        .chain(judgement.reasons.iter().map(ToString::to_string))
        .chain(unchecked(judgement));
    details.fold(headline(judgement), |text, detail| text + "\n  " + &detail)
}

/// A message for GitHub to show on a line of a pull request.
pub struct Annotation {
    pub level: &'static str,
    pub file: Option<Utf8PathBuf>,
    pub line: Option<usize>,
    pub message: String,
}

impl Annotation {
    pub fn error(reason: &Unmet) -> Self {
        Self { level: "error", file: reason.file.clone(), line: reason.line, message: reason.message.clone() }
    }
}

/// A workflow command for each of `notes`. `prefix` leads from the repository to the project.
pub fn annotations(notes: impl Iterator<Item = Annotation>, prefix: &Utf8Path) -> String {
    let data = |text: &str| one_line(text).replace('%', "%25");
    let command = |note: Annotation| {
        let file = note
            .file
            .iter()
            .map(|file| data(prefix.join(file).as_str()).replace(':', "%3A").replace(',', "%2C"));
        let properties =
            file.map(|file| format!("file={file},")).chain(note.line.map(|line| format!("line={line},")));
        format!("::{} {}title=pace::{}\n", note.level, properties.collect::<String>(), data(&note.message))
    };
    notes.map(command).collect()
}

/// The headline, and each reason on its line.
pub fn github(judgement: &Judgement, prefix: &Utf8Path) -> String {
    let warnings =
        unchecked(judgement).map(|message| Annotation { level: "warning", file: None, line: None, message });
    let notes = judgement.reasons.iter().map(Annotation::error).chain(warnings);
    format!("{}\n{}", headline(judgement), annotations(notes, prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_times_the_phases_take_about_ten_times_the_copying() {
        let allocated = |phases: usize| {
            let plan: String = (1..=phases).map(|id| format!("### Phase {id}: Bake\n- [ ] Heat\n")).collect();
            let counts = allocation_counter::measure(|| {
                let judgement = Judgement::of_text(&plan, Some("plan.md".into())).unwrap();
                assert_eq!(text(&judgement).lines().count(), phases + 1);
                assert_eq!(github(&judgement, "".into()).lines().count(), phases + 1);
            });
            counts.bytes_total
        };
        let (small, large) = (allocated(200), allocated(2000));
        assert!(large < 20 * small, "{small} bytes, then {large}");
    }
}
