//! Any text is loaded as a grammar or refused, and a grammar that loads accepts its own samples.

#![no_main]

use langyard::{Grammar, Report, Style};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let diagnostics = match Grammar::from_yard(source) {
        Ok(grammar) => {
            let sample = grammar.sample(0, 20);
            assert!(sample.iter().all(|text| grammar.parse(text).errors().is_empty()));
            grammar.untaken_alternatives(sample.as_deref());
            grammar.warnings()
        }
        Err(error) => error.diagnostics().to_vec(),
    };
    let report = Report::new("grammar", source);
    diagnostics.iter().take(3).for_each(|diagnostic| _ = report.render(diagnostic, Style::Human));
});
