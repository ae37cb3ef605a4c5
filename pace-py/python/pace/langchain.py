"""pace for LangChain and LangGraph: `create_agent(model, tools, middleware=[PaceMiddleware(guard)])`."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
    hook_config,
)
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.runtime import Runtime
from langgraph.types import Command

from .harness import Guard, ToolCall, joined

__all__ = ["PaceMiddleware"]

Result: TypeAlias = ToolMessage | Command[Any]


class PaceMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Gates the agent's tools and the end of its run, and gives it the plan and pace's tools."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.tools = [
            StructuredTool(
                name=tool.name,
                description=tool.description,
                args_schema=tool.parameters,
                func=tool.run,
                coroutine=tool.arun,
            )
            for tool in guard.agent_tools
        ]

    def before_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        last = state["messages"][-1] if state["messages"] else None
        self.guard.begin(last.text if isinstance(last, HumanMessage) else None)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
        hold = self.guard.stop()
        return {"messages": [HumanMessage(hold)], "jump_to": "model"} if hold else None

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._instructed(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(self._instructed(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        with self._gate(request) as gated:
            result = _noted(gated, _refused(request, gated) or handler(request))
        return _amended(result, gated)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        with self._gate(request) as gated:
            result = _noted(gated, _refused(request, gated) or await handler(request))
        return _amended(result, gated)

    def _gate(self, request: ToolCallRequest) -> AbstractContextManager[ToolCall]:
        call = request.tool_call
        return self.guard.tool_call(call["name"], call["args"], call["id"])

    def _instructed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        system, ours = request.system_message or SystemMessage(""), self.guard.instructions
        own = system.content
        content = joined(own, ours) if isinstance(own, str) else [*own, {"type": "text", "text": ours}]
        return request.override(system_message=system.model_copy(update={"content": content}))


def _refused(request: ToolCallRequest, gated: ToolCall) -> ToolMessage | None:
    if gated.refusal is None:
        return None
    call = request.tool_call
    return ToolMessage(gated.refusal, tool_call_id=call["id"], name=call["name"], status="error")


def _noted(gated: ToolCall, result: Result) -> Result:
    if isinstance(result, ToolMessage):
        gated.result, gated.failed = result.content, result.status == "error"
    return result


def _amended(result: Result, gated: ToolCall) -> Result:
    return result.model_copy(update={"content": gated.result}) if isinstance(result, ToolMessage) else result
