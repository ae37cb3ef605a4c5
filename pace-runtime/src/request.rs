//! Every command as JSON: the one way in for the C ABI and Python.
//!
//! A new command is one entry in the table below. Its result is the value that the CLI prints for `--json`, and
//! its type derives `JsonSchema` under the feature `schema`. `tests/run regenerate` then rewrites the schemas
//! and the Python classes and methods.

use jiff::SignedDuration;
use pace_adapter::{Object, tools};
use pace_core::base::text::{Text, excerpt};
use pace_core::briefing::doctrine::Doctrine;
use pace_core::briefing::recap::Recap;
use pace_core::briefing::vault::Related;
use pace_core::commands::branch::settings::BranchRequest;
use pace_core::commands::decide::{Decided, NewDecision};
use pace_core::commands::import::{Import, Imported};
use pace_core::commands::notes::{Note, NoteKind};
use pace_core::commands::overview::{Overview, PlanLine};
use pace_core::commands::report::{Report, ReportFormat};
use pace_core::commands::roster::Holding;
use pace_core::commands::{Asked, Finish, NewPlan, Queue, Receipt, Swept};
use pace_core::config::Config;
use pace_core::decisions::recall::Answer;
use pace_core::event::{Event, Outcome, Tool};
use pace_core::hooks::gate::GateAnswer;
use pace_core::hooks::rules::{RULES, Rule};
use pace_core::layouts::controls::attestation::Attestation;
use pace_core::plan::{NewPhase, Plan, Template};
use pace_core::records::ledger::{Entry, Record, Summary};
use pace_core::records::log::LogEntry;
use pace_core::verdict::{Judgement, approval};
use pace_core::{Error, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Project;
use crate::api::{Appended, Attest, CheckOptions, Completion, Initialized, Resolved, Setup, SweepOptions};
use crate::hook::PAYLOAD_LIMIT;
use crate::hosts;
use crate::sys::env;
use crate::sys::process::Watcher;

/// Makes the enum, its dispatch and the list of result schemas from one table, so that they cannot disagree.
/// An entry reads `Name { arguments } -> Result = expression;`.
macro_rules! requests {
    (|$project:ident, $watcher:ident| $(
        $(#[$doc:meta])*
        $name:ident { $($(#[$option:meta])* $field:ident: $type:ty),* $(,)? } -> $result:ty = $answer:expr;
    )*) => {
        /// One command and its arguments.
        #[derive(Debug, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

            /// The schema of each command's result, in the order of the variants.
            #[cfg(feature = "schema")]
            pub fn results(generator: &mut schemars::SchemaGenerator) -> Vec<schemars::Schema> {
                vec![$(generator.subschema_for::<$result>()),*]
            }
        }
    };
}

requests! { |project, watcher|
    /// Reads a plan from its text. Needs no project.
    ParsePlan { text: String } -> Plan = pace_core::plan::Document::of_text(&Text::decode(text.as_bytes())?.content).plan();
    /// Judges a plan by its text alone. Needs no project.
    CheckText { text: String } -> Judgement = Judgement::of_text(&Text::decode(text.as_bytes())?.content, None)?;
    /// Lists the rules. Needs no project.
    Rules {} -> &[&Rule] = RULES;
    /// Explains the rule that a refusal named. Needs no project.
    Explain { rule: String } -> &Rule = Rule::named(&rule)?;

    /// Gives the event that a host's raw payload stands for, if pace has a use for it. Needs no project.
    ReadPayload { payload: String, host: Option<String> } -> Option<Event> =
        hosts::receive(payload.as_bytes(), host.as_deref(), &env::var).map_err(|lost| lost.error)?.event;
    /// Tells what a tool call does, where its name and input make that plain. Needs no project.
    ReadTool { name: String, input: Map<String, Value> } -> Tool = {
        let input = Value::Object(input).to_string();
        Object::parse(&input).map_or(Tool::Other, |input| tools::unfamiliar(&name, &input))
    };
    /// Tells which files a patch writes. Needs no project.
    ReadPatch { patch: String } -> Tool = tools::patch(&patch);
    /// Answers one event of an agent's session.
    Handle { event: Event } -> Outcome = project?.handle(&event)?;

    /// Turns the rules on in the directory.
    Init {
        /// The project's check. By default, the one that its manifest suggests.
        verify: Option<String>,
        /// Change nothing.
        #[serde(default)] dry_run: bool,
        /// Where new work is written.
        layout: Option<pace_core::config::NewLayout>,
        /// The language of new artifacts.
        language: Option<pace_core::config::Language>,
    } -> Initialized = project?.init(&Setup { verify, layout, language, dry_run })?;
    /// Imports the project's pm store, and takes the hooks of pace's predecessors out of the project's settings.
    Migrate { #[serde(default)] dry_run: bool } -> crate::install::Migrated =
        project?.migrate(crate::install::Options { dry_run, ..Default::default() })?;
    /// Gives every setting as it applies here.
    Settings {} -> Config = project?.settings()?;
    /// Sets one setting. A rule's level is `rules.NAME`.
    Set { key: String, value: String } -> Config = project?.set(&key, &value)?;
    /// Brings in a pm store or a Markdown plan, unapproved; with no file, the one that the project has.
    Import { file: Option<String>, text: Option<String>, spec: Option<String>, #[serde(default)] dry_run: bool } -> Imported =
        project?.import(&Import { file: file.map(Into::into), text, spec: spec.map(Into::into), dry_run })?;
    /// Attests the plan, or shows or clears its attestation.
    Attest { #[serde(default)] action: Attest } -> Attestation = project?.attest(action)?;
    /// Puts a stop to the gate of a gated plan. One that is `repeated` follows a held stop, and passes.
    Gate { #[serde(default)] repeated: bool } -> GateAnswer = project?.gate(repeated)?;

    /// Makes a plan, for work that is more than a small fix.
    New {
        title: String,
        /// What it is for, in a sentence.
        goal: Option<String>,
        /// Its phases. With none, it gets the template's.
        #[serde(default)] phases: Vec<NewPhase>,
        #[serde(default)] template: Template,
        /// How far it runs by itself. The project's own mode is a floor.
        #[serde(default)] mode: pace_core::layouts::controls::Mode,
    } -> Receipt = project?.new_plan(&NewPlan { title, goal, phases, template, mode })?;
    /// Opens a fix: small work that needs no plan and no approval.
    Fix { title: String } -> Receipt = project?.fix(&title)?;
    /// Turns the open fix into a plan.
    Upgrade { title: Option<String> } -> Receipt = project?.upgrade(title.as_deref())?;
    /// Adds a phase to the plan.
    AddPhase { phase: NewPhase } -> Receipt = project?.add_phase(&phase)?;
    /// Adds a task to the phase with the id `phase`.
    AddTask { phase: String, text: String } -> Receipt = project?.add_task(&phase, &text)?;
    /// Starts a phase such as "2" or a task such as "2.1"; with no id, the next that is ready.
    Start { id: Option<String> } -> Receipt = project?.start(id.as_deref())?;
    /// Runs the check, and completes the fix or phase if it passes; or ticks a task.
    Done {
        /// A phase such as "2", or a task such as "2.1". By default, the work in hand.
        id: Option<String>,
        /// Tick the phase's open tasks too.
        #[serde(default)] all: bool,
        /// A line for the journal.
        note: Option<String>,
        /// Why a check that was already failing is left out. A person has to approve that.
        unchecked: Option<String>,
        /// Why the tests as they stood are meant to fail. A person has to approve that.
        tests_changed: Option<String>,
    } -> Completion = project?.done(&Finish { id, all, note, unchecked, tests_changed }, watcher)?;
    /// Runs each check that has not passed on the tree as it is.
    Verify {
        /// Why the tests as they stood are meant to fail. A person has to approve that.
        tests_changed: Option<String>,
    } -> Completion = match tests_changed {
        Some(reason) => project?.verify_changed_tests(&reason, watcher)?,
        None => project?.verify(watcher)?,
    };
    /// Blocks a phase on a question for the person; with no id, the one in hand.
    Block { question: String, id: Option<String> } -> Receipt = project?.block(&question, id.as_deref())?;
    /// Sets a phase or task aside. For a phase, a person has to approve that.
    Skip { id: String, reason: String } -> Receipt = project?.skip(&id, &reason)?;
    /// Switches to the plan with this id.
    Use { id: String } -> Receipt = project?.use_plan(&id)?;
    /// Archives the plan. One that is not complete needs `abandon`, a reason, and a person's approval.
    Close { abandon: Option<String> } -> Receipt = project?.close(abandon.as_deref())?;

    /// Lists the phases that are ready, and what the others wait for.
    Next {} -> Queue = project?.next()?;
    /// Starts the first phase that is ready, and holds it against other agents.
    Claim {
        /// The name to hold it under. By default, the session holds it.
        agent: Option<String>,
        /// How many seconds the claim outlasts its owner's last activity. By default, 1800.
        lease_seconds: Option<u32>,
    } -> Queue = named(project?, agent)?.claim(lease_seconds.map(|n| SignedDuration::from_secs(n.into())))?;
    /// Lets go of the claims of `agent`, or else of the session, and gives the ids of their phases.
    Release { agent: Option<String> } -> Vec<String> = named(project?, agent)?.release()?;
    /// Tells which agent is on which fix or phase.
    Roster {} -> Vec<Holding> = project?.roster()?;
    /// Parks idle work, frees dead claims and archives complete plans. Marks nothing done.
    Sweep {
        /// Take all work for idle.
        #[serde(default)] force: bool,
        /// Change nothing.
        #[serde(default)] dry_run: bool,
    } -> Vec<Swept> = project?.sweep(SweepOptions { force, dry_run })?;

    /// Gives what waits for a person's approval.
    PendingApproval {} -> approval::Request = project?.pending_approval()?;
    /// Asks for approval, as an agent does. This records none.
    RequestApproval {} -> Asked = project?.request_approval()?;
    /// Records that a person, having seen `request`, agreed to it; without one, to all that is pending. Never give an
    /// agent a tool that calls this.
    Approve { request: Option<approval::Request> } -> Receipt = {
        let project = project?;
        project.approve(&request.map_or_else(|| project.pending_approval(), Ok)?)?
    };
    /// Records a person's no to what waits for approval. The agent is given `comment`.
    Reject { #[serde(default)] comment: String } -> Receipt = project?.reject(&comment)?;
    /// Has the hooks let everything pass in this checkout for `seconds`, or for an hour. Never give an agent a tool
    /// that calls this.
    Pause { seconds: Option<u32> } -> Receipt = project?.pause(seconds.map(|n| SignedDuration::from_secs(n.into())))?;
    /// Ends a pause.
    Resume {} -> Receipt = project?.resume()?;
    /// Gives the branch's changes to settings and tests that wait for a person. It runs the project's checks.
    PendingOnBranch {
        /// The revision that the branch started from. By default, pace finds it.
        #[serde(default)] since: String,
    } -> BranchRequest = project?.pending_on_branch(&since, watcher)?;
    /// Records that a person, having seen `request`, agreed to it. Never give an agent a tool that calls this.
    ApproveBranch {
        request: BranchRequest,
        /// Why the tests changed.
        reason: Option<String>,
    } -> Receipt = project?.approve_branch(&request, reason.as_deref())?;
    /// Puts an approval request in the words that a person is shown. Needs no project.
    Describe { request: approval::Request } -> String = request.to_string();

    /// Records a decision that a later session would otherwise get wrong.
    Decide {
        /// A short name for its subject.
        id: String,
        /// What was decided.
        statement: String,
        /// Why.
        #[serde(default)] reasoning: String,
        /// What to do because of it.
        #[serde(default)] action: String,
        /// Patterns of the paths that it concerns.
        #[serde(default)] paths: Vec<String>,
        /// The ids of the decisions that it replaces.
        #[serde(default)] supersedes: Vec<String>,
    } -> Decided = project?.decide(&NewDecision { id, statement, reasoning, action, paths, supersedes })?;
    /// Retires a decision, so that it is never recalled again.
    Retire { id: String, reason: String } -> Decided = project?.retire(&id, &reason)?;
    /// Searches the decisions by words or by path; with no words, gives the newest. For a path or `path:line`, also
    /// gives the work that changed it.
    Why { #[serde(default)] words: String, limit: Option<usize> } -> Answer = project?.why(&words, limit)?;
    /// Writes down progress, a finding, an error or a correction.
    Note {
        text: String,
        #[serde(default)] kind: NoteKind,
        /// What was done about it, or is to be.
        resolution: Option<String>,
    } -> Receipt = project?.note(&Note { kind, text, resolution })?;
    /// Gives the goal, where the work stands, what was learned and done, and what is next.
    Recap {} -> Recap = project?.recap()?;
    /// Gives one guide to method.
    Doctrine { name: String } -> Doctrine = project?.doctrine(&name)?;
    /// Lists the guides to method.
    Doctrines {} -> Vec<Doctrine> = project?.doctrines()?;
    /// Gives the notes on this project in the user's Obsidian vault.
    RelatedNotes {} -> Related = project?.related_notes()?;

    /// Shows where the work stands, and what comes next.
    Status {} -> Overview = project?.status()?;
    /// Lists the open plans, and the closed ones too if `all`.
    List { #[serde(default)] all: bool } -> Vec<PlanLine> = project?.list(all)?;
    /// Gives an account of the branch, or of the plan: phases, fixes, checks, approvals, files, decisions and events.
    Report {
        /// The revision that the branch started from. By default, pace finds it.
        since: Option<String>,
    } -> Report = project?.report(since.as_deref())?;
    /// Gives the report as Markdown for a pull request, or as one HTML page.
    RenderReport { #[serde(default)] format: ReportFormat, since: Option<String> } -> String =
        project?.report(since.as_deref())?.render(format);
    /// Gives the latest events of all plans and fixes, with the refusals, holds, warnings and failures, oldest first.
    Log {
        #[serde(default = "twenty")] count: usize,
        /// A date, `today`, `yesterday`, or a time ago such as `3d`.
        since: Option<String>,
    } -> Vec<LogEntry> = project?.log(count, since.as_deref())?.0;
    /// Counts the work done, the checks that failed, the cheats stopped and the refusals.
    LogTotals { since: Option<String> } -> pace_core::commands::history::log::Totals = project?.log(0, since.as_deref())?.1;

    /// Says whether the plan is complete, and what is left. Writes nothing.
    CheckComplete {
        /// Judge this plan file, or the plan in this directory.
        file: Option<String>,
        /// Run the checks, and trust no recorded result.
        #[serde(default)] run: bool,
        /// Judge every open plan.
        #[serde(default)] all: bool,
        /// Judge the branch since the merge base with this revision. If it is empty, pace finds the base.
        since: Option<String>,
        /// With `since` and `run`: accept, for this reason and this once, that the tests as they stood fail.
        tests_changed: Option<String>,
        /// With `since`: run the checks of its phases that have not passed on the files as they are.
        #[serde(default)] git_hook: bool,
    } -> Judgement = {
        let options = CheckOptions { file: file.map(Into::into), run, all, since, tests_changed, git_hook };
        project?.check_complete(&options, watcher)?
    };
    /// Gives the plan that commands here act on, if there is one.
    ResolvePlanDir {} -> Option<Resolved> = project?.resolve_plan_dir()?;
    /// Appends an event to the plan's ledger.
    LedgerAppend {
        /// progress, phase_complete, error, gate_block, attest or note.
        event: String,
        /// What happened.
        summary: String,
        /// Whose ledger it goes to. By default, `main`.
        #[serde(default)] agent: String,
        /// The phase that it concerns.
        #[serde(default)] phase: String,
        /// The files that it concerns.
        #[serde(default)] files: Vec<String>,
    } -> Appended = project?.ledger_append(Entry { agent, phase, event, summary, files, proof: None })?;
    /// Gives the state of the plan's run.
    LedgerSummary {} -> Summary = project?.ledger_summary()?;
    /// Gives the plan's latest events, oldest first.
    LedgerShow { #[serde(default = "twenty")] count: usize } -> Vec<Record> = project?.ledger(count)?;
}

fn twenty() -> usize {
    20
}

fn named(project: &Project, agent: Option<String>) -> Result<Project> {
    agent.map_or_else(|| Ok(project.clone()), |name| project.clone().with_agent(&name))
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
            Error::usage(cause, "Check the names and types of its arguments. An id is a string.")
        })
    }
}
