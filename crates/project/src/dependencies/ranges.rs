//! Ranges of versions, as npm reads them: `^1.2`, `~1.2.3`, `>=1 <3`, `1 - 2`, `1.x || 2.0.0`.

use langyard_runtime::redact_url;
use semver::Version;

use crate::{Outcome, fail};

pub struct Range(nodejs_semver::Range);

impl Range {
    /// A comma is a blank, as for Cargo, and `latest` is any release.
    pub fn parse(written: &str) -> Outcome<Self> {
        let plain = written.replace(',', " ").replace("latest", "*");
        match nodejs_semver::Range::parse(&plain) {
            Ok(range) if plain.split("||").all(has_only_comparators) => Ok(Self(range)),
            _ => fail(format!("`{}` is not a range of versions", redact_url(written))),
        }
    }

    pub fn allows(&self, version: &Version) -> bool {
        nodejs_semver::Version::parse(version.to_string()).is_ok_and(|it| self.0.satisfies(&it))
    }
}

/// The crate skips a word that it cannot read, so a typo in `>=1 <3` would drop that bound.
fn has_only_comparators(alternative: &str) -> bool {
    let words: Vec<&str> = alternative.split_whitespace().collect();
    if let [low, "-", high] = words[..] {
        return [low, high].iter().all(|it| !it.starts_with(is_operator) && is_valid(it));
    }
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let operand = if word.chars().all(is_operator) { words.next() } else { Some("") };
        if !operand.is_some_and(|operand| is_valid(&[word, operand].concat())) {
            return false;
        }
    }
    true
}

/// A bound such as `<=*` says nothing, and the crate would read it as `<1`.
fn is_valid(comparator: &str) -> bool {
    let is_wildcard =
        comparator.trim_start_matches(['<', '>', '=', 'v']).starts_with(['*', 'x', 'X']);
    !(is_wildcard && comparator.starts_with(['<', '>']))
        && nodejs_semver::Range::parse(comparator).is_ok()
}

fn is_operator(character: char) -> bool {
    "<>=~^".contains(character)
}

#[cfg(test)]
mod tests {
    use super::Range;

    const VERSIONS: &str =
        "0.0.1 0.0.2 0.1.0 1.0.0 1.2.0-b 1.2.0 1.2.1+7 1.3.0 2.0.0-a 2.0.0 2.5.0";

    fn allowed(written: &str) -> String {
        let range = Range::parse(written).unwrap();
        let versions = VERSIONS.split(' ').filter(|it| range.allows(&it.parse().unwrap()));
        versions.collect::<Vec<_>>().join(" ")
    }

    /// The answers are those of npm's package `semver`.
    #[test]
    fn ranges_mean_what_they_do_for_npm() {
        for (written, expected) in [
            ("1.2.1", "1.2.1+7"),
            ("=v1.2.0+9", "1.2.0"),
            ("1.2.X", "1.2.0 1.2.1+7"),
            ("^0.0.1", "0.0.1"),
            ("^0.0.x", "0.0.1 0.0.2"),
            ("~> 1.2", "1.2.0 1.2.1+7"),
            ("1.2 - 2", "1.2.0 1.2.1+7 1.3.0 2.0.0 2.5.0"),
            ("1.0.0 - 1.2.0", "1.0.0 1.2.0"),
            (">1.2.1 <= 2.0", "1.3.0 2.0.0"),
            ("^1.2.0-a", "1.2.0-b 1.2.0 1.2.1+7 1.3.0"),
            ("^1 || 1.2.0-a", "1.0.0 1.2.0 1.2.1+7 1.3.0"),
            ("^1.2 || >=2.0.0-0 <2.1", "1.2.0 1.2.1+7 1.3.0 2.0.0-a 2.0.0"),
            (">2 <1", ""),
        ] {
            assert_eq!(allowed(written), expected, "{written}");
        }
    }

    #[test]
    fn other_spellings() {
        for (one, other) in [(">=1, <2", "1"), ("latest", "*"), ("", "*")] {
            assert_eq!(allowed(one), allowed(other), "{one}");
        }
    }

    #[test]
    fn no_word_is_skipped() {
        for written in
            ["newest", ">=", ">=1 <", ">=1 <3o", "1 || two", "1 -", "1.2.3.4 <2", "1 | 2", "<=*"]
        {
            assert!(Range::parse(written).is_err(), "{written}");
        }
    }
}
