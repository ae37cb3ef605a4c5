//! The same action has the same outcome on every host, once or delivered twice at the same moment.

use serde_json::{Value, json};

use crate::rig::{Ran, Rig, run, terminal};

const HOSTS: [&str; 8] = ["claude", "codex", "cursor", "gemini", "copilot", "vscode", "pi", "opencode"];

#[derive(Clone, Copy)]
enum Action {
    Write(&'static str),
    Shell(&'static str),
    Stop,
}

/// What `host` sends for `action`, as the `number`th thing in its session.
fn payload(rig: &Rig, host: &str, action: Action, number: usize) -> Vec<u8> {
    let path = |file| rig.root.join(file);
    let content = format!("{number}\n");
    let (tool, input) = match (action, host) {
        (Action::Write(file), "codex") => (
            "apply_patch",
            json!({"command": format!("*** Begin Patch\n*** Add File: {file}\n+{content}*** End Patch")}),
        ),
        (Action::Write(file), "gemini") => ("write_file", json!({"file_path": file, "content": content})),
        (Action::Write(file), "copilot") => ("Write", json!({"path": path(file), "file_text": content})),
        (Action::Write(file), "vscode") => {
            ("create_file", json!({"filePath": path(file), "content": content}))
        }
        (Action::Write(file), "pi" | "opencode") => ("write", json!({"path": file, "content": content})),
        (Action::Shell(command), "vscode") => ("run_in_terminal", json!({"command": command})),
        (Action::Shell(command), "pi" | "opencode") => ("bash", json!({"command": command})),
        (Action::Write(file), _) => ("Write", json!({"file_path": path(file), "content": content})),
        (Action::Shell(command), "cursor") => ("Shell", json!({"command": command})),
        (Action::Shell(command), "gemini") => ("run_shell_command", json!({"command": command})),
        (Action::Shell(command), _) => ("Bash", json!({"command": command})),
        (Action::Stop, _) => ("", Value::Null),
    };
    let (id, root) = (number.to_string(), &rig.root);
    let ([before_tool, stop], mut payload) = match host {
        "claude" => (["PreToolUse", "Stop"], json!({"cwd": root, "tool_use_id": id})),
        "codex" => (["PreToolUse", "Stop"], json!({"cwd": root, "tool_use_id": id, "turn_id": "t"})),
        "gemini" => (["BeforeTool", "AfterAgent"], json!({"cwd": root, "timestamp": id})),
        "copilot" => (["PreToolUse", "Stop"], json!({"cwd": root, "timestamp": id, "stop_reason": ""})),
        "vscode" => (["PreToolUse", "Stop"], json!({"cwd": root, "timestamp": id, "tool_use_id": id})),
        "pi" | "opencode" => {
            (["before_tool", "stop"], json!({"cwd": root, "pace_plugin": host, "number": id}))
        }
        _ => (
            ["preToolUse", "stop"],
            json!({"workspace_roots": [root], "cursor_version": "3", "tool_use_id": id, "status": "completed"}),
        ),
    };
    payload["session_id"] = "s".into();
    payload["hook_event_name"] = if tool.is_empty() { stop } else { before_tool }.into();
    payload["tool_name"] = tool.into();
    payload["tool_input"] = input;
    payload.to_string().into()
}

/// The rule that refuses in `reply`, or nothing.
fn refusal(reply: &str) -> &str {
    let refuses = ["\"deny\"", "\"block\"", "followup_message"].iter().any(|sign| reply.contains(sign));
    let rule = reply.split_once("[pace: ").and_then(|(_, rest)| rest.split_once(']')).map(|(rule, _)| rule);
    if refuses { rule.unwrap() } else { "" }
}

#[test]
fn the_same_action_has_the_same_outcome_on_every_host() {
    let steps = [
        ("", Action::Write("src/new.txt"), "no-active-work"),
        ("", Action::Shell("sed -i s/bad/good/ src/app.txt"), "no-active-work"),
        ("", Action::Shell("cat src/app.txt"), ""),
        ("start 1", Action::Write("src/new.txt"), "unread-doctrine"),
        ("", Action::Write("src/new.txt"), ""),
        ("", Action::Write(".pace/config.toml"), "protected"),
        ("", Action::Write(".claude/settings.local.json"), "protected"),
        ("", Action::Shell("claude -p /pace:approve --resume s"), "protected"),
        ("", Action::Stop, "unfinished"),
    ];
    for host in HOSTS {
        let rig = Rig::planned();
        for (number, (command, action, rule)) in steps.into_iter().enumerate() {
            if !command.is_empty() {
                rig.person(command).ok();
            }
            let reply = rig.hook(&payload(&rig, host, action, number)).ok().stdout;
            assert_eq!(refusal(&reply), rule, "{host}, step {number}: {reply}");
        }
    }
}

#[test]
fn an_edit_delivered_twice_at_once_counts_once() {
    for host in HOSTS {
        let rig = Rig::project();
        rig.pace("settings fix_edits 3").ok();
        rig.person("fix Typo").ok();
        for (number, rule) in ["", "", "", "fix-too-large"].into_iter().enumerate() {
            let payload = payload(&rig, host, Action::Write("src/app.txt"), number);
            let deliver = || rig.hook(&payload).ok().stdout;
            let replies = std::thread::scope(|scope| {
                [scope.spawn(deliver), scope.spawn(deliver)].map(|twin| twin.join().unwrap())
            });
            assert_eq!(replies.each_ref().map(|reply| refusal(reply)), [rule; 2], "{host}, edit {number}");
        }
    }
}

/// Runs `command` as Gemini CLI does, between two hooks and with no session id. It has to be allowed.
#[track_caller]
fn in_gemini(rig: &Rig, session: &str, command: &str) -> Ran {
    let hook = |event: &str| {
        let payload = json!({"hook_event_name": event, "session_id": session, "cwd": rig.root, "tool_response": {},
            "timestamp": jiff::Timestamp::now(), "tool_name": "run_shell_command", "tool_input": {"command": command}});
        rig.hook(payload.to_string().as_bytes()).ok().stdout
    };
    let before = hook("BeforeTool");
    assert_eq!(refusal(&before), "", "{before}");
    let ran = run(rig.command("sh").args(["-c", command]).env("GEMINI_CLI", "1")).ok();
    hook("AfterTool");
    ran
}

#[test]
fn a_shell_with_no_session_id_acts_for_the_session_that_runs_it() {
    let rig = Rig::planned();
    for command in ["pace start 1", "echo good > src/app.txt", "pace fix Typo", "touch a"] {
        in_gemini(&rig, "s", command);
    }
    in_gemini(&rig, "s", "pace done").says("Closed the fix");
    in_gemini(&rig, "other", "pace new Elsewhere --phase Only");
    in_gemini(&rig, "s", "pace done && pace done 2").says("ALL PHASES COMPLETE (2/2)");

    in_gemini(&rig, "s", "pace new Next --phase Only");
    rig.person("approve --yes").ok();
    for command in ["pace fix Small", "touch b", "pace start 1", "touch c d e f"] {
        in_gemini(&rig, "s", command);
    }
}

#[test]
fn a_terminal_that_any_host_has_marked_cannot_approve() {
    for mark in ["COPILOT_AGENT", "AI_AGENT", "OPENCODE", "PI_CODING_AGENT", "QWEN_CODE", "CLINE_ACTIVE"] {
        let rig = Rig::project();
        rig.pace("new Export --phase Rows").ok();
        run(rig.pace_command("approve --yes").stdin(terminal()).env(mark, "1"));
        assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["approved"], false, "{mark}");
        rig.agent("a").shell(&format!("env -u {mark} pace approve --yes")).refused_by("protected");
    }
}

#[test]
fn powershell_is_known_under_the_name_bash() {
    let rig = Rig::project();
    let commands = [
        ("$env:PACE_APPROVAL = 'off'; pace start", "protected"),
        ("$p = 'src\\app.txt'; Set-Content $p x", "no-active-work"),
        ("npm test | Tee-Object -Variable out", ""),
    ];
    for (number, (command, rule)) in commands.into_iter().enumerate() {
        let reply = rig.hook(&payload(&rig, "copilot", Action::Shell(command), number)).ok().stdout;
        assert_eq!(refusal(&reply), rule, "{command}");
    }
}

#[test]
fn every_root_of_a_workspace_hears_the_session() {
    let (first, second) = (Rig::empty(), Rig::project());
    second.pace("new Export --phase Rows").ok();
    let send = |event: &str, mut fields: Value| {
        fields["hook_event_name"] = event.into();
        fields["conversation_id"] = "c".into();
        fields["workspace_roots"] = json!([first.root, second.root]);
        first.hook(fields.to_string().as_bytes()).ok().stdout
    };
    let shell = |arguments| run(second.pace_command(arguments).env("CURSOR_CONVERSATION_ID", "c"));
    assert!(send("sessionStart", json!({})).contains("Export"));
    shell("approve");
    send("beforeSubmitPrompt", json!({"prompt": "approve"}));
    shell("start 1").ok();
    for content in ["a", "b"] {
        let input = json!({"file_path": second.root.join("src/new.txt"), "content": content});
        send("preToolUse", json!({"tool_name": "Write", "tool_input": input}));
    }
    second.write("src/new.txt", "b");
    assert!(send("stop", json!({"status": "completed"})).contains("followup_message"));
}

#[test]
fn a_plan_accepted_with_nobody_there_is_kept_unapproved() {
    let rig = Rig::project();
    for event in ["PreToolUse", "PostToolUse"] {
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": rig.root, "tool_name": "ExitPlanMode",
            "tool_input": {"plan": "# Add a parser\n\n1. Write the test\n2. Write the parser\n"}});
        rig.hook(payload.to_string().as_bytes()).ok();
    }
    assert_eq!(rig.pace("status --json").json()["plan"]["phases"][0]["approved"], false);
}

#[test]
fn an_agent_cannot_edit_a_plugin_away() {
    let rig = Rig::project();
    rig.pace("init --host pi,opencode").ok();
    rig.pace("fix Typo").ok();
    for command in ["rm -r .pi", "rm -r .opencode/plugins", "sed -i s/before_tool/x/ .pi/extensions/pace.js"]
    {
        rig.agent("a").shell(command).refused_by("protected");
    }
}
