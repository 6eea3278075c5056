//! The reader of Lark's grammars.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| langyard_fuzz::read(langyard::Notation::Lark, input));
