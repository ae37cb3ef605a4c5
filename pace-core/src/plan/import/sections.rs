//! What a plan written as prose says of the whole work, in sections of their own: files, checks and criteria.

use std::ops::Range;

use crate::base::markdown::{Block, Kind, Outline, cells};
use crate::plan::commands::checks_in;
use crate::plan::field;
use crate::plan::topic::name_of;
use crate::plan::vocabulary::{CHECKING, CRITERIA, FILES, LEFT_ALONE};

/// Whether a heading is as "Files to modify" and "Critical files" are.
pub(super) fn lists_files(heading: &str) -> bool {
    let name = name_of(heading);
    (FILES.starts(name) || FILES.ends(name)) && name.split(' ').count() <= 5
}

/// The sections whose name is `wanted`, under a heading or under a line that stands for one, as `**Files:**` does.
fn sections(
    blocks: &[Block],
    is_free: &dyn Fn(usize) -> bool,
    wanted: impl Fn(&str) -> bool,
) -> Vec<Range<usize>> {
    let is_label = |block: &Block| block.kind == Kind::Line && block.text.ends_with([':', '：', '*']);
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(block) = blocks.get(at) {
        let start = at;
        at += 1;
        if (block.is_heading() || is_label(block))
            && block.kind != Kind::Heading(1)
            && is_free(start)
            && wanted(block.text)
        {
            let ends = |inner: &Block| inner.is_heading() || inner.kind == Kind::Line && inner.indent == 0;
            at = if block.is_heading() {
                block.next
            } else {
                at + blocks[at..].iter().take_while(|inner| !ends(inner)).count()
            };
            found.push(start..at);
        }
    }
    found
}

/// The items of the lists of acceptance criteria, outside the blocks that phases have taken.
pub(super) fn criteria(blocks: &[Block], is_free: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let lists = sections(blocks, is_free, |name| CRITERIA.is(name_of(name)));
    let of_list = |list: Range<usize>| {
        // Criteria may be sentences, or scenarios, with no bullets.
        let kind = if blocks[list.clone()].iter().any(|block| block.kind == Kind::Item) {
            Kind::Item
        } else {
            Kind::Line
        };
        list.skip(1).filter(move |&at| blocks[at].kind == kind)
    };
    lists.into_iter().flat_map(of_list).collect()
}

/// The files that the plan says it will change.
pub(super) fn files(blocks: &[Block], is_free: &dyn Fn(usize) -> bool) -> Vec<String> {
    let lists = sections(blocks, is_free, |name| lists_files(name) && !LEFT_ALONE.within(name));
    let named = |block: &Block| {
        let text = if block.kind == Kind::Row {
            cells(block.text).find(|cell| cell.contains(['/', '.']))?
        } else {
            block.text
        };
        // What follows the paths describes the change, and may name anything.
        let head =
            [" — ", " – ", " - "].iter().fold(text, |text, dash| text.split(dash).next().unwrap_or(text));
        let paths = field::paths(head).into_iter().map(|path| {
            path.trim_matches([':', ',', '(', ')'])
                .replace("**", if path.contains("/**") { "**" } else { "" })
        });
        Some(paths.filter(|path| is_path(path)).collect::<Vec<_>>())
    };
    let listed = lists.into_iter().flat_map(|list| &blocks[list.start + 1..list.end]);
    listed
        .filter(|block| {
            block.kind != Kind::Header && (block.kind != Kind::Line || block.text.starts_with(['`', '*']))
        })
        .filter_map(named)
        .flatten()
        .collect()
}

fn is_path(text: &str) -> bool {
    (text.contains(['/', '.']) || text.ends_with("file"))
        && !text.contains(' ')
        && !text.ends_with(['.', '('])
}

/// The commands that the plan says will check it.
pub(super) fn checks(outline: &Outline, is_free: &dyn Fn(usize) -> bool) -> Vec<String> {
    let blocks = &outline.blocks;
    let is_wanted = |name: &str| CHECKING.starts(name_of(name)) || CHECKING.ends(name_of(name));
    let mut found = Vec::new();
    for section in sections(blocks, is_free, is_wanted) {
        let end = blocks.get(section.end).map_or(outline.end, |next| next.start);
        found.extend(checks_in(&outline.source[blocks[section.start].start..end]));
    }
    found
}
