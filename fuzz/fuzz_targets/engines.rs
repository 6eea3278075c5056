//! Any text gives a sound tree, the same on every engine.

#![no_main]

use langyard::Engine;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((grammar, text)) = langyard_fuzz::grammar_and_rest(input) else { return };
    let tree = grammar.parse(text);
    langyard_fuzz::assert_sound(&tree);
    if let Ok(native) = grammar.with_options(&grammar.options().engine(Engine::Native)) {
        let other = native.parse(text);
        assert!(tree.nodes().map(|node| node.span()).eq(other.nodes().map(|node| node.span())));
        assert_eq!((tree.to_string(), tree.errors()), (other.to_string(), other.errors()));
    }
});
