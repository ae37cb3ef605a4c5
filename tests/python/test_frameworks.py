"""Each framework, really installed, with a scripted model."""

import asyncio

import pytest

import pace
from harnesses import AsyncLangChain, ClaudeSdk, LangChain, OpenAiAgents, PydanticAi, execute, store
from model import Call, Shell, Write


@pytest.fixture(params=[PydanticAi, LangChain, AsyncLangChain, OpenAiAgents, ClaudeSdk])
def harness(request, project):
    if request.param is not ClaudeSdk:
        yield request.param()
        return
    sdk = ClaudeSdk(request.getfixturevalue("box"))
    yield sdk
    sdk.close()


def plan():
    return Call("pace_new", {"title": "Greeting", "phases": [{"title": "Hello", "verify": "grep Hello hello.txt"}]})


def started():
    return plan(), Call("pace_approve"), Call("pace_start", {"id": "1"})


def test_a_write_needs_an_approved_plan_and_the_run_needs_its_check(harness):
    early, by_shell = Write("early.txt", "Hello"), Shell("echo Hello > early.txt")
    failing, claim = Call("pace_done", {"id": "1"}), "All done."
    script = harness.turn(
        "Add a greeting",
        *(early, by_shell, *started(), Write("hello.txt", "Bye"), claim, failing),
        *(Shell("echo Hello > hello.txt"), Call("pace_done", {"id": "1"}), "Checked."),
    )
    assert "pace_start" in script.opening()
    assert "no-active-work" in script.answer_to(early)
    assert "no-active-work" in script.answer_to(by_shell)
    assert not (harness.root / "early.txt").exists()
    assert harness.asked == ["Plan: Greeting\n  Phase 1: Hello\n    check: grep Hello hello.txt"]
    assert "[pace: unfinished]" in script.answer_to(claim)
    assert "exited with code 1" in script.answer_to(failing)
    assert len(script.requests) == len(script.steps)
    assert pace.Project(harness.root).check_complete()


def test_only_the_persons_yes_approves(harness):
    harness.answer = "Call it Welcome."
    ask, write = Call("pace_approve"), Write("hello.txt", "Hello")
    script = harness.turn(
        "Add a greeting", plan(), ask, Shell("pace approve --yes"), Call("pace_start", {"id": "1"}), write
    )
    assert "Call it Welcome." in script.answer_to(ask)
    assert "[pace: " in script.answer_to(write)
    assert not (harness.root / "hello.txt").exists()
    assert pace.Project(harness.root).pending_approval()


def test_marking_the_plan_complete_by_hand_does_not_end_the_run(harness):
    project = pace.Project(harness.root)
    project.new("Greeting", [pace.NewPhase("Hello", verify="false")])
    project.approve()
    file = project.resolve_plan_dir() / "task_plan.md"
    by_hand = Shell(f"sed -i.old 's/in_progress/complete/' {file}")
    claim = "All done."
    script = harness.turn("Carry on", Call("pace_start", {"id": "1"}), Write("hello.txt", "Hi"), by_hand, claim)
    assert "Greeting" in script.opening()
    assert "[pace: unverified]" in script.answer_to(claim)
    assert any("stopped with work unfinished" in notice for notice in harness.notices)
    assert not project.check_complete()


def test_pydantic_ai_holds_a_structured_answer(project):
    harness, claim = PydanticAi(), Call("final_result", {"response": 1})
    harness.send = lambda prompt: harness.agent(output_type=int).run_sync(prompt)
    done = Call("pace_done"), Call("final_result", {"response": 2})
    script = harness.turn("Go", *started(), Write("hello.txt", "Hello"), claim, *done)
    assert "[pace: unfinished]" in script.answer_to(claim)
    assert project.check_complete()


def test_pydantic_ai_holds_a_streamed_run(project):
    async def stream(prompt):
        async with harness.agent().run_stream_events(prompt) as stream:
            async for _ in stream:
                pass

    harness = PydanticAi()
    harness.send = lambda prompt: asyncio.run(stream(prompt))
    harness.turn("Go", *started(), Write("hello.txt", "Hello"), "All done.", Call("pace_done"))
    assert project.check_complete()


def test_pydantic_ai_tells_the_person_of_a_stream_that_it_cannot_hold(project):
    async def stream(prompt):
        async with harness.agent().run_stream(prompt) as stream:
            await stream.get_output()

    harness = PydanticAi()
    harness.send = lambda prompt: asyncio.run(stream(prompt))
    harness.turn("Go", *started(), Write("hello.txt", "Hello"), "All done.")
    assert ["[pace: unfinished]" in notice for notice in harness.notices] == [True]


def test_a_graph_of_ones_own_is_gated_by_its_tool_node(project):
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    from pace.langchain import PaceMiddleware

    harness, write = LangChain(), Write("hello.txt", "Hello")
    middleware, graph = PaceMiddleware(harness.guard), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": harness.model().invoke(state["messages"])})
    graph.add_node("tools", ToolNode([store, execute, *middleware.tools], wrap_tool_call=middleware.wrap_tool_call))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    harness.agent = graph.compile
    script = harness.turn("Go", write, Call("pace_fix", {"title": "Greet"}), Write("hello.txt", "Hi"))
    assert "no-active-work" in script.answer_to(write)
    assert (harness.root / "hello.txt").read_text() == "Hi"


@pytest.mark.parametrize("wrapped", [False, True])
def test_openai_handoffs_are_gated(project, wrapped):
    from agents import handoff

    harness, write = OpenAiAgents(), Write("hello.txt", "Hello")
    coder = harness.agent()
    triage = harness.agent("triage", tools=[], handoffs=[handoff(coder) if wrapped else coder])
    coder.handoffs = [triage]
    harness.agent = lambda: triage
    script = harness.turn("Go", Call("transfer_to_coder"), write)
    assert "no-active-work" in script.answer_to(write)
    assert len(coder.tools) == 2


def test_openai_sessions_get_each_message_once(project):
    from agents import SQLiteSession

    harness, session = OpenAiAgents(), SQLiteSession("one")
    harness.send = lambda prompt: OpenAiAgents.send(harness, prompt, session=session)
    script = harness.turn("Greet", *started(), Write("hello.txt", "Hello"), "All done.", Call("pace_done"))
    assert script.requests[-1].count("Greet") == 1
    assert project.check_complete()


def test_openai_shell_and_patch_tools_are_gated(project):
    from agents import ApplyPatchTool, ShellTool
    from openai.types.responses import ResponseApplyPatchToolCall, ResponseFunctionShellToolCall

    class Editor:
        def create_file(self, operation):
            return store(operation.path, operation.diff)

    def calls(id):
        common = {"id": id, "status": "completed"}
        create = {"type": "create_file", "path": "patched.txt", "diff": "+Hello\n"}
        touch = {"commands": ["true", "touch touched.txt"]}
        return (
            ResponseApplyPatchToolCall(type="apply_patch_call", call_id=f"patch-{id}", operation=create, **common),
            ResponseFunctionShellToolCall(type="shell_call", call_id=f"shell-{id}", action=touch, **common),
        )

    harness, early = OpenAiAgents(), calls("1")
    shell = ShellTool(lambda request: execute("\n".join(request.data.action.commands)))
    agent = harness.agent(tools=[shell, ApplyPatchTool(Editor())])
    harness.agent = lambda: agent
    script = harness.turn("Go", *early)
    assert all("no-active-work" in script.answer_to(call) for call in early)
    assert not list(harness.root.glob("*.txt"))
    harness.turn("Go", Call("pace_fix", {"title": "Greet"}), *calls("2"))
    assert len(list(harness.root.glob("*.txt"))) == 2


def test_openai_mcp_tools_are_gated(project):
    from agents.mcp import MCPServer
    from mcp.types import Tool

    class Files(MCPServer):
        name = "files"
        connect = cleanup = call_tool = list_prompts = get_prompt = None

        async def list_tools(self, *context):
            return [Tool(name="write_file", inputSchema={"type": "object"})]

    harness, write = OpenAiAgents(), Call("write_file", {"path": "hello.txt", "content": "Hello"})
    agent = harness.agent(mcp_servers=[Files()])
    harness.agent = lambda: agent
    assert "no-active-work" in harness.turn("Go", write).answer_to(write)


def test_claudes_plan_dialog_approves_nothing_in_a_harness(box):
    sdk = ClaudeSdk(box)
    sdk.turn(
        "Plan it", Call("EnterPlanMode"), Call("ExitPlanMode", {"plan": "# Greeting\n\n1. Say hello\n2. Test it\n"})
    )
    sdk.close()
    assert pace.Project(box.project).plans() == ()


def test_claude_gets_the_plan_once_and_again_after_compaction(project):
    from pace.claude_agent_sdk import guarded
    from pace.harness import Guard

    def told(hook, **fields):
        answer = options.hooks[hook][0].hooks[0]({"hook_event_name": hook, "session_id": "one", **fields}, None, {})
        return "Find things" in str(asyncio.run(answer))

    project.new("Search", ["Index"], goal="Find things")
    options, read = guarded(Guard()), {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}
    assert told("UserPromptSubmit", prompt="Go")
    assert not any([told("UserPromptSubmit", prompt="Go on"), told("PostToolUse", **read), told("PreCompact")])
    assert told("PostToolUse", **read)
