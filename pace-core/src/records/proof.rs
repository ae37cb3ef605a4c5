//! Approvals and evidence: the ledger events that a verdict rests on. They are matched by hash, never by
//! order, so a merge cannot confuse them. Where one has to outrank another, it says so by its revision.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use crate::base::frame::first_of;
use crate::base::text::{escape_for_model, quoted};
use crate::plan::Verdict;
use crate::records::ledger;
use crate::standard::counts::{Counts, Hollow};
use crate::standard::{OldTests, Outcome, is_negated};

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
        /// The revision that an approval of this must have.
        #[serde(default, skip_serializing_if = "is_first")]
        revision: u32,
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Matter"))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalKind {
    /// Doing a phase, with its title and check.
    Scope,
    /// Leaving a phase undone.
    Skip,
    /// Completing a phase without its check.
    Unchecked,
    /// Taking an approved phase out of the plan.
    Removal,
    /// Letting a command's change to pace's own settings or records count.
    Settings,
    /// Closing the plan unfinished.
    Abandon,
    /// Changing tests so that the old ones fail.
    TestsChanged,
}

/// A person's agreement to one matter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Approval {
    /// What was agreed.
    pub matter: ApprovalKind,
    /// The hash that names the phase, whatever its number.
    pub subject: String,
    /// The hash of its title and check.
    pub scope: String,
    /// The hash of those and its files.
    pub reach: String,
    /// One more than that of the answer about this phase which it replaces.
    #[serde(default, skip_serializing_if = "is_first")]
    pub revision: u32,
    /// Its title then.
    pub title: String,
    /// Its own check then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify: Option<String>,
    /// A hash of the words of the plan's goal then. Version 0.1.0 bound neither this nor `check`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    /// The project's checks then, where the phase had none of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Its tasks then. Later ones need no approval, and the report shows them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<String>,
    /// Its files then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// How the person agreed.
    pub by: Channel,
    /// The name that git knew them by in that checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
}

impl Approval {
    /// Who gave it and how, as in "dev, at a terminal".
    pub fn giver(&self) -> String {
        let how = match self.by {
            Channel::Terminal => "at a terminal",
            Channel::Dialog => "in the host's dialog",
            Channel::Command => "by the host's approve command",
            Channel::PlanDialog => "in the host's plan dialog",
            Channel::Reply => "by a reply to the agent",
            Channel::Harness => "through a harness",
            Channel::Marker => "by a marker from before pace",
        };
        format!("{}, {how}", self.who.as_deref().unwrap_or("someone"))
    }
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
    /// How its tests came out, where a well-known runner said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Counts>,
    /// Why its exit code of 0 is no pass, if it is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hollow: Option<Hollow>,
    /// How the tests as they stood did, if the change touched them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_tests: Option<OldTests>,
}

impl Evidence {
    /// Whether it ran on the tree with this fingerprint. Version 0.1.0 recorded only the part before the full stop.
    pub fn is_for(&self, tree: &str) -> bool {
        self.tree.as_deref().is_some_and(|own| own == tree || tree.split('.').next() == Some(own))
    }

    /// Whether the check passed, on a tree that held still, and the tests as they stood are not in the way.
    pub fn passed(&self) -> bool {
        let is_weakened = self.old_tests.as_ref().is_some_and(|old| old.outcome == Outcome::Weakened);
        self.exit == Some(0) && self.tree.is_some() && self.hollow.is_none() && !is_weakened
    }

    /// What the tests as they stood have against it, as a phrase that follows "the check passed, but".
    pub fn objection(&self) -> Option<String> {
        let old = self.old_tests.as_ref().filter(|old| old.outcome != Outcome::Held)?;
        let names =
            first_of(old.failing.iter().map(|name| escape_for_model(name, 120)), 5, "tests").join(", ");
        let objection = match &old.doubt {
            Some(doubt) => format!(
                "the tests have changed and the old ones cannot be tried ({})",
                escape_for_model(doubt, 200)
            ),
            None if names.is_empty() => "the tests as they stood fail".into(),
            None => format!("the tests as they stood fail ({names})"),
        };
        Some(match &old.reason {
            Some(reason) => format!("{objection}, which is meant: {}", quoted(reason)),
            None => objection,
        })
    }
}

/// How a plan was closed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Closing {
    /// Its verdict then. Anything but complete means that it was abandoned.
    pub verdict: Verdict,
    /// A mark of the scope and status of each phase that this speaks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phases: Option<BTreeSet<u32>>,
}

fn is_first(revision: &u32) -> bool {
    *revision == 0
}

/// A plan's ledger of proofs. A hook asks about one phase, so all of it is parsed only at need.
#[derive(Debug, Clone, Default)]
pub struct Proofs {
    ledger: Vec<u8>,
    searches: Cell<u8>,
    /// The subject of the first search, and what it found.
    first_search: OnceCell<(String, Proven)>,
    proven: OnceCell<Proven>,
}

impl Proofs {
    /// Takes the ledger of [`PROOF_AGENT`](ledger::PROOF_AGENT).
    pub fn new(ledger: Vec<u8>) -> Self {
        Self { ledger, ..Self::default() }
    }

    /// Whether a person's last word on the phase `subject` is to do it, in a form that `fits`.
    pub(crate) fn grants_form(&self, subject: &str, fits: impl Fn(&Approval) -> bool) -> bool {
        let is_for_it = |given: &Approval| given.matter == ApprovalKind::Scope && fits(given);
        self.about(subject, |proven| proven.answers(subject).iter().any(is_for_it))
    }

    /// Whether a person has said anything of the phase `subject`.
    pub(crate) fn knows(&self, subject: &str) -> bool {
        match self.proven.get() {
            Some(proven) => !proven.answers(subject).is_empty(),
            None => {
                self.first_search.get().is_some_and(|(_, found)| !found.answers(subject).is_empty())
                    || memchr::memmem::find(&self.ledger, subject.as_bytes()).is_some()
            }
        }
    }

    /// Whether a person's last word on the phase `subject` is `matter`. A finished phase may be removed without one.
    pub(crate) fn grants(&self, matter: ApprovalKind, subject: &str) -> bool {
        self.about(subject, |proven| {
            matter == ApprovalKind::Removal && proven.finished.contains(subject)
                || proven.answers(subject).iter().any(|given| given.matter == matter)
        })
    }

    /// Puts `question` to what the ledger says of `subject`.
    fn about(&self, subject: &str, question: impl Fn(&Proven) -> bool) -> bool {
        /// Past this, the caller is going through the whole plan.
        const MOST_SEARCHES: u8 = 8;
        if self.proven.get().is_some() || self.searches.get() == MOST_SEARCHES {
            return question(self);
        }
        let search = || {
            self.searches.update(|searches| searches + 1);
            ledger::lines_with(&self.ledger, subject).collect()
        };
        let (first, found) = self.first_search.get_or_init(|| (subject.into(), search()));
        if first == subject { question(found) } else { question(&search()) }
    }
}

impl Deref for Proofs {
    type Target = Proven;

    fn deref(&self) -> &Proven {
        self.proven.get_or_init(|| ledger::lines(&self.ledger).collect())
    }
}

impl DerefMut for Proofs {
    fn deref_mut(&mut self) -> &mut Proven {
        _ = &**self;
        self.proven.get_mut().expect("it was just parsed")
    }
}

/// A phase's completion without its check.
#[derive(Debug, Clone)]
struct Excuse {
    phase: String,
    reason: String,
    revision: u32,
    /// The checks that have passed since, for other phases.
    passed_since: HashSet<String>,
}

/// All that a plan's ledger proves.
#[derive(Debug, Clone, Default)]
pub struct Proven {
    /// By subject, the highest revision's approvals of doing, skipping or removing a phase. A merge may leave several.
    answers: HashMap<String, Vec<Approval>>,
    /// The last approved form of each phase, by subject.
    pub(crate) approved: BTreeMap<String, Approval>,
    /// The subjects of the phases that may leave the plan.
    finished: HashSet<String>,
    /// The runs of each command, with the phase that each was for.
    runs: HashMap<String, Vec<(String, Evidence)>>,
    /// By scope, the phases completed without their check.
    excuses: HashMap<String, Excuse>,
    /// By scope, the highest revision of an excuse that a person accepted.
    accepted: HashMap<String, u32>,
    /// The scopes whose excuse was another tool's word, which no person was asked about.
    inherited: HashSet<String>,
    /// The other scopes that have had an excuse. They are few, where the inherited ones may be thousands.
    excused_here: HashSet<String>,
    /// How the plan was closed, if it was.
    pub(crate) closing: Option<Closing>,
}

impl Proven {
    fn answers(&self, subject: &str) -> &[Approval] {
        self.answers.get(subject).map_or(&[], Vec::as_slice)
    }

    /// The title of each phase that a person has said anything of, as it was spelled then.
    pub(crate) fn titles(&self) -> impl Iterator<Item = &str> {
        self.answers.values().flatten().map(|given| given.title.as_str())
    }

    /// The revision that a new approval of `matter` takes, for the phase with this subject and scope.
    pub(crate) fn next_revision(&self, matter: ApprovalKind, subject: &str, scope: &str) -> u32 {
        let last = match matter {
            ApprovalKind::Unchecked => self.accepted.get(scope).copied(),
            _ => self.answers(subject).first().map(|given| given.revision),
        };
        last.map_or(0, |last| last.saturating_add(1))
    }

    /// Every run of `command`, with the id of the phase that it was for.
    pub(crate) fn runs(&self, command: &str) -> &[(String, Evidence)] {
        self.runs.get(command).map_or(&[], Vec::as_slice)
    }

    /// Forgets every recorded run, so that only `runs` count. A check that passes by failing cannot be run again.
    pub fn replace_runs(&mut self, runs: impl IntoIterator<Item = Evidence>) {
        let (negated, earlier): (HashMap<_, _>, HashMap<_, _>) =
            std::mem::take(&mut self.runs).into_iter().partition(|(command, _)| is_negated(command));
        self.runs = negated;
        for run in runs {
            let phases: BTreeSet<_> =
                earlier.get(&run.command).into_iter().flatten().map(|(id, _)| id.clone()).collect();
            let again = phases.into_iter().chain([String::new()]).map(|id| (id, run.clone())).collect();
            self.runs.insert(run.command, again);
        }
    }

    /// The scopes whose excuse holds for other phases with their `check`. It does until that passes.
    pub(crate) fn shared_excuses(&self, check: &str) -> impl Iterator<Item = &str> {
        let is_current = move |excuse: &Excuse| !excuse.passed_since.contains(check);
        self.excused_here
            .iter()
            .map(String::as_str)
            .filter(move |scope| self.excuses.get(*scope).is_some_and(is_current))
    }

    /// Whether any phase was completed without its check.
    pub(crate) fn has_excuses(&self) -> bool {
        !self.excuses.is_empty()
    }

    /// Why the phase with this scope was completed without its check, if it was.
    pub(crate) fn unchecked(&self, scope: &str) -> Option<&str> {
        self.excuses.get(scope).map(|excuse| excuse.reason.as_str())
    }

    /// Whether a person accepted that, for the last time that it was done.
    pub(crate) fn accepts_unchecked(&self, scope: &str) -> bool {
        self.excuses.get(scope).is_some_and(|excuse| self.accepted.get(scope) >= Some(&excuse.revision))
    }

    fn approve(&mut self, given: Approval) {
        if given.matter == ApprovalKind::Unchecked {
            if given.by == Channel::Marker {
                self.excused_here.remove(&given.scope);
                self.inherited.insert(given.scope.clone());
            }
            let highest = self.accepted.entry(given.scope).or_default();
            *highest = given.revision.max(*highest);
            return;
        }
        let is_latest = |last: &Approval| last.revision <= given.revision;
        if given.matter == ApprovalKind::Scope && self.approved.get(&given.subject).is_none_or(is_latest) {
            self.approved.insert(given.subject.clone(), given.clone());
        }
        let answers = self.answers.entry(given.subject.clone()).or_default();
        if answers.first().is_none_or(is_latest) {
            answers.retain(|last| last.revision == given.revision);
            answers.push(given);
        }
    }
}

impl FromIterator<ledger::Entry> for Proven {
    fn from_iter<T: IntoIterator<Item = ledger::Entry>>(entries: T) -> Self {
        let mut proven = Self::default();
        proven.extend(entries.into_iter().filter_map(|entry| Some((entry.phase, entry.proof?))));
        proven
    }
}

impl Extend<(String, Proof)> for Proven {
    fn extend<T: IntoIterator<Item = (String, Proof)>>(&mut self, proofs: T) {
        for (phase, proof) in proofs {
            match proof {
                Proof::Approval(given) => self.approve(given),
                Proof::Evidence(run) => {
                    self.excuses.retain(|_, excuse| !(run.passed() && excuse.phase == phase));
                    for excuse in self.excuses.values_mut().filter(|_| run.passed()) {
                        excuse.passed_since.insert(run.command.clone());
                    }
                    self.runs.entry(run.command.clone()).or_default().push((phase, run));
                }
                Proof::Unchecked { scope, reason, revision } => {
                    self.excused_here.extend((!self.inherited.contains(&scope)).then(|| scope.clone()));
                    if self.excuses.get(&scope).is_none_or(|last| last.revision <= revision) {
                        self.excuses
                            .insert(scope, Excuse { phase, reason, revision, passed_since: HashSet::new() });
                    }
                }
                Proof::Finished { subject } => drop(self.finished.insert(subject)),
                Proof::Closed(closing) => self.closing = Some(closing),
            }
        }
    }
}
