//! The hooks and plugins of the tools that pace replaces.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use pace_adapter::Host;
use pace_core::Result;
use pace_core::commands::import::{Import, Imported};
use pace_core::layouts::signs::PM_STORE;
use serde::Serialize;
use serde_json::Value;

use super::{Installer, Options, Scope, hooks_file};
use crate::Project;
use crate::hosts::HOSTS;
use crate::hosts::settings::pace_call;
use crate::sys::batch::Batch;
use crate::sys::files;

const PM: &str = "pm";
const PACEFLOW: &str = "PACEflow";
const PWF: &str = "planning-with-files";

/// A predecessor that a host still runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Predecessor {
    /// Its name.
    pub tool: &'static str,
    /// The settings file that has its hooks or turns its plugin on.
    #[cfg_attr(feature = "schema", schemars(with = "pace_core::base::schema::Path"))]
    pub file: Utf8PathBuf,
    /// That file is the user's, and serves their other projects too.
    pub user: bool,
}

/// What `init --migrate` did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Migrated {
    /// What came from the project's pm store, if it has one.
    pub imported: Option<Imported>,
    /// Whose hooks were taken out.
    pub removed: Vec<Predecessor>,
}

fn by_handler(handler: &Value) -> Option<&'static str> {
    let args = handler["args"].as_array().into_iter().flatten();
    let words: Vec<_> =
        [&handler["command"], &handler["bash"]].into_iter().chain(args).filter_map(Value::as_str).collect();
    let command = words.join(" ").replace('\\', "/").replace(['"', '\''], "").to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| command.contains(part));
    if pace_call(handler).is_some() {
        None
    } else if command.starts_with("pm hook ") || has(&[" pm hook ", "/pm hook "]) {
        Some(PM)
    } else if has(&["hooks/pace/", "paceflow/hooks/"]) && has(&[".js"]) {
        Some(PACEFLOW)
    } else {
        has(&["/planning-with-files/", "skill-hook.sh", "inject-plan.", "gate-stop.sh"]).then_some(PWF)
    }
}

fn by_plugin(id: &str) -> Option<&'static str> {
    [PM, PACEFLOW, PWF]
        .into_iter()
        .find(|tool| id.split_once('@').is_some_and(|(name, _)| name.eq_ignore_ascii_case(tool)))
}

/// The file's text without them, and who they were.
fn without_predecessors(host: &dyn Host, text: &str) -> Result<(String, BTreeSet<&'static str>)> {
    let found = std::cell::RefCell::new(BTreeSet::new());
    let note =
        |tool: Option<&'static str>| tool.inspect(|tool| _ = found.borrow_mut().insert(*tool)).is_some();
    let text =
        hooks_file::evict(host, text, &|handler| note(by_handler(handler)), &|id| note(by_plugin(id)))?;
    Ok((text, found.into_inner()))
}

impl Installer<'_> {
    fn settings_files(&self) -> Vec<(&'static dyn Host, Utf8PathBuf, bool)> {
        let mut seen = BTreeSet::new();
        let all = HOSTS.into_iter().filter(|host| host.plugin().is_none()).flat_map(|host| {
            Scope::ALL.map(|scope| (host, self.hooks_file(host, scope), scope == Scope::User))
        });
        all.filter(|(_, file, _)| seen.insert(file.clone())).collect()
    }

    /// The predecessors that would run beside pace here. A file that cannot be read shows none.
    pub fn predecessors(&self) -> Vec<Predecessor> {
        let mut found = Vec::new();
        for (host, file, user) in self.settings_files() {
            let text = files::read_text(&file).ok().flatten();
            let tools =
                text.and_then(|text| without_predecessors(host, &text.content).ok()).unwrap_or_default().1;
            found.extend(tools.into_iter().map(|tool| Predecessor { tool, file: file.clone(), user }));
        }
        found
    }
}

impl Project {
    /// Imports the project's pm store, if it has one, and takes the predecessors' hooks out of the project's settings,
    /// or with [`Scope::User`] out of the user's. Nothing is written unless all of it can be read.
    pub fn migrate(&self, options: Options) -> Result<Migrated> {
        self.require_no_agent("remove hooks")?;
        let (for_user, mut batch, mut removed) = (options.scope == Scope::User, Batch::default(), Vec::new());
        let (installer, mut edits) = (self.installer()?, Vec::new());
        for (host, file, user) in
            installer.settings_files().into_iter().filter(|(.., user)| *user == for_user)
        {
            let Some(old) = files::read_text(&file)? else { continue };
            let (new, tools) =
                without_predecessors(host, &old.content).map_err(|error| error.in_file(&file))?;
            if !user && !tools.is_empty() {
                installer.require_no_planted_link(&file)?;
            }
            edits.extend((!tools.is_empty() && !options.dry_run).then(|| (file.clone(), old.encode(&new))));
            removed.extend(tools.into_iter().map(|tool| Predecessor { tool, file: file.clone(), user }));
        }
        let store = Some(self.site().root.join(PM_STORE)).filter(|store| !for_user && store.exists());
        let import = |store| {
            self.import(&Import { file: Some(store), text: None, spec: None, dry_run: options.dry_run })
        };
        let imported = store.map(import).transpose()?;
        edits.iter().try_for_each(|(file, bytes)| batch.write(&files::resolve(file), bytes))?;
        batch.commit()?;
        Ok(Migrated { imported, removed })
    }
}
