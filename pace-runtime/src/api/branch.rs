//! `--since`: comparing each project in a checkout with the base of its branch.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::base::text::counted;
use pace_core::commands::branch::settings::{self, BranchRequest, RULES_ON};
use pace_core::commands::branch::{Branch, BranchWork, Running};
use pace_core::commands::report::Report;
use pace_core::commands::{Check, Receipt, changed_tests, run_stale};
use pace_core::config::Switch;
use pace_core::project::caller::Actor;
use pace_core::project::paths::CONFIG;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::txn::Txn;
use pace_core::verdict::Judgement;
use pace_core::verdict::branch::ChangedSetting;
use pace_core::{Error, Result};

use super::CheckOptions;
use crate::checks::{Runner, Since};
use crate::git::Checkout;
use crate::git::comparison::{Comparison, OldFiles};
use crate::store::locate::locate_pinned;
use crate::sys::env;
use crate::sys::process::Watcher;
use crate::txn::open_project::OpenProject;
use crate::{Project, txn};

/// One project's part of a branch.
struct Part<'a> {
    /// The project, with the settings that the branch has.
    opened: OpenProject,
    branch: Branch<'a>,
    old: &'a OldFiles<'a>,
    others: Vec<Branch<'a>>,
    settings: Vec<ChangedSetting>,
    problems: Vec<String>,
    /// The way to it from where the command was run, ending in `/` unless it is empty.
    prefix: String,
}

impl Project {
    /// The verdict on the branch.
    pub(super) fn check_branch(
        &self,
        options: &CheckOptions,
        watcher: &mut dyn Watcher,
    ) -> Result<Judgement> {
        let judged = self.each_part(options, |part| {
            part.judge(self, options, watcher, |part, _, _, judgement| Ok(judgement.nested(&part.prefix)))
        })?;
        Ok(judged.into_iter().fold(Judgement::of_reasons(Vec::new()), Judgement::and))
    }

    /// The verdict that `options` ask for on the branch, and a report that has the results of the checks which that ran.
    pub fn review(&self, options: &CheckOptions, watcher: &mut dyn Watcher) -> Result<(Judgement, Report)> {
        let reviewed = self.each_part(options, |part| {
            part.judge(self, options, watcher, |part, txn, work, judgement| {
                let mut report = Report::of_branch(txn, &part.branch, work, judgement.clone())?;
                part.old.count_lines(&txn.project.root, &mut report.account.files)?;
                Ok((judgement.nested(&part.prefix), report.nested(&part.prefix)))
            })
        })?;
        let both = reviewed.into_iter().reduce(|first, next| (first.0.and(next.0), first.1.and(next.1)));
        both.ok_or_else(|| self.site().absence())
    }

    /// The settings that the branch changed with no person's yes, and its changes to the tests under
    /// which old ones fail. To find those, it runs the project's checks as the branch has them.
    pub fn pending_on_branch(&self, since: &str, watcher: &mut dyn Watcher) -> Result<BranchRequest> {
        let (root, mut request) =
            (self.existing()?.project.root, BranchRequest { settings: Vec::new(), tests: Vec::new() });
        self.each_part(&CheckOptions { since: Some(since.into()), ..CheckOptions::default() }, |part| {
            if part.opened.project.root != root {
                return Ok(());
            }
            request.settings =
                part.settings.iter().filter(|one| !one.approved).map(|one| one.change.clone()).collect();
            txn::read(&part.opened, &self.caller, |txn| {
                let due = part.branch.work(txn, &part.others)?.due(txn, Running::Everything)?;
                for run in part
                    .run(due, part.since(), watcher)?
                    .iter()
                    .filter(|run| run.is_weakened() || !run.passed)
                {
                    if !run.is_weakened() {
                        let cause = format!("the check `{}` {}", run.evidence.command, run.result);
                        return Err(Error::refused(cause, "Repair that, then run the command again."));
                    }
                    let change = changed_tests::record(txn, run, "");
                    if request.tests.iter().all(|known| known.files != change.files) {
                        request.tests.push(change);
                    }
                }
                Ok(())
            })
        })?;
        Ok(request)
    }

    /// Records that a person, having seen `request`, agreed to it. Only code that has asked them may call this.
    /// `reason` says why the tests changed.
    pub fn approve_branch(&self, request: &BranchRequest, reason: Option<&str>) -> Result<Receipt> {
        self.require_no_agent("approve")?;
        self.write(|txn| {
            // A harness asks its own users, who need not be the checkout's.
            let who = (self.caller.actor == Actor::Person).then(|| txn.io.person()).flatten();
            settings::grant(txn, request, reason, who)
        })
    }

    /// The name of the branch that this one started from, if that can be told.
    pub(super) fn own_base(&self) -> Result<Option<String>> {
        let opened = self.opened(false)?;
        let Some(checkout) = opened.checkout() else { return Ok(None) };
        Ok(checkout.base(&opened.config.base)?.map(|base| base.name))
    }

    fn each_part<T>(
        &self,
        options: &CheckOptions,
        mut visit: impl FnMut(Part) -> Result<T>,
    ) -> Result<Vec<T>> {
        if options.tests_changed.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
            return Err(Error::usage(
                "the reason is empty",
                "Give a reason in quotes, or leave out --tests-changed.",
            ));
        }
        let site = self.site();
        let outside =
            || Error::usage("--since needs a git repository", "Run it in a checkout, or leave out --since.");
        let checkout = Checkout::containing(&site.root).ok_or_else(outside)?;
        let unnamed = || {
            Error::not_found(
                "it is not clear which branch this one started from",
                "Name it, as in `--since origin/main`.",
            )
        };
        let base = match options.since.clone().filter(|name| !name.is_empty()) {
            Some(name) => name,
            None => self.own_base()?.ok_or_else(unnamed)?,
        };
        let comparison = Comparison::of(&checkout, &base, &site.root)?;
        let (old, others) = (comparison.old_files()?, comparison.others()?);
        let projects = self.projects(&site, &checkout, &old)?;
        // A project that the branch itself sets up takes no file away from the one around it.
        let is_established = |root: &&Utf8PathBuf| old.existed(&root.join(CONFIG));
        let established: Vec<_> = projects.keys().filter(is_established).cloned().collect();
        let strays = old.changed().filter(|file| projects.keys().all(|root| !file.starts_with(root))).count();
        let mut strays =
            (strays > 0).then(|| format!("{} changed outside every pace project", counted(strays, "file")));
        let mut results = Vec::new();
        for (root, project) in projects {
            let inner: Vec<_> =
                established.iter().filter(|inner| **inner != root && inner.starts_with(&root)).collect();
            let is_own = |file: &&Utf8PathBuf| {
                file.starts_with(&root) && inner.iter().all(|inner| !file.starts_with(inner))
            };
            let mut branches = [&old].into_iter().chain(&others).map(|earlier| Branch {
                base: &base,
                changed: earlier.changed().filter(is_own).cloned().collect(),
                earlier,
            });
            let (Some(branch), others) = (branches.next(), branches.collect()) else { continue };
            let (opened, mut problems) =
                (OpenProject::open(project, false)?, strays.take().into_iter().collect());
            let settings = branch.settings(&opened, &opened.project, &mut problems)?;
            let prefix = site.shown(&root).iter().map(|name| format!("{name}/")).collect();
            results.push(visit(Part { opened, branch, old: &old, others, settings, problems, prefix })?);
        }
        Ok(results)
    }

    /// By root, the project here and those within it that the branch touches. From above every project, all below.
    fn projects(
        &self,
        site: &ProjectRoot,
        checkout: &Checkout,
        old: &OldFiles,
    ) -> Result<BTreeMap<Utf8PathBuf, ProjectRoot>> {
        let mut dirs = BTreeSet::new();
        for file in old.changed() {
            for dir in
                file.ancestors().skip(1).take_while(|dir| dir.as_str().len() >= site.root.as_str().len())
            {
                if !dirs.insert(dir.as_str()) {
                    break;
                }
            }
        }
        let has_settings = |dir: &&Utf8Path| dir.join(CONFIG).exists() || old.existed(&dir.join(CONFIG));
        let mut roots: BTreeSet<Utf8PathBuf> =
            dirs.into_iter().map(Utf8Path::new).filter(has_settings).map(Into::into).collect();
        if site.activation == Activation::Absent {
            roots.extend(checkout.dirs_with(CONFIG)?);
            roots.retain(|root| root.starts_with(&self.dir) || self.dir.starts_with(root));
        } else {
            roots.insert(site.root.clone());
        }
        if roots.is_empty() {
            return Err(site.absence());
        }
        let project = |root: Utf8PathBuf| {
            let found = if root == site.root { site.clone() } else { locate_pinned(&root, None) };
            let gone =
                || ProjectRoot { root: root.clone(), main_checkout: None, activation: Activation::Absent };
            (root.clone(), if found.root == root { found } else { gone() })
        };
        Ok(roots.into_iter().map(project).collect())
    }
}

impl Part<'_> {
    /// Judges it under the base's settings and those that a person approved, and has `then` make something of that.
    fn judge<T>(
        mut self,
        project: &Project,
        options: &CheckOptions,
        watcher: &mut dyn Watcher,
        then: impl FnOnce(&Self, &Txn, &BranchWork, Judgement) -> Result<T>,
    ) -> Result<T> {
        let unapproved =
            || self.settings.iter().filter(|setting| !setting.approved).map(|setting| &setting.change);
        let mut later = self.branch.later_rules(&self.opened.project)?;
        later.retain(|rule| !self.settings.iter().any(|own| own.approved && own.change.key == rule.key));
        self.opened.config = self.opened.config.without(unapproved().chain(&later));
        if unapproved().any(|change| change.key == RULES_ON) {
            self.opened.project.activation = Activation::Enforced;
        }
        if env::is_unattended() {
            self.opened.config.approval = Switch::Off;
        }
        let (running, since) = match options {
            CheckOptions { run: true, .. } => (Running::Everything, self.since()),
            CheckOptions { git_hook: true, .. } => (Running::ForGitHook, Since::Base),
            _ => (Running::Nothing, Since::Base),
        };
        txn::read(&self.opened, &project.caller, |txn| {
            txn.look_at_open_work()?;
            let mut work = self.branch.work(txn, &self.others)?;
            work.account.settings.clone_from(&self.settings);
            work.account.problems.extend(self.problems.iter().cloned());
            let runs = self.run(work.due(txn, running)?, since, watcher)?;
            let mut judgement = work.judge(txn, running, runs, options.tests_changed.as_deref())?;
            self.branch.explain_later_rules(&later, &mut judgement);
            then(&self, txn, &work, judgement)
        })
    }

    fn since(&self) -> Since {
        self.old.commit().map_or(Since::Base, |commit| Since::Commit(commit.into()))
    }

    fn run(
        &self,
        due: Vec<Check>,
        since: Since,
        watcher: &mut dyn Watcher,
    ) -> Result<Vec<pace_core::commands::CheckRun>> {
        let mut runner = Runner::afresh(&self.opened, since);
        Ok(run_stale(due, None, |check, tree| runner.run(&check.command, tree, watcher))?
            .into_iter()
            .map(|(_, run)| run)
            .collect())
    }
}
