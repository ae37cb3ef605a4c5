use camino::Utf8Path;

use super::{Rule, Violation, listed};
use crate::Result;
use crate::base::text::escape_for_model;
use crate::config::Level;
use crate::event::{ApprovalChannel, Change, EventKind, Tool};
use crate::hooks::{PaceCall, ProjectEvent, Write};
use crate::layouts::paceflow;
use crate::project::io::{Node, SettingsKind};
use crate::project::loaded_plan::LoadedPlan;
use crate::project::paths::{ARCHIVE, Layout, PACE, PLANS, PathKind, Role};
use crate::shell::Analysis;
use crate::txn::Txn;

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

fn check(txn: &mut Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
    let tool = match &event.sent.kind {
        EventKind::ConfigChanged { path } if txn.io.hooks_are_off(path) => {
            let cause = format!(
                "{} now turns pace's hooks off, so this session ignores the change.",
                listed(&[path])
            );
            return Ok(Some(Violation::new(
                cause,
                "If that is meant, start a new session; if not, run `pace doctor`.",
            )));
        }
        EventKind::BeforeTool { tool, .. } => tool,
        _ => return Ok(None),
    };
    let reads_as_approval =
        |text: &str| text.contains("pace:approve") || crate::verdict::approval::Assent::of(text).is_some();
    if matches!(tool, Tool::SchedulePrompt { text } if reads_as_approval(text)) {
        return Ok(Some(own_approval()));
    }
    let by_write = event.coming_writes().find_map(|write| of_write(txn, write));
    Ok(by_write
        .or_else(|| event.commands.iter().find_map(of_command))
        .or_else(|| of_shell(txn, event, event.shell?)))
}

fn own_approval() -> Violation {
    Violation::new(
        "Only the user can approve, and this would send a prompt in their name.",
        "Run `pace approve` and wait for them.",
    )
}

fn of_write(txn: &Txn, write: &Write) -> Option<Violation> {
    let other_spelling = Some(&write.spelled).filter(|spelled| spelled.as_str() != write.path.as_str());
    [&write.path].into_iter().chain(other_spelling).find_map(|path| {
        let deleted = *write.change == Change::Delete;
        let settings = txn.io.settings_kind(path);
        let (what, next) = match txn.project.zone(txn.io, path) {
            _ if adds_marker(txn, path, write.change) => (
                "would gain an APPROVED or VERIFIED line, which only pace writes",
                "Leave the line out: `pace approve` asks the user, and `pace done` runs the check.",
            ),
            Some(PathKind::Control) if crate::project::paths::ledger_agent(path.file_name()?).is_some() => (
                "is a ledger, which only pace writes",
                "Use `pace ledger append` for a note, and `pace verify` for evidence.",
            ),
            Some(PathKind::Control) => ("holds pace's settings or state", ASK),
            Some(PathKind::Planning(Role::Plan)) if deleted => ("is a plan", GIVE_UP),
            Some(PathKind::Container) if *path == txn.project.root => {
                deleted.then_some(("holds pace's settings", ASK))?
            }
            Some(PathKind::Container) if path.ends_with(PACE) => ("holds pace's settings and state", ASK),
            Some(PathKind::Container) if holds_plans(txn, path) => ("holds a plan's records", GIVE_UP),
            _ if settings == Some(SettingsKind::User) => ("holds the user's settings for pace", ASK),
            _ if (settings.is_some() || deleted) && txn.io.switches_hooks_off(path, write.change) => (
                "registers pace's hooks, and this write could turn them off",
                "Edit only the entries that you need, and leave pace's as they are.",
            ),
            _ => return None,
        };
        Some(Violation::new(format!("{} {what}.", listed(&[txn.project.shown(path)])), next))
    })
}

fn adds_marker(txn: &Txn, path: &Utf8Path, change: &Change) -> bool {
    if path.file_name() != Some(paceflow::TASKS) {
        return false;
    }
    let before = txn.io.peek(path).unwrap_or_default();
    // The repair of a damaged file may well bring lines back.
    let is_whole = || {
        txn.plans().artifacts().is_none_or(|location| {
            LoadedPlan::load(txn.io, location).is_ok_and(|loaded| loaded.plan.damage.is_empty())
        })
    };
    change
        .applied_to(&before)
        .is_some_and(|after| paceflow::count_markers(&after) > paceflow::count_markers(&before))
        && is_whole()
}

const GIVE_UP: &str = "Edit the plan in place, or run `pace close --abandon` to ask to give it up.";

fn holds_plans(txn: &Txn, dir: &Utf8Path) -> bool {
    let plan = dir.join(Layout::Named.file_name(Role::Plan));
    txn.io.node(dir) == Some(Node::Dir)
        && (dir.ends_with(PLANS) || dir.ends_with(ARCHIVE) || txn.io.node(&plan).is_some())
}

fn of_command(call: &PaceCall) -> Option<Violation> {
    let loosens = match call.command.as_str() {
        "hook" | "uninstall" | "init" => !call.has("--dry-run"),
        "settings" => call.operands().count() > 1,
        "attest" => !call.has("--show"),
        _ => false,
    };
    loosens.then(|| {
        Violation::new(format!("`pace {}` changes what pace enforces or records.", call.command), ASK)
    })
}

fn of_shell(txn: &Txn, event: &ProjectEvent, shell: &Analysis) -> Option<Violation> {
    const SWITCHES: [&str; 5] =
        ["PACE_DISABLED", "PLANNING_DISABLED", "PACE_APPROVAL", "PACE_SESSION", "PACE_HARNESS"];
    let disguises = |name: &str| ["*", "XDG_CONFIG_HOME"].contains(&name) || txn.io.is_shell_variable(name);
    let runs_pace = shell
        .calls
        .iter()
        .any(|call| call.program == "pace" || call.args.iter().any(|arg| arg.contains("pace approve")));
    if let Some(name) =
        shell.assigned.iter().find(|name| SWITCHES.contains(&name.as_str()) || runs_pace && disguises(name))
    {
        let changed = if name == "*" { "the environment".into() } else { escape_for_model(name, 60) };
        return Some(Violation::new(
            format!("Changing {changed} changes how pace sees this session."),
            "Run the command without that.",
        ));
    }
    let by_reply = event.host.approval == ApprovalChannel::Reply;
    let prompts = |call: &&crate::shell::Call| txn.io.sends_prompt(&call.program, &call.args);
    let mut prompting = shell.calls.iter().filter(prompts);
    prompting
        .any(|call| by_reply || call.args.iter().any(|arg| arg.contains("pace:approve")))
        .then(own_approval)
}
