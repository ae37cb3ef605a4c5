//! `pace init` and `pace uninstall`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use pace_core::base::text::{counted, one_line};
use pace_core::config::{Language, NewLayout};
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::{Error, Result};
use pace_runtime::install::{Action, Changes, FileChange, Migrated, Options, Predecessor, Scope};
use pace_runtime::{Initialized, Project, Setup, host_names};
use serde::Serialize;

use crate::args::one_of;
use crate::output::{BOLD, Exit, Out, next, paint};

#[derive(Debug, Args)]
pub struct Init {
    /// The project's check [default: the one that its manifest suggests]
    #[arg(long, value_name = "COMMAND")]
    verify: Option<String>,
    #[command(flatten)]
    target: Target,
    /// Put the hooks in files to commit, for every clone; whoever has no pace is told how to get it
    #[arg(long, conflicts_with = "scope")]
    shared: bool,
    /// In a linked worktree, only install the hooks that the main checkout has
    #[arg(long, conflicts_with_all = ["scope", "shared", "hosts", "verify", "migrate", "layout", "language"])]
    inherit: bool,
    /// Replace pace's own hooks and skills even where they have been edited
    #[arg(long)]
    force: bool,
    /// Take over from pm, PACEflow or planning-with-files: remove their hooks, and import a pm store
    #[arg(long)]
    migrate: bool,
    /// Where new work is written; artifacts are PACEflow's five files
    #[arg(long, value_parser = one_of::<NewLayout>(&["plans", "artifacts"]))]
    layout: Option<NewLayout>,
    /// The language of new artifacts
    #[arg(long, value_parser = one_of::<Language>(&["en", "zh"]))]
    language: Option<Language>,
}

#[derive(Debug, Args)]
pub struct Target {
    /// The agent's host, or all; may be repeated [default: those found]
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', value_parser = PossibleValuesParser::new(host_names().chain(["all"])))]
    hosts: Vec<String>,
    /// Whose settings hold the hooks
    #[arg(long, value_enum, default_value_t = Level::Project)]
    scope: Level,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Level {
    Project,
    User,
}

impl Target {
    fn options(&self) -> Options {
        let scope = if self.scope == Level::User { Scope::User } else { Scope::Personal };
        Options { scope, force: false, dry_run: self.dry_run }
    }

    fn hosts_or(&self, found: impl FnOnce() -> Vec<&'static str>) -> Vec<&str> {
        match &self.hosts[..] {
            [] => found(),
            named if named.iter().any(|name| name == "all") => host_names().collect(),
            named => named.iter().map(String::as_str).collect(),
        }
    }
}

/// What was done for each host. One whose files are in the way does not stop the others.
#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    project: Option<Initialized>,
    hosts: Vec<Changes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    migrated: Option<Migrated>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    predecessors: Vec<Predecessor>,
    errors: Vec<Error>,
    steps: Vec<String>,
}

impl Report {
    fn add(&mut self, result: Result<Changes>) {
        match result {
            Ok(changes) => self.hosts.push(changes),
            Err(error) => self.errors.push(error),
        }
    }

    fn show(&self, out: Out, opening: Vec<String>) -> Exit {
        let steps = self.hosts.iter().flat_map(|changes| &changes.steps).chain(&self.steps);
        let lines: Vec<_> = opening.into_iter().chain(steps.map(|step| next(step))).collect();
        out.show(self, |_| lines.join("\n"));
        self.errors.iter().fold(Exit::Success, |_, error| Out { json: false }.fail(error))
    }
}

pub fn init(init: &Init, project: &Project, out: Out) -> Result<Exit> {
    let mut options = Options { force: init.force, ..init.target.options() };
    if init.shared {
        options.scope = Scope::Shared;
    }
    let (mut report, around) = (Report::default(), project.site());
    if init.inherit {
        project.installer()?.inherit(options).into_iter().for_each(|result| report.add(result));
        let mut lines =
            described(&report.hosts, &around.root, options, |changes| placed(changes, &around.root));
        lines.extend(lines.is_empty().then(|| "There are no hooks to take from a main checkout.".into()));
        return Ok(report.show(out, lines));
    }
    if init.migrate {
        // Whatever cannot be read stops the command before anything is written.
        project.migrate(Options { dry_run: true, ..options })?;
    }
    // Hooks for the user may be installed from anywhere, and that must not make the place a project.
    if options.scope != Scope::User || init.verify.is_some() {
        let Init { layout, language, .. } = *init;
        report.project = Some(project.init(&Setup {
            verify: init.verify.clone(),
            layout,
            language,
            dry_run: options.dry_run,
        })?);
    }
    let root = report.project.as_ref().map_or(project.dir(), |done| &done.root).to_owned();
    let installer = project.installer()?.at(&root);
    let mut lines =
        report.project.as_ref().map_or(Vec::new(), |done| initialized(done, &around, options.dry_run));
    let mut hosts = init.target.hosts_or(|| installer.hosts_in_use());
    report.migrated = init.migrate.then(|| project.migrate(options)).transpose()?;
    let removed = report.migrated.as_ref().map_or(&[][..], |migrated| &migrated.removed);
    report.predecessors =
        installer.predecessors().into_iter().filter(|found| !removed.contains(found)).collect();
    lines.extend(
        report.migrated.iter().flat_map(|migrated| &migrated.imported).flat_map(super::import::summary),
    );
    let verb = if options.dry_run { "Would remove" } else { "Removed" };
    lines.extend(
        removed
            .iter()
            .map(|old| format!("{verb} the hooks of {} from {}.", old.tool, shown(&old.file, &root))),
    );
    report.steps.extend(report.predecessors.iter().map(|old| {
        let (tool, file, command) = (
            old.tool,
            shown(&old.file, &root),
            if old.user { "`pace init --migrate --scope user`" } else { "`pace init --migrate`" },
        );
        format!("{file} still runs {tool}, and two gates would fight. {command} removes it.")
    }));
    if hosts.is_empty() {
        lines.push("No host was found, so this is for Claude Code; `--host` names another.".into());
        hosts.push("claude");
    }
    hosts.into_iter().for_each(|host| report.add(installer.install(host, options)));
    lines.extend(described(&report.hosts, &root, options, |changes| placed(changes, &root)));
    if options.dry_run {
        report.hosts.iter_mut().for_each(|changes| changes.steps.clear());
    } else if !report.hosts.is_empty() {
        report.steps.extend(installer.path_step());
        let written = report.project.iter().flat_map(|done| &done.written);
        let shared = report.hosts.iter().filter(|_| init.shared).flat_map(|changes| &changes.files);
        let shared = shared
            .filter_map(|file| file.path.strip_prefix(&root).ok())
            .filter(|file| !file.starts_with(".git"));
        let ignored = shared.clone().filter(|file| pace_runtime::is_ignored(&root, &root.join(file)));
        let ignored: Vec<_> = ignored.map(Utf8Path::as_str).collect();
        let force = format!("Git ignores what the team needs: run `git add --force {}`.", ignored.join(" "));
        report.steps.extend((!ignored.is_empty()).then_some(force));
        let written = written.map(|file| file.as_path()).chain(shared);
        let folders: BTreeSet<_> = written.filter_map(|file| file.iter().next()).collect();
        let folders = Vec::from_iter(folders).join(if init.shared { ", " } else { " and " });
        report.steps.extend((!folders.is_empty()).then(|| format!("Commit {folders}.")));
        report.steps.extend(report.project.is_none().then(|| "Run `pace init` in each project.".into()));
        report.steps.push("Once the agent has run, `pace doctor` shows whether the hooks are live.".into());
    }
    Ok(report.show(out, lines))
}

fn placed(changes: &Changes, root: &Utf8Path) -> String {
    match &changes.hooks_file {
        Some(file) => format!("hooks in {}", shown(file, root)),
        None => "hooks from the plugin or your user settings".into(),
    }
}

pub fn uninstall(target: &Target, project: &Project, out: Out) -> Result<Exit> {
    let options = target.options();
    let installer = if options.dry_run { project.installer() } else { project.uninstaller() }?;
    let mut report = Report::default();
    for host in target.hosts_or(|| installer.hosts_installed(options.scope)) {
        report.add(installer.uninstall(host, options));
    }
    let removed = if options.dry_run { "to be removed" } else { "removed" };
    let mut lines = described(&report.hosts, &project.site().root, options, |_| removed.into());
    if report.errors.is_empty() {
        let nothing = report.hosts.is_empty();
        lines.push(
            if nothing { "Nothing is installed." } else { "Plans, decisions and settings stay." }.into(),
        );
    }
    if options.scope != Scope::User && !installer.hosts_installed(Scope::User).is_empty() {
        report
            .steps
            .push("Your user settings have hooks too. `pace uninstall --scope user` removes them.".into());
    }
    Ok(report.show(out, lines))
}

/// `around` is the project that this directory belonged to before.
fn initialized(done: &Initialized, around: &ProjectRoot, dry_run: bool) -> Vec<String> {
    let check = match (&done.verify, &done.proposed_from) {
        (Some(check), Some(manifest)) => format!("The project's check is `{check}`, going by {manifest}."),
        (Some(check), None) => format!("The project's check is `{}`.", one_line(check)),
        (None, _) => "There is no project check yet; `pace settings verify \"COMMAND\"` sets one.".into(),
    };
    let verb = if dry_run { "would be" } else { "is" };
    let mut state = format!("pace {verb} on in {}.", one_line(done.root.as_str()));
    if around.activation == Activation::Disabled && around.root == done.root {
        state += " It does nothing until you remove .pace/disabled, or the variable that turns it off.";
    } else if around.activation != Activation::Absent && around.root != done.root {
        let outer = one_line(around.root.as_str());
        state += &format!(" That {verb} a project of its own, apart from the one in {outer}.");
    }
    let written = done.written.iter().filter(|_| dry_run).map(|file| format!("  write {file}"));
    [state].into_iter().chain(written).chain([check]).chain(done.noticed.iter().cloned()).collect()
}

/// A line for each host, then the files that need a word: all of them in a dry run, once each.
fn described(
    hosts: &[Changes],
    root: &Utf8Path,
    options: Options,
    state: impl Fn(&Changes) -> String,
) -> Vec<String> {
    let (mut lines, mut seen) = (Vec::new(), BTreeSet::new());
    for changes in hosts {
        let count = changes.files.iter().filter(|file| file.action != Action::Keep).count();
        let extent = if count == 0 { "no change".into() } else { counted(count, "file") };
        lines.push(format!("{} {} ({extent})", paint(BOLD, format!("{}:", changes.title)), state(changes)));
        let told = changes.files.iter().filter(|file| options.dry_run || file.action == Action::Keep);
        lines.extend(told.filter(|file| seen.insert(&file.path)).map(|file| file_line(file, root)));
    }
    lines
}

fn file_line(file: &FileChange, root: &Utf8Path) -> String {
    let name = shown(&file.path, root);
    let document = file.path.extension() == Some("md") && file.path.parent() != Some(root);
    match file.action {
        Action::Keep => format!("  kept {name}, which has been edited"),
        Action::Remove => format!("  remove {name}"),
        Action::Create if document => format!("  write {name}"),
        Action::Create | Action::Update => {
            file.diff(&name).trim_end().replace(|c: char| c.is_control() && !"\n\t".contains(c), "")
        }
    }
}

fn shown(path: &Utf8Path, root: &Utf8Path) -> String {
    one_line(path.strip_prefix(root).unwrap_or(path).as_str())
}
