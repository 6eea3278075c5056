//! The arguments of the commands that work on programs.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use langyard::Limits;
use langyard::internals::time_since_1970;
use langyard_languages::defaults::{APP_ENDING, APP_STEM, COMPILED_ENDING, LANGUAGE};
use serde_json::Value;

use super::{DiagnosticStyle, GrammarArgs, LineFormat};
use crate::watch::Watch;

/// Runs a program or a package.
#[derive(Parser)]
#[command(version, after_help = format!("Example:\n  clxr {APP_STEM}.{APP_ENDING} first second"))]
pub struct RunnerCli {
    /// How errors are written to standard error
    #[arg(long, value_enum, default_value_t, value_name = "STYLE")]
    pub diagnostics: DiagnosticStyle,
    #[arg(required = true, trailing_var_arg = true, value_name = "FILE [ARGS]", help = format!(
        "A program, a `.{APP_ENDING}` or a `.{COMPILED_ENDING}`, and then what it finds in `args`"
    ))]
    words: Vec<String>,
}

#[derive(Args, Default)]
pub struct Language {
    /// A `.yard` file, or a bundled language [default: by the file's name]
    #[arg(short, long)]
    pub grammar: Option<PathBuf>,
}

#[derive(Args)]
pub struct ReplArgs {
    #[arg(short, long, help = format!(
        "A `.yard` file, or a bundled language \
         [default: the project's first grammar, or else {LANGUAGE}]"
    ))]
    pub grammar: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files, grammars, folders, or `-` for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    #[command(flatten)]
    pub parameters: Parameters,
    #[command(flatten)]
    pub roots: crate::model::ImportRoots,
    /// Make it an error in every language if a value does not fit its type
    #[arg(long)]
    pub strict: bool,
    /// Give the status 1 for a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Leave out the check of names
    #[arg(long)]
    pub no_names: bool,
    /// Leave out the check of types
    #[arg(long)]
    pub no_types: bool,
    /// What is written to standard output
    #[arg(long, value_enum, default_value_t, conflicts_with = "watch")]
    pub format: CheckFormat,
    #[command(flatten)]
    pub watch: Watch,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    /// Nothing: the diagnostics go to standard error
    #[default]
    None,
    /// A log of them too, in SARIF 2.1.0
    Sarif,
}

#[derive(Args)]
pub struct AstArgs {
    /// A file, or `-` for standard input
    #[arg(required_unless_present = "reference")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub grammar: GrammarArgs,
    /// How the AST is written. `check`, `run` and `inspect` read JSON from a file named `NAME.ast.json`
    #[arg(long, value_enum, default_value_t, default_value_if("json", "true", "json"))]
    pub format: LineFormat,
    /// Short for `--format json`
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// Print the AST as the optimizer leaves it
    #[arg(long)]
    pub optimize: bool,
    /// List every kind of node instead
    #[arg(long, conflicts_with_all = ["file", "format", "json", "optimize"])]
    pub reference: bool,
}

#[derive(Args, Default)]
pub struct RunArgs {
    #[arg(help = format!(
        "A program, a `.{APP_ENDING}`, a `.{COMPILED_ENDING}`, or `-` for standard input \
         [default: the manifest's entry]"
    ))]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub parameters: Parameters,
    /// Run it for each line of a JSON Lines file, or of `-`, whose keys are the parameters
    #[arg(long, value_name = "FACTS")]
    pub each: Option<PathBuf>,
    /// `json` prints the program's value as JSON, and sends what it prints to standard error
    #[arg(long, value_enum, default_value_t)]
    pub format: LineFormat,
    /// Show the value of each condition on the way to the result
    #[arg(long)]
    pub explain: bool,
    /// Stop the clock at an instant such as `2026-12-31T12:00Z`, or at the start of a date in UTC
    #[arg(long, value_name = "INSTANT", value_parser = time_since_1970)]
    pub now: Option<Duration>,
    /// How the program is run
    #[arg(long, value_enum, default_value_t)]
    pub engine: RunEngine,
    /// Run the program as it is written, without the optimizer
    #[arg(long)]
    pub no_optimize: bool,
    /// Start the program even if its language is strict and `check` finds errors in it
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// List the built-in functions, members and modules instead
    #[arg(long, conflicts_with = "file")]
    pub reference: bool,
    /// What the program finds in `args`
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
}

#[derive(Args, Default)]
pub struct LimitArgs {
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
}

#[derive(Args, Default)]
pub struct Parameters {
    /// Give the program a parameter. A value is JSON, or else a string, as `01234` is
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    pub set: Vec<(String, String)>,
    /// A JSON Schema of an object, whose properties are the parameters [default: the manifest's `facts`]
    #[arg(long, value_name = "SCHEMA")]
    pub facts: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("engine", |engine| engine.hide(true)))]
pub struct LspArgs {
    #[command(flatten)]
    pub grammar: GrammarArgs,
    #[command(flatten)]
    pub parameters: Parameters,
    /// Some editors pass this. There is no other way to connect
    #[arg(long)]
    stdio: bool,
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
    pub format: VerdictFormat,
    #[command(flatten, next_help_heading = "Limits of each test")]
    pub limits: LimitArgs,
    /// List every inspection instead
    #[arg(long, conflicts_with_all = ["paths", "rules"], help_heading = None)]
    pub reference: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum VerdictFormat {
    /// A line for each rule and test of each program
    #[default]
    Text,
    /// A line of JSON for each program
    Json,
    /// One table, with a row for each program
    Table,
    /// The same as CSV, with what to tell each student
    Csv,
}

#[derive(Args)]
pub struct DapArgs {
    /// The grammar of the program [default: as for `run`]
    #[arg(short, long, value_name = "GRAMMAR")]
    pub grammar: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Runner {
    /// Runs bytecode, and starts at once
    Interpreter,
    /// Compiles it to machine code, by way of WebAssembly
    Wasm,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum RunEngine {
    /// Starts in the interpreter, and goes over to compiled code if that is faster
    #[default]
    Auto,
    /// Runs bytecode, and starts at once
    Interpreter,
    /// Compiles it to machine code, by way of WebAssembly
    Wasm,
}

impl LimitArgs {
    /// `sandbox` is the time that the manifest allows.
    pub fn limits(&self, sandbox: Option<Duration>) -> Limits {
        self.instead_of(Limits::new(), sandbox)
    }

    pub fn instead_of(&self, usual: Limits, sandbox: Option<Duration>) -> Limits {
        let limits = self.max_steps.into_iter().fold(usual, Limits::steps);
        let limits = self
            .max_memory
            .map(|mib| mib.saturating_mul(1 << 20))
            .into_iter()
            .fold(limits, Limits::memory);
        let limits = self.max_calls.into_iter().fold(limits, Limits::calls);
        self.max_time.into_iter().chain(sandbox).min().into_iter().fold(limits, Limits::time)
    }
}

fn seconds(written: &str) -> Result<Duration, String> {
    let seconds = written.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.ok_or_else(|| "it is not a number of seconds".to_owned())
}

fn parameter(written: &str) -> Result<(String, String), String> {
    let (name, value) = written
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write it as NAME=VALUE")?;
    // JSON's numbers have no `+` and no zeros in front, so a postcode stays text. But people write `.5`.
    let json = match value.split_once('.') {
        Some((sign @ ("" | "-"), fraction)) => format!("{sign}0.{fraction}"),
        _ => value.to_owned(),
    };
    // An integer that no `Int` holds is some kind of code.
    let is_code = json.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit())
        && json.parse::<i64>().is_err();
    let is_json = !is_code && serde_json::from_str::<Value>(&json).is_ok();
    Ok((name.to_owned(), if is_json { json } else { Value::from(value).to_string() }))
}

impl RunnerCli {
    pub fn into_run(mut self, language: &str) -> RunArgs {
        let (file, language) =
            (Some(self.words.remove(0).into()), Language { grammar: Some(language.into()) });
        self.words.drain(..usize::from(self.words.first().is_some_and(|it| it == "--")));
        RunArgs { file, language, arguments: self.words, ..RunArgs::default() }
    }
}
