//! An event as one project sees it.

use camino::{Utf8Path, Utf8PathBuf};

use crate::event::{Change, Delivery, Event, EventKind, HostTraits, StopCause, Tool, ToolResult};
use crate::layouts;
use crate::project::location::Role;
use crate::project::paths::PathKind;
use crate::shell::{Analysis, PaceCall};
use crate::state::shared::Question;
use crate::txn::Txn;

/// An event, with what it does to one project worked out.
#[derive(Clone)]
pub struct ProjectEvent<'a> {
    /// The event.
    pub sent: &'a Event,
    /// Its host.
    pub host: HostTraits,
    /// How it arrived, where it came as a payload.
    pub delivery: Option<Delivery>,
    /// What its shell command does.
    pub shell: Option<&'a Analysis>,
    /// The files that it writes in this project, or in none.
    pub writes: Vec<Write<'a>>,
    /// The pace commands that it runs in this project.
    pub commands: Vec<PaceCall>,
    /// The project is not the one around the event's directory, so commands for it need `-C`.
    pub remote: bool,
    /// The project is another checkout of the event's own, and the session's turn ends only in that one.
    pub is_twin: bool,
    /// The linked worktree that the agent works in, where the project is its main checkout.
    pub from_worktree: Option<&'a Utf8Path>,
    /// This very event has been seen and counted before. The engine works that out.
    pub redelivered: bool,
}

/// One file that a tool call writes.
#[derive(Debug, Clone)]
pub struct Write<'a> {
    /// Where it really is, with links followed.
    pub path: Utf8PathBuf,
    /// The absolute path as the call spelled it.
    pub spelled: Utf8PathBuf,
    /// What becomes of it.
    pub change: &'a Change,
    /// How many of the pace calls in the same command have surely run before it.
    pub stage: usize,
    /// Those calls change the work that it belongs to. The engine works that out.
    pub is_later: bool,
    /// What it is to the project; `None` outside it. The engine works that out.
    pub kind: Option<PathKind>,
    /// Its path from the root, if the gates count it as an edit. The engine works that out.
    pub edit: Option<Utf8PathBuf>,
}

impl<'a> Write<'a> {
    /// A write that the engine has yet to place.
    pub fn new(path: Utf8PathBuf, spelled: Utf8PathBuf, change: &'a Change) -> Self {
        Self { path, spelled, change, stage: 0, is_later: false, kind: None, edit: None }
    }
}

impl<'a> ProjectEvent<'a> {
    /// Works out what each write is to the project.
    pub(super) fn place_writes(&mut self, txn: &Txn) {
        for write in &mut self.writes {
            let shown = txn.project.shown(&write.path);
            write.kind = layouts::path_kind(txn.io, txn.project, &write.path);
            let in_work = write.kind == Some(PathKind::Project) || write.path == txn.project.root;
            let is_merged = || txn.io.merge().is_some_and(|merge| merge.files.contains(shown));
            // Ignore rules take long to read, and what counted for the work in hand goes on counting.
            let is_kept =
                || txn.shared.has_changed(txn.session_id(), shown) || !txn.io.is_ignored(&write.path);
            write.edit = (in_work && !is_merged() && is_kept()).then(|| shown.into());
        }
    }

    /// The project files that the call changes.
    pub(crate) fn edits(&self) -> Vec<&Utf8Path> {
        self.writes.iter().filter_map(|write| write.edit.as_deref()).collect()
    }

    /// The same, each with what becomes of it.
    pub(crate) fn edit_changes(&self) -> Vec<(&Utf8Path, &Change)> {
        self.writes.iter().filter_map(|write| Some((write.edit.as_deref()?, write.change))).collect()
    }

    /// Whether some of its edits are for work that a pace call in the same command opens.
    pub(super) fn has_later_edits(&self) -> bool {
        self.writes.iter().any(|write| write.is_later)
    }

    /// The event without those edits.
    pub(super) fn before_change_of_work(&self) -> Self {
        let sooner = |write: &Write<'a>| Write {
            edit: write.edit.clone().filter(|_| !write.is_later),
            ..write.clone()
        };
        Self { writes: self.writes.iter().map(sooner).collect(), commands: self.commands.clone(), ..*self }
    }

    /// Whether it edits a file after one of its pace calls that `is_meant`.
    pub(super) fn edits_after(&self, is_meant: impl Fn(&PaceCall) -> bool) -> bool {
        let mut calls = self.commands.iter().filter(|call| is_meant(call));
        calls.any(|call| self.writes.iter().any(|write| write.edit.is_some() && write.stage > call.position))
    }

    /// Its shell command, and where that starts below the project's `root`.
    pub(super) fn command_in(&self, root: &Utf8Path) -> Option<(&'a str, Utf8PathBuf)> {
        let (EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. }) = &self.sent.kind else {
            return None;
        };
        let Tool::Shell { command, dir, .. } = tool else { return None };
        let dir = self.sent.cwd.join(dir.as_deref().unwrap_or("".into()));
        Some((command, dir.strip_prefix(root).unwrap_or("".into()).into()))
    }

    /// Whether its command has git move the checkout. Of several checkouts, only the event's own follows that.
    pub(super) fn moves_git(&self) -> bool {
        !self.is_twin && self.shell.is_some_and(|shell| shell.moves_git)
    }

    /// Whether its command makes a commit.
    pub(super) fn commits(&self) -> bool {
        self.shell.is_some_and(|shell| shell.calls.iter().any(|call| call.is_git_with("commit")))
    }

    pub(super) fn is_coming(&self) -> bool {
        matches!(self.sent.kind, EventKind::BeforeTool { .. })
    }

    /// The project files that a call which has not run yet would change, if any.
    pub(crate) fn coming_edits(&self) -> Option<Vec<&Utf8Path>> {
        Some(self.edits()).filter(|edits| self.is_coming() && !edits.is_empty())
    }

    /// Whether an agent is about to have the chance to edit the plan by hand.
    pub(super) fn may_lead_to_plan_edit(&self) -> bool {
        matches!(self.sent.kind, EventKind::Prompt { .. })
            || self.coming_writes().any(|write| write.kind == Some(PathKind::Planning(Role::Plan)))
            || self.is_coming() && self.shell.is_some_and(|shell| shell.opaque)
    }

    /// Every write of a call that has not run yet.
    pub(crate) fn coming_writes(&self) -> impl Iterator<Item = &Write<'a>> {
        self.writes.iter().filter(|_| self.is_coming())
    }

    /// The tool that the main agent has just used with success.
    pub(crate) fn main_agents_call(&self) -> Option<&'a Tool> {
        match &self.sent.kind {
            EventKind::AfterTool { tool, result: ToolResult::Succeeded, .. }
                if self.sent.subagent.is_none() =>
            {
                Some(tool)
            }
            _ => None,
        }
    }

    /// Whether this is a stop that only waits for a background task of this turn.
    pub(crate) fn is_put_off(&self, txn: &Txn) -> bool {
        let EventKind::Stop { cause: StopCause::Waiting, tasks, .. } = &self.sent.kind else { return false };
        tasks.is_empty() || tasks.iter().any(|task| !txn.session.old_tasks.contains(task))
    }

    /// Whether the main agent ends its turn of its own accord.
    pub(crate) fn is_stop(&self, txn: &Txn) -> bool {
        matches!(self.sent.kind, EventKind::Stop { cause: StopCause::Finished | StopCause::Waiting, .. })
            && self.sent.subagent.is_none()
            && !self.is_put_off(txn)
    }

    /// Whether this is a stop by an agent that is not waiting for its person.
    pub(crate) fn may_be_held(&self, txn: &Txn) -> bool {
        let session = txn.session_id();
        let asked = || {
            txn.shared.pending.as_ref().is_some_and(|pending| !pending.overtaken && pending.is_from(session))
        };
        let blocked = || {
            let mut questions =
                txn.shared.claims.iter().filter(|claim| claim.question == Some(Question::Asked));
            questions.any(|claim| !claim.lease.excludes(session, txn.now))
        };
        self.is_stop(txn) && !asked() && !blocked()
    }
}
