//! The gradual type checker. What it cannot know is `Any`, which fits everything.

mod annotations;
mod calls;
mod coverage;
mod expressions;
mod fit;
pub mod form;
mod imports;
mod lists;
mod members;
mod narrowing;
mod notation;
mod operators;
mod patterns;
mod statements;
pub mod survey;
mod table;

use langyard_ast::{Ast, Kind, NodeId, Setting, Symbol, View};
use langyard_syntax::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Resolved;
use crate::resolve::{Resolution, VariableId};
use crate::{Checks, Doubt, Environment};
pub(crate) use annotations::signatures;
pub use notation::{builtin_names, check_notation, conversion, usual_name};
use table::{ANY, Declared, NULL, TypeId, Types};

struct Checker<'a> {
    /// The file that is being looked at, with its parts.
    file: u32,
    ast: &'a Ast,
    resolution: &'a Resolution,
    doubt: &'a Doubt<'a>,
    files: imports::Files<'a>,
    environment: &'a dyn Environment,
    checks: Checks,
    floats_only: bool,
    types: Types,
    /// By file and variable, as far as the walk has come.
    variables: FxHashMap<(u32, VariableId), TypeId>,
    /// What tests have shown of variables that never change and of their members, innermost last.
    narrowed: Vec<(narrowing::Path, TypeId)>,
    /// The same where each lambda stands whose body waits.
    narrowed_at: FxHashMap<NodeId, Vec<(narrowing::Path, TypeId)>>,
    /// The types of annotations and of functions. One that is being found is `Any`.
    known: FxHashMap<Declared, TypeId>,
    /// The types that the host has written.
    written: FxHashMap<&'a str, TypeId>,
    /// Those of built-in members, for each type of element.
    built_in_members: FxHashMap<(TypeId, TypeId), TypeId>,
    /// The members of each class, structure, interface or enum that has been asked for one.
    members: FxHashMap<Declared, FxHashMap<Symbol, NodeId>>,
    /// Whether one type fits another. A pair that is being compared is taken to.
    fitting: FxHashMap<(TypeId, TypeId), bool>,
    /// How deep comparisons of types are, and how many more the present one may lead to.
    comparing: (usize, usize),
    /// The names that the file gives to a record or an object anywhere.
    given_keys: FxHashSet<&'a str>,
    /// Those of them that it assigns to.
    assigned_keys: FxHashSet<&'a str>,
    /// Whether it assigns to any element.
    assigns_elements: bool,
    /// The switches that have a case for each variant of an enum.
    exhaustive: FxHashSet<NodeId>,
    /// The type of the record of each module that has been imported whole.
    module_records: FxHashMap<(u32, Symbol), TypeId>,
    context: Context,
    /// The bodies of functions wait until the variables around them have their types.
    deferred: Vec<(NodeId, Context)>,
    found: Vec<Diagnostic>,
    /// Kept only for a survey.
    notes: Option<survey::Notes>,
}

#[derive(Clone, Copy)]
struct Context {
    class: Option<Declared>,
    /// What the function returns, and the annotation that says so.
    result: (TypeId, Option<NodeId>),
    is_nested: bool,
}

impl Context {
    const TOP: Self = Self { class: None, result: (ANY, None), is_nested: false };
}

pub(crate) fn check(
    ast: &Ast,
    environment: &dyn Environment,
    resolved: &Resolved,
    doubt: &Doubt<'_>,
    checks: Checks,
) -> Vec<Diagnostic> {
    let no_doubt = Doubt::default();
    let mut checker = Checker::new(ast, environment, resolved, [doubt, &no_doubt], checks);
    checker.run();
    checker.found
}

impl<'a> Checker<'a> {
    /// `doubts` are that of the file and that of those which it imports.
    fn new(
        ast: &'a Ast,
        environment: &'a dyn Environment,
        resolved: &'a Resolved,
        doubts: [&'a Doubt<'a>; 2],
        checks: Checks,
    ) -> Self {
        Self {
            file: 0,
            ast,
            resolution: &resolved.resolution,
            doubt: doubts[0],
            files: imports::Files::new(ast, resolved, doubts),
            environment,
            checks,
            floats_only: ast.has(Setting::FloatsOnly),
            types: Types::new(environment.extension_types()),
            variables: FxHashMap::default(),
            narrowed: Vec::new(),
            narrowed_at: FxHashMap::default(),
            known: FxHashMap::default(),
            written: FxHashMap::default(),
            built_in_members: FxHashMap::default(),
            members: FxHashMap::default(),
            fitting: FxHashMap::default(),
            comparing: (0, 0),
            given_keys: members::given_keys(ast, [Kind::Entry, Kind::Assign]),
            assigned_keys: members::given_keys(ast, [Kind::Assign]),
            assigns_elements: ast
                .all([Kind::Assign])
                .filter_map(|it| ast.children(it).next())
                .any(|it| ast.kind(it) == Kind::Index),
            exhaustive: FxHashSet::default(),
            module_records: FxHashMap::default(),
            context: Context::TOP,
            deferred: Vec::new(),
            found: Vec::new(),
            notes: None,
        }
    }

    fn run(&mut self) {
        for (&variable, (_, text)) in
            self.resolution.parameters.iter().zip(self.environment.parameters())
        {
            let stated = self.read(text);
            self.variables.insert((0, variable), stated);
        }
        self.ast.prelude_imports().for_each(|node| self.import(node));
        self.statements(self.ast.body());
        while let Some((node, context)) = self.deferred.pop() {
            self.context = Context { is_nested: true, ..context };
            self.narrowed = self.narrowed_at.remove(&node).unwrap_or_default();
            self.inside(node);
        }
    }

    /// A type that the host has written.
    fn read(&mut self, text: &'a str) -> TypeId {
        if let Some(&known) = self.written.get(text) {
            return known;
        }
        let (read, floats_only) = (self.types.read(text).unwrap_or(ANY), self.floats_only);
        let number = if self.ast.has_decimal_input() { table::DECIMAL } else { table::FLOAT };
        let read = self.types.rewrite(read, &|types, part| match part {
            table::NUMBER => Some(number),
            _ => (floats_only && types.base(part) == table::INT).then_some(table::FLOAT),
        });
        *self.written.entry(text).or_insert(read)
    }

    fn show(&self, id: TypeId) -> String {
        self.types.show(&|declared| self.name_of(declared), id)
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
        (if self.checks.strict { Diagnostic::error } else { Diagnostic::warning })(
            self.ast.span(node),
            message,
        )
    }

    /// Something that a run may never meet. Facts are exact enough to make it an error.
    fn suspicion(&self, node: NodeId, message: String) -> Diagnostic {
        let is_error = self.checks.strict && self.environment.has_facts();
        (if is_error { Diagnostic::error } else { Diagnostic::warning })(
            self.ast.span(node),
            message,
        )
    }

    /// The node as it is written, in quotes, unless that is long.
    fn quote(&self, node: NodeId) -> Option<String> {
        const LONGEST: usize = 60;
        let text = self.ast.source().text.get(self.ast.span(node).range())?;
        let is_balanced = text.matches('(').count() == text.matches(')').count();
        let is_fit =
            (1..=LONGEST).contains(&text.len()) && is_balanced && !text.contains(['\n', '\r']);
        is_fit.then(|| format!("`{text}`"))
    }

    fn closest<'name>(
        &self,
        name: &str,
        known: impl Iterator<Item = &'name str>,
    ) -> Option<&'name str> {
        (self.found.len() < crate::MAX_SUGGESTIONS)
            .then(|| langyard_syntax::closest(name, known))?
    }

    fn report(&mut self, node: NodeId, diagnostic: Diagnostic) {
        if self.file == 0 && !self.doubt.touches(self.ast.span(node)) {
            self.found.push(diagnostic);
        }
    }

    /// After a value that does not fit has gone into a variable or its elements, a type that was
    /// only inferred is no longer known.
    fn loosen(&mut self, mut place: NodeId) {
        while let View::Member { object, .. } | View::Index { object, .. } = self.ast.view(place) {
            place = object;
        }
        let is_inferred = |&variable: &VariableId| {
            let declaration = self.resolution.variables[variable].declaration;
            matches!(self.ast.kind(declaration), Kind::Variable | Kind::Constant)
                && self.annotation_of(declaration).is_none()
        };
        if let Some(variable) =
            self.resolution.variable_of(place).filter(is_inferred).filter(|_| !self.checks.strict)
        {
            self.variables.insert((self.file, variable), ANY);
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
        let shown = if wants_literal { found } else { self.types.without_literals(found) };
        let message =
            format!("{} must be {}, but this is {}", what(), self.show(wanted), self.show(shown));
        // A strict check leaves this a warning, so that code can be typed step by step.
        let without_null =
            self.types.members(found).into_iter().all(|it| it == NULL || self.fits(it, wanted));
        if without_null && !self.checks.null_safety {
            return;
        }
        let diagnostic =
            if without_null { self.suspicion(value, message) } else { self.misfit(value, message) };
        let diagnostic = reason
            .into_iter()
            .fold(diagnostic, |it, reason| it.with_label(self.ast.span(reason), "because of this"));
        self.report(value, diagnostic);
    }
}
