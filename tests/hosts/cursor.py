"""Not Cursor itself: this plays its documented hook protocol against the hooks file that pace installs."""

import json
import uuid

from agent import Agent
from model import Json, Shell, Write

CONVERSATION = "5f0c2a7e-91d4-4b6a-8c33-0e7a41d9b210"


class Cursor(Agent):
    name = "cursor"

    def send(self, prompt: str) -> None:
        self.generation = str(uuid.uuid4())
        heard = [] if self.resumed else [self._fire("sessionStart").get("additional_context", "")]
        self._fire("beforeSubmitPrompt", prompt=prompt)
        loops = 0
        while True:
            step = self.script.next(heard)
            if isinstance(step, Write | Shell):
                heard.append(self._use(step))
            elif followup := self._fire("stop", status="completed", loop_count=loops).get("followup_message"):
                loops += 1
                self._fire("beforeSubmitPrompt", prompt=followup)
                heard.append(followup)
            else:
                return

    def _use(self, step: Write | Shell) -> str:
        call: Json = {"tool_use_id": str(uuid.uuid4())}
        if isinstance(step, Write):
            file = str(self.box.project / step.path)
            call |= {"tool_name": "Write", "tool_input": {"file_path": file, "content": step.content}}
        else:
            call |= {"tool_name": "Shell", "tool_input": {"command": step.command, "cwd": ""}}
        verdict = self._fire("preToolUse", **call)
        if verdict.get("permission") == "deny":
            self._fire("postToolUseFailure", **call, failure_type="permission_denied")
            return str(verdict["user_message"])
        if isinstance(step, Write):
            self.box.write(step.path, step.content)
            output: Json = {"success": True}
        else:
            done = self.box.run("sh", "-c", step.command, CURSOR_AGENT="1", CURSOR_CONVERSATION_ID=CONVERSATION)
            output = {"output": done.stdout + done.stderr, "exitCode": done.returncode}
        context = self._fire("postToolUse", **call, tool_output=json.dumps(output)).get("additional_context", "")
        return f"{output.get('output', '')}\n{context}"

    def _fire(self, event: str, **fields: object) -> Json:
        payload = fields | {
            "hook_event_name": event,
            "conversation_id": CONVERSATION,
            "session_id": CONVERSATION,
            "generation_id": self.generation,
            "cursor_version": "3.18.25",
            "workspace_roots": [str(self.box.project)],
        }
        answer: Json = {}
        for handler in json.loads((self.box.project / ".cursor/hooks.json").read_text())["hooks"][event]:
            # This is one of its ways to pass the payload.
            done = self.box.run("sh", "-c", f"{handler['command']} <<'END'\n{json.dumps(payload)}\nEND")
            # It goes on after a hook that fails or is silent, but refuses a tool for exit 2 or for what is no JSON.
            assert done.returncode != 2
            answer |= json.loads(done.stdout) if done.returncode == 0 and done.stdout else {}
        return answer
