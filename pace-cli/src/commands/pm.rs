//! pm's names for commands, with the first line that its scripts read.

use clap::Subcommand;
use pace_core::Result;
use pace_core::commands::{NewPlan, Receipt};
use pace_core::plan::{NewPhase, Template};
use pace_runtime::Project;

use crate::output::{Exit, Out, worded};

/// The id that `add-issue` prints. A fix has none of its own.
const FIX: &str = "fix";

#[derive(Debug, Subcommand)]
#[expect(clippy::enum_variant_names, reason = "the names are pm's")]
pub enum Command {
    /// pm's name for `fix`
    #[command(hide = true)]
    AddIssue {
        /// What it is for
        title: String,
        #[command(flatten)]
        details: Details,
        /// Accepted, and not kept
        #[arg(long = "type", value_name = "TYPE")]
        _kind: Option<String>,
    },
    /// pm's name for `new`; the plan has no phases yet
    #[command(hide = true)]
    AddFeature {
        /// What the plan is called
        title: String,
        /// Its goal
        #[arg(long)]
        description: Option<String>,
        /// Accepted, and not kept
        #[arg(long = "fix")]
        _fix: bool,
    },
    /// pm's name for `add`
    #[command(hide = true)]
    AddPhase {
        /// The plan's id
        feature: String,
        /// The phase's title
        title: String,
    },
    /// pm's name for `add --to`
    #[command(
        hide = true,
        override_usage = "pace add-task FEATURE PHASE TITLE\n       pace add-task TITLE [--feature ID]"
    )]
    AddTask {
        /// The plan's id, the phase and the task; or the task alone, for the plan's last phase
        #[arg(required = true, num_args = 1..=3)]
        words: Vec<String>,
        /// The plan's id
        #[arg(long, value_name = "ID")]
        feature: Option<String>,
        #[command(flatten)]
        details: Details,
        /// The files that it concerns, which go into its text
        #[arg(long, value_name = "FILE,…")]
        files: Option<String>,
    },
}

#[derive(Debug, clap::Args)]
pub struct Details {
    /// More about it, which goes after the title
    #[arg(long)]
    description: Option<String>,
    /// Accepted, and not kept: work is done in the plan's order
    #[arg(long = "priority", value_name = "PRIORITY")]
    _priority: Option<String>,
}

impl Details {
    fn after(&self, title: &str) -> String {
        self.description.as_ref().map_or(title.into(), |description| format!("{title}: {description}"))
    }
}

/// An id without the word that pm prints before it.
pub fn plain(id: &str) -> &str {
    ["feature:", "phase:", "task:", "issue:"].iter().find_map(|kind| id.strip_prefix(kind)).unwrap_or(id)
}

/// The phase or task that an id for `start` or `done` names; `None` for the work in hand.
pub fn target(id: Option<String>) -> Option<String> {
    id.map(|id| plain(&id).to_owned()).filter(|id| id != FIX)
}

pub fn run(command: Command, project: &Project, out: Out) -> Result<Exit> {
    let on = |feature: &str| project.clone().with_plan(plain(feature));
    let (kind, receipt) = match command {
        Command::AddIssue { title, details, .. } => ("issue", project.fix(&details.after(&title))?),
        Command::AddFeature { title, description, .. } => {
            let plan = NewPlan { title, goal: description, template: Template::Empty, ..NewPlan::default() };
            ("feature", project.new_plan(&plan)?)
        }
        Command::AddPhase { feature, title } => {
            ("phase", on(&feature).add_phase(&NewPhase { title, ..NewPhase::default() })?)
        }
        Command::AddTask { mut words, feature, details, files } => {
            let title = details.after(&words.pop().unwrap_or_default());
            let text = files.map_or(title.clone(), |files| format!("{title} ({files})"));
            let phase = if words.len() == 2 || feature.is_some() { words.pop() } else { None };
            let project = words.pop().or(feature).map_or_else(|| project.clone(), |feature| on(&feature));
            let phase = phase.map_or_else(|| last_phase(&project), |phase| Ok(plain(&phase).into()))?;
            ("task", project.add_task(&phase, &text)?)
        }
    };
    Ok(out.show(&receipt, |receipt: &Receipt| {
        let id = if kind == "feature" { &receipt.plan } else { &receipt.id };
        format!("{kind}:{}\n{}", id.as_deref().unwrap_or(FIX), worded(receipt))
    }))
}

/// The plan's last phase, which is added if it has none.
fn last_phase(project: &Project) -> Result<String> {
    match project.status()?.plan.and_then(|mut plan| plan.phases.pop()) {
        Some(view) => Ok(view.phase.id),
        None => Ok(project
            .add_phase(&NewPhase { title: "Implementation".into(), ..NewPhase::default() })?
            .id
            .unwrap_or_default()),
    }
}
