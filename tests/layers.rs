//! Holds a crate to its layers: a module at the top of `src/` may use only those listed before it.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// Each source file of the crate under test, from `src/`, with its code and none of its comments.
pub fn code() -> Vec<(String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        (file.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/"), lines.join("\n"))
    };
    sources(&src).into_iter().map(read).filter(|(file, _)| file != "lib.rs").collect()
}

/// The names that directly follow `start` in `code`, those of a `{group}` too.
fn names_after<'a>(code: &'a str, start: &str) -> Vec<&'a str> {
    let name =
        |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut names = Vec::new();
    for rest in code.split(start).skip(1) {
        names.push(name(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

/// Every use of a later layer, and every module that is in no layer. `exported` names the layer of each item that
/// `lib.rs` passes on.
pub fn faults(layers: &[&str], exported: &[(&str, &str)]) -> Vec<String> {
    let rank = |name: &str| {
        let layer = exported.iter().find(|(item, _)| *item == name).map_or(name, |(_, layer)| layer);
        layers.iter().position(|known| *known == layer)
    };
    let mut faults = Vec::new();
    for (file, code) in code() {
        let Some(own) = rank(file.split(['/', '.']).next().unwrap()) else {
            faults.push(format!("{file} is in no layer"));
            continue;
        };
        let depth = file.trim_end_matches("/mod.rs").split('/').count();
        let outside_tests = code.split("#[cfg(test)]").next().unwrap();
        let mut used = names_after(&code, "crate::");
        used.extend(names_after(outside_tests, &"super::".repeat(depth)));
        let upward =
            used.into_iter().filter(|name| !name.is_empty() && rank(name).is_none_or(|used| used > own));
        faults.extend(upward.map(|name| format!("{file} uses {name}")));
    }
    faults
}
