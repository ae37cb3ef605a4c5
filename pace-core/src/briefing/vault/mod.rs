//! Notes in the user's Obsidian vault. pace only reads them.

mod note;

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub(crate) use note::Note;

use crate::base::frame::first_of;
use crate::project::io::Node;
use crate::txn::Txn;

const FOLDERS: [&str; 2] = ["thoughts", "knowledge"];
const MOST_NOTES: usize = 5;

/// A note that names this project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RelatedNote {
    /// Its file, from the vault.
    pub file: String,
    /// `discussing` or `concluded`, as a rule.
    pub status: String,
    /// Its one-line summary.
    pub summary: String,
}

/// What the vault has on this project.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Related {
    /// The vault; `None` if none is set.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Path>"))]
    pub vault: Option<Utf8PathBuf>,
    /// The notes that are not archived, the latest first.
    pub notes: Vec<RelatedNote>,
    /// What could not be read.
    pub problems: Vec<String>,
}

/// The notes on the caller's project.
pub fn related(txn: &Txn) -> Related {
    let Some(vault) = txn.io.vault() else { return Related::default() };
    let (project, mut found, mut problems) = (txn.project.name(), Vec::new(), Vec::new());
    if txn.io.node(&vault) != Some(Node::Dir) {
        problems.push(format!("{vault} is not a directory. Check PACE_VAULT_PATH or the vault setting."));
    }
    for folder in FOLDERS {
        for name in
            txn.io.names(&vault.join(folder)).into_iter().filter(|name| crate::decisions::is_file_name(name))
        {
            let file = format!("{folder}/{name}");
            let read = txn.io.read_users(&vault.join(&file));
            match read.and_then(|text| {
                Note::parse(&text.unwrap_or_default().content).map_err(|error| error.in_file(&file))
            }) {
                Ok(note) if note.projects.contains(&project) && note.status != "archived" => {
                    found.push((file, note))
                }
                Ok(_) => {}
                Err(error) => problems.push(error.message),
            }
        }
    }
    found.sort_by_cached_key(|(file, note)| (Reverse(note.updated.clone()), file.clone()));
    problems.sort();
    let notes = found.into_iter().map(|(file, note)| RelatedNote {
        file,
        status: note.status,
        summary: note.summary,
    });
    Related { vault: Some(vault), notes: notes.collect(), problems }
}

pub(crate) fn tell_related(txn: &mut Txn) {
    let Related { vault: Some(vault), notes, problems } = related(txn) else { return };
    let mut lines: Vec<_> = notes
        .iter()
        .take(MOST_NOTES)
        .map(|note| {
            crate::base::text::excerpt(&format!("[{}] {}: {}", note.status, note.file, note.summary), 320)
        })
        .collect();
    lines.extend(
        (notes.len() > MOST_NOTES).then(|| format!("({} more notes left out)", notes.len() - MOST_NOTES)),
    );
    lines.extend(first_of(problems.into_iter(), 2, "unreadable notes"));
    txn.say_data(
        &format!("Notes in the vault {}:", crate::base::text::escape_for_model(vault.as_str(), 200)),
        lines,
    );
}

/// Gives the format, once, to a context that is about to write a whole note.
pub(crate) fn tell_format<'a>(txn: &mut Txn, rewritten: impl Iterator<Item = &'a Utf8Path>) {
    let mut folders =
        rewritten.filter_map(Utf8Path::parent).filter(|dir| FOLDERS.iter().any(|name| dir.ends_with(name)));
    if folders.any(|folder| txn.io.vault().as_deref() == folder.parent()) && txn.is_news("note format", "") {
        txn.say(format!(
            "[pace] A vault note opens with front matter: status (discussing, concluded or archived), projects: [{}], \
             tags, summary (the point itself, within 80 characters), created, updated and, in knowledge/, sources. \
             Then come a title, `## Summary` and `## Details`.",
            crate::base::text::escape_for_model(&txn.project.name(), 100)
        ));
    }
}
