//! Matching arguments to parameters, which PowerShell knows by position or by any start of their name.

use super::value::{self, Value};

/// The parameters that every cmdlet has.
const COMMON_SWITCHES: &str = "whatif|wi confirm|cf verbose|vb debug|db";
const COMMON_VALUED: &str = "erroraction|ea warningaction|wa informationaction|infa progressaction|proga \
    errorvariable|ev warningvariable|wv informationvariable|iv outvariable|ov outbuffer|ob pipelinevariable|pv";

/// An argument, evaluated.
pub enum Given {
    /// `-Name`, or `-Name:value`, as written.
    Dashed(String),
    /// An entry of a splatted table.
    Named(String, Value),
    Plain(Value),
}

/// A cmdlet's parameters, separated by spaces. Other names for one follow it after a `|`.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// Those that need no name, in their order.
    pub positional: &'a str,
    /// The others that take a value. A `*` lets any name that is not listed be a switch.
    pub valued: &'a str,
    pub switches: &'a str,
}

/// The arguments of one call, by the first name of each parameter.
#[derive(Clone)]
pub struct Bound {
    named: Vec<(String, Value)>,
    /// The arguments that no parameter took.
    pub rest: Value,
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|given| value::text(given))
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.text(switch).is_some_and(|state| !state.eq_ignore_ascii_case("false"))
    }
}

impl Signature<'_> {
    /// `None` if a name fits no parameter or several, when PowerShell would not run the command.
    pub fn bind(&self, arguments: &[Given]) -> Option<Bound> {
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let (name, attached) = match argument {
                Given::Plain(given) => {
                    unnamed.push(given.clone());
                    continue;
                }
                Given::Named(name, given) => (name.as_str(), Some(given.clone())),
                Given::Dashed(word) => match word[1..].split_once(':') {
                    Some((name, given)) => (name, Some(value::of(given)).filter(|_| !given.is_empty())),
                    None => (&word[1..], None),
                },
            };
            let (name, is_switch) = self.parameter(&name.to_ascii_lowercase())?;
            let given = match attached {
                Some(given) => given,
                None if is_switch => value::of("True"),
                None => match arguments.next()? {
                    Given::Plain(given) | Given::Named(_, given) => given.clone(),
                    Given::Dashed(word) => value::of(word),
                },
            };
            named.push((name, given));
        }
        let is_free = |name: &&str| named.iter().all(|(taken, _)| taken != name);
        let free: Vec<_> = self.positional.split_whitespace().map(first_name).filter(is_free).collect();
        let rest = unnamed.split_off(free.len().min(unnamed.len())).concat();
        named.extend(free.into_iter().map(String::from).zip(unnamed));
        Some(Bound { named, rest })
    }

    /// The parameter that `start` means, and whether it is a switch. The cmdlet's own come before the common ones.
    fn parameter(&self, start: &str) -> Option<(String, bool)> {
        let own = [(self.positional, false), (self.valued, false), (self.switches, true)];
        let common = [(COMMON_VALUED, false), (COMMON_SWITCHES, true)];
        let matching = |lists: &[(&str, bool)], fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            let all =
                lists.iter().flat_map(|&(list, switch)| list.split(' ').map(move |names| (names, switch)));
            all.filter(|(names, _)| names.split('|').any(fits))
                .map(|(names, is_switch)| (first_name(names).to_owned(), is_switch))
                .collect()
        };
        let (is, starts) = (|name: &str| name == start, |name: &str| name.starts_with(start));
        let tries = [
            matching(&own, &is),
            matching(&common, &is),
            matching(&own, &starts),
            matching(&common, &starts),
        ];
        match tries.into_iter().find(|found| !found.is_empty()) {
            Some(mut found) => found.pop().filter(|_| found.is_empty()),
            None => self.valued.ends_with('*').then(|| (start.into(), true)),
        }
    }
}

fn first_name(names: &str) -> &str {
    names.split('|').next().unwrap_or(names)
}
