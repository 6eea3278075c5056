//! The catalogues, held against one another, the source and the manual.

use std::fs;
use std::path::{Path, PathBuf};

use langyard_messages::{Catalog, LOCALES, OTHER, Wording};

/// The text of each file with the ending, in these folders of the workspace.
fn texts(folders: &[&str], endings: &[&str]) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (mut due, mut found) = (Vec::from_iter(folders.iter().map(|it| root.join(it))), Vec::new());
    while let Some(path) = due.pop() {
        if path.is_dir() {
            due.extend(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        } else if path.extension().is_some_and(|it| endings.iter().any(|ending| it == *ending)) {
            found.push((path.clone(), fs::read_to_string(path).unwrap()));
        }
    }
    found
}

#[test]
fn each_locale_has_every_entry_with_the_same_holes() {
    let english = Catalog::english();
    for locale in LOCALES {
        let other = Catalog::of(locale).unwrap();
        let differs = |code: &&str| {
            !other.codes().any(|it| it == *code) || other.holes(code) != english.holes(code)
        };
        assert_eq!(Vec::from_iter(english.codes().filter(differs)), [""; 0], "in `{locale}`");
        assert_eq!(other.codes().count(), english.codes().count());
    }
}

#[test]
fn each_inspection_has_its_words() {
    let lacks = |name: &&str| {
        !Catalog::english().codes().any(|it| it.strip_prefix("inspection.") == Some(name))
    };
    assert_eq!(Vec::from_iter(langyard::internals::inspection_names().filter(lacks)), [""; 0]);
}

/// Of a message that is written out where it is raised, each run of words must be in some entry.
#[test]
fn the_catalogue_has_the_messages_of_the_source() {
    let english = Catalog::english();
    let all = Vec::from_iter(english.codes().flat_map(|it| english.literals(it))).join("\n");
    let raised = regex::Regex::new(
        r#"(?:Diagnostic::(?:error|warning)|\.fail|\.error|\.with_help|\.with_label|\breport|\bfail)\((?:[^";{}]*?,)?\s*&?(?:format!\(\s*)?"((?:[^"\\]|\\.)*)""#,
    );
    let (raised, words) = (raised.unwrap(), regex::Regex::new(r"(?: [a-z]+){3,} ").unwrap());
    let (mut lacking, mut count) = (Vec::new(), 0);
    for (path, text) in texts(&["crates/language", "crates/reading"], &["rs", "low"]) {
        let is_product = !path
            .components()
            .any(|it| ["tests", "build", "derive"].iter().any(|name| it.as_os_str() == *name));
        for message in
            raised.captures_iter(&text).filter(|_| is_product).map(|it| format!(" {} ", &it[1]))
        {
            count += 1;
            lacking.extend(
                words
                    .find_iter(&message)
                    .any(|it| !all.contains(it.as_str().trim()))
                    .then(|| message.clone()),
            );
        }
    }
    assert!(count > 300, "only {count} messages were found");
    assert_eq!(lacking, [""; 0]);
}

/// These pages have no check script and no program that throws, whose words are their own.
#[test]
fn each_diagnostic_in_the_transcripts_has_a_code() {
    let pages = [
        "docs/reference/checks.md",
        "docs/reference/errors.md",
        "docs/guides/other-tools.md",
        "docs/guides/teaching-languages.md",
        "docs/reference/functional.md",
        "crates/cli/tests/general.md",
        "crates/cli/tests/teaching.md",
    ];
    let shown = regex::Regex::new(r"(?m)^\S+:\d+:\d+: (?:error|warning): (.*)$").unwrap();
    let (wording, mut lacking) = (Wording::default(), Vec::new());
    for (_, text) in texts(&pages, &["md"]) {
        let english = text.split("--locale es").next().unwrap();
        let messages = shown.captures_iter(english).map(|it| it[1].to_owned());
        lacking.extend(messages.filter(|it| wording.message(it).0 == OTHER));
    }
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn users_own_text_stays_as_it_is() {
    let spanish = Wording::new("es-AR", Catalog::default());
    let worded = |text| spanish.message(text).1;
    assert_eq!(worded("`a name` is not declared"), "el nombre `a name` no está declarado");
    assert_eq!(
        worded("expected `, ` or a name, found `a or b`"),
        "se esperaba `, ` o un nombre, pero se encontró `a or b`"
    );
    assert_eq!(spanish.message("the result"), (OTHER, "the result".to_owned()));
}
