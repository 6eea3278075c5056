//! Measures langyard beside its peers, in one run, and prints the ratios.

mod bindings;
mod building;
mod compiled_in;
mod editor;
mod formulas;
mod functional;
mod general;
mod growth;
mod inputs;
mod javascript;
mod json;
#[path = "../../crates/generated-tests/tests/generated/json_types.rs"]
mod json_types;
mod json_winnow;
mod lua;
mod measure;
mod mistakes;
mod models;
mod notations;
mod outside;
mod programs;
mod public;
#[path = "../../crates/langyard/tests/foreign/published.rs"]
mod published;
mod python;
mod recovery;
mod rewriting;
mod rules;
mod scaling;
mod startup;
mod twins;

use std::error::Error;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use langyard::{Engine, Grammar, Options};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Parser)]
#[command(about = "Measures langyard beside its peers")]
struct Args {
    /// A folder of JSON files. Without it, three are generated
    data: Option<PathBuf>,
    /// A folder of Python files [default: the standard library of `python3`, or else generated]
    #[arg(long, value_name = "FOLDER")]
    python: Option<PathBuf>,
    /// A folder of TOML files [default: the manifests of the crates that Cargo has downloaded]
    #[arg(long, value_name = "FOLDER")]
    toml: Option<PathBuf>,
    /// A folder of Lua files, such as those of Debian's `lua-penlight`
    #[arg(long, value_name = "FOLDER", default_value = "/usr/share/lua/5.1/pl")]
    lua: PathBuf,
    /// A checkout of antlr/grammars-v4, and ANTLR's complete jar. Without them, the part `antlr` is left out
    #[arg(long, num_args = 2, value_names = ["FOLDER", "JAR"])]
    antlr: Vec<PathBuf>,
    /// Run only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// Print the time and the peak memory of one parse: LANGUAGE ENGINE COPIES
    #[arg(long, hide = true, num_args = 3)]
    probe: Vec<String>,
    /// Parse the files of a folder with simd-json
    #[arg(long, hide = true)]
    simd_json: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Json,
    Python,
    Lua,
    Recovery,
    Mistakes,
    Startup,
    Editor,
    Scaling,
    Growth,
    Public,
    Mini,
    Cls,
    Functional,
    Formulas,
    Rules,
    Models,
    Rewriting,
    Bnf,
    Pest,
    Nearley,
    Antlr,
    Lark,
    Derived,
    Javascript,
    Wheel,
    Browser,
    Building,
}

fn main() -> Outcome {
    let args = Args::parse();
    if let [language, engine, copies] = &args.probe[..] {
        return scaling::probe(language, engine, copies.parse()?);
    }
    if let Some(folder) = &args.simd_json {
        return json::parse_folder(folder);
    }
    for &part in Part::value_variants()
        .iter()
        .filter(|part| args.only.is_empty() || args.only.contains(part))
    {
        match part {
            Part::Json => json::run(&inputs::json_files(args.data.as_deref())?)?,
            Part::Python => python::run(inputs::python_files(args.python.as_deref())?)?,
            Part::Lua => lua::run(&args.lua)?,
            Part::Recovery => recovery::run([
                ("json", inputs::json_samples(args.data.as_deref())?),
                ("toml", inputs::toml_files(args.toml.as_deref())?),
                ("python", inputs::python_files(args.python.as_deref())?),
            ])?,
            Part::Mistakes => mistakes::run(&[
                (
                    "json",
                    compiled("json", Engine::Vm)?,
                    inputs::json_samples(args.data.as_deref())?,
                ),
                (
                    "python",
                    compiled("python", Engine::Vm)?,
                    inputs::python_files(args.python.as_deref())?,
                ),
                ("cls", compiled("cls", Engine::Vm)?, inputs::cls_files()?),
                (
                    "lua",
                    Grammar::from_yard(include_str!("lua.yard"))?,
                    inputs::files(&args.lua, "lua")?,
                ),
            ])?,
            Part::Startup => startup::run()?,
            Part::Editor => editor::run(&inputs::python_files(args.python.as_deref())?)?,
            Part::Scaling => scaling::run()?,
            Part::Growth => growth::run()?,
            Part::Public => public::run()?,
            Part::Mini => programs::run("mini")?,
            Part::Cls => programs::run("cls")?,
            Part::Functional => functional::run()?,
            Part::Formulas => formulas::run()?,
            Part::Rules => rules::run()?,
            Part::Models => models::run()?,
            Part::Rewriting => rewriting::run(&inputs::python_files(args.python.as_deref())?)?,
            Part::Derived => compiled_in::run(
                &inputs::json_files(args.data.as_deref())?,
                &inputs::python_files(args.python.as_deref())?,
            )?,
            Part::Javascript => javascript::run(&inputs::json_files(args.data.as_deref())?)?,
            Part::Wheel => bindings::wheel(
                &inputs::json_files(args.data.as_deref())?,
                &inputs::python_files(args.python.as_deref())?,
            )?,
            Part::Browser => bindings::browser(
                &inputs::json_files(args.data.as_deref())?,
                &inputs::python_files(args.python.as_deref())?,
            )?,
            Part::Building => building::run()?,
            Part::Bnf => notations::bnf()?,
            Part::Pest => notations::pest()?,
            Part::Nearley => notations::nearley()?,
            Part::Antlr if let [grammars, jar] = &args.antlr[..] => general::antlr(grammars, jar)?,
            Part::Antlr => eprintln!("the part `antlr` needs `--antlr FOLDER JAR`"),
            Part::Lark => general::lark(&inputs::python_files(args.python.as_deref())?)?,
        }
    }
    Ok(())
}

/// A bundled grammar, compiled for `engine`.
fn compiled(language: &str, engine: Engine) -> Outcome<Grammar> {
    let grammar = Grammar::bundled(language).ok_or("there is no such language")?;
    Ok(grammar.with_options(&Options::new().engine(engine))?)
}
