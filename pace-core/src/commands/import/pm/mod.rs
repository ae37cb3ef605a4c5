//! A pm store. A feature becomes a plan, and the issues become the phases of two more: one open, one finished.

mod sheet;
mod store;

use std::collections::{BTreeMap, HashMap};

use camino::Utf8Path;
use sheet::{History, Progress, Sheet};
use store::{Event, Store};

use super::{ImportedPlan, Importer};
use crate::base::markdown::escape;
use crate::base::text::{counted, digest, excerpt};
use crate::decisions::Decision;
use crate::plan::{Status, Verdict};
use crate::project::caller::Actor;
use crate::project::changes::Effect;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::PlanLocation;
use crate::project::paths::CONFIG;
use crate::records::journal;
use crate::records::ledger::{Entry, SUMMARY_LIMIT};
use crate::records::proof::Proofs;
use crate::{Result, commands, config, layouts};

/// The agent under whose name pm's log enters a ledger.
const AGENT: &str = "pm";

impl Importer<'_, '_> {
    pub(super) fn pm(&mut self, file: &Utf8Path) -> Result<()> {
        let store =
            Store::parse(&self.read(file)?).map_err(|error| error.in_file(self.txn.project.shown(file)))?;
        let mut history = History::new();
        store.log.iter().for_each(|event| history.entry(event.subject()).or_default().push(event));

        let mut sheets = Vec::new();
        for feature in &store.features {
            if self.is_new("pm", &feature.item.id) {
                sheets.push(Sheet::of_feature(feature, &history));
                feature.plan_source.iter().try_for_each(|plan| self.mark_bridged(plan.as_str().into()))?;
            }
        }
        let issues = store.issues.iter().filter(|issue| self.is_new("pm", &issue.id)).collect::<Vec<_>>();
        let (done, open): (Vec<_>, Vec<_>) =
            issues.into_iter().partition(|issue| Progress::of(issue, &history).status == Status::Complete);
        let groups = [("Open issues", open), ("Finished issues", done)]
            .into_iter()
            .filter(|(_, issues)| !issues.is_empty());
        sheets.extend(groups.map(|(title, issues)| Sheet::of_issues(title, issues, &history)));

        // Events about deleted items go with the last plan.
        let features = store
            .features
            .iter()
            .flat_map(|feature| feature.phases.iter().flat_map(|phase| &phase.tasks).chain([&feature.item]));
        let items: Vec<_> = features.chain(&store.issues).collect();
        let mut orphans = history.clone();
        items.iter().for_each(|item| drop(orphans.remove(item.id.as_str())));
        let mut homes = HashMap::new();
        for (index, sheet) in sheets.iter().enumerate() {
            let events = sheet.items().flat_map(|(phase, item)| {
                history.get(item.id.as_str()).into_iter().flatten().map(move |event| (phase.clone(), *event))
            });
            let mut events: Vec<_> = events.collect();
            for event in store
                .log
                .iter()
                .filter(|event| index + 1 == sheets.len() && orphans.contains_key(event.subject()))
            {
                events.extend(
                    self.is_new("event", &digest([event.subject(), &event.at.to_string()]))
                        .then_some((String::new(), event)),
                );
            }
            events.sort_by_key(|(_, event)| event.at);
            let id = self.sheet(sheet, &events)?;
            homes.extend(sheet.items().map(|(_, item)| (&item.id, id.clone())));
        }
        for (item, choice) in
            items.iter().flat_map(|item| item.decisions.iter().map(move |choice| (item, choice)))
        {
            self.decision(Decision {
                statement: choice.decision.clone(),
                reasoning: choice.reasoning.clone().unwrap_or_default(),
                action: choice.action.clone().unwrap_or_default(),
                paths: item.files.clone(),
                work: homes.get(&item.id).cloned().unwrap_or_default(),
                date: choice.at.map(|at| self.txn.io.date(at)),
                ..Decision::default()
            })?;
        }
        self.remark_on(&sheets, &history);
        self.habits(file.parent().unwrap_or(file))?;
        self.go_on_with(&sheets)
    }

    /// Writes one plan, with its `events` and the ids of their phases. Gives its id.
    fn sheet(&mut self, sheet: &Sheet, events: &[(String, &Event)]) -> Result<String> {
        let (txn, closed) = (&mut *self.txn, sheet.is_finished());
        let date = txn.io.date(sheet.feature.and_then(|feature| feature.created_at).unwrap_or(txn.now));
        let id = layouts::unused_id(txn, date, &sheet.title);
        let location = if closed {
            PlanLocation::archived(&txn.project.root, &id)
        } else {
            PlanLocation::named(&txn.project.root, &id)
        };
        let mut loaded = LoadedPlan::new(location, sheet.plan().into(), Proofs::default());
        let (mut records, mut days) = (Vec::new(), BTreeMap::<_, String>::new());
        for (phase, event) in events {
            let kind = if event.action == "error" { "error" } else { "progress" };
            let (summary, files) = (excerpt(&event.summary(), SUMMARY_LIMIT), event.files.clone());
            days.entry(txn.io.date(event.at))
                .or_default()
                .push_str(&format!("\n- {}", escape(&event.summary())));
            let entry = Entry {
                agent: AGENT.into(),
                phase: phase.clone(),
                event: kind.into(),
                summary,
                files,
                proof: None,
            };
            records.push(Effect::Record {
                location: loaded.location.clone(),
                entry: Box::new(entry),
                at: event.at,
            });
        }
        let sessions: String =
            days.iter().map(|(day, items)| format!("\n## Session: {day}\n\n### In pm{items}\n")).collect();
        let journal = format!("{}{sessions}", journal::TEMPLATE);
        layouts::write_new(txn, &loaded, &journal, sheet.findings().as_deref())?;
        txn.effects.extend(records);
        if closed {
            commands::record_closing(txn, &mut loaded, Verdict::Complete, "Finished in pm".into());
        }
        self.haul.history += events.len();
        self.haul.plans.push(ImportedPlan::of(&id, &sheet.title, loaded.plan.phases.iter(), closed));
        Ok(id)
    }

    fn remark_on(&mut self, sheets: &[Sheet], history: &History) {
        let items = sheets.iter().flat_map(|sheet| &sheet.parts).flat_map(|part| &part.items);
        let standings: Vec<_> = items.map(|item| Progress::of(item, history)).collect();
        let swept = standings.iter().filter(|standing| standing.was_swept).count();
        let blocked = standings.iter().filter(|standing| standing.status == Status::Blocked).count();
        let remarks = [
            (swept, "Open again, since only pm's sweep had closed it"),
            (blocked, "Blocked, for an error or a review"),
        ];
        let remarks = remarks.into_iter().filter(|(count, _)| *count > 0);
        self.haul.remarks.extend(remarks.map(|(count, what)| format!("{what}: {}.", counted(count, "item"))));
    }

    /// Brings the settings and doctrines in `dir`, where the project has none of its own by those names.
    fn habits(&mut self, dir: &Utf8Path) -> Result<()> {
        const LEVELS: [(&str, &str); 3] =
            [("planning", "all"), ("questions", "thorough"), ("followup", "thorough")];
        let (io, root, file) = (self.txn.io, &self.txn.project.root, dir.join("config.json"));
        if matches!(self.txn.caller.actor, Actor::Agent(_)) {
            self.haul
                .remarks
                .push("Settings and doctrines come across when the user runs `pace import`.".into());
            return Ok(());
        }
        let text = self.read_if_there(&file)?.unwrap_or_else(|| "{}".into());
        let settings: serde_json::Value =
            store::parse(&text).map_err(|error| error.in_file(self.txn.project.shown(&file)))?;
        let own =
            self.txn.read_text(&root.join(CONFIG))?.map_or(config::TEMPLATE.into(), |text| text.content);
        let mut edited = own.clone();
        for (key, top) in LEVELS {
            let Some(level) = settings[key].as_str().filter(|_| !config::has_setting(&own, key)) else {
                continue;
            };
            let level = [top, "none"].into_iter().find(|known| level.trim().eq_ignore_ascii_case(known));
            let level = level.unwrap_or("medium");
            edited = config::with_setting(&edited, key, level)?;
            self.haul.settings.push(format!("{key} = {level}"));
        }
        self.txn.edit(root.join(CONFIG), |_| Ok(edited))?;
        let mut names = io.names(&dir.join("doctrines"));
        names.sort();
        for name in names {
            let target = root.join(crate::briefing::doctrine::DIR).join(&name);
            if let Some(doctrine) = name.strip_suffix(".md").filter(|_| io.node(&target).is_none()) {
                let text = self.read(&dir.join("doctrines").join(&name))?;
                self.txn.write(target, text);
                self.haul.doctrines.push(doctrine.into());
            }
        }
        Ok(())
    }

    /// Makes the plan that was being worked on the caller's, unless the checkout has chosen one already.
    fn go_on_with(&mut self, sheets: &[Sheet]) -> Result<()> {
        let has = |sheet: &Sheet, status| sheet.parts.iter().any(|part| part.status == status);
        let open = sheets.iter().zip(&self.haul.plans).filter(|(_, plan)| !plan.closed);
        let lead = open.min_by_key(|(sheet, _)| {
            (!has(sheet, Status::InProgress), !has(sheet, Status::Blocked), sheet.parts.is_empty())
        });
        let Some((sheet, plan)) =
            lead.filter(|_| self.txn.plans().choose(None, None).is_ok_and(|own| own.is_none()))
        else {
            return Ok(());
        };
        let location = PlanLocation::named(&self.txn.project.root, &plan.id);
        layouts::point_at(self.txn, &plan.id);
        self.txn.adopt(LoadedPlan::new(location, sheet.plan().into(), Proofs::default()));
        self.lead = Some((plan.id.clone(), None));
        Ok(())
    }
}
