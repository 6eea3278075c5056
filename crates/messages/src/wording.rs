//! Words diagnostics in one locale, with an author's own entries before the built-in ones.

use langyard::Diagnostic;

use crate::catalog::{Catalog, TYPE};
use crate::template::Template;

/// The code of a message that is in no catalogue, such as one that a program throws or a check script reports.
pub const OTHER: &str = "other";
/// Phrases lie inside phrases no deeper than this, and a longer text is left as it is.
const MAX_DEPTH: usize = 24;
const LONGEST: usize = 4_000;
/// Phrases that may follow any message, after a `; `.
const ENDINGS: [&str; 2] = ["-did-you-mean", "-tail-calls"];

#[derive(Clone, Debug, Default)]
pub struct Wording {
    /// With none, it is English, which is not even read until a code is asked for.
    locale: Option<&'static Catalog>,
    own: Catalog,
}

impl Wording {
    /// A locale without a catalogue gets English.
    pub fn new(locale: &str, own: Catalog) -> Self {
        let is_english = locale.to_ascii_lowercase().starts_with("en");
        Self { locale: (!is_english).then(|| Catalog::of(locale)).flatten(), own }
    }

    /// Whether it leaves every message as it is.
    pub fn is_plain(&self) -> bool {
        self.locale.is_none() && self.own.0.is_empty()
    }

    /// The diagnostic in these words, with its code.
    pub fn diagnostic(&self, english: &Diagnostic) -> Diagnostic {
        let (mut it, (code, message)) = (english.clone(), self.message(&english.message));
        it.code.get_or_insert(code.into());
        if !self.is_plain() {
            it.message = message;
            it.headings =
                Some(["error", "warning", "note", "help"].map(|it| self.phrase(it)).into());
            let labels = it.labels.iter_mut().chain(&mut it.trace).map(|it| &mut it.message);
            labels.chain(&mut it.help).chain(&mut it.expected).for_each(|it| *it = self.phrase(it));
        }
        it
    }

    /// The code of a main message, and its words.
    pub fn message(&self, english: &str) -> (&'static str, String) {
        self.whole(english, false, 0).unwrap_or_else(|| (OTHER, english.to_owned()))
    }

    /// The same for a label or any other part.
    pub fn phrase(&self, english: &str) -> String {
        self.part(english, 0)
    }

    /// The entry of this code, filled in.
    pub fn say(&self, code: &str, values: &[(&str, &str)]) -> String {
        let value = |hole: &str| {
            values.iter().find(|it| it.0 == hole).map_or_else(String::new, |it| it.1.to_owned())
        };
        self.entry(code).map_or_else(|| code.to_owned(), |it| it.fill(value))
    }

    fn entry(&self, code: &str) -> Option<&Template> {
        self.own.0.get(code).or_else(|| self.locale.unwrap_or_else(Catalog::english).0.get(code))
    }

    fn part(&self, english: &str, depth: usize) -> String {
        let worded = (!self.is_plain()).then(|| self.whole(english, true, depth)).flatten();
        worded.map_or_else(|| self.with_type_names(english), |it| it.1)
    }

    fn whole(
        &self,
        text: &str,
        takes_phrases: bool,
        depth: usize,
    ) -> Option<(&'static str, String)> {
        if depth > MAX_DEPTH || text.len() > LONGEST {
            return None;
        }
        let english = Catalog::english();
        if let Some((first, last)) = text.rsplit_once("; ")
            && let Some((code, values)) =
                ENDINGS.iter().find_map(|&code| Some((code, english.0.get(code)?.values(last)?)))
            && values.iter().all(|it| !it.contains("` for `"))
        {
            let (own, first) = self.whole(first, takes_phrases, depth + 1)?;
            return Some((own, format!("{first}; {}", self.filled(code, &values, depth))));
        }
        // A built-in puts its name first, and a file's may follow.
        if let Some((function, why)) = text.split_once(": ").filter(|it| !it.0.contains([' ', '`']))
            && let Some((code, why)) = self.whole(why, false, depth + 1)
        {
            return Some((code, format!("{function}: {why}")));
        }
        let is_candidate =
            |code: &str| !code.contains('.') && (takes_phrases || !code.starts_with('-'));
        let mut entries = english.0.iter().filter(|it| is_candidate(it.0));
        let (code, values) = entries.find_map(|(code, it)| Some((code, it.values(text)?)))?;
        Some((code, self.filled(code, &values, depth)))
    }

    fn filled(&self, code: &str, values: &[&str], depth: usize) -> String {
        let holes = Catalog::english().0[code].holes().iter().zip(values);
        let worded = holes.map(|(hole, &value)| {
            if hole.is_verbatim { value.to_owned() } else { self.part(value, depth + 1) }
        });
        let worded: Vec<String> = worded.collect();
        let names = Catalog::english().0[code].holes().iter().map(|it| &*it.name);
        self.say(code, &Vec::from_iter(names.zip(worded.iter().map(String::as_str))))
    }

    /// What stands in quotes is users' text.
    fn with_type_names(&self, text: &str) -> String {
        let (mut is_quoted, is_word) = (false, |it: char| it.is_alphanumeric() || it == '_');
        let renamed = |piece: &str| {
            let word = piece.trim_end_matches(|it| !is_word(it));
            let name = self.own.0.get(&[TYPE, word].concat()).filter(|_| !is_quoted);
            is_quoted ^= piece.ends_with(['`', '"']);
            name.map_or_else(
                || piece.to_owned(),
                |it| it.fill(|_| String::new()) + &piece[word.len()..],
            )
        };
        text.split_inclusive(|it| !is_word(it)).map(renamed).collect()
    }
}
