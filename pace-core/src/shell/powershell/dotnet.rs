//! What the properties and methods of .NET do, as far as files and the environment go.

use camino::Utf8Path;

use super::session::Session;
use super::value::{self, Item, Value};
use crate::event::Change;
use crate::shell::Look;
use crate::shell::state::{SOME_FILE, UNKNOWN};

const REPLACED: Change = Change::Replace { content: None };
/// The starts of the names of types that write no file.
const HARMLESS_TYPES: [&str; 14] = [
    "text.",
    "collections.",
    "io.path",
    "string",
    "math",
    "datetime",
    "timespan",
    "guid",
    "regex",
    "convert",
    "console",
    "environment",
    "int",
    "psobject",
];

pub fn property(session: &mut Session, owner: &[Item], name: &str) -> Value {
    if let Some(item) = name.parse().ok().and_then(|at: usize| owner.get(at)).filter(|_| owner.len() > 1) {
        return vec![item.clone()];
    }
    let of_item = |item: &Item| {
        if let Item::Table(entries) = item {
            if name == "keys" && session.shell.spend(entries.iter().map(|(key, _)| key.len() + 32).sum()) {
                return entries.iter().map(|(key, _)| Item::Text(key.clone())).collect();
            }
            let entry = entries.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, it)| it);
            return entry
                .filter(|it| session.shell.spend(value::size(it)))
                .cloned()
                .unwrap_or_else(value::unknown);
        }
        // The value of an enumeration is its name.
        if matches!(item, Item::Type(kind) if kind.ends_with("filemode") || kind.ends_with("fileaccess")) {
            return value::of(name);
        }
        let path = value::path(item.text());
        let (dir, file) = value::split_path(&path);
        vec![value::file(match name {
            "fullname" | "path" | "pspath" | "providerpath" | "0" => &path,
            "name" | "filename" => file,
            "basename" => Utf8Path::new(file).file_stem().unwrap_or(file),
            "directory" | "directoryname" | "parent" => dir,
            _ => return value::unknown(),
        })]
    };
    owner.iter().flat_map(of_item).collect()
}

pub fn method(session: &mut Session, owner: &[Item], name: &str, arguments: &[Value]) -> Value {
    let call = Method { name, arguments };
    match (owner, name) {
        ([Item::Type(kind)], _) => call.of_type(session, kind.strip_prefix("system.").unwrap_or(kind)),
        ([Item::Block(body)], "invoke") => session.value(body),
        ([Item::Table(entries)], "getenumerator")
            if session.shell.spend(entries.iter().map(|(key, it)| key.len() + value::size(it)).sum()) =>
        {
            let pair =
                |(key, it): &(String, Value)| [("key".into(), value::of(key)), ("value".into(), it.clone())];
            entries.iter().map(|entry| Item::Table(pair(entry).into())).collect()
        }
        (_, "foreach") => session.run_blocks(&arguments.concat(), Some(&owner.to_vec())),
        (_, "where") => owner.to_vec(),
        _ => {
            let cost: usize = arguments.iter().map(|it| value::size(it)).sum();
            let affordable = session.shell.spend(cost.saturating_mul(owner.len()));
            owner
                .iter()
                .filter(|_| affordable)
                .flat_map(|item| call.of_object(session, item.text()))
                .collect()
        }
    }
}

struct Method<'a> {
    name: &'a str,
    arguments: &'a [Value],
}

impl Method<'_> {
    fn text(&self, at: usize) -> String {
        self.arguments.get(at).map_or(String::new(), |given| value::text(given))
    }

    fn path(&self, session: &mut Session, at: usize) -> String {
        process_path(session, &self.text(at))
    }

    /// Whether the mode or the access that follows a path is one for writing.
    fn opens_to_write(&self) -> bool {
        let how = (self.text(1) + &self.text(2)).to_lowercase();
        ["create", "truncate", "append", "write"].iter().any(|word| how.contains(word))
    }

    /// A static method, or with the name `new` a constructor. A `using` may have left out the `IO.`.
    fn of_type(&self, session: &mut Session, kind: &str) -> Value {
        let (path, name) = (self.path(session, 0), self.name);
        let appends = name.starts_with("append");
        match (kind.strip_prefix("io.").unwrap_or(kind), name) {
            ("file", "writealltext" | "appendalltext") => {
                session.shell.write_text(&path, &self.text(1), appends)
            }
            ("file", "writealllines" | "appendalllines") => {
                let lines = self.arguments.get(1).map_or(UNKNOWN.into(), |lines| value::lines(lines));
                session.shell.write_text(&path, &lines, appends);
            }
            (
                "file",
                "writeallbytes" | "create" | "createtext" | "appendtext" | "appendallbytes" | "openwrite",
            ) => {
                session.shell.write_text(&path, UNKNOWN, appends);
            }
            ("streamwriter", "new") => session.shell.write(&path, Change::Unknown),
            ("file", "open") | ("filestream", "new") if self.opens_to_write() => {
                session.shell.write(&path, Change::Unknown)
            }
            ("file" | "directory", "delete") => session.shell.write(&path, Change::Delete),
            ("file" | "directory", "copy" | "move" | "replace") => {
                let target = self.path(session, 1);
                transfer(session, (name != "copy").then_some(&path), &target);
            }
            ("directory", "createdirectory") => session.shell.acted = true,
            ("directory", "getcurrentdirectory") => return value::of(&*session.start),
            ("directory", "getfiles" | "enumeratefiles") => {
                return vec![value::file(&format!("{path}/{SOME_FILE}"))];
            }
            ("file" | "directory", _)
                if ["read", "get", "exists", "openread"].iter().any(|it| name.starts_with(it)) =>
            {
                session.shell.look(Look::Read);
                return value::unknown();
            }
            ("fileinfo" | "directoryinfo", "new") | ("path", "getfullpath") => {
                return vec![value::file(&path)];
            }
            ("path", "combine" | "join") => return value::of(value::joined(&self.arguments.concat(), "/")),
            ("environment", "setenvironmentvariable") => {
                session.set(&format!("env:{}", self.text(0)), value::of(self.text(1)));
            }
            _ if HARMLESS_TYPES.iter().any(|start| kind.starts_with(start)) => return value::unknown(),
            _ => return value::of(session.shell.opaque()),
        }
        Value::new()
    }

    /// A method of a string, or of the object of the file at `text`.
    fn of_object(&self, session: &mut Session, text: &str) -> Value {
        match self.name {
            "tostring" => return value::of(text),
            "trim" if self.arguments.is_empty() => return value::of(text.trim()),
            "replace" => return value::of(session.replaced(text, &self.text(0), &self.text(1))),
            "delete" => {
                let path = process_path(session, text);
                session.shell.write(&path, Change::Delete);
            }
            "createtext" | "appendtext" | "openwrite" => {
                let path = process_path(session, text);
                session.shell.write(&path, Change::Unknown);
            }
            "moveto" => {
                let (path, target) = (process_path(session, text), self.path(session, 0));
                transfer(session, Some(&path), &target);
            }
            // The last argument is the path for a document's `Save` and for a web client's `DownloadFile`.
            "copyto" | "save" | "downloadfile" => {
                let target = self.path(session, usize::from(self.name == "downloadfile"));
                transfer(session, None, &target);
            }
            _ => {}
        }
        value::unknown()
    }
}

/// Writes `target`, and removes the `source` of a move.
fn transfer(session: &mut Session, source: Option<&String>, target: &str) {
    source.into_iter().for_each(|source| session.shell.write(source, Change::Delete));
    session.shell.write(target, REPLACED);
}

/// `path` as .NET reads it: from the directory that the process began in.
fn process_path(session: &mut Session, path: &str) -> String {
    match session.files(&value::of(path)).pop() {
        Some(path) if path.is_empty() || path.starts_with(UNKNOWN) => path,
        Some(path) => Utf8Path::new(&*session.start).join(path).into_string(),
        None => UNKNOWN.into(),
    }
}
