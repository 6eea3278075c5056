//! `langyard maptype`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use langyard::Grammar;
use langyard_languages::defaults::{LIBRARIES_FOLDER, MODULES_FOLDER, OUTPUT_FOLDER};
use langyard_project::Walk;

use crate::args::MaptypeArgs;
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::output::{self, Format, Output};
use crate::{input, program, type_map};

const SKIPPED_FOLDERS: [&str; 4] = [MODULES_FOLDER, OUTPUT_FOLDER, LIBRARIES_FOLDER, "target"];

pub fn run(console: Console, out: &mut impl Write, args: &MaptypeArgs) -> Result<Status, Failure> {
    args.path.metadata().map_err(|error| input::unreadable(console, &args.path, &error))?;
    let (paths, mut known) = (std::slice::from_ref(&args.path), HashMap::new());
    args.watch
        .run(console, out, "Mapping", paths, |out| map_changed(console, out, args, &mut known))
}

fn map_changed(
    console: Console,
    out: &mut impl Write,
    args: &MaptypeArgs,
    known: &mut HashMap<PathBuf, String>,
) -> Result<Status, Failure> {
    let mut named = Grammars::plain(console, args.language.grammar.as_deref())?;
    // A language may have a second grammar, for the files that describe modules.
    let mut by_name = Grammars::plain(console, None)?;
    let (mut status, mut written) = (Status::Success, HashMap::new());
    let mut maps = Vec::new();
    for file in
        Walk::new(&args.path).without_folders(&SKIPPED_FOLDERS).files().into_iter().flatten()
    {
        let grammar = match named.for_found_file(&file)? {
            None => by_name.for_found_file(&file)?,
            found => found,
        };
        let is_named = file == args.path;
        let grammar =
            grammar.map(Ok).or_else(|| is_named.then(|| named.for_file(&file))).transpose()?;
        let Some(grammar) =
            grammar.filter(|it| is_named || it.has_actions() && !program::is_ast_file(&file))
        else {
            continue;
        };
        let inside = file.strip_prefix(&args.path).ok().filter(|_| !is_named);
        let source = inside.or(file.file_name().map(Path::new)).unwrap_or(&file);
        let map = args.output.join(source.with_extension("type.json"));
        let outcome = match written.insert(map.clone(), file.clone()) {
            Some(other) => Err(console.unable(format!(
                "{} and {} would have the same map",
                other.display(),
                file.display()
            ))),
            None => map_of(console, &grammar, &file, source),
        };
        match outcome {
            Ok(json) if known.insert(map.clone(), json.clone()).as_ref() == Some(&json) => {}
            Ok(json) => maps.push(Output::new(map, Format::Json, json)),
            Err(messages) => status = status.max(messages.print()),
        }
    }
    output::write_all(console, &maps, None, args.force).inspect_err(|_| known.clear())?;
    maps.iter().try_for_each(|map| writeln!(out, "Wrote {}", map.path().display()))?;
    Ok(status)
}

fn map_of(
    console: Console,
    grammar: &Grammar,
    file: &Path,
    source: &Path,
) -> Result<String, Messages> {
    let ast = program::read(console, grammar, file)?;
    if !ast.errors().is_empty() {
        return Err(program::messages(console, &ast, ast.errors()));
    }
    Ok(type_map::to_json(grammar, &ast, source))
}
