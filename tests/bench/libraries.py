"""The C and Python interfaces, built for release and timed by the drivers beside this file."""

import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from hooks import join
from payloads import Agent
from projects import EDITED, SCRATCH, SMALL, project
from timing import Timings, progress

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILT = ROOT / "target/release"


@cache
def _build() -> None:
    progress("building the libraries")
    packages = ["-p", "pace-ffi", "-p", "pace-py"]
    subprocess.run(["cargo", "build", "--locked", "--release", *packages], cwd=ROOT, check=True)


def _figure(*argv: str | Path) -> float:
    """What a driver prints. The session `embedded` is on the small project's phase."""
    small = project(SMALL)
    env = small.env | {"PYTHONPATH": str(SCRATCH / "python"), "LD_LIBRARY_PATH": str(BUILT)}
    driver = replace(small.shell(""), argv=list(map(str, argv)), env=env, name="driver")
    return float(Timings([*join(Agent(small, "claude", "embedded")), driver])["driver"].outputs[0])


@cache
def _python() -> list[str | Path]:
    _build()
    package = shutil.copytree(ROOT / "pace-py/python/pace", SCRATCH / "python/pace")
    shutil.copy(BUILT / "lib_pace.so", package / "_pace.abi3.so")
    return [sys.executable, HERE / "embedded.py"]


def c_event_us() -> float:
    _build()
    driver, flags = SCRATCH / "embedded", [f"-I{ROOT}/pace-ffi/include", f"-L{BUILT}", "-lpace"]
    subprocess.run(["cc", "-O2", "-o", driver, HERE / "embedded.c", *flags], check=True)
    return _figure(driver, project(SMALL).root, "embedded", EDITED)


def python_event_us() -> float:
    return _figure(*_python(), project(SMALL).root, "embedded", EDITED)


def python_import_ms() -> float:
    return _figure(*_python(), "import pace")
