"""pace's commands as tools for a model. None of them approves: only the harness's person does."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from threading import Event as Flag
from typing import Any, TypeAlias

from . import _pace
from ._errors import PaceError, UsageError
from ._project import Project
from ._tool_words import in_tool_words
from ._wire import encode
from .models import ApprovalRequest

Approver: TypeAlias = Callable[[ApprovalRequest], bool | str | Awaitable[bool | str]]
"""Shows a request to a person. `True` is their yes; `False` or any text, which the agent gets, is a no."""


@dataclass(frozen=True)
class AgentTool:
    """One of pace's tools, in no framework's form. A refusal or an error is a result, for the model to read."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""
    _project: Project

    def run(self, /, **arguments: Any) -> str:
        """Runs it, and gives the text for the model."""
        return self._answer(arguments, Flag())

    async def arun(self, /, **arguments: Any) -> str:
        """As `run`, off the event loop. Cancelling it ends any check."""
        cancel = Flag()
        try:
            return await asyncio.to_thread(self._answer, arguments, cancel)
        finally:
            cancel.set()

    def _answer(self, arguments: Mapping[str, Any], cancel: Flag) -> str:
        try:
            # Not every framework holds a model to the schema, which leaves some arguments out on purpose.
            if unknown := sorted(arguments.keys() - self.parameters["properties"].keys()):
                raise UsageError(f"{self.name} has no argument `{unknown[0]}`", "Leave it out.")
            request = encode({**arguments, "command": self.name.removeprefix("pace_")})
            return _reworded(_pace.call(self._project._handle, request, lambda _: not cancel.is_set()))
        except PaceError as error:
            return _worded(error)


@dataclass(frozen=True)
class _ApproveTool(AgentTool):
    _approve: Approver | None

    def run(self, /, **arguments: Any) -> str:
        question = self._question()
        return question if isinstance(question, str) else self._record(question, self._wait(question))

    async def arun(self, /, **arguments: Any) -> str:
        question = self._question()
        if isinstance(question, str):
            return question
        return self._record(question, await settled(await asyncio.to_thread(self._ask, question)))

    def _question(self) -> ApprovalRequest | str:
        """What to put to the person, or else the answer for the model."""
        try:
            asked = self._project.request_approval()
            if not asked.waiting:
                return f"Nothing waits for approval. {in_tool_words(asked.next)}"
            request = self._project.pending_approval()
            return request if self._approve else f"Waiting for approval.\n{request}\n{asked.next}"
        except PaceError as error:
            return _worded(error)

    def _ask(self, request: ApprovalRequest) -> object:
        return self._approve and self._approve(request)

    def _wait(self, request: ApprovalRequest) -> object:
        answer = self._ask(request)
        return asyncio.run(settled(answer)) if inspect.isawaitable(answer) else answer

    def _record(self, request: ApprovalRequest, answer: object) -> str:
        if answer is not True:
            said = f" They said: {answer}\n" if answer and isinstance(answer, str) else " "
            return f"The user did not approve.{said}Change the plan as they want, or ask them and stop."
        try:
            receipt = self._project.approve(request)
            return f"{receipt.message} {in_tool_words(receipt.next)}"
        except PaceError as error:
            return _worded(error)


def agent_tools(project: Project, approve: Approver | None) -> tuple[AgentTool, ...]:
    """Every tool, acting on `project`."""
    commands = json.loads(files("pace").joinpath("agent_tools.json").read_bytes())
    tools = [AgentTool(f"pace_{command}", **described, _project=project) for command, described in commands.items()]
    description = "Asks the user to approve what waits in the plan, and gives their answer."
    return (*tools, _ApproveTool("pace_approve", description, commands["status"]["parameters"], project, approve))


async def settled(answer: object) -> object:
    """What a function gave, whether or not it was async."""
    return await answer if inspect.isawaitable(answer) else answer


def _worded(error: PaceError) -> str:
    return in_tool_words(f"error: {error}")


def _reworded(result: str) -> str:
    """A tool's JSON result, with pace's own sentences in it naming tools."""
    answer = json.loads(result)
    if not isinstance(answer, dict):
        return result
    # A doctrine's text and a rule's page are pace's own words too.
    said = {
        key: text for key in ("message", "next", "doctrine", "text", "page") if isinstance(text := answer.get(key), str)
    }
    answer |= {key: in_tool_words(text) for key, text in said.items()}
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
