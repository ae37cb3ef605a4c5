//! The details of what PowerShell text writes. `tests/hosts/test_powershell.py` holds the reading to the real program.

use pace_core::event::Syntax;
use pace_core::shell::{Analysis, Look, analyze_as};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::shell::summary;

fn run(command: &str) -> Analysis {
    analyze_as(Syntax::PowerShell, command, "/p".into(), Some("/home".into()))
}

#[track_caller]
fn check(view: impl Fn(&Analysis) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(command, expected)| (command, expected, view(&run(command))));
    let wrong: Vec<_> = results.filter(|it| *it.1 != it.2).map(|it| format!("{it:?}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn content_is_known_where_the_text_gives_it() {
    check(
        summary,
        &[
            ("'a', \"b`t$HOME\" > f", "=f[a\nb\t/home\n]"),
            ("$n = 'x'; @\"\r\n$n's\r\n\"@ | Add-Content f -NoNewline", "~f[>x's]"),
            ("sc f ('{0}-{1}' -f 'a', 'b'); 'it''s' *>> g", "=f[a-b\n] ~g[>it's\n]"),
            ("(gc f) -replace 'a', 'b' | sc f", "=f"),
            ("sc f (1 + 1); sc g $(if ($a) { 'x' }); ls > h", "=f =g =h"),
            ("[IO.File]::AppendAllText('f', 'x')", "~f[>x]"),
        ],
    );
}

#[test]
fn paths_are_placed() {
    check(
        summary,
        &[
            ("rm ~\\a, $env:USERPROFILE\\b, \"$PWD\\c\"", "-/home/a -/home/b -c"),
            ("pushd d; rm a; popd; rm b", "-d/a -b"),
            ("cd d; [IO.File]::Delete('a')", "-a"),
            ("gci src -r -Filter *.rs | ? Length -gt 0 | rm", "-src/**/*.rs"),
            ("gci src | % { sc $_.FullName x }", "in:src"),
            ("git ls-files | % { rm $_ }", "in:/p"),
            ("sc (Join-Path $env:TEMP x) 1", "opaque"),
            ("rm HKCU:\\Software\\a, variable:b; echo x > $null 2>&1", ""),
        ],
    );
}

#[test]
fn the_programs_and_the_text_of_git_bash_are_still_read() {
    check(
        summary,
        &[
            ("rm -rf a b; cp -a c d; mv e f g", "-a -b =d -e -f =g/e =g/f"),
            ("sed -i s/a/b/ src\\a.rs", "~src/a.rs[a>b]"),
            ("cat > a <<'E'\nx\nE", "=a[x\n]"),
            ("for f in a b; do rm $f; done", "-a -b"),
            ("bash -c 'rm a'; pwsh -c { rm b }", "-a -b opaque"),
            ("& .\\gen.ps1", "opaque"),
        ],
    );
}

#[test]
fn changes_to_the_environment_are_named() {
    check(
        |found| found.assigned.join(" "),
        &[
            ("$env:a='1'; ${Env:B} += 2; $c = 3", "A B"),
            ("rm env:\\A; si Env:B 1; ni env:C -Value 1; setx D 1", "A B C D"),
            ("[System.Environment]::SetEnvironmentVariable('A', $null)", "A"),
            ("cmd /c \"set A=1&& x\"; B=1 x; saps x -Environment @{C = 1}", "A B C"),
            ("$env:A; gci env:; gi env:B; Test-Path env:C", ""),
        ],
    );
}

#[test]
fn calls_and_looks_are_seen() {
    let calls = |found: &Analysis| {
        let calls = found.calls.iter().filter(|call| call.program == "pace");
        calls.map(|call| call.args.join(",")).collect::<Vec<_>>().join(" ")
    };
    check(
        calls,
        &[
            (
                "& 'C:\\my tools\\Pace.exe' fix \"A `\"b`\"\"; if ($?) { pace done --all }",
                "fix,A \"b\" done,--all",
            ),
            (
                "$a = 'approve', '--yes'; pace @a; iex 'pace hook'; saps pace 'init --force'",
                "approve,--yes hook init,--force",
            ),
        ],
    );
    assert_eq!(run("Get-Content a | select -First 3").looks, Some(Look::Read));
    assert_eq!(run("gci -r | sls x").looks, Some(Look::Search));
}

#[test]
fn a_write_counts_only_on_a_pace_call_that_has_surely_run() {
    for (command, stage) in [
        ("pace fix x; if ($?) { Set-Content a x }", 1),
        ("pace fix x && Set-Content a x", 1),
        ("& pace.exe fix x 2>$null | Out-Null; Set-Content a x", 1),
        ("if ($a) { pace fix x }; Set-Content a x", 0),
        ("if ($a) { pace fix x } else { Set-Content a x }", 0),
        ("Test-Path b && pace fix x; Set-Content a x", 0),
        ("pace fix x || Set-Content a x", 0),
        ("function f { if ($a) { pace fix x } }; f; Set-Content a x", 0),
    ] {
        assert_eq!(run(command).write_stages, [stage], "{command}");
    }
}

#[test]
fn a_command_past_the_limits_is_opaque_and_keeps_what_came_first() {
    let mut commands: Vec<_> =
        ["(", "\"$(", "& {", "-not ", "$a = ", "[int]$a.b", "@{a="].map(|it| it.repeat(5_000)).into();
    commands.push("function f { f; f }; f".into());
    commands.push(format!("$a = 'xx'; {}", "$a = $a + $a; ".repeat(64)));
    commands.push(format!("$a = 1, 2; {}", "$a += $a; ".repeat(64)));
    commands.push(format!("$a = 'xx'; {}", "$a = $a.Replace('x', $a); ".repeat(64)));
    commands.push("$a = 'iex $a'; iex $a".into());
    for command in commands {
        let found = summary(&run(&format!("rm a\n{command}")));
        assert!(found.starts_with("-a") && found.ends_with("opaque"), "{}: {found}", &command[..16]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn any_text_gives_clean_absolute_paths(
        command in r#"(rm |cp |ren |gci |ni |cd |iex |% |if |param|switch |-Path |\[IO.File\]::Delete|\$a|\$\(|@\{|@'\n|\.\.|[-a1/é“%~*.,:= \n;|&>(){}\[\]'"`$@\\]){0,12}"#
    ) {
        let found = run(&command);
        for path in found.writes.iter().map(|write| &write.path).chain(&found.unnamed_writes) {
            prop_assert!(path.has_root() && !path.as_str().contains(['\0', '\u{1}', '\u{2}', '\u{3}']), "{path:?}");
        }
    }
}
