//! `pace import`: work from a pm store or from a Markdown plan. The source is only read.

mod design;
mod document;
mod pm;

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

pub(crate) use document::unbridged;

use crate::base::text::{counted, digest, one_line, with_lines};
use crate::commands::Receipt;
use crate::decisions::{self, Decision, canonical_id};
use crate::layouts::signs::PM_STORE;
use crate::plan::{Phase, Status};
use crate::project::io::Node;
use crate::txn::Txn;
use crate::txn::guide::next_step;
use crate::{Error, Result};

/// What has been imported: a key a line, so that nothing comes across twice.
const RECORD: &str = ".pace/imported";
/// What messages call a source that is no file.
const GIVEN: &str = "the text";

/// What to import.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    /// A Markdown plan, or pm's directory or `data.json`. Without it, the project's pm store, or else its newest plan
    /// under `docs/` that has not been imported.
    pub file: Option<Utf8PathBuf>,
    /// The text of a Markdown plan, in place of a file.
    pub text: Option<String>,
    /// A design note to take decisions from. Without it, the one that is named after the plan.
    pub spec: Option<Utf8PathBuf>,
    /// Say what would come across, and write nothing.
    pub dry_run: bool,
}

/// What came across.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Imported {
    /// The plan to carry on with, and what to do next.
    #[serde(flatten)]
    pub receipt: Receipt,
    /// Everything that was brought.
    #[serde(flatten)]
    pub haul: Haul,
}

/// The things that an import brought.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Haul {
    /// The plans.
    pub plans: Vec<ImportedPlan>,
    /// The ids of the decisions.
    pub decisions: Vec<String>,
    /// The settings, each as `key = value`.
    pub settings: Vec<String>,
    /// The names of the doctrines.
    pub doctrines: Vec<String>,
    /// How many events of history.
    pub history: usize,
    /// How many things an earlier import had brought, and were left as they are.
    pub known: usize,
    /// What came across changed, or not at all.
    pub remarks: Vec<String>,
}

/// One imported plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportedPlan {
    /// Its id, or that of the change that it became.
    pub id: String,
    /// Its title.
    pub title: String,
    /// How many phases it has.
    pub phases: usize,
    /// How many tasks.
    pub tasks: usize,
    /// How many of those are done.
    pub done: usize,
    /// It was finished, and went to the archive.
    pub closed: bool,
}

impl ImportedPlan {
    fn of<'a>(id: &str, title: &str, phases: impl Iterator<Item = &'a Phase> + Clone, closed: bool) -> Self {
        let tasks = || phases.clone().flat_map(|phase| &phase.tasks);
        let done = tasks().filter(|task| task.status == Status::Complete).count();
        Self {
            id: id.into(),
            title: one_line(title),
            phases: phases.clone().count(),
            tasks: tasks().count(),
            done,
            closed,
        }
    }
}

/// One import under way.
struct Importer<'s, 'a> {
    txn: &'s mut Txn<'a>,
    haul: Haul,
    /// The keys in the record.
    known: BTreeSet<String>,
    new_keys: Vec<String>,
    /// For each stem of an id, how many ids have been tried.
    tried: BTreeMap<String, usize>,
    /// The plan, and the phase in it, that the caller should go on with.
    lead: Option<(String, Option<String>)>,
}

/// Imports what `import` names. Its paths are absolute.
pub fn import(txn: &mut Txn, import: &Import) -> Result<Imported> {
    let (root, io) = (&txn.project.root, txn.io);
    let found = || {
        Some(root.join(PM_STORE))
            .filter(|store| io.node(store).is_some())
            .or_else(|| Some(root.join(unbridged(txn)?)))
    };
    if import.text.is_some() && import.file.is_some() {
        return Err(Error::usage("both a file and a text were given", "Import one at a time."));
    }
    let given = import.text.as_ref().map(|_| GIVEN.into());
    let Some(source) = given.or_else(|| import.file.clone()).or_else(found) else {
        let hint = "Name a Markdown plan: `pace import FILE`. Plans of planning-with-files and PACEflow need no import.";
        return Err(Error::not_found(
            "there is no pm store here, and no plan under docs/ waits to be imported",
            hint,
        ));
    };
    let record = txn.read_text(&root.join(RECORD))?.unwrap_or_default().content;
    let known = record.lines().map(|line| line.trim().to_owned()).collect();
    let mut importer = Importer {
        txn,
        haul: Haul::default(),
        known,
        new_keys: Vec::new(),
        tried: BTreeMap::new(),
        lead: None,
    };
    match source.extension() {
        _ if let Some(text) = &import.text => importer.text(text, import.spec.as_deref())?,
        Some("json") => importer.pm(&source)?,
        _ if io.node(&source) == Some(Node::Dir) && source.extension() != Some("md") => {
            let stores = [source.join(PM_STORE), source.join("data.json")];
            let store = stores.iter().find(|store| io.node(store).is_some()).unwrap_or(&stores[1]);
            importer.pm(store)?;
        }
        _ => importer.document(&source, import.spec.as_deref())?,
    }
    let Importer { txn, haul, new_keys, lead, .. } = importer;
    // Last of all, so that a crash cannot leave something recorded that did not arrive.
    txn.edit(root.join(RECORD), |text| Ok(with_lines(text, &new_keys)))?;
    let (plan, id) = lead.unzip();
    let message = summary(&haul, txn.project.shown(&source).as_str(), import.dry_run);
    let next = if import.dry_run { "Run it without --dry-run.".into() } else { next_step(txn) };
    Ok(Imported { receipt: Receipt { plan, id: id.flatten(), message, next, doctrine: None }, haul })
}

fn summary(haul: &Haul, source: &str, dry_run: bool) -> String {
    let counts = [
        (haul.plans.len(), "plan"),
        (haul.decisions.len(), "decision"),
        (haul.settings.len(), "setting"),
        (haul.doctrines.len(), "doctrine"),
        (haul.history, "past event"),
    ];
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).collect();
    match (parts.is_empty(), haul.known, one_line(source)) {
        (true, 0, source) => format!("There is nothing to import in {source}."),
        (true, _, source) => format!("Already imported: {source}."),
        (false, _, source) => format!(
            "{} {} from {source}.",
            if dry_run { "Would import" } else { "Imported" },
            parts.join(", ")
        ),
    }
}

impl Importer<'_, '_> {
    /// A file that the user names may lie anywhere, but no link in the project is followed out of it.
    fn read_if_there(&self, file: &Utf8Path) -> Result<Option<String>> {
        let (io, is_own) = (self.txn.io, file.starts_with(&self.txn.project.root));
        Ok(if is_own { io.read_text(file) } else { io.read_users(file) }?.map(|text| text.content))
    }

    fn read(&self, file: &Utf8Path) -> Result<String> {
        let missing = || {
            Error::not_found(format!("there is no file {}", self.txn.project.shown(file)), "Check the path.")
        };
        self.read_if_there(file)?.ok_or_else(missing)
    }

    /// Whether the thing with this key has not come across before. From now on it has.
    fn is_new(&mut self, kind: &str, key: &str) -> bool {
        let key = format!("{kind} {}", one_line(key));
        let new = self.known.insert(key.clone());
        if new {
            self.new_keys.push(key)
        } else {
            self.haul.known += 1
        }
        new
    }

    /// Records `decision`, under an id made of its first words.
    fn decision(&mut self, decision: Decision) -> Result<()> {
        let statement = one_line(&decision.statement);
        if statement.is_empty()
            || !self.is_new("decision", &digest([statement.as_str(), &one_line(&decision.reasoning)]))
        {
            return Ok(());
        }
        let words = canonical_id(&statement.split(' ').take(6).collect::<Vec<_>>().join(" "));
        let stem: String = words.chars().take(40).collect();
        // A short id could be one of the file names that Windows reserves.
        let stem = if stem.len() > "readme".len() { stem } else { format!("decision-{stem}") };
        let root = &self.txn.project.root;
        let is_free = |id: &String| {
            let file = root.join(decisions::file_of(id));
            !self.txn.written.contains(&file) && self.txn.io.node(&file).is_none()
        };
        let tried = self.tried.entry(stem.clone()).or_default();
        let ids = std::iter::repeat_with(|| {
            *tried += 1;
            if *tried == 1 { stem.clone() } else { format!("{stem}-{tried}") }
        });
        let id = ids.map(|id| canonical_id(&id)).find(is_free).unwrap_or_default();
        let paths = decision.paths.iter().filter(|path| fast_glob::validate(path).is_ok()).cloned().collect();
        let decision = Decision { id, paths, ..decision }.admitted()?;
        self.txn.write(root.join(&decision.source), decision.markdown());
        self.haul.decisions.push(decision.id);
        Ok(())
    }
}
