//! What a program declares, as an outline.

use std::collections::HashSet;

use langyard::{Span, internals};
use langyard_analysis::types::survey::members;
use langyard_ast::{Ast, Kind, NodeId, View};

use super::{Program, spelling};
use crate::{Category, Symbol};

/// Declarations that lie inside more than this many others are left out.
const MAX_LEVELS: usize = 30;

impl Program<'_> {
    pub fn symbols(&self) -> Vec<Symbol> {
        let ast = internals::inside(&self.ast);
        inside(ast, ast.root(), 0)
    }
}

/// Variables count only where they outlive a call or a block.
fn inside(ast: &Ast, owner: NodeId, level: usize) -> Vec<Symbol> {
    let is_type = !members(ast, owner).is_empty();
    let keeps_variables = is_type || matches!(ast.kind(owner), Kind::Program | Kind::Namespace);
    let own =
        ast.children(owner).filter(|&it| Some(it) != ast.name_of(owner) && level < MAX_LEVELS);
    let own = own.filter(|it| !is_type || members(ast, owner).binary_search(it).is_ok());
    let mut due: Vec<(NodeId, bool)> = own.map(|it| (it, keeps_variables)).collect();
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    due.reverse();
    while let Some((whole, is_kept)) = due.pop() {
        let node = ast.unmodified(whole).0;
        let (name, category) = match ast.view(node) {
            View::Assign { target, .. } if !seen.contains(ast.name(target)) => {
                (target, Some(Category::Variable))
            }
            _ => (ast.name_of(node).unwrap_or(node), Category::of(ast, node, is_type)),
        };
        let category = category.filter(|it| match it {
            Category::Variable | Category::Constant => is_kept,
            other => !matches!(other, Category::Parameter | Category::TypeParameter),
        });
        if let Some((category, name_span)) = category.zip(spelling(ast, name)) {
            let span = ast.span(whole);
            let span = Span::new(span.start.min(name_span.start), span.end.max(name_span.end));
            seen.insert(ast.name(name));
            let (name, children) = (ast.name(name).to_owned(), inside(ast, node, level + 1));
            found.push(Symbol { name, category, span, name_span, children });
        } else if !is_type {
            let is_kept = is_kept && matches!(ast.kind(node), Kind::Sequence | Kind::Discard);
            let mark = due.len();
            due.extend(ast.children(node).map(|child| (child, is_kept)));
            due[mark..].reverse();
        }
    }
    found
}
