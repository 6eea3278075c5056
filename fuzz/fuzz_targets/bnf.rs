//! The reader of bnf-parser's grammars.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| langyard_fuzz::read(langyard::Notation::Bnf, input));
