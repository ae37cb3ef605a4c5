"""pace in an agent of the OpenAI Agents SDK, with a scripted model."""

import asyncio

from agents import Agent, RunConfig, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

import story
from pace.harness import Guard, writes
from pace.openai_agents import run

model = ScriptedModel(
    [assistant_message(move) if isinstance(move, str) else function_call(*move, call_id=str(turn))]
    for turn, move in enumerate(story.MOVES)
)
story.enter_new_project()

guard = Guard(tools={"write_file": writes("path", content="content")}, approve=story.ask_person)
agent = Agent("coder", model=model, tools=[function_tool(story.write_file)])
result = asyncio.run(run(guard, agent, story.PROMPT, run_config=RunConfig(tracing_disabled=True)))
story.report(result.final_output)
