use camino::Utf8Path;

use super::{Rule, Violation};
use crate::Result;
use crate::base::frame::listed;
use crate::base::text::escape_for_model;
use crate::config::RuleId;
use crate::event::{ApprovalChannel, Change, EventKind, Tool};
use crate::hooks::{ProjectEvent, Write};
use crate::layouts::{self, LAYOUTS};
use crate::project::io::{Node, SettingsKind};
use crate::project::location::{Layout, Role};
use crate::project::paths::{ARCHIVE, PACE, PLANS, PathKind};
use crate::shell::{Analysis, PaceCall};
use crate::txn::Txn;

pub(crate) static RULE: Rule = Rule {
    summary: "the agent changes pace's settings, state, approvals or evidence, or turns the hooks off",
    page: "What pace enforces is the person's to decide. The agent may not write .pace/ (apart from \
        spec.md, decisions and scratch) or a ledger, by any spelling or link; delete a plan, or have git throw away an uncommitted one; \
        take the hooks out of \
        the host's settings; set pace's variables; run `pace hook`, `pace init`, `pace uninstall`, \
        `pace pause`, `pace reject` or \
        `pace settings` with a value; or send itself a prompt that would read as an approval.\n\n\
        A person does any of these in their own terminal or editor.",
    ..Rule::new(RuleId::Protected, check)
};

const ASK: &str = "That is the user's to do: tell them what you need and why.";

fn check(txn: &Txn, event: &ProjectEvent) -> Result<Option<Violation>> {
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
        .or_else(|| of_shell(txn, event, event.shell?))
        .or_else(|| super::destructive_git::objection(txn, event)))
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
        let (what, next) = match layouts::path_kind(txn.io, txn.project, path) {
            _ if let Some(objection) =
                LAYOUTS.iter().find_map(|layout| layout.objects_to(txn, path, write.change)) =>
            {
                (objection.what, objection.next)
            }
            Some(PathKind::Control) if crate::project::paths::ledger_agent(path.file_name()?).is_some() => (
                "is a ledger, which only pace writes",
                "Use `pace ledger append` for a note, and `pace verify` for evidence.",
            ),
            Some(PathKind::Control) => ("holds pace's settings or state", ASK),
            Some(PathKind::Planning(Role::Plan))
                if deleted && layouts::holding(&txn.project.root, path).is_none() =>
            {
                ("is a plan", GIVE_UP)
            }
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

const GIVE_UP: &str = "Edit the plan in place, or run `pace close --abandon` to ask to give it up.";

fn holds_plans(txn: &Txn, dir: &Utf8Path) -> bool {
    let plan = dir.join(Layout::NAMED.file_name(Role::Plan));
    txn.io.node(dir) == Some(Node::Dir)
        && (dir.ends_with(PLANS)
            || dir.ends_with(ARCHIVE)
            || layouts::records_dirs().any(|records| dir.starts_with(txn.project.root.join(records)))
            || txn.io.node(&plan).is_some())
}

fn of_command(call: &PaceCall) -> Option<Violation> {
    call.loosens().then(|| {
        Violation::new(format!("`pace {}` changes what pace enforces or records.", call.command.name()), ASK)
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
