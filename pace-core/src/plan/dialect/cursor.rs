//! Cursor's plans. The todos of the front matter are the phases; the prose below is not kept up to date.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::groups::bare_phase;
use crate::base::markdown::{FrontMatter, Outline, flat};
use crate::base::text::one_line;
use crate::plan::claim::StatusMark;
use crate::plan::{Plan, Reason};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    name: Option<String>,
    overview: Option<String>,
    todos: Option<Vec<Spanned<Todo>>>,
    /// A plan that is a project groups its todos.
    phases: Option<Vec<Keys>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Todo {
    id: Option<String>,
    content: Option<String>,
    status: Option<String>,
    dependencies: serde_json::Value,
}

pub(super) fn read(outline: &Outline) -> Option<Plan> {
    let keys: Keys = match FrontMatter::of(outline.source)?.read() {
        Ok(keys) => keys,
        Err(malformed) => return Some(malformed.into()),
    };
    let groups = std::iter::once(&keys).chain(keys.phases.iter().flatten());
    let todos: Vec<_> = groups.flat_map(|group| group.todos.iter().flatten()).collect();
    let numbers: BTreeMap<_, _> =
        todos.iter().zip(1usize..).filter_map(|(todo, at)| Some((todo.value.id.as_deref()?, at))).collect();
    let phase = |(todo, number): (&&Spanned<Todo>, usize)| {
        let Todo { id, content, status, dependencies } = &todo.value;
        let title = content.iter().chain(id).map(|text| one_line(text)).find(|text| !text.is_empty());
        let status = StatusMark::value(status.as_deref().unwrap_or_default()).status;
        let mut phase = bare_phase(
            number.to_string(),
            title.unwrap_or_default(),
            status,
            todo.referenced.line() as usize,
        );
        phase.depends_on =
            flat(dependencies).split(", ").filter_map(|id| numbers.get(id)).map(usize::to_string).collect();
        phase
    };
    (!todos.is_empty()).then(|| Plan {
        title: keys.name.as_deref().map(one_line),
        goal: keys.overview.as_deref().map(one_line).filter(|goal| !goal.is_empty()),
        phases: todos.iter().zip(1..).map(phase).collect(),
        damage: crate::base::text::merge_marker(outline.source)
            .map(|line| Reason::at(line, crate::base::markdown::MERGE))
            .into_iter()
            .collect(),
        ..Plan::default()
    })
}
