//! What is known of every node, as plain data for check scripts.

use std::sync::Arc;

use langyard_ast::{Kind, NodeId};
use rustc_hash::FxHashMap;

use super::{Category, Survey};
use crate::resolve::ScopeId;
use crate::types::table::TypeId;

/// The nodes in it are those of the same file.
#[derive(Clone)]
pub struct Facts {
    /// For a `Name`, the node that declares it.
    pub declaration: Option<NodeId>,
    /// For a `Name`, what it stands for.
    pub category: Option<Category>,
    /// The node that opens the scope of a name's variable, or else the scope around the node.
    pub scope: Option<NodeId>,
    pub type_name: Arc<str>,
}

impl Survey<'_> {
    /// By node.
    pub fn facts(&mut self) -> Vec<Facts> {
        let (ast, resolution) = (self.ast(), self.checker.resolution);
        let mut openers: FxHashMap<ScopeId, NodeId> = FxHashMap::default();
        let mut around = vec![None; ast.node_count()];
        for node in ast.subtree(ast.root()).rev() {
            let own = resolution.scope_of(node);
            openers.extend(own.map(|scope| (scope, node)));
            let inner = own.map(|_| node).or(around[node.index()]);
            ast.children(node).for_each(|child| around[child.index()] = inner);
        }
        let mut type_names: FxHashMap<TypeId, Arc<str>> = FxHashMap::default();
        let facts = |node: NodeId| {
            // Finding what a `Signature` describes takes a search of its scope.
            let has_meaning = ast.kind(self.parent(node)) != Kind::Signature;
            let meaning = has_meaning.then(|| self.meaning(node)).flatten();
            let place = meaning.and_then(|it| it.declared).filter(|it| std::ptr::eq(it.ast, ast));
            let variable = resolution.variable_of(node).filter(|_| ast.kind(node) == Kind::Name);
            let value = meaning.map_or(self.noted(node), |it| it.value);
            let type_name = type_names.entry(value).or_insert_with(|| {
                let plain = self.checker.types.without_literals(value);
                self.checker.show(plain).into()
            });
            Facts {
                declaration: place.map(|it| it.declaration),
                category: meaning.map(|it| it.category),
                scope: match variable {
                    Some(id) => openers.get(&resolution.variables[id].scope).copied(),
                    None => around[node.index()],
                },
                type_name: type_name.clone(),
            }
        };
        ast.subtree(ast.root()).map(facts).collect()
    }
}
