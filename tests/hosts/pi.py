"""The pi coding agent, behind the Chat Completions API."""

from agent import RealAgent, from_conda
from box import Box
from chat import completion
from model import Call, Json, Response, Shell, Write


class Pi(RealAgent):
    name = "pi"
    package = "@earendil-works/pi-coding-agent@1.11.0"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        (box.bin / "node").unlink()
        (box.bin / "node").symlink_to(from_conda("nodejs=22.22.3", "node"))
        box.env["PI_OFFLINE"] = "1"
        mock = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]}
        box.write(box.home / ".pi/agent/models.json", {"providers": {"mock": mock}})
        box.write(box.home / ".pi/agent/trust.json", {str(box.project): True})

    def send(self, prompt: str) -> None:
        resume = ["--continue"] if self.resumed else []
        self.run(self.program, "--provider", "mock", "--model", "mock", *resume, "-p", prompt)

    def respond(self, path: str, request: Json) -> Response:
        step = self.script.next(request["messages"]) if request.get("tools") else "Done."
        if isinstance(step, Write):
            step = Call("write", {"path": step.path, "content": step.content})
        elif isinstance(step, Shell):
            step = Call("bash", {"command": step.command})
        return completion(request, step)
