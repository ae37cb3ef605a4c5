//! `pace approve`: a question for a person, a request from anyone else.

use std::io::Write;

use pace_core::project::caller::Actor;
use pace_core::verdict::approval::Assent;
use pace_core::{Error, Result};
use pace_runtime::Project;

use crate::output::{Exit, Out, next, remark};

const NOTHING: &str = "Nothing waits for approval.";

pub fn run(project: &Project, yes: bool, out: Out) -> Result<Exit> {
    let request = project.pending_approval()?;
    if project.actor() == Actor::Person && !request.items.is_empty() {
        remark(&request.to_string());
        let answer = if yes { "yes".into() } else { answer()? };
        if Assent::of(&answer).is_some() {
            return Ok(out.receipt(&project.approve(&request)?));
        }
        let is_bare = ["n", "no"].contains(&answer.trim().to_lowercase().as_str());
        out.receipt(&project.reject(if is_bare { "" } else { &answer })?);
        return Ok(Exit::No);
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

/// What the person types. Input that ends is no answer, so the agent is told nothing.
pub fn answer() -> Result<String> {
    let _ = write!(std::io::stderr(), "Approve? [y/N, or say what to change] ");
    let line = std::io::stdin().lines().next().and_then(|line| line.ok());
    line.ok_or_else(|| Error::refused("nothing was approved", "Run `pace approve` again to answer."))
}
