//! The other files of a program, as far as those who import them need to know.

use std::sync::OnceLock;

use indexmap::IndexMap;
use langyard_ast::{Ast, NodeId};
use rustc_hash::FxHashMap;

use crate::resolve::{Resolution, resolve};
use crate::{Environment, types};

/// A file that others import. What is found out about it is shared between their checks.
pub struct Module {
    pub ast: Ast,
    /// Each name with its declaration.
    pub(crate) exports: IndexMap<String, NodeId>,
    resolved: OnceLock<Resolved>,
    /// Set once it is known that its imports lead into no cycle.
    pub(crate) is_acyclic: OnceLock<()>,
}

pub(crate) struct Resolved {
    pub resolution: Resolution,
    /// The annotation that a `Signature` gives to a declaration.
    pub signatures: FxHashMap<NodeId, NodeId>,
}

/// What the path of an import leads to.
pub enum Imported<'a> {
    /// The name and the type of each export of a built-in module.
    Library(Vec<(&'a str, &'a str)>),
    Module(&'a Module),
    /// A file that cannot be read, and why.
    Unreadable(String),
    Missing,
}

impl Module {
    pub fn new(ast: Ast) -> Self {
        let named = |declaration| {
            Some((ast.text(ast.name_symbol(ast.name_of(declaration)?)?).to_owned(), declaration))
        };
        Self {
            exports: ast.exports().filter_map(named).collect(),
            ast,
            resolved: OnceLock::new(),
            is_acyclic: OnceLock::new(),
        }
    }

    pub(crate) fn resolved(&self, environment: &dyn Environment) -> &Resolved {
        self.resolved.get_or_init(|| Resolved::new(&self.ast, environment))
    }
}

impl Resolved {
    pub fn new(ast: &Ast, environment: &dyn Environment) -> Self {
        Self { resolution: resolve(ast, environment), signatures: types::signatures(ast) }
    }
}

impl<'a> Imported<'a> {
    /// The names of the exports, as far as they are known.
    pub fn names(&self) -> Vec<&'a str> {
        match self {
            Self::Library(exports) => exports.iter().map(|&(name, _)| name).collect(),
            Self::Module(module) => module.exports.keys().map(String::as_str).collect(),
            Self::Unreadable(_) | Self::Missing => Vec::new(),
        }
    }

    pub fn is_fully_known(&self) -> bool {
        match self {
            Self::Library(_) => true,
            Self::Module(module) => module.ast.damage().is_empty(),
            Self::Unreadable(_) | Self::Missing => false,
        }
    }

    /// Whether it is sure to have no such export.
    pub fn lacks(&self, name: &str) -> bool {
        match self {
            Self::Module(module) if module.exports.contains_key(name) => false,
            _ => self.is_fully_known() && !self.names().contains(&name),
        }
    }
}
