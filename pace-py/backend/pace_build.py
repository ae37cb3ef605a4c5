"""The build backend: maturin, with the native `pace` program added to the wheel.

maturin installs what it finds under `scripts` in its data directory as it is, so no Python stands in front
of a hook.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None
SCRIPTS = Path("pace-py/data/scripts")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
if shutil.which("cargo") is None:
    sys.exit("Building pace-py needs Rust 1.95 or later. Install it with rustup, then run this again.")


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with _staged(_program(config_settings)):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with _staged(_program(config_settings)):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with _staged():
        return maturin.build_sdist(sdist_directory, config_settings)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    with _staged():
        return maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings)


def _program(settings: Settings) -> str:
    """Builds the program with the module's profile and target, and gives its path."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target", default="host-tuple")
    chosen, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    options = ["--locked", "--profile", chosen.profile, "--target", chosen.target]
    # cargo reads the settings that link the program statically only when it starts in that directory.
    built = subprocess.check_output(
        ["cargo", "build", *options, "--bin", "pace", "--message-format=json-render-diagnostics"], cwd="pace-cli"
    )
    return next(str(path) for line in built.splitlines() if (path := json.loads(line).get("executable")))


@contextmanager
def _staged(*programs: str) -> Iterator[None]:
    """Makes the data directory, without which maturin refuses to run."""
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    try:
        for program in programs:
            shutil.copy(program, SCRIPTS)
        yield
    finally:
        shutil.rmtree(SCRIPTS.parent)
