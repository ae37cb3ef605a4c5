//! What PowerShell's own commands do. One that is not here is looked up among the other programs.

use super::parameters::{Bound, Given, Signature};
use super::session::{Session, flattened};
use super::value::{self, Item, Value};
use super::{dotnet, parser};
use crate::event::Change;
use crate::shell::Look;
use crate::shell::programs::land;
use crate::shell::state::{ROUGHLY, SOME_FILE, UNKNOWN};

const PATH: &str = "path|literalpath|pspath|lp|filepath";
const PATH_VALUE: &str = "path|literalpath|pspath|lp value";
const PATH_DESTINATION: &str = "path|literalpath|pspath|lp destination|destinationpath";
const FILTERS: &str = "filter include exclude credential encoding stream";
const REPLACED: Change = Change::Replace { content: None };
/// The verbs of the cmdlets that change no file, whatever their noun.
const HARMLESS_VERBS: [&str; 10] =
    ["get", "test", "format", "convertto", "convertfrom", "measure", "write", "compare", "group", "wait"];

/// One call of a cmdlet.
struct Call<'a> {
    given: Bound,
    input: Option<&'a Value>,
}

type Handler = fn(&mut Session, &Call) -> Value;

/// The handler and parameters of the cmdlet or alias `name`, which is in lower case.
fn lookup(name: &str) -> Option<(Handler, Signature<'static>)> {
    let cmdlet = |handler: Handler, positional, valued, switches| {
        Some((handler, Signature { positional, valued, switches }))
    };
    let loose = |handler: Handler| cmdlet(handler, "", "*", "");
    match name {
        // Writing files.
        "set-content" | "sc" | "clear-content" | "clc" | "set-item" | "si" | "clear-item" => {
            cmdlet(set_content, PATH_VALUE, FILTERS, "passthru force nonewline asbytestream")
        }
        "add-content" | "ac" => {
            cmdlet(add_content, PATH_VALUE, FILTERS, "passthru force nonewline asbytestream")
        }
        "out-file" => {
            cmdlet(set_content, PATH, "value|inputobject encoding width", "append force noclobber nonewline")
        }
        "tee-object" | "tee" => cmdlet(tee, PATH, "value|inputobject encoding variable", "append"),
        "export-csv" | "epcsv" | "export-clixml" | "start-transcript" => {
            cmdlet(export, PATH, "inputobject encoding delimiter depth usequotes quotefields *", "append")
        }
        "new-item" | "ni" => cmdlet(new_item, "path", "name itemtype|type value|target credential", "force"),
        "remove-item" | "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" => {
            cmdlet(remove, PATH, FILTERS, "recurse force")
        }
        "copy-item" | "cp" | "cpi" | "copy" => {
            cmdlet(copy, PATH_DESTINATION, FILTERS, "recurse force container passthru")
        }
        "move-item" | "mv" | "mi" | "move" => cmdlet(move_item, PATH_DESTINATION, FILTERS, "force passthru"),
        "rename-item" | "rni" | "ren" => {
            cmdlet(rename, "path|literalpath|pspath|lp newname", "", "force passthru")
        }
        "expand-archive" => cmdlet(expand, PATH_DESTINATION, "", "force passthru"),
        "compress-archive" => cmdlet(compress, PATH_DESTINATION, "compressionlevel", "update force passthru"),
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => cmdlet(download, "", "outfile *", ""),

        // Directories, paths and variables.
        "set-location" | "cd" | "chdir" | "sl" => cmdlet(set_location, PATH, "stackname", "passthru"),
        "push-location" | "pushd" => cmdlet(push_location, PATH, "stackname", "passthru"),
        "pop-location" => loose(|session, _| session.program("popd", &[], None)),
        "get-location" | "gl" | "pwd" => loose(|session, _| vec![value::file(&session.shell.scope.dir)]),
        "get-item" | "gi" | "resolve-path" | "rvpa" | "convert-path" => cmdlet(get_item, PATH, "*", ""),
        "join-path" => cmdlet(join_path, "path childpath additionalchildpath", "", "resolve"),
        "split-path" => cmdlet(split_path, PATH, "*", "parent leaf resolve"),
        "set-variable" | "sv" | "set" | "new-variable" | "nv" | "setx" => {
            cmdlet(set_variable, "name value", "scope *", "")
        }

        // Reading and searching.
        "get-content" | "gc" | "type" | "import-csv" => {
            loose(|session, _| looked(session, Look::Read, value::unknown()))
        }
        "get-childitem" | "gci" | "ls" | "dir" => cmdlet(
            list,
            "path|literalpath|pspath|lp filter",
            "include exclude depth attributes",
            "recurse|r|s force name followsymlink directory file hidden readonly system",
        ),
        "select-string" | "sls" => {
            cmdlet(search, "pattern path|literalpath|pspath|lp", "include exclude encoding context *", "")
        }

        // Running other commands.
        "foreach-object" | "foreach" | "%" => loose(for_each),
        "invoke-command" | "icm" | "start-job" | "start-threadjob" => {
            cmdlet(invoke, "scriptblock", "argumentlist|args *", "")
        }
        "invoke-expression" | "iex" => cmdlet(invoke_expression, "command", "", ""),
        "start-process" | "saps" | "start" => cmdlet(
            start_process,
            "filepath|path argumentlist|args",
            "workingdirectory redirectstandardoutput|rso redirectstandarderror|rse redirectstandardinput|rsi \
             verb windowstyle credential environment",
            "wait nonewwindow|nnw passthru loaduserprofile usenewenvironment",
        ),
        "new-object" => cmdlet(new_object, "typename argumentlist|args", "comobject property", "strict"),

        // Passing things on.
        "write-output" | "echo" | "write" => cmdlet(
            |_, call| [call.value("inputobject"), call.given.rest.clone()].concat(),
            "inputobject",
            "",
            "noenumerate",
        ),
        "sort-object" | "sort" => {
            cmdlet(select, "property", "top bottom culture", "descending unique casesensitive stable")
        }
        "where-object" | "where" | "?" | "select-object" | "select" => loose(select),
        "out-null" | "out-host" | "write-host" | "start-sleep" | "set-strictmode" | "clear-host" | "cls"
        | "using" => loose(|_, _| Value::new()),
        "out-string" | "measure" | "group" | "ft" | "fl" | "gm" | "gcm" | "gps" | "md"
        | "new-temporaryfile" | "new-guid" | "stop-process" => loose(harmless),
        _ if name.split_once('-').is_some_and(|(verb, _)| HARMLESS_VERBS.contains(&verb))
            && !name.contains('.') =>
        {
            loose(harmless)
        }
        _ => None,
    }
}

/// Whether a command called `name` shows that the shell is PowerShell.
pub fn is_distinctive(name: &str) -> bool {
    const VERBS: [&str; 16] = [
        "set", "add", "clear", "out", "tee", "export", "new", "remove", "copy", "move", "rename", "expand",
        "invoke", "select", "where", "foreach",
    ];
    const OTHERS: [&str; 11] =
        ["ni", "del", "erase", "copy", "move", "ren", "gc", "gci", "iex", "get-content", "get-childitem"];
    let is_among = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    is_among(&OTHERS, name)
        || name.split_once('-').is_some_and(|(verb, _)| is_among(&VERBS, verb))
            && lookup(&name.to_ascii_lowercase()).is_some()
}

/// Follows the cmdlet `name`. `None` if there is none, or the arguments are those of a program of the same name.
pub fn run(session: &mut Session, name: &str, arguments: &[Given], input: Option<&Value>) -> Option<Value> {
    let (handler, signature) = lookup(name)?;
    let given = session.shell.spend(512 * arguments.len()).then(|| signature.bind(arguments)).flatten()?;
    if !given.rest.is_empty() && matches!(name, "cp" | "mv" | "tee") {
        return None;
    }
    let words: Vec<_> = flattened(arguments).iter().map(|item| item.text().to_owned()).collect();
    session.shell.record_call(name, &words);
    if name == "setx" || name == "set" && given.text("name").is_some_and(|it| it.contains('=')) {
        // These are cmd's ways to set an environment variable.
        let variable = given.text("name").unwrap_or_default();
        session.set(&format!("env:{}", variable.split('=').next().unwrap_or_default()), value::unknown());
    }
    Some(if given.is_on("whatif") { value::unknown() } else { handler(session, &Call { given, input }) })
}

impl Call<'_> {
    /// A parameter that may also come down the pipeline.
    fn value(&self, name: &str) -> Value {
        self.given.get(name).or(self.input).cloned().unwrap_or_default()
    }

    /// The files that it acts on. A filter leaves only some of those at its path.
    fn paths(&self, session: &mut Session) -> Vec<String> {
        let piped = || self.input.into_iter().flatten().map(value::element).collect();
        let paths = session.files(&self.given.get("path").cloned().unwrap_or_else(piped));
        let Some(names) = self.given.get("filter").or(self.given.get("include")) else { return paths };
        if !session.shell.spend(value::size(names).saturating_mul(paths.iter().map(|it| it.len() + 1).sum()))
        {
            return Vec::new();
        }
        let depth = if self.given.is_on("recurse") { "/**" } else { "" };
        let within = |path: &String| {
            let dir = path.trim_end_matches('*').trim_end_matches('/');
            let dir = if dir.is_empty() && !path.starts_with('/') { "." } else { dir };
            names.iter().map(|name| format!("{dir}{depth}/{}", name.text())).collect::<Vec<_>>()
        };
        paths.iter().flat_map(within).collect()
    }

    /// The one place that the parameter `name` gives.
    fn place(&self, session: &mut Session, name: &str) -> Option<String> {
        match self.given.get(name)?.as_slice() {
            // It is worked out for each item of the pipeline.
            [Item::Block(_)] => Some(SOME_FILE.into()),
            given => session.files(given).pop(),
        }
    }
}

fn set_content(session: &mut Session, call: &Call) -> Value {
    write(session, call, call.given.is_on("append"))
}

fn add_content(session: &mut Session, call: &Call) -> Value {
    write(session, call, true)
}

fn write(session: &mut Session, call: &Call, appends: bool) -> Value {
    let content = call.value("value");
    let text =
        if call.given.is_on("nonewline") { value::joined(&content, "") } else { value::lines(&content) };
    for path in call.paths(session) {
        session.shell.write_text(&path, &text, appends);
    }
    Value::new()
}

fn tee(session: &mut Session, call: &Call) -> Value {
    match call.given.text("variable") {
        Some(name) => session.set(&name, call.value("value")),
        None => _ = set_content(session, call),
    }
    call.value("value")
}

fn export(session: &mut Session, call: &Call) -> Value {
    if let Some(path) = call.place(session, "path") {
        session.shell.write_text(&path, UNKNOWN, call.given.is_on("append"));
    }
    harmless(session, call)
}

fn new_item(session: &mut Session, call: &Call) -> Value {
    let mut paths = session.files(&call.given.get("path").cloned().unwrap_or_else(|| value::of(".")));
    if let Some(name) = call.given.text("name").filter(|name| session.shell.spend(name.len() * paths.len())) {
        paths.iter_mut().for_each(|path| *path += &format!("/{}", value::path(&name)));
    }
    for path in &paths {
        match call.given.text("itemtype").unwrap_or_default().chars().next() {
            Some('d' | 'D') => _ = session.program("mkdir", &[Given::Plain(value::of(path))], None),
            None | Some('f' | 'F') => {
                session.shell.write_text(path, &value::text(&call.value("value")), false)
            }
            Some(_) => session.shell.write(path, REPLACED),
        }
    }
    paths.iter().map(|path| value::file(path)).collect()
}

fn remove(session: &mut Session, call: &Call) -> Value {
    for path in [call.paths(session), session.files(&call.given.rest)].concat() {
        session.shell.write(&path, Change::Delete);
    }
    session.shell.acted = true;
    Value::new()
}

fn copy(session: &mut Session, call: &Call) -> Value {
    let (sources, target) = (call.paths(session), call.place(session, "destination"));
    let sources: Vec<_> = sources.iter().map(String::as_str).collect();
    land(session.shell, &sources, target.as_deref().unwrap_or("."));
    Value::new()
}

fn move_item(session: &mut Session, call: &Call) -> Value {
    remove(session, call);
    copy(session, call)
}

fn rename(session: &mut Session, call: &Call) -> Value {
    let name = call.place(session, "newname").unwrap_or(SOME_FILE.into());
    for path in call.paths(session) {
        session.shell.write(&path, Change::Delete);
        let name = value::split_path(&name).1.replace(UNKNOWN, SOME_FILE);
        session.shell.write(&format!("{}/{name}", value::split_path(&path).0), REPLACED);
    }
    Value::new()
}

fn expand(session: &mut Session, call: &Call) -> Value {
    let dir = call.place(session, "destination");
    session.shell.write_under(dir.as_deref().unwrap_or("."));
    Value::new()
}

fn compress(session: &mut Session, call: &Call) -> Value {
    replace(session, call, "destination")
}

fn download(session: &mut Session, call: &Call) -> Value {
    replace(session, call, "outfile")
}

/// Replaces the file that the parameter `name` gives.
fn replace(session: &mut Session, call: &Call, name: &str) -> Value {
    if let Some(path) = call.place(session, name) {
        session.shell.write(&path, REPLACED);
    }
    session.shell.acted = true;
    value::unknown()
}

fn set_location(session: &mut Session, call: &Call) -> Value {
    let dir = match call.paths(session).pop() {
        None => session.shell.variable("HOME"),
        Some(dir) if dir == "-" => session.shell.variable("OLDPWD"),
        Some(dir) => dir,
    };
    session.shell.change_dir(&dir);
    Value::new()
}

fn push_location(session: &mut Session, call: &Call) -> Value {
    let dir = call.paths(session).pop().unwrap_or(".".into());
    session.program("pushd", &[Given::Plain(value::of(dir))], None);
    Value::new()
}

fn get_item(session: &mut Session, call: &Call) -> Value {
    if call.given.text("path").is_some_and(|path| super::strip_env(&path).is_some()) {
        return value::unknown();
    }
    call.paths(session).iter().map(|path| value::file(session.shell.absolute(path).as_str())).collect()
}

fn join_path(session: &mut Session, call: &Call) -> Value {
    let names = ["childpath", "additionalchildpath"].into_iter().filter_map(|name| call.given.get(name));
    let names: Value = names.flatten().chain(&call.given.rest).cloned().collect();
    let (dirs, tail) = (call.value("path"), value::joined(&names, "/"));
    if !session.shell.spend(dirs.len() * tail.len()) {
        return value::unknown();
    }
    dirs.iter().map(|dir| Item::Text(value::path(&format!("{}/{tail}", dir.text())))).collect()
}

fn split_path(_: &mut Session, call: &Call) -> Value {
    let part = |item: &Item| {
        let path = value::path(item.text());
        let (dir, name) = value::split_path(&path);
        value::file(if call.given.is_on("leaf") { name } else { dir })
    };
    call.value("path").iter().map(part).collect()
}

fn set_variable(session: &mut Session, call: &Call) -> Value {
    session.set(&call.given.text("name").unwrap_or_default(), call.value("value"));
    Value::new()
}

fn list(session: &mut Session, call: &Call) -> Value {
    if call.given.text("path").is_some_and(|path| super::strip_env(&path).is_some()) {
        return value::unknown();
    }
    let here = value::of(".");
    let call = Call { given: call.given.clone(), input: call.input.or(Some(&here)) };
    let found = |path: String| {
        let (dir, name) = value::split_path(&path);
        let is_file = name.contains('*') || name.trim_start_matches('.').contains('.');
        match is_file {
            true if call.given.is_on("recurse") && !path.contains("**") => format!("{dir}/**/{name}"),
            _ if is_file || path.contains("**") => path,
            _ => format!("{path}/{SOME_FILE}"),
        }
    };
    let paths: Vec<_> = call.paths(session).into_iter().map(found).collect();
    let files = paths.iter().map(|path| value::file(session.shell.absolute(path).as_str())).collect();
    looked(session, Look::Search, files)
}

/// Each match has the path of its file.
fn search(session: &mut Session, call: &Call) -> Value {
    let files = call.value("path").iter().map(|item| value::file(item.text())).collect();
    looked(session, Look::Search, files)
}

fn looked(session: &mut Session, look: Look, output: Value) -> Value {
    session.shell.look(look);
    output
}

fn for_each(session: &mut Session, call: &Call) -> Value {
    match call.given.rest.as_slice() {
        [Item::Text(name)] => dotnet::property(session, &call.value(""), &name.to_lowercase()),
        blocks => session.run_blocks(blocks, call.input),
    }
}

fn invoke(session: &mut Session, call: &Call) -> Value {
    let arguments = call.given.get("argumentlist").into_iter().flatten();
    let arguments = arguments.map(|item| Given::Plain(vec![item.clone()])).collect();
    match call.given.get("scriptblock").map(Vec::as_slice) {
        Some([Item::Block(body)]) => session.call(body, arguments, None),
        _ => value::of(session.shell.opaque()),
    }
}

fn invoke_expression(session: &mut Session, call: &Call) -> Value {
    let text = value::lines(&call.value("command"));
    match session.shell.spend(64 * text.len()).then(|| parser::parse(&text)).flatten() {
        Some(script) => session.value(&script.body),
        None => value::of(session.shell.opaque()),
    }
}

fn start_process(session: &mut Session, call: &Call) -> Value {
    replace(session, call, "redirectstandardoutput");
    replace(session, call, "redirectstandarderror");
    // The program splits the list again, at its spaces.
    let line = call.given.text("argumentlist").unwrap_or_default().replace('\\', "/");
    let words = shlex::split(&line).unwrap_or_else(|| vec![UNKNOWN.into()]);
    let arguments: Vec<_> = words.into_iter().map(|word| Given::Plain(value::of(word))).collect();
    let outer = session.shell.saved_scope();
    if let Some(dir) = call.place(session, "workingdirectory") {
        session.shell.change_dir(&dir);
    }
    if let Some([Item::Table(variables)]) = call.given.get("environment").map(Vec::as_slice) {
        variables.iter().for_each(|(name, given)| session.set(&format!("env:{name}"), given.clone()));
    }
    session.program(&call.given.text("filepath").unwrap_or_default(), &arguments, None);
    session.shell.scope = outer;
    value::unknown()
}

fn new_object(session: &mut Session, call: &Call) -> Value {
    let kind = Item::Type(call.given.text("typename").unwrap_or_default().to_lowercase());
    let arguments: Vec<_> = call.value("argumentlist").into_iter().map(|item| vec![item]).collect();
    dotnet::method(session, &[kind], "new", &arguments)
}

/// What is left of a listing is still that listing. What is left of anything else cannot be known.
fn select(session: &mut Session, call: &Call) -> Value {
    session.run_blocks(&call.given.rest, call.input);
    let kept = |item: Item| {
        if item.text().ends_with(ROUGHLY) { item } else { value::file(value::element(&item).text()) }
    };
    call.value("").into_iter().map(kept).collect()
}

fn harmless(session: &mut Session, call: &Call) -> Value {
    session.run_blocks(&call.given.rest, call.input);
    value::unknown()
}
