"""Not VS Code itself: this plays its documented hook protocol against the hooks files that it loads by default."""

import json
import uuid
from datetime import UTC, datetime

from agent import Agent
from model import Json, Shell, Write

SESSION = "0d6c1f52-7b1e-4a57-9f0c-3e5d2b8a6c41"


class VsCode(Agent):
    name = "vscode"

    def send(self, prompt: str) -> None:
        heard = [] if self.resumed else self._fire("SessionStart", source="new")["additionalContext"]
        self._fire("UserPromptSubmit", prompt=prompt)
        held = False
        while True:
            step = self.script.next(heard)
            if isinstance(step, Write | Shell):
                heard += self._use(step)
            elif reasons := self._fire("Stop", stop_hook_active=held)["reason"]:
                held = True
                heard += reasons
            else:
                return

    def _use(self, step: Write | Shell) -> list[str]:
        call: Json = {"tool_use_id": str(uuid.uuid4())}
        if isinstance(step, Write):
            file = str(self.box.project / step.path)
            call |= {"tool_name": "create_file", "tool_input": {"filePath": file, "content": step.content}}
        else:
            call |= {"tool_name": "run_in_terminal", "tool_input": {"command": step.command, "isBackground": False}}
        before = self._fire("PreToolUse", **call)
        if "deny" in before["permissionDecision"]:
            return before["permissionDecisionReason"]
        if isinstance(step, Write):
            self.box.write(step.path, step.content)
            output = ""
        else:
            # Its commands have a real terminal.
            output = self.box.run("script", "--quiet", "--command", step.command, "/dev/null", COPILOT_AGENT="1").stdout
        after = self._fire("PostToolUse", **call, tool_response=output)
        return [output, *before["additionalContext"], *after["additionalContext"]]

    def _fire(self, event: str, **fields: object) -> dict[str, list[str]]:
        """What the hooks put in `hookSpecificOutput`, which is all that VS Code acts on."""
        payload = fields | {
            "timestamp": datetime.now(UTC).isoformat(),
            "hook_event_name": event,
            "session_id": SESSION,
            "transcript_path": f"{self.box.home}/transcripts/{SESSION}.jsonl",
            "cwd": str(self.box.project),
        }
        files = [*self.box.project.glob(".github/hooks/*.json"), *self.box.project.glob(".claude/settings*.json")]
        entries = [entry for file in files for entry in json.loads(file.read_text())["hooks"].get(event, [])]
        outputs = []
        for handler in (handler for entry in entries for handler in entry.get("hooks", [entry])):
            reply = json.loads(self.box.output("sh", "-c", handler["command"], stdin=json.dumps(payload)) or "{}")
            self.shown += reply.get("systemMessage", "")
            outputs.append(reply.get("hookSpecificOutput", {}))
        keys = "additionalContext", "permissionDecision", "permissionDecisionReason", "reason"
        return {key: [output[key] for output in outputs if key in output] for key in keys}
