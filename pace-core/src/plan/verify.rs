//! The check that a `Verify` line states, with whatever words a model puts around it.

use super::field::Field;
use super::{entry, literal};
use crate::base::markdown::{Block, Kind};
use crate::base::text::among;

/// Words that say no more than that a command is to succeed.
const FILLER: &str = "run runs running then and also both all each the it tests test suite should must still now \
    pass passes passing succeed succeeds successfully is are green clean ok exit exits code 0 with no errors \
    warnings failures expect expected via command commands";
/// Words that ask for more than an exit code of 0, or for something else.
const CONDITIONS: &str = "fail fails failing red not or if unless instead in inside from return returns print prints \
    show shows output outputs contain contains give gives list lists respond responds find finds empty nothing";
/// Programs that a `Verify` line may begin with, besides those that test.
const OTHER_PROGRAMS: &str = "curl docker git cd true false";

/// What a phase's `Verify` lines say.
#[derive(Debug, Clone, Default)]
pub(super) struct Stated {
    commands: Vec<String>,
    /// The first line that seems to state a command, although it is not clear what to run.
    pub unclear: Option<usize>,
    /// A line with nothing after its colon, which a fenced block may follow.
    open: Option<usize>,
}

impl Stated {
    /// Takes the field that is the first of `blocks`, with the lines that go on from it.
    pub fn read_field(&mut self, value: &str, blocks: &[Block]) {
        let (key, mut text) = (&blocks[0], value.to_owned());
        for (previous, block) in blocks.iter().zip(&blocks[1..]) {
            let is_wrapped = block.kind == Kind::Line
                && block.line == previous.line + 1
                && (block.indent > key.indent || text.is_empty() || text.matches('`').count() % 2 == 1);
            let is_listed = value.is_empty()
                && block.kind == Kind::Item
                && (key.kind != Kind::Item || block.indent > key.indent);
            if !is_wrapped && !is_listed
                || entry::mark(block.text).is_some()
                || Field::read(block.text).is_some()
            {
                break;
            }
            text.extend([" ", block.text]);
        }
        match text.trim() {
            "" => self.open = Some(key.start),
            text => self.read(text, key.line),
        }
    }

    /// Takes the value of the `Verify` on `line`.
    pub fn read(&mut self, value: &str, line: usize) {
        let (mut spans, mut outside, mut rest) = (Vec::new(), String::new(), value);
        while let Some(at) = rest.find('`')
            && let Some((code, after)) = literal::split_code(&rest[at..])
        {
            outside.extend([&rest[..at], " "]);
            spans.extend((!code.is_empty()).then(|| literal::command(code)));
            rest = after;
        }
        outside += rest;
        let words = || outside.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_plain = words().all(|word| among(FILLER, word))
            || spans.iter().all(|span| is_command(span)) && !words().any(|word| among(CONDITIONS, word));
        if !spans.is_empty() && is_plain && !rest.contains('`') {
            self.commands.extend(spans);
        } else if spans.iter().any(|span| is_command(span)) || is_bare_command(&outside) {
            self.unclear.get_or_insert(line);
        }
    }

    /// Takes the fenced block that follows the first line of `text`, if one does.
    fn read_fence(&mut self, text: &str) {
        let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
        let mut lines = text.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
        if lines.next().filter(is_fence).is_some() {
            let script: Vec<_> =
                lines.take_while(|line| !is_fence(line)).map(|line| line.trim_start_matches("$ ")).collect();
            self.commands.extend(match script[..] {
                [] => None,
                [command] => Some(command.into()),
                _ => Some(format!("set -e\n{}", script.join("\n"))),
            });
        }
    }

    /// [`command`](Self::command), with that of a fenced block in `source`, the text that was read.
    pub fn command_in(&mut self, source: &str) -> Option<String> {
        if let Some(start) = self.open.take() {
            self.read_fence(&source[start..]);
        }
        self.command()
    }

    /// One command that passes only if each that was stated does.
    pub fn command(&self) -> Option<String> {
        let apart = |command: &String| match command.contains(['\n', '#']) {
            true => format!("({command}\n)"),
            false if command.contains([';', '|', '&']) => format!("({command})"),
            false => command.clone(),
        };
        match &self.commands[..] {
            [] => None,
            [command] => Some(command.clone()),
            several => Some(several.iter().map(apart).collect::<Vec<_>>().join(" && ")),
        }
    }
}

fn is_command(code: &str) -> bool {
    let mut words = code.split_whitespace().skip_while(|word| *word == "!" || word.contains('='));
    let program = words.next().unwrap_or_default();
    [super::commands::PROGRAMS, OTHER_PROGRAMS]
        .iter()
        .flat_map(|list| list.split(' '))
        .any(|known| program.rsplit('/').next() == Some(known))
        || program.starts_with("./")
        || program.ends_with(".sh")
        || program.starts_with(|c: char| c.is_ascii_lowercase()) && words.any(|word| word.starts_with('-'))
}

/// Whether `text` is a command that lacks its backticks, and not a sentence such as "make sure that it loads".
fn is_bare_command(text: &str) -> bool {
    let mut words =
        text.split([' ', '`']).filter(|word| !word.is_empty()).skip_while(|word| among("run", word));
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_english = among("go make just test node diff mix bundle swift true false git docker", first);
    let is_argument =
        second.starts_with('-') || among("test check build vet exec", second.trim_end_matches('.'));
    is_command(first.trim_end_matches('.')) && (!is_english || is_argument)
}
