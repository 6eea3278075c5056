//! The reader of ABNF grammars.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| langyard_fuzz::read(langyard::Notation::Abnf, input));
