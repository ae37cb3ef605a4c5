"""The build backend: maturin, with the native `pace` program added to the wheel.

maturin installs what it finds under `scripts` in its data directory as it is, so no Python stands in front
of a hook.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

Settings = Mapping[str, Any] | None
SCRIPTS = Path("pace-py/data/scripts")


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with _program(config_settings):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with _program(config_settings):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


@contextmanager
def _program(settings: Settings) -> Iterator[None]:
    """Builds the program with the module's profile and target, and stages it for maturin."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target", default="host-tuple")
    chosen, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    if shutil.which("cargo") is None:
        sys.exit("Building pace-py needs Rust 1.95 or later. Install it with rustup, then run this again.")
    options = ["--locked", "--profile", chosen.profile, "--target", chosen.target]
    # cargo reads the settings that link the program statically only when it starts in that directory.
    built = subprocess.check_output(
        ["cargo", "build", *options, "--bin", "pace", "--message-format=json-render-diagnostics"], cwd="pace-cli"
    )
    program = next(path for line in built.splitlines() if (path := json.loads(line).get("executable")))
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, SCRIPTS)
        yield
    finally:
        shutil.rmtree(SCRIPTS.parent)
