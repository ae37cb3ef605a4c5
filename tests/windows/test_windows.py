"""What a Windows user meets: drive letters, backslashes, letter case, CRLF and `cmd`."""

import json

from wine import refusing_rule


def test_a_plan_from_refusal_to_complete(project):
    assert refusing_rule(project.edit("src/app.txt", "good\n")) == "no-active-work"

    project.run("new", "Feature", "--goal", "Make it good.", "--phase", "One")
    [plan] = project.dir.glob(".planning/*/task_plan.md")
    project.write(plan, plan.read_text().replace("- **Status:**", "- **Files:** `src/**/*.txt`\n- **Status:**"))
    project.write(".pace/config.toml", (project.dir / ".pace/config.toml").read_text())
    dialog = project.run("approve")
    assert dialog["permissionDecision"] == "ask" and "One" in dialog["permissionDecisionReason"]
    project.run("start", "1")

    edit = project.edit("src/app.txt", "still bad\n")
    assert refusing_rule(edit) is None and "outside-scope" not in str(edit)
    assert "outside-scope" in str(project.edit("lib/other.txt", "x\n"))
    assert project.stop().startswith("[pace: unfinished]")

    assert "exited with code 1" in project.run("done", "1", code=1)["output"]
    project.pace("check-complete", code=1)
    project.edit("src/app.txt", "good\n")
    project.run("done", "1")
    assert project.stop() is None
    assert project.pace("check-complete").startswith("ALL PHASES COMPLETE (1/1)")
    assert plan.read_bytes().count(b"\n") == plan.read_bytes().count(b"\r\n")

    # Git takes LF and CRLF for the same here, so the evidence does too.
    (project.dir / "src/app.txt").write_bytes(b"good\n")
    project.pace("check-complete")
    project.write("src/app.txt", "good, and changed\n")
    project.pace("check-complete", code=1)


def test_each_spelling_of_a_path_meets_the_same_rule(project):
    root, slashed = project.root, project.root.replace("\\", "/")
    rules = {
        rf"{root}\src\new.txt": "no-active-work",
        f"{slashed}/src/app.txt": "no-active-work",
        f"/c{slashed[1:]}/src/app.txt": "no-active-work",
        rf"\\?\{root}\src\app.txt": "no-active-work",
        rf"{root.lower()}\SRC\app.txt": "no-active-work",
        r"build\..\src\app.txt": "no-active-work",
        rf"{root}\.PACE\Config.toml": "protected",
        rf"{root}\.pace\disabled": "protected",
        rf"{root}\build\out.txt": None,
        rf"{root}\.pace\spec.md": None,
        r"C:\elsewhere\a.txt": None,
    }
    assert {path: refusing_rule(project.tool("Write", file_path=path, content="x")) for path in rules} == rules


def test_shell_writes_are_seen_in_git_bash_and_powershell(project):
    root, bash_root = project.root, "/c" + project.root[2:].replace("\\", "/")
    rules = {
        ("Bash", "echo x > src/app.txt"): "no-active-work",
        ("Bash", rf"echo x > '{root}\src\app.txt'"): "no-active-work",
        ("Bash", f"cd '{bash_root}/src' && rm *.txt"): "no-active-work",
        ("Bash", "rm .p*/config.toml"): "protected",
        ("Bash", "ls > /dev/null 2> /tmp/errors"): None,
        ("PowerShell", r"Set-Content src\app.txt x"): "no-active-work",
        ("PowerShell", r"Remove-Item .pace\config.toml"): "protected",
        ("PowerShell", r"Set-Content build\out.txt x"): None,
        ("PowerShell", r"echo x > build\out.txt"): None,
        ("PowerShell", r"echo x > .pace\disabled"): "protected",
        ("PowerShell", "Get-ChildItem 2>$null"): None,
    }
    assert {call: refusing_rule(project.tool(call[0], command=call[1])) for call in rules} == rules


def test_a_check_is_ended_at_its_time_limit(project):
    project.pace("settings", "verify_timeout", "1")
    project.pace("settings", "verify", "for /l %n in (1,0,2) do @rem")
    project.run("fix", "Typo")
    assert "time limit" in project.run("done", code=1)["output"]


def test_the_installed_hook_runs_and_uninstalls(project):
    project.pace("init", "--host", "claude")
    [settings] = project.dir.glob(".claude/settings*.json")
    assert "PreToolUse" in json.loads(settings.read_text())["hooks"]
    project.pace("doctor")
    project.pace("uninstall")
    assert not settings.exists()


def test_decisions_come_back_for_a_file(project):
    project.pace("decide", "plain", "Keep it plain", "--reasoning", "Old tools read it", "--paths", "src/*.txt")
    project.run("fix", "Typo")
    assert "Keep it plain" in str(project.edit("src/app.txt", "good\n"))
