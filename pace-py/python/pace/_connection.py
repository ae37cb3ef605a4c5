"""The native handle that every command of a project goes through."""

from collections.abc import Callable
from pathlib import Path
from threading import Event as Flag

from . import _pace
from ._wire import Progress, StrPath, T, call

Output = Callable[[bytes], object]


class Connection:
    """A directory, with the plan and the session that commands act for."""

    def __init__(self, dir: StrPath = ".", *, plan: str | None = None, session: str | None = None) -> None:
        self._handle = _pace.Handle(dir, plan, session)

    def __repr__(self) -> str:
        return f"Project({str(self.dir)!r})"

    def _call(self, result: type[T], command: str, progress: Progress | None = None, /, **arguments: object) -> T:
        return call(result, {"command": command, **arguments}, self._handle, progress)

    @property
    def dir(self) -> Path:
        """The directory that it was opened from."""
        return self._handle.dir


def watching(on_output: Output | None, cancel: Flag | None) -> Progress | None:
    """Passes a check's output to `on_output`, and ends the check once `cancel` is set."""

    def progress(output: bytes) -> bool:
        if output and on_output:
            on_output(output)
        return not (cancel and cancel.is_set())

    return progress if on_output or cancel else None
