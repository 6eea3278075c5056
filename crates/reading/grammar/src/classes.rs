//! Algebra on classes of characters.

use langyard_plan::{Class, Wide};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

pub fn union(first: &Class, second: &Class) -> Class {
    let wide = match (&first.wide, &second.wide) {
        (Wide::All, _) | (_, Wide::All) => Wide::All,
        (Wide::None, wide) | (wide, Wide::None) => wide.clone(),
        (Wide::Ranges(first), Wide::Ranges(second)) => {
            let ranges = first.iter().chain(second.iter());
            from_unicode(&of_ranges(ranges.copied())).wide
        }
    };
    Class { ascii: first.ascii | second.ascii, wide }
}

pub fn ranges(class: &Class) -> impl Iterator<Item = (char, char)> {
    let ascii = class.ascii.ranges().into_iter();
    let ascii = ascii.map(|range| (char::from(*range.start()), char::from(*range.end())));
    let wide = match &class.wide {
        Wide::None => &[][..],
        Wide::All => &[('\u{80}', char::MAX)],
        Wide::Ranges(ranges) => ranges,
    };
    ascii.chain(wide.iter().copied())
}

pub fn complement(class: &Class) -> Class {
    let mut all = of_ranges(ranges(class));
    all.negate();
    from_unicode(&all)
}

pub fn single(character: char) -> Class {
    Class::new([(character, character)])
}

/// `character` and all that equal it under simple case folding, in order.
pub fn case_variants(character: char) -> Vec<char> {
    let mut class = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
    class.case_fold_simple();
    class.iter().flat_map(|range| range.start()..=range.end()).collect()
}

/// One spelling for all texts that are equal under simple case folding. It is ASCII where it can be.
pub fn fold_case(text: &str) -> String {
    folded(text).collect()
}

pub fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .map(|it| if it.is_ascii() { it.to_ascii_uppercase() } else { case_variants(it)[0] })
}

pub fn from_unicode(class: &ClassUnicode) -> Class {
    Class::new(class.iter().map(|range| (range.start(), range.end())))
}

/// The ranges may come in any order.
pub fn of_ranges(ranges: impl IntoIterator<Item = (char, char)>) -> ClassUnicode {
    ClassUnicode::new(ranges.into_iter().map(|(low, high)| ClassUnicodeRange::new(low, high)))
}

/// A character that is in both.
pub fn common(first: &Class, second: &Class) -> Option<char> {
    fn starts(class: &Class) -> impl Iterator<Item = char> {
        let ranges = if let Wide::Ranges(ranges) = &class.wide { &ranges[..] } else { &[] };
        ranges.iter().map(|&(low, _)| low)
    }
    let is_common = |&character: &char| first.contains(character) && second.contains(character);
    if first.ascii.overlaps(second.ascii) {
        return ('!'..='\x7F').chain('\0'..'!').find(is_common);
    }
    let are_wide = first.wide != Wide::None && second.wide != Wide::None;
    are_wide.then(|| {
        ['\u{80}'].into_iter().chain(starts(first)).chain(starts(second)).find(is_common)
    })?
}

/// Without the halves of characters, which no text has.
pub fn range_of_codes(first: u32, last: u32) -> Option<(char, char)> {
    let ends =
        (char::from_u32(first).unwrap_or('\u{E000}'), char::from_u32(last).unwrap_or('\u{D7FF}'));
    Some(ends).filter(|(first, last)| first <= last)
}
