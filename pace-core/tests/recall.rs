//! Recall against labelled sets, and the index against changes to its files and damage to its bytes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use pace_core::decisions::recall::{Answer, Damaged, Index, Lookup, Source, Stored, Updated};
use pace_core::decisions::{Decision, file_of};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// File contents by path.
type Files = BTreeMap<String, String>;

/// Indexes `files`, and counts how many it read.
fn update(files: &Files, base: Option<Rc<Vec<u8>>>) -> (Updated, usize) {
    let stamp = |text: &str| u64::from_str_radix(&pace_core::base::text::digest([text]), 16).unwrap();
    let sources: Vec<_> =
        files.iter().map(|(path, text)| Source { path: path.clone(), stamp: stamp(text) }).collect();
    let reads = Cell::new(0);
    let read = |path: &str| {
        reads.set(reads.get() + 1);
        Ok(files[path].clone())
    };
    (Index::update(base.map(|base| base as Rc<dyn Stored>), 0, &sources, &read).unwrap(), reads.get())
}

fn index(files: &Files) -> Index {
    update(files, None).0.index
}

fn files<const N: usize>(decisions: [(&str, &str); N]) -> Files {
    decisions.into_iter().map(|(id, text)| (file_of(id), text.into())).collect()
}

fn ids(hits: Result<Answer, Damaged>) -> Vec<String> {
    hits.unwrap().decisions.into_iter().map(|decision| decision.id).collect()
}

struct Set {
    files: Files,
    /// The ids that answer each prompt.
    prompts: Vec<(Vec<&'static str>, &'static str)>,
}

impl Set {
    fn parse(text: &'static str) -> Self {
        let mut set = Self { files: Files::new(), prompts: Vec::new() };
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.split(" | ").collect::<Vec<_>>()[..] {
                [ids, prompt] => {
                    set.prompts.push((ids.split(' ').filter(|id| !"?-".contains(id)).collect(), prompt))
                }
                [id, statement, reasoning, action] => {
                    let [statement, reasoning, action] = [statement, reasoning, action].map(String::from);
                    let decision = Decision { statement, reasoning, action, ..Decision::default() };
                    set.files.insert(file_of(id), decision.markdown());
                }
                _ => panic!("neither a decision nor a prompt: {line}"),
            }
        }
        set
    }

    /// Asserts the percentages of answers in the top three and of unrelated prompts that get nothing, when each
    /// prompt meets the decisions that `among` gives for its answers.
    fn check(&self, label: &str, least: [usize; 2], among: impl Fn(usize, &[&str]) -> Rc<Index>) {
        let mut tally = [(0, 0); 2];
        for (number, (answers, prompt)) in self.prompts.iter().enumerate() {
            let found = ids(among(number, answers).answer(Lookup::Prompt(prompt), 3));
            let right = if answers.is_empty() {
                found.is_empty()
            } else {
                found.iter().any(|id| answers.contains(&&**id))
            };
            let (good, all) = &mut tally[usize::from(answers.is_empty())];
            (*good, *all) = (*good + usize::from(right), *all + 1);
            if !right {
                println!("  {prompt}: wanted {answers:?}, got {found:?}");
            }
        }
        println!("{label}: found {}/{}, silent {}/{}", tally[0].0, tally[0].1, tally[1].0, tally[1].1);
        assert!(tally.iter().zip(least).all(|((good, all), least)| good * 100 >= all * least), "{label}");
    }
}

const SETS: [(&str, &str); 2] =
    [("shop", include_str!("recall_sets/shop.txt")), ("devices", include_str!("recall_sets/devices.txt"))];

#[test]
fn prompts_recall_their_decision_and_unrelated_ones_nothing() {
    for (name, text) in SETS {
        let set = Set::parse(text);
        let index = Rc::new(index(&set.files));
        set.check(name, [90, 90], |_, _| index.clone());
    }
}

#[test]
fn prompts_that_only_share_words_recall_nothing() {
    let index = Rc::new(index(&SETS.iter().flat_map(|(_, text)| Set::parse(text).files).collect()));
    Set::parse(include_str!("recall_sets/unrelated.txt")).check("unrelated", [0, 90], |_, _| index.clone());
}

/// Recall knows words and not their senses, so this set's unrelated prompts mostly do get an answer.
#[test]
fn prompts_recall_their_decision_in_a_set_that_nothing_was_tuned_to() {
    let set = Set::parse(include_str!("recall_sets/clinic.txt"));
    let index = Rc::new(index(&set.files));
    set.check("clinic", [90, 25], |_, _| index.clone());
}

#[test]
fn recall_works_with_three_decisions() {
    for (name, text) in SETS {
        let set = Set::parse(text);
        set.check(&format!("{name}, three at a time"), [90, 90], |number, answers| {
            let others = set.files.keys().cycle().step_by(7).skip(number).cloned();
            let paths = answers.iter().map(|id| file_of(id)).chain(others).take(3);
            Rc::new(index(&paths.map(|path| (path.clone(), set.files[&path].clone())).collect()))
        });
    }
}

#[test]
fn superseded_and_retired_decisions_never_come_back() {
    let old = ("old", "# Queue jobs in RabbitMQ\n- **Paths:** `jobs`");
    for (successor, expected) in [
        ("# Queue jobs in Kafka\nSupersedes: Old", &["new"][..]),
        ("# Queue jobs in Kafka\nSupersedes: old, new", &["new"]),
        ("# Queue jobs in Kafka\nSupersedes: old\nRetired: no queue now", &[]),
        ("<<<<<<< ours\n# Kafka\n=======\n# NATS\n>>>>>>> theirs\nSupersedes: old", &[]),
    ] {
        let index = index(&files([old, ("new", successor)]));
        assert_eq!(ids(index.answer(Lookup::Prompt("the RabbitMQ queue"), 3)), expected, "{successor}");
        assert_eq!(ids(index.answer(Lookup::Words(""), 9)), expected);
        assert!(ids(index.answer(Lookup::Paths(&["jobs/run.rs".into()]), 3)).is_empty());
    }
}

#[test]
fn a_malformed_file_is_named_and_the_rest_work() {
    let index = index(&files([("empty", "\n"), ("glob", "# A\nPaths: src/[x"), ("good", "# Sign webhooks")]));
    let problems = index.answer(Lookup::Nothing, 0).unwrap().problems;
    assert!(problems[0].starts_with(".pace/decisions/empty.md: it states no decision."), "{problems:?}");
    assert!(problems[1].starts_with(".pace/decisions/glob.md: "), "{problems:?}");
    assert_eq!(ids(index.answer(Lookup::Prompt("add a webhook"), 3)), ["good"]);
}

#[test]
fn paths_find_the_decisions_that_concern_them() {
    for (pattern, path, covered) in [
        ("src/auth/**", "src/auth/deep/token.rs", true),
        ("src/auth/", "src/auth/token.rs", true),
        ("./src/auth", "src/auth/token.rs", true),
        ("src/auth", "src/authors.rs", false),
        ("src/auth/**", "lib/src/auth/token.rs", false),
        ("src/*.rs", "src/lib.rs", true),
        ("src/*.rs", "src/auth/token.rs", false),
        ("*.sql", "db/001.sql", true),
        ("**/*.{ts,tsx}", "web/App.tsx", true),
        ("Dockerfile", "api/Dockerfile", true),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ("文档/**", "文档/说明.md", true),
    ] {
        let index = index(&files([("it", &format!("# It\nPaths: `{pattern}`"))]));
        assert_eq!(
            !ids(index.answer(Lookup::Paths(&[path.into()]), 3)).is_empty(),
            covered,
            "{pattern} and {path}"
        );
    }
    let nested = files([("a", "# A\nPaths: **"), ("b", "# B\nPaths: src"), ("c", "# C\nPaths: src/lib.rs")]);
    let hits = index(&nested).answer(Lookup::Paths(&["src/lib.rs".into()]), 2);
    assert_eq!((hits.as_ref().unwrap().left_out, ids(hits)), (1, vec!["c".into(), "b".into()]));
}

#[test]
fn a_search_also_matches_parts_of_words_and_paths() {
    let index = index(&files([("a", "# Authorise by role\nPaths: src/acl"), ("b", "# 分布式锁用 Redisson")]));
    for (words, expected) in
        [("AUTHOR", &["a"][..]), ("锁", &["b"]), ("src/acl/mod.rs", &["a"]), ("kafka", &[])]
    {
        assert_eq!(ids(index.answer(Lookup::Words(words), 9)), expected, "{words}");
    }
}

#[test]
fn rows_of_decision_tables_are_searched_once_each() {
    let table = "| Decision | Rationale |\n|--|--|\n| Stream the `CSV` | Memory |\n| | |\n| [Decision] | [why] |\n| ~~XML~~ | old |\n";
    let plan = format!(
        "{table}\n| 理由 | 决策 |\n|--|--|\n| 快 | 使用缓存 |\n\n| Error | Fix |\n|--|--|\n| a | b |\n\n\
         ```\n| Decision | Why |\n|--|--|\n| fenced | x |\n```\n\n<!-- ARCHIVE -->\n\n| Decision | Why |\n|--|--|\n| history | x |\n"
    );
    let dir = ".planning/.archive/2027-01-02-export";
    let files =
        Files::from([(format!("{dir}/task_plan.md"), plan), (format!("{dir}/findings.md"), table.into())]);
    let found = index(&files).answer(Lookup::Words(""), 9).unwrap().decisions;
    let mut rows: Vec<_> = found.iter().map(|row| [&*row.statement, &row.reasoning, &row.work]).collect();
    rows.sort();
    assert_eq!(
        rows,
        [["Stream the `CSV`", "Memory", "2027-01-02-export"], ["使用缓存", "快", "2027-01-02-export"]]
    );
}

#[test]
fn an_updated_index_reads_only_what_changed_and_answers_as_a_fresh_one() {
    let mut set = Set::parse(SETS[0].1);
    let base = update(&set.files, None).0.base;
    set.files.remove(&file_of("pnpm-only"));
    set.files.extend(files([
        ("no-orm", "# Diesel is the ORM, for joins too"),
        ("kafka", "# Background jobs go through Kafka\nSupersedes: queue-postgres"),
    ]));
    let (updated, reads) = update(&set.files, base);
    assert_eq!((reads, updated.base), (2, None));
    let fresh = index(&set.files);
    for prompt in set.prompts.iter().map(|(_, prompt)| *prompt).chain([""]) {
        assert_eq!(
            updated.index.answer(Lookup::Prompt(prompt), 3),
            fresh.answer(Lookup::Prompt(prompt), 3),
            "{prompt}"
        );
        assert_eq!(
            updated.index.answer(Lookup::Words(prompt), 5),
            fresh.answer(Lookup::Words(prompt), 5),
            "{prompt}"
        );
    }
}

#[test]
fn damage_to_any_byte_is_noticed_or_harmless() {
    let sound =
        update(&files([("hooks", "# Sign webhooks\nPaths: src"), ("cents", "# Prices are cents")]), None)
            .0
            .recent;
    let answers = |bytes: Vec<u8>| {
        let index = Index::open(Rc::new(bytes), || None)?;
        Ok((
            index.answer(Lookup::Prompt("webhooks"), 3)?,
            index.answer(Lookup::Paths(&["src/a.rs".into()]), 3)?,
        ))
    };
    let expected: Result<_, Damaged> = answers(sound.to_vec());
    assert!(expected.is_ok());
    for at in 0..sound.len() {
        let (mut flipped, mut zeroed) = (sound.to_vec(), sound.to_vec());
        flipped[at] ^= 1 << (at % 8);
        zeroed[at..].iter_mut().take(16).for_each(|byte| *byte = 0);
        for found in [flipped, zeroed, sound[..at].to_vec()].map(answers) {
            assert!(found == expected || found == Err(Damaged), "byte {at}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_indexed_and_found_by_its_own_words(text in "(\\PC|[aA1s_ #|:*`ー库存の\\r\\n-]|Paths: |---\n){0,60}") {
        let index = index(&files([("it", &text)]));
        for decision in index.answer(Lookup::Words(""), 1).unwrap().decisions {
            prop_assert_eq!(ids(index.answer(Lookup::Words(&decision.statement), 1)), ["it"]);
        }
        prop_assert!(index.answer(Lookup::Prompt(&text.repeat(40)), 3).is_ok());
    }
}
