//! Commands for agents that run long and side by side.

use clap::Subcommand;
use jiff::SignedDuration;
use pace_core::Result;
use pace_core::base::text::{excerpt, one_line};
use pace_core::commands::{Queue, Queued, Swept, Tidying};
use pace_runtime::{Project, SweepOptions};

use super::rounds;
use crate::output::{BOLD, BUSY, DIM, Exit, Out, next, paint, remark};

const NEXT: &str =
    "Exit codes: 0 a phase is ready or was claimed, 1 none is ready now, 2 error, 3 none is left.

Example:
  pace next --claim --agent worker-1";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the phases that are ready, or claim one
    #[command(after_help = NEXT)]
    Next {
        /// Start the first that is ready, and hold it against other agents
        #[arg(long)]
        claim: bool,
        /// How long the claim outlasts your last activity, such as 90s or 2h [default: 30m]
        #[arg(long, value_name = "TIME", requires = "claim", value_parser = crate::args::duration)]
        lease: Option<SignedDuration>,
        /// Let go of your claims, for another agent to take up
        #[arg(long, conflicts_with = "claim")]
        release: bool,
    },
    /// Run a headless agent again and again, until the plan is complete
    Loop(rounds::Loop),
    /// Park idle work, free dead claims and archive complete plans; never marks anything done
    #[command(alias = "cleanup")]
    #[command(after_help = "Example:\n  pace sweep --dry-run")]
    Sweep {
        /// Park all work in progress, idle or not
        #[arg(long)]
        force: bool,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    Ok(match command {
        Command::Next { release: true, .. } => out.show(&project.release()?, |ids| match ids.is_empty() {
            true => "You hold no phase.".into(),
            false => format!("Let go of phase {}.", ids.join(", ")),
        }),
        Command::Next { claim, lease, .. } => {
            let queue = if claim { project.claim(lease)? } else { project.next()? };
            if claim && !queue.shared {
                remark(
                    "Other worktrees cannot see this claim: the main checkout's .pace/local was not writable from here.",
                );
            }
            out.show(&queue, queue_text);
            match (queue.claimed.is_some() || !queue.ready.is_empty(), queue.waiting.is_empty()) {
                (true, _) => Exit::Success,
                (false, false) => Exit::No,
                (false, true) => Exit::NoPhases,
            }
        }
        Command::Loop(arguments) => rounds::run(arguments, project, out)?,
        Command::Sweep { force, dry_run } => {
            out.show(&project.sweep(SweepOptions { force, dry_run })?, |swept| sweep_text(swept, dry_run))
        }
    })
}

fn queue_text(queue: &Queue) -> String {
    /// An agent reads this, and a long plan must not fill its context.
    const MOST: usize = 20;
    let mut lines = Vec::new();
    if let Some(phase) = &queue.claimed {
        lines.push(format!("PHASE_ID={}\nClaimed phase {0}: {}", phase.id, one_line(&phase.title)));
        lines
            .extend(phase.open_tasks().map(|task| format!("  [ ] {} {}", task.id, excerpt(&task.text, 200))));
        lines.extend(
            (!phase.files.is_empty()).then(|| format!("  Files: {}", one_line(&phase.files.join(", ")))),
        );
        lines.extend(queue.doctrine.clone());
        lines.push(next(&queue.next));
        return lines.join("\n");
    }
    let row = |queued: &Queued| {
        format!(
            "  {} {}  {}",
            queued.id,
            excerpt(&queued.title, 200),
            paint(DIM, format!("({})", queued.detail))
        )
    };
    for (heading, phases) in [("Ready:", &queue.ready), ("Not ready:", &queue.waiting)] {
        lines.extend((!phases.is_empty()).then(|| paint(BOLD, heading)));
        lines.extend(phases.iter().take(MOST).map(row));
        lines.extend((phases.len() > MOST).then(|| format!("  and {} more", phases.len() - MOST)));
    }
    lines.extend(lines.is_empty().then(|| "No phase is left.".into()));
    lines.push(next(&queue.next));
    lines.join("\n")
}

fn sweep_text(swept: &[Swept], dry_run: bool) -> String {
    let row = |one: &Swept| {
        let (done, would) = match one.action {
            Tidying::Parked => ("Parked", "Would park"),
            Tidying::Freed => ("Freed", "Would free"),
            Tidying::Archived => ("Archived", "Would archive"),
            Tidying::Dropped => ("Dropped", "Would drop"),
            Tidying::Left => {
                let plan = one.plan.as_deref().unwrap_or_default();
                return format!("{} {plan} alone: {}\n", paint(BUSY, "Left"), one.subject);
            }
        };
        let plan = one.plan.iter().map(|plan| paint(DIM, format!(" ({})", one_line(plan))));
        format!("{} {}{}\n", if dry_run { would } else { done }, one.subject, plan.collect::<String>())
    };
    if swept.is_empty() { "Nothing needs tidying.".into() } else { swept.iter().map(row).collect() }
}
