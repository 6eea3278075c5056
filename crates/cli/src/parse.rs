//! `langyard parse`.

use std::io::{BufWriter, Write};

use crate::args::{ParseArgs, TreeFormat};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::{batch, input};

pub fn run(console: Console, out: &mut impl Write, args: &ParseArgs) -> Result<Status, Failure> {
    let jobs = batch::jobs(console, &mut Grammars::new(console, &args.grammar)?, &args.paths)?;
    let names_files = args.paths.len() > 1 || args.paths[0].is_dir();
    batch::run(console, out, &jobs, |out, job| {
        let text = match input::read(console, &job.path, Status::Rejected) {
            Ok(text) => text,
            Err(messages) => return Ok(messages),
        };
        let (name, tree) = (input::name(&job.path), job.grammar.parse(&text));
        // The tree is written in small pieces, which are cheap only on a writer of a known type.
        let mut out = BufWriter::new(out);
        match args.format {
            // Ordered choice leaves no ambiguity.
            _ if args.count && names_files => {
                writeln!(out, "{name}: {}", u8::from(tree.errors().is_empty()))?
            }
            _ if args.count => writeln!(out, "{}", u8::from(tree.errors().is_empty()))?,
            TreeFormat::Tree => {
                if names_files {
                    writeln!(out, "==> {name} <==")?;
                }
                tree.write_outline(&mut out)?;
            }
            TreeFormat::Json if names_files => {
                let mut json = Vec::new();
                tree.write_json(&mut json)?;
                write!(out, "{{\"file\":{},", serde_json::Value::from(&*name))?;
                out.write_all(&json[1..])?;
                writeln!(out)?;
            }
            TreeFormat::Json => {
                tree.write_json(&mut out)?;
                writeln!(out)?;
            }
            TreeFormat::None => {}
        }
        out.flush()?;
        Ok(console.diagnostics(&name, &text, tree.errors(), Status::Rejected))
    })
}
