//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use langyard::{Engine, Limits, Options};
use serde_json::Value;

/// Write a grammar, get a language.
#[derive(Parser)]
#[command(
    name = "langyard",
    version,
    after_help = "\
Exit status: 0 for success, 1 if the input has errors, 2 for bad usage, an unreadable file or a \
grammar that cannot be loaded."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How errors and warnings are written to standard error
    #[arg(long, global = true, value_enum, default_value_t, value_name = "STYLE")]
    pub diagnostics: DiagnosticStyle,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the syntax tree of each file
    #[command(
        after_help = "Examples:\n  langyard parse Cargo.toml\n  langyard parse -g my.yard --format json src/"
    )]
    Parse(ParseArgs),
    /// Print a file's tokens, with its blanks and comments
    #[command(after_help = "Example:\n  langyard tokens script.py")]
    Tokens(TokensArgs),
    /// Print the common AST that a grammar's actions build
    #[command(
        after_help = "Examples:\n  langyard ast sums.mini\n  langyard ast sums.mini --json > sums.ast.json"
    )]
    Ast(AstArgs),
    /// Run a program
    #[command(
        after_help = "Examples:\n  langyard run -g my.yard hello.my -- first second\n  langyard run postage.wist --set weight=3"
    )]
    Run(RunArgs),
    /// Say which structural rules each program meets
    #[command(after_help = "Example:\n  langyard inspect --rules exercise.yaml submissions/")]
    Inspect(InspectArgs),
    /// Make a new project
    #[command(after_help = "Example:\n  langyard new recipes --language")]
    New(NewArgs),
    /// Report the syntax, name and type errors of files, and the faults of grammars
    #[command(
        after_help = "Examples:\n  langyard check my.yard\n  langyard check -g my.yard examples/"
    )]
    Check(CheckArgs),
    /// Run corpus files of inputs with their expected trees and errors
    #[command(after_help = "Example:\n  langyard test -g my.yard tests/ --update")]
    Test(TestArgs),
    /// Print random texts that a grammar accepts
    #[command(after_help = "Example:\n  langyard sample -g json --count 3 --size 40")]
    Sample(SampleArgs),
    /// Show which rules a parse tries, and where
    #[command(after_help = "Example:\n  langyard trace -g my.yard --profile input.txt")]
    Trace(TraceArgs),
}

#[derive(Args)]
pub struct ParseArgs {
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// How trees are written
    #[arg(long, value_enum, default_value_t)]
    pub format: TreeFormat,
    /// Print the number of derivations instead of the tree
    #[arg(long)]
    pub count: bool,
}

#[derive(Args)]
pub struct TokensArgs {
    /// A file, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// How tokens are written
    #[arg(long, value_enum, default_value_t)]
    pub format: LineFormat,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files, grammars, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    #[command(flatten)]
    pub parameters: Parameters,
    /// Make it an error in every language if a value does not fit its type
    #[arg(long)]
    pub strict: bool,
    /// Leave out the check of names
    #[arg(long)]
    pub no_names: bool,
    /// Leave out the check of types
    #[arg(long)]
    pub no_types: bool,
}

#[derive(Args)]
pub struct AstArgs {
    /// A file, or `-` for standard input
    #[arg(required_unless_present = "reference")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// Print JSON, which `check`, `run` and `inspect` read from a file named `NAME.ast.json`
    #[arg(long)]
    pub json: bool,
    /// Print the AST as the optimizer leaves it
    #[arg(long)]
    pub optimize: bool,
    /// List every kind of node instead
    #[arg(long, conflicts_with_all = ["file", "json", "optimize"])]
    pub reference: bool,
}

#[derive(Args)]
pub struct RunArgs {
    /// A program, or `-` for standard input
    pub file: PathBuf,
    /// A `.yard` file, or a bundled language [default: by the file's name]
    #[arg(short, long)]
    pub grammar: Option<PathBuf>,
    #[command(flatten)]
    pub parameters: Parameters,
    /// How the program is run
    #[arg(long, value_enum, default_value_t)]
    engine: Runner,
    /// Run the program as it is written, without the optimizer
    #[arg(long)]
    pub no_optimize: bool,
    /// Stop the program after so many calls and rounds of loops
    #[arg(long, value_name = "STEPS")]
    max_steps: Option<u64>,
    /// Stop the program if it needs more memory than this
    #[arg(long, value_name = "MIB")]
    max_memory: Option<usize>,
    /// Stop the program if its calls nest deeper than this
    #[arg(long, value_name = "CALLS")]
    max_calls: Option<u32>,
    /// Stop the program after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// What the program finds in `args`
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
}

#[derive(Args, Default)]
pub struct Parameters {
    /// Give the program a parameter. A value that is neither a number nor JSON is a string
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    pub set: Vec<(String, Value)>,
}

#[derive(Args)]
pub struct InspectArgs {
    /// Programs, folders, or `-` for standard input
    #[arg(required_unless_present = "reference", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The rules, in JSON or YAML
    #[arg(long, value_name = "FILE", required_unless_present = "reference")]
    pub rules: Option<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// How verdicts are written
    #[arg(long, value_enum, default_value_t)]
    pub format: LineFormat,
    /// List every inspection instead
    #[arg(long, conflicts_with_all = ["paths", "rules"])]
    pub reference: bool,
}

#[derive(Args)]
pub struct NewArgs {
    /// The folder to make. Its name is that of the project
    #[arg(value_name = "NAME")]
    pub folder: PathBuf,
    /// Make a language: a grammar with an example and tests
    #[arg(long, required = true)]
    pub language: bool,
}

#[derive(Args)]
pub struct TestArgs {
    /// `.corpus` files, or folders of them
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// Rewrite the expectations to what the grammar gives
    #[arg(long)]
    pub update: bool,
}

#[derive(Args)]
#[command(mut_arg("grammar", |grammar| grammar.required(true).help("A `.yard` file, or a bundled language")))]
pub struct SampleArgs {
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// How many texts
    #[arg(short = 'n', long, default_value_t = 1)]
    pub count: u64,
    /// The same seed gives the same texts
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The most bytes in a text
    #[arg(long, default_value_t = 100, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    pub size: u32,
    /// `json` prints each text as a JSON string, on one line
    #[arg(long, value_enum, default_value_t)]
    pub format: LineFormat,
}

#[derive(Args)]
pub struct TraceArgs {
    /// A file, or `-` for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// Add up the work for each rule instead
    #[arg(long)]
    pub profile: bool,
    /// Show only what is tried on this line
    #[arg(long, conflicts_with = "profile")]
    pub line: Option<usize>,
}

#[derive(Args)]
pub struct GrammarArgs {
    /// A `.yard` file, or a bundled language such as json or wist/pricing [default: by the file's name]
    #[arg(short, long)]
    pub grammar: Option<PathBuf>,
    /// Start from this rule instead of the grammar's first
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Accept input that only begins with a match
    #[arg(long)]
    partial: bool,
    /// How the grammar is run
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    /// Refuse input that is nested deeper than this
    #[arg(long, value_name = "LEVELS", default_value_t = Options::DEFAULT_DEPTH_LIMIT)]
    max_depth: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DiagnosticStyle {
    /// With the source line and a caret
    #[default]
    Human,
    /// One line each: FILE:LINE:COLUMN: error: MESSAGE
    Short,
    /// One line of JSON each
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TreeFormat {
    /// A line for each node
    #[default]
    Tree,
    /// A line of JSON for each file
    Json,
    /// Nothing but errors
    None,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum LineFormat {
    /// For people to read
    #[default]
    Text,
    /// A line of JSON each
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    /// The VM, until there is enough input to repay compiling
    #[default]
    Auto,
    /// Bytecode, which is ready at once
    Vm,
    /// Machine code
    Native,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Runner {
    /// Walks the tree, and starts at once
    #[default]
    Interpreter,
}

impl RunArgs {
    pub fn limits(&self) -> Limits {
        let limits = self.max_steps.into_iter().fold(Limits::new(), Limits::steps);
        let limits = self
            .max_memory
            .map(|mib| mib.saturating_mul(1 << 20))
            .into_iter()
            .fold(limits, Limits::memory);
        let limits = self.max_calls.into_iter().fold(limits, Limits::depth);
        self.max_time.into_iter().fold(limits, Limits::time)
    }
}

impl GrammarArgs {
    pub fn options(&self) -> Options {
        let engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Vm => Engine::Vm,
            EngineName::Native => Engine::Native,
        };
        let options =
            Options::new().partial(self.partial).engine(engine).depth_limit(self.max_depth);
        self.rule.iter().fold(options, Options::rule)
    }
}

fn seconds(written: &str) -> Result<Duration, String> {
    let seconds = written.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.ok_or_else(|| "it is not a number of seconds".to_owned())
}

fn parameter(written: &str) -> Result<(String, Value), String> {
    let (name, value) = written
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write it as NAME=VALUE")?;
    let whole = || value.parse::<i64>().ok().map(Value::from);
    let float = || value.parse::<f64>().ok().filter(|it| it.is_finite()).map(Value::from);
    let value = whole()
        .or_else(float)
        .or_else(|| serde_json::from_str(value).ok())
        .unwrap_or_else(|| value.into());
    Ok((name.to_owned(), value))
}
