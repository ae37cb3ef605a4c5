"""What the examples share: a throw-away project, one tool, a person, and the moves of a scripted model."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pace

PROMPT = "Add a greeting."
WRITE = ("write_file", {"path": "greeting.txt", "content": "Hello\n"})

# A tool call, or a final answer.
MOVES: list[tuple[str, dict[str, Any]] | str] = [
    WRITE,  # refused: there is no plan
    ("pace_new", {"title": "Greeting", "phases": [{"title": "Say hello", "verify": "grep Hello greeting.txt"}]}),
    ("pace_approve", {}),
    ("pace_start", {"id": "1"}),
    WRITE,
    "All done.",  # held: the check has not run
    ("pace_done", {"id": "1"}),
    "Done, and checked.",
]


def enter_new_project() -> None:
    """Moves to a temporary directory, and turns pace on there."""
    root = tempfile.mkdtemp(prefix="pace-example-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    os.chdir(root)
    pace.Project().init()


def write_file(path: str, content: str) -> str:
    """Writes a file."""
    Path(path).write_text(content, encoding="utf-8")
    return f"Wrote {path}."


def ask_person(request: pace.ApprovalRequest) -> bool:
    """A real harness shows the request and waits for an answer."""
    print(f"{request}\nApprove? yes\n")
    return True


def report(answer: object) -> None:
    """Prints what pace stepped in for, and how the run ended."""
    for entry in pace.Project().log():
        print(f"{entry.kind} ({entry.rule}): {entry.message}")
    print(f"agent: {answer}\nverdict: {pace.check_complete().verdict}")
