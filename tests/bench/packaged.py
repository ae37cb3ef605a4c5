"""The program as each prebuilt package installs it, for someone who has no Rust."""

import os
import platform
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from libraries import ROOT, uncached
from projects import PACE, SCRATCH
from timing import progress

WAYS = ("archive", "npm", "wheel")


@dataclass(frozen=True)
class Installed:
    program: Path
    seconds: float


@cache
def _release() -> Path:
    """The folder of a release's files, where the install script looks for them."""
    version = subprocess.check_output([PACE, "--version"], text=True).split()[1]
    folder = SCRATCH / f"releases/download/v{version}"
    options = ["--repository", SCRATCH.as_uri(), "--out", str(folder), f"linux-{platform.machine()}={PACE}"]
    subprocess.run([sys.executable, ROOT / "packaging/assemble.py", *options], check=True, stdout=sys.stderr)
    return folder


def _command(way: str, prefix: Path) -> list[str | Path]:
    if way == "archive":
        return ["sh", _release() / "install.sh"]
    if way == "npm":
        return ["npm", "install", "--offline", "--global", "--prefix", prefix, *(_release() / "npm").iterdir()]
    progress("building the wheel")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", SCRATCH / "wheel", ROOT], check=True)
    return [*pip, "install", "--no-index", "--prefix", prefix, *(SCRATCH / "wheel").iterdir()]


@cache
def installed(way: str) -> Installed:
    home = SCRATCH / f"home-{way}"
    home.mkdir()
    command = _command(way, home / ".local")
    path = os.pathsep.join(dir for dir in os.get_exec_path() if not shutil.which("cargo", path=dir))
    start = time.perf_counter()
    subprocess.run(command, env={"HOME": str(home), "PATH": path}, check=True, stdout=sys.stderr)
    return Installed(seconds=time.perf_counter() - start, program=uncached(home / ".local/bin/pace"))


def program(way: str) -> Path:
    return installed(way).program
