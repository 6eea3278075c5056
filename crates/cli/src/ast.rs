//! `langyard ast`.

use std::io::Write;

use crate::args::{AstArgs, LineFormat};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::program;

pub fn run(console: Console, out: &mut impl Write, args: &AstArgs) -> Result<Status, Failure> {
    let Some(file) = &args.file else {
        write!(out, "{}", langyard::ast::reference())?;
        return Ok(Status::Success);
    };
    let grammar = Grammars::new(console, &args.grammar)?.for_file(file)?;
    let ast = program::read(console, &grammar, file)?;
    let ast = if args.optimize { ast.optimized() } else { ast };
    if let LineFormat::Json = args.format {
        ast.write_json(&mut *out)?
    } else {
        write!(out, "{ast:#}")?
    }
    writeln!(out)?;
    out.flush()?;
    Ok(program::messages(console, &ast, ast.errors()).print())
}
