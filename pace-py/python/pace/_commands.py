"""A method for each command.

Generated from the JSON Schemas by `tests/run regenerate`.
"""

from collections.abc import Sequence
from threading import Event as Flag

from ._connection import Connection, Output, watching
from ._wire import StrPath
from .events import (
    Event,
    Outcome,
)
from .models import (
    Answer,
    Appended,
    ApprovalRequest,
    Asked,
    Attest,
    Attestation,
    BranchRequest,
    Completion,
    Config,
    Decided,
    Doctrine,
    Holding,
    Imported,
    Initialized,
    Judgement,
    Language,
    LogEntry,
    LogTotals,
    Migrated,
    NewLayout,
    NoteKind,
    Overview,
    Passage,
    PlanLine,
    Queue,
    Recap,
    Receipt,
    Record,
    Related,
    Report,
    ReportFormat,
    Resolved,
    Summary,
    Swept,
)


class Commands(Connection):
    "The commands of a project."

    def handle(self, event: Event) -> Outcome:
        """Answers one event of an agent's session."""
        return self._call(Outcome, "handle", event=event)

    def init(
        self,
        verify: str | None = None,
        *,
        dry_run: bool = False,
        language: Language | None = None,
        layout: NewLayout | None = None,
    ) -> Initialized:
        """Turns the rules on in the directory. `dry_run`: Change nothing. `language`: The language of new
        artifacts. `layout`: Where new work is written. `verify`: The project's check. By default, the one
        that its manifest suggests.
        """
        return self._call(Initialized, "init", dry_run=dry_run, language=language, layout=layout, verify=verify)

    def migrate(self, *, dry_run: bool = False) -> Migrated:
        """Imports the project's pm store, and takes the hooks of pace's predecessors out of the project's
        settings.
        """
        return self._call(Migrated, "migrate", dry_run=dry_run)

    def settings(self) -> Config:
        """Gives every setting as it applies here."""
        return self._call(Config, "settings")

    def import_plan(
        self,
        file: StrPath | None = None,
        *,
        dry_run: bool = False,
        spec: StrPath | None = None,
        text: str | None = None,
    ) -> Imported:
        """Brings in a pm store or a Markdown plan, unapproved; with no file, the one that the project has."""
        return self._call(Imported, "import", dry_run=dry_run, file=file, spec=spec, text=text)

    def attest(self, action: Attest = Attest.LOCK) -> Attestation:
        """Attests the plan, or shows or clears its attestation."""
        return self._call(Attestation, "attest", action=action)

    def gate(self, *, repeated: bool = False) -> Passage:
        """Puts a stop to the gate of a gated plan. One that is `repeated` follows a held stop, and passes."""
        return self._call(Passage, "gate", repeated=repeated)

    def fix(self, title: str) -> Receipt:
        """Opens a fix: small work that needs no plan and no approval."""
        return self._call(Receipt, "fix", title=title)

    def upgrade(self, title: str | None = None) -> Receipt:
        """Turns the open fix into a plan."""
        return self._call(Receipt, "upgrade", title=title)

    def add_task(self, phase: str, text: str) -> Receipt:
        """Adds a task to the phase with the id `phase`."""
        return self._call(Receipt, "add_task", phase=phase, text=text)

    def start(self, id: str | None = None) -> Receipt:
        """Starts a phase such as "2" or a task such as "2.1"; with no id, the next that is ready."""
        return self._call(Receipt, "start", id=id)

    def done(
        self,
        id: str | None = None,
        *,
        all: bool = False,
        note: str | None = None,
        tests_changed: str | None = None,
        unchecked: str | None = None,
        on_output: Output | None = None,
        cancel: Flag | None = None,
    ) -> Completion:
        """Runs the check, and completes the fix or phase if it passes; or ticks a task. `all`: Tick the
        phase's open tasks too. `id`: A phase such as "2", or a task such as "2.1". By default, the work in
        hand. `note`: A line for the journal. `tests_changed`: Why the tests as they stood are meant to
        fail. A person has to approve that. `unchecked`: Why a check that was already failing is left out. A
        person has to approve that.
        """
        return self._call(
            Completion,
            "done",
            watching(on_output, cancel),
            all=all,
            id=id,
            note=note,
            tests_changed=tests_changed,
            unchecked=unchecked,
        )

    def verify(
        self, *, tests_changed: str | None = None, on_output: Output | None = None, cancel: Flag | None = None
    ) -> Completion:
        """Runs each check that has not passed on the tree as it is. `tests_changed`: Why the tests as they
        stood are meant to fail. A person has to approve that.
        """
        return self._call(Completion, "verify", watching(on_output, cancel), tests_changed=tests_changed)

    def block(self, question: str, id: str | None = None) -> Receipt:
        """Blocks a phase on a question for the person; with no id, the one in hand."""
        return self._call(Receipt, "block", id=id, question=question)

    def skip(self, id: str, reason: str) -> Receipt:
        """Sets a phase or task aside. For a phase, a person has to approve that."""
        return self._call(Receipt, "skip", id=id, reason=reason)

    def use(self, id: str) -> Receipt:
        """Switches to the plan with this id."""
        return self._call(Receipt, "use", id=id)

    def close(self, abandon: str | None = None) -> Receipt:
        """Archives the plan. One that is not complete needs `abandon`, a reason, and a person's approval."""
        return self._call(Receipt, "close", abandon=abandon)

    def next(self) -> Queue:
        """Lists the phases that are ready, and what the others wait for."""
        return self._call(Queue, "next")

    def claim(self, agent: str | None = None, *, lease_seconds: int | None = None) -> Queue:
        """Starts the first phase that is ready, and holds it against other agents. `agent`: The name to hold
        it under. By default, the session holds it. `lease_seconds`: How many seconds the claim outlasts its
        owner's last activity. By default, 1800.
        """
        return self._call(Queue, "claim", agent=agent, lease_seconds=lease_seconds)

    def release(self, agent: str | None = None) -> tuple[str, ...]:
        """Lets go of the claims of `agent`, or else of the session, and gives the ids of their phases."""
        return self._call(tuple[str, ...], "release", agent=agent)

    def roster(self) -> tuple[Holding, ...]:
        """Tells which agent is on which fix or phase."""
        return self._call(tuple[Holding, ...], "roster")

    def sweep(self, *, dry_run: bool = False, force: bool = False) -> tuple[Swept, ...]:
        """Parks idle work, frees dead claims and archives complete plans. Marks nothing done. `dry_run`:
        Change nothing. `force`: Take all work for idle.
        """
        return self._call(tuple[Swept, ...], "sweep", dry_run=dry_run, force=force)

    def pending_approval(self) -> ApprovalRequest:
        """Gives what waits for a person's approval."""
        return self._call(ApprovalRequest, "pending_approval")

    def request_approval(self) -> Asked:
        """Asks for approval, as an agent does. This records none."""
        return self._call(Asked, "request_approval")

    def approve(self, request: ApprovalRequest | None = None) -> Receipt:
        """Records that a person, having seen `request`, agreed to it; without one, to all that is pending.
        Never give an agent a tool that calls this.
        """
        return self._call(Receipt, "approve", request=request)

    def reject(self, comment: str = "") -> Receipt:
        """Records a person's no to what waits for approval. The agent is given `comment`."""
        return self._call(Receipt, "reject", comment=comment)

    def pause(self, seconds: int | None = None) -> Receipt:
        """Has the hooks let everything pass in this checkout for `seconds`, or for an hour. Never give an
        agent a tool that calls this.
        """
        return self._call(Receipt, "pause", seconds=seconds)

    def resume(self) -> Receipt:
        """Ends a pause."""
        return self._call(Receipt, "resume")

    def pending_on_branch(self, *, since: str = "") -> BranchRequest:
        """Gives the branch's changes to settings and tests that wait for a person. It runs the project's
        checks. `since`: The revision that the branch started from. By default, pace finds it.
        """
        return self._call(BranchRequest, "pending_on_branch", since=since)

    def approve_branch(self, request: BranchRequest, *, reason: str | None = None) -> Receipt:
        """Records that a person, having seen `request`, agreed to it. Never give an agent a tool that calls
        this. `reason`: Why the tests changed.
        """
        return self._call(Receipt, "approve_branch", reason=reason, request=request)

    def decide(
        self,
        id: str,
        statement: str,
        *,
        action: str = "",
        paths: Sequence[str] = (),
        reasoning: str = "",
        supersedes: Sequence[str] = (),
    ) -> Decided:
        """Records a decision that a later session would otherwise get wrong. `action`: What to do because of
        it. `id`: A short name for its subject. `paths`: Patterns of the paths that it concerns.
        `reasoning`: Why. `statement`: What was decided. `supersedes`: The ids of the decisions that it
        replaces.
        """
        return self._call(
            Decided,
            "decide",
            action=action,
            id=id,
            paths=paths,
            reasoning=reasoning,
            statement=statement,
            supersedes=supersedes,
        )

    def retire(self, id: str, reason: str) -> Decided:
        """Retires a decision, so that it is never recalled again."""
        return self._call(Decided, "retire", id=id, reason=reason)

    def why(self, words: str = "", *, limit: int | None = None) -> Answer:
        """Searches the decisions by words or by path; with no words, gives the newest. For a path or
        `path:line`, also gives the work that changed it.
        """
        return self._call(Answer, "why", limit=limit, words=words)

    def note(self, text: str, kind: NoteKind = NoteKind.PROGRESS, *, resolution: str | None = None) -> Receipt:
        """Writes down progress, a finding, an error or a correction. `resolution`: What was done about it, or
        is to be.
        """
        return self._call(Receipt, "note", kind=kind, resolution=resolution, text=text)

    def recap(self) -> Recap:
        """Gives the goal, where the work stands, what was learned and done, and what is next."""
        return self._call(Recap, "recap")

    def doctrine(self, name: str) -> Doctrine:
        """Gives one guide to method."""
        return self._call(Doctrine, "doctrine", name=name)

    def doctrines(self) -> tuple[Doctrine, ...]:
        """Lists the guides to method."""
        return self._call(tuple[Doctrine, ...], "doctrines")

    def related_notes(self) -> Related:
        """Gives the notes on this project in the user's Obsidian vault."""
        return self._call(Related, "related_notes")

    def status(self) -> Overview:
        """Shows where the work stands, and what comes next."""
        return self._call(Overview, "status")

    def plans(self, *, all: bool = False) -> tuple[PlanLine, ...]:
        """Lists the open plans, and the closed ones too if `all`."""
        return self._call(tuple[PlanLine, ...], "list", all=all)

    def report(self, *, since: str | None = None) -> Report:
        """Gives an account of the branch, or of the plan: phases, fixes, checks, approvals, files, decisions
        and events. `since`: The revision that the branch started from. By default, pace finds it.
        """
        return self._call(Report, "report", since=since)

    def render_report(self, format: ReportFormat = ReportFormat.MARKDOWN, *, since: str | None = None) -> str:
        """Gives the report as Markdown for a pull request, or as one HTML page."""
        return self._call(str, "render_report", format=format, since=since)

    def log(self, count: int = 20, *, since: str | None = None) -> tuple[LogEntry, ...]:
        """Gives the latest events of all plans and fixes, with the refusals, holds, warnings and failures,
        oldest first. `since`: A date, `today`, `yesterday`, or a time ago such as `3d`.
        """
        return self._call(tuple[LogEntry, ...], "log", count=count, since=since)

    def log_totals(self, *, since: str | None = None) -> LogTotals:
        """Counts the work done, the checks that failed, the cheats stopped and the refusals."""
        return self._call(LogTotals, "log_totals", since=since)

    def check_complete(
        self,
        file: StrPath | None = None,
        *,
        all: bool = False,
        git_hook: bool = False,
        run: bool = False,
        since: str | None = None,
        tests_changed: str | None = None,
        on_output: Output | None = None,
        cancel: Flag | None = None,
    ) -> Judgement:
        """Says whether the plan is complete, and what is left. Writes nothing. `all`: Judge every open plan.
        `file`: Judge this plan file, or the plan in this directory. `git_hook`: With `since`: run the
        checks of its phases that have not passed on the files as they are. `run`: Run the checks, and trust
        no recorded result. `since`: Judge the branch since the merge base with this revision. If it is
        empty, pace finds the base. `tests_changed`: With `since` and `run`: accept, for this reason and
        this once, that the tests as they stood fail.
        """
        return self._call(
            Judgement,
            "check_complete",
            watching(on_output, cancel),
            all=all,
            file=file,
            git_hook=git_hook,
            run=run,
            since=since,
            tests_changed=tests_changed,
        )

    def resolve_plan(self) -> Resolved | None:
        """Gives the plan that commands here act on, if there is one."""
        return self._call(Resolved, "resolve_plan_dir")

    def ledger_append(
        self, event: str, summary: str, *, agent: str = "", files: Sequence[StrPath] = (), phase: str = ""
    ) -> Appended:
        """Appends an event to the plan's ledger. `agent`: Whose ledger it goes to. By default, `main`.
        `event`: progress, phase_complete, error, gate_block, attest or note. `files`: The files that it
        concerns. `phase`: The phase that it concerns. `summary`: What happened.
        """
        return self._call(
            Appended, "ledger_append", agent=agent, event=event, files=files, phase=phase, summary=summary
        )

    def ledger_summary(self) -> Summary:
        """Gives the state of the plan's run."""
        return self._call(Summary, "ledger_summary")

    def ledger(self, count: int = 20) -> tuple[Record, ...]:
        """Gives the plan's latest events, oldest first."""
        return self._call(tuple[Record, ...], "ledger_show", count=count)
