use pace_core::base::text::one_line;
use pace_core::plan::{NewPhase, Plan, Status, Template, edit, import, render};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{FORMS, STATUSES};

/// What means something to the parser.
const PIECES: &str = "\n¦\n¦\n\n¦\r\n¦\r¦ ¦  ¦\t¦# ¦## ¦### ¦#¦- ¦1. ¦> ¦[ ] ¦[x] ¦[¦]¦(¦)¦`¦```¦**¦*¦~~¦|¦|--|--|¦---¦<!--¦-->¦\
    <!-- ARCHIVE -->¦\\¦<¦“¦”¦: ¦：¦ — ¦/¦Phase 1¦Phase 2: ¦Phases¦Task 1¦第一阶段¦Status¦Status: ¦Current Phase¦Next Step¦Goal¦\
    Files:¦done¦DONE¦pending¦not ¦but ¦, but ¦note: ¦完成¦3/5¦✅¦⏳¦📋¦a¦É¦\u{feff}¦\u{a0}";

fn text(pieces: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![12 => select(PIECES.split('¦').collect::<Vec<_>>()).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 1..pieces).prop_map(|pieces| pieces.concat())
}

fn words() -> impl Strategy<Value = String> {
    text(7).prop_filter("blank", |text| !one_line(text).is_empty())
}

fn new_phase() -> impl Strategy<Value = NewPhase> {
    (words(), prop::collection::vec(words(), 0..3), prop::option::of("[a-z`]([a-z`\n<!|* -]{0,9}[a-z`])?"))
        .prop_map(|(title, tasks, verify)| NewPhase { title, tasks, verify, ..NewPhase::default() })
}

/// A plan in some form, with noise spliced into it.
fn mangled() -> impl Strategy<Value = String> {
    (select(FORMS), any::<prop::sample::Index>(), text(30)).prop_map(|(form, at, noise)| {
        let (start, end) = form.split_at(form.floor_char_boundary(at.index(form.len())));
        format!("{start}{noise}{end}")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_input_panics_and_no_edit_reaches_the_archive(live in mangled(), new in new_phase(), status in select(&STATUSES[..])) {
        let archive = "\n\n<!-- ARCHIVE -->\n## Phase 1: Old\n- [ ] Old\n";
        let source = format!("{live}{archive}");
        let plan = Plan::parse(&source);
        prop_assert_eq!(plan.is_finished(), plan.judge().0 == pace_core::plan::Verdict::Complete);
        let _ = (Plan::parse(&live), import::from_markdown(&live, "T"), edit::add_phase(&live, &new));
        let results = [
            Ok(edit::refresh_pointers(&source)),
            edit::set_status(&source, "1", status, Some(&new.title)),
            edit::set_task(&source, "1.1", status),
            edit::tick_open_tasks(&source, "2"),
            edit::add_task(&source, "2", &new.title).map(|added| added.0),
            edit::add_phase(&source, &new).map(|added| added.0),
        ];
        let is_live = plan.phases.iter().any(|phase| phase.title == "Old");
        for result in results.into_iter().flatten() {
            prop_assert!(is_live || result.ends_with(&archive[1..]), "{result:?}");
        }
    }

    #[test]
    fn what_is_written_reads_back(title in words(), goal in words(), phases in prop::collection::vec(new_phase(), 2..4)) {
        let (last, first) = phases.split_last().unwrap();
        let (source, _) = edit::add_phase(&render(Template::Default, &title, Some(&goal), first), last).unwrap();
        let plan = Plan::parse(&source);
        prop_assert_eq!((&plan.title, &plan.goal), (&Some(one_line(&title)), &Some(one_line(&goal))));
        prop_assert_eq!(plan.phases.len(), phases.len());
        prop_assert_eq!(plan.judge().1.len(), phases.len());
        for (read, new) in plan.phases.iter().zip(&phases) {
            prop_assert_eq!((&read.title, read.status, &read.verify), (&one_line(&new.title), Status::Pending, &new.verify));
            let tasks: Vec<_> = read.open_tasks().map(|task| task.text.clone()).collect();
            prop_assert_eq!(tasks, new.tasks.iter().map(|task| one_line(task)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_note_reads_back_and_leaves_the_status(note in words(), status in select(&STATUSES[..])) {
        let phase = Plan::parse(&edit::set_status(FORMS[0], "2", status, Some(&note)).unwrap()).phases.remove(1);
        prop_assert_eq!((phase.status, phase.note), (status, Some(one_line(&note))));
    }

    #[test]
    fn an_edit_changes_one_status_and_no_other_byte(
        phases in prop::collection::vec(new_phase(), 1..4),
        which in any::<prop::sample::Index>(),
        status in select(&STATUSES[..]),
        newline in select(&["\n", "\r\n"][..]),
    ) {
        let source = render(Template::Default, "T", None, &phases).replace('\n', newline);
        let index = which.index(phases.len());
        let key = "\n- **Status:** ";
        let at = source.match_indices(key).nth(index).unwrap().0 + key.len();
        let wanted = format!("{}{status}{}", &source[..at], &source[at + "pending".len()..]);
        prop_assert_eq!(edit::set_status(&source, &(index + 1).to_string(), status, None).unwrap(), wanted);
    }
}
