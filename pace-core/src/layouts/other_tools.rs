//! Which files are other tools' plans and specs, or decision records. They are planning, and so need no open work, but
//! only in a project that uses the tool: elsewhere `specs/` and `plans/` may hold anything.

use camino::Utf8Path;

use super::PathTest;
use crate::base::text::{one_line, slashed};
use crate::decisions::record;
use crate::kinds::is_test;
use crate::project::io::FileProbe;

/// A tool that keeps plans in a project.
pub(super) struct Tool {
    /// What it calls itself.
    pub name: &'static str,
    /// Any one of these paths shows that a project uses it.
    signs: &'static [&'static str],
    /// Whether it has the agent write this path, given in lower-case parts.
    writes: fn(&[&str]) -> bool,
}

pub(super) const SPEC_KIT: Tool = Tool {
    name: "spec-kit",
    signs: &[".specify"],
    writes: |path| match path {
        [".specify", "feature.json"] => true,
        [".specify", "memory" | "templates", .., name] => is_markdown(name),
        ["specs", feature, rest @ ..] if is_numbered(feature) => match rest {
            [] | ["contracts" | "checklists"] => true,
            // Contracts are written in the project's own languages too.
            ["contracts", .., name] => !is_test(name.as_ref()),
            [.., name] => is_document(name),
        },
        // A feature's folder may be given any name.
        [
            "specs",
            _,
            "spec.md" | "plan.md" | "tasks.md" | "research.md" | "data-model.md" | "quickstart.md",
        ] => true,
        ["specs", _, "checklists", name] => is_markdown(name),
        _ => false,
    },
};

pub(super) const OPENSPEC: Tool = Tool {
    name: "OpenSpec",
    signs: &["openspec/changes", "openspec/specs", "openspec/config.yaml", "openspec/project.md"],
    writes: |path| match path {
        ["openspec", "changes" | "specs"] | ["openspec", "project.md" | "config.yaml"] => true,
        // The folders that archiving makes and moves.
        ["openspec", "changes" | "specs", name] | ["openspec", "changes", "archive", name]
            if !name.contains('.') =>
        {
            true
        }
        ["openspec", "changes", _, "specs"] | ["openspec", "changes", _, "specs", _]
            if !path.concat().contains('.') =>
        {
            true
        }
        ["openspec", "changes" | "specs", .., name] => is_document(name),
        _ => false,
    },
};

pub(super) const KIRO: Tool = Tool {
    name: "Kiro",
    signs: &[".kiro"],
    writes: |path| match path {
        [".kiro", "specs", _, .., name] => is_document(name) || *name == ".config.kiro",
        [".kiro", "specs", name] => !name.contains('.'),
        [".kiro", "steering", .., name] => is_markdown(name),
        _ => false,
    },
};

/// The tools whose plans come across by `pace import`.
static IMPORTED: [Tool; 5] = [
    Tool {
        name: "Superpowers",
        signs: &["docs/superpowers", ".superpowers"],
        writes: |path| matches!(path, [".superpowers", .., name] if is_document(name) || name.ends_with(".diff")),
    },
    Tool {
        name: "Cursor",
        signs: &[".cursor/plans", ".cursor"],
        writes: |path| matches!(path, [".cursor", "plans", .., name] if is_markdown(name)),
    },
    // All of its files are under `.planning/`, where notes are free in any case.
    Tool { name: "GSD", signs: &[".planning/ROADMAP.md", ".planning/PROJECT.md"], writes: |_| false },
    Tool {
        name: "ExecPlans",
        signs: &[".agent/PLANS.md", ".agents/PLANS.md", "PLANS.md", "docs/PLANS.md"],
        writes: |path| match path {
            [".agent" | ".agents", name] => is_markdown(name) && name.contains("plan") && *name != "plans.md",
            [".agent" | ".agents" | "docs", "plans" | "execplans" | "exec-plans", .., name]
            | ["plans", .., name] => is_markdown(name),
            _ => false,
        },
    },
    Tool {
        name: "Backlog.md",
        signs: &["backlog/config.yml", "backlog/tasks", ".backlog", "backlog.config.yml"],
        writes: |path| match path {
            [
                "backlog" | ".backlog",
                "tasks" | "drafts" | "completed" | "archive" | "docs" | "milestones",
                ..,
                name,
            ] => is_markdown(name),
            _ => false,
        },
    },
];

fn tools() -> impl Iterator<Item = &'static Tool> {
    [&SPEC_KIT, &OPENSPEC, &KIRO].into_iter().chain(&IMPORTED)
}

impl Tool {
    /// The sign of it that is there whenever it has any plans.
    pub(super) fn first_sign(&self) -> &'static str {
        self.signs[0]
    }

    /// Whether the project at `root` uses it.
    pub fn is_used(&self, files: &dyn FileProbe, root: &Utf8Path) -> bool {
        self.signs.iter().any(|sign| files.node(&root.join(sign)).is_some())
    }
}

/// A sentence for each tool and each folder of decision records in the project, on what pace does with it.
pub fn noticed(files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
    let in_place = [&SPEC_KIT, &OPENSPEC, &KIRO].into_iter().filter(|tool| tool.is_used(files, root)).map(|tool| {
        format!("Found {}. pace will use a feature's tasks.md as the plan, and write nothing to it but ticks.", tool.name)
    });
    // Cursor is a host too, and most who use it keep no plans in the project.
    let has_plans = |tool: &&Tool| {
        tool.signs.iter().any(|sign| *sign != ".cursor" && files.node(&root.join(sign)).is_some())
    };
    let imported = IMPORTED.iter().filter(has_plans).map(|tool| {
        format!(
            "Found {}. An agent may always write its plans, and `pace import FILE` brings one in.",
            tool.name
        )
    });
    let records = record_folders(files, root).into_iter().map(|folder| {
        format!(
            "Found decision records in {}. pace will recall them, and leave them as they are.",
            one_line(&folder)
        )
    });
    in_place.chain(imported).chain(records).collect()
}

/// Whether `path`, from `root`, is such a file. Only a path that could be one costs a look at the disk.
pub(super) fn is_planning(files: &dyn FileProbe, root: &Utf8Path, path: &Utf8Path) -> bool {
    let lower = slashed(path).to_lowercase();
    let parts: Vec<_> = lower.split('/').collect();
    is_dated_plan(&parts)
        || tools().any(|tool| (tool.writes)(&parts) && tool.is_used(files, root))
        || folder_of_markdown(&lower).is_some_and(|folder| {
            record::is_usual_folder(folder)
                && path.parent().is_some_and(|dir| files.node(&root.join(dir)).is_some())
                || named_record_folders(files, root).iter().any(|named| named.eq_ignore_ascii_case(folder))
        })
}

/// The same question, for a walk of the whole tree, in which every path exists.
pub(super) fn planning_test(files: &dyn FileProbe, root: &Utf8Path) -> PathTest {
    let used: Vec<_> = tools().filter(|tool| tool.is_used(files, root)).collect();
    let named = named_record_folders(files, root);
    Box::new(move |path| {
        const TOPS: [&str; 4] = ["specs/", "openspec/", ".", "backlog/"];
        let folder = folder_of_markdown(path);
        if folder.is_none() && !TOPS.iter().any(|top| path.starts_with(top)) {
            return false;
        }
        let lower = path.to_lowercase();
        let parts: Vec<_> = lower.split('/').collect();
        // Tests and code generators read contracts, so evidence covers them.
        let is_contract = matches!(parts[..], ["specs", _, "contracts", ..]);
        // A folder may hold the project's files beside the tool's, so the walk has to go into it.
        let is_file = parts.last().is_some_and(|name| name.contains('.'));
        is_dated_plan(&parts)
            || is_file && !is_contract && used.iter().any(|tool| (tool.writes)(&parts))
            || folder.is_some_and(|folder| {
                record::is_usual_folder(folder)
                    || named.iter().any(|named| named.eq_ignore_ascii_case(folder))
            })
    })
}

/// The folders of decision records that exist, from `root`.
pub fn record_folders(files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
    let below = |parent: &'static str| {
        let names = files.names(&root.join(parent)).into_iter();
        names.map(move |name| if parent.is_empty() { name } else { format!("{parent}/{name}") })
    };
    // Source code may have a folder called `decisions` too.
    let holds_markdown = |dir: &str| files.names(&root.join(dir)).iter().any(|name| is_markdown(name));
    let mut folders: Vec<_> = record::PARENTS
        .into_iter()
        .flat_map(below)
        .filter(|dir| record::is_usual_folder(dir) && holds_markdown(dir))
        .collect();
    folders.extend(named_record_folders(files, root));
    folders.sort();
    folders.dedup();
    folders
}

/// The folders that the `decisions` setting and `.adr-dir` name.
fn named_record_folders(files: &dyn FileProbe, root: &Utf8Path) -> Vec<String> {
    let pointed = files.peek(&root.join(record::POINTER));
    files.decisions_setting().iter().chain(&pointed).filter_map(|text| record::folder_named(text)).collect()
}

fn folder_of_markdown(path: &str) -> Option<&str> {
    path.rsplit_once('/').filter(|(_, name)| is_markdown(name)).map(|(folder, _)| folder)
}

/// Superpowers leaves no sign before its first plan, and `pace import` looks in these folders in any project.
fn is_dated_plan(path: &[&str]) -> bool {
    matches!(path, ["docs", "plans", name] | ["docs", "superpowers", "plans" | "specs", name] if is_markdown(name))
}

/// Whether a folder is named as spec-kit names features: `001-export`, or `20270102-093000-export`.
pub(super) fn is_numbered(name: &str) -> bool {
    name.split_once('-')
        .is_some_and(|(number, _)| number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_markdown(name: &str) -> bool {
    Utf8Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

fn is_document(name: &str) -> bool {
    const ENDINGS: [&str; 7] = ["md", "yaml", "yml", "json", "txt", "mmd", "puml"];
    Utf8Path::new(name).extension().is_some_and(|ending| ENDINGS.contains(&ending))
}
