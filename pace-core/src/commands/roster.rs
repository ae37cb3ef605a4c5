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
            plan: Some(claim.plan.clone()),
            phase: Some(claim.phase.clone()),
            worktree: claim.worktree.clone(),
            asks: claim.question == Some(Question::Asked),
            ..holding(&claim.lease, &phase.title, &claim.spend)
        })
    };
    txn.shared.fixes.iter().map(fix).chain(txn.shared.claims.iter().filter_map(claim)).collect()
}
