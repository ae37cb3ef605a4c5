//! Payloads in, events and replies out. `payloads/<host>.txt` has one named payload a line: captured from
//! the real host with its ids shortened, except for those of Cursor and VS Code, which are composed from their
//! documentation and source.

mod guards;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use pace_core::event::{Change, EventKind, Outcome, Ruling, Tool};
use pace_runtime::internals::{Delivery, receive};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SAMPLES: [(&str, &str); 6] = [
    ("claude", include_str!("payloads/claude.txt")),
    ("codex", include_str!("payloads/codex.txt")),
    ("cursor", include_str!("payloads/cursor.txt")),
    ("gemini", include_str!("payloads/gemini.txt")),
    ("copilot", include_str!("payloads/copilot.txt")),
    ("vscode", include_str!("payloads/vscode.txt")),
];

fn samples(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    lines.lines().map(|line| line.split_once(' ').unwrap())
}

fn deliver(payload: impl AsRef<[u8]>) -> Delivery {
    receive(payload.as_ref(), None, &|name| (name == "CLAUDE_CODE_SESSION_ATTENDED").then(|| "1".into()))
        .unwrap()
}

fn call(name: &str, input: &str) -> String {
    format!(r#"{{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"{name}","tool_input":{input}}}"#)
}

/// What the tool in `payload` does, in a few words.
fn effect(payload: impl AsRef<[u8]>) -> String {
    let EventKind::BeforeTool { tool, .. } = deliver(payload).event.unwrap().kind else {
        panic!("no tool call")
    };
    let verb = |change: &Change| serde_json::to_value(change).unwrap()["kind"].as_str().unwrap().to_owned();
    match tool {
        Tool::Write { files } => files
            .iter()
            .map(|file| format!("{} {}", verb(&file.change), file.path))
            .collect::<Vec<_>>()
            .join(", "),
        Tool::Shell { command, .. } => format!("run {command}"),
        other => format!("{other:?}"),
    }
}

#[test]
fn every_payload_is_read_as_its_host_and_event() {
    for (host, lines) in SAMPLES {
        let mut events = String::new();
        for (name, payload) in samples(lines) {
            let delivery = deliver(payload);
            assert_eq!(delivery.traits.name, host, "{name}");
            writeln!(events, "{name} {}", serde_json::to_string(&delivery.event).unwrap()).unwrap();
        }
        insta::assert_snapshot!(format!("{host}_events"), events);
    }
}

#[test]
fn each_host_gets_the_reply_that_it_accepts() {
    let ruled = |ruling| Outcome { ruling, ..Outcome::default() };
    let outcomes = [
        ("deny", ruled(Ruling::Deny { rule: "rule".into(), reason: "R".into() })),
        ("ask", ruled(Ruling::Ask { reason: "Q".into() })),
        ("tell", Outcome { context: Some("C".into()), notice: Some("N".into()), ..Outcome::default() }),
    ];
    for (host, lines) in SAMPLES {
        let silence = if host == "cursor" { "{}" } else { "" };
        let mut replies = BTreeSet::new();
        for (name, payload) in samples(lines) {
            let delivery = deliver(payload);
            assert_eq!(delivery.reply(&Outcome::default()), silence, "{name}");
            let event = serde_json::to_value(&delivery.event).unwrap();
            for (label, outcome) in &outcomes {
                let reply = delivery.reply(outcome);
                assert!(!reply.contains("allow") && !reply.contains("null"), "{name}: {reply}");
                if reply != silence {
                    let sorted = |line| {
                        json!(serde_json::from_str::<BTreeMap<String, Value>>(line).unwrap()).to_string()
                    };
                    let lines: Vec<_> = reply.lines().map(sorted).collect();
                    let kind = event["event"].as_str().unwrap_or("other");
                    replies.insert(format!("{kind} {label} {}\n", lines.join(" ")));
                }
            }
        }
        insta::assert_snapshot!(format!("{host}_replies"), replies.into_iter().collect::<String>());
    }
}

#[test]
fn the_approve_command_counts_only_with_a_person_present() {
    let typed = br#"{"hook_event_name":"UserPromptExpansion","command_name":"pace:approve"}"#;
    for (attended, counts) in [(Some("1"), true), (Some("0"), false), (None, false)] {
        let delivery = receive(typed, None, &|_| attended.map(Into::into)).unwrap();
        assert_eq!(delivery.event.is_some(), counts, "{attended:?}");
    }
}

#[test]
fn a_write_is_seen_however_the_payload_is_encoded() {
    let write = |content: &str| call("Write", &format!(r#"{{"file_path":"/p/é.rs","content":"{content}"}}"#));
    let utf16 = format!("\u{feff}{}", write("")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = write("#").bytes().map(|byte| if byte == b'#' { 0xe9 } else { byte }).collect();
    let deep = format!(r#"","extra":{}{},"\ud800":""#, "[".repeat(10_000), "]".repeat(10_000));
    let payloads: [Vec<u8>; 6] = [
        format!("\u{feff}\u{feff}{}\r\n", write("")).into(),
        utf16,
        latin1,
        write(r"half a pair: \ud83d, \udc00").into(),
        write(&deep).into(),
        write(&"x".repeat(5_000_000)).into(),
    ];
    for payload in payloads {
        assert_eq!(effect(payload), "replace /p/é.rs");
    }
}

#[test]
fn windows_paths_have_one_spelling() {
    for (cwd, path, expected) in [
        (r"c:\p", r"c:\p\a.rs", "C:/p/a.rs"),
        ("/c:/p", "/C:/p/a.rs", "C:/p/a.rs"),
        (r"C:\p", r"\\?\C:\p\a.rs", "C:/p/a.rs"),
        (r"C:\p", r"src\a.rs", "src/a.rs"),
        ("/p", r"odd\name", if cfg!(windows) { "odd/name" } else { r"odd\name" }),
    ] {
        let input = json!({"file_path": path});
        let payload =
            json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Write", "tool_input": input});
        assert_eq!(effect(payload.to_string()), format!("replace {expected}"));
    }
}

#[test]
fn on_windows_the_shell_is_powershell_unless_the_host_brings_git_bash() {
    for (host, cwd, expected) in
        [("copilot", r"C:\p", "powershell"), ("codex", r"C:\p", "powershell"), ("claude", r"C:\p", "auto")]
    {
        let payload = json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": "ls"}});
        let event = receive(payload.to_string().as_bytes(), Some(host), &|_| None).unwrap().event;
        assert_eq!(json!(event)["tool"]["syntax"].as_str().unwrap_or("auto"), expected, "{host}");
    }
}

#[test]
fn an_unfamiliar_tool_counts_when_it_plainly_writes() {
    for (name, input, expected) in [
        ("mcp__fs__write_file", r#"{"path":"a","content":""}"#, "replace a"),
        ("mcp__fs__write_file", r#"{"path":"a","content":"","mode":"append"}"#, "unknown a"),
        ("mcp__fs__editFile", r#"{"filePath":"a"}"#, "unknown a"),
        ("mcp__fs__move_file", r#"{"source":"a","destination":"b"}"#, "delete a, unknown b"),
        ("mcp__fs__copy_file", r#"{"source":"a","destination":"b"}"#, "unknown b"),
        ("mcp__fs__search_and_replace", r#"{"path":"a"}"#, "unknown a"),
        ("mcp__fs__search_files", r#"{"path":"a"}"#, "Other"),
        ("mcp__fs__delete_file", r#"{"path":"a"}"#, "delete a"),
        ("mcp__code__delete_lines", r#"{"relative_path":"a"}"#, "unknown a"),
        ("mcp__code__execute_shell_command", r#"{"command":"ls"}"#, "run ls"),
        ("mcp__edit__read_file", r#"{"path":"a"}"#, "Other"),
        ("mcp__fs__create_directory", r#"{"path":"a"}"#, "Other"),
        ("mcp__github__create_or_update_file", r#"{"repo":"r","path":"a","content":""}"#, "Other"),
        ("str_replace_based_edit_tool", r#"{"command":"view","path":"a"}"#, "Read"),
        ("str_replace_editor", r#"{"command":"create","path":"a","file_text":""}"#, "replace a"),
        ("text_editor", r#"{"command":"insert","path":"a"}"#, "unknown a"),
        ("exec_command", r#"{"cmd":"ls"}"#, "run ls"),
        ("execute", r#"{"command":"ls"}"#, "run ls"),
        ("mcp__db__execute", r#"{"query":"a > b"}"#, "Other"),
        ("apply_patch", r#"{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}"#, "delete a"),
        ("mcp__tracker__create_issue", r#"{"title":"a"}"#, "Other"),
    ] {
        assert_eq!(effect(call(name, input)), expected, "{name}");
    }
}

#[test]
fn a_payload_that_cannot_be_read_only_tells_the_person() {
    for payload in ["", "{}", "[]", "\"secret\"", r#"{"hook_event_name":"PreTo"#, &call("Write", "7")] {
        let reply = receive(payload.as_bytes(), None, &|_| None).err().unwrap().reply();
        let reply: serde_json::Map<_, _> = serde_json::from_str(&reply).unwrap();
        assert_eq!(reply.keys().collect::<Vec<_>>(), ["systemMessage"]);
        assert!(!reply["systemMessage"].to_string().contains("secret"));
    }
}

#[test]
fn the_host_can_be_named() {
    let named = |host| receive(call("Bash", "{}").as_bytes(), Some(host), &|_| None);
    assert_eq!(named("copilot").unwrap().traits.name, "copilot");
    assert!(named("claud").err().unwrap().error.hint.contains("claude"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_payload_is_never_answered_with_a_decision(
        sample: prop::sample::Index, at: prop::sample::Index, junk: Vec<u8>,
    ) {
        let all: Vec<_> = SAMPLES.iter().flat_map(|(_, lines)| samples(lines)).collect();
        let mut payload = sample.get(&all).1.as_bytes().to_vec();
        let at = at.index(payload.len());
        payload.splice(at..=at, junk.into_iter().take(3));
        let reply = match receive(&payload, None, &|_| None) {
            Ok(delivery) => delivery.reply(&Outcome::default()),
            Err(undelivered) => undelivered.reply(),
        };
        prop_assert!(!reply.to_lowercase().contains("decision"));
    }
}
