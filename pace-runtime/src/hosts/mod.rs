//! The hosts that pace knows, and the way from a hook's payload to an event and back.

pub(crate) mod settings;

use camino::Utf8PathBuf;
use pace_adapter::reply::{Moment, Reply};
use pace_adapter::{Answer, Host, Object, from_drive, payload, portable};
use pace_core::event::{Event, HostTraits, Outcome};
use pace_core::{Error, Result};

pub use pace_adapter::Env;
pub use settings::{is_settings_file, switches_hooks_off};

/// Every host, in the order in which they are asked whether a payload is theirs.
pub(crate) const HOSTS: [&dyn Host; 8] = [
    &pace_opencode::OpenCode,
    &pace_pi::Pi,
    &pace_cursor::Cursor,
    &pace_codex::Codex,
    &pace_vscode::VsCode,
    &pace_gemini::Gemini,
    &pace_copilot::Copilot,
    &pace_claude::Claude,
];

/// Variables that mark the shell of an agent whose host pace has no adapter for, or cannot tell.
const OTHER_AGENTS: [&str; 11] = [
    "AI_AGENT",
    "AMP_CURRENT_THREAD_ID",
    "ANTIGRAVITY_AGENT",
    "AUGMENT_AGENT",
    "CLINE_ACTIVE",
    "CODEX_SANDBOX",
    "CRUSH",
    "GOOSE_TERMINAL",
    "QWEN_CODE",
    "ROO_ACTIVE",
    "VSCODE_AGENT",
];

/// The names that `--host` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().rev().map(|host| host.profile().traits.name)
}

pub(crate) fn named(name: &str) -> Result<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.profile().traits.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = names().collect::<Vec<_>>().join(", ");
        Error::usage(format!("there is no host called {name:?}"), format!("Choose from {known}."))
    })
}

/// One payload, understood.
pub struct Delivery {
    /// What happened; `None` for an event that pace has no use for.
    pub event: Option<Event>,
    /// What the sending host can do.
    pub traits: HostTraits,
    /// The folders that the session has open, where the host can have several.
    pub roots: Vec<Utf8PathBuf>,
    host: &'static dyn Host,
    hook: String,
    moment: Moment,
}

impl Delivery {
    /// What to print so that the host acts on `outcome`.
    pub fn reply(&self, outcome: &Outcome) -> String {
        self.host.reply(&Answer::new(&self.hook, self.moment, self.traits.approval, outcome))
    }
}

/// A hook call that pace could not judge.
#[derive(Debug)]
pub struct Undelivered {
    /// Why not.
    pub error: Error,
}

impl Undelivered {
    /// What to print so that the agent goes on and the person is told. Every host accepts it on every event.
    pub fn reply(&self) -> String {
        Reply::default().with("systemMessage", self.outcome().notice).finish()
    }

    /// The same as an outcome, for when the host is known and may have a better way to tell the person.
    pub fn outcome(&self) -> Outcome {
        let Error { message, hint, .. } = &self.error;
        Outcome {
            notice: Some(format!("pace could not check this step: {message}. {hint}")),
            ..Outcome::default()
        }
    }
}

impl From<Error> for Undelivered {
    fn from(error: Error) -> Self {
        Self { error }
    }
}

/// Reads a hook's standard input. The host is told from the payload, unless `host` names it.
pub fn receive(payload: &[u8], host: Option<&str>, env: Env) -> Result<Delivery, Undelivered> {
    let unreadable =
        |cause: String| Error::invalid(format!("the hook's payload {cause}"), "Run `pace doctor`.");
    let (text, ..) = encoding_rs::UTF_8.decode(payload);
    // The parser's own message may quote the payload, which must not reach a log.
    let payload = Object::parse(text.trim_start_matches('\u{feff}')).map_err(|error| {
        unreadable(format!("is not a JSON object (line {}, column {})", error.line(), error.column()))
    })?;
    let host = match host {
        Some(name) => named(name)?,
        None => HOSTS
            .into_iter()
            .find(|host| host.recognises(&payload))
            .ok_or_else(|| unreadable("is from no host that pace knows".into()))?,
    };
    let event = host.event(&payload, env)?.map(|event| portable(event, host.profile().windows_shell));
    let roots =
        host.workspace_roots(&payload).into_iter().map(|root| from_drive(&root).unwrap_or(root).into());
    let moment = event.as_ref().map_or(Moment::Observe, |event| Moment::of(&event.kind));
    Ok(Delivery {
        event,
        traits: host.profile().traits,
        roots: roots.collect(),
        host,
        hook: payload::hook_name(&payload),
        moment,
    })
}

/// The shell of an agent, as a command that runs in it sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AgentShell {
    /// The agent's session, where the host tells.
    pub session: Option<String>,
    /// What its host can do.
    pub traits: HostTraits,
}

/// The agent's shell that this process runs in, if any.
pub fn shell_session(env: Env) -> Option<AgentShell> {
    let value = |name| env(name).filter(|value| !value.is_empty());
    let known = HOSTS.iter().map(|host| host.profile()).find_map(|profile| {
        let session = profile.session_variable.and_then(value);
        (session.is_some() || value(profile.shell_variable).is_some())
            .then_some(AgentShell { session, traits: profile.traits })
    });
    let is_marked = || OTHER_AGENTS.into_iter().any(|name| value(name).is_some());
    known.or_else(|| is_marked().then_some(AgentShell { session: None, traits: HostTraits::HARNESS }))
}

/// Every variable that [`shell_session`] looks at.
pub fn shell_variables() -> impl Iterator<Item = &'static str> {
    let profiles = HOSTS.iter().map(|host| host.profile());
    profiles
        .flat_map(|profile| profile.session_variable.into_iter().chain([profile.shell_variable]))
        .chain(OTHER_AGENTS)
}

/// Whether this command speaks into an existing session of some host, as a person at its prompt would.
pub fn sends_prompt(program: &str, args: &[String]) -> bool {
    let started = match program_name(program).as_str() {
        "npx" | "bunx" | "pnpx" => {
            args.iter().find(|arg| !arg.starts_with('-')).map(|package| program_name(package))
        }
        name => Some(name.to_owned()),
    };
    let options = || args.iter().filter_map(|arg| arg.split('=').next());
    HOSTS.iter().map(|host| host.profile()).any(|profile| {
        started.as_deref().is_some_and(|name| profile.programs.contains(&name))
            && options().any(|option| profile.resume_arguments.contains(&option))
    })
}

/// `codex` from `/usr/bin/codex`, `Codex.exe` or `@openai/codex@1.2`.
fn program_name(program: &str) -> String {
    let file = program.rsplit(['/', '\\']).next().unwrap_or(program);
    file.split(['.', '@']).next().unwrap_or(file).to_ascii_lowercase()
}
