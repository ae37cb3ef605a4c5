//! What a released version stored opens whole. The sample is that version's own output, and is never regenerated.

use serde_json::{Value, json};

use crate::rig::Rig;

const CHECKOUT: &str = "--plan 2027-01-02-checkout";

fn stored_by_the_first_release() -> Rig {
    let rig = Rig::holding(include_str!("0.1.0.txt"));
    rig.sh("chmod +x check.sh").ok();
    rig.commit();
    rig
}

fn of_each_phase(rig: &Rig, plan: &str, field: &str) -> Value {
    let status = rig.pace(&format!("status --json {plan}")).ok().json();
    status["plan"]["phases"].as_array().unwrap().iter().map(|phase| phase[field].clone()).collect()
}

#[test]
fn plans_keep_their_verdicts_approvals_and_evidence() {
    let rig = stored_by_the_first_release();
    let before = rig.files();
    assert_eq!(rig.pace("list --all --json").ok().json().as_array().unwrap().len(), 4);
    for (plan, verdict) in [("price-list", 0), ("old-search", 1), ("checkout", 0), ("refunds", 1)] {
        rig.pace(&format!("check-complete --plan 2027-01-02-{plan}")).exits(verdict);
    }
    assert_eq!(of_each_phase(&rig, CHECKOUT, "approved"), json!([true, true, true]));
    assert_eq!(of_each_phase(&rig, CHECKOUT, "evidence"), json!(["fresh", "fresh", "unchecked"]));
    assert_eq!(of_each_phase(&rig, "", "approved"), json!([true, true, false]));
    assert_eq!(rig.files(), before);

    rig.write("src/app.txt", "good, and changed\n");
    rig.pace(&format!("check-complete {CHECKOUT}")).exits(1).says("last passed before the latest changes");
    rig.pace(&format!("verify {CHECKOUT}")).ok();
    rig.pace(&format!("check-complete {CHECKOUT}")).ok();
}

#[test]
fn decisions_notes_and_ledgers_are_all_there() {
    let rig = stored_by_the_first_release();
    let decisions = rig.pace("why").ok().says("Amounts are whole cents").says("Rates are basis points");
    assert!(!decisions.stdout.contains("Rates are floats"));
    rig.pace(&format!("recap {CHECKOUT}")).ok().says("Totals are in cents");
    rig.pace("ledger show").ok().says("Read the gateway's manual");
}

#[test]
fn an_open_plan_goes_on_under_its_old_approval() {
    let rig = stored_by_the_first_release();
    let agent = rig.agent("upgraded");
    agent.write("src/refund.txt", "full\n").allowed();
    agent.run("pace done 1 && pace start 2");
    agent.write("src/refund.txt", "partial\n").allowed();
    agent.run("pace done 2");
    agent.shell("pace done 3").ran().exits(1).says("not approved");
    rig.replace(rig.plan(), "Partial refunds", "No refunds");
    assert_eq!(of_each_phase(&rig, "", "approved"), json!([true, false, false]));
}
