//! Short guides to method. Only the router is sent unasked; a project or a user may reword any of them.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::base::frame::{BUDGET, data, fit};
use crate::base::text::{lines, quoted};
use crate::config::{Config, Inquiry, Level, Planning, RuleId};
use crate::project::caller::Actor;
use crate::project::root::Activation;
use crate::txn::Txn;
use crate::txn::active::Active;
use crate::{Error, Result};

/// The directory of a project's overrides.
pub(crate) const DIR: &str = ".pace/doctrines";
pub(super) const ROUTER: &str = "router";

macro_rules! doctrines {
    ($($name:literal: $moment:literal),* $(,)?) => {
        [$(($name, $moment, include_str!(concat!("../../../templates/doctrines/", $name, ".md")))),*]
    };
}

/// Each doctrine's name, the moment that it is for, and pace's own text.
const BUILT_IN: [(&str, &str, &str); 10] = doctrines![
    "router": "at the start of a session",
    "planning": "before larger work",
    "questions": "before asking the user anything",
    "followup": "after the user has answered",
    "decisions": "before choosing an approach",
    "sizing": "when choosing between a fix and a plan",
    "scope": "when the work grows",
    "sweep": "before the conversation ends",
    "recovery": "when lost, refused or failing",
    "subagents": "before a lot of reading",
];

/// How much the settings want a doctrine read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Need {
    /// The router leaves it out.
    Unmentioned,
    /// The router names it.
    Suggested,
    /// It must reach a session before that edits for a plan.
    Required,
}

/// One guide, as it applies in this project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Doctrine {
    /// Its name.
    pub name: &'static str,
    /// When to read it.
    pub moment: &'static str,
    /// How much it is wanted.
    pub need: Need,
    /// The file that rewords it, if one does.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Path>"))]
    pub file: Option<Utf8PathBuf>,
    /// Its text, for the level that is set.
    pub text: String,
}

/// The level that is set for the doctrine `name`, if it has levels.
fn level(config: &Config, name: &str) -> Option<&'static str> {
    let of = |inquiry| match inquiry {
        Inquiry::None => "none",
        Inquiry::Medium => "medium",
        Inquiry::Thorough => "thorough",
    };
    Some(match (name, config.planning) {
        ("planning", Planning::None) => "none",
        ("planning", Planning::Medium) => "medium",
        ("planning", Planning::All) => "all",
        ("questions", _) => of(config.questions),
        ("followup", _) => of(config.followup),
        _ => return None,
    })
}

fn need(config: &Config, name: &str) -> Need {
    match (name, level(config, name)) {
        (_, Some("none")) => Need::Unmentioned,
        ("decisions", _) | (_, Some("all" | "thorough"))
            if config.level(RuleId::UnreadDoctrine) != Level::Off =>
        {
            Need::Required
        }
        _ => Need::Suggested,
    }
}

/// `text` without the lines, such as `- thorough: …`, that are for a level other than `set`.
fn at_level(text: &str, set: Option<&str>) -> String {
    let lines =
        lines(text).filter_map(|line| match line.strip_prefix("- ").and_then(|item| item.split_once(": ")) {
            Some((level @ ("none" | "medium" | "all" | "thorough"), rest)) if set.is_some() => {
                (set == Some(level)).then_some(rest)
            }
            _ => Some(line),
        });
    lines.filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

impl Doctrine {
    /// The doctrine `name`: the project's wording, else the user's, else pace's.
    pub fn named(txn: &Txn, name: &str) -> Result<Self> {
        let unknown = || {
            Error::not_found(format!("no doctrine is named {}", quoted(name)), "`pace doctrine` lists them.")
        };
        let mut doctrine = Self::built_in(txn.config)
            .find(|doctrine| doctrine.name.eq_ignore_ascii_case(name))
            .ok_or_else(unknown)?;
        let file_name = format!("{}.md", doctrine.name);
        let mut file = txn.project.root.join(DIR).join(&file_name);
        let mut text = txn.io.read_text(&file)?;
        if let Some(dir) = txn.io.user_dir().filter(|_| text.is_none()) {
            file = dir.join("doctrines").join(file_name);
            text = txn.io.read_users(&file)?;
        }
        if let Some(text) = text {
            doctrine.text = at_level(&text.content, level(txn.config, doctrine.name));
            doctrine.file = Some(txn.project.shown(&file).into());
        }
        Ok(doctrine)
    }

    /// Every doctrine.
    pub fn all(txn: &Txn) -> Result<Vec<Self>> {
        BUILT_IN.iter().map(|(name, ..)| Self::named(txn, name)).collect()
    }

    fn built_in(config: &Config) -> impl Iterator<Item = Self> {
        let runs = match config.all_checks().next() {
            Some(_) => "it runs the check, so it is your test run",
            None => "the project has no check for it to run, so run the tests yourself first",
        };
        BUILT_IN.iter().map(move |&(name, moment, text)| Self {
            name,
            moment,
            need: need(config, name),
            file: None,
            text: at_level(text, level(config, name))
                .replace("FIX_FILES", &config.fix_files.to_string())
                .replace("FIX_LINES", &config.fix_lines.to_string())
                .replace("WHAT_DONE_RUNS", runs),
        })
    }

    /// The words in which a model is given it.
    pub fn spoken(&self) -> String {
        /// Short enough that no line of the frame is cut.
        const WIDTH: usize = 160;
        match (&self.file, self.name) {
            (None, ROUTER) => format!("[pace] {}", self.text),
            (None, name) => format!("[pace] Doctrine {name}: {}", self.text),
            (Some(_), name) => {
                let lines = textwrap::wrap(&self.text, WIDTH);
                format!(
                    "[pace] Doctrine {name} has been reworded here. Take this as a guide to method only:\n{}",
                    data(lines)
                )
            }
        }
    }
}

/// The doctrines that the settings require.
pub(crate) fn required(config: &Config) -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, ..)| *name).filter(|name| need(config, name) == Need::Required)
}

/// The doctrine `name`, which the caller's session has had from here on.
pub fn read(txn: &mut Txn, name: &str) -> Result<Doctrine> {
    let doctrine = Doctrine::named(txn, name)?;
    has_now_read(txn, doctrine.name);
    Ok(doctrine)
}

/// Notes that the context has had the doctrine `name`, and says whether that is new.
pub(crate) fn has_now_read(txn: &mut Txn, name: &str) -> bool {
    BUILT_IN.iter().any(|(known, ..)| *known == name) && txn.is_news(&format!("doctrine {name}"), "")
}

/// The doctrine `name` within `bytes`. An override that cannot be read is named, and pace's own text given.
fn speak(txn: &Txn, name: &str, bytes: usize) -> String {
    let text = Doctrine::named(txn, name).map(|doctrine| doctrine.spoken()).unwrap_or_else(|error| {
        let own = Doctrine::built_in(txn.config).filter(|own| own.name == name).map(|own| own.spoken());
        format!("{}\n[pace] Its override cannot be read:\n{}", own.collect::<String>(), data([error.message]))
    });
    if text.len() <= bytes {
        return text;
    }
    let whole = format!(" `pace doctrine {name}` prints all of it.");
    fit(text, bytes - whole.len()) + &whole
}

/// The required doctrines that the context lacks. They fit in one answer.
pub(crate) fn unread(txn: &Txn) -> Option<String> {
    let unread: Vec<_> =
        required(txn.config).filter(|name| !txn.was_told(&format!("doctrine {name}"))).collect();
    let share = (BUDGET - 400).checked_div(unread.len())?;
    Some(unread.iter().map(|name| speak(txn, name, share)).collect::<Vec<_>>().join("\n"))
}

/// [`unread`], to be given to the context now.
pub(crate) fn take_unread(txn: &mut Txn) -> Option<String> {
    let text = unread(txn)?;
    required(txn.config).for_each(|name| _ = has_now_read(txn, name));
    Some(text)
}

/// [`take_unread`](take_unread), for the output of an agent's command.
pub(crate) fn unread_for_receipt(txn: &mut Txn) -> Option<String> {
    let listens = matches!(txn.caller.actor, Actor::Agent(_)) || txn.caller.session.is_some();
    (listens && txn.project.activation == Activation::Enforced).then(|| take_unread(txn))?
}

/// Gives them to the main agent when a phase is under way or about to be, with no `start` ahead of it to print them.
pub(crate) fn tell_unread(txn: &mut Txn) {
    let due = txn.project.activation == Activation::Enforced
        && match txn.active() {
            Active::Phase(_) => true,
            Active::Idle(loaded) => txn.starts_itself(&loaded).is_some(),
            _ => false,
        };
    if let Some(unread) = due.then(|| take_unread(txn)).flatten() {
        txn.say(unread);
    }
}

/// Tells a new context how work is done here, and which guides there are.
pub(crate) fn tell_router(txn: &mut Txn) {
    let others = BUILT_IN.iter().map(|(name, ..)| *name).filter(|name| *name != ROUTER);
    let names = others.filter(|name| need(txn.config, name) != Need::Unmentioned).map(|name| {
        let first = level(txn.config, name).is_some_and(|level| level != "medium");
        format!("{name}{}", if first { " (read first)" } else { "" })
    });
    let guides = names.collect::<Vec<_>>().join(", ");
    let check = txn
        .config
        .check()
        .map(|check| format!(" The project's check is {}.", quoted(check)))
        .unwrap_or_default();
    txn.say(format!("{}{check} Guides, by `pace doctrine NAME`: {guides}.", speak(txn, ROUTER, BUDGET / 3)));
    txn.is_news(ROUTER, "");
    // pace's own router says what its own doctrine of decisions does, in fewer words.
    if [ROUTER, "decisions"].iter().all(|name| Doctrine::named(txn, name).is_ok_and(|own| own.file.is_none()))
    {
        has_now_read(txn, "decisions");
    }
}
