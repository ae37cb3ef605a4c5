"""`Project`: the generated commands, and the few methods that do more than pass their arguments on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import models
from ._commands import Commands
from ._wire import encode
from .models import NewPhase, Receipt

__all__ = ["Project"]


class Project(Commands):
    """The project at or above `dir`, which need not be set up yet.

    `plan` binds it to one plan. `session` makes its commands those of that agent's session. It caches
    nothing, so it can be kept, and shared between threads. Relative paths start from `dir`.

    The methods that run checks pass their output to `on_output`, and end them on Ctrl-C or once `cancel`
    is set. A check that fails is a result, and one that was ended is a `RefusedError`.
    """

    def hook(self, payload: str | bytes | Mapping[str, Any], host: str | None = None) -> str:
        """Answers a host's raw payload as `pace hook` does: in the host's format, or with nothing."""
        text = payload if isinstance(payload, str | bytes) else encode(payload)
        return self._handle.hook(text.encode() if isinstance(text, str) else text, host)

    def set(self, key: str, value: str | int) -> models.Config:
        """Sets one setting. A rule's level is `rules.NAME`."""
        return self._call(models.Config, "set", key=key, value=str(value))

    def new(
        self,
        title: str,
        phases: Sequence[str | NewPhase] = (),
        *,
        goal: str | None = None,
        template: models.Template = models.Template.DEFAULT,
        mode: models.Mode = models.Mode.LEGACY,
    ) -> Receipt:
        """Makes a plan, and switches to it. With no phases, it gets the template's."""
        listed = [_phase(phase) for phase in ([phases] if isinstance(phases, str) else phases)]
        return self._call(Receipt, "new", title=title, goal=goal, phases=listed, template=template, mode=mode)

    def add_phase(self, phase: str | NewPhase) -> Receipt:
        """Adds a phase, which reopens a finished plan."""
        return self._call(Receipt, "add_phase", phase=_phase(phase))

    def resolve_plan_dir(self) -> Path | None:
        """The directory of the plan that commands here act on."""
        resolved = self.resolve_plan()
        return resolved.dir if resolved else None


def _phase(phase: str | NewPhase) -> NewPhase:
    return NewPhase(phase) if isinstance(phase, str) else phase
