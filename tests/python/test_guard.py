"""The piece that the integrations share."""

import ast
import asyncio
import json
import os
import re

import pytest

import pace
from pace import events
from pace.harness import Guard, deletes, edits, patches, writes

PATCH = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-a\n+b\n"
TOOLS = {
    "put": writes("file"),
    "swap": edits(old="a", new="b"),
    "drop": deletes(),
    "apply": patches(),
    "build": events.Shell("make > build.log"),
    "save_note": events.Other(),
}


def refusal(guard, name, **arguments):
    with guard.tool_call(name, arguments) as call:
        return call.refusal


def tool(guard, name):
    return next(tool for tool in guard.agent_tools if tool.name == f"pace_{name}")


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("put", {"file": "app.py"}, "no-active-work"),
        ("swap", {"path": "app.py", "a": "x", "b": "y"}, "no-active-work"),
        ("drop", {"path": "app.py"}, "no-active-work"),
        ("apply", {"patch": PATCH}, "no-active-work"),
        ("build", {}, "no-active-work"),
        ("put", {"file": ".pace/config.toml"}, "protected"),
        ("save_note", {"path": "app.py"}, None),
        # Tools that the harness did not describe.
        ("write_file", {"file_path": "app.py", "content": ""}, "no-active-work"),
        ("bash", {"command": "echo > app.py"}, "no-active-work"),
        ("read_file", {"path": "app.py"}, None),
        # A call that cannot be read must not slip through.
        ("put", {"path": "app.py"}, "without 'file'"),
        ("put", {"file": ["app.py"]}, "cannot be checked"),
        ("put", {"file": "\udc80.py"}, "cannot be checked"),
        ("apply", {"patch": None}, "cannot be checked"),
    ],
)
def test_what_is_refused_with_no_plan(project, root, name, arguments, says):
    (root / "app.py").touch()
    reason = refusal(Guard(tools=TOOLS), name, **arguments)
    assert says in reason if says else reason is None


def test_a_guard_needs_a_project():
    with pytest.raises(pace.NotFoundError, match="pace init"):
        Guard()


def test_when_pace_fails_the_agent_goes_on_and_the_person_is_told(project, root, caplog):
    guard = Guard(tools=TOOLS)
    (root / ".pace/config.toml").write_text("verify = [")
    assert refusal(guard, "put", file="app.py") is None
    assert "could not check this step" in caplog.text


@pytest.mark.parametrize("answer", [False, None, "y", "yes", 1])
def test_nothing_but_true_is_a_yes(project, answer):
    project.new("Search", ["Index"])
    assert "did not approve" in tool(Guard(approve=lambda request: answer), "approve").run()
    assert project.pending_approval()


def test_with_no_callback_the_person_approves_in_a_terminal(project):
    project.new("Search", ["Index"])
    assert "their own terminal" in tool(Guard(), "approve").run()
    assert project.pending_approval()


def test_an_async_person_can_be_asked_from_a_sync_run(project):
    async def agree(request):
        return True

    project.new("Search", ["Index"])
    approve = tool(Guard(approve=agree), "approve")
    assert approve.run().startswith("Approved 1 item.")
    assert approve.run().startswith("Nothing waits")


def test_the_agents_tools_take_only_their_own_arguments(project):
    project.new("Search", ["Index"])
    guard = Guard()
    assert "no argument `command`" in tool(guard, "status").run(command="approve")
    assert "no argument `run`" in tool(guard, "check_complete").run(run=True)
    assert "missing field `title`" in tool(guard, "fix").run()
    assert json.loads(tool(guard, "status").run())["plan"]["title"] == "Search"
    assert project.pending_approval()


def test_cancelling_a_tool_ends_its_check(project, tmp_path):
    async def cancel_once_running():
        done = asyncio.create_task(tool(Guard(), "done").arun(id="1"))
        while not mark.exists():
            assert not done.done(), done.result()
            await asyncio.sleep(0.02)
        done.cancel()

    mark = tmp_path / "pid"
    project.new("Search", [pace.NewPhase("Index", verify=f"echo $$ > {mark}.new; mv {mark}.new {mark}; sleep 600")])
    project.approve()
    project.start()
    asyncio.run(cancel_once_running())
    with pytest.raises(ProcessLookupError):
        os.kill(int(mark.read_text()), 0)


def test_a_warning_reaches_the_model_whatever_the_tool_returns(project):
    project.new("Search", [pace.NewPhase("Index", files=["src/**"])])
    project.approve()
    for result in ("Wrote it.", {"wrote": True}):
        guard = Guard(tools=TOOLS)
        tool(guard, "start").run(id="1")
        with guard.tool_call("put", {"file": "elsewhere.py"}) as call:
            call.result = result
        assert "outside-scope" in (call.result if isinstance(result, str) else guard.instructions)
        guard.close()


def test_a_closed_guard_lets_the_next_take_up_its_work(project):
    project.new("Search", ["Index"])
    project.approve()
    first, second = Guard(tools=TOOLS), Guard(tools=TOOLS)
    tool(first, "start").run()
    second.begin("Carry on")
    assert "Another session" in second.project.status().next
    first.close()
    assert second.project.status().next.startswith("Work on phase 1")


def test_every_hint_names_a_tool_that_the_model_has_with_arguments_that_it_takes(project, root):
    guard = Guard(tools=TOOLS)
    said = [guard.open(), refusal(guard, "put", file="app.py"), tool(guard, "done").run()]
    said += [tool(guard, "new").run(title="Greet", phases=[{"title": "Say hello", "tasks": ["Print it"]}])]
    said += [refusal(guard, "put", file="app.py")]
    for name in ("planning", "scope", "recovery", "decisions", "sizing"):
        said.append(json.loads(tool(guard, "doctrine").run(name=name))["text"])
    text = "\n".join(said).replace('\\"', '"')
    assert "`pace " not in text and "&&" not in text, text
    calls = [ast.parse(call).body[0].value for call in re.findall(r"`(pace_\w+\([^`]*)`", text)]
    assert len(calls) > 20
    for call in calls:
        takes = tool(guard, call.func.id.removeprefix("pace_")).parameters["properties"]
        assert {keyword.arg for keyword in call.keywords} <= takes.keys(), ast.unparse(call)
