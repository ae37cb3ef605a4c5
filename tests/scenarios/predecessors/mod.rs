//! Projects of the tools that pace replaces, each caught in mid-work.

mod artifacts;
mod damage;
mod import;
mod obstacles;
mod pwf;
mod pwf_scripts;
mod saved;

use serde_json::Value;

use crate::rig::Rig;

const PWF_ROOT: &str = include_str!("pwf-root.txt");
const PWF_MULTI: &str = include_str!("pwf-multi.txt");
const PACEFLOW: &str = include_str!("paceflow.txt");
const PM: &str = include_str!("pm.txt");
const SUPERPOWERS: &str = include_str!("superpowers.txt");

impl Rig {
    /// The plan, as `status` gives it with these further arguments.
    #[track_caller]
    fn view(&self, arguments: &str) -> Value {
        self.pace(&format!("status --json {arguments}")).ok().json()["plan"].clone()
    }

    /// Looks at the project in every way that only reads, and checks that no file of it changed.
    #[track_caller]
    fn opens_untouched(&self) {
        let before = self.files();
        for command in [
            "status",
            "list --all",
            "check-complete",
            "resolve-plan-dir",
            "ledger summary",
            "why",
            "recap",
            "attest --show",
        ] {
            self.pace(command);
        }
        assert_eq!(self.files(), before);
        self.unstarted("opening").start("startup").allowed();
        let mut after = self.files();
        after.retain(|path, _| !path.starts_with(self.root.join(".pace/local")));
        assert_eq!(after, before);
    }
}

/// The `field` of each of `values`, with spaces between.
fn each(values: &Value, field: &str) -> String {
    values
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value[field].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

/// How many of the plan's tasks are ticked, and how many there are.
fn ticked(plan: &Value) -> (usize, usize) {
    let tasks: Vec<_> = plan["phases"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|phase| phase["tasks"].as_array().unwrap())
        .collect();
    (tasks.iter().filter(|task| task["status"] == "complete").count(), tasks.len())
}
