use pace_core::event::{Change, FileWrite};
use pace_core::shell::patch;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A write in short: `=` replaces, `~` edits, `-` deletes, `?` is unknown.
pub fn show(write: &FileWrite) -> String {
    let path = write.path.as_str().replace('\\', "/");
    match &write.change {
        Change::Replace { content: None } => format!("={path}"),
        Change::Replace { content: Some(content) } => format!("={path}[{content}]"),
        Change::Edit { splices } => {
            splices.iter().fold(format!("~{path}"), |text, it| format!("{text}[{}>{}]", it.old, it.new))
        }
        Change::Delete => format!("-{path}"),
        Change::Unknown => format!("?{path}"),
    }
}

#[track_caller]
fn check(patch: &str, expected: &str) {
    for text in [patch.to_owned(), format!("\u{feff}{}", patch.replace('\n', "\r\n"))] {
        assert_eq!(patch::writes(&text).iter().map(show).collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn codex_patches_name_every_file() {
    for (body, expected) in [
        ("*** Add File: a b.txt\n+one\n+\n+two\n", "=a b.txt[one\n\ntwo\n]"),
        (
            "*** Update File: a\n@@ fn x\n keep\n-old\n+new\n@@\n+end\n*** End of File\n",
            "~a[keep\nold\n>keep\nnew\n][>end\n]",
        ),
        ("*** Update File: a\n-old\n+new\n", "~a[old\n>new\n]"),
        ("*** Delete File: a\n*** Add File: /b\n", "-a =/b[]"),
        ("*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n", "-a =b"),
        ("  *** Add File:  a  \n+x\n", "=a[x\n]"),
        ("*** Add File: a\n+*** Delete File: b\n+--- c\n", "=a[*** Delete File: b\n--- c\n]"),
    ] {
        check(&format!("*** Begin Patch\n{body}*** End Patch\n\n"), expected);
    }
}

#[test]
fn unified_diffs_name_every_file() {
    for (patch, expected) in [
        (
            "diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n k\n-o\n+n\n-- \n2.40\n",
            "~x[k\no\n>k\nn\n]",
        ),
        ("--- x.orig\t2020-01-01\n+++ x\t2020-01-02\n@@ -1 +1 @@\n-o\n+n\n", "~x[o\n>n\n]"),
        (
            "--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+n\n--- a/y\n+++ /dev/null\n@@ -1 +0,0 @@\n-o\n",
            "=x[n\n] -y",
        ),
        ("--- a/x\n+++ a/x\n@@\n-o\n+n\n--- a/y\n+++ b/y\n@@\n+n\n", "~a/x[o\n>n\n] ~y[>n\n]"),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- o\n+++ n\n@@ -5,0 +6 @@\n+m\n", "~x[-- o\n>++ n\n][>m\n]"),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-o\n+n\n+miscounted\n", "~x[o\n>n\nmiscounted\n]"),
        ("diff --git a/x b/long\nsimilarity index 100%\nrename from x\nrename to long\n", "-x =long"),
        ("diff --git a/x b/long\ncopy from x\ncopy to long\n", "=long"),
        ("diff --git a/x y b/x y\nnew file mode 100644\n", "=x y[]"),
        ("diff --git a/x b/x\ndeleted file mode 100644\n", "-x"),
        ("diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nGIT binary patch\nliteral 1\n", "=é"),
        ("diff --git a/x b/x\nold mode 100644\nnew mode 100755\n", ""),
        (
            "--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n *** Add File: y\n+n\n",
            "~x[*** Add File: y\n>*** Add File: y\nn\n]",
        ),
        ("just\n--- some\ntext\n", ""),
    ] {
        check(patch, expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_only_named_files(
        patch in r#"((\*\*\* (Add File|Update File|Move to): |--- |\+\+\+ |@@ |diff --git |rename to |[-+ ])[-ab/é"\\x7, ]{0,8}\n){0,12}"#
    ) {
        prop_assert!(patch::writes(&patch).iter().all(|write| !write.path.as_str().is_empty()));
    }
}
