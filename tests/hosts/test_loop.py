"""`pace loop`, `/pace:loop` and `/pace:goal` with the real Claude Code."""

import json
import re

from model import Call, Script, Shell, Write

NAMES = ["one", "two", "three"]


def plan(claude, box):
    claude.install()
    phases = (
        f"### Phase {number}: Write {name}\n- **Status:** pending\n- **Verify:** `test -f {name}.txt`\n"
        for number, name in enumerate(NAMES, 1)
    )
    box.write(".planning/count/task_plan.md", "# Task Plan: Count\n\n" + "\n".join(phases))
    box.output("script", "--quiet", "--return", "--command", "pace approve --yes", "/dev/null")


class OnePhaseEach(Script):
    """A model that does the phase that its prompt names, and then will do no more."""

    def next(self, request):
        if all(message["role"] != "assistant" for message in request):
            number = int(re.search(r"Phase (\d) is yours", json.dumps(request))[1])
            self.steps[len(self.requests) :] = [
                Write(f"{NAMES[number - 1]}.txt", "x\n"),
                Shell("pace done"),
            ]
        elif len(self.steps) == len(self.requests):
            self.steps.append("That is enough.")
        return super().next(request)


def loop(claude, box, script):
    claude.script = script
    done = box.run(
        "pace",
        "loop",
        "--json",
        "--",
        claude.program,
        "-p",
        "--permission-mode",
        "acceptEdits",
    )
    return done.returncode, json.loads(done.stdout)


def openings(script):
    """The requests that began a conversation, in which the model has said nothing yet."""
    return ["\n".join(request) for request in script.requests if "assistant" not in request]


def test_a_loop_takes_claude_through_three_phases(claude, box):
    plan(claude, box)
    code, summary = loop(claude, box, OnePhaseEach())
    assert (code, summary["halt"], summary["rounds"]) == (0, "complete", 3)
    assert [phase["evidence"] for phase in summary["judgement"]["phases"]] == ["fresh"] * 3
    assert len(openings(claude.script)) == 3
    assert any('phase 2 "Write two" is pending' in text for sent in claude.script.requests for text in sent)


def test_a_loop_stops_by_itself_when_the_model_does_nothing(claude, box):
    plan(claude, box)
    code, summary = loop(claude, box, Script())
    assert (code, summary["halt"], summary["rounds"]) == (4, "stalled", 2)
    assert len(openings(claude.script)) == 2


def test_the_loop_command_hands_its_tick_to_the_hosts_own_loop(claude, box):
    plan(claude, box)
    tick = box.output("pace", "loop", "--tick")
    script = claude.turn(
        "/pace:loop 5m",
        invoke := Call("Skill", {"skill": "loop", "args": f"5m {tick}"}),
    )
    assert tick.strip() in script.opening()
    assert "CronCreate" in script.answer_to(invoke)


def test_the_goal_command_gives_a_condition_that_only_the_person_can_set(claude, box):
    plan(claude, box)
    script = claude.turn(
        "/pace:goal The docs build.",
        invoke := Call("Skill", {"skill": "goal", "args": "x"}),
    )
    assert "ALL PHASES COMPLETE" in script.opening() and "The docs build." in script.opening()
    assert "cannot be invoked" in script.answer_to(invoke)
