"""GitHub Copilot CLI, behind the Chat Completions API."""

import json
import uuid

from agent import RealAgent
from box import Box
from model import Call, Json, Response, Shell, Write, plain, stream


class Copilot(RealAgent):
    name = "copilot"
    package = "@github/copilot@1.0.102"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        box.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
        }
        box.write(box.home / ".copilot/config.json", {"trustedFolders": [str(box.project)]})

    def send(self, prompt: str) -> None:
        self.box.output(self.program, "--allow-all-tools", *(["--continue"] if self.resumed else []), "-p", prompt)

    def respond(self, path: str, request: Json) -> Response:
        step = self.script.next(request)
        if isinstance(step, Write):
            step = Call("create", {"path": str(self.box.project / step.path), "file_text": step.content})
        elif isinstance(step, Shell):
            step = Call("bash", {"command": step.command, "description": "Run it"})
        message: Json = {"role": "assistant"}
        if isinstance(step, str):
            message["content"] = step
        else:
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            message["tool_calls"] = [{"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}]
        choice = {"index": 0, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
        usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
        reply = {"id": "reply", "created": 0, "model": request["model"], "usage": usage}
        if request.get("stream"):
            chunk = {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
            return stream(reply | chunk, "[DONE]")
        return plain(reply | {"object": "chat.completion", "choices": [choice | {"message": message}]})
