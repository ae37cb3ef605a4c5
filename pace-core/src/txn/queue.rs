//! Which phases of a plan can be taken, given what other agents hold and what other worktrees have done.

use std::collections::HashMap;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::text::one_line;
use crate::layouts;
use crate::plan::order::unmet_dependency;
use crate::plan::{Phase, Status};
use crate::project::caller::Actor;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::{PlanLocation, Role};
use crate::records::ledger::{MAIN_AGENT, agent_name};
use crate::state::shared::{Claim, Unmerged};
use crate::txn::Txn;

/// Whether a phase that is not settled can be taken, or else why not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Readiness {
    /// The caller holds it.
    Yours,
    /// It was started, and nobody holds it any more.
    Left,
    /// It can be started.
    Ready,
    /// Another agent holds it.
    Held {
        /// Its name, or else its session.
        by: String,
        /// The checkout that it works in, if that is another.
        checkout: Option<Utf8PathBuf>,
    },
    /// Another checkout's copy of the plan has it complete, skipped or blocked.
    Elsewhere {
        /// Its status there.
        status: Status,
        /// That checkout.
        checkout: Utf8PathBuf,
    },
    /// It depends on a phase that is not settled here.
    Waiting {
        /// That phase's id.
        on: String,
    },
    /// No person has approved it as it stands.
    Unapproved,
    /// It waits for a person's answer.
    Blocked,
}

impl Readiness {
    /// The word by which JSON knows it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Yours => "yours",
            Self::Left => "left",
            Self::Ready => "ready",
            Self::Held { .. } => "held",
            Self::Elsewhere { .. } => "elsewhere",
            Self::Waiting { .. } => "waiting",
            Self::Unapproved => "unapproved",
            Self::Blocked => "blocked",
        }
    }

    /// Whether the caller may work on it now.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Yours | Self::Left | Self::Ready)
    }

    /// Whether someone else has it or has had it.
    pub fn is_spoken_for(&self) -> bool {
        matches!(self, Self::Held { .. } | Self::Elsewhere { .. })
    }
}

impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&match self {
            Self::Left => "started, and held by nobody".into(),
            Self::Held { by, checkout: None } => format!("held by {by}"),
            Self::Held { by, checkout: Some(checkout) } => format!("held by {by} in {checkout}"),
            Self::Elsewhere { status, checkout } => format!("{status} in {checkout}, and not merged here"),
            Self::Waiting { on } => format!("waits for phase {on}"),
            Self::Unapproved => "not approved".into(),
            Self::Yours | Self::Ready | Self::Blocked => self.word().into(),
        }))
    }
}

/// Whether a phase with this status is done with for now, so that no other checkout should be handed it.
pub(crate) fn is_put_down(status: Status) -> bool {
    status.is_settled() || status == Status::Blocked
}

impl<'a> Txn<'a> {
    /// The linked worktree that holds this copy of a plan; `None` for the main checkout.
    pub(crate) fn worktree_of(&self, loaded: &LoadedPlan) -> Option<&'a Utf8Path> {
        let project = self.project;
        (project.main_checkout.is_some() && loaded.location.dir.starts_with(&project.root))
            .then_some(&project.root)
    }

    /// The directory of `worktree`, or of the main checkout.
    pub(crate) fn checkout_of(&self, worktree: Option<&Utf8Path>) -> Utf8PathBuf {
        worktree.or(self.project.main_checkout.as_deref()).unwrap_or(&self.project.root).into()
    }

    /// The plan `id` as the checkout at `root` has it, without its ledger.
    pub(crate) fn copy_in(&self, root: &Utf8Path, id: &str) -> Option<LoadedPlan> {
        let locations = self.plans().open_in(root, id).into_iter().chain([PlanLocation::archived(root, id)]);
        let mut present = locations.filter(|location| self.io.node(&location.file(Role::Plan)).is_some());
        present.find_map(|location| layouts::load_without_ledger(self.io, location).ok())
    }

    /// Each phase of `loaded` that is not settled, in the plan's order, and whether it can be taken.
    pub(crate) fn readiness<'w>(
        &self,
        loaded: &'w LoadedPlan,
    ) -> impl Iterator<Item = (&'w Phase, Readiness)> {
        let (here, elsewhere) = (self.worktree_of(loaded), self.put_down_elsewhere(loaded));
        loaded.plan.phases.iter().filter(|phase| !phase.status.is_settled()).map(move |phase| {
            let claim = self.shared.claim(&loaded.location.id, &phase.id);
            let is_local = |claim: &Claim| claim.worktree.as_deref() == here;
            // A phase that was started here on purpose is this checkout's, whatever others did with it.
            let other = (!elsewhere.is_empty() && !claim.is_some_and(is_local))
                .then(|| elsewhere.get(&loaded.hashes(phase).subject))
                .flatten();
            let readiness = match (claim, other, unmet_dependency(&loaded.plan, phase)) {
                (_, Some((status, checkout)), _) => {
                    Readiness::Elsewhere { status: *status, checkout: checkout.clone() }
                }
                _ if phase.status == Status::Blocked => Readiness::Blocked,
                (Some(claim), ..) if claim.excludes(self.caller, self.now) => Readiness::Held {
                    by: self.name_on(claim).unwrap_or_default(),
                    checkout: (!is_local(claim)).then(|| self.checkout_of(claim.worktree.as_deref())),
                },
                (.., Some(id)) => Readiness::Waiting { on: id.into() },
                _ if !self.policy().allows(loaded, phase) => Readiness::Unapproved,
                (Some(claim), ..) if claim.is_with(self.caller) => Readiness::Yours,
                _ if phase.status == Status::InProgress => Readiness::Left,
                _ => Readiness::Ready,
            };
            (phase, readiness)
        })
    }

    /// By subject, the phases that other checkouts have put down, with their status there.
    fn put_down_elsewhere(&self, loaded: &LoadedPlan) -> HashMap<String, (Status, Utf8PathBuf)> {
        let (id, here) = (&loaded.location.id, self.worktree_of(loaded));
        let unmerged = self.shared.unmerged.iter().filter(|done| done.plan == *id);
        let mut found: HashMap<_, _> = unmerged
            .filter(|done| Some(done.worktree.as_path()) != here)
            .map(|done| (done.subject.clone(), (done.status, done.worktree.clone())))
            .collect();
        // The main checkout tells the board nothing, and nor does an agent that edits its plan by hand.
        let claimed = self.shared.claims.iter().filter(|claim| claim.plan == *id);
        let mut others: Vec<_> = claimed.map(|claim| claim.worktree.as_deref()).chain([None]).collect();
        others.sort();
        others.dedup();
        for root in others.into_iter().filter(|&other| other != here).map(|other| self.checkout_of(other)) {
            let Some(copy) = self.copy_in(&root, id) else { continue };
            for phase in copy.plan.phases.iter().filter(|phase| is_put_down(phase.status)) {
                let subject = copy.hashes(phase).subject;
                // A block that this checkout shares, or has lifted, may linger in a copy made before.
                let is_news = phase.status.is_settled()
                    || loaded.plan.phase(&phase.id).is_some_and(|own| own.status == Status::Pending);
                if is_news {
                    found.entry(subject).or_insert_with(|| (phase.status, root.clone()));
                }
            }
        }
        found
    }

    /// Tells the other checkouts where `phase` of this copy of a plan now stands.
    pub(crate) fn announce(&mut self, loaded: &LoadedPlan, phase: &Phase, worktree: Option<&Utf8Path>) {
        let (plan, subject) = (loaded.location.id.clone(), loaded.hashes(phase).subject);
        self.shared.unmerged.retain(|done| done.plan != plan || done.subject != subject);
        if let Some(worktree) = worktree.filter(|_| is_put_down(phase.status)) {
            self.shared.unmerged.push(Unmerged {
                plan,
                subject,
                status: phase.status,
                worktree: worktree.into(),
            });
        }
    }

    /// Forgets what worktrees did to the plan `id` that the main checkout's copy now shows.
    pub(crate) fn forget_merged(&mut self, id: &str) {
        let waiting = self.shared.unmerged.iter().any(|done| done.plan == id);
        let Some(main) = waiting.then(|| self.copy_in(&self.checkout_of(None), id)).flatten() else { return };
        let statuses: HashMap<_, _> =
            main.plan.phases.iter().map(|phase| (main.hashes(phase).subject, phase.status)).collect();
        self.shared.unmerged.retain(|done| {
            let shown =
                statuses.get(&done.subject).is_some_and(|&now| now.is_settled() || now == done.status);
            done.plan != id || !shown
        });
    }

    /// The name of the agent that `claim` was last with, as a person is shown it.
    pub(crate) fn name_on(&self, claim: &Claim) -> Option<String> {
        claim.agent.clone().or_else(|| claim.lease.holder.as_ref().map(|session| self.io.agent_name(session)))
    }

    /// The claim on a phase of `loaded`, made for the caller if there is none.
    pub(crate) fn claim_mut(&mut self, loaded: &LoadedPlan, phase: &str) -> &mut Claim {
        let (session, worktree) = (self.session_id(), self.worktree_of(loaded));
        let claim = self.shared.claim_mut(&loaded.location.id, phase, session, self.now);
        claim.worktree = worktree.map(Into::into);
        claim
    }

    /// Whose ledger an event about `phase` goes to: the caller's, or that of the agent that claimed it.
    pub(crate) fn ledger_agent(&self, loaded: &LoadedPlan, phase: &str) -> String {
        let claim =
            self.shared.claim(&loaded.location.id, phase).filter(|_| self.caller.actor != Actor::Person);
        let name = self.caller.agent.as_deref().or_else(|| claim?.agent.as_deref());
        name.and_then(|name| agent_name(name).ok()).unwrap_or_else(|| MAIN_AGENT.into())
    }

    /// Renews what the caller holds. A name's claims pass to whichever session acts under it.
    pub fn stay_alive(&mut self) {
        let Some(session) = self.session_id() else { return };
        let (caller, names) = (self.caller, &mut self.session.names);
        names.extend(caller.agent.clone().filter(|name| names.len() < 2 && !names.contains(name)));
        let named = self.shared.claims.iter_mut().filter(|claim| claim.agent.is_some());
        for claim in named.filter(|claim| claim.agent == caller.agent) {
            claim.lease.holder = Some(session.into());
        }
        let now = self.now;
        self.shared.renew(session, now);
    }
}
