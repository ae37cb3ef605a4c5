//! New plans, from the built-in templates.

use serde::{Deserialize, Serialize};

use super::{NewPhase, edit, literal};
use crate::base::text::one_line;

/// The kind of work that a new plan is laid out for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Template {
    /// Building something.
    #[default]
    Default,
    /// Answering a question from data.
    Analytics,
    /// As the default, with no phases of its own.
    Empty,
}

impl Template {
    /// The headings that its findings are to go under, if it has any of its own.
    pub fn findings(self) -> Option<&'static str> {
        (self == Self::Analytics).then_some(include_str!("../../../templates/plan/analytics_findings.md"))
    }

    fn plan(self) -> &'static str {
        match self {
            Self::Default | Self::Empty => include_str!("../../../templates/plan/task_plan.md"),
            Self::Analytics => include_str!("../../../templates/plan/analytics_task_plan.md"),
        }
    }
}

/// The text of a new `task_plan.md`, with every phase pending. With no `phases` it has the template's own.
pub fn render(template: Template, title: &str, goal: Option<&str>, phases: &[NewPhase]) -> String {
    // Only a form that is yet to be filled in has a heading with nothing under it.
    let (mut sections, is_form) = (Vec::new(), phases.is_empty() && template != Template::Empty);
    // A checkout may have given the template other line endings.
    for section in template.plan().replace('\r', "").trim_end().split("\n\n") {
        match section.lines().next().unwrap_or_default() {
            "# Task Plan" => {
                sections.push(format!("{section}: {}", literal::write(title, |title| !title.ends_with('#'))))
            }
            "## Goal" => match goal.filter(|goal| !one_line(goal).is_empty()) {
                Some(goal) => sections.push(format!("{section}\n{}", literal::paragraph(goal))),
                None => sections.extend(is_form.then(|| section.into())),
            },
            "## Phases" => {
                sections.push(section.into());
                sections.extend(phases.iter().zip(1..).map(|(phase, id)| phase.section(&id.to_string())));
            }
            heading if heading.starts_with("### Phase") && !is_form => {}
            _ => sections.push(section.into()),
        }
    }
    edit::refresh_pointers(&(sections.join("\n\n") + "\n"))
}
