//! Approvals and evidence: the ledger events that a verdict rests on. They are matched by hash, never by
//! order, so a merge cannot confuse them.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use crate::ledger;
use crate::plan::Verdict;

/// What a ledger event proves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// A person agreed to something.
    Approval(Approval),
    /// A check ran.
    Evidence(Evidence),
    /// A phase was completed without its check, which counts once a person agrees.
    Unchecked {
        /// The hash of the phase's scope.
        scope: String,
        /// Why the check was left out.
        reason: String,
    },
    /// A phase was finished or dropped, and may leave the plan.
    Finished {
        /// The hash that names the phase.
        subject: String,
    },
    /// The plan was closed.
    Closed(Closing),
}

/// What a person may be asked to agree to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// Doing a phase, with its title and check.
    Scope,
    /// Leaving a phase undone.
    Skip,
    /// Completing a phase without its check.
    Unchecked,
    /// Taking an approved phase out of the plan.
    Removal,
    /// Closing the plan unfinished.
    Abandon,
}

/// A person's agreement to one matter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Approval {
    /// What was agreed.
    pub matter: Matter,
    /// The hash that names the phase, whatever its number.
    pub subject: String,
    /// The hash of its title and check.
    pub scope: String,
    /// The hash of those and its files.
    pub reach: String,
    /// Its title then.
    pub title: String,
    /// Its own check then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify: Option<String>,
    /// How the person agreed.
    pub by: Channel,
    /// The name that git knew them by in that checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
}

/// The way by which an approval came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// The person's own terminal.
    Terminal,
    /// The host's permission dialog.
    Dialog,
    /// The host's approve command.
    Command,
    /// The host's plan dialog.
    PlanDialog,
    /// A plain yes to a pending request.
    Reply,
    /// An embedding program's own code.
    Harness,
    /// A marker that was in the plan when pace first opened it.
    Marker,
}

/// One run of a check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    /// The command.
    pub command: String,
    /// Its exit code; `None` if it timed out or was killed.
    pub exit: Option<i32>,
    /// How long it took.
    pub millis: u64,
    /// The fingerprint of the tree; `None` if the check kept changing it.
    pub tree: Option<String>,
}

impl Evidence {
    /// Whether the check passed, on a tree that held still.
    pub fn passed(&self) -> bool {
        self.exit == Some(0) && self.tree.is_some()
    }
}

/// How a plan was closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Closing {
    /// Its verdict then. Anything but complete means that it was abandoned.
    pub verdict: Verdict,
}

impl Approval {
    fn hashes(&self) -> [&String; 3] {
        [&self.subject, &self.scope, &self.reach]
    }
}

/// A plan's ledger of proofs. A hook asks about one phase, so all of it is parsed only at need.
#[derive(Debug, Clone, Default)]
pub struct Proofs {
    ledger: Vec<u8>,
    searches: Cell<u8>,
    proven: OnceCell<Proven>,
}

impl Proofs {
    /// Takes the ledger of [`PROOF_AGENT`](ledger::PROOF_AGENT).
    pub fn new(ledger: Vec<u8>) -> Self {
        Self { ledger, ..Self::default() }
    }

    /// Whether a person agreed to `matter` for a phase with this subject, scope or reach.
    pub fn grants(&self, matter: Matter, hash: &str) -> bool {
        /// Past this, the caller is going through the whole plan.
        const MOST_SEARCHES: u8 = 8;
        if self.proven.get().is_some() || self.searches.get() == MOST_SEARCHES {
            return self.granted.contains(&(matter, hash.to_owned()));
        }
        self.searches.update(|searches| searches + 1);
        ledger::lines_with::<ledger::Entry>(&self.ledger, hash).any(|entry| match entry.proof {
            Some(Proof::Approval(given)) => {
                given.matter == matter && given.hashes().iter().any(|h| *h == hash)
            }
            Some(Proof::Finished { subject }) => matter == Matter::Removal && subject == hash,
            _ => false,
        })
    }
}

impl Deref for Proofs {
    type Target = Proven;

    fn deref(&self) -> &Proven {
        self.proven.get_or_init(|| Proven::parse(&self.ledger))
    }
}

impl DerefMut for Proofs {
    fn deref_mut(&mut self) -> &mut Proven {
        self.proven.get_or_init(|| Proven::parse(&self.ledger));
        self.proven.get_mut().expect("it was just parsed")
    }
}

/// All that a plan's ledger proves.
#[derive(Debug, Clone, Default)]
pub struct Proven {
    granted: HashSet<(Matter, String)>,
    /// The last approved form of each phase, by subject.
    pub(crate) approved: BTreeMap<String, Approval>,
    /// The runs of each command, with the phase that each was for.
    runs: HashMap<String, Vec<(String, Evidence)>>,
    /// By scope, the id of each phase completed without its check, and why.
    unchecked: HashMap<String, (String, String)>,
    /// How the plan was closed, if it was.
    pub closing: Option<Closing>,
}

impl Proven {
    fn parse(bytes: &[u8]) -> Self {
        let mut proofs = Self::default();
        for entry in ledger::lines::<ledger::Entry>(bytes) {
            proofs.extend(entry.proof.map(|proof| (entry.phase, proof)));
        }
        proofs
    }

    /// Every run of `command`, with the id of the phase that it was for.
    pub fn runs(&self, command: &str) -> &[(String, Evidence)] {
        self.runs.get(command).map_or(&[], Vec::as_slice)
    }

    /// Forgets every run, so that only those added afterwards count.
    pub fn forget_runs(&mut self) {
        self.runs.clear();
    }

    /// Why the phase with this scope was completed without its check, if it was.
    pub fn unchecked(&self, scope: &str) -> Option<&str> {
        self.unchecked.get(scope).map(|(_, reason)| reason.as_str())
    }
}

impl Extend<(String, Proof)> for Proven {
    fn extend<T: IntoIterator<Item = (String, Proof)>>(&mut self, proofs: T) {
        for (phase, proof) in proofs {
            match proof {
                Proof::Approval(approval) => {
                    self.granted.extend(approval.hashes().map(|hash| (approval.matter, hash.clone())));
                    if approval.matter == Matter::Scope {
                        self.approved.insert(approval.subject.clone(), approval);
                    }
                }
                Proof::Evidence(run) => {
                    self.unchecked.retain(|_, (id, _)| !(run.passed() && *id == phase));
                    self.runs.entry(run.command.clone()).or_default().push((phase, run));
                }
                Proof::Unchecked { scope, reason } => drop(self.unchecked.insert(scope, (phase, reason))),
                Proof::Finished { subject } => drop(self.granted.insert((Matter::Removal, subject))),
                Proof::Closed(closing) => self.closing = Some(closing),
            }
        }
    }
}
