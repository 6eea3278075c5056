//! A program as inspections see it: in terms that mean the same in every language.

use indexmap::IndexSet;
use langyard_ast::{Ast, Kind, NodeId, Setting, Sort, Symbol, View};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::resolve::{Resolution, resolve};
use crate::{Environment, flow, types};

/// What has fields and methods.
pub(super) const CLASSES: &[Kind] = &[Kind::Class, Kind::Object, Kind::Mixin];

pub struct Program<'a> {
    pub(super) ast: &'a Ast,
    pub(super) resolution: Resolution,
    /// The names that built-in members have too.
    built_in: FxHashSet<Symbol>,
    /// By node.
    contexts: Vec<Context>,
    is_implied: Vec<bool>,
    /// By name, the definitions that are reached through an object: those in classes and namespaces.
    /// Facts and rules count too.
    members: FxHashMap<Symbol, Vec<NodeId>>,
    /// The functions and lambdas with a `Return` of a value.
    returning: FxHashSet<NodeId>,
    /// By scope and name, the type that a `Signature` states.
    signatures: FxHashMap<(Option<NodeId>, Symbol), NodeId>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    /// Modifiers are passed over.
    parent: Option<NodeId>,
    /// The innermost `Function` or `Lambda` around it.
    function: Option<NodeId>,
    /// Whether it is a `Name` that declares something, or a key.
    declares: bool,
}

/// A `Function`, a `Lambda`, or a variable that starts as one.
#[derive(Clone, Copy)]
pub(super) struct Computation<'a> {
    pub node: NodeId,
    pub parameters: &'a [NodeId],
    pub body: NodeId,
    pub result: Option<NodeId>,
}

impl<'a> Program<'a> {
    pub fn new(ast: &'a Ast, environment: &dyn Environment) -> Self {
        let is_built_in = |name: &&str| {
            ["Array", "String", "Record"]
                .iter()
                .any(|owner| environment.member_type(owner, name).is_some())
        };
        let mut program = Self {
            built_in: ast.texts().filter(is_built_in).filter_map(|name| ast.symbol(name)).collect(),
            ast,
            resolution: resolve(ast, environment),
            contexts: vec![Context::default(); ast.node_count()],
            is_implied: super::written::implied(ast),
            members: FxHashMap::default(),
            returning: FxHashSet::default(),
            signatures: FxHashMap::default(),
        };
        ast.subtree(ast.root()).rev().for_each(|node| program.note(node));
        program
    }

    /// The definitions of a binding, in order. `Class.method` names one in a class or a namespace.
    pub fn definitions(&self, binding: &str) -> Vec<NodeId> {
        let (owner, name) =
            binding.rsplit_once('.').map_or((None, binding), |(owner, name)| (Some(owner), name));
        let is_meant = |&node: &NodeId| {
            self.name(node) == Some(name)
                && (owner.is_none() || self.parent(node).and_then(|it| self.name(it)) == owner)
        };
        let named: Vec<NodeId> = self.ast.subtree(self.ast.root()).filter(is_meant).collect();
        // A variable is meant only if there is nothing else.
        let has_definition = named.iter().any(|&node| self.is_definition(node));
        named
            .into_iter()
            .filter(
                |&node| {
                    if has_definition { self.is_definition(node) } else { self.is_storage(node) }
                },
            )
            .map(|node| self.unpacking_of(node).unwrap_or(node))
            .collect()
    }

    /// The nodes of `roots`, and if `is_transitive` then those of all that they reach. Each comes once,
    /// unless the text has no such thing.
    pub fn nodes(&self, roots: &[NodeId], is_transitive: bool) -> Vec<NodeId> {
        let mut due: IndexSet<NodeId, rustc_hash::FxBuildHasher> = roots.iter().copied().collect();
        let (mut nodes, mut is_seen) = (Vec::new(), vec![false; self.ast.node_count()]);
        let (mut next, mut sent) = (0, FxHashSet::default());
        while let Some(&root) = due.get_index(next) {
            let first = nodes.len();
            nodes.extend(
                self.ast
                    .subtree(root)
                    .filter(|node| !std::mem::replace(&mut is_seen[node.index()], true)),
            );
            nodes[first..]
                .sort_by_key(|&node| (self.ast.span(node).start, std::cmp::Reverse(node)));
            for &node in nodes[first..].iter().filter(|_| is_transitive) {
                due.extend(self.meaning(node));
                let message = self.message(node).filter(|&name| sent.insert(name));
                due.extend(message.and_then(|name| self.members.get(&name)).into_iter().flatten());
            }
            next += 1;
        }
        nodes.retain(|node| !self.is_implied[node.index()]);
        nodes
    }

    fn note(&mut self, node: NodeId) {
        let (ast, own) = (self.ast, self.contexts[node.index()]);
        let (parent, function) = match ast.view(node) {
            View::Modified { .. } => (own.parent, own.function),
            View::Function { .. } | View::Lambda { .. } | View::Rule { .. } => {
                (Some(node), Some(node))
            }
            _ => (Some(node), own.function),
        };
        let declared = match ast.view(node) {
            View::Member { .. } | View::Super { .. } | View::NamedType { .. } => None,
            View::Goal { .. } | View::ConstructorPattern { .. } => None,
            View::Entry { key, .. } => Some(key),
            _ => ast.name_of(node),
        };
        for child in ast.children(node) {
            let declares = Some(child) == declared
                || matches!(ast.kind(node), Kind::Enum | Kind::Builtins)
                || matches!(ast.view(node), View::ForEach { index, .. } if index == Some(child));
            self.contexts[child.index()] = Context { parent, function, declares };
        }
        let name = declared.and_then(|name| ast.name_symbol(name));
        match (ast.view(node), name) {
            (View::Return { value: Some(_) }, _) => self.returning.extend(own.function),
            (View::Signature { annotation, .. }, Some(name)) => {
                _ = self.signatures.insert((own.parent, name), annotation)
            }
            (_, Some(name)) if self.is_definition(node) && self.is_found_by_name(node) => {
                self.members.entry(name).or_default().push(node);
            }
            _ => {}
        }
    }

    pub(super) fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.contexts[node.index()].parent
    }

    pub(super) fn function_around(&self, node: NodeId) -> Option<NodeId> {
        self.contexts[node.index()].function
    }

    pub(super) fn is_in(&self, node: NodeId, parents: &[Kind]) -> bool {
        self.parent(node).is_some_and(|parent| parents.contains(&self.ast.kind(parent)))
    }

    /// Whether a use of its name may mean it, wherever that stands.
    pub(super) fn is_found_by_name(&self, node: NodeId) -> bool {
        self.is_in(node, CLASSES) || self.is_in(node, &[Kind::Namespace]) || self.is_clause(node)
    }

    pub(super) fn is_clause(&self, node: NodeId) -> bool {
        matches!(self.ast.kind(node), Kind::Fact | Kind::Rule)
    }

    pub(super) fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        (self.ast.first_inside(outer)..outer).contains(&inner)
    }

    /// The text of a `Name`, or of the one in the slot `name`.
    pub(super) fn name(&self, node: NodeId) -> Option<&'a str> {
        let ast = self.ast;
        ast.name_symbol(ast.name_of(node).unwrap_or(node)).map(|symbol| ast.text(symbol))
    }

    /// Whether the node is a `Name` that declares something, or a key.
    pub(super) fn declares(&self, node: NodeId) -> bool {
        self.contexts[node.index()].declares && self.ast.kind(node) == Kind::Name
    }

    pub(super) fn is_mention(&self, node: NodeId) -> bool {
        self.ast.kind(node) == Kind::Name && !self.declares(node)
    }

    pub(super) fn is_definition(&self, node: NodeId) -> bool {
        use Kind::{
            Alias, Class, Data, Enum, Interface, Mixin, Namespace, Object, Signature, Structure,
        };
        self.computation(node).is_some()
            || matches!(
                self.ast.kind(node),
                Class
                    | Object
                    | Mixin
                    | Interface
                    | Structure
                    | Data
                    | Enum
                    | Alias
                    | Namespace
                    | Signature
            )
    }

    /// Whether the node declares a variable, a constant or a field.
    pub(super) fn is_storage(&self, node: NodeId) -> bool {
        matches!(self.ast.kind(node), Kind::Variable | Kind::Constant)
            || self.unpacking_of(node).is_some()
    }

    /// The `Unpack` in which the node is a pattern that binds a name.
    fn unpacking_of(&self, node: NodeId) -> Option<NodeId> {
        self.ast.bound_name(node)?;
        let mut around = std::iter::successors(Some(node), |&it| self.parent(it));
        let is_part = |kind| Sort::Pattern.admits(kind) || kind == Kind::EntryPattern;
        around
            .find(|&it| !is_part(self.ast.kind(it)))
            .filter(|&it| self.ast.kind(it) == Kind::Unpack)
    }

    /// The same, but not a field.
    pub(super) fn is_variable(&self, node: NodeId) -> bool {
        self.is_storage(node) && !self.is_in(node, CLASSES)
    }

    pub(super) fn is_method(&self, node: NodeId) -> bool {
        self.ast.kind(node) == Kind::Function && self.is_in(node, CLASSES)
    }

    pub(super) fn value_of(&self, node: NodeId) -> Option<NodeId> {
        match self.ast.view(node) {
            View::Variable { value, .. } | View::Constant { value, .. } => value,
            _ => None,
        }
    }

    /// A function with a name.
    pub(super) fn computation(&self, node: NodeId) -> Option<Computation<'a>> {
        let value = self.value_of(node);
        if let Some(body) = value.filter(|&it| self.is_point_free(node, it)) {
            return Some(Computation { node, parameters: &[], body, result: None });
        }
        let lambda = value.filter(|&value| self.ast.kind(value) == Kind::Lambda);
        self.callable(lambda.unwrap_or(node)).filter(|_| self.ast.kind(node) != Kind::Lambda)
    }

    /// Whether a variable is a function without parameters of its own, as in `f = g . h`.
    fn is_point_free(&self, variable: NodeId, value: NodeId) -> bool {
        let is_stated =
            self.signature_of(variable).is_some_and(|it| self.ast.kind(it) == Kind::FunctionType);
        match self.ast.kind(value) {
            Kind::Compose | Kind::Partial => true,
            Kind::Call | Kind::Name => is_stated && self.ast.has(Setting::Curried),
            _ => false,
        }
    }

    pub(super) fn callable(&self, node: NodeId) -> Option<Computation<'a>> {
        match self.ast.view(node) {
            View::Function { parameters, body, result, .. }
            | View::Lambda { parameters, body, result } => {
                Some(Computation { node, parameters, body: self.ast.plain_body(body).0, result })
            }
            View::Fact { terms, .. } | View::Rule { terms, .. } => {
                Some(Computation { node, parameters: terms, body: node, result: None })
            }
            _ => None,
        }
    }

    /// Whether a computation that is no method gives a value.
    pub(super) fn gives_value(&self, node: NodeId) -> Option<bool> {
        let it =
            self.computation(node).filter(|_| !self.is_method(node) && !self.is_clause(node))?;
        Some(match it.result {
            Some(result) => self.name(result).map(types::usual_name) != Some("Void"),
            None => {
                self.returning.contains(&it.node)
                    || flow::final_expression(self.ast, it.body, None).is_some()
            }
        })
    }

    /// The type that a `Signature` beside a declaration gives it.
    pub(super) fn signature_of(&self, node: NodeId) -> Option<NodeId> {
        let name = self.ast.name_symbol(self.ast.name_of(node)?)?;
        self.signatures.get(&(self.parent(node), name)).copied()
    }

    /// The definition that a name means.
    pub(super) fn meaning(&self, node: NodeId) -> Option<NodeId> {
        let is_plain = self.is_mention(node) && !self.is_in(node, &[Kind::Super]);
        let variable = self.resolution.variable_of(node).filter(|_| is_plain)?;
        let declaration = self.resolution.variables[variable].declaration;
        // In a functional language, a constant is a definition like any other.
        let is_equation =
            self.ast.has(Setting::Curried) && self.ast.kind(declaration) == Kind::Constant;
        Some(declaration)
            .filter(|&it| is_equation || self.is_definition(it))
            .or_else(|| self.unpacking_of(declaration))
    }

    /// The name of the member that the node reads, or of the predicate that it uses.
    pub(super) fn message(&self, node: NodeId) -> Option<Symbol> {
        match self.ast.view(node) {
            View::Member { name, .. } | View::Super { name } | View::Goal { name, .. } => {
                self.ast.name_symbol(name)
            }
            _ => None,
        }
    }

    /// Whether it is like `me.items.push` in a method `push`, which is most likely not that method.
    pub(super) fn is_built_in_namesake(&self, node: NodeId) -> bool {
        matches!(self.ast.view(node), View::Member { object, .. } if self.ast.kind(object) != Kind::This)
            && self.message(node).is_some_and(|name| self.built_in.contains(&name))
            && self.function_around(node).is_some_and(|method| self.name(method) == self.name(node))
    }

    pub(super) fn members_named(&self, name: Symbol) -> &[NodeId] {
        self.members.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn callee(&self, node: NodeId) -> Option<NodeId> {
        match self.ast.view(node) {
            View::Call { callee, .. } => Some(callee),
            View::Goal { .. } => Some(node),
            _ => None,
        }
    }

    /// Whether the node calls a function of one of these names that the program does not declare.
    pub(super) fn calls_builtin(&self, node: NodeId, names: &[&str]) -> bool {
        self.callee(node).is_some_and(|it| {
            names.contains(&self.ast.name(it)) && self.resolution.variable_of(it).is_none()
        })
    }

    /// The class or the structure of which the node makes an instance.
    pub(super) fn instantiated(&self, node: NodeId) -> Option<NodeId> {
        let callee = self.callee(node)?;
        let members = self.message(callee).map_or(&[][..], |name| self.members_named(name));
        let mut meant = self.meaning(callee).into_iter().chain(members.first().copied());
        meant.find(|&it| matches!(self.ast.kind(it), Kind::Class | Kind::Structure))
    }

    /// The statements of a body or a branch, which may be a single one.
    pub(super) fn statements<'b>(&self, node: &'b NodeId) -> &'b [NodeId]
    where
        'a: 'b,
    {
        match self.ast.view(*node) {
            View::Program { body, .. }
            | View::Block { body }
            | View::Sequence { body }
            | View::Namespace { body, .. } => body,
            View::Nil => &[],
            _ => std::slice::from_ref(node),
        }
    }

    /// The methods of a class or an interface.
    pub(super) fn methods(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let members = match self.ast.view(node) {
            View::Class { members, .. }
            | View::Object { members, .. }
            | View::Mixin { members, .. }
            | View::Interface { members, .. } => members,
            _ => &[],
        };
        members.iter().map(|&member| self.ast.unmodified(member).0).filter(|&member| {
            match self.ast.view(member) {
                View::Signature { annotation, .. } => {
                    self.ast.kind(annotation) == Kind::FunctionType
                }
                _ => self.ast.kind(member) == Kind::Function,
            }
        })
    }
}
