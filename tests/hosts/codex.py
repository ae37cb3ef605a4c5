"""Codex CLI in its workspace sandbox, behind the Responses API."""

import json
import subprocess
import uuid

from agent import RealAgent
from box import Box
from model import Call, Json, Response, Shell, Write, stream


class Codex(RealAgent):
    name = "codex"
    package = "@openai/codex@0.177.4"

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        self.config = box.home / ".codex/config.toml"
        box.env["MOCK_KEY"] = "dummy"
        box.write(
            self.config,
            f"""model = "gpt-5.5"
model_provider = "mock"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.mock = {{ name = "mock", base_url = "{self.url}/v1", env_key = "MOCK_KEY" }}
[projects."{box.project}"]
trust_level = "trusted"
""",
        )

    def trust_hooks(self) -> None:
        """Records what `/hooks` does, with the hashes that Codex itself reports."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.box.project)]}},
        ]
        command, pipe = self.box.inside(self.program, "app-server"), subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=self.box.env, cwd=self.box.project) as server:
            assert server.stdin and server.stdout
            server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
            server.stdin.flush()
            listing = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.communicate()
        with self.config.open("a") as config:
            for hook in listing["result"]["data"][0]["hooks"]:
                config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def send(self, prompt: str) -> None:
        self.run(self.program, "exec", *(["resume", "--last"] if self.resumed else []), prompt)

    def respond(self, path: str, request: Json) -> Response:
        step, call = self.script.next(request["input"]), {"call_id": f"call_{uuid.uuid4().hex}"}
        if isinstance(step, Shell):
            step = Call("exec_command", {"cmd": step.command})
        item: Json
        if isinstance(step, str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
        elif isinstance(step, Write):
            lines = "".join(f"+{line}\n" for line in step.content.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {step.path}\n{lines}*** End Patch\n"
            item = call | {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
        else:
            item = call | {"type": "function_call", "name": step.name, "arguments": json.dumps(step.arguments)}
        usage = {"input_tokens": 10, "output_tokens": 0, "total_tokens": 10}
        return stream(
            {"type": "response.created", "response": {"id": "response"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response", "usage": usage}},
        )
