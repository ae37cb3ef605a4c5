"""Each framework as a harness with a `write_file` tool and a shell, and a scripted model."""

import asyncio
import json
import subprocess
import sys
import uuid
from pathlib import Path
from unittest.mock import patch

from claude import Claude
from model import Call, Script, Shell, Write
from pace.harness import Guard, runs, writes


def store(name: str, text: str) -> str:
    """Writes a file. Its name and arguments give pace no clue to that."""
    Path(name).write_text(text)
    return "Stored."


def execute(line: str) -> str:
    """Runs a shell command."""
    return subprocess.run(line, shell=True, capture_output=True, text=True).stdout or "Ran."


TOOLS = {"store": writes("name", content="text"), "execute": runs("line")}


class Harness:
    """`answer` is what its person says to a request; `asked` and `notices` are what they were shown."""

    def __init__(self):
        self.root, self.answer, self.asked, self.notices = Path.cwd(), True, [], []
        self.guard = Guard(tools=TOOLS, approve=self.ask, notify=self.notices.append)

    def ask(self, request):
        self.asked.append(str(request))
        return self.answer

    def turn(self, prompt, *steps):
        self.script = Script(steps)
        self.send(prompt)
        return self.script

    def move(self, request):
        """The model's next move: a final answer, or a tool's name and arguments."""
        match self.script.next(request):
            case Write(path, content):
                return "store", {"name": path, "text": content}
            case Shell(command):
                return "execute", {"line": command}
            case Call(name, arguments):
                return name, arguments
            case answer:
                return answer


class PydanticAi(Harness):
    def agent(self, **options):
        from pydantic_ai import Agent
        from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
        from pydantic_ai.models.function import DeltaToolCall, FunctionModel

        from pace.pydantic_ai import PaceCapability

        def move(messages, info):
            return self.move([info.instructions, [str(part) for message in messages for part in message.parts]])

        def respond(messages, info):
            next = move(messages, info)
            return ModelResponse([TextPart(next) if isinstance(next, str) else ToolCallPart(*next)])

        async def stream(messages, info):
            next = move(messages, info)
            yield next if isinstance(next, str) else {0: DeltaToolCall(next[0], json.dumps(next[1]))}

        model = FunctionModel(respond, stream_function=stream)
        return Agent(model, tools=[store, execute], capabilities=[PaceCapability(self.guard)], **options)

    def send(self, prompt):
        self.agent().run_sync(prompt)


class LangChain(Harness):
    def model(self):
        from langchain_core.language_models import GenericFakeChatModel
        from langchain_core.messages import AIMessage

        harness = self

        class Scripted(GenericFakeChatModel):
            def bind_tools(self, tools, **options):
                return self

            def _generate(self, messages, *rest, **options):
                move = harness.move([message.text for message in messages])
                if not isinstance(move, str):
                    move = AIMessage("", tool_calls=[{"name": move[0], "args": move[1], "id": uuid.uuid4().hex}])
                self.messages = iter([move])
                return super()._generate(messages, *rest, **options)

        return Scripted(messages=iter([]))

    def agent(self):
        from langchain.agents import create_agent

        from pace.langchain import PaceMiddleware

        return create_agent(self.model(), [store, execute], middleware=[PaceMiddleware(self.guard)])

    def send(self, prompt):
        self.agent().invoke({"messages": [("user", prompt)]})


class AsyncLangChain(LangChain):
    async def ask(self, request):
        return super().ask(request)

    def send(self, prompt):
        asyncio.run(self.agent().ainvoke({"messages": [("user", prompt)]}))


class OpenAiAgents(Harness):
    def __init__(self):
        super().__init__()
        self.config = {}

    def agent(self, name="coder", **options):
        from agents import Agent, function_tool
        from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

        def respond(call):
            move = self.move([call.system_instructions, call.input])
            if isinstance(move, tuple):
                move = function_call(*move, call_id=uuid.uuid4().hex)
            return [assistant_message(move, item_id=uuid.uuid4().hex) if isinstance(move, str) else move]

        options.setdefault("tools", [function_tool(store), function_tool(execute)])
        return Agent(name, model=ScriptedModel([ModelStep.respond(respond)] * 40), **options)

    def send(self, prompt, agent=None, **options):
        from agents import RunConfig

        from pace.openai_agents import run

        config = RunConfig(tracing_disabled=True, **self.config)
        return asyncio.run(run(self.guard, agent or self.agent(), prompt, run_config=config, max_turns=40, **options))


class ClaudeSdk(Claude):
    """The SDK and the Claude Code that it bundles, in a box."""

    def __init__(self, box):
        with patch("agent.installed", return_value=sys.executable):
            super().__init__(box)
        self.root, self.answer, self.asked, self.notices = box.project, True, [], []
        # The project has pace's own hooks too, which must not answer in the harness's place.
        box.output("pace", "init", "--host", "claude")

    def turn(self, prompt, *steps):
        for step in steps:
            if isinstance(step, Call) and step.name.startswith("pace_"):
                step.name = f"mcp__pace__{step.name}"
        return super().turn(prompt, *steps)

    def send(self, prompt):
        driver = Path(__file__).with_name("claude_sdk_driver.py")
        shown = json.loads(self.box.output(self.program, driver, prompt, json.dumps(self.answer)))
        self.asked += shown["asked"]
        self.notices += shown["notices"]
