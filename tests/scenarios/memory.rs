//! What a new or compacted context is given back.

use crate::rig::Rig;

#[test]
fn a_new_context_has_the_standing_decisions_and_the_latest_work() {
    let rig = Rig::project();
    let agent = rig.agent("a");
    agent.run("pace decide no-deps 'Never add a dependency' --reasoning 'Audits' --paths package.json");
    agent.run("pace fix 'Say good' && echo good > src/app.txt && pace done");
    agent.stop().quiet();
    let recap = rig.pace("recap").stdout;
    for said in [agent.start("compact").context, rig.unstarted("b").start("clear").context, recap] {
        for part in ["Never add a dependency", "\"Say good\"", "src/app.txt"] {
            assert!(said.contains(part), "no {part} in {said}");
        }
    }
    // The reason comes when it is needed.
    assert!(agent.shell("pace fix Deps && echo {} > package.json").context.contains("Audits"));
    rig.sh("git checkout -qb other").ok();
    assert!(rig.unstarted("c").start("startup").context.contains("(on branch main)"));
}

#[test]
fn of_many_decisions_those_in_play_come_back_whole_and_the_rest_are_counted() {
    let rig = Rig::project();
    for number in 0..700 {
        rig.write(
            format!(".pace/decisions/d{number}.md"),
            format!("# Rule {number} {}\n- Date: 2026-05-05\n", "长".repeat(90)),
        );
    }
    rig.write(".pace/decisions/old.md", "# Webhooks back off exponentially\n- Date: 2020-01-01\n");
    let agent = rig.agent("a");
    assert!(agent.prompt("Should webhooks back off?").context.contains("exponentially"));
    let said = agent.start("compact").context;
    assert!(said.len() <= 4096 && said.contains("exponentially") && said.contains("697 more"), "{said}");
}

#[test]
fn a_correction_comes_back_with_its_decision_after_the_plan_is_closed() {
    for text in ["Refunds round half to even, not up", "half-up is wrong for refunds: to even"] {
        let rig = Rig::planned();
        rig.pace("decide half-up 'Amounts round half up' --paths src/money.c").ok();
        rig.pace(&format!("note --correction '{text}'")).ok().says("kept with decision half-up");
        rig.person("close --abandon").ok();
        assert!(rig.unstarted("a").start("startup").context.contains(text));
        rig.pace("why src/money.c").says(text);
        rig.pace("note --correction 'half-up: fees are exempt'").ok();
        rig.pace("why fees").says("Amounts round half up");
    }
}

#[test]
fn retiring_gives_a_command_that_brings_back_what_was_replaced() {
    let rig = Rig::project();
    rig.pace("decide half-up \"Sizes round half up, that's all\" --paths 'src/{a,b}.c,docs'").ok();
    rig.pace("decide all-up 'All parsers round up' --supersedes half-up").ok();
    let said = rig.pace("decide all-up --retire Reverted").ok().says("replaced half-up").stdout;
    rig.sh(said.split('`').nth(1).unwrap()).ok();
    rig.pace("why src/b.c").says("Sizes round half up, that's all");
}

#[test]
fn a_note_keeps_its_code_block() {
    let code = "if a:\n    # <!-- ARCHIVE -->\n\n    b()";
    for (kind, file, margin) in
        [("--finding", "findings.md", "  "), ("--open", "findings.md", "  "), ("", "progress.md", "    ")]
    {
        for ending in ["\n```\n# That is all", ""] {
            let rig = Rig::planned();
            rig.pace(&format!("note {kind} 'It fails\nso:\n```py\n{code}{ending}'")).ok();
            rig.pace(&format!("note {kind} 'A later note'")).ok();
            let block = format!("so:\n```py\n{code}\n```").replace('\n', &format!("\n{margin}"));
            let text = rig.read(rig.plan_file(file));
            assert!(text.contains(&block.replace(&format!("\n{margin}\n"), "\n\n")), "{text}");
            assert!(text.find("A later note") > text.find("b()"), "{text}");
            rig.pace("recap").says("A later note").says("It fails so:");
        }
    }
}
