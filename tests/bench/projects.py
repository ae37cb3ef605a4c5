"""Generated projects: a git repository with pace set up, part of the way through an approved plan."""

import atexit
import os
import random
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from timing import TERMINAL, Job, Timings, progress

PACE = os.environ["PACE_BIN"]
SCRATCH = Path(tempfile.mkdtemp(prefix="pace-bench-")).resolve()
atexit.register(shutil.rmtree, SCRATCH)

EDITED = "src/billing/invoices/totals.rs"
RULING = "Invoice totals are rounded half to even, in cents"
"""The one decision that concerns `EDITED`."""
OTHER_RULING = "Webhook retries back off exponentially with jitter"
"""The one decision about webhooks."""


@dataclass(frozen=True)
class Size:
    name: str
    plans: int
    decisions: int
    ledger_lines: int
    phases: int
    files: int


SMALL = Size("small", 3, 10, 10, 5, 200)
TENTH = Size("tenth", 100, 1_000, 100_000, 50, 5_000)
LARGE = Size("large", 1_000, 10_000, 1_000_000, 500, 50_000)
SIZES = (SMALL, TENTH, LARGE)

_random = random.Random(1)
_SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]
_WORDS = ["".join(_random.choices(_SYLLABLES, k=3)) for _ in range(5_000)]
_ZIPF = [1 / rank for rank in range(1, len(_WORDS) + 1)]
_TEXT = _random.choices(_WORDS, _ZIPF, k=200_000)


def words(count: int) -> str:
    """Made-up words, a few of them common and most of them rare."""
    start = _random.randrange(len(_TEXT) - count)
    return " ".join(_TEXT[start : start + count])


def plan_text(title: str, phases: int) -> str:
    """A plan of pending phases, each with four tasks, its files and a check of its own."""
    parts = [f"# Task Plan: {title}\n\n## Goal\nBill each customer {words(12)}.\n\n## Phases\n"]
    for phase in range(1, phases + 1):
        tasks = "".join(f"- [ ] Make {words(6)}\n" for _ in range(4))
        parts.append(
            f"### Phase {phase}: Build {words(3)}\n{tasks}- **Status:** pending\n"
            f"- **Files:** `docs/*.md`, `src/billing/**/*.rs`, `tests/part{phase}/**`\n"
            f"- **Verify:** `true part{phase}`\n"
        )
    rows = "".join(f"| Use {words(5)} | It {words(8)} |\n" for _ in range(2))
    parts.append(f"## Decisions Made\n| Decision | Rationale |\n|---|---|\n{rows}")
    return "\n".join(parts)


class Project:
    """`plan` is the active plan, with three fifths of its phases done and `phase` in progress.

    Beside it are `finished`, with one phase and fresh evidence, and `unstarted`, with no evidence.
    """

    def __init__(self, size: Size) -> None:
        progress(f"generating a {size.name} project")
        self.size = size
        home = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.root = home / size.name
        self.env = {"HOME": str(home), "PATH": f"{Path(PACE).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.phase = size.phases * 3 // 5 + 1
        (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
        self._write(".gitignore", _gitignore())
        self._write(EDITED, "pub fn total() {}\n")
        Timings([self.shell("git init -q"), self.pace("init --host claude --verify true")])
        self._write_plans()
        self._write_decisions()
        self._write_files()
        Timings(
            [
                self.shell("git add -A && git commit -qm start && sync && sleep 2 && git status"),
                self.pace(f"verify --plan {self.finished}"),
                self.pace(f"use {self.plan}"),
                self.pace(f"start {self.phase}"),
                self.shell("git commit -qam verified"),
            ]
        )

    def pace(self, arguments: str, name: str = "", expect: str = "", code: int = 0, session: str = "") -> Job:
        """A command, run by the agent of `session` or else by a person."""
        env = self.env | ({"PACE_SESSION": session} if session else {})
        stdin = "" if session else TERMINAL
        return Job(self.root, [PACE, *shlex.split(arguments)], env, name, stdin, expect, code)

    def shell(self, script: str) -> Job:
        return Job(self.root, ["/bin/sh", "-c", script], self.env)

    def git_status(self) -> Job:
        """What a look at the tree is measured against."""
        git = shutil.which("git") or "git"
        return Job(self.root, [git, "status", "--porcelain"], self.env, f"{self.size.name} git status")

    def _write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def _new_plan(self, title: str, phases: int, done: int) -> str:
        created = Timings([self.pace(f"new {title} --phase One", "new")])["new"].outputs[0]
        plan = created.split()[0].removeprefix("PLAN_ID=")
        self._write(f".planning/{plan}/task_plan.md", plan_text(title, phases))
        steps = [step for phase in range(1, done + 1) for step in (f"start {phase}", f"done {phase} --all")]
        Timings(self.pace(step) for step in ["approve --yes", *steps])
        return plan

    def _write_plans(self) -> None:
        self.finished = self._new_plan("Finished", 1, done=1)
        self.unstarted = self._new_plan("Unstarted", 5, done=0)
        for number in range(self.size.plans - 3):
            other = f".planning/2020-01-01-other-{number}"
            shutil.copytree(self.root / ".planning" / self.unstarted, self.root / other)
            self._write(f"{other}/task_plan.md", plan_text(f"Other {number}", 5))
        self.plan = self._new_plan("Billing", self.size.phases, done=self.phase - 1)
        self.ledger = self.root / ".planning" / self.plan / "ledger-worker.jsonl"
        with self.ledger.open("w") as ledger:
            ledger.writelines(
                f'{{"tick":{tick},"ts":"2020-01-01T12:00:00Z","agent":"worker","phase":"1",'
                f'"event":"progress","summary":"Finished step {tick}","files":[]}}\n'
                for tick in range(1, self.size.ledger_lines + 1)
            )

    def _write_decisions(self) -> None:
        decisions = [(RULING, "src/billing/invoices/**"), (OTHER_RULING, "src/webhooks/**")]
        decisions += [(f"Use {words(7)}", f"src/area{n % 50}/**") for n in range(self.size.decisions - 2)]
        for number, (statement, paths) in enumerate(decisions):
            self._write(
                f".pace/decisions/choice-{number}.md",
                f"# {statement}\n\n- **Reasoning:** It {words(15)}\n- **Action:** Keep {words(8)}\n"
                f"- **Paths:** `{paths}`\n- **Date:** 2020-01-01\n",
            )

    def _write_files(self) -> None:
        for number in range(self.size.files):
            directory = number // 20
            self._write(f"src/area{directory // 50}/module{directory}/file{number}.rs", words(100))


def _gitignore() -> str:
    """As long as the usual templates for two languages, with the same kinds of pattern."""
    forms = ["{}/", "*.{}", ".{}", "/{}", "{}-*.log", "**/{}/cache", "*.{}.[co]", "# {}"]
    return "".join(forms[line % len(forms)].format(_WORDS[-line]) + "\n" for line in range(1, 201))


@cache
def project(size: Size) -> Project:
    """The project of this size that the timed rows share."""
    return Project(size)
