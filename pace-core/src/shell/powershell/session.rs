//! Follows a parsed script. As for POSIX, every branch is taken to run.

use std::collections::BTreeMap;
use std::rc::Rc;

use camino::Utf8Path;

use super::parameters::{Given, Signature};
use super::tree::{Argument, Node, Redirection};
use super::value::{self, Item, Value};
use super::{cmdlets, dotnet, strip_env};
use crate::shell::state::{HOLES, ROUGHLY, Shell, UNKNOWN};

/// How many rounds of a loop are followed one by one.
const MAX_ROUNDS: usize = 256;

/// One PowerShell process. The directory and the environment are those of the `shell`.
pub struct Session<'s, 'a> {
    pub shell: &'s mut Shell<'a>,
    /// Where the process began. .NET takes relative paths from there, whatever `Set-Location` has done.
    pub start: Rc<str>,
    variables: BTreeMap<String, Value>,
    functions: BTreeMap<String, Rc<Node>>,
    /// The arguments of the function that has just been called, until its `param` takes them.
    arguments: Vec<Given>,
}

impl<'s, 'a> Session<'s, 'a> {
    pub fn new(shell: &'s mut Shell<'a>) -> Self {
        let start = shell.scope.dir.clone();
        Self { shell, start, variables: BTreeMap::new(), functions: BTreeMap::new(), arguments: Vec::new() }
    }

    /// Follows `script`, and gives what it prints.
    pub fn run(&mut self, script: &Node) -> String {
        value::lines(&match script {
            Node::Sequence(_) => self.value(script),
            _ => self.statement(script),
        })
    }

    pub fn value(&mut self, node: &Node) -> Value {
        self.stage(node, None)
    }

    /// The value of one statement. What follows can count on a pace call in it only if that call is the statement.
    fn statement(&mut self, node: &Node) -> Value {
        fn is_pace(node: &Node) -> bool {
            match node {
                Node::Command { name, .. } => {
                    matches!(&**name, Node::Text(name) if name.to_lowercase().trim_end_matches(".exe").rsplit(['/', '\\']).next() == Some("pace"))
                }
                Node::Redirected(inner, _) => is_pace(inner),
                Node::Pipeline(stages) => stages.first().is_some_and(is_pace),
                _ => false,
            }
        }
        let before = self.shell.pace_calls;
        let output = self.value(node);
        self.shell.doubt_since(before + usize::from(is_pace(node)));
        output
    }

    /// The value of `node`, given what comes down the pipeline.
    fn stage(&mut self, node: &Node, input: Option<Value>) -> Value {
        if !self.shell.descend(64) {
            return value::unknown();
        }
        let output = self.evaluate(node, input);
        self.shell.ascend();
        if self.shell.spend(value::size(&output)) { output } else { value::unknown() }
    }

    fn evaluate(&mut self, node: &Node, input: Option<Value>) -> Value {
        match node {
            Node::Text(text) => return value::of(text),
            Node::Joined(parts) => {
                return value::of(
                    parts.iter().map(|part| value::text(&self.value(part))).collect::<String>(),
                );
            }
            Node::Variable(name) => return self.variable(name),
            Node::Sequence(nodes) => return nodes.iter().flat_map(|node| self.statement(node)).collect(),
            Node::Unsure(inner) => return self.value(inner),
            Node::Perhaps(body) => return self.branch(body),
            Node::Block(body) => return vec![Item::Block(body.clone())],
            Node::Type(name) => return vec![Item::Type(name.clone())],
            Node::Table(entries) => {
                return vec![Item::Table(
                    entries.iter().map(|(key, it)| (key.clone(), self.value(it))).collect(),
                )];
            }
            Node::Member { of, name, arguments } => return self.member(of, name, arguments.as_deref()),
            Node::Operation(first, rest) => {
                let first = self.value(first);
                return rest
                    .iter()
                    .fold(first, |left, (operator, right)| self.operate(left, operator, right));
            }
            Node::Command { name, arguments } => return self.command(name, arguments, input),
            Node::Redirected(inner, redirections) => return self.redirected(inner, redirections, input),
            Node::Pipeline(stages) => {
                return stages.iter().fold(None, |input, it| Some(self.stage(it, input))).unwrap_or_default();
            }
            Node::ForEach { variable, items, body } => {
                let items = self.value(items);
                return self.for_each(variable, &items, body);
            }
            Node::Muted(inner) => _ = self.value(inner),
            Node::Parameters(parameters) => self.take_arguments(parameters),
            Node::Function { name, body } => _ = self.functions.insert(name.clone(), body.clone()),
            Node::Assignment { target, adds, value } => self.assignment(target, *adds, value),
        }
        Value::new()
    }

    /// Follows a body that may not run. A variable that it changes then stands for both values.
    fn branch(&mut self, body: &Node) -> Value {
        if !self.shell.spend(self.variables.iter().map(|(name, it)| name.len() + 32 + value::size(it)).sum())
        {
            return value::unknown();
        }
        let before = self.variables.clone();
        let output = self.value(body);
        for (name, old) in before {
            let differs = |new: &&mut Value| value::lines(new) != value::lines(&old);
            if let Some(new) = self.variables.get_mut(&name).filter(differs) {
                *new = perhaps([std::mem::take(new), old].concat());
            }
        }
        perhaps(output)
    }

    fn variable(&self, name: &str) -> Value {
        match (name, strip_env(name)) {
            ("home", _) | (_, Some("userprofile")) => value::of(self.shell.variable("HOME")),
            (_, Some(name)) => value::of(self.shell.variable(&name.to_uppercase())),
            ("pwd", _) => vec![value::file(&self.shell.scope.dir)],
            ("null", _) => Value::new(),
            ("true", _) => value::of("True"),
            ("false", _) => value::of("False"),
            ("psitem", _) => self.variable("_"),
            _ => self.variables.get(name).cloned().unwrap_or_else(value::unknown),
        }
    }

    /// Windows ignores the letter case of an environment variable, so each is kept in capitals.
    pub fn set(&mut self, name: &str, value: Value) {
        match strip_env(name) {
            Some(name) => self.shell.set(&name.to_uppercase(), &value::text(&value)),
            None => _ = self.variables.insert(name.to_lowercase(), value),
        }
    }

    fn assignment(&mut self, target: &Node, adds: bool, value: &Node) {
        let value = if adds {
            let old = self.value(target);
            self.operate(old, "+", value)
        } else {
            self.value(value)
        };
        match target {
            Node::Variable(name) => self.set(name, value),
            Node::Sequence(targets) => {
                for (at, target) in targets.iter().enumerate() {
                    if let Node::Variable(name) = target {
                        self.set(name, value.get(at).map_or_else(value::unknown, |item| vec![item.clone()]));
                    }
                }
            }
            _ => _ = self.value(target),
        }
    }

    fn operate(&mut self, left: Value, operator: &str, right: &Node) -> Value {
        let right = self.value(right);
        if !self.shell.spend(value::size(&left)) {
            return value::unknown();
        }
        match (operator, &left[..]) {
            ("+", [Item::Text(text)]) if text.parse::<f64>().is_ok() => value::unknown(),
            ("+", [Item::Text(text)]) => value::of(format!("{text}{}", value::text(&right))),
            ("?", _) => right,
            (":" | "??", _) => perhaps([left, right].concat()),
            ("+", _) => [left, right].concat(),
            ("join", _) if self.shell.spend(left.len() * value::size(&right)) => {
                value::of(value::joined(&left, &value::text(&right)))
            }
            ("f", [Item::Text(format)]) => {
                let fill = |text: String, (at, item): (usize, &Item)| {
                    self.replaced(&text, &format!("{{{at}}}"), item.text())
                };
                value::of(right.iter().enumerate().fold(format.clone(), fill))
            }
            _ => value::unknown(),
        }
    }

    /// `text` with `new` for each `old`.
    pub fn replaced(&mut self, text: &str, old: &str, new: &str) -> String {
        let cost = text.len().saturating_add(text.matches(old).count().saturating_mul(new.len()));
        if self.shell.spend(cost) && !old.contains(HOLES) { text.replace(old, new) } else { UNKNOWN.into() }
    }

    fn member(&mut self, of: &Node, name: &Node, arguments: Option<&[Node]>) -> Value {
        let (owner, name) = (self.value(of), value::text(&self.value(name)).to_lowercase());
        match arguments.map(|all| all.iter().map(|argument| self.value(argument)).collect::<Vec<_>>()) {
            Some(arguments) => dotnet::method(self, &owner, &name, &arguments),
            None => dotnet::property(self, &owner, &name),
        }
    }

    pub fn for_each(&mut self, variable: &str, items: &[Item], body: &Node) -> Value {
        let many = value::unknown();
        let rounds = if items.len() > MAX_ROUNDS { &many } else { items }.iter().flat_map(|item| {
            self.set(variable, vec![value::element(item)]);
            self.value(body)
        });
        rounds.collect()
    }

    /// Runs each script block among `arguments` on each item of `input`.
    pub fn run_blocks(&mut self, arguments: &[Item], input: Option<&Value>) -> Value {
        let items = input.cloned().unwrap_or_else(value::unknown);
        let blocks =
            arguments.iter().filter_map(|it| if let Item::Block(body) = it { Some(body) } else { None });
        blocks.flat_map(|body| self.for_each("_", &items, body)).collect()
    }

    fn redirected(&mut self, inner: &Node, redirections: &[Redirection], input: Option<Value>) -> Value {
        let mut output = self.stage(inner, input);
        for Redirection { target, appends, takes_output } in redirections {
            let text =
                if *takes_output { value::lines(&std::mem::take(&mut output)) } else { UNKNOWN.into() };
            let target = self.value(target);
            for path in self.files(&target) {
                self.shell.write_text(&path, &text, *appends);
            }
        }
        output
    }

    /// The paths in `value` that lie on a disk. One on the `Env:` drive is taken for a change of that variable.
    pub fn files(&mut self, value: &[Item]) -> Vec<String> {
        let on_disk = |item: &Item| {
            let path = value::path(item.text());
            if strip_env(&path).is_some() {
                self.set(&path, value::unknown());
            }
            match path.split_once(':').filter(|(drive, _)| drive.chars().all(char::is_alphabetic)) {
                Some((drive, _)) if drive.len() > 1 => None,
                Some(_) if !Utf8Path::new(&path).is_absolute() => Some(UNKNOWN.into()),
                _ if path == "~" || path.starts_with("~/") => Some(self.shell.variable("HOME") + &path[1..]),
                _ => Some(path),
            }
        };
        value.iter().filter_map(on_disk).collect()
    }

    fn command(&mut self, name: &Node, arguments: &[Argument], input: Option<Value>) -> Value {
        let name = self.value(name);
        let arguments: Vec<_> = arguments.iter().flat_map(|argument| self.given(argument)).collect();
        let typed = value::text(&name);
        // A cmdlet may be named with its module.
        let known = typed.to_lowercase();
        let known = known
            .strip_prefix("microsoft.powershell.")
            .and_then(|it| it.split('\\').nth(1))
            .unwrap_or(&known);
        match (&name[..], self.functions.get(known).cloned().as_ref()) {
            ([Item::Block(body)], _) | (_, Some(body)) => self.call(body, arguments, input),
            _ => match cmdlets::run(self, known, &arguments, input.as_ref()) {
                Some(output) => output,
                None => self.program(&typed, &arguments, input.as_ref()),
            },
        }
    }

    fn given(&mut self, argument: &Argument) -> Vec<Given> {
        match argument {
            Argument::Dashed(word) => match value::text(&self.value(word)) {
                word if word.starts_with('-') => vec![Given::Dashed(word)],
                other => vec![Given::Plain(value::of(other))],
            },
            Argument::Plain(word) => vec![Given::Plain(self.value(word))],
            Argument::Splat(name) => {
                let items = self.value(&Node::Variable(name.clone()));
                let spread = |item| match item {
                    Item::Table(entries) => {
                        self.shell.spend(entries.iter().map(|(_, it)| 32 + value::size(it)).sum());
                        entries.iter().map(|(key, it)| Given::Named(key.clone(), it.clone())).collect()
                    }
                    other => vec![Given::Plain(vec![other])],
                };
                items.into_iter().flat_map(spread).collect()
            }
        }
    }

    /// Runs a function or a script block.
    pub fn call(&mut self, body: &Node, arguments: Vec<Given>, input: Option<Value>) -> Value {
        self.set("args", flattened(&arguments));
        self.arguments = arguments;
        match input {
            Some(items) => {
                self.set("input", items.clone());
                self.for_each("_", &items, body)
            }
            None => self.value(body),
        }
    }

    fn take_arguments(&mut self, parameters: &[(String, Option<Node>)]) {
        let names = parameters.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" ");
        let arguments = std::mem::take(&mut self.arguments);
        let affordable = self.shell.spend(names.len().saturating_mul(arguments.len() + parameters.len()));
        let signature = Signature { positional: &names, valued: "*", switches: "" };
        let bound = affordable.then(|| signature.bind(&arguments)).flatten();
        for (name, default) in parameters {
            let given = bound.as_ref().and_then(|bound| bound.get(name).cloned());
            let given = given.or_else(|| default.as_ref().map(|default| self.value(default)));
            self.set(name, given.unwrap_or_else(value::unknown));
        }
    }

    /// Runs a program that is not PowerShell's own.
    pub fn program(&mut self, name: &str, arguments: &[Given], input: Option<&Value>) -> Value {
        let arguments = flattened(arguments);
        self.run_blocks(&arguments, input);
        // A backslash beside a slash or a space is more likely an escape in a pattern than part of a path.
        let word =
            |text: &str| if text.contains(['/', ' ', '\n']) { text.into() } else { text.replace('\\', "/") };
        let mut words: Vec<_> =
            [name].into_iter().chain(arguments.iter().map(Item::text)).map(word).collect();
        // `NAME=value program` is for Git Bash.
        let assignments = words.iter().take_while(|word| self.shell.assign(word)).count();
        words.drain(..assignments);
        if let Some(program) = words.first_mut() {
            program.make_ascii_lowercase();
        }
        let output = self.shell.run(&words, &input.map_or(UNKNOWN.into(), |input| value::lines(input)));
        output.lines().map(|line| Item::Text(line.into())).collect()
    }
}

/// Every argument's items, whatever names they have.
pub fn flattened(arguments: &[Given]) -> Value {
    let items = |argument: &Given| match argument {
        Given::Dashed(word) => value::of(word),
        Given::Named(_, given) | Given::Plain(given) => given.clone(),
    };
    arguments.iter().flat_map(items).collect()
}

/// The output of a body that may run any number of times still names the same files, but is not their content.
fn perhaps(output: Value) -> Value {
    let rough = |item| match item {
        Item::Text(text) if !text.ends_with(ROUGHLY) => value::file(&text),
        other => other,
    };
    output.into_iter().map(rough).collect()
}
