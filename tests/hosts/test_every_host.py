"""What holds on each host: one piece of work from refusal to proof, and a set-up that a team commits."""

import json
import re
import shutil

import pytest

from claude import Claude
from codex import Codex
from copilot import Copilot
from cursor import Cursor
from gemini import Gemini
from model import Shell, Write
from opencode import OpenCode
from pi import Pi
from vscode import VsCode

HOSTS = [Claude, Codex, Gemini, Copilot, Pi, OpenCode, Cursor, VsCode]
CHECK = "grep -q hello greeting.txt"


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_work_goes_from_refusal_to_proof(host, start, box):
    agent = start(host)
    agent.install()
    box.output("pace", "settings", "verify", CHECK)
    assert box.run("git", "grep", "--untracked", "-e", "pace hook", "-e", "const PACE").stdout == "", (
        "git would commit the hooks"
    )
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


def is_told_to_install(agent, script):
    # Gemini CLI also lists each new hook's command, where a quote follows these words.
    return re.search(r'uv\s+tool\s+install\s+pace-py(?!"}\')', agent.shown + script.opening())


def fresh_clone(box, *hosts):
    """Leaves the project as a teammate gets it, after someone else set pace up for `hosts`."""
    box.output("pace", "init", "--shared", "--host", ",".join(hosts))
    box.commit(box.project)
    origin = shutil.copytree(box.project, box.root / "origin")
    shutil.rmtree(box.project)
    box.project.mkdir()
    box.output("git", "clone", "--quiet", origin, ".")


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_a_fresh_clone_is_guarded_with_no_init(host, start, box):
    agent = start(host)
    fresh_clone(box, "all")
    agent.trust_hooks()
    script = agent.turn("Add a greeting", write := Write("greeting.txt", "hello\n"))
    assert "no-active-work" in script.answer_to(write)
    assert not is_told_to_install(agent, script)
    assert box.output("git", "status", "--porcelain") == ""


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_a_teammate_without_pace_goes_on_and_is_told_how_to_get_it(host, start, box):
    agent = start(host)
    fresh_clone(box, "all")
    agent.trust_hooks()
    (box.bin / "pace").unlink()
    script = agent.turn("Add a greeting", Write("greeting.txt", "hello\n"), Shell("echo bye > farewell.txt"))
    assert len(list(box.project.glob("*.txt"))) == 2
    assert is_told_to_install(agent, script)
    # As dash and bash say it. A host may warn of other things that it has not found.
    assert not re.search(r"pace: (command )?not found", agent.shown)
