//! What the commands that work on programs share.

use std::path::{Path, PathBuf};

use langyard::{Ast, Grammar, Host};
use langyard_project::{Package, Project};
use serde_json::Value;

use crate::args::Parameters;
use crate::console::{Console, Messages, Status};
use crate::input;

pub fn is_ast_file(path: &Path) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(".ast.json")
}

/// The file with its project, or with no file, the present project with its entry.
pub fn project_and_entry(
    console: Console,
    file: Option<&Path>,
) -> Result<(Project, PathBuf), Messages> {
    let found = match file {
        // It has a manifest of its own.
        Some(file) if Package::is_package(file) => Ok((Project::default(), file.to_owned())),
        Some(file) => Project::of_file(file).map(|project| (project, file.to_owned())),
        None => {
            Project::current().and_then(|project| Ok((project.clone(), project.known_entry()?)))
        }
    };
    found.map_err(|error| console.unable(error))
}

/// The AST of a file, which may have errors.
pub fn read(console: Console, grammar: &Grammar, path: &Path) -> Result<Ast, Messages> {
    let (name, text) = (input::name(path), input::read(console, path, Status::Rejected)?);
    let ast =
        if is_ast_file(path) { Ast::from_json(&name, &text) } else { grammar.ast(&name, &text) };
    ast.map_err(|error| console.error(&error, &name, Status::Rejected))
}

pub fn messages(console: Console, ast: &Ast, diagnostics: &[langyard::Diagnostic]) -> Messages {
    console.diagnostics(&ast.source().name, &ast.source().text, diagnostics, Status::Rejected)
}

/// A host with every name that `langyard run` gives, but no terminal behind them, and the values
/// of its parameters.
pub fn host(parameters: &Parameters) -> (Host, Vec<&Value>) {
    let mut host =
        Host::new().output(|_| Ok(())).input(|_| Ok(String::new())).clock().arguments([""; 0]);
    let last_values: std::collections::BTreeMap<&str, &Value> =
        parameters.set.iter().map(|(name, value)| (name.as_str(), value)).collect();
    for (name, value) in &last_values {
        host = match value {
            Value::Number(number) if number.is_i64() => host.parameter::<i64>(name),
            Value::Number(_) => host.parameter::<f64>(name),
            Value::String(_) => host.parameter::<String>(name),
            Value::Bool(_) => host.parameter::<bool>(name),
            _ => host.parameter::<Value>(name),
        };
    }
    (host, last_values.into_values().collect())
}
