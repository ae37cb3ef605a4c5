//! Planning work and moving it along.

use clap::Subcommand;
use pace_core::Result;
use pace_core::base::text::split_list;
use pace_core::commands::{Finish, NewPlan, Receipt};
use pace_core::layouts::controls::Mode;
use pace_core::plan::{NewPhase, Template};
use pace_core::project::root::Activation;
use pace_runtime::{Completion, Project};

use super::verdict;
use crate::args::one_of;
use crate::output::{BAD, BUSY, DIM, Exit, GOOD, Out, next, paint, remark, worded};
use crate::watch::Console;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make a plan
    #[command(
        after_help = "Examples:\n  pace new \"Avatar upload\" --goal \"Users have a picture.\" --task \"Accept uploads\" --task \"Resize\"\n  \
        pace new \"Avatar upload\" --phase \"Endpoint\" --files \"src/api/**\" --phase \"Thumbnails\""
    )]
    New {
        /// What the plan is called
        title: String,
        /// What it is for, in a sentence
        #[arg(long)]
        goal: Option<String>,
        #[command(flatten)]
        phases: super::phase_options::PhaseOptions,
        /// The form that it takes; empty has no phases, so that `pace add` can give them
        #[arg(long, short, default_value = "default", ignore_case = true)]
        #[arg(value_parser = one_of::<Template>(&["default", "analytics", "empty"]))]
        template: Template,
        /// A mode of planning-with-files; the project's own .mode is a floor
        #[arg(long, hide = true, default_value = "legacy", value_parser = one_of::<Mode>(&["legacy", "autonomous", "gated"]))]
        #[arg(default_value_ifs = [("gated", "true", "gated"), ("autonomous", "true", "autonomous")])]
        mode: Mode,
        #[arg(long = "gated", id = "gated", hide = true)]
        _gated: bool,
        #[arg(long = "autonomous", id = "autonomous", hide = true)]
        _autonomous: bool,
    },
    /// Open a fix: small work that needs no plan and no approval
    #[command(after_help = "Example:\n  pace fix \"Typo in the login error\"")]
    Fix {
        /// What it is for
        title: String,
    },
    /// Turn the open fix into a plan
    #[command(after_help = "Example:\n  pace upgrade \"Rework the login errors\"")]
    Upgrade {
        /// The plan's title [default: the fix's]
        title: Option<String>,
    },
    /// Add a phase, or a task with --to
    #[command(
        after_help = "Examples:\n  pace add \"Thumbnails\" --task \"Resize on upload\" --verify \"cargo test -p img\"\n  \
        pace add \"Reject files over 5 MB\" --to 1"
    )]
    Add {
        /// The phase's title, or the task
        title: String,
        /// Add a task to this phase
        #[arg(long, value_name = "PHASE", conflicts_with_all = ["tasks", "files", "verify", "depends_on"])]
        to: Option<String>,
        /// A task of the new phase; give one for each
        #[arg(long = "task", value_name = "TEXT")]
        tasks: Vec<String>,
        /// The files that it concerns
        #[arg(long, value_name = "GLOB,…")]
        files: Vec<String>,
        /// Its check [default: the project's]
        #[arg(long, value_name = "COMMAND")]
        verify: Option<String>,
        /// The phases that must come first
        #[arg(long, value_name = "ID,…", value_delimiter = ',')]
        depends_on: Vec<String>,
    },
    /// Approve what waits in the plan; from an agent, ask the person to
    #[command(after_help = "Example:\n  pace approve")]
    Approve {
        /// At your own terminal, approve without being asked
        #[arg(long, short)]
        yes: bool,
        /// At your own terminal, approve the settings and tests that the branch changed since BASE
        #[arg(long, value_name = "BASE", num_args = 0..=1, default_missing_value = "")]
        since: Option<String>,
        /// Why the tests changed, for the reviewer
        #[arg(long, value_name = "REASON", requires = "since")]
        tests_changed: Option<String>,
    },
    /// Say no to what waits for approval, and send the agent a comment
    #[command(after_help = "Example:\n  pace reject \"Keep the old table\"")]
    Reject {
        /// What you want changed
        #[arg(default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// Start a phase or task
    #[command(after_help = "Example:\n  pace start 2")]
    Start {
        /// A phase such as 2, or a task such as 2.1 [default: the next that is ready]
        id: Option<String>,
    },
    /// Run the check, and complete the fix or phase if it passes; or tick a task
    #[command(
        after_help = "Examples:\n  pace done 2.1\n  pace done 2 --note \"Kept the old route as an alias\""
    )]
    Done {
        /// A phase such as 2, or a task such as 2.1 [default: the work in hand]
        id: Option<String>,
        /// Tick the phase's open tasks too
        #[arg(long)]
        all: bool,
        /// A line for the journal
        #[arg(long)]
        note: Option<String>,
        /// Leave out a check that was already failing; a person has to approve that
        #[arg(long, value_name = "REASON")]
        unchecked: Option<String>,
        /// The old tests fail because the behaviour was meant to change; a person has to approve that
        #[arg(long, value_name = "REASON", conflicts_with = "unchecked")]
        tests_changed: Option<String>,
    },
    /// Run each check that has not passed on the tree as it is
    #[command(
        after_help = "Examples:\n  pace verify\n  pace verify --tests-changed \"Prices now include tax\""
    )]
    Verify {
        /// The old tests fail because the behaviour was meant to change; a person has to approve that
        #[arg(long, value_name = "REASON")]
        tests_changed: Option<String>,
    },
    /// Block the phase in hand on a question for the person
    #[command(after_help = "Example:\n  pace block \"Which sizes should thumbnails have?\"")]
    Block {
        /// What you need to know
        question: String,
        /// Block this phase instead
        #[arg(long, value_name = "ID")]
        phase: Option<String>,
    },
    /// Set a phase or task aside; for a phase, a person has to approve that
    #[command(after_help = "Example:\n  pace skip 3 \"The CDN resizes them\"")]
    Skip {
        /// A phase such as 2, or a task such as 2.1
        id: String,
        /// Why
        #[arg(default_value = "no reason given")]
        reason: String,
    },
    /// Archive the plan
    #[command(after_help = "Example:\n  pace close --abandon \"We bought a service\"")]
    Close {
        /// Give it up unfinished; a person has to approve that
        #[arg(long, value_name = "REASON", num_args = 0..=1, default_missing_value = "")]
        abandon: Option<String>,
    },
    /// Switch to another plan
    #[command(after_help = "Example:\n  pace use 2027-01-02-avatar-upload")]
    Use {
        /// Its id, as `pace list` shows it
        id: String,
    },
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    let receipt = match command {
        Command::New { title, goal, phases, template, mode, .. } => {
            let phases = phases.phases(&title);
            let is_first = project.site().activation == Activation::Absent;
            let receipt = project.new_plan(&NewPlan { title, goal, phases, template, mode })?;
            if is_first {
                remark(super::status::RULES_OFF);
            }
            return Ok(created(out, &receipt));
        }
        Command::Fix { title } => project.fix(&title)?,
        Command::Upgrade { title } => return Ok(created(out, &project.upgrade(title.as_deref())?)),
        Command::Add { title, to: Some(phase), .. } => project.add_task(&phase, &title)?,
        Command::Add { title, to: None, tasks, files, verify, depends_on } => {
            let files = files.iter().flat_map(|list| split_list(list)).map(String::from).collect();
            project.add_phase(&NewPhase { title, tasks, files, verify, depends_on })?
        }
        Command::Approve { yes, since: Some(since), tests_changed } => {
            return super::branch::approve(project, &since, tests_changed.as_deref(), yes, out);
        }
        Command::Approve { yes, .. } => return super::approve::run(project, yes, out),
        Command::Reject { comment } => project.reject(&comment)?,
        Command::Start { id } => match (id.is_some(), super::pm::target(id)) {
            // A fix is under way from the moment that it is opened.
            (true, None) => return Ok(out.show(&project.status()?, super::status::text)),
            (_, id) => project.start(id.as_deref())?,
        },
        Command::Done { id, all, note, unchecked, tests_changed } => {
            let mut console = Console::new(project);
            return Ok(completed(
                out,
                &project.done(
                    &Finish { id: super::pm::target(id), all, note, unchecked, tests_changed },
                    &mut console,
                )?,
                &console,
            ));
        }
        Command::Verify { tests_changed } => {
            let mut console = Console::new(project);
            let completion = match tests_changed {
                Some(reason) => project.verify_changed_tests(&reason, &mut console)?,
                None => project.verify(&mut console)?,
            };
            return Ok(completed(out, &completion, &console));
        }
        Command::Block { question, phase } => project.block(&question, phase.as_deref())?,
        Command::Skip { id, reason } => project.skip(&id, &reason)?,
        Command::Close { abandon } => project.close(abandon.as_deref())?,
        Command::Use { id } => project.use_plan(&id)?,
    };
    Ok(out.receipt(&receipt))
}

/// Prints a new plan's receipt, after the line that scripts read its id from.
fn created(out: Out, receipt: &Receipt) -> Exit {
    out.show(receipt, |receipt| {
        format!("PLAN_ID={}\n{}", receipt.plan.as_deref().unwrap_or_default(), worded(receipt))
    })
}

fn completed(out: Out, completion: &Completion, console: &Console) -> Exit {
    out.show(completion, |completion| {
        let mut lines = Vec::new();
        for run in completion.checks.iter().filter(|run| !run.passed && !console.live && !completion.waiting)
        {
            lines.extend(run.tail.lines().map(|line| format!("  | {line}")));
            lines.extend(run.log.iter().map(|log| paint(DIM, format!("  All of the output is in {log}"))));
        }
        // This stands in for the agent's own test run, so it says as much as the last line of one.
        let counts = completion.checks.iter().filter(|run| run.passed && !console.live);
        lines.extend(
            counts.filter_map(|run| run.evidence.tests.as_ref()).map(|tests| format!("Tests: {tests}.")),
        );
        if let Some(run) = completion.checks.iter().find(|run| !run.changes.is_empty() && !completion.waiting)
        {
            lines.push("These changes were made to the tests:".into());
            lines.extend(run.shown_changes().iter().map(|line| format!("  | {line}")));
            lines.extend(run.passed.then(|| paint(BUSY, format!("The check {}.", run.result))));
        }
        lines.push(paint(
            if completion.passed {
                GOOD
            } else if completion.waiting {
                BUSY
            } else {
                BAD
            },
            &completion.receipt.message,
        ));
        lines.extend(completion.judgement.iter().filter(|_| completion.passed).map(verdict::text));
        lines.push(next(&completion.receipt.next));
        lines.join("\n")
    });
    if completion.passed { Exit::Success } else { Exit::No }
}
