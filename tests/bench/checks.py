"""How often one `done` runs a check, and what the copy for the old tests costs."""

import tempfile
from functools import cache
from pathlib import Path

from projects import PACE, SCRATCH, Project, words
from timing import Timings, progress

TEST = "tests/test_total.py"
STANDING = "def test_total():\n    assert total() == 1\n"
CHANGES = {
    "source alone": ("echo '# Tidied' >> src/total.py", 0),
    "a test added": (f"printf 'def test_more():\\n    assert total()\\n' >> {TEST}", 0),
    "a test renamed": (f"sed -i s/test_total/test_sum/ {TEST}", 0),
    "a test bent": (f"sed -i s/1/2/ {TEST} src/total.py", 1),
}
MOST_RUNS = dict(zip(CHANGES, (1, 1, 2, 3), strict=True))
# It passes while the test wants what the code gives, and takes next to no time itself.
CHECK = f'grep -q "== $(grep -o [0-9] src/total.py)" {TEST}'


class Installed(Project):
    """5,000 files of its own, and 50,000 in the 1,000 packages of its `node_modules`."""

    def __init__(self) -> None:
        progress("generating a project with a large node_modules")
        home = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.root = home / "installed"
        self.env = {"HOME": str(home), "PATH": f"{Path(PACE).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self._write(".gitignore", "node_modules/\n")
        self._write("src/total.py", "def total():\n    return 1\n")
        self._write(TEST, STANDING)
        for number in range(5_000):
            self._write(f"src/part{number // 20}/file{number}.js", words(500))
        for number in range(50_000):
            self._write(f"node_modules/package{number // 50}/lib/file{number}.js", "")
        commit = "git add -A && git -c user.name=dev -c user.email=dev@example.com commit -qm start && sleep 2"
        Timings([self.shell("git init -q"), self.pace(f"init --verify '{CHECK}'"), self.shell(commit)])


@cache
def timings() -> Timings:
    project, jobs = Installed(), []
    for name, (change, code) in list(CHANGES.items()) * 5:
        jobs += [project.pace("fix Total"), project.shell(change), project.pace("done", name, "Running", code)]
        jobs.append(project.shell("git checkout -q . && git clean -fdq && rm -f .pace/local/old-tests-*"))
    progress("timing `done`")
    return Timings(jobs)


def runs(change: str) -> tuple[str, float]:
    series = timings()[change]
    return f"{series.ms:,.0f} ms", max(output.count("Running `") for output in series.outputs)


def setting_up() -> tuple[str, float]:
    """Making the copy and removing it, as the time that a second run adds."""
    one, two = (timings()[change].ms for change in ("source alone", "a test renamed"))
    return f"{two:,.0f} ms against {one:,.0f}", (two - one) / 1000
