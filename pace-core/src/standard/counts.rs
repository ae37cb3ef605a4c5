//! How many tests ran and which failed, read from what well-known runners print.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::text::{among, excerpt};

/// How many names of failing tests are kept.
const MOST_NAMES: usize = 200;

/// How the tests of one run of a check came out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TestCounts"))]
pub struct Counts {
    /// Those that passed. Without `-v`, Go tells only of whole packages.
    pub passed: u32,
    /// Those that failed, or could not be loaded.
    pub failed: u32,
    /// Those that were skipped, or expected to fail.
    pub skipped: u32,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.skipped, "skipped")];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, word)| write!(f, ", {count} {word}"))
    }
}

/// Why a check that exited with 0 has not passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Hollow {
    /// Its runner ran no test.
    NoTests,
    /// Its runner's last word was that tests failed.
    HiddenFailure,
    /// Its runner was ended before it had finished.
    CutShort,
}

/// A phrase that follows "the check".
impl fmt::Display for Hollow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoTests => "ran no tests",
            Self::HiddenFailure => "exited with code 0, but its tests failed",
            Self::CutShort => "exited with code 0 before its tests had finished",
        })
    }
}

/// The lines that sum a run up, as how they start and what else they hold. Each number in them is followed by a
/// word that says what it counts.
const SUMMARIES: [(&str, &str); 9] = [
    ("test result: ", " passed; "),            // cargo
    ("Summary [", " run: "),                   // cargo nextest
    ("no tests ran in ", ""),                  // pytest
    ("Tests: ", " total"),                     // jest
    ("No tests found", ""),                    // jest
    ("Tests  ", "("),                          // vitest
    ("No test files found", ""),               // vitest
    ("Error: No test files found", ""),        // mocha
    ("testing: warning: no tests to run", ""), // go
];

/// The lines that name a failing test, as what stands before the name and what ends it.
const FAILURES: [(&str, &str); 10] = [
    ("FAILED ", " - "),    // pytest
    ("ERROR ", " - "),     // pytest
    ("FAIL: ", " ("),      // unittest
    ("ERROR: test", " ("), // unittest
    ("---- ", " stdout"),  // cargo
    ("not ok ", " #"),     // node
    ("✖ ", " ("),          // node
    ("● ", "\n"),          // jest
    ("FAIL  ", "\n"),      // vitest
    ("--- FAIL: ", " ("),  // go
];

/// Reads a check's output, a line at a time.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    /// The counts, once a runner has given any.
    pub counts: Option<Counts>,
    /// The first of the tests that failed.
    pub failing: Vec<String>,
    /// A coverage tool found too little of the code tested.
    pub lacks_coverage: bool,
    last_had_failures: bool,
    /// Runs that were announced, less those that were summed up.
    unfinished: i32,
    /// Each crate or package has a summary of its own, so the last few say nothing of the whole.
    is_in_parts: bool,
    /// unittest's total, until the next line says how many of them failed.
    ran: Option<u32>,
    /// Go has named tests since the last package's line.
    is_verbose: bool,
    /// mocha has begun its list of failures.
    lists_failures: bool,
}

impl Tally {
    /// Takes one line, without colours.
    pub fn read(&mut self, line: &str) {
        let line = line.trim().trim_matches('=').trim();
        self.name_failure(line);
        let is_coverage = line.contains("coverage") || line.contains("Coverage");
        self.lacks_coverage |=
            is_coverage && ["not reached", "threshold", "fail-under"].iter().any(|it| line.contains(it));
        let mut words = line.split_whitespace();
        let words: [&str; 4] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let number = |word: &str| word.parse::<u32>().ok();
        let counts = match words {
            _ if SUMMARIES.iter().any(|(start, sign)| line.starts_with(start) && line.contains(sign)) => {
                self.unfinished -= i32::from(words[0] == "test");
                self.is_in_parts |= words[0] == "test";
                Some(numbers_before_words(line))
            }
            ["running", count, "test" | "tests", ""] if number(count).is_some() => {
                return self.unfinished += 1;
            }
            [_, "_pytest.outcomes.Exit:", ..] => return self.unfinished += 1,
            [first, word, ..] if number(first).is_some() && is_pytest_summary(line, word) => {
                Some(numbers_before_words(line))
            }
            [count, word @ ("passing" | "failing" | "pending"), time, ""]
                if time.is_empty() != (word == "passing") =>
            {
                self.lists_failures = word == "failing";
                number(count)
                    .filter(|_| word == "passing" || self.counts.is_some())
                    .map(|count| counted(count, word))
            }
            ["#" | "ℹ", word @ ("pass" | "fail" | "cancelled" | "skipped" | "todo"), count, ""] => {
                number(count).filter(|&count| count > 0 || word == "pass").map(|count| counted(count, word))
            }
            ["Ran", count, "test" | "tests", "in"] => return self.ran = number(count),
            ["OK" | "FAILED" | "NO", ..] => self.ran.take().map(|total| unittest(total, line)),
            ["---", word @ ("PASS:" | "FAIL:" | "SKIP:"), ..] => {
                self.is_verbose = true;
                Some(counted(1, word.trim_end_matches(':')))
            }
            [word @ ("ok" | "FAIL" | "?"), _, _, _] if is_go_package(line) => {
                self.is_in_parts = true;
                let is_told = std::mem::take(&mut self.is_verbose) || line.contains("[no test");
                Some(counted((!is_told).into(), word))
            }
            _ => None,
        };
        let Some(more) = counts else { return };
        self.counts = Some(sum(self.counts.into_iter().chain([more])));
        self.last_had_failures = more.failed > 0 || self.last_had_failures && more.passed == 0;
    }

    /// Why an exit code of 0 does not count, if it does not. `is_whole` if nothing can have cut the output.
    pub fn hollow(&self, is_whole: bool) -> Option<Hollow> {
        match self.counts {
            _ if self.last_had_failures => Some(Hollow::HiddenFailure),
            _ if self.unfinished > 0 && is_whole => Some(Hollow::CutShort),
            Some(counts) if counts.passed == 0 && (is_whole || !self.is_in_parts) => Some(Hollow::NoTests),
            _ => None,
        }
    }

    fn name_failure(&mut self, line: &str) {
        let marked = FAILURES.iter().find(|(start, _)| line.starts_with(start)).map(|(start, end)| {
            let name = line[start.trim_end_matches("test").len()..].split(end).next().unwrap_or_default();
            // TAP numbers its tests.
            let unnumbered =
                || name.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '-']);
            if *start == "not ok " { unnumbered() } else { name }
        });
        let numbered =
            line.split_once(") ").filter(|(count, _)| self.lists_failures && count.parse::<u32>().is_ok());
        let Some(name) = marked.or(numbered.map(|(_, name)| name)) else { return };
        let name = excerpt(name.trim_end_matches(':'), 160);
        let is_noise =
            name.starts_with(['(', '-']) || name.starts_with("collecting") || name == "failing tests";
        if !is_noise && !name.is_empty() && self.failing.len() < MOST_NAMES && !self.failing.contains(&name) {
            self.failing.push(name);
        }
    }
}

/// Whether `line`, whose second word is `word`, is as `3 passed, 1 skipped in 0.12s` is.
fn is_pytest_summary(line: &str, word: &str) -> bool {
    let time =
        line.rsplit_once(" in ").and_then(|(_, time)| time.split(['s', ' ']).next()?.parse::<f32>().ok());
    let outcomes = "passed failed skipped deselected xfailed xpassed error errors";
    time.is_some() && among(outcomes, word.trim_end_matches(','))
}

/// Whether `line` is as `ok  <tab>shop/price<tab>0.01s` is.
fn is_go_package(line: &str) -> bool {
    let result = line.split('\t').nth(2);
    result.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit() || c == '[' || c == '('))
}

/// `count` tests that came out as `word` says.
fn counted(count: u32, word: &str) -> Counts {
    let of = |words: &str| if among(words, word) { count } else { 0 };
    Counts {
        passed: of("pass passed passing xpassed ok"),
        failed: of("fail failed failing failures error errors cancelled"),
        skipped: of("skip skipped ignored pending todo xfailed"),
    }
}

fn sum(pairs: impl Iterator<Item = Counts>) -> Counts {
    pairs.fold(Counts::default(), |all, more| Counts {
        passed: all.passed.saturating_add(more.passed),
        failed: all.failed.saturating_add(more.failed),
        skipped: all.skipped.saturating_add(more.skipped),
    })
}

fn numbers_before_words(line: &str) -> Counts {
    let words: Vec<_> = line.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect();
    sum(words.windows(2).filter_map(|pair| Some(counted(pair[0].parse().ok()?, pair[1]))))
}

/// The counts of `total` tests, where `line` is as `FAILED (failures=1, skipped=2)` is.
fn unittest(total: u32, line: &str) -> Counts {
    let pairs = line.split(['(', ',', ')']).filter_map(|part| part.trim().split_once('='));
    let word = |word| if word == "expected failures" { "skipped" } else { word };
    let others = sum(pairs.filter_map(|(name, count)| Some(counted(count.parse().ok()?, word(name)))));
    Counts { passed: total.saturating_sub(others.failed).saturating_sub(others.skipped), ..others }
}
