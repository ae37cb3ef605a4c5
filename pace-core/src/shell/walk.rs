//! Follows a script through its lists, pipelines, blocks and redirections. Each step gives its output.

use std::rc::Rc;

use brush_parser::ast::{
    self, AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target, IoRedirect,
};

use super::grammar::{Script, assignment};
use super::state::{BREAK, SOME_FILE, Shell, UNKNOWN, is_device};
use super::{lexer, programs};

/// How many rounds of a `for` loop are followed one by one.
const MAX_ROUNDS: usize = 256;

/// Where a command's input comes from and its output goes.
#[derive(Default)]
struct Streams {
    input: Option<String>,
    /// Absolute paths, each with whether it is appended to and whether it gets the standard output.
    files: Vec<(String, bool, bool)>,
    diverted: bool,
}

impl Shell<'_> {
    /// Follows shell text.
    pub fn source(&mut self, text: &str, stdin: &str) -> String {
        if !self.spend(text.len() + 64 * text.len().min(lexer::MAX_PARTS)) {
            return UNKNOWN.into();
        }
        let (script, complete) = lexer::script(text);
        self.found.opaque |= !complete;
        self.script(&Rc::new(script), stdin)
    }

    pub fn script(&mut self, script: &Rc<Script>, stdin: &str) -> String {
        self.found.opaque |= script.flattened;
        script.lists.iter().map(|list| self.list(script, list, stdin)).collect()
    }

    /// Runs the function called `name`, if there is one.
    pub fn function(&mut self, name: &str, args: &[String], stdin: &str) -> Option<String> {
        let function = Rc::clone(self.functions.get(name)?);
        let (script, ast::FunctionBody(body, redirects)) = &*function;
        let outer = self.scope.positional.replace(args.into());
        let output = self.block(script, body, redirects.as_ref(), stdin);
        self.scope.positional = outer;
        Some(output)
    }

    fn list(&mut self, script: &Rc<Script>, list: &ast::CompoundList, stdin: &str) -> String {
        let mut output = String::new();
        for ast::CompoundListItem(chain, separator) in &list.0 {
            output += &match separator {
                ast::SeparatorOperator::Async => {
                    self.found.detaches = true;
                    self.branch(|shell| shell.subshell(|shell| shell.chain(script, chain, stdin)))
                }
                ast::SeparatorOperator::Sequence => self.chain(script, chain, stdin),
            };
        }
        output
    }

    /// Takes each command to succeed, so what follows `||` leaves the directory and variables alone.
    fn chain(&mut self, script: &Rc<Script>, chain: &ast::AndOrList, stdin: &str) -> String {
        // The calls that have been looked at, and how many pace calls came before the first that may fail.
        let (mut seen, mut sure) = (self.found.calls.len(), None);
        let first = self.pace_calls;
        let mut output = self.pipeline(script, &chain.first, stdin);
        for next in &chain.additional {
            if chain.first.bang
                || self.found.calls.len() == seen
                || self.found.calls[seen..].iter().any(may_fail)
            {
                sure.get_or_insert(self.pace_calls);
            }
            seen = self.found.calls.len();
            output += &match next {
                AndOr::And(next) => self.pipeline(script, next, stdin),
                AndOr::Or(next) => {
                    // This runs only if something before it failed, and what follows the chain runs either way.
                    let outer = self.sure_calls;
                    self.doubt_since(first);
                    let before = self.pace_calls;
                    let output = self.subshell(|shell| shell.pipeline(script, next, stdin));
                    self.sure_calls = outer;
                    self.doubt_since(sure.unwrap_or(before));
                    perhaps(output)
                }
            };
        }
        self.doubt_since(sure.unwrap_or(usize::MAX));
        output
    }

    fn pipeline(&mut self, script: &Rc<Script>, pipeline: &ast::Pipeline, stdin: &str) -> String {
        if let [only] = pipeline.seq.as_slice() {
            return self.command(script, only, stdin);
        }
        let mut piped: Option<String> = None;
        for command in &pipeline.seq {
            piped = Some(
                self.subshell(|shell| shell.command(script, command, piped.as_deref().unwrap_or(stdin))),
            );
        }
        piped.unwrap_or_default()
    }

    fn command(&mut self, script: &Rc<Script>, command: &Command, stdin: &str) -> String {
        self.deeper(stdin, |shell| match command {
            Command::Simple(simple) => shell.simple(script, simple, stdin),
            Command::Compound(body, redirects) => shell.block(script, body, redirects.as_ref(), stdin),
            Command::Function(function) => {
                let name = shell.word_text(script, &function.fname);
                shell.spend(script.weight());
                shell.functions.insert(name, Rc::new((Rc::clone(script), function.body.clone())));
                String::new()
            }
            Command::ExtendedTest(..) => String::new(),
        })
    }

    fn block(
        &mut self,
        script: &Rc<Script>,
        body: &CompoundCommand,
        redirects: Option<&ast::RedirectList>,
        stdin: &str,
    ) -> String {
        let mut streams = Streams::default();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(script, redirect, &mut streams);
        }
        let run = |shell: &mut Self| shell.compound(script, body, streams.input.as_deref().unwrap_or(stdin));
        let is_group = matches!(body, CompoundCommand::BraceGroup(_) | CompoundCommand::Subshell(_));
        let output = if is_group { run(self) } else { self.branch(run) };
        self.deliver(streams, output)
    }

    fn compound(&mut self, script: &Rc<Script>, body: &CompoundCommand, stdin: &str) -> String {
        match body {
            CompoundCommand::BraceGroup(group) => self.list(script, &group.list, stdin),
            CompoundCommand::Subshell(group) => self.subshell(|shell| shell.list(script, &group.list, stdin)),
            CompoundCommand::ForClause(clause) => self.for_loop(script, clause, stdin),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                perhaps(self.list(script, &clause.0, stdin) + &self.list(script, &clause.1.list, stdin))
            }
            CompoundCommand::IfClause(clause) => {
                let mut output = self.list(script, &clause.condition, stdin);
                let mut other = self.saved_scope();
                output += &self.branch(|shell| shell.list(script, &clause.then, stdin));
                std::mem::swap(&mut self.scope, &mut other);
                for branch in clause.elses.iter().flatten() {
                    let lists = branch.condition.iter().chain([&branch.body]);
                    output +=
                        &self.subshell(|shell| lists.map(|list| shell.list(script, list, stdin)).collect());
                }
                self.scope = other;
                perhaps(output)
            }
            CompoundCommand::CaseClause(clause) => {
                self.word_text(script, &clause.value);
                let branches = clause.cases.iter().filter_map(|case| case.cmd.as_ref());
                perhaps(branches.map(|list| self.subshell(|shell| shell.list(script, list, stdin))).collect())
            }
            // The lexer makes simple commands of the other kinds.
            _ => self.opaque(),
        }
    }

    fn for_loop(&mut self, script: &Rc<Script>, clause: &ast::ForClauseCommand, stdin: &str) -> String {
        let Some(name) = script.loop_variable(clause) else {
            return perhaps(self.list(script, &clause.body.list, stdin));
        };
        let mut values: Vec<String> = match &clause.values {
            Some(words) => words.iter().flat_map(|word| self.arguments(script, word)).collect(),
            None => self.variable("@").split(BREAK).map(str::to_owned).collect(),
        };
        if values.len() > MAX_ROUNDS {
            values = vec![SOME_FILE.into()];
        }
        let rounds = values.iter().map(|value| {
            self.set(name, if value == UNKNOWN { SOME_FILE } else { value });
            self.list(script, &clause.body.list, stdin)
        });
        perhaps(rounds.collect())
    }

    fn simple(&mut self, script: &Rc<Script>, command: &ast::SimpleCommand, stdin: &str) -> String {
        let mut streams = Streams::default();
        let mut args = command.word_or_name.as_ref().map_or(Vec::new(), |name| self.arguments(script, name));
        let declares = args.first().is_some_and(|program| programs::declares(program));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::AssignmentWord(_, word) if declares => args.push(self.assigned_text(script, word)),
                Item::Word(word) | Item::AssignmentWord(_, word) => args.extend(self.arguments(script, word)),
                Item::IoRedirect(redirect) => self.redirect(script, redirect, &mut streams),
                Item::ProcessSubstitution(_, group) => {
                    self.subshell(|shell| shell.list(script, &group.list, UNKNOWN));
                    args.push("/dev/fd/63".into());
                }
            }
        }
        // An assignment before a program lasts only while it runs.
        let mut shadowed = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(_, word) => {
                    let text = self.assigned_text(script, word);
                    let name = assignment(&text).filter(|_| !args.is_empty()).map(|it| it.0);
                    shadowed
                        .extend(name.map(|name| (Rc::from(name), self.scope.variables.get(name).cloned())));
                    self.assign(&text);
                }
                Item::IoRedirect(redirect) => self.redirect(script, redirect, &mut streams),
                Item::Word(_) | Item::ProcessSubstitution(..) => {}
            }
        }
        let stdin = streams.input.as_deref().unwrap_or(stdin);
        let output = match args.split_first() {
            Some((name, rest)) => self.function(name, rest, stdin).unwrap_or_else(|| self.run(&args, stdin)),
            None => String::new(),
        };
        for (name, value) in shadowed.into_iter().rev() {
            self.scope.variables.insert(name, value.unwrap_or_else(|| UNKNOWN.into()));
        }
        self.deliver(streams, output)
    }

    fn redirect(&mut self, script: &Rc<Script>, redirect: &IoRedirect, streams: &mut Streams) {
        let (descriptor, kind, word) = match redirect {
            IoRedirect::HereString(_, word) => return streams.input = Some(self.word_text(script, word)),
            // The lexer makes here-strings of these.
            IoRedirect::HereDocument(..) | IoRedirect::File(_, _, Target::Fd(_)) => return,
            IoRedirect::File(_, kind, Target::ProcessSubstitution(_, group)) => {
                let output = self.subshell(|shell| shell.list(script, &group.list, UNKNOWN));
                return streams.input = matches!(kind, Kind::Read).then_some(output).or(streams.input.take());
            }
            IoRedirect::OutputAndError(word, true) => (None, &Kind::Append, word),
            IoRedirect::OutputAndError(word, false) => (None, &Kind::Write, word),
            IoRedirect::File(descriptor, kind, Target::Filename(word) | Target::Duplicate(word)) => {
                (*descriptor, kind, word)
            }
        };
        let is_stdout = descriptor.unwrap_or(1) == 1;
        for target in self.arguments(script, word) {
            let is_descriptor = target.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            let appends = match kind {
                Kind::Read | Kind::DuplicateInput => return streams.input = Some(UNKNOWN.into()),
                Kind::DuplicateOutput if is_descriptor => return streams.diverted |= is_stdout,
                Kind::Append | Kind::ReadAndWrite => true,
                Kind::Write | Kind::Clobber | Kind::DuplicateOutput => false,
            };
            streams.diverted |= is_stdout;
            if !is_device(&target) {
                streams.files.push((self.absolute(&target).into_string(), appends, is_stdout));
            }
        }
    }

    /// Writes a command's output to its files, and gives what is left for the next in the pipeline.
    fn deliver(&mut self, streams: Streams, output: String) -> String {
        for (path, appends, is_stdout) in &streams.files {
            self.write_text(path, if *is_stdout { &output } else { UNKNOWN }, *appends);
        }
        if streams.diverted { String::new() } else { output }
    }

    fn arguments(&mut self, script: &Script, word: &ast::Word) -> Vec<String> {
        script.words(word).iter().flat_map(|word| self.fields(word)).collect()
    }

    fn word_text(&mut self, script: &Script, word: &ast::Word) -> String {
        script.words(word).iter().map(|word| self.text(word)).collect()
    }

    fn assigned_text(&mut self, script: &Script, word: &ast::Word) -> String {
        let words = script.words(word).split_first();
        words.map_or(String::new(), |(word, elements)| self.assignment_text(word, elements))
    }
}

/// Whether `call` fails in ordinary use, so that what follows its `&&` may not run.
fn may_fail(call: &super::Call) -> bool {
    match super::PaceCall::of(call) {
        Some(call) => !call.command.facts().is_harmless,
        None if call.program == "git" => {
            !call.args.first().is_some_and(|verb| verb == "checkout" || verb == "switch")
        }
        None => !["cd", "pushd", "mkdir", "export", "echo", "printf", "true"].contains(&&*call.program),
    }
}

/// The output of commands that may run any number of times.
fn perhaps(output: String) -> String {
    if output.is_empty() { output } else { output + UNKNOWN }
}
