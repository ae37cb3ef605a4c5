"""A throw-away home and git project whose commands have an empty environment and loopback alone."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
UNSHARE = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]
# Runs in the new network namespace: hands out a socket that listens there, and lives as long as the box.
KEEPER = """
import socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
channel, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(channel, [b"."], [listener.fileno()])
channel.recv(1)
"""


def can_isolate() -> bool:
    """Whether this machine lets us make a network namespace."""
    tools = all(shutil.which(tool, path=SYSTEM_PATH) for tool in ("unshare", "nsenter", "ip"))
    return tools and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


class Box:
    """`pace` is on its PATH, and `listener` is the only port that its commands can reach."""

    def __init__(self, root: Path, pace: Path) -> None:
        self.root = root
        self.home, self.project, self.bin = root / "home", root / "project", root / "bin"
        for folder in (self.home, self.project, self.bin, root / "tmp"):
            folder.mkdir()
        (self.bin / "pace").symlink_to(pace)
        if node := shutil.which("node"):
            (self.bin / "node").symlink_to(node)
        self.env = {
            "PATH": f"{self.bin}:{SYSTEM_PATH}",
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self._channel, theirs = socket.socketpair()
        with theirs:
            keeper = [*UNSHARE, sys.executable, "-c", KEEPER]
            self._keeper = subprocess.Popen(keeper, stdin=theirs.fileno(), env=self.env)
        self.listener = socket.socket(fileno=socket.recv_fds(self._channel, 1, 1)[1][0])
        # The system's profile resets PATH in a login shell, which Codex uses.
        self.write(self.home / ".profile", f"export PATH='{self.env['PATH']}'\n")
        self.write(self.home / ".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.write("README.md", "A project\n")
        self.commit(self.project)

    def close(self) -> None:
        self._channel.close()
        self._keeper.wait()

    def write(self, path: str | Path, content: object) -> None:
        """Writes text as it is and anything else as JSON. A relative path is in the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def commit(self, folder: Path) -> None:
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            self.output("git", "-C", folder, *arguments)

    def inside(self, *command: str | Path) -> list[str | Path]:
        """The command line that runs `command` in the box's network namespace."""
        user = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
        return ["nsenter", "--target", str(self._keeper.pid), "--net", *user, *command]

    def run(self, *command: str | Path, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.inside(*command),
            cwd=self.project,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def output(self, *command: str | Path, stdin: str = "", **env: str) -> str:
        """The output of a command that must succeed."""
        done = self.run(*command, stdin=stdin, **env)
        assert done.returncode == 0, f"{command} exited {done.returncode}\n{done.stderr}{done.stdout[-3000:]}"
        return done.stdout
