//! The keys that change the project.

use pace_core::base::text::one_line;
use pace_core::commands::Receipt;
use pace_core::commands::overview::PlanView;
use pace_core::plan::{Status, Verdict};
use pace_core::project::root::Activation;
use pace_core::{Error, Result, config};
use pace_runtime::Project;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use serde_json::Value;

use super::Leave;
use super::app::{App, Screen, Step};
use super::dialog::{Act, Dialog, edit_line};

/// A setting's value as a person would type it.
pub fn typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(typed).collect::<Vec<_>>().join(", "),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// What a key leads to.
enum Response {
    Nothing,
    Ask(Dialog),
    Did(String),
}

impl From<Receipt> for Response {
    fn from(receipt: Receipt) -> Self {
        Self::Did(receipt.message)
    }
}

impl App {
    pub(super) fn steer(&mut self, key: KeyCode) {
        let response = match (self.screen, self.plan(), key) {
            (_, _, KeyCode::Char('i')) if self.site.activation == Activation::Advice => {
                self.leave = Some(Leave::SetUp);
                return;
            }
            (Screen::Settings, _, KeyCode::Enter | KeyCode::Char(' ')) => Ok(self.ask_for_setting()),
            (Screen::Plans | Screen::Plan, Some(Ok(plan)), KeyCode::Char(key)) => self.steer_plan(plan, key),
            _ => return,
        };
        self.respond(response);
    }

    fn respond(&mut self, response: Result<Response>) {
        match response {
            Ok(Response::Nothing) => {}
            Ok(Response::Ask(dialog)) => self.dialog = Some(dialog),
            Ok(Response::Did(message)) => {
                (self.outcome, self.commands) = (Some(Ok(message)), self.commands + 1)
            }
            Err(error) => self.outcome = Some(Err(error)),
        }
    }

    fn on(&self, plan: &str) -> Project {
        self.project.clone().with_plan(plan)
    }

    fn steer_plan(&self, view: &PlanView, key: char) -> Result<Response> {
        let (plan, title) = (view.id.clone(), one_line(&view.title));
        let step = self.step().filter(|_| self.screen == Screen::Plan);
        let phase = step.and_then(Step::phase).map(|view| &view.phase);
        let about = |what: &str, id: &str, title: &str| format!("{what} {id}: {}\n\nWhy?", one_line(title));
        Ok(Response::Ask(match (key, step, phase) {
            ('u', ..) => return self.project.use_plan(&plan).map(Into::into),
            ('a', ..) => match self.on(&plan).pending_approval()? {
                request if request.items.is_empty() => {
                    return Ok(Response::Did("Nothing waits for approval.".into()));
                }
                request => Dialog::confirm("Approve?", request.to_string(), Act::Approve(request.into())),
            },
            ('c', ..) if view.closed => return Ok(Response::Did("The plan is already closed.".into())),
            ('c', ..) if view.verdict == Verdict::Complete => Dialog::confirm(
                "Close the plan?",
                format!("{title}\n\nIt is complete, and moves to the archive."),
                Act::Close { plan },
            ),
            ('c', ..) => {
                let why: String = view
                    .reasons
                    .iter()
                    .take(3)
                    .map(|reason| format!("\n  {}", one_line(&reason.message)))
                    .collect();
                let text = format!("{title}\n\nIt is not complete:{why}\n\nWhy give it up?");
                Dialog::ask("Close the plan unfinished", text, String::new(), Act::ExplainAbandon { plan })
            }
            ('b', _, Some(phase)) => {
                let act = Act::Block { plan, phase: phase.id.clone() };
                Dialog::ask("Block", about("Phase", &phase.id, &phase.title), String::new(), act)
            }
            ('s', Some(step), _) => {
                let text = match step {
                    Step::Phase(view) => about("Phase", step.id(), &view.phase.title),
                    Step::Task(_, task) => about("Task", step.id(), &task.text),
                };
                Dialog::ask("Skip", text, String::new(), Act::Skip { plan, id: step.id().into() })
            }
            ('r', _, Some(phase)) if matches!(phase.status, Status::Blocked | Status::Skipped) => {
                return self.on(&plan).start(Some(&phase.id)).map(Into::into);
            }
            ('b' | 's' | 'r', None, _) if self.screen == Screen::Plans => {
                return Err(Error::usage("no phase is selected", "Enter opens the plan."));
            }
            _ => return Ok(Response::Nothing),
        }))
    }

    fn ask_for_setting(&self) -> Response {
        self.settings.get(self.selected(Screen::Settings)).map_or(Response::Nothing, |(key, value)| {
            let text = match config::choices(key).join(", ") {
                choices if choices.is_empty() => "Its new value:".into(),
                choices => format!("One of {choices}. The arrow keys go through them."),
            };
            Response::Ask(Dialog::ask(key, text, typed(value), Act::Set { key: key.clone() }))
        })
    }

    /// Gives `key` to the dialog, which stays unless that ends it.
    pub(super) fn answer(&mut self, mut dialog: Dialog, key: KeyEvent) {
        if dialog.input.as_mut().is_some_and(|line| edit_line(line, key)) {
            self.dialog = Some(dialog);
            return;
        }
        let back = matches!(key.code, KeyCode::Up | KeyCode::Left);
        match (key.code, &mut dialog.input, &dialog.act) {
            (
                KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right,
                Some(line),
                Some(Act::Set { key }),
            ) => {
                let mut choices = config::choices(key);
                back.then(|| choices.reverse());
                let following =
                    choices.iter().skip_while(|choice| *choice != line).nth(1).or(choices.first());
                following.into_iter().for_each(|choice| line.clone_from(choice));
            }
            (KeyCode::Up | KeyCode::Char('k'), ..) => dialog.scroll = dialog.scroll.saturating_sub(1),
            (KeyCode::Down | KeyCode::Char('j'), ..) => dialog.scroll += 1,
            (KeyCode::PageUp, ..) => dialog.scroll = dialog.scroll.saturating_sub(10),
            (KeyCode::PageDown | KeyCode::Char(' '), ..) => dialog.scroll += 10,
            (KeyCode::End, ..) => dialog.scroll = dialog.text.len(),
            (KeyCode::Char('n'), None, Some(Act::Approve(request))) => {
                let (text, act) =
                    ("What should the agent change?".into(), Act::Reject { plan: request.plan.clone() });
                return self.respond(Ok(Response::Ask(Dialog::ask(
                    "Not approved",
                    text,
                    String::new(),
                    act,
                ))));
            }
            (KeyCode::Esc | KeyCode::Char('n' | 'q'), ..) | (_, _, None) => return,
            (KeyCode::Enter, Some(line), Some(act)) => match self.carry_out(act.clone(), line) {
                // What was typed stays, to be corrected.
                Err(error) => self.outcome = Some(Err(error)),
                response => return self.respond(response),
            },
            (KeyCode::Char('y'), None, Some(act)) if dialog.read_through => {
                return self.respond(self.carry_out(act.clone(), ""));
            }
            _ => {}
        }
        self.dialog = Some(dialog);
    }

    fn carry_out(&self, act: Act, line: &str) -> Result<Response> {
        Ok(match act {
            Act::Approve(request) => self.project.approve(&request)?.into(),
            Act::Reject { plan } => self.on(&plan).reject(line)?.into(),
            Act::Block { plan, phase } => self.on(&plan).block(line, Some(&phase))?.into(),
            Act::Skip { plan, id } => self.on(&plan).skip(&id, line)?.into(),
            Act::Close { plan } => self.on(&plan).close(None)?.into(),
            Act::ExplainAbandon { plan } => {
                let text =
                    format!("Plan {plan} moves to the archive, and its record says that it was abandoned.");
                Response::Ask(Dialog::confirm(
                    "Give the plan up?",
                    text,
                    Act::Abandon { plan, reason: line.into() },
                ))
            }
            Act::Abandon { plan, reason } => self.on(&plan).close(Some(&reason))?.into(),
            Act::Set { key } => {
                self.project.set(&key, line)?;
                Response::Did(format!("Set {key}."))
            }
        })
    }
}
