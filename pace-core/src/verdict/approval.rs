//! What in a plan waits for a person, and how that is put to them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::base::text::{counted, digest, one_line};
use crate::config::{Config, Level, RuleId, Switch};
use crate::plan::{Phase, Status};
use crate::project::loaded_plan::{LoadedPlan, scope_hash};
use crate::project::root::{Activation, ProjectRoot};
use crate::records::ledger::{Entry, PROOF_AGENT};
use crate::records::proof::{Approval, ApprovalKind, Channel, Proof};

/// What a project asks of its plans beyond their text.
#[derive(Debug, Clone, Copy)]
pub struct Policy<'a> {
    /// Approvals and checks count.
    pub enforced: bool,
    /// Work needs a person's approval.
    pub approval: bool,
    /// A phase's files are part of what is approved.
    files_bind: bool,
    /// The check for phases that have none.
    pub check: Option<&'a str>,
    /// The settings, where they have checks for parts of the project.
    by_path: Option<&'a Config>,
    /// The checks are run now, so a closed plan's verdict is not taken as it was kept.
    pub runs_checks: bool,
}

impl<'a> Policy<'a> {
    /// A plan is judged by its text alone.
    pub(crate) const TEXT_ONLY: Policy<'static> = Policy {
        enforced: false,
        approval: false,
        files_bind: false,
        check: None,
        by_path: None,
        runs_checks: false,
    };

    /// The policy of a project.
    pub fn of(project: &ProjectRoot, config: &'a Config) -> Self {
        let enforced = project.activation == Activation::Enforced;
        Self {
            enforced,
            approval: enforced
                && config.approval == Switch::On
                && config.level(RuleId::Unapproved) == Level::Deny,
            files_bind: config.level(RuleId::OutsideScope) == Level::Deny,
            check: config.check(),
            by_path: Some(config).filter(|config| !config.checks.is_empty()),
            runs_checks: false,
        }
    }

    /// The check that applies to `phase`.
    pub(crate) fn check_for<'b>(&self, phase: &'b Phase) -> Option<&'b str>
    where
        'a: 'b,
    {
        phase.verify.as_deref().or(self.check)
    }

    /// Each check that `phase` rests on. Of those in `[checks]`, that is the ones which were run for its change,
    /// or all until one has been.
    pub(crate) fn checks_for<'b>(&self, loaded: &LoadedPlan, phase: &'b Phase) -> Vec<&'b str>
    where
        'a: 'b,
    {
        let Some(config) = self.by_path.filter(|_| phase.verify.is_none()) else {
            return self.check_for(phase).into_iter().collect();
        };
        let was_run = |check: &&str| loaded.proofs.runs(check).iter().any(|(id, _)| *id == phase.id);
        let run: Vec<_> = config.all_checks().filter(was_run).collect();
        if run.is_empty() { config.all_checks().collect() } else { run }
    }

    /// All that will run for `phase`, as a person is shown it.
    fn shown_check(&self, phase: &Phase) -> Option<String> {
        match self.by_path.filter(|_| phase.verify.is_none()) {
            Some(config) => Some(config.all_checks().collect::<Vec<_>>().join("; ")),
            None => self.check_for(phase).map(Into::into),
        }
    }

    /// What has changed, outside the phase's own lines, since `given` was.
    fn changed_around(&self, loaded: &LoadedPlan, phase: &Phase, given: &Approval) -> Option<String> {
        if *given.goal.as_ref()? != loaded.goal_hash() {
            return Some("the goal changed".into());
        }
        let has_same_check = phase.verify.is_some() || given.check == self.shown_check(phase);
        (!has_same_check).then(|| {
            given.check.as_ref().map_or("it had no check".into(), |old| format!("its check was `{old}`"))
        })
    }

    /// Whether a person agreed to `phase` as it now stands, with the plan's goal and the check that will run.
    pub(crate) fn is_granted(&self, loaded: &LoadedPlan, phase: &Phase) -> bool {
        let hashes = loaded.hashes(phase);
        loaded.proofs.grants_form(&hashes.subject, |given| {
            let has_same_form =
                if self.files_bind { given.reach == hashes.reach } else { given.scope == hashes.scope };
            has_same_form && self.changed_around(loaded, phase, given).is_none()
        })
    }

    /// Whether work on `phase` may go ahead.
    pub(crate) fn allows(&self, loaded: &LoadedPlan, phase: &Phase) -> bool {
        !self.approval || self.is_granted(loaded, phase)
    }

    /// Whether `phase` may be complete without its check. One yes covers the phases that share the check, for as
    /// long as it has not passed again.
    pub(crate) fn waives_check(&self, loaded: &LoadedPlan, phase: &Phase) -> bool {
        let proofs = &loaded.proofs;
        let is_excused = |scope: &str| {
            proofs.unchecked(scope).is_some() && (!self.approval || proofs.accepts_unchecked(scope))
        };
        let check = self.check_for(phase);
        let has_same_check =
            |scope| loaded.phase_with(scope).is_some_and(|other| self.check_for(other) == check);
        proofs.has_excuses()
            && (is_excused(&loaded.hashes(phase).scope)
                || proofs
                    .shared_excuses(check.unwrap_or_default())
                    .any(|scope| is_excused(scope) && has_same_check(scope)))
    }

    /// Whether that holds once a person has said yes to what waits.
    pub(crate) fn waives_check_if_asked(&self, loaded: &LoadedPlan, phase: &Phase) -> bool {
        Self { approval: false, ..*self }.waives_check(loaded, phase)
    }

    /// `reason` for leaving out the check of `phase`, with what a person should know before they accept it.
    fn excuse_in_full(&self, loaded: &LoadedPlan, phase: &Phase, reason: &str) -> String {
        let runs = loaded.proofs.runs(self.check_for(phase).unwrap_or_default());
        let passed = runs.iter().rfind(|(_, run)| run.passed()).map(|(id, _)| match id.as_str() {
            "" => "; the ledger shows this check passing earlier".into(),
            id => format!("; the ledger shows this check passing earlier, for phase {id}"),
        });
        let has_same_check =
            |other: &&Phase| other.id != phase.id && self.check_for(other) == self.check_for(phase);
        let others = loaded.plan.phases.iter().filter(has_same_check).count();
        let covers = (others > 0)
            .then(|| format!("; a yes covers {} with the same check", counted(others, "more phase")));
        format!("{reason}{}{}", passed.unwrap_or_default(), covers.unwrap_or_default())
    }

    /// What about `phase` no person has agreed to.
    pub(crate) fn open_matters(
        &self,
        loaded: &LoadedPlan,
        phase: &Phase,
    ) -> impl Iterator<Item = Item> + use<> {
        let hashes = loaded.hashes(phase);
        let item = |matter, detail: Option<&str>| Item {
            matter,
            phase: phase.id.clone(),
            title: phase.title.clone(),
            tasks: (phase.tasks.iter().filter(|task| task.status != Status::Skipped))
                .map(|task| task.text.clone())
                .collect(),
            files: phase.files.clone(),
            check: self.shown_check(phase),
            goal: Some(loaded.goal_hash()),
            detail: detail.map(Into::into),
            shown: Vec::new(),
            hashes: [hashes.subject.clone(), hashes.scope.clone(), hashes.reach.clone()],
        };
        let main = if phase.status == Status::Skipped {
            (!loaded.proofs.grants(ApprovalKind::Skip, &hashes.subject))
                .then(|| item(ApprovalKind::Skip, phase.note.as_deref()))
        } else {
            (!self.is_granted(loaded, phase)).then(|| {
                let change = loaded.proofs.approved.get(&hashes.subject).map(|old| match &old.verify {
                    _ if loaded.proofs.grants(ApprovalKind::Skip, &old.subject) => {
                        "it was to be skipped".into()
                    }
                    _ if old.scope == hashes.scope
                        && let Some(change) = self.changed_around(loaded, phase, old) =>
                    {
                        change
                    }
                    _ if old.reach == hashes.reach => "it had been dropped".into(),
                    _ if old.scope == hashes.scope => "its files changed".into(),
                    Some(old) => format!("its check was `{old}`"),
                    None => "it had no check of its own".into(),
                });
                item(ApprovalKind::Scope, change.as_deref())
            })
        };
        let unchecked = (loaded.proofs.unchecked(&hashes.scope))
            .filter(|_| {
                phase.status == Status::Complete && !(self.approval && self.waives_check(loaded, phase))
            })
            .filter(|_| !loaded.proofs.accepts_unchecked(&hashes.scope))
            .map(|reason| item(ApprovalKind::Unchecked, Some(&self.excuse_in_full(loaded, phase, reason))));
        main.into_iter().chain(unchecked)
    }
}

/// Whether `check` has ever passed for `phase`.
pub(crate) fn has_passed(loaded: &LoadedPlan, phase: &Phase, check: &str) -> bool {
    loaded.proofs.runs(check).iter().any(|(id, run)| *id == phase.id && run.passed())
}

/// The approved phases that are no longer in the plan, and that nobody agreed to drop.
pub(crate) fn vanished(loaded: &LoadedPlan) -> Vec<Item> {
    if loaded.proofs.approved.is_empty() {
        return Vec::new();
    }
    let present: HashSet<_> = loaded.plan.phases.iter().map(|phase| loaded.hashes(phase).subject).collect();
    let released = |subject| {
        [ApprovalKind::Removal, ApprovalKind::Skip].iter().any(|&m| loaded.proofs.grants(m, subject))
    };
    let gone = loaded.proofs.approved.values().filter(|old| !present.contains(&old.subject));
    gone.filter(|old| !released(&old.subject))
        .map(|old| Item {
            hashes: [old.subject.clone(), old.scope.clone(), old.reach.clone()],
            ..Item::whole(ApprovalKind::Removal, &old.title, None)
        })
        .collect()
}

/// One thing that a person is asked to agree to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ApprovalItem"))]
pub struct Item {
    /// What sort of thing.
    pub matter: ApprovalKind,
    /// The phase's id; empty when it is about no present phase.
    pub phase: String,
    /// The title of the phase or plan.
    pub title: String,
    /// The phase's tasks, apart from those that were set aside.
    #[serde(default)]
    pub tasks: Vec<String>,
    /// The files that the phase names.
    pub files: Vec<String>,
    /// The check that applies to it.
    pub check: Option<String>,
    /// A hash of the plan's goal, which a yes to a phase binds too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    /// The reason given, or what changed since the last approval.
    pub detail: Option<String>,
    /// For changed tests: the old ones that fail, and the hunks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<String>,
    /// The phase's subject, scope and reach.
    pub hashes: [String; 3],
}

impl Item {
    /// A matter that concerns no present phase.
    pub(crate) fn whole(matter: ApprovalKind, title: &str, detail: Option<&str>) -> Self {
        Self {
            matter,
            phase: String::new(),
            title: title.into(),
            tasks: Vec::new(),
            files: Vec::new(),
            check: None,
            goal: None,
            detail: detail.map(Into::into),
            shown: Vec::new(),
            hashes: Default::default(),
        }
    }

    /// The ledger event that records a person's yes.
    pub(crate) fn granted(&self, loaded: &LoadedPlan, by: Channel, who: Option<String>) -> Entry {
        let [subject, scope, reach] = self.hashes.clone();
        // The plan may have changed since this was shown, so only the item itself can tell whose check it was.
        let verify = self.check.clone().filter(|check| scope == scope_hash(&subject, check));
        let approval = Approval {
            matter: self.matter,
            revision: loaded.proofs.next_revision(self.matter, &subject, &scope),
            subject,
            scope,
            reach,
            title: self.title.clone(),
            goal: self.goal.clone(),
            check: self.check.clone().filter(|_| verify.is_none()),
            tasks: self.tasks.clone(),
            files: self.files.clone(),
            verify,
            by,
            who,
        };
        Entry {
            agent: PROOF_AGENT.into(),
            phase: self.phase.clone(),
            event: "approval".into(),
            summary: self.headline(),
            files: self.files.clone(),
            proof: Some(Proof::Approval(approval)),
        }
    }

    /// What is asked, on one line.
    pub fn headline(&self) -> String {
        let (id, title) = (&self.phase, one_line(&self.title));
        let headline = match self.matter {
            ApprovalKind::Scope => format!("Phase {id}: {title}"),
            ApprovalKind::Skip => format!("Skip phase {id}: {title}"),
            ApprovalKind::Unchecked => format!("Complete phase {id} without its check: {title}"),
            ApprovalKind::Removal => format!("Drop the approved phase: {title}"),
            ApprovalKind::TestsChanged => "Let old tests fail, because the behaviour has changed".into(),
            ApprovalKind::Settings => {
                format!("Let this change to {title} count, which a command of the agent's made")
            }
            ApprovalKind::Abandon => format!("Close the plan unfinished: {title}"),
        };
        match &self.detail {
            Some(detail) => format!("{headline} ({})", one_line(detail)),
            None => headline,
        }
    }
}

/// All that waits for a person in one plan.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ApprovalRequest"))]
pub struct Request {
    /// The plan's id. Changed tests are asked about by themselves, and then this is empty.
    pub plan: String,
    /// Its title.
    pub title: String,
    /// Its goal.
    pub goal: Option<String>,
    /// What is asked.
    pub items: Vec<Item>,
    /// The plan's file, from the project's root. This and `decisions` are filled in where a person is to read it.
    #[serde(default)]
    pub file: String,
    /// The decisions that bear on what is asked, one line each.
    #[serde(default)]
    pub decisions: Vec<String>,
}

impl Request {
    /// Whether it asks only for leave to work on phases.
    pub(crate) fn is_only_scope(&self) -> bool {
        self.items.iter().all(|item| item.matter == ApprovalKind::Scope)
    }

    /// What waits in `loaded`. `abandon` is the reason, if the agent has asked to give the plan up.
    pub fn of(loaded: &LoadedPlan, policy: Policy, abandon: Option<&str>) -> Self {
        let items = match abandon {
            Some(reason) => {
                vec![Item::whole(
                    ApprovalKind::Abandon,
                    loaded.title(),
                    Some(reason).filter(|r| !r.is_empty()),
                )]
            }
            None => {
                let phases = loaded.plan.phases.iter().flat_map(|phase| policy.open_matters(loaded, phase));
                phases.chain(vanished(loaded)).collect()
            }
        };
        let goal = loaded.plan.goal.clone();
        Self {
            plan: loaded.location.id.clone(),
            title: loaded.title().into(),
            goal,
            items,
            ..Self::default()
        }
    }

    /// A request that concerns no plan.
    pub(crate) fn planless(title: &str, items: Vec<Item>) -> Self {
        Self { title: title.into(), items, ..Self::default() }
    }

    /// A hash of what is asked, to tell whether it changed while the person was deciding.
    pub fn seal(&self) -> String {
        let items: Vec<_> = self
            .items
            .iter()
            .map(|item| format!("{:?} {} {:?} {:?}", item.matter, item.hashes[2], item.goal, item.check))
            .collect();
        digest(items.iter().map(String::as_str).chain([self.plan.as_str()]))
    }
}

/// How plainly a whole prompt says yes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assent {
    /// It names approval, so it can mean nothing else.
    Explicit,
    /// It agrees to whatever was last asked.
    Casual,
}

impl Assent {
    /// The yes that `prompt` is, if it is one.
    pub fn of(prompt: &str) -> Option<Self> {
        const EXPLICIT: &[&str] = &[
            "approve",
            "approved",
            "i approve",
            "approve it",
            "approve the plan",
            "yes approve",
            "yes approved",
            "批准",
            "我批准",
            "批准了",
            "承認",
            "承認します",
            "승인",
        ];
        const CASUAL: &[&str] = &[
            "yes",
            "y",
            "yep",
            "yes please",
            "ok",
            "okay",
            "sure",
            "go",
            "go ahead",
            "yes go ahead",
            "ok go ahead",
            "proceed",
            "lgtm",
            "looks good",
            "do it",
            "同意",
            "可以",
            "好",
            "好的",
            "是",
            "是的",
            "确认",
            "はい",
        ];
        if prompt.len() > 60 || prompt.contains(['?', '？']) {
            return None;
        }
        let words = one_line(&prompt.to_lowercase().replace([',', '.', '!', '，', '。', '！'], " "));
        let says = |phrases: &[&str]| phrases.contains(&words.as_str());
        says(EXPLICIT).then_some(Assent::Explicit).or(says(CASUAL).then_some(Assent::Casual))
    }
}
