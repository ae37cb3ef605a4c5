"""pace for the Claude Agent SDK: `query(prompt=..., options=guarded(guard, options))`."""

from dataclasses import replace
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, SdkMcpTool, create_sdk_mcp_server
from claude_agent_sdk.types import HookEvent, HookJSONOutput

from . import events
from ._errors import UsageError
from ._wire import call, encode
from .harness import AgentTool, Guard, joined, unreadable

__all__ = ["guarded"]

HOOKS: tuple[HookEvent, ...] = (
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SubagentStart",
    "PreCompact",
)
# These run the project's commands, so the harness's own permissions decide on them.
RUN_CHECKS = ("pace_done", "pace_verify")


def guarded(guard: Guard, options: ClaudeAgentOptions | None = None) -> ClaudeAgentOptions:
    """A copy of `options` with pace's hooks and tools. It knows Claude Code's own tools already.

    To let the agent run checks with no permission prompt, put `"mcp__pace"` in `allowed_tools`.
    """
    options = options or ClaudeAgentOptions()
    if not isinstance(options.mcp_servers, dict):
        raise UsageError("pace cannot add its tools to a file of MCP servers", "Give `mcp_servers` as a dict.")
    hooks, ours = options.hooks or {}, HookMatcher(hooks=[_Hooks(guard).answer], on_failure="block")
    server = create_sdk_mcp_server("pace", tools=[_mcp_tool(tool) for tool in guard.agent_tools])
    allowed = [f"mcp__pace__{tool.name}" for tool in guard.agent_tools if tool.name not in RUN_CHECKS]
    return replace(
        options,
        cwd=options.cwd or guard.project.dir,
        hooks=hooks | {event: [*hooks.get(event, []), ours] for event in HOOKS},
        mcp_servers=options.mcp_servers | {"pace": server},
        allowed_tools=[*options.allowed_tools, *allowed],
        # The `pace` program in the agent's shell then acts for the same session as the tools, and any
        # hooks that `pace init` installed leave the events to these.
        env=options.env | {"PACE_SESSION": guard.session, "PACE_HARNESS": "1"},
    )


def _with_full_names(text: str) -> str:
    """`text` with pace's tools under the names that the SDK gives them."""
    return text.replace("`pace_", "`mcp__pace__pace_")


def _mcp_tool(tool: AgentTool) -> SdkMcpTool[Any]:
    async def handler(arguments: dict[str, Any]) -> dict[str, Any]:
        return {"content": [{"type": "text", "text": _with_full_names(await tool.arun(**arguments))}]}

    return SdkMcpTool(tool.name, tool.description, tool.parameters, handler)


class _Hooks:
    """The SDK sends no session start, so the plan is given at the first chance in each new context."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.informed: str | None = None
        self.source: events.Start | None = None

    async def answer(self, payload: Any, tool_use_id: str | None, context: Any) -> HookJSONOutput:
        event = call(events.Event, {"command": "read_payload", "payload": encode(payload), "host": "claude"})
        if event is None:
            return {}
        opening = self._opening(event)
        if isinstance(event, events.BeforeTool | events.AfterTool):
            # Any permission callback can accept the host's plan dialog, so that is no person's approval.
            known = events.Other() if isinstance(event.tool, events.ProposePlan) else event.tool
            try:
                event = replace(event, tool=self.guard.effect(payload["tool_name"], payload["tool_input"], known))
            except UsageError as error:
                return _reply(payload, unreadable(error)) if isinstance(event, events.BeforeTool) else {}
        outcome = self.guard.handle(event)
        return _reply(payload, replace(outcome, context=joined(opening, outcome.context)))

    def _opening(self, event: events.Event) -> str | None:
        if event.subagent is not None:
            return None
        if isinstance(event, events.Compacting):
            self.informed, self.source = None, events.Start.COMPACTED
        elif isinstance(event, events.Prompt | events.AfterTool) and self.informed != event.session:
            self.informed, source, self.source = event.session, self.source, None
            return self.guard.open(source)
        return None


def _reply(payload: Any, outcome: events.Outcome) -> HookJSONOutput:
    hook = payload["hook_event_name"]
    said = {"additionalContext": _with_full_names(outcome.context)} if outcome.context else {}
    if isinstance(outcome, events.Deny):
        reason = _with_full_names(outcome.reason)
        if hook == "Stop":
            return {"decision": "block", "reason": reason}
        said = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return cast(HookJSONOutput, {"hookSpecificOutput": {"hookEventName": hook, **said}} if said else {})
