//! Ranges of versions, as npm reads them: `^1.2`, `~1.2.3`, `>=1 <3`, `1 - 2`, `1.x || 2.0.0`.

use langyard_project::{Outcome, fail};
use langyard_runtime::redact_url;
use semver::Version;

pub struct Range(nodejs_semver::Range);

impl Range {
    /// A comma is a blank, as for Cargo, and `latest` is any release.
    pub fn parse(written: &str) -> Outcome<Self> {
        let plain = written.replace(',', " ").replace("latest", "*");
        let alternatives: Option<Vec<String>> = plain.split("||").map(comparators).collect();
        match alternatives.and_then(|it| nodejs_semver::Range::parse(it.join(" || ")).ok()) {
            Some(range) => Ok(Self(range)),
            None => fail(format!("`{}` is not a range of versions", redact_url(written))),
        }
    }

    pub fn allows(&self, version: &Version) -> bool {
        nodejs_semver::Version::parse(version.to_string()).is_ok_and(|it| self.0.satisfies(&it))
    }
}

/// An alternative as the crate should get it, if it is valid. The crate skips a word that it cannot
/// read, so a typo in `>=1 <3` would drop that bound.
fn comparators(alternative: &str) -> Option<String> {
    let words: Vec<&str> = alternative.split_whitespace().collect();
    if let [low, "-", high] = words[..] {
        let is_valid = |it: &&str| !it.starts_with(is_operator) && comparator(it).is_some();
        return [low, high].iter().all(is_valid).then(|| words.join(" "));
    }
    let (mut words, mut all) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let operand = if word.chars().all(is_operator) { words.next()? } else { "" };
        all.push(comparator(&[word, operand].concat())?);
    }
    Some(if all.is_empty() { "*".to_owned() } else { all.join(" ") })
}

/// The crate reads leading zeros and a number after a wildcard, and takes `<=*` for `<1`.
fn comparator(written: &str) -> Option<String> {
    let version = written.trim_start_matches(is_operator);
    let operator = &written[..written.len() - version.len()];
    let numbers = version.trim_start_matches('v').split(['-', '+']).next()?;
    let parts: Vec<&str> = numbers.split('.').collect();
    let is_wildcard = |part: &str| matches!(part, "*" | "x" | "X");
    if parts.iter().any(|it| it.len() > 1 && it.starts_with('0'))
        || parts.windows(2).any(|it| is_wildcard(it[0]) && !is_wildcard(it[1]))
    {
        return None;
    }
    match operator {
        ">=" | "<=" if is_wildcard(parts[0]) => Some("*".to_owned()),
        ">" | "<" if is_wildcard(parts[0]) => None,
        _ => nodejs_semver::Range::parse(written).is_ok().then(|| written.to_owned()),
    }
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
        for (one, other) in [
            (">=1, <2", "1"),
            ("latest", "*"),
            ("", "*"),
            (">=*", "*"),
            (">= x", "*"),
            ("<=* >=1", ">=1"),
        ] {
            assert_eq!(allowed(one), allowed(other), "{one}");
        }
    }

    #[test]
    fn no_word_is_skipped() {
        for written in [
            "newest",
            ">=",
            ">=1 <",
            ">=1 <3o",
            "1 || two",
            "1 -",
            "1.2.3.4 <2",
            "1 | 2",
            "<*",
            "1.x.3",
            "01.2.3",
            "^1.02",
        ] {
            assert!(Range::parse(written).is_err(), "{written}");
        }
    }
}
