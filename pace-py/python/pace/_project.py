"""`Project`, with a typed method for each command that moves work along."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event as Flag
from typing import Any

from . import models
from ._records import Records
from ._wire import Progress, StrPath, encode
from .events import Event, Outcome
from .models import ApprovalRequest, Completion, Judgement, NewPhase, Receipt

__all__ = ["Project"]

Output = Callable[[bytes], object]


class Project(Records):
    """The project at or above `dir`, which need not be set up yet.

    `plan` binds it to one plan. `session` makes its commands those of that agent's session. It caches
    nothing, so it can be kept, and shared between threads. Relative paths start from `dir`.

    The methods that run checks pass their output to `on_output`, and end them on Ctrl-C or once `cancel`
    is set. A check that fails is a result, and one that was ended is a `RefusedError`.
    """

    # Events

    def handle(self, event: Event) -> Outcome:
        """Answers one event of an agent's session."""
        return self._call(Outcome, "handle", event=event)

    def hook(self, payload: str | bytes | Mapping[str, Any], host: str | None = None) -> str:
        """Answers a host's raw payload as `pace hook` does: in the host's format, or with nothing."""
        text = payload if isinstance(payload, str | bytes) else encode(payload)
        return self._handle.hook(text.encode() if isinstance(text, str) else text, host)

    # Setting up

    def init(
        self,
        verify: str | None = None,
        *,
        layout: models.NewLayout | None = None,
        language: models.Language | None = None,
        dry_run: bool = False,
    ) -> models.Initialized:
        """Turns the rules on here. The project's check is `verify`, or the one that its manifest suggests."""
        return self._call(models.Initialized, "init", verify=verify, layout=layout, language=language, dry_run=dry_run)

    def migrate(self, *, dry_run: bool = False) -> models.Migrated:
        """Imports the project's pm store, and takes the hooks of pace's predecessors out of its settings."""
        return self._call(models.Migrated, "migrate", dry_run=dry_run)

    def settings(self) -> models.Config:
        """Every setting as it applies here."""
        return self._call(models.Config, "settings")

    def set(self, key: str, value: str | int) -> models.Config:
        """Sets one setting. A rule's level is `rules.NAME`."""
        return self._call(models.Config, "set", key=key, value=str(value))

    # Work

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

    def import_plan(
        self,
        file: StrPath | None = None,
        *,
        text: str | None = None,
        spec: StrPath | None = None,
        dry_run: bool = False,
    ) -> models.Imported:
        """Brings in a pm store or a Markdown plan (a file or `text`), unapproved; by default, the project's own."""
        return self._call(models.Imported, "import", file=file, text=text, spec=spec, dry_run=dry_run)

    def attest(self, action: models.Attest = models.Attest.LOCK) -> models.Attestation:
        """Attests the plan, or shows or clears its attestation."""
        return self._call(models.Attestation, "attest", action=action)

    def gate(self, *, repeated: bool = False) -> models.Passage:
        """Puts a stop to the gate of a gated plan. One that is `repeated` follows a held stop, and passes."""
        return self._call(models.Passage, "gate", repeated=repeated)

    def fix(self, title: str) -> Receipt:
        """Opens a fix: small work that needs no plan and no approval."""
        return self._call(Receipt, "fix", title=title)

    def upgrade(self, title: str | None = None) -> Receipt:
        """Turns the open fix into a plan."""
        return self._call(Receipt, "upgrade", title=title)

    def add_phase(self, phase: str | NewPhase) -> Receipt:
        """Adds a phase, which reopens a finished plan."""
        return self._call(Receipt, "add_phase", phase=_phase(phase))

    def add_task(self, phase: str, text: str) -> Receipt:
        """Adds a task to the phase with this id."""
        return self._call(Receipt, "add_task", phase=phase, text=text)

    def start(self, id: str | None = None) -> Receipt:
        """Starts a phase such as "2" or a task such as "2.1"; by default, the next that is ready."""
        return self._call(Receipt, "start", id=id)

    def done(
        self,
        id: str | None = None,
        *,
        all: bool = False,
        note: str | None = None,
        unchecked: str | None = None,
        on_output: Output | None = None,
        cancel: Flag | None = None,
    ) -> Completion:
        """Runs the check, and completes the fix or phase if it passes; or ticks a task.

        `all` ticks the phase's open tasks too. `note` goes to the journal. `unchecked` says why a check
        that was already failing is left out, which a person has to approve.
        """
        progress = _progress(on_output, cancel)
        return self._call(Completion, "done", progress, id=id, all=all, note=note, unchecked=unchecked)

    def verify(self, *, on_output: Output | None = None, cancel: Flag | None = None) -> Completion:
        """Runs each check that has not passed on the tree as it is."""
        return self._call(Completion, "verify", _progress(on_output, cancel))

    def check_complete(
        self,
        file: StrPath | None = None,
        *,
        run: bool = False,
        all: bool = False,
        since: str | None = None,
        on_output: Output | None = None,
        cancel: Flag | None = None,
    ) -> Judgement:
        """Judges the plan, or `file`, and writes nothing. The result is true only if it is complete.

        `run` runs the checks, and trusts no recorded result. `all` judges every open plan. `since` judges
        only the phases started or completed since the merge base with that revision.
        """
        progress = _progress(on_output, cancel)
        return self._call(Judgement, "check_complete", progress, file=file, run=run, all=all, since=since)

    def block(self, question: str, id: str | None = None) -> Receipt:
        """Blocks a phase on a question for the person; by default, the one in hand."""
        return self._call(Receipt, "block", question=question, id=id)

    def skip(self, id: str, reason: str) -> Receipt:
        """Sets a phase or task aside. For a phase, a person has to approve that."""
        return self._call(Receipt, "skip", id=id, reason=reason)

    def use(self, id: str) -> Receipt:
        """Switches to another plan."""
        return self._call(Receipt, "use", id=id)

    def close(self, abandon: str | None = None) -> Receipt:
        """Archives the plan. One that is not complete needs `abandon`, a reason, and a person's approval."""
        return self._call(Receipt, "close", abandon=abandon)

    # Agents side by side

    def next(self) -> models.Queue:
        """The phases that are ready, and what the others wait for."""
        return self._call(models.Queue, "next")

    def claim(self, agent: str | None = None, *, lease_seconds: int | None = None) -> models.Queue:
        """Starts the first phase that is ready, and holds it for `agent` or the session while they are active."""
        return self._call(models.Queue, "claim", agent=agent, lease_seconds=lease_seconds)

    def release(self, agent: str | None = None) -> tuple[str, ...]:
        """Lets go of the claims of `agent` or the session, and gives the ids of their phases."""
        return self._call(tuple[str, ...], "release", agent=agent)

    def sweep(self, *, force: bool = False, dry_run: bool = False) -> tuple[models.Swept, ...]:
        """Parks idle work, frees dead claims and archives complete plans. `force` takes all work for idle."""
        return self._call(tuple[models.Swept, ...], "sweep", force=force, dry_run=dry_run)

    # Approval

    def pending_approval(self) -> ApprovalRequest:
        """What waits for a person. Show them `str()` of it; it is false when nothing waits."""
        return self._call(ApprovalRequest, "pending_approval")

    def request_approval(self) -> models.Asked:
        """Asks for approval, as an agent does. This records none."""
        return self._call(models.Asked, "request_approval")

    def approve(self, request: ApprovalRequest | None = None) -> Receipt:
        """Records that a person agreed to `request` as they saw it; by default, to all that is pending.

        Never give an agent a tool that calls this.
        """
        return self._call(Receipt, "approve", request=request)


def _progress(on_output: Output | None, cancel: Flag | None) -> Progress | None:
    def progress(output: bytes) -> bool:
        if output and on_output:
            on_output(output)
        return not (cancel and cancel.is_set())

    return progress if on_output or cancel else None


def _phase(phase: str | NewPhase) -> NewPhase:
    return NewPhase(phase) if isinstance(phase, str) else phase
