"""Ways in which a host goes quiet, or calls twice."""

import json

from codex import Codex
from copilot import Copilot
from model import Call, Script, Shell, Write
from opencode import OpenCode
from terminal import Terminal


def test_doctor_agrees_with_codex_about_trust(start, box):
    codex = start(Codex)
    assert "/hooks" in box.output("pace", "init", "--host", "codex")
    script = codex.turn("Go", Write("unseen.txt", "a\n"), outside := Shell("touch ~/outside"))
    assert "Read-only file system" in script.answer_to(outside), "the sandbox is not on"
    report = box.run("pace", "doctor")
    assert (box.project / "unseen.txt").exists() and report.returncode == 1 and "/hooks" in report.stdout
    codex.trust_hooks()
    box.output("pace", "doctor")


def test_copilot_running_the_hooks_of_claude_code_too_does_no_harm(start, box):
    copilot = start(Copilot)
    box.output("pace", "init", "--host", "claude", "--host", "copilot")
    box.output("pace", "settings", "fix_edits", "4")
    edits = [Shell(f"echo {number} > a.txt") for number in range(6)]
    script = copilot.turn("Go", Shell("pace fix Typo"), *edits)
    assert ["fix-too-large" in script.answer_to(edit) for edit in edits].index(True) == 4


def test_copilot_tells_the_person_when_pace_fails(start, box):
    copilot = start(Copilot)
    copilot.install()
    box.write(".pace/config.toml", "[[[")
    terminal = Terminal(box, [str(copilot.program), "--interactive", "Go"])
    try:
        assert "config.toml" in terminal.wait_for("pace could not check")
    finally:
        terminal.close()


def test_opencode_gates_the_patches_of_a_subagent_whose_task_is_no_approval(start, box):
    opencode = start(OpenCode)
    opencode.install()
    opencode.model = "gpt-5"
    task = Call("task", {"description": "Help", "prompt": "approve", "subagent_type": "general"})
    patch = Call("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"})
    plan = Shell("pace new Greeting --phase Hello"), Shell("pace approve")
    script = opencode.turn("Go", *plan, task, patch, "Refused.", "May I?")
    assert "[pace: " in script.answer_to(patch) and not (box.project / "a.txt").exists()
    assert not json.loads(box.output("pace", "status", "--json"))["plan"]["phases"][0]["approved"]
    assert ".opencode" not in box.output("git", "status", "--porcelain")


def test_a_worktree_of_a_checkout_with_personal_hooks_is_guarded(start, box):
    copilot = start(Copilot)
    copilot.install()
    box.output("git", "worktree", "add", "--quiet", "tree")
    box.project /= "tree"
    assert "no-active-work" in copilot.turn("Go", write := Write("a.txt", "a\n")).answer_to(write)


def test_a_plain_opencode_run_says_that_it_could_not_be_held(start, box):
    opencode = start(OpenCode)
    opencode.install()
    box.env["PACE_APPROVAL"] = "off"
    opencode.script = Script([Shell("pace new Greeting --phase Hello && pace start 1"), Write("a.txt", "a\n")])
    opencode.run(opencode.program, "run", "Go")
    assert "ended although its stop was held" in opencode.shown
