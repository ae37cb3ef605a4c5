use camino::Utf8Path;

use super::{Finding, Rule, listed};
use crate::config::Level;
use crate::engine::{Incident, PaceCall, Write};
use crate::event::{ApprovalChannel, Change, EventKind, Tool};
use crate::layout::{ARCHIVE, Layout, PACE, PLANS, Role, Zone};
use crate::scene::Scene;
use crate::shell::Analysis;
use crate::text::inert;
use crate::work::Work;
use crate::world::{Node, SettingsKind};
use crate::{Result, artifacts};

pub(crate) static RULE: Rule = Rule {
    name: "protected",
    summary: "the agent changes pace's settings, state, approvals or evidence, or turns the hooks off",
    page: "What pace enforces is the person's to decide. The agent may not write .pace/ (apart from \
        spec.md and decisions) or a ledger, by any spelling or link; delete a plan; take the hooks out of \
        the host's settings; set pace's variables; run `pace hook`, `pace init`, `pace uninstall` or \
        `pace settings` with a value; or send itself a prompt that would read as an approval.\n\n\
        A person does any of these in their own terminal or editor.",
    standard: Level::Deny,
    strict: Level::Deny,
    check,
};

const ASK: &str = "That is the user's to do: tell them what you need and why.";

fn check(scene: &mut Scene, incident: &Incident) -> Result<Option<Finding>> {
    let tool = match &incident.event.kind {
        EventKind::ConfigChanged { path } if scene.world.hooks_are_off(path) => {
            let cause = format!(
                "{} now turns pace's hooks off, so this session ignores the change.",
                listed(&[path])
            );
            return Ok(Some(Finding::new(
                cause,
                "If that is meant, start a new session; if not, run `pace doctor`.",
            )));
        }
        EventKind::BeforeTool { tool, .. } => tool,
        _ => return Ok(None),
    };
    let reads_as_approval =
        |text: &str| text.contains("pace:approve") || crate::approval::Assent::of(text).is_some();
    if matches!(tool, Tool::SchedulePrompt { text } if reads_as_approval(text)) {
        return Ok(Some(own_approval()));
    }
    let by_write = incident.coming_writes().find_map(|write| of_write(scene, write));
    Ok(by_write
        .or_else(|| incident.commands.iter().find_map(of_command))
        .or_else(|| of_shell(scene, incident, incident.shell?)))
}

fn own_approval() -> Finding {
    Finding::new(
        "Only the user can approve, and this would send a prompt in their name.",
        "Run `pace approve` and wait for them.",
    )
}

fn of_write(scene: &Scene, write: &Write) -> Option<Finding> {
    let other_spelling = Some(&write.spelled).filter(|spelled| spelled.as_str() != write.path.as_str());
    [&write.path].into_iter().chain(other_spelling).find_map(|path| {
        let deleted = *write.change == Change::Delete;
        let settings = scene.world.settings_kind(path);
        let (what, next) = match scene.site.zone(scene.world, path) {
            _ if adds_marker(scene, path, write.change) => (
                "would gain an APPROVED or VERIFIED line, which only pace writes",
                "Leave the line out: `pace approve` asks the user, and `pace done` runs the check.",
            ),
            Some(Zone::Control) if crate::layout::ledger_agent(path.file_name()?).is_some() => (
                "is a ledger, which only pace writes",
                "Use `pace ledger append` for a note, and `pace verify` for evidence.",
            ),
            Some(Zone::Control) => ("holds pace's settings or state", ASK),
            Some(Zone::Planning(Role::Plan)) if deleted => ("is a plan", GIVE_UP),
            Some(Zone::Container) if *path == scene.site.root => {
                deleted.then_some(("holds pace's settings", ASK))?
            }
            Some(Zone::Container) if path.ends_with(PACE) => ("holds pace's settings and state", ASK),
            Some(Zone::Container) if holds_plans(scene, path) => ("holds a plan's records", GIVE_UP),
            _ if settings == Some(SettingsKind::User) => ("holds the user's settings for pace", ASK),
            _ if (settings.is_some() || deleted) && scene.world.switches_hooks_off(path, write.change) => (
                "registers pace's hooks, and this write could turn them off",
                "Edit only the entries that you need, and leave pace's as they are.",
            ),
            _ => return None,
        };
        Some(Finding::new(format!("{} {what}.", listed(&[scene.site.shown(path)])), next))
    })
}

fn adds_marker(scene: &Scene, path: &Utf8Path, change: &Change) -> bool {
    if path.file_name() != Some(artifacts::TASKS) {
        return false;
    }
    let before = scene.world.peek(path).unwrap_or_default();
    // The repair of a damaged file may well bring lines back.
    let is_whole = || {
        scene
            .plans()
            .artifacts()
            .is_none_or(|place| Work::load(scene.world, place).is_ok_and(|work| work.plan.damage.is_empty()))
    };
    change
        .applied_to(&before)
        .is_some_and(|after| artifacts::count_markers(&after) > artifacts::count_markers(&before))
        && is_whole()
}

const GIVE_UP: &str = "Edit the plan in place, or run `pace close --abandon` to ask to give it up.";

fn holds_plans(scene: &Scene, dir: &Utf8Path) -> bool {
    let plan = dir.join(Layout::Named.file_name(Role::Plan));
    scene.world.node(dir) == Some(Node::Dir)
        && (dir.ends_with(PLANS) || dir.ends_with(ARCHIVE) || scene.world.node(&plan).is_some())
}

fn of_command(call: &PaceCall) -> Option<Finding> {
    let loosens = match call.command.as_str() {
        "hook" | "uninstall" | "init" => !call.has("--dry-run"),
        "settings" => call.operands().count() > 1,
        "attest" => !call.has("--show"),
        _ => false,
    };
    loosens
        .then(|| Finding::new(format!("`pace {}` changes what pace enforces or records.", call.command), ASK))
}

fn of_shell(scene: &Scene, incident: &Incident, shell: &Analysis) -> Option<Finding> {
    const SWITCHES: [&str; 5] =
        ["PACE_DISABLED", "PLANNING_DISABLED", "PACE_APPROVAL", "PACE_SESSION", "PACE_HARNESS"];
    let disguises =
        |name: &str| ["*", "XDG_CONFIG_HOME"].contains(&name) || scene.world.is_shell_variable(name);
    let runs_pace = shell
        .calls
        .iter()
        .any(|call| call.program == "pace" || call.args.iter().any(|arg| arg.contains("pace approve")));
    if let Some(name) =
        shell.assigned.iter().find(|name| SWITCHES.contains(&name.as_str()) || runs_pace && disguises(name))
    {
        let changed = if name == "*" { "the environment".into() } else { inert(name, 60) };
        return Some(Finding::new(
            format!("Changing {changed} changes how pace sees this session."),
            "Run the command without that.",
        ));
    }
    let by_reply = incident.host.approval == ApprovalChannel::Reply;
    let prompts = |call: &&crate::shell::Call| scene.world.sends_prompt(&call.program, &call.args);
    let mut prompting = shell.calls.iter().filter(prompts);
    prompting
        .any(|call| by_reply || call.args.iter().any(|arg| arg.contains("pace:approve")))
        .then(own_approval)
}
