"""pace in a Pydantic AI agent, with a scripted model."""

from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

import story
from pace.harness import Guard, writes
from pace.pydantic_ai import PaceCapability

moves = iter(story.MOVES)


def scripted(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    move = next(moves)
    return ModelResponse([TextPart(move) if isinstance(move, str) else ToolCallPart(*move)])


story.enter_new_project()

guard = Guard(tools={"write_file": writes("path", content="content")}, approve=story.ask_person)
agent = Agent(FunctionModel(scripted), tools=[story.write_file], capabilities=[PaceCapability(guard)])
story.report(agent.run_sync(story.PROMPT).output)
