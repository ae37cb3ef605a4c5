//! Tool calls by what they do. Hosts differ in the names of tools and fields far more than in their meaning.

use pace_core::event::{Change, FileWrite, Splice, Syntax, Todo, TodoState, Tool};
use pace_core::{Error, Result};

use crate::{Json, Object};

const PATH_KEYS: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "filepath",
    "notebook_path",
    "target_notebook",
    "target_file",
    "relative_path",
];
const PATCH_KEYS: &[&str] = &["patch", "patchText", "input", "diff"];
/// An input with one of these is about some other machine.
const REMOTE_KEYS: &[&str] = &["repo", "repository", "project_id", "bucket", "url", "host"];
const WRITING_VERBS: &[&str] = &[
    "write", "edit", "create", "save", "append", "insert", "replace", "patch", "update", "delete", "remove",
];

fn required(input: &Object, keys: &[&str]) -> Result<String> {
    input.first(keys).ok_or_else(|| {
        Error::invalid(format!("the tool call has no `{}`", keys[0]), "Update pace, then run `pace doctor`.")
    })
}

/// A `change` to the one file that `input` names.
pub fn write(input: &Object, change: Change) -> Result<Tool> {
    Ok(Tool::Write { files: vec![FileWrite { path: required(input, PATH_KEYS)?.into(), change }] })
}

/// A write of a whole file.
pub fn replace(input: &Object) -> Result<Tool> {
    write(input, Change::Replace { content: input.text("content").or_else(|| input.text("file_text")) })
}

/// An edit of one file, in one place or in each of its `edits`.
pub fn edit(input: &Object) -> Result<Tool> {
    let splice = |edit: &Object| {
        let old = edit.first(&["old_string", "old_str", "oldString", "oldText"]).unwrap_or_default();
        let new = ["new_string", "new_str", "newString", "newText"].iter().find_map(|key| edit.text(key))?;
        Some(Splice { old, new })
    };
    let listed = input.get("edits").items().filter_map(|edit| splice(&edit.object()));
    write(input, Change::Edit { splices: splice(input).into_iter().chain(listed).collect() })
}

/// An edit of one file that does not say which text it changes, such as one of a notebook's cell.
pub fn vague_edit(input: &Object) -> Result<Tool> {
    write(input, Change::Edit { splices: Vec::new() })
}

/// A patch, which may name many files.
pub fn patch(text: &str) -> Tool {
    Tool::Write { files: pace_core::shell::patch::writes(text) }
}

/// The patch that `arguments` is, or has in one of its fields.
pub fn patch_in(arguments: Json) -> Result<Tool> {
    let text = arguments.text().map_or_else(|| required(&arguments.object(), PATCH_KEYS), Ok)?;
    Ok(patch(&text))
}

/// The command that `input` names.
pub fn shell(input: &Object) -> Tool {
    shell_as(Syntax::Auto, input)
}

/// The same for a shell that is known to be PowerShell.
pub fn powershell(input: &Object) -> Tool {
    shell_as(Syntax::PowerShell, input)
}

fn shell_as(syntax: Syntax, input: &Object) -> Tool {
    let dir = input.first(&["cwd", "dir_path", "working_directory", "workdir"]).map(Into::into);
    let command = input.text("command").or_else(|| input.text("cmd"));
    command.map_or(Tool::Other, |command| Tool::Shell { command, dir, syntax })
}

/// One to-do item, with its text at `text_key`.
pub fn todo(item: &Object, text_key: &str) -> Todo {
    let state = item.text("status").map(|status| match status.as_str() {
        "completed" => TodoState::Done,
        "cancelled" | "deleted" => TodoState::Dropped,
        _ => TodoState::Open,
    });
    Todo { id: item.first(&["taskId", "id"]), text: item.text(text_key), state }
}

/// A whole to-do list.
pub fn todos(list: Json, text_key: &str) -> Tool {
    Tool::Todos { items: list.items().map(|item| todo(&item.object(), text_key)).collect(), whole_list: true }
}

/// A tool that the adapter does not know, such as an MCP server's. It counts if its name and input are plain.
pub fn unfamiliar(name: &str, input: &Object) -> Tool {
    let words = words(name.rsplit("__").next().unwrap_or(name));
    let says = |wanted: &[&str]| words.split(' ').any(|word| wanted.contains(&word));
    let file = |keys: &[&str], change| input.first(keys).map(|path| FileWrite { path: path.into(), change });
    let only_looks =
        says(&["read", "get", "list", "preview", "view"]) || says(&["search"]) && !says(&["replace"]);
    if only_looks || REMOTE_KEYS.iter().any(|key| input.has(key)) {
        return Tool::Other;
    }
    let action = input.text("command");
    let files: Vec<_> = if says(&["powershell", "pwsh"]) || words.contains("power shell") {
        return powershell(input);
    } else if says(&["shell", "command", "bash", "terminal", "process"])
        || says(&["execute", "exec"]) && input.first(PATH_KEYS).is_none()
    {
        return shell(input);
    } else if says(&["patch"]) && input.first(PATH_KEYS).is_none() {
        input.first(PATCH_KEYS).map(|text| pace_core::shell::patch::writes(&text)).unwrap_or_default()
    } else if let Some(action) = action.filter(|_| says(&["edit", "editor"])) {
        // One tool that views, creates and edits, as Anthropic's text editor does.
        return match action.as_str() {
            "view" | "read" => Ok(Tool::Read),
            "create" | "write" => replace(input),
            "str_replace" => edit(input),
            _ => write(input, Change::Unknown),
        }
        .unwrap_or(Tool::Other);
    } else if says(&["move", "rename"]) && says(&["file"]) {
        [file(&["source"], Change::Delete), file(&["destination"], Change::Unknown)]
            .into_iter()
            .flatten()
            .collect()
    } else if says(&["copy"]) && says(&["file"]) {
        file(&["destination"], Change::Unknown).into_iter().collect()
    } else if says(&["delete", "remove"]) && says(&["file", "directory", "folder"]) {
        file(PATH_KEYS, Change::Delete).into_iter().collect()
    } else if says(WRITING_VERBS) && !says(&["directory", "folder"]) {
        let whole = input.text("content").filter(|_| says(&["write", "create"]) && !input.has("mode"));
        let change = whole.map_or(Change::Unknown, |content| Change::Replace { content: Some(content) });
        file(PATH_KEYS, change).into_iter().collect()
    } else {
        Vec::new()
    };
    if files.is_empty() { Tool::Other } else { Tool::Write { files } }
}

/// `writeFile` and `write_file` as `write file`.
fn words(name: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    words
}
