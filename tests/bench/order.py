"""Writes the linker script that lists the functions which hooks and the quick commands run."""

import re
import shutil
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import commands
import hooks
from payloads import HOSTS, Agent
from projects import PACE, SCRATCH, SMALL, project
from timing import TOOLS, Job, Timings, progress

SCRIPT = Path(__file__).parents[2] / "pace-cli/hot-functions.ld"
FRAME = """\
/* Written by `tests/bench/run --order`: the functions that hooks run, those that they share first, each with its
   jump tables. A name that is missing or out of date costs at most a page fault. */
SECTIONS {{ .text.hot : {{
/* Valgrind does not run these, or has no names for them. */
*(.iplt) *crtbegin*.o(.text*) *blake3_sse41*.o(.text .rodata)
*:dl-object.o(.text) *:dl-lookup.o(.text) *:dl-setup_hash.o(.text) *:strcmp-avx2.o(.text*)
{}
}} }} INSERT BEFORE .text;
/* Unnamed constants cannot be told apart, so they stay together, away from the libraries' large tables. */
SECTIONS {{ .rodata.hot : {{
*(.rodata.str* .rodata.cst*) *(.rodata._RNv*pace_* .rodata._RNv*serde_json* .rodata._RNv*itoa*) *(.rodata..L*)
}} }} INSERT BEFORE .rodata;
"""
QUICK = ("`status`", "`check-complete`", "`ledger append`")


def traced(job: Job, program: str, trace: Path) -> Job:
    options = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={trace}"]
    return replace(job, argv=[shutil.which("valgrind") or "valgrind", *options, program, *job.argv[1:]], name="")


def sections(build: str) -> dict[str, str]:
    """By function, a pattern for the section of code that holds it, from the map that lld wrote."""
    found, current = {}, ""
    for line in (TOOLS / f"{build}.map").read_text().splitlines():
        name = line.split()[-1]
        if section := re.fullmatch(r"(\S+):\((\S+)\)", name):
            current = pattern(*section.groups())
        else:
            found[name] = current
    return found


def pattern(file: str, section: str) -> str:
    """What matches the section in later builds too, whose hashes and back references differ."""
    if not file.endswith(".rcgu.o"):
        return f"*[/:]{re.split('[/(]', file.rstrip(')'))[-1]}(.text* .rodata*)"
    name = re.sub(r"^\.text\.(unlikely\.)?", "", section)
    name = re.sub(r"17h[0-9a-f]{16}E.*", "17h*", name)
    name = re.sub(r"Cs\w+?_", "Cs*_", re.sub(r"\.\d+$", "*", name))
    name = re.sub(r"B[0-9A-Za-z]{1,2}_", "B*_", name)
    return f"*(.[rt]*.{name})"


def in_order(build: str, program: str) -> list[str]:
    """The patterns for what `program` runs."""
    small = project(SMALL)
    jobs: list[Job] = []
    for agent in (Agent(small, host, host) for host in HOSTS):
        jobs += [*hooks.join(agent), *hooks.turn(agent, "hook")]
    jobs += commands.jobs_of(small, [command for command in commands.READING if command.name in QUICK])
    progress(f"tracing the {build} program")
    Timings(traced(job, program, SCRATCH / f"trace-{at}") if job.name else job for at, job in enumerate(jobs))

    holders = sections(build)
    users: defaultdict[str, set[str]] = defaultdict(set)
    for at, job in enumerate(jobs):
        trace = (SCRATCH / f"trace-{at}").read_text() if job.name else ""
        for function in holders.keys() & re.findall(r"^fn=([\w$.]+)", trace, re.MULTILINE):
            users[holders[function]].add(job.name)
    return sorted(users, key=lambda section: (-len(users[section]), sorted(users[section]), section))


def main(dynamic: str) -> None:
    """The two builds spell their functions' names differently, so each has lines of its own."""
    order = dict.fromkeys([*in_order("static", PACE), *in_order("dynamic", dynamic)])
    SCRIPT.write_text(FRAME.format("\n".join(order)))


if __name__ == "__main__":
    main(*sys.argv[1:])
