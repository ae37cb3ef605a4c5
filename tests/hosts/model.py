"""A scripted stand-in for a language model, whatever API the host speaks."""

import json
import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
# A content type and a body.
Response = tuple[str, str]


@dataclass
class Write:
    path: str
    content: str


@dataclass
class Shell:
    command: str


@dataclass
class Call:
    """A tool by the host's own name for it."""

    name: str
    arguments: Json = field(default_factory=dict)


# What the model does next. A string is a final answer.
Move = Write | Shell | Call | str
# A function gives its move once the request for it has come.
Step = Move | Callable[[], Move]


class Script:
    """Plays one step for each request, then says "Done.", and keeps what the model was sent."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = list(steps)
        self.requests: list[list[str]] = []

    def next(self, request: object) -> Move:
        played = len(self.requests)
        self.requests.append(list(_strings(request)))
        step = self.steps[played] if played < len(self.steps) else "Done."
        return step() if callable(step) else step

    def opening(self) -> str:
        """Everything in the first request."""
        return "\n".join(self.requests[0])

    def answer_to(self, step: Step) -> str:
        """What was new to the model after it took this very step."""
        index = next(index for index, played in enumerate(self.steps) if played is step)
        if index + 1 >= len(self.requests):
            return ""
        return "\n".join(Counter(self.requests[index + 1]) - Counter(self.requests[index]))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def plain(body: Json) -> Response:
    return "application/json", json.dumps(body)


def stream(*events: Json | str) -> Response:
    """Server-sent events, each named by its `type` if it has one."""

    def render(event: Json | str) -> str:
        if isinstance(event, str):
            return f"data: {event}\n\n"
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return "text/event-stream", "".join(map(render, events))


def serve(listener: socket.socket, respond: Callable[[str, Json], Response]) -> ThreadingHTTPServer:
    """Answers each POST on `listener` with `respond(path, body)`, from another thread."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            content_type, text = respond(self.path, json.loads(body or "{}"))
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    return server
