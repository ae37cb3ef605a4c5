//! The commands and flags that stand in for planning-with-files' scripts, with the lines that scripts read.

use std::io::IsTerminal;

use pace_core::Result;
use pace_core::base::text::one_line;
use pace_core::hooks::gate::GateAnswer;
use pace_core::layouts::controls::attestation::Attested;
use pace_core::plan::{Status, Verdict};
use pace_core::verdict::Judgement;
use pace_runtime::{Attest, CheckOptions, Project};

use super::verdict;
use crate::output::{Exit, Out, print};

pub fn attest(action: Attest, project: &Project, out: Out) -> Result<Exit> {
    let attestation = project.attest(action)?;
    out.show(&attestation, |attestation| {
        let (plan, file) = (&attestation.plan, &attestation.file);
        match (action, attestation.sha256.as_deref().map(one_line)) {
            (Attest::Clear, _) => format!("[plan-attest] Cleared attestation for {plan}."),
            (_, None) => format!("[plan-attest] No attestation set for {plan}."),
            (Attest::Lock, Some(hash)) => {
                format!(
                    "[plan-attest] Locked {plan}\n[plan-attest] SHA-256: {hash:.12}... (stored in {file})"
                )
            }
            (Attest::Show, Some(hash)) => {
                let nonce = attestation.nonce.iter().map(|nonce| format!("Nonce: {}\n", one_line(nonce)));
                let state = match attestation.state {
                    Attested::Exactly => "matches",
                    Attested::InSubstance => "matches, but for ticks and statuses",
                    Attested::No | Attested::Broken => {
                        "the plan has changed; read it, then run `pace attest`"
                    }
                };
                format!(
                    "Plan: {plan}\nAttestation: {file}\nSHA-256: {hash}\n{}State: {state}",
                    nonce.collect::<String>()
                )
            }
        }
    });
    Ok(if action == Attest::Show && attestation.sha256.is_none() { Exit::No } else { Exit::Success })
}

/// The verdict in words, and how many phases are in progress and pending.
pub fn report(judgement: &Judgement) -> String {
    let counts =
        [(Status::InProgress, "still in progress"), (Status::Pending, "pending")].map(|(status, words)| {
            match judgement.phases.iter().filter(|phase| phase.status == status).count() {
                0 => String::new(),
                count => format!("\n{count} phase(s) {words}."),
            }
        });
    verdict::text(judgement) + &counts.concat()
}

/// `check-complete --gate`, which is a stop hook: a host reads exit code 2 as "block", so it always exits 0.
pub fn gate(options: &CheckOptions, project: &Project, out: Out) -> Exit {
    let answer = || -> Result<()> {
        let stdin = std::io::stdin();
        let payload = (!stdin.is_terminal())
            .then(|| serde_json::from_reader::<_, serde_json::Value>(stdin).ok())
            .flatten();
        let dir = options
            .file
            .as_ref()
            .map(|file| file.parent().filter(|_| file.extension().is_some()).unwrap_or(file));
        let owner = dir.map_or_else(|| Ok(project.clone()), |dir| project.at_plan(dir))?;
        let passage = owner.gate(payload.is_some_and(|payload| payload["stop_hook_active"] == true))?;
        if out.json || matches!(passage, GateAnswer::Block { .. }) {
            Out { json: true }.show(&passage, |_| String::new());
            return Ok(());
        }
        let judgement = project.check_complete(options, &mut ())?;
        if judgement.verdict == Verdict::Incomplete
            && project.site().activation != pace_core::project::root::Activation::Disabled
        {
            print(&report(&judgement));
        }
        if let GateAnswer::Release { reason } = passage {
            print(&format!("{reason} — allowing stop."));
        }
        Ok(())
    };
    answer().unwrap_or_else(|error| _ = out.fail(&error));
    Exit::Success
}
