"""Every command, on each size of project."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median

from payloads import Agent
from projects import LARGE, PACE, SIZES, Project, project
from timing import Job, Timings, WrongAnswer, progress


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    """`{plan}`, `{phase}`, `{finished}` and `{unstarted}` stand for those of the project."""
    expect: str
    code: int = 0


READING = [
    Command("`status`", "status --plan {unstarted}", "Unstarted"),
    Command("`status`, with evidence", "status", "Billing"),
    Command("`check-complete`", "check-complete --plan {unstarted}", "0/5", 1),
    Command("`check-complete`, with evidence", "check-complete", "Task in progress", 1),
    Command("`check-complete`, finished", "check-complete --plan {finished}", "ALL PHASES COMPLETE"),
    Command("`check-complete --since`", "check-complete --since HEAD~1 --plan {finished}", "."),
    Command("`resolve-plan-dir`", "resolve-plan-dir", "billing"),
    Command("`list`", "list", "Billing"),
    Command("`why`", "why webhook retries", "back off exponentially"),
    Command("`recap`", "recap", "Bill each customer"),
    Command("`doctrine`", "doctrine decisions", "pace decide"),
    Command("`next`", "next", "."),
    Command("`report`", "report --plan {plan}", "Billing"),
    Command("`log`", "log", "."),
    Command("`explain`", "explain unfinished", "pace block"),
    Command("`settings`", "settings", "strictness"),
    Command("`completions`", "completions bash", "check-complete"),
    Command("`man`", "man ../man", "."),
    Command("`--help`", "--help", "check-complete"),
]
LEDGERS = [
    Command("`ledger append`", "ledger append progress 'Read the header' --agent worker", "tick"),
    Command("`ledger append`, a short plan", "ledger append note Hello --agent worker --plan {finished}", "tick"),
    Command("`ledger summary`", "ledger summary", "agent worker: (note|progress)"),
    Command("`ledger show`", "ledger show", "Read the header"),
]
WRITING = [
    Command("`doctor`", "doctor", "ok +sample"),
    Command("`sweep`", "sweep --dry-run", "."),
    Command("`loop`, one idle round", "loop --rounds 1 --plan {unstarted} -- true", "Round 1", 6),
    Command("`attest`", "attest --plan {finished}", "."),
    Command("`demo`", "demo", "ALL PHASES COMPLETE"),
    Command("`decide`", "decide currency 'Bill in euros' --reasoning 'Most customers pay so'", "currency"),
    Command("`note`", "note 'Read the tax tables'", "progress.md"),
    Command("`add`", "add Extra --task Something", "Extra"),
    Command("`approve`", "approve --yes", "pproved"),
    Command("`block`", "block 'Which currency?' --phase {phase}", "locked"),
    Command("`start`", "start {phase}", "hase {phase}"),
    Command("`done`, a task", "done {phase}.1", "{phase}.1"),
    Command("`skip`", "skip {phase}.2", "{phase}.2"),
    Command("`done`, a phase", "done {phase} --all", "Completed phase"),
    Command("`verify`", "verify --plan {finished}", "ALL PHASES COMPLETE"),
    Command("`fix`", "fix Typo", "Typo"),
    Command("`upgrade`", "upgrade", "PLAN_ID="),
    Command("`new`", "new Search --phase Index", "PLAN_ID="),
    Command("`close`", "close --abandon 'Not needed'", "archive|losed|bandoned"),
    Command("`import`", "import .planning/{unstarted}/task_plan.md", "PLAN_ID="),
    Command("`use`", "use {plan}", "{plan}"),
    Command("`uninstall`", "uninstall --host claude", "Claude Code"),
    Command("`init`", "init --host claude", "pace is on"),
]


def jobs_of(where: Project, commands: list[Command]) -> Iterator[Job]:
    for command in commands:
        arguments, expect = (text.format_map(vars(where)) for text in (command.arguments, command.expect))
        yield where.pace(arguments, f"{where.size.name} {command.name}", expect, command.code)


@cache
def reading() -> Timings:
    """The commands that leave the plan as it is, and `git status` beside them."""
    projects = [project(size) for size in SIZES]
    progress("timing commands that read")
    jobs: list[Job] = []
    for where in projects:
        # Git would read all of a ledger whose time has changed. A session leaves the decisions indexed.
        jobs.append(where.shell(f"git update-index --assume-unchanged {where.ledger}"))
        jobs.append(Agent(where, "claude", "reader").event("SessionStart", {"source": "startup"}))
    for where in projects * 21:
        jobs += [*jobs_of(where, READING), where.git_status()]
    for where in projects * 21:
        beside = where.root / ".planning" / where.finished / where.ledger.name
        jobs += [where.shell(f"ln {where.ledger} {beside}"), *jobs_of(where, LEDGERS)]
        jobs.append(where.shell(f"rm {beside} && truncate -s {where.ledger.stat().st_size} {where.ledger}"))
    return Timings(jobs)


@cache
def writing() -> Timings:
    """The commands that move work along. Git puts the plans back after each round."""
    jobs: list[Job] = []
    for where in [project(size) for size in SIZES] * 7:
        jobs += jobs_of(where, WRITING)
        jobs.append(where.shell("git checkout -q .planning .pace && git clean -fdq .planning .pace"))
    progress("timing commands that write")
    return Timings(jobs)


def first_screen_ms() -> float:
    """From starting bare `pace` in a terminal until it has drawn the active plan's title."""
    return median(_first_screen(project(LARGE)) for _ in range(9)) * 1e3


def _first_screen(where: Project) -> float:
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    env, screen = where.env | {"TERM": "xterm-256color"}, b""
    start = time.perf_counter()
    with subprocess.Popen(
        [PACE], cwd=where.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as process:
        while b"Billing" not in screen and select.select([ours], [], [], 5)[0]:
            screen += os.read(ours, 1 << 16)
        elapsed = time.perf_counter() - start
        process.kill()
    os.close(ours)
    os.close(theirs)
    if b"Billing" not in screen or b"\x1b[?1049h" not in screen:
        raise WrongAnswer(f"the terminal shows {screen[:400]!r}")
    return elapsed
