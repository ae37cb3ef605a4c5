//! What pace keeps out of git besides its local state: the place for scratch files, and the off switch.

use crate::Result;
use crate::base::text::with_lines;
use crate::project::changes::Changes;
use crate::project::paths::{PACE, SCRATCH};

const IGNORE: &str = ".gitignore";
const OFF_SWITCH: &str = "/disabled";
/// Where `init` did not write the file, it hides itself too, so that no checkout gains a file unasked.
const ITSELF: &str = "/.gitignore";

/// Makes the directory for scratch files, unless it is there.
pub(crate) fn make_place(changes: &mut Changes) {
    let file = changes.project.root.join(SCRATCH).join(IGNORE);
    if changes.io.node(&file).is_none() {
        changes.write(file, "*\n");
    }
}

/// Has git leave out `.pace/disabled` in every clone, so that one person's switch turns nobody else's rules off.
pub fn ignore_off_switch(changes: &mut Changes) -> Result<()> {
    let file = changes.project.root.join(PACE).join(IGNORE);
    let is_stopgap = |text: &str| text.lines().eq([OFF_SWITCH, ITSELF]);
    changes.edit(file, |text| Ok(with_lines(if is_stopgap(text) { "" } else { text }, &[OFF_SWITCH])))
}

/// The same for this checkout alone, in a project that was set up without that.
pub(crate) fn ignore_off_switch_here(changes: &mut Changes) {
    let dir = changes.project.root.join(PACE);
    if changes.io.node(&dir.join(IGNORE)).is_none() && changes.io.node(&dir).is_some() {
        changes.write(dir.join(IGNORE), format!("{OFF_SWITCH}\n{ITSELF}\n"));
    }
}
