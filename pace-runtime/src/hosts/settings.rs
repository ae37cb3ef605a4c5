//! What a host's settings file means for pace's hooks.

use std::collections::BTreeSet;

use camino::Utf8Path;
use jsonc_parser::ParseOptions;
use pace_adapter::setup::{BARE_COMMAND, TOLERANT_COMMAND};
use pace_adapter::{Host, plugin};
use pace_core::base::text::digest;
use pace_core::{Error, Result};
use serde_json::{Value, json};

use super::{HOSTS, program_name};

/// Whether some host reads hooks, or switches for them, from `path`.
pub fn is_settings_file(path: &Utf8Path) -> bool {
    owner(path).is_some()
}

/// Whether changing the settings file at `path` from `before` to `after` silences or loosens pace.
/// A file that does not exist is the empty string.
pub fn switches_hooks_off(path: &Utf8Path, before: &str, after: &str) -> bool {
    let Some(host) = owner(path) else { return false };
    match (parse(host, path, before), parse(host, path, after)) {
        (before, Err(_)) => before.is_ok(),
        (before, Ok(after)) => {
            let before = before.unwrap_or_default();
            !supports(&before).is_subset(&supports(&after))
                || !obstacles(host, path, &after).is_subset(&obstacles(host, path, &before))
        }
    }
}

fn owner(path: &Utf8Path) -> Option<&'static dyn Host> {
    let parts: Vec<_> = path.as_str().rsplit(['/', '\\']).collect();
    let ends_with = |pattern: &str| {
        let mut parts = parts.iter();
        pattern.rsplit('/').all(|wanted| {
            parts.next().is_some_and(|part| match wanted.split_once('*') {
                None => part.eq_ignore_ascii_case(wanted),
                Some((start, end)) => {
                    let part = part.to_ascii_lowercase();
                    part.starts_with(start) && part.ends_with(end)
                }
            })
        })
    };
    HOSTS.into_iter().find(|host| host.profile().settings_files.iter().any(|pattern| ends_with(pattern)))
}

/// JSON and nothing more, but for comments where `host` allows them in `file`.
pub(crate) fn dialect(host: &dyn Host, file: &Utf8Path) -> ParseOptions {
    ParseOptions {
        allow_comments: file.file_name().is_some_and(|name| host.profile().commented_files.contains(&name)),
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// The settings as `host` would read them.
pub(crate) fn parse(host: &dyn Host, path: &Utf8Path, text: &str) -> Result<Value> {
    let (marked, text) = (text.starts_with('\u{feff}'), text.trim_start_matches('\u{feff}'));
    if path.extension() == Some("js") {
        return Ok(plugin_as_settings(text));
    }
    let parsed = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        toml_edit::de::from_str(text).map_err(|error| error.to_string())
    } else if marked && !host.profile().reads_bom {
        let cause = format!("{} cannot read a file that starts with a byte order mark", host.profile().title);
        return Err(Error::invalid(cause, "Save it as UTF-8 without one.").in_file(path));
    } else {
        jsonc_parser::parse_to_ast(text, &Default::default(), &dialect(host, path))
            .map(|parsed| parsed.value.map_or_else(|| json!({}), Value::from))
            .map_err(|error| error.to_string())
    };
    parsed.map_err(|cause| Error::invalid(cause, "Repair the file, then run `pace doctor`.").in_file(path))
}

/// The settings that would do what pace's plugin does, so that one reader serves both. Any edit makes other handlers.
fn plugin_as_settings(source: &str) -> Value {
    let named = source.lines().find_map(|line| line.strip_prefix(plugin::PROGRAM_LINE)?.strip_suffix(';'));
    let program = named.and_then(|name| serde_json::from_str::<String>(name).ok());
    let handlers = json!([{"command": program, "args": ["hook"], "source": digest(source.lines())}]);
    json!({"hooks": plugin::EVENTS.iter().map(|event| (*event, handlers.clone())).collect::<Value>()})
}

/// Whether `program` is named as pace is, perhaps with a version or platform after it.
pub(crate) fn is_pace(program: &str) -> bool {
    program_name(program).split('-').next() == Some("pace")
}

/// The program and arguments of a hook handler, if it is a call of `pace hook`.
pub(crate) fn pace_call(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str()?;
    let words = match handler["args"].as_array() {
        Some(args) => {
            [command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(Into::into).collect()
        }
        None => shlex::split(if command == TOLERANT_COMMAND { BARE_COMMAND } else { command })?,
    };
    matches!(&words[..], [program, first, ..] if is_pace(program) && first == "hook").then_some(words)
}

/// One place where a hooks file calls pace.
pub(crate) struct Handler<'a> {
    pub event: &'a str,
    /// The index of its entry in the event's list, and its own index in that entry.
    pub position: (usize, usize),
    pub matcher: &'a Value,
    pub definition: &'a Value,
}

impl Handler<'_> {
    /// Whether the host calls it for only some events of its kind, or does not wait for its answer.
    pub fn is_narrowed(&self) -> bool {
        self.matcher.as_str().is_some_and(|matcher| !["", "*", ".*"].contains(&matcher))
            || self.definition["async"] == true
            || self.definition.get("if").is_some()
    }
}

/// Each handler that calls pace, whether entries are flat or are groups.
pub(crate) fn pace_handlers(settings: &Value) -> Vec<Handler<'_>> {
    let mut found = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (group, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let definitions = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
            let ours =
                definitions.iter().enumerate().filter(|(_, definition)| pace_call(definition).is_some());
            found.extend(ours.map(|(index, definition)| Handler {
                event,
                position: (group, index),
                matcher: &entry["matcher"],
                definition,
            }));
        }
    }
    found
}

/// Whether the settings turn pace's plugin on or off, if they mention it.
pub(crate) fn plugin_enabled(settings: &Value) -> Option<bool> {
    let plugins =
        ["enabledPlugins", "plugins"].into_iter().filter_map(|key| settings[key].as_object()).flatten();
    let ours = plugins.filter(|(name, _)| name.starts_with("pace@"));
    ours.map(|(_, state)| *state != false && state["enabled"] != false).max()
}

/// Everything in the settings that makes the host call pace.
fn supports(settings: &Value) -> BTreeSet<String> {
    let handlers = pace_handlers(settings)
        .into_iter()
        .map(|handler| format!("{} {} {}", handler.event, handler.matcher, handler.definition));
    let states = settings["hooks"]["state"].as_object().into_iter().flatten();
    let enabled = states.filter(|(_, state)| state["enabled"] != false);
    let trusted = enabled.filter_map(|(key, state)| Some(format!("{key} {}", state.get("trusted_hash")?)));
    handlers.chain(trusted).chain((plugin_enabled(settings) == Some(true)).then(|| "plugin".into())).collect()
}

/// Everything in the settings that keeps the host from calling pace, or changes what pace decides.
fn obstacles(host: &dyn Host, path: &Utf8Path, settings: &Value) -> BTreeSet<String> {
    let mut found: BTreeSet<_> = variables(settings).map(|(name, value)| format!("{name}={value}")).collect();
    found.extend((plugin_enabled(settings) == Some(false)).then(|| "plugin".into()));
    found.extend(host.obstacles(&path.as_str().to_ascii_lowercase(), settings));
    found
}

/// The variables of pace's that the settings give to hooks or to the agent's shell.
pub(crate) fn variables(settings: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let blocks = [&settings["env"], &settings["shell_environment_policy"]["set"]];
    blocks.into_iter().filter_map(Value::as_object).flatten().filter(|(name, _)| {
        let name = name.to_ascii_uppercase();
        name.starts_with("PACE_") || name == "PLANNING_DISABLED"
    })
}
