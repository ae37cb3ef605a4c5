//! Putting to a person what an agent's command changed in pace's own files.

use std::collections::HashSet;

use super::Txn;
use crate::base::frame::{first_of, listed};
use crate::base::text::{digest, one_line};
use crate::project::changes::Effect;
use crate::project::io::Dispute;
use crate::records::ledger::{self, Entry};
use crate::records::proof::ApprovalKind;
use crate::verdict::approval::{Item, Request};

/// The most lines of one change that are shown. The rest are counted.
const MOST_LINES: usize = 12;

fn item(txn: &Txn, dispute: &Dispute) -> Item {
    let lines = |text: &Option<String>| -> Vec<String> {
        text.iter().flat_map(|text| text.lines()).map(one_line).filter(|line| !line.is_empty()).collect()
    };
    let (old, new) = (lines(&dispute.trusted), lines(&dispute.changed));
    let only_in = |sign: char, one: &[String], other: &[String]| -> Vec<String> {
        let other: HashSet<_> = other.iter().collect();
        // A line of a ledger begins with numbers, and says in its summary what it claims.
        let said = |line: &String| {
            ledger::lines::<Entry>(line.as_bytes())
                .next()
                .map_or(line.clone(), |entry| format!("{}: {}", entry.event, entry.summary))
        };
        one.iter().filter(|line| !other.contains(line)).map(|line| format!("{sign} {}", said(line))).collect()
    };
    let detail =
        dispute.changed.is_none().then_some("deleted").or(dispute.trusted.is_none().then_some("created"));
    let seal = digest([dispute.path.as_str(), &format!("{:?}", dispute.changed)]);
    Item {
        shown: first_of(
            [only_in('-', &old, &new), only_in('+', &new, &old)].concat().into_iter(),
            MOST_LINES,
            "lines",
        ),
        hashes: [String::new(), String::new(), seal],
        ..Item::whole(ApprovalKind::Settings, txn.project.shown(&dispute.path).as_str(), detail)
    }
}

impl Txn<'_> {
    /// The request that a person accept those changes, if there are any.
    pub(crate) fn disputed_request(&self) -> Option<Request> {
        let items: Vec<_> = self.io.disputes().iter().map(|dispute| item(self, dispute)).collect();
        (!items.is_empty()).then(|| Request::planless("pace's own files", items))
    }

    /// Lets those of the changes count that are still as `request` showed them, and gives them.
    pub(crate) fn settle_disputes(&mut self, request: &Request) -> Vec<Dispute> {
        let mut accepted = self.io.disputes();
        accepted.retain(|dispute| request.items.contains(&item(self, dispute)));
        self.effects.extend(accepted.iter().map(|dispute| Effect::Trust(dispute.path.clone())));
        for dispute in accepted.iter().filter(|dispute| dispute.path.ends_with(crate::project::paths::CONFIG))
        {
            let parse = |text: &Option<String>| {
                crate::config::Config::layered(&[(&dispute.path, text.as_ref()?)]).ok()
            };
            if let Some((old, new)) = parse(&dispute.trusted).zip(parse(&dispute.changed)) {
                self.record_settings_yes(old.changes_to(&new), self.io.person());
            }
        }
        accepted
    }

    /// Records, where CI can see it, that the person `who` made or agreed to `changes`.
    pub fn record_settings_yes(&mut self, changes: Vec<crate::config::SettingChange>, who: Option<String>) {
        use crate::records::settings::{DIR, SettingsRecord};
        if changes.is_empty() {
            return;
        }
        let ts = jiff::Timestamp::from_second(self.now.as_second()).unwrap_or(self.now);
        let line = serde_json::json!(SettingsRecord { ts, who, changes }).to_string() + "\n";
        let file = self.project.root.join(DIR).join(format!(
            "{}-{:.8}.jsonl",
            ts.strftime("%F"),
            digest([line.as_str()])
        ));
        self.write(file, line);
    }

    /// What to say of those changes, if there are any.
    pub(crate) fn disputes_in_words(&self) -> Option<String> {
        let disputes = self.io.disputes();
        let files: Vec<_> = disputes.iter().map(|dispute| self.project.shown(&dispute.path)).collect();
        (!files.is_empty()).then(|| {
            format!(
                "A command changed {}, which does not count until the user accepts it with `{} approve`.",
                listed(&files),
                self.pace()
            )
        })
    }
}
