//! `langyard sample`.

use std::io::Write;

use crate::args::{LineFormat, SampleArgs};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;

pub fn run(console: Console, out: &mut impl Write, args: &SampleArgs) -> Result<Status, Failure> {
    let grammars = Grammars::new(console, &args.grammar)?;
    let grammar = grammars.named().expect("`-g` is required");
    for index in 0..args.count {
        // Neighbouring seeds must not give the same texts, shifted by one.
        let Some(text) = grammar.sample(args.seed.rotate_left(32) ^ index, args.size as usize)
        else {
            out.flush()?;
            let message = format!(
                "no text of at most {} bytes was found that the grammar accepts: try a larger `--size`",
                args.size
            );
            return Err(console.unable(message).into());
        };
        match args.format {
            LineFormat::Text => writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(&text))?,
            LineFormat::Json => writeln!(out, "{}", serde_json::Value::from(text))?,
        }
    }
    Ok(Status::Success)
}
