//! `langyard convert`.

use std::io::Write;

use crate::args::ConvertArgs;
use crate::console::{Console, Failure, Status};
use crate::{generate, grammars, input};

pub fn run(console: Console, out: &mut impl Write, args: &ConvertArgs) -> Result<Status, Failure> {
    let path = args.file.as_ref().or(args.grammar.as_ref()).expect("one of the two is required");
    let (name, grammar) = (input::name(path), grammars::load(console, path, None)?);
    let status = if matches!(grammar.notation(), langyard::Notation::Bnf | langyard::Notation::Pest)
    {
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
    generate::write(console, out, path, args.output.as_deref(), &converted.text)
}
