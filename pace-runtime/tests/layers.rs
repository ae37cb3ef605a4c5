//! The runtime's modules use one another in one direction.

#[path = "../../tests/layers.rs"]
mod check;

const LAYERS: &[&str] = &[
    "sys", "hosts", "git", "tree", "store", "txn", "checks", "project", "api", "hook", "install", "doctor",
    "request",
];

#[test]
fn each_layer_uses_only_those_below_it() {
    assert_eq!(check::faults(LAYERS, &[("Project", "project")]), [""; 0]);
}
