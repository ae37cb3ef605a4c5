//! `pace hook`: one payload in, one answer out, and always exit 0.

use std::io::{IsTerminal, Read, Write};

const USAGE: &str = "pace hook [--host NAME] answers one hook payload on standard input.\n\
    Hosts run it; `pace init` registers it with them.\n";

/// Answers and exits, if this process is a hook. Hosts read clap's exit code 2 as "block", so a hook never reaches
/// clap, and arguments that it does not know are ignored.
pub fn intercept() {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    if words.next().is_none_or(|word| word != "hook") {
        return;
    }
    let (mut host, mut help) = (None, false);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--host" => host = words.next(),
            "--help" | "-h" => help = true,
            word => host = word.strip_prefix("--host=").map(Into::into).or(host),
        }
    }
    answer(host.as_deref(), help);
    std::process::exit(0);
}

pub fn answer(host: Option<&str>, help: bool) {
    let stdin = std::io::stdin();
    let reply = if help || stdin.is_terminal() {
        USAGE.into()
    } else {
        let mut payload = Vec::with_capacity(4096);
        // What could not be read leaves a cut-off payload, which is answered like any other.
        let _ = stdin.lock().take(pace_runtime::PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut payload);
        pace_runtime::hook(&payload, host)
    };
    // A host that has stopped listening is no failure.
    let _ = std::io::stdout().write_all(reply.as_bytes());
}
