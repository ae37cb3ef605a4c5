use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::pattern::in_patterns;
use crate::config::{Level, RuleId};
use crate::hooks::ProjectEvent;
use crate::kinds::FileKind;
use crate::plan::Status;
use crate::project::loaded_plan::named;
use crate::txn::Txn;
use crate::txn::active::Active;

pub(crate) static RULE: Rule = Rule {
    summary: "the path is outside the phase's Files",
    page: "A phase may name the files that it concerns: - **Files:** `src/api/**`, `README.md`. A directory \
        covers what is in it, and a pattern with no slash matches at any depth. A phase with no Files line \
        may write anywhere. Where this rule refuses, the Files line is part of what is approved.",
    ..Rule::new(RuleId::OutsideScope, check)
};

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let pace = txn.pace();
    let Some(mut paths) = event.coming_edits() else { return Ok(None) };
    let Active::Phase(focus) = txn.active() else { return Ok(None) };
    let (loaded, phase, policy) = (&focus.loaded, focus.phase(), txn.policy());
    if phase.files.is_empty() {
        return Ok(None);
    }
    let kinds = txn.classifier();
    paths.retain(|path| !in_patterns(&phase.files, path) && kinds.quick_kind(path) != FileKind::Generated);
    // Subagents share a session, and each may be on a phase of its own.
    let alongside = || loaded.plan.phases.iter().filter(|other| other.status == Status::InProgress);
    paths.retain(|path| {
        !alongside().any(|other| in_patterns(&other.files, path) && policy.allows(loaded, other))
    });
    let binding = txn.config.level(RULE.id) == Level::Deny && policy.approval;
    Ok((!paths.is_empty()).then(|| {
        Violation::new(
            format!("The Files of {} do not cover {}.", named(phase), listed(&paths)),
            match binding {
                true => format!(
                    "If the phase needs it, add it to the Files line in the plan and run `{pace} approve`."
                ),
                false => "If the phase needs it, add it to the Files line in the plan.".into(),
            },
        )
    }))
}
