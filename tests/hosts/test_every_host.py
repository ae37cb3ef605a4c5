"""One piece of work, from refusal to proof, on each host."""

import json

import pytest

from claude import Claude
from codex import Codex
from copilot import Copilot
from cursor import Cursor
from gemini import Gemini
from model import Shell, Write

CHECK = "grep -q hello greeting.txt"


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot, Cursor], ids=lambda host: host.name)
def test_work_goes_from_refusal_to_proof(host, start, box):
    agent = start(host)
    agent.install()
    box.output("pace", "settings", "verify", CHECK)
    assert box.run("git", "grep", "--untracked", "pace hook").stdout == "", "git would commit the hooks"
    greeting = box.project / "greeting.txt"

    script = agent.turn(
        "Add a greeting",
        unplanned := Write("greeting.txt", "hello\n"),
        by_shell := Shell("echo hello > greeting.txt"),
        Shell("pace new Greeting --goal 'Visitors are greeted' --phase 'Write the greeting'"),
        Shell("pace start"),
        unapproved := Write("greeting.txt", "hello\n"),
        "The plan is ready.",
    )
    assert "no-active-work" in script.answer_to(unplanned)
    assert "no-active-work" in script.answer_to(by_shell)
    assert "pace approve" in script.answer_to(unapproved)
    assert not greeting.exists()

    agent.get_approval()

    script = agent.turn(
        "Carry on",
        Shell("pace start"),
        Write("greeting.txt", "helo\n"),
        too_soon := "It is finished.",
        failing := Shell("pace done 1"),
        status := Shell("pace check-complete"),
        Shell("echo hello > greeting.txt"),
        Shell("pace done 1"),
        finished := "Now it is finished.",
    )
    assert "pace: unfinished" in script.answer_to(too_soon)
    assert CHECK in script.answer_to(failing)
    assert "Task in progress (0/1" in script.answer_to(status)
    assert script.answer_to(finished) == "" and len(script.requests) == len(script.steps)
    assert greeting.read_text() == "hello\n"
    assert box.output("pace", "check-complete").startswith("ALL PHASES COMPLETE (1/1)")

    findings = json.loads(box.output("pace", "doctor", "--json"))
    health = {finding["check"]: finding["health"] for finding in findings if finding["subject"] == host.name}
    assert set(health.values()) == {"good"} and "last event" in health, findings
