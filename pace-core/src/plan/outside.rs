//! A phase's fields, for layouts that find their phases in their own way.

use super::field::{self, Field, Key};
use super::{NewPhase, Phase, Plan, literal};

impl Plan {
    /// A plan of these phases.
    pub(crate) fn of_phases(title: Option<String>, phases: Vec<Phase>) -> Self {
        Self { title, phases, ..Self::default() }
    }
}

impl Phase {
    /// Takes up `line` if it is a Files or Verify line.
    pub(crate) fn read_field(&mut self, line: &str) {
        match Field::read(line) {
            Some(Field { key: Key::Files, value }) => self.files.extend(field::paths(value)),
            Some(Field { key: Key::Verify, value }) if self.verify.is_none() => {
                let mut stated = super::verify::Stated::default();
                stated.read(value, self.line);
                (self.verify, self.unclear_verify) = (stated.command(), stated.unclear);
            }
            _ => {}
        }
    }
}

impl NewPhase {
    /// Its Files and Verify lines.
    pub(crate) fn field_lines(&self) -> impl Iterator<Item = String> {
        [("Files", self.files.as_slice()), ("Verify", self.verify.as_slice())].into_iter().filter_map(
            |(key, values)| {
                let filled = values.iter().filter(|value| !value.trim().is_empty());
                let spans: Vec<_> = filled.map(|value| literal::code_span(value)).collect();
                (!spans.is_empty()).then(|| format!("- **{key}:** {}", spans.join(", ")))
            },
        )
    }
}
