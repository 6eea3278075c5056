//! Compiles the common AST to closures.
//!
//! A node is compiled for what is wanted of it: its value, its truth, or just its effect. Each
//! closure is picked for the kinds of its operands, so that a variable or a constant costs no call.

// An operand that needs no preparation is prepared as `()`, by the same macros as the others.
#![allow(clippy::let_unit_value, clippy::unit_arg)]

mod calls;
mod control;
mod definitions;
mod expressions;
mod loops;
mod markup;
mod operands;
mod shortcuts;
mod stores;
mod variables;

use std::sync::Arc;

use langyard_analysis::flow;
use langyard_analysis::resolve::{FunctionId, Resolution, Role, TOP_SCOPE, VariableId, resolve};
use langyard_analysis::widening::Widening;
use langyard_ast::{Ast, Kind, NodeId, Setting, View, with_stack};
use langyard_syntax::Source;
use rustc_hash::FxHashMap;

use crate::class::Table;
use crate::failure::{Outcome, Site};
use crate::host::{Host, Surroundings};
use crate::machine::Unit;
use crate::modules::Linker;
use crate::promise::Work;
use crate::value::Value;
use variables::Place;

/// Code checks the native stack after this many levels of nodes.
const LEVELS_BETWEEN_CHECKS: usize = 32;

pub type Code<T = Value> = Box<dyn Fn(&Unit, &mut [Value]) -> Outcome<T> + Send + Sync>;

/// A compiled program.
pub struct Module {
    pub source: Arc<Source>,
    pub runs_main: bool,
    pub(crate) host: Host,
    /// The program itself is the first.
    pub(crate) functions: Arc<[Function]>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) global_count: usize,
    pub(crate) cache_count: usize,
    pub(crate) exports: Vec<Arc<str>>,
    pub(crate) top_variables: Table<Place>,
    /// Those of them that make a float of an integer.
    pub(crate) float_variables: Vec<Arc<str>>,
    pub(crate) floats_only: bool,
    pub(crate) picks_builtins: bool,
}

/// Its frame holds its parameters, its captures, its other variables, and then arguments for calls.
pub struct Function {
    pub body: Code,
    pub variable_count: usize,
    pub frame_size: usize,
    /// For each parameter, whether it has a default. The object of a method is the first.
    pub omitted: Box<[bool]>,
    pub name: Arc<str>,
}

/// What a module is compiled as.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Program,
    Import,
    /// An input of a session. Its variables are among these, each with whether it is a constant.
    Input(&'a Table<bool>),
}

/// A value that each instance makes when it first needs it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    String(Arc<str>),
    Global(usize),
}

struct Compiler<'a> {
    ast: &'a Ast,
    host: &'a Host,
    resolution: &'a Resolution,
    widening: Widening,
    session: Option<&'a Table<bool>>,
    /// The bodies of async functions, which are numbered after all others.
    bodies: Vec<Function>,
    floats_only: bool,
    /// By node: whether it never runs to its end, and whether it may store into a variable.
    leaves: Vec<bool>,
    stores: Vec<bool>,
    constants: indexmap::IndexSet<Constant>,
    globals: FxHashMap<VariableId, usize>,
    cache_count: usize,
    /// The variables that each function declares.
    owned: Vec<Vec<VariableId>>,
    /// The functions that are still to be compiled, with the classes that they are written in.
    due: Vec<(NodeId, Option<NodeId>)>,
    frame: Frame,
}

/// What is known of the function that is being compiled.
#[derive(Default)]
struct Frame {
    slots: FxHashMap<VariableId, usize>,
    /// The first slot that is free at this point of the code, and at all points.
    top: usize,
    size: usize,
    nesting: usize,
    class: Option<NodeId>,
    gives_float: bool,
}

impl Module {
    /// One that does nothing, and only carries the host.
    pub(crate) fn empty(host: &Host) -> Self {
        Self {
            source: Arc::new(Source::new("", "")),
            runs_main: false,
            host: host.clone(),
            functions: [Function::unused()].into(),
            constants: Vec::new(),
            global_count: 0,
            cache_count: 0,
            top_variables: Table::default(),
            exports: Vec::new(),
            float_variables: Vec::new(),
            floats_only: false,
            picks_builtins: false,
        }
    }
}

impl Function {
    /// For one that is never made, such as the value of a constant field.
    fn unused() -> Self {
        let body = code(|_, _| Ok(Value::Void));
        Self { body, variable_count: 0, frame_size: 0, omitted: [].into(), name: "".into() }
    }
}

/// The AST must have no errors.
pub fn compile(
    ast: &Ast,
    host: &Host,
    linker: Option<&dyn Linker>,
    purpose: Purpose<'_>,
) -> Module {
    let surroundings = Surroundings::new(host, linker, ast);
    let resolution = resolve(ast, &surroundings);
    let mut owned = vec![Vec::new(); resolution.functions.len()];
    let mut globals = FxHashMap::default();
    for (id, variable) in resolution.variables.iter().enumerate() {
        match variable.scope <= TOP_SCOPE && variable.is_captured {
            true => _ = globals.insert(id, globals.len()),
            false => owned[resolution.scopes[variable.scope].function].push(id),
        }
    }
    let mut compiler = Compiler {
        ast,
        host,
        resolution: &resolution,
        widening: Widening::new(ast, &resolution, &surroundings),
        session: if let Purpose::Input(names) = purpose { Some(names) } else { None },
        bodies: Vec::new(),
        floats_only: ast.has(Setting::FloatsOnly),
        leaves: flow::leavers(ast),
        stores: storing_nodes(ast),
        constants: Default::default(),
        globals,
        cache_count: 0,
        owned,
        due: Vec::new(),
        frame: Frame::default(),
    };
    let is_main = |&id: &VariableId| {
        let variable = &resolution.variables[id];
        variable.role == Role::Function
            && variable.name.is_some_and(|name| ast.text(name) == "main")
    };
    let runs_main = ast.has(Setting::RunsMain) && matches!(purpose, Purpose::Program);
    let main =
        resolution.scopes[TOP_SCOPE].variables.iter().copied().rfind(is_main).filter(|_| runs_main);
    let mut functions: Vec<Function> =
        resolution.functions.iter().map(|_| Function::unused()).collect();
    functions[0] = compiler.program(main);
    let named = |&id: &VariableId| {
        Some((ast.text(resolution.variables[id].name?).into(), compiler.place(id)))
    };
    let top_variables = resolution.scopes[TOP_SCOPE].variables.iter().filter_map(named).collect();
    let floats = resolution.scopes[TOP_SCOPE].variables.iter();
    let floats = floats.filter(|&&id| compiler.widening.applies_to_variable(id));
    let float_variables = floats.filter_map(|id| Some(named(id)?.0)).collect();
    while let Some((node, class)) = compiler.due.pop() {
        let id = resolution.function_of(node).expect("the resolver has seen every function");
        functions[id] = compiler.function(node, id, class);
    }
    functions.append(&mut compiler.bodies);
    Module {
        runs_main: main.is_some(),
        exports: ast.exports().filter_map(|it| Some(ast.name(ast.name_of(it)?).into())).collect(),
        source: ast.source().clone(),
        host: host.clone(),
        functions: functions.into(),
        constants: compiler.constants.into_iter().collect(),
        global_count: compiler.globals.len(),
        cache_count: compiler.cache_count,
        top_variables,
        float_variables,
        floats_only: compiler.floats_only,
        picks_builtins: ast.builtins().is_some(),
    }
}

fn storing_nodes(ast: &Ast) -> Vec<bool> {
    let mut stores: Vec<bool> = Vec::with_capacity(ast.node_count());
    for node in ast.subtree(ast.root()) {
        let is_pure = matches!(ast.view(node), View::Binary { .. } | View::Unary { .. })
            || matches!(
                ast.kind(node),
                Kind::Name
                    | Kind::Int
                    | Kind::Float
                    | Kind::String
                    | Kind::Char
                    | Kind::True
                    | Kind::False
                    | Kind::Null
            )
            || matches!(
                ast.kind(node),
                Kind::This
                    | Kind::Member
                    | Kind::Index
                    | Kind::Call
                    | Kind::Array
                    | Kind::Tuple
                    | Kind::Template
                    | Kind::If
            );
        stores.push(!is_pure || ast.children(node).any(|child| stores[child.index()]));
    }
    stores
}

#[inline(always)]
fn code<T>(run: impl Fn(&Unit, &mut [Value]) -> Outcome<T> + Send + Sync + 'static) -> Code<T> {
    Box::new(run)
}

impl Compiler<'_> {
    fn site(&self, node: NodeId) -> Site {
        self.ast.span(node).into()
    }

    fn string(&mut self, text: &str) -> usize {
        self.constants.insert_full(Constant::String(text.into())).0
    }

    /// Compiles a part of a node.
    fn nested<T: 'static>(
        &mut self,
        node: NodeId,
        compile: impl FnOnce(&mut Self) -> Code<T>,
    ) -> Code<T> {
        self.frame.nesting += 1;
        let inner = with_stack(|| compile(self));
        self.frame.nesting -= 1;
        if self.frame.nesting % LEVELS_BETWEEN_CHECKS != LEVELS_BETWEEN_CHECKS - 1 {
            return inner;
        }
        let site = self.site(node);
        code(move |unit, frame| unit.at(site, unit.with_stack(|| inner(unit, frame))))
    }

    /// Starts on a function. `first` are the variables whose slots its caller fills.
    fn begin(&mut self, id: FunctionId, first: &[Option<VariableId>], class: Option<NodeId>) {
        let mut slots: FxHashMap<VariableId, usize> = first
            .iter()
            .enumerate()
            .filter_map(|(slot, &variable)| Some((variable?, slot)))
            .collect();
        let mut top = first.len();
        for &variable in self.resolution.functions[id].captures.iter().chain(&self.owned[id]) {
            top += usize::from(*slots.entry(variable).or_insert(top) == top);
        }
        self.frame = Frame { slots, top, size: top, nesting: 0, class, gives_float: false };
    }

    fn finish(&self, name: &str, omitted: Vec<bool>, body: Code) -> Function {
        Function {
            body,
            variable_count: self.frame.top,
            frame_size: self.frame.size,
            omitted: omitted.into(),
            name: name.into(),
        }
    }

    /// What is done with an argument before the body runs.
    fn receive(&self, slot: usize, variable: VariableId) -> impl Iterator<Item = Code<()>> + use<> {
        let widened = self.widening.applies_to_variable(variable).then(|| stores::widen(slot));
        widened.into_iter().chain(self.settle(slot, variable))
    }

    fn program(&mut self, main: Option<VariableId>) -> Function {
        let (ast, parameters) = (self.ast, &self.resolution.parameters);
        self.begin(0, &parameters.iter().copied().map(Some).collect::<Vec<_>>(), None);
        let mut steps: Vec<_> = parameters
            .iter()
            .enumerate()
            .filter(|_| self.session.is_none())
            .flat_map(|(slot, &variable)| self.receive(slot, variable))
            .collect();
        steps.extend(self.enter_scope(ast.root()));
        let last = match main {
            Some(main) => {
                steps.extend(ast.body().iter().flat_map(|&statement| self.effects(statement)));
                let main = self.place(main);
                code(move |unit, frame| {
                    if unit.machine.skips_main.get() {
                        return Ok(Value::Void);
                    }
                    unit.wait_for_value(unit.call(&main.read(unit, frame), &[unit.arguments()?])?)
                })
            }
            None => self.statements(&mut steps, ast.body(), Self::value),
        };
        self.finish("", Vec::new(), control::then(steps, last))
    }

    fn function(&mut self, node: NodeId, id: FunctionId, class: Option<NodeId>) -> Function {
        let (ast, this) = (self.ast, self.resolution.functions[id].this);
        let (parameters, body, last) = match ast.view(node) {
            View::Function { parameters, body, result, .. }
            | View::Lambda { parameters, body, result } => {
                (parameters, body, flow::final_expression(ast, body, result))
            }
            View::Variable { value: Some(value), .. }
            | View::Constant { value: Some(value), .. }
            | View::Parameter { default: Some(value), .. } => (&[][..], value, Some(value)),
            _ => unreachable!("only these become functions"),
        };
        let (body, is_async) = ast.plain_body(body);
        let described = parameters.iter().map(|&parameter| match ast.view(parameter) {
            View::Parameter { name, default, .. } => (self.resolution.variable_of(name), default),
            _ => (None, None),
        });
        let (variables, defaults): (Vec<_>, Vec<_>) =
            this.map(|this| (Some(this), None)).into_iter().chain(described).unzip();
        self.begin(id, &variables, class);
        self.frame.gives_float = self.widening.applies_to(node);
        let mut steps = self.enter_scope(node);
        for (slot, (&variable, &default)) in variables.iter().zip(&defaults).enumerate() {
            if let Some(default) = default {
                let fill = self.store_in(default, slot);
                steps.push(code(
                    move |unit, frame| {
                        if frame[slot].is_set() { Ok(()) } else { fill(unit, frame) }
                    },
                ));
            }
            steps.extend(variable.into_iter().flat_map(|it| self.receive(slot, it)));
        }
        let last = match last {
            Some(_) => self.result(Some(body)),
            None => self.tail(&[body], 0),
        };
        let name = ast.name_of(node).map_or("<anonymous>", |name| ast.name(name));
        let function = self.finish(
            name,
            defaults.iter().map(Option::is_some).collect(),
            control::then(steps, last),
        );
        if is_async { self.postponed(function, id) } else { function }
    }

    /// A function that takes the same arguments, and gives a promise to call `function` with them.
    fn postponed(&mut self, function: Function, id: FunctionId) -> Function {
        let filled = function.omitted.len() + self.resolution.functions[id].captures.len();
        let (omitted, name) = (function.omitted.clone(), function.name.clone());
        let index = self.resolution.functions.len() + self.bodies.len();
        self.bodies.push(function);
        let body = code(move |unit, frame| {
            unit.promise(Work::Call(
                unit.id,
                index,
                frame[..filled].iter_mut().map(std::mem::take).collect(),
            ))
        });
        Function { body, variable_count: filled, frame_size: filled, omitted, name }
    }
}
