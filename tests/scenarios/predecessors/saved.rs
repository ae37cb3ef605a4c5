//! Files of every kind, as editors on other systems save them.

use super::{PACEFLOW, PM, PWF_MULTI, SUPERPOWERS};
use crate::rig::Rig;

const FORMS: [fn(&str) -> String; 3] = [
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    |text| text.replace('\n', "\r"),
    |text| format!("\n{}\n\n", text.trim_end()),
];

/// Checks that `commands` say the same whichever form the project's files have, but for those that git reads.
#[track_caller]
fn check(rig: &Rig, commands: &str) {
    let said = |form: fn(&str) -> String| {
        rig.sh("cp -a . ../saved").ok();
        for (path, bytes) in rig.files() {
            let name = path.to_str().unwrap();
            if !name.contains("/.git") && !name.contains("/.pace/local/") && !name.contains("/src/") {
                rig.write(path, form(str::from_utf8(&bytes).unwrap()));
            }
        }
        let mut said = rig.unstarted("a").start("startup").context;
        said += &rig.sh(&format!("set -e; {commands}")).ok().stdout;
        rig.sh("find . -mindepth 1 -delete && cp -a ../saved/. . && rm -r ../saved").ok();
        rig.steady(&said)
    };
    let clean = said(|text| text.into());
    for other in FORMS.map(said) {
        other.lines().zip(clean.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
        assert_eq!(other, clean);
    }
}

#[test]
fn paces_own_files_read_alike() {
    let rig = Rig::planned();
    rig.write(".pace/spec.md", "---\nsummary: A shop\n---\n# Stack\nRust.\n");
    rig.write(".pace/doctrines/router.md", "Open work first.\nThen edit.\n");
    rig.sh("pace start 1 && pace note Seen && pace note --open Slow && pace decide a Plain --reasoning Old")
        .ok();
    check(
        &rig,
        "pace note More; pace note --resolved slow; pace recap; pace settings; pace ledger summary; pace ledger show",
    );
}

#[test]
fn other_tools_files_read_alike() {
    let mut artifacts = Rig::holding(PACEFLOW);
    artifacts.env.insert("PACE_VAULT_PATH".into(), artifacts.root.join("vault").display().to_string());
    check(&artifacts, "pace done T-006; pace new Next --phase First; pace recap");
    check(&Rig::holding(PM), "pace import; pace why");
    check(&Rig::holding(SUPERPOWERS), "pace import; pace recap");
    let modes = Rig::holding(PWF_MULTI);
    modes.pace("attest --clear").ok();
    check(&modes, "pace check-complete --gate; pace ledger summary");
}

#[test]
fn a_file_with_lone_carriage_returns_keeps_them() {
    let rig = Rig::planned();
    let file = rig.plan_file("progress.md");
    rig.write(&file, rig.read(&file).replace('\n', "\r"));
    rig.pace("note Seen").ok();
    assert!(rig.read(&file).contains("- Seen\r") && !rig.read(&file).contains('\n'));
}
