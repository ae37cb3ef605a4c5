"""A project that has long used spec-kit and decision records, beside one that has just begun to."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hooks import ALLOWED, PROMPT
from payloads import Agent
from projects import EDITED, OTHER_RULING, PACE, SCRATCH, Project, words
from timing import Job, Timings, progress

FEW, MANY = 3, 500
EVENTS = ["prompt", "prompt that recalls a record", "before an edit", "after an edit", "before an edit, no work"]
IMPORTS = (1_000, 10_000)


def tasks(phases: int, mark: str) -> str:
    """A task list as spec-kit writes it, with ten tasks in each phase."""
    parts = [f"# Tasks: {words(3)}\n"]
    for phase in range(1, phases + 1):
        boxes = "".join(f"- [{mark}] T{phase * 10 + n:03} [P] Make {words(12)}\n" for n in range(10))
        parts.append(f"## Phase {phase}: Build {words(3)}\n\n**Goal**: {words(20)}\n\n### Implementation\n\n{boxes}")
    return "\n".join(parts)


class Adopted(Project):
    """`count` finished features and as many records, and one open feature."""

    def __init__(self, count: int) -> None:
        progress(f"generating a project with {count} old features")
        home = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.root = home / "adopted"
        self.env = {"HOME": str(home), "PATH": f"{Path(PACE).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self._write(EDITED, "pub fn total() {}\n")
        self._write(".specify/memory/constitution.md", "# Rules\n")
        for number in range(1, count + 1):
            title = OTHER_RULING if number == 1 else f"Use {words(4)}"
            record = f"# {title}\n\n## Status\n\nAccepted\n\n## Context\n\n{words(200)}\n\n## Decision\n\n{words(60)}\n"
            self._write(f"docs/adr/{number:04}-choice.md", record)
            self._write(f"specs/{number:03}-old/tasks.md", tasks(6, "x"))
        self._write("specs/999-billing/tasks.md", tasks(6, " "))
        Timings([self.shell("git init -q"), self.pace("init --host claude --verify true"), self.shell("sleep 0.1")])


def session(project: Adopted, label: str) -> Iterator[Job]:
    agent = Agent(project, "claude", "adopted")
    start = agent.event("SessionStart", {"source": "startup"}, f"{label} session start", "Phase")
    for _ in range(30):
        yield start
        yield agent.event("PreToolUse", agent.edit(EDITED).before, f"{label} before an edit, no work", "999-billing")
    yield project.pace("approve --yes")
    yield project.pace("start 1", session=agent.session)
    recalling = {"prompt": "Should webhook retries back off exponentially?"}
    for _ in range(30):
        edit = agent.edit(EDITED)
        yield agent.event("SessionStart", {"source": "clear"}, "", "Phase")
        yield agent.event("UserPromptSubmit", {"prompt": PROMPT}, f"{label} prompt", ALLOWED)
        yield agent.event("UserPromptSubmit", recalling, f"{label} prompt that recalls a record", ALLOWED)
        yield agent.event("PreToolUse", edit.before, f"{label} before an edit", ALLOWED)
        yield agent.event("PostToolUse", edit.after, f"{label} after an edit", ALLOWED)


@cache
def by_age() -> Timings:
    young, old = (session(Adopted(count), str(count)) for count in (FEW, MANY))
    return Timings([job for pair in zip(young, old, strict=True) for job in pair])


@cache
def imports() -> Timings:
    """Dry runs of importing task lists of two sizes."""
    project = Adopted(0)
    for count in IMPORTS:
        (project.root / f"{count}.md").write_text(tasks(count // 10, "x"))
    jobs = [project.pace(f"import {count}.md --dry-run", str(count), f"{count} of {count}") for count in IMPORTS]
    return Timings(jobs * 5)
