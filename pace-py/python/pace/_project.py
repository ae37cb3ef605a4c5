"""One typed method for each command."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Event as Flag
from typing import Any

from . import _pace, models
from ._wire import Progress, StrPath, T, call, encode
from .events import Event, Outcome
from .models import ApprovalRequest, Completion, Judgement, NewPhase, Receipt

__all__ = ["Project"]

Output = Callable[[bytes], object]


class Project:
    """The project at or above `dir`, which need not be set up yet.

    `plan` binds it to one plan. `session` makes its commands those of that agent's session. It caches
    nothing, so it can be kept, and shared between threads. Relative paths start from `dir`.

    The methods that run checks pass their output to `on_output`, and end them on Ctrl-C or once `cancel`
    is set. A check that fails is a result, and one that was ended is a `RefusedError`.
    """

    def __init__(self, dir: StrPath = ".", *, plan: str | None = None, session: str | None = None) -> None:
        self._handle = _pace.Handle(dir, plan, session)

    def __repr__(self) -> str:
        return f"Project({str(self.dir)!r})"

    def _call(self, result: type[T], command: str, progress: Progress | None = None, **arguments: object) -> T:
        return call(result, {"command": command, **arguments}, self._handle, progress)

    @property
    def dir(self) -> Path:
        """The directory that it was opened from."""
        return self._handle.dir

    # Events

    def handle(self, event: Event) -> Outcome:
        """Answers one event of an agent's session."""
        return self._call(Outcome, "handle", event=event)

    def hook(self, payload: str | bytes | Mapping[str, Any], host: str | None = None) -> str:
        """Answers a host's raw payload as `pace hook` does: in the host's format, or with nothing."""
        text = payload if isinstance(payload, str | bytes) else encode(payload)
        return self._handle.hook(text.encode() if isinstance(text, str) else text, host)

    # Setting up

    def init(self, verify: str | None = None, *, dry_run: bool = False) -> models.Initialized:
        """Turns the rules on here. The project's check is `verify`, or the one that its manifest suggests."""
        return self._call(models.Initialized, "init", verify=verify, dry_run=dry_run)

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
    ) -> Receipt:
        """Makes a plan, and switches to it. With no phases, it gets the template's."""
        listed = [_phase(phase) for phase in ([phases] if isinstance(phases, str) else phases)]
        return self._call(Receipt, "new", title=title, goal=goal, phases=listed, template=template)

    def import_plan(self, file: StrPath) -> Receipt:
        """Makes an unapproved plan of any Markdown plan."""
        return self._call(Receipt, "import", file=file)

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

    def roster(self) -> tuple[models.Holding, ...]:
        """Which agent is on which fix or phase, in all plans and worktrees."""
        return self._call(tuple[models.Holding, ...], "roster")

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

    # Remembering

    def decide(
        self,
        id: str,
        statement: str,
        *,
        reasoning: str = "",
        action: str = "",
        paths: Sequence[str] = (),
        supersedes: Sequence[str] = (),
    ) -> models.Decided:
        """Records a decision, which comes back when a prompt matches it or one of its `paths` is edited."""
        details = {"reasoning": reasoning, "action": action, "paths": paths, "supersedes": supersedes}
        return self._call(models.Decided, "decide", None, id=id, statement=statement, **details)

    def retire(self, id: str, reason: str) -> models.Decided:
        """Retires a decision, so that it is never recalled again."""
        return self._call(models.Decided, "retire", id=id, reason=reason)

    def why(self, words: str = "", *, limit: int | None = None) -> models.Answer:
        """Searches the decisions by words or by path; with no words, gives the newest."""
        return self._call(models.Answer, "why", words=words, limit=limit)

    def note(
        self, text: str, kind: models.NoteKind = models.NoteKind.PROGRESS, *, resolution: str | None = None
    ) -> Receipt:
        """Writes down progress, a finding, an error or a correction, and what was done about it."""
        return self._call(Receipt, "note", text=text, kind=kind, resolution=resolution)

    def recap(self) -> models.Recap:
        """The goal, where the work stands, what was learned and done, and what is next."""
        return self._call(models.Recap, "recap")

    def doctrine(self, name: str) -> models.Doctrine:
        """One guide to method."""
        return self._call(models.Doctrine, "doctrine", name=name)

    def doctrines(self) -> tuple[models.Doctrine, ...]:
        """Every guide to method."""
        return self._call(tuple[models.Doctrine, ...], "doctrines")

    def related_notes(self) -> models.Related:
        """The notes on this project in the user's Obsidian vault."""
        return self._call(models.Related, "related_notes")

    # Looking

    def status(self) -> models.Overview:
        """Where the work stands, and what comes next."""
        return self._call(models.Overview, "status")

    def plans(self, *, all: bool = False) -> tuple[models.PlanLine, ...]:
        """The open plans, newest first, and then the closed ones if `all`."""
        return self._call(tuple[models.PlanLine, ...], "list", all=all)

    def report(self, *, since: str | None = None) -> models.Report:
        """An account of the plan. With `since`, its files are all that differ from that revision's merge base."""
        return self._call(models.Report, "report", since=since)

    def render_report(
        self, format: models.ReportFormat = models.ReportFormat.MARKDOWN, *, since: str | None = None
    ) -> str:
        """The report as Markdown for a pull request, or as one HTML page."""
        return self._call(str, "render_report", format=format, since=since)

    def log(self, count: int = 20) -> tuple[models.LogEntry, ...]:
        """The latest refusals, holds, warnings, fixes and failures, oldest first."""
        return self._call(tuple[models.LogEntry, ...], "log", count=count)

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

    def resolve_plan(self) -> models.Resolved | None:
        """The plan that commands here act on, and why, if there is one."""
        return self._call(models.Resolved, "resolve_plan_dir")

    def resolve_plan_dir(self) -> Path | None:
        """The directory of that plan."""
        resolved = self.resolve_plan()
        return resolved.dir if resolved else None

    # The ledger

    def ledger_append(
        self, event: str, summary: str, *, agent: str = "main", phase: str = "", files: Sequence[StrPath] = ()
    ) -> models.Appended:
        """Appends an event: progress, phase_complete, error, gate_block, attest or note."""
        return self._call(
            models.Appended, "ledger_append", event=event, summary=summary, agent=agent, phase=phase, files=files
        )

    def ledger_summary(self) -> models.Summary:
        """The state of the plan's run."""
        return self._call(models.Summary, "ledger_summary")

    def ledger(self, count: int = 20) -> tuple[models.Record, ...]:
        """The plan's latest events, oldest first."""
        return self._call(tuple[models.Record, ...], "ledger_show", count=count)


def _phase(phase: str | NewPhase) -> NewPhase:
    return NewPhase(phase) if isinstance(phase, str) else phase


def _progress(on_output: Output | None, cancel: Flag | None) -> Progress | None:
    def progress(output: bytes) -> bool:
        if output and on_output:
            on_output(output)
        return not (cancel and cancel.is_set())

    return progress if on_output or cancel else None
