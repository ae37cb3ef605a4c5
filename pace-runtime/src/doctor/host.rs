//! The links between one host and pace: installed, switched on, trusted, found, answering, heard from.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pace_adapter::setup::BARE_COMMAND;
use pace_adapter::{Host, Registration};
use pace_core::base::text::counted;
use serde_json::Value;

use super::{Report, sample};
use crate::hosts::settings::{is_settings_file, pace_call, pace_handlers, variables};
use crate::install::program::which;
use crate::install::{Installer, Scope, missing_events};
use crate::store::local;

/// A hook that takes longer than this is felt on every tool call.
const SLOW: Duration = Duration::from_millis(100);

pub(super) fn examine(installer: &Installer, host: &dyn Host, report: &mut Report) {
    let setup = &host.profile().setup;
    let shown = |file: &Utf8Path| installer.site.shown(file).to_owned();
    if !switches(installer, host, report) {
        return;
    }
    let scope = installer.hooked_at(host).next();
    report.scope = scope.unwrap_or_default();
    let file = scope.map(|scope| installer.hooks_file(host, scope));
    let settings = file.as_ref().and_then(|file| installer.settings(host, file).ok()).unwrap_or_default();
    let missing = missing_events(host, &settings);
    match &file {
        Some(file) if missing.is_empty() => report.good("hooks", format!("in {}", shown(file))),
        _ if installer.has_plugin(host) => report.good("hooks", "from the plugin"),
        Some(file) => report.fixable("hooks", format!("{} lacks {}", shown(file), missing.join(", "))),
        None => return report.fixable("hooks", "were installed, and have gone missing"),
    }

    for handler in pace_handlers(&settings).iter().filter(|handler| handler.is_narrowed()) {
        let step = format!("Run `pace init --host {} --force`.", report.subject);
        report.doubtful(
            "hooks",
            format!("{} reaches pace only in part, or in the background", handler.event),
            &step,
        );
    }

    let heard = last_heard(installer, host);
    // A team shares hooks for all its hosts, and nobody has to trust them in one that they do not use.
    if scope == Some(Scope::Shared) && heard.is_none() && !installer.is_on_this_machine(host) {
        commands(installer, host, &settings, report);
        return report.good("last event", "none, and there is no sign of this host on this machine");
    }
    // Where hooks need trust, a change to their file may have cost it.
    let proven =
        heard.is_some() && (setup.trust_file.is_none() || heard >= file.as_deref().and_then(modified));
    if let Some((file, store)) = file.as_ref().zip(setup.trust_file) {
        let store = installer.host_home(host).join(store);
        match is_trusted(installer, host, file, &settings, &store) {
            true => report.good("trust", format!("recorded in {store}")),
            false if proven => report.doubtful("trust", format!("not recorded in {store}"), setup.trust_step),
            false => report.broken("trust", format!("not recorded in {store}"), setup.trust_step),
        }
    }
    commands(installer, host, &settings, report);
    match heard.map(ago) {
        Some(when) if proven => report.good("last event", when),
        Some(when) => {
            report.doubtful("last event", format!("{when}, before the hooks changed"), setup.trust_step)
        }
        None => report.doubtful("last event", "none has arrived yet", setup.trust_step),
    }
}

/// Reports on a host with no hooks of its own, if it has called pace through those of another. True if it has.
pub(super) fn examine_guest(installer: &Installer, host: &dyn Host, report: &mut Report) -> bool {
    let heard = last_heard(installer, host).filter(|_| installer.has_hooks());
    heard.map(|time| report.good("last event", format!("{}, with no hooks of its own", ago(time)))).is_some()
}

fn last_heard(installer: &Installer, host: &dyn Host) -> Option<SystemTime> {
    modified(&local::heard_file(&installer.site, host.profile().traits.name))
}

fn modified(file: &Utf8Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// Reports what silences hooks in the host's settings. False if one of the files cannot be understood.
fn switches(installer: &Installer, host: &dyn Host, report: &mut Report) -> bool {
    let mut files = Vec::from(Scope::ALL.map(|scope| installer.hooks_file(host, scope)));
    let setup = &host.profile().setup;
    let folders = [installer.site.root.join(setup.home), installer.host_home(host)];
    let stores = folders.iter().filter_map(|folder| Some(folder.join(setup.trust_file?)));
    files.extend(stores.filter(|store| is_settings_file(store)));
    files.dedup();
    let mut readable = true;
    for file in &files {
        let Ok(settings) =
            installer.settings(host, file).inspect_err(|error| report.failed("settings", error))
        else {
            readable = false;
            continue;
        };
        let off = variables(&settings)
            .filter(|(name, value)| name.ends_with("_DISABLED") && *value != "0" && *value != "");
        let off = off.map(|(name, _)| format!("{name} is set"));
        for obstacle in off.chain(host.obstacles(file.as_str(), &settings)) {
            report.broken("settings", obstacle, &format!("Change that in {}.", installer.site.shown(file)));
        }
    }
    readable
}

fn is_trusted(
    installer: &Installer,
    host: &dyn Host,
    file: &Utf8Path,
    settings: &Value,
    store: &Utf8Path,
) -> bool {
    let handlers = pace_handlers(settings)
        .into_iter()
        .map(|handler| (handler.event, handler.position.0, handler.position.1));
    let hooks = Registration {
        project: installer.site.root.as_str(),
        file: file.as_str(),
        handlers: handlers.collect(),
    };
    installer.settings(host, store).is_ok_and(|store| host.trusts(&store, &hooks))
}

/// Finds each program that the hooks call, and puts a sample event through it.
fn commands(installer: &Installer, host: &dyn Host, settings: &Value, report: &mut Report) {
    let mut calls: Vec<_> =
        pace_handlers(settings).iter().filter_map(|handler| pace_call(handler.definition)).collect();
    if calls.is_empty() {
        calls.push(BARE_COMMAND.split(' ').map(Into::into).collect());
    }
    calls.sort();
    calls.dedup();
    for (name, arguments) in calls.iter().filter_map(|words| words.split_first()) {
        // A relative path is never run: it would be the repository's own program, and hooks run from anywhere.
        let absolute = Some(Utf8PathBuf::from(name)).filter(|path| path.is_absolute() && path.is_file());
        let Some(program) = absolute.or_else(|| which(name, &installer.search_path())) else {
            let cause = format!("`{name}` is not found");
            // Committed hooks and the plugin's can only ever name a bare `pace`.
            match installer.path_step().filter(|_| report.scope == Scope::Shared || settings.is_null()) {
                Some(step) => report.broken("program", cause, &step),
                None => report.fixable("program", cause),
            }
            continue;
        };
        if installer.may_have_come_with_project(&program) {
            let step = "If you trust it, run `doctor` with that program.";
            report.doubtful("program", format!("{program} lies in the project, and was not tried"), step);
            continue;
        }
        report.good("program", &program);
        match sample::refusal_time(host, &program, arguments) {
            Ok(time) => {
                report.good("sample", "a write with no active work is refused");
                let detail = format!("{:.1} ms", time.as_secs_f64() * 1000.0);
                match time < SLOW {
                    true => report.good("hook time", detail),
                    false => report.doubtful(
                        "hook time",
                        detail,
                        "Check that the program is a release build and no wrapper.",
                    ),
                }
            }
            Err(cause) => report.fixable("sample", cause),
        }
    }
}

fn ago(time: SystemTime) -> String {
    let seconds = time.elapsed().unwrap_or_default().as_secs();
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    format!("{} ago", counted((seconds / size) as usize, unit))
}
