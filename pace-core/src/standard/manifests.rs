//! The test-related parts of JSON and TOML manifests.

use camino::Utf8Path;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::base::text::among;
use crate::kinds::Reach;

/// The keys of `package.json` and `deno.json` that runners read.
const JSON_KEYS: &str = "jest mocha ava tap vitest jasmine c8 nyc test";
/// The same for `pyproject.toml`.
const PYPROJECT_KEYS: &str = "tool.pytest tool.tox tool.nox tool.coverage tool.hatch.envs tool.pdm.scripts \
    tool.poe.tasks tool.taskipy.tasks project.entry-points.pytest11 tool.poetry.plugins.pytest11";
/// The same for `Cargo.toml`.
const CARGO_KEYS: &str = "test package.autotests lib.test lib.doctest lib.harness profile.test \
    profile.dev.debug-assertions profile.dev.overflow-checks";

/// `new` with the runners' settings of `old`, and the scripts that the checks reach.
pub(super) fn json(old: &str, new: &str, reach: &Reach) -> Option<String> {
    let parse = |text: &str| CstRootNode::parse(text, &ParseOptions::default()).ok();
    let (before, root) = (parse(old)?.to_serde_value().unwrap_or_default(), parse(new)?);
    let (object, after) = (root.object_value()?, root.to_serde_value()?);
    for key in JSON_KEYS.split(' ').filter(|key| before[key] != after[key]) {
        set(&object, key, &before[key]);
    }
    for table in ["scripts", "tasks"] {
        let (was, is) = (&before[table], &after[table]);
        // `npm init` writes a test script that only fails.
        let stood =
            |name: &str| was[name].as_str().is_none_or(|script| !script.contains("no test specified"));
        let had = |name: &str| !was[name].is_null() && stood(name);
        let surrounds_old =
            |name: &str| name.strip_prefix("pre").or(name.strip_prefix("post")).is_some_and(had);
        let names = [was, is].into_iter().filter_map(Value::as_object).flat_map(|scripts| scripts.keys());
        // A workspace's `test` is reached by a tool that pace may not know.
        let reached = names.filter(|name| reach.tasks.contains(*name) || *name == "test");
        for name in reached.filter(|name| was[name] != is[name] && (had(name) || surrounds_old(name))) {
            set(&object.object_value_or_set(table), name, &was[name]);
        }
    }
    // A package that is taken out of the workspace takes its tests with it.
    if let (Some(was), Some(is)) = (before["workspaces"].as_array(), after["workspaces"].as_array())
        && was.iter().any(|member| !is.contains(member))
    {
        let added = is.iter().filter(|member| !was.contains(member));
        set(&object, "workspaces", &was.iter().chain(added).cloned().collect());
    }
    Some(root.to_string())
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match (object.get(key), value) {
        (Some(property), Value::Null) => property.remove(),
        (Some(property), _) => property.set_value(input(value)),
        (None, Value::Null) => {}
        (None, _) => drop(object.append(key, input(value))),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}

/// `new` with the runners' settings of `old`.
pub(super) fn pyproject(old: &str, new: &str) -> Option<String> {
    toml(old, new, |before, after| PYPROJECT_KEYS.split(' ').for_each(|key| copy(before, after, key)))
}

/// `new` with what `old` said about which tests are built. `exists` is asked about paths from the manifest.
pub(super) fn cargo(old: &str, new: &str, exists: &dyn Fn(&Utf8Path) -> bool) -> Option<String> {
    toml(old, new, |before, after| {
        CARGO_KEYS.split(' ').for_each(|key| copy(before, after, key));
        let is_package = |dir: &str| dir.contains('*') || exists(&Utf8Path::new(dir).join("Cargo.toml"));
        let had = |key: &str| get(before, key).and_then(Item::as_array).into_iter().flatten();
        let features = get(after, "features").cloned().unwrap_or_default();
        let mut keep = |key: &str, still_applies: &dyn Fn(&str) -> bool| {
            let mut list = get(after, key).and_then(Item::as_array).cloned().unwrap_or_default();
            let is_lost =
                |name: &&str| still_applies(name) && !list.iter().any(|it| it.as_str() == Some(name));
            let lost: Vec<_> = had(key).filter_map(|name| name.as_str()).filter(is_lost).collect();
            if !lost.is_empty() {
                list.extend(lost);
                put(after, key, Some(toml_edit::value(list)));
            }
        };
        keep("workspace.members", &is_package);
        keep("workspace.default-members", &is_package);
        keep("features.default", &|name| features.get(name).is_some());
        for key in ["workspace.default-members", "workspace.exclude"] {
            if get(before, key).is_none() && get(before, "workspace").is_some() {
                put(after, key, None);
            }
        }
        let needed = get(before, "dev-dependencies").and_then(Item::as_table_like);
        for (name, _) in needed.into_iter().flat_map(TableLike::iter) {
            let key = format!("dev-dependencies.{name}");
            // One that the workspace declares may be gone from there too, and then nothing would build.
            let is_inherited = get(before, &format!("{key}.workspace")).is_some();
            if get(after, &key).is_none() && !is_inherited {
                copy(before, after, &key);
            }
        }
        let binaries = after.get_mut("bin").and_then(Item::as_array_of_tables_mut);
        for binary in binaries.into_iter().flat_map(|list| list.iter_mut()) {
            let mut earlier = get(before, "bin").and_then(Item::as_array_of_tables).into_iter().flatten();
            let same = earlier.find(|it| it.get("name").map(meaning) == binary.get("name").map(meaning));
            binary
                .retain(|key, _| !among("test harness", key) || same.is_some_and(|it| it.contains_key(key)));
        }
    })
}

/// `new` after `edit`, which is given the two documents.
fn toml(old: &str, new: &str, edit: impl FnOnce(&Item, &mut Item)) -> Option<String> {
    let (before, mut after) = (old.parse::<DocumentMut>().ok()?, new.parse::<DocumentMut>().ok()?);
    let unedited = after.to_string();
    edit(before.as_item(), after.as_item_mut());
    // The writer has line endings of its own.
    Some(Some(after.to_string()).filter(|edited| *edited != unedited).unwrap_or_else(|| new.into()))
}

fn get<'i>(root: &'i Item, key: &str) -> Option<&'i Item> {
    key.split('.').try_fold(root, |item, name| item.get(name))
}

/// A value, without its layout and comments.
fn meaning(item: &Item) -> Option<Value> {
    use serde::Deserialize;
    use serde::de::IntoDeserializer;
    Value::deserialize(item.clone().into_value().ok()?.into_deserializer()).ok()
}

fn copy(before: &Item, after: &mut Item, key: &str) {
    if get(before, key).map(meaning) != get(after, key).map(meaning) {
        put(after, key, get(before, key).cloned());
    }
}

fn put(root: &mut Item, key: &str, value: Option<Item>) {
    let (mut names, mut table) = (key.split('.').peekable(), root.as_table_like_mut());
    while let (Some(name), Some(parent)) = (names.next(), table) {
        if names.peek().is_none() {
            match value {
                Some(value) => parent.insert(name, value),
                None => parent.remove(name),
            };
            return;
        }
        if value.is_some() && !parent.contains_key(name) {
            let mut implied = toml_edit::Table::new();
            implied.set_implicit(true);
            parent.insert(name, implied.into());
        }
        table = parent.get_mut(name).and_then(Item::as_table_like_mut);
    }
}
