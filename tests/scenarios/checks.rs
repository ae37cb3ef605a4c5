//! How a check is run, and which one `init` proposes.

use std::process::Stdio;

use crate::rig::Rig;

fn passes(rig: &Rig, check: &str) -> bool {
    rig.pace(&format!("settings verify {}", shlex::try_quote(check).unwrap())).ok();
    rig.pace("verify").code == 0
}

#[test]
fn a_failure_anywhere_in_a_pipeline_counts_and_a_closed_pipe_does_not() {
    let rig = Rig::project();
    let long = "sh -c 'seq 200000; exit 3'";
    for check in [
        "false | tail",
        &format!("{long} | head -1"),
        &format!("{long} 2>&1 | grep -q 1"),
        "yes | head -1 && false",
    ] {
        assert!(!passes(&rig, check), "{check}");
    }
    for check in [
        "yes é | head -1",
        "seq 200000 | grep -q 1 && ! false | cat",
        "python3 -c 'for n in range(99999): print(n)' | head -3 | tail -1",
        "for n in 1 2; do echo $n; done | while read n; do echo $n | cat; done",
        "(seq 9 | tail -1) | { cat; } && test $(seq 3 | wc -l) = 3 # a | b",
        "[[ $CI == true && a =~ a|b ]] && source /dev/null",
    ] {
        assert!(passes(&rig, check), "{check}");
    }
}

#[test]
fn evidence_counts_the_tests_and_none_is_no_pass() {
    let rig = Rig::project();
    assert!(passes(&rig, "echo '3 passed, 1 skipped in 0.1s'"));
    assert_eq!(rig.pace("verify --json").json()["checks"][0]["tests"]["passed"], 3);
    assert!(!passes(&rig, "echo '1 skipped in 0.1s'"));
    rig.pace("verify").says("ran no tests");
}

#[test]
fn a_killed_done_leaves_no_check_running() {
    let rig = Rig::project();
    rig.sh("mkfifo ../ready && pace settings verify 'sleep 600 & echo $! > ../ready; wait'").ok();
    let mut pace = rig.pace_command("verify").stderr(Stdio::null()).spawn().unwrap();
    let sleeper = rig.sh("cat ../ready").stdout;
    pace.kill().and_then(|()| pace.wait()).unwrap();
    let alive = format!("ps -o stat= -p {} | grep -qv Z", sleeper.trim());
    rig.sh(&format!("for i in $(seq 100); do {alive} || exit 0; sleep 0.1; done; exit 1")).ok();
}

#[test]
fn a_test_first_plan_finishes_here_and_in_ci() {
    let rig = Rig::project();
    rig.sh("git checkout -qb work && pace new Tip --template empty").ok();
    rig.sh("pace add Test --verify '! sh test_tip.sh' && pace add Code --verify 'sh test_tip.sh'").ok();
    rig.person("approve --yes").ok();
    rig.sh("pace start 1 && echo 'test -f src/tip.txt' > test_tip.sh && pace done 1").ok();
    rig.sh("pace start 2 && echo good | tee src/tip.txt > src/app.txt && pace done 2")
        .ok()
        .says("ALL PHASES COMPLETE");
    rig.pace("check-complete --since main --run").ok();
}

#[test]
fn a_verify_line_that_cannot_be_run_is_never_replaced() {
    let rig = Rig::planned();
    rig.write("src/app.txt", "good");
    rig.replace(
        rig.plan(),
        "# Phase 1: One\n",
        "# Phase 1: One\n- **Verify:** `make run` prints the total\n",
    );
    rig.person("approve --yes");
    rig.pace("done 1").exits(2).says("not clear what the Verify").says("in backticks");
    rig.pace("done 2").ok();
    rig.replace(rig.plan(), "pending", "complete");
    rig.pace("check-complete").exits(1).says("not clear what the Verify");
}

#[test]
fn one_yes_covers_the_phases_that_share_a_failing_check() {
    let rig = Rig::planned();
    rig.sh("echo good > src/app.txt && pace done 1 && echo bad > src/app.txt").ok();
    rig.pace("done 2 --unchecked 'It was red before'").ok();
    rig.person("approve --yes").ok().says("passing earlier, for phase 1");
    assert_eq!(rig.verdict(), 0);
}

#[test]
fn init_proposes_a_check_that_runs() {
    let script = |script: &str| format!(r#"{{"scripts": {{"test": "{script}", "test:ci": "jest"}}}}"#);
    let (jest, watching) = (script("jest"), script("jest --watchAll"));
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [(&[(&str, &str)], &str); 19] = [
        (&[("pyproject.toml", "pytest"), ("uv.lock", "")], "uv run pytest"),
        (&[("setup.py", ""), ("kit/__init__.py", ""), ("kit/tests/test_a.py", "")], "pytest"),
        (&[("setup.py", ""), ("test_kit.py", "")], "pytest"),
        (&[("pyproject.toml", "[tool.poetry]\npytest")], "poetry run pytest"),
        (&[("pyproject.toml", "pytest"), ("pdm.lock", "")], "pdm run pytest"),
        (&[("setup.py", ""), ("tox.ini", "[testenv]")], "tox -e py"),
        (&[("noxfile.py", "")], "nox"),
        (&[("package.json", &jest), ("bun.lock", "")], "bun run test"),
        (&[("package.json", &watching), ("yarn.lock", "")], "yarn run test:ci"),
        (&[("package.json", placeholder)], ""),
        (&[("deno.json", "{}")], "deno test"),
        (&[("build.gradle.kts", ""), ("settings.gradle.kts", ""), ("gradlew", "")], "./gradlew test"),
        (&[("pom.xml", ""), ("mvnw", "")], "./mvnw test"),
        (&[("Shop.sln", "")], "dotnet test"),
        (&[("justfile", "test *args:\n    sh t.sh")], "just test"),
        (&[("composer.json", "phpunit/phpunit")], "vendor/bin/phpunit"),
        (&[("mix.exs", ""), ("Package.swift", "")], "mix test && swift test"),
        (&[("Cargo.toml", ""), ("package.json", &jest), ("pnpm-lock.yaml", "")], "cargo test && pnpm test"),
        (&[("go.mod", ""), ("web/package.json", &jest)], "go test ./... && (cd web && npm test)"),
    ];
    for (files, wanted) in cases {
        let rig = Rig::empty();
        files.iter().for_each(|(path, text)| rig.write(path, text));
        rig.pace("init").ok();
        assert_eq!(rig.pace("settings --json").json()["verify"], wanted);
    }
}

#[test]
fn a_check_finds_the_projects_own_programs_and_doctor_names_a_missing_one() {
    let rig = Rig::project();
    assert!(!passes(&rig, "CI=1 own-runner -q"));
    rig.pace("doctor").says("needs `own-runner`");
    rig.sh("mkdir -p .venv/bin && touch .venv/pyvenv.cfg && ln -s /bin/true .venv/bin/own-runner").ok();
    assert!(passes(&rig, "CI=1 own-runner -q") && !rig.pace("doctor").stdout.contains("own-runner"));
}
