use camino::Utf8Path;
use pace_core::config::Config;
use pace_core::kinds::FileKind::{self, *};
use pace_core::kinds::{Classifier, Exempt, TreeFacts};

pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl TreeFacts for Files<'_> {
    fn text(&self, path: &Utf8Path) -> Option<String> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).into())
    }

    fn is_planning(&self, path: &Utf8Path) -> bool {
        path.starts_with(".planning")
    }
}

#[track_caller]
fn check(settings: &str, files: &[(&str, &str)], wanted: &[(FileKind, &str)]) {
    let config = Config::layered(&[("config.toml".into(), settings)]).unwrap();
    let classifier = Classifier::new(&config, Files(files));
    let paths =
        wanted.iter().flat_map(|(kind, paths)| paths.split_whitespace().map(move |path| (kind, path)));
    let wrong: Vec<_> = paths.filter(|(kind, path)| classifier.kind(path.as_ref()) != **kind).collect();
    assert!(wrong.is_empty(), "these are not of the kind given: {wrong:?}");
}

#[test]
fn names_follow_each_language() {
    let tests = "tests/label.rs src/parser/tests.rs src/test_utils.rs pkg/test_price.py shop/price_test.py \
        shop/tests/helpers.py tests/conftest.py tests/README.md test.js src/a.test.tsx src/a.spec.ts \
        src/__tests__/a.js src/__snapshots__/a.js.snap cypress/e2e/a.cy.ts price_test.go testdata/in.txt \
        internal/testutil/db.go src/test/java/PriceTest.java app/src/androidTest/A.kt PriceIT.java \
        Shop.Tests/Price.cs Shop/PriceTests.cs spec/price_spec.rb spec/support/same.rb tests/PriceTest.php \
        src/price_unittest.cc test_price.c run.bats data/expected.json out.golden logo.approved.png \
        test-utils/src/main/java/Fake.java spec/support/api_helpers.rb features/support/env.rb t/t0001-init.sh";
    let source = "src/lib.rs src/latest.py src/contest.js src/spec/parser.js spec/openapi.yaml PodSpec.java \
        mail/order_approved.html k8s/volume-snapshot.yaml src/main/java/app/SpeedTest.java \
        src/snapshots/store.rs packages/test-runner/index.js src/TestPage.tsx package.json Cargo.toml Makefile \
        requirements.txt docs/conf.py docs/requirements.txt CMakeLists.txt src/app.txt src/history.rs bin/todo \
        scripts/license-check src/components/SpeedTest.tsx app/Models/AbTest.php app/models/lab_test.rb";
    let harness = "conftest.py pytest.ini tox.ini src/sitecustomize.py jest.config.js vitest.setup.ts .mocharc.yml \
        .config/nextest.toml phpunit.xml.dist .rspec a.runsettings pytest.py pytest/__main__.py .cargo/config.toml";
    let prose = "README.md README LICENSE-MIT CHANGES.txt docs/guide.rst docs/notes.txt specs/login.md changelog.d/12.bugfix";
    let generated = "Cargo.lock package-lock.json go.sum docs/logo.PNG app.min.js api.pb.go api_pb2_grpc.py src/__generated__/types.ts";
    let planning = ".planning/a/task_plan.md";
    let kinds = [
        (Test, tests),
        (Source, source),
        (Harness, harness),
        (Prose, prose),
        (Generated, generated),
        (Planning, planning),
    ];
    check("", &[], &kinds);
}

#[test]
fn settings_and_attributes_override_the_names() {
    let files = [
        (
            ".gitattributes",
            "*.gen.ts linguist-generated\r\n/api/** linguist-generated=true\r\n*.svg -linguist-generated",
        ),
        ("api/own/.gitattributes", "* -linguist-generated"),
    ];
    let settings = "[paths]\ntest = ['qa/']\nsource = ['src/testing/', 'qa/a.py', 'prompts/*.md']";
    let kinds = [
        (Test, "qa/a.py api/a_test.go"),
        (Source, "src/testing/a.py prompts/a.md api/own/a.go icon.svg"),
        (Generated, "src/a.gen.ts api/a.go"),
    ];
    check(settings, &files, &kinds);
}

#[test]
fn the_check_names_its_harness_and_what_that_runs_is_source() {
    let files = [
        (
            "Makefile",
            "RUN = sh scripts/compare.sh\ncheck: prog more\n\t@$(RUN)\nprog:\n\tsh scripts/link.sh -o $@\nmore:\n\tnpm test\n\tsh tools/sum.sh 1 | diff - want.txt\n",
        ),
        (
            "package.json",
            r#"{"scripts": {"test": "npm run unit", "unit": "./tools/all && mocha -r ./boot.js", "start": "node tools/up.js"}}"#,
        ),
        (
            "scripts/compare.sh",
            "for case in cases/*.in; do\n sh total.sh $(cat $case) | diff - ${case%.in}.out\ndone",
        ),
        ("scripts/link.sh", ""),
        ("total.sh", "[ $1 ] && echo $1"),
        ("tools/sum.sh", ""),
        ("tools/all", "#!/bin/sh\nnode app.js"),
        ("tools/up.js", ""),
        ("app.js", ""),
    ];
    let kinds = [
        (Harness, "scripts/compare.sh tools/all boot.js"),
        (Test, "cases/a.in cases/a.out want.txt"),
        (Source, "total.sh tools/sum.sh tools/up.js app.js scripts/link.sh"),
    ];
    check("verify = 'make -s check'", &files, &kinds);
    check("verify = 'node app.js && grep -q good data.txt'", &files, &[(Source, "app.js data.txt")]);
}

#[test]
fn a_formatter_is_known_however_it_is_usually_run() {
    let exempt = |command| {
        let shell = pace_core::shell::analyze(command, "/p".into(), None);
        Exempt::of(command, &shell, "".into(), &|_| None)
    };
    for command in [
        "pnpm prettier --write .",
        "./gradlew clean :app:spotlessApply",
        "mvn -pl core spotless:apply",
        "dotnet csharpier .",
        "clang-format-18 -i src/*.c",
        "hatch fmt",
    ] {
        assert_eq!(exempt(command), Some(Exempt::Formatter), "{command}");
    }
    for command in ["pre-commit run --all-files", "cargo clippy --fix && cargo fmt"] {
        assert_eq!(exempt(command), Some(Exempt::Reformatted), "{command}");
    }
}
