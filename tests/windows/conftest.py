"""The Windows build under Wine. `PACE_EXE` names it; `tests/run windows` builds it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from wine import Project, Wine


@pytest.fixture(scope="session")
def wine() -> Iterator[Wine]:
    with tempfile.TemporaryDirectory() as home:
        wine = Wine(Path(home))
        subprocess.run(["wineserver", "--persistent"], env=wine.env, check=True)
        try:
            # Wine's own services inherit these streams, and would keep a pipe open.
            quiet = subprocess.DEVNULL
            subprocess.run(["wine", "wineboot", "--init"], env=wine.env, check=True, stdout=quiet, stderr=quiet)
            shutil.copy(os.environ["PACE_EXE"], wine.drive / "windows/pace.exe")
            library = wine.drive / "windows/system32/bcryptprimitives.dll"
            if not library.exists():
                source = Path(__file__).with_name("bcryptprimitives.c")
                subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", source, "-o", library], check=True)
            yield wine
        finally:
            # This ends only the server of this prefix.
            subprocess.run(["wineserver", "--kill"], env=wine.env, check=False)
            subprocess.run(["wineserver", "--wait"], env=wine.env, check=False)


@pytest.fixture
def project(wine: Wine, request: pytest.FixtureRequest) -> Project:
    return Project(wine, f"My Work/Größe {request.node.name[5:25]}")
