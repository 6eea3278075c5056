//! The gradual type checker. What it cannot know is `Any`, which fits everything.

mod annotations;
mod calls;
mod expressions;
mod fit;
mod members;
mod notation;
mod statements;
mod table;

use langyard_ast::{Ast, NodeId, Setting, Symbol};
use langyard_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::resolve::{Resolution, VariableId};
use crate::{Doubt, Environment};
pub use notation::{builtin_names, check_notation, usual_name};
use table::{ANY, NULL, TypeId, Types};

struct Checker<'a> {
    ast: &'a Ast,
    environment: &'a dyn Environment,
    resolution: &'a Resolution,
    doubt: &'a Doubt<'a>,
    is_strict: bool,
    floats_only: bool,
    types: Types,
    /// By variable, as far as the walk has come.
    variables: Vec<Option<TypeId>>,
    /// What tests have shown of variables that never change, innermost last.
    narrowed: Vec<(VariableId, TypeId)>,
    /// The types of annotations and of functions. One that is being found is `Any`.
    known: FxHashMap<NodeId, TypeId>,
    /// The annotation that a `Signature` gives to a declaration.
    signatures: FxHashMap<NodeId, NodeId>,
    /// The members of each class, structure, interface or enum that has been asked for one.
    members: FxHashMap<NodeId, FxHashMap<Symbol, NodeId>>,
    /// Whether one type fits another. A pair that is being compared is taken to.
    fitting: FxHashMap<(TypeId, TypeId), bool>,
    /// How deep comparisons of types are, and how many more the present one may lead to.
    comparing: (usize, usize),
    context: Context,
    /// The bodies of functions wait until the variables around them have their types.
    deferred: Vec<(NodeId, Context)>,
    found: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Context {
    class: Option<NodeId>,
    /// What the function returns, and the annotation that says so.
    result: (TypeId, Option<NodeId>),
    is_nested: bool,
}

pub(crate) fn check(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
    doubt: &Doubt<'_>,
    is_strict: bool,
) -> Vec<Diagnostic> {
    let mut checker = Checker {
        ast,
        environment,
        resolution,
        doubt,
        is_strict,
        floats_only: ast.has(Setting::FloatsOnly),
        types: Types::new(),
        variables: vec![None; resolution.variables.len()],
        narrowed: Vec::new(),
        known: FxHashMap::default(),
        signatures: annotations::signatures(ast),
        members: FxHashMap::default(),
        fitting: FxHashMap::default(),
        comparing: (0, 0),
        context: Context { class: None, result: (ANY, None), is_nested: false },
        deferred: Vec::new(),
        found: Vec::new(),
    };
    for (&variable, (_, text)) in resolution.parameters.iter().zip(environment.parameters()) {
        checker.variables[variable] = Some(checker.read(text));
    }
    checker.statements(ast.body());
    while let Some((node, context)) = checker.deferred.pop() {
        checker.context = Context { is_nested: true, ..context };
        checker.inside(node);
    }
    checker.found
}

impl Checker<'_> {
    /// A type that the host has written.
    fn read(&mut self, text: &str) -> TypeId {
        let (read, floats_only) = (self.types.read(text).unwrap_or(ANY), self.floats_only);
        self.types.substitute(read, floats_only.then_some((table::INT, table::FLOAT)).as_slice())
    }

    fn show(&self, id: TypeId) -> String {
        self.types.show(self.ast, id)
    }

    /// The same, but a literal is called by its type.
    fn show_base(&self, id: TypeId) -> String {
        self.show(self.types.base(id))
    }

    fn error(&mut self, node: NodeId, message: String) -> TypeId {
        self.report(node, Diagnostic::error(self.ast.span(node), message));
        ANY
    }

    /// Something that is an error only if the check is strict.
    fn misfit(&self, node: NodeId, message: String) -> Diagnostic {
        (if self.is_strict { Diagnostic::error } else { Diagnostic::warning })(
            self.ast.span(node),
            message,
        )
    }

    fn report(&mut self, node: NodeId, diagnostic: Diagnostic) {
        if !self.doubt.touches(self.ast.span(node)) {
            self.found.push(diagnostic);
        }
    }

    /// Reports a value that does not fit where it goes. `reason` is the annotation that says so.
    fn expect(
        &mut self,
        value: NodeId,
        found: TypeId,
        (wanted, reason): (TypeId, Option<NodeId>),
        what: impl FnOnce() -> String,
    ) {
        if self.fits(found, wanted) {
            return;
        }
        let wants_literal =
            self.types.members(wanted).into_iter().any(|it| self.types.base(it) != it);
        let shown = if wants_literal || found == NULL {
            found
        } else {
            self.types.rewrite(found, &|types, it| Some(types.base(it)).filter(|&base| base != it))
        };
        let message =
            format!("{} must be {}, but this is {}", what(), self.show(wanted), self.show(shown));
        // A strict check leaves this a warning, so that code can be typed step by step.
        let without_null =
            self.types.members(found).into_iter().all(|it| it == NULL || self.fits(it, wanted));
        let diagnostic = if without_null {
            Diagnostic::warning(self.ast.span(value), message)
        } else {
            self.misfit(value, message)
        };
        let diagnostic = reason
            .into_iter()
            .fold(diagnostic, |it, reason| it.with_label(self.ast.span(reason), "because of this"));
        self.report(value, diagnostic);
    }
}
