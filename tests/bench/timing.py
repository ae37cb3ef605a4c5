"""Running whole processes side by side with the floor, and checking what each answered."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

TOOLS = Path(os.environ["BENCH_TOOLS"])
TERMINAL = "tty"


class WrongAnswer(Exception):
    """A process did not do what its row is meant to time."""


@dataclass(frozen=True)
class Job:
    """One process. It is timed if it has a name."""

    cwd: Path
    argv: list[str]
    env: dict[str, str]
    name: str = ""
    stdin: str = ""
    expect: str = ""
    """A regular expression that its output has to contain."""
    code: int = 0

    def encoded(self) -> bytes:
        variables = [f"{key}={value}" for key, value in self.env.items()]
        fields = [self.cwd, self.stdin, len(self.argv), *self.argv, len(variables), *variables]
        return "".join(f"{text}\0" for text in fields).encode()


@dataclass
class Series:
    """The runs of one name, and those of /bin/true just before each."""

    nanoseconds: list[int] = field(default_factory=list)
    floors: list[int] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    peak_kib: int = 0
    fault: str = ""

    @property
    def ms(self) -> float:
        return median(self.nanoseconds) / 1e6

    @property
    def floor_ms(self) -> float:
        return median(self.floors) / 1e6

    @property
    def peak_mb(self) -> float:
        return self.peak_kib * 1024 / 1e6

    @property
    def ratio(self) -> float:
        return self.ms / self.floor_ms


class Timings:
    """Runs jobs in order. A name whose job gave a wrong answer even once has no result."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._series: defaultdict[str, Series] = defaultdict(Series)
        with tempfile.TemporaryFile() as queue, tempfile.TemporaryFile() as results:
            batch = [step for job in jobs for step in _with_floor(job)]
            queue.writelines(job.encoded() for job in batch)
            queue.seek(0)
            subprocess.run([TOOLS / "spawn"], stdin=queue, stdout=results, check=True)
            results.seek(0)
            previous = 0
            for job in batch:
                nanoseconds, peak_kib, code, length = map(int, results.readline().split())
                output = results.read(length).decode()
                series = self._series[job.name]
                if code != job.code or not re.search(job.expect, output):
                    shown = f"{job.name or job.argv} exited {code} with {output[:400]!r}"
                    if not job.name:
                        raise WrongAnswer(shown)
                    series.fault = series.fault or f"{shown}, not {job.code} with /{job.expect}/"
                series.nanoseconds.append(nanoseconds)
                series.floors.append(previous)
                series.outputs.append(output)
                series.peak_kib = max(series.peak_kib, peak_kib)
                previous = nanoseconds

    def __getitem__(self, name: str) -> Series:
        series = self._series[name]
        if series.fault or not series.outputs:
            raise WrongAnswer(series.fault or f"{name} did not run")
        return series


def _with_floor(job: Job) -> list[Job]:
    # The first of the two takes the cold caches that the job before left, which would raise the floor.
    floor = Job(job.cwd, ["/bin/true"], job.env)
    return [floor, floor, job] if job.name else [job]


def progress(text: str) -> None:
    print(f"{text}...", file=sys.stderr, flush=True)
