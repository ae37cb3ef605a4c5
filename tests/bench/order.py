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
from timing import Job, Timings, progress

SCRIPT = Path(__file__).parents[2] / "pace-cli/hot-functions.ld"
HEADER = """\
/* Written by `tests/bench/run --order`: the functions that hooks run, those that they share first.
   A name that is missing or out of date costs at most a page fault. */
"""
QUICK = ("`status`", "`check-complete`", "`ledger append`")


def traced(job: Job, trace: Path) -> Job:
    options = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={trace}"]
    return replace(job, argv=[shutil.which("valgrind") or "valgrind", *options, *job.argv], name="")


def patterns(trace: Path) -> set[str]:
    """The Rust functions in a trace, without the hashes that change from build to build."""
    names = re.findall(r"^fn=(_ZN[\w$.]+?17h(?=[0-9a-f]{16}E)|_R\w+)", trace.read_text(), re.MULTILINE)
    return {re.sub(r"Cs[0-9A-Za-z]+_", "Cs*", name) for name in names}


def main() -> None:
    small = project(SMALL)
    jobs: list[Job] = []
    for agent in (Agent(small, host, host) for host in HOSTS):
        jobs += [*hooks.join(agent), *hooks.turn(agent, "hook")]
    jobs += commands.jobs_of(small, [command for command in commands.READING if command.name in QUICK])
    progress("tracing")
    Timings(traced(job, SCRATCH / f"trace-{at}") if job.name else job for at, job in enumerate(jobs))

    users: defaultdict[str, set[str]] = defaultdict(set)
    for at, job in enumerate(jobs):
        for pattern in patterns(SCRATCH / f"trace-{at}") if job.name else ():
            users[pattern].add(job.name)
    order = sorted(users, key=lambda pattern: (-len(users[pattern]), sorted(users[pattern]), pattern))
    lines = "".join(f"*(.text*.{pattern}*)\n" for pattern in order)
    SCRIPT.write_text(f"{HEADER}SECTIONS {{ .text.hot : {{\n{lines}}} }} INSERT BEFORE .text;\n")


if __name__ == "__main__":
    main()
