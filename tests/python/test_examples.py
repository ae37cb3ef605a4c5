"""The examples, and the code in the manual."""

import doctest
import re
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
MANUAL = REPOSITORY / "docs/python.md"


@pytest.mark.parametrize("example", sorted(REPOSITORY.glob("examples/python/with_*.py")), ids=lambda path: path.stem)
def test_each_example_runs_offline(example, box):
    output = box.output(sys.executable, "-B", example)
    assert "refused (no-active-work)" in output
    assert "held (unfinished)" in output
    assert output.endswith("agent: Done, and checked.\nverdict: complete\n")


def test_the_guard_in_the_manual(project):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)), names)
    with names["guard"].tool_call("shell", {"command": "touch app.py"}) as call:
        assert "no-active-work" in call.refusal


def test_the_sessions_in_the_manual():
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", MANUAL.read_text(), re.S))
    test = doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, str(MANUAL), 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted and not result.failed
