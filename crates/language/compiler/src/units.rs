//! The files of a program, and what can be told of each before it is compiled.

use std::sync::Arc;

use langyard_core::{Constant, Expr, ExprId, MemberFlags, Module, Node, Primitive, Role, Text};
use langyard_runtime::{Host, MODULES};
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Context<'a> {
    pub host: &'a Host,
    pub modules: Option<&'a dyn Modules>,
    /// Whether a type that the host has written makes a float of an integer.
    pub is_float: fn(&str) -> bool,
    /// For tests: whether even short functions are split into pieces.
    pub is_stressed: bool,
    /// Whether the interpreter goes on where the program runs out of room. A full stack then ends the run.
    pub can_fall_back: bool,
}

/// Where the other files of a program come from.
pub trait Modules {
    /// With no importer, the path is the name of a library. One file is always the same module.
    fn find(
        &self,
        path: &str,
        importer: Option<&str>,
    ) -> Result<Found<Arc<Module>>, Vec<Diagnostic>>;
}

pub enum Found<T> {
    Module(T),
    /// The file from which the program starts.
    Entry,
    Missing,
    /// With the message of the error that the import raises.
    Unusable(String),
}

pub struct Unit {
    pub module: Arc<Module>,
    /// By import or call of `Lib.load`, its path and the unit that it means.
    pub links: FxHashMap<ExprId, (Text, Found<usize>)>,
    /// By node, whether it is sure to reach no safe point, and so to free nothing.
    is_calm: Vec<bool>,
}

#[derive(Default)]
pub struct Units {
    /// The entry comes first.
    pub all: Vec<Unit>,
    /// Whether any class has a method that stands in for an operation.
    pub has_roles: bool,
    /// The unit and the place where a value of an extension first comes in, if any can.
    pub extension: Option<(usize, Span)>,
    /// The names of the fields that make a float of an integer.
    pub float_fields: FxHashSet<Text>,
}

pub fn gather(entry: Module, context: &Context<'_>) -> Result<Units, Vec<Diagnostic>> {
    let (mut found, mut units) = (vec![Arc::new(entry)], Units::default());
    let mut indexes: FxHashMap<*const Module, usize> = FxHashMap::default();
    while let Some(module) = found.get(units.all.len()).cloned() {
        let mut links = FxHashMap::default();
        for (id, node) in (0..).map(ExprId).zip(&module.nodes) {
            let (path, importer) = match &node.expr {
                Expr::Import(path) => (path, Some(&*module.source.name)),
                call if let Some(name) = library_loaded_by(call, &module, context.host) => {
                    (name, None)
                }
                _ => continue,
            };
            let modules =
                context.modules.filter(|_| importer.is_none() || !MODULES.contains(&&**path));
            let link = match modules.map_or(Ok(Found::Missing), |it| it.find(path, importer))? {
                Found::Module(imported) => {
                    Found::Module(*indexes.entry(Arc::as_ptr(&imported)).or_insert_with(|| {
                        found.push(imported);
                        found.len() - 1
                    }))
                }
                Found::Entry => Found::Entry,
                Found::Unusable(why) => Found::Unusable(why),
                Found::Missing => Found::Missing,
            };
            links.insert(id, (path.clone(), link));
        }
        units.note_members(&module);
        let first = || {
            Some((units.all.len(), first_extension(&module, context.host, units.all.is_empty())?))
        };
        units.extension = units.extension.or_else(first);
        units.all.push(Unit { is_calm: calm_nodes(&module), module, links });
    }
    Ok(units)
}

/// The name in `Lib.load("name")`.
fn library_loaded_by<'a>(call: &Expr, module: &'a Module, host: &Host) -> Option<&'a Text> {
    let Expr::Call { callee, arguments } = call else { return None };
    let (&Expr::Global(index), &[name]) = (&module[*callee].expr, &**arguments) else {
        return None;
    };
    let Expr::Constant(Constant::String(name)) = &module[name].expr else { return None };
    (host.describe(index).owner == Some("Lib")).then_some(name)
}

fn first_extension(module: &Module, host: &Host, is_entry: bool) -> Option<Span> {
    let gives_one = |written: &str| {
        let mut words = written.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|word| host.extension_types().any(|it| it == word))
    };
    let result_of = |index| match host.describe(index) {
        it if it.is_function => it.signature.rsplit("->").next().unwrap_or_default(),
        it => it.signature,
    };
    let is_source = |node: &&Node| match node.expr {
        Expr::Constant(Constant::Extension(..)) => true,
        Expr::Global(index) => gives_one(result_of(index)),
        _ => false,
    };
    let takes_one = |it: &String| module.flavor.decimal_input || gives_one(it);
    let start = module.functions[0].span;
    let own = module
        .nodes
        .iter()
        .filter(is_source)
        .map(|it| it.span.unwrap_or(start))
        .min_by_key(|it| it.start);
    own.or((is_entry && host.parameters.values().any(takes_one)).then_some(start))
}

fn calm_nodes(module: &Module) -> Vec<bool> {
    let mut is_calm: Vec<bool> = Vec::with_capacity(module.nodes.len());
    for node in &module.nodes {
        let is_plain = matches!(
            node.expr,
            Expr::Constant(_)
                | Expr::Get(_)
                | Expr::IsSet(_)
                | Expr::Set(..)
                | Expr::NewCell(_)
                | Expr::Let { .. }
                | Expr::Sequence(_)
                | Expr::If { .. }
                | Expr::Break(_)
                | Expr::HasTag(..)
                | Expr::Primitive(Primitive::Key | Primitive::Widen | Primitive::Narrow, _)
        );
        is_calm.push(is_plain && !node.expr.any_child(|it| !is_calm[it.0 as usize]));
    }
    is_calm
}

impl Units {
    fn note_members(&mut self, module: &Module) {
        for node in &module.nodes {
            let Expr::Class(class) = &node.expr else { continue };
            self.has_roles |=
                class.members.iter().flat_map(|it| &it.roles).any(|&it| it != Role::Constructor);
            let widening = class.members.iter().filter(|it| it.flags.has(MemberFlags::WIDENS));
            self.float_fields.extend(widening.map(|it| it.name.clone()));
        }
    }
}

impl Unit {
    pub fn is_calm(&self, id: ExprId) -> bool {
        self.is_calm[id.0 as usize]
    }

    pub fn refusal(&self, span: Span, what: &str) -> Diagnostic {
        let mut error =
            Diagnostic::error(span, format!("{what} cannot be compiled to WebAssembly"));
        error.source = Some(self.module.source.clone());
        error.with_help("the interpreter can run it")
    }
}
