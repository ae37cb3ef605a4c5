"""pace for Pydantic AI: `Agent(model, capabilities=[PaceCapability(guard)])`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_ai import (
    AgentRunResult,
    DeferredToolRequests,
    FunctionToolset,
    ModelRequestNode,
    RunContext,
    Tool,
    ToolDefinition,
)
from pydantic_ai.capabilities import AbstractCapability, AgentNode, NodeResult, WrapRunHandler, WrapToolExecuteHandler
from pydantic_ai.messages import ModelRequest, ToolCallPart
from pydantic_graph import End

from .harness import Guard

__all__ = ["PaceCapability"]


@dataclass
class PaceCapability(AbstractCapability[Any]):
    """Gates the agent's tools and the end of its run, and gives it the plan and pace's tools."""

    guard: Guard

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_instructions(self) -> Callable[[], str]:
        return lambda: self.guard.instructions

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset(
            [
                Tool.from_schema(tool.arun, tool.name, tool.description, tool.parameters, sequential=True)
                for tool in self.guard.agent_tools
            ]
        )

    async def before_run(self, ctx: RunContext[Any]) -> None:
        parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt
        self.guard.begin(None if parts is None else "\n".join(part for part in parts if isinstance(part, str)))

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        with self.guard.tool_call(call.tool_name, call.args_as_dict(), call.tool_call_id) as gated:
            gated.result = gated.refusal or await handler(args)
        return gated.result

    async def after_node_run(
        self, ctx: RunContext[Any], *, node: AgentNode[Any], result: NodeResult[Any]
    ) -> NodeResult[Any]:
        finishing = isinstance(result, End) and not isinstance(result.data.output, DeferredToolRequests)
        if finishing and (hold := self.guard.stop()):
            return ModelRequestNode(ModelRequest.user_text_prompt(hold))
        return result

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        result = None
        try:
            result = await handler()
            return result
        finally:
            # `run_stream` ends at the first final answer, whatever node follows it.
            if not (result and isinstance(result.output, DeferredToolRequests)):
                self.guard.let_go()
