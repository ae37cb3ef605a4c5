//! A Backlog.md task. Its status is in its front matter, and its boxes are criteria.

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::groups::{assemble, is_boxed};
use crate::base::markdown::{FrontMatter, Outline, flat};
use crate::base::text::one_line;
use crate::plan::body::Body;
use crate::plan::claim::StatusMark;
use crate::plan::{Plan, Task, reading};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    title: Option<String>,
    status: Option<Spanned<String>>,
    dependencies: serde_json::Value,
}

/// A flat checklist of the task itself and its criteria, so that "Done" above an open criterion is not complete.
pub(super) fn read(outline: &Outline) -> Option<Plan> {
    let keys: Keys = match FrontMatter::of(outline.source)?.read() {
        Ok(keys) => keys,
        Err(malformed) => return Some(malformed.into()),
    };
    let (status, title) = (keys.status?, keys.title.as_deref().map(one_line));
    let itself = Task {
        id: "0".into(),
        text: title.clone().unwrap_or_else(|| "The task".into()),
        status: StatusMark::value(&status.value).status,
        line: status.referenced.line() as usize,
    };
    let items = Body::read(&outline.blocks, 0..outline.blocks.len()).items;
    let criteria = reading::tasks(outline, "", items.iter().filter(|item| is_boxed(item)));
    let needs = Some(flat(&keys.dependencies)).filter(|ids| !ids.is_empty());
    Some(Plan {
        goal: needs.map(|ids| one_line(&format!("{}. Depends on {ids}.", itself.text))),
        title,
        tasks: std::iter::once(itself).chain(criteria).collect(),
        ..assemble(outline, &mut [])
    })
}
