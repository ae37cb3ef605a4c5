"""Ways in which a host goes quiet, or calls twice."""

from codex import Codex
from copilot import Copilot
from model import Shell, Write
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
