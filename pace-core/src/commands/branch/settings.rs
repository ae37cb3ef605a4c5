//! The settings that a branch is judged by, and a person's yes to the ones that it changed.

use serde::{Deserialize, Serialize};

use super::Branch;
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::{Text, among, counted, required_line, shell_word};
use crate::commands::{Receipt, changed_tests};
use crate::config::{Config, SettingChange};
use crate::project::io::ProjectIo;
use crate::project::paths::{CONFIG, DISABLED, ENABLED};
use crate::project::root::ProjectRoot;
use crate::records::settings::{self, SettingsRecord};
use crate::standard::{Accepted, FileChange};
use crate::txn::Txn;
use crate::verdict::branch::ChangedSetting;
use crate::verdict::{Judgement, Unmet};

/// Stands among the settings for whether the rules are on at all.
pub const RULES_ON: &str = "pace";

impl Branch<'_> {
    /// The settings of `project` that it changed. Where the base has none, the branch's own are no change.
    pub fn settings(
        &self,
        io: &dyn ProjectIo,
        project: &ProjectRoot,
        problems: &mut Vec<String>,
    ) -> Result<Vec<ChangedSetting>> {
        let [config, enabled, disabled] = [CONFIG, ENABLED, DISABLED].map(|name| project.root.join(name));
        if ![&config, &enabled, &disabled].iter().any(|file| self.changed.contains(*file)) {
            return Ok(Vec::new());
        }
        let was = |file| self.earlier.file(file).map(|bytes| bytes.is_some());
        let is = |file| io.node(file).is_some();
        let mut changes = Vec::new();
        if let Some(old) = self.earlier.file(&config)?.or_else(|| self.earlier.latest(&config)) {
            let new = parse(&io.read(&config)?.unwrap_or_default())?;
            match parse(&old) {
                Ok(old) => changes = old.changes_to(&new),
                Err(error) => problems
                    .push(format!("the base's settings cannot be read, so the branch's apply ({error})")),
            }
        }
        let was_on = (was(&config)? || was(&enabled)?) && !was(&disabled)?;
        if was_on && (!is(&config) && !is(&enabled) || is(&disabled)) {
            changes.insert(
                0,
                SettingChange {
                    key: RULES_ON.into(),
                    old: Some("\"on\"".into()),
                    new: Some("\"off\"".into()),
                },
            );
        }
        let mut records = Vec::new();
        for (file, record) in self.records::<SettingsRecord>(io, &project.root.join(settings::DIR), problems)
        {
            // A yes that the base has was given to an earlier change.
            records.extend((!was(file)?).then_some(record));
        }
        let judged = |change: SettingChange| {
            let agrees = |given: &SettingChange| (&given.key, &given.new) == (&change.key, &change.new);
            let yes = records.iter().find(|record| record.changes.iter().any(agrees));
            ChangedSetting {
                approved: yes.is_some(),
                who: yes.and_then(|yes| yes.who.clone()),
                file: CONFIG.into(),
                change,
            }
        };
        Ok(changes.into_iter().map(judged).collect())
    }

    /// The rules that the base has changed since the branch left it, each with the base's value as its `old` one.
    /// Checks and paths describe a tree that the branch does not have yet, so they are none of them.
    pub fn later_rules(&self, project: &ProjectRoot) -> Result<Vec<SettingChange>> {
        let config = project.root.join(CONFIG);
        let both =
            self.earlier.latest(&config).zip(self.earlier.file(&config)?).filter(|(now, then)| now != then);
        let Some((Ok(now), Ok(then))) = both.map(|(now, then)| (parse(&now), parse(&then))) else {
            return Ok(Vec::new());
        };
        let is_rule = |change: &SettingChange| {
            let table = change.key.split('.').next().unwrap_or_default();
            !among("verify verify_ignore checks paths decisions", table)
        };
        Ok(now.changes_to(&then).into_iter().filter(is_rule).collect())
    }

    /// Says, where `judgement` fails, that it went by `later` rules, which the branch's own files do not show.
    pub fn explain_later_rules(&self, later: &[SettingChange], judgement: &mut Judgement) {
        if !later.is_empty() && !judgement.reasons.is_empty() {
            let keys: Vec<_> = later.iter().map(|change| change.key.clone()).collect();
            let message = format!(
                "the base has since changed {}, and its settings apply; get them with `git merge {}`",
                listed(&keys),
                shell_word(self.base)
            );
            judgement.reasons.push(Unmet { file: Some(CONFIG.into()), line: None, message });
        }
    }
}

fn parse(settings: &[u8]) -> Result<Config> {
    Config::layered(&[(CONFIG.into(), &Text::decode(settings).unwrap_or_default().content)])
}

/// What on a branch waits for a person, apart from its plans.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BranchRequest {
    /// The settings that it changed.
    pub settings: Vec<SettingChange>,
    /// Its changes to the tests, under which old ones fail.
    pub tests: Vec<Accepted>,
}

impl BranchRequest {
    /// All that a person must see of it; nothing if nothing waits.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.settings.iter().map(|change| format!("Change the setting {change}")).collect();
        for tests in &self.tests {
            lines.push("Change the tests, although they fail as they stood:".into());
            let failing = tests.failing.iter().map(|name| format!("fails: {name}"));
            let shown = failing.chain(FileChange::lines_of(&tests.files));
            lines.extend(shown.map(|line| format!("  {}", crate::base::text::excerpt(&line, 200))));
        }
        lines
    }
}

/// Records that `who` agreed to `request`. `reason` says why the tests changed.
pub fn grant(
    txn: &mut Txn,
    request: &BranchRequest,
    reason: Option<&str>,
    who: Option<String>,
) -> Result<Receipt> {
    let reason = reason.map(|reason| required_line(reason, "reason")).transpose()?.unwrap_or_default();
    txn.record_settings_yes(request.settings.clone(), who.clone());
    for tests in &request.tests {
        changed_tests::keep(
            txn,
            &Accepted { approved: true, who: who.clone(), reason: reason.clone(), ..tests.clone() },
        );
    }
    let message = format!("Approved {}.", counted(request.settings.len() + request.tests.len(), "item"));
    Ok(Receipt {
        plan: None,
        id: None,
        message,
        next: "Commit `.pace`, so that CI sees it.".into(),
        doctrine: None,
    })
}
