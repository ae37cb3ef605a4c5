//! The pi coding agent, through the extension in `extension.js`.

#![deny(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stdout, clippy::print_stderr)]

use pace_adapter::{Env, Host, Object, Profile, Registration, Setup, plugin, tools};
use pace_core::Result;
use pace_core::event::{Event, Syntax, Tool};
use serde_json::{Value, json};

/// The adapter.
pub struct Pi;

const PROFILE: Profile = Profile {
    title: "pi",
    traits: plugin::traits("pi"),
    programs: &["pi", "pi-coding-agent"],
    resume_arguments: &["--continue", "-c", "--resume", "-r", "--session", "--session-id"],
    session_variable: Some("PI_SESSION_ID"),
    shell_variable: "PI_CODING_AGENT",
    windows_shell: Syntax::Auto,
    settings_files: &[".pi/extensions/pace.js", ".pi/agent/extensions/pace.js"],
    commented_files: &[],
    reads_bom: true,
    setup: Setup {
        signs: &[".pi"],
        home: ".pi/agent",
        home_variable: Some("PI_CODING_AGENT_DIR"),
        personal_file: ".pi/extensions/pace.js",
        shared_file: ".pi/extensions/pace.js",
        user_file: "extensions/pace.js",
        events: plugin::EVENTS,
        version: None,
        skills_home: ".agents",
        commands: &[],
        needs_instructions: false,
        plugin_file: None,
        trust_file: Some("trust.json"),
        trust_step: "Start pi here, and trust the project for future sessions with /trust.",
    },
};

impl Host for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Object) -> bool {
        plugin::is_from(PROFILE.traits.name, payload)
    }

    fn event(&self, payload: &Object, env: Env) -> Result<Option<Event>> {
        plugin::event(payload, |name, input| tool(name, input, env))
    }

    fn sample_write(&self, project: &str, file: &str) -> Value {
        plugin::sample_write(PROFILE.traits.name, project, json!({"path": file, "content": ""}))
    }

    fn plugin(&self) -> Option<[&'static str; 2]> {
        Some([plugin::BRIDGE, include_str!("extension.js")])
    }

    fn trusts(&self, store: &Value, hooks: &Registration) -> bool {
        // The user's own extensions need no trust, and for a project's the nearest decision applies.
        let decisions = store.as_object().into_iter().flatten();
        let applying =
            decisions.filter(|(folder, decision)| hooks.is_within(folder) && decision.is_boolean());
        !hooks.file.starts_with(hooks.project)
            || applying.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, decision)| decision == true)
    }
}

fn tool(name: &str, input: &Object, env: Env) -> Result<Tool> {
    let mut tool = match name {
        "write" => tools::replace(input)?,
        "edit" => tools::edit(input)?,
        "bash" => tools::shell(input),
        "read" => Tool::Read,
        "grep" | "find" | "ls" => Tool::Search,
        _ => tools::unfamiliar(name, input),
    };
    // pi takes `~/a` and `file:///a` for paths.
    if let Tool::Write { files } = &mut tool {
        for file in files {
            let home = || env("HOME").or_else(|| env("USERPROFILE"));
            let at_home =
                file.path.as_str().strip_prefix("~/").and_then(|rest| Some(format!("{}/{rest}", home()?)));
            if let Some(path) = at_home.or_else(|| file.path.as_str().strip_prefix("file://").map(Into::into))
            {
                file.path = path.into();
            }
        }
    }
    Ok(tool)
}
