"""The half of `Project` that keeps records and reads them."""

from collections.abc import Sequence
from pathlib import Path

from . import _pace, models
from ._wire import Progress, StrPath, T, call
from .models import Receipt


class Records:
    """A project's decisions, notes, reports and ledger."""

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

    def roster(self) -> tuple[models.Holding, ...]:
        """Which agent is on which fix or phase."""
        return self._call(tuple[models.Holding, ...], "roster")

    def report(self, *, since: str | None = None) -> models.Report:
        """An account of the plan. `since` counts every file that differs from the merge base with that revision."""
        return self._call(models.Report, "report", since=since)

    def render_report(
        self, format: models.ReportFormat = models.ReportFormat.MARKDOWN, *, since: str | None = None
    ) -> str:
        """The report as Markdown for a pull request, or as one HTML page."""
        return self._call(str, "render_report", format=format, since=since)

    def log(self, count: int = 20) -> tuple[models.LogEntry, ...]:
        """The latest refusals, holds, warnings, fixes and failures, oldest first."""
        return self._call(tuple[models.LogEntry, ...], "log", count=count)

    def resolve_plan(self) -> models.Resolved | None:
        """The plan that commands here act on, and why, if there is one."""
        return self._call(models.Resolved, "resolve_plan_dir")

    def resolve_plan_dir(self) -> Path | None:
        """The directory of that plan."""
        resolved = self.resolve_plan()
        return resolved.dir if resolved else None

    # The ledger

    def ledger_append(
        self, event: str, summary: str, *, agent: str = "", phase: str = "", files: Sequence[StrPath] = ()
    ) -> models.Appended:
        """Appends an event: progress, phase_complete, error, gate_block, attest or note.

        It goes to the ledger of `agent`; by default, that of `PACE_AGENT` or else `main`.
        """
        return self._call(
            models.Appended, "ledger_append", event=event, summary=summary, agent=agent, phase=phase, files=files
        )

    def ledger_summary(self) -> models.Summary:
        """The state of the plan's run."""
        return self._call(models.Summary, "ledger_summary")

    def ledger(self, count: int = 20) -> tuple[models.Record, ...]:
        """The plan's latest events, oldest first."""
        return self._call(tuple[models.Record, ...], "ledger_show", count=count)
