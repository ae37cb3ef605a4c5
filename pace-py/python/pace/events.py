"""What happens in an agent's session, and pace's answers to it.

Generated from the JSON Schemas by `tests/run regenerate`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ._wire import StrPath, Word

__all__ = [
    "AfterTool",
    "ApproveCommand",
    "Ask",
    "BeforeTool",
    "Change",
    "Compacting",
    "ConfigChanged",
    "Delete",
    "Deny",
    "Edit",
    "Event",
    "FileWrite",
    "Other",
    "Outcome",
    "Pass",
    "Prompt",
    "ProposePlan",
    "Read",
    "Replace",
    "SchedulePrompt",
    "Search",
    "SessionEnded",
    "SessionStarted",
    "Shell",
    "Splice",
    "Start",
    "Stop",
    "StopCause",
    "SubagentStarted",
    "Syntax",
    "Todo",
    "TodoState",
    "Todos",
    "Tool",
    "ToolResult",
    "Unknown",
    "Write",
]


@dataclass(frozen=True, kw_only=True)
class Event:
    """One thing that happened in an agent's session."""

    event: str = field(init=False)
    session: str
    """The host's id for the session. A subagent has its parent's, where the host tells."""
    cwd: StrPath = ""
    """The directory that relative paths start from; the project's, if left out."""
    subagent: str | None = None
    """Which subagent or teammate acts; `None` for the main agent."""


class Start(Word):
    """How a session's context came to be."""

    FRESH = "fresh"
    """A new conversation."""
    RESUMED = "resumed"
    """An earlier conversation goes on, perhaps under a new id."""
    CLEARED = "cleared"
    """The person emptied the context."""
    COMPACTED = "compacted"
    """The host replaced the context with a summary."""


@dataclass(frozen=True)
class SessionStarted(Event):
    """The model has a new or rebuilt context."""

    event: str = field(default="session_started", init=False, repr=False)
    source: Start = field(default=Start.FRESH, kw_only=True)
    """How it came to be."""


@dataclass(frozen=True)
class Prompt(Event):
    """Text arrived as the user's message. That does not prove that a person typed it."""

    event: str = field(default="prompt", init=False, repr=False)
    text: str
    """The message, without what the host wrapped around it."""
    automatic: bool = field(default=False, kw_only=True)
    """The host itself wrote it: a background task's result, a subagent's message."""


@dataclass(frozen=True)
class ApproveCommand(Event):
    """A person gave the host's own approve command, by a route that the agent's tools cannot take."""

    event: str = field(default="approve_command", init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A tool call, by what it does."""

    kind: str = field(init=False)


@dataclass(frozen=True, kw_only=True)
class Change:
    """What a write does to a file."""

    kind: str = field(init=False)


@dataclass(frozen=True)
class Replace(Change):
    """Replaces all of it."""

    kind: str = field(default="replace", init=False, repr=False)
    content: str | None = field(default=None, kw_only=True)
    """The new content, where it can be known."""


@dataclass(frozen=True)
class Splice:
    """Text that an edit takes out, and what it puts in its place."""

    old: str
    """The text taken out; empty for an addition."""
    new: str
    """The text put in."""


@dataclass(frozen=True)
class Edit(Change):
    """Changes parts of it, or adds to it."""

    kind: str = field(default="edit", init=False, repr=False)
    splices: Sequence[Splice] = field(default=(), kw_only=True)
    """The text taken out and put in, as far as it can be known."""


@dataclass(frozen=True)
class Delete(Change):
    """Removes it, or moves it away. It may be a directory."""

    kind: str = field(default="delete", init=False, repr=False)


@dataclass(frozen=True)
class Unknown(Change):
    """Writes it in some way that cannot be told."""

    kind: str = field(default="unknown", init=False, repr=False)


@dataclass(frozen=True)
class FileWrite:
    """One file that a tool writes."""

    path: StrPath
    """Absolute, or relative to the event's directory."""
    change: Change = field(default_factory=Unknown, kw_only=True)
    """What becomes of it."""


@dataclass(frozen=True)
class Write(Tool):
    """Creates, changes or removes files."""

    kind: str = field(default="write", init=False, repr=False)
    files: Sequence[FileWrite]
    """Each file, and what becomes of it."""


class Syntax(Word):
    """The language of a shell."""

    AUTO = "auto"
    """POSIX, unless the command makes sense only to PowerShell."""
    POWERSHELL = "powershell"
    """PowerShell."""


@dataclass(frozen=True)
class Shell(Tool):
    """Runs a shell command."""

    kind: str = field(default="shell", init=False, repr=False)
    command: str
    """The command line."""
    dir: StrPath | None = field(default=None, kw_only=True)
    """Where it runs, if not in the event's directory."""
    syntax: Syntax = field(default=Syntax.AUTO, kw_only=True)
    """The language of the command line."""


@dataclass(frozen=True)
class Read(Tool):
    """Reads a file."""

    kind: str = field(default="read", init=False, repr=False)


@dataclass(frozen=True)
class Search(Tool):
    """Searches or lists files."""

    kind: str = field(default="search", init=False, repr=False)


class TodoState(Word):
    """The state of a to-do item."""

    OPEN = "open"
    """Not finished."""
    DONE = "done"
    """Finished."""
    DROPPED = "dropped"
    """Deleted or cancelled."""


@dataclass(frozen=True)
class Todo:
    """One item of the host's to-do list."""

    id: str | None = field(default=None, kw_only=True)
    """The host's id for it, where it has one."""
    state: TodoState | None = field(default=None, kw_only=True)
    """Its state, unless the call leaves that as it was."""
    text: str | None = field(default=None, kw_only=True)
    """Its text, unless the call leaves that as it was."""


@dataclass(frozen=True)
class Todos(Tool):
    """Changes the host's own to-do list."""

    kind: str = field(default="todos", init=False, repr=False)
    items: Sequence[Todo]
    """The items that the call names."""
    whole_list: bool = field(default=False, kw_only=True)
    """The items are the whole list, not changes to it."""


@dataclass(frozen=True)
class ProposePlan(Tool):
    """Shows a plan in the host's own dialog. Its success means that the person accepted it."""

    kind: str = field(default="propose_plan", init=False, repr=False)
    text: str
    """The plan's Markdown."""
    unattended: bool = field(default=False, kw_only=True)
    """No person is at the session, so whatever accepts the plan does not approve it."""


@dataclass(frozen=True)
class SchedulePrompt(Tool):
    """Arranges for text to come back later as a prompt."""

    kind: str = field(default="schedule_prompt", init=False, repr=False)
    text: str
    """That text."""


@dataclass(frozen=True)
class Other(Tool):
    """Anything that pace has no interest in."""

    kind: str = field(default="other", init=False, repr=False)


@dataclass(frozen=True)
class BeforeTool(Event):
    """A tool is about to run."""

    event: str = field(default="before_tool", init=False, repr=False)
    tool: Tool
    """What it will do."""
    call: str | None = field(default=None, kw_only=True)
    """The host's id for the call, where it has one."""


class ToolResult(Word):
    """How a tool call ended."""

    SUCCEEDED = "succeeded"
    """It worked, or the host does not say."""
    FAILED = "failed"
    """It ran and failed."""
    CANCELLED = "cancelled"
    """It was refused or interrupted."""
    STARTED = "started"
    """It goes on in the background."""


@dataclass(frozen=True)
class AfterTool(Event):
    """A tool has run."""

    event: str = field(default="after_tool", init=False, repr=False)
    tool: Tool
    """What it did."""
    call: str | None = field(default=None, kw_only=True)
    """The host's id for the call, where it has one."""
    result: ToolResult = field(default=ToolResult.SUCCEEDED, kw_only=True)
    """How it ended."""


class StopCause(Word):
    """Why an agent stops."""

    FINISHED = "finished"
    """It has nothing more to say."""
    WAITING = "waiting"
    """Its background tasks are still running, and will wake it."""
    ABORTED = "aborted"
    """The person or an error cut it short."""


@dataclass(frozen=True)
class Stop(Event):
    """The agent wants to end its turn."""

    event: str = field(default="stop", init=False, repr=False)
    cause: StopCause = field(default=StopCause.FINISHED, kw_only=True)
    """Why it stops."""
    repeated: bool = field(default=False, kw_only=True)
    """An earlier stop in this turn was held."""
    tasks: Sequence[str] = field(default=(), kw_only=True)
    """The host's ids for the background tasks that are running, where it gives them."""


@dataclass(frozen=True)
class SubagentStarted(Event):
    """A subagent begins with an empty context."""

    event: str = field(default="subagent_started", init=False, repr=False)


@dataclass(frozen=True)
class Compacting(Event):
    """The context is about to be compacted."""

    event: str = field(default="compacting", init=False, repr=False)


@dataclass(frozen=True)
class ConfigChanged(Event):
    """One of the host's settings files has changed."""

    event: str = field(default="config_changed", init=False, repr=False)
    path: StrPath
    """The file."""


@dataclass(frozen=True)
class SessionEnded(Event):
    """The session is over."""

    event: str = field(default="session_ended", init=False, repr=False)
    cleared: bool = field(default=False, kw_only=True)
    """The person cleared the context, so a new session is about to carry on."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """pace's answer to an event. The default says nothing at all."""

    ruling: str = field(init=False)
    context: str | None = None
    """Text for the model. Never set on a stop, where hosts take it as a hold."""
    notice: str | None = None
    """Text for the person."""

    def __bool__(self) -> bool:
        return self.ruling == "pass"


@dataclass(frozen=True, kw_only=True)
class Pass(Outcome):
    """No objection. This is never a permission: the host's own prompts still apply."""

    ruling: str = field(default="pass", init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Deny(Outcome):
    """The tool call, stop or settings change is refused."""

    ruling: str = field(default="deny", init=False, repr=False)
    rule: str
    """The name of the rule that refuses."""
    reason: str
    """The cause and the next step, for the model."""


@dataclass(frozen=True, kw_only=True)
class Ask(Outcome):
    """The person decides, in the host's dialog."""

    ruling: str = field(default="ask", init=False, repr=False)
    reason: str
    """What the dialog shows."""
