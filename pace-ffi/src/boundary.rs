//! Taking strings from C, and giving answers back with no panic.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::thread::{self, Thread};

use pace_core::{Error, ErrorKind, Result};

/// How a call ended.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It has a result.
    PaceOk = 0,
    /// The request made sense and the answer is no: an open task, a missing approval.
    PaceRefused = 1,
    /// The request is wrong: a NULL argument, invalid UTF-8, bad JSON, an unknown command.
    PaceUsage = 2,
    /// A directory, plan or id names nothing.
    PaceNotFound = 3,
    /// A file cannot be understood, or something is past a limit.
    PaceInvalid = 4,
    /// The operating system said no.
    PaceIo = 5,
    /// A bug in pace. The project can still be used.
    PacePanic = 6,
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Refused => Self::PaceRefused,
            ErrorKind::Usage => Self::PaceUsage,
            ErrorKind::NotFound => Self::PaceNotFound,
            ErrorKind::Invalid => Self::PaceInvalid,
            ErrorKind::Io => Self::PaceIo,
        }
    }
}

/// Runs `loaded`, and stores its text or its error in `out`, unless that is null.
pub(crate) unsafe fn answer(
    out: *mut *mut c_char,
    loaded: impl FnOnce() -> Result<Option<String>>,
) -> Status {
    // Rust never frees the main thread's handle. With no plain pointer to it, Valgrind reports it as lost.
    static FIRST_CALLER: OnceLock<Thread> = OnceLock::new();
    FIRST_CALLER.get_or_init(thread::current);
    let failure = |status, error: Error| (status, Some(serde_json::json!({ "error": error }).to_string()));
    let (status, text) = match catch_unwind(AssertUnwindSafe(loaded)) {
        Ok(Ok(text)) => (Status::PaceOk, text),
        Ok(Err(error)) => failure(error.kind.into(), error),
        Err(_) => failure(Status::PacePanic, Error::invalid("pace crashed", "Please report this call.")),
    };
    if !out.is_null() {
        // JSON escapes NUL, so the conversion does not fail.
        let string = text.and_then(|text| CString::new(text).ok());
        unsafe { out.write(string.map_or(std::ptr::null_mut(), CString::into_raw)) };
    }
    status
}

pub(crate) fn null(name: &str) -> Error {
    Error::usage(format!("`{name}` is NULL"), "pace.h says which arguments may be.")
}

pub(crate) unsafe fn bytes<'a>(string: *const c_char, name: &str) -> Result<&'a [u8]> {
    if string.is_null() { Err(null(name)) } else { Ok(unsafe { CStr::from_ptr(string) }.to_bytes()) }
}

pub(crate) unsafe fn text<'a>(string: *const c_char, name: &str) -> Result<&'a str> {
    str::from_utf8(unsafe { bytes(string, name) }?).map_err(|error| {
        Error::usage(format!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()), "Encode it as UTF-8.")
    })
}

pub(crate) unsafe fn optional_text<'a>(string: *const c_char, name: &str) -> Result<Option<&'a str>> {
    (!string.is_null()).then(|| unsafe { text(string, name) }).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_an_error() {
        let mut out = std::ptr::null_mut();
        assert_eq!(unsafe { answer(&mut out, || panic!("a bug")) }, Status::PacePanic);
        let json = unsafe { CString::from_raw(out) };
        assert!(json.to_string_lossy().contains(r#""message":"pace crashed""#));
    }
}
