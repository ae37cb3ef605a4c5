//! Where pace's files live, and which file plays which role in a plan.

use super::location::Role;

/// The directory of plans.
pub const PLANS: &str = ".planning";
/// The directory of closed plans.
pub const ARCHIVE: &str = ".planning/.archive";
/// The file that names this checkout's plan.
pub const POINTER: &str = ".planning/.active_plan";
/// The directory of pace's settings and state.
pub const PACE: &str = ".pace";
/// The project's settings.
pub const CONFIG: &str = ".pace/config.toml";
/// The file that turns pace off.
pub const DISABLED: &str = ".pace/disabled";
/// The file that turns the rules on without any settings.
pub(crate) const ENABLED: &str = ".pace-enabled";
/// State that stays out of git.
pub const LOCAL: &str = ".pace/local";
/// Where an agent may keep throw-away files with no work open. Git ignores it.
pub(crate) const SCRATCH: &str = ".pace/scratch";
/// The id of a plan that lies in the project's root.
pub(crate) const ROOT_PLAN: &str = "root";

/// The agent whose ledger has this file name.
pub fn ledger_agent(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("ledger-")?.strip_suffix(".jsonl")
}

/// Whether `id` can name a plan: one path component that is safe to show and to type.
pub(crate) fn is_plan_id(id: &str) -> bool {
    !id.is_empty() && !id.starts_with(['.', '-']) && id.chars().all(|c| is_word(c) || "._-".contains(c))
}

/// Letters and digits, and the marks that scripts such as Thai and Devanagari spell with.
fn is_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c) && c != '\u{fe0f}'
}

/// `title` as part of a file name, in its own script.
pub(crate) fn slug(title: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MOST_CHARACTERS).collect();
    if slug.is_empty() { "plan".into() } else { slug.trim_end_matches('-').into() }
}

/// What a path in a project is to pace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    /// Settings, state, approvals and evidence: only pace and people write these.
    Control,
    /// A directory that holds such files.
    Container,
    /// A plan, journal or findings file.
    Planning(Role),
    /// Other notes, which an agent may always write.
    Notes,
    /// Git's own directory.
    Git,
    /// The project's own work.
    Project,
}

/// A project's name as a vault gives it.
pub(crate) fn vault_name(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}
