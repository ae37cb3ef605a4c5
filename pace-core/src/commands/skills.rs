//! The skills that pace installs. Every host gets the same text.

/// One skill, in the `SKILL.md` format that hosts share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Skill {
    /// The name of its directory, and the `name` in its front matter.
    pub name: &'static str,
    /// The content of its `SKILL.md`.
    pub markdown: &'static str,
}

macro_rules! skills {
    ($($name:literal),*) => {
        &[$(Skill { name: $name, markdown: include_str!(concat!("../../../templates/skills/", $name, "/SKILL.md")) }),*]
    };
}

/// Every skill.
pub const SKILLS: &[Skill] =
    skills!["pace-workflow", "pace-bridge", "pace-artifacts", "pace-knowledge", "pace-review"];

#[cfg(test)]
mod tests {
    #[test]
    fn each_skill_has_the_front_matter_that_hosts_require() {
        for skill in super::SKILLS {
            let lines: Vec<_> = skill.markdown.lines().take(4).collect();
            assert_eq!([lines[0], lines[1], lines[3]], ["---", &format!("name: {}", skill.name), "---"]);
            let description = lines[2].strip_prefix("description: ").unwrap();
            assert!(
                description.len() <= 1024 && !description.contains(": "),
                "{} needs a plain scalar",
                skill.name
            );
        }
    }
}
