//! `pace hook`: one payload in, one answer out, and always exit 0.

use std::io::{IsTerminal, Read, Write};
use std::process::ExitCode;

const USAGE: &str = "pace hook [--host NAME] answers one hook payload on standard input.\n\
    Hosts run it; `pace init` registers it with them.\n";

/// Runs the hook. Arguments that it does not know are ignored: a usage error would be read as a refusal.
pub fn run(mut words: impl Iterator<Item = String>) -> ExitCode {
    let (mut host, mut help) = (None, false);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--host" => host = words.next(),
            "--help" | "-h" => help = true,
            word => host = word.strip_prefix("--host=").map(Into::into).or(host),
        }
    }
    answer(host.as_deref(), help)
}

pub fn answer(host: Option<&str>, help: bool) -> ExitCode {
    let stdin = std::io::stdin();
    let reply = if help || stdin.is_terminal() {
        USAGE.into()
    } else {
        let mut payload = Vec::with_capacity(4096);
        // What could not be read leaves a cut-off payload, which is answered like any other.
        let _ = stdin.lock().take(pace_runtime::PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut payload);
        pace_runtime::hook(&payload, host)
    };
    let _ = std::io::stdout().write_all(reply.as_bytes());
    ExitCode::SUCCESS
}
