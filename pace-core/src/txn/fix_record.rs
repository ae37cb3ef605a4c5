//! Keeping the tracked record of a fix in step with its change, so that whoever commits the one commits the other.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::Txn;
use crate::Result;
use crate::base::text::{shell_word, slashed};
use crate::event::ToolResult;
use crate::project::changes::Effect;
use crate::project::root::Activation;
use crate::records::fixes::{self, FixRecord};
use crate::state::touches::Owner;

impl Txn<'_> {
    /// Has the record of the fix at `index` say that it is about to change `files`, and others if `may_change_more`.
    /// Most calls add nothing, and then nothing is read or written.
    pub(crate) fn foresee_in_record(&mut self, index: usize, files: &[String], may_change_more: bool) {
        let mut record = self.record_of(index);
        record.files.extend(files.iter().cloned());
        record.files.sort();
        record.files.dedup();
        record.partial |= may_change_more;
        let has_news = self.shared.fixes[index].record.as_ref() != Some(&record);
        if has_news && (record.partial || !record.files.is_empty()) {
            self.write_record(index, record);
        }
    }

    /// Has the record of the fix at `index` list its net change, as of the last look. `unchecked` is why it is closed
    /// without its check. A record that was committed with the whole change is left as it is.
    pub(crate) fn settle_record(&mut self, index: usize, unchecked: Option<String>) -> Result<()> {
        let (before, files) =
            (self.record_of(index), self.changed_names(&Owner::Fix(self.shared.fixes[index].id)));
        let file = self.record_file(index, before.ts);
        let record = FixRecord {
            files,
            partial: false,
            unchecked: unchecked.or(before.unchecked.clone()),
            ..before.clone()
        };
        let written = self.written_record(&file);
        let is_committed = |written: &FixRecord| {
            let own = written.files.iter().chain(&record.files).map(|name| self.project.root.join(name));
            let covers = written.partial || record.files.iter().all(|name| written.files.contains(name));
            covers
                && written.unchecked == record.unchecked
                && self.io.is_committed(&own.chain([file.clone()]).collect::<Vec<_>>())
        };
        match written {
            Some(written) if written == record || is_committed(&written) => {}
            _ if record.files.is_empty() => self.drop_record(index),
            _ => self.write_record(index, record),
        }
        Ok(())
    }

    /// Has the record of the fix at `index` say whether its latest check failed, in case it is committed unfinished.
    pub(crate) fn note_check_in_record(&mut self, index: usize, has_passed: bool) {
        if self.shared.fixes[index].record.is_none() {
            return;
        }
        let mut record = self.record_of(index);
        if has_passed == (record.unchecked.as_deref() == Some(fixes::CHECK_FAILED)) {
            record.unchecked = (!has_passed).then(|| fixes::CHECK_FAILED.into());
            self.write_record(index, record);
        }
    }

    /// Takes back the record of the fix at `index`, which changed nothing or leaves its change to other work.
    pub(crate) fn drop_record(&mut self, index: usize) {
        if let Some(record) = self.shared.fixes[index].record.take() {
            let file = self.record_file(index, record.ts);
            self.effects.retain(|effect| !matches!(effect, Effect::Write { path, .. } if *path == file));
            let removal = self.io.node(&file).map(|_| Effect::Remove(file.clone()));
            self.effects.extend(removal);
            self.offer_to_git(file);
        }
    }

    /// The caller's shell is about to commit. `git commit -a` takes no new file, so pace stages its own records.
    pub(crate) fn stage_records(&mut self) {
        self.session.turn.is_committing = true;
        let root = &self.project.root;
        let own: Vec<_> = self.session.unstaged.extract_if(.., |file| file.starts_with(root)).collect();
        own.into_iter().for_each(|file| self.offer_to_git(file));
    }

    /// A command that commits has ended in `cwd`. `git commit FILE` leaves out whatever else is staged, so the agent
    /// hears of the records that stayed behind their change.
    pub(crate) fn tell_records_left_out(&mut self, cwd: &Utf8Path, result: ToolResult) {
        let mut left_out = Vec::new();
        for file in std::mem::take(&mut self.session.turn.staged) {
            let is_here = file.starts_with(&self.project.root);
            if is_here && self.io.is_committed(std::slice::from_ref(&file)) {
                continue;
            }
            if is_here && !result.has_failed() && self.is_change_committed(&file) {
                left_out.push(shell_word(&slashed(file.strip_prefix(cwd).unwrap_or(&file))).into_owned());
            } else {
                self.offer_to_git(file);
            }
        }
        if !left_out.is_empty() {
            self.say(format!(
                "[pace] The commit left out pace's record of this work, which CI reads. Run `git commit -m 'Record the work' {}`.",
                left_out.join(" ")
            ));
        }
    }

    /// The title of the fix at `index`, or a name made of its files if pace opened it.
    pub(crate) fn tracked_title(&self, index: usize) -> String {
        let fix = &self.shared.fixes[index];
        if fix.title == fixes::UNNAMED { fixes::named_by(&fix.spend.names()) } else { fix.title.clone() }
    }

    fn record_of(&self, index: usize) -> FixRecord {
        let (fix, ts) = (
            &self.shared.fixes[index],
            Timestamp::from_millisecond(self.now.as_millisecond()).unwrap_or(self.now),
        );
        let blank = || FixRecord { ts, title: None, files: Vec::new(), partial: false, unchecked: None };
        FixRecord {
            title: Some(fix.title.clone()).filter(|title| title != fixes::UNNAMED),
            ..fix.record.clone().unwrap_or_else(blank)
        }
    }

    /// Whether every file that the record in `file` names is committed.
    fn is_change_committed(&self, file: &Utf8Path) -> bool {
        let names = self.written_record(file).map(|record| record.files).unwrap_or_default();
        let changed: Vec<_> = names.iter().map(|name| self.project.root.join(name)).collect();
        // Asked about no path, git would answer for the whole tree.
        changed.is_empty() || self.io.is_committed(&changed)
    }

    /// The record of a fix that `file` holds, if it can be read.
    pub(crate) fn written_record(&self, file: &Utf8Path) -> Option<FixRecord> {
        serde_json::from_str(&self.read_text(file).ok()??.content).ok()
    }

    fn record_file(&self, index: usize, began: Timestamp) -> Utf8PathBuf {
        let name = format!("{}-{:08x}{}", began.strftime("%F"), self.shared.fixes[index].id, fixes::ENDING);
        self.project.root.join(fixes::DIR).join(name)
    }

    fn write_record(&mut self, index: usize, record: FixRecord) {
        if self.project.activation == Activation::Enforced {
            let file = self.record_file(index, record.ts);
            self.write(
                file.clone(),
                serde_json::to_string(&record).expect("it has only strings for keys") + "\n",
            );
            self.shared.fixes[index].record = Some(record);
            self.offer_to_git(file);
        }
    }

    /// Stages `file` if a commit is coming in the command that runs now, and else before the next one.
    pub(crate) fn offer_to_git(&mut self, file: Utf8PathBuf) {
        /// Older ones were committed by a person long ago.
        const MOST_WAITING: usize = 20;
        if self.session.turn.is_committing {
            self.session.turn.staged.insert(file.clone());
            return self.effects.push(Effect::Stage(file));
        }
        let waiting = &mut self.session.unstaged;
        waiting.retain(|known| *known != file);
        waiting.drain(..waiting.len().saturating_sub(MOST_WAITING));
        waiting.push(file);
    }
}
