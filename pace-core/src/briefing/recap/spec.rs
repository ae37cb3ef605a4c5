//! The project's description of itself, in a few lines.

use crate::base::frame::first_of;
use crate::base::markdown::{Block, Kind, Outline};
use crate::briefing::vault::Note;
use crate::layouts;
use crate::txn::Txn;

const FILE: &str = ".pace/spec.md";
const MOST_SECTIONS: usize = 7;

/// The project's spec: pace's own, or else the one that the layout of its plan has.
pub(super) fn file(txn: &Txn) -> camino::Utf8PathBuf {
    let own = txn.project.root.join(FILE);
    let location =
        || txn.open_plan().map(|loaded| loaded.location.clone()).or_else(|| txn.plans().standing());
    let location = txn.io.node(&own).is_none().then(location).flatten();
    location.and_then(|location| layouts::of(&location).spec_file(&location)).unwrap_or(own)
}

/// The `summary` of its front matter, then the opening of each section.
pub(super) fn summary(txn: &Txn, file: &camino::Utf8Path) -> Vec<String> {
    let text = match txn.io.read_text(file) {
        Ok(text) => text.unwrap_or_default().content,
        Err(error) => return vec![error.message],
    };
    let outline = Outline::parse(text.trim_start());
    let sections =
        outline.blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))).filter_map(section);
    let stated = Note::parse(&text).ok().map(|note| note.summary).filter(|summary| !summary.is_empty());
    first_of(stated.into_iter().chain(sections), MOST_SECTIONS, "sections")
}

fn section(blocks: &[Block]) -> Option<String> {
    let (mut line, mut has_body) = (String::new(), false);
    for block in blocks.iter().filter(|block| block.kind != Kind::Header).take(20) {
        let is_heading = matches!(block.kind, Kind::Heading(_));
        line += if has_body && block.kind != Kind::Line { "; " } else { " " };
        line += block.text.trim_matches(['|', ' ']);
        line += if is_heading { ":" } else { "" };
        has_body |= !is_heading;
    }
    has_body.then_some(line)
}
