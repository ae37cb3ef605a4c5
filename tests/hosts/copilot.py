"""GitHub Copilot CLI, behind the Chat Completions API."""

from agent import RealAgent
from box import Box
from chat import completion
from model import Call, Json, Response, Shell, Write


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
        self.run(self.program, "--allow-all-tools", *(["--continue"] if self.resumed else []), "-p", prompt)

    def respond(self, path: str, request: Json) -> Response:
        step = self.script.next(request)
        if isinstance(step, Write):
            step = Call("create", {"path": str(self.box.project / step.path), "file_text": step.content})
        elif isinstance(step, Shell):
            step = Call("bash", {"command": step.command, "description": "Run it"})
        return completion(request, step)
