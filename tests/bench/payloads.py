"""Each host's hook payloads. No two are alike, since pace drops a payload that it has just seen."""

import itertools
import json
from dataclasses import dataclass
from typing import Any

from projects import PACE, Project
from timing import Job

Fields = dict[str, Any]
HOSTS = ("claude", "codex", "cursor", "gemini", "copilot")
SOURCE = '    let total = lines.iter().map(|line| line.cents("net")).sum::<i64>();\n'
FILE = SOURCE * 120
OUTPUT = "test billing::totals::rounds_half_to_even ... ok\n" * 40

_serial = itertools.count(1)
_COMMON = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
_RENAMED = {
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop", "sessionEnd"),
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"),
}


@dataclass(frozen=True)
class Call:
    """A tool call, as the events before and after it describe it."""

    before: Fields
    after: Fields


@dataclass(frozen=True)
class Agent:
    """One session of a host."""

    project: Project
    host: str
    session: str

    def event(self, event: str, fields: Fields, name: str = "", expect: str = "") -> Job:
        """The hook's process for an event, which is named as Claude Code names it."""
        event = dict(zip(_COMMON, _RENAMED.get(self.host, _COMMON), strict=True)).get(event, event)
        payload = {"session_id": self.session, "hook_event_name": event} | self._envelope() | fields
        return Job(self.project.root, [PACE, "hook"], self.project.env, name, json.dumps(payload), expect)

    def stop(self, repeated: bool = False) -> Fields:
        if self.host == "cursor":
            return {"status": "completed", "loop_count": int(repeated)}
        if self.host == "copilot":
            return {"stop_hook_active": repeated, "stop_reason": "end_turn"}
        return {"stop_hook_active": repeated, "last_assistant_message": "That is in place. " * 20}

    def read(self, path: str) -> Call:
        path = str(self.project.root / path)
        if self.host == "codex":
            return self._call("Bash", {"command": f"sed -n 1,120p {path}"}, FILE)
        tool = "read_file" if self.host == "gemini" else "Read"
        return self._call(tool, {"path" if self.host == "copilot" else "file_path": path}, FILE)

    def edit(self, path: str, new: str = SOURCE * 6) -> Call:
        path, old = str(self.project.root / path), SOURCE * 3
        match self.host:
            case "codex":
                lines = "".join(f"+{line}" for line in new.splitlines(keepends=True))
                patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{SOURCE}{lines}*** End Patch\n"
                return self._call("apply_patch", {"command": patch}, "Success.")
            case "cursor":
                return self._call("Write", {"file_path": path, "content": FILE + new}, "Written.")
            case "copilot":
                return self._call("Edit", {"path": path, "old_str": old, "new_str": new}, "Updated.")
            case _:
                tool = "replace" if self.host == "gemini" else "Edit"
                return self._call(tool, {"file_path": path, "old_string": old, "new_string": new}, FILE)

    def shell(self, command: str) -> Call:
        tool = {"cursor": "Shell", "gemini": "run_shell_command"}.get(self.host, "Bash")
        return self._call(tool, {"command": command}, OUTPUT)

    def _call(self, tool: str, arguments: Fields, output: str) -> Call:
        before: Fields = {"tool_name": tool, "tool_input": arguments}
        if self.host not in ("gemini", "copilot"):
            before["tool_use_id"] = f"call_{next(_serial):024}"
        results: dict[str, Fields] = {
            "claude": {"tool_response": {"stdout" if tool == "Bash" else "originalFile": output}},
            "codex": {"tool_response": output},
            "cursor": {"tool_output": json.dumps({"output": output, "exitCode": 0})},
            "gemini": {"tool_response": {"llmContent": output}},
            "copilot": {"tool_result": {"result_type": "success", "text_result_for_llm": output}},
        }
        return Call(before, before | results[self.host])

    def _envelope(self) -> Fields:
        root, serial = str(self.project.root), f"{next(_serial):09}"
        transcripts = f"{self.project.env['HOME']}/.{self.host}/sessions"
        transcript, stamp = f"{transcripts}/{self.session}.jsonl", f"2020-01-01T12:00:00.{serial}Z"
        envelopes: dict[str, Fields] = {
            "claude": {"cwd": root, "transcript_path": transcript, "prompt_id": serial},
            "codex": {"cwd": root, "transcript_path": f"{transcripts}/rollout-1.jsonl", "turn_id": serial},
            "cursor": {"workspace_roots": [root], "cursor_version": "3.18.25", "generation_id": serial},
            "gemini": {"cwd": root, "transcript_path": transcript, "timestamp": stamp},
            "copilot": {"cwd": root, "timestamp": stamp},
        }
        return envelopes[self.host]
