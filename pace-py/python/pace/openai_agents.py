"""pace for the OpenAI Agents SDK: `await run(guard, agent, prompt)` in place of `Runner.run`."""

import copy
import json
import re
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from agents import (
    Agent,
    ApplyPatchEditor,
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    Handoff,
    InputItem,
    LocalShellTool,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    RunInputQueue,
    Runner,
    RunResult,
    RunState,
    ShellTool,
    Tool,
    TResponseInputItem,
)
from agents.sandbox.capabilities.tools import ExecCommandTool, SandboxApplyPatchTool, WriteStdinTool
from agents.tool_context import ToolContext

from . import events
from ._agent_tools import AgentTool, settled
from .harness import Guard, joined, read_patch

__all__ = ["guarded", "run"]


async def run(
    guard: Guard, agent: Agent[Any], input: str | list[TResponseInputItem] | RunState[Any], **options: Any
) -> RunResult:
    """Runs the agent with `Runner.run`'s `options`, and sends it back to work while pace holds its stop.

    The result has every item and all the usage. A hold begins another turn of the same run, within `max_turns`.
    """
    guard.begin(None if isinstance(input, RunState) else _prompt(input))
    given = options.pop("run_config", None) or {}
    config = RunConfig(**given) if isinstance(given, dict) else copy.copy(given)
    queue = config.input_queue = config.input_queue or RunInputQueue()
    options |= {"run_config": config, "hooks": _holding(guard, queue, options.get("hooks") or RunHooks())}
    result = None
    try:
        result = await Runner.run(guarded(guard, agent), input, **options)
        # Where a tool's result is the final answer, the runner ends without reading its queue.
        while not result.interruptions and guard.hold in queue.pending_input:
            result = await _carry_on(result, queue.take_pending_input(), options)
        return result
    finally:
        if not (result and result.interruptions):
            guard.let_go()


async def _carry_on(earlier: RunResult, texts: list[str], options: dict[str, Any]) -> RunResult:
    """Sends `texts` after a run has ended, and gives the result of both runs."""
    if options.get("previous_response_id") or options.get("auto_previous_response_id"):
        options["previous_response_id"] = earlier.last_response_id
    kept = any(options.get(store) is not None for store in ("session", "conversation_id", "previous_response_id"))
    sent = [InputItem(earlier.last_agent, {"role": "user", "content": text}) for text in texts]
    input = [*([] if kept else earlier.to_input_list()), *(item.raw_item for item in sent)]
    # The usage adds up in the context's wrapper.
    options["context"] = earlier.context_wrapper
    result = await Runner.run(earlier.last_agent, input, **options)
    result.raw_responses[:0] = earlier.raw_responses
    # An interrupted run is resumed from its input, which has the earlier items in it.
    if not result.interruptions:
        result.input, result.new_items = earlier.input, [*earlier.new_items, *sent, *result.new_items]
    return result


def _holding(guard: Guard, queue: RunInputQueue, theirs: RunHooks[Any]) -> RunHooks[Any]:
    """Hooks that do what `theirs` do, and answer a held stop with a message, which begins another turn."""

    async def on_agent_end(context: Any, agent: Agent[Any], output: Any) -> None:
        await theirs.on_agent_end(context, agent, output)
        if not queue.pending_input and (hold := guard.stop()):
            queue.add_input(hold)

    hooks: RunHooks[Any] = RunHooks()
    vars(hooks).update({name: getattr(theirs, name) for name in dir(hooks) if name.startswith("on_")})
    vars(hooks).update(on_agent_end=on_agent_end)
    return hooks


def guarded(guard: Guard, agent: Agent[Any]) -> Agent[Any]:
    """A copy of `agent` with the plan and pace's tools, whose own tools and handoffs pass the gate."""
    return _guarded(guard, agent, {})


def _guarded(guard: Guard, agent: Agent[Any], copies: dict[int, Agent[Any]]) -> Agent[Any]:
    if getattr(agent, "pace_guard", None) is guard or id(agent) in copies:
        return copies.get(id(agent), agent)

    # Only these two methods see the tools of MCP servers, and every kind of instructions.
    class Guarded(type(agent)):  # type: ignore[misc]
        pace_guard, original = guard, agent

        async def get_all_tools(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
            return [_gated(guard, tool) for tool in await super().get_all_tools(run_context)]

        async def get_system_prompt(self, run_context: RunContextWrapper[Any]) -> str:
            return joined(await super().get_system_prompt(run_context), guard.instructions)

    def handed(to: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if isinstance(to, Agent):
            return _guarded(guard, to, copies)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return _guarded(guard, await to.on_invoke_handoff(context, arguments), copies)

        handoff = copy.copy(to)
        handoff.on_invoke_handoff = invoke
        return handoff

    clone = copies[id(agent)] = agent.clone(tools=[*agent.tools, *map(_function_tool, guard.agent_tools)])
    clone.__class__ = Guarded
    clone.handoffs = [handed(to) for to in agent.handoffs]
    return clone


def _function_tool(tool: AgentTool) -> FunctionTool:
    async def invoke(context: ToolContext[Any], arguments: str) -> str:
        return await tool.arun(**_parsed(arguments))

    return FunctionTool(tool.name, tool.description, tool.parameters, invoke, strict_json_schema=False)


def _gated(guard: Guard, tool: Tool) -> Tool:
    """A copy of `tool` that asks pace first. What runs on OpenAI's side is left as it is."""
    gated = copy.copy(tool)
    if isinstance(tool, FunctionTool | CustomTool) and isinstance(gated, FunctionTool | CustomTool):

        async def invoke(context: ToolContext[Any], text: str) -> Any:
            arguments = _parsed(text) if isinstance(tool, FunctionTool) else {"input": text}
            known = _in_sandbox(guard, tool, text)
            with guard.tool_call(tool.name, arguments, context.tool_call_id, otherwise=known) as call:
                call.result = call.refusal or await settled(tool.on_invoke_tool(context, text))
            return call.result

        gated.on_invoke_tool = invoke
    elif isinstance(gated, ShellTool) and gated.executor:
        gated.executor = _executor(guard, gated.executor, lambda action: events.Shell("\n".join(action.commands)))
    elif isinstance(gated, LocalShellTool):
        gated.executor = _executor(
            guard, gated.executor, lambda action: events.Shell(shlex.join(action.command), dir=action.working_directory)
        )
    elif isinstance(gated, ApplyPatchTool):
        gated.editor = _Editor(guard, gated.editor)
    else:
        return tool
    return gated


def _executor(
    guard: Guard, execute: Callable[[Any], Any], effect: Callable[[Any], events.Tool]
) -> Callable[[Any], Awaitable[Any]]:
    async def gated(request: Any) -> Any:
        with guard.tool_call(effect(request.data.action), id=request.data.call_id) as call:
            call.result = call.refusal or await settled(execute(request))
        return call.result

    return gated


@dataclass
class _Editor:
    guard: Guard
    editor: ApplyPatchEditor

    async def _apply(self, operation: ApplyPatchOperation) -> Any:
        with self.guard.tool_call(read_patch(_patch(operation))) as call:
            if call.refusal:
                return ApplyPatchResult("failed", call.refusal)
            call.result = await settled(getattr(self.editor, operation.type)(operation))
        return call.result

    create_file = update_file = delete_file = _apply


def _patch(*operations: ApplyPatchOperation) -> str:
    def section(operation: ApplyPatchOperation) -> str:
        verb = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}[operation.type]
        move = f"*** Move to: {operation.move_to}\n" if operation.move_to else ""
        diff = (operation.diff or "").removesuffix("\n")
        return f"*** {verb} File: {operation.path}\n{move}{diff}\n"

    return f"*** Begin Patch\n{''.join(map(section, operations))}*** End Patch"


def _in_sandbox(guard: Guard, tool: Tool, text: str) -> events.Tool | None:
    """What a call of one of a sandbox's own tools does to the project."""
    if not isinstance(tool, ExecCommandTool | WriteStdinTool | SandboxApplyPatchTool):
        return None
    root = str(tool.session.state.manifest.root).rstrip("/")
    # A workspace that does not lie around or within the project is a mount or a copy of it.
    project, real = guard.project.dir, Path(root).resolve()
    place = root if real.is_relative_to(project) or project.is_relative_to(real) else project.as_posix()

    def moved(text: str) -> str:
        return re.sub(rf"(?<![\w./-]){re.escape(root)}(?![\w.-])", lambda _: place, text)

    cwd = PurePosixPath(place, (None if isinstance(tool, WriteStdinTool) else tool.workspace_scope.cwd) or "")
    if not isinstance(tool, SandboxApplyPatchTool):
        given = _parsed(text)
        command, workdir = (str(given.get("cmd") or given.get("chars") or ""), str(given.get("workdir") or ""))
        return events.Shell(moved(command), dir=str(cwd / moved(workdir)))
    try:
        operations = tool.parse_custom_input(text)
    except ValueError:
        return events.Other()  # The tool fails in the same way, and says why.
    for operation in operations:
        operation.path = str(cwd / moved(operation.path))
        operation.move_to = operation.move_to and str(cwd / moved(operation.move_to))
    return read_patch(_patch(*operations))


def _prompt(input: str | list[TResponseInputItem]) -> str:
    content = input if isinstance(input, str) else dict(input[-1]).get("content") if input else ""
    return content if isinstance(content, str) else ""


def _parsed(arguments: str) -> dict[str, Any]:
    """A call's arguments, or none if they are no JSON object; the tool itself then says what is wrong."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return {}
