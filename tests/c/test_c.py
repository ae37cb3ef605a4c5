"""The C ABI, as installed. `tests/run c` builds the libraries beside `PACE_BIN`."""

import os
import re
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run([REPOSITORY / "pace-ffi/install", prefix, Path(os.environ["PACE_BIN"]).parent], check=True)
    return prefix


@pytest.fixture
def run(prefix, tmp_path):
    """Runs a command in an empty directory, with only the installed library in its environment."""
    (tmp_path / "project").mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LD_LIBRARY_PATH": f"{prefix}/lib"}
    env["PKG_CONFIG_PATH"] = f"{prefix}/lib/pkgconfig"

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path / "project", env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    return run


def build(run, source, *options):
    run(
        "cc",
        "-std=c11",
        *STRICT,
        source,
        "-o",
        "../program",
        *options,
        *run("pkg-config", "--cflags", "--libs", "pace").split(),
    )
    return "../program"


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_the_header_serves_c_and_cpp(run, tmp_path, compiler):
    source = tmp_path / "abi.txt"
    source.write_text("#include <pace.h>\nint main(void) { return pace_abi_version() != PACE_ABI_VERSION; }\n")
    run(*compiler, *STRICT, source, "-o", "../program", *run("pkg-config", "--cflags", "--libs", "pace").split())
    run("../program")


def test_the_example_is_clean_under_valgrind(run):
    output = run(*VALGRIND, build(run, REPOSITORY / "examples/c/host.c"), ".")
    assert re.findall(r'"rule":"([a-z-]+)"', output) == ["no-active-work", "unfinished"]


def test_the_static_library_needs_no_shared_one(run, prefix):
    options = run("pkg-config", "--static", "--cflags", "--libs", "pace").replace("-lpace", f"{prefix}/lib/libpace.a")
    run("cc", REPOSITORY / "examples/c/host.c", "-o", "../program", *options.split())
    assert "libpace" not in run("ldd", "../program")
    assert '"verdict":"complete"' in run("../program", ".")


@pytest.mark.parametrize("under", [[], VALGRIND], ids=["parallel", "valgrind"])
def test_misuse_and_threads_give_errors_or_right_answers(run, under):
    version = run(*under, build(run, REPOSITORY / "tests/c/misuse.c", "-pthread"))
    assert version == run("pkg-config", "--modversion", "pace")


def test_the_program_in_the_manual(run, tmp_path):
    manual = (REPOSITORY / "docs/c.md").read_text()
    source, printed = re.search(r"```c\n(.*?)```.*?```json\n(.*?)```", manual, re.S).groups()
    (tmp_path / "gate.c").write_text(source)
    run(os.environ["PACE_BIN"], "init")
    assert run(build(run, tmp_path / "gate.c")).startswith(printed.partition("…")[0])
