//! `langyard play`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use langyard::Grammar;
use langyard_messages::Catalog;
use langyard_playground::{Example, File, GrammarFiles, MAX_TEXT_BYTES, Server, Setting};
use langyard_project::Project;

use crate::args::{Force, Parameters, grammar_help};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::{self, Grammars, is_grammar_file};
use crate::output::{self, Format, Output};
use crate::{batch, input};

#[derive(Args)]
pub struct PlayArgs {
    /// A grammar, inputs or folders of them, or a grammar and then its inputs [default: the bundled examples]
    #[arg(value_name = "PATH")]
    files: Vec<PathBuf>,
    #[arg(short, long, help = grammar_help(" [default: by each input's name]"))]
    grammar: Option<PathBuf>,
    /// A `.yard` file with the tokens for a `.ne` grammar that has a `@lexer`
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    #[command(flatten)]
    parameters: Parameters,
    /// Make it a page for the language's users: with no grammar to see or edit, and with the output first
    #[arg(long, requires = "files")]
    locked: bool,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Write a static site with these files into a folder, and serve nothing
    #[arg(long, value_name = "DIR", conflicts_with_all = ["port", "no_open"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn run(console: Console, out: &mut impl Write, args: &PlayArgs) -> Result<Status, Failure> {
    let (mut examples, port) = (examples(console, args)?, args.port.unwrap_or(0));
    let project = args
        .files
        .last()
        .map(|it| {
            if it.is_dir() {
                Project::find(it).map(Option::unwrap_or_default)
            } else {
                Project::of_file(it)
            }
        })
        .transpose()
        .map_err(|why| console.unable(why))?
        .unwrap_or_default();
    let text =
        |path: Option<PathBuf>| path.map(|it| read(console, &it).map(|it| it.text)).transpose();
    let name = project.manifest.name.clone();
    let setting = Setting {
        facts: text(args.parameters.facts.clone().or_else(|| project.facts_path()))?,
        values: args.parameters.set.clone(),
        locale: console
            .wordings
            .chosen
            .clone()
            .or(project.manifest.locale.clone())
            .filter(|it| Catalog::of(it).is_some()),
        messages: text(project.messages_path())?,
        locked: args.locked.then(|| name.unwrap_or_else(|| "langyard".to_owned())),
    };
    if let Some((text, path)) = setting.messages.as_ref().zip(project.messages_path()) {
        Catalog::read(text, "en")
            .map_err(|(line, why)| console.unable(format!("{}:{line}: {why}", path.display())))?;
    }
    examples.iter_mut().for_each(|it| it.setting = setting.clone());
    if let Some(folder) = &args.export {
        let output =
            |(name, text): (&str, String)| Output::new(folder.join(name), format_of(name), text);
        let outputs = Vec::from_iter(langyard_playground::export(examples).into_iter().map(output));
        output::write_all(console, &outputs, None, args.force)?;
        return Ok(Status::Success);
    }
    let server = Server::bind(port, examples)
        .map_err(|error| console.unable(format!("cannot listen on port {port}: {error}")))?;
    let url = server.url();
    writeln!(out, "The playground is at {url} until you press Ctrl-C")?;
    out.flush()?;
    if !args.no_open && open::that_detached(&url).is_err() {
        writeln!(out, "No browser could be started, so open that address yourself")?;
        out.flush()?;
    }
    server.run().map_err(|error| console.unable(format!("the server has failed: {error}")))?;
    Ok(Status::Success)
}

fn format_of(name: &str) -> Format {
    match name.rsplit('.').next() {
        Some("html" | "svg") => Format::Markup("playground"),
        Some("js" | "txt") => Format::Code("playground"),
        Some("css") => Format::Style,
        _ => Format::Json,
    }
}

fn examples(console: Console, args: &PlayArgs) -> Result<Vec<Example>, Messages> {
    let (grammar_path, inputs) = match args.files.split_first() {
        Some((first, rest)) if args.grammar.is_none() && is_grammar_file(first) => {
            (Some(first), rest)
        }
        _ => (args.grammar.as_ref(), args.files.as_slice()),
    };
    let mut named = grammar_path.map(|path| grammar_files(console, path)).transpose()?;
    if let Some(tokens) = &args.tokens {
        let grammar = named.ok_or_else(|| console.unable("`--tokens` needs a `.ne` grammar"))?;
        named = Some(grammar.with_tokens(grammar_files(console, tokens)?));
    }
    if inputs.is_empty() {
        return Ok(named.into_iter().map(Example::of_grammar).collect());
    }
    let (mut known, mut files) = (Grammars::plain(console, None)?, Vec::new());
    for path in inputs {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut grammars = Grammars::plain(console, grammar_path.map(PathBuf::as_path))?;
        for job in batch::jobs(console, &mut grammars, std::slice::from_ref(path))? {
            files.push(job?.path);
        }
    }
    let example = |path: &PathBuf| {
        let grammar = match &named {
            Some(grammar) => grammar.clone(),
            None => GrammarFiles::of(&known.for_file(path)?),
        };
        Ok(Example::new(grammar, read(console, path)?))
    };
    files.iter().map(example).collect()
}

/// A file is taken with its faults, since the playground is a place to mend them.
fn grammar_files(console: Console, path: &Path) -> Result<GrammarFiles, Messages> {
    if path.to_str().and_then(Grammar::bundled).is_some() || !path.exists() {
        return Ok(GrammarFiles::of(&grammars::load(console, path, None)?));
    }
    Ok(GrammarFiles::on_disk(read(console, path)?, path))
}

fn read(console: Console, path: &Path) -> Result<File, Messages> {
    let (name, text) =
        (input::name(path).into_owned(), input::read(console, path, Status::Unable)?);
    if text.len() > MAX_TEXT_BYTES {
        let limit = MAX_TEXT_BYTES >> 20;
        return Err(console.unable(format!("{name} is too large: the limit here is {limit} MiB")));
    }
    Ok(File::named(name, text))
}
