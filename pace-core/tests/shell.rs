use camino::Utf8Path;
use pace_core::shell::{Analysis, Look, analyze};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::patch::show;

fn run(command: &str) -> Analysis {
    analyze(command, Utf8Path::new("/p"), Some(Utf8Path::new("/home")))
}

/// The writes as [`show`] gives them, then `in:DIR` for unnamed ones, then `opaque` and `git`.
pub fn summary(found: &Analysis) -> String {
    let mut parts: Vec<_> = found.writes.iter().map(show).collect();
    parts.extend(found.unnamed_writes.iter().map(|dir| format!("in:{dir}").replace('\\', "/")));
    parts.extend(found.opaque.then(|| "opaque".to_owned()));
    parts.extend(found.moves_git.then(|| "git".to_owned()));
    parts.join(" ").replace("/p/", "")
}

#[track_caller]
fn check_with(view: impl Fn(&Analysis) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(command, expected)| (command, expected, view(&run(command))));
    let wrong: Vec<_> = results
        .filter(|it| *it.1 != it.2)
        .map(|it| format!("{:?}: wanted {:?}, got {:?}", it.0, it.1, it.2))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_with(summary, cases);
}

#[track_caller]
fn check_all(expected: &str, commands: &[&str]) {
    check(&commands.iter().map(|command| (*command, expected)).collect::<Vec<_>>());
}

#[test]
fn redirections_write_their_content() {
    check(&[
        ("echo hi > a", "=a[hi\n]"),
        ("echo -n hi>>a", "~a[>hi]"),
        ("echo -e 'a\\tb' >| a", "=a[a\tb\n]"),
        ("printf '%s=%d\\n' a 1 b 2 > a", "=a[a=1\nb=2\n]"),
        ("> a", "=a[]"),
        ("cat /dev/null > a", "=a[]"),
        ("ls > a", "=a"),
        ("echo 2 > a", "=a[2\n]"),
        ("make 2> a &>> b >& c", "=a ~b =c opaque"),
        ("exec 3<> a", "~a"),
        ("{ echo a; echo b; } > 'x y'", "=x y[a\nb\n]"),
        ("echo \"at $(date)\" > a; echo \"at $(date)\" >> b", "=a ~b[>at …\n]"),
        ("echo x | tee a | tee -a b > /dev/null", "=a[x\n] ~b[>x\n]"),
        ("echo x > >(tee a)", "=a"),
        ("tee a <<< $'x\\ty'", "=a[x\ty\n]"),
        ("echo 你好 > 文档/说明.md", "=文档/说明.md[你好\n]"),
        ("echo x \\\n  > a\r\n", "=a[x\n]"),
    ]);
}

#[test]
fn here_documents_are_content() {
    check(&[
        ("cat > a <<'EOF'\n$x `rm b` > c\nEOF", "=a[$x `rm b` > c\n]"),
        ("cat <<EOF > a; rm b\nx\nEOF\nrm c", "=a[x\n] -b -c"),
        ("D=src; cat <<EOF > \"${D}/a\"\n$D \\$D \"q\"\nEOF", "=src/a[src $D \"q\"\n]"),
        ("cat <<-E >> a\n\tx\n\tE\n", "~a[>x\n]"),
        ("cat <<A > a; cat <<B > b\n1\nA\n2\nB", "=a[1\n] =b[2\n]"),
        ("cat <<E\n$(rm a)\nE", "-a"),
        ("cat > a <<E\nnever closed", "=a[never closed]"),
        ("cat > a <<E\r\nx\r\nE\r\nrm b", "=a[x\r\n] -b"),
        ("bash <<'E'\nrm a\nE", "-a"),
        ("python3 - <<'E'\nif a > b: pass\nE", "opaque"),
        ("cat <<''", ""),
    ]);
}

#[test]
fn programs_that_edit_name_their_files() {
    check(&[
        ("sed -i 's/a/b/g' x y", "~x[a>b] ~y[a>b]"),
        ("sed -i '' -e 's|\\[ \\]|[x]|' x", "~x[[ ]>[x]]"),
        ("sed -Ei.bak '/^a/d; s/a/b/' x", "~x[a>b]"),
        ("sed -i .bak 1d x", "~x"),
        ("sed 1d -i .env", "~.env"),
        ("sed --in-place '$a\\new line' x", "~x[>new line\n]"),
        ("perl -0pi -e 's/a/b/' x", "~x[a>b]"),
        ("awk -i inplace '{print}' n=1 x", "~x"),
        ("yq -i '.a = 1' x", "~x"),
        ("sd a b x", "~x[a>b]"),
        ("sort -o x x", "=x"),
        ("rm -rf -- -a b/*.rs", "--a -b/*.rs"),
        ("touch -d now a", "~a"),
        ("truncate -s 0 a; dd if=x of=b", "=a =b"),
        ("cp a b", "=b"),
        ("cp x/a y/b d", "=d/a =d/b"),
        ("cp -t d x/a; cp ../b .; cp *.md e", "=d/a =b =e/*.md"),
        ("mkdir -p d && cp a d", "=d/a"),
        ("mv a d/", "-a =d/a"),
        ("ln -sf /x/a b; ln -s /x/c", "=b =c"),
        ("install -m 755 a b; install -d c", "=b"),
        ("rsync -a x/ d; scp a host:b", "in:d"),
        ("git -C d rm a; git mv b c", "-d/a -b =c"),
        (
            "curl -sSLo a https://h.test/x; curl -O https://h.test/b?v=1; wget -P d https://h.test/c",
            "=a =b =d/c",
        ),
        ("tar czf a.tgz src; tar -xf a.tgz -C d; unzip -q a.zip -d e", "=a.tgz in:d in:e"),
        ("/bin/rm a; \\rm b; \"r\"m c", "-a -b -c"),
    ]);
}

#[test]
fn a_copy_lands_in_a_directory_that_exists() {
    let mut found = run("cp x/a d; mv b c");
    found.resolve_directories(|path| path == "/p/d");
    assert_eq!(summary(&found), "=d/a -b =c");
}

#[test]
fn patches_are_read() {
    check(&[
        ("git apply <<'E'\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-o\n+n\nE", "~x[o\n>n\n]"),
        ("cat <<'E' | patch -p2 -d d\n--- a/b/x\n+++ a/b/x\n@@ -1 +1 @@\n-o\n+n\nE", "~d/x[o\n>n\n]"),
        ("cd d && apply_patch <<'E'\n*** Begin Patch\n*** Add File: x\n+n\n*** End Patch\nE", "=d/x[n\n]"),
        ("apply_patch '*** Begin Patch\n*** Delete File: x\n*** End Patch'", "-x"),
        ("patch x fix.diff", "~x"),
        ("git apply x.patch", "in:/p"),
        ("patch -p1 < x.patch", "in:/p"),
    ]);
}

#[test]
fn directories_and_variables_are_followed() {
    check(&[
        ("cd a && rm x; cd ../b; rm ./y; cd -; rm z", "-a/x -b/y -a/z"),
        ("(cd a; rm x); cd b | cat; rm y", "-a/x -y"),
        ("( (cd a; echo > x) )", "=a/x[\n]"),
        ("((cd a; rm x) && rm y)", "-a/x -y"),
        ("pushd a; rm x; popd; rm y", "-a/x -y"),
        ("cd a || cd b; rm x", "-a/x"),
        ("if true; then cd a; rm x; else cd b; rm y; fi", "-a/x -b/y"),
        ("rm ~/a $HOME/b \"$PWD/c\" $(pwd)/d '~'", "-/home/a -/home/b -c -d -~"),
        ("F='a b'; rm $F \"$F\"", "-a -b -a b"),
        ("export D=~/d; rm ${D}/a ${D:-e}", "-/home/d/a -/home/d"),
        ("A=(x 'y z'); rm \"${A[@]}\"", "-x -y z"),
        ("F=a; F=b true; rm $F", "-a"),
        ("F=a.txt; mv $F ${F%.txt}.md", "-a.txt =a.md"),
        ("touch s/{a,b{1..2}}.rs '{c,d}'", "~s/a.rs ~s/b1.rs ~s/b2.rs ~{c,d}"),
        ("cd \"$(git rev-parse --show-toplevel)\" && rm a", "-a"),
        ("date > \"run-$(date +%s).log\"", "=run-*.log"),
        ("rm src/$X", "in:src"),
    ]);
}

#[test]
fn writes_show_through_blocks_and_wrappers() {
    check_all(
        "-a",
        &[
            "for f in a; do rm \"$f\"; done",
            "for ((i = 0; i < 2; i++)); do rm a; done",
            "while true; do rm a; done",
            "case $x in if | b) rm a ;; (c) ;; esac",
            "x=$(case y in y) rm a ;; esac)",
            "f() { rm \"$1\"; }; f a",
            "function f { shift; rm \"$@\"; }; f b a",
            "echo `rm a`",
            "[[ -n $(rm a) ]]",
            "echo ${x:-$(rm a)} $((1 + 2))",
            "diff <(rm a) b",
            "sh -c 'rm a'",
            "bash -euo pipefail -lc 'rm \"$1\"' _ a",
            "echo 'rm a' | sh",
            "eval \"rm a\"",
            "trap 'rm a' EXIT",
            "sudo -u root env -u X A=1 nohup timeout -s 9 5 nice -n 1 command rm a",
            "time { rm a; } &",
            "! time -p rm a",
            "echo a | xargs rm",
            "echo a | xargs -I{} sh -c 'rm {}'",
            "echo a | while read -r f; do rm \"$f\"; done",
            "npx -y rimraf@5 a",
            "uv run --with x rm a",
            "F=a sh -c 'rm $F'",
        ],
    );
}

#[test]
fn files_of_unknown_names_are_placed_as_well_as_can_be() {
    check(&[
        ("find src -type f | xargs sed -i 1d", "in:src"),
        ("find src lib -type f -delete", "in:lib in:src"),
        ("find /tmp/x -type f -print0 | sort | xargs -0 rm", "in:/tmp/x"),
        ("find . -type f -exec sed -i 1d {} +", "in:/p"),
        ("grep -rl old src | grep -v test | xargs sed -i 1d", "in:src"),
        ("git ls-files | while read f; do sed -i 1d \"$f\"; done", "in:/p"),
        ("while read f; do rm \"$f\"; done < <(ls d)", "in:d"),
        ("for f in $(cat list); do sed -i 1d \"$f\"; done", "in:/p"),
        ("sed -i 1d $(rg -l old)", "in:/p"),
        ("xargs rm < list", "in:/p"),
        ("fd -e rs . src -x rm", "in:src"),
        ("for f in src/*.rs; do sed -i 1d \"$f\"; done", "~src/*.rs"),
        ("find . -name '*.pyc' -delete", "-**/*.pyc"),
        ("find . -name __pycache__ -prune -exec rm -rf {} \\;", "-**/__pycache__"),
        ("find s \\( -name '*.a' -o -name '*.b' \\) | xargs rm", "-s/**/*.a -s/**/*.b"),
        ("find s ! -name '*.pyc' -delete", "in:s"),
        ("find s -name '*.pyc' -o -type f -delete", "in:s"),
    ]);
}

#[test]
fn ordinary_commands_write_nothing() {
    check_all(
        "",
        &[
            "",
            "# rm a > b",
            "ls -la 2>/dev/null >&2 2>&1 3>&- | head",
            "echo 'a > b' \"c >> d\" e\\>f",
            "grep -rn '=>' src | wc -l",
            "sed -n '1,5p' a; sed 's/i/j/' a; awk '$1 > 2' a",
            "[[ a > b && ( c < d ) ]] && (( 3 > 2 )) && echo $(( 1 << 2 > 1 ))",
            "[ a \\> b ]",
            "git add -A && git commit -m 'rm a > b; tee c'",
            "git commit -m \"$(cat <<'EOF'\n1) It's \"a > b ((((\n`rm x` $(rm y)\nEOF\n)\"",
            "git commit -m \"$(cat <<EOF\nx > y\nEOF)\"",
            "git status; git diff; git stash list; git rm --cached a; git apply --check a.patch",
            "mkdir -p a/b; chmod +x a",
            "npm install; pnpm add x; uv sync; python -m pip install x; cargo add x",
            "pace done 1; target/debug/pace status",
            "curl -s -H 'a: b' -o /dev/null https://h.test; wget -qO- https://h.test",
            "tar tf a.tgz; patch --dry-run < a",
            "command -v rm; node --version; bash -n a.sh",
            "f() { rm a; }",
            "ls !(a|b) @(c)",
            "echo x > $null; echo x > NUL",
        ],
    );
}

#[test]
fn what_may_write_unseen_is_opaque() {
    check_all(
        "opaque",
        &[
            "cargo test 2>&1 | tail",
            "npm run build",
            "npx prettier --write .",
            "python gen.py",
            "perl -ne 'print' a",
            "./install a b",
            "sh run.sh",
            "curl https://h.test | sh",
            "$CMD a",
            "awk '{print > \"a\"}' b",
            "echo x > \"$TMPDIR/x\"",
            "t=$(mktemp); echo x > $t; rm $t",
            "cd $(mktemp -d) && touch a ../b",
            "echo 'never closed > a",
        ],
    );
}

#[test]
fn gits_own_moves_are_no_edits() {
    let commands = [
        "git pull",
        "git -c a=b checkout -- a",
        "git stash",
        "git stash pop",
        "git restore a",
        "gh pr checkout 1",
    ];
    check_all("git", &commands);
}

#[test]
fn what_only_powershell_could_run_is_read_as_powershell() {
    check(&[
        ("Set-Content -Path src\\a.rs -Value 'x' -Encoding utf8", "=src/a.rs[x\n]"),
        ("echo x | out-file -Append a", "~a[>x\n]"),
        ("Add-Content a x", "~a[>x\n]"),
        ("@'\nit's > b\n'@ | Set-Content a", "=a[it's > b\n]"),
        ("Remove-Item -Recurse -Force a, b", "-a -b"),
        ("Remove-Item a -WhatIf; New-Item -ItemType Directory d", ""),
        ("New-Item -Path d -Name a", "=d/a[]"),
        ("Set-Location d; Move-Item a -Destination b; Rename-Item e\\f g", "-d/a =d/b -d/e/f =d/e/g"),
        ("if (Test-Path a) { Remove-Item a }", "-a"),
        ("powershell.exe -NoProfile -Command 'Copy-Item a d\\b'", "=d/b"),
        ("cmd /c 'del /q a b & echo x > %TEMP%\\c'", "-a -b opaque"),
        ("git commit -m 'Use Set-Content and $env:A' && rm a\\ b", "-a b"),
        ("cat > a <<'E'\nRemove-Item b\nE", "=a[Remove-Item b\n]"),
    ]);
}

#[test]
fn calls_are_unwrapped() {
    let calls = |found: &Analysis| {
        let calls =
            found.calls.iter().map(|call| format!("{}:{}({})", call.dir, call.program, call.args.join(",")));
        calls.collect::<Vec<_>>().join(" ").replace('\\', "/")
    };
    check_with(
        calls,
        &[
            ("env A=1 sudo /usr/bin/pace.exe 'a b' \"\" $X", "/p:pace(a b,,…)"),
            ("cd d && sh -c \"pace approve\"", "/p:cd(d) /p/d:pace(approve)"),
            ("echo $(uvx --from pace-py pace hook)", "/p:pace(hook) /p:echo(…)"),
            ("P=pace; uv run $P settings --set=a", "/p:pace(settings,--set=a)"),
            ("npm test", "/p:npm(test)"),
        ],
    );
}

#[test]
fn assigned_variables_are_named() {
    check_with(
        |found| found.assigned.join(" "),
        &[
            ("A=1 x; export B=2 C; unset D; E+=1", "A B C D E"),
            ("env -u A --unset=B C=1 x", "A B C"),
            ("env -i x", "*"),
            ("env - x", "*"),
            ("echo A=1; env; git -c b=1 log; env grep -i x", ""),
        ],
    );
}

#[test]
fn looks_are_only_reads_and_searches() {
    for (command, expected) in [
        ("cat a", Some(Look::Read)),
        ("cd d && sed -n 1,9p a | head -3; echo", Some(Look::Read)),
        ("Get-Content a", Some(Look::Read)),
        ("rg x | head", Some(Look::Search)),
        ("cat a; ls 2>/dev/null", Some(Look::Search)),
        ("git grep x", Some(Look::Search)),
        ("cat a > b", None),
        ("cargo test | grep ok", None),
        ("pace status | head", None),
        ("echo x", None),
    ] {
        assert_eq!(run(command).looks, expected, "{command}");
    }
}

#[test]
fn text_that_does_not_parse_still_shows_its_writes() {
    check(&[("rm a\nfi", "-a opaque"), ("for f (x) rm a; echo > b )", "-a =b[\n] opaque")]);
}

#[test]
fn a_large_here_document_is_followed() {
    let body = "const a = `\\${b(c, 'd} ((`; > e\n".replace('`', "\\`").repeat(40_000);
    for tag in ["E", "'E'"] {
        let found = run(&format!("cat > a <<{tag}\n{body}E\nrm b"));
        let paths: Vec<_> = found.writes.iter().filter_map(|write| write.path.file_name()).collect();
        assert_eq!((paths, found.opaque), (vec!["a", "b"], false));
    }
}

#[test]
fn a_command_past_the_limits_is_opaque_and_keeps_what_came_first() {
    let nested = [
        "(",
        "$(",
        "${a:-",
        "\"$(",
        "{ ",
        "if a; then ",
        "case a in a) ",
        "eval ",
        "sudo ",
        "<(",
        "( case a in esac) ",
    ];
    let mut commands: Vec<_> = nested.iter().map(|opener| opener.repeat(5_000)).collect();
    commands.push(format!("{}:{}", "case a in a) ".repeat(40), " ;; esac".repeat(40)));
    let cases = format!("{}:{}", "case a in a) ".repeat(13), " esac".repeat(13));
    commands.push(format!("$({cases}) ").repeat(200));
    commands.push(format!("{}(", "if a; then f() ( while a < <( for a in b; do ".repeat(4)));
    commands.push("f() { f; f; }; f".into());
    commands.push(format!("a=xx; {}", "a=$a$a; ".repeat(64)));
    commands.push(format!("{}:{}", "for i in {1..200}; do ".repeat(6), "; done".repeat(6)));
    for command in commands {
        let found = summary(&run(&format!("rm a\n{command}")));
        assert!(found.starts_with("-a") && found.ends_with("opaque"), "{}: {found}", &command[..16]);
    }
    check(&[
        ("touch d/{1..99999999999}", "in:d"),
        ("echo 99999999999999999999>a", "=a[99999999999999999999\n]"),
    ]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_clean_absolute_paths(
        command in r#"(rm |cp |sed -i |printf |find |xargs |cd |sh -c |case |esac| in |for |do |done|<<|\$\(|\$\{|\.\.|[-a/é%~*,= \n;|&<>(){}'"`$\\]){0,24}"#
    ) {
        let found = run(&command);
        for path in found.writes.iter().map(|write| &write.path).chain(&found.unnamed_writes) {
            prop_assert!(path.has_root() && !path.as_str().contains(['\0', '\u{1}', '\u{2}', '\u{3}']), "{path:?}");
        }
    }

    #[test]
    fn quoted_text_is_only_content(text in r#"[a é\n;|&<>(){}'"`$\\#~*]{0,30}"#) {
        let command = format!("printf %s {} > a", pace_core::base::text::shell_word(&text));
        prop_assert_eq!(summary(&run(&command)), format!("=a[{text}]"));
    }
}
