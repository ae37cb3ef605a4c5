//! `pace init`, `pace uninstall`, and what other commands do about hooks.

use std::fs;

use crate::rig::{PACE, Rig, run};

pub const CLAUDE: &str = ".claude/settings.local.json";
const GIT_HOOK: &str = ".git/hooks/post-checkout";
pub const EVERY_HOST: &str = "--host claude,codex,cursor,gemini,copilot";

impl Rig {
    /// An empty git repository, and a PATH with the system's programs and a properly installed `pace`.
    pub fn bare() -> Self {
        let mut rig = Self::empty();
        let bin = rig.home.join(".local/bin");
        fs::create_dir_all(&bin).unwrap();
        std::os::unix::fs::symlink(PACE, bin.join("pace")).unwrap();
        let git = rig.sh("git init -q && command -v git").ok().stdout;
        std::os::unix::fs::symlink(git.trim(), bin.join("git")).unwrap();
        std::os::unix::fs::symlink("/bin/sh", bin.join("sh")).unwrap();
        rig.env.insert("PATH".into(), bin.display().to_string());
        rig
    }

    fn committable_hooks(&self) -> String {
        self.sh("git grep --untracked -l 'pace.* hook\"'").stdout
    }
}

#[test]
fn init_says_what_it_did_and_what_is_left() {
    let rig = Rig::bare();
    let first = rig.pace(&format!("init {EVERY_HOST}")).ok().stdout;
    let installed = rig.files();
    let second = rig.pace("init").ok().stdout;
    assert_eq!(rig.files(), installed);
    let removed = rig.pace("uninstall").ok().stdout;
    insta::assert_snapshot!(rig.steady(&[first, second, removed].join("\n")));
    assert!(rig.files().keys().all(|file| file.iter().any(|part| part == ".pace" || part == ".planning")));
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let rig = Rig::bare();
    rig.write(".cursor/hooks.json", "{\n  // ours\n  \"version\": 1,\n  \"hooks\": {}\n}\n");
    let before = rig.files();
    insta::assert_snapshot!(rig.steady(&rig.pace("init --dry-run").ok().stdout));
    rig.pace("uninstall --host cursor").ok();
    assert_eq!(rig.files(), before);
}

#[test]
fn hooks_are_committed_only_when_shared() {
    let rig = Rig::bare();
    rig.pace(&format!("init {EVERY_HOST}")).ok();
    let visible = rig.sh("git ls-files --others --exclude-standard -- . ':!.pace' ':!.planning'").stdout;
    assert_eq!(visible, "AGENTS.md\n");
    rig.pace("init --host claude,gemini --shared").ok();
    assert_eq!(rig.committable_hooks(), ".claude/settings.json\n.gemini/settings.json\n");
    assert!(!rig.root.join(CLAUDE).exists());
    rig.commit();
    fs::remove_dir_all(rig.root.join(".pace/local")).unwrap();
    rig.pace("init").ok();
    assert_eq!(rig.sh("git status --porcelain").stdout, "", "a clone's init keeps shared hooks shared");
    rig.pace("uninstall").ok();
    assert_eq!(rig.committable_hooks(), "");
}

#[test]
fn a_tracked_settings_file_stops_only_its_own_host() {
    let rig = Rig::bare();
    rig.write(".gemini/settings.json", "{}");
    rig.commit();
    rig.pace("init --host gemini,claude").exits(1).says("--shared").says("Claude Code:");
    assert_eq!(rig.read(".gemini/settings.json"), "{}");
}

#[test]
fn a_link_that_came_with_the_repository_is_not_followed_out_of_it() {
    let (rig, outside) = (Rig::bare(), "../home/.profile");
    rig.write(outside, "mine\n");
    std::os::unix::fs::symlink(outside, rig.root.join("AGENTS.md")).unwrap();
    rig.commit();
    rig.pace("init --host codex").exits(1).says("AGENTS.md");
    assert_eq!(rig.read(outside), "mine\n");
}

#[test]
fn a_byte_order_mark_that_the_host_cannot_read_is_named() {
    let rig = Rig::bare();
    rig.write(".codex/hooks.json", "\u{feff}{}");
    rig.pace("init").ok().says("byte order mark");
    rig.pace("doctor").exits(1).says("byte order mark");
    rig.pace("uninstall").ok();
    assert_eq!(rig.read(".codex/hooks.json"), "\u{feff}{}");
}

#[test]
fn hooks_for_the_user_touch_no_project_and_are_not_doubled() {
    let rig = Rig::bare();
    rig.pace(&format!("init --scope user {EVERY_HOST}")).ok();
    assert!(rig.files().is_empty());
    assert!(rig.read(rig.home.join(".codex/hooks.json")).contains("\"pace hook\""));
    rig.pace("init --host codex").ok().says("user settings");
    assert!(!rig.root.join(".codex").exists());
    rig.pace("uninstall").ok().says("--scope user");
    rig.pace("uninstall --scope user").ok();
    let left: Vec<_> = fs::read_dir(&rig.home).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(
        left.iter().all(|name| [".config", ".gitconfig", ".local"].iter().any(|kept| name == kept)),
        "{left:?}"
    );
}

#[test]
fn a_program_in_a_virtual_environment_is_called_by_its_full_path() {
    let rig = Rig::bare();
    rig.write(rig.home.join(".local/pyvenv.cfg"), "");
    rig.pace("init --host claude,cursor").ok().says("on PATH");
    let command = format!("{} hook", fs::canonicalize(PACE).unwrap().display());
    assert!(rig.read(CLAUDE).contains(&command) && rig.read(".cursor/hooks.json").contains(&command));
    rig.pace("init --host codex --shared").ok();
    assert!(rig.read(".codex/hooks.json").contains("exec pace hook\""));
}

#[test]
fn nothing_that_runs_a_check_or_loosens_a_rule_is_allowed_unasked() {
    let rig = Rig::bare();
    rig.pace("init --host claude").ok();
    let settings: serde_json::Value = serde_json::from_str(&rig.read(CLAUDE)).unwrap();
    let allowed = settings["permissions"]["allow"].as_array().unwrap();
    assert!(!allowed.is_empty());
    let risky = "* done verify check-complete loop approve settings init uninstall doctor hook skip close";
    for rule in allowed {
        let subcommand = rule.as_str().unwrap().split(' ').nth(1).unwrap().trim_end_matches(')');
        assert!(!risky.split(' ').any(|name| name == subcommand), "{rule}");
    }
}

#[test]
fn lost_hooks_come_back_until_they_are_uninstalled() {
    let rig = Rig::bare();
    rig.pace("init --host claude").ok();
    let installed = rig.read(CLAUDE);
    fs::remove_file(rig.root.join(CLAUDE)).unwrap();
    rig.person("status").ok();
    run(rig.pace_command("new One").env("CLAUDE_CODE_SESSION_ID", "s")).ok();
    assert!(!rig.root.join(CLAUDE).exists(), "neither a reading command nor an agent restores them");
    rig.person("new Two").ok().says("restored the hooks for Claude Code");
    assert_eq!(rig.read(CLAUDE), installed);

    rig.person("uninstall").ok();
    assert_eq!(rig.person("new Three").ok().stderr, "");
    assert!(!rig.root.join(".claude").exists());
    rig.person("list").ok().says("One");
}

#[test]
fn a_fresh_clone_is_told_that_it_has_no_hooks() {
    let rig = Rig::bare();
    rig.pace("init --host claude").ok();
    rig.commit();
    rig.sh("git clone -q . ../clone").ok();
    rig.person("-C ../clone status").ok().says("not installed in this checkout");
    rig.person("-C ../clone init").ok();
    assert_eq!(rig.person("-C ../clone status").ok().stderr, "");
}

#[test]
fn a_new_worktree_gets_the_hooks_of_each_project_in_the_checkout() {
    let rig = Rig::bare();
    let own = "#!/bin/sh\necho ran >> ../log\nexit 0\n";
    rig.write("my api/README.md", "");
    rig.pace("init --host claude").ok();
    rig.pace("uninstall").ok();
    assert!(!rig.root.join(GIT_HOOK).exists());
    rig.write(GIT_HOOK, own);
    fs::set_permissions(rig.root.join(GIT_HOOK), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    rig.pace("init --host claude,codex").ok();
    rig.pace("-C 'my api' init --host pi").ok();
    rig.commit();

    rig.sh("git worktree add -q ../tree").ok();
    for file in [CLAUDE, ".codex/hooks.json", "my api/.pi/extensions/pace.js"] {
        assert_eq!(rig.read(format!("../tree/{file}")), rig.read(file));
    }
    assert!(!rig.root.join("../tree/.pace/local").exists(), "a worktree goes on sharing the local state");
    rig.sh("git worktree remove ../tree").ok();
    assert_eq!(rig.read("../log"), "ran\n");
    rig.pace("uninstall").ok();
    rig.pace("-C 'my api' uninstall").ok();
    assert_eq!(rig.read(GIT_HOOK), own);
}

#[test]
fn a_worktree_that_git_gave_no_hooks_gets_them_from_the_first_command() {
    let rig = Rig::bare();
    let foreign = "#!/usr/bin/env python3\n";
    rig.write(GIT_HOOK, foreign);
    rig.pace("init --host claude").ok();
    assert_eq!(rig.read(GIT_HOOK), foreign);
    rig.commit();
    rig.sh("git worktree add -q ../tree").ok();
    rig.person("-C ../tree status").ok().says("not installed in this checkout");
    rig.person("-C ../tree new One").ok().says("installed the hooks for Claude Code");
    assert_eq!(rig.read(format!("../tree/{CLAUDE}")), rig.read(CLAUDE));
}

#[test]
fn shared_hooks_for_every_host_pass_doctor_and_leave_no_trace() {
    let rig = Rig::bare();
    rig.pace("init --shared --host all").ok().says("Commit .agents, .claude");
    rig.commit();
    rig.sh("git clone -q . ../clone").ok();
    let findings = rig.pace("-C ../clone doctor --json").ok().json();
    let samples = findings.as_array().unwrap().iter().filter(|finding| finding["check"] == "sample");
    assert_eq!(samples.map(|finding| finding["health"].as_str().unwrap()).collect::<Vec<_>>(), ["good"; 8]);
    rig.pace("-C ../clone uninstall").ok();
    assert_eq!(rig.sh("git -C ../clone grep -l -e 'pace hook' -e 'uv tool'").stdout, "");
}

#[test]
fn a_project_can_name_the_least_version_that_it_needs() {
    let rig = Rig::project();
    rig.pace("settings min_version 0.2").ok();
    rig.pace("settings min_version soon").exits(2).says("no version");
    rig.pace("settings min_version 10.0").exits(2).says("needs pace 10.0 or later");
    rig.agent("a").write("src/app.txt", "x").refused_by("no-active-work");

    rig.write(".pace/config.toml", "from_the_future = true\nmin_version = \"0.10.1\"\n");
    rig.pace("status").exits(2).says("needs pace 0.10.1 or later").says("Upgrade pace");
    let answer = rig.unstarted("b").write("src/app.txt", "x");
    assert!(answer.refusal.is_none() && answer.notice.contains("needs pace 0.10.1"), "{answer:?}");
}
