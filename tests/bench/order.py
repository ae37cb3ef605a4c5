"""Writes the linker script that lists the functions which hooks and the quick commands run."""

import re
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import commands
import hooks
from payloads import HOSTS, Agent
from projects import SCRATCH, SMALL, project
from timing import TOOLS, Job, Timings, progress

SCRIPT = Path(__file__).parents[2] / "pace-cli/hot-functions.ld"
FRAME = """\
/* Written by `tests/bench/run --order`: the functions that hooks run, those that they share first.
   A name that is missing or out of date costs at most a page fault. */
SECTIONS {{ .text.hot : {{
*(.iplt)
/* What the C library runs at start-up, though not under valgrind. */
*libc.a:dl-object.o(.text) *libc.a:dl-lookup.o(.text) *libc.a:strcmp-avx2.o(.text)
{}
}} }} INSERT BEFORE .text;
/* Unnamed constants cannot be told apart, so they stay together, away from the libraries' large tables. */
SECTIONS {{ .rodata.hot : {{
*(.rodata..L* .rodata.*pace_* .rodata.cst* .rodata.str*)
}} }} INSERT BEFORE .rodata;
"""
LONGEST = 120
"""A longer name is cut here, and then matches a few of its relatives too."""
QUICK = ("`status`", "`check-complete`", "`ledger append`")


def traced(job: Job, trace: Path) -> Job:
    options = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={trace}"]
    return replace(job, argv=[shutil.which("valgrind") or "valgrind", *options, *job.argv], name="")


def sections() -> dict[str, str]:
    """By function, a pattern for the section of code that holds it, from the map that lld wrote."""
    found, current = {}, ""
    for line in (TOOLS / "pace.map").read_text().splitlines():
        name = line.split()[-1]
        if section := re.fullmatch(r"(\S+):\((\S+)\)", name):
            current = pattern(*section.groups())
        else:
            found[name] = current
    return found


def pattern(file: str, section: str) -> str:
    """What matches the section in later builds too, whose hashes and back references differ."""
    if member := re.search(r"(\w+\.a)\((\S+)\)", file):
        return f"*{member[1]}:{member[2]}({section})"
    if section == ".text":
        name = re.sub(r".*([/(]|[0-9a-f]{16}-)", "", file.rstrip(")"))
        return f"*{name}({section})"
    name = re.sub(r"Cs\w+?_", "Cs*_", re.sub(r"\.\d+$", "*", section))
    name = re.sub(r"B([0-9A-Za-z]{1,2})_", lambda reference: f"B{'?' * len(reference[1])}_", name)
    return f"*({name})" if len(name) <= LONGEST else f"*({name[:LONGEST]}*)"


def main() -> None:
    small = project(SMALL)
    jobs: list[Job] = []
    for agent in (Agent(small, host, host) for host in HOSTS):
        jobs += [*hooks.join(agent), *hooks.turn(agent, "hook")]
    jobs += commands.jobs_of(small, [command for command in commands.READING if command.name in QUICK])
    progress("tracing")
    Timings(traced(job, SCRATCH / f"trace-{at}") if job.name else job for at, job in enumerate(jobs))

    holders = sections()
    users: defaultdict[str, set[str]] = defaultdict(set)
    for at, job in enumerate(jobs):
        trace = (SCRATCH / f"trace-{at}").read_text() if job.name else ""
        for function in holders.keys() & re.findall(r"^fn=([\w$.]+)", trace, re.MULTILINE):
            users[holders[function]].add(job.name)
    order = sorted(users, key=lambda section: (-len(users[section]), sorted(users[section]), section))
    SCRIPT.write_text(FRAME.format("\n".join(order)))


if __name__ == "__main__":
    main()
