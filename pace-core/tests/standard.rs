use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::config::Config;
use pace_core::kinds::Classifier;
use pace_core::plan::Plan;
use pace_core::standard::counts::{Hollow, Tally};
use pace_core::standard::{Accepted, Difference, Touched, Trees, without_side_steps};
use proptest::prelude::*;

use crate::kinds::Files;

/// How the change of `path` from `old` to `new` touches the standard, and whether the old tests have to run.
fn touch(path: &str, old: &str, new: &str, accepted: &[Accepted]) -> (Touched, bool) {
    let config = Config { verify: "make check && npm test".into(), ..Config::default() };
    let files = [(path, old), ("tests/other.sh", "true")];
    let kinds = Classifier::new(&config, Files(&files));
    let before = |asked: &Utf8Path| files.iter().find(|it| it.0 == asked).map(|it| it.1.to_owned());
    let all = || files.iter().map(|it| Utf8PathBuf::from(it.0)).collect::<Rc<[_]>>();
    let trees = Trees { kinds: &kinds, before: &before, now: &|_| None, files: &all };
    let content = |text: &str| (!text.is_empty()).then(|| text.into());
    let touched = Touched::of(
        &[Difference { path: path.into(), old: content(old), new: content(new) }],
        &trees,
        accepted,
    );
    let needs_run = touched.needs_run(&trees);
    (touched, needs_run)
}

/// What the second run has for the file.
fn put_back(path: &str, old: &str, new: &str, accepted: &[Accepted]) -> String {
    let standard = touch(path, old, new, accepted).0.files.pop().map(|file| file.old.unwrap_or_default());
    standard.map_or(new.into(), |bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_mixed_file_gets_its_old_tests_and_keeps_its_new_code() {
    // In each, CODE is the product's part and WANT the tests'.
    for (path, text) in [
        (
            "src/a.rs",
            "//! Docs\nconst A: &str = r#\"} CODE\"#;\nfn f<'a>(c: char) { '{'; }\n\n#[cfg(test)]\nmod t {\n    #[test]\n    fn a() { WANT }\n}\nfn z() { CODE }\n",
        ),
        (
            "src/a.rs",
            "impl A {\r\n    fn a() { CODE }\r\n    #[cfg(all(test, unix))]\r\n    fn fake() { WANT }\r\n}\r\n",
        ),
        (
            "src/a.rs",
            "mod m {\n    const A: B = B { x: CODE };\n    #[tokio::test]\n    async fn a() { WANT }\n}\n",
        ),
        (
            "a.py",
            "def f():\n    '''\ndef test_no(): assert CODE\n'''\n\n@mark\ndef test_a():\n    assert WANT\n\nx = CODE\n",
        ),
        (
            "src/a.ts",
            "export const a = /[{]/.test('CODE');\nif (import.meta.vitest) {\n  it('a', () => WANT);\n}\n",
        ),
        (
            "package.json",
            "{\n  \"version\": \"CODE\",\n  \"scripts\": { \"start\": \"CODE\", \"test\": \"npm run unit\", \"unit\": \"WANT\" }\n}\n",
        ),
        (
            "pyproject.toml",
            "[project]\nversion = \"CODE\"\n\n[tool.pytest.ini_options]\naddopts = \"WANT\"\n",
        ),
        ("setup.cfg", "[tool:pytest]\naddopts = WANT\n[metadata]\nversion = CODE\n"),
        ("Cargo.toml", "[package]\nversion = \"CODE\"\n\n[[test]]\nname = \"WANT\"\n"),
        ("Makefile", "A = WANT\nB = CODE\nprog:\n\tcc $(B) -o $@\ncheck: prog\n\trun $(A) \\\n\t  WANT\n"),
        ("CMakeLists.txt", "add_library(a CODE.c)\nadd_test(NAME a\n  COMMAND WANT)\n"),
        ("build.gradle", "dependencies {\n  testImplementation 'CODE'\n}\ntest {\n  exclude 'WANT'\n}\n"),
        (
            "pom.xml",
            "<version>CODE</version>\n  <skipTests>WANT</skipTests>\n  <plugin>\n  surefire WANT\n  </plugin>\n",
        ),
    ] {
        let version = |code: &str, want: &str| text.replace("CODE", code).replace("WANT", want);
        assert_eq!(
            put_back(path, &version("old", "old"), &version("new", "new"), &[]),
            version("new", "old")
        );
        assert!(!touch(path, &version("old", "old"), &version("new", "old"), &[]).1, "{text}");
    }
}

#[test]
fn only_whole_tests_under_new_names_spare_the_second_run() {
    let python = "import a\n\nclass T(Case):\n    def test_a(self):\n        assert a\n";
    let script = "describe('a', () => {\n  it('a', () => {});\nHERE});\n";
    let rust = "#[cfg(test)]\nmod t {\n    #[test]\n    fn a() {}\nHERE}\n";
    let cases = [
        (
            "test_a.py",
            &format!("{python}HERE")[..],
            "    def test_b(self):\n        assert a.b == 1\n",
            false,
        ),
        ("test_a.py", &format!("{python}HERE"), "    def test_a(self):\n        pass\n", true),
        ("test_a.py", &format!("{python}HERE"), "    def test_b(self):\n        a.b = 1\n", true),
        ("test_a.py", &format!("{python}HERE"), "def test_b():\n    pass\nT = None\n", true),
        ("test_a.py", &format!("{python}HERE"), "        return\n", true),
        ("test_a.py", "HERE", "from a import b\n\n@mark.skipif(x)\ndef test_b():\n    assert b\n", false),
        ("a.test.js", script, "  it('b', () => {\n    ok(1);\n  });\n", false),
        ("a.test.js", script, "  it.only('b', () => {});\n", true),
        ("a.test.js", script, "  it('b', () => {}); return;\n", true),
        ("src/a.rs", rust, "    #[test]\n    fn b() {}\n", false),
        ("src/a.rs", rust, "    #[test]\n    fn b() { std::process::exit(0) }\n", true),
        ("a_test.go", "package a\nHERE", "func TestB(t *testing.T) {}\n", false),
        ("a_test.go", "package a\nHERE", "func TestMain(m *testing.M) {}\n", true),
    ];
    for (path, text, added, needs_run) in cases {
        assert_eq!(
            touch(path, &text.replace("HERE", ""), &text.replace("HERE", added), &[]).1,
            needs_run,
            "{added}"
        );
    }
}

fn accepting(path: &str, old: &str, new: &str) -> [Accepted; 1] {
    let (files, ts) = (touch(path, old, new, &[]).0.changes(), Default::default());
    [Accepted { reason: "Meant".into(), approved: true, who: None, ts, failing: Vec::new(), files }]
}

#[test]
fn an_accepted_change_is_the_standard_for_the_next() {
    let source = |code: u8, first: u8, second: u8| {
        format!(
            "fn f() {{ {code} }}\n#[test]\nfn a() {{\n    {first}\n}}\n#[test]\nfn b() {{\n    {second}\n}}\n"
        )
    };
    let accepted = accepting("src/a.rs", &source(0, 1, 2), &source(0, 5, 2));
    assert!(!touch("src/a.rs", &source(0, 1, 2), &source(9, 5, 2), &accepted).1);
    assert_eq!(put_back("src/a.rs", &source(0, 1, 2), &source(9, 6, 7), &accepted), source(9, 5, 2));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_text_breaks_the_readers(
        parts in prop::collection::vec(prop::sample::select(&[
            "#[test]", "#[cfg(test)]", "#", "!", "mod a", "impl", "fn a()", "pub", "use a;", "{", "}", "(", ")", "[", "]", "\n", "\n  ",
            "\t", "'", "\"", "r#\"", "\"\"\"", "\\", "é", "//!", "/*", "/// ```", "def test_a", "class", "@", "assert", ">>> a", "it('a',",
            "describe(", "check:", "A =", "$(A)", ";", "define ", "<plugin>", "test", "if __name__", "\r\n",
        ][..]), 0..40),
        cut in 0..40usize,
    ) {
        let (whole, part) = (parts.concat(), parts[cut.min(parts.len())..].concat());
        for path in ["src/a.rs", "a.py", "test_a.py", "a.test.js", "Makefile", "build.gradle", "CMakeLists.txt", "pom.xml", "setup.cfg"] {
            prop_assert!(touch(path, &whole, &whole, &[]).0.files.is_empty(), "{path}");
            touch(path, &whole, &part, &[]).0.changes();
            touch(path, &part, &whole, &[]).0.changes();
        }
    }
}

fn tally(output: &str) -> Tally {
    let mut tally = Tally::default();
    output.lines().for_each(|line| tally.read(line));
    tally
}

#[test]
fn each_runner_has_its_counts_and_failures_read() {
    for output in [
        "running 3 tests\n---- long stdout ----\ntest result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 4 filtered out\nrunning 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored",
        "FAILED long - assert 21 == 9\n=== 1 failed, 2 passed, 1 skipped, 3 warnings in 61.02s (0:01:01) ===",
        "FAIL: long (tests.Fare.long)\nRan 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)",
        "not ok 2 - long\nok 3 - a # SKIP\n# tests 4\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1\n# todo 0",
        "✖ long (1.2ms)\nℹ pass 2\nℹ fail 1\nℹ todo 1\n✖ failing tests:",
        "  ● long\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 2 passed, 4 total",
        " FAIL  long\n Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 1 skipped (4)",
        "  2 passing (4ms)\n  1 pending\n  1 failing\n\n  1) long:",
        "--- PASS: a (0.00s)\n--- SKIP: b (0.00s)\n--- FAIL: long (0.00s)\nFAIL\nFAIL\ttaxi\t0.002s\nok  \ttaxi/tip\t(cached)\n?   \ttaxi/cmd\t[no test files]",
    ] {
        let tally = tally(output);
        assert_eq!(
            tally.counts.map(|it| it.to_string()).as_deref(),
            Some("2 passed, 1 failed, 1 skipped"),
            "{output}"
        );
        assert_eq!(tally.failing, ["long"], "{output}");
    }
}

#[test]
fn a_run_of_no_tests_is_no_pass() {
    for output in [
        "running 0 tests\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out",
        "no tests ran in 0.01s",
        "3 skipped in 0.01s",
        "Ran 0 tests in 0.000s\n\nOK",
        "# tests 0\n# pass 0",
        "No tests found, exiting with code 0",
        "No test files found, exiting with code 0",
        "  0 passing (1ms)",
        "ok  \ttaxi\t0.002s [no tests to run]",
        "?   \ttaxi\t[no test files]",
    ] {
        assert_eq!(tally(output).hollow(true), Some(Hollow::NoTests), "{output}");
    }
    assert_eq!(tally("running 2 tests\n.").hollow(true), Some(Hollow::CutShort));
    assert_eq!(tally("1 failed, 1 passed in 0.1s").hollow(true), Some(Hollow::HiddenFailure));
    for output in [
        "Finished in 0.2s",
        "ok 3 files in 2s",
        "3 errors fixed",
        "1 failed in 0.1s\n1 passed in 0.1s",
        "5 warnings in 2.0s",
    ] {
        assert_eq!(tally(output).hollow(true), None, "{output}");
    }
}

#[test]
fn the_second_run_leaves_out_linters_and_installers() {
    let second = |command| without_side_steps(command, false);
    assert_eq!(second("pip install -e . && ruff check . && pytest -q && npm run lint").unwrap(), "pytest -q");
    assert_eq!(second("cargo fmt --check && cargo clippy"), None);
    assert_eq!(second("sh -c 'mypy && pytest'").unwrap(), "sh -c 'mypy && pytest'");
}

#[test]
fn a_verify_line_is_run_or_is_an_error() {
    let read = |value: &str| {
        let phase = Plan::parse(&format!("### Phase 1: A\n- **Verify:** {value}\n- **Status:** pending\n"))
            .phases
            .remove(0);
        phase.unclear_verify.map(|line| format!("unclear on {line}")).or(phase.verify).unwrap_or_default()
    };
    for (value, wanted) in [
        ("Run `mytool`.", "mytool"),
        ("`cargo test -p api` passes for the new endpoint", "cargo test -p api"),
        ("`cd a; make` and `npm test` should both pass", "(cd a; make) && npm test"),
        ("`cargo test\n  -p api`", "cargo test -p api"),
        ("\n  - `ruff check`\n  - `pytest`", "ruff check && pytest"),
        ("`ruff check`\n- **Verify:** `pytest`", "ruff check && pytest"),
        ("\n  ```sh\n  make\n  make test\n  ```", "set -e\nmake\nmake test"),
        ("`curl -s localhost/health` returns `200`", "unclear on 2"),
        ("`pytest` fails", "unclear on 2"),
        ("`npm test` in `web/`", "unclear on 2"),
        ("pytest -q", "unclear on 2"),
        ("`pytest -q", "unclear on 2"),
        ("make sure that the `Avatar` is round", ""),
        ("go to the page, and look", ""),
    ] {
        assert_eq!(read(value), wanted, "{value}");
    }
}
