"""pace for LangChain, LangGraph and deepagents: `create_agent(model, tools, middleware=[PaceMiddleware(guard)])`."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias
from uuid import UUID

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
    hook_config,
)
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langchain_core.tracers.context import register_configure_hook
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.runtime import Runtime
from langgraph.types import Command

from . import _deepagents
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
        if not self._is_subagent():
            self.guard.begin(last.text if isinstance(last, HumanMessage) else None)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
        hold = None if self._is_subagent() else self.guard.stop()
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
            result = None if gated.refusal else _noted(gated, handler(request))
        return _refused(request, gated) or _amended(result, gated)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        with self._gate(request) as gated:
            result = None if gated.refusal else _noted(gated, await handler(request))
        return _refused(request, gated) or _amended(result, gated)

    @contextmanager
    def _gate(self, request: ToolCallRequest) -> Iterator[ToolCall]:
        call = request.tool_call
        backend = _deepagents.backend_of([request.tool, *getattr(request.runtime, "tools", ())])
        known = _deepagents.effect(backend, call["name"], call["args"])
        with self.guard.tool_call(call["name"], call["args"], call["id"], otherwise=known) as gated:
            outer = _RUNNING.set(_InnerCalls(self.guard, call["id"], backend))
            try:
                yield gated
            except _Refused as refused:
                gated.refusal, gated.failed = refused.message, True
            finally:
                _RUNNING.reset(outer)

    def _is_subagent(self) -> bool:
        """Whether this agent runs within a tool of another, so that its task is no prompt and its end no stop."""
        running = _RUNNING.get()
        return running is not None and running.guard is self.guard

    def _instructed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        system, ours = request.system_message or SystemMessage(""), self.guard.instructions
        own = system.content
        content = joined(own, ours) if isinstance(own, str) else [*own, {"type": "text", "text": ours}]
        return request.override(system_message=system.model_copy(update={"content": content}))


class _Refused(ToolInvocationError):
    """A tool node gives an error of this type to its model as the call's result, and goes on."""

    def __init__(self, refusal: str) -> None:
        Exception.__init__(self, refusal)
        self.message = refusal


class _InnerCalls(BaseCallbackHandler):
    """Gates the calls of the agents that one tool call runs, such as a subagent's, which no middleware reaches."""

    raise_error = run_inline = True

    def __init__(self, guard: Guard, own_call: str | None, backend: Any) -> None:
        self.guard, self.own_call, self.backend = guard, own_call, backend
        self.running: dict[UUID, tuple[ExitStack, ToolCall]] = {}

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **details: Any) -> None:
        name, arguments, id = serialized["name"], details.get("inputs") or {}, details.get("tool_call_id")
        # Only a model's call has an id. One that passed a middleware has a handler of its own.
        if id in (None, self.own_call) or _RUNNING.get() not in (self, None):
            return
        with ExitStack() as stack:
            known = _deepagents.effect(self.backend, name, arguments)
            call = stack.enter_context(self.guard.tool_call(name, arguments, id, otherwise=known))
            if call.refusal:
                raise _Refused(call.refusal)
            self.running[run_id] = stack.pop_all(), call

    def on_tool_end(self, output: Any, *, run_id: UUID, **details: Any) -> None:
        self._end(run_id, failed=isinstance(output, ToolMessage) and output.status == "error")

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        self._end(run_id, failed=True)

    def _end(self, run_id: UUID, failed: bool) -> None:
        if run_id in self.running:
            stack, call = self.running.pop(run_id)
            call.failed = failed
            stack.close()


# While this is set, LangChain adds its value to the callbacks of everything that starts.
_RUNNING: ContextVar[_InnerCalls | None] = ContextVar("pace_tool_call", default=None)
register_configure_hook(_RUNNING, inheritable=True)


def _refused(request: ToolCallRequest, gated: ToolCall) -> ToolMessage | None:
    if gated.refusal is None:
        return None
    call = request.tool_call
    return ToolMessage(gated.refusal, tool_call_id=call["id"], name=call["name"], status="error")


def _noted(gated: ToolCall, result: Result) -> Result:
    if isinstance(result, ToolMessage):
        gated.result, gated.failed = result.content, result.status == "error"
    return result


def _amended(result: Any, gated: ToolCall) -> Result:
    return result.model_copy(update={"content": gated.result}) if isinstance(result, ToolMessage) else result
