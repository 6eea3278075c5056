//! The comments above a declaration.

use crate::Span;

const CLOSERS: [&str; 5] = ["*/", "-}", "*)", "-->", "]]"];

/// Their lines, nearest first, each with whether a blank line has come by then.
pub fn lines_above<'a>(text: &'a str, comments: &[Span], start: usize) -> Vec<(&'a str, bool)> {
    // Only modifiers may stand before it, or else the comments belong to what does.
    let before = text[..text.floor_char_boundary(start)]
        .trim_end_matches(|it: char| it.is_alphanumeric() || " \t_".contains(it));
    if !before.ends_with(['\n', '\r']) {
        return Vec::new();
    }
    let (mut above, mut end, mut is_apart) = (Vec::new(), before.len(), false);
    for comment in comments[..comments.partition_point(|it| it.end <= end)].iter().rev() {
        let (written, line) = (
            text[comment.range()].trim_end(),
            text[..comment.start].rfind(['\n', '\r']).map_or(0, |it| it + 1),
        );
        let gap = &text[comment.start + written.len()..end];
        if !gap.trim().is_empty()
            || !text[line..comment.start].trim_matches([' ', '\t', '\u{feff}']).is_empty()
        {
            break;
        }
        is_apart |= gap.replace("\r\n", "\n").matches(['\n', '\r']).count() > 1;
        above.extend(lines(written).rev().map(|line| (line, is_apart)));
        end = line;
    }
    above
}

/// Without the marks that make them a comment.
fn lines(comment: &str) -> impl DoubleEndedIterator<Item = &str> {
    let inside = CLOSERS.iter().find_map(|closer| comment.strip_suffix(closer)).unwrap_or(comment);
    inside.lines().map(|line| {
        let line = line.trim().trim_start_matches(|it| "#/*-{(;%!<".contains(it));
        line.strip_prefix(' ').unwrap_or(line)
    })
}
