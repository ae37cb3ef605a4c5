//! Looking at the tree, and telling whose each difference is.
//!
//! A difference is an agent's if one of its calls named the file, or if the file changed while one of its commands
//! ran. Any other is a person's, unless work that no hook watches is open.

use std::collections::BTreeMap;

use camino::Utf8Path;
use jiff::Timestamp;

use super::active::Active;
use super::net_change::LOST_BASELINE;
use super::{Txn, budget};
use crate::Result;
use crate::base::lines::{is_reformatted, lines_changed};
use crate::base::text::hash32;
use crate::kinds::Exempt;
use crate::plan::Status;
use crate::project::root::Activation;
use crate::project::tree::{Before, TreeDifference};
use crate::records::log::LogKind;
use crate::state::book::{Basis, Ending, FileHistory, Page};
use crate::state::session::EditTally;
use crate::state::touches::{Owner, Span, Touches};

/// Whose doing one difference is.
enum Author<'a> {
    /// A call named the file, so it is already on that work's page.
    Named,
    /// It changed while one of these commands ran.
    Command(&'a Touches),
    /// A formatter or package manager that these commands ran made it.
    Tool(&'a Touches),
    /// Git, as these commands ran it, brought it from a commit or a stash.
    Git(&'a Touches),
    Unseen,
}

impl Txn<'_> {
    /// Walks the tree, and brings the book of changes up to date with it.
    pub fn look(&mut self) -> Result<()> {
        if self.project.activation != Activation::Enforced || self.is_rehearsal {
            return Ok(());
        }
        let (found, here, now) = (self.io.look()?, self.worktree(), self.now);
        let touches: Vec<_> =
            self.shared.touches.extract_if(.., |one| one.worktree.as_deref() == here).collect();
        let needs_earlier = |one: &Touches| {
            !one.spans.is_empty() || one.files.values().any(|before| *before == Before::AsLastSeen)
        };
        self.recover_lost_baseline(found.is_none())?;
        let differences = match found {
            None if touches.iter().any(needs_earlier) => self.io.uncommitted()?,
            found => found.unwrap_or_default(),
        };
        self.enter_named(&touches, &differences);
        self.enter_unnamed(&touches, &differences);
        self.update_pages();
        for mut one in touches {
            one.files.clear();
            one.spans.retain(|span| span.may_run_at(now));
            one.spans.iter_mut().for_each(|span| span.from = now);
            self.shared.touches.extend(Some(one).filter(|one| !one.is_empty()));
        }
        self.has_looked = true;
        self.session.turn.has_unseen_writes = self.has_touches();
        let here = self.mark_here("");
        self.session.turn.baselines.insert(here);
        self.update_tallies();
        Ok(())
    }

    /// Whether pace has looked at this checkout's tree during the caller's turn.
    pub(crate) fn has_baseline(&self) -> bool {
        self.session.turn.baselines.contains(&self.mark_here(""))
    }

    /// A mark of `text` that holds for this checkout alone, since a session's state is shared by all.
    pub(crate) fn mark_here(&self, text: &str) -> u32 {
        hash32(format!("{text}\0{}", self.worktree().unwrap_or("".into())))
    }

    /// Looks at the tree if the caller's tools may have changed it since the last look.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        let is_behind = self.session.turn.has_unseen_writes || self.has_touches() || !self.is_watched();
        if is_behind && !self.has_looked { self.look() } else { Ok(()) }
    }

    /// Looks at the tree if a phase is under way in this checkout, so that a report has its change.
    pub fn look_at_open_work(&mut self) -> Result<()> {
        let is_open = self.shared.claims.iter().any(|claim| claim.worktree.as_deref() == self.worktree());
        if is_open { self.look() } else { Ok(()) }
    }

    /// Whether the caller's tools have done something in this checkout that no look has covered.
    pub(crate) fn has_touches(&self) -> bool {
        self.shared.touches.iter().any(|one| one.is_of(self.session_id(), self.worktree()) && !one.is_empty())
    }

    /// Whether hooks see what the caller's tools do.
    pub(crate) fn is_watched(&self) -> bool {
        self.session.turn.began.is_some()
    }

    /// Falls back on git for work whose beginning pace did not see, or has lost.
    fn recover_lost_baseline(&mut self, has_no_snapshot: bool) -> Result<()> {
        let (is_partial, is_watched) = (self.session.turn.is_partial, self.is_watched());
        let (owner, ending) = match self.active() {
            Active::Phase(focus) if focus.phase().status == Status::InProgress => {
                let (owner, id) = (focus.owner(), &focus.phase().id);
                let claim = self.shared.claim(&focus.loaded.location.id, id);
                if claim.is_some_and(|claim| claim.has_baseline) || self.book().page(&owner).is_some() {
                    return Ok(());
                }
                (owner, None)
            }
            _ if has_no_snapshot && is_partial => (Owner::Nobody(String::new()), Some(Ending::Untold)),
            _ => return Ok(()),
        };
        let changed = self.session_id().filter(|_| is_partial).map(|session| (hash32(session), self.now));
        let history = |found: TreeDifference| {
            (found.path, FileHistory { after: found.after, changed, ..FileHistory::new(found.before) })
        };
        let files: BTreeMap<_, _> = self.io.uncommitted()?.into_iter().map(history).collect();
        let basis = match (files.is_empty(), is_watched) {
            (false, _) => Basis::LastCommit,
            (true, true) => Basis::Hooks,
            (true, false) => Basis::Unwatched,
        };
        if ending.is_none() && basis == Basis::LastCommit {
            self.log(LogKind::Warned, None, LOST_BASELINE);
            self.say(format!("[pace] {LOST_BASELINE}"));
        }
        self.book_mut().pages.push(Page { owner, files, basis, ending });
        Ok(())
    }

    fn enter_named(&mut self, touches: &[Touches], differences: &[TreeDifference]) {
        let (io, now) = (self.io, self.now);
        let last_seen: BTreeMap<_, _> = differences.iter().map(|found| (&found.path, found.before)).collect();
        for one in touches {
            let page = self.book_mut().page_mut(&one.owner);
            // What differed until a hook first saw this work was a person's.
            if page.basis == Basis::Unwatched {
                (page.basis, page.files) = (Basis::Hooks, BTreeMap::new());
            }
            for (path, before) in &one.files {
                let before = match before {
                    Before::AsLastSeen => last_seen.get(path).copied().unwrap_or_else(|| io.version(path)),
                    Before::Absent => None,
                    Before::Kept(version) => Some(*version),
                };
                let history = page.files.entry(path.clone()).or_insert(FileHistory::new(before));
                history.changed = Some((hash32(&one.session), now));
            }
        }
    }

    fn enter_unnamed(&mut self, touches: &[Touches], differences: &[TreeDifference]) {
        let (now, mut not_the_agents) = (self.now, Vec::new());
        for (found, author) in differences.iter().zip(self.authors(touches, differences)) {
            if matches!(author, Author::Command(one) if Some(one.session.as_str()) == self.session_id()) {
                self.session.turn.passed.clear();
            }
            let (book, new) = (self.book_mut(), || FileHistory::new(found.before));
            match author {
                Author::Named => {}
                Author::Tool(Touches { owner: Owner::Nobody(_), .. }) => not_the_agents.push(found),
                Author::Git(one) => {
                    // A stash gives back the agent's own change, which has yet to be checked.
                    let held = book.open_pages().filter_map(|page| page.files.get_mut(&found.path));
                    for history in held.filter(|history| {
                        history.is_set_aside() && history.put_away.is_none_or(|own| Some(own) == found.after)
                    }) {
                        history.changed = Some((hash32(&one.session), now));
                    }
                    not_the_agents.push(found);
                }
                Author::Command(one) | Author::Tool(one) => {
                    let history =
                        book.page_mut(&one.owner).files.entry(found.path.clone()).or_insert_with(new);
                    history.changed = Some((hash32(&one.session), now));
                    not_the_agents.extend(matches!(author, Author::Tool(_)).then_some(found));
                }
                Author::Unseen => {
                    for page in book.open_pages().filter(|page| page.basis == Basis::Unwatched) {
                        page.files.entry(found.path.clone()).or_insert_with(new);
                    }
                }
            }
        }
        self.leave_uncounted(&not_the_agents);
    }

    fn authors<'t>(&self, touches: &'t [Touches], differences: &[TreeDifference]) -> Vec<Author<'t>> {
        let commands: Vec<_> = differences.iter().map(|found| command_behind(found, touches)).collect();
        let may_be_reformatted =
            |(found, command): (&TreeDifference, &Option<(&Touches, &Span)>)| match command {
                Some((_, Span { exempt: Exempt::Reformatted, .. }))
                    if found.before.is_some() && found.after.is_some() =>
                {
                    (found.before, found.after)
                }
                _ => (None, None),
            };
        let pairs =
            differences.iter().zip(&commands).map(|pair| (pair.0.path.as_path(), may_be_reformatted(pair)));
        let reformatted = self.compare(pairs, is_reformatted);
        let is_merged = |path: &Utf8Path| self.io.merge().is_some_and(|merge| merge.files.contains(path));
        let (mut brought, mut committed) = (BTreeMap::new(), BTreeMap::new());
        let mut is_gits = |found: &TreeDifference, span: &'t Span| {
            let (mark, path) = (&span.git, &found.path);
            let mut is_committed =
                || committed.entry(mark).or_insert_with(|| self.io.committed_since(mark)).contains(path);
            span.exempt == Exempt::Git
                || matches!(span.exempt, Exempt::Staged { may_edit } if found.is_staged && !(may_edit && is_committed()))
                || brought.entry(mark).or_insert_with(|| self.io.brought_since(mark)).get(path)
                    == Some(&found.after)
                || is_merged(path)
        };
        let author = |((found, command), is_reformatted): ((&TreeDifference, _), Option<bool>)| match command
        {
            _ if touches.iter().any(|one| one.files.contains_key(&found.path)) => Author::Named,
            None => Author::Unseen,
            Some((one, span)) if is_gits(found, span) => Author::Git(one),
            Some((one, span)) => match span.exempt {
                Exempt::Formatter | Exempt::Packages => Author::Tool(one),
                Exempt::Dependencies if crate::kinds::lists_dependencies(&found.path) => Author::Tool(one),
                Exempt::Reformatted
                    if is_reformatted == Some(true) && found.before.and(found.after).is_some() =>
                {
                    Author::Tool(one)
                }
                _ => Author::Command(one),
            },
        };
        differences.iter().zip(commands).zip(reformatted).map(author).collect()
    }

    /// Keeps these differences out of the count of the agent's lines, in any work that has touched their files.
    fn leave_uncounted(&mut self, differences: &[&TreeDifference]) {
        for index in (0..self.book().pages.len()).filter(|_| !differences.is_empty()) {
            let page = &self.book().pages[index];
            let history =
                |found: &&TreeDifference| page.files.get(&found.path).filter(|_| page.ending.is_none());
            let touched: Vec<_> =
                differences.iter().filter_map(|found| Some((*found, history(found)?.counted_from))).collect();
            let pairs = touched.iter().map(|(found, from)| (found.path.as_path(), (*from, found.before)));
            let lines = self.compare(pairs, lines_changed);
            let files = &mut self.book_mut().pages[index].files;
            for ((found, from), lines) in touched.into_iter().zip(lines) {
                let Some(history) = files.get_mut(&found.path) else { continue };
                if from != found.before {
                    history.carried = Some(history.carried.unwrap_or(0) + lines.unwrap_or(0));
                }
                history.counted_from = found.after;
            }
        }
    }

    fn update_pages(&mut self) {
        let (io, open): (_, Vec<_>) = (self.io, self.shared.fixes.iter().map(|fix| fix.id).collect());
        for page in self.book_mut().open_pages() {
            page.files.iter_mut().for_each(|(path, history)| history.after = io.version(path));
            if matches!(page.owner, Owner::Fix(id) if !open.contains(&id)) {
                // It was closed from another checkout, by a check that never saw this change.
                page.ending = Some(Ending::Untold);
            }
        }
        self.book_mut()
            .pages
            .retain(|page| page.ending.is_none() || page.files.values().any(FileHistory::differs));
    }

    /// Brings the short lists of files, which hooks and `status` read, into line with the book.
    fn update_tallies(&mut self) {
        for index in 0..self.book().pages.len() {
            let Page { owner, files, ending: None, .. } = &self.book().pages[index] else { continue };
            let mut tally = EditTally::default();
            tally.include(
                files.iter().filter(|(_, history)| history.is_edited()).map(|(path, _)| path.as_path()),
            );
            let own = match owner.clone() {
                Owner::Fix(id) => {
                    tally.lines = budget::size(self, id, &[]).lines;
                    self.shared.fixes.iter_mut().find(|fix| fix.id == id).map(|fix| &mut fix.spend)
                }
                Owner::Phase { plan, id } => self
                    .shared
                    .claims
                    .iter_mut()
                    .find(|claim| claim.plan == plan && claim.phase == id)
                    .map(|claim| &mut claim.spend),
                Owner::Nobody(_) => None,
            };
            own.into_iter()
                .for_each(|own| (own.files, own.lines) = (std::mem::take(&mut tally.files), tally.lines));
        }
    }
}

/// The command during which `found` came about. Of several that ran at once, it is the one that began last.
fn command_behind<'t>(found: &TreeDifference, touches: &'t [Touches]) -> Option<(&'t Touches, &'t Span)> {
    // A removal has only the time of its directory, which the agent's later edit there has overwritten.
    let is_hidden = |one: &Touches, span: &Span| {
        let is_between =
            |time: &Timestamp| span.from <= *time && time.duration_since(one.named_at).as_secs() < 2;
        found.after.is_none()
            && found.times.iter().any(is_between)
            && one.files.keys().any(|named| named.parent().is_some_and(|dir| found.path.starts_with(dir)))
    };
    let spans = touches.iter().flat_map(|one| one.spans.iter().map(move |span| (one, span)));
    let during =
        spans.filter(|(one, span)| found.times.iter().any(|time| span.covers(*time)) || is_hidden(one, span));
    during.max_by_key(|(_, span)| span.from)
}
