//! A plan as loaded: where it is, its text, what the text says and what its ledger proves.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::location::PlanLocation;
use crate::base::text::{Text, digest, hash32, plain_words, quoted};
use crate::plan::{Phase, Plan, Status};
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::proof::Proofs;
use crate::{Error, Result};

/// The ledger event with which pace takes a plan over.
pub(crate) const ADOPTED: &str = "adopted";

/// One plan.
#[derive(Debug, Clone)]
pub struct LoadedPlan {
    /// Where it is.
    pub location: PlanLocation,
    /// The plan file.
    pub text: Text,
    /// What the file says.
    pub plan: Arc<Plan>,
    /// Its approvals and evidence.
    pub proofs: Proofs,
    /// What it proves only by the word of the tool that had it before, until that reaches its ledger.
    pub(crate) inherited: Vec<Entry>,
    /// By the line of a phase that repeats a title, how many earlier phases have it.
    namesakes: OnceCell<BTreeMap<usize, usize>>,
    /// By their plain words, the titles that were approved and that no phase now has to the letter.
    respelled: OnceCell<BTreeMap<String, BTreeSet<String>>>,
    /// Each phase's place in the plan, by its scope.
    scopes: OnceCell<BTreeMap<String, usize>>,
}

/// The hashes by which approvals know a phase.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PhaseHashes {
    /// Of its title, so that renumbering keeps it.
    pub subject: String,
    /// Of that and its check.
    pub scope: String,
    /// Of those and its files.
    pub reach: String,
}

impl LoadedPlan {
    /// A plan of one file, from its parts.
    pub fn new(location: PlanLocation, text: Text, proofs: Proofs) -> Self {
        let plan = Plan::parse(&text.content);
        Self::of_plan(location, text, plan, proofs)
    }

    pub(crate) fn of_plan(
        location: PlanLocation,
        text: Text,
        plan: impl Into<Arc<Plan>>,
        proofs: Proofs,
    ) -> Self {
        Self {
            location,
            plan: plan.into(),
            text,
            proofs,
            inherited: Vec::new(),
            namesakes: OnceCell::new(),
            respelled: OnceCell::new(),
            scopes: OnceCell::new(),
        }
    }

    /// Takes `entries` as proved. The ledger's first line will say that this was done, so it is done only once.
    pub(crate) fn inherit(&mut self, entries: Vec<Entry>) {
        self.proofs
            .extend(entries.iter().filter_map(|entry| Some((entry.phase.clone(), entry.proof.clone()?))));
        let (agent, summary) =
            (PROOF_AGENT.into(), "From here on, this ledger holds the approvals and evidence".into());
        self.inherited = vec![Entry { agent, event: ADOPTED.into(), summary, ..Entry::default() }];
        self.inherited.extend(entries);
    }

    /// Takes `content` as the plan's new text.
    pub(crate) fn rewrite(&mut self, content: String) {
        if content != self.text.content {
            self.set_plan(Plan::parse(&content));
            self.text.content = content;
        }
    }

    /// Takes `plan` as what the text says.
    pub(crate) fn set_plan(&mut self, plan: Plan) {
        self.plan = plan.into();
        (self.namesakes, self.respelled, self.scopes) = Default::default();
    }

    /// Whether it is archived or marked as closed. Anyone can write the mark, so it does not close a plan that a
    /// person has approved, or one that was reopened.
    pub fn is_closed(&self) -> bool {
        let by_mark = self.location.layout.closes_by_mark;
        let answered_for = || !self.proofs.approved.is_empty() || self.proofs.closing.is_some();
        self.location.archived || self.plan.closed && !(by_mark && answered_for())
    }

    /// A mark of each phase's scope and status.
    pub(crate) fn phase_marks(&self) -> BTreeSet<u32> {
        let phases = self.plan.phases.iter();
        phases.map(|phase| hash32(format!("{} {}", self.hashes(phase).scope, phase.status))).collect()
    }

    /// The `Files` of `phase` as they were last approved, or else as they stand.
    pub(crate) fn approved_files<'a>(&'a self, phase: &'a Phase) -> &'a [String] {
        self.approval_in_full(phase).map_or(&phase.files, |given| &given.files)
    }

    /// The last approval of `phase`, unless it is from version 0.1.0, which kept neither tasks nor files.
    fn approval_in_full(&self, phase: &Phase) -> Option<&crate::records::proof::Approval> {
        self.proofs.approved.get(&self.hashes(phase).subject).filter(|given| given.goal.is_some())
    }

    /// The tasks that `phase` has gained since it was approved, and those that it has lost. Markup is no difference.
    pub(crate) fn tasks_since_approval(&self, phase: &Phase) -> (Vec<String>, Vec<String>) {
        let Some(given) = self.approval_in_full(phase) else { return Default::default() };
        let now: Vec<_> = phase.tasks.iter().map(|task| task.text.clone()).collect();
        let only_in = |these: &[String], those: &[String]| {
            let known: BTreeSet<_> = those.iter().map(|task| plain_words(task)).collect();
            these.iter().filter(|task| !known.contains(&plain_words(task))).cloned().collect()
        };
        // An approval lists no task that is optional or skipped.
        let owed = phase.tasks.iter().filter(|task| task.status != Status::Skipped);
        let owed: Vec<_> = owed.map(|task| task.text.clone()).collect();
        (only_in(&owed, &given.tasks), only_in(&given.tasks, &now))
    }

    /// Its title, or else its id.
    pub fn title(&self) -> &str {
        self.plan.title.as_deref().unwrap_or(&self.location.id)
    }

    /// The phase with this id.
    pub fn phase(&self, id: &str) -> Result<&Phase> {
        self.plan.phase(id).ok_or_else(|| {
            if let Some((phase, task)) = self.plan.sharing_number(id) {
                let cause = format!("{} names both a task and a phase", quoted(id));
                let hint = format!(
                    "Write `{}` for the task {}, or `{}` for the phase {}.",
                    task.id,
                    quoted(&task.text),
                    phase.id,
                    quoted(&phase.title)
                );
                return Error::usage(cause, hint);
            }
            let cause = format!("plan {} has no phase {}", self.location.id, quoted(id));
            Error::not_found(cause, "`pace status` lists its phases.")
        })
    }

    /// The phase with this scope.
    pub(crate) fn phase_with(&self, scope: &str) -> Option<&Phase> {
        let all = || self.plan.phases.iter().map(|phase| self.hashes(phase).scope).zip(0..).collect();
        self.plan.phases.get(*self.scopes.get_or_init(all).get(scope)?)
    }

    fn respelled(&self) -> &BTreeMap<String, BTreeSet<String>> {
        self.respelled.get_or_init(|| {
            let present: BTreeSet<_> = self.plan.phases.iter().map(|phase| phase.title.as_str()).collect();
            let mut titles = BTreeMap::<_, BTreeSet<_>>::new();
            for title in self.proofs.titles().filter(|title| !present.contains(title)) {
                titles.entry(plain_words(title)).or_default().insert(title.to_owned());
            }
            titles
        })
    }

    /// The hash by which approvals know the goal.
    pub(crate) fn goal_hash(&self) -> String {
        digest(["goal", &plain_words(self.plan.goal.as_deref().unwrap_or_default())])
    }

    /// The hashes of `phase`, which is one of this plan's.
    pub(crate) fn hashes(&self, phase: &Phase) -> PhaseHashes {
        let namesakes = self.namesakes.get_or_init(|| {
            let mut phases: Vec<_> = self.plan.phases.iter().collect();
            // Only equal titles need be neighbours, and marks are quicker to compare.
            phases.sort_by_cached_key(|phase| (hash32(&phase.title), &phase.title));
            let alike = phases.chunk_by(|first, second| first.title == second.title);
            alike.flat_map(|alike| alike.iter().map(|phase| phase.line).zip(0..).skip(1)).collect()
        });
        let nth = match self.location.layout.has_lasting_ids {
            true => phase.id.clone(),
            false => namesakes.get(&phase.line).copied().unwrap_or(0).to_string(),
        };
        let subject_of = |title: &str| digest(["subject", title, &nth]);
        let mut subject = subject_of(&phase.title);
        // A formatter may have rewritten the title's markup since it was approved.
        if !self.proofs.knows(&subject) {
            let spellings = self.respelled().get(&plain_words(&phase.title)).into_iter().flatten();
            subject = spellings
                .map(|title| subject_of(title))
                .find(|old| self.proofs.knows(old))
                .unwrap_or(subject);
        }
        let scope = scope_hash(&subject, phase.verify.as_deref().unwrap_or_default());
        let reach = digest(["reach", &scope].into_iter().chain(phase.files.iter().map(String::as_str)));
        PhaseHashes { subject, scope, reach }
    }
}

/// The hash of a phase's `subject` with its own check.
pub(crate) fn scope_hash(subject: &str, verify: &str) -> String {
    digest(["scope", subject, verify])
}

/// "phase 2 "Thumbnails"", for messages.
pub(crate) fn named(phase: &Phase) -> String {
    format!("phase {} {}", phase.id, quoted(&phase.title))
}
