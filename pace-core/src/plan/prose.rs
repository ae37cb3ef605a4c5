//! Unmarked text that says, in words, that work is left: `## Remaining`, `TODO: …`, "Phase 3 has not started".
//!
//! A finished plan often ends with ideas and with what the reader should do now, and often begins by describing what
//! was missing. Neither is work left, so each sign counts only in the parts of a plan where it can mean nothing else.

use super::Status;
use super::claim::{Form, StatusMark, is_icon};
use super::entry::{self, Entry};
use super::field::{self, Field};
use super::topic::{Topic, is_left, name_of};
use super::vocabulary::{
    ASIDE, BUILD, EXCEPT, IDEA, LATER, NEXT_STEPS, NO, NOTHING, PARTLY, PHASE, PHASES, PROGRESS, REMAIN,
    REMAINING, REST, SKIPPED, STATUS, SUMMARY, UNDONE,
};
use super::words::word_starts;
use crate::base::markdown::{Block, Kind, after, cells};

/// A heading such as "Remaining work" or a line such as "TODO: tests", with what it introduces.
struct Lead<'b, 'a> {
    /// The rest of its own line.
    rest: &'a str,
    below: &'b [Block<'a>],
}

impl<'b, 'a> Lead<'b, 'a> {
    /// The block at `index`, if it starts with a name that `is_wanted`.
    fn at(blocks: &'b [Block<'a>], index: usize, is_wanted: impl Fn(&str) -> bool) -> Option<Self> {
        let block = &blocks[index];
        let (head, rest) = block.text.split_once([':', '：']).unwrap_or((block.text, ""));
        // A heading may give two names, as in "Known gaps / Not yet done".
        let is_heading = matches!(block.kind, Kind::Heading(_));
        let names = || head.split(|c| is_heading && matches!(c, '/' | '&')).map(name_of);
        let end = match block.kind {
            Kind::Heading(1) => return None,
            _ if !names().any(|name| is_wanted(name.trim_end_matches('。'))) || LATER.within(head) => {
                return None;
            }
            Kind::Heading(_) => {
                // Its subsections are its own as long as they only group its entries.
                let stands_alone = |inner: &Block| {
                    let entry = Entry::read(inner.text, true);
                    entry.is_named() || !entry.claims.is_empty() || Topic::of(inner.text) != Topic::Other
                };
                let ends =
                    |&at: &usize| matches!(blocks[at].kind, Kind::Heading(_)) && stands_alone(&blocks[at]);
                (index + 1..block.next).find(ends).unwrap_or(block.next)
            }
            Kind::Item => block.next,
            Kind::Line => index + 1 + blocks[index + 1..].iter().take_while(|b| b.kind == Kind::Item).count(),
            Kind::Header | Kind::Row => return None,
        };
        Some(Self { rest, below: &blocks[index + 1..end] })
    }

    /// The first thing in it that is not marked as dealt with, and that `counts`.
    fn first_open(&self, lead: &'b Block<'a>, counts: impl Fn(&str) -> bool) -> Option<&'b Block<'a>> {
        let is_open = |text| is_open(text) && counts(undecorated(text));
        if !undecorated(self.rest).is_empty() && !matches!(lead.kind, Kind::Heading(_)) {
            return is_open(self.rest).then_some(lead);
        }
        // Beside a list, a paragraph is a remark, and so is whatever is nested in an item.
        let outermost = self.below.iter().filter(|b| b.kind == Kind::Item).map(|b| b.indent).min();
        let has_prose =
            outermost.is_none() && !self.below.first().is_some_and(|first| denies_work(first.text));
        self.below.iter().find(|block| match block.kind {
            Kind::Item => Some(block.indent) == outermost && is_open(block.text),
            Kind::Line => has_prose && is_open(block.text),
            Kind::Row => cells(block.text).all(|cell| !is_settled(cell)) && is_open(block.text),
            Kind::Heading(_) | Kind::Header => false,
        })
    }
}

/// The first open entry of the list of remaining work that the block at `index` introduces.
pub(super) fn left_under<'b, 'a>(blocks: &'b [Block<'a>], index: usize) -> Option<&'b Block<'a>> {
    let block = &blocks[index];
    let heads_the_rest =
        |name: &str| matches!(block.kind, Kind::Heading(_)) && REST.starts(name) && !ASIDE.ends(name);
    let lead = Lead::at(blocks, index, |name| is_left(name) || heads_the_rest(name))?;
    // "Not started." introduces nothing, and says it all.
    let is_statement = block.kind == Kind::Line && lead.below.is_empty() && !block.text.contains([':', '：']);
    if is_statement { Some(block) } else { lead.first_open(block, |_| true) }
}

/// The first of the next steps at `index` that goes on building. Reviewing, releasing and ideas are not the plan's.
pub(super) fn building_under<'b, 'a>(blocks: &'b [Block<'a>], index: usize) -> Option<&'b Block<'a>> {
    let builds = |text: &str| BUILD.starts(text) && !IDEA.within(text) && !LATER.within(text);
    Lead::at(blocks, index, |name| NEXT_STEPS.is(name))?.first_open(&blocks[index], builds)
}

/// The ids of the phases that `text` names, if it speaks of work as open or `is_ahead` anyway.
pub(super) fn open_phases(text: &str, is_ahead: bool) -> Vec<String> {
    let mut mentions = word_starts(text).filter(|rest| PHASE.starts(rest) || PHASES.starts(rest)).peekable();
    let is_open = || is_ahead || REMAINING.within(text) || UNDONE.within(text);
    if mentions.peek().is_none() || !is_open() || LATER.within(text) || SKIPPED.within(text) {
        return Vec::new();
    }
    // A longer code after a phase's name is a commit.
    mentions.flat_map(field::phase_ids).filter(|id| id.len() < 6).collect()
}

/// Whether a line that is no task says that something is not done. `topic` is that of its section; in a phase, none.
pub(super) fn says_undone(block: &Block, topic: Option<Topic>) -> bool {
    let text = undecorated(block.text);
    let reports = matches!(topic, Some(Topic::Status | Topic::CurrentPhase));
    let admits = |clause: &str| UNDONE.within(clause) && !NOTHING.within(clause) && !LATER.within(clause);
    match block.kind {
        Kind::Item | Kind::Line if reports => text.split(['.', ';', '。', '；']).any(admits),
        Kind::Item | Kind::Line => UNDONE.starts(text) && !StatusMark::read(text).is_some_and(is_plain_word),
        _ => false,
    }
}

/// "Blocked requests are logged" starts as a status does.
fn is_plain_word(claim: StatusMark) -> bool {
    !claim.word.contains(' ')
}

/// Whether a line gives the whole plan's progress as a part: `Progress: 2/3 phases`, `Overall: 60%`.
pub(super) fn counts_a_part(block: &Block) -> bool {
    block.text.split_once([':', '：']).is_some_and(|(key, value)| {
        [&PROGRESS, &SUMMARY, &STATUS].iter().any(|words| words.ends(name_of(key)))
            && StatusMark::read(value.trim_start_matches('*')).is_some_and(|claim| {
                !claim.status.is_settled() && claim.word.contains(|c: char| c.is_ascii_digit())
            })
    })
}

/// Whether a heading or an unmarked item ends with an open status: `Deploy — pending`, `Deploy ⏳`.
pub(super) fn ends_open(block: &Block, topic: Option<Topic>) -> bool {
    let is_heading = matches!(block.kind, Kind::Heading(_));
    let ending = &block.text[block.text.floor_char_boundary(block.text.len().saturating_sub(24))..];
    let may_end_so = ending.ends_with(is_icon) || REMAINING.within(ending) || UNDONE.within(ending);
    if !(is_heading || may_end_so || topic == Some(Topic::Status)) || block.text.starts_with('`') {
        return false;
    }
    let entry = Entry::read(block.text, block.kind != Kind::Item);
    // ❌ and ⛔ as often mark what not to do.
    let is_plain = |claim: &StatusMark| match claim.form {
        Form::Emoji => {
            claim.status != Status::Blocked
                && !claim.span.starts_with(['❌', '✗', '✘'])
                && after(block.text, claim.span).is_empty()
        }
        _ => is_heading && claim.form == Form::Word || is_plainly_open(claim),
    };
    // That the next steps have not been taken goes without saying.
    let is_news = |claim: &StatusMark| claim.status != Status::Pending || !NEXT_STEPS.is(name_of(block.text));
    entry.claims.iter().all(StatusMark::is_open)
        && entry.claims.iter().any(|claim| is_plain(claim) && is_news(claim))
}

/// Whether a status is in words that are said only of work, unlike "running", "open" and "failed".
pub(super) fn is_plainly_open(claim: &StatusMark) -> bool {
    REMAINING.is(claim.word) || UNDONE.is(claim.word)
}

/// Whether a task's text ends by admitting that it was done only in part.
pub(super) fn is_partial(task: &str) -> bool {
    let remark = task.strip_suffix([')', '）']).and_then(|text| text.rsplit_once(['(', '（']));
    remark.is_some_and(|(_, remark)| {
        PARTLY.is(remark)
            || PARTLY.starts(remark) && StatusMark::read(remark).is_some_and(|c| c.word == remark)
    })
}

/// Whether an entry in a list of work stands for some, and has no mark that settles it.
pub(super) fn is_open(text: &str) -> bool {
    let words = undecorated(text);
    let is_marked = entry::mark(text.trim_start()).is_some_and(|(claim, _)| claim.status.is_settled());
    let is_nothing = words.is_empty()
        || says_none(words) && !EXCEPT.within(words)
        || words.split(' ').next() == Some("0")
        || text.starts_with(['(', '（']);
    // A phase has a status of its own, or is reported for the lack of one.
    let is_judged_elsewhere = entry::names_phase(words) || Field::read(text).is_some();
    !(is_nothing || is_marked || is_judged_elsewhere || text.contains("~~") || is_settled(text))
}

/// Whether a paragraph says that nothing is left, which makes remarks of those after it.
fn denies_work(text: &str) -> bool {
    text.split(['.', '。']).any(|sentence| says_none(undecorated(sentence))) && !EXCEPT.within(text)
}

/// Whether `text` is as "None" or "No work remains" is. "No tests for the parser" names what is left.
fn says_none(text: &str) -> bool {
    let names_a_lack = |rest: &str| {
        rest.trim_start_matches([' ', '-']).starts_with(char::is_alphabetic) && !REMAIN.within(rest)
    };
    NOTHING.starts(text) && !NO.strip(text).is_some_and(names_a_lack)
}

fn is_settled(text: &str) -> bool {
    let claims = StatusMark::apart(text).into_iter().chain(Entry::read(text, false).claims);
    claims.map(|claim| claim.status.is_settled()).min().unwrap_or(false)
}

fn undecorated(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}
