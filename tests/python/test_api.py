import dataclasses
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

import pace
from pace import events

PLAN = "# Task Plan: Búsqueda\n\n### Phase 1: 索引\n- [x] Build it\n- **Status:** complete\n"


def write(path="app.py", session="one"):
    return events.BeforeTool(events.Write([events.FileWrite(path)]), session=session)


def start(project, check):
    project.new("Search", [pace.NewPhase("Index", verify=check)])
    project.approve()
    project.start()


def test_import_leaves_the_slow_modules_for_later():
    slow = {"typing", "dataclasses", "json", "enum", "pathlib", "re"}
    code = f"import sys, pace; print(sorted({slow} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-S", "-c", code], text=True) == "[]\n"


def test_every_public_name_can_be_imported_and_has_a_doc():
    code = "from pace import *; import pace; print([n for n in pace.__all__ if not globals()[n].__doc__])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert {"Project", "Judgement", "PaceError", "events"} <= set(dir(pace))
    assert not hasattr(pace, "nothing")


@pytest.mark.parametrize("text", [PLAN, PLAN.replace("\n", "\r\n"), "\ufeff" + PLAN])
def test_text_needs_no_project(text, root):
    plan = pace.parse_plan(text)
    assert (plan.title, plan.phases[0].title, plan.phases[0].tasks[0].line) == ("Búsqueda", "索引", 4)
    assert plan.phases[0].status is pace.Status.COMPLETE
    assert pace.check_text(text).verdict is pace.Verdict.COMPLETE
    assert not list(root.iterdir())


@pytest.mark.parametrize(
    ("text", "verdict"), [(PLAN, "complete"), (PLAN.replace("[x]", "[ ]"), "incomplete"), ("Notes", "no_phases")]
)
def test_a_judgement_is_true_only_when_complete(text, verdict, root):
    (root / "plan.md").write_text(text, encoding="utf-16")
    judgement = pace.check_complete(root / "plan.md")
    assert (f"{judgement.verdict}", bool(judgement)) == (verdict, verdict == "complete")


def test_results_are_frozen_values_with_paths_and_times(project, root):
    assert pace.resolve_plan_dir() is None
    plan = project.new("Search", "Index").plan
    assert pace.resolve_plan_dir() == root / ".planning" / plan
    project.fix("Typo")
    status = project.status()
    assert (status.root, [phase.title for phase in status.plan.phases]) == (root, ["Index"])
    assert abs(datetime.now(timezone.utc) - status.fix.lease.renewed) < timedelta(minutes=5)
    assert len({status, pickle.loads(pickle.dumps(status))}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        status.next = ""


@pytest.mark.parametrize(
    ("act", "kind", "says"),
    [
        (lambda project: pace.Project("absent"), pace.NotFoundError, "absent is not a directory"),
        (lambda project: pace.Project(plan="absent").status(), pace.NotFoundError, "absent"),
        (lambda project: project.check_complete("absent.md"), pace.NotFoundError, "absent.md"),
        (lambda project: project.close(), pace.RefusedError, "not complete"),
        (lambda project: project.fix(" "), pace.UsageError, "empty"),
        (lambda project: project.start(1), pace.UsageError, "expected a string"),
        (lambda project: project.ledger(-1), pace.UsageError, "-1"),
        (lambda project: project.fix("\ud800"), pace.UsageError, "cannot be read"),
        (lambda project: pace.parse_plan("a\0b"), pace.InvalidError, "not UTF-8 text"),
    ],
)
def test_errors_carry_a_cause_and_a_hint(project, act, kind, says):
    project.new("Search", ["Index"])
    with pytest.raises(kind) as caught:
        act(project)
    error = pickle.loads(pickle.dumps(caught.value))
    assert says in error.message
    assert error.hint and str(error) == f"{error.message}\nhint: {error.hint}"


def test_a_write_waits_for_a_plan_and_its_approval(project):
    refusal = project.handle(write())
    assert isinstance(refusal, events.Deny) and not refusal
    assert refusal.rule == "no-active-work"
    project.new("Search", [pace.NewPhase("Index", verify="true")], goal="Find things.")
    request = project.pending_approval()
    assert str(request) == f"Plan: Search ({request.file})\nGoal: Find things.\n  Phase 1: Index\n    check: true"
    project.approve(request)
    assert not project.pending_approval()
    pace.Project(session="one").start()
    assert isinstance(project.handle(write(Path("app.py"))), events.Pass)


def test_approval_covers_only_what_was_shown(project):
    project.new("Search", ["Index"])
    shown = project.pending_approval()
    project.add_phase("Drop the tables")
    project.approve(shown)
    assert [item.title for item in project.pending_approval().items] == ["Drop the tables"]


def test_a_prompt_that_says_yes_approves_nothing(project):
    project.new("Search", ["Index"])
    assert pace.Project(session="one").request_approval().waiting
    project.handle(events.Prompt("approve", session="one"))
    assert project.pending_approval()


def test_an_agent_cannot_approve_through_python_in_its_shell(project, monkeypatch):
    project.new("Search", ["Index"])
    project.handle(events.SessionStarted(session="one"))
    monkeypatch.setenv("PACE_SESSION", "one")
    with pytest.raises(pace.RefusedError, match="only a person"):
        pace.Project(session="other").approve()


def test_a_payload_with_no_directory_is_about_the_project(project, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "app.py"}}
    for form in (payload, json.dumps(payload), json.dumps(payload).encode()):
        assert json.loads(project.hook(form))["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "could not check" in project.hook(b"\xff")


def test_a_failed_check_is_a_result_and_its_output_is_passed_on(project):
    start(project, "echo broken; false")
    output = bytearray()
    completion = project.done(on_output=output.extend)
    assert not completion
    assert (output, completion.checks[0].exit) == (b"broken\n", 1)
    assert completion.checks[0].log.read_text() == "broken\n"


def test_other_threads_run_during_a_check_and_can_end_it(project):
    start(project, "sleep 600")
    cancel = threading.Event()
    threading.Timer(0.2, cancel.set).start()
    with pytest.raises(pace.RefusedError, match="interrupted"):
        project.done(cancel=cancel)
    assert project.status().plan.phases[0].status is pace.Status.IN_PROGRESS


def test_an_exception_from_the_output_callback_ends_the_check(project):
    start(project, "echo going; sleep 600")
    with pytest.raises(ZeroDivisionError):
        project.done(on_output=lambda _: 1 / 0)


def test_ctrl_c_ends_the_check_and_raises(project, tmp_path):
    mark = tmp_path / "pid"
    start(project, f"echo $$ > {mark}.new; mv {mark}.new {mark}; sleep 600")
    code = "import pace, signal; signal.signal(signal.SIGINT, signal.default_int_handler); pace.Project().done()"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as python:
        while not mark.exists():
            assert python.poll() is None
            time.sleep(0.02)
        python.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in python.communicate(timeout=60)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(int(mark.read_text()), 0)


def test_threads_share_a_project(project):
    project.new("Search", ["Index"])
    with ThreadPoolExecutor(8) as pool:
        ticks = list(pool.map(lambda n: project.ledger_append("note", f"Note {n}").tick, range(40)))
    assert len(set(ticks)) == 40


def test_a_ledger_event_goes_under_the_name_in_the_environment(project, monkeypatch):
    project.new("Search", ["Index"])
    assert project.ledger_append("note", "One").agent == "main"
    monkeypatch.setenv("PACE_AGENT", "ann")
    assert pace.Project().ledger_append("note", "Two").agent == "ann"


def test_a_claim_shows_in_the_roster_and_the_report(project):
    project.new("Search <b>", ["Index"])
    project.approve()
    assert project.claim("ann").claimed.title == "Index"
    assert [(holding.holder, holding.phase, holding.live) for holding in project.roster()] == [("ann", "1", True)]
    assert "| 1: Index | **in progress** |  | none | ann |" in project.render_report()
    assert "<h1>Search &lt;b&gt;</h1>" in project.render_report(pace.models.ReportFormat.HTML)
