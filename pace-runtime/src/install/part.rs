//! pace's share of one file, and the edits that put it in and take it out.

use std::ops::Range;

use pace_adapter::Host;
use pace_core::base::text::{digest, line_at, newline_of};
use pace_core::{Error, Result};

use super::hooks_file;

const SHEBANG: &str = "#!/bin/sh";

/// What pace keeps in a file.
#[derive(Clone)]
pub(super) enum Part {
    /// Entries in a host's settings. There is no command where the plugin brings the hooks.
    /// `shared` ones are for everyone, so they also tell someone who has no pace how to get it.
    Settings { host: &'static dyn Host, command: Option<String>, shared: bool },
    /// Lines between two marker lines.
    Block { markers: [&'static str; 2], body: String },
    /// Lines between two marker lines at the top of a shell script, where no `exit` can come before them.
    Script { markers: [String; 2], body: String },
    /// All of it.
    Whole(String),
}

impl Part {
    /// `text` with this part in it.
    pub fn add(&self, text: &str, force: bool) -> Result<String> {
        match self {
            Self::Settings { host, command, shared } => {
                hooks_file::add(*host, text, command.as_deref(), *shared, force)
            }
            Self::Script { markers: [begin, end], body } => {
                let rest = self.remove(text)?;
                let (first, rest) = rest.split_once('\n').unwrap_or((SHEBANG, ""));
                Ok(format!("{first}\n{begin}\n{body}{end}\n{rest}"))
            }
            Self::Block { markers: markers @ [begin, end], body } => {
                let newline = newline_of(text);
                let block = format!("{begin}\n{body}{end}\n").replace('\n', newline);
                Ok(match span(text, markers)? {
                    Some(span) => [&text[..span.start], &block, &text[span.end..]].concat(),
                    None if text.is_empty() => block,
                    None => [text, if text.ends_with('\n') { "" } else { newline }, newline, &block].concat(),
                })
            }
            Self::Whole(content) if content_digest(content) == content_digest(text) => Ok(text.into()),
            Self::Whole(content) => Ok(content.clone()),
        }
    }

    /// Whether `text` shows an earlier install. Permissions alone may be the person's own.
    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Settings { host, .. } => hooks_file::calls_pace(*host, text),
            Self::Block { .. } | Self::Script { .. } | Self::Whole(_) => true,
        }
    }

    /// `text` without this part.
    pub fn remove(&self, text: &str) -> Result<String> {
        match self {
            Self::Settings { host, .. } => hooks_file::remove(*host, text),
            Self::Block { markers, .. } => {
                let Some(span) = span(text, markers)? else { return Ok(text.into()) };
                let above = &text[..span.start];
                let without_gap = above.strip_suffix(newline_of(text)).filter(|rest| rest.ends_with('\n'));
                Ok([without_gap.unwrap_or(above), &text[span.end..]].concat())
            }
            Self::Script { markers: [begin, end], .. } => {
                let Some(span) = span(text, &[begin, end])? else { return Ok(text.into()) };
                let rest = [&text[..span.start], &text[span.end..]].concat();
                Ok(if rest.trim_end() == SHEBANG { String::new() } else { rest })
            }
            Self::Whole(_) => Ok(String::new()),
        }
    }
}

/// Names a file's content, whichever line endings git gave it.
pub(super) fn content_digest(text: &str) -> String {
    digest(text.lines())
}

/// Where the lines from the first marker to the second are.
fn span(text: &str, [begin, end]: &[&str; 2]) -> Result<Option<Range<usize>>> {
    let mut lines = text.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len()..*offset, line.trim_end()))
    });
    let Some((first, _)) = lines.find(|(_, line)| line == begin) else { return Ok(None) };
    let (last, _) = lines.find(|(_, line)| line == end).ok_or_else(|| {
        let cause = format!("pace's section on line {} has no end", line_at(text, first.start));
        Error::invalid(cause, format!("Put the line `{end}` after it, then run the command again."))
    })?;
    Ok(Some(first.start..last.end))
}
