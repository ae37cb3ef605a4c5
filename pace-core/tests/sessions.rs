//! Rules, leases and races between sessions, in a project that lives in memory.

use pace_core::commands::{self, NewPlan};
use pace_core::event::{Change, EventKind, FileWrite, Outcome, Ruling, StopCause, Syntax, Tool, ToolResult};
use pace_core::plan::NewPhase;
use pace_core::records::proof::Channel;

use crate::memory::Memory;

struct Agent<'a> {
    project: &'a Memory,
    session: &'a str,
}

fn refusing_rule(outcome: Outcome) -> Option<String> {
    match outcome.ruling {
        Ruling::Deny { rule, .. } => Some(rule),
        _ => None,
    }
}

impl<'a> Agent<'a> {
    fn new(project: &'a Memory, session: &'a str) -> Self {
        project.hear(session, EventKind::SessionStarted { source: pace_core::event::Start::Fresh });
        project.hear(session, EventKind::Prompt { text: "Hello.".into(), automatic: false });
        Self { project, session }
    }

    /// Calls `tool`, which `act` carries out unless a rule refuses. Gives that rule.
    fn call(&self, tool: Tool, act: impl FnOnce()) -> Option<String> {
        let before = EventKind::BeforeTool { tool: tool.clone(), call: None };
        refusing_rule(self.project.hear(self.session, before)).or_else(|| {
            act();
            let after = EventKind::AfterTool { tool, call: None, result: ToolResult::Succeeded };
            refusing_rule(self.project.hear(self.session, after))
        })
    }

    fn write(&self, path: &str, text: &str) -> Option<String> {
        let change = Change::Replace { content: Some(text.into()) };
        let files = vec![FileWrite { path: self.project.path(path), change }];
        self.call(Tool::Write { files }, || self.project.save(path, text))
    }

    fn script(&self, act: impl FnOnce()) {
        let tool = Tool::Shell { command: "python3 generate.py".into(), dir: None, syntax: Syntax::Auto };
        assert_eq!(self.call(tool, act), None);
    }

    fn stop(&self) -> Option<String> {
        let stop = EventKind::Stop { cause: StopCause::Finished, repeated: false, tasks: Vec::new() };
        refusing_rule(self.project.hear(self.session, stop))
    }

    fn fix(&self) {
        self.project.decide(self.session, |txn| commands::fix(txn, "Small")).unwrap();
    }

    /// The files in the net change of the work in hand.
    fn change(&self) -> Vec<String> {
        let change =
            self.project.decide(self.session, |txn| txn.look().map(|()| txn.change_of(&txn.owner())));
        change.unwrap().into_iter().map(|file| file.path.into()).collect()
    }

    /// The phase that `pace next --claim` gives.
    fn claim(&self) -> Option<String> {
        self.project
            .decide(self.session, |txn| commands::claim(txn, None))
            .ok()?
            .claimed
            .map(|phase| phase.id)
    }
}

fn project() -> Memory {
    Memory::new("verify = 'true'")
}

/// A project with an approved plan of one phase.
fn planned() -> Memory {
    let project = project();
    let phases = vec![NewPhase { title: "One".into(), ..NewPhase::default() }];
    let plan = NewPlan { title: "Feature".into(), phases, ..NewPlan::default() };
    project.decide("planner", |txn| commands::create(txn, &plan)).unwrap();
    project
        .decide("planner", |txn| commands::grant(txn, &txn.request_to_approve(None)?, Channel::Harness))
        .unwrap();
    project
}

#[test]
fn a_claim_lasts_half_an_hour_from_its_holders_last_event() {
    let project = planned();
    let (first, second) = (Agent::new(&project, "first"), Agent::new(&project, "second"));
    assert_eq!(first.claim().as_deref(), Some("1"));
    for _ in 0..3 {
        project.wait(29 * 60);
        assert_eq!(second.claim(), None);
        first.call(Tool::Read, || ());
    }
    project.wait(31 * 60);
    assert_eq!(second.claim().as_deref(), Some("1"));
}

#[test]
fn one_sessions_fix_opens_nothing_for_another() {
    let project = project();
    let (first, second) = (Agent::new(&project, "first"), Agent::new(&project, "second"));
    first.fix();
    assert_eq!(first.write("a.c", "1"), None);
    assert_eq!(second.write("b.c", "1").as_deref(), Some("no-active-work"));
}

#[test]
fn two_sessions_and_a_person_each_keep_their_own_change() {
    let project = project();
    let (first, second) = (Agent::new(&project, "first"), Agent::new(&project, "second"));
    first.fix();
    second.fix();
    first.script(|| project.save("first.c", "1"));
    project.save("person.c", "1");
    second.script(|| project.save("second.c", "1"));
    // The second session edits a file by name while a script of the first is running.
    first.script(|| assert_eq!(second.write("named.c", "1"), None));
    assert_eq!(first.change(), ["first.c"]);
    assert_eq!(second.change(), ["named.c", "second.c"]);
}

#[test]
fn a_file_that_is_put_back_is_no_change() {
    let project = project();
    project.save("a.c", "old");
    let agent = Agent::new(&project, "a");
    agent.fix();
    agent.write("a.c", "new");
    assert_eq!(agent.stop().as_deref(), Some("unverified"));
    agent.script(|| project.save("a.c", "old"));
    assert_eq!(agent.stop(), None);
}

#[test]
fn a_fix_spends_lines_on_source_and_none_on_tests_or_prose() {
    let project = project();
    let (agent, lines) = (Agent::new(&project, "a"), |count: usize| "line\n".repeat(count));
    agent.fix();
    for path in ["tests/test_a.py", "README.md", "Cargo.lock"] {
        assert_eq!(agent.write(path, &lines(500)), None);
    }
    assert_eq!(agent.write("a.py", &lines(150)), None);
    assert_eq!(agent.write("a.py", &lines(151)).as_deref(), Some("fix-too-large"));
}

#[test]
fn the_tree_is_walked_for_a_baseline_and_at_a_stop_and_never_for_reading() {
    let project = project();
    let agent = Agent::new(&project, "a");
    agent.call(Tool::Read, || ());
    agent.call(Tool::Shell { command: "grep -r a . | wc".into(), dir: None, syntax: Syntax::Auto }, || ());
    assert_eq!((agent.stop(), project.looks.get()), (None, 0));
    agent.fix();
    for round in 0..20 {
        agent.script(|| project.save("a.c", &round.to_string()));
        agent.write("b.c", &round.to_string());
    }
    assert_eq!((agent.stop().as_deref(), project.looks.get()), (Some("unverified"), 2));
}

#[test]
fn a_server_left_running_does_not_answer_for_a_persons_later_edits() {
    let project = project();
    let agent = Agent::new(&project, "a");
    agent.fix();
    agent.call(Tool::Shell { command: "python3 serve.py &".into(), dir: None, syntax: Syntax::Auto }, || ());
    project.save("written-at-start.c", "1");
    project.wait(60);
    project.save("person.c", "1");
    assert_eq!(agent.change(), ["written-at-start.c"]);
}
