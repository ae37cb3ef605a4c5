//! `pace doctor`.

use std::collections::BTreeSet;

use pace_core::Result;
use pace_core::base::text::one_line;
use pace_runtime::Project;
use pace_runtime::doctor::{Finding, Health};
use pace_runtime::install::Options;

use crate::output::{BAD, BOLD, BUSY, Exit, GOOD, Out, paint, remark};

pub fn run(fix: bool, project: &Project, out: Out) -> Result<Exit> {
    let mut findings = project.doctor()?;
    let repairs: BTreeSet<_> = findings
        .iter()
        .filter(|_| fix)
        .filter_map(|finding| Some((finding.subject, finding.repair?)))
        .collect();
    for (host, scope) in &repairs {
        match project.installer()?.install(host, Options { scope: *scope, ..Options::default() }) {
            Ok(changes) if changes.files.is_empty() => {}
            Ok(changes) => remark(&format!("Installed again for {}.", changes.title)),
            Err(error) => drop(Out { json: false }.fail(&error)),
        }
    }
    if !repairs.is_empty() {
        findings = project.doctor()?;
    }
    out.show(findings.as_slice(), table);
    Ok(if findings.iter().any(|finding| finding.health == Health::Broken) { Exit::No } else { Exit::Success })
}

fn table(findings: &[Finding]) -> String {
    let mut lines = Vec::new();
    for group in findings.chunk_by(|one, other| one.subject == other.subject) {
        lines.push(paint(BOLD, group[0].subject));
        for Finding { check, health, detail, step, .. } in group {
            let mark = match health {
                Health::Good => paint(GOOD, "ok  "),
                Health::Doubtful => paint(BUSY, "warn"),
                Health::Broken => paint(BAD, "FAIL"),
            };
            lines.push(format!("  {mark}  {check:<10}  {}", one_line(detail)));
            lines.extend(step.iter().map(|step| format!("{:20}{}", "", one_line(step))));
        }
    }
    lines.join("\n")
}
