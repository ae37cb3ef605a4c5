"""pace in an agent of the Claude Agent SDK, with a scripted model on loopback and a throw-away home."""

import asyncio
import json
import os
import tempfile
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, query

import story
from pace.claude_agent_sdk import guarded
from pace.harness import Guard

moves = iter(story.MOVES)


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # Requests without tools are the host's own housekeeping.
        move = next(moves) if request.get("tools") and request.get("stream") else "Nothing."
        block: dict[str, Any] = {"type": "text", "text": move}
        if move is story.WRITE:
            block = {"name": "Write", "input": {"file_path": os.path.abspath("greeting.txt"), "content": "Hello\n"}}
        elif not isinstance(move, str):
            block = {"name": f"mcp__pace__{move[0]}", "input": move[1]}
        delta = {"type": "text_delta", "text": move}
        if not isinstance(move, str):
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            block |= {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "input": {}}
        message = {"id": uuid.uuid4().hex, "role": "assistant", "model": request["model"], "content": []}
        usage = {"input_tokens": 1, "output_tokens": 1}
        events: dict[str, dict[str, Any]] = {
            "message_start": {"message": {**message, "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "tool_use" if "id" in block else "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, event in events.items():
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **event})}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


async def main() -> None:
    guard = Guard(approve=story.ask_person)
    options = guarded(guard, ClaudeAgentOptions(permission_mode="acceptEdits", allowed_tools=["mcp__pace"]))
    async for message in query(prompt=story.PROMPT, options=options):
        if isinstance(message, ResultMessage):
            story.report(message.result)


server = ThreadingHTTPServer(("127.0.0.1", 0), Scripted)
Thread(target=server.serve_forever, daemon=True).start()
story.enter_new_project()
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
    # The SDK hands its whole environment to Claude Code, which must not find a real account there.
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(
        PATH=path,
        HOME=home,
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        ANTHROPIC_API_KEY="none",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    asyncio.run(main())
