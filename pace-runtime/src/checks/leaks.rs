//! Noticing that a run in the copy has read the working tree's tests after all.

use camino::Utf8PathBuf;

/// Watches some files for being opened. Only Linux tells of that.
pub(super) struct Watch {
    #[cfg(target_os = "linux")]
    events: Option<std::os::fd::OwnedFd>,
}

#[cfg(target_os = "linux")]
impl Watch {
    pub fn on(files: impl Iterator<Item = Utf8PathBuf>) -> Self {
        use rustix::fs::inotify::{CreateFlags, WatchFlags, add_watch, init};
        let events = init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        for (file, events) in files.zip(events.iter().cycle()) {
            // A file that is gone cannot be read.
            let _ = add_watch(events, file.as_std_path(), WatchFlags::OPEN);
        }
        Self { events }
    }

    pub fn saw_a_read(self) -> bool {
        self.events
            .is_some_and(|events| rustix::io::read(events, &mut [0; 1024]).is_ok_and(|length| length > 0))
    }
}

#[cfg(not(target_os = "linux"))]
impl Watch {
    pub fn on(_files: impl Iterator<Item = Utf8PathBuf>) -> Self {
        Self {}
    }

    pub fn saw_a_read(self) -> bool {
        false
    }
}
