//! A check's text, made ready for a shell in which a failure anywhere in a pipeline counts.

use brush_parser::{Token, tokenize_str};

use crate::base::markdown::splice;

/// The words that begin or end a compound command. An element with one of these is left as it is.
const RESERVED: [&str; 15] = [
    "if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "{", "}", "[[",
];
/// Reads what is left of a pipe, so that its writer runs to its end. One that has no end is given up on.
const DRAIN: &str = "; s=$?; head -c 67108864 >/dev/null; exit $s)";

/// `command`, in which a reader that stops early, as `head` does, neither fails its writer nor hides its result.
pub fn with_patient_pipes(command: &str) -> String {
    // Here-documents and `case` patterns hold what looks like commands.
    let is_plain = command.contains('|') && !command.contains("<<") && !command.contains("esac");
    let Some(tokens) = is_plain.then(|| tokenize_str(command).ok()).flatten() else { return command.into() };
    let offsets: Vec<_> = command.char_indices().map(|(at, _)| at).chain([command.len()]).collect();
    let ends_command =
        |token: &Token| matches!(token, Token::Operator(sign, _) if !sign.contains(['<', '>']));
    let is_pipe = |token: &Token| ends_command(token) && matches!(token.to_str(), "|" | "|&");
    let (mut changes, mut is_fed) = (Vec::new(), false);
    for part in tokens.split_inclusive(ends_command) {
        let (words, feeds) = match part.split_last() {
            Some((last, words)) if ends_command(last) => (words, is_pipe(last)),
            _ => (part, false),
        };
        let words = &words[words.iter().take_while(|it| matches!(it.to_str(), "!" | "time")).count()..];
        let is_fed = std::mem::replace(&mut is_fed, feeds);
        let (Some(first), Some(last)) = (words.first(), words.last()) else { continue };
        let (start, end) =
            (offsets.get(first.location().start.index), offsets.get(last.location().end.index));
        let is_simple = !RESERVED.contains(&first.to_str())
            && !first.to_str().contains(['<', '>'])
            && first.to_str().parse::<u8>().is_err();
        let (Some(&start), Some(&end), true) = (start, end, is_simple) else { continue };
        let (before, after) = match (is_fed && stops_early(words), feeds) {
            (true, _) => ("(", DRAIN),
            // 141 is the code of a program that was ended by writing to a closed pipe.
            (false, true) => ("(", "; s=$?; exit $((s == 141 ? 0 : s)))"),
            (false, false) => continue,
        };
        changes.extend([(start..start, format!(" {before}")), (end..end, after.into())]);
    }
    splice(command, changes)
}

fn stops_early(words: &[Token]) -> bool {
    let is_brief = |word: &Token| match word.to_str().strip_prefix('-') {
        Some(long) if long.starts_with('-') => long == "-quiet" || long.starts_with("-max-count"),
        Some(letters) => letters.contains(['q', 'm', 'l']),
        None => false,
    };
    match words[0].to_str() {
        "head" => true,
        "grep" | "egrep" | "fgrep" | "rg" => words.iter().any(is_brief),
        _ => false,
    }
}
