//! What the resolver and the checker know about each name of a program, for editors.
//!
//! A survey runs the checker with no doubt about damaged statements: while one is being typed, a
//! guess is worth more than silence.

mod facts;
mod meanings;
mod offers;
mod signatures;

use std::collections::HashMap;

use langyard_ast::{Ast, NodeId};

use super::Checker;
pub use super::members::members;
use super::table::{ANY, Declared, TypeId};
use crate::module::Resolved;
use crate::{Checks, Doubt, Environment};
pub use facts::Facts;
pub use offers::Offers;
pub use signatures::Callee;

/// By node: the type of an expression, or for the name of a member, that of its object.
pub(super) type Notes = Vec<TypeId>;

pub struct Survey<'a> {
    checker: Checker<'a>,
    /// By node. The root is its own.
    parents: Vec<NodeId>,
    /// What each namespace that was asked about declares.
    namespaces: HashMap<Declared, HashMap<&'a str, NodeId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Variable,
    Constant,
    Parameter,
    Function,
    Method,
    Field,
    Class,
    Interface,
    Structure,
    Enum,
    Variant,
    Type,
    TypeParameter,
    Module,
}

/// A declaration in some file.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub ast: &'a Ast,
    pub declaration: NodeId,
    /// The `Name` that it declares, or if there is none, the declaration again.
    pub name: NodeId,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub category: Category,
    /// Where it is declared. For a module, that is the root of its file.
    pub declared: Option<Place<'a>>,
    /// The declaration whose name it must share: an import's own name, a method that it overrides.
    pub named_after: Option<Place<'a>>,
    /// That of something built in.
    pub doc: &'a str,
    /// Whether it is a member of a value whose type is not known.
    pub is_guess: bool,
    value: TypeId,
}

pub fn survey<T>(
    ast: &Ast,
    environment: &dyn Environment,
    ask: impl FnOnce(&mut Survey<'_>) -> T,
) -> T {
    let (resolved, doubt) = (Resolved::new(ast, environment), Doubt::default());
    let mut checker = Checker::new(ast, environment, &resolved, [&doubt; 2], Checks::USUAL);
    checker.notes = Some(vec![ANY; ast.node_count()]);
    checker.run();
    let mut parents = vec![ast.root(); ast.node_count()];
    for parent in ast.subtree(ast.root()) {
        ast.children(parent).for_each(|child| parents[child.index()] = parent);
    }
    ask(&mut Survey { checker, parents, namespaces: HashMap::new() })
}

impl<'a> Survey<'a> {
    pub fn ast(&self) -> &'a Ast {
        self.checker.ast
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.parents[node.index()]
    }

    /// The node and those around it, innermost first.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'_, 'a> {
        std::iter::successors(Some(node), |&it| Some(self.parent(it)).filter(|&next| next != it))
    }

    pub fn show_type(&self, meaning: &Meaning<'_>) -> String {
        self.checker.show(meaning.value)
    }

    fn noted(&self, node: NodeId) -> TypeId {
        self.checker.notes.as_ref().map_or(ANY, |notes| notes[node.index()])
    }

    fn place(&self, declared: Declared) -> Place<'a> {
        let ast = self.checker.ast_of(declared);
        let name = ast.name_of(declared.node).unwrap_or(declared.node);
        Place { ast, declaration: declared.node, name }
    }
}

impl Meaning<'_> {
    fn new(category: Category, value: TypeId) -> Self {
        Self { category, declared: None, named_after: None, doc: "", is_guess: false, value }
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn note(&mut self, node: NodeId, found: TypeId) {
        if let Some(notes) = &mut self.notes
            && self.file == 0
        {
            notes[node.index()] = found;
        }
    }
}
