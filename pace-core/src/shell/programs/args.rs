//! A program's arguments, sorted into options and operands the way `getopt` does it.

/// One call of a program. Lists of option names are separated by spaces.
pub struct Args<'a> {
    pub program: &'a str,
    pub words: &'a [String],
    pub stdin: &'a str,
    pub operands: Vec<&'a str>,
    /// Each option's name, and its value if it has one.
    options: Vec<(String, &'a str)>,
    /// The index of the first operand.
    first_operand: usize,
    valued: &'a str,
}

impl<'a> Args<'a> {
    /// Sorts `words`, given the options that take a value.
    pub fn new(program: &'a str, words: &'a [String], valued: &'a str, stdin: &'a str) -> Self {
        let (operands, options, first_operand) = (Vec::new(), Vec::new(), words.len());
        let mut args = Self { program, words, stdin, operands, options, first_operand, valued };
        let mut rest = words.iter().map(String::as_str).enumerate();
        let mut only_operands = false;
        while let Some((index, word)) = rest.next() {
            let mut next_word = || rest.next().map_or("", |next| next.1);
            if only_operands || word == "-" || !word.starts_with('-') {
                args.first_operand = args.first_operand.min(index);
                args.operands.push(word);
            } else if word == "--" {
                only_operands = true;
            } else if word.starts_with("--") {
                let attached = word.split_once('=');
                let (name, value) =
                    attached.unwrap_or_else(|| (word, if lists(valued, word) { next_word() } else { "" }));
                args.options.push((name.to_owned(), value));
            } else {
                // No program has more letters than this in one word.
                for (at, letter) in word.char_indices().skip(1).take(32) {
                    let (name, attached) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    let value = match valued.split(' ').find_map(|option| option.strip_prefix(&name)) {
                        Some("") if attached.is_empty() => Some(next_word()),
                        Some("" | "?") => Some(attached),
                        _ => None,
                    };
                    args.options.push((name, value.unwrap_or("")));
                    if value.is_some() {
                        break;
                    }
                }
            }
        }
        args
    }

    /// For a program that takes a command: its own options, which end at the first operand, and that command.
    pub fn split(&self) -> (Self, &'a [String]) {
        let (own, command) = self.words.split_at(self.first_operand);
        (self.with_words(own), command)
    }

    /// The same program and input, with other arguments.
    pub fn with_words(&self, words: &'a [String]) -> Self {
        Self::new(self.program, words, self.valued, self.stdin)
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |option| lists(names, &option.0)).map(|option| option.1)
    }

    /// The script that options give, or else the first operand; and the other operands.
    pub fn script_and_files(&self, options: &str) -> (Vec<&'a str>, &[&'a str]) {
        match self.operands.split_first() {
            Some((script, files)) if !self.has(options) => (vec![script], files),
            _ => (self.values(options).collect(), &self.operands),
        }
    }
}

/// Whether `name` is among the space-separated `names`.
pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
