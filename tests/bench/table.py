"""The rows and their targets. Only what the chosen rows need is generated and run."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import branch
import checks
import commands
import hooks
import libraries
import packaged
import predecessors
import specs
from payloads import HOSTS
from projects import EDITED, SIZES, project
from timing import Timings, WrongAnswer

TOOL_EVENTS = [
    "before a read",
    "before an edit",
    "before a file's first edit, recalling a decision",
    "before an edit, refused",
    "before a command",
    "before a command that writes",
    "after a read",
    "after an edit",
    "after a command",
    "prompt",
    "prompt that recalls a decision",
]
MAIN_EVENTS = [*TOOL_EVENTS[1:3], "before a command", "after an edit", "prompt"]
STOPS = ["stop, permitted"]
LOOKS = ["a baseline", "a stop after a change"]
CHANGED = "session start, the plan having changed"
OTHER_EVENTS = ["before an edit, the plan having changed", "subagent start", "compaction", "session end"]
EVENTS = [*TOOL_EVENTS, *STOPS, *LOOKS, *OTHER_EVENTS, "session start", CHANGED]
JUDGING = [
    (commands.reading, "`check-complete --since`"),
    (commands.reading, "`report`"),
    (commands.writing, "`done`, a phase"),
]
PEER_EVENTS = {"before an edit": "pre-tool-use", "after an edit": "post-tool-use", "prompt": "user-prompt-submit"}

Measure = tuple[str, float]
"""What was seen, and the figure that the target is about."""


@dataclass(frozen=True)
class Row:
    name: str
    measure: Callable[[], Measure]
    unit: str = ""
    most: float | None = None
    least: float | None = None

    def cells(self) -> list[str]:
        seen, figure = self.measure()
        shown = f"{number(figure)} {self.unit}"
        if self.most is not None:
            return [seen, shown, f"≤ {self.most:g}", "yes" if figure <= self.most else "**no**"]
        if self.least is not None:
            return [seen, shown, f"≥ {self.least:g}", "yes" if figure >= self.least else "**no**"]
        return [seen, shown if self.unit else "", "", ""]


def number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2}f}"


def listed(values: list[float], unit: str) -> str:
    return f"{' / '.join(map(number, values))} {unit}"


def floor() -> Measure:
    return listed([hooks.by_host()["claude before an edit"].floor_ms], "ms"), 1


def on_hosts(event: str) -> Measure:
    series = [hooks.by_host()[f"{host} {event}"] for host in HOSTS]
    return listed([one.ms for one in series], "ms"), max(one.ratio for one in series)


def on_program(program: Callable[[], Path], event: str) -> Measure:
    series = hooks.by_program(program())[f"claude {event}"]
    return listed([series.ms], "ms"), series.ratio


def installing(way: str) -> Measure:
    return "", packaged.installed(way).seconds


def same_bytes() -> Measure:
    answers = [hooks.by_size()[f"large {event}"].outputs for event in ("session start", "session start again")]
    return f"{len(answers[0])} pairs of session starts", sum(a != b for a, b in zip(*answers, strict=True))


def against_peer(event: str) -> Measure:
    ours, theirs = hooks.by_host()[f"claude {event}"], hooks.by_host()[f"peer {PEER_EVENTS[event]}"]
    return f"{number(ours.ms)} ms against {number(theirs.ms)}", theirs.ms / ours.ms


def on_sizes(timings: Callable[[], Timings], name: str, unit: str) -> Measure:
    small, _, large = series = [timings()[f"{size.name} {name}"] for size in SIZES]
    figures = {"× floor": small.ratio, "× small": large.ms / small.ms, "ms, large": large.ms, "": 0}
    return f"{listed([one.ms for one in series], 'ms')}; {number(large.peak_mb)} MB", figures[unit]


def sized(name: str, timings: Callable[[], Timings], key: str, unit: str = "", most: float | None = None) -> Row:
    return Row(name, partial(on_sizes, timings, key, unit), unit, most)


def against_git(timings: Callable[[], Timings], name: str, size: str, grace_ms: float = 0) -> Measure:
    """How many times as long as `git status` it takes, less `grace_ms`."""
    git = (timings if timings is hooks.by_size else commands.reading)()[f"{size} git status"].ms
    ours = timings()[f"{size} {name}"]
    return f"{number(ours.ms)} ms against {number(git)}; {number(ours.peak_mb)} MB", max(ours.ms - grace_ms, 0.0) / git


def memory(size: str) -> Measure:
    peak, event = max((hooks.by_size()[f"{size} {event}"].peak_mb, event) for event in EVENTS)
    return event, peak


def huge_edit() -> Measure:
    edit = hooks.huge_edit()["edit"]
    return f"{number(edit.ms)} ms, {number(edit.peak_mb)} MB", edit.ratio


def embedded(driver: Callable[[], list[str | Path]], file: str) -> Measure:
    times = [libraries.event_us(driver(), project(size), file) for size in SIZES]
    return listed(times, "µs"), times[0]


def context() -> Measure:
    ours, theirs = hooks.context_bytes()
    return f"{ours:,} bytes against {theirs:,}", ours / theirs * 100


def largest_injection() -> Measure:
    sizes = [(hooks.injected(out), event) for event in EVENTS for out in hooks.by_size()[f"large {event}"].outputs]
    size, event = max(sizes)
    return event, size


def on_old_features(event: str, unit: str) -> Measure:
    young, old = (specs.by_age()[f"{count} {event}"].ms for count in (specs.FEW, specs.MANY))
    return listed([young, old], "ms"), old / young if unit == "× small" else old


def growth(timings: Callable[[], Timings], names: list[str]) -> Measure:
    small, large = (timings()[name].ms for name in names)
    return listed([small, large], "ms"), large / small


def on_branch(files: int, name: str) -> Measure:
    ours, git = (branch.timings()[f"{files} {key}"].ms for key in (name, "git status"))
    return f"{number(ours)} ms against {number(git)}", (ours - 20) / git


def on_history(name: str) -> Measure:
    times = [branch.timings()[f"{files} {name}"].ms for files in branch.DIFFS]
    return listed(times, "ms"), max(times)


def rows() -> Iterator[Row]:
    yield Row("floor: `/bin/true`", floor)
    for event in [*TOOL_EVENTS, *STOPS, "session start", CHANGED]:
        yield Row(f"hosts: {event}", partial(on_hosts, event), "× floor", 3 if event in TOOL_EVENTS else None)
    for event in MAIN_EVENTS:
        yield Row(f"linked dynamically: {event}", partial(on_program, libraries.program, event), "× floor", 3)
    for way in packaged.WAYS:
        yield Row(f"packaged: {way}, installing", partial(installing, way), "s", 10)
        for event in MAIN_EVENTS:
            measure = partial(on_program, partial(packaged.program, way), event)
            yield Row(f"packaged: {way}, {event}", measure, "× floor", 3)
    for event in PEER_EVENTS:
        yield Row(f"peer: {event}", partial(against_peer, event), "× faster", least=40)
    for event in [*TOOL_EVENTS, *STOPS]:
        yield sized(f"sizes: {event}", hooks.by_size, event, "× small", 3)
    for event in ("session start", CHANGED):
        yield sized(f"sizes: {event}", hooks.by_size, event, "ms, large", 50)
    for event in OTHER_EVENTS:
        yield sized(f"sizes: {event}", hooks.by_size, event)
    for event, unit, most in [*((event, "× small", 3) for event in specs.EVENTS), ("session start", "ms", 50)]:
        yield Row(f"3 / 500 old features and records: {event}", partial(on_old_features, event, unit), unit, most)
    measure = partial(growth, specs.imports, [str(count) for count in specs.IMPORTS])
    yield Row("import: 1,000 / 10,000 tasks", measure, "× small", 12)
    for command in predecessors.COMMANDS:
        measure = partial(growth, predecessors.timings, [f"{count} {command}" for count in predecessors.SIZES])
        yield Row(f"predecessors: {command}, 200 / 2,000", measure, "× small", 15)
    yield Row("payload: an edit of 1 MB", huge_edit, "× floor")
    yield Row("memory: a hook, small", partial(memory, "small"), "MB", 8)
    yield Row("memory: a hook, large", partial(memory, "large"), "MB", 32)
    yield Row("context: 10 prompts and 100 tool calls", context, "% of the peer's", 5)
    yield Row("context: the largest injection, large", largest_injection, "bytes", 4096)
    yield Row("context: the same state twice, large", same_bytes, "differ", 0)
    for language, driver in (("C", libraries.c_driver), ("Python", libraries.python_driver)):
        for event, file in (("before a read", ""), ("before an edit", EDITED)):
            yield Row(f"library: {event}, through {language}", partial(embedded, driver, file), "µs, small", 400)
    yield Row("library: `import pace`", lambda: ("", libraries.python_import_ms()), "ms", 10)
    for size in SIZES:
        for look in LOOKS:
            measure = partial(against_git, hooks.by_size, look, size.name)
            yield Row(f"tree: {look}, {size.name}", measure, "× `git status`", 1.5)
        for timings, name in JUDGING:
            measure = partial(against_git, timings, name, size.name, 20)
            yield Row(f"judging: {name}, {size.name}", measure, "× `git status`, less 20 ms", 3)
    for name in branch.COMMANDS:
        for files in branch.DIFFS:
            measure = partial(on_branch, files, name)
            yield Row(f"branch: {name}, {files:,} files, large", measure, "× `git status`, less 20 ms", 3)
    for name in branch.HISTORY:
        yield Row(f"branch: {name}, 10 / 5,000 files", partial(on_history, name), "ms, large", 50)
    for change, most in checks.MOST_RUNS.items():
        yield Row(f"checks: runs for one `done`, {change}", partial(checks.runs, change), "runs", most)
    yield Row("checks: setting up the second run, 5,000 + 50,000 files", checks.setting_up, "s", 2)
    yield Row("terminal: the first screen, large", lambda: ("", commands.first_screen_ms()), "ms", 100)
    targets = dict.fromkeys(("`list`", "`why`", "`log`"), ("ms, large", 50))
    for timings, group in (
        (commands.reading, commands.READING + commands.LEDGERS),
        (commands.writing, commands.WRITING),
    ):
        for command in group:
            yield sized(f"commands: {command.name}", timings, command.name, *targets.get(command.name, ("", None)))


def main(pattern: str = "") -> int:
    """Prints the table. A missed target is a result; a wrong answer is a failure."""
    lines, failed = [], False
    for row in rows():
        if re.search(pattern, row.name):
            try:
                cells = row.cells()
            except WrongAnswer as wrong:
                print(f"{row.name}: {wrong}", file=sys.stderr)
                cells, failed = ["wrong answer", "", "", "**no**"], True
            lines.append(f"| {' | '.join([row.name, *cells])} |")
    if not lines:
        print(f"No row matches {pattern!r}; run it with no pattern to see them all.", file=sys.stderr)
        return 2
    print("| Row | Measured | Figure | Target | Met |\n|---|---|---|---|---|", *lines, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
