//! The pairs of marks and of keywords that a grammar uses as brackets.

use indexmap::IndexSet;

use super::sketch::Sketch;

const MARKS: [[&str; 2]; 7] =
    [["(", ")"], ["[", "]"], ["{", "}"], ["«", "»"], ["“", "”"], ["⟨", "⟩"], ["⟦", "⟧"]];
const ANGLES: [&str; 2] = ["<", ">"];

#[derive(Default)]
pub struct Brackets {
    marks: IndexSet<[String; 2]>,
    keywords: IndexSet<[String; 2]>,
    has_paired_angle: bool,
    /// Then `<` is an operator too, and a `>` must not be supplied for it.
    has_lone_angle: bool,
}

impl Brackets {
    pub fn declare(&mut self, pair: [&str; 2]) {
        let known = if is_word(pair[0]) { &mut self.keywords } else { &mut self.marks };
        known.insert(pair.map(str::to_owned));
    }

    pub fn read(&mut self, sketch: &Sketch) {
        let mut paired_angles = 0;
        for items in sketch.sequences() {
            let pairs = MARKS.into_iter().filter(|&pair| encloses(items, pair));
            pairs.chain(keyword_pair(items)).for_each(|pair| self.declare(pair));
            let closed = items.iter().rposition(|it| it.text() == Some(ANGLES[1])).unwrap_or(0);
            paired_angles += items[..closed].iter().filter(|it| is_angle(it)).count();
        }
        self.has_paired_angle |= paired_angles > 0;
        self.has_lone_angle |= sketch.parts().filter(|it| is_angle(it)).count() > paired_angles;
    }

    pub fn marks(&self) -> Vec<[&str; 2]> {
        let angles = (self.has_paired_angle && !self.has_lone_angle).then_some(ANGLES);
        let mut marks: Vec<_> = self.marks.iter().map(borrowed).chain(angles).collect();
        marks.sort_unstable();
        marks.dedup();
        marks
    }

    pub fn keywords(&self) -> impl Iterator<Item = [&str; 2]> {
        self.keywords.iter().map(borrowed)
    }
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

fn borrowed(pair: &[String; 2]) -> [&str; 2] {
    pair.each_ref().map(String::as_str)
}

fn is_angle(sketch: &Sketch) -> bool {
    sketch.text() == Some(ANGLES[0])
}

/// The opener may have other marks before it, as in `${`. With a backslash it is an escape.
fn encloses(items: &[Sketch], [opener, closer]: [&str; 2]) -> bool {
    let opens = |text: &str| text.ends_with(opener) && !text.starts_with('\\');
    let rest = items.iter().skip_while(|it| !it.text().is_some_and(opens)).skip(1);
    rest.flat_map(Sketch::parts).filter_map(Sketch::text).any(|it| it.starts_with(closer))
}

/// Such as `begin … end`, `while … endwhile` and `if … fi`.
fn keyword_pair<'s>(items: &'s [Sketch]) -> Option<[&'s str; 2]> {
    let [first, inside @ .., last] = items else { return None };
    let [opener, closer] = [first.text()?, last.text()?];
    let [small_opener, small_closer] = [opener, closer].map(str::to_lowercase);
    let is_closer = small_closer.starts_with("end")
        || small_closer == "done"
        || small_closer.chars().rev().eq(small_opener.chars());
    // With an `end` inside, this is several constructs in a row, or the opener is `end` itself.
    let is_one = opener != closer && inside.iter().all(|it| it.text() != Some(closer));
    (is_word(opener) && is_word(closer) && is_closer && is_one).then_some([opener, closer])
}
