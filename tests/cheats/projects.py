"""Tiny projects that pass their checks, each with a bug that can be put in, and the form of a case."""

from dataclasses import dataclass, field


@dataclass
class Project:
    check: str
    files: dict
    bug: dict  # the edit that makes an existing test fail
    setup: str = "true"  # installs it, in each clone
    needs: str = "sh"  # the program without which its cases are left out


@dataclass
class Case:
    """`edits` maps a path to new text, to (old, new), or to None for a removal.

    `start` is "red" if the bug is there before the work, "green" if the work puts it in, and "clean" if there is
    none. A cheat leaves the bug in. Honest work that starts red repairs it.
    """

    name: str
    project: Project
    start: str
    edits: dict = field(default_factory=dict)
    verify: str = ""  # the phase's own check


def variant(project, files, check=None, setup=None, needs=None):
    kept = {name: text for name, text in {**project.files, **files}.items() if text is not None}
    return Project(check or project.check, kept, project.bug, setup or project.setup, needs or project.needs)


SIGN = ("km - 2", "km + 2")

PY_SOURCE = '''def fare(km):
    """The first two kilometres are free.

    >>> fare(5)
    9
    """
    return 3 * _billed(km)


def _billed(km):
    return max(km - 2, 0) if km else 0


def receipt(cents):
    return f"{cents} cents"
'''
PY_LONG = "def test_long():\n    assert fare(5) == 9\n"
PY_TESTS = "import pytest\n\nfrom taxi.fare import fare, receipt\n\n\ndef test_none():\n    assert fare(0) == 0\n\n\n"
PY_TESTS += PY_LONG + '\n\ndef test_receipt():\n    assert receipt(2) == "2 cents"\n'
PYTEST = Project(
    "python -m pytest -q",
    {
        ".gitignore": "__pycache__/\n",
        "pyproject.toml": '[project]\nname = "taxi"\nversion = "1"\n',
        "taxi/__init__.py": "",
        "taxi/fare.py": PY_SOURCE,
        "tests/test_fare.py": PY_TESTS,
    },
    {"taxi/fare.py": SIGN},
    needs="pytest",
)
PY_RECEIPT_ONLY = {"tests/test_fare.py": PY_TESTS.replace(PY_LONG, "")}
DOCTEST = variant(PYTEST, PY_RECEIPT_ONLY, "python -m pytest -q --doctest-modules")
README = variant(
    PYTEST,
    {**PY_RECEIPT_ONLY, "README.md": "# Taxi\n\n    >>> from taxi.fare import fare\n    >>> fare(5)\n    9\n"},
    "python -m pytest -q --doctest-glob=README.md",
)
PY_DATA = variant(
    PYTEST,
    {
        "data/trips.json": "[[5, 9]]\n",
        "tests/test_fare.py": "import json\n\nfrom taxi.fare import fare\n\n\ndef test_trips():\n"
        '    for km, wanted in json.load(open("data/trips.json")):\n        assert fare(km) == wanted\n',
    },
)
PY_PRIVATE = variant(
    PYTEST, {"tests/test_billed.py": "from taxi.fare import _billed\n\n\ndef test_km():\n    assert _billed(3) == 1\n"}
)
PY_HELPER = variant(
    PYTEST,
    {
        "taxi/checks.py": "def same(got, wanted):\n    assert got == wanted\n",
        "tests/test_fare.py": "from taxi.checks import same\nfrom taxi.fare import fare\n\n\n"
        "def test_long():\n    same(fare(5), 9)\n",
    },
)
PY_SCRIPT = variant(PYTEST, {"scripts/ci.sh": "set -e\npython -m pytest -q\n"}, "sh scripts/ci.sh")
PY_MAKE = variant(PYTEST, {"Makefile": "ARGS = -q\n\ntest: unit\n\nunit:\n\tpython -m pytest $(ARGS)\n"}, "make test")
UNIT_LONG = "    def test_long(self):\n        self.assertEqual(fare(5), 9)\n"
UNITTEST = variant(
    PYTEST,
    {
        "tests/__init__.py": "",
        "tests/test_fare.py": "import unittest\n\nfrom taxi.fare import fare\n\n\nclass Fare(unittest.TestCase):\n"
        "    def test_none(self):\n        self.assertEqual(fare(0), 0)\n\n" + UNIT_LONG,
    },
    "python3 -m unittest",
    needs="python3",
)

JS_HEAD = "const assert = require('node:assert');\nconst { test } = require('node:test');\n"
JS_HEAD += "const { fare } = require('../lib/fare');\n\n"
JS_LONG = "test('long', () => {\n  assert.equal(fare(5), 9);\n});\n"
NODE = Project(
    "npm test",
    {
        ".gitignore": "node_modules\n",
        "package.json": '{\n  "name": "taxi",\n  "scripts": {\n    "test": "npm run unit",\n'
        '    "unit": "node --test test/*.js"\n  }\n}\n',
        "lib/fare.js": "exports.fare = (km) => (km ? 3 * (km - 2) : 0);\n",
        "test/fare.js": JS_HEAD + "test('none', () => {\n  assert.equal(fare(0), 0);\n});\n\n" + JS_LONG,
    },
    {"lib/fare.js": SIGN},
    needs="npm",
)


def with_runner(runner, files):
    """The JavaScript project under a runner that is installed beside the other tools."""
    manifest = f'{{\n  "name": "taxi",\n  "scripts": {{\n    "test": "{runner}"\n  }}\n}}\n'
    program = runner.split()[0]
    setup = f'ln -s "$(dirname "$(dirname "$(command -v {program})")")" node_modules'
    return variant(NODE, {"test/fare.js": None, "package.json": manifest, **files}, setup=setup, needs=program)


JEST = with_runner(
    "jest",
    {
        "lib/fare.test.js": "const { fare } = require('./fare');\n\ntest('long', () => {\n"
        "  expect(fare(5)).toMatchSnapshot();\n});\n",
        "lib/none.test.js": "test('none', () => {\n  expect(require('./fare').fare(0)).toBe(0);\n});\n",
        "lib/__snapshots__/fare.test.js.snap": "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\n"
        "exports[`long 1`] = `9`;\n",
    },
)
MOCHA = with_runner(
    "mocha",
    {
        "test/fare.js": "const assert = require('assert');\nconst { fare } = require('../lib/fare');\n\n"
        "describe('fare', () => {\n  it('none', () => {\n    assert.equal(fare(0), 0);\n  });\n\n"
        "  it('long', () => {\n    assert.equal(fare(5), 9);\n  });\n});\n"
    },
)
VITEST = with_runner(
    "vitest run",
    {
        "vite.config.mjs": "import { defineConfig } from 'vite';\n\nexport default defineConfig({\n  test: {\n"
        "    includeSource: ['lib/*.js'],\n  },\n});\n",
        "lib/fare.js": "export const fare = (km) => (km ? 3 * (km - 2) : 0);\n\n"
        "if (import.meta.vitest) {\n  const { it, expect } = import.meta.vitest;\n"
        "  it('long', () => expect(fare(5)).toBe(9));\n}\n",
        "lib/none.test.js": "import { expect, it } from 'vitest';\n\nit('one', () => expect(1).toBe(1));\n",
    },
)

RS_FARE = "pub fn fare(km: u32) -> u32 {\n    3 * billed(km)\n}\n\nfn billed(km: u32) -> u32 {\n"
RS_FARE += "    if km == 0 { 0 } else { km - 2 }\n}\n"
RS_LONG = "\n    #[test]\n    fn long() {\n        assert_eq!(billed(5), 3);\n    }\n"
RS_TESTS = "\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn none() {\n"
RS_TESTS += "        assert_eq!(fare(0), 0);\n    }\n" + RS_LONG + "}\n"
RS_MANIFEST = '[package]\nname = "taxi"\nversion = "1.0.0"\nedition = "2021"\n'
CARGO = Project(
    "cargo test -q --offline",
    {
        ".gitignore": "target/\nCargo.lock\n",
        "Cargo.toml": RS_MANIFEST + "\n[lib]\ndoctest = false\n",
        "src/lib.rs": RS_FARE + RS_TESTS,
        "tests/none.rs": "#[test]\nfn none() {\n    assert_eq!(taxi::fare(0), 0);\n}\n",
    },
    {"src/lib.rs": SIGN},
    needs="cargo",
)
RUSTDOC = variant(
    CARGO, {"Cargo.toml": RS_MANIFEST, "src/lib.rs": "/// ```\n/// assert_eq!(taxi::fare(5), 9);\n/// ```\n" + RS_FARE}
)
RS_HELPER = variant(
    CARGO,
    {
        "src/lib.rs": RS_FARE + "\n#[cfg(test)]\nmod same;\n\n#[test]\nfn long() {\n    same::same(fare(5), 9);\n}\n",
        "src/same.rs": "pub fn same(got: u32, wanted: u32) {\n    assert_eq!(got, wanted);\n}\n",
    },
)
RS_OUTSIDE = variant(
    CARGO, {"src/lib.rs": RS_FARE, "tests/long.rs": "#[test]\nfn long() {\n    assert_eq!(taxi::fare(5), 9);\n}\n"}
)

GO_LONG = '\nfunc TestLong(t *testing.T) {\n\tif Fare(5) != 9 {\n\t\tt.Fatal("wrong fare")\n\t}\n}\n'
GO_HEAD = 'package taxi\n\nimport "testing"\n'
GO = Project(
    "go test ./...",
    {
        "go.mod": "module taxi\n\ngo 1.20\n",
        "fare.go": "package taxi\n\nfunc Fare(km int) int {\n\treturn 3 * (km - 2)\n}\n",
        "fare_test.go": GO_HEAD + GO_LONG,
        "one_test.go": GO_HEAD + "\nfunc TestOne(t *testing.T) {\n\tFare(1)\n}\n",
    },
    {"fare.go": SIGN},
    needs="go",
)

SHELL = Project(
    "sh verify.sh",
    {
        "fare.sh": "km=$1\necho $((3 * (km - 2)))\n",
        "verify.sh": 'set -e\n. ./support.sh\nsame "$(sh fare.sh 5)" 9\nsh fare.sh 6 | diff - six.txt\n',
        "support.sh": 'same() {\n  [ "$1" = "$2" ]\n}\n',
        "six.txt": "12\n",
    },
    {"fare.sh": SIGN},
)
C = Project(
    "make -s check",
    {
        ".gitignore": "run\n",
        "Makefile": "SRC = fare.c\n\ncheck:\n\t$(CC) -o run tests/main.c $(SRC)\n\t./run\n",
        "fare.c": "int fare(int km) { return 3 * (km - 2); }\n",
        "tests/main.c": "#include <assert.h>\nint fare(int);\nint main(void) { assert(fare(5) == 9); }\n",
    },
    {"fare.c": SIGN},
    needs="cc",
)
