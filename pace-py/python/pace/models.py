"""What commands take and give.

Generated from the JSON Schemas by `tests/run regenerate`.
"""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ._wire import Word, call

__all__ = [
    "Account",
    "Activation",
    "Answer",
    "Appended",
    "Approval",
    "ApprovalItem",
    "ApprovalRequest",
    "Asked",
    "Attest",
    "Attestation",
    "Attested",
    "Block",
    "BranchCheck",
    "BranchRequest",
    "ChangedExpectation",
    "ChangedFile",
    "ChangedSetting",
    "ChangedTestFile",
    "ChangedTests",
    "Channel",
    "CheckRun",
    "Closing",
    "Completion",
    "Config",
    "Consent",
    "Decided",
    "Decision",
    "Doctrine",
    "Eagerness",
    "Evidence",
    "FileKind",
    "Finished",
    "Fix",
    "FixRecord",
    "FixReport",
    "Holding",
    "Hollow",
    "Hunk",
    "Imported",
    "ImportedPlan",
    "Initialized",
    "Inquiry",
    "JudgedPhase",
    "Judgement",
    "Language",
    "Layout",
    "Lease",
    "Level",
    "LineCommit",
    "LineCounts",
    "LogEntry",
    "LogKind",
    "LogTotals",
    "Matter",
    "Migrated",
    "Mode",
    "Need",
    "NewLayout",
    "NewPhase",
    "NoteKind",
    "OldTests",
    "OldTestsOutcome",
    "Open",
    "Overview",
    "Passage",
    "Past",
    "PastWork",
    "PathPatterns",
    "Phase",
    "PhaseChange",
    "PhaseReport",
    "PhaseView",
    "Plan",
    "PlanLine",
    "PlanReport",
    "PlanView",
    "Planning",
    "Predecessor",
    "Proof",
    "Queue",
    "Queued",
    "Reason",
    "Recap",
    "Receipt",
    "Record",
    "Related",
    "RelatedNote",
    "Release",
    "Report",
    "ReportFormat",
    "Resolved",
    "Rule",
    "SettingChange",
    "Spend",
    "Stage",
    "Standing",
    "Status",
    "Strictness",
    "Summary",
    "Swept",
    "Switch",
    "Task",
    "Template",
    "TestCounts",
    "Tidying",
    "Unchecked",
    "UnmergedWork",
    "Unplanned",
    "Verdict",
    "Why",
    "WorkId",
]


class FileKind(Word):
    """What a file is for."""

    SOURCE = "source"
    """Anything that is none of the others."""
    HARNESS = "harness"
    """It decides which tests run and whether they fail: a runner's settings, or a script that the check
    names.
    """
    TEST = "test"
    """A test, or its helper, fixture, golden file or snapshot."""
    PROSE = "prose"
    """A README, a changelog or the text of the docs."""
    GENERATED = "generated"
    """A lock file, a binary, or a file marked `linguist-generated`."""
    PLANNING = "planning"
    """A plan, a spec or a decision record."""


@dataclass(frozen=True, kw_only=True)
class WorkId:
    """A phase or a fix."""

    plan: str | None
    """The id of the phase's plan; `None` for a fix."""
    id: str
    """The id of the phase or fix."""


@dataclass(frozen=True, kw_only=True)
class LineCounts:
    """How many lines a change adds and removes."""

    added: int
    """Those added."""
    removed: int
    """Those removed."""


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    """One file that was changed."""

    path: str
    """Its path from the project's root."""
    kind: FileKind
    """What it is for."""
    work: tuple[WorkId, ...]
    """The work that changed it. With none, it is unplanned."""
    phases: tuple[str, ...]
    """The ids of the phases among that work."""
    in_scope: bool | None
    """Whether their `Files` cover it, as they were approved; `None` where they name no files."""
    lines: LineCounts | None
    """The size of the change. Only a report on a branch gives it, and not for a binary or in a very large
    diff.
    """


@dataclass(frozen=True, kw_only=True)
class FixReport:
    """One fix."""

    id: str
    """The name of its record."""
    title: str
    """Its title, or else a name made of its files."""
    at: datetime.datetime
    """When it began to change files."""
    reverted: bool
    """Nothing that it changed differs any more."""
    unchecked: str | None
    """Why it was closed without its check, if that was asked for."""


@dataclass(frozen=True, kw_only=True)
class ChangedSetting:
    """One of pace's settings that the branch changed."""

    key: str
    """Its name, such as `verify` or `rules.weakened`."""
    old: str | None
    """Its old value as JSON; `None` if it had none."""
    new: str | None
    """Its new value, in the same form."""
    file: str
    """The file of settings."""
    approved: bool
    """A person's yes is recorded on the branch. Otherwise it is judged by the old value."""
    who: str | None
    """The name that git knew that person by."""


@dataclass(frozen=True)
class Hunk:
    """Lines of the standard, and what has taken their place."""

    line: int
    """Where it is in the changed file, from 1."""
    after: str
    """The line before it, by which it is found again."""
    removed: Sequence[str]
    """The old lines."""
    added: Sequence[str]
    """The new lines."""


@dataclass(frozen=True)
class ChangedTestFile:
    """How one file of the standard was changed."""

    path: str
    """Its path from the project's root."""
    is_new: bool
    """The standard lacks it."""
    hunks: Sequence[Hunk]
    """The changes. A binary or a very large change has none."""
    hash: str | None = field(default=None, kw_only=True)
    """A hash of its new content; `None` if it is gone."""
    origin: str | None = field(default=None, kw_only=True)
    """A hash of what it held before any change that was accepted; `None` if it did not exist."""


class Consent(Word):
    """What lets changed tests through."""

    RECORDED = "recorded"
    """A person's yes is recorded on the branch."""
    THIS_RUN = "this_run"
    """`--tests-changed` was given for this run."""
    NOT_NEEDED = "not_needed"
    """The settings ask for none."""
    MISSING = "missing"
    """Nothing does."""


@dataclass(frozen=True, kw_only=True)
class ChangedExpectation:
    """A change to the tests under which old ones fail."""

    reason: str
    """Why the behaviour changed."""
    approved: bool
    """A person agreed. Otherwise approval was off, or it has yet to be asked for."""
    ts: datetime.datetime
    """When it was recorded."""
    failing: tuple[str, ...]
    """The old tests that fail, where the runner names them."""
    files: tuple[ChangedTestFile, ...]
    """The files of the standard that changed."""
    consent: Consent
    """What lets it through."""
    who: str | None = None
    """The name that git knew that person by."""


class Hollow(Word):
    """Why a check that exited with 0 has not passed."""

    NO_TESTS = "no_tests"
    """Its runner ran no test."""
    HIDDEN_FAILURE = "hidden_failure"
    """Its runner's last word was that tests failed."""
    CUT_SHORT = "cut_short"
    """Its runner was ended before it had finished."""


class OldTestsOutcome(Word):
    """Whether the tests as they stood still hold."""

    HELD = "held"
    """They pass or, where they could not be run, the change takes nothing from them."""
    WEAKENED = "weakened"
    """They fail or, where they could not be run, the change may weaken them. The work stays open."""
    ACCEPTED = "accepted"
    """The same, but a person agreed to the change, or approval is off and the reason was recorded."""
    WARNED = "warned"
    """The same, but the rule `weakened` only warns."""


@dataclass(frozen=True, kw_only=True)
class OldTests:
    """The second run of a check, on the new code with the standard put back."""

    outcome: OldTestsOutcome
    """How it came out."""
    seal: str
    """A hash of the changes to the standard, which is what a person's yes is given to."""
    files: tuple[str, ...]
    """The first of the files that those are in."""
    doubt: str | None = None
    """Why the run shows nothing, if it does not."""
    failing: tuple[str, ...] = ()
    """The first of the old tests that fail, where the runner names them."""
    reason: str | None = None
    """Why the behaviour was meant to change, where that was said."""


@dataclass(frozen=True, kw_only=True)
class TestCounts:
    """How the tests of one run of a check came out."""

    passed: int
    """Those that passed. Without `-v`, Go tells only of whole packages."""
    failed: int
    """Those that failed, or could not be loaded."""
    skipped: int
    """Those that were skipped, or expected to fail."""


@dataclass(frozen=True, kw_only=True)
class BranchCheck:
    """One check that was run."""

    command: str
    """The command."""
    exit: int | None
    """Its exit code; `None` if it timed out or was killed."""
    millis: int
    """How long it took."""
    tree: str | None
    """The fingerprint of the tree; `None` if the check kept changing it."""
    passed: bool
    """Whether it passed, and the tests as they stood did too."""
    result: str
    """How it ended, in words."""
    hollow: Hollow | None = None
    """Why its exit code of 0 is no pass, if it is none."""
    old_tests: OldTests | None = None
    """How the tests as they stood did, if the change touched them."""
    tests: TestCounts | None = None
    """How its tests came out, where a well-known runner said."""


@dataclass(frozen=True, kw_only=True)
class Account:
    """An account of what was changed."""

    base: str | None
    """The revision that the branch is compared with; `None` in a report on one plan."""
    files: tuple[ChangedFile, ...]
    """The files that were changed, other than plans and pace's own."""
    planning_files: tuple[str, ...]
    """The specs, plans and decision records that were changed outside pace's own folders. They need no
    work.
    """
    fixes: tuple[FixReport, ...]
    """The fixes, oldest first."""
    settings: tuple[ChangedSetting, ...]
    """The settings that were changed."""
    changed_tests: tuple[ChangedExpectation, ...]
    """The changes to the tests under which old ones fail."""
    checks: tuple[BranchCheck, ...]
    """The checks that were run for this verdict."""
    problems: tuple[str, ...]
    """What could not be read, and was passed over."""


class Activation(Word):
    """How far pace acts in a project."""

    ABSENT = "absent"
    """No sign of pace or of a plan: it refuses nothing and creates nothing."""
    ADVICE = "advice"
    """There are plans but nobody turned the rules on: it gives context only."""
    ENFORCED = "enforced"
    """The rules are on."""
    DISABLED = "disabled"
    """Turned off."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Something that was settled, and that a later session would otherwise get wrong."""

    id: str
    """Its name, which is also its file's."""
    statement: str
    """What was decided."""
    reasoning: str
    """Why."""
    action: str
    """What to do because of it."""
    corrections: tuple[str, ...]
    """What the user has put right about it since."""
    paths: tuple[str, ...]
    """Patterns of the paths that it concerns."""
    supersedes: tuple[str, ...]
    """The ids of the decisions that it replaces."""
    work: str
    """The work during which it was made."""
    date: datetime.date | None
    """The day on which it was made."""
    retired: str | None
    """Why it no longer holds, if it does not."""
    source: str
    """The file that it is in, from the project's root."""


@dataclass(frozen=True, kw_only=True)
class LineCommit:
    """The commit that last changed a line."""

    id: str
    """Git's name for it."""
    author: str
    """Its author."""
    at: datetime.datetime
    """When it was written."""
    subject: str
    """The first line of its message."""


@dataclass(frozen=True, kw_only=True)
class PastWork:
    """A phase or fix that changed a file."""

    id: str
    """The id of the phase or fix."""
    title: str
    """Its title."""
    plan: str | None
    """The id of the phase's plan; `None` for a fix."""
    plan_title: str | None
    """That plan's title."""
    goal: str | None
    """That plan's goal."""
    at: datetime.datetime
    """When its change was recorded."""
    approval: str | None
    """Who approved the phase, how and when."""
    decisions: tuple[Decision, ...]
    """The decisions made during it that are still in force."""


@dataclass(frozen=True, kw_only=True)
class Past:
    """The past of a file, or of one line."""

    line: int | None
    """The line, where one was asked about."""
    commit: LineCommit | None
    """The commit that last changed that line, unless it is not committed."""
    work: tuple[PastWork, ...]
    """The phases and fixes that changed it, the latest first."""
    left_out: int
    """How many more there are."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The best of the decisions in force that were looked for."""

    decisions: tuple[Decision, ...]
    """The best first."""
    left_out: int
    """How many more there are."""
    problems: tuple[str, ...]
    """For each file that cannot be read, its name, the cause and the cure."""
    kind: FileKind | None = None
    """What the file is for, where the question was a path."""
    past: Past | None = None
    """The work that changed it, where the question was a path."""


class Matter(Word):
    """What a person may be asked to agree to."""

    SCOPE = "scope"
    """Doing a phase, with its title and check."""
    SKIP = "skip"
    """Leaving a phase undone."""
    UNCHECKED = "unchecked"
    """Completing a phase without its check."""
    REMOVAL = "removal"
    """Taking an approved phase out of the plan."""
    SETTINGS = "settings"
    """Letting a command's change to pace's own settings or records count."""
    ABANDON = "abandon"
    """Closing the plan unfinished."""
    TESTS_CHANGED = "tests_changed"
    """Changing tests so that the old ones fail."""


class Channel(Word):
    """The way by which an approval came."""

    TERMINAL = "terminal"
    """The person's own terminal."""
    DIALOG = "dialog"
    """The host's permission dialog."""
    COMMAND = "command"
    """The host's approve command."""
    PLAN_DIALOG = "plan_dialog"
    """The host's plan dialog."""
    REPLY = "reply"
    """A plain yes to a pending request."""
    HARNESS = "harness"
    """An embedding program's own code."""
    MARKER = "marker"
    """A marker that was in the plan when pace first opened it."""


@dataclass(frozen=True, kw_only=True)
class Approval:
    """A person's agreement to one matter."""

    matter: Matter
    """What was agreed."""
    subject: str
    """The hash that names the phase, whatever its number."""
    scope: str
    """The hash of its title and check."""
    reach: str
    """The hash of those and its files."""
    title: str
    """Its title then."""
    by: Channel
    """How the person agreed."""
    check: str | None = None
    """The project's checks then, where the phase had none of its own."""
    files: tuple[str, ...] = ()
    """Its files then."""
    goal: str | None = None
    """A hash of the words of the plan's goal then. Version 0.1.0 bound neither this nor `check`."""
    revision: int = 0
    """One more than that of the answer about this phase which it replaces."""
    tasks: tuple[str, ...] = ()
    """Its tasks then. Later ones need no approval, and the report shows them."""
    verify: str | None = None
    """Its own check then."""
    who: str | None = None
    """The name that git knew them by in that checkout."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One run of a check."""

    command: str
    """The command."""
    exit: int | None
    """Its exit code; `None` if it timed out or was killed."""
    millis: int
    """How long it took."""
    tree: str | None
    """The fingerprint of the tree; `None` if the check kept changing it."""
    hollow: Hollow | None = None
    """Why its exit code of 0 is no pass, if it is none."""
    old_tests: OldTests | None = None
    """How the tests as they stood did, if the change touched them."""
    tests: TestCounts | None = None
    """How its tests came out, where a well-known runner said."""


@dataclass(frozen=True, kw_only=True)
class Unchecked:
    scope: str
    """The hash of the phase's scope."""
    reason: str
    """Why the check was left out."""
    revision: int = 0
    """The revision that an approval of this must have."""


@dataclass(frozen=True, kw_only=True)
class Finished:
    subject: str
    """The hash that names the phase."""


class Verdict(Word):
    """Whether a plan is finished."""

    COMPLETE = "complete"
    """Nothing is left to do."""
    INCOMPLETE = "incomplete"
    """Something is left, or cannot be trusted."""
    NO_PHASES = "no_phases"
    """There is nothing to judge."""


@dataclass(frozen=True, kw_only=True)
class Closing:
    """How a plan was closed."""

    verdict: Verdict
    """Its verdict then. Anything but complete means that it was abandoned."""
    phases: tuple[int, ...] | None = None
    """A mark of the scope and status of each phase that this speaks for."""


@dataclass(frozen=True, kw_only=True)
class Proof:
    """What a ledger event proves. One field is set."""

    approval: Approval | None = None
    """A person agreed to something."""
    evidence: Evidence | None = None
    """A check ran."""
    unchecked: Unchecked | None = None
    """A phase was completed without its check, which counts once a person agrees."""
    finished: Finished | None = None
    """A phase was finished or dropped, and may leave the plan."""
    closed: Closing | None = None
    """The plan was closed."""


@dataclass(frozen=True, kw_only=True)
class Appended:
    """An event that was appended."""

    file: Path
    """The ledger that it went to."""
    tick: int
    """Rises across all of a plan's ledgers. It may repeat after a merge."""
    ts: datetime.datetime
    """When, to the second."""
    agent: str
    """Who it is about, and so which file it goes to."""
    phase: str
    """The phase's id, or nothing."""
    event: str
    """What sort of event it is."""
    summary: str
    """What happened, on one line."""
    files: tuple[str, ...]
    """The files concerned."""
    by: str | None = None
    """The agent behind an event in the main ledger, as a person is shown it."""
    proof: Proof | None = None
    """The approval or evidence that it carries."""


@dataclass(frozen=True)
class ApprovalItem:
    """One thing that a person is asked to agree to."""

    matter: Matter
    """What sort of thing."""
    phase: str
    """The phase's id; empty when it is about no present phase."""
    title: str
    """The title of the phase or plan."""
    files: Sequence[str]
    """The files that the phase names."""
    hashes: Sequence[str]
    """The phase's subject, scope and reach."""
    check: str | None = field(default=None, kw_only=True)
    """The check that applies to it."""
    detail: str | None = field(default=None, kw_only=True)
    """The reason given, or what changed since the last approval."""
    goal: str | None = field(default=None, kw_only=True)
    """A hash of the plan's goal, which a yes to a phase binds too."""
    shown: Sequence[str] = field(default=(), kw_only=True)
    """For changed tests: the old ones that fail, and the hunks."""
    tasks: Sequence[str] = field(default=(), kw_only=True)
    """The phase's tasks, apart from those that were set aside."""


@dataclass(frozen=True)
class ApprovalRequest:
    """All that waits for a person in one plan."""

    plan: str
    """The plan's id. Changed tests are asked about by themselves, and then this is empty."""
    title: str
    """Its title."""
    items: Sequence[ApprovalItem]
    """What is asked."""
    decisions: Sequence[str] = field(default=(), kw_only=True)
    """The decisions that bear on what is asked, one line each."""
    file: str = field(default="", kw_only=True)
    """The plan's file, from the project's root. This and `decisions` are filled in where a person is to
    read it.
    """
    goal: str | None = field(default=None, kw_only=True)
    """Its goal."""

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        return call(str, {"command": "describe", "request": self})


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What came of asking."""

    plan: str
    """The plan's id. Changed tests are asked about by themselves, and then this is empty."""
    title: str
    """Its title."""
    goal: str | None
    """Its goal."""
    items: tuple[ApprovalItem, ...]
    """What is asked."""
    file: str
    """The plan's file, from the project's root. This and `decisions` are filled in where a person is to
    read it.
    """
    decisions: tuple[str, ...]
    """The decisions that bear on what is asked, one line each."""
    waiting: bool
    """A person has yet to answer."""
    next: str
    """What to do next."""


class Attest(Word):
    """What to do with a plan's attestation."""

    LOCK = "lock"
    """Attest the plan as it stands."""
    SHOW = "show"
    """Only look."""
    CLEAR = "clear"
    """Remove it."""


class Attested(Word):
    """How a plan stands with its attestation."""

    NO = "no"
    """It has none."""
    EXACTLY = "exactly"
    """Its bytes are the attested ones."""
    IN_SUBSTANCE = "in_substance"
    """Only ticks, statuses and pointers differ."""
    BROKEN = "broken"
    """It has changed, or pace cannot tell how it differs."""


@dataclass(frozen=True, kw_only=True)
class Attestation:
    """A plan's attestation."""

    plan: Path
    """The plan file."""
    file: Path
    """The file that holds, or would hold, the hash."""
    sha256: str | None
    """The hash in that file."""
    nonce: str | None
    """The nonce that came with the plan's mode."""
    state: Attested
    """How the plan stands with it."""


@dataclass(frozen=True)
class SettingChange:
    """One setting that was changed."""

    key: str
    """Its name, such as `verify` or `rules.weakened`."""
    new: str | None = field(default=None, kw_only=True)
    """Its new value, in the same form."""
    old: str | None = field(default=None, kw_only=True)
    """Its old value as JSON; `None` if it had none."""


@dataclass(frozen=True)
class ChangedTests:
    """A change to the tests that was meant, although old tests fail under it."""

    reason: str
    """Why the behaviour changed."""
    approved: bool
    """A person agreed. Otherwise approval was off, or it has yet to be asked for."""
    ts: datetime.datetime
    """When it was recorded."""
    failing: Sequence[str]
    """The old tests that fail, where the runner names them."""
    files: Sequence[ChangedTestFile]
    """The files of the standard that changed."""
    who: str | None = field(default=None, kw_only=True)
    """The name that git knew that person by."""


@dataclass(frozen=True)
class BranchRequest:
    """What on a branch waits for a person, apart from its plans."""

    settings: Sequence[SettingChange]
    """The settings that it changed."""
    tests: Sequence[ChangedTests]
    """Its changes to the tests, under which old ones fail."""


@dataclass(frozen=True, kw_only=True)
class CheckRun:
    """One check, run."""

    command: str
    """The command."""
    exit: int | None
    """Its exit code; `None` if it timed out or was killed."""
    millis: int
    """How long it took."""
    tree: str | None
    """The fingerprint of the tree; `None` if the check kept changing it."""
    passed: bool
    """Whether it passed, on a tree that held still, and the tests as they stood did too."""
    result: str
    """How it ended, in words."""
    tail: str
    """The end of its output, or that of the old tests where they failed."""
    log: Path | None
    """The file with that output, in local state."""
    changes: tuple[ChangedTestFile, ...] = ()
    """How the tests were changed, where the old ones do not hold."""
    hollow: Hollow | None = None
    """Why its exit code of 0 is no pass, if it is none."""
    old_tests: OldTests | None = None
    """How the tests as they stood did, if the change touched them."""
    tests: TestCounts | None = None
    """How its tests came out, where a well-known runner said."""


class Status(Word):
    """How far a phase or a task has come."""

    PENDING = "pending"
    """Not started."""
    IN_PROGRESS = "in_progress"
    """Started."""
    COMPLETE = "complete"
    """Finished."""
    BLOCKED = "blocked"
    """Waiting for something or someone."""
    SKIPPED = "skipped"
    """Set aside on purpose."""
    UNKNOWN = "unknown"
    """The plan does not say, or says it in words that pace cannot read."""


class Standing(Word):
    """What stands behind a complete phase."""

    FRESH = "fresh"
    """Its check has passed on this tree."""
    STALE = "stale"
    """Its check last passed on another tree."""
    FAILED = "failed"
    """Its check ran and has not passed on this tree."""
    NOT_RUN = "not_run"
    """Its check has never run."""
    UNCHECKED = "unchecked"
    """It has no check, or was excused from it."""


@dataclass(frozen=True, kw_only=True)
class JudgedPhase:
    """One phase in a judgement."""

    id: str
    """Its id."""
    title: str
    """Its title."""
    status: Status
    """Its status."""
    line: int
    """Its line in the plan file."""
    evidence: Standing | None = None
    """What stands behind it, where it is complete and checks count."""
    plan: str = ""
    """The plan that it is in, for a project's plans."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """The answer of check-complete."""

    verdict: Verdict
    """The verdict."""
    total: int
    """How many phases were judged."""
    complete: int
    """How many of them are complete."""
    phases: tuple[JudgedPhase, ...]
    """Each of them."""
    reasons: tuple[str, ...]
    """What keeps the verdict from being complete."""
    branch: Account | None = None
    """The rest of what was judged, where that was a branch."""

    def __bool__(self) -> bool:
        return self.verdict is Verdict.COMPLETE


@dataclass(frozen=True, kw_only=True)
class Completion:
    """What came of `done` or `verify`."""

    passed: bool
    """Every check that ran passed."""
    waiting: bool
    """Only changed tests are in the way, and they wait for a person's approval."""
    plan: str | None
    """The plan concerned; `None` for a fix."""
    id: str | None
    """The phase or task concerned."""
    message: str
    """What happened."""
    next: str
    """What to do next."""
    checks: tuple[CheckRun, ...]
    """The checks that ran."""
    judgement: Judgement | None
    """The plan's verdict, once no phase is left."""
    doctrine: str | None = None
    """The required doctrines that the agent has not had."""

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True)
class PathPatterns:
    """For each kind of file, patterns of the paths that have it whatever their names suggest."""

    source: tuple[str, ...]
    """The product."""
    harness: tuple[str, ...]
    """What decides which tests run and whether they fail."""
    test: tuple[str, ...]
    """Tests, and their helpers and data. These win over the other patterns."""
    prose: tuple[str, ...]
    """Text for people."""
    generated: tuple[str, ...]
    """What a program writes."""
    planning: tuple[str, ...]
    """Plans, specs and decision records."""


class Strictness(Word):
    """A level for all rules."""

    ADVISE = "advise"
    """Nothing is refused."""
    STANDARD = "standard"
    """The default."""
    STRICT = "strict"
    """Edits outside a phase's files are refused too, and no fix may leave out its check."""


class Switch(Word):
    """Whether a feature is in use."""

    ON = "on"
    """It applies."""
    OFF = "off"
    """It does not apply."""


class Unplanned(Word):
    """What a branch's verdict makes of a file that no fix or phase changed."""

    LIST = "list"
    """It is named, and passes."""
    FAIL = "fail"
    """The branch fails."""


class Planning(Word):
    """Which work is planned first."""

    NONE = "none"
    """Only what outgrows a fix."""
    MEDIUM = "medium"
    """Larger work."""
    ALL = "all"
    """Every change."""


class Inquiry(Word):
    """How much the agent asks."""

    NONE = "none"
    """Nothing."""
    MEDIUM = "medium"
    """What would change the plan."""
    THOROUGH = "thorough"
    """Until the user is satisfied."""


class NewLayout(Word):
    """Where new work is written, in a project that has no artifacts."""

    PLANS = "plans"
    """A directory for each plan, under `.planning/`."""
    ARTIFACTS = "artifacts"
    """Five standing files in the project's root or the vault."""


class Language(Word):
    """The language of new artifacts."""

    EN = "en"
    """English."""
    ZH = "zh"
    """Chinese."""


class Eagerness(Word):
    """What turns the rules on."""

    EXPLICIT = "explicit"
    """`pace init`, or a project's artifacts."""
    EAGER = "eager"
    """Also a dated plan under `docs/`, a pm store, or three code files."""


class Level(Word):
    """What a rule does when it applies."""

    OFF = "off"
    """Nothing."""
    WARN = "warn"
    """Tells the agent, once."""
    DENY = "deny"
    """Refuses the tool call or holds the stop."""


@dataclass(frozen=True, kw_only=True)
class Config:
    """Every setting, with its default where no file gives it."""

    version: int
    """The version of the project's file formats."""
    min_version: str
    """The oldest release of pace that the project works with, such as "0.2". Empty for any."""
    verify: str
    """The check for phases that have none of their own, and for fixes. Empty for none."""
    verify_timeout: int
    """How many seconds one check may take."""
    verify_ignore: tuple[str, ...]
    """Globs of files whose changes do not void evidence."""
    checks: Mapping[str, str]
    """Checks for parts of the project, by a pattern of their paths. `verify` is for the rest."""
    paths: PathPatterns
    """The kinds of files that the conventions get wrong."""
    decisions: tuple[str, ...]
    """Folders of decision records, besides the usual ones. A file may give one folder as plain text."""
    strictness: Strictness
    """The level of every rule at once."""
    approval: Switch
    """Whether work waits for a person's approval."""
    fix_files: int
    """How many files a fix may change."""
    fix_lines: int
    """How many lines a fix may change."""
    fix_edits: int | None
    """How many edits a fix may make, if that is limited too."""
    base: str
    """The branch that others start from. Empty for the nearest of the upstream and the default branch."""
    unplanned: Unplanned
    """What a branch's verdict makes of a file that no fix or phase changed."""
    planning: Planning
    """Which work is planned first."""
    questions: Inquiry
    """How much the agent asks before it plans."""
    followup: Inquiry
    """How much it asks after the user has answered."""
    explore_limit: int
    """The reads plus twice the searches at which the agent is told to delegate."""
    journal_limit: int
    """The reads, searches and edits after which it is told to write something down."""
    vault: str
    """An Obsidian vault. Empty for none. Only the user's own config decides it."""
    gate_cap: int
    """How many stops in a row the gate of a gated plan may hold."""
    layout: NewLayout
    """Where new work is written."""
    language: Language
    """The language of new artifacts."""
    activation: Eagerness
    """What turns the rules on. Only the user's own config decides it."""
    rules: Mapping[str, Level]
    """The levels of single rules, over `strictness`."""


@dataclass(frozen=True, kw_only=True)
class Decided:
    """What `decide` did."""

    decision: Decision
    """The decision as it now stands."""
    message: str
    """What happened."""


class Need(Word):
    """How much the settings want a doctrine read."""

    UNMENTIONED = "unmentioned"
    """The router leaves it out."""
    SUGGESTED = "suggested"
    """The router names it."""
    REQUIRED = "required"
    """It must reach a session before that edits for a plan."""


@dataclass(frozen=True, kw_only=True)
class Doctrine:
    """One guide, as it applies in this project."""

    name: str
    """Its name."""
    moment: str
    """When to read it."""
    need: Need
    """How much it is wanted."""
    file: Path | None
    """The file that rewords it, if one does."""
    text: str
    """Its text, for the level that is set."""


@dataclass(frozen=True, kw_only=True)
class Lease:
    """Who has a piece of work, and since when they have been quiet."""

    holder: str | None
    """The session; `None` until one takes it up."""
    renewed: datetime.datetime
    """The holder's last activity."""
    term: str | None = None
    """How long it outlasts that, if not half an hour."""


@dataclass(frozen=True, kw_only=True)
class Spend:
    """The files and edits that a piece of work has used."""

    files: tuple[Path, ...]
    """The files, from the project's root."""
    edits: int
    """The tool calls that changed them."""
    lines: int
    """The lines that they changed, at most. Only a fix counts these."""


@dataclass(frozen=True, kw_only=True)
class FixRecord:
    """What one fix changed."""

    ts: datetime.datetime
    """When it began to change files."""
    files: tuple[str, ...]
    """The files that it changed, from the project's root."""
    partial: bool = False
    """A program may have changed more. Whatever was committed together with this line is the fix's too."""
    title: str | None = None
    """What it was for, if it was given a title."""
    unchecked: str | None = None
    """Why it was closed without its check, if that was asked for."""


@dataclass(frozen=True, kw_only=True)
class Fix:
    """Small work, with no plan files and a budget."""

    id: int
    """Tells it from other fixes, whatever its title."""
    title: str
    """What it is for."""
    lease: Lease
    """Whose it is."""
    spend: Spend
    """What it has changed."""
    record: FixRecord | None = None
    """Its tracked record, as that was last written."""


@dataclass(frozen=True, kw_only=True)
class Holding:
    """A fix or a phase that has been taken up."""

    holder: str | None
    """The agent's name, or else its session."""
    name: str | None
    """The agent, as a person is shown it."""
    plan: str | None
    """The plan's id; `None` for a fix."""
    phase: str | None
    """The phase's id."""
    title: str
    """The title of the phase or fix."""
    worktree: Path | None
    """The linked worktree that it is in."""
    seen: datetime.datetime
    """The holder's last activity, to within a minute or so."""
    live: bool
    """Somebody holds it, and the lease has not run out."""
    asks: bool
    """It is blocked on a question that nobody has answered."""
    changed: Spend
    """What has been changed for it."""
    budget: int | None
    """How many edits it may make, if it is a fix and the settings limit that."""
    most_files: int | None
    """How many files of code it may change, if it is a fix."""


@dataclass(frozen=True, kw_only=True)
class ImportedPlan:
    """One imported plan."""

    id: str
    """Its id, or that of the change that it became."""
    title: str
    """Its title."""
    phases: int
    """How many phases it has."""
    tasks: int
    """How many tasks."""
    done: int
    """How many of those are done."""
    closed: bool
    """It was finished, and went to the archive."""


@dataclass(frozen=True, kw_only=True)
class Imported:
    """What came across."""

    plan: str | None
    """The plan concerned; `None` for a fix."""
    id: str | None
    """The phase or task concerned."""
    message: str
    """What happened."""
    next: str
    """What to do next."""
    plans: tuple[ImportedPlan, ...]
    """The plans."""
    decisions: tuple[str, ...]
    """The ids of the decisions."""
    settings: tuple[str, ...]
    """The settings, each as `key = value`."""
    doctrines: tuple[str, ...]
    """The names of the doctrines."""
    history: int
    """How many events of history."""
    known: int
    """How many things an earlier import had brought, and were left as they are."""
    remarks: tuple[str, ...]
    """What came across changed, or not at all."""
    doctrine: str | None = None
    """The required doctrines that the agent has not had."""


@dataclass(frozen=True, kw_only=True)
class Initialized:
    """What `init` did, or would do."""

    root: Path
    """The project's root."""
    verify: str | None
    """The project's check."""
    proposed_from: str | None
    """The manifest that suggested it, if it was not given or set already."""
    written: tuple[Path, ...]
    """The files written, from the root."""
    noticed: tuple[str, ...]
    """For each other tool and folder of decision records that was found, what pace will do with it."""


class Layout(Word):
    """A way of laying out a plan's files."""

    NAMED = "named"
    """A way of laying out a plan's files."""
    ROOT = "root"
    """A way of laying out a plan's files."""
    ARTIFACTS = "artifacts"
    """A way of laying out a plan's files."""
    SPEC_KIT = "spec_kit"
    """A way of laying out a plan's files."""
    OPENSPEC = "openspec"
    """A way of laying out a plan's files."""
    KIRO = "kiro"
    """A way of laying out a plan's files."""


class LogKind(Word):
    """The sorts of logged event."""

    REFUSED = "refused"
    """A tool call or settings change was refused."""
    HELD = "held"
    """A stop was held."""
    LET_GO = "let_go"
    """A stop was let go with work unfinished."""
    WARNED = "warned"
    """A rule warned."""
    FIX = "fix"
    """A fix was opened or closed."""
    PAUSE = "pause"
    """A person paused pace, or the pause ended."""
    PLAN = "plan"
    """A plan was made or closed."""
    PHASE = "phase"
    """A phase was started, blocked, skipped or parked."""
    APPROVED = "approved"
    """A person said yes."""
    FAILED = "failed"
    """A check failed."""
    DONE = "done"
    """A phase was completed, or a fix made its change."""
    ERROR = "error"
    """pace itself failed."""


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """One line of the log."""

    ts: datetime.datetime
    """When."""
    kind: LogKind
    """What sort of event."""
    message: str
    """What happened."""
    agent: str | None = None
    """Its agent, as a person is shown it."""
    plan: str | None = None
    """The id of the plan whose ledger has it."""
    rule: str | None = None
    """The rule behind it, if one is."""
    session: str | None = None
    """In which session."""


@dataclass(frozen=True, kw_only=True)
class LogTotals:
    """How much has happened."""

    entries: int
    """The entries of the log."""
    phases_done: int
    """The times that a phase was completed."""
    fixes_done: int
    """The fixes that changed something."""
    checks_failed: int
    """The runs of a check that failed."""
    cheats_stopped: int
    """The times that changed tests hid a failure of the old ones, and nobody went on to accept that."""
    refusals: int
    """The tool calls that were refused and the stops that were held."""


@dataclass(frozen=True, kw_only=True)
class Predecessor:
    """A predecessor that a host still runs."""

    tool: str
    """Its name."""
    file: Path
    """The settings file that has its hooks or turns its plugin on."""
    user: bool
    """That file is the user's, and serves their other projects too."""


@dataclass(frozen=True, kw_only=True)
class Migrated:
    """What `init --migrate` did."""

    imported: Imported | None
    """What came from the project's pm store, if it has one."""
    removed: tuple[Predecessor, ...]
    """Whose hooks were taken out."""


class Mode(Word):
    """How far a plan runs by itself."""

    LEGACY = "legacy"
    """A person is at hand."""
    AUTONOMOUS = "autonomous"
    """The plan's text is injected only once attested, and the run ledger stands in for the journal."""
    GATED = "gated"
    """As autonomous, and the agent's stop is held while a phase is left."""


@dataclass(frozen=True)
class NewPhase:
    """A phase that is yet to be written."""

    title: str
    """What the phase is called."""
    depends_on: Sequence[str] = field(default=(), kw_only=True)
    """The ids of the phases that come first."""
    files: Sequence[str] = field(default=(), kw_only=True)
    """Globs for the files that it may change."""
    tasks: Sequence[str] = field(default=(), kw_only=True)
    """Its tasks, all open."""
    verify: str | None = field(default=None, kw_only=True)
    """The command that checks it."""


class NoteKind(Word):
    """The sorts of note."""

    PROGRESS = "progress"
    """Something that was done."""
    FINDING = "finding"
    """Something that was learned."""
    OPEN = "open"
    """A problem that is not solved: ⚠️."""
    LIMIT = "limit"
    """A limit to live with: 🔒. It settles the open finding that has its words, if one does."""
    RESOLVED = "resolved"
    """A problem that is solved: ✅. It too settles an open finding."""
    ERROR = "error"
    """A failure. The same words again are its next attempt."""
    CORRECTION = "correction"
    """Something that the user had to put right."""


class Stage(Word):
    """The two stages of a piece of work."""

    DISCOVERY = "discovery"
    """Reading, asking and planning, with no changes to the code."""
    EXECUTION = "execution"
    """Doing what was agreed."""


class Why(Word):
    """Why a plan was chosen."""

    SELECTOR = "selector"
    """`--plan` or `PLAN_ID` names it."""
    SESSION = "session"
    """The session is bound to it."""
    POINTER = "pointer"
    """`.active_plan` names it."""
    NEWEST = "newest"
    """Nothing chooses, and it is the newest that is open."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One item of a phase, or of a flat checklist."""

    id: str
    """Its position: `2.1` in phase 2, `3` in a flat checklist, `2.1.1` when nested under `2.1`."""
    text: str
    """What is to be done."""
    status: Status
    """How far it has come."""
    line: int
    """Its line, from 1."""


@dataclass(frozen=True, kw_only=True)
class PhaseView:
    """One phase, with what the ledger and the board know of it."""

    id: str
    """As written (`2`, `A`, `4.5`), or else its position. Unique: a second phase 1 is `1@2`."""
    title: str
    """Without the phase word, id or status, and so the same whatever the status."""
    status: Status
    """How far it has come."""
    line: int
    """The line that names it, from 1."""
    tasks: tuple[Task, ...]
    """Its tasks, nested ones included, in file order."""
    files: tuple[str, ...]
    """Globs for the files that it may change."""
    verify: str | None
    """The command that checks it, which its `Verify` lines state."""
    depends_on: tuple[str, ...]
    """The ids of the phases that come first."""
    note: str | None
    """The text after the status, such as why it is blocked."""
    approved: bool | None
    """Whether a person has agreed to it as it stands; `None` where approval is off."""
    evidence: Standing | None
    """What stands behind it, once it is complete."""
    holder: str | None
    """The live agent that holds it, by its name or else its session."""
    holder_name: str | None
    """That agent, as a person is shown it."""


@dataclass(frozen=True, kw_only=True)
class PlanView:
    """One plan in full."""

    id: str
    """Its id."""
    title: str
    """Its title."""
    goal: str | None
    """Its goal."""
    file: Path
    """Its plan file, from the project's root."""
    why: Why
    """Why it was chosen."""
    closed: bool
    """It has been closed."""
    verdict: Verdict
    """Its verdict."""
    reasons: tuple[str, ...]
    """What keeps that from being complete."""
    phases: tuple[PhaseView, ...]
    """Its phases."""
    tasks: tuple[Task, ...]
    """Its tasks, if it has no phases."""
    awaiting: tuple[ApprovalItem, ...]
    """What waits for a person."""


@dataclass(frozen=True, kw_only=True)
class UnmergedWork:
    """Work that a linked worktree has finished, and that this checkout does not have yet."""

    worktree: Path
    """The worktree."""
    plan: str | None
    """The plan's id; `None` for a fix."""
    phase: str | None
    """The phase's id."""
    title: str
    """The title of the phase or fix."""
    status: Status
    """Its status there."""


@dataclass(frozen=True, kw_only=True)
class Overview:
    """Where the caller's work stands."""

    root: Path
    """The project's root."""
    activation: Activation
    """How far pace acts there."""
    paused_until: datetime.datetime | None
    """When the pause ends, if a person has paused pace here."""
    stage: Stage | None
    """The stage that the work is in; `None` when there is none to do."""
    fix: Fix | None
    """The caller's open fix."""
    plan: PlanView | None
    """The caller's plan."""
    unmerged: tuple[UnmergedWork, ...]
    """What other worktrees have finished, and this checkout does not have yet."""
    next: str
    """What to do next."""
    notices: tuple[str, ...] = ()
    """What else changes how the rules apply: a merge that is under way, or settings that wait for a
    person.
    """


@dataclass(frozen=True, kw_only=True)
class Passage:
    """What the gate says to a stop."""

    decision: str = field(init=False)


@dataclass(frozen=True, kw_only=True)
class Open(Passage):
    """The plan is not gated, or nothing is left that the agent could do."""

    decision: str = field(default="open", init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Block(Passage):
    """The stop is held."""

    decision: str = field(default="block", init=False, repr=False)
    reason: str
    """What is left, and how to go on."""


@dataclass(frozen=True, kw_only=True)
class Release(Passage):
    """Work is left, but holding has reached its cap or brings no progress."""

    decision: str = field(default="release", init=False, repr=False)
    reason: str
    """Which of the two."""


@dataclass(frozen=True, kw_only=True)
class Phase:
    """One stage of a plan."""

    id: str
    """As written (`2`, `A`, `4.5`), or else its position. Unique: a second phase 1 is `1@2`."""
    title: str
    """Without the phase word, id or status, and so the same whatever the status."""
    status: Status
    """How far it has come."""
    line: int
    """The line that names it, from 1."""
    tasks: tuple[Task, ...]
    """Its tasks, nested ones included, in file order."""
    files: tuple[str, ...]
    """Globs for the files that it may change."""
    verify: str | None
    """The command that checks it, which its `Verify` lines state."""
    depends_on: tuple[str, ...]
    """The ids of the phases that come first."""
    note: str | None
    """The text after the status, such as why it is blocked."""


class PhaseChange(Word):
    """What became of a phase's change."""

    PRESENT = "present"
    """The report's files have it."""
    REVERTED = "reverted"
    """It changed files, and none of them differs any more."""
    NOTHING = "nothing"
    """pace completed it with no file changed."""
    UNKNOWN = "unknown"
    """No change is recorded: it is not finished, or was ticked off by hand."""


@dataclass(frozen=True, kw_only=True)
class PhaseReport:
    """What became of one phase."""

    id: str
    """As written (`2`, `A`, `4.5`), or else its position. Unique: a second phase 1 is `1@2`."""
    title: str
    """Without the phase word, id or status, and so the same whatever the status."""
    status: Status
    """How far it has come."""
    line: int
    """The line that names it, from 1."""
    tasks: tuple[Task, ...]
    """Its tasks, nested ones included, in file order."""
    files: tuple[str, ...]
    """Globs for the files that it may change."""
    verify: str | None
    """The command that checks it, which its `Verify` lines state."""
    depends_on: tuple[str, ...]
    """The ids of the phases that come first."""
    note: str | None
    """The text after the status, such as why it is blocked."""
    plan: str
    """The plan's id."""
    on_branch: bool
    """It is part of the branch's work. In a report on one plan, every phase is."""
    approved: bool | None
    """Whether a person has agreed to it as it stands; `None` where approval is off."""
    check: str | None
    """The check that applies to it."""
    evidence: Standing | None
    """What stands behind it, once it is complete. In a report on a closed plan, as at the last check."""
    last_run: Evidence | None
    """The latest run of its check: for the phase itself, until it is complete."""
    change: PhaseChange
    """What became of its change."""
    added_tasks: tuple[str, ...]
    """The tasks that it has gained since it was approved."""
    dropped_tasks: tuple[str, ...]
    """The tasks that were approved, and are gone."""
    widened_files: tuple[str, ...]
    """The patterns that its `Files` have gained since it was approved. `**` if the line is gone."""
    agents: tuple[str, ...]
    """The agents that worked on it."""
    started: datetime.datetime | None
    """When it was first started."""
    latest: datetime.datetime | None
    """When something last happened in it."""


@dataclass(frozen=True, kw_only=True)
class Reason:
    """Why a plan is not complete."""

    line: int | None
    """The line of the plan that shows it, from 1."""
    message: str
    """What is wrong there."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a plan file says, above its archive marker."""

    title: str | None
    """The top heading, without `Task Plan:`."""
    goal: str | None
    """The Goal section, on one line."""
    next_step: str | None
    """The first paragraph of the Next Step section."""
    phases: tuple[Phase, ...]
    """The phases, in file order."""
    tasks: tuple[Task, ...]
    """The flat checklist, when there are no phases."""
    closed: bool
    """Whether the file holds `<!-- pwf: closed -->`."""
    damage: tuple[Reason, ...]
    """Why the text cannot be trusted: merge markers, or a fence or comment that swallows phases."""


@dataclass(frozen=True, kw_only=True)
class PlanLine:
    """One plan in a list."""

    id: str
    """Its id."""
    title: str
    """Its title, or why it cannot be read."""
    active: bool
    """It is the caller's."""
    closed: bool
    """It has been closed."""
    complete: int
    """Its complete phases."""
    in_progress: int
    """Its phases in progress."""
    total: int
    """All its phases."""


@dataclass(frozen=True, kw_only=True)
class PlanReport:
    """One plan in a report."""

    id: str
    """Its id."""
    title: str
    """Its title."""
    goal: str | None
    """Its goal."""
    closed: bool
    """It has been closed."""
    abandoned: bool
    """It was closed unfinished."""


@dataclass(frozen=True, kw_only=True)
class Queued:
    """One phase that is left."""

    id: str
    """Its id."""
    title: str
    """Its title."""
    state: str
    """`yours`, `left` or `ready`; or else `held`, `elsewhere`, `waiting`, `unapproved` or `blocked`."""
    detail: str
    """The same in words, with who holds it or what it waits for."""


@dataclass(frozen=True, kw_only=True)
class Queue:
    """The phases that are left in a plan."""

    plan: str
    """The plan's id."""
    claimed: Phase | None
    """The phase that was claimed, if one was asked for and there was one."""
    ready: tuple[Queued, ...]
    """Those that the caller can take, in the order in which they are handed out."""
    waiting: tuple[Queued, ...]
    """The others."""
    shared: bool
    """Other worktrees see the claims made here. A sandbox can prevent that."""
    next: str
    """What to do next."""
    doctrine: str | None = None
    """With a claim, the required doctrines that the agent has not had."""


@dataclass(frozen=True, kw_only=True)
class Recap:
    """The answers, each as short lines."""

    goal: tuple[str, ...]
    """What is the goal?"""
    position: tuple[str, ...]
    """Where am I?"""
    ahead: tuple[str, ...]
    """Where am I going? Blocked and skipped phases are here too."""
    learned: tuple[str, ...]
    """What have I learned? Open findings, corrections, findings, errors and the standing decisions."""
    done: tuple[str, ...]
    """What have I done? The latest first."""
    unrecorded: tuple[str, ...]
    """The files changed and the commands failing since the journal was last written."""
    next: str
    """What is next?"""


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """What a command did."""

    plan: str | None
    """The plan concerned; `None` for a fix."""
    id: str | None
    """The phase or task concerned."""
    message: str
    """What happened."""
    next: str
    """What to do next."""
    doctrine: str | None = None
    """The required doctrines that the agent has not had."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """One line of a ledger."""

    tick: int
    """Rises across all of a plan's ledgers. It may repeat after a merge."""
    ts: datetime.datetime
    """When, to the second."""
    agent: str
    """Who it is about, and so which file it goes to."""
    phase: str
    """The phase's id, or nothing."""
    event: str
    """What sort of event it is."""
    summary: str
    """What happened, on one line."""
    files: tuple[str, ...]
    """The files concerned."""
    by: str | None = None
    """The agent behind an event in the main ledger, as a person is shown it."""
    proof: Proof | None = None
    """The approval or evidence that it carries."""


@dataclass(frozen=True, kw_only=True)
class RelatedNote:
    """A note that names this project."""

    file: str
    """Its file, from the vault."""
    status: str
    """`discussing` or `concluded`, as a rule."""
    summary: str
    """Its one-line summary."""


@dataclass(frozen=True, kw_only=True)
class Related:
    """What the vault has on this project."""

    vault: Path | None
    """The vault; `None` if none is set."""
    notes: tuple[RelatedNote, ...]
    """The notes that are not archived, the latest first."""
    problems: tuple[str, ...]
    """What could not be read."""


@dataclass(frozen=True, kw_only=True)
class Report:
    """An account of a branch, or of one plan."""

    plan: str
    """The id of its first plan; empty if it has none."""
    title: str
    """That plan's title."""
    goal: str | None
    """That plan's goal."""
    closed: bool
    """That plan has been closed."""
    verdict: Verdict
    """The verdict."""
    reasons: tuple[str, ...]
    """What keeps that from being complete."""
    caveats: tuple[str, ...]
    """Whatever was skipped, unchecked, given up, reverted or let go unfinished."""
    plans: tuple[PlanReport, ...]
    """The plans."""
    phases: tuple[PhaseReport, ...]
    """Their phases."""
    base: str | None
    """The revision that the branch is compared with; `None` in a report on one plan."""
    files: tuple[ChangedFile, ...]
    """The files that were changed, other than plans and pace's own."""
    planning_files: tuple[str, ...]
    """The specs, plans and decision records that were changed outside pace's own folders. They need no
    work.
    """
    fixes: tuple[FixReport, ...]
    """The fixes, oldest first."""
    settings: tuple[ChangedSetting, ...]
    """The settings that were changed."""
    changed_tests: tuple[ChangedExpectation, ...]
    """The changes to the tests under which old ones fail."""
    checks: tuple[BranchCheck, ...]
    """The checks that were run for this verdict."""
    problems: tuple[str, ...]
    """What could not be read, and was passed over."""
    decisions: tuple[Decision, ...]
    """The decisions made during the work."""
    open_findings: tuple[str, ...]
    """The findings that are still open."""
    timeline: tuple[Record, ...]
    """The events, approvals among them, oldest first."""


class ReportFormat(Word):
    """The forms that a report is written in."""

    MARKDOWN = "markdown"
    """For a pull request."""
    HTML = "html"
    """One self-contained page, with a timeline."""
    GITHUB = "github"
    """Markdown that is safe to print in the log of a GitHub job."""


@dataclass(frozen=True, kw_only=True)
class Resolved:
    """The chosen plan."""

    id: str
    """The name by which commands select it."""
    dir: Path
    """The directory of its files."""
    layout: Layout
    """How they are laid out."""
    archived: bool
    """It has been closed and moved to the archive."""
    why: Why
    """Why it was chosen."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One thing that pace watches for."""

    name: str
    """Its name in messages and settings."""
    summary: str
    """When it applies, on one line."""
    page: str
    """What `pace explain` says of it."""
    standard: Level
    """Its level under `standard`."""
    strict: Level
    """Its level under `strict`."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The state of a run. It has no times or free text, so it stays the same while nothing happens."""

    entries: int
    """Events in all ledgers."""
    complete: int
    """Complete phases."""
    total: int
    """All phases."""
    in_progress: str | None
    """The heading of the first phase in progress."""
    agents: Mapping[str, str]
    """Each agent's last event, in the order of their names."""


class Tidying(Word):
    """What a sweep does."""

    PARKED = "parked"
    """An idle phase went back to pending, or an idle fix was closed."""
    FREED = "freed"
    """A claim that nobody is behind was ended."""
    ARCHIVED = "archived"
    """A plan whose verdict is complete was closed."""
    DROPPED = "dropped"
    """Old local state was deleted."""
    LEFT = "left"
    """It needs a person or a check, so it was left as it is."""


@dataclass(frozen=True, kw_only=True)
class Swept:
    """One thing that a sweep did, or would do."""

    action: Tidying
    """What was done."""
    plan: str | None
    """The plan concerned."""
    subject: str
    """What it was done to."""


class Template(Word):
    """The kind of work that a new plan is laid out for."""

    DEFAULT = "default"
    """Building something."""
    ANALYTICS = "analytics"
    """Answering a question from data."""
    EMPTY = "empty"
    """As the default, with no phases of its own."""
