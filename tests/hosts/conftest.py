"""Real hosts against a scripted model. `PACE_BIN` names the program under test."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from agent import REPOSITORY, Agent
from box import Box, can_isolate
from claude import Claude


@pytest.fixture(scope="session")
def pace() -> Path:
    """The program under test, on a machine that has what these tests need."""
    program = Path(os.environ.get("PACE_BIN") or REPOSITORY / "target/debug/pace").resolve()
    needs = {
        f"{program} (build it, or set PACE_BIN)": program.is_file(),
        "a Linux network namespace (unshare, nsenter, ip)": can_isolate(),
        **{tool: bool(shutil.which(tool)) for tool in ("curl", "git", "micromamba", "npm", "tmux")},
    }
    if missing := [need for need, met in needs.items() if not met]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the host tests need {', '.join(missing)}")
    return program


@pytest.fixture
def box(pace: Path) -> Iterator[Box]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        box = Box(Path(root).resolve(), pace)
        yield box
        box.close()


@pytest.fixture
def start(box: Box) -> Iterator[Callable[[type[Agent]], Agent]]:
    """Starts a conversation with a host, and ends it after the test."""
    agents: list[Agent] = []

    def start(host: type[Agent]) -> Agent:
        agents.append(host(box))
        return agents[-1]

    yield start
    for agent in agents:
        agent.close()


@pytest.fixture
def claude(start: Callable[[type[Agent]], Agent]) -> Agent:
    return start(Claude)
