//! `langyard parse`.

use std::io::{BufWriter, Write};

use langyard::{Diagnostic, internals};
use langyard_project::languages;

use crate::args::{ParseArgs, TreeFormat};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::{batch, input};

pub fn run(console: Console, out: &mut impl Write, args: &ParseArgs) -> Result<Status, Failure> {
    let jobs = batch::jobs(console, &mut Grammars::new(console, &args.grammar)?, &args.paths)?;
    let names_files = args.paths.len() > 1 || args.paths[0].is_dir();
    batch::run(console, out, &jobs, |out, job| {
        let bytes = match input::read_all(console, &job.path, Status::Rejected) {
            Ok(bytes) => bytes,
            Err(messages) => return Ok(messages),
        };
        let (text, bad_bytes) = langyard::decode(&bytes);
        let name = input::name(&job.path);
        if args.count {
            let count = match job.grammar.count_derivations(&text) {
                Ok(count) => count,
                Err(refusal) => {
                    let errors: Vec<_> = refusal
                        .diagnostics()
                        .iter()
                        .map(|it| Diagnostic::error(it.span, &it.message))
                        .collect();
                    return Ok(console.diagnostics(&name, &text, &errors, Status::Rejected));
                }
            };
            let file = if names_files { format!("{name}: ") } else { String::new() };
            writeln!(
                out,
                "{file}{}",
                if bad_bytes.is_some() { "0".to_owned() } else { count.to_string() }
            )?;
            let errors = if bad_bytes.is_some() { bad_bytes.as_slice() } else { count.errors() };
            return Ok(console.diagnostics(&name, &text, errors, Status::Rejected));
        }
        let tree = job.grammar.parse(&text);
        // The syntax errors of what is not text would only be noise.
        let found =
            bad_bytes.map_or_else(|| languages::findings(&job.grammar, &tree), |error| vec![error]);
        // The tree is written in small pieces, which are cheap only on a writer of a known type.
        let mut out = BufWriter::new(out);
        match args.format {
            TreeFormat::Tree => {
                if names_files {
                    writeln!(out, "==> {name} <==")?;
                }
                tree.write_outline(&mut out)?;
            }
            TreeFormat::Json => {
                internals::write_json_of_file(&tree, &name, &mut out)?;
                writeln!(out)?;
            }
            TreeFormat::None => {}
        }
        out.flush()?;
        Ok(console.diagnostics(&name, &text, &found, Status::Rejected))
    })
}
