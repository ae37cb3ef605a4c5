"""OpenSpec's own program and pace take one change from its proposal to the archive."""

import json

from agent import installed
from box import Box
from claude import Claude
from model import Shell, Write

CHANGE = "openspec/changes/add-greeting"
PROPOSAL = """## Why
Visitors are met by an empty page, and several have asked whether the site is broken.

## What Changes
- Add a greeting.

## Capabilities
### New Capabilities
- `greeting`: greets visitors
"""
SPEC = """## Purpose
Visitors are greeted when they arrive, so that they know that the site works.

## ADDED Requirements
### Requirement: Greeting
The system SHALL greet each visitor.

#### Scenario: First visit
- **WHEN** a visitor arrives
- **THEN** they read "hello"
"""
TASKS = "## 1. Greeting\n\n- [ ] 1.1 Write it\n- [ ] 1.2 Read it over\n\n## 2. Farewell\n\n- [ ] 2.1 Write it\n"


def test_a_change_goes_from_proposal_to_archive(box: Box, claude: Claude):
    (box.bin / "openspec").symlink_to(installed("@fission-ai/openspec@1.13.2", "openspec"))
    box.env |= {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1"}

    def accepted(done: int) -> None:
        box.output("openspec", "validate", "add-greeting", "--strict", "--no-interactive")
        [change] = json.loads(box.output("openspec", "list", "--json"))["changes"]
        assert (change["completedTasks"], change["totalTasks"]) == (done, 3)

    box.output("openspec", "init", "--tools", "none")
    assert "OpenSpec" in box.output("pace", "init", "--host", "claude", "--verify", "grep -q hello greeting.txt")
    box.commit(box.project)
    box.output("git", "branch", "base")

    files = {"proposal.md": PROPOSAL, "specs/greeting/spec.md": SPEC, "tasks.md": TASKS}
    writes = [Write(f"{CHANGE}/{name}", text) for name, text in files.items()]
    early = Write("greeting.txt", "too early\n")
    claude.turn("Propose a greeting", Shell("openspec new change add-greeting"), *writes, early, "Proposed.")
    assert not (box.project / "greeting.txt").exists()
    accepted(0)

    claude.get_approval()
    accepted(0)
    tick = Shell(f"sed -i 's/\\[ \\] 1/[x] 1/' {CHANGE}/tasks.md")
    claude.turn(
        "Apply it", Shell("pace start 1"), Write("greeting.txt", "hello\n"), tick, Shell("pace done 1"), "Done."
    )
    accepted(2)
    assert box.run("pace", "check-complete").returncode == 1
    claude.turn("Go on", Shell("pace start 2"), Write("farewell.txt", "bye\n"), Shell("pace done 2 --all"), "Done.")
    accepted(3)

    claude.turn("Archive it", Shell("openspec archive add-greeting --yes"), "Archived.")
    [archived] = (box.project / "openspec/changes/archive").glob("*-add-greeting")
    assert (archived / "tasks.md").read_text() == TASKS.replace("[ ]", "[x]")
    box.output("openspec", "validate", "--all", "--strict", "--no-interactive")
    box.output("pace", "check-complete")
    box.commit(box.project)
    assert "2/2" in box.output("pace", "check-complete", "--since", "base", "--run")
