//! `langyard generate`.

use std::io::Write;
use std::path::Path;

use crate::args::{GenerateArgs, Target};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::input;

pub fn run(console: Console, out: &mut impl Write, args: &GenerateArgs) -> Result<Status, Failure> {
    let path =
        args.file.as_ref().or(args.grammar.grammar.as_ref()).expect("one of the two is required");
    let grammars = Grammars::with_options(
        console,
        Some(path),
        args.grammar.tokens.as_deref(),
        args.grammar.options(),
    )?;
    let grammar = grammars.named().expect("one has been named");
    let refused = |error| console.error(&error, &input::name(path), Status::Unable);
    let check_replaceable = |file: &Path| match std::fs::read(file) {
        Ok(old) if !old.is_empty() && !old.starts_with(b"// @generated") => Err(console.unable(
            format!("{} was not generated, and would be lost: remove it first", file.display()),
        )),
        _ => Ok(()),
    };
    if let Some(flag) = args.grammar.flag_lost_in(args.target) {
        return Err(console.unable(format!("`{flag}` has no effect on this target")).into());
    }
    if let (Target::Rust, Some(file)) =
        (args.target, args.output.as_ref().filter(|it| it.is_file()))
    {
        check_replaceable(file)?;
    }
    let text = match args.target {
        Target::Rust => grammar.to_rust(),
        Target::Json => grammar.to_json(),
        Target::Js => {
            let folder = args.output.as_ref().expect("this target requires it");
            let files = grammar.to_npm_package(&package_name(folder)).map_err(refused)?;
            // It has what people add to it: a version, a licence.
            let is_kept = |name: &str| name == "package.json" && folder.join(name).exists();
            let files: Vec<_> = files.iter().filter(|(name, _)| !is_kept(name)).collect();
            files.iter().try_for_each(|(name, _)| check_replaceable(&folder.join(name)))?;
            for (name, text) in files {
                write(console, out, path, Some(&folder.join(name)), text)?;
            }
            return Ok(Status::Success);
        }
    };
    write(console, out, path, args.output.as_deref(), &text.map_err(refused)?)
}

/// Writes what was made from the file `source`.
pub fn write(
    console: Console,
    out: &mut impl Write,
    source: &Path,
    file: Option<&Path>,
    text: &str,
) -> Result<Status, Failure> {
    match file {
        Some(file)
            if file.canonicalize().is_ok_and(|it| source.canonicalize().ok() == Some(it)) =>
        {
            return Err(console
                .unable(format!("{} is the grammar itself, and would be lost", file.display()))
                .into());
        }
        Some(file) => {
            let made = file.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| langyard_project::replace_file(file, text.as_bytes())).map_err(
                |error| console.unable(format!("cannot write {}: {error}", file.display())),
            )?;
        }
        None => out.write_all(text.as_bytes())?,
    }
    Ok(Status::Success)
}

/// The folder's name, in the characters that npm allows.
fn package_name(folder: &Path) -> String {
    let absolute = std::path::absolute(folder).unwrap_or_default();
    let name = absolute.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { "parser".to_owned() } else { words.join("-") }
}
