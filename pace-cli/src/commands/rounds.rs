//! `pace loop`: its arguments, its progress and its summary.

use std::ffi::OsString;
use std::io::{Stderr, Write};

use anstream::StripStream;
use jiff::SignedDuration;
use pace_core::Result;
use pace_core::base::text::{counted, excerpt};
use pace_core::commands::rounds::{Halt, TICK};
use pace_core::plan::Phase;
use pace_core::verdict::Judgement;
use pace_runtime::{LoopOptions, LoopSummary, LoopWatcher, Project, Watcher};

use super::verdict;
use crate::output::{BOLD, BUSY, DIM, Exit, GOOD, Out, next, paint, remark};
use crate::watch::Console;

const HELP: &str =
    "The prompt goes to the agent's standard input, or in place of an argument that is exactly {prompt}.

Exit codes: 0 complete, 2 error, 3 no phases, 4 stalled, 5 nothing is ready, 6 out of rounds,
7 out of time, 8 the agent failed, 130 interrupted.

Example:
  pace loop --time 2h -- claude -p --permission-mode acceptEdits --allowedTools Bash";

#[derive(Debug, clap::Args)]
#[command(after_help = HELP)]
pub struct Loop {
    /// The most rounds
    #[arg(long, value_name = "N", default_value_t = 50)]
    rounds: u32,
    /// The most rounds in a row that change neither the plan nor the tree
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    stall: u32,
    /// The longest time for all rounds together, such as 90m
    #[arg(long, value_name = "TIME", default_value = "8h", value_parser = crate::args::duration)]
    time: SignedDuration,
    /// Print the prompt for a host's own loop, and run nothing
    #[arg(long, conflicts_with = "command")]
    tick: bool,
    /// The agent's headless command
    #[arg(last = true, required_unless_present = "tick")]
    command: Vec<OsString>,
}

pub fn run(Loop { rounds, stall, time, tick, command }: Loop, project: &Project, out: Out) -> Result<Exit> {
    if tick {
        return Ok(out.show(TICK, ToString::to_string));
    }
    let mut console = Console::logging(project);
    console.catch_signals();
    let mut progress = Progress { console, plain: StripStream::new(std::io::stderr()), rounds };
    let options = LoopOptions { command, rounds, stall, time: time.try_into().unwrap_or_default() };
    let summary = project.run_loop(&options, &mut progress)?;
    out.show(&summary, text);
    Ok(match summary.halt {
        Halt::Complete => Exit::Success,
        Halt::NoPhases => Exit::NoPhases,
        Halt::Stalled => Exit::Stalled,
        Halt::NothingReady => Exit::NothingReady,
        Halt::RoundLimit => Exit::RoundLimit,
        Halt::TimeLimit => Exit::TimeLimit,
        Halt::AgentFailed => Exit::AgentFailed,
        Halt::Interrupted => Exit::Interrupted,
    })
}

fn text(summary: &LoopSummary) -> String {
    let message = paint(if summary.halt == Halt::Complete { GOOD } else { BUSY }, &summary.message);
    let (rounds, time) =
        (counted(summary.rounds as usize, "round"), SignedDuration::from_secs(summary.seconds as i64));
    let unguarded = match summary.unguarded_rounds {
        0 => String::new(),
        count => format!(", {count} of them unguarded"),
    };
    format!(
        "{message} It ran {rounds} in {time:#}{unguarded}.\n{}\n{}",
        verdict::text(&summary.judgement),
        next(&summary.next)
    )
}

struct Progress {
    console: Console,
    /// An agent repeats what it reads, escape sequences too.
    plain: StripStream<Stderr>,
    rounds: u32,
}

impl Watcher for Progress {
    fn started(&mut self, command: &str) {
        self.console.started(command);
    }

    fn output(&mut self, bytes: &[u8]) {
        let _ = self.plain.write_all(bytes);
    }

    fn note(&mut self, text: &str) {
        self.console.note(text);
    }

    fn cancelled(&mut self) -> bool {
        self.console.cancelled()
    }
}

impl LoopWatcher for Progress {
    fn round(&mut self, number: u32, phase: Option<&Phase>, judgement: &Judgement) {
        let subject = phase
            .map_or("repairs".into(), |phase| format!("phase {} {}", phase.id, excerpt(&phase.title, 200)));
        let count = paint(DIM, format!("({}/{} phases complete)", judgement.complete, judgement.total));
        remark(&format!(
            "{} {subject} {count}",
            paint(BOLD, format!("Round {number} of at most {}:", self.rounds))
        ));
    }

    fn unguarded(&mut self) {
        remark(&paint(BUSY, "That round ran unguarded: no hook called pace. `pace doctor` shows why."));
    }

    fn waiting(&mut self, why: &str) {
        remark(&paint(DIM, format!("Waiting: {why}.")));
    }
}
