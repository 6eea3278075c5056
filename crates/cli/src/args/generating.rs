//! The arguments of the commands that write something from a grammar.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Force, GrammarArgs};

#[derive(Args)]
pub struct DiagramArgs {
    /// The grammar
    #[arg(required_unless_present = "grammar", conflicts_with = "grammar")]
    pub file: Option<PathBuf>,
    /// The same, as the other commands have it
    #[arg(short, long)]
    pub grammar: Option<PathBuf>,
    /// A `.yard` file with the tokens for a `.ne` grammar that has a `@lexer`
    #[arg(long, value_name = "FILE")]
    pub tokens: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: DiagramFormat,
    /// The file to write [default: standard output], or for `svg` the folder
    #[arg(short, long, value_name = "OUT", required_if_eq("format", "svg"))]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DiagramFormat {
    /// One page, with the doc comments
    #[default]
    Html,
    /// A file for each rule
    Svg,
}

#[derive(Args)]
pub struct GenerateArgs {
    /// The grammar
    #[arg(required_unless_present = "grammar", conflicts_with = "grammar")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// What to write
    #[arg(long, value_enum)]
    pub target: Target,
    /// The file to write [default: standard output], or for `js` and `vscode` the folder. A `js` package gets its name
    #[arg(short, long, value_name = "OUT", required_if_eq_any([("target", "js"), ("target", "vscode")]))]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// A module with a parser and the types of its nodes
    Rust,
    /// An npm package with a WebAssembly parser and TypeScript types
    Js,
    /// A Python module with a class for each kind of node
    Python,
    /// The grammar with all its modules, for `-g` and for the library
    Json,
    /// An extension for VS Code, which runs `langyard lsp`
    Vscode,
}
