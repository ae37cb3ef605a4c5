//! What is known of words before any decision is read. With a handful of decisions, counting cannot tell
//! "file" from "webhook"; these lists can.

use memchr::memmem;
use rust_stemmers::{Algorithm, Stemmer};

/// Words that carry no subject.
const STOP: &str = include_str!("stop_words.txt");
/// Words of everyday talk about code, whatever the subject.
const COMMON: &str = include_str!("common_words.txt");
/// Words for parts that most software has, which name a subject only loosely.
const BROAD: &str = include_str!("broad_words.txt");
/// Chinese characters that mostly stand alone, so that a pair with one of them is seldom a word.
const LOOSE: &str = "一上下不与个为也从他以会你先再到又只和在她它对就很想我或把是更有来用给能被要让该说还这那都里這個為給讓還";

/// The words of `list` that begin with `prefix`.
fn starting_with<'a>(list: &'static str, prefix: &'a str) -> impl Iterator<Item = &'static str> + 'a {
    memmem::find_iter(list.as_bytes(), prefix)
        .filter(move |&at| at == 0 || list.as_bytes()[at - 1].is_ascii_whitespace())
        .filter_map(move |at| list[at..].split_ascii_whitespace().next())
}

pub(super) fn is_stop(word: &str) -> bool {
    starting_with(STOP, word).any(|listed| listed == word)
}

/// Whether `term`, which is already stemmed, says little about the subject.
pub(super) fn is_common(term: &str) -> bool {
    // Small and round numbers are quantities. Others name something: a status, a port, a standard.
    term.parse::<u64>().is_ok_and(|number| number < 100 || number % 50 == 0) || has_stem(COMMON, term)
}

/// Whether `term`, which is already stemmed, could be the subject in almost any project.
pub(super) fn is_broad(term: &str) -> bool {
    has_stem(BROAD, term)
}

fn has_stem(list: &'static str, term: &str) -> bool {
    // Stemming may rewrite the last letter: "copy" becomes "copi".
    let prefix = term.strip_suffix(['i', 'e']).filter(|rest| !rest.is_empty()).unwrap_or(term);
    starting_with(list, prefix).any(|listed| listed == term || stem(listed) == term)
}

pub(super) fn has_loose_character(pair: &str) -> bool {
    pair.chars().any(|c| LOOSE.contains(c))
}

/// The form that the inflections and usual abbreviations of a lower-case word share.
pub(super) fn stem(word: &str) -> String {
    let word = match word {
        "a11y" => "accessibility",
        // The stemmer would take a "d" for a doubled letter.
        "added" | "adding" => "add",
        "authentication" | "authenticate" | "authenticated" | "authn" => "auth",
        "configuration" | "configure" | "configured" | "cfg" => "config",
        "db" | "dbs" => "database",
        "dep" | "deps" => "dependency",
        "env" => "environment",
        "i18n" | "internationalisation" => "internationalization",
        "indices" => "index",
        "js" => "javascript",
        "k8s" => "kubernetes",
        "mfa" => "2fa",
        "npe" | "nullable" | "nullability" | "nullness" => "null",
        "postgresql" | "pg" => "postgres",
        "prod" => "production",
        "signin" | "logon" => "login",
        "ts" => "typescript",
        other => other,
    };
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}
