//! The rules and variables of a Makefile or a justfile, read without expanding anything.

use std::ops::Range;

use camino::Utf8Path;

use crate::base::text::among;

/// A rule with its recipe, or an assignment.
#[derive(Debug, Clone)]
pub(crate) struct Statement<'a> {
    /// Its whole lines.
    pub range: Range<usize>,
    /// The targets of a rule, or the name of a variable.
    pub names: Vec<&'a str>,
    /// A rule's prerequisites, or a variable's value.
    pub value: &'a str,
    /// A rule's recipe; `None` for a variable.
    pub recipe: Option<&'a str>,
}

impl Statement<'_> {
    /// Whether it is a rule that compiles the product, as opposed to one that runs tests.
    pub fn builds(&self) -> bool {
        self.recipe.is_some_and(|recipe| recipe.contains("$@") || recipe.contains(" -o "))
            || self.names.iter().any(|name| among("all build compile install deps", name))
    }
}

/// Whether `make` or `just` reads this file.
pub(crate) fn is_makefile(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| among("Makefile GNUmakefile justfile .justfile", name))
        || path.extension().is_some_and(|ending| among("mk mak just", ending))
}

pub(crate) fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut found: Vec<Statement> = Vec::new();
    let (mut start, mut recipe_start) = (0, None);
    while start < text.len() {
        let end = start + logical_line(&text[start..]);
        let line = &text[start..end];
        let is_indented = line.starts_with('\t') || line.starts_with(' ') && !is_assignment(line);
        match (found.last_mut(), recipe_start) {
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            (Some(rule), Some(from)) if is_indented => {
                (rule.range.end, rule.recipe) = (end, Some(&text[from..end]));
            }
            _ => {
                let statement = head(line, start..end);
                recipe_start = statement.as_ref().and_then(|it| Some(end - it.recipe?.len()));
                found.extend(statement);
            }
        }
        start = end;
    }
    found
}

/// The length of the first line, with those that continue it, or of a whole `define`.
fn logical_line(text: &str) -> usize {
    let is_define = text.starts_with("define ");
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if if is_define { line.trim() == "endef" } else { !line.trim_end().ends_with('\\') } {
            break;
        }
    }
    length
}

fn is_assignment(line: &str) -> bool {
    line.split_whitespace().nth(1).is_some_and(|operator| among("= := ?= +=", operator))
}

fn head(line: &str, range: Range<usize>) -> Option<Statement<'_>> {
    if let Some((name, value)) = line.strip_prefix("define ").and_then(|rest| rest.split_once('\n')) {
        return Some(Statement {
            range,
            names: name.split_whitespace().take(1).collect(),
            value,
            recipe: None,
        });
    }
    let at = line.find([':', '='])?;
    let (before, after) = line.split_at(at);
    if let Some(value) = after.trim_start_matches(':').strip_prefix('=') {
        let name = before.trim_end_matches(['?', '+', '!']).split_whitespace().last()?;
        return Some(Statement { range, names: vec![name], value, recipe: None });
    }
    let after = after.trim_start_matches(':');
    let (value, recipe) = after.split_once(';').unwrap_or((after, ""));
    let names = before.split_whitespace().map(|name| name.trim_start_matches('@')).collect();
    Some(Statement { range, names, value, recipe: Some(recipe) })
}

/// The names of the variables that `text` refers to.
pub(crate) fn variables(text: &str) -> impl Iterator<Item = &str> {
    let after = ["$(", "${", "{{", "$(call "].into_iter().flat_map(|opening| text.split(opening).skip(1));
    after.filter_map(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

/// `recipe` as shell text, with the variables that the file sets filled in.
pub(super) fn as_shell(recipe: &str, statements: &[Statement]) -> String {
    /// How often a variable's value is searched for more variables.
    const DEPTH: usize = 3;
    /// Past this many bytes, values are no longer filled in.
    const MOST_BYTES: usize = 64 << 10;
    let lines = recipe.lines().map(|line| line.trim_start().trim_start_matches(['@', '-', '+']));
    let mut text = lines.collect::<Vec<_>>().join("\n").replace("$(MAKE)", "make");
    for _ in 0..DEPTH {
        for name in variables(&text.clone()) {
            let set = statements.iter().find(|it| it.recipe.is_none() && it.names == [name]);
            let Some(value) = set.map(|it| it.value.trim()).filter(|it| text.len() + it.len() < MOST_BYTES)
            else {
                continue;
            };
            for reference in [format!("$({name})"), format!("${{{name}}}"), format!("{{{{{name}}}}}")] {
                text = text.replacen(&reference, value, 1);
            }
        }
    }
    text.replace("$$", "$")
}
