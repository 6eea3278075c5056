//! Lowers the common AST to the core: the one place that gives each node its meaning, and that
//! applies a language's conventions.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of engines.

// A new kind of node must not compile until it has been given a meaning.
#![deny(clippy::wildcard_enum_match_arm)]

mod assignments;
mod calls;
mod closures;
mod comprehensions;
mod control;
mod currying;
mod data;
mod debugging;
mod definitions;
mod dispatch;
mod explaining;
mod functions;
mod imports;
mod matching;
mod nodes;
mod operators;
mod optionals;
mod patterns;
mod ranges;
mod tail_calls;
mod variables;

use std::collections::HashSet;

use langyard_analysis::Environment;
use langyard_analysis::resolve::{Resolution, resolve};
use langyard_analysis::widening::Widening;
use langyard_ast::{Ast, Conventions, NodeId, Setting};
use langyard_core::{FunctionId, Label, Module, Text, VariableId};

use control::Exit;
pub use debugging::statements;
use imports::BuiltinModules;

/// What a file is lowered as.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Program,
    Import,
    Prelude,
    /// An input of a session. Its one parameter is the record that holds the session's variables,
    /// of which these are constants.
    Input(&'a HashSet<Text>),
}

pub struct Lowered {
    pub module: Module,
    /// The names at its top that make a float of an integer.
    pub float_variables: Vec<Text>,
}

struct Lowering<'a> {
    ast: &'a Ast,
    environment: &'a dyn Environment,
    resolution: &'a Resolution,
    widening: Widening,
    conventions: Conventions<'a>,
    module: Module,
    builtin_modules: BuiltinModules,
    /// The variable that holds a session's record, and its constants.
    session: Option<(VariableId, &'a HashSet<Text>)>,
    /// The functions that are still to be lowered.
    due: Vec<Due>,
    context: Context,
    last_label: Label,
    /// Whether the file sums up an array, in a program that may have decimals or durations.
    has_sums: bool,
    /// The data types that have been declared, at the start of their scope or else in their place.
    declared_data: HashSet<NodeId>,
    explainer: Option<explaining::Explainer>,
    debugging: Option<debugging::Debugging>,
}

struct Due {
    node: NodeId,
    class: Option<NodeId>,
    gives_object: bool,
}

/// What is known of the function that is being lowered.
#[derive(Default)]
struct Context {
    function: FunctionId,
    /// That of the file is empty.
    name: Text,
    /// The class in which it is written.
    class: Option<NodeId>,
    gives_float: bool,
    gives_object: bool,
    exits: Vec<Exit>,
    tail_calls: tail_calls::TailCalls,
    /// In a `Partial`, the variable for each operand, in order.
    held: Vec<(NodeId, VariableId)>,
}

/// The AST must have no errors.
pub fn lower(ast: &Ast, environment: &dyn Environment, purpose: Purpose<'_>) -> Lowered {
    let (resolution, conventions) = (resolve(ast, environment), Conventions::of(ast));
    let module = Module {
        source: ast.source().clone(),
        nodes: Vec::with_capacity(ast.node_count()),
        functions: Vec::new(),
        variables: variables::all(&resolution),
        top_variables: Vec::new(),
        runs_main: false,
        is_prelude: matches!(purpose, Purpose::Prelude),
        prints_value: ast.has(Setting::PrintsValue),
        has_tail_calls: ast.has(Setting::TailCalls),
        flavor: conventions.flavor,
        style: conventions.style.clone(),
    };
    let is_input = matches!(purpose, Purpose::Input(_));
    let mut lowering = Lowering {
        ast,
        environment,
        resolution: &resolution,
        widening: Widening::new(ast, &resolution, environment),
        conventions,
        module,
        builtin_modules: BuiltinModules::find(ast, &resolution, environment, is_input),
        session: None,
        due: Vec::new(),
        context: Context::default(),
        last_label: 0,
        declared_data: HashSet::new(),
        has_sums: operators::has_sums(ast, environment),
        explainer: explaining::Explainer::of(ast, environment, purpose),
        debugging: debugging::Debugging::of((ast, &resolution), environment, purpose),
    };
    lowering.file(purpose);
    while let Some(due) = lowering.due.pop() {
        lowering.function(&due);
    }
    let floats = lowering.module.top_variables.iter();
    let floats = floats.filter(|(_, variable)| lowering.widening.applies_to_variable(*variable));
    Lowered { float_variables: floats.map(|it| it.0.clone()).collect(), module: lowering.module }
}
