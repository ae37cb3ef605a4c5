//! Turning pace on in a project, and its settings.

use camino::Utf8PathBuf;
use pace_core::commands::manifest;
use pace_core::config::{self, Config, Language, NewLayout};
use pace_core::project::caller::Actor;
use pace_core::project::changes::Effect;
use pace_core::project::paths::CONFIG;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::txn::Txn;
use pace_core::{Error, Result, layouts};
use serde::Serialize;

use crate::git::Checkout;
use crate::project::PATIENCE;
use crate::sys::{env, files};
use crate::txn::open_project::OpenProject;
use crate::{Project, txn};

/// How to set a project up.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// Its check. A new project otherwise gets the one that its manifest suggests.
    pub verify: Option<String>,
    /// Where its new work is written.
    pub layout: Option<NewLayout>,
    /// The language of its new artifacts.
    pub language: Option<Language>,
    /// Work out the changes, and make none.
    pub dry_run: bool,
}

/// What `init` did, or would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Initialized {
    /// The project's root.
    #[cfg_attr(feature = "schema", schemars(with = "pace_core::base::schema::Path"))]
    pub root: Utf8PathBuf,
    /// The project's check.
    pub verify: Option<String>,
    /// The manifest that suggested it, if it was not given or set already.
    pub proposed_from: Option<String>,
    /// The files written, from the root.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<pace_core::base::schema::Path>"))]
    pub written: Vec<Utf8PathBuf>,
    /// For each other tool and folder of decision records that was found, what pace will do with it.
    pub noticed: Vec<String>,
}

impl Project {
    /// Makes the directory that this was opened from a project with the rules on, keeping any settings that
    /// it has.
    pub fn init(&self, setup: &Setup) -> Result<Initialized> {
        let (verify, dry_run) = (&setup.verify, setup.dry_run);
        let around = self.site();
        if around.activation == Activation::Enforced && verify.is_some() {
            self.require_no_agent("change the project's check")?;
        }
        let own =
            around.root == self.dir || self.dir.iter().any(|part| part == pace_core::project::paths::PLANS);
        let site = if own {
            around
        } else {
            ProjectRoot { root: self.dir.clone(), main_checkout: None, activation: Activation::Absent }
        };
        let opened = OpenProject::open(site, !dry_run)?;
        self.require_sound_standing_plan(&opened)?;
        let initialize = |txn: &mut Txn| initialize(txn, setup);
        match dry_run {
            true => txn::read(&opened, &self.caller, initialize),
            false => txn::write(&opened, &self.caller, PATIENCE, initialize),
        }
    }

    /// Every setting as it applies here.
    pub fn settings(&self) -> Result<Config> {
        Ok(self.opened(false)?.config)
    }

    /// Sets one setting in the project's config file, or in the user's for `vault` and `activation`. A rule's level is
    /// `rules.NAME`.
    pub fn set(&self, key: &str, value: &str) -> Result<Config> {
        self.require_no_agent("change pace's settings")?;
        if ["vault", "activation"].contains(&key) {
            let file = env::user_config()
                .ok_or_else(|| Error::usage("HOME is not set", "Set it, then run the command again."))?;
            let old = files::read_text(&file)?.unwrap_or_default();
            let new = config::with_setting(&old.content, key, value).map_err(|error| error.in_file(&file))?;
            files::write_atomic(&file, &old.encode(&new))?;
            return self.settings();
        }
        self.write(|txn| {
            let mut files = txn.project.checkouts().map(|root| root.join(CONFIG));
            let none = || Error::not_found("this project has no settings yet", "Run `pace init` first.");
            let file = files.find(|file| txn.io.node(file).is_some()).ok_or_else(none)?;
            let old = txn.io.read_text(&file)?.unwrap_or_default().content;
            let new = config::with_setting(&old, key, value).map_err(|error| error.in_file(&file))?;
            let (before, after) = (Config::layered(&[(&file, &old)]), Config::layered(&[(&file, &new)])?);
            pace_core::commands::renew(txn, &after)?;
            // CI judges a branch by the settings of its base, unless it can see that a person changed them.
            let is_tracked = || Checkout::containing(&file).is_some_and(|checkout| checkout.tracks(&file));
            if let Some(before) = before.ok().filter(|_| self.caller.actor == Actor::Person && is_tracked()) {
                txn.record_settings_yes(before.changes_to(&after), txn.io.person());
            }
            txn.edit(file, |_| Ok(new))
        })?;
        self.settings()
    }
}

fn initialize(txn: &mut Txn, setup: &Setup) -> Result<Initialized> {
    let verify = setup.verify.as_deref();
    let (root, file) = (&txn.project.root, txn.project.root.join(CONFIG));
    let exists = txn.project.checkouts().any(|root| txn.io.node(&root.join(CONFIG)).is_some());
    let needs_check = !exists && verify.is_none() && txn.config.check().is_none();
    let proposal = if needs_check { manifest::propose(txn.io, root) } else { Default::default() };
    let check = verify.or(proposal.verify.as_deref());
    let wanted = serde_json::json!({ "verify": check, "layout": setup.layout, "language": setup.language });
    let wanted: Vec<_> = ["verify", "layout", "language"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), wanted[key].as_str()?)))
        .chain(proposal.checks.iter().map(|(pattern, check)| (format!("checks.{pattern}"), check.as_str())))
        .collect();
    if !exists || !wanted.is_empty() {
        txn.edit(file, |text| {
            let text = if text.is_empty() { config::TEMPLATE } else { text };
            wanted
                .iter()
                .try_fold(text.to_owned(), |text, (key, value)| config::with_setting(&text, key, value))
        })?;
    }
    if setup.layout.unwrap_or(txn.config.layout) == NewLayout::Plans && txn.plans().standing().is_none() {
        layouts::housekeeping(txn)?;
    }
    pace_core::commands::scratch::ignore_off_switch(txn)?;
    let (project, config) = (txn.project, txn.config);
    let noticed = layouts::other_tools::noticed(txn.io, root);
    manifest::keep_formatters_out(txn)?;
    let written = txn.final_effects().iter().filter_map(|effect| match effect {
        Effect::Write { path, .. } => Some(project.shown(path).into()),
        _ => None,
    });
    Ok(Initialized {
        root: root.clone(),
        verify: check.or(config.check()).filter(|check| !check.is_empty()).map(Into::into),
        proposed_from: proposal.verify.as_ref().map(|_| proposal.sources.join(" and ")),
        written: written.collect(),
        noticed,
    })
}
