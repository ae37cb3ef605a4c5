//! A verdict in words, and as GitHub's annotations.

use camino::Utf8Path;
use pace_core::base::text::one_line;
use pace_core::plan::Verdict;
use pace_core::verdict::{CheckState, Judgement};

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
    match (tasks.len(), judgement.total, judgement.verdict) {
        (0, 0, Verdict::Complete) => Some("no phase had to be judged".into()),
        (0, ..) => None,
        (all, ..) => Some(format!("a checklist with no phases: {done}/{all} tasks done")),
    }
}

fn unchecked(judgement: &Judgement) -> impl Iterator<Item = String> {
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

/// Workflow commands that put each reason on its line. `prefix` leads from the repository to the project.
pub fn github(judgement: &Judgement, prefix: &Utf8Path) -> String {
    let data = |text: &str| one_line(text).replace('%', "%25");
    let errors = judgement.reasons.iter().map(|reason| {
        let file = reason
            .file
            .iter()
            .map(|file| data(prefix.join(file).as_str()).replace(':', "%3A").replace(',', "%2C"));
        let properties =
            file.map(|file| format!("file={file},")).chain(reason.line.map(|line| format!("line={line},")));
        format!("::error {}title=pace::{}", properties.collect::<String>(), data(&reason.message))
    });
    let warnings = unchecked(judgement).map(|warning| format!("::warning title=pace::{}", data(&warning)));
    errors.chain(warnings).fold(headline(judgement), |text, line| text + "\n" + &line)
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
