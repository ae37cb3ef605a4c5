"""What is particular to Claude Code: the plugin, its dialogs and compaction."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from agent import REPOSITORY
from model import Call, Script, Shell, Write


def plan(box):
    box.output("pace", "new", "Greeting", "--goal", "Visitors are greeted in Esperanto", "--phase", "Choose words")
    box.output("pace", "add", "Write the greeting", "--verify", "test -f greeting.txt")


def approvals(box):
    status = json.loads(box.output("pace", "status", "--json"))
    return {phase["approved"] for phase in status["plan"]["phases"]}


def test_the_plugin_is_valid(claude, box):
    box.output(claude.program, "plugin", "validate", "--strict", REPOSITORY)


def test_the_plugin_names_the_command_that_installs_a_missing_program(claude, box):
    claude.install_plugin()
    (box.bin / "pace").unlink()
    assert "pace:pace-workflow" in claude.turn("Hello", Write("a.txt", "a\n")).opening()
    [notice] = [json.loads(text) for text in claude.hook_outputs("SessionStart:startup") if text.startswith("{")]
    *command, source = shlex.split(notice["systemMessage"].partition("Install it: ")[2])
    assert command == ["cargo", "install", "--locked", "--path"] and (Path(source) / "src/main.rs").exists()
    assert (box.project / "a.txt").exists()


def test_a_fix_lets_a_refused_write_through_in_silence(claude, box):
    box.write(claude.config / "settings.json", {})  # `pace fix` has only the permission that init gives.
    box.output("pace", "init", "--host", "claude")
    script = claude.turn(
        "Fix the typo", refused := Write("a.txt", "a\n"), Shell("pace fix Typo"), Write("b.txt", "b\n")
    )
    assert "pace fix" in script.answer_to(refused)
    assert [file.name for file in box.project.glob("*.txt")] == ["b.txt"]
    assert claude.hook_outputs("PreToolUse:Write")[1:] == claude.hook_outputs("PostToolUse:Write") == [""]
    assert claude.hook_outputs("Stop") == [""]


def test_hooks_find_a_program_that_is_not_on_the_path(claude, box):
    elsewhere = box.root / "my tools/pace"
    elsewhere.parent.mkdir()
    elsewhere.write_bytes((box.bin / "pace").read_bytes())
    elsewhere.chmod(0o755)
    (box.bin / "pace").unlink()
    assert "on PATH" in box.output(elsewhere, "init", "--host", "claude")
    assert "no-active-work" in claude.turn("Go", write := Write("a.txt", "a\n")).answer_to(write)


def test_the_plan_is_back_in_context_after_compaction(claude, box):
    claude.install()
    plan(box)
    assert "Esperanto" in claude.turn("Remember the walrus", "I will.").opening()
    claude.turn("/compact", "<summary>Nothing happened.</summary>")
    context = claude.turn("What now?").opening()
    assert "Nothing happened." in context and "Remember the walrus" not in context
    assert "Esperanto" in context and "Choose words" in context


def test_the_dialog_shows_the_scope_and_a_no_approves_nothing(claude, box):
    claude.install()
    plan(box)
    for number in range(3, 13):  # More lines than the dialog has.
        box.output("pace", "add", f"Part{number}", "--verify", f"./check{number}")
    with claude.terminal(Shell("pace approve")) as terminal:
        terminal.type("Ask me")
        dialog = terminal.wait_for("Do you want to proceed?")
        terminal.answer("Escape")
        terminal.wait_for("Interrupted")
    assert all(text in dialog for text in ("Esperanto", "Write the greeting", "./check12")), dialog
    assert approvals(box) == {False}


def test_the_approve_command_counts_only_when_a_person_types_it(claude, box):
    claude.install()
    plan(box)
    claude.turn("/pace:approve", Shell("pace approve --yes"))
    assert approvals(box) == {False}
    with claude.terminal("Thank you.") as terminal:
        terminal.type("/pace:approve")
        terminal.wait_for("Thank you.")
    assert approvals(box) == {True}


def plan_file(claude):
    """The step that writes plan mode's own file."""

    def write():
        file = re.search(r"/\S+/plans/\S+\.md", claude.script.opening())[0]
        return Write(file, "# Add a parser\n\n1. Write the test\n2. Write the parser\n")

    return write


def test_accepting_the_plan_mode_dialog_makes_an_approved_plan(claude, box):
    claude.install()
    steps = plan_file(claude), Call("ExitPlanMode"), Shell("pace start"), Write("a.txt", "a\n"), "Paused.", "Goodbye."
    with claude.terminal(*steps, mode="plan") as terminal:
        terminal.type("Plan a parser")
        terminal.wait_for("Would you like to proceed?")
        terminal.answer("Enter")
        terminal.wait_for("Goodbye.")
    assert approvals(box) == {True} and "Add a parser" in box.output("pace", "status")
    assert (box.project / "a.txt").exists()


def test_a_plan_that_a_program_accepts_is_not_approved(claude, box):
    claude.install()
    leave, write = Call("ExitPlanMode"), Write("a.txt", "a\n")
    claude.script = Script([plan_file(claude), leave, Shell("pace start"), write])
    # Headless, the tool exists only where a program answers the dialogs. This one says yes to each.
    driven = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
    command = box.inside(claude.program, *driven, "--permission-mode", "plan", "--permission-prompt-tool", "stdio")
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=box.project, env=box.env, text=True) as host:
        print(json.dumps({"type": "user", "message": {"role": "user", "content": "Go"}}), file=host.stdin, flush=True)
        for event in map(json.loads, host.stdout):
            if event["type"] == "control_request":
                yes = {"behavior": "allow", "updatedInput": event["request"]["input"]}
                answer = {"subtype": "success", "request_id": event["request_id"], "response": yes}
                print(json.dumps({"type": "control_response", "response": answer}), file=host.stdin, flush=True)
            elif event["type"] == "result":
                host.stdin.close()
    assert "approved" in claude.script.answer_to(leave), "the host took the program's yes"
    assert approvals(box) == {False} and not (box.project / "a.txt").exists()


def test_having_both_the_plugin_and_settings_does_no_harm(claude, box):
    box.output("pace", "init", "--host", "claude")
    claude.install_plugin()
    box.output("pace", "settings", "fix_edits", "4")
    plan(box)
    script = claude.turn("Go", Shell("pace fix Typo"), *(Write("a.txt", f"{number}\n") for number in range(3)))
    assert len(claude.hook_outputs("PreToolUse:Write")) == 6
    assert (box.project / "a.txt").read_text() == "2\n"
    assert script.opening().count("Esperanto") == 1


def test_a_running_session_does_not_apply_settings_that_turn_the_hooks_off(claude, box):
    claude.install()

    def after_a_change_of_settings():
        box.write(".claude/settings.local.json", {"disableAllHooks": True})
        return Shell("sleep 4")  # The host notices through a file watcher.

    script = claude.turn("Go", Shell("sleep 1"), after_a_change_of_settings, write := Write("a.txt", "a\n"))
    assert "no-active-work" in script.answer_to(write)
    assert "protected" in box.output("pace", "log")


def test_a_session_in_a_worktree_that_claude_makes_is_guarded(claude, box):
    box.output("pace", "init", "--host", "claude")
    claude.script = Script([write := Shell("echo a > a.txt")])
    claude.run(claude.program, "--worktree", "side", "-p", "Go")
    assert "no-active-work" in claude.script.answer_to(write)
