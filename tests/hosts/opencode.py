"""OpenCode, behind the Chat Completions API. It runs as a server, since `opencode run` ends at the first stop."""

import json
import subprocess
import time

from agent import RealAgent
from box import Box
from chat import completion
from model import Call, Json, Response, Shell, Write

# The box has a network of its own, so any port is free.
SERVER = "http://127.0.0.1:4096"
# How long the session must rest before no hold is to be expected.
QUIET = 1.5


class OpenCode(RealAgent):
    name = "opencode"
    package = "opencode-ai@1.19.5"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        box.env |= {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
        }
        options = {"baseURL": f"{self.url}/v1", "apiKey": "dummy"}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}, "gpt-5": {}}}
        settings = {"provider": {"mock": mock}, "model": "mock/mock", "autoupdate": False, "share": "disabled"}
        box.write(box.home / ".config/opencode/opencode.json", settings)
        self.model = "mock"
        self.process: subprocess.Popen[bytes] | None = None
        self.log = box.root / "opencode.log"

    def _start(self) -> None:
        command = self.box.inside(self.program, "serve", "--port", SERVER.rpartition(":")[2])
        with self.log.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(command, cwd=self.box.project, env=self.box.env, **streams)
        while "listening" not in self.log.read_text():
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.1)
        self.session = self._ask("/session", {})["id"]

    def _ask(self, path: str, body: Json | None = None) -> Json:
        post = [] if body is None else ["--json", json.dumps(body)]
        return dict(json.loads(self.box.output("curl", "--silent", "--fail-with-body", *post, SERVER + path)))

    def send(self, prompt: str) -> None:
        if not self.process:
            self._start()
        message = {"model": {"providerID": "mock", "modelID": self.model}, "parts": [{"type": "text", "text": prompt}]}
        self._ask(f"/session/{self.session}/message", message)
        requests, since = len(self.script.requests), time.monotonic()
        while time.monotonic() - since < QUIET:
            time.sleep(0.2)
            if self._ask("/session/status") or len(self.script.requests) != requests:
                requests, since = len(self.script.requests), time.monotonic()
        self.shown = self.log.read_text()

    def respond(self, path: str, request: Json) -> Response:
        # A title is asked for without tools, and uses up no step.
        step = self.script.next(request["messages"]) if request.get("tools") else "Done."
        if isinstance(step, Write):
            step = Call("write", {"filePath": str(self.box.project / step.path), "content": step.content})
        elif isinstance(step, Shell):
            step = Call("bash", {"command": step.command, "description": "Run it"})
        return completion(request, step)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        super().close()
