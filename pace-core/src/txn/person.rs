//! What a person is shown, and what they have said that still stands.

use camino::Utf8Path;

use super::Txn;
use crate::Result;
use crate::base::frame::first_of;
use crate::base::pattern::in_patterns;
use crate::base::text::{escape_for_model, excerpt};
use crate::decisions::Decision;
use crate::decisions::recall::Lookup;
use crate::project::changes::Effect;
use crate::project::loaded_plan::LoadedPlan;
use crate::project::location::Role;
use crate::records::proof::ApprovalKind;
use crate::state::shared::{Pause, Rejection};
use crate::state::touches::Owner;
use crate::verdict::approval::Request;

impl Txn<'_> {
    /// What waits for a person in `loaded`, with all that they need to decide.
    pub(super) fn request_to_show(&self, loaded: &LoadedPlan) -> Result<Request> {
        let mut request = self.pending_request(loaded)?;
        request.file = self.project.shown(&loaded.location.file(Role::Plan)).to_string();
        // A phase that began as a fix has no tasks, so what it has done is all that tells of it.
        for item in request
            .items
            .iter_mut()
            .filter(|item| item.matter == ApprovalKind::Scope && item.tasks.is_empty())
        {
            let changed = self.changed_names(&Owner::phase(&loaded.location.id, &item.phase));
            let names = first_of(changed.into_iter(), 8, "files").join(", ");
            item.shown
                .extend((!names.is_empty()).then(|| format!("changed so far: {}", excerpt(&names, 300))));
        }
        if !request.items.is_empty() {
            let line =
                |decision: &Decision| excerpt(&format!("{}: {}", decision.id, decision.statement), 200);
            request.decisions = self.bearing_on(loaded, &request)?.iter().map(line).collect();
        }
        Ok(request)
    }

    /// The decisions that were made for `loaded`, or that concern the files or the words of `request`.
    fn bearing_on(&self, loaded: &LoadedPlan, request: &Request) -> Result<Vec<Decision>> {
        const MOST: usize = 3;
        /// Patterns cannot be looked up by pattern, so this many of the newest are compared one by one.
        const NEWEST: usize = 200;
        let files: Vec<_> = request.items.iter().flat_map(|item| item.files.clone()).take(50).collect();
        let words = request.items.iter().flat_map(|item| [&item.title].into_iter().chain(&item.tasks));
        let words: Vec<_> = loaded.plan.goal.iter().chain(words).map(String::as_str).collect();
        let mut found = self.io.decisions(Lookup::Words(""), NEWEST)?.decisions;
        found.retain(|decision| {
            decision.work.split(',').next() == Some(&loaded.location.id)
                || decision.paths.iter().any(|path| in_patterns(&files, Utf8Path::new(path)))
        });
        for lookup in [Lookup::Paths(&files), Lookup::Prompt(&words.join(". "))] {
            for decision in self.io.decisions(lookup, MOST)?.decisions {
                if found.iter().all(|other| other.id != decision.id) {
                    found.push(decision);
                }
            }
        }
        let coming = self.coming_decisions();
        found.retain(|old| coming.iter().all(|new| !new.supersedes.contains(&old.id)));
        Ok(coming.into_iter().chain(found).take(MOST).collect())
    }

    /// The decisions that are about to be written, which no index has yet.
    fn coming_decisions(&self) -> Vec<Decision> {
        let written = self.effects.iter().filter_map(|effect| match effect {
            Effect::Write { path, bytes } => Some((self.project.shown(path), bytes)),
            _ => None,
        });
        (written.filter(|(path, _)| path.starts_with(crate::decisions::DIR)))
            .filter_map(|(path, bytes)| Decision::parse(path.as_str(), &String::from_utf8_lossy(bytes)).ok())
            .collect()
    }

    /// A person's no to the caller's plan, if it has not been put to them since.
    pub(crate) fn rejection(&self) -> Option<&Rejection> {
        let rejection = self.shared.rejection.as_ref()?;
        self.open_plan().is_some_and(|loaded| loaded.location.id == rejection.plan).then_some(rejection)
    }

    /// Gives the person's no in words, if the context has not had it.
    pub(crate) fn unheard_rejection(&mut self) -> Option<String> {
        let is_own = |rejection: &mut Rejection| rejection.plan.is_empty() && self.subagent.is_empty();
        if let Some(Rejection { comment, .. }) = self.shared.rejection.take_if(is_own) {
            let said = if comment.is_empty() {
                String::new()
            } else {
                format!(" They said: \"{}\"", escape_for_model(&comment, 2000))
            };
            return Some(format!(
                "The user did not approve that change to the tests or settings: put them back.{said}"
            ));
        }
        let told = super::guide::get_approval(self.rejection().map(|_| &*self)?);
        (self.subagent.is_empty() && self.is_news(REJECTION, &told)).then_some(told)
    }

    /// The plan is put to the person again, or they have approved it, so their no has had its answer.
    pub(crate) fn settle_rejection(&mut self, plan: &str) {
        if self.shared.rejection.take_if(|rejection| rejection.plan == plan).is_some() {
            self.told().known.remove(REJECTION);
        }
    }

    /// The pause that holds in this checkout now. A clock that was set back ends it, or it could last for years.
    pub fn pause(&self) -> Option<&Pause> {
        let holds = |pause: &&Pause| (pause.from..pause.until).contains(&self.now);
        self.shared.pauses.iter().filter(|pause| pause.checkout == self.project.root).find(holds)
    }
}

const REJECTION: &str = "rejection";
