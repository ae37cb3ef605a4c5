"""Long histories from PACEflow and pm, each at two sizes, to show how time grows."""

import json
from functools import cache

from specs import Adopted
from timing import Job, Timings

SIZES = (200, 2_000)
COMMANDS = ("`status` of PACEflow's changes", "`import` of pm's features")


def _paceflow(count: int) -> Job:
    project = Adopted(0)
    ids = [f"CHG-{2000 + number // 50}0101-{number % 50 + 1:02}" for number in range(count)]
    index = "".join(f"- [x] {id} Change #change [tasks:: T-{n:03}~T-{n:03}]\n" for n, id in enumerate(ids, 1))
    marks = "<!-- APPROVED -->\n<!-- VERIFIED -->"
    tasks = "".join(f"### {id}: Change\n{marks}\n- [x] T-{n:03} Task\n\n" for n, id in enumerate(ids, 1))
    (project.root / "implementation_plan.md").write_text(f"# Plan\n\n## 变更索引\n\n{index}\n<!-- ARCHIVE -->\n")
    (project.root / "task.md").write_text(f"# Tasks\n\n## 活跃任务\n\n{tasks}<!-- ARCHIVE -->\n")
    return project.pace("status --plan artifacts", f"{count} {COMMANDS[0]}", ids[0])


def _pm(count: int) -> Job:
    project = Adopted(0)
    features = [
        {"id": str(n), "title": f"Feature {n}", "status": "done", "decisions": [{"decision": f"Take way {n}"}]}
        for n in range(count)
    ]
    (project.root / ".pm").mkdir()
    (project.root / ".pm/data.json").write_text(json.dumps({"features": features}))
    return project.pace("import .pm/data.json --dry-run", f"{count} {COMMANDS[1]}", f"{count} plans")


@cache
def timings() -> Timings:
    return Timings([job(count) for job in (_paceflow, _pm) for count in SIZES] * 3)
