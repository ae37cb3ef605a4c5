//! Notes in the user's Obsidian vault. pace only reads them.

mod note;

use std::cmp::Reverse;

use camino::Utf8PathBuf;
use serde::Serialize;

pub(crate) use note::Note;

use crate::brief::first_of;
use crate::engine::Incident;
use crate::event::Change;
use crate::scene::Scene;
use crate::site::Site;
use crate::world::Node;

const SHELVES: [&str; 2] = ["thoughts", "knowledge"];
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
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Path>"))]
    pub vault: Option<Utf8PathBuf>,
    /// The notes that are not archived, the latest first.
    pub notes: Vec<RelatedNote>,
    /// What could not be read.
    pub problems: Vec<String>,
}

/// A project's name as a vault gives it.
pub(crate) fn project_name(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}

/// The name of the project at `site`: that of its main checkout's directory.
pub(crate) fn own_name(site: &Site) -> String {
    project_name(site.home.as_ref().unwrap_or(&site.root).file_name().unwrap_or_default())
}

/// The notes on the caller's project.
pub fn related(scene: &Scene) -> Related {
    let Some(vault) = scene.world.vault() else { return Related::default() };
    let (project, mut found, mut problems) = (own_name(scene.site), Vec::new(), Vec::new());
    if scene.world.node(&vault) != Some(Node::Dir) {
        problems.push(format!("{vault} is not a directory. Check PACE_VAULT_PATH or the vault setting."));
    }
    for shelf in SHELVES {
        for name in scene
            .world
            .names(&vault.join(shelf))
            .into_iter()
            .filter(|name| crate::decision::is_file_name(name))
        {
            let file = format!("{shelf}/{name}");
            let read = scene.world.read_users(&vault.join(&file));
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

pub(crate) fn tell_related(scene: &mut Scene) {
    let Related { vault: Some(vault), notes, problems } = related(scene) else { return };
    let mut lines: Vec<_> = notes
        .iter()
        .take(MOST_NOTES)
        .map(|note| crate::text::excerpt(&format!("[{}] {}: {}", note.status, note.file, note.summary), 320))
        .collect();
    lines.extend(
        (notes.len() > MOST_NOTES).then(|| format!("({} more notes left out)", notes.len() - MOST_NOTES)),
    );
    lines.extend(first_of(problems.into_iter(), 2, "unreadable notes"));
    scene.say_data(&format!("Notes in the vault {}:", crate::text::inert(vault.as_str(), 200)), lines);
}

/// Gives the format, once, to a context that is about to write a whole note.
pub(crate) fn tell_format(scene: &mut Scene, incident: &Incident) {
    let whole = incident.coming_writes().filter(|write| matches!(write.change, Change::Replace { .. }));
    let mut shelves = whole
        .filter_map(|write| write.path.parent())
        .filter(|dir| SHELVES.iter().any(|name| dir.ends_with(name)));
    if shelves.any(|shelf| scene.world.vault().as_deref() == shelf.parent())
        && scene.is_news("note format", "")
    {
        scene.say(format!(
            "[pace] A vault note opens with front matter: status (discussing, concluded or archived), projects: [{}], \
             tags, summary (the point itself, within 80 characters), created, updated and, in knowledge/, sources. \
             Then come a title, `## Summary` and `## Details`.",
            crate::text::inert(&own_name(scene.site), 100)
        ));
    }
}
