"""pace in an agent loop: the piece that every framework's integration is built on."""

import logging
import os
import uuid
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from . import events
from ._agent_tools import AgentTool, Approver, agent_tools
from ._errors import NotFoundError, PaceError, UsageError
from ._project import Project
from ._tool_words import in_tool_words
from ._wire import StrPath, call
from .events import Deny, Event, Outcome, Tool
from .models import Activation

__all__ = ["AgentTool", "Approver", "Effect", "Guard", "ToolCall", "deletes", "edits", "patches", "runs", "writes"]

Effect: TypeAlias = Tool | Callable[[Mapping[str, Any]], Tool]
"""What one of the harness's tools does: always the same, or a function of the call's arguments."""

_LOGGER = logging.getLogger("pace")
PREAMBLE = "[pace] pace keeps this project's work to a plan. Its tools have pace_ in their names."


def writes(path: str = "path", *, content: str | None = None) -> Effect:
    """A tool that writes the file in its argument `path`. Name `content` if it replaces the whole file."""
    return lambda given: _write(given[path], events.Replace(content=given[content]) if content else events.Unknown())


def edits(path: str = "path", *, old: str, new: str) -> Effect:
    """A tool that replaces the text in its argument `old` with that in `new`."""
    return lambda given: _write(given[path], events.Edit(splices=[events.Splice(given[old], given[new])]))


def deletes(path: str = "path") -> Effect:
    """A tool that removes the file or directory in its argument `path`."""
    return lambda given: _write(given[path], events.Delete())


def patches(patch: str = "patch") -> Effect:
    """A tool that applies the patch in its argument `patch`."""
    return lambda given: read_patch(given[patch])


def runs(command: str = "command") -> Effect:
    """A tool that runs the shell command in its argument `command`."""
    return lambda given: events.Shell(given[command])


def read_patch(patch: str) -> Tool:
    """What applying a unified diff, or a patch in the `apply_patch` format, does."""
    return call(Tool, {"command": "read_patch", "patch": patch})


def _write(path: StrPath, change: events.Change) -> Tool:
    return events.Write([events.FileWrite(path, change=change)])


@dataclass
class ToolCall:
    """One call of a tool, between pace's look at it and its end."""

    refusal: str | None
    """If set, do not run the tool: give this to the model as its result."""
    result: Any = None
    """Put the tool's result here. If it is text, pace adds what it has to say when the block ends."""
    failed: bool = False
    """Set this if the tool failed without raising."""


class Guard:
    """Keeps one conversation to the plan of the project at `dir`. Make one for each conversation.

    `tools` says, by name, what the harness's own tools do; relative paths start from `dir`. For any other
    tool pace goes by its name and arguments, as with `write_file(path)` or `bash(command)`.

    `approve` asks the harness's person, and may be async. It returns `True` for yes, and `False` or their
    words for no. Without it, the person runs `pace approve` in a terminal.

    `notify` gets what pace has to tell the person; by default that is a warning on the logger `pace`.
    `session` lets a conversation keep its work from one process to the next.
    """

    def __init__(
        self,
        dir: StrPath = ".",
        *,
        tools: Mapping[str, Effect] | None = None,
        approve: Approver | None = None,
        notify: Callable[[str], object] = _LOGGER.warning,
        session: str | None = None,
        plan: str | None = None,
    ) -> None:
        self.session = session or f"harness-{uuid.uuid4()}"
        self.project = Project(dir, plan=plan, session=self.session)
        if self.project.status().activation is Activation.ABSENT:
            cause = f"pace is not set up at or above {self.project.dir}"
            raise NotFoundError(cause, "Call `pace.Project(dir).init()` first, or run `pace init` there.")
        self.agent_tools = agent_tools(self.project, approve)
        """pace's own tools, to give to the model."""
        self.instructions = PREAMBLE
        """What belongs in the system prompt. Read it again for each request to the model."""
        self._effects: dict[str, Effect] = {tool.name: events.Other() for tool in self.agent_tools}
        self._effects |= tools or {}
        self._notify = notify
        self._source = events.Start.FRESH
        self.hold: str | None = None
        """Why the latest stop was held, if it was."""
        self._end = weakref.finalize(self, _end, self.project, self.session, os.getpid())

    def close(self) -> None:
        """Ends the session, so that others can take up its work. Dropping the guard does the same."""
        self._end()

    def begin(self, prompt: str | None) -> None:
        """A run begins, with the person's prompt, or with none if it carries on an interrupted one."""
        if prompt is not None:
            self.let_go()
        opening = self.open()
        answer = None if prompt is None else self.handle(events.Prompt(prompt, session="")).context
        self.instructions = joined(opening, answer)

    def open(self, source: events.Start | None = None) -> str:
        """All that a model with an empty context needs to know."""
        started = events.SessionStarted(source=source or self._source, session="")
        self._source = events.Start.RESUMED
        return joined(PREAMBLE, self.handle(started).context)

    @contextmanager
    def tool_call(
        self,
        tool: str | Tool,
        arguments: Mapping[str, Any] | None = None,
        id: str | None = None,
        *,
        otherwise: Tool | None = None,
    ) -> Iterator[ToolCall]:
        """Surrounds one call of a tool, given by its name and arguments or by what it does.

        `otherwise` is what a named tool does if `tools` does not say.
        """
        try:
            effect = self.effect(tool, arguments or {}, otherwise) if isinstance(tool, str) else tool
        except UsageError as error:
            yield ToolCall(unreadable(error).reason)
            return
        before = self.handle(events.BeforeTool(effect, call=id, session=""))
        if isinstance(before, Deny):
            yield ToolCall(before.reason)
            return
        running, ending = ToolCall(None), events.ToolResult.FAILED
        try:
            yield running
            ending = ending if running.failed else events.ToolResult.SUCCEEDED
        finally:
            after = self.handle(events.AfterTool(effect, call=id, result=ending, session=""))
            if isinstance(running.result, str):
                running.result = joined(running.result, before.context, after.context)
            else:
                self.instructions = joined(self.instructions, before.context, after.context)

    def stop(self) -> str | None:
        """The agent wants to finish. If this gives a reason, send that to the model and let it go on."""
        outcome = self.handle(events.Stop(repeated=self.hold is not None, session=""))
        self.hold = outcome.reason if isinstance(outcome, Deny) else None
        return self.hold

    def let_go(self) -> None:
        """The run is over. If its last stop was held all the same, the person is told."""
        if self.hold:
            self._notify(f"pace: the run ended although its stop was held. {self.hold}")
            self.handle(events.Stop(cause=events.StopCause.ABORTED, session=""))
            self.hold = None

    def effect(self, name: str, arguments: Mapping[str, Any], otherwise: Tool | None = None) -> Tool:
        """What a call of the tool `name` does. If `tools` does not say, `otherwise` does, or else its name."""
        effect = self._effects.get(name, otherwise)
        if effect is None:
            return call(Tool, {"command": "read_tool", "name": name, "input": arguments})
        try:
            return effect if isinstance(effect, Tool) else effect(arguments)
        except KeyError as missing:
            raise UsageError(f"{name} was called without {missing}", "Give that argument.") from None

    def handle(self, event: Event) -> Outcome:
        """Answers any event, as one of this session. If pace fails, the agent goes on and the person is told."""
        try:
            outcome = self.project.handle(replace(event, session=self.session))
        except PaceError as error:
            if isinstance(error, UsageError) and isinstance(event, events.BeforeTool):
                return unreadable(error)
            outcome = events.Pass(notice=f"pace could not check this step: {error.message}. {error.hint}")
        if outcome.notice:
            self._notify(outcome.notice)
        if isinstance(outcome, Deny):
            outcome = replace(outcome, reason=in_tool_words(outcome.reason))
        return replace(outcome, context=outcome.context and in_tool_words(outcome.context))


def unreadable(error: UsageError) -> Deny:
    """The refusal of a call whose arguments make no sense: letting it pass would open the gate."""
    return Deny(rule="", reason=f"[pace] This call cannot be checked: {error.message}. Correct its arguments.")


def joined(*parts: str | None) -> str:
    """The parts that there are, as paragraphs."""
    return "\n\n".join(filter(None, parts))


def _end(project: Project, session: str, process: int) -> None:
    # A forked child inherits the guard, and its exit ends nothing.
    if os.getpid() == process:
        with suppress(PaceError):
            project.handle(events.SessionEnded(session=session))
