"""One set of scenarios through the CLI, the C ABI and Python. All three must give the JSON of the schemas."""

import ctypes
import dataclasses
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL

import jsonschema
import pytest

import pace

REPOSITORY = Path(__file__).resolve().parents[2]
SCHEMAS = {file.name.split(".")[0]: json.loads(file.read_bytes()) for file in (REPOSITORY / "schemas").iterdir()}
OUTSIDE_PLAN = "# Búsqueda\n\n## Step 1: 索引\n- [x] Build it\n\n## Step 2: Query\n- [ ] Parse it\n"


def step(words, command, /, **arguments):
    """A command line, and the request that means the same."""
    return shlex.split(words), {"command": command, **arguments}


def hook(name, **fields):
    return ["hook"], {"hook_event_name": name, "session_id": "one", **fields}


INIT = step("init --verify 'test -f app.py'", "init", verify="test -f app.py")
NEW = step("new Search --phase Index --goal Find", "new", title="Search", phases=[{"title": "Index"}], goal="Find")
APPROVE = step("approve --yes", "approve")
STATUS = step("status", "status")
VERDICT = step("check-complete", "check_complete")
EDIT = hook("PreToolUse", tool_name="Write", tool_input={"file_path": "app.py", "content": ""})

# A string makes the file of that name.
SCENARIOS = {
    "a plan from start to close": [
        *(INIT, EDIT, NEW, STATUS),
        step("add Query --verify true", "add_phase", phase={"title": "Query", "verify": "true"}),
        step("add Parse --to 2", "add_task", phase="2", text="Parse"),
        step("start 1", "start", id="1"),
        step("approve", "request_approval"),
        APPROVE,
        step("next", "next"),
        step("start 1", "start", id="1"),
        *(hook("SessionStart", source="resume"), EDIT, hook("Stop")),
        step("done 1", "done", id="1"),
        "app.py",
        step("done 1 --note Built", "done", id="1", note="Built"),
        step("start", "start"),
        step("block Which?", "block", question="Which?"),
        *(STATUS, VERDICT),
        step("skip 2 Later", "skip", id="2", reason="Later"),
        APPROVE,
        step("verify", "verify"),
        step("check-complete --run", "check_complete", run=True),
        step("ledger show 50", "ledger_show", count=50),
        step("report", "report"),
        step("close", "close"),
        step("list --all", "list", all=True),
        step("log 99", "log", count=99),
    ],
    "a fix that grows": [
        INIT,
        step("fix Typo", "fix", title="Typo"),
        *(EDIT, STATUS),
        step("upgrade Spelling", "upgrade", title="Spelling"),
        step("close --abandon Moot", "close", abandon="Moot"),
        *(APPROVE, VERDICT),
    ],
    "the ledger": [
        *(INIT, NEW),
        step(
            "ledger append note 完成 --agent w1 --phase 1 --files a.py",
            "ledger_append",
            **{"event": "note", "summary": "完成", "agent": "w1", "phase": "1", "files": ["a.py"]},
        ),
        step("ledger append approval Yes", "ledger_append", event="approval", summary="Yes"),
        step("ledger summary", "ledger_summary"),
        step("resolve-plan-dir", "resolve_plan_dir"),
    ],
    "agents side by side": [
        *(INIT, NEW, APPROVE),
        step("next --claim --agent w1", "claim", agent="w1"),
        step("next --release --agent w1", "release", agent="w1"),
        step("sweep --force --dry-run", "sweep", force=True, dry_run=True),
        step("sweep --force", "sweep", force=True),
        step("report", "report"),
    ],
    "decisions and notes": [
        *(INIT, NEW),
        step(
            "decide cents 'Keep money in cents' --reasoning Rounding --action Convert --paths 'src/**'",
            "decide",
            **{"id": "cents", "statement": "Keep money in cents", "reasoning": "Rounding", "action": "Convert"},
            paths=["src/**"],
        ),
        step("why money", "why", words="money"),
        step("note Begun", "note", text="Begun"),
        step("recap", "recap"),
        step("doctrine", "doctrines"),
        step("doctrine scope", "doctrine", name="scope"),
        step("decide cents --retire Moot", "retire", id="cents", reason="Moot"),
    ],
    "a gated plan": [
        step("new Search --phase Index --mode gated", "new", title="Search", phases=[{"title": "Index"}], mode="gated"),
        step("check-complete --gate", "gate"),
        step("start", "start"),
        *[step("check-complete --gate", "gate")] * 2,
        step("attest --clear", "attest", action="clear"),
        step("attest", "attest"),
        step("attest --show", "attest", action="show"),
    ],
    "artifacts": [
        step("init --layout artifacts --language zh", "init", layout="artifacts", language="zh"),
        *(NEW, APPROVE, "plan.md"),
        step("import plan.md --dry-run", "import", file="plan.md", dry_run=True),
        *[step("import plan.md", "import", file="plan.md")] * 2,
        step("init --migrate", "migrate"),
        step("done T-001", "done", id="T-001"),
        *(STATUS, VERDICT),
    ],
    "no project": [
        *(STATUS, VERDICT, EDIT, "plan.md"),
        step("resolve-plan-dir", "resolve_plan_dir"),
        step("check-complete plan.md", "check_complete", file="plan.md"),
        step("check-complete absent.md", "check_complete", file="absent.md"),
        step("use absent", "use", id="absent"),
        step("import plan.md", "import", file="plan.md"),
        step("settings", "settings"),
        step("explain", "rules"),
        step("explain unverified", "explain", rule="unverified"),
    ],
}


def through_cli(words, request):
    controller, terminal = pty.openpty()
    stdin = (
        {"input": json.dumps(request)} if words == ["hook"] else {"stdin": terminal if "--yes" in words else DEVNULL}
    )
    done = subprocess.run([os.environ["PACE_BIN"], *words, "--json"], capture_output=True, text=True, **stdin)
    os.close(controller), os.close(terminal)
    result = json.loads(done.stdout or "null")
    if "--migrate" in words:
        return result["migrated"]
    if words[0] == "init":  # The program also installs hooks for the hosts that it finds.
        return {key: result[key] for key in SCHEMAS["result"]["$defs"]["Initialized"]["properties"]}
    return result


def through_c(words, request):
    name = "libpace.dylib" if sys.platform == "darwin" else "libpace.so"
    library = ctypes.CDLL(Path(os.environ["PACE_BIN"]).with_name(name))
    project, answer = ctypes.c_void_p(), ctypes.c_char_p()
    assert library.pace_open(b".", None, None, ctypes.byref(project), None) == 0
    if words == ["hook"]:
        status = library.pace_hook(project, json.dumps(request).encode(), None, ctypes.byref(answer))
    else:
        status = library.pace_call(project, json.dumps(request).encode(), ctypes.byref(answer))
    result = json.loads(answer.value or "null")
    library.pace_free(answer), library.pace_close(project)
    kinds = [None, "refused", "usage", "not_found", "invalid", "io"]
    assert kinds[status] == (result["error"]["kind"] if is_error(result) else None)
    return result


RENAMED = {"list": "plans", "import": "import_plan", "ledger_show": "ledger", "resolve_plan_dir": "resolve_plan"}


def method(command):
    return getattr(pace.Project(), RENAMED.get(command, command), None) or getattr(pace, command)


def through_python(words, request):
    if words == ["hook"]:
        return json.loads(pace.Project().hook(request) or "null")
    arguments = dict(request)
    try:
        result = method(arguments.pop("command"))(**arguments)
    except pace.PaceError as error:
        return {"error": {"kind": error.kind, "message": error.message, "hint": error.hint}}
    return json.loads(json.dumps(result, default=lambda value: vars_of(value) or str(value)))


def vars_of(value):
    return dataclasses.is_dataclass(value) and dataclasses.asdict(value)


def is_error(result):
    return isinstance(result, dict) and "error" in result


def steady(value):
    """`value` without what differs by the clock, or because the CLI's person sits at a terminal."""
    if isinstance(value, dict):
        unsteady = {"millis", "by", "who", "nonce"}
        unsteady |= {"id"} if "lease" in value else set()  # That of a fix.
        unsteady |= {"next"} if str(value.get("message")).startswith("Approved") else set()
        return {key: "…" if key in unsteady else steady(item) for key, item in value.items()}
    if isinstance(value, list):
        return [steady(item) for item in value]
    return re.sub(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.+Z]+)?", "…", value) if isinstance(value, str) else value


def filled(value, like):
    """Python's classes have every field, where JSON leaves some out when they are empty."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: filled(item, like.get(key)) for key, item in value.items() if item or key in like}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return [filled(*pair) for pair in zip(value, like, strict=True)]
    return value


def play(scenario, front_end, root):
    for left in root.iterdir():
        shutil.rmtree(left) if left.is_dir() else left.unlink()
    for move in scenario:
        if isinstance(move, str):
            (root / move).write_text(OUTSIDE_PLAN, encoding="utf-8")
        elif move[0][0] == "log":
            # A ledger keeps whole seconds, so the order of the log depends on when one ends.
            yield move[1], sorted(front_end(*move), key=lambda entry: entry["message"])
        else:
            yield move[1], front_end(*move)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_three_front_ends_agree(name, root):
    runs = [list(play(SCENARIOS[name], front_end, root)) for front_end in (through_cli, through_c, through_python)]
    for (request, cli), (_, c), (_, python) in zip(*runs, strict=True):
        assert steady(c) == steady(cli), request
        assert steady(filled(python, cli)) == steady(cli), request
        if "command" in request:
            jsonschema.Draft202012Validator(SCHEMAS["request"]).validate(request)
            schema, answer = ("error", c) if is_error(c) else ("result", {request["command"]: c})
            jsonschema.Draft202012Validator(SCHEMAS[schema]).validate(answer)


def test_python_has_every_command_with_every_argument():
    inside_the_harness = {"read_payload", "read_tool", "read_patch", "describe"}
    for variant in SCHEMAS["request"]["oneOf"]:
        arguments = dict(variant["properties"])
        if (command := arguments.pop("command")["const"]) not in inside_the_harness:
            assert arguments.keys() <= method(command).__annotations__.keys(), command
