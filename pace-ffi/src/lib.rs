//! The C ABI: an opaque handle, and JSON in and out. The conventions stand at the top of `include/pace.h`.

#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "every function has the same contract, stated in the header")]

mod boundary;

use std::ffi::{CString, c_char, c_void};

use pace_runtime::{Request, Watcher};

pub use boundary::Status;
use boundary::{answer, bytes, optional_text, text};

/// Rises when a function, or a JSON field, is removed or changes its meaning. Additions leave it as it is.
pub const PACE_ABI_VERSION: u32 = 1;

/// A directory, and who acts in it. It caches nothing, so keep it for as long as you like.
pub struct Project(pace_runtime::Project);

/// Follows a check, on the thread that made the call: with each piece of its output, and about every 50 ms
/// with a `length` of 0. The output may be cut inside a character. Return false to end the check.
pub type Progress = Option<unsafe extern "C" fn(user: *mut c_void, output: *const u8, length: usize) -> bool>;

/// The `PACE_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn pace_abi_version() -> u32 {
    PACE_ABI_VERSION
}

/// The release, such as "0.2.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn pace_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Opens the project at or above `dir`, which need not be set up yet. `plan` binds it to one plan, and
/// `session` makes its commands those of that agent's session; either may be NULL.
///
/// On success `*error` is NULL, and on failure `*project` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_open(
    dir: *const c_char,
    plan: *const c_char,
    session: *const c_char,
    project: *mut *mut Project,
    error: *mut *mut c_char,
) -> Status {
    unsafe {
        answer(error, || {
            let project = project.as_mut().ok_or_else(|| boundary::null("project"))?;
            *project = std::ptr::null_mut();
            let plan = optional_text(plan, "plan")?.map(Into::into);
            let session = optional_text(session, "session")?.map(Into::into);
            let opened = pace_runtime::Project::embedded(text(dir, "dir")?, plan, session)?;
            *project = Box::into_raw(Box::new(Project(opened)));
            Ok(None)
        })
    }
}

/// Releases a project. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_close(project: *mut Project) {
    if !project.is_null() {
        drop(unsafe { Box::from_raw(project) });
        // jiff keeps time zones behind tagged pointers, which a host's leak checker reports as lost.
        jiff::tz::reset_system_time_zone_cache();
        jiff::tz::db().reset();
    }
}

/// Carries out one request, such as `{"command": "status"}`; request.schema.json lists them all.
/// `project` may be NULL for a command that needs none.
///
/// A denied event, a failed check and an incomplete plan are results, so they come with `PACE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_call(
    project: *const Project,
    request: *const c_char,
    json: *mut *mut c_char,
) -> Status {
    unsafe { pace_call_watched(project, request, None, std::ptr::null_mut(), json) }
}

/// As `pace_call`, and tells `progress`, which may be NULL, of any check that runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_call_watched(
    project: *const Project,
    request: *const c_char,
    progress: Progress,
    user: *mut c_void,
    json: *mut *mut c_char,
) -> Status {
    unsafe {
        answer(json, || {
            let request = Request::from_json(text(request, "request")?)?;
            let mut callback = Callback { progress, user, ended: false };
            request.answer(project.as_ref().map(|project| &project.0), &mut callback).map(Some)
        })
    }
}

/// Answers a host's raw hook payload, as `pace hook` does. `host` may be NULL to tell it from the payload.
///
/// The reply is in the host's own format, and empty when pace has nothing to say. A payload that cannot be
/// read also gets a reply, which lets the agent go on and tells the person.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_hook(
    project: *const Project,
    payload: *const c_char,
    host: *const c_char,
    reply: *mut *mut c_char,
) -> Status {
    unsafe {
        answer(reply, || {
            let project = project.as_ref().ok_or_else(|| boundary::null("project"))?;
            Ok(Some(project.0.hook(bytes(payload, "payload")?, optional_text(host, "host")?)))
        })
    }
}

/// Reads a plan from Markdown, with no file system: the command `parse_plan`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_parse_plan(markdown: *const c_char, json: *mut *mut c_char) -> Status {
    unsafe { on_text(markdown, json, |text| Request::ParsePlan { text }) }
}

/// Judges a plan by its Markdown alone, with no file system: the command `check_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_check_text(markdown: *const c_char, json: *mut *mut c_char) -> Status {
    unsafe { on_text(markdown, json, |text| Request::CheckText { text }) }
}

/// Releases a string that pace gave, which must be unchanged. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pace_free(string: *mut c_char) {
    if !string.is_null() {
        drop(unsafe { CString::from_raw(string) });
    }
}

unsafe fn on_text(markdown: *const c_char, json: *mut *mut c_char, request: fn(String) -> Request) -> Status {
    unsafe { answer(json, || request(text(markdown, "markdown")?.into()).answer(None, &mut ()).map(Some)) }
}

struct Callback {
    progress: Progress,
    user: *mut c_void,
    ended: bool,
}

impl Watcher for Callback {
    fn output(&mut self, bytes: &[u8]) {
        if let Some(progress) = self.progress.filter(|_| !self.ended) {
            self.ended = !unsafe { progress(self.user, bytes.as_ptr(), bytes.len()) };
        }
    }

    fn cancelled(&mut self) -> bool {
        self.output(b"");
        self.ended
    }
}
