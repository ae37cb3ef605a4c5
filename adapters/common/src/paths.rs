//! One spelling for the several that hosts use on Windows.

use camino::Utf8PathBuf;
use pace_core::event::{Event, EventKind, Syntax, Tool};

/// `event`, with each Windows path in the form `C:/dir/file`, and there with the `windows_shell` of its host.
pub fn portable(mut event: Event, windows_shell: Syntax) -> Event {
    let on_windows = cfg!(windows) || from_drive(event.cwd.as_str()).is_some();
    let respell = |path: &mut Utf8PathBuf| match from_drive(path.as_str()) {
        Some(absolute) => *path = absolute.into(),
        None if on_windows => *path = path.as_str().replace('\\', "/").into(),
        None => {}
    };
    respell(&mut event.cwd);
    match &mut event.kind {
        EventKind::BeforeTool { tool, .. } | EventKind::AfterTool { tool, .. } => match tool {
            Tool::Write { files } => files.iter_mut().for_each(|file| respell(&mut file.path)),
            Tool::Shell { dir, syntax, .. } => {
                dir.iter_mut().for_each(respell);
                if on_windows && *syntax == Syntax::Auto {
                    *syntax = windows_shell;
                }
            }
            _ => {}
        },
        EventKind::ConfigChanged { path } => respell(path),
        _ => {}
    }
    event
}

/// `path` respelled, if it starts at a drive: `c:\dir`, `/c:/dir` or `\\?\C:\dir`.
pub fn from_drive(path: &str) -> Option<String> {
    let bare = path.strip_prefix(r"\\?\").or_else(|| path.strip_prefix('/')).unwrap_or(path);
    let [drive, b':', b'/' | b'\\', ..] = bare.as_bytes() else { return None };
    let drive = char::from(*drive).to_ascii_uppercase();
    drive.is_ascii_uppercase().then(|| format!("{drive}{}", bare[1..].replace('\\', "/")))
}
