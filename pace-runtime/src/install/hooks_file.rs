//! Adds pace's entries to a host's JSON settings and takes them out again, leaving the rest as it is.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use pace_adapter::Host;
use pace_core::text::line_at;
use pace_core::{Error, Result};
use serde_json::Value;

use crate::hosts::settings::{dialect, pace_call, pace_handlers};

/// The subcommands that the agent may run unasked. None runs a check or loosens a rule.
const SAFE_SUBCOMMANDS: &[&str] = &[
    "status", "list", "next", "new", "fix", "upgrade", "add", "start", "block", "use", "note", "decide",
    "why", "recap", "doctrine", "explain", "log", "report",
];

/// `text` with the safe subcommands allowed and, given a `command`, a handler for each of the host's events.
/// A handler that is there keeps its place and its other fields, unless `reset`.
pub(super) fn add(host: &dyn Host, text: &str, command: Option<&str>, reset: bool) -> Result<String> {
    let setup = &host.profile().setup;
    let root = parse(host, text)?;
    let mistyped = |key: &str, wanted: &str| {
        let line = line_at(text, text.find(&format!("\"{key}\"")).unwrap_or(0));
        unreadable(format!("`{key}` on line {line} is not {wanted}"))
    };
    let object = |parent: &CstObject, key| {
        parent.object_value_or_create(key).ok_or_else(|| mistyped(key, "an object"))
    };
    let array =
        |parent: &CstObject, key| parent.array_value_or_create(key).ok_or_else(|| mistyped(key, "a list"));
    let top =
        root.object_value_or_create().ok_or_else(|| unreadable("line 1 does not start an object".into()))?;
    if let Some(command) = command {
        if let (Some(version), None) = (setup.version, top.get("version")) {
            top.append("version", input(version.into()));
        }
        let hooks = object(&top, "hooks")?;
        for event in setup.events {
            register(&array(&hooks, event)?, host.entry(event, command), command, reset);
        }
    }
    for permission in permissions(host) {
        let allowed = array(&object(&top, "permissions")?, "allow")?;
        if !allowed.elements().iter().any(|element| value(element) == permission) {
            allowed.append(input(permission));
            allowed.ensure_multiline();
        }
    }
    Ok(root.to_string())
}

fn register(list: &CstArray, entry: Value, command: &str, reset: bool) {
    let as_installed =
        handlers(list).len() == 1 && list.elements().iter().any(|element| value(element) == entry);
    if reset && !as_installed {
        unregister(list);
    }
    let present = handlers(list);
    if present.is_empty() {
        list.append(input(entry));
    }
    let stale = present.iter().filter(|handler| value(handler)["command"] != command);
    for handler in stale.filter_map(CstNode::as_object) {
        handler.get("command").inspect(|member| member.set_value(input(command.into())));
        handler.get("args").into_iter().for_each(|args| args.remove());
    }
}

/// `text` without what [`add`] puts there, and without the lists and objects that this leaves empty.
pub(super) fn remove(host: &dyn Host, text: &str) -> Result<String> {
    let root = parse(host, text)?;
    let Some(top) = root.object_value() else { return Ok(text.into()) };
    let mut unhooked = false;
    if let Some(hooks) = top.object_value("hooks") {
        for event in hooks.properties() {
            if event.array_value().is_some_and(|list| unregister(&list)) {
                unhooked = true;
                prune(&hooks, &event.decoded_name().unwrap_or_default());
            }
        }
    }
    if unhooked {
        prune(&top, "hooks");
        top.get("version")
            .filter(|_| top.properties().len() == 1)
            .into_iter()
            .for_each(|version| version.remove());
    }
    if let Some(granted) = top.object_value("permissions") {
        let ours: Vec<_> = permissions(host).collect();
        let mut allowed = granted.array_value("allow").map(|list| list.elements()).unwrap_or_default();
        allowed.retain(|element| ours.contains(&value(element)));
        if !allowed.is_empty() {
            allowed.into_iter().for_each(CstNode::remove);
            prune(&granted, "allow");
            prune(&top, "permissions");
        }
    }
    Ok(root.to_string())
}

/// Whether `text` has any handler that calls pace.
pub(super) fn calls_pace(host: &dyn Host, text: &str) -> bool {
    let settings = parse(host, text).ok().and_then(|root| root.to_serde_value());
    settings.is_some_and(|settings| !pace_handlers(&settings).is_empty())
}

/// Takes pace's handlers out of an event's list, and says whether there were any.
fn unregister(list: &CstArray) -> bool {
    let groups = list.elements().into_iter().filter_map(|entry| Some((group_list(&entry)?, entry)));
    let groups: Vec<_> = groups.filter(|(inner, _)| !inner.elements().is_empty()).collect();
    let ours = handlers(list);
    let found = !ours.is_empty();
    ours.into_iter().for_each(CstNode::remove);
    groups.into_iter().filter(|(inner, _)| inner.elements().is_empty()).for_each(|(_, group)| group.remove());
    found
}

fn group_list(entry: &CstNode) -> Option<CstArray> {
    entry.as_object()?.array_value("hooks")
}

fn handlers(list: &CstArray) -> Vec<CstNode> {
    let all = list
        .elements()
        .into_iter()
        .flat_map(|entry| group_list(&entry).map_or(vec![entry], |inner| inner.elements()));
    all.filter(|handler| pace_call(&value(handler)).is_some()).collect()
}

/// Removes the member `key` if it holds nothing, not even a comment.
fn prune(parent: &CstObject, key: &str) {
    let hollow = |node: CstNode| node.to_string().chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    if let Some(member) = parent.get(key).filter(|member| member.value().is_some_and(hollow)) {
        member.remove();
    }
}

fn permissions(host: &dyn Host) -> impl Iterator<Item = Value> {
    SAFE_SUBCOMMANDS.iter().filter_map(|subcommand| host.permission(subcommand)).map(Value::from)
}

fn parse(host: &dyn Host, text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &dialect(host, host.profile().setup.personal_file.into()))
        .map_err(|error| unreadable(error.to_string()))
}

fn unreadable(cause: String) -> Error {
    Error::invalid(cause, "The file is untouched. Repair it, then run the command again.")
}

fn value(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.into_iter().map(|(key, item)| (key, input(item))).collect())
        }
    }
}
