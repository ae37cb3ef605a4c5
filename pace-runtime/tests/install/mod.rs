//! Install and uninstall against files as people really have them.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use pace_core::Result;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_runtime::install::{Changes, Installer, Options};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::Value;

const CLAUDE: &str = ".claude/settings.local.json";
/// Each host, its hooks file, one of its events, and whether it reads comments.
const HOSTS: [(&str, &str, &str, bool); 5] = [
    ("claude", CLAUDE, "Stop", false),
    ("codex", ".codex/hooks.json", "PreToolUse", false),
    ("cursor", ".cursor/hooks.json", "stop", true),
    ("gemini", ".gemini/settings.json", "BeforeTool", true),
    ("copilot", ".github/hooks/pace.json", "Stop", false),
];

struct Checkout(tempfile::TempDir);

impl Checkout {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> Utf8PathBuf {
        Utf8Path::from_path(self.0.path()).unwrap().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn with<T>(&self, program: &str, act: impl FnOnce(Installer) -> T) -> T {
        let env = |name: &str| (name == "HOME").then(|| self.path("home").into_string());
        let site = ProjectRoot { root: self.path(""), main_checkout: None, activation: Activation::Enforced };
        act(Installer::new(site, program.into(), &env).unwrap())
    }

    fn install(&self, host: &str) -> Result<Changes> {
        self.with("/opt/pace", |installer| installer.install(host, Options::default()))
    }

    fn uninstall(&self, host: &str) {
        self.with("/opt/pace", |installer| installer.uninstall(host, Options::default())).unwrap();
    }

    /// Every file, link and folder but pace's own state.
    fn tree(&self) -> BTreeMap<String, (bool, Option<String>)> {
        let paths = glob::glob(self.path("**/*").as_str()).unwrap().flatten();
        let facts = |path: std::path::PathBuf| {
            (path.display().to_string(), (path.is_symlink(), fs::read_to_string(&path).ok()))
        };
        paths.filter(|path| !path.starts_with(self.path(".pace"))).map(facts).collect()
    }
}

/// A host, its hooks file, and settings for it in one of many styles. `~` is where a space may go, `|` any gap.
fn settings() -> impl Strategy<Value = (&'static str, &'static str, String)> {
    select(&HOSTS[..]).prop_flat_map(|(host, file, event, comments)| {
        let hooks = vec![
            r#""hooks":~{}"#.to_owned(),
            format!(r#""hooks":~{{|"{event}":~[]|}}"#),
            format!(r#""hooks":~{{|"{event}":~[|{{"hooks":~[{{"command":~"lint"}}]}}|],|"Other":~[]|}}"#),
            format!(r#""hooks":~{{"{event}":~[{{"command":~"./keep-pace hook"}},|{{"hooks":~[]}}]}}"#),
            r#""model":~"größer \u00e9 // 字""#.to_owned(),
        ];
        let others = vec![
            r#""version":~1"#,
            r#""permissions":~{|"allow":~[|"Bash(pace status *)"|]|}"#,
            r#""a":~[1,2.50]"#,
        ];
        let gaps = ["", " ", "\n", "\n  ", "\n\n\t", " // remark\n  ", " /* remark */ "];
        let gaps = prop::collection::vec(select(gaps[..if comments { 7 } else { 5 }].to_vec()), 16);
        let members =
            (prop::option::of(select(hooks)), subsequence(others, 0..=3)).prop_map(|(hooks, others)| {
                hooks.into_iter().chain(others.into_iter().map(String::from)).collect::<Vec<_>>()
            });
        let style = (select(&["", "\u{feff}"][..]), select(&["\n", "\r\n"][..]), select(&["", " "][..]));
        (members.prop_shuffle(), gaps, style).prop_map(move |(members, gaps, (bom, newline, space))| {
            let skeleton = format!("{{|{}|}}|", members.join(",|")).replace('~', space);
            let text: String =
                skeleton.split('|').zip(gaps.iter().cycle()).flat_map(|(piece, gap)| [*gap, piece]).collect();
            (host, file, format!("{bom}{}", text.replace('\n', newline)))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 150, ..Default::default() })]

    #[test]
    fn install_then_uninstall_gives_back_the_same_bytes(
        (host, file, text) in settings(),
        instructions in prop::option::of("(# Rules|text|\r\n|\n){0,4}"),
        linked: bool,
    ) {
        let checkout = Checkout::new();
        checkout.write(file, &text);
        instructions.inspect(|text| checkout.write("AGENTS.md", text));
        #[cfg(unix)]
        if linked {
            fs::rename(checkout.path(file), checkout.path("dotfiles.json")).unwrap();
            std::os::unix::fs::symlink(checkout.path("dotfiles.json"), checkout.path(file)).unwrap();
        }
        let before = checkout.tree();

        checkout.install(host).unwrap();
        let installed = checkout.read(file);
        prop_assert!(installed.contains("/opt/pace hook"));
        for kept in ["remark", "lint", "keep-pace", "größer \\u00e9", "2.50", "\u{feff}"] {
            prop_assert_eq!(installed.matches(kept).count(), text.matches(kept).count(), "{}", installed);
        }
        prop_assert!(!text.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{:?}", installed);
        prop_assert!(checkout.install(host).unwrap().files.is_empty());

        checkout.uninstall(host);
        prop_assert_eq!(checkout.tree(), before);
    }
}

#[test]
fn hosts_that_share_files_can_leave_in_any_order() {
    for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [2, 0, 4, 1, 3]] {
        let checkout = Checkout::new();
        let before = checkout.tree();
        HOSTS.iter().for_each(|(host, ..)| drop(checkout.install(host).unwrap()));
        for (gone, index) in order.into_iter().enumerate() {
            checkout.uninstall(HOSTS[index].0);
            for remaining in &order[gone + 1..] {
                assert!(checkout.install(HOSTS[*remaining].0).unwrap().files.is_empty(), "{order:?}");
            }
        }
        assert_eq!(checkout.tree(), before, "{order:?}");
    }
}

#[test]
fn settings_that_cannot_be_parsed_are_left_untouched_with_the_line_named() {
    for (text, line) in [
        ("{\n\"model\": \"m\",\n}", "line 2"),
        ("{\n\n\"model\" \"m\"}", "line 3"),
        ("{\n\"hooks\": []}", "line 2"),
        ("{\"hooks\": {\n\n\"Stop\": {}}}", "line 3"),
        ("[]", "line 1"),
    ] {
        let checkout = Checkout::new();
        checkout.write(CLAUDE, text);
        let before = checkout.tree();
        let message = checkout.install("claude").unwrap_err().message;
        assert!(message.contains("settings.local.json") && message.contains(line), "{message}");
        assert_eq!(checkout.tree(), before);
    }
}

#[test]
fn uninstall_keeps_what_others_added_even_to_the_same_group() {
    let checkout = Checkout::new();
    checkout.install("claude").unwrap();
    let mut settings: Value = serde_json::from_str(&checkout.read(CLAUDE)).unwrap();
    let theirs = serde_json::json!({"command": "lint"});
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["permissions"]["allow"].as_array_mut().unwrap().push("Read".into());
    checkout.write(CLAUDE, &settings.to_string());
    checkout.uninstall("claude");
    let expected =
        serde_json::json!({"hooks": {"Stop": [{"hooks": [theirs]}]}, "permissions": {"allow": ["Read"]}});
    assert_eq!(serde_json::from_str::<Value>(&checkout.read(CLAUDE)).unwrap(), expected);
}

#[test]
fn a_moved_program_changes_the_command_and_nothing_else() {
    let checkout = Checkout::new();
    checkout.install("codex").unwrap();
    let tuned = checkout.read(".codex/hooks.json").replacen("\"type\"", "\"timeout\": 5, \"type\"", 1);
    checkout.write(".codex/hooks.json", &tuned);
    let changes =
        checkout.with("/my tools/pace", |installer| installer.install("codex", Options::default())).unwrap();
    assert_eq!(checkout.read(".codex/hooks.json"), tuned.replace("/opt/pace", "/'my tools/pace'"));
    assert!(changes.steps[0].contains("/hooks"), "a changed handler needs Codex's trust again");
}

#[test]
fn an_edited_skill_survives_all_but_force() {
    let (checkout, skill) = (Checkout::new(), ".agents/skills/pace-workflow/SKILL.md");
    checkout.install("gemini").unwrap();
    let shipped = checkout.read(skill);
    checkout.write(skill, "mine");
    checkout.install("gemini").unwrap();
    checkout.uninstall("gemini");
    assert_eq!(checkout.read(skill), "mine");
    checkout
        .with("/opt/pace", |installer| {
            installer.install("gemini", Options { force: true, ..Options::default() })
        })
        .unwrap();
    assert_eq!(checkout.read(skill), shipped);
}

#[test]
fn the_plugin_matches_what_init_installs() {
    let checkout = Checkout::new();
    checkout.install("claude").unwrap();
    let json = |text: &str| serde_json::from_str::<Value>(&text.replace("/opt/pace", "pace")).unwrap();
    let mut plugin = json(include_str!("../../../adapters/claude/hooks/hooks.json"));
    let finder = plugin["hooks"]["SessionStart"].as_array_mut().unwrap().pop().unwrap();
    assert!(finder.to_string().contains("find-pace.sh"));
    assert_eq!(plugin["hooks"], json(&checkout.read(CLAUDE))["hooks"]);
    let manifest = json(include_str!("../../../.claude-plugin/plugin.json"));
    assert_eq!(
        manifest["version"],
        env!("CARGO_PKG_VERSION"),
        "Claude Code updates a plugin only when this changes"
    );
}
