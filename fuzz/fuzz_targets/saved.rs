//! The readers of grammars that langyard or bnf-parser has saved as JSON.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\0').unwrap_or((input, ""));
    langyard_fuzz::try_out(langyard::Loader::new().load("grammar.json", source), source, text);
});
