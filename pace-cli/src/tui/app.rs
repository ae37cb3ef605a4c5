//! What is shown, and moving about in it.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use pace_core::base::text::one_line;
use pace_core::commands::overview::{PhaseView, PlanLine, PlanView};
use pace_core::commands::roster::Holding;
use pace_core::decisions::recall::Answer;
use pace_core::plan::Task;
use pace_core::project::root::{Activation, ProjectRoot};
use pace_core::{Error, Result};
use pace_runtime::Project;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::ListState;

use super::Leave;
use super::dialog::{Dialog, edit_line};
use super::feed::{Happening, News, Want};
use crate::commands::setup::settings;

const PAGE: isize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Plans,
    Agents,
    Activity,
    Decisions,
    Settings,
    /// One plan, opened from the list.
    Plan,
    /// The offer to set pace up.
    Welcome,
}

impl Screen {
    pub const TABS: [Screen; 5] =
        [Self::Plans, Self::Agents, Self::Activity, Self::Decisions, Self::Settings];

    /// The place in [`TABS`](Self::TABS) of the tab that it is under.
    pub fn tab(self) -> usize {
        Self::TABS.iter().position(|&tab| tab == self).unwrap_or(0)
    }
}

/// A row of the list of plans.
#[derive(Clone, Copy)]
pub enum Listed<'a> {
    Plan(&'a PlanLine),
    Fix(&'a Holding),
}

/// A row of one plan.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Phase(&'a PhaseView),
    Task(Option<&'a PhaseView>, &'a Task),
}

impl<'a> Step<'a> {
    pub fn id(self) -> &'a str {
        match self {
            Step::Phase(view) => &view.phase.id,
            Step::Task(_, task) => &task.id,
        }
    }

    pub fn phase(self) -> Option<&'a PhaseView> {
        match self {
            Step::Phase(view) => Some(view),
            Step::Task(view, _) => view,
        }
    }
}

pub struct App {
    pub project: Project,
    pub site: ProjectRoot,
    pub zone: TimeZone,
    pub screen: Screen,
    pub leave: Option<Leave>,
    pub paused_until: Option<jiff::Timestamp>,
    pub dialog: Option<Dialog>,
    /// What came of the last command, until the next key.
    pub outcome: Option<Result<String>>,
    /// Why the last reading failed.
    pub trouble: Option<Error>,
    pub commands: u32,

    pub plans: Vec<PlanLine>,
    plan: Option<(String, Result<PlanView>)>,
    pub roster: Vec<Holding>,
    pub unmerged: Vec<pace_core::commands::roster::UnmergedWork>,
    pub activity: Vec<Happening>,
    pub decisions: Option<Answer>,
    pub settings: Vec<(String, serde_json::Value)>,
    /// The project's own check.
    pub check: Option<String>,

    cursors: [ListState; 7],
    /// The plan that was opened. It stays, even once it has left the list.
    opened: Option<String>,
    /// The phases whose tasks are shown or hidden against the rule that only settled ones hide them.
    toggled: BTreeSet<String>,
    pub closed_too: bool,
    pub filter: String,
    pub words: String,
    pub searching: bool,
}

impl App {
    pub fn new(project: Project) -> Result<Self> {
        let (site, plans) = (project.site(), project.list(false)?);
        let mut app = Self {
            unmerged: Vec::new(),
            screen: if site.activation == Activation::Absent { Screen::Welcome } else { Screen::Plans },
            roster: project.roster()?,
            zone: TimeZone::system(),
            cursors: [ListState::default().with_selected(Some(0)); 7],
            project,
            site,
            plans,
            leave: None,
            paused_until: None,
            dialog: None,
            outcome: None,
            trouble: None,
            commands: 0,
            plan: None,
            activity: Vec::new(),
            decisions: None,
            settings: Vec::new(),
            check: None,
            opened: None,
            toggled: BTreeSet::new(),
            closed_too: false,
            filter: String::new(),
            words: String::new(),
            searching: false,
        };
        let active = app.listed().position(|row| matches!(row, Listed::Plan(line) if line.active));
        app.cursor(Screen::Plans).select(active.or(Some(0)));
        Ok(app)
    }

    pub fn want(&self) -> Want {
        let (plan, words) = (self.plan_id().map(Into::into), self.words.clone());
        Want { screen: self.screen, plan, closed_too: self.closed_too, words, commands: self.commands }
    }

    pub fn cursor(&mut self, screen: Screen) -> &mut ListState {
        &mut self.cursors[screen as usize]
    }

    pub fn selected(&self, screen: Screen) -> usize {
        self.cursors[screen as usize].selected().unwrap_or(0)
    }

    /// The fixes, then the plans, that match the filter.
    pub fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        let filter = self.filter.to_lowercase();
        let fixes = self.roster.iter().filter(|holding| holding.plan.is_none()).map(Listed::Fix);
        fixes.chain(self.plans.iter().map(Listed::Plan)).filter(move |row| match row {
            _ if filter.is_empty() => true,
            Listed::Plan(line) => line.title.to_lowercase().contains(&filter) || line.id.contains(&filter),
            Listed::Fix(fix) => fix.title.to_lowercase().contains(&filter),
        })
    }

    pub fn listed_selection(&self) -> Option<Listed<'_>> {
        self.listed().nth(self.selected(Screen::Plans))
    }

    pub fn plan_id(&self) -> Option<&str> {
        match self.listed_selection() {
            _ if self.screen == Screen::Plan => self.opened.as_deref(),
            Some(Listed::Plan(line)) => Some(&line.id),
            _ => None,
        }
    }

    /// The selected plan, once it has been read.
    pub fn plan(&self) -> Option<&Result<PlanView>> {
        self.plan.as_ref().filter(|(id, _)| Some(id.as_str()) == self.plan_id()).map(|(_, view)| view)
    }

    pub fn steps(&self) -> Vec<Step<'_>> {
        let Some(Ok(plan)) = self.plan() else { return Vec::new() };
        let mut steps = Vec::new();
        for view in &plan.phases {
            let is_open = view.phase.status.is_settled() == self.toggled.contains(&view.phase.id);
            steps.push(Step::Phase(view));
            steps
                .extend(view.phase.tasks.iter().filter(|_| is_open).map(|task| Step::Task(Some(view), task)));
        }
        steps.extend(plan.tasks.iter().map(|task| Step::Task(None, task)));
        steps
    }

    pub fn step(&self) -> Option<Step<'_>> {
        self.steps().get(self.selected(Screen::Plan)).copied()
    }

    /// Takes in a reading. Each cursor stays on what it was on, or a key would act on something else.
    pub fn take(&mut self, news: News) {
        let name = |row: Listed| match row {
            Listed::Plan(line) => line.id.clone(),
            Listed::Fix(fix) => fix.title.clone(),
        };
        let listed = self.listed_selection().map(name);
        let step = self.step().map(|step| [Some(step), step.phase().map(Step::Phase)]);
        let step: Vec<_> = step.into_iter().flatten().flatten().map(|step| step.id().to_owned()).collect();
        match news {
            News::Plans(plans) => self.plans = plans,
            News::Plan(id, view) => self.plan = Some((id, *view)),
            News::Unmerged(unmerged) => self.unmerged = unmerged,
            News::Roster(roster) => self.roster = roster,
            News::Activity(activity) => {
                // At the top the cursor follows the newest event, and anywhere else it keeps to its own.
                let place = Some(self.selected(Screen::Activity)).filter(|&place| place > 0);
                let old = place.and_then(|place| self.activity.get(place));
                let place = activity
                    .iter()
                    .position(|new| old.is_some_and(|old| (old.at, &old.text) == (new.at, &new.text)));
                self.cursor(Screen::Activity).select(place.or(Some(0)));
                self.activity = activity;
            }
            News::Decisions(answer) => self.decisions = Some(answer),
            News::Settings(config) => {
                self.settings = settings(&config).filter(|(key, _)| key != "version").collect();
                self.check = config.check().map(Into::into);
            }
            News::PausedUntil(until) => self.paused_until = until,
            News::End(trouble) => (self.trouble, self.site) = (trouble, self.project.site()),
        }
        let place = listed.and_then(|wanted| self.listed().position(|row| name(row) == wanted));
        place.into_iter().for_each(|place| self.cursor(Screen::Plans).select(Some(place)));
        let place = step.iter().find_map(|id| self.steps().iter().position(|step| step.id() == id));
        place.into_iter().for_each(|place| self.cursor(Screen::Plan).select(Some(place)));
    }

    pub fn paste(&mut self, text: &str) {
        let field = match &mut self.dialog {
            Some(dialog) => dialog.input.as_mut(),
            None => self.search_field(),
        };
        field.into_iter().for_each(|field| field.push_str(&one_line(text)));
    }

    fn search_field(&mut self) -> Option<&mut String> {
        self.searching.then_some(if self.screen == Screen::Decisions {
            &mut self.words
        } else {
            &mut self.filter
        })
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.outcome = None;
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        if has_control && key.code == KeyCode::Char('c') {
            self.leave = Some(Leave::Quit);
        } else if let Some(dialog) = self.dialog.take() {
            self.answer(dialog, key);
        } else if self.search_field().is_some_and(|field| edit_line(field, key)) {
            self.go(isize::MIN);
        } else if self.searching && key.code == KeyCode::Enter {
            self.searching = false;
        } else if !has_control {
            self.navigate(key.code);
        }
    }

    fn navigate(&mut self, key: KeyCode) {
        let tabs = Screen::TABS.len();
        match (key, self.screen) {
            (KeyCode::Char('q'), _) | (KeyCode::Char('n') | KeyCode::Esc, Screen::Welcome) => {
                self.leave = Some(Leave::Quit)
            }
            (KeyCode::Char('y'), Screen::Welcome) => self.leave = Some(Leave::SetUp),
            (_, Screen::Welcome) => {}
            (KeyCode::Char('?'), _) => self.dialog = Some(Dialog::help()),
            (KeyCode::Char(digit @ '1'..='5'), _) => self.show(Screen::TABS[digit as usize - '1' as usize]),
            (KeyCode::Tab, screen) => self.show(Screen::TABS[(screen.tab() + 1) % tabs]),
            (KeyCode::BackTab, screen) => self.show(Screen::TABS[(screen.tab() + tabs - 1) % tabs]),
            (KeyCode::Up | KeyCode::Char('k'), _) => self.go(-1),
            (KeyCode::Down | KeyCode::Char('j'), _) => self.go(1),
            (KeyCode::PageUp | KeyCode::Char('['), _) => self.go(-PAGE),
            (KeyCode::PageDown | KeyCode::Char(']'), _) => self.go(PAGE),
            (KeyCode::Home | KeyCode::Char('g'), _) => self.go(isize::MIN),
            (KeyCode::End | KeyCode::Char('G'), _) => self.go(isize::MAX),
            (KeyCode::Char('/'), Screen::Plans | Screen::Decisions) => self.searching = true,
            (KeyCode::Esc, Screen::Plans) => (self.filter, self.searching) = Default::default(),
            (KeyCode::Esc, Screen::Decisions) if self.searching || !self.words.is_empty() => {
                (self.words, self.searching) = Default::default();
            }
            (KeyCode::Esc, _) | (KeyCode::Left, Screen::Plan) => self.show(Screen::Plans),
            (KeyCode::Char('.'), Screen::Plans) => self.closed_too = !self.closed_too,
            (KeyCode::Enter | KeyCode::Right, Screen::Plans) => self.open(self.plan_id().map(Into::into)),
            (KeyCode::Enter, Screen::Agents) => {
                self.open(
                    self.roster.get(self.selected(Screen::Agents)).and_then(|holding| holding.plan.clone()),
                );
            }
            (KeyCode::Enter | KeyCode::Char(' '), Screen::Plan) => self.fold(),
            (key, _) => self.steer(key),
        }
    }

    pub fn show(&mut self, screen: Screen) {
        (self.screen, self.searching) = (screen, false);
    }

    fn open(&mut self, plan: Option<String>) {
        if plan.is_some() {
            (self.opened, self.toggled) = (plan, BTreeSet::new());
            self.show(Screen::Plan);
            let is_open = |step: &Step| step.phase().is_some_and(|view| !view.phase.status.is_settled());
            let first = self.steps().iter().position(is_open);
            *self.cursor(Screen::Plan) = ListState::default().with_selected(first.or(Some(0)));
        }
    }

    fn fold(&mut self) {
        let Some(id) = self.step().and_then(Step::phase).map(|view| view.phase.id.clone()) else { return };
        let place = self.steps().iter().position(|step| step.id() == id);
        self.cursor(Screen::Plan).select(place);
        if !self.toggled.remove(&id) {
            self.toggled.insert(id);
        }
    }

    fn go(&mut self, by: isize) {
        let rows = match self.screen {
            Screen::Plans => self.listed().count(),
            Screen::Plan => self.steps().len(),
            Screen::Agents => self.roster.len(),
            Screen::Activity => self.activity.len(),
            Screen::Decisions => self.decisions.as_ref().map_or(0, |answer| answer.decisions.len()),
            Screen::Settings => self.settings.len(),
            Screen::Welcome => 0,
        };
        let place = self.selected(self.screen).saturating_add_signed(by).min(rows.saturating_sub(1));
        self.cursor(self.screen).select(Some(place));
    }
}
