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
    """The program of an npm package, which is installed into the user's cache on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pace-hosts"
    folder = cache / f"{program}-{package.rpartition('@')[2]}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "state").open("a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        if state.seek(0, os.SEEK_END) == 0:
            subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, package], check=True)
            state.write("installed\n")
    return folder / "node_modules/.bin" / program


class Agent(ABC):
    """One conversation with a host, in a box."""

    name: str

    def __init__(self, box: Box) -> None:
        self.box = box
        self.script = Script()
        self.resumed = False

    def install(self) -> None:
        """Sets pace up as the manual says."""
        self.box.output("pace", "init", "--host", self.name)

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
