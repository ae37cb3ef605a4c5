"""Tests of the Python package. `tests/run python` puts it on the path, and names the program in `PACE_BIN`."""

import os

import pytest

import pace


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """An empty current directory, with nothing of the developer's own settings or agent around it."""
    for name in os.environ.keys() - {"PATH", "PACE_BIN", "PYTHONPATH", "CI", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def project(root):
    project = pace.Project()
    project.init()
    return project


@pytest.fixture
def box(tmp_path):
    """A throw-away home and project whose commands have an empty environment and loopback alone."""
    from box import Box, can_isolate

    if not can_isolate():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Claude Code is only run in a network namespace")
    (tmp_path / "box").mkdir()
    box = Box(tmp_path.resolve() / "box", os.environ["PACE_BIN"])
    box.env["PYTHONPATH"] = os.environ["PYTHONPATH"]
    yield box
    box.close()
