"""A project on Wine's drive C, and an agent that puts each step to the hook as Claude Code does."""

import json
import os
import subprocess
from itertools import count
from pathlib import Path

CHECK = r'find "good" src\app.txt'


class Wine:
    def __init__(self, home):
        (home / "prefix").mkdir()
        self.drive = home / "prefix/drive_c"
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(home / "prefix"),
            "WINEDEBUG": "-all",
            # Otherwise Wine offers to download its .NET and its browser.
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
        }


class Project:
    def __init__(self, wine, name):
        self.env = wine.env
        self.dir: Path = wine.drive / name
        self.root = "C:\\" + name.replace("/", "\\")
        self.calls = count()
        self.held = False
        self.write("src/app.txt", "bad\n")
        self.write(".gitignore", "build/\n")
        self.git("init", "-q")
        self.git("config", "core.autocrlf", "true")
        self.pace("init", "--verify", CHECK)
        self.event("SessionStart", source="startup")
        self.prompt()

    def git(self, *arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=self.dir, env=self.env, check=True, capture_output=True)

    def write(self, path, text):
        """Saves a file with CRLF."""
        (self.dir / path).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / path).write_text(text, encoding="utf-8", newline="\r\n")

    def pace(self, *arguments, code=0, stdin="", **variables):
        ran = subprocess.run(
            ["wine", "pace", *arguments],
            cwd=self.dir,
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert ran.returncode == code, ran
        return ran.stdout + ran.stderr

    def event(self, name, **fields):
        """All that the hook answers, as one flat object."""
        transcript = rf"C:\users\dev\{next(self.calls)}.jsonl"
        payload = {"hook_event_name": name, "session_id": "a", "cwd": self.root, "transcript_path": transcript}
        said = self.pace("hook", stdin=json.dumps(payload | fields) + "\r\n", CLAUDE_CODE_SESSION_ATTENDED="1")
        assert "could not check" not in said
        reply = json.loads(said or "{}")
        return reply | reply.get("hookSpecificOutput", {})

    def prompt(self):
        self.held = False
        return self.event("UserPromptSubmit", prompt="Get to work.")

    def stop(self):
        """Why the stop was held, if it was."""
        reason = self.event("Stop", stop_hook_active=self.held, background_tasks=[]).get("reason")
        self.held = bool(reason)
        return reason

    def tool(self, name, act=lambda: None, **arguments):
        """Calls a tool, which `act` carries out unless pace refuses. The person accepts any dialog."""
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": f"call-{next(self.calls)}"}
        before = self.event("PreToolUse", **call)
        if before.get("permissionDecision") == "deny":
            return before
        output = act()
        return self.event("PostToolUse", **call, tool_response=arguments) | before | {"output": output}

    def edit(self, path, text):
        spelled = self.root + "\\" + path.replace("/", "\\")
        return self.tool("Write", lambda: self.write(path, text), file_path=spelled, content=text)

    def run(self, *arguments, code=0):
        """The agent runs pace in its shell."""

        def act():
            return self.pace(*arguments, code=code, CLAUDECODE="1", CLAUDE_CODE_SESSION_ID="a")

        return self.tool("Bash", act, command=subprocess.list2cmdline(["pace", *arguments]))


def refusing_rule(answer):
    if answer.get("permissionDecision") != "deny":
        return None
    return answer["permissionDecisionReason"].removeprefix("[pace: ").partition("]")[0]
