//! The front matter of a vault note. It is read more loosely than YAML, as people write summaries with colons in.

use crate::base::text::{lines, one_line};
use crate::project::paths::vault_name;
use crate::{Error, Result};

/// What pace needs of a note.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Note {
    pub status: String,
    pub summary: String,
    pub updated: String,
    pub projects: Vec<String>,
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    let inner = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    one_line(inner.unwrap_or(value))
}

impl Note {
    /// A note with no front matter has no fields, and so belongs to no project.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = lines(text.trim_start());
        if lines.next().map(str::trim_end) != Some("---") {
            return Ok(Self::default());
        }
        let (mut note, mut key) = (Self::default(), String::new());
        for line in lines {
            if line.trim_end() == "---" {
                return Ok(Self { summary: unquoted(&note.summary), ..note });
            }
            let value = match line.split_once([':', '：']).filter(|_| !line.starts_with([' ', '\t', '-'])) {
                Some((name, value)) => {
                    key = name.trim().to_lowercase();
                    value.trim()
                }
                None => line.trim().trim_start_matches("- "),
            };
            match key.as_str() {
                _ if ["", ">", "|", ">-", "|-"].contains(&value) => {}
                "status" => note.status = unquoted(value).to_lowercase(),
                "summary" => note.summary.extend([" ", value]),
                "updated" => note.updated = unquoted(value),
                "projects" | "project" => {
                    let names =
                        value.split([',', '，']).map(|name| name.trim_matches(['[', ']', '"', '\'', ' ']));
                    note.projects.extend(names.map(vault_name));
                }
                _ => {}
            }
        }
        Err(Error::invalid("its front matter never ends", "Close it with a line of `---`."))
    }
}

#[cfg(test)]
mod tests {
    use super::Note;

    #[test]
    fn the_ways_of_writing_front_matter_read_alike() {
        let expected = Note {
            status: "concluded".into(),
            summary: "Rule: copy first".into(),
            updated: "2027-01-02".into(),
            projects: vec!["shop-api".into(), "菜谱".into()],
        };
        for fields in [
            "status: concluded\nsummary: Rule: copy first\nupdated: 2027-01-02\nprojects: [Shop-API, 菜谱]",
            "Status: \"Concluded\"\r\n\r\nsummary: 'Rule: copy first'\r\nupdated: 2027-01-02\r\nprojects: Shop API，菜谱\r",
            "projects:\n  - \"[[Shop API]]\"\n- 菜谱\ntags:\n  - x\nsummary: >\n  Rule: copy\n  first\nstatus: concluded\nupdated: 2027-01-02",
        ] {
            assert_eq!(
                Note::parse(&format!("---\n{fields}\n---\nstatus: body")).as_ref(),
                Ok(&expected),
                "{fields}"
            );
        }
    }
}
