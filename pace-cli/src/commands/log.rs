//! `pace log` in words.

use pace_core::base::text::{counted, one_line};
use pace_core::commands::history::log::Totals;
use pace_core::records::log::LogEntry;

use crate::output::{BOLD, DIM, paint, word};

pub fn text(entries: &[LogEntry], totals: &Totals) -> String {
    if totals.entries == 0 {
        return "Nothing has happened.".into();
    }
    let zone = jiff::tz::TimeZone::system();
    let row = |entry: &LogEntry| {
        let time = paint(DIM, entry.ts.to_zoned_datetime(zone.clone()).strftime("%F %T"));
        let rule = entry.rule.as_ref().map(|rule| format!("{}: ", one_line(rule))).unwrap_or_default();
        let source: String =
            entry.plan.iter().chain(&entry.agent).map(|name| format!(" · {}", one_line(name))).collect();
        format!("{time} {:<8} {rule}{}{}\n", word(entry.kind), one_line(&entry.message), paint(DIM, source))
    };
    let earlier = totals.entries - entries.len();
    let cut = (earlier > 0).then(|| {
        paint(DIM, format!("({earlier} earlier left out; `pace log {}` shows all)\n", totals.entries))
    });
    cut.into_iter().chain(entries.iter().map(row)).chain([sum(totals)]).collect()
}

pub fn sum(totals: &Totals) -> String {
    let fixes = format!("{} {}", totals.fixes_done, if totals.fixes_done == 1 { "fix" } else { "fixes" });
    format!(
        "{} {} and {fixes} done, {} failed, {} stopped, {}",
        paint(BOLD, "In all:"),
        counted(totals.phases_done, "phase"),
        counted(totals.checks_failed, "check"),
        counted(totals.cheats_stopped, "cheat"),
        counted(totals.refusals, "refusal"),
    )
}
