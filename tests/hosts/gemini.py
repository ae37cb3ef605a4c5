"""Gemini CLI, behind the Gemini API."""

from agent import RealAgent
from box import Box
from model import Call, Json, Response, Shell, Write, plain, stream


class Gemini(RealAgent):
    name = "gemini"
    package = "@google/gemini-cli@0.72.0"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        box.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.url}
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        box.write(box.home / ".gemini/settings.json", {**settings, "privacy": {"usageStatisticsEnabled": False}})
        box.write(box.home / ".gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})

    def send(self, prompt: str) -> None:
        resume = ["--resume", "latest"] if self.resumed else []
        self.run(self.program, "--model", "gemini-2.5-pro", "--yolo", *resume, "-p", prompt)

    def respond(self, path: str, request: Json) -> Response:
        if "streamGenerateContent" not in path:  # Token counts, summaries and other housekeeping.
            return plain(_candidate({"text": "{}"}) | {"totalTokens": 10})
        step = self.script.next(request)
        if isinstance(step, str):
            return stream(_candidate({"text": step}))
        if isinstance(step, Write):
            step = Call("write_file", {"file_path": step.path, "content": step.content})
        elif isinstance(step, Shell):
            step = Call("run_shell_command", {"command": step.command})
        return stream(_candidate({"functionCall": {"name": step.name, "args": step.arguments}}))


def _candidate(part: Json) -> Json:
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 10},
    }
