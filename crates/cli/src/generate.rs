//! `langyard generate`.

use std::io::Write;
use std::path::Path;

use serde_json::Value;

use crate::args::{GenerateArgs, Target};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::input;

const MANIFEST: &str = "package.json";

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
    if let Some(flag) = args.grammar.flag_lost_in(args.target) {
        return Err(console.unable(format!("`{flag}` has no effect on this target")).into());
    }
    let output = args.output.as_deref();
    let folder = || output.expect("this target requires it");
    let files = match args.target {
        Target::Rust => {
            output.map_or(Ok(()), |file| check_replaceable(console, file, is_marked))?;
            return write(console, out, path, output, &grammar.to_rust().map_err(refused)?);
        }
        Target::Json => {
            return write(console, out, path, output, &grammar.to_json().map_err(refused)?);
        }
        Target::Js => {
            let absolute = std::path::absolute(folder()).unwrap_or_default();
            let name = absolute.file_name().unwrap_or_default().to_string_lossy();
            let mut files = grammar.to_npm_package(&npm_name(&name, "parser")).map_err(refused)?;
            // It has what people add to it: a version, a licence.
            files.retain(|(name, _)| name != MANIFEST || !folder().join(name).exists());
            files
        }
        Target::Vscode => {
            let title = path.file_stem().unwrap_or_default().to_string_lossy();
            let manifest = Some(folder().join(MANIFEST)).filter(|it| it.is_file());
            let old_manifest = manifest.and_then(|it| std::fs::read_to_string(it).ok());
            grammar
                .to_vscode_extension(&npm_name(&title, "my"), &title, old_manifest.as_deref())
                .map_err(refused)?
        }
    };
    for (name, _) in &files {
        // JSON has no comments to hold a mark.
        let is_generated = |old: &[u8]| match name.as_str() {
            MANIFEST => field(old, "generatedBy") == "langyard generate --target vscode",
            "grammar.json" => field(old, "langyard_grammar").is_number(),
            _ => is_marked(old),
        };
        check_replaceable(console, &folder().join(name), is_generated)?;
    }
    for (name, text) in &files {
        write(console, out, path, Some(&folder().join(name)), text)?;
    }
    Ok(Status::Success)
}

fn check_replaceable(
    console: Console,
    file: &Path,
    is_generated: impl Fn(&[u8]) -> bool,
) -> Result<(), Messages> {
    // Reading a pipe could wait for ever.
    match file.is_file().then(|| std::fs::read(file)) {
        Some(Ok(old)) if !old.is_empty() && !is_generated(&old) => Err(console.unable(format!(
            "{} was not generated, and would be lost: remove it first",
            file.display()
        ))),
        _ => Ok(()),
    }
}

fn is_marked(code: &[u8]) -> bool {
    code.starts_with(b"// @generated")
}

fn field(json: &[u8], key: &str) -> Value {
    serde_json::from_slice::<Value>(json).unwrap_or_default()[key].clone()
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

/// The name, in the characters that npm allows.
fn npm_name(name: &str, otherwise: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<&str> =
        name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { otherwise.to_owned() } else { words.join("-") }
}
