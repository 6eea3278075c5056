//! The command line.

mod generating;
mod programs;
mod projects;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use langyard::{Engine, Options};
use langyard_languages::defaults::{APP_STEM, COMPILED_ENDING, PROGRAM_ENTRY};

pub use generating::*;
pub use programs::*;
pub use projects::*;

use crate::watch::Watch;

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
    /// The language of errors and warnings: `en` or `es` [default: the manifest's `locale`, or else `en`]
    #[arg(long, global = true, value_parser = locale)]
    pub locale: Option<String>,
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
        after_help = format!("Examples:\n  langyard ast sums.mini\n  langyard ast {PROGRAM_ENTRY} --json > main.ast.json")
    )]
    Ast(AstArgs),
    /// Run a program
    #[command(
        after_help = format!("Examples:\n  langyard run {PROGRAM_ENTRY} -- first second\n  langyard run -g my.yard hello.my\n  langyard run postage.wist --set weight=3")
    )]
    Run(RunArgs),
    /// Run what is typed, input by input
    #[command(after_help = "Examples:\n  langyard repl\n  langyard repl -g wist")]
    Repl(ReplArgs),
    /// Say which structural rules each program meets
    #[command(after_help = "Example:\n  langyard inspect --rules exercise.yaml submissions/")]
    Inspect(InspectArgs),
    /// Make a new language, program or library
    #[command(
        after_help = "Examples:\n  langyard new recipes --language\n  langyard new alerts --language rules\n  langyard new hello"
    )]
    New(crate::new::NewArgs),
    /// Package a program with its modules and assets
    #[command(
        after_help = format!("Examples:\n  langyard build\n  langyard build {PROGRAM_ENTRY} --target wasm -o {APP_STEM}.{COMPILED_ENDING} --loader")
    )]
    Build(BuildArgs),
    /// Add a dependency to the manifest
    #[command(after_help = "Example:\n  langyard add units@^1.2 --registry ../registry")]
    Add(AddArgs),
    /// Remove a dependency from the manifest
    #[command(visible_alias = "rm")]
    #[command(after_help = "Example:\n  langyard remove units")]
    Remove(RemoveArgs),
    /// Fetch the dependencies into modules/, and write the lock file
    #[command(visible_alias = "i")]
    #[command(after_help = "Example:\n  langyard install --update")]
    Install(InstallArgs),
    /// Put the project into a registry
    #[command(after_help = "Example:\n  langyard publish --registry ../registry")]
    Publish(PublishArgs),
    /// Write what each file declares as JSON
    #[command(after_help = "Example:\n  langyard maptype src")]
    Maptype(MaptypeArgs),
    /// Report the syntax, name and type errors of files, and the faults of grammars
    #[command(
        after_help = "Examples:\n  langyard check src/\n  langyard check my.yard\n  langyard check -g my.yard examples/ --watch\n  langyard check --format sarif > results.sarif"
    )]
    Check(CheckArgs),
    /// Lay files out anew, in place
    #[command(
        alias = "fmt",
        after_help = "Examples:\n  langyard format src/\n  langyard format --check .\n  langyard format -g my.yard --width 80 -"
    )]
    Format(crate::format::FormatArgs),
    /// Find code by a pattern with holes, and rewrite it
    #[command(
        after_help = "Examples:\n  langyard search 'print($$$ARGS)' src/\n  langyard search '$A == null' --rewrite 'isNull($A)' --write src/"
    )]
    Search(crate::search::SearchArgs),
    /// Print each file as a line of JSON, with its references linked
    #[command(after_help = "Example:\n  langyard model protos/ --import-root protos")]
    Model(crate::model::ModelArgs),
    /// Fill a Jinja template from the linked files
    #[command(
        after_help = "Example:\n  langyard render --template tables.sql.j2 model/ -o tables.sql"
    )]
    Render(crate::render::RenderArgs),
    /// Serve an editor by the Language Server Protocol, on standard input and output
    #[command(after_help = "Examples:\n  langyard lsp\n  langyard lsp -g my.yard")]
    Lsp(LspArgs),
    /// Serve a debugger by the Debug Adapter Protocol, on standard input and output
    #[command(after_help = "Examples:\n  langyard dap\n  langyard dap -g my.yard")]
    Dap(DapArgs),
    /// Run corpus files of inputs with their expected trees and errors
    #[command(after_help = "Example:\n  langyard test -g my.yard tests/ --update")]
    Test(TestArgs),
    /// Print random texts that a grammar accepts
    #[command(after_help = "Example:\n  langyard sample -g json --count 3 --size 40")]
    Sample(SampleArgs),
    /// Show which rules a parse tries, and where
    #[command(after_help = "Example:\n  langyard trace -g my.yard --profile input.txt")]
    Trace(TraceArgs),
    /// Print a `.bnf` or `.pest` grammar in the `.yard` notation
    #[command(after_help = "Example:\n  langyard convert query.pest -o query.yard")]
    Convert(ConvertArgs),
    /// Write a grammar's parser for Rust, JavaScript or Python, or its VS Code extension, or save it
    #[command(
        after_help = "Examples:\n  langyard generate query.yard --target rust -o src/query.rs\n  langyard generate query.yard --target js -o query-parser\n  langyard generate query.yard --target vscode -o vscode"
    )]
    Generate(GenerateArgs),
    /// Draw a grammar's rules as railroad diagrams
    #[command(
        after_help = "Examples:\n  langyard diagram query.yard -o query.html\n  langyard diagram -g json --format svg -o diagrams"
    )]
    Diagram(DiagramArgs),
    /// Try a grammar in the browser, as you type
    #[command(
        after_help = "Examples:\n  langyard play\n  langyard play query.yard people.query\n  langyard play query.yard people.query --export site"
    )]
    Play(crate::play::PlayArgs),
    /// Print the script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(langyard completions bash)")]
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
    #[command(name = "init", alias = "tree", hide = true)]
    Reserved(Ignored),
}

impl Command {
    /// What a progress bar calls its work. The others show their own, or share the terminal with a program or a user.
    pub fn doing(&self) -> Option<&'static str> {
        Some(match self {
            Self::Parse(_) | Self::Tokens(_) | Self::Ast(_) | Self::Trace(_) => "Parsing",
            Self::Format(_) => "Formatting",
            Self::Search(_) => "Searching",
            Self::Model(_) => "Linking",
            Self::Inspect(_) => "Inspecting",
            Self::Build(_) => "Building",
            Self::Add(_) | Self::Install(_) => "Fetching",
            Self::Publish(_) => "Publishing",
            Self::Sample(_) | Self::Convert(_) | Self::Generate(_) | Self::Diagram(_) => "Writing",
            _ => return None,
        })
    }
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
pub struct TestArgs {
    /// `.corpus` files, or folders of them
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// Rewrite the expectations to what the grammar gives
    #[arg(long, conflicts_with = "watch")]
    pub update: bool,
    #[command(flatten)]
    pub watch: Watch,
}

#[derive(Args)]
#[command(mut_arg("grammar", |grammar| grammar.required(true).help(grammar_help(""))))]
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
pub struct ConvertArgs {
    /// The grammar
    #[arg(required_unless_present = "grammar")]
    pub file: Option<PathBuf>,
    /// The same, as the other commands have it
    #[arg(short, long)]
    pub grammar: Option<PathBuf>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Args, Clone, Copy)]
#[group(skip)]
pub struct Force {
    /// Replace a file even if langyard has not written it, or somebody has edited it
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct GrammarArgs {
    #[arg(short, long, help = grammar_help(" such as json [default: by the file's name]"))]
    pub grammar: Option<PathBuf>,
    /// A `.yard` file with the tokens for a `.ne` grammar that has a `@lexer`
    #[arg(long, value_name = "FILE")]
    pub tokens: Option<PathBuf>,
    /// Start from this rule instead of the grammar's own start
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Accept input that only begins with a match
    #[arg(long)]
    partial: bool,
    /// Take the first reading of an input that a `.ne` grammar finds ambiguous
    #[arg(long)]
    first: bool,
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
    #[value(alias = "text")]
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
    /// For programs to read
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

impl GrammarArgs {
    /// A flag that was given, and that `target` cannot keep.
    pub fn flag_lost_in(&self, target: Target) -> Option<&'static str> {
        let has_depth = self.max_depth != Options::DEFAULT_DEPTH_LIMIT;
        match target {
            Target::Json | Target::Vscode if self.rule.is_some() => Some("--rule"),
            Target::Json | Target::Vscode if self.partial => Some("--partial"),
            Target::Json | Target::Vscode if self.first => Some("--first"),
            Target::Json | Target::Rust | Target::Vscode if has_depth => Some("--max-depth"),
            _ => None,
        }
    }

    pub fn options(&self) -> Options {
        let engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Vm => Engine::Vm,
            EngineName::Native => Engine::Native,
        };
        let options = Options::new()
            .partial(self.partial)
            .first_reading(self.first)
            .engine(engine)
            .depth_limit(self.max_depth);
        self.rule.iter().fold(options, Options::rule)
    }
}

pub fn grammar_help(rest: &str) -> String {
    let endings =
        String::from_iter(langyard::bindings::notation_endings().map(|it| format!("`.{it}`, ")));
    format!("A {endings}or saved `.json` file, or a bundled language{rest}")
}

fn locale(written: &str) -> Result<String, String> {
    let unknown = || format!("the locales are `{}`", langyard_messages::LOCALES.join("` and `"));
    langyard_messages::Catalog::of(written).map(|_| written.to_owned()).ok_or_else(unknown)
}
