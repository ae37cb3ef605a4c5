"""A branch of few and of many files in the large project, and the project's history."""

from dataclasses import replace
from functools import cache

from projects import EDITED, LARGE, Project
from timing import Job, Timings, progress

DIFFS = (10, 5_000)
COMMANDS = {
    "`check-complete --since`": ("check-complete --since start", "ALL PHASES COMPLETE"),
    "`report --since`": ("report --since start", "Plan: Branch"),
}
HISTORY = {
    "`why PATH`": (f"why {EDITED}", "Changed on"),
    "`why PATH:LINE`": (f"why {EDITED}:2", "Changed on"),
    "`log`": ("log", "In all"),
    "`log --since`": ("log --since 3d --totals", "In all"),
}


def _branch(where: Project, files: int) -> list[Job]:
    """Makes a branch whose one phase changes this many files."""
    edit = f"(echo {EDITED}; git ls-files src/area* | head -{files - 1}) | xargs sed -i '$a more'"
    return [
        where.shell(f"git checkout -qB diff-{files} start"),
        *map(where.pace, ["new Branch --phase Work", "approve --yes", "start 1"]),
        where.shell(edit),
        where.pace("done 1"),
        where.shell("git add -A && git commit -qm work && sleep 2 && git status"),
        where.pace("verify"),
    ]


@cache
def timings() -> Timings:
    """Each command beside `git status`, in a project of its own since the branches change it."""
    where = Project(LARGE)
    progress("timing branches")
    jobs = [where.shell("git branch start")]
    for files in DIFFS:
        timed = [where.pace(words, f"{files} {name}", expect) for name, (words, expect) in (COMMANDS | HISTORY).items()]
        jobs += _branch(where, files) + [*timed, replace(where.git_status(), name=f"{files} git status")] * 11
    return Timings(jobs)
