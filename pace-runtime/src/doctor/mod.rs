//! Whether the gate is really live. Hosts fail open and in silence, so each link is tried.

mod host;
mod sample;

use crate::git::Checkout;
use crate::git::history::Ignored;
use pace_core::base::text::one_line;
use pace_core::layouts::controls;
use pace_core::project::loaded_plan::LoadedPlan;
use pace_core::project::location::{PlanLocation, Role};
use pace_core::project::paths::ledger_agent;
use pace_core::project::root::Activation;
use pace_core::records::fixes;
use pace_core::records::ledger::{MAIN_AGENT, PROOF_AGENT, first_unreadable};
use pace_core::txn::Txn;
use pace_core::{Error, Result};
use serde::Serialize;

use crate::Project;
use crate::checks::shell::missing_program;
use crate::hosts::HOSTS;
use crate::install::{Installer, Scope};
use crate::sys::env;

/// How a check came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// As it should be.
    Good,
    /// Not shown to work, or worth a look.
    Doubtful,
    /// pace does not do its job.
    Broken,
}

/// The result of one check.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// `project`, or a host's name.
    pub subject: &'static str,
    /// What was checked.
    pub check: &'static str,
    /// How it came out.
    pub health: Health,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    pub step: Option<String>,
    /// The scope at which installing again for the host repairs it, if that does.
    pub repair: Option<Scope>,
}

/// The findings about one subject.
struct Report {
    subject: &'static str,
    /// Where the hooks in question are.
    scope: Scope,
    findings: Vec<Finding>,
}

impl Report {
    fn about(subject: &'static str) -> Self {
        Self { subject, scope: Scope::Personal, findings: Vec::new() }
    }

    fn good(&mut self, check: &'static str, detail: impl AsRef<str>) {
        self.add(check, Health::Good, detail.as_ref(), None);
    }

    fn doubtful(&mut self, check: &'static str, detail: impl AsRef<str>, step: &str) {
        self.add(check, Health::Doubtful, detail.as_ref(), Some(step));
    }

    fn broken(&mut self, check: &'static str, detail: impl AsRef<str>, step: &str) {
        self.add(check, Health::Broken, detail.as_ref(), Some(step));
    }

    fn failed(&mut self, check: &'static str, error: &Error) {
        self.broken(check, &error.message, &error.hint);
    }

    fn fixable(&mut self, check: &'static str, detail: impl AsRef<str>) {
        self.add(check, Health::Broken, detail.as_ref(), Some("Run `pace doctor --fix`.")).repair =
            Some(self.scope);
    }

    fn add(&mut self, check: &'static str, health: Health, detail: &str, step: Option<&str>) -> &mut Finding {
        let (subject, detail, step) = (self.subject, one_line(detail), step.map(one_line));
        self.findings.push_mut(Finding { subject, check, health, detail, step, repair: None })
    }
}

impl Project {
    /// Checks the project, its plan, and each host that it uses. Nothing in the project changes.
    pub fn doctor(&self) -> Result<Vec<Finding>> {
        let installer = self.installer()?;
        let mut findings = self.examine(&installer).findings;
        let (in_use, any_hooks) = (installer.hosts_in_use(), installer.has_hooks());
        for host in HOSTS.into_iter().rev() {
            let profile = host.profile();
            let mut report = Report::about(profile.traits.name);
            if installer.is_expected(host) {
                host::examine(&installer, host, &mut report);
            } else if !host::examine_guest(&installer, host, &mut report) && in_use.contains(&report.subject)
            {
                let step = format!("Run `pace init --host {}`.", report.subject);
                match any_hooks || installer.site.activation != Activation::Enforced {
                    true => report.doubtful("hooks", "not installed", &step),
                    false => report.fixable("hooks", "not installed"),
                }
            }
            findings.extend(report.findings);
        }
        if findings.iter().all(|finding| finding.subject == "project") {
            let mut report = Report::about("project");
            report.broken("hooks", "no host has them", "Run `pace init`.");
            findings.extend(report.findings);
        }
        Ok(findings)
    }

    fn examine(&self, installer: &Installer) -> Report {
        let mut report = Report::about("project");
        let root = &installer.site.root;
        match installer.site.activation {
            Activation::Enforced => report.good("rules", format!("on in {root}")),
            Activation::Advice => {
                report.doubtful("rules", format!("off in {root}: advice only"), "Run `pace init`.")
            }
            Activation::Absent => {
                report.broken("rules", format!("pace is not set up in {root}"), "Run `pace init`.")
            }
            Activation::Disabled if env::is_disabled() => {
                report.broken(
                    "rules",
                    "turned off by the environment",
                    "Unset PACE_DISABLED and PLANNING_DISABLED.",
                );
            }
            Activation::Disabled => {
                report.broken("rules", "turned off by .pace/disabled", "Remove that file.")
            }
        }
        match self.read(|txn| txn.chosen()) {
            Err(error) => report.failed("plan", &error),
            Ok(None) => report.good("plan", "none is open"),
            Ok(Some((loaded, why))) => {
                report.good("plan", format!("{}: {why}", loaded.location.id));
                if let Err(error) = self.read(|txn| examine_records(txn, &loaded, &mut report)) {
                    report.failed("plan", &error);
                }
                let step = format!("Edit {}.", installer.site.shown(&loaded.location.file(Role::Plan)));
                let plan = &loaded.plan;
                plan.damage.iter().for_each(|reason| report.broken("plan lint", reason.to_string(), &step));
                plan.conflicts
                    .iter()
                    .for_each(|reason| report.doubtful("plan lint", reason.to_string(), &step));
                if plan.phases.is_empty() && plan.tasks.is_empty() {
                    report.doubtful("plan lint", "it has no phases or tasks", &step);
                } else if plan.damage.is_empty() && plan.conflicts.is_empty() {
                    report.good("plan lint", "every status can be read");
                }
            }
        }
        let missing = |txn: &Txn| {
            let plan = txn.chosen().ok().flatten();
            let own =
                plan.iter().flat_map(|(loaded, _)| &loaded.plan.phases).filter(|it| !it.status.is_settled());
            let mut checks = txn.config.all_checks().chain(own.filter_map(|phase| phase.verify.as_deref()));
            Ok(checks.find_map(|check| Some((missing_program(check, root)?, check.to_owned()))))
        };
        if let Ok(Some((program, check))) = self.read(|txn| missing(txn)) {
            let detail = format!("`{check}` needs `{program}`, which is not found");
            report.doubtful(
                "check",
                detail,
                "Install it, or name another check with `pace settings verify \"COMMAND\"`.",
            );
        }
        if let Ok(Some(until)) = self.paused_until() {
            let until = until.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%R");
            report.doubtful("rules", format!("paused until {until}"), "Run `pace resume`.");
        }
        if crate::tree::has_bare_returns(&crate::git::read_bytes(root.join(".gitignore"))) {
            let detail = "the lines of .gitignore end in CR alone, so git ignores nothing by it";
            report.doubtful("git", detail, "Save it with LF or CRLF line endings.");
        }
        self.examine_ignore_rules(&mut report);
        if let Some(step) = installer.path_step() {
            report.doubtful("shell", "a new shell may not find this `pace`", &step);
        }
        report
    }

    /// Names an ignore rule that keeps what CI judges by out of git.
    fn examine_ignore_rules(&self, report: &mut Report) {
        let root = self.site().root;
        let chosen = self.read(|txn| txn.chosen()).ok().flatten();
        let plan =
            chosen.map_or_else(|| PlanLocation::named(&root, "PLAN"), |(loaded, _)| loaded.location.clone());
        let files =
            [plan.ledger(PROOF_AGENT), plan.ledger(MAIN_AGENT), root.join(fixes::DIR).join("FIX.jsonl")];
        let files: Vec<_> = files.iter().filter_map(|file| file.strip_prefix(&root).ok()).collect();
        let rules = Checkout::containing(&root).map(|checkout| checkout.ignore_rules(&root, &files));
        let mut rules = rules.unwrap_or_default();
        rules.dedup_by(|first, second| first.rule == second.rule);
        for Ignored { path, rule } in rules {
            let detail =
                format!("the ignore rule {rule} keeps {path} out of git, so CI cannot see what was done");
            report.doubtful("git", detail, "Remove that rule, or narrow it.");
        }
    }
}

/// Names what pace passes over in the files beside the plan.
fn examine_records(txn: &Txn, loaded: &LoadedPlan, report: &mut Report) -> Result<()> {
    let mut names = txn.io.names(&loaded.location.dir);
    names.sort();
    for file in
        names.iter().filter(|name| ledger_agent(name).is_some()).map(|name| loaded.location.dir.join(name))
    {
        // An agent's ledger may be too long to read whole.
        if let Some(line) = txn.io.read(&file).ok().flatten().and_then(|bytes| first_unreadable(&bytes)) {
            let detail =
                format!("line {line} of {} cannot be read, and is passed over", txn.project.shown(&file));
            report.doubtful("ledger", detail, "Restore or remove that line.");
        }
    }
    controls::unreadable_mode(txn, loaded).map_or(Ok(()), Err)
}
