//! `pace approve`: a question for a person, a request from anyone else.

use std::io::Write;

use pace_core::project::caller::Actor;
use pace_core::{Error, Result};
use pace_runtime::Project;

use crate::output::{Exit, Out, next, remark};

const NOTHING: &str = "Nothing waits for approval.";

pub fn run(project: &Project, yes: bool, out: Out) -> Result<Exit> {
    let request = project.pending_approval()?;
    if project.actor() == Actor::Person && !request.items.is_empty() {
        remark(&request.to_string());
        if !yes && !confirmed() {
            return Err(Error::refused(
                "nothing was approved",
                "Change the plan, then run `pace approve` again.",
            ));
        }
        return Ok(out.receipt(&project.approve(&request)?));
    }
    let asked = project.request_approval()?;
    out.show(&asked, |asked| match (asked.request.items.is_empty(), asked.waiting) {
        (true, _) => format!("{NOTHING}\n{}", next(&asked.next)),
        (false, true) => format!("Waiting for approval.\n{}\n{}", asked.request, next(&asked.next)),
        (false, false) => asked.next.clone(),
    });
    // For an agent, asking is all that the command can do. For a script it is not what was wanted.
    Ok(if asked.waiting && project.actor() == Actor::Script { Exit::No } else { Exit::Success })
}

fn confirmed() -> bool {
    let _ = write!(std::io::stderr(), "Approve? [y/N] ");
    let answer = std::io::stdin().lines().next().and_then(|line| line.ok()).unwrap_or_default();
    ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
