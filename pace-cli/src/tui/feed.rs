//! Reading the project again and again, away from the keyboard. Evidence goes stale with any file of the tree,
//! so there is no short list of files to watch.

use std::collections::BTreeSet;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use pace_core::commands::overview::{PlanLine, PlanView};
use pace_core::commands::roster::Holding;
use pace_core::config::Config;
use pace_core::decisions::recall::Answer;
use pace_core::records::ledger::{self, Record};
use pace_core::records::log::{LogEntry, LogKind};
use pace_core::records::proof::Proof;
use pace_core::{Error, Result};
use pace_runtime::Project;

use super::app::Screen;
use super::view::style::Tone;

const PAUSE: Duration = Duration::from_millis(400);
/// The pause grows with the project, so that reading takes at most a tenth of the time.
const REST: u32 = 9;
const MOST_EVENTS: usize = 200;
const MOST_DECISIONS: usize = 200;

/// What is on the screen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Want {
    pub screen: Screen,
    pub plan: Option<String>,
    pub closed_too: bool,
    pub words: String,
    /// How many commands the person has given, so that each is followed by a reading.
    pub commands: u32,
}

/// One part of the project, as just read.
pub enum News {
    Plans(Vec<PlanLine>),
    Plan(String, Box<Result<PlanView>>),
    Roster(Vec<Holding>),
    Unmerged(Vec<pace_core::commands::roster::UnmergedWork>),
    Activity(Vec<Happening>),
    Decisions(Answer),
    Settings(Box<Config>),
    PausedUntil(Option<Timestamp>),
    /// How the whole reading ended.
    End(Option<Error>),
}

/// An event of a ledger or of the log.
pub struct Happening {
    pub at: Timestamp,
    pub who: String,
    pub kind: String,
    pub tone: Tone,
    pub text: String,
}

impl From<Record> for Happening {
    fn from(Record { ts, entry, by, .. }: Record) -> Self {
        let (kind, tone) = match (&entry.proof, entry.event.as_str()) {
            (Some(Proof::Evidence(run)), _) => ("check", if run.passed() { Tone::Good } else { Tone::Bad }),
            (Some(Proof::Approval(_)), _) => ("approved", Tone::Accent),
            (Some(Proof::Unchecked { .. }), _) => ("no check", Tone::Busy),
            (_, ledger::PHASE_COMPLETE) => ("done", Tone::Good),
            (_, ledger::PHASE_START) => ("started", Tone::Busy),
            (_, ledger::PHASE_BLOCKED) => ("blocked", Tone::Bad),
            (_, "error") => ("error", Tone::Bad),
            (_, other) => (other.trim_start_matches("phase_").trim_start_matches("plan_"), Tone::Quiet),
        };
        let who = match entry.proof {
            Some(Proof::Approval(approval)) => approval.who.unwrap_or_default(),
            _ => by.unwrap_or(entry.agent),
        };
        Self { at: ts, kind: kind.replace('_', " "), tone, who, text: entry.summary }
    }
}

impl From<LogEntry> for Happening {
    fn from(entry: LogEntry) -> Self {
        let tone = match entry.kind {
            LogKind::Refused | LogKind::LetGo | LogKind::Failed | LogKind::Error => Tone::Bad,
            LogKind::Held | LogKind::Warned => Tone::Busy,
            _ => Tone::Quiet,
        };
        let rule = entry.rule.map(|rule| format!("{rule}: ")).unwrap_or_default();
        Self {
            at: entry.ts,
            who: entry.agent.unwrap_or_default(),
            kind: crate::output::word(entry.kind),
            tone,
            text: rule + &entry.message,
        }
    }
}

pub struct Feed {
    asked: Want,
    wants: Sender<Want>,
    news: Receiver<News>,
}

impl Feed {
    pub fn start(project: Project, first: Want) -> io::Result<Self> {
        let ((wants, wanted), (tell, news)) = (mpsc::channel(), mpsc::channel());
        let mut want = first.clone();
        std::thread::Builder::new().spawn(move || {
            loop {
                let began = Instant::now();
                // Nobody listens once the person has left, and the wait below then ends the thread.
                let tell = |news| drop(tell.send(news));
                tell(News::End(read(&project, &want, tell).err()));
                match wanted.recv_timeout(PAUSE.max(began.elapsed() * REST)) {
                    Ok(next) => want = wanted.try_iter().last().unwrap_or(next),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        })?;
        Ok(Self { asked: first, wants, news })
    }

    /// Has `want` read at once, if it is new.
    pub fn ask(&mut self, want: Want) {
        if want != self.asked {
            self.asked = want.clone();
            // If the reader has gone, `next` says so.
            let _ = self.wants.send(want);
        }
    }

    pub fn next(&self) -> io::Result<Option<News>> {
        match self.news.try_recv() {
            Err(TryRecvError::Disconnected) => Err(io::Error::other("reading the project failed")),
            news => Ok(news.ok()),
        }
    }
}

fn read(project: &Project, want: &Want, tell: impl Fn(News)) -> Result<()> {
    let roster = project.roster()?;
    let mut plans: BTreeSet<_> = want.plan.iter().cloned().collect();
    if want.screen == Screen::Activity {
        plans.extend(roster.iter().filter_map(|holding| holding.plan.clone()));
    }
    tell(News::Roster(roster));
    tell(News::Unmerged(project.unmerged()?));
    tell(News::Settings(Box::new(project.settings()?)));
    tell(News::PausedUntil(project.paused_until()?));
    match want.screen {
        Screen::Plans | Screen::Plan => {
            if let Some(id) = &want.plan {
                let view = project.clone().with_plan(id).status().map(|overview| overview.plan);
                view.transpose().into_iter().for_each(|view| tell(News::Plan(id.clone(), Box::new(view))));
            }
            tell(News::Activity(activity(project, plans)?));
            tell(News::Plans(project.list(want.closed_too)?));
        }
        Screen::Activity => tell(News::Activity(activity(project, plans)?)),
        Screen::Decisions => tell(News::Decisions(project.why(&want.words, Some(MOST_DECISIONS))?)),
        Screen::Agents | Screen::Settings | Screen::Welcome => {}
    }
    Ok(())
}

/// The log and the ledgers of `plans`, newest first.
fn activity(project: &Project, plans: BTreeSet<String>) -> Result<Vec<Happening>> {
    // A claim may be on a plan that only another worktree has.
    let ledgers = plans.into_iter().filter_map(|id| project.clone().with_plan(id).ledger(MOST_EVENTS).ok());
    // A stop that was let go is in both.
    let logged = project.local_log(MOST_EVENTS)?.into_iter().filter(|entry| entry.kind != LogKind::LetGo);
    let mut all: Vec<Happening> = ledgers.flatten().map(Into::into).chain(logged.map(Into::into)).collect();
    all.sort_by_key(|happening| happening.at.as_second());
    all.reverse();
    Ok(all)
}
