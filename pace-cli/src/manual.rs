//! What is generated from the command line's definition: grouped help, completions, man pages and the reference.

use std::fmt::Write;

use camino::Utf8Path;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Command, CommandFactory, Subcommand};
use clap_complete::Shell;
use pace_core::base::text::one_line;
use pace_core::{Error, Result};

use crate::args::Cli;
use crate::commands::{automate, look, parallel, remember, setup, work};
use crate::output::{BOLD, Out, paint};

const FIRST_DAY: &str = "  pace init      # turn it on in this project; then prompt your agent as usual
  pace           # watch the work in a terminal UI
  pace approve   # say yes to a plan; `pace reject \"comment\"` says no
  pace report    # see what was done, and what was checked
  pace pause     # let everything pass for an hour
  pace demo      # see it at work, with no agent";

const EXAMPLE: &str = "The agent's shortest way through a piece of work:
  pace fix \"Typo in the login error\"                               # small work
  pace new \"Avatar upload\" --task \"Accept uploads\" && pace approve # larger work
  pace done --all                                                  # runs the check";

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

/// Ends the program with the help that was asked for, or with what is wrong in its command line.
pub fn explain(error: clap::Error) -> ! {
    // Grouped help takes building every command, so that waits until there is something to explain.
    let mut error = command().try_get_matches().err().unwrap_or(error);
    let is_bare = error.get(ContextKind::InvalidArg).is_some_and(|word| !word.to_string().starts_with('-'));
    let takes_text = error.get(ContextKind::Usage).is_some_and(|usage| usage.to_string().contains(" <"));
    if error.kind() == ErrorKind::UnknownArgument && is_bare && takes_text {
        let tip = "put a text of several words in quotes".into();
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip]));
    }
    if error.use_stderr() {
        let text = error.to_string();
        let cause = one_line(text.trim_start_matches("error:").split("\n\n").next().unwrap_or_default());
        let json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
        Out { json }.error_for_scripts(&Error::usage(cause, "Run the command with `--help`."));
    }
    error.exit()
}

/// The command line, with help that lists its commands by group.
fn command() -> Command {
    let mut command = Cli::command();
    command.build();
    let mut listing = format!("{}\n{FIRST_DAY}\n\n", paint(BOLD.underline(), "On your first day:"));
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

/// The command line without the predecessors' names, which the generators would offer although they are hidden.
fn without_hidden() -> Command {
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|member| !member.is_hide_set()).cloned();
    let root = Command::new("pace")
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default());
    root.args(all.get_arguments().cloned()).subcommands(shown)
}

/// The script that completes pace's command line in `shell`.
pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut without_hidden(), "pace", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// Writes a man page for pace and for each of its commands into `dir`, and gives their number.
pub fn write_man_pages(dir: &Utf8Path) -> Result<usize> {
    let mut root = without_hidden().after_help(EXAMPLE).disable_help_subcommand(true);
    root.build();
    let (mut commands, mut count) = (vec![root], 0);
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let man = clap_mangen::Man::new(command).source(concat!("pace ", env!("CARGO_PKG_VERSION")));
        let mut page = Vec::new();
        man.render(&mut page).expect("writing to memory cannot fail");
        // Examples and tables keep their lines and columns.
        let page = String::from_utf8_lossy(&page).replace(".SH EXTRA\n", ".SH NOTES\n.nf\n");
        pace_runtime::write_atomic(&dir.join(man.get_filename()), page.as_bytes())?;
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
    fn every_command_with_arguments_has_an_example() {
        let mut root = without_hidden().disable_help_subcommand(true);
        root.build();
        for member in root.get_subcommands().flat_map(|member| member.get_subcommands().chain([member])) {
            let is_bare = member.get_arguments().all(|arg| arg.is_global_set() || arg.get_id() == "help");
            let example = format!("\n  {}", member.get_bin_name().unwrap());
            assert!(is_bare || section(member).contains(&example), "{example}");
        }
    }

    #[test]
    fn help_lists_every_command_in_a_group() {
        let help = command().render_help().to_string();
        for member in Cli::command().get_subcommands().filter(|member| !member.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", member.get_name())), "{} in {help}", member.get_name());
        }
    }
}
