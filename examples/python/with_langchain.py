"""pace in a LangChain agent, with a scripted model."""

from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage

import story
from pace.harness import Guard, writes
from pace.langchain import PaceMiddleware


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools: object, **options: Any) -> "Scripted":
        return self


messages = (
    move if isinstance(move, str) else AIMessage("", tool_calls=[{"name": move[0], "args": move[1], "id": str(turn)}])
    for turn, move in enumerate(story.MOVES)
)
story.enter_new_project()

guard = Guard(tools={"write_file": writes("path", content="content")}, approve=story.ask_person)
agent = create_agent(Scripted(messages=messages), [story.write_file], middleware=[PaceMiddleware(guard)])
story.report(agent.invoke({"messages": [HumanMessage(story.PROMPT)]})["messages"][-1].text)
