//! Path patterns, as people write them in plans and settings.

use camino::Utf8Path;

/// Whether any of `patterns` covers `path`.
pub fn in_patterns(patterns: &[String], path: &Utf8Path) -> bool {
    patterns.iter().any(|pattern| covers(pattern, path.as_str()))
}

/// Reads a path pattern as people write it: a directory covers what is in it, a bare name or `*.md` matches at
/// any depth, and a path such as `app/[id]/page.tsx` also means itself.
pub(crate) fn covers(pattern: &str, path: &str) -> bool {
    /// Braces are tried one choice at a time, so a pattern with more than this is taken as plain text.
    const MOST_CHOICES: usize = 10_000;
    let (given, pattern) = (pattern, bare(pattern));
    let stem = pattern.trim_end_matches("/**");
    if Utf8Path::new(path).starts_with(stem) {
        return !given.is_empty();
    }
    let choices = pattern.split('{').map(|group| group.split(',').count()).fold(1, usize::saturating_mul);
    let matches = |glob: &str| match pattern.contains('/') {
        true => Utf8Path::new(path).ancestors().any(|part| fast_glob::glob_match(glob, part.as_str())),
        false => Utf8Path::new(path).iter().any(|name| fast_glob::glob_match(glob, name)),
    };
    let glob = if pattern.starts_with('!') { format!("\\{pattern}") } else { pattern.to_owned() };
    choices <= MOST_CHOICES && (matches(&glob) || glob.contains('[') && matches(&glob.replace('[', "\\[")))
}

pub(crate) fn bare(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_matches('/')
}
