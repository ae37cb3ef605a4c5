//! Path patterns, as `Files` lines, decisions and `verify_ignore` give them.

use pace_core::base::pattern::in_patterns;

#[test]
fn patterns_are_read_as_people_write_them() {
    let explosive = format!("{}x", "{,,,,,,,,,}".repeat(10));
    let cases = [
        ("src", "src/api/mod.rs", true),
        ("./src/api/", "src/api/mod.rs", true),
        ("src/api", "src/apiary.rs", false),
        ("api", "src/api/mod.rs", true),
        ("*.md", "docs/hosts/claude.md", true),
        ("docs/*.md", "docs/hosts/claude.md", false),
        ("docs/*", "docs/hosts/claude.md", true),
        ("src/**/*.rs", "src/main.rs", true),
        ("src/**/*.rs", "tests/src/main.rs", false),
        ("**/gen/**", "a/b/gen/c/d.rs", true),
        ("src/*.{js,ts}", "src/app.ts", true),
        ("{src,tests}/api", "tests/api/upload.rs", true),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", true),
        ("v[12]/*.go", "v2/main.go", true),
        ("文档/*.md", "文档/说明.md", true),
        ("!docs/*", "src/main.rs", false),
        ("src/{a", "src/a", false),
        ("", "src/main.rs", false),
        (&explosive, "y", false),
    ];
    for (pattern, path, covered) in cases {
        assert_eq!(in_patterns(&[pattern.into()], path.into()), covered, "{pattern} and {path}");
    }
}
