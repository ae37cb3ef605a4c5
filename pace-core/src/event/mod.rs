//! What any host tells pace, and what pace answers. Only an adapter knows a host's own names for these.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::base::frame::{BUDGET, fit};
use crate::base::text::SIZE_LIMIT;

/// One thing that happened in an agent's session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    /// The host's id for the session. A subagent has its parent's, where the host tells.
    pub session: String,
    /// Which subagent or teammate acts; `None` for the main agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// The directory that relative paths start from; the project's, if left out.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub cwd: Utf8PathBuf,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// What happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    /// The model has a new or rebuilt context.
    SessionStarted {
        /// How it came to be.
        #[serde(default)]
        source: Start,
    },
    /// Text arrived as the user's message. That does not prove that a person typed it.
    Prompt {
        /// The message, without what the host wrapped around it.
        text: String,
        /// The host itself wrote it: a background task's result, a subagent's message.
        #[serde(default)]
        automatic: bool,
    },
    /// A person gave the host's own approve command, by a route that the agent's tools cannot take.
    ApproveCommand,
    /// A tool is about to run.
    BeforeTool {
        /// What it will do.
        tool: Tool,
        /// The host's id for the call, where it has one.
        #[serde(default)]
        call: Option<String>,
    },
    /// A tool has run.
    AfterTool {
        /// What it did.
        tool: Tool,
        /// The host's id for the call, where it has one.
        #[serde(default)]
        call: Option<String>,
        /// How it ended.
        #[serde(default)]
        result: ToolResult,
    },
    /// The agent wants to end its turn.
    Stop {
        /// Why it stops.
        #[serde(default)]
        cause: StopCause,
        /// An earlier stop in this turn was held.
        #[serde(default)]
        repeated: bool,
        /// The host's ids for the background tasks that are running, where it gives them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tasks: Vec<String>,
    },
    /// A subagent begins with an empty context.
    SubagentStarted,
    /// The context is about to be compacted.
    Compacting,
    /// One of the host's settings files has changed.
    ConfigChanged {
        /// The file.
        #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
        path: Utf8PathBuf,
    },
    /// The session is over.
    SessionEnded {
        /// The person cleared the context, so a new session is about to carry on.
        #[serde(default)]
        cleared: bool,
    },
}

/// How a session's context came to be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// A new conversation.
    #[default]
    Fresh,
    /// An earlier conversation goes on, perhaps under a new id.
    Resumed,
    /// The person emptied the context.
    Cleared,
    /// The host replaced the context with a summary.
    Compacted,
}

/// Why an agent stops.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum StopCause {
    /// It has nothing more to say.
    #[default]
    Finished,
    /// Its background tasks are still running, and will wake it.
    Waiting,
    /// The person or an error cut it short.
    Aborted,
}

/// A tool call, by what it does.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Tool {
    /// Creates, changes or removes files.
    Write {
        /// Each file, and what becomes of it.
        files: Vec<FileWrite>,
    },
    /// Runs a shell command.
    Shell {
        /// The command line.
        command: String,
        /// Where it runs, if not in the event's directory.
        #[serde(default)]
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::base::schema::Path>"))]
        dir: Option<Utf8PathBuf>,
        /// The language of the command line.
        #[serde(default, skip_serializing_if = "Syntax::is_auto")]
        #[cfg_attr(feature = "schema", schemars(extend("default" = "auto")))]
        syntax: Syntax,
    },
    /// Reads a file.
    Read,
    /// Searches or lists files.
    Search,
    /// Changes the host's own to-do list.
    Todos {
        /// The items that the call names.
        items: Vec<Todo>,
        /// The items are the whole list, not changes to it.
        #[serde(default)]
        whole_list: bool,
    },
    /// Shows a plan in the host's own dialog. Its success means that the person accepted it.
    ProposePlan {
        /// The plan's Markdown.
        text: String,
        /// No person is at the session, so whatever accepts the plan does not approve it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        #[cfg_attr(feature = "schema", schemars(extend("default" = false)))]
        unattended: bool,
    },
    /// Arranges for text to come back later as a prompt.
    SchedulePrompt {
        /// That text.
        text: String,
    },
    /// Anything that pace has no interest in.
    Other,
}

/// The language of a shell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    /// POSIX, unless the command makes sense only to PowerShell.
    #[default]
    Auto,
    /// PowerShell.
    PowerShell,
}

impl Syntax {
    fn is_auto(&self) -> bool {
        *self == Self::Auto
    }
}

/// One file that a tool writes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileWrite {
    /// Absolute, or relative to the event's directory.
    #[cfg_attr(feature = "schema", schemars(with = "crate::base::schema::Path"))]
    pub path: Utf8PathBuf,
    /// What becomes of it.
    #[serde(default)]
    pub change: Change,
}

/// What a write does to a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// Replaces all of it.
    Replace {
        /// The new content, where it can be known.
        #[serde(default)]
        content: Option<String>,
    },
    /// Changes parts of it, or adds to it.
    Edit {
        /// The text taken out and put in, as far as it can be known.
        #[serde(default)]
        splices: Vec<Splice>,
    },
    /// Removes it, or moves it away. It may be a directory.
    Delete,
    /// Writes it in some way that cannot be told.
    #[default]
    Unknown,
}

impl Change {
    /// What a file that holds `text` will hold afterwards, where that can be known within pace's limits.
    pub fn applied_to(&self, text: &str) -> Option<String> {
        match self {
            Change::Replace { content } => content.as_ref().filter(|text| text.len() <= SIZE_LIMIT).cloned(),
            Change::Delete => Some(String::new()),
            Change::Edit { splices } if !splices.is_empty() => {
                // Each splice goes through all of the text, and may multiply it.
                let mut work = 16 * SIZE_LIMIT;
                splices
                    .iter()
                    .try_fold(text.replace("\r\n", "\n"), |text, Splice { old, new }| {
                        let places = if old.is_empty() { 1 } else { text.matches(old).count() };
                        work =
                            work.checked_sub(text.len().saturating_add(places.saturating_mul(new.len())))?;
                        (places > 0).then(|| if old.is_empty() { text + new } else { text.replace(old, new) })
                    })
                    .filter(|text| text.len() <= SIZE_LIMIT)
            }
            Change::Edit { .. } | Change::Unknown => None,
        }
    }
}

/// Text that an edit takes out, and what it puts in its place.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Splice {
    /// The text taken out; empty for an addition.
    pub old: String,
    /// The text put in.
    pub new: String,
}

/// One item of the host's to-do list.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Todo {
    /// The host's id for it, where it has one.
    #[serde(default)]
    pub id: Option<String>,
    /// Its text, unless the call leaves that as it was.
    #[serde(default)]
    pub text: Option<String>,
    /// Its state, unless the call leaves that as it was.
    #[serde(default)]
    pub state: Option<TodoState>,
}

/// The state of a to-do item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TodoState {
    /// Not finished.
    Open,
    /// Finished.
    Done,
    /// Deleted or cancelled.
    Dropped,
}

/// How a tool call ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolResult {
    /// It worked, or the host does not say.
    #[default]
    Succeeded,
    /// It ran and failed.
    Failed,
    /// It was refused or interrupted.
    Cancelled,
    /// It goes on in the background.
    Started,
}

impl ToolResult {
    /// It failed, was refused or was interrupted.
    pub(crate) fn has_failed(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled)
    }
}

/// What a host can and cannot do, as far as the rules must allow for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostTraits {
    /// The host's name, as `--host` takes it.
    pub name: &'static str,
    /// How a person approves there.
    pub approval: ApprovalChannel,
    /// The model sees context that answers a prompt. Where not, it waits for the next tool result.
    pub context_on_prompt: bool,
    /// The model sees context that answers a tool call before it runs.
    pub context_before_tool: bool,
    /// How pace learns that the model lost its context.
    pub compaction: CompactionSignal,
    /// The agent can change part of a file. Where not, every edit arrives as a whole-file write.
    pub partial_edits: bool,
    /// Two real stops never have the same payload, so an equal one is a second delivery.
    pub distinct_stops: bool,
    /// A held stop comes back as a prompt, which no person typed.
    pub echoes_holds: bool,
    /// A command can tell from its environment which session runs it.
    pub shell_knows_session: bool,
}

impl HostTraits {
    /// A program that embeds pace and sends it typed events.
    pub const HARNESS: Self = Self {
        name: "harness",
        approval: ApprovalChannel::Harness,
        context_on_prompt: true,
        context_before_tool: true,
        compaction: CompactionSignal::Restart,
        partial_edits: true,
        distinct_stops: true,
        echoes_holds: false,
        shell_knows_session: true,
    };
}

/// How a person approves from inside a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalChannel {
    /// A hook can put a tool call to the person, and the call runs only if they accept.
    Dialog,
    /// The person answers a pending request with a plain yes.
    Reply,
    /// The embedding program asks its person and calls `approve` itself.
    Harness,
}

/// How a host lets on that it compacted the context.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompactionSignal {
    /// A session start follows.
    Restart,
    /// Only [`EventKind::Compacting`] comes, so context is repeated at the next chance.
    Before,
    /// Nothing dependable comes, so the brief is repeated on each prompt.
    None,
}

/// pace's answer to an event. The default says nothing at all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outcome {
    /// Whether the agent may go on.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// Text for the model. Never set on a stop, where hosts take it as a hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// Text for the person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl Outcome {
    /// This answer, which passed, followed by another project's.
    pub fn and(self, next: Self) -> Self {
        let join = |first: Option<String>, second: Option<String>| {
            first.into_iter().chain(second).reduce(|a, b| a + "\n" + &b)
        };
        let context = join(self.context, next.context).map(|text| fit(text, BUDGET));
        Self { ruling: next.ruling, context, notice: join(self.notice, next.notice) }
    }
}

/// Whether the agent may go on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "ruling", rename_all = "snake_case")]
pub enum Ruling {
    /// No objection. This is never a permission: the host's own prompts still apply.
    #[default]
    Pass,
    /// The tool call, stop or settings change is refused.
    Deny {
        /// The name of the rule that refuses.
        rule: String,
        /// The cause and the next step, for the model.
        reason: String,
    },
    /// The person decides, in the host's dialog.
    Ask {
        /// What the dialog shows.
        reason: String,
    },
}

/// What tells a second delivery of one event from a second event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// The mark of the payload.
    pub payload: u32,
    /// It came by a plugin's hook, not by one in the settings.
    pub by_plugin: bool,
}
