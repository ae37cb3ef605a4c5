"""pace's messages name shell commands. A model in a harness has tools, so it is told of those."""

import json
import re
import shlex
from typing import Any

# For each command that is a tool, the arguments that its operands stand for.
_OPERANDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("approve", "check-complete", "close", "recap", "status", "verify"), ()),
    **dict.fromkeys(("add", "fix", "new", "upgrade"), ("title",)),
    **dict.fromkeys(("done", "start", "use"), ("id",)),
    "block": ("question",),
    "decide": ("id", "statement"),
    "doctrine": ("name",),
    "explain": ("rule",),
    "note": ("text",),
    "skip": ("id", "reason"),
    "why": ("words",),
}
_ALIASES = {"next": "status", "list": "status"}
_NOTE_KINDS = {"finding", "open", "limit", "resolved", "error", "correction"}
_LISTS = {"task": "tasks", "files": "files", "paths": "paths", "supersedes": "supersedes", "depends_on": "depends_on"}
_PHASE_FIELDS = ("tasks", "files", "verify", "depends_on")
_SPAN = re.compile(r"`(pace [^`\n]+)`")
# Tools cannot be chained with a shell's commands.
_CHAINING = re.compile(r"Spend no call on pace alone:.*?`\. ")


def in_tool_words(text: str) -> str:
    """`text` with each pace command as a call of its tool. Lines of data from the project's files stay as they are."""
    lines = text.split("\n")
    return "\n".join(line if line.startswith("| ") else _SPAN.sub(_span, _CHAINING.sub("", line)) for line in lines)


def _span(match: re.Match[str]) -> str:
    try:
        return " and then ".join(_call(shlex.split(command)) for command in match[1].split(" && "))
    except (ValueError, IndexError):
        return match[0]


def _call(words: list[str]) -> str:
    command = _ALIASES.get(words[1], words[1])
    if words[0] != "pace" or command not in _OPERANDS:
        return f"`{shlex.join(words)}` (not a tool: the user can run it)"
    arguments = {} if words[1] in _ALIASES else _arguments(command, words[2:])
    # No tool takes a plan: each acts on the session's.
    switch = f"{_call(['pace', 'use', arguments.pop('plan')])} and then " if "plan" in arguments else ""
    if command == "add" and "to" in arguments:
        command, arguments = "add_task", {"phase": arguments["to"], "text": arguments.get("title", "task")}
    elif command == "add":
        command, arguments = "add_phase", {"phase": arguments}
    elif command == "new":
        phase = {name: arguments.pop(name) for name in _PHASE_FIELDS if name in arguments}
        if phase or "phase" in arguments:
            arguments["phases"] = [{"title": arguments.pop("phase", arguments.get("title", "title")), **phase}]
    listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{switch}`pace_{command.replace('-', '_')}({listed})`"


def _arguments(command: str, words: list[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    operands = list(_OPERANDS[command])
    while words:
        word = words.pop(0)
        name = word.removeprefix("--").replace("-", "_")
        if not word.startswith("--"):
            arguments[operands.pop(0)] = word
        elif command == "note" and name in _NOTE_KINDS:
            arguments["kind"] = name
        elif name == "all":
            arguments[name] = True
        else:
            value = words.pop(0) if words else name
            if name in _LISTS:
                arguments.setdefault(_LISTS[name], []).append(value)
            else:
                arguments[name] = value
    return arguments
