//! What pace remembers of one session between events. Losing it costs a repeated brief, never a verdict.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::text::{hash32, slashed};
use crate::event::Delivery;
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::LoadedPlan;
use crate::verdict::approval::Request;

/// One session's state.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// The plan that it is bound to.
    pub plan: Option<String>,
    /// The phase that it last started or edited for.
    pub phase: Option<String>,
    /// It began as a new conversation, so other sessions' work is not its lost thread.
    pub fresh: bool,
    /// The turn under way.
    pub turn: Turn,
    /// What the nudges count.
    pub activity: crate::state::activity::Activity,
    /// The progress that it last saw in its plan.
    pub seen: Option<Seen>,
    /// What the host's dialog is showing.
    pub asked: Option<Dialog>,
    /// The files that its ended work changed, which it may go back to with no new command. `None` until some has ended.
    pub worked_on: Option<BTreeSet<Utf8PathBuf>>,
    /// How many of the pace commands in its running call have another after them, which makes their hints stale.
    pub hints_to_skip: usize,
    /// A plan in the host's plan dialog, which may be accepted without any event.
    pub proposal: Option<String>,
    /// What each context has been told: the main agent's under `""`, a subagent's under its id.
    pub told: BTreeMap<String, ContextState>,
    /// The marks of the latest tool events, to count each once.
    pub calls: Vec<u32>,
    /// The latest other event, for the same purpose.
    pub last: Option<(Delivery, Timestamp)>,
    /// The ids of the background tasks that were running at its last stop.
    pub tasks: Vec<String>,
    /// Those of them that an earlier turn left running.
    pub old_tasks: Vec<String>,
    /// The roots of other projects that it has worked in.
    pub elsewhere: BTreeSet<Utf8PathBuf>,
    /// The name of its host.
    pub host: String,
    /// The first two names that it has worked under.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// The records of its fixes that have changed since it last committed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unstaged: Vec<Utf8PathBuf>,
}

impl Session {
    /// The name by which a person can tell it, given its `id`: the one that it works under, or else its host and the end
    /// of its id, since ids that begin with the time begin alike.
    pub fn name(&self, id: &str) -> String {
        const SHORT: usize = 12;
        match (&self.names[..], id.strip_prefix("agent-")) {
            ([only], _) => only.clone(),
            (_, Some(name)) => name.into(),
            _ if id.len() <= SHORT => id.into(),
            _ => {
                let host = if self.host.is_empty() { "agent" } else { &self.host };
                format!("{host} {}", &id[id.floor_char_boundary(id.len() - 4)..])
            }
        }
    }
}

/// A request for approval in the host's dialog.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    /// The tool call that it is about.
    pub call: Option<String>,
    /// What it shows.
    pub request: Request,
    /// The subagent that made the call; empty for the main agent.
    #[serde(default)]
    pub subagent: String,
    /// How far the call has got.
    #[serde(default)]
    pub stage: DialogStage,
}

/// How far the call behind a dialog has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DialogStage {
    /// The person has been asked.
    #[default]
    Shown,
    /// Its `pace approve` has run, so they said yes.
    Ran,
    /// The agent has gone on to another command with no word of this one's end, so they said no.
    Declined,
}

/// What happened since the person's last message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// The command that runs now makes a commit.
    pub is_committing: bool,
    /// The records that pace has staged for that commit.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub staged: BTreeSet<Utf8PathBuf>,
    /// It started a phase or edited for one.
    pub phase_work: bool,
    /// How many edits it made, for any work.
    pub edits: usize,
    /// It may have changed the plan itself.
    pub touched_plan: bool,
    /// It had git move the checkout, and the plan has not been looked at since.
    pub moved_git: bool,
    /// It completed a phase, so its next edit starts the next one that is ready.
    pub completed_phase: bool,
    /// The marks of the checks that have passed since it last wrote anything.
    pub passed: BTreeSet<u32>,
    /// What the tests as they stood had against its last check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weakened: Option<String>,

    /// What its closed fixes changed of the kinds that count, and the edits of all its fixes.
    pub fix_spend: EditTally,
    /// When pace first heard of it.
    pub began: Option<Timestamp>,
    /// That was in the middle of it, so pace did not see all that it did.
    pub is_partial: bool,
    /// When its agent last stopped to wait for a background task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_since: Option<Timestamp>,
    /// It has written files, or run a command that may have.
    pub wrote: bool,
    /// It has done so since pace last looked at the tree for it.
    pub has_unseen_writes: bool,
    /// The files that a file tool was about to write, and has not been heard to.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unwritten: BTreeSet<Utf8PathBuf>,
    /// The checkouts of the project in which it may have written.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub checkouts: BTreeSet<Utf8PathBuf>,
    /// Those of them whose commits it may have taken into another, with no check having passed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub merged_unchecked: BTreeSet<Utf8PathBuf>,
    /// The marks of the checkouts whose tree pace has looked at during it.
    pub baselines: BTreeSet<u32>,
    /// The id of the plan and a hash of its text, from just before git moved the checkout.
    pub plan_before_git: Option<(String, u32)>,
    /// The stops that were held.
    pub holds: Holds,
}

/// The count of held stops, which bounds them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holds {
    /// All in this turn.
    pub total: u32,
    /// Those in a row with no progress between.
    pub stalled: u32,
    /// The mark of the progress at the last one.
    pub progress: u32,
    /// The rules that have held.
    pub rules: BTreeSet<String>,
    /// No tool has run since the last one, so a prompt now is the host's echo of it.
    pub echo_due: bool,
}

/// The files and edits that a piece of work has used.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Spend"))]
#[serde(default)]
pub struct EditTally {
    /// The files, from the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::base::schema::Path>"))]
    pub files: BTreeSet<Utf8PathBuf>,
    /// The tool calls that changed them.
    pub edits: usize,
    /// The lines that they changed, at most. Only a fix counts these.
    pub lines: usize,
}

impl EditTally {
    /// Enough to name what changed, and few enough to keep a hook quick.
    const MOST_FILES: usize = 100;

    /// Counts one edit of `paths`.
    pub fn add(&mut self, paths: &[&Utf8Path]) {
        self.edits += usize::from(!paths.is_empty());
        self.include(paths.iter().copied());
    }

    /// Adds `paths` to the files, while there is room.
    pub(crate) fn include<'a>(&mut self, paths: impl Iterator<Item = &'a Utf8Path>) {
        for path in paths {
            if self.files.len() >= Self::MOST_FILES {
                break;
            }
            self.files.insert(path.into());
        }
    }

    /// The files, as the ledger lists them.
    pub fn names(&self) -> Vec<String> {
        self.files.iter().map(|path| slashed(path)).collect()
    }
}

/// How far a plan had got.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// The plan's id.
    pub plan: String,
    /// The marks of its complete phases.
    pub complete: BTreeSet<u32>,
    /// How many tasks were ticked.
    pub ticked: usize,
    /// Where git stood.
    pub git: u64,
}

impl Seen {
    /// How far `loaded` has got.
    pub fn of(loaded: &LoadedPlan, git: u64) -> Self {
        let plan = &loaded.plan;
        let tasks = plan.phases.iter().flat_map(|phase| &phase.tasks).chain(&plan.tasks);
        Self {
            plan: loaded.location.id.clone(),
            complete: plan
                .phases
                .iter()
                .filter(|phase| phase.status == Status::Complete)
                .map(Self::mark)
                .collect(),
            ticked: tasks.filter(|task| task.status == Status::Complete).count(),
            git,
        }
    }

    /// How `complete` knows a phase.
    pub fn mark(phase: &Phase) -> u32 {
        hash32(&phase.title)
    }
}

/// What one context knows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContextState {
    /// By topic, the mark of what it was last told.
    pub known: BTreeMap<String, u32>,
    /// What waits for an event whose answer the model will see.
    pub pending_text: Vec<String>,
}
