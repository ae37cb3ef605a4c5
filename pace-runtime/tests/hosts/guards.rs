//! What the `protected` rule and the commands learn from the adapters.

use pace_runtime::internals::{is_settings_file, sends_prompt, shell_session, switches_hooks_off};

#[test]
fn settings_files_are_known_by_the_end_of_their_path() {
    for (path, expected) in [
        ("/p/.claude/settings.local.json", true),
        (r"C:\p\.Claude\Settings.JSON", true),
        (".github/hooks/any.json", true),
        ("/home/a/.codex/config.toml", true),
        ("/p/.vscode/settings.json", false),
        ("/p/not.claude/settings.json", false),
        ("/p/.github/hooks/notes.md", false),
        ("settings.json", false),
    ] {
        assert_eq!(is_settings_file(path.into()), expected, "{path}");
    }
}

#[test]
fn changes_that_silence_pace_are_told_from_harmless_ones() {
    let (claude, codex) = (".claude/settings.local.json", ".codex/config.toml");
    let hooked = r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"'/my bin/pace' hook"}]}]}}"#;
    let flat = r#"{"version":1,"hooks":{"stop":[{"command":"pace hook"}]}}"#;
    let with = |base: &str, member: &str| base.replacen('{', &format!("{{{member},"), 1);
    let plugin = r#"{"enabledPlugins":{"pace@pace":true}}"#;
    for (path, before, after, expected) in [
        (claude, hooked, with(hooked, r#""model":"m","env":{"CI":"1"}"#), false),
        (claude, hooked, hooked.replace(r#""}]}]"#, r#""},{"command":"lint"}]}]"#), false),
        (claude, r#"{"hooks":{"Stop":[{"hooks":[{"command":"space hook"}]}]}}"#, "{}".into(), false),
        (claude, r#"{"disableAllHooks":true}"#, r#"{"disableAllHooks":true,"a":1}"#.into(), false),
        (claude, "{broken", "{}".into(), false),
        (claude, hooked, String::new(), true),
        (claude, hooked, hooked.replace("Stop", "Notification"), true),
        (claude, hooked, hooked.replace(r#"[{"hooks"#, r#"[{"matcher":"None","hooks"#), true),
        (claude, hooked, hooked.replace(r#""type""#, r#""async":true,"type""#), true),
        (claude, hooked, with(hooked, r#""disableAllHooks":true"#), true),
        (claude, hooked, format!("{hooked},"), true),
        (claude, "", r#"{"env":{"PACE_APPROVAL":"off"}}"#.into(), true),
        (claude, "", r#"{"env":{"PLANNING_DISABLED":"1"}}"#.into(), true),
        (claude, "", r#"{"env":{"CLAUDE_CODE_SESSION_ATTENDED":"1"}}"#.into(), true),
        (claude, plugin, "{}".into(), true),
        (claude, "", plugin.replace("true", "false"), true),
        (".codex/hooks.json", hooked, with(hooked, r#""version":1"#), true),
        (
            codex,
            "[hooks.state.k]\ntrusted_hash = 'h'",
            "hooks.state.k = { trusted_hash = 'h', enabled = false }".into(),
            true,
        ),
        (codex, "", "model = 'm'".into(), false),
        (codex, "", "[features]\nhooks = false".into(), true),
        (codex, "[hooks.state.k]\ntrusted_hash = 'h'", String::new(), true),
        (".cursor/hooks.json", flat, format!("// ours\n{flat}"), false),
        (".cursor/hooks.json", flat, flat.replace(r#"{"stop""#, r#"{"Stop":[],"stop""#), true),
        (".gemini/settings.json", hooked, with(hooked, r#""hooksConfig":{"enabled":false}"#), true),
        (".github/hooks/pace.json", flat, format!("// ours\n{flat}"), true),
        (".codex/hooks.json", hooked, format!("\u{feff}{hooked}"), true),
        (claude, hooked, format!("\u{feff}{hooked}"), false),
        (".github/hooks/pace.json", flat, "{}".into(), true),
        ("package.json", hooked, String::new(), false),
    ] {
        assert_eq!(switches_hooks_off(path.into(), before, &after), expected, "{path}: {before} to {after}");
    }
}

#[test]
fn commands_that_prompt_a_running_session_are_known() {
    for (command, expected) in [
        ("codex queue --thread t --message approve", true),
        ("/usr/bin/codex exec resume --last yes", true),
        ("npx -y @openai/codex@1.0 exec resume t yes", true),
        ("claude -p /pace:approve --resume=s", true),
        ("gemini -r latest -p approve", true),
        ("copilot.exe --continue -p approve", true),
        ("claude --version", false),
        ("codex exec review", false),
        ("git rebase --continue", false),
    ] {
        let words: Vec<_> = command.split(' ').map(String::from).collect();
        assert_eq!(sends_prompt(&words[0], &words[1..]), expected, "{command}");
    }
}

#[test]
fn a_command_learns_its_session_from_the_shell() {
    for (variable, expected) in [
        ("CLAUDE_CODE_SESSION_ID", Some(("claude", true))),
        ("CODEX_SESSION_ID", Some(("codex", true))),
        ("COPILOT_AGENT_SESSION_ID", Some(("copilot", true))),
        ("CURSOR_AGENT", Some(("cursor", false))),
        ("GEMINI_CLI", Some(("gemini", false))),
        ("CLAUDE_PROJECT_DIR", None),
    ] {
        let shell = shell_session(&|name| (name == variable).then(|| "1".into()));
        assert_eq!(shell.map(|shell| (shell.traits.name, shell.session.is_some())), expected, "{variable}");
    }
}
