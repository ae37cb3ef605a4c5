//! Every command as JSON: the one way in for the C ABI and Python.
//!
//! A new command is one entry in the table below. Its result is the value that the CLI prints for `--json`.

use camino::Utf8PathBuf;
use pace_core::config::Config;
use pace_core::event::{Event, Outcome};
use pace_core::ledger::{Entry, Record, Summary};
use pace_core::log::LogEntry;
use pace_core::ops::{Asked, Finish, NewPlan, Receipt};
use pace_core::overview::{Overview, PlanLine};
use pace_core::plan::{NewPhase, Plan};
use pace_core::rules::{RULES, Rule};
use pace_core::text::{Text, excerpt};
use pace_core::verdict::Judgement;
use pace_core::{Error, Result, approval};
use serde::Deserialize;

use crate::check::Watcher;
use crate::{Appended, CheckOptions, Completion, Initialized, PAYLOAD_LIMIT, Project, Resolved, env, hosts};

/// Makes the enum and its dispatch from one table, so that they cannot disagree.
/// An entry reads `Name { arguments } -> Result = expression;`.
macro_rules! requests {
    (|$project:ident, $watcher:ident| $(
        $(#[$doc:meta])*
        $name:ident { $($(#[$option:meta])* $field:ident: $type:ty),* $(,)? } -> $result:ty = $answer:expr;
    )*) => {
        /// One command and its arguments.
        #[derive(Debug, Deserialize)]
        #[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
        #[allow(missing_docs, reason = "a variant's comment covers its arguments")]
        pub enum Request {
            $($(#[$doc])* $name { $($(#[$option])* $field: $type),* },)*
        }

        impl Request {
            /// Carries the command out, and gives its result as JSON. Commands on text alone need no project.
            pub fn answer(self, project: Option<&Project>, $watcher: &mut dyn Watcher) -> Result<String> {
                let $project = project.ok_or_else(no_project);
                let json = match self {
                    $(Self::$name { $($field),* } => serde_json::to_string::<$result>(&$answer),)*
                };
                Ok(json.expect("pace's results have only string keys"))
            }
        }
    };
}

requests! { |project, watcher|
    /// Reads a plan from its text. Needs no project.
    ParsePlan { text: String } -> Plan = Plan::parse(&Text::decode(text.as_bytes())?.content);
    /// Judges a plan by its text alone. Needs no project.
    CheckText { text: String } -> Judgement = Judgement::of_text(&Text::decode(text.as_bytes())?.content, None)?;
    /// Every rule. Needs no project.
    Rules {} -> &[&Rule] = RULES;
    /// The rule with this name. Needs no project.
    Explain { rule: String } -> &Rule = Rule::named(&rule)?;
    /// The event that a host's raw payload stands for, if pace has a use for it. Needs no project.
    ReadPayload { payload: String, host: Option<String> } -> Option<Event> =
        hosts::receive(payload.as_bytes(), host.as_deref(), &env::var).map_err(|lost| lost.error)?.event;

    /// Answers one event of an agent's session.
    Handle { event: Event } -> Outcome = project?.handle(&event)?;

    /// Turns the rules on in the directory. `verify` sets the project's check.
    Init { verify: Option<String>, #[serde(default)] dry_run: bool } -> Initialized =
        project?.init(verify.as_deref(), dry_run)?;
    /// Every setting as it applies here.
    Settings {} -> Config = project?.settings()?;
    /// Sets one setting. A rule's level is `rules.NAME`.
    Set { key: String, value: String } -> Config = project?.set(&key, &value)?;
    /// Makes an unapproved plan of any Markdown plan.
    Import { file: Utf8PathBuf } -> Receipt = project?.import(&file)?;

    /// Makes a plan.
    New { plan: NewPlan } -> Receipt = project?.new_plan(&plan)?;
    /// Opens a fix: small work that needs no plan and no approval.
    Fix { title: String } -> Receipt = project?.fix(&title)?;
    /// Turns the open fix into a plan.
    Upgrade { title: Option<String> } -> Receipt = project?.upgrade(title.as_deref())?;
    /// Adds a phase.
    AddPhase { phase: NewPhase } -> Receipt = project?.add_phase(&phase)?;
    /// Adds a task to a phase.
    AddTask { phase: String, text: String } -> Receipt = project?.add_task(&phase, &text)?;
    /// Starts a phase or task; with no id, the next that is ready.
    Start { id: Option<String> } -> Receipt = project?.start(id.as_deref())?;
    /// Runs the check, and completes the fix or phase if it passes; or ticks a task.
    Done { id: Option<String>, #[serde(default)] all: bool, note: Option<String>, unchecked: Option<String> }
        -> Completion = project?.done(&Finish { id, all, note, unchecked }, watcher)?;
    /// Runs each check that has not passed on the tree as it is.
    Verify {} -> Completion = project?.verify(watcher)?;
    /// Blocks a phase on a question; with no id, the one in hand.
    Block { question: String, id: Option<String> } -> Receipt = project?.block(&question, id.as_deref())?;
    /// Sets a phase or task aside.
    Skip { id: String, reason: String } -> Receipt = project?.skip(&id, &reason)?;
    /// Switches to another plan.
    Use { id: String } -> Receipt = project?.use_plan(&id)?;
    /// Archives the plan. One that is not complete needs `abandon`, a reason, and a person's approval.
    Close { abandon: Option<String> } -> Receipt = project?.close(abandon.as_deref())?;

    /// What waits for a person's approval.
    PendingApproval {} -> approval::Request = project?.pending_approval()?;
    /// Asks for approval, as an agent does. This records none.
    RequestApproval {} -> Asked = project?.request_approval()?;
    /// Records that a person, having seen `request`, agreed to it; without one, to all that is pending.
    Approve { request: Option<approval::Request> } -> Receipt = {
        let project = project?;
        project.approve(&request.map_or_else(|| project.pending_approval(), Ok)?)?
    };
    /// An approval request in the words that a person is shown. Needs no project.
    Describe { request: approval::Request } -> String = request.to_string();

    /// Where the work stands.
    Status {} -> Overview = project?.status()?;
    /// The open plans, and the closed ones too if `all`.
    List { #[serde(default)] all: bool } -> Vec<PlanLine> = project?.list(all)?;
    /// The latest refusals, holds, warnings, fixes and failures, oldest first.
    Log { count: usize } -> Vec<LogEntry> = project?.log(count)?;

    /// Gives the verdict, and writes nothing.
    CheckComplete {
        file: Option<Utf8PathBuf>, #[serde(default)] run: bool, #[serde(default)] all: bool, since: Option<String>,
    } -> Judgement = project?.check_complete(&CheckOptions { file, run, all, since }, watcher)?;
    /// The plan that commands here act on, if there is one.
    ResolvePlanDir {} -> Option<Resolved> = project?.resolve_plan_dir()?;
    /// Appends an event to the plan's ledger.
    LedgerAppend {
        event: String, summary: String,
        #[serde(default)] agent: String, #[serde(default)] phase: String, #[serde(default)] files: Vec<String>,
    } -> Appended = project?.ledger_append(Entry { agent, phase, event, summary, files, proof: None })?;
    /// The state of the plan's run.
    LedgerSummary {} -> Summary = project?.ledger_summary()?;
    /// The plan's latest events, oldest first.
    LedgerShow { count: usize } -> Vec<Record> = project?.ledger(count)?;
}

fn no_project() -> Error {
    Error::usage("this command needs a project", "Open one, and pass it.")
}

impl Request {
    /// Reads a request such as `{"command": "start", "id": "1"}`.
    pub fn from_json(json: &str) -> Result<Self> {
        if json.len() > PAYLOAD_LIMIT {
            let cause = format!("the request is larger than {} MB", PAYLOAD_LIMIT >> 20);
            return Err(Error::invalid(cause, "Leave out the content of the files that a tool writes."));
        }
        serde_json::from_str(json).map_err(|error| {
            let cause = format!("the request cannot be read: {}", excerpt(&error.to_string(), 300));
            Error::usage(cause, "Compare it with request.schema.json.")
        })
    }
}
