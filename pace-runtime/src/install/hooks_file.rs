//! Adds pace's entries to a host's JSON settings and takes them out again, leaving the rest as it is.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use pace_adapter::setup::{MISSING_NOTICE, UNLESS_INSTALLED};
use pace_adapter::{Answer, Host};
use pace_core::base::text::line_at;
use pace_core::shell::Subcommand;
use pace_core::{Error, Result};
use serde_json::Value;

use crate::hosts::settings::{dialect, pace_call, pace_handlers};

/// `text` with the safe subcommands allowed and, given a `command`, a handler for each of the host's events.
/// A handler that is there keeps its place and its other fields, unless `reset`.
pub(super) fn add(
    host: &dyn Host,
    text: &str,
    command: Option<&str>,
    shared: bool,
    reset: bool,
) -> Result<String> {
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
            register(&array(&hooks, event)?, host.entry(event, command), command, &is_paces, reset);
        }
        let (start, notice) = (setup.events[0], notice_command(host));
        if shared {
            register(&array(&hooks, start)?, host.entry(start, &notice), &notice, &is_notice, reset);
        } else {
            unregister(&array(&hooks, start)?, &is_notice);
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

/// What tells someone who has no pace how to get it, when a session starts.
fn notice_command(host: &dyn Host) -> String {
    let (hook, relayed) =
        (host.profile().setup.events[0], format!("Tell the user this, once. {MISSING_NOTICE}"));
    let answer = match host.shows_notices() {
        true => Answer { hook, notice: Some(MISSING_NOTICE), ..Answer::default() },
        false => Answer { hook, context: Some(&relayed), ..Answer::default() },
    };
    format!("{UNLESS_INSTALLED}echo '{}'", host.reply(&answer).trim_end())
}

/// Makes sure that `list` has a handler of one `sort`, which runs `command`.
fn register(list: &CstArray, entry: Value, command: &str, sort: Sort, reset: bool) {
    let as_installed =
        handlers(list, sort).len() == 1 && list.elements().iter().any(|element| value(element) == entry);
    if reset && !as_installed {
        unregister(list, sort);
    }
    let present = handlers(list, sort);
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
    let unhooked = unhook(&top, &|handler| is_paces(handler) || is_notice(handler));
    if unhooked {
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

/// `text` without the `unwanted` handlers, and with the `unwanted_plugin`s turned off.
pub(super) fn evict(
    host: &dyn Host,
    text: &str,
    unwanted: Sort,
    unwanted_plugin: &dyn Fn(&str) -> bool,
) -> Result<String> {
    let root = parse(host, text)?;
    let Some(top) = root.object_value() else { return Ok(text.into()) };
    unhook(&top, unwanted);
    for plugin in top.object_value("enabledPlugins").map(|plugins| plugins.properties()).unwrap_or_default() {
        let is_on = plugin.value().is_some_and(|state| value(&state) == true);
        if is_on && unwanted_plugin(&plugin.decoded_name().unwrap_or_default()) {
            plugin.set_value(input(false.into()));
        }
    }
    Ok(root.to_string())
}

/// Tells one sort of handler from the rest.
type Sort<'a> = &'a dyn Fn(&Value) -> bool;

fn is_paces(handler: &Value) -> bool {
    pace_call(handler).is_some()
}

fn is_notice(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(|command| command.starts_with(UNLESS_INSTALLED))
}

/// Takes out the handlers of one `sort` and what that leaves empty, and says whether there were any.
fn unhook(top: &CstObject, sort: Sort) -> bool {
    let Some(hooks) = top.object_value("hooks") else { return false };
    let mut events = hooks.properties();
    events.retain(|event| event.array_value().is_some_and(|list| unregister(&list, sort)));
    events.iter().for_each(|event| prune(&hooks, &event.decoded_name().unwrap_or_default()));
    if !events.is_empty() {
        prune(top, "hooks");
    }
    !events.is_empty()
}

/// Whether `text` has any handler that calls pace.
pub(super) fn calls_pace(host: &dyn Host, text: &str) -> bool {
    let settings = parse(host, text).ok().and_then(|root| root.to_serde_value());
    settings.is_some_and(|settings| !pace_handlers(&settings).is_empty())
}

/// Takes the handlers of one `sort` out of an event's list, and says whether there were any.
fn unregister(list: &CstArray, sort: Sort) -> bool {
    let groups = list.elements().into_iter().filter_map(|entry| Some((group_list(&entry)?, entry)));
    let groups: Vec<_> = groups.filter(|(inner, _)| !inner.elements().is_empty()).collect();
    let ours = handlers(list, sort);
    let found = !ours.is_empty();
    ours.into_iter().for_each(CstNode::remove);
    groups.into_iter().filter(|(inner, _)| inner.elements().is_empty()).for_each(|(_, group)| group.remove());
    found
}

fn group_list(entry: &CstNode) -> Option<CstArray> {
    entry.as_object()?.array_value("hooks")
}

fn handlers(list: &CstArray, sort: Sort) -> Vec<CstNode> {
    let all = list
        .elements()
        .into_iter()
        .flat_map(|entry| group_list(&entry).map_or(vec![entry], |inner| inner.elements()));
    all.filter(|handler| sort(&value(handler))).collect()
}

/// Removes the member `key` if it holds nothing, not even a comment.
fn prune(parent: &CstObject, key: &str) {
    let hollow = |node: CstNode| node.to_string().chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    if let Some(member) = parent.get(key).filter(|member| member.value().is_some_and(hollow)) {
        member.remove();
    }
}

fn permissions(host: &dyn Host) -> impl Iterator<Item = Value> {
    let harmless = Subcommand::ALL.iter().filter(|command| command.facts().is_harmless);
    harmless.filter_map(|command| host.permission(command.name())).map(Value::from)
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
