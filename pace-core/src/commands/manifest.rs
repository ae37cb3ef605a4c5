//! The check that a project's manifest suggests.

use camino::Utf8Path;

use crate::project::io::ProjectIo;

/// A manifest, text that it must hold, another file that must be beside it, and the check. The first that
/// fits wins.
const CHECKS: [(&str, &str, &str, &str); 14] = [
    ("Cargo.toml", "[workspace]", "", "cargo test --workspace"),
    ("Cargo.toml", "", "", "cargo test"),
    ("go.mod", "", "", "go test ./..."),
    ("package.json", "\"test\"", "pnpm-lock.yaml", "pnpm test"),
    ("package.json", "\"test\"", "yarn.lock", "yarn test"),
    ("package.json", "\"test\"", "", "npm test"),
    ("pyproject.toml", "pytest", "uv.lock", "uv run pytest"),
    ("pyproject.toml", "pytest", "", "pytest"),
    ("pytest.ini", "", "", "pytest"),
    ("setup.cfg", "pytest", "", "pytest"),
    ("Makefile", "\ntest:", "", "make test"),
    ("Makefile", "\ncheck:", "", "make check"),
    ("pyproject.toml", "", "tests", "pytest"),
    ("requirements.txt", "pytest", "", "pytest"),
];

/// The command that tests the project at `root`, and the file that suggests it.
pub fn proposed_check(io: &dyn ProjectIo, root: &Utf8Path) -> Option<(&'static str, &'static str)> {
    CHECKS.into_iter().find_map(|(manifest, sign, beside, check)| {
        let text = format!("\n{}", io.read_text(&root.join(manifest)).ok()??.content);
        // `npm init` writes a test script that only fails.
        let fits = text.contains(sign)
            && !text.contains("no test specified")
            && io.node(&root.join(beside)).is_some();
        fits.then_some((check, manifest))
    })
}
