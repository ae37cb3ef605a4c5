"""Scripted sessions, put to pace's hook and to the peer's."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from payloads import HOSTS, SOURCE, Agent
from projects import EDITED, OTHER_RULING, RULING, SIZES, SMALL, Project, project
from timing import TOOLS, Job, Timings, progress

PEER = TOOLS.parent / "peer/node_modules/planning-with-files/scripts/inject-plan.py"
ROUNDS = 60
PROMPT = "Carry on with the next task, and keep the change small so that it is easy to review."
TESTS = "cd src && cargo test -p billing 2>&1 | tail -n 40"

ALLOWED = r'(?s)\A(?!.*(could not check|"deny"|"block"|followup_message))'
QUIET = r"\A(\{\})?\s*\Z"


def turn(agent: Agent, label: str) -> Iterator[Job]:
    """A session that starts, talks, works, is held once at its stop, and ends."""

    def event(name: str, event: str, fields: dict[str, object], expect: str = ALLOWED) -> Job:
        return agent.event(event, fields, name and f"{label} {name}", expect)

    # Some hosts take no context at these events, and get it with the next that does.
    recalled = ALLOWED if agent.host == "cursor" else OTHER_RULING
    concerned = ALLOWED if agent.host in ("cursor", "gemini") else RULING
    # The phase begins again, with no file changed yet.
    yield agent.project.shell("rm .pace/local/board.json")
    yield agent.project.pace(f"start {agent.project.phase}", session=agent.session)
    for name in ("session start, the plan having changed", "session start", "session start again"):
        yield event(name, "SessionStart", {"source": "startup"}, f"Phase {agent.project.phase}:")
    yield event("prompt", "UserPromptSubmit", {"prompt": PROMPT})
    yield event("stop, permitted", "Stop", agent.stop(), QUIET)
    prompt = "Should webhook retries back off exponentially, or is a fixed delay enough?"
    yield event("prompt that recalls a decision", "UserPromptSubmit", {"prompt": prompt}, recalled)
    read, first, edit, tests = agent.read(EDITED), agent.edit(EDITED), agent.edit(EDITED), agent.shell(TESTS)
    yield event("before a read", "PreToolUse", read.before)
    yield event("after a read", "PostToolUse", read.after)
    yield event("before a file's first edit, recalling a decision", "PreToolUse", first.before, concerned)
    yield event("", "PostToolUse", first.after)
    yield event("before an edit", "PreToolUse", edit.before, QUIET)
    yield event("after an edit", "PostToolUse", edit.after)
    yield agent.project.shell(f"echo >> .planning/{agent.project.plan}/task_plan.md")
    yield event("before an edit, the plan having changed", "PreToolUse", agent.edit(EDITED).before)
    opening = agent.shell(TESTS)
    yield event("a baseline", "PreToolUse", opening.before)
    yield event("", "PostToolUse", opening.after)
    yield event("before a command", "PreToolUse", tests.before)
    yield event("after a command", "PostToolUse", tests.after)
    script = agent.shell(f"sed -i 's/net/gross/' {EDITED} && cat >> {EDITED} <<'EOF'\n{SOURCE * 10}EOF")
    yield event("before a command that writes", "PreToolUse", script.before)
    yield agent.project.shell(f"echo '// gross' >> {EDITED}")
    yield event("", "PostToolUse", script.after)
    other = Agent(agent.project, agent.host, f"{agent.session}-other")
    name = f"{label} before an edit, refused"
    yield other.event("PreToolUse", other.edit(EDITED).before, name, "pace: no-active-work")
    yield event("a stop after a change", "Stop", agent.stop(), "pace: unfinished")
    yield event("", "Stop", agent.stop(repeated=True))
    yield agent.project.shell(f"git checkout -q {EDITED}")
    # pace does not trust the time of a file that changed in the last 10 ms.
    yield agent.project.shell("sleep 0.01")


def join(agent: Agent) -> Iterator[Job]:
    """Puts a session on the phase in progress, beside another that has no work."""
    for session in (agent.session, f"{agent.session}-other"):
        started = Agent(agent.project, agent.host, session)
        yield started.event("SessionStart", {"source": "startup"}, expect=ALLOWED)
    yield agent.project.pace(f"start {agent.project.phase}", session=agent.session)


def peer(where: Project, event: str, expect: str = "BEGIN-PWF-DATA") -> Job:
    argv = [sys.executable, "-I", "-B", str(PEER), f"--claude-event={event}"]
    return Job(where.root, argv, where.env | {"PLAN_ID": where.plan}, f"peer {event}", expect=expect)


@cache
def by_host() -> Timings:
    """Every host on the small project, and the peer in every fifth round."""
    small = project(SMALL)
    progress("timing hooks on each host")
    agents = [Agent(small, host, f"{host}-session") for host in HOSTS]
    jobs = [job for agent in agents for job in join(agent)]
    for number in range(ROUNDS):
        jobs += [job for agent in agents for job in turn(agent, agent.host)]
        if number % 5 == 0:
            jobs += [peer(small, "user-prompt-submit"), peer(small, "pre-tool-use")]
            jobs.append(peer(small, "post-tool-use", "progress.md"))
    return Timings(jobs)


@cache
def by_size() -> Timings:
    """Claude Code on each size of project, with the events that only some hosts send."""
    agents = {size.name: Agent(project(size), "claude", "growth") for size in SIZES}
    progress("timing hooks on each size of project")
    jobs = [job for agent in agents.values() for job in join(agent)]
    for number in range(ROUNDS // 2):
        for size, agent in agents.items():
            jobs += [*turn(agent, size), agent.project.git_status()]
            helper = {"agent_id": f"helper-{number}"}
            for name, event, fields, expect in [
                ("subagent start", "SubagentStart", helper, "Phase"),
                ("compaction", "PreCompact", {"trigger": "auto"}, ALLOWED),
                ("session end", "SessionEnd", {"reason": "other"}, ALLOWED),
            ]:
                jobs.append(agent.event(event, fields, f"{size} {name}", expect))
    return Timings(jobs)


@cache
def huge_edit() -> Timings:
    agent = Agent(project(SMALL), "claude", "huge")
    edits = [agent.edit(EDITED, SOURCE * 14_000).before for _ in range(15)]
    return Timings([*join(agent), *(agent.event("PreToolUse", edit, "edit", ALLOWED) for edit in edits)])


@cache
def by_program(program: Path) -> Timings:
    """A session put to another build of the program."""
    agent = Agent(project(SMALL), "claude", "copy")
    jobs = [job for _ in range(ROUNDS) for job in turn(agent, "claude")]
    return Timings([*join(agent), *(replace(job, argv=[str(program), "hook"]) if job.name else job for job in jobs)])


def injected(output: str) -> int:
    """The bytes of an answer in Claude Code's form that reach the model."""
    reply = json.loads(output or "{}")
    specific = reply.get("hookSpecificOutput", {})
    texts = [reply.get("reason"), specific.get("additionalContext"), specific.get("permissionDecisionReason")]
    return sum(len(text.encode()) for text in texts if text)


@cache
def context_bytes() -> tuple[int, int]:
    """What pace and the peer add to 10 prompts and 100 tool calls, in which four tasks are ticked."""
    small = Project(SMALL)
    agent = Agent(small, "claude", "context")
    jobs = [agent.event("SessionStart", {"source": "startup"}, "pace", "Phase"), peer(small, "session-start")]
    jobs.append(small.pace(f"start {small.phase}", "command", session=agent.session))
    for number in range(10):
        prompt = "How should webhook retries back off?" if number == 3 else PROMPT
        jobs.append(agent.event("UserPromptSubmit", {"prompt": prompt}, "pace", ALLOWED))
        jobs.append(peer(small, "user-prompt-submit"))
        for kind in "rrrereesrs":
            call = {"r": agent.read(EDITED), "e": agent.edit(EDITED), "s": agent.shell(TESTS)}[kind]
            jobs += [agent.event("PreToolUse", call.before, "pace", ALLOWED), peer(small, "pre-tool-use")]
            jobs.append(agent.event("PostToolUse", call.after, "pace", ALLOWED))
            jobs += [peer(small, "post-tool-use", "")] if kind == "e" else []
        if number in (1, 3, 5, 7):
            jobs.append(small.pace(f"done {small.phase}.{number // 2 + 1}", "command", session=agent.session))
        jobs.append(agent.event("Stop", agent.stop(), "pace", "pace: unfinished"))
        jobs.append(agent.event("Stop", agent.stop(repeated=True), "pace", ALLOWED))
    timings = Timings(jobs)
    ours = sum(map(injected, timings["pace"].outputs)) + len("".join(timings["command"].outputs).encode())
    names = {job.name for job in jobs if job.name.startswith("peer ")}
    return ours, sum(injected(output) for name in names for output in timings[name].outputs)
