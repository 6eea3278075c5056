//! Any text gives a sound tree, the same on every engine. The input is a grammar or the name of a
//! bundled one, a NUL, and the text.

#![no_main]

use langyard::{Engine, Grammar, Report, Style};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((source, text)) = input.split_once('\0') else { return };
    let Some(grammar) = Grammar::bundled(source).cloned().or_else(|| Grammar::from_yard(source).ok()) else { return };
    let tree = grammar.parse(text);
    for node in tree.nodes() {
        let mut reached = node.span().start;
        for child in node.children() {
            assert!(reached <= child.span().start && !node.is_token());
            reached = child.span().end;
        }
        assert!(reached <= node.span().end && node.text().len() <= text.len());
    }
    assert_eq!(tree.tokens().map(|token| token.text()).collect::<String>(), text);
    let report = Report::new("text", text);
    for error in tree.errors().iter().take(3) {
        assert!(text.get(error.span.range()).is_some());
        report.render(error, Style::Human);
    }
    if let Ok(native) = grammar.with_options(&grammar.options().engine(Engine::Native)) {
        let other = native.parse(text);
        assert!(tree.nodes().map(|node| node.span()).eq(other.nodes().map(|node| node.span())));
        assert_eq!((tree.to_string(), tree.errors()), (other.to_string(), other.errors()));
    }
});
