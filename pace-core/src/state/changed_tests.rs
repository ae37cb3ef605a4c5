//! A change to the tests that an agent says was meant, until a person has answered.

use serde::{Deserialize, Serialize};

use crate::base::frame::first_of;
use crate::base::text::excerpt;
use crate::records::proof::{ApprovalKind, Evidence};
use crate::standard::{Accepted, FileChange, seal};
use crate::verdict::approval::{Item, Request};

/// So many lines of hunks, of so many bytes, fit in a host's dialog beside the rest.
const MOST_LINES: usize = 5;
const LINE_BYTES: usize = 200;

/// What is asked, and what a yes completes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedTests {
    /// The session that asks.
    pub session: Option<String>,
    /// What a yes records.
    pub record: Accepted,
    /// The run that the old tests objected to.
    pub evidence: Evidence,
    /// The id of the plan that keeps that run, if one does.
    pub plan: Option<String>,
    /// The ids of the phases that rest on it.
    pub phases: Vec<String>,
    /// The title of the fix that rests on it.
    pub fix: Option<String>,
    /// Nothing else keeps that fix, or the last of those phases, from being done.
    pub completes: bool,
    /// A line for the journal, once it is.
    pub note: Option<String>,
}

impl ChangedTests {
    /// How it is put to a person.
    pub fn request(&self) -> Request {
        let title = match (&self.plan, self.phases.last(), &self.fix) {
            (Some(plan), Some(phase), _) => format!("phase {phase} of {plan}"),
            (_, _, Some(fix)) => excerpt(fix, 100),
            _ => "this branch".into(),
        };
        let old = self.evidence.old_tests.as_ref();
        let failing = match old.and_then(|old| old.doubt.as_ref()) {
            Some(doubt) => format!("they cannot be tried: {}", excerpt(doubt, LINE_BYTES)),
            None if self.record.failing.is_empty() => {
                format!("failing: `{}`", excerpt(&self.evidence.command, LINE_BYTES))
            }
            None => format!(
                "failing: {}",
                first_of(self.record.failing.iter().map(|name| excerpt(name, 70)), 4, "tests").join(", ")
            ),
        };
        let lines = FileChange::lines_of(&self.record.files).collect::<Vec<_>>();
        let hunks = lines.chunk_by(|_, next| next.starts_with(['-', '+'])).map(one_hunk);
        let shown = [failing].into_iter().chain(first_of(hunks, MOST_LINES, "changes")).collect();
        let item = Item {
            files: old.map(|old| old.files.clone()).unwrap_or_default(),
            shown,
            hashes: [String::new(), String::new(), seal(&self.record.files)],
            ..Item::whole(ApprovalKind::TestsChanged, &title, Some(&excerpt(&self.record.reason, 250)))
        };
        Request { title, items: vec![item], ..Request::default() }
    }
}

/// A hunk's place and lines on one line, with as much room for what came as for what went.
fn one_hunk(lines: &[String]) -> String {
    let side = |sign: char| {
        let own: Vec<_> =
            lines[1..].iter().filter(|line| line.starts_with(sign)).map(String::as_str).collect();
        excerpt(&own.join(" "), LINE_BYTES * 2 / 5)
    };
    [excerpt(&lines[0], 60), side('-'), side('+')].map(|part| part + "  ").concat().trim_end().into()
}
