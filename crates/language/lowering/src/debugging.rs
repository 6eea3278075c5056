//! For a host with a debugger: each statement tells it where the run is, and what it can see.
//!
//! Without one, none of this is in the program.

use langyard_analysis::Environment;
use langyard_analysis::resolve::{Resolution, Role, ScopeId, TOP_SCOPE};
use langyard_ast::{Ast, Kind, NodeId, View};
use langyard_core::{Constant, Expr, ExprId, Hook, Primitive, Storage, VariableId};
use langyard_syntax::LineIndex;

use crate::closures::Made;
use crate::{Lowering, Purpose};

/// Each statement names its local variables, so only the innermost of very many are shown.
const MAX_LOCALS: usize = 100;

pub struct Debugging {
    /// The index of the host's function.
    function: usize,
    lines: LineIndex,
    /// By node, the scope around it if it is a statement.
    statements: Vec<Option<ScopeId>>,
    /// It holds the function that gives the file's variables.
    globals: Option<VariableId>,
}

/// The nodes at which a debugger can stop, each with the node around it.
pub fn statements(ast: &Ast) -> impl Iterator<Item = (NodeId, NodeId)> {
    ast.subtree(ast.root()).flat_map(move |parent| {
        let places = places_of_statements(ast, parent).into_iter();
        places.filter(move |&it| runs(ast, it, parent)).map(move |it| (it, parent))
    })
}

fn places_of_statements(ast: &Ast, node: NodeId) -> Vec<NodeId> {
    if let View::Program { body, .. }
    | View::Block { body }
    | View::Sequence { body }
    | View::Namespace { body, .. } = ast.view(node)
    {
        return body.to_vec();
    }
    if let View::Function { body, .. }
    | View::Lambda { body, .. }
    | View::Async { body }
    | View::While { body, .. }
    | View::DoWhile { body, .. }
    | View::For { body, .. }
    | View::ForEach { body, .. }
    | View::Repeat { body, .. }
    | View::With { body, .. }
    | View::Case { body, .. }
    | View::Catch { body, .. }
    | View::Arm { body, .. }
    | View::Equation { body, .. }
    | View::Guard { body, .. }
    | View::Comprehension { value: body, .. } = ast.view(node)
    {
        return vec![body];
    }
    let skipped = usize::from(ast.kind(node) == Kind::If);
    let has_any = matches!(ast.kind(node), Kind::If | Kind::Let | Kind::Try);
    ast.children(node).filter(|_| has_any).skip(skipped).collect()
}

/// Whether a node in the place of a statement is one of the text, and does something.
#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "a new kind of node is a statement until it says otherwise"
)]
fn runs(ast: &Ast, node: NodeId, parent: NodeId) -> bool {
    use Kind::*;
    let is_written = |it| !ast.is_nested(it) || matches!(ast.kind(it), Block | Sequence);
    match ast.kind(ast.unmodified(node).0) {
        Function | Data | Signature | Interface | Alias | Meta | Config | Nil | Catch | Guards
        | Let | Async => false,
        // An empty body must let an endless loop be paused.
        Block | Sequence if ast.children(node).next().is_none() => {
            !matches!(ast.kind(parent), If | Try | Catch)
        }
        Block | Sequence => !ast.is_nested(node) && !ast.children(node).all(is_written),
        kind => {
            !ast.is_nested(node)
                || kind != Match && matches!(ast.kind(parent), Function | Lambda | Program)
        }
    }
}

impl Debugging {
    /// A prelude is part of the language, and so has no statements to stop at.
    pub fn of(
        (ast, resolution): (&Ast, &Resolution),
        environment: &dyn Environment,
        purpose: Purpose<'_>,
    ) -> Option<Self> {
        let function = environment.debugger()?;
        let (mut inside, mut found) =
            (vec![TOP_SCOPE; ast.node_count()], vec![None; ast.node_count()]);
        for node in ast.subtree(ast.root()).rev() {
            let mut scope = resolution.scope_of(node).unwrap_or(inside[node.index()]);
            ast.children(node).for_each(|child| inside[child.index()] = scope);
            if let View::Comprehension { value, clauses } = ast.view(node) {
                let generators = clauses.iter().filter(|&&it| ast.kind(it) == Kind::Generator);
                scope = generators
                    .filter_map(|&it| resolution.scope_of(it))
                    .next_back()
                    .unwrap_or(scope);
                inside[value.index()] = scope;
            }
        }
        for (node, _) in statements(ast).filter(|_| !matches!(purpose, Purpose::Prelude)) {
            found[node.index()] = Some(inside[node.index()]);
        }
        Some(Self {
            function,
            lines: LineIndex::new(&ast.source().text),
            statements: found,
            globals: None,
        })
    }
}

impl Lowering<'_> {
    fn hook(&mut self, hook: Hook, arguments: &[ExprId]) -> Option<ExprId> {
        let callee = self.add(Expr::Global(self.debugging.as_ref()?.function));
        let arguments = [&[self.int(hook as i64)], arguments].concat().into();
        Some(self.add(Expr::Call { callee, arguments }))
    }

    /// What must run before all else in the file.
    pub fn start_debugging(&mut self) -> Option<ExprId> {
        self.debugging.as_ref()?;
        let (resolution, node) = (self.resolution, self.ast.root());
        let outermost = Vec::from_iter(
            resolution.scopes[..=TOP_SCOPE].iter().flat_map(|it| it.variables.clone()),
        );
        for &id in outermost.iter().filter(|_| self.session.is_none()) {
            (self.module.variables[id].storage, self.module.variables[id].is_captured) =
                (Storage::Global, true);
        }
        let made = Made { node, name: "", captures: &[], count: 0 };
        let function = self.made_function(made, |this, _| {
            let pairs = this.named_values(&outermost);
            this.primitive(node, Primitive::Array, &pairs)
        });
        let globals = self.hidden_variable(Storage::Global);
        self.debugging.as_mut()?.globals = Some(globals);
        Some(self.add(Expr::Set(globals, function)))
    }

    fn named_values(&mut self, variables: &[VariableId]) -> Vec<ExprId> {
        let (ast, unset, mut pairs) = (self.ast, self.constant(Constant::Unset), Vec::new());
        for &id in variables {
            let variable = &self.resolution.variables[id];
            let is_this =
                self.resolution.functions[self.resolution.scopes[variable.scope].function].this
                    == Some(id);
            let name = variable.name.map(|it| ast.text(it)).or(is_this.then_some("this"));
            let is_from_prelude = variable.scope < TOP_SCOPE && variable.role == Role::Import;
            let Some(name) = name.filter(|_| !is_from_prelude) else { continue };
            pairs.extend([self.string(name), self.get_or(id, unset)]);
        }
        pairs
    }

    /// The hook that goes before the node, if that is a statement.
    pub fn before_statement(&mut self, node: NodeId) -> Option<ExprId> {
        let (ast, resolution, debugging) = (self.ast, self.resolution, self.debugging.as_ref()?);
        let (scope, globals) = (debugging.statements[node.index()]?, debugging.globals?);
        let place = debugging.lines.position(&ast.source().text, ast.span(node).start);
        let function = resolution.functions.get(self.context.function)?;
        let scopes = std::iter::successors(Some(scope), |&it| resolution.scopes[it].parent);
        let own = scopes.take_while(|&it| {
            it > TOP_SCOPE && resolution.scopes[it].function == self.context.function
        });
        let locals = own
            .flat_map(|it| resolution.scopes[it].variables.iter().rev())
            .chain(&function.captures);
        let mut locals: Vec<VariableId> = locals.copied().take(MAX_LOCALS).collect();
        locals.reverse();
        let name = self.context.name.clone();
        let head = [
            self.string(&ast.source().name),
            self.string(&name),
            self.int(place.line as i64),
            self.int(place.column as i64),
            self.add(Expr::Get(globals)),
        ];
        let arguments = [&head[..], &self.named_values(&locals)].concat();
        self.hook(Hook::Statement, &arguments)
    }

    /// The body of a function or a file, which reports its start and the errors that leave it.
    pub fn watched(&mut self, body: ExprId, on_error: Hook) -> ExprId {
        let Some(enter) = self.hook(Hook::Enter, &[]) else { return body };
        let error = self.hidden_variable(Storage::Temporary);
        let caught = self.get(error);
        let onward = self.add(Expr::Primitive(Primitive::Rethrow, [caught].into()));
        let parts = Vec::from_iter(self.hook(on_error, &[caught]).into_iter().chain([onward]));
        let handler = self.sequence(parts);
        let parts = [enter, self.add(Expr::Try { body, error, handler })];
        self.sequence(parts)
    }
}
