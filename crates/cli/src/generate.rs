//! `langyard generate`.

use std::io::Write;

use crate::args::{GenerateArgs, Target};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::input;
use crate::output::{self, Format, Output};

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
    let folder = || args.output.as_deref().expect("this target requires it");
    let in_folder = |files: Vec<(String, String)>, kind, manifest| {
        let output = |(name, text): (String, String)| {
            let format = match name.as_str() {
                MANIFEST => manifest,
                "grammar.json" => Format::SavedGrammar,
                _ => Format::Code(kind),
            };
            Output::new(folder().join(name), format, text)
        };
        files.into_iter().map(output).collect::<Vec<_>>()
    };
    let outputs = match args.target {
        Target::Rust | Target::Python | Target::Json => {
            let (format, text) = match args.target {
                Target::Rust => (Format::Code("rust"), grammar.to_rust().map_err(refused)?),
                Target::Python => (Format::Python, grammar.to_python().map_err(refused)?),
                _ => (Format::SavedGrammar, grammar.to_json().map_err(refused)?),
            };
            let Some(file) = &args.output else { return output::print(out, format, &text) };
            vec![Output::new(file, format, text)]
        }
        Target::Js => {
            let absolute = std::path::absolute(folder()).unwrap_or_default();
            let name = absolute.file_name().unwrap_or_default().to_string_lossy();
            let mut files = grammar.to_npm_package(&npm_name(&name, "parser")).map_err(refused)?;
            // It has what people add to it: a version, a licence.
            files.retain(|(name, _)| name != MANIFEST || !folder().join(name).exists());
            in_folder(files, "js", Format::Template)
        }
        Target::Vscode => {
            let title = path.file_stem().unwrap_or_default().to_string_lossy();
            let manifest = Some(folder().join(MANIFEST)).filter(|it| it.is_file());
            let old_manifest = manifest.and_then(|it| std::fs::read_to_string(it).ok());
            let files = grammar
                .to_vscode_extension(&npm_name(&title, "my"), &title, old_manifest.as_deref())
                .map_err(refused)?;
            in_folder(files, "vscode", Format::ExtensionManifest)
        }
    };
    output::write_all(console, &outputs, Some(path), args.force)?;
    Ok(Status::Success)
}

/// The name, in the characters that npm allows.
fn npm_name(name: &str, otherwise: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<&str> =
        name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if words.is_empty() { otherwise.to_owned() } else { words.join("-") }
}
