//! Which agent is on what, across all plans and worktrees.

use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::Serialize;

use crate::state::session::EditTally;
use crate::state::shared::{Claim, Fix, Lease, Question};
use crate::txn::Txn;

/// A fix or a phase that has been taken up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Holding {
    /// The agent's name, or else its session.
    pub holder: Option<String>,
    /// The agent, as a person is shown it.
    pub name: Option<String>,
    /// The plan's id; `None` for a fix.
    pub plan: Option<String>,
    /// The phase's id.
    pub phase: Option<String>,
    /// The title of the phase or fix.
    pub title: String,
    /// The linked worktree that it is in.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Path>"))]
    pub worktree: Option<Utf8PathBuf>,
    /// The holder's last activity, to within a minute or so.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Time"))]
    pub seen: Timestamp,
    /// Somebody holds it, and the lease has not run out.
    pub live: bool,
    /// It is blocked on a question that nobody has answered.
    pub asks: bool,
    /// What has been changed for it.
    pub changed: EditTally,
    /// How many edits it may make, if it is a fix and the settings limit that.
    pub budget: Option<usize>,
    /// How many files of code it may change, if it is a fix.
    pub most_files: Option<usize>,
}

/// The open fixes, then the claims.
pub fn roster(txn: &Txn) -> Vec<Holding> {
    let holding = |lease: &Lease, title: &str, spend: &EditTally| Holding {
        holder: lease.holder.clone(),
        name: lease.holder.as_ref().map(|session| txn.io.agent_name(session)),
        plan: None,
        phase: None,
        title: title.into(),
        worktree: None,
        seen: lease.renewed,
        live: lease.holder.is_some() && lease.is_live(txn.now),
        asks: false,
        changed: spend.clone(),
        budget: None,
        most_files: None,
    };
    let fix = |fix: &Fix| Holding {
        budget: txn.config.fix_edits,
        most_files: Some(txn.config.fix_files),
        ..holding(&fix.lease, &fix.title, &fix.spend)
    };
    let mut copies = std::collections::HashMap::new();
    let claim = |claim: &Claim| {
        let location = (txn.checkout_of(claim.worktree.as_deref()), claim.plan.clone());
        let copy = copies.entry(location).or_insert_with_key(|(root, plan)| txn.copy_in(root, plan));
        // A claim outlives a phase that was finished by hand, until the next sweep.
        let phase = copy.as_ref()?.plan.phase(&claim.phase).filter(|phase| !phase.status.is_settled())?;
        Some(Holding {
            holder: claim.holder().map(Into::into),
            name: txn.name_on(claim),
            plan: Some(claim.plan.clone()),
            phase: Some(claim.phase.clone()),
            worktree: claim.worktree.clone(),
            asks: claim.question == Some(Question::Asked),
            ..holding(&claim.lease, &phase.title, &claim.spend)
        })
    };
    txn.shared.fixes.iter().map(fix).chain(txn.shared.claims.iter().filter_map(claim)).collect()
}

/// Work that a linked worktree has finished, and that this checkout does not have yet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnmergedWork {
    /// The worktree.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub worktree: Utf8PathBuf,
    /// The plan's id; `None` for a fix.
    pub plan: Option<String>,
    /// The phase's id.
    pub phase: Option<String>,
    /// The title of the phase or fix.
    pub title: String,
    /// Its status there.
    pub status: crate::plan::Status,
}

impl std::fmt::Display for UnmergedWork {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self
            .phase
            .as_ref()
            .zip(self.plan.as_ref())
            .map_or("a fix".into(), |(id, plan)| format!("phase {id} of {plan}"));
        let place = self.worktree.file_name().unwrap_or_default();
        f.write_str(&crate::base::text::one_line(&format!(
            "{}: {} in {place} ({name})",
            self.title, self.status
        )))
    }
}

/// What has been finished in the linked `worktrees`, each given as the project's root there, and not merged here.
pub fn unmerged(txn: &Txn, worktrees: &[Utf8PathBuf]) -> Vec<UnmergedWork> {
    use crate::records::fixes;
    let (here, mut found) = (&txn.project.root, Vec::new());
    for worktree in worktrees.iter().filter(|worktree| *worktree != here) {
        let told = txn.shared.unmerged.iter().filter(|done| done.worktree == *worktree);
        for plan in told.map(|done| &done.plan).collect::<std::collections::BTreeSet<_>>() {
            let Some(theirs) = txn.copy_in(worktree, plan) else { continue };
            let ours = txn.copy_in(here, plan);
            let is_here = |title: &str| {
                ours.iter()
                    .flat_map(|ours| &ours.plan.phases)
                    .any(|own| own.title == title && own.status.is_settled())
            };
            found.extend(
                theirs
                    .plan
                    .phases
                    .iter()
                    .filter(|phase| phase.status.is_settled() && !is_here(&phase.title))
                    .map(|phase| UnmergedWork {
                        worktree: worktree.clone(),
                        plan: Some(plan.clone()),
                        phase: Some(phase.id.clone()),
                        title: phase.title.clone(),
                        status: phase.status,
                    }),
            );
        }
        let mut names = txn.io.names(&worktree.join(fixes::DIR));
        let is_open =
            |name: &str| txn.shared.fixes.iter().any(|fix| name.contains(&format!("-{:08x}.", fix.id)));
        names.retain(|name| !is_open(name) && txn.io.node(&here.join(fixes::DIR).join(name)).is_none());
        names.sort();
        let records =
            names.iter().filter_map(|name| txn.written_record(&worktree.join(fixes::DIR).join(name)));
        found.extend(records.map(|record| UnmergedWork {
            worktree: worktree.clone(),
            plan: None,
            phase: None,
            title: record.name(),
            status: crate::plan::Status::Complete,
        }));
    }
    found
}
