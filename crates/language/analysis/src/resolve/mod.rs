//! The resolver: which variable each name means.
//!
//! A name is looked up when it is used, so a function may use a variable that is declared below
//! it, and gets an outer one of that name until then. Most uses are certain all the same. The rest
//! get a list of candidates, of which the first that has been declared by then is meant.

mod hiding;
mod imports;
mod patterns;
mod preludes;
mod report;
mod scopes;
mod walk;

use std::ops::Range;

use langyard_ast::{Ast, NodeId, Symbol};
use rustc_hash::FxHashMap;

use crate::Environment;
pub(crate) use report::report;

/// The names that `Is` takes for the built-in types.
pub const BUILTIN_CLASSES: [&str; 9] =
    ["Int", "Float", "String", "Bool", "Null", "Void", "Array", "Tuple", "Record"];

pub type VariableId = usize;
pub type ScopeId = usize;
pub type FunctionId = usize;

/// The scope of the program's statements. The host's parameters and the exports of preludes lie in
/// the one before.
pub const TOP_SCOPE: ScopeId = 1;

#[derive(Debug, Default)]
pub struct Resolution {
    pub variables: Vec<Variable>,
    pub scopes: Vec<Scope>,
    /// The program itself is the first.
    pub functions: Vec<Function>,
    /// One for each of the host's.
    pub parameters: Vec<VariableId>,
    /// By node.
    lookups: Vec<Option<(Range<u32>, Otherwise)>>,
    candidates: Vec<Candidate>,
    scope_of: FxHashMap<NodeId, ScopeId>,
    function_of: FxHashMap<NodeId, FunctionId>,
    /// The declaration that each name of a type means.
    type_of: FxHashMap<NodeId, NodeId>,
    /// What each `Import` without a name and each `Include` binds.
    bound_by: FxHashMap<NodeId, Vec<VariableId>>,
    /// The names that mean nothing, with their scopes.
    unknown: Vec<(NodeId, ScopeId)>,
    unbound_tags: Vec<(NodeId, ScopeId)>,
    unknown_types: Vec<(NodeId, ScopeId)>,
    /// The names of later declarations, each with that of the one before.
    duplicates: Vec<(NodeId, NodeId)>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Option<Symbol>,
    pub role: Role,
    /// The node that declares it last, and the `Name` in it, or else the node again.
    pub declaration: NodeId,
    pub place: NodeId,
    pub scope: ScopeId,
    pub is_redeclared: bool,
    pub is_assigned: bool,
    pub is_read: bool,
    pub is_exported: bool,
    pub is_private: bool,
    /// Whether a function other than its own uses it.
    pub is_captured: bool,
    /// Whether such a function is made before the variable has its value.
    pub is_captured_early: bool,
    /// Whether a use may come before it is declared.
    pub is_checked: bool,
    /// The times, on the resolver's clock, at which it is sure to have been declared.
    certain: Range<u32>,
    /// When it was first declared.
    since: u32,
    first_mention: Option<u32>,
    /// Under `TextOrder`, the variable of the same name that it hides.
    hides: Option<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    Constant,
    /// Declared by an assignment.
    Implicit,
    Function,
    /// Of a function or of the host, or what a loop, a `Catch` or a `With` binds.
    Parameter,
    Import,
    /// A class or another type, or a namespace.
    Definition,
    /// `This`, and the parent of a class.
    Hidden,
}

#[derive(Debug)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub function: FunctionId,
    pub variables: Vec<VariableId>,
    /// The functions that are bound on entry.
    pub hoisted: Vec<NodeId>,
    ended: u32,
}

#[derive(Debug, Default)]
pub struct Function {
    pub parent: Option<FunctionId>,
    /// The variables of other functions that it or a function inside it uses, less those of the
    /// outermost scopes.
    pub captures: Vec<VariableId>,
    pub this: Option<VariableId>,
    /// When it is made, and when it can first run, on the clock of its parent.
    made: u32,
    runs_from: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub variable: VariableId,
    pub is_constant: bool,
}

/// What a name means if none of its candidates has been declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Otherwise {
    /// The last one always has.
    Never,
    Global(u32),
    Undefined,
    /// The assignment declares this variable.
    Declares(u32),
}

/// Whether the tag of an `Element` is looked up as a variable.
pub fn is_component(tag: &str) -> bool {
    tag.starts_with(char::is_uppercase)
}

pub fn resolve(ast: &Ast, environment: &dyn Environment) -> Resolution {
    scopes::Resolver::new(ast, environment).run()
}

impl Resolution {
    /// What a `Name` or a `This` means. A `Super` is the object, and the name in it is the parent.
    pub fn lookup(&self, node: NodeId) -> (&[Candidate], Otherwise) {
        match &self.lookups[node.index()] {
            Some((range, otherwise)) => {
                (&self.candidates[range.start as usize..range.end as usize], *otherwise)
            }
            None => (&[], Otherwise::Undefined),
        }
    }

    /// The variable that a name declares, or most likely means.
    pub fn variable_of(&self, node: NodeId) -> Option<VariableId> {
        self.lookup(node).0.first().map(|candidate| candidate.variable)
    }

    /// Whether the node is a `Name` that means nothing.
    pub fn is_unknown(&self, node: NodeId) -> bool {
        self.lookups[node.index()].as_ref().is_some_and(|(candidates, otherwise)| {
            candidates.is_empty() && *otherwise == Otherwise::Undefined
        })
    }

    /// The scope that a node opens.
    pub fn scope_of(&self, node: NodeId) -> Option<ScopeId> {
        self.scope_of.get(&node).copied()
    }

    /// The function of a `Function`, a `Lambda`, or a field with a value to compute.
    pub fn function_of(&self, node: NodeId) -> Option<FunctionId> {
        self.function_of.get(&node).copied()
    }

    pub fn type_of(&self, name: NodeId) -> Option<NodeId> {
        self.type_of.get(&name).copied()
    }

    pub fn bound_by(&self, import: NodeId) -> &[VariableId] {
        self.bound_by.get(&import).map_or(&[], Vec::as_slice)
    }
}
