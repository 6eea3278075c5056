//! Ranges of versions, as `package.json` writes them: `^1.2`, `~1.2.3`, `>=1 <3`, `1.x || 2.0.0`.

use std::ops::Bound;

use pubgrub::Ranges;
use semver::{Comparator, Op, Version};

use crate::{Context, Outcome};

pub fn parse(written: &str) -> Outcome<Ranges<Version>> {
    let either =
        |so_far: Ranges<Version>, part: &str| Ok::<_, semver::Error>(so_far.union(&all_of(part)?));
    written
        .split("||")
        .try_fold(Ranges::empty(), either)
        .context(|| format!("`{written}` is not a range of versions"))
}

/// Whether a version may be chosen. One before a release must be asked for by a bound of its own.
pub fn admits(range: &Ranges<Version>, version: &Version) -> bool {
    let asks = |bound: &Bound<Version>| {
        matches!(bound, Bound::Included(it) | Bound::Excluded(it)
            if !it.pre.is_empty() && (it.major, it.minor, it.patch) == (version.major, version.minor, version.patch))
    };
    range.contains(version)
        && (version.pre.is_empty() || range.iter().any(|(low, high)| asks(low) || asks(high)))
}

fn all_of(written: &str) -> Result<Ranges<Version>, semver::Error> {
    let (mut range, mut sign) = (Ranges::full(), "");
    for word in written.split([' ', ',']).filter(|word| !matches!(*word, "" | "*" | "x" | "latest"))
    {
        if !word.contains(|it: char| it.is_ascii_alphanumeric()) && sign.is_empty() {
            sign = word;
            continue;
        }
        let is_bare = sign.is_empty() && word.starts_with(|it: char| it.is_ascii_digit());
        let comparator =
            [if is_bare { "=" } else { std::mem::take(&mut sign) }, word].concat().parse()?;
        range = range.intersection(&interval(&comparator));
    }
    if sign.is_empty() { Ok(range) } else { sign.parse::<Comparator>().map(|_| range) }
}

fn interval(Comparator { op, major, minor, patch, pre }: &Comparator) -> Ranges<Version> {
    let low = Version {
        pre: pre.clone(),
        ..Version::new(*major, minor.unwrap_or(0), patch.unwrap_or(0))
    };
    let next_major = Version::new(major.saturating_add(1), 0, 0);
    let next_minor =
        minor.map_or(next_major.clone(), |minor| Version::new(*major, minor.saturating_add(1), 0));
    match (op, *major, *minor, *patch) {
        (Op::GreaterEq, ..) => Ranges::higher_than(low),
        (Op::Less, ..) => Ranges::strictly_lower_than(low),
        (Op::Greater, .., Some(_)) => Ranges::strictly_higher_than(low),
        (Op::Greater, ..) => Ranges::higher_than(next_minor),
        (Op::LessEq, .., Some(_)) => Ranges::lower_than(low),
        (Op::LessEq, ..) => Ranges::strictly_lower_than(next_minor),
        (Op::Exact, .., Some(_)) => Ranges::singleton(low),
        (Op::Caret, 0, Some(0), Some(patch)) => {
            Ranges::between(low, Version::new(0, 0, patch.saturating_add(1)))
        }
        (Op::Caret, 1.., ..) => Ranges::between(low, next_major),
        _ => Ranges::between(low, next_minor),
    }
}

#[cfg(test)]
mod tests {
    use semver::{Version, VersionReq};

    #[test]
    fn ranges_mean_what_the_semver_crate_says() {
        let versions = (0..27).map(|n| Version::new(n / 9, n / 3 % 3, n % 3));
        let versions: Vec<_> = versions
            .chain(["1.1.1-a", "1.1.1-c", "2.0.0-a"].map(|it| it.parse().unwrap()))
            .collect();
        for sign in ["^", "~", "=", ">", ">=", "<", "<=", ">= "] {
            for bound in ["0", "0.0", "0.0.1", "0.1", "0.1.1", "1", "1.1", "1.1.1", "1.1.1-b"] {
                let written = [sign, bound].concat();
                let (range, meant) =
                    (super::parse(&written).unwrap(), VersionReq::parse(&written).unwrap());
                for version in &versions {
                    assert_eq!(
                        super::admits(&range, version),
                        meant.matches(version),
                        "{written} {version}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_forms_of_package_json() {
        let shown = |written| super::parse(written).map(|it| it.to_string()).ok();
        assert_eq!(shown("1.2.3").unwrap(), "1.2.3");
        assert_eq!(shown("1.x || >=3 <4").unwrap(), ">=1.0.0, <2.0.0 | >=3.0.0, <4.0.0");
        assert_eq!([shown("newest"), shown(">="), shown("1 - 2")], [None, None, None]);
    }
}
