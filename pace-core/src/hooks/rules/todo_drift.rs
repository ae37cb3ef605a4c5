use super::{Rule, Violation};
use crate::Result;
use crate::base::text::{counted, quoted};
use crate::config::RuleId;
use crate::event::{TodoState, Tool};
use crate::hooks::ProjectEvent;
use crate::plan::{Status, Task};
use crate::project::loaded_plan::named;
use crate::txn::Txn;
use crate::txn::active::Active;

pub(crate) static RULE: Rule = Rule {
    summary: "the host's to-do list disagrees with the plan",
    page: "The plan outlives the host's to-do list, and is the authority. pace speaks up when the list finishes \
        a task that is open in the plan, keeps one open that the plan has ticked, is all done while the phase \
        is not, or leaves out more than three of the phase's open tasks. A list that is finer than the plan \
        is no drift.",
    ..Rule::new(RuleId::TodoDrift, check)
};

const MOST_LEFT_OUT: usize = 3;

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let Some(Tool::Todos { whole_list, .. }) = event.main_agents_call() else { return Ok(None) };
    let Active::Phase(focus) = txn.active() else { return Ok(None) };
    let (phase, activity) = (focus.phase(), &txn.session.activity);
    let listed = |state, task: &Task| activity.todos(state).any(|todo| are_alike(todo, &task.text));
    let (open, done) = (activity.todos(TodoState::Open).count(), activity.todos(TodoState::Done).count());
    let left = phase.open_tasks().count();
    let ticked = || phase.tasks.iter().filter(|task| task.status == Status::Complete);

    let violation = if let Some(task) = phase.open_tasks().find(|task| listed(TodoState::Done, task)) {
        let cause = format!(
            "Your to-do list has finished task {} {}, and the plan has not.",
            task.id,
            quoted(&task.text)
        );
        Violation::new(
            cause,
            format!("The plan is the authority: if it is finished, run `pace done {}`.", task.id),
        )
    } else if let Some(task) = ticked().find(|task| listed(TodoState::Open, task)) {
        let cause = format!(
            "The plan has ticked task {} {}, and your to-do list has not.",
            task.id,
            quoted(&task.text)
        );
        Violation::new(cause, "The plan is the authority: update the list.")
    } else if left > 0 && open == 0 && done > 0 || *whole_list && open > 0 && left > open + MOST_LEFT_OUT {
        let cause = format!(
            "Your to-do list has {}, and {} has {}.",
            counted(open, "open item"),
            named(phase),
            counted(left, "open task")
        );
        Violation::new(cause, "The plan is the authority: `pace status` lists them.")
    } else {
        return Ok(None);
    };
    Ok(Some(violation))
}

/// Whether two texts name one step, allowing for a number or a few more words around it.
fn are_alike(todo: &str, task: &str) -> bool {
    let mut texts = [todo, task].map(|text| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""));
    texts.sort_by_key(String::len);
    let [short, long] = texts;
    !short.is_empty() && short.len() * 3 >= long.len() * 2 && long.contains(&short)
}
