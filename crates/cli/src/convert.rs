//! `langyard convert`.

use std::io::Write;

use crate::args::ConvertArgs;
use crate::console::{Console, Failure, Status};
use crate::output::{self, Format, Output};
use crate::{grammars, input};

pub fn run(console: Console, out: &mut impl Write, args: &ConvertArgs) -> Result<Status, Failure> {
    let path = args.file.as_ref().or(args.grammar.as_ref()).expect("one of the two is required");
    let (name, grammar) = (input::name(path), grammars::load(console, path, None)?);
    let status = if grammar.notation().info().converts_to_yard() {
        Status::Rejected
    } else {
        Status::Unable
    };
    let converted = grammar.to_yard().map_err(|error| console.error(&error, &name, status))?;
    console
        .diagnostics(
            &name,
            grammar.text(),
            &[grammar.caveats(), converted.warnings].concat(),
            Status::Rejected,
        )
        .print();
    match &args.output {
        Some(file) => {
            let outputs = [Output::new(file, Format::Code("grammar"), converted.text)];
            output::write_all(console, &outputs, Some(path), args.force)?;
        }
        // This is for people to read and to copy from, so it has no checksum.
        None => out.write_all(converted.text.as_bytes())?,
    }
    Ok(Status::Success)
}
