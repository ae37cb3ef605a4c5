//! OpenCode, through the plugin in `plugin.js`.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{Env, Host, Object, Profile, Setup, plugin, tools};
use pace_core::Result;
use pace_core::event::{Event, Syntax, Tool};
use serde_json::{Value, json};

/// The adapter.
pub struct OpenCode;

const PROFILE: Profile = Profile {
    title: "OpenCode",
    traits: plugin::traits("opencode"),
    programs: &["opencode", "opencode-ai"],
    resume_arguments: &["--continue", "-c", "--session", "-s"],
    // The plugin sets it.
    session_variable: Some("OPENCODE_SESSION_ID"),
    shell_variable: "OPENCODE",
    windows_shell: Syntax::PowerShell,
    settings_files: &[".opencode/plugins/pace.js", "opencode/plugins/pace.js"],
    commented_files: &[],
    reads_bom: true,
    setup: Setup {
        signs: &[".opencode", "opencode.json", "opencode.jsonc"],
        home: ".config/opencode",
        home_variable: Some("OPENCODE_CONFIG_DIR"),
        personal_file: ".opencode/plugins/pace.js",
        shared_file: ".opencode/plugins/pace.js",
        user_file: "plugins/pace.js",
        events: plugin::EVENTS,
        version: None,
        skills_home: ".agents",
        commands: &[],
        needs_instructions: false,
        plugin_file: None,
        trust_file: None,
        trust_step: "Start OpenCode here again.",
    },
};

impl Host for OpenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        plugin::is_from(PROFILE.traits.name, payload)
    }

    fn event(&self, payload: &Object, _env: Env) -> Result<Option<Event>> {
        plugin::event(payload, tool)
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        plugin::sample_write(PROFILE.traits.name, project, json!({"filePath": file, "content": ""}))
    }

    fn writes_ignore_file(&self) -> bool {
        true
    }

    fn plugin(&self) -> Option<[&'static str; 2]> {
        Some([plugin::BRIDGE, include_str!("plugin.js")])
    }
}

fn tool(name: &str, input: &Object) -> Result<Tool> {
    Ok(match name {
        "write" => tools::replace(input)?,
        "edit" | "multiedit" => tools::edit(input)?,
        "bash" => tools::shell(input),
        "read" => Tool::Read,
        "grep" | "glob" | "list" => Tool::Search,
        "todowrite" => tools::todos(input.get("todos"), "content"),
        _ => tools::unfamiliar(name, input),
    })
}
