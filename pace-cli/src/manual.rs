//! What is generated from the command line's definition: grouped help, completions, man pages and the reference.

use std::fmt::Write;

use camino::Utf8Path;
use clap::{Command, CommandFactory, Subcommand};
use clap_complete::Shell;
use pace_core::Result;

use crate::args::Cli;
use crate::commands::{automate, look, parallel, remember, setup, work};
use crate::output::{BOLD, paint};

const EXAMPLE: &str = "The shortest way through a piece of work:
  pace init                                     # you, once
  pace new \"Avatar upload\" --phase \"Endpoint\"   # the agent
  pace approve                                  # the agent asks, you answer
  pace start 1                                  # the agent, before it edits
  pace done 1                                   # the agent; this runs the check
  pace check-complete --since origin/main --run # CI

With no command, pace opens its terminal UI, or prints the status when piped.";

fn groups() -> [(&'static str, Command); 6] {
    fn of<T: Subcommand>() -> Command {
        T::augment_subcommands(Command::new("pace"))
    }
    [
        ("Set up", of::<setup::Command>()),
        ("Work", of::<work::Command>()),
        ("Work side by side", of::<parallel::Command>()),
        ("Remember", of::<remember::Command>()),
        ("Look", of::<look::Command>()),
        ("Automate", of::<automate::Command>()),
    ]
}

/// The command line, with help that lists its commands by group.
pub fn command() -> Command {
    let mut command = Cli::command();
    command.build();
    let mut listing = String::new();
    for (heading, group) in groups() {
        let _ = writeln!(listing, "{}", paint(BOLD.underline(), format!("{heading}:")));
        for member in members(&command, &group) {
            let about = member.get_about().map(ToString::to_string).unwrap_or_default();
            let about = textwrap::wrap(&about, 80).join(&format!("\n{:20}", ""));
            let _ = writeln!(listing, "  {}{about}", paint(BOLD, format!("{:18}", member.get_name())));
        }
        listing.push('\n');
    }
    let options = paint(BOLD.underline(), "Options:");
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{options}\n{{options}}{{after-help}}");
    Cli::command().help_template(template).after_help(EXAMPLE)
}

fn members<'a>(built: &'a Command, group: &'a Command) -> impl Iterator<Item = &'a Command> {
    let members = group.get_subcommands().filter_map(|member| built.find_subcommand(member.get_name()));
    members.filter(|member| !member.is_hide_set())
}

/// The script that completes pace's command line in `shell`.
pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "pace", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// Writes a man page for pace and for each of its commands into `dir`, and gives their number.
pub fn write_man_pages(dir: &Utf8Path) -> Result<usize> {
    let mut root = Cli::command().after_help(EXAMPLE).disable_help_subcommand(true);
    root.build();
    let (mut commands, mut count) = (vec![root], 0);
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().filter(|member| !member.is_hide_set()).cloned());
        let (man, mut page) = (clap_mangen::Man::new(command), Vec::new());
        man.render(&mut page).expect("writing to memory cannot fail");
        pace_runtime::files::write_atomic(&dir.join(man.get_filename()), &page)?;
        count += 1;
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(command: &Command) -> String {
        let help = command
            .clone()
            .mut_args(|arg| if arg.is_global_set() || arg.get_id() == "help" { arg.hide(true) } else { arg })
            .render_help()
            .to_string();
        let help: Vec<_> = help.trim_end().lines().map(str::trim_end).collect();
        let own =
            format!("\n### `{}`\n\n```text\n{}\n```\n", command.get_bin_name().unwrap(), help.join("\n"));
        command.get_subcommands().map(section).fold(own, |text, more| text + &more)
    }

    #[test]
    fn the_reference_is_current() {
        let mut built = Cli::command().disable_help_subcommand(true).term_width(100);
        built.build();
        let mut page = String::from(
            "# Commands\n\nGenerated from `--help`; `PACE_BLESS=1 cargo test -p pace-cli reference` rewrites it.\n\n\
             Commands exit 0 on success, 1 when the answer is no (a refusal, a failing check), and 2 on an error.\n\
             Every command takes these options:\n\n",
        );
        for arg in built.get_arguments().filter(|arg| arg.is_global_set()) {
            writeln!(page, "- `{arg}`: {}", arg.get_help().unwrap()).unwrap();
        }
        for (heading, group) in groups() {
            write!(page, "\n## {heading}\n{}", members(&built, &group).map(section).collect::<String>())
                .unwrap();
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
        if std::env::var_os("PACE_BLESS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == page,
            "run PACE_BLESS=1 cargo test -p pace-cli reference"
        );
    }

    #[test]
    fn help_lists_every_command_in_a_group() {
        let help = command().render_help().to_string();
        for member in Cli::command().get_subcommands().filter(|member| !member.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", member.get_name())), "{} in {help}", member.get_name());
        }
    }
}
