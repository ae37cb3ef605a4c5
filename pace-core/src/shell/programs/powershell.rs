//! PowerShell's commands for files, whose parameters are whole words in any letter case.

use super::args::{Args, lists};
use super::files::{change_all, land};
use super::harmless;
use crate::event::Change;
use crate::shell::Look;
use crate::shell::state::{SOME_FILE, Shell, UNKNOWN};

const SWITCHES: &str =
    "-force -recurse -append -nonewline -noclobber -passthru -whatif -confirm -verbose -file";
const PATH: &str = "-path -literalpath -filepath";

struct Parameters {
    named: Vec<(String, String)>,
    positional: std::vec::IntoIter<String>,
}

impl Parameters {
    fn of(args: &Args) -> Self {
        let (mut named, mut positional) = (Vec::new(), Vec::new());
        // The items of `a, b` are one argument, and a brace or cmd's `/q` is none.
        let mut words: Vec<String> = Vec::new();
        for word in args.words.iter().filter(|word| !lists("{ } /q /s /f /y", &word.to_ascii_lowercase())) {
            match words.last_mut().filter(|last| last.ends_with(',')) {
                Some(last) => *last += word,
                None => words.push(word.clone()),
            }
        }
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let name = word.to_ascii_lowercase();
            if !word.starts_with('-') {
                positional.push(word);
            } else if lists(SWITCHES, &name) || word.contains(':') {
                named.push((name, String::new()));
            } else {
                named.push((name, words.next().unwrap_or_default()));
            }
        }
        Self { named, positional: positional.into_iter() }
    }

    fn named(&self, names: &str) -> Option<String> {
        self.named.iter().find(|(name, _)| lists(names, name)).map(|(_, value)| value.clone())
    }

    /// A parameter that may also be given as the next one with no name.
    fn next(&mut self, names: &str) -> Option<String> {
        self.named(names).or_else(|| self.positional.next())
    }

    /// The paths that it changes: none in a dry run, and unknown ones if they come down the pipeline.
    fn paths(&mut self, names: &str) -> Vec<String> {
        let list = self.next(names).unwrap_or_else(|| SOME_FILE.into()).replace('\\', "/");
        let is_file =
            |path: &&str| self.named("-whatif").is_none() && !path.to_ascii_lowercase().starts_with("env:");
        list.split(',').filter(is_file).map(str::to_owned).collect()
    }
}

fn borrowed(paths: &[String]) -> Vec<&str> {
    paths.iter().map(String::as_str).collect()
}

pub fn set_content(shell: &mut Shell, args: &Args) -> String {
    write(shell, args, false)
}

pub fn add_content(shell: &mut Shell, args: &Args) -> String {
    write(shell, args, true)
}

fn write(shell: &mut Shell, args: &Args, appends: bool) -> String {
    let mut parameters = Parameters::of(args);
    let paths = parameters.paths(PATH);
    let text = parameters.next("-value -inputobject").map_or(args.stdin.to_owned(), |value| value + "\n");
    paths
        .iter()
        .for_each(|path| shell.write_text(path, &text, appends || parameters.named("-append").is_some()));
    UNKNOWN.into()
}

pub fn new_item(shell: &mut Shell, args: &Args) -> String {
    let mut parameters = Parameters::of(args);
    if !parameters.named("-itemtype -type").is_some_and(|kind| kind.to_ascii_lowercase().starts_with('d')) {
        let parts: Vec<_> =
            [parameters.next(PATH), parameters.named("-name")].into_iter().flatten().collect();
        shell.write_text(
            &parts.join("/").replace('\\', "/"),
            &parameters.named("-value").unwrap_or_default(),
            false,
        );
    }
    harmless(shell)
}

pub fn remove_item(shell: &mut Shell, args: &Args) -> String {
    change_all(shell, &borrowed(&Parameters::of(args).paths(PATH)), &Change::Delete)
}

pub fn copy_item(shell: &mut Shell, args: &Args) -> String {
    let mut parameters = Parameters::of(args);
    let sources = parameters.paths(PATH);
    land(
        shell,
        &borrowed(&sources),
        &parameters.next("-destination").unwrap_or(".".into()).replace('\\', "/"),
    );
    String::new()
}

pub fn move_item(shell: &mut Shell, args: &Args) -> String {
    remove_item(shell, args) + &copy_item(shell, args)
}

pub fn rename_item(shell: &mut Shell, args: &Args) -> String {
    let mut parameters = Parameters::of(args);
    for path in parameters.paths(PATH) {
        let name = parameters.next("-newname").unwrap_or(SOME_FILE.into());
        shell.write(&path, Change::Delete);
        shell.write(&format!("{path}/../{name}"), Change::Replace { content: None });
    }
    String::new()
}

pub fn set_location(shell: &mut Shell, args: &Args) -> String {
    Parameters::of(args).paths(PATH).iter().for_each(|dir| shell.change_dir(dir));
    String::new()
}

pub fn search(shell: &mut Shell, _: &Args) -> String {
    shell.look(Look::Search);
    UNKNOWN.into()
}
