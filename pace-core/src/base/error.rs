//! The one error type: a cause, and what to do next.

use serde::Serialize;

/// A result whose error is pace's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong. Front ends map this to exit codes and exception classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request made sense and the answer is no: a failing check, an open task, a missing approval.
    Refused,
    /// The request itself is wrong.
    Usage,
    /// A selector or id names nothing.
    NotFound,
    /// A file or payload cannot be understood, or is past a limit.
    Invalid,
    /// The operating system said no.
    Io,
}

/// Why something could not be done, and the step that gets past it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Error {
    /// What sort of failure this is.
    pub kind: ErrorKind,
    /// The cause, in one sentence.
    pub message: String,
    /// What to do next, usually with a command.
    pub hint: String,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    /// See [`ErrorKind::Refused`].
    pub fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message, hint)
    }

    /// See [`ErrorKind::Usage`].
    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message, hint)
    }

    /// See [`ErrorKind::NotFound`].
    pub fn not_found(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message, hint)
    }

    /// See [`ErrorKind::Invalid`].
    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message, hint)
    }

    /// Names the file that the error is about.
    pub fn in_file(mut self, path: impl std::fmt::Display) -> Self {
        self.message = format!("{path}: {}", self.message);
        self
    }
}
