//! The catalogues, which are files of lines `code = text`.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::template::Template;

/// An entry whose code is this and the name of a type gives that another name.
pub(crate) const TYPE: &str = "type.";

macro_rules! files {
    ($($locale:literal),+) => {
        pub const LOCALES: &[&str] = &[$($locale),+];
        static BUILT_IN: [LazyLock<Catalog>; LOCALES.len()] = [$(LazyLock::new(|| {
            Catalog::built_in(concat!(
                include_str!(concat!("../catalogs/", $locale, "/programs.txt")),
                include_str!(concat!("../catalogs/", $locale, "/grammars.txt")),
                include_str!(concat!("../catalogs/", $locale, "/exercises.txt")),
            ))
        })),+];
    };
}
files!("en", "es");

/// By code. One that starts with `-` is a phrase, and one with a `.` is asked for by its code alone.
#[derive(Clone, Debug, Default)]
pub struct Catalog(pub(crate) IndexMap<String, Template>);

impl Catalog {
    /// That of a locale such as `es`, `es-AR` or `es_AR.UTF-8`.
    pub fn of(locale: &str) -> Option<&'static Self> {
        LOCALES.iter().position(|it| is_language(locale, it)).map(|index| &*BUILT_IN[index])
    }

    pub fn english() -> &'static Self {
        &BUILT_IN[0]
    }

    /// The entries with the most words come first, so that the first which fits is the best.
    fn built_in(text: &str) -> Self {
        let entries = entries(text).filter_map(|(_, line)| line.split_once(" = "));
        let mut all: IndexMap<_, _> =
            entries.map(|(code, text)| (code.to_owned(), Template::new(text))).collect();
        all.sort_by_cached_key(|_, it: &Template| {
            Reverse(it.literals().map(str::len).sum::<usize>())
        });
        Self(all)
    }

    /// An author's own. The entries below a line such as `[es]` are only for that locale.
    ///
    /// # Errors
    ///
    /// With the number of the line, if an entry has a code or a hole that English has not.
    pub fn read(text: &str, locale: &str) -> Result<Self, (usize, String)> {
        let (mut own, mut applies, english) = (Self::default(), true, Self::english());
        for (number, line) in entries(text) {
            if let Some(section) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                applies = is_language(locale, section)
                    || locale.replace('_', "-").eq_ignore_ascii_case(section);
                continue;
            }
            let (code, text) = line
                .split_once('=')
                .ok_or((number, "an entry is a code, `=` and a text".to_owned()))?;
            let (code, template) = (code.trim(), Template::new(text.trim()));
            if !english.0.contains_key(code) && !code.starts_with(TYPE) {
                let meant = langyard::internals::closest(code, english.codes());
                let meant = meant.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
                return Err((number, format!("there is no message `{code}`{meant}")));
            }
            let known = english.holes(code);
            if let Some(hole) = template.holes().iter().find(|it| !known.contains(&&*it.name)) {
                return Err((number, format!("`{code}` has no hole `{{{}}}`", hole.name)));
            }
            own.0.extend(applies.then(|| (code.to_owned(), template)));
        }
        Ok(own)
    }

    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The names of the holes of an entry, sorted.
    pub fn holes(&self, code: &str) -> Vec<&str> {
        let mut names = Vec::from_iter(
            self.0.get(code).into_iter().flat_map(Template::holes).map(|it| &*it.name),
        );
        names.sort_unstable();
        names
    }

    /// The text around them.
    pub fn literals(&self, code: &str) -> impl Iterator<Item = &str> {
        self.0.get(code).into_iter().flat_map(Template::literals)
    }
}

fn is_language(locale: &str, language: &str) -> bool {
    locale.split(['-', '_', '.']).next().is_some_and(|it| it.eq_ignore_ascii_case(language))
}

fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
