"""A release made of the program under test, served as GitHub would serve it. `PACE_BIN` names that program."""

import functools
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import tomllib

REPOSITORY = Path(__file__).resolve().parents[2]
VERSION = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]
PLATFORM = f"{'macos' if sys.platform == 'darwin' else 'linux'}-{platform.machine().replace('arm64', 'aarch64')}"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        pass


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    root = tmp_path_factory.mktemp("server")
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=root))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, folder = f"http://127.0.0.1:{server.server_port}", root / f"team/pace/releases/download/v{VERSION}"
    program = os.environ.get("PACE_BIN") or REPOSITORY / "target/debug/pace"
    options = ["--repository", f"{address}/team/pace", "--out", folder, f"{PLATFORM}={program}"]
    subprocess.run([sys.executable, REPOSITORY / "packaging/assemble.py", *options], check=True)
    yield SimpleNamespace(server=address, folder=folder, version=VERSION, repository=REPOSITORY)
    server.shutdown()


class User:
    """Someone with an empty home and project, who has neither pace nor Rust on their PATH."""

    def __init__(self, home):
        self.home, self.project, self.bin = home, home / "project", home / ".local/bin"
        self.project.mkdir()
        self.bin.mkdir(parents=True)
        self.env = {"PATH": f"{self.bin}:/usr/bin:/bin", "HOME": str(home)}

    def has(self, *programs):
        for program in programs:
            (self.bin / program).symlink_to(shutil.which(program))

    def has_script(self, name, text):
        (self.bin / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.bin / name).chmod(0o755)

    def tries(self, *command, input="", cwd=".", **env):
        streams = {"input": input, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.project / cwd, env=self.env | env, text=True, **streams)

    def runs(self, *command, **options):
        done = self.tries(*command, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def has_a_working_pace(self, pace="pace"):
        """It runs the demo, and its hooks refuse an edit by starting the native program itself."""
        assert "ALL PHASES COMPLETE" in self.runs("sh", "-c", '"$0" demo', pace)
        self.runs(pace, "init", "--host", "claude")
        settings = json.loads((self.project / ".claude/settings.local.json").read_text())
        command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "app.py"}}
        assert "no-active-work" in self.runs("sh", "-c", command, input=json.dumps(payload))
        start = Path(shutil.which(shlex.split(command)[0], path=self.env["PATH"])).read_bytes()[:4]
        assert start in (b"\x7fELF", b"\xcf\xfa\xed\xfe")


@pytest.fixture
def user(tmp_path):
    (tmp_path / "home").mkdir()
    return User(tmp_path / "home")
