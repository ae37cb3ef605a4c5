//! The order that a plan's `Depends on` lines give its phases.

use std::collections::HashMap;

use crate::base::frame::first_of;
use crate::base::text::quoted;
use crate::plan::{Phase, Plan, Reason};

/// The first dependency that can never be met: on a phase that the plan lacks, or in a cycle. What a
/// settled phase depended on no longer matters.
pub(crate) fn fault(plan: &Plan) -> Option<Reason> {
    fault_from(plan, plan.phases.iter())
}

/// As [`fault`], among `starts` and what they depend on.
pub(crate) fn fault_from<'a>(plan: &'a Plan, starts: impl Iterator<Item = &'a Phase>) -> Option<Reason> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        OnPath,
        Sound,
    }
    let by_id: HashMap<_, _> =
        plan.phases.iter().map(|phase| (phase.id.to_ascii_lowercase(), phase)).collect();
    let mut visits = HashMap::new();
    for start in starts.filter(|phase| !phase.status.is_settled()) {
        // A stack of its own, since a chain can be as long as the plan.
        let mut path = vec![(start, start.depends_on.iter())];
        visits.insert(&start.id, Visit::OnPath);
        while let Some((phase, rest)) = path.last_mut() {
            let phase = *phase;
            let Some(id) = rest.next() else {
                visits.insert(&phase.id, Visit::Sound);
                path.pop();
                continue;
            };
            let Some(&needed) = by_id.get(&id.to_ascii_lowercase()) else {
                let cause = format!("phase {} depends on {}, which is no phase", phase.id, quoted(id));
                return Some(Reason::at(phase.line, cause));
            };
            match visits.get(&needed.id) {
                Some(Visit::OnPath) => {
                    let cycle =
                        path.iter().map(|(phase, _)| phase.id.clone()).skip_while(|id| *id != needed.id);
                    let cycle = first_of(cycle, 10, "phases").join(" → ");
                    let cause = format!("phase {0} depends on itself: {cycle} → {0}", needed.id);
                    return Some(Reason::at(needed.line, cause));
                }
                None if !needed.status.is_settled() => {
                    visits.insert(&needed.id, Visit::OnPath);
                    path.push((needed, needed.depends_on.iter()));
                }
                _ => {}
            }
        }
    }
    None
}

/// The first phase that `phase` depends on and that is not settled.
pub(crate) fn unmet_dependency<'a>(plan: &Plan, phase: &'a Phase) -> Option<&'a str> {
    let settled = |id: &str| plan.phase(id).is_some_and(|other| other.status.is_settled());
    phase.depends_on.iter().map(String::as_str).find(|id| !settled(id))
}
