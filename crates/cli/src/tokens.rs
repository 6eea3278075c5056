//! `langyard tokens`.

use std::io::Write;

use serde_json::Value;

use crate::args::{LineFormat, TokensArgs};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::input;

pub fn run(console: Console, out: &mut impl Write, args: &TokensArgs) -> Result<Status, Failure> {
    let grammar = Grammars::new(console, &args.grammar)?.for_file(&args.file)?;
    let (text, bad_bytes) = input::read_lossily(console, &args.file, Status::Rejected)?;
    let (tree, file) = (grammar.parse(&text), Value::from(input::name(&args.file)));
    for token in tree.tokens() {
        let (kind, span, text) = (token.kind(), token.span(), Value::from(token.text()));
        match args.format {
            LineFormat::Text => {
                writeln!(out, "{:<8} {kind:<12} {text}", tree.position(span.start).to_string())?
            }
            LineFormat::Json => {
                writeln!(
                    out,
                    r#"{{"file":{file},"kind":"{kind}","start":{},"end":{},"text":{text}}}"#,
                    span.start, span.end
                )?;
            }
        }
    }
    out.flush()?;
    let errors = if bad_bytes.is_some() { bad_bytes.as_slice() } else { tree.errors() };
    Ok(console.diagnostics(&input::name(&args.file), &text, errors, Status::Rejected).print())
}
