"""Each way to build and install pace, from a copy of the repository into a fresh directory outside it.

The builds are unoptimised and share one build directory, so that dependencies compile once for the
program and once for the module.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = Path(sys.executable).parent
BUILD = REPOSITORY / "target/packaging"
BUILDING = os.environ | {
    "CARGO_TARGET_DIR": str(BUILD),
    "CARGO_BUILD_BUILD_DIR": str(BUILD),
    "MATURIN_PEP517_ARGS": "--profile dev",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PYTHONPATH": "",
}
USE = """
import importlib.resources, pace, pace.harness
assert pace.check_text("- [x] Build it")
assert importlib.resources.files("pace").joinpath("py.typed").is_file()
pace.Project().init()
print(pace.__version__, pace.harness.Guard().agent_tools[0].name)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A repository of the files that git would commit, changed or not."""
    source = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).split("\0"):
        if (REPOSITORY / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, source / name)
    git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
        run(*git, *arguments, cwd=source)
    return source


def build(kind, source, folder):
    run(sys.executable, "-m", "build", "--no-isolation", f"--{kind}", "-o", folder, source, env=BUILDING)
    [file] = folder.iterdir()
    return file


@pytest.fixture(scope="session")
def wheel(source, tmp_path_factory):
    return build("wheel", source, tmp_path_factory.mktemp("wheel"))


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_pip_gives_the_module_and_the_native_program(kind, source, wheel, user, tmp_path):
    requirement = {"wheel": wheel, "git": f"git+{source.as_uri()}"}.get(kind) or build(kind, source, tmp_path / "dist")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "the venv")
    python, pace = (tmp_path / "the venv/bin" / name for name in ("python", "pace"))
    run(sys.executable, "-m", "pip", "--python", python, "install", requirement, env=BUILDING)

    assert user.runs(python, "-c", USE).split() == [user.runs(pace, "--version").split()[1], "pace_new"]
    user.has_a_working_pace(pace)
    if sys.platform == "linux":
        headers = run("readelf", "--program-headers", pace)
        assert "EXEC" in headers and "INTERP" not in headers, "the program is not linked statically"


@pytest.mark.parametrize("tool", ["uv tool install --offline", "pipx install --backend uv"])
def test_a_tool_installer_takes_the_wheel_with_no_rust(tool, wheel, user):
    program, *arguments = tool.split()
    (user.bin / "uv").symlink_to(TOOLS / "uv")
    user.runs(TOOLS / program, *arguments, "--python", sys.executable, wheel, UV_OFFLINE="1")
    user.has_a_working_pace()


def test_cargo_installs_the_program_from_git(source, user):
    # With the wheel's link settings, its dependencies need not compile again.
    shared = ["--debug", "--config", source / "pace-cli/.cargo/config.toml"]
    options = ["--locked", *shared, "--root", user.bin.parent, "--git", source.as_uri()]
    run("cargo", "install", *options, "pace-cli", env=BUILDING, cwd=user.home)
    user.has_a_working_pace()


def test_the_workflows_pass_actionlint():
    actionlint = shutil.which("actionlint")
    if not actionlint:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("actionlint is not on PATH")
    run(actionlint, *REPOSITORY.glob(".github/workflows/*.yml"))
