//! One file's change, worked out before anything is written.

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::base::text::Text;
use serde::Serialize;
use similar::TextDiff;

use super::part::{Part, content_digest};
use super::receipt::{Mend, Trace};
use crate::sys::batch::Batch;
use crate::sys::files;

/// A file that an install or uninstall creates, changes or removes.
#[derive(Debug, Clone, Serialize)]
pub struct FileChange {
    /// The file.
    pub path: Utf8PathBuf,
    /// What becomes of it.
    pub action: Action,
    #[serde(skip)]
    before: Text,
    #[serde(skip)]
    after: String,
    /// How many of the path's last components go with the file.
    #[serde(skip)]
    created: usize,
}

/// What becomes of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It is new.
    Create,
    /// pace's part of it changes.
    Update,
    /// Nothing but pace's part was in it.
    Remove,
    /// It would be all pace's, but someone has edited it.
    Keep,
}

impl FileChange {
    /// Puts `part` in the file at `path`, and notes in `trace` how to get the file back.
    pub(super) fn adding(
        path: &Utf8Path,
        part: &Part,
        trace: &mut Option<Trace>,
        force: bool,
    ) -> Result<Option<Self>> {
        let Some(before) = files::read_text(path)? else {
            let missing = path.ancestors().take_while(|path| path.symlink_metadata().is_err()).count();
            let created = missing.max(trace.as_ref().map_or(0, |trace| trace.created));
            let after = part.add("", force)?;
            let written = matches!(part, Part::Whole(_)).then(|| content_digest(&after));
            *trace = Some(Trace { created, written, mend: None });
            return Ok(Some(Self {
                path: path.into(),
                action: Action::Create,
                before: Text::default(),
                after,
                created,
            }));
        };
        let text = &before.content;
        if !force && is_edited(part, text, trace.as_ref()) {
            return Ok(Self::new(path, Action::Keep, &before, text.clone(), 0));
        }
        let after = part.add(text, force).map_err(|error| error.in_file(path))?;
        let original = original(part, text, trace.as_ref())?;
        let created = trace
            .as_ref()
            .map_or(usize::from(original != *text && is_blank(&original)), |trace| trace.created);
        *trace = Some(match part {
            Part::Whole(_) => {
                Trace { created: created.max(1), written: Some(content_digest(&after)), mend: None }
            }
            _ => Trace { created, written: None, mend: Mend::between(&part.remove(&after)?, &original) },
        });
        Ok(Self::new(path, Action::Update, &before, after, created))
    }

    /// Takes `part` out of the file at `path`.
    pub(super) fn removing(path: &Utf8Path, part: &Part, trace: Option<Trace>) -> Result<Option<Self>> {
        let Some(before) = files::read_text(path)? else { return Ok(None) };
        let text = &before.content;
        if is_edited(part, text, trace.as_ref()) {
            return Ok(Self::new(path, Action::Keep, &before, text.clone(), 0));
        }
        let after = original(part, text, trace.as_ref()).map_err(|error| error.in_file(path))?;
        // With no trace, as in a clone, whatever is left empty was most likely made for pace.
        let created = trace.map_or(if after == *text { 0 } else { usize::MAX }, |trace| trace.created);
        let gone = created > 0 && is_blank(&after) && !path.is_symlink();
        Ok(if gone {
            Self::new(path, Action::Remove, &before, String::new(), created)
        } else {
            Self::new(path, Action::Update, &before, after, created)
        })
    }

    fn new(path: &Utf8Path, action: Action, before: &Text, after: String, created: usize) -> Option<Self> {
        (action != Action::Update || after != before.content).then(|| Self {
            path: path.into(),
            action,
            before: before.clone(),
            after,
            created,
        })
    }

    /// The change as a unified diff, with the file called `name`.
    pub fn diff(&self, name: &str) -> String {
        TextDiff::from_lines(&self.before.content, &self.after).unified_diff().header(name, name).to_string()
    }

    /// Adds the change to `batch`.
    pub(super) fn stage(&self, batch: &mut Batch) -> Result<()> {
        match self.action {
            Action::Keep => {}
            Action::Create | Action::Update => {
                batch.write(&files::resolve(&self.path), &self.before.encode(&self.after))?;
            }
            Action::Remove => batch.remove(&self.path),
        }
        Ok(())
    }

    /// Removes the folders that were made for a file that has gone, if they are empty and not in `bounds`.
    pub(super) fn prune(&self, bounds: &[&Utf8Path]) {
        let made = self.path.ancestors().take(self.created).skip(1).filter(|_| self.action == Action::Remove);
        made.take_while(|dir| !bounds.contains(dir) && std::fs::remove_dir(dir).is_ok()).for_each(drop);
    }
}

/// Whether a file that would be all pace's is neither this release's nor the one that pace wrote.
fn is_edited(part: &Part, text: &str, trace: Option<&Trace>) -> bool {
    let Part::Whole(content) = part else { return false };
    let found = content_digest(text);
    found != content_digest(content) && trace.is_none_or(|trace| trace.written.as_ref() != Some(&found))
}

/// The file as it would be had pace never been there.
fn original(part: &Part, text: &str, trace: Option<&Trace>) -> Result<String> {
    let stripped = part.remove(text)?;
    Ok(match trace {
        Some(trace) => trace.mend.as_ref().and_then(|mend| mend.apply(&stripped)).unwrap_or(stripped),
        None if part.is_in(text) => stripped,
        None => text.into(),
    })
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || "{}".contains(c))
}
