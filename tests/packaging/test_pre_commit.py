"""The hook of `.pre-commit-hooks.yaml`, under the real pre-commit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PACE = Path(os.environ.get("PACE_BIN", ROOT / "target/debug/pace"))
PLANNED = "pace new Feature --phase One --phase Two && git add -A && git commit -m plan"


@pytest.fixture
def sh(tmp_path):
    """Runs a script in a project with the hook installed, and gives its exit code and output."""
    # The built program stands in for the one that pre-commit would build from this repository.
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    project = tmp_path / "project"
    project.mkdir()
    settings = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(settings))
    (tmp_path / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    path = os.pathsep.join([str(PACE.parent), str(Path(sys.executable).parent), os.defpath])
    env = {"HOME": str(tmp_path), "PATH": path, "PACE_APPROVAL": "off"}

    def run(script):
        done = subprocess.run(["sh", "-c", f"exec 2>&1; {script}"], cwd=project, env=env, stdout=subprocess.PIPE)
        return done.returncode, done.stdout.decode()

    code, shown = run(
        "git init -b main && echo good > app && echo 1 > notes && mkdir .pace"
        " && echo 'verify = \"grep -q good app\"' > .pace/config.toml"
        " && pre-commit install && git add -A && git commit -m first"
    )
    assert code == 0, shown
    return run


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(
            "pace start 1 && echo 2 >> app && echo 2 > notes && pace done && git add app .planning", id="stashed"
        ),
        pytest.param(
            "pace done 1 && pace done 2 && pace close && echo 2 > notes && git add -A", id="closed, then edited"
        ),
        pytest.param(
            "git checkout -b side && pace done 1 && pace start 2 && git add -A && git commit -nm side"
            " && git checkout main && echo 2 > notes && git commit -am notes && git merge --no-commit side",
            id="merge",
        ),
    ],
)
def test_an_honest_commit_goes_through(sh, script):
    code, shown = sh(f"{PLANNED} && {script} && git commit -m work")
    assert code == 0 and shown.count("Passed") >= 2, shown


@pytest.mark.parametrize(
    ("script", "says", "cure"),
    [
        ("pace start 1 && git add -A", "is in progress", "pace done"),
        ("pace start 1 && git add -A && pace done", "stage the rest", "true"),
        ("pace done 1 && echo bad > app && git add -A", "failed", "echo good > app"),
    ],
)
def test_a_refusal_has_a_way_on(sh, script, says, cure):
    code, shown = sh(f"{PLANNED} && {script} && git commit -m work")
    assert code == 1 and says in shown, shown
    code, shown = sh(f"{cure} && git add -A && git commit -m work")
    assert code == 0, shown
