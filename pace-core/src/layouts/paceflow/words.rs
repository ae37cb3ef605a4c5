//! The templates and headings, in English and Chinese.

use super::{FINDINGS, INDEX, SPEC, TASKS, WALKTHROUGH};
use crate::Result;
use crate::base::markdown::escape;
use crate::config::Language;
use crate::project::changes::Changes;
use crate::project::loaded_plan::LoadedPlan;

/// A phrase in English, in Chinese, and then in any other form that is only read.
pub(super) type Phrase = &'static [&'static str];

pub(super) const ACTIVE_TASKS: Phrase = &["Active tasks", "活跃任务", "当前任务"];
pub(super) const CHANGE_INDEX: Phrase = &["Change index", "变更索引"];
pub(super) const DETAILS: Phrase = &["Active changes", "活跃变更详情"];
pub(super) const RECENT_WORK: Phrase = &["Recent work", "最近工作"];
pub(super) const LEGEND: Phrase = &["Legend", "状态标记说明"];
pub(super) const FOCUS: Phrase = &["Focus", "焦点变更"];
pub(super) const NO_FOCUS: Phrase = &["(none)", "（无）"];
pub(super) const UPDATED: Phrase = &["Updated", "最后更新"];
pub(super) const TIME: Phrase = &["Time", "时间"];
pub(super) const TITLE: Phrase = &["Title", "标题"];
pub(super) const DEPENDS: Phrase = &["Depends on", "依赖变更"];
pub(super) const NOTE: Phrase = &["Reason", "原因"];
pub(super) const RELATED_TASKS: Phrase = &["Tasks", "关联任务"];
pub(super) const PLANNING: Phrase = &["Planning", "计划"];

macro_rules! templates {
    ($($name:ident = $file:literal),*) => {
        [$(($name, [
            include_str!(concat!("../../../../templates/artifacts/en/", $file)),
            include_str!(concat!("../../../../templates/artifacts/zh/", $file)),
        ])),*]
    };
}

const TEMPLATES: [(&str, [&str; 2]); 5] = templates!(
    SPEC = "spec.md",
    FINDINGS = "findings.md",
    WALKTHROUGH = "walkthrough.md",
    INDEX = "implementation_plan.md",
    TASKS = "task.md"
);

/// The language that `loaded` is written in, or that the settings want for it.
pub(super) fn language_of(changes: &Changes, loaded: &LoadedPlan) -> Language {
    let text = &loaded.text.content;
    match text.trim() {
        "" => changes.config.language,
        _ if ACTIVE_TASKS[1..].iter().chain(&FOCUS[1..]).any(|word| text.contains(word)) => Language::Zh,
        _ => Language::En,
    }
}

/// Asks for each artifact that is missing to be made from its template.
pub(super) fn create_missing(changes: &mut Changes, loaded: &mut LoadedPlan) -> Result<()> {
    let (language, now) = (language_of(changes, loaded), format!("{:.0}", changes.now));
    let project = escape(changes.project.root.file_name().unwrap_or_default());
    for (name, texts) in TEMPLATES {
        let file = loaded.location.dir.join(name);
        if changes.read_text(&file)?.is_none_or(|text| text.content.trim().is_empty()) {
            let text = texts[language as usize].replace('\r', "").replace("{now}", &now);
            let text = text.replace("{project}", &project);
            if name == TASKS {
                loaded.text = text.clone().into();
            }
            changes.write(file, text);
        }
    }
    Ok(())
}
