//! What must hold of any grammar and any tree. An input has parts, with a NUL between them.

use std::cell::RefCell;
use std::collections::HashMap;

use langyard::{Diagnostic, Error, Grammar, Notation, Report, Style, Tree};

const MAX_KNOWN: usize = 500;

/// The input is a grammar, and perhaps a text for it.
pub fn read(notation: Notation, input: &str) {
    let (source, text) = input.split_once('\0').unwrap_or((input, ""));
    try_out(Grammar::from_text(notation, source), source, text);
}

/// A grammar is loaded or refused. One that loads accepts its own samples, and survives being saved.
pub fn try_out(loaded: Result<Grammar, Error>, source: &str, text: &str) {
    let grammar = match loaded {
        Ok(grammar) => grammar,
        Err(error) => return show(source, error.diagnostics()),
    };
    show(source, &grammar.warnings());
    let lenient = grammar.with_options(&grammar.options().first_reading(true)).unwrap();
    let sample = lenient.sample(0, 20);
    assert!(sample.iter().all(|text| lenient.parse(text).errors().is_empty()));
    grammar.untaken_alternatives(sample.as_deref());
    let tree = grammar.parse(text);
    assert_sound(&tree);
    let saved = langyard::Loader::new().load("saved.json", &grammar.to_json().unwrap()).unwrap();
    assert_eq!(saved.parse(text).to_string(), tree.to_string());
    if let Ok(converted) = grammar.to_yard() {
        Grammar::from_yard(&converted.text).unwrap();
    }
}

/// The input is a `.yard` grammar or the name of a bundled one, and then the rest.
pub fn grammar_and_rest(input: &str) -> Option<(Grammar, &str)> {
    let (source, rest) = input.split_once('\0')?;
    // Compiling a grammar takes far longer than most texts do.
    thread_local!(static KNOWN: RefCell<HashMap<String, Option<Grammar>>> = RefCell::default());
    let load = || Grammar::bundled(source).cloned().or_else(|| Grammar::from_yard(source).ok());
    let grammar = KNOWN.with_borrow_mut(|known| {
        if known.len() == MAX_KNOWN {
            known.clear();
        }
        known.entry(source.to_owned()).or_insert_with(load).clone()
    });
    Some((grammar?, rest))
}

/// Children lie in order inside their parent, the tokens join up to the text, and errors have places.
pub fn assert_sound(tree: &Tree<'_>) {
    let text = tree.text();
    for node in tree.nodes() {
        let mut reached = node.span().start;
        for child in node.children() {
            assert!(reached <= child.span().start && !node.is_token());
            reached = child.span().end;
        }
        assert!(reached <= node.span().end && text.get(node.span().range()).is_some());
    }
    assert_eq!(tree.tokens().map(|token| token.text()).collect::<String>(), text);
    show(text, tree.errors());
}

/// Each diagnostic lies in its text, and can be printed.
pub fn show(text: &str, diagnostics: &[Diagnostic]) {
    let report = Report::new("text", text);
    for diagnostic in diagnostics.iter().take(3) {
        let text = diagnostic.source.as_ref().map_or(text, |it| &it.text);
        assert!(text.get(diagnostic.span.range()).is_some(), "{}", diagnostic.message);
        report.render(diagnostic, Style::Human);
    }
}
