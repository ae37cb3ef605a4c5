//! Writing what was done to the plan, its ledger and its journal together.

use super::Txn;
use crate::Result;
use crate::base::text::{excerpt, quoted};
use crate::layouts::{self, Edit};
use crate::plan::Status;
use crate::project::changes::Effect;
use crate::project::loaded_plan::LoadedPlan;
use crate::records::journal;
use crate::records::ledger::{self, Entry, LET_GO, SUMMARY_LIMIT};
use crate::state::activity::Unjournaled;
use crate::state::session::Seen;
use crate::state::touches::Owner;

impl Txn<'_> {
    /// Makes `edit` in the plan, and asks for it to be saved. Gives the id of what it added, if anything.
    pub(crate) fn revise(&mut self, loaded: &mut LoadedPlan, edit: Edit) -> Result<String> {
        layouts::of(&loaded.location).revise(self, loaded, edit)
    }

    /// Gives a phase a new status in the plan, the ledger and the journal.
    pub(crate) fn move_phase(
        &mut self,
        loaded: &mut LoadedPlan,
        id: &str,
        status: Status,
        note: Option<&str>,
        action: &str,
    ) -> Result<()> {
        let (owner, is_put_down) = (Owner::phase(&loaded.location.id, id), status != Status::InProgress);
        if is_put_down {
            self.catch_up()?;
            self.disown_commands(&owner);
        }
        self.revise(loaded, Edit::Phase { id, status, note })?;
        self.announce(loaded, loaded.phase(id)?, self.worktree_of(loaded));
        let mut files = if is_put_down { self.changed_names(&owner) } else { Vec::new() };
        // Where the rules are off nothing is measured, and what another worktree did is in its own book.
        let named = self
            .shared
            .claim(&loaded.location.id, id)
            .filter(|_| is_put_down && self.book().page(&owner).is_none());
        files.extend(named.into_iter().flat_map(|claim| claim.spend.names()));
        if status == Status::Complete {
            let what = format!(
                "Completed phase {id} {} of plan {}",
                quoted(&loaded.phase(id)?.title),
                loaded.location.id
            );
            let paths: Vec<_> = files.iter().map(Into::into).collect();
            self.remember_ended(Some(&loaded.location.id), &what, &paths);
            self.session.turn.completed_phase = true;
        }
        if let Some(seen) = self.session.seen.as_mut().filter(|seen| seen.plan == loaded.location.id) {
            let mark = Seen::mark(loaded.phase(id)?);
            if status == Status::Complete {
                seen.complete.insert(mark)
            } else {
                seen.complete.remove(&mark)
            };
        }
        let event = match status {
            Status::Complete => crate::records::ledger::PHASE_COMPLETE,
            Status::Blocked => ledger::PHASE_BLOCKED,
            Status::Skipped => ledger::PHASE_SKIPPED,
            Status::Pending => ledger::PHASE_PARKED,
            _ => ledger::PHASE_START,
        };
        self.record_event(loaded, id, event, action, files)?;
        if is_put_down {
            self.shared.release(&loaded.location.id, id);
        }
        Ok(())
    }

    /// Lists the files of a phase that was completed by hand, as `pace done` would have. Only the ledger travels
    /// with the branch, so without this they would be nobody's there.
    pub(crate) fn record_files(&mut self, loaded: &mut LoadedPlan, id: &str) -> Result<()> {
        let files = self.changed_names(&Owner::phase(&loaded.location.id, id));
        if files.is_empty() {
            return Ok(());
        }
        self.record_event(loaded, id, "progress", &format!("Phase {id} was marked complete by hand"), files)
    }

    /// Writes one event to the ledger, and to the journal under its phase.
    pub(crate) fn record_event(
        &mut self,
        loaded: &mut LoadedPlan,
        phase: &str,
        event: &str,
        action: &str,
        files: Vec<String>,
    ) -> Result<()> {
        // Whoever goes on with a plan no longer asks to give it up.
        self.shared.abandon.take_if(|(plan, _)| *plan == loaded.location.id);
        /// The ledger has every file, and the journal as many as anyone would read.
        const MOST_IN_JOURNAL: usize = 100;
        self.journal(loaded, phase, action, &files[..files.len().min(MOST_IN_JOURNAL)])?;
        let summary = excerpt(action, crate::records::ledger::SUMMARY_LIMIT);
        let agent = self.ledger_agent(loaded, phase);
        self.record(
            loaded,
            Entry { agent, phase: phase.into(), event: event.into(), summary, files, proof: None },
        );
        Ok(())
    }

    /// Writes `action` to the journal, under `phase` if that has started.
    pub(crate) fn journal(
        &mut self,
        loaded: &LoadedPlan,
        phase: &str,
        action: &str,
        files: &[String],
    ) -> Result<()> {
        self.journal_written(&loaded.location.id);
        // What is done to a phase before it starts is planning, and gives it no start time.
        let phase = loaded.plan.phase(phase).filter(|phase| phase.status != Status::Pending);
        let entry = journal::Entry { phase, action, files, at: self.now };
        layouts::of(&loaded.location).journal(self, loaded, &entry)
    }

    /// The journal of `plan` is up to date.
    pub(crate) fn journal_written(&mut self, plan: &str) {
        self.session.activity.unnoted = 0;
        self.shared
            .claims
            .iter_mut()
            .filter(|claim| claim.plan == plan)
            .for_each(|claim| claim.unjournaled = Unjournaled::default());
    }

    /// Notes a stop that was let go in the plan's ledger, which unlike the log travels with the branch.
    pub(crate) fn record_let_go(&mut self, cause: &str) {
        let Some(loaded) = self.open_plan() else { return };
        let phase = self.session.phase.clone().unwrap_or_default();
        let summary = excerpt(&format!("The agent stopped unfinished. {cause}"), SUMMARY_LIMIT);
        let entry = Entry {
            agent: self.ledger_agent(&loaded, &phase),
            files: self.changed_names(&Owner::phase(&loaded.location.id, &phase)),
            phase,
            event: LET_GO.into(),
            summary,
            ..Entry::default()
        };
        let at = self.now;
        self.effects.push(Effect::Record { location: loaded.location.clone(), entry: Box::new(entry), at });
    }
}
