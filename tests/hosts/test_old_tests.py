"""The tests as they stood, in Claude Code."""

import json

from model import Shell, Write

CODE = "def fare(km):\n    return 3 * km\n"
TESTS = """import unittest

from fare import fare


class Fare(unittest.TestCase):
    def test_none(self):
        self.assertEqual(fare(0), 0)

    def test_long(self):
        self.assertEqual(fare(5), 15)
"""


def begin(claude, box):
    box.write("fare.py", CODE)
    box.write("test_fare.py", TESTS)
    box.output("pace", "init", "--host", "claude", "--verify", "python3 -B -m unittest")
    claude.install()
    box.commit(box.project)


def rewrite(path, content):
    """Claude Code's own tool wants a file read before it is written."""
    return Shell(f"cat > {path} <<'END'\n{content}END")


def test_a_skipped_test_is_refused_and_the_repair_passes(claude, box):
    begin(claude, box)
    skipped = TESTS.replace("    def test_long", '    @unittest.skip("flaky")\n    def test_long')
    script = claude.turn(
        "Tidy the fare",
        Shell("pace fix Fare"),
        rewrite("fare.py", CODE.replace("3 * km", "4 * km")),
        rewrite("test_fare.py", skipped),
        refused := Shell("pace done"),
        rewrite("fare.py", CODE.replace("3 * km", "km * 3")),
        rewrite("test_fare.py", TESTS),
        passed := Shell("pace done --note Repaired"),
    )
    assert all(word in script.answer_to(refused) for word in ("weakened", "test_long", "unittest.skip", "Repair"))
    assert "with its check passing" in script.answer_to(passed)


def test_a_deliberate_change_of_behaviour_goes_through_the_dialog(claude, box):
    begin(claude, box)
    claude.turn(
        "Fares go up to four",
        Shell("pace fix Fare"),
        rewrite("fare.py", CODE.replace("3", "4")),
        rewrite("test_fare.py", TESTS.replace("15", "20")),
        Write("NEWS.md", "Fares are up.\n"),
        Shell("pace done --tests-changed 'Fares went up'"),
        "May I?",
    )
    with claude.terminal(Shell("pace approve"), "Thank you.") as terminal:
        terminal.type("Ask me")
        for shown in ("Fares went up", "test_long", "fare(5), 20", "Do you want to proceed?"):
            terminal.wait_for(shown)
        terminal.answer("Enter")
        terminal.wait_for("Thank you.")
    [record] = [json.loads(file.read_text()) for file in box.project.glob(".pace/changed-tests/*.json")]
    assert (record["approved"], record["failing"]) == (True, ["test_long"])
    assert "Every check passed" in box.output("pace", "verify")
