"""Each framework, really installed, with a scripted model."""

import asyncio
import json

import pytest

import pace
from harnesses import AsyncLangChain, ClaudeSdk, LangChain, OpenAiAgents, PydanticAi, execute, store
from model import Call, Script, Shell, Write
from pace.harness import Guard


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
    assert "pace_fix(" in script.opening()
    assert "no-active-work" in script.answer_to(early)
    assert "no-active-work" in script.answer_to(by_shell)
    assert not (harness.root / "early.txt").exists()
    assert [asked.split("task_plan.md)")[1] for asked in harness.asked] == [
        "\n  Phase 1: Hello\n    check: grep Hello hello.txt"
    ]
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


@pytest.mark.parametrize("stored", [False, True])
def test_an_openai_result_covers_the_run_before_a_hold_too(project, stored):
    from agents import RunHooks, SQLiteSession

    class Ends(RunHooks):
        async def on_agent_end(self, context, agent, output):
            answers.append(output)

    harness, answers = OpenAiAgents(), []
    harness.script = Script([*started(), Write("hello.txt", "Hello"), "Too soon.", Call("pace_done"), "Checked."])
    result = harness.send("Greet", hooks=Ends(), session=SQLiteSession("one") if stored else None)
    assert answers == ["Too soon.", "Checked."] and result.final_output == "Checked."
    assert len(result.raw_responses) == result.context_wrapper.usage.requests == 7
    assert sum(item.type == "tool_call_item" for item in result.new_items) == 5
    history = str(result.to_input_list())
    assert [history.count(text) for text in ("Too soon.", "[pace: unfinished]", "'Greet'")] == [1, 1, 1]


def test_an_openai_run_that_a_tool_ends_is_held_too(project):
    harness = OpenAiAgents()
    agent = harness.agent(tool_use_behavior={"stop_at_tool_names": ["store"]})
    harness.script = Script([*started(), Write("hello.txt", "Hello"), Call("pace_done")])
    result = harness.send("Go", agent)
    assert project.check_complete() and len(result.raw_responses) == result.context_wrapper.usage.requests == 6
    assert str(result.to_input_list()).count("Stored.") == 1


@pytest.mark.parametrize("place", ["the project", "a copy"])
def test_the_tools_of_an_openai_sandbox_are_gated(project, root, tmp_path, place):
    from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
    from agents.sandbox.capabilities import Filesystem
    from agents.sandbox.capabilities import Shell as Commands
    from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
    from openai.types.responses import ResponseCustomToolCall

    def patch(id, text):
        return ResponseCustomToolCall(type="custom_tool_call", name="apply_patch", call_id=id, input=text)

    def calls(id):
        return (
            Call("exec_command", {"cmd": "echo a > a.txt", "workdir": "."}),
            Call("exec_command", {"cmd": f"echo b > {workspace}/b.txt"}),
            patch(f"text-{id}", "*** Begin Patch\n*** Add File: c.txt\n+c\n*** End Patch"),
            patch(f"json-{id}", json.dumps({"type": "create_file", "path": f"{workspace}/c.md", "diff": "+d\n"})),
        )

    workspace = root if place == "the project" else tmp_path.resolve() / "workspace"
    workspace.mkdir(exist_ok=True)
    harness, early, look = OpenAiAgents(), calls(1), Call("exec_command", {"cmd": "echo seen"})
    harness.config = {"sandbox": SandboxRunConfig(UnixLocalSandboxClient(), manifest=Manifest(root=str(workspace)))}
    agent = SandboxAgent("coder", model=harness.agent().model, capabilities=[Commands(), Filesystem()])
    harness.agent = lambda: agent
    script = harness.turn("Go", *early, look)
    assert all("no-active-work" in script.answer_to(call) for call in early)
    assert "exited with code 0" in script.answer_to(look) and not list(workspace.glob("?.*"))
    harness.turn("Go", Call("pace_fix", {"title": "Greet"}), *calls(2)[:3])
    assert len(list(workspace.glob("?.txt"))) == 3


def deep_agent(harness, **options):
    from deepagents import create_deep_agent

    from pace.langchain import PaceMiddleware

    agent = create_deep_agent(harness.model(), middleware=[PaceMiddleware(Guard(approve=harness.ask))], **options)
    harness.agent = lambda: agent


def test_the_virtual_paths_and_the_shell_of_a_deep_agent_are_gated(project, root):
    from deepagents.backends import CompositeBackend, LocalShellBackend, StateBackend

    (root / "src").mkdir()
    (root / "src/old.py").write_text("a")
    harness = LangChain()
    deep_agent(harness, backend=CompositeBackend(LocalShellBackend(root / "src"), {"/notes/": StateBackend()}))
    writes = (
        Call("write_file", {"file_path": "/new.py", "content": "a"}),
        Call("edit_file", {"file_path": "old.py", "old_string": "a", "new_string": "b"}),
        Call("delete", {"file_path": "/old.py"}),
        Call("execute", {"command": "touch new.py"}),
    )
    note, settings = Call("write_file", {"file_path": "/notes/a.md", "content": "a"}), "rm ../.pace/config.toml"
    script = harness.turn("Go", *writes, note, removal := Call("execute", {"command": settings}))
    for call in writes:
        assert "no-active-work" in script.answer_to(call)
    assert "[pace" not in script.answer_to(note) and "protected" in script.answer_to(removal)
    assert [(file.name, file.read_text()) for file in (root / "src").iterdir()] == [("old.py", "a")]


@pytest.mark.parametrize("kind", [LangChain, AsyncLangChain])
@pytest.mark.parametrize("subagent", ["general-purpose", "declared", "forked"])
def test_the_subagents_of_a_deep_agent_are_gated(project, root, kind, subagent):
    from deepagents.backends import FilesystemBackend

    def delegated():
        task = Call("task", {"description": "Write it", "subagent_type": subagent})
        return task, Call("write_file", {"file_path": "/hello.txt", "content": "Hello"}), "Over to you."

    harness, early, late = kind(), delegated(), delegated()
    subagents = [{"name": "declared", "description": "", "system_prompt": ""}]
    subagents += [{"name": "forked", "description": "", "mode": "fork"}]
    deep_agent(harness, backend=FilesystemBackend(root), subagents=subagents)
    script = harness.turn("Go", *early)
    assert "no-active-work" in script.answer_to(early[1]) and not (root / "hello.txt").exists()
    script = harness.turn("Go", *started(), *late, Call("pace_done"))
    assert project.check_complete() and "unfinished" not in script.answer_to(late[2])


def test_an_editor_tool_may_view_but_not_write_with_no_work(project):

    def refusal(command):
        with Guard().tool_call("str_replace_based_edit_tool", {"command": command, "path": "a.py"}) as call:
            return call.refusal

    assert refusal("view") is None and "no-active-work" in refusal("insert")


def test_claudes_plan_dialog_approves_nothing_in_a_harness(box):
    sdk = ClaudeSdk(box)
    sdk.turn(
        "Plan it", Call("EnterPlanMode"), Call("ExitPlanMode", {"plan": "# Greeting\n\n1. Say hello\n2. Test it\n"})
    )
    sdk.close()
    assert pace.Project(box.project).plans() == ()


def test_claude_gets_the_plan_once_and_again_after_compaction(project):
    from pace.claude_agent_sdk import guarded

    def told(hook, **fields):
        answer = options.hooks[hook][0].hooks[0]({"hook_event_name": hook, "session_id": "one", **fields}, None, {})
        return "Find things" in str(asyncio.run(answer))

    project.new("Search", ["Index"], goal="Find things")
    options, read = guarded(Guard()), {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}
    assert told("UserPromptSubmit", prompt="Go")
    assert not any([told("UserPromptSubmit", prompt="Go on"), told("PostToolUse", **read), told("PreCompact")])
    assert told("PostToolUse", **read)
