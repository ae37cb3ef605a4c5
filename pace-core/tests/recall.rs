//! Recall against labelled sets, and the index against changes to its files and damage to its bytes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use pace_core::decisions::recall::{
    Answer, Damaged, Folders, InHand, Index, Lookup, Source, Stored, Updated,
};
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
    (
        Index::update(base.map(|base| base as Rc<dyn Stored>), Folders::default(), &sources, &read).unwrap(),
        reads.get(),
    )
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
fn prompts_recall_their_decision_among_words_with_two_senses() {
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

/// One repository's decision records and commit subjects, with the records that each subject should bring up.
#[derive(serde::Deserialize)]
struct Labelled {
    decisions: Vec<BTreeMap<String, String>>,
    prompts: Vec<LabelledPrompt>,
}

#[derive(serde::Deserialize)]
struct LabelledPrompt {
    text: String,
    relevant: Vec<String>,
    /// On the subject, but not needed.
    arguable: Vec<String>,
}

#[test]
#[ignore = "needs PACE_LABELLED_RECALL"]
fn labelled_recall_keeps_quiet_and_finds_what_is_wanted() {
    let folder =
        std::fs::read_dir(std::env::var_os("PACE_LABELLED_RECALL").expect("PACE_LABELLED_RECALL is not set"));
    let sets = folder
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("json".as_ref()));
    let mut passes = Vec::new();
    for path in sets {
        let set: Labelled = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let record = |one: &BTreeMap<String, String>| {
            (
                format!("docs/adr/{}.md", one["id"]),
                format!("# {}\n\n## Decision\n\n{}\n", one["statement"], one["reasoning"]),
            )
        };
        let index = index(&set.decisions.iter().map(record).collect());
        let [mut silent, mut on_subject, mut found] = [(0, 0); 3];
        let add =
            |tally: &mut (usize, usize), good: usize, all: usize| *tally = (tally.0 + good, tally.1 + all);
        for LabelledPrompt { text, relevant, arguable } in &set.prompts {
            let shown = ids(index.answer(Lookup::Prompt(text), 3));
            let among = |ids: &[String]| shown.iter().filter(|id| ids.contains(id)).count();
            if relevant.is_empty() && arguable.is_empty() {
                add(&mut silent, shown.is_empty().into(), 1);
            }
            add(&mut on_subject, among(relevant) + among(arguable), shown.len());
            add(&mut found, among(relevant), relevant.len());
        }
        println!("{}: silent {silent:?}, on the subject {on_subject:?}, found {found:?}", path.display());
        passes.push(
            silent.0 * 100 >= silent.1 * 85 && on_subject.0 * 2 >= on_subject.1 && found.0 * 3 >= found.1,
        );
    }
    assert!(!passes.is_empty() && !passes.contains(&false));
}

#[test]
fn a_word_that_a_long_record_only_mentions_needs_the_work_in_hand_to_back_it() {
    let reasons = "It is free for open projects, has a review step, keeps a glossary, syncs every night with the \
        repository, suggests earlier wordings, and lets volunteers vote on plurals in their own browser.";
    let index = index(&Files::from([(
        "docs/adr/0001-a.md".into(),
        format!("# Use Weblate for translations\n## Decision\n{reasons}"),
    )]));
    let during = |prompt, title, file: &str| {
        ids(index.answer(Lookup::PromptDuring(prompt, InHand { title, files: &[file.into()] }), 3))
    };
    assert_eq!(ids(index.answer(Lookup::Prompt("update the German translations"), 3)), ["adr-0001"]);
    assert!(ids(index.answer(Lookup::Prompt("fix the plurals"), 3)).is_empty());
    assert!(during("fix the plurals", "Tidy up", "src/cart.rs").is_empty());
    assert_eq!(during("fix the plurals", "Tidy up", "translations/de.po"), ["adr-0001"]);
    assert!(during("rename the button", "Tidy up", "translations/de.po").is_empty());
    assert_eq!(during("go on", "Move the translations to Weblate", "src/cart.rs"), ["adr-0001"]);
}

/// The statements that are in force in a folder with these two records.
fn in_force(old: &str, new: &str) -> Vec<String> {
    let records = [
        ("docs/adr/0001-redis.md", old),
        ("docs/adr/0002-postgres.md", new),
        ("api/adr/0001-rest.md", "# Rest"),
    ];
    let answer = index(&records.map(|(path, text)| (path.into(), text.into())).into())
        .answer(Lookup::Words(""), 9)
        .unwrap();
    assert_eq!(answer.problems, [""; 0]);
    let mut statements: Vec<_> = answer.decisions.into_iter().map(|decision| decision.statement).collect();
    statements.sort();
    statements
}

#[test]
fn a_record_is_superseded_in_any_of_the_ways_that_people_write_it() {
    let old = |status: &str| {
        format!("# 1. Redis\n\nDate: 2027-01-02\n\n{status}\n\n## Decision\n\nThe deprecated queue goes.\n")
    };
    let new = |status: &str| {
        format!("# ADR-0002: Postgres\n\n{status}\n\n## Context\n\nIt supersedes nothing here.\n")
    };
    for status in [
        "## Status\n\nSuperseded by [2. Part two](0002-postgres.md)",
        "## Status\n\n⌛️ Superseded [0002](0002-postgres.md)",
        "## Status\n\nAccepted\n\nSuperceded by [Postgres](0002-postgres.md)",
        "## Status\n- 2026-05-24: Accepted\n- 2027-01-02: Superseded by ADR 2",
        "## Status: DEPRECATED",
        "## Status\n~~Accepted~~ **Replaced** by ADR-2",
        "* Status: superseded by ADR-0002",
        "**Status:** Accepted, later superseded",
        "- **Superseded by:** 0002",
        "| Status | Obsolete |\n|--|--|",
        "> **Note**: This decision has been superseded by ADR-2.",
        "## Links\n* Superseded by [ADR-0002](0002-postgres.md)",
        "## 状态\n已废弃",
        "## About this record\n\n| Field | Value |\n|--|--|\n| Status | Superseded |",
        "## Summary\nQueues.\n## Metadata\n- **Status:** Deprecated",
        "**Status:** superseded-by Q-002",
        "**Owner:** Sam · **Status:** Superseded by ADR-0002",
        "Owner: Sam • Status: Deprecated",
        "## Status\n- [ ] Accepted\n- [X] Superseded by 0002",
        "## Status\nSuperseded by ADR-0002 as part of the move",
        "Status: Superseded in favour of Postgres by ADR-0002",
        "Status: Cancelled",
        "## Status\nNo longer applies.",
        "Status: proposed 2025-01-02, accepted 2025-02-01, deprecated 2026-03-01",
    ] {
        assert_eq!(in_force(&old(status), &new("")), ["Postgres", "Rest"], "{status}");
    }
    for keys in
        ["status: \"superseded by ADR-0002\"", "status: accepted\nsuperseded_by: [2]", "Status: Deprecated\r"]
    {
        assert_eq!(
            in_force(&format!("---\n{keys}\n---\n{}", old("")), &new("")),
            ["Postgres", "Rest"],
            "{keys}"
        );
    }
    for status in [
        "## Status\nAccepted\n\nSupersedes [7. Redis](./0001-redis.md)",
        "Status: Accepted (Supersedes ADR-001)",
        "**Supersedes:** 9, 1",
        "Supersedes [X](0001-redis.md)",
    ] {
        assert_eq!(in_force(&old(""), &new(status)), ["Postgres", "Rest"], "{status}");
    }
    let front = |keys: &str| format!("---\n{keys}\n---\n{}", new(""));
    for keys in ["status: \"accepted; supersedes ADR-0001\"", "supersedes:\n  - 0001"] {
        assert_eq!(in_force(&old(""), &front(keys)), ["Postgres", "Rest"], "{keys}");
    }
    for (status, statement) in [
        ("## Status\nAccepted\n\nAmended by [2. Deprecated names](0002-postgres.md)", "Redis"),
        ("Status: accepted\nSuperseded by: N/A", "Redis"),
        ("Status: accepted\n\n**Superseded by:**", "Redis"),
        ("Deprecated calls are the subject here.", "Redis"),
        ("The old runner, deprecated since 2020, is slow.", "Redis"),
        ("## Status\nAccepted. ADR 7 is superseded by this one.", "Redis"),
        ("## Status\nAccepted; item 3 superseded by ADR-2", "Redis"),
        ("## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "Redis"),
        ("Status: [ ] Rejected [x] Accepted [ ] Superseded", "Redis"),
        ("**Superseded by:** (not yet)", "Redis"),
        ("## Status\nAccepted, although the client is\ndeprecated, and slow.", "Redis"),
        ("## Options\n### Kafka\n- Status: deprecated", "Redis"),
        ("## Context\nThe old client:\n- Status: deprecated", "Redis"),
        ("Status: Accepted (Superseded in its key names by ADR-2)", "(partly superseded) Redis"),
        ("## Status\nPartly superseded", "(partly superseded) Redis"),
        ("Status: Superseded in part by ADR-2", "(partly superseded) Redis"),
        ("## Status\n❌ Rejected", "(rejected) Redis"),
        ("## Status\nPending", "(proposed) Redis"),
        ("Status: Under review", "(proposed) Redis"),
        ("Status: Proposed, not yet accepted", "(proposed) Redis"),
        ("Status: Draft (to be approved by the board)", "(proposed) Redis"),
        ("Status: Rejected; ADR-7 was accepted", "(rejected) Redis"),
        ("Status: Rejected in favour of the approved queue", "(rejected) Redis"),
        ("## Status\n- 2026-05-24: Accepted\n- 2027-01-02: Rejected", "(rejected) Redis"),
        ("## Status\n- 2027-01-02: Accepted\n- 2026-05-24: Rejected", "Redis"),
        ("## Status\nAccepted\n\nRejected alternatives are below.", "Redis"),
        ("Status: Proposed -> Accepted", "Redis"),
    ] {
        assert!(in_force(&old(status), &new("")).contains(&statement.into()), "{status}");
    }
    for status in [
        "Status: proposed; supersedes ADR-1",
        "## Status\nSupersedes ADR-0001 partially",
        "## Status\nAmends [1](0001-redis.md)",
        "Supersedes: ADR-0001 (retries only; the rest still holds)",
        "Supersedes: ADR-0001 Phase 2",
        "## Status\nAccepted. Replaces 1 cron job.",
    ] {
        assert!(in_force(&old(""), &new(status)).contains(&"Redis".into()), "{status}");
    }
}

#[test]
fn a_record_is_found_by_its_decision_and_not_by_the_options_that_lost() {
    let text = "---\nstatus: accepted\ndate: 2027-01-02\ndeciders: @sam\n---\n# Pick a queue\n## Decision Drivers\n* Kafka is known\n\
        ## Considered Options\n* Kafka\n* Postgres\n## Decision Outcome\nChosen option: \"Postgres\", because \
        [it is there](https://example.com/kafka). See `src/jobs/run.rs`.\n### Consequences\n* No Kafka\n\
        ## Pros and Cons of the Options\n### Kafka\n";
    let index = index(&Files::from([("docs/decisions/0007-queue.md".into(), text.into())]));
    assert!(ids(index.answer(Lookup::Words("kafka"), 3)).is_empty());
    assert_eq!(ids(index.answer(Lookup::Paths(&["src/jobs/run.rs".into()]), 3)), ["adr-0007"]);
    let found = index.answer(Lookup::Prompt("tune Postgres"), 3).unwrap().decisions.remove(0);
    assert_eq!(found.reasoning, "\"Postgres\", because it is there. See `src/jobs/run.rs`.");
    assert_eq!(found.date, "2027-01-02".parse().ok());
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

    #[test]
    fn any_text_can_be_read_as_a_record(text in "(\\PC|[ 1#|:;*`()\\[\\]—\\n-]|\\]\\(|## Status\n|## Decision\n|---\na: |[Ss]upersede[sd] |ADR-|by ){0,40}") {
        let files = Files::from([("adr/0001-a.md".into(), text)]);
        prop_assert!(index(&files).answer(Lookup::Words(""), 1).is_ok());
    }
}
