//! The append-only record of a plan: one JSON line an event, one file an agent.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::text::{one_line, quoted};
use crate::records::proof::Proof;
use crate::{Error, Result};

/// The agent that writes when none is named.
pub const MAIN_AGENT: &str = "main";
/// The ledger of approvals and evidence. They are kept apart so that a hook never reads the long ones.
pub const PROOF_AGENT: &str = "pace";
/// The event of a phase's addition to its plan.
pub const PHASE_ADDED: &str = "phase_added";
/// The event of its start.
pub const PHASE_START: &str = "phase_start";
/// The event of its waiting on a question.
pub const PHASE_BLOCKED: &str = "phase_blocked";
/// The event of its going back to pending.
pub const PHASE_PARKED: &str = "phase_parked";
/// The event of its being skipped.
pub const PHASE_SKIPPED: &str = "phase_skipped";
/// The event of its completion.
pub const PHASE_COMPLETE: &str = "phase_complete";
/// The event of a plan's making.
pub const PLAN_CREATED: &str = "plan_created";
/// The event of its closing.
pub const PLAN_CLOSED: &str = "plan_closed";
/// The events that change a phase's status.
pub(crate) const PHASE_MOVES: [&str; 5] =
    [PHASE_START, PHASE_BLOCKED, PHASE_PARKED, PHASE_SKIPPED, PHASE_COMPLETE];
/// The events that `pace ledger append` takes.
pub(crate) const OPEN_EVENTS: [&str; 6] =
    ["progress", PHASE_COMPLETE, "error", "gate_block", "attest", "note"];
/// The longest summary, in characters.
pub(crate) const SUMMARY_LIMIT: usize = 2000;

/// An event, before the ledger numbers and dates it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Entry {
    /// Who it is about, and so which file it goes to.
    pub agent: String,
    /// The phase's id, or nothing.
    pub phase: String,
    /// What sort of event it is.
    pub event: String,
    /// What happened, on one line.
    pub summary: String,
    /// The files concerned.
    pub files: Vec<String>,
    /// The approval or evidence that it carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
}

impl Entry {
    /// Checks an event that comes from outside pace, which may be no approval or evidence.
    pub fn admitted(mut self) -> Result<Self> {
        if !OPEN_EVENTS.contains(&self.event.as_str()) || self.proof.is_some() {
            let cause = format!("{} is not an event that can be appended", quoted(&self.event));
            return Err(Error::usage(cause, format!("Use one of: {}.", OPEN_EVENTS.join(", "))));
        }
        self.summary = one_line(&self.summary);
        let length = self.summary.chars().count();
        if length > SUMMARY_LIMIT {
            let cause = format!("the summary has {length} characters, and the limit is {SUMMARY_LIMIT}");
            return Err(Error::usage(cause, "Shorten it, and put the detail in the findings file."));
        }
        self.agent = agent_name(&self.agent)?;
        Ok(self)
    }
}

/// `name` as it may stand in a ledger's file name.
pub(crate) fn agent_name(name: &str) -> Result<String> {
    let kept: String =
        name.chars().filter(|&c| c.is_alphanumeric() || c == '_' || c == '-').take(60).collect();
    if kept.eq_ignore_ascii_case(PROOF_AGENT) {
        return Err(Error::usage("the agent name `pace` is pace's own", "Choose another with --agent."));
    }
    Ok(if kept.is_empty() { MAIN_AGENT.into() } else { kept })
}

/// One line of a ledger.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Record {
    /// Rises across all of a plan's ledgers. It may repeat after a merge.
    pub tick: u64,
    /// When, to the second.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub ts: Timestamp,
    /// The agent behind an event in the main ledger, as a person is shown it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// What.
    #[serde(flatten)]
    pub entry: Entry,
}

impl Record {
    /// The name of its agent.
    pub fn agent(&self) -> &str {
        self.by.as_ref().unwrap_or(&self.entry.agent)
    }
}

/// The lines of a ledger that read as `T`. A line cut off by a crash or left by a merge is passed over.
pub fn lines<'a, T: Deserialize<'a>>(ledger: &'a [u8]) -> impl DoubleEndedIterator<Item = T> {
    let ledger = ledger.strip_prefix("\u{feff}".as_bytes()).unwrap_or(ledger);
    ledger
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .filter(|line| !line.is_empty())
        .filter_map(|line| serde_json::from_slice(line).ok())
}

/// The first line, counted from 1, that is neither blank nor an event.
pub fn first_unreadable(ledger: &[u8]) -> Option<usize> {
    let is_unread = |line: &[u8]| !line.trim_ascii().is_empty() && lines::<Record>(line).next().is_none();
    ledger.split(|&byte| byte == b'\n').position(is_unread).map(|at| at + 1)
}

/// Those of the [`lines`] that hold `word`, found without reading the others.
pub(crate) fn lines_with<'a, T: Deserialize<'a>>(ledger: &'a [u8], word: &'a str) -> impl Iterator<Item = T> {
    let mut rest = ledger;
    let next = move || {
        let at = memchr::memmem::find(rest, word.as_bytes()).filter(|_| !word.is_empty())?;
        let start = memchr::memrchr2(b'\n', b'\r', &rest[..at]).map_or(0, |end| end + 1);
        let end = memchr::memchr2(b'\n', b'\r', &rest[at..]).map_or(rest.len(), |length| at + length + 1);
        Some(&rest.split_off(..end)?[start..])
    };
    std::iter::from_fn(next).flat_map(lines)
}

/// The lines of `new` that `old` lacks, in whatever order a merge has left them.
pub fn lines_beyond(new: &[u8], old: &[u8]) -> Vec<u8> {
    let split = |ledger| <[u8]>::split(ledger, |&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let known: std::collections::HashSet<_> = split(old).collect();
    split(new).filter(|line| !known.contains(line)).collect::<Vec<_>>().join(&b'\n')
}

/// The highest tick in a ledger, or in the part of it given.
pub fn highest_tick(ledger: &[u8]) -> u64 {
    #[derive(Deserialize)]
    struct Tick {
        tick: u64,
    }
    lines::<Tick>(ledger).map(|line| line.tick).max().unwrap_or(0)
}

/// The state of a run. It has no times or free text, so it stays the same while nothing happens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Summary {
    /// Events in all ledgers.
    pub entries: usize,
    /// Complete phases.
    pub complete: usize,
    /// All phases.
    pub total: usize,
    /// The heading of the first phase in progress.
    pub in_progress: Option<String>,
    /// Each agent's last event, in the order of their names.
    pub agents: std::collections::BTreeMap<String, String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "=== RUN LEDGER ===\nentries: {}", self.entries)?;
        writeln!(f, "phases: {}/{} complete", self.complete, self.total)?;
        writeln!(f, "in_progress: {}", self.in_progress.as_deref().unwrap_or("none"))?;
        for (agent, event) in &self.agents {
            writeln!(f, "agent {}: {}", one_line(agent), one_line(event))?;
        }
        write!(f, "==================")
    }
}

/// The ledger event of a stop that was let go with work unfinished.
pub(crate) const LET_GO: &str = "let_go";
