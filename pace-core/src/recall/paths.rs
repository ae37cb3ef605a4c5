//! Files path patterns under the part of them that is literal, so that a path finds its few candidates.

use super::table::key;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

fn tidy(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_end_matches('/')
}

/// The key under which `pattern` is filed.
pub(super) fn anchor(pattern: &str) -> u64 {
    let pattern = tidy(pattern);
    if !pattern.contains('/') && !pattern.contains(WILDCARDS) {
        return key("name", pattern);
    }
    let pattern = pattern.trim_start_matches('/');
    let literal =
        pattern.find(WILDCARDS).map_or(pattern, |at| &pattern[..pattern[..at].rfind('/').unwrap_or(0)]);
    key("place", literal)
}

/// The keys under which a pattern that covers `path` may be filed, the most exact first.
pub(super) fn anchors(path: &str) -> Vec<u64> {
    let places = std::iter::successors(Some(path), |place| place.rsplit_once('/').map(|(parent, _)| parent));
    let keys =
        places.zip(path.rsplit('/')).flat_map(|(place, name)| [key("place", place), key("name", name)]);
    keys.chain([key("place", "")]).collect()
}

/// Whether `pattern`, found under one of the [`anchors`] of `path`, covers it.
pub(super) fn covers(pattern: &str, path: &str) -> bool {
    let plain = tidy(pattern);
    let literal = plain.strip_suffix("/**").unwrap_or(plain);
    // Frameworks put brackets in real names: `app/[id]/page.tsx`.
    if !literal.contains(WILDCARDS) || camino::Utf8Path::new(path).starts_with(literal) {
        return true;
    }
    // Compiling a pattern costs more than the rest of the hook, so rule out what plainly cannot match.
    let possible =
        plain.contains(['[', '{', '\\']) || plain.split(['*', '?', '/']).all(|piece| path.contains(piece));
    possible
        && globset::GlobBuilder::new(&if plain.contains('/') { plain.into() } else { format!("**/{plain}") })
            .literal_separator(true)
            .build()
            .is_ok_and(|set| set.compile_matcher().is_match(path))
}
