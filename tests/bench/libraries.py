"""What is built from the workspace's root: the C and Python interfaces, and the dynamically linked program."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from hooks import join
from payloads import Agent
from projects import SCRATCH, SMALL, Project, project
from timing import Timings, progress

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILT = ROOT / "target/release"


@cache
def _build(*packages: str) -> None:
    progress(f"building {' and '.join(packages)}")
    options = [f"--package={package}" for package in packages]
    subprocess.run(["cargo", "build", "--locked", "--release", *options], cwd=ROOT, check=True)


def uncached(program: Path) -> Path:
    """Drops `program` from the page cache."""
    with program.open() as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return program


@cache
def program() -> Path:
    """The program as `cargo install --git` builds it."""
    _build("pace-cli")
    return uncached(BUILT / "pace")


@cache
def c_driver() -> list[str | Path]:
    _build("pace-ffi", "pace-py")
    driver, flags = SCRATCH / "embedded", [f"-I{ROOT}/pace-ffi/include", f"-L{BUILT}", "-lpace"]
    subprocess.run(["cc", "-O2", "-o", driver, HERE / "embedded.c", *flags], check=True)
    return [driver]


@cache
def python_driver() -> list[str | Path]:
    _build("pace-ffi", "pace-py")
    package = shutil.copytree(ROOT / "pace-py/python/pace", SCRATCH / "python/pace")
    shutil.copy(BUILT / "lib_pace.so", package / "_pace.abi3.so")
    return [sys.executable, HERE / "embedded.py"]


def _figure(where: Project, *argv: str | Path) -> float:
    """What a driver prints. The session `embedded` is on the project's phase."""
    env = where.env | {"PYTHONPATH": str(SCRATCH / "python"), "LD_LIBRARY_PATH": str(BUILT)}
    driver = replace(where.shell(""), argv=list(map(str, argv)), env=env, name="driver")
    return float(Timings([*join(Agent(where, "claude", "embedded")), driver])["driver"].outputs[0])


def event_us(driver: list[str | Path], where: Project, file: str) -> float:
    """The time of the event before an edit of `file`, or before a read if that is empty."""
    return _figure(where, *driver, where.root, "embedded", file)


def python_import_ms() -> float:
    return _figure(project(SMALL), *python_driver(), "import pace")
