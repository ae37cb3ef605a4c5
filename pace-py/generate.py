"""Writes Python's classes and methods and the agent's tools from the JSON Schemas: `generate.py ROOT`."""

import json
import keyword
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

# What an agent may do, and the arguments of those commands that are not for it to give.
AGENT_COMMANDS = [
    *("new", "fix", "upgrade", "add_phase", "add_task", "start", "done", "verify", "block", "skip", "use", "close"),
    *("status", "check_complete", "explain", "decide", "why", "note", "recap", "doctrine"),
]
WITHHELD = {"check_complete": {"file", "run", "since"}}

# `Project` has a method for each command. These it writes by hand, and these it names otherwise.
BY_HAND = {"set", "new", "add_phase"}
METHOD_NAMES = {"import": "import_plan", "list": "plans", "resolve_plan_dir": "resolve_plan", "ledger_show": "ledger"}
# The optional argument that a method also takes by position. Required ones always are.
POSITIONAL = {
    **{"init": "verify", "import": "file", "attest": "action", "upgrade": "title", "close": "abandon"},
    **{"start": "id", "done": "id", "block": "id", "claim": "agent", "release": "agent", "approve": "request"},
    **{"check_complete": "file", "why": "words", "note": "kind", "render_report": "format"},
    **{"reject": "comment", "pause": "seconds", "log": "count", "ledger_show": "count"},
}
RUN_CHECKS = {"done", "verify", "check_complete"}
PATH_ARGUMENTS = {"file", "files", "spec"}

# A result that answers a question is true or false by that answer, so that `if result:` is never wrong.
TRUTH = {
    "Judgement": "self.verdict is Verdict.COMPLETE",
    "Completion": "self.passed",
    "ApprovalRequest": "bool(self.items)",
    "Outcome": 'self.ruling == "pass"',
}
METHODS = {
    "ApprovalRequest": 'def __str__(self) -> str:\n    return call(str, {"command": "describe", "request": self})'
}

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
EMPTY = {"string": "", "integer": 0, "boolean": False, "array": [], "object": {}}
IMPORTS = """from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._wire import StrPath, Word, call
"""


def pascal(name: str) -> str:
    return "".join(word.title() for word in re.split(r"[-_]", name))


def target(reference: Schema) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def docstring(schema: Schema) -> str:
    text = re.sub(r"\[(`[^`]+`)\](\([^)]*\))?", r"\1", schema.get("description", "")).replace("\\", "\\\\")
    lines = textwrap.wrap(text + " " * text.endswith('"'), 100, drop_whitespace=not text.endswith('"'))
    return '"""' + "\n".join(lines) + "\n" * (len(lines) > 1) + '"""' if lines else ""


def header(summary: str) -> str:
    return f'"""{summary}\n\nGenerated from the JSON Schemas by `tests/run regenerate`.\n"""'


def tag_of(variant: Schema) -> tuple[str, str] | None:
    return next(((name, of["const"]) for name, of in variant["properties"].items() if "const" in of), None)


def words_of(schema: Schema) -> list[tuple[str, Schema]]:
    """The members of an enum, each with the schema that documents it; none for any other schema."""
    variants = [variant for variant in schema.get("oneOf", [schema]) if {"const", "enum"} & variant.keys()]
    return [(word, variant) for variant in variants for word in variant.get("enum") or [variant["const"]]]


class Module:
    """Classes for `definitions`. Those named in `inputs` are also made by callers."""

    def __init__(self, definitions: dict[str, Schema], inputs: set[str]) -> None:
        self.definitions, self.inputs = definitions, inputs
        self.classes: dict[str, str] = {}

    def source(self, summary: str) -> str:
        return "\n\n".join([header(summary), IMPORTS, f"__all__ = {sorted(self.classes)}", *self.classes.values()])

    def hint(self, schema: Schema | bool, name: str = "", given: bool = False) -> str:
        """The annotation for `schema`, whose class, if it needs one, is defined first."""
        if isinstance(schema, bool) or not schema.keys() - {"description", "default"}:
            return "Any"
        if "$ref" in schema:
            return self.define(target(schema), self.definitions[target(schema)])
        if isinstance(schema.get("type"), list):
            return " | ".join(self.hint(schema | {"type": one}, name, given) for one in schema["type"])
        match schema:
            case {"anyOf": options}:
                return " | ".join(self.hint(option, name, given) for option in options)
            case {"type": "array", "items": items}:
                item = self.hint(items, name, given)
                return f"Sequence[{item}]" if given else f"tuple[{item}, ...]"
            case {"properties": _}:
                return self.define(pascal(name), schema)
            case {"type": "object"}:
                return f"Mapping[str, {self.hint(schema.get('additionalProperties', True), name, given)}]"
            case {"type": "string", "format": "path"}:
                return "StrPath" if given else "Path"
            case {"type": "string", "format": "date-time"}:
                return "datetime.datetime"
            case {"type": "string", "format": "date"}:
                return "datetime.date"
        return SCALARS[schema["type"]]

    def define(self, name: str, schema: Schema) -> str:
        variants = schema.get("oneOf", [])
        if name in self.classes:
            pass
        elif words := words_of(schema):
            members = [f"{word.upper().replace('-', '_')} = {word!r}\n{docstring(of)}" for word, of in words]
            self.add(name, f"class {name}(Word):", [docstring(schema), *members])
        elif not variants:
            self.record(name, schema, name in self.inputs)
        elif tag := tag_of(variants[0]):
            self.record(name, schema, name in self.inputs, tag=f"{tag[0]}: str = field(init=False)", base=True)
            for variant in variants:
                key, word = tag_of(variant) or tag
                line = f"{key}: str = field(default={word!r}, init=False, repr=False)"
                self.record(pascal(word), variant, name in self.inputs, tag=line, parent=name)
        else:
            # Each variant is an object with one key, so the class has an optional field for each.
            fields = {
                key: {"anyOf": [of, {"type": "null"}], "description": variant["description"]}
                for variant in variants
                for key, of in variant["properties"].items()
            }
            self.record(name, {"description": f"{schema['description']} One field is set.", "properties": fields})
        return name

    def record(
        self, name: str, schema: Schema, given: bool = False, tag: str = "", parent: str = "", base: bool = False
    ) -> None:
        fields = list(self.fields(schema, given, positional=given and not base))
        truth = f"def __bool__(self) -> bool:\n    return {TRUTH[name]}" if name in TRUTH else ""
        options = "frozen=True" if given and not base else "frozen=True, kw_only=True"
        head = f"@dataclass({options})\nclass {name}{f'({parent})' if parent else ''}:"
        self.add(name, head, [docstring(schema), tag, *fields, truth, METHODS.get(name, "")])

    def fields(self, schema: Schema, given: bool, positional: bool) -> Iterator[str]:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        for name in dict.fromkeys([*required, *properties]):
            of = properties[name]
            assert not keyword.iskeyword(name), f"the field `{name}` is a keyword in Python; rename it"
            if "const" not in of:
                line = f"{name}: {self.hint(of, name, given)}"
                if name not in required:
                    default = self.default(of, line)
                    plain = default.startswith("default=") and not positional
                    line += f" = {default[8:]}" if plain else f" = field({default}{', kw_only=True' * positional})"
                yield f"{line}\n{docstring(of)}"

    def default(self, schema: Schema, annotated: str) -> str:
        value = schema.get("default", None if annotated.endswith("None") else EMPTY.get(schema.get("type", "")))
        if isinstance(value, dict):
            return f"default_factory={pascal(*value.values()) if value else 'dict'}"
        if "$ref" in schema:
            return f"default={target(schema)}.{value.upper()}"
        return f"default={tuple(value) if isinstance(value, list) else value!r}"

    def add(self, name: str, head: str, body: list[str]) -> None:
        assert name not in self.classes, f"two types are called {name}; give one a `schemars(rename)`"
        self.classes[name] = f"{head}\n" + textwrap.indent("\n".join(filter(None, body)), "    ")


def method(variant: Schema, result: Schema, types: Module) -> str:
    """The method of `Project` that passes its arguments on to the command `variant`."""
    command = variant["properties"]["command"]["const"]
    arguments = {name: of for name, of in variant["properties"].items() if name != "command"}
    first = [*variant["required"][1:], *filter(None, [POSITIONAL.get(command)])]

    def parameter(name: str) -> str:
        hint = types.hint(arguments[name], name, given=True)
        line = f"{name}: {hint.replace('str', 'StrPath') if name in PATH_ARGUMENTS else hint}"
        default = "" if name in variant["required"] else types.default(arguments[name], line)
        return line + default.replace("default=", " = ")

    keywords = [parameter(name) for name in arguments if name not in first]
    passed = [f"{name}={name}" for name in arguments]
    if command in RUN_CHECKS:
        keywords += ["on_output: Output | None = None", "cancel: Flag | None = None"]
        passed.insert(0, "watching(on_output, cancel)")
    parameters = ", ".join(["self", *map(parameter, first), *(["*", *keywords] if keywords else [])])
    notes = [f"`{name}`: {of['description']}" for name, of in arguments.items() if "description" in of]
    returned = types.hint(result)
    body = [
        docstring({"description": " ".join([variant["description"], *notes])}),
        f"return self._call({', '.join([returned.removesuffix(' | None'), repr(command), *passed])})",
    ]
    head = f"def {METHOD_NAMES.get(command, command)}({parameters}) -> {returned}:\n"
    return textwrap.indent(head + textwrap.indent("\n".join(body), "    "), "    ")


def commands(request: Schema, result: Schema, events: Module, models: Module) -> str:
    """The class with a method for each command that needs a project."""
    methods = [
        method(variant, result["properties"][command], models)
        for variant in request["oneOf"]
        if (command := variant["properties"]["command"]["const"]) not in BY_HAND
        and not variant["description"].endswith("Needs no project.")
    ]
    head = f"""
        from collections.abc import Sequence
        from threading import Event as Flag

        from ._connection import Connection, Output, watching
        from ._wire import StrPath
        from .events import {", ".join(events.classes)}
        from .models import {", ".join(name for name in models.classes if name not in events.classes)}

        class Commands(Connection):
            "The commands of a project."
    """
    return "\n\n".join([header("A method for each command."), textwrap.dedent(head), *methods])


def inlined(schema: Any, definitions: dict[str, Schema]) -> Any:
    """`schema` in the plain form that every model's API takes."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = definitions[target(schema)] | {key: value for key, value in schema.items() if key != "$ref"}
    if words := words_of(schema):
        return {"type": "string", "enum": [word for word, _ in words], "description": schema["description"]}
    kept = {key: inlined(value, definitions) for key, value in schema.items() if key not in ("default", "format")}
    if isinstance(kept.get("type"), list):
        kept["type"] = kept["type"][0]
    return kept


def agent_tools(request: Schema) -> dict[str, Schema]:
    variants = {variant["properties"]["command"]["const"]: variant for variant in request["oneOf"]}
    tools = {}
    for command in AGENT_COMMANDS:
        variant, hidden = variants[command], {"command", *WITHHELD.get(command, ())}
        properties = {name: of for name, of in variant["properties"].items() if name not in hidden}
        parameters = variant | {"properties": properties, "required": variant["required"][1:]}
        description = parameters.pop("description").removesuffix(" Needs no project.")
        tools[command] = {"description": description, "parameters": inlined(parameters, request["$defs"])}
    return tools


def main(root: Path) -> None:
    request, result = (
        json.loads((root / f"schemas/{name}.schema.json").read_bytes()) for name in ("request", "result")
    )
    definitions = result["$defs"] | request["$defs"]
    events, models = (Module(definitions, set(request["$defs"])) for _ in range(2))
    for name in ("Event", "Outcome"):
        events.define(name, definitions[name])
    for name in sorted(definitions.keys() - events.classes.keys()):
        models.define(name, definitions[name])
    package = root / "pace-py/python/pace"
    package.mkdir(parents=True, exist_ok=True)
    files = {
        "events.py": events.source("What happens in an agent's session, and pace's answers to it."),
        "models.py": models.source("What commands take and give."),
        "_commands.py": commands(request, result, events, models),
        "agent_tools.json": json.dumps(agent_tools(request), indent=2) + "\n",
    }
    for name, text in files.items():
        (package / name).write_bytes(text.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
