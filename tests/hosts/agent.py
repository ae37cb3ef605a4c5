"""What the tests ask of every host, and getting a host's program from its package."""

import fcntl
import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from box import Box
from model import Json, Response, Script, Shell, Step, serve

REPOSITORY = Path(__file__).resolve().parents[2]


def installed(package: str, program: str) -> Path:
    """The program of an npm package."""
    folder = _cached(f"{program}-{package.rpartition('@')[2]}")
    _once(folder, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", folder, package)
    return folder / "node_modules/.bin" / program


def from_conda(package: str, program: str) -> Path:
    """The program of a conda-forge package."""
    folder = _cached(package.replace("=", "-"))
    _once(folder, "micromamba", "create", "--quiet", "--yes", "-p", folder / "env", "-c", "conda-forge", package)
    return (folder / "env/bin" / program).resolve()


def _cached(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pace-hosts" / name


def _once(folder: Path, *install: str | Path) -> None:
    """Installs into `folder` of the user's cache, on first use."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "state").open("a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        if state.seek(0, os.SEEK_END) == 0:
            subprocess.run(install, check=True)
            state.write("installed\n")


class Agent(ABC):
    """One conversation with a host, in a box."""

    name: str

    def __init__(self, box: Box) -> None:
        self.box = box
        self.script = Script()
        self.resumed = False
        # What the host has shown the person.
        self.shown = ""

    def install(self) -> None:
        """Sets pace up as the manual says."""
        self.box.output("pace", "init", "--host", self.name)
        self.trust_hooks()

    def trust_hooks(self) -> None:  # noqa: B027
        """Does what the host asks of a person before it runs hooks."""

    def run(self, *command: str | Path) -> str:
        """The output of the host's program, which must succeed."""
        done = self.box.run(*command)
        self.shown += done.stdout + done.stderr
        assert done.returncode == 0, self.shown[-3000:]
        return done.stdout

    def turn(self, prompt: str, *steps: Step) -> Script:
        """The person sends `prompt`, and the model takes `steps`."""
        self.script = Script(steps)
        self.send(prompt)
        self.resumed = True
        return self.script

    def get_approval(self) -> None:
        """The agent asks for approval, and the person gives it through the host's channel."""
        self.turn("Ask me when you are ready", Shell("pace approve"), "May I go ahead?")
        self.turn("approve", "Thank you.")

    @abstractmethod
    def send(self, prompt: str) -> None:
        """Runs the host until it ends its turn."""

    def close(self) -> None:  # noqa: B027
        """Frees what the conversation holds."""


class RealAgent(Agent):
    """The host's own program, talking to the script through a mock of its model's API."""

    package: str

    def __init__(self, box: Box) -> None:
        super().__init__(box)
        self.program = installed(self.package, self.name)
        self.url = f"http://127.0.0.1:{box.listener.getsockname()[1]}"
        self._server = serve(box.listener, self.respond)

    @abstractmethod
    def respond(self, path: str, request: Json) -> Response:
        """The API's answer to one request."""

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
