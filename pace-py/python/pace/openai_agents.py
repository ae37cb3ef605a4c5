"""pace for the OpenAI Agents SDK: `await run(guard, agent, prompt)` in place of `Runner.run`."""

import copy
import json
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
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
    LocalShellTool,
    RunContextWrapper,
    Runner,
    RunResult,
    RunState,
    ShellTool,
    Tool,
    TResponseInputItem,
)
from agents.tool_context import ToolContext

from . import events
from ._agent_tools import AgentTool, settled
from .harness import Guard, joined, read_patch

__all__ = ["guarded", "run"]


async def run(
    guard: Guard, agent: Agent[Any], input: str | list[TResponseInputItem] | RunState[Any], **options: Any
) -> RunResult:
    """Runs the agent with `Runner.run`'s `options`, and sends it back to work while pace holds its stop."""
    guard.begin(None if isinstance(input, RunState) else _prompt(input))
    result = await Runner.run(guarded(guard, agent), input, **options)
    while not result.interruptions and (hold := guard.stop()):
        if options.get("previous_response_id") or options.get("auto_previous_response_id"):
            options["previous_response_id"] = result.last_response_id
        kept = any(options.get(store) is not None for store in ("session", "conversation_id", "previous_response_id"))
        history = [] if kept else result.to_input_list()
        result = await Runner.run(result.last_agent, [*history, {"role": "user", "content": hold}], **options)
    return result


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
            with guard.tool_call(tool.name, arguments, context.tool_call_id) as call:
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
        verb = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}[operation.type]
        move = f"*** Move to: {operation.move_to}\n" if operation.move_to else ""
        patch = f"*** Begin Patch\n*** {verb} File: {operation.path}\n{move}{operation.diff or ''}\n*** End Patch"
        with self.guard.tool_call(read_patch(patch)) as call:
            if call.refusal:
                return ApplyPatchResult("failed", call.refusal)
            call.result = await settled(getattr(self.editor, operation.type)(operation))
        return call.result

    create_file = update_file = delete_file = _apply


def _prompt(input: str | list[TResponseInputItem]) -> str:
    content = input if isinstance(input, str) else dict(input[-1]).get("content") if input else ""
    return content if isinstance(content, str) else ""


def _parsed(arguments: str) -> dict[str, Any]:
    """A call's arguments, or none if they are no JSON object; the tool itself then says what is wrong."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return {}
