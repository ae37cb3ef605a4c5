//! The core's modules use one another in one direction.

#[path = "../../tests/layers.rs"]
mod check;

const LAYERS: &[&str] = &[
    "base",
    "event",
    "shell",
    "plan",
    "config",
    "kinds",
    "standard",
    "decisions",
    "records",
    "project",
    "verdict",
    "state",
    "layouts",
    "txn",
    "briefing",
    "commands",
    "hooks",
];

#[test]
fn each_layer_uses_only_those_below_it() {
    let exported = ["Error", "ErrorKind", "Result"].map(|item| (item, "base"));
    assert_eq!(check::faults(LAYERS, &exported), [""; 0]);
}

#[test]
fn only_folders_lie_at_the_top() {
    assert_eq!(check::code().into_iter().map(|(file, _)| file).find(|file| !file.contains('/')), None);
}

/// A method call needs no import, so a method defined further up would hide a use of that layer.
#[test]
fn the_methods_of_a_type_are_in_its_own_layer() {
    let (code, layer) = (check::code(), |file: &'_ str| file.split('/').next().unwrap().to_owned());
    for (file, text) in &code {
        let inherent = text.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "));
        for name in inherent.filter_map(|line| line.split(' ').nth(1)?.split(['<', ':']).next()) {
            let declares =
                |text: &str| ["struct", "enum"].iter().any(|kind| text.contains(&format!("{kind} {name}")));
            let mut homes =
                code.iter().filter(|(_, text)| declares(text)).map(|(home, _)| layer(home)).peekable();
            assert!(homes.peek().is_none() || homes.any(|home| home == layer(file)), "{name} in {file}");
        }
    }
}
