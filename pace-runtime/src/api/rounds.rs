//! Running a headless agent again and again, until the plan is complete or it is no use going on.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use pace_core::base::text::{digest, excerpt};
use pace_core::commands::rounds::{self, Halt, Stall, Used};
use pace_core::plan::{Phase, Verdict};
use pace_core::verdict::Judgement;
use pace_core::{Error, ErrorKind, Result};
use serde::Serialize;

use super::parallel::Keeper;
use crate::Project;
use crate::project::PATIENCE;
use crate::store::local::{self, Local};
use crate::sys::files::failed;
use crate::sys::process::{self, Ending, Watcher};

/// The argument that stands for the prompt. Without one, the prompt goes to standard input.
const PLACEHOLDER: &str = "{prompt}";
/// How often it asks again while another agent has the phase that it needs.
const RETRY: Duration = Duration::from_millis(500);

/// What to run, and for how long.
#[derive(Debug, Clone)]
pub struct LoopOptions {
    /// The agent's program and its arguments. No shell reads them.
    pub command: Vec<OsString>,
    /// The most rounds.
    pub rounds: u32,
    /// The most rounds in a row with no progress.
    pub stall: u32,
    /// The longest time, for all rounds together.
    pub time: Duration,
}

/// How a loop went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LoopSummary {
    /// Why it ended.
    pub halt: Halt,
    /// The same in words.
    pub message: String,
    /// How many rounds it ran.
    pub rounds: u32,
    /// In how many of them no hook called pace, so that no edit was gated and no stop held.
    pub unguarded_rounds: u32,
    /// How long it took.
    pub seconds: u64,
    /// The plan's verdict at the end.
    pub judgement: Judgement,
    /// What to do next.
    pub next: String,
}

/// Follows a loop, as well as its agent and checks.
pub trait LoopWatcher: Watcher {
    /// Round `number` is about to start, on `phase` or else on repairs.
    fn round(&mut self, number: u32, phase: Option<&Phase>, judgement: &Judgement);
    /// Another agent has the phase that must come first.
    fn waiting(&mut self, why: &str);
    /// No hook called pace in the round that has just ended.
    fn unguarded(&mut self) {}
}

impl Project {
    /// Runs the agent on one phase after another, each time afresh and with its stop gated.
    pub fn run_loop(&self, options: &LoopOptions, watcher: &mut dyn LoopWatcher) -> Result<LoopSummary> {
        let embeds = |word: &OsString| word != PLACEHOLDER && word.to_string_lossy().contains(PLACEHOLDER);
        if options.command.iter().any(embeds) {
            let hint = "Give it as an argument of its own, or leave it out and read standard input.";
            return Err(Error::usage(format!("{PLACEHOLDER} is part of a longer argument"), hint));
        }
        let name = self.caller.agent.clone().unwrap_or_else(|| "loop".into());
        let plan = self.read(|txn| Ok(txn.required_plan()?.location.id.clone()))?;
        let project = self.clone().with_plan(plan).with_agent(&name)?;
        let _alone = project.sole_loop(&name)?;
        let mut run = Loop {
            project: &project,
            options,
            watcher,
            began: Instant::now(),
            rounds: 0,
            unguarded_rounds: 0,
        };
        let ended = run.go();
        let released = project.release();
        let (halt, message) = ended?;
        released?;
        let next = halt.next_step(|| project.status())?;
        let (rounds, unguarded_rounds, seconds) =
            (run.rounds, run.unguarded_rounds, run.began.elapsed().as_secs());
        Ok(LoopSummary {
            halt,
            message,
            rounds,
            unguarded_rounds,
            seconds,
            judgement: project.judgement()?,
            next,
        })
    }

    /// Two loops under one name would both be given its phase.
    fn sole_loop(&self, name: &str) -> Result<File> {
        let path = Local::exclusive(&self.existing()?.project, PATIENCE)?
            .dir
            .join(format!("loop-{}.lock", digest([name])));
        let file = File::options().append(true).create(true).open(&path).map_err(failed("write", &path))?;
        let taken =
            |_| Error::refused(format!("a loop named {name} is running"), "Name this one with --agent.");
        file.try_lock().map_err(taken).map(|()| file)
    }

    fn judgement(&self) -> Result<Judgement> {
        self.check_complete(&Default::default(), &mut ())
    }
}

struct Loop<'a> {
    project: &'a Project,
    options: &'a LoopOptions,
    watcher: &'a mut dyn LoopWatcher,
    began: Instant,
    rounds: u32,
    unguarded_rounds: u32,
}

impl Loop<'_> {
    fn go(&mut self) -> Result<(Halt, String)> {
        let (project, mut stall, mut awaited) = (self.project, Stall::default(), String::new());
        let mut idle_rounds = stall.after(project.read(|txn| rounds::progress(txn))?);
        loop {
            let queue = project.next()?;
            let is_settled = queue.ready.is_empty() && queue.waiting.is_empty();
            if is_settled && !self.watcher.cancelled() {
                let verified = project.verify(self.watcher);
                verified.map(drop).or_else(|error| self.watcher.cancelled().then_some(()).ok_or(error))?;
            }
            let judgement = project.judgement()?;
            let used = Used { rounds: self.rounds, idle_rounds, time: self.began.elapsed() };
            let most = Used {
                rounds: self.options.rounds,
                idle_rounds: self.options.stall,
                time: self.options.time,
            };
            let (overview, is_cancelled) = (project.status()?, self.watcher.cancelled());
            if let Some(halt) =
                rounds::reason_to_halt(&overview, &queue, judgement.verdict, (used, most), is_cancelled)
            {
                return Ok(halt);
            }
            let phase = project.claim(None)?.claimed;
            if phase.is_none() && !is_settled {
                let held = rounds::worth_waiting_for(&queue);
                let why =
                    held.map(|held| format!("phase {} is {}", held.id, held.detail)).unwrap_or_default();
                if !why.is_empty() && std::mem::replace(&mut awaited, why) != awaited {
                    self.watcher.waiting(&awaited);
                }
                std::thread::sleep(RETRY);
                continue;
            }
            self.rounds += 1;
            self.watcher.round(self.rounds, phase.as_ref(), &judgement);
            let prompt = project.read(|txn| rounds::prompt(txn, phase.as_ref().map(|phase| &*phase.id)))?;
            let heard = self.last_hook();
            let ending = self.run_agent(&prompt)?;
            if self.last_hook() == heard {
                self.unguarded_rounds += 1;
                self.watcher.unguarded();
            }
            match ending {
                // The next turn of the loop finds out why it was ended, unless it got to the end after all.
                Ending::Exited(0) | Ending::TimedOut | Ending::Cancelled => {}
                _ if project.judgement()?.verdict == Verdict::Complete => {}
                ending => return Ok((Halt::AgentFailed, format!("The agent {ending}."))),
            }
            idle_rounds = stall.after(project.read(|txn| rounds::progress(txn))?);
        }
    }

    /// When a hook last called pace for this loop's agent.
    fn last_hook(&self) -> Option<SystemTime> {
        let file = local::agent_heard_file(&self.project.site(), self.project.caller.agent.as_deref()?);
        file.metadata().ok()?.modified().ok()
    }

    fn run_agent(&mut self, prompt: &str) -> Result<Ending> {
        let no_command = || Error::usage("there is no agent to run", "Give one: `pace loop -- claude -p`.");
        let (program, arguments) = self.options.command.split_first().ok_or_else(no_command)?;
        let caller = &self.project.caller;
        let mut agent = Command::new(program);
        agent.args(
            arguments
                .iter()
                .map(|word| if word == PLACEHOLDER { prompt.trim_end().as_ref() } else { word.as_os_str() }),
        );
        agent.current_dir(self.project.dir()).env("PACE_GATED", "1");
        agent.envs(
            caller
                .plan
                .iter()
                .map(|id| ("PLAN_ID", id))
                .chain(caller.agent.iter().map(|name| ("PACE_AGENT", name))),
        );
        let limit = self.options.time.saturating_sub(self.began.elapsed());
        let mut keeper = Keeper::new(self.project, self.watcher);
        let run = || -> io::Result<_> {
            // The prompt is far smaller than a pipe's buffer, so this does not wait for a reader.
            let (input, mut writer) = io::pipe()?;
            if !arguments.iter().any(|word| word == PLACEHOLDER) {
                writer.write_all(prompt.as_bytes())?;
            }
            drop(writer);
            agent.stdin(input);
            process::supervise(agent, limit, None, &mut keeper)
        };
        run().map(|run| run.ending).map_err(|cause| {
            let cause = format!("cannot run {}: {cause}", excerpt(&program.to_string_lossy(), 200));
            Error::new(ErrorKind::Io, cause, "Give the agent's command after `--`, and put it on PATH.")
        })
    }
}
