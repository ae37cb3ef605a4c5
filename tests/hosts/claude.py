"""Claude Code: headless, or in a terminal for what only a person can do."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from agent import REPOSITORY, RealAgent
from box import Box
from model import Call, Json, Response, Script, Shell, Step, Write, plain, stream
from terminal import Terminal

KEY = "dummy-key-for-the-mock-only"
USAGE = {"input_tokens": 10, "output_tokens": 10}


class Claude(RealAgent):
    name = "claude"
    package = "@anthropic-ai/claude-code@2.1.358"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        self.config = box.home / ".claude"
        self.session = str(uuid.uuid4())
        self.events: list[Json] = []
        box.env |= {
            "CLAUDE_CONFIG_DIR": str(self.config),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        # The person lets the agent use the shell, so any dialog that appears is pace's.
        box.write(self.config / "settings.json", {"permissions": {"allow": ["Bash"], "disableAutoMode": "disable"}})
        no_dialogs = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
        }
        box.write(self.config / ".claude.json", no_dialogs)

    def install(self) -> None:
        self.install_plugin()
        super().install()

    def install_plugin(self) -> None:
        """Installs the plugin from a git URL, which makes Claude Code copy it."""
        source = self.box.root / "pace.git"
        for part in (".claude-plugin", "adapters/claude", "templates", "pace-cli/src"):
            shutil.copytree(REPOSITORY / part, source / part)
        self.box.commit(source)
        # Claude Code takes no `file:` URL, so git maps this one to the local repository.
        url = "https://pace.invalid/pace.git"
        self.box.output("git", "config", "--global", f"url.{source.as_uri()}.insteadOf", url)
        self.box.output(self.program, "plugin", "marketplace", "add", url)
        self.box.output(self.program, "plugin", "install", "pace@pace")

    def _command(self, mode: str) -> list[str]:
        session = ["--resume" if self.resumed else "--session-id", self.session]
        return [str(self.program), "--permission-mode", mode, *session]

    def send(self, prompt: str) -> None:
        report = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        lines = self.run(*self._command("acceptEdits"), "-p", prompt, *report).splitlines()
        self.events = [json.loads(line) for line in lines]

    def hook_outputs(self, hook: str) -> list[str]:
        """What each call of a hook such as `PreToolUse:Write` printed in the last headless turn."""
        responses = (event for event in self.events if event.get("subtype") == "hook_response")
        return [event["stdout"] + event["stderr"] for event in responses if event["hook_name"] == hook]

    @contextmanager
    def terminal(self, *steps: Step, mode: str = "acceptEdits") -> Iterator[Terminal]:
        """An interactive session in which the model takes `steps`."""
        self.script = Script(steps)
        terminal = Terminal(self.box, self._command(mode))
        try:
            terminal.wait_for("❯")
            yield terminal
        finally:
            terminal.close()
            self.resumed = True

    def get_approval(self) -> None:
        with self.terminal(Shell("pace approve"), "Thank you.") as terminal:
            terminal.type("Ask me when you are ready")
            terminal.wait_for("Do you want to proceed?")
            terminal.answer("Enter")
            terminal.wait_for("Thank you.")

    def respond(self, path: str, request: Json) -> Response:
        if "count_tokens" in path:
            return plain(USAGE)
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "usage": USAGE}
        message |= {"model": request.get("model", ""), "content": []}
        if not request.get("stream"):
            return plain(message | {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"})
        # Titles and other housekeeping come without tools, and use up no step.
        step = self.script.next(request["messages"]) if request.get("tools") else "Done."
        if isinstance(step, Write):
            step = Call("Write", {"file_path": str(self.box.project / step.path), "content": step.content})
        elif isinstance(step, Shell):
            step = Call("Bash", {"command": step.command})
        block: Json
        if isinstance(step, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        else:
            block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        reason = "end_turn" if isinstance(step, str) else "tool_use"
        return stream(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE},
            {"type": "message_stop"},
        )
