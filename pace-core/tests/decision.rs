//! Decision files as pace writes them and as people do.

use pace_core::decisions::Decision;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILE: &str = ".pace/decisions/Auth Storage.md";

fn new(id: &str, statement: &str) -> Decision {
    Decision { id: id.into(), statement: statement.into(), ..Decision::default() }
}

#[test]
fn hand_written_forms_read_alike() {
    let expected = Decision {
        reasoning: "Scripts can read storage".into(),
        paths: vec!["src/auth/**".into(), "*.{ts,tsx}".into()],
        supersedes: vec!["old-auth".into()],
        source: FILE.into(),
        ..new("auth-storage", "Use cookies")
    };
    for text in [
        &expected.markdown(),
        &expected.markdown().replace('\n', "\r\n\r\n"),
        &expected.markdown().replace('\n', "\r").replace(' ', "\u{a0}"),
        "Use cookies\n\nScripts can\nread storage\n\npaths: src/auth/**, *.{ts,tsx}\nSUPERSEDES: Old Auth",
        "# Use cookies\n* **Why**: Scripts can\n  read storage\n* Files:\n  - src/auth/**\n  - *.{ts,tsx}\n* Replaces: old-auth.md",
        "---\npaths: [\"src/auth/**\", '*.{ts,tsx}']\nsupersedes:\n- old-auth\nretired: false\n---\n# Use cookies\nScripts can read storage",
        "---\nid: 7\ntags:\n  - web\nfiles: src/auth/**, *.{ts,tsx}\nowner: me\nreplaces: old-auth\nstatus: accepted\n---\n# Decision\nUse cookies\n\nWhy: Scripts can read storage",
        "## Decision\nUse cookies\n## Reasoning\nScripts can read storage\n## Paths\n- `src/auth/**`\n- `*.{ts,tsx}`\n## Supersedes\nold-auth",
        "<!-- Retired: not\nyet -->\n# Use cookies\n理由：Scripts can read storage\n路径：src/auth/**，*.{ts,tsx}\n取代：old-auth\n```\nRetired: x\n```",
    ] {
        assert_eq!(Decision::parse(FILE, text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_status_can_retire_a_decision() {
    for (rest, retired) in [
        ("Retired: we moved on", true),
        ("## Status\nSuperseded by 12", true),
        ("- **Superseded by:** other", true),
        ("Status: accepted, not deprecated", false),
    ] {
        assert_eq!(
            Decision::parse(FILE, &format!("# It\n{rest}")).unwrap().retired.is_some(),
            retired,
            "{rest}"
        );
    }
}

#[test]
fn any_label_gives_a_safe_file_name_or_an_error() {
    for (label, file) in [
        ("Auth Storage", Some("auth-storage")),
        ("../../etc/passwd", Some("etc-passwd")),
        ("库存扣减", Some("库存扣减")),
        ("cafe\u{301}", Some("café")),
        ("a:b*c\\d", Some("a-b-c-d")),
        ("..", None),
        ("NUL", None),
        ("com1", None),
        (&"长".repeat(61), None),
    ] {
        let source = new(label, "It").admitted().ok().map(|decision| decision.source);
        assert_eq!(source, file.map(|name| format!(".pace/decisions/{name}.md")), "{label}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(words in prop::array::uniform3("(\\PC|[#*`:>\n -]|Retired:|Why|<!--){1,12}")) {
        let [statement, reasoning, action] = words;
        if let Ok(decision) = (Decision { reasoning, action, ..new("it", &statement) }).admitted() {
            prop_assert_eq!(Decision::parse(&decision.source, &decision.markdown()), Ok(decision));
        }
    }
}
