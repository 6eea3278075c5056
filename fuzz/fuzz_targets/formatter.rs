//! Formatting keeps the leaves of the tree and the number of comments, and a second pass changes nothing.

#![no_main]

use langyard::{FormatOptions, Tree};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((grammar, text)) = langyard_fuzz::grammar_and_rest(input) else { return };
    let options = FormatOptions::new().width(10 + text.len() as u32 % 80);
    let formatted = match grammar.format_with(text, options) {
        Ok(formatted) => formatted,
        Err(error) => return langyard_fuzz::show(text, error.diagnostics()),
    };
    let (before, after) = (grammar.parse(text), grammar.parse(&formatted));
    // Hints may add brackets and take them away, and with them the nodes of groups.
    let leaves = |tree: &Tree<'_>| {
        Vec::from_iter(tree.nodes().filter(|it| it.is_token()).map(|it| it.kind().to_owned()))
    };
    assert!(after.errors().is_empty());
    assert_eq!(leaves(&before), leaves(&after));
    assert_eq!(before.comments().count(), after.comments().count());
    assert_eq!(grammar.format_with(&formatted, options).unwrap(), formatted);
});
