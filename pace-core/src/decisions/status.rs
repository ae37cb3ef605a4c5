//! What a line of a decision record says of its standing, in the many ways that people write it.

use crate::base::text::among;

/// What a line says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Said<'a> {
    /// The record no longer holds.
    Ended,
    /// A part of it no longer holds.
    PartlyEnded,
    /// It has yet to be accepted.
    Proposed,
    /// It was turned down.
    Rejected,
    /// It takes the place of the records that this text names.
    Supersedes(&'a str),
}

const ENDED: &str = "superseded superceded superseeded superseded-by superseded_by supersededby replaced deprecated obsolete \
    obsoleted retired withdrawn revoked reverted reversed abandoned outdated dead \
    cancelled canceled archived overridden overruled rescinded ersetzt abgelöst veraltet remplacé remplacée obsolète \
    reemplazado reemplazada sustituido substituído substituída obsoleto obsoleta заменено устарело";
/// The same in scripts that have no spaces.
const ENDED_WITHIN: [&str; 10] =
    ["废弃", "廢棄", "废止", "弃用", "被取代", "已取代", "被替代", "廃止", "폐기", "대체됨"];
/// What a record that has ended is "no longer".
const IN_FORCE: &str = "valid applies applicable relevant current active accepted holds";
const SUPERSEDES: &str = "supersedes supercedes superseeds supersede replaces obsoletes deprecates";
const PARTLY: &str = "partly partially partial part parts teilweise partiellement parcialmente";
/// What limits a record that takes the place of another to a part of it.
const LIMITS: &str = "only except clause remain remains otherwise";
/// What names a part, straight after the record that has it.
const PARTS: &str = "section sections phase step item point rule";
const PROPOSED: &str = "proposed proposal pending draft wip open";
const ACCEPTED: &str = "accepted approved";
const REJECTED: &str = "rejected declined abgelehnt";
/// What may stand before such a word, where it is about the whole record.
const FILLER: &str = "this it adr decision record document proposal is was has been now and later then fully entirely \
    completely accepted approved status state note warning important caution on";
/// What may follow one, where it is no adjective.
const LINKS: &str = "by in on as since see with adr and because due durch par por";
const NOTHING: &str = "none n na no not false null nothing tbd";

/// What each clause of `line` says. The line is in lower case.
pub(super) fn said(line: &str) -> impl Iterator<Item = Said<'_>> {
    let line = &line[..line.floor_char_boundary(MOST_BYTES)];
    // A template's list of all the statuses says none.
    let has_year =
        line.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4 && digits.starts_with("20"));
    let is_choice = line.contains("proposed") && line.contains("deprecated") && !has_year;
    let starts = line
        .match_indices([';', ',', '(', '|', '—', '→', '.', '，', '；', '·', '•'])
        .map(|(at, mark)| at + mark.len());
    // Several fields may share a line.
    let fields = line.match_indices("status").map(|(at, _)| at).filter(|&at| {
        line[..at].trim_end().ends_with(['*', '·', '•', '|'])
            && line[at + "status".len()..].starts_with([':', '*'])
    });
    // Later in a sentence, "deprecated" may be said of anything.
    let is_about_record = |&at: &usize| {
        let mut words = line[at..].split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let is_plain = words
            .clone()
            .take(6)
            .any(|word| word.starts_with("super") && among(ENDED, word) || among(SUPERSEDES, word));
        !is_in_link(&line[..at])
            && (is_plain || line.contains("status") && words.nth(1).is_none_or(|next| next == "by"))
    };
    let clauses = std::iter::once(0).chain(starts.filter(is_about_record)).chain(fields);
    clauses.filter(move |_| !is_choice).filter_map(|at| clause(&line[at..]))
}

/// The number of the last clause of `line` that accepts the record.
pub(super) fn acceptance(line: &str) -> Option<usize> {
    last_clause(line, |word, rest| among(ACCEPTED, word) && !rest.contains(&"instead"))
}

/// The same for one that turns it down, which "Rejected alternatives" does not.
pub(super) fn rejection(line: &str) -> Option<usize> {
    last_clause(line, |word, rest| {
        among(REJECTED, word) && rest.first().is_none_or(|next| among(LINKS, next) || *next == "after")
    })
}

/// The number of the last clause of `line` that is about this record and `says` so, given its first telling word.
fn last_clause(line: &str, says: impl Fn(&str, &[&str]) -> bool) -> Option<usize> {
    let clauses = line
        .split([';', ',', '(', '|', '—', '→', '>', '.', '，', '；', '·'])
        .flat_map(|part| part.split(" - "));
    let rules = |clause: &str| {
        let words: Vec<_> =
            clause.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let is_of_another = clause
            .split_once("adr")
            .is_some_and(|(_, rest)| rest.trim_start_matches([' ', '-']).starts_with(char::is_numeric));
        let lead = words.iter().take_while(|word| among(FILLER, word) || **word == "proposed").count();
        (0..words.len().min(lead + 1))
            .any(|at| !(is_of_another && words[..at].contains(&"adr")) && says(words[at], &words[at + 1..]))
    };
    clauses.enumerate().filter(|(_, clause)| rules(clause)).last().map(|(at, _)| at)
}

/// A line is read this far.
const MOST_BYTES: usize = 600;

/// Whether `head` ends inside a link, whose words are another record's title.
fn is_in_link(head: &str) -> bool {
    head.rfind('[') > head.rfind(']') || head.rfind("](").is_some_and(|at| !head[at..].contains(')'))
}

/// What the clause at the start of `text` says.
fn clause(text: &str) -> Option<Said<'_>> {
    let own = text.split([';', '，', '；']).next().unwrap_or(text);
    let head = own.split("](").next().unwrap_or(own);
    let words = || {
        head.split(|c: char| !(c.is_alphanumeric() || "-_".contains(c)))
            .map(|word| word.trim_matches(['-', '_']))
    };
    let words = || words().filter(|word| word.contains(char::is_alphabetic));
    // "Part" may as well be in the title of the record that is named.
    let unlinked = own.split('[').map(|part| {
        part.split_once(']').map_or(part, |(_, rest)| rest.split_once(')').map_or(rest, |(_, rest)| rest))
    });
    let unlinked = unlinked.collect::<Vec<_>>().join(" ").replace("as part of", "");
    let has = |list| unlinked.split(|c: char| !c.is_alphabetic()).any(|word| among(list, word));
    let is_partial = own.contains("部分") || has(PARTLY);
    let ended = if is_partial { Said::PartlyEnded } else { Said::Ended };
    let mut telling = words().skip_while(|word| {
        (among(FILLER, word) || among(PARTLY, word)) && !among(PROPOSED, word) || *word == "proposal"
    });
    let word = telling.next()?;
    let rest = crate::base::markdown::after(text, word);
    if among(ENDED, word) {
        let next = words().skip_while(|other| other.as_ptr() <= word.as_ptr()).find(|next| *next != "by");
        let is_label =
            rest.trim_start_matches(" by").trim_start_matches(['*', '_', ' ']).starts_with([':', '|'])
                && (rest.starts_with(" by") || !rest.trim_start().starts_with('|'));
        let is_blank = is_label && next.map_or(!rest.contains(char::is_numeric), |next| among(NOTHING, next));
        let goes_on = rest
            .strip_prefix(' ')
            .and_then(|rest| rest.split(|c: char| !c.is_alphanumeric()).next())
            .filter(|next| next.starts_with(char::is_alphabetic) && !word.ends_with("by"));
        let is_of_another = rest.starts_with(" by this");
        (!is_blank && !is_of_another && goes_on.is_none_or(|next| among(LINKS, next) || among(PARTLY, next)))
            .then_some(if names_a_respect(rest) { Said::PartlyEnded } else { ended })
    } else if among(SUPERSEDES, word) {
        (!is_partial && !has(LIMITS))
            .then(|| Said::Supersedes(&rest[..rest.find([';', '；']).unwrap_or(rest.len())]))
    } else if word == "no"
        && rest
            .strip_prefix(" longer ")
            .and_then(|rest| rest.split([' ', '.', ',', '*']).next())
            .is_some_and(|next| among(IN_FORCE, next))
    {
        Some(ended)
    } else if among(PROPOSED, word)
        || among("in under", word)
            && among(
                "review discussion",
                rest.split_whitespace().next().unwrap_or_default().trim_matches(['*', '.', ',', '|']),
            )
    {
        Some(Said::Proposed)
    } else if among(REJECTED, word)
        || word == "not" && telling.next().is_some_and(|next| among("accepted approved adopted", next))
    {
        Some(Said::Rejected)
    } else {
        let is_ended = |word: &&str| ENDED_WITHIN.iter().any(|end| word.contains(end));
        words().take(2).find(is_ended).map(|_| ended)
    }
}

/// Whether `rest` goes on as "in its details by" does, and not as "in 2026 by" or "in favour of".
fn names_a_respect(rest: &str) -> bool {
    rest.strip_prefix(" in ").and_then(|rest| rest.split_once(" by ")).is_some_and(|(respect, _)| {
        !respect.contains(char::is_numeric)
            && !respect.split(' ').any(|word| among("favor favour full entirety whole turn", word))
    })
}

/// `line` without the choices whose boxes are empty, and without the ticks of the others.
pub(super) fn chosen(line: &str) -> String {
    line.split("[x] ").map(|part| part.split("[ ]").next().unwrap_or(part)).collect()
}

/// The records that `text` starts by naming: each a file's name without its ending, or else a number.
pub(super) fn named(text: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', ':', ',', '*', '_', '`', '"', '|', '&', '#']);
        rest = rest.strip_prefix("and ").unwrap_or(rest);
        let link = rest
            .strip_prefix('[')
            .and_then(|link| link.split_once("]("))
            .and_then(|(_, target)| target.split_once(')'));
        let (name, after) = link.unwrap_or_else(|| {
            let start = rest
                .trim_start_matches('[')
                .trim_start_matches("adr")
                .trim_start_matches([' ', '-', '_', '#']);
            start.split_at(start.find([' ', ',', ']', '`', '"', '*', ')', '|']).unwrap_or(start.len()))
        });
        // As in "Replaces 2 cron jobs".
        let is_count = rest.starts_with(|c| ('1'..='9').contains(&c))
            && name.parse::<u32>().is_ok()
            && after
                .strip_prefix(' ')
                .and_then(|after| after.split(' ').next())
                .is_some_and(|next| next.starts_with(char::is_alphabetic) && !among(LINKS, next));
        if is_count {
            return found;
        }
        let name = name.rsplit('/').next().unwrap_or(name).trim_end_matches(['.', ':']);
        match name.split_once(".md").or_else(|| name.split_once(".html")).map_or(name, |(stem, _)| stem) {
            // "ADR-3 §2" and "ADR-3's default" name only a part of it.
            _ if after.trim_start().starts_with(['§', '\'', '’'])
                || after.split_whitespace().next().is_some_and(|next| among(PARTS, next)) =>
            {
                return found;
            }
            stem if stem.contains(char::is_numeric) && !stem.contains(['\'', '’']) || link.is_some() => {
                found.push(stem.into())
            }
            _ => return found,
        }
        rest = after.trim_start_matches(']');
    }
}
