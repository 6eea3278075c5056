//! Reading patterns and arms, and finding those that bind their names in no clear way.

use std::collections::HashSet;

use langyard_syntax::Diagnostic;

use crate::{Ast, Kind, NodeId, Sort, View, with_stack};

impl Ast {
    /// The patterns, the guard and the body of an `Arm` or an `Equation`.
    pub fn arm(&self, node: NodeId) -> Option<(&[NodeId], Option<NodeId>, NodeId)> {
        match self.view(node) {
            View::Arm { patterns, body, guard } | View::Equation { patterns, body, guard, .. } => {
                Some((patterns, guard, body))
            }
            _ => None,
        }
    }

    /// Those of a `Data`. Any other node has none.
    pub fn variants(&self, node: NodeId) -> &[NodeId] {
        if let View::Data { variants, .. } = self.view(node) { variants } else { &[] }
    }

    /// A declaration, and the variants or the patterns in it that declare names too.
    pub fn declared_by(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let pattern = self.children(node).next().filter(|_| self.kind(node) == Kind::Unpack);
        let binding = pattern
            .into_iter()
            .flat_map(|it| self.subtree(it))
            .filter(|&it| self.bound_name(it).is_some());
        [node].into_iter().chain(self.variants(node).iter().copied()).chain(binding)
    }

    pub fn has_namesake_variant(&self, data: NodeId) -> bool {
        let name = |node| self.name_of(node).map(|it| self.name(it));
        self.variants(data).iter().any(|&variant| name(variant) == name(data))
    }

    /// The `Data` that a `Variant` is of. Children come before their parents.
    pub fn data_of(&self, variant: NodeId) -> Option<NodeId> {
        (variant.0..self.root().0).map(NodeId).find(|&it| self.kind(it) == Kind::Data)
    }

    /// The names of the fields of a `Variant` or a `Structure`. Those of a variant are their indexes.
    pub fn field_names(&self, constructor: NodeId) -> Option<Vec<String>> {
        Some(match self.view(constructor) {
            View::Variant { fields, .. } => (0..fields.len()).map(|it| it.to_string()).collect(),
            View::Structure { fields, .. } => fields
                .iter()
                .map(|&it| self.name_of(it).map_or("", |it| self.name(it)).to_owned())
                .collect(),
            _ => return None,
        })
    }

    /// The patterns right inside a pattern.
    pub fn parts_of_pattern(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let is_part = move |&it: &NodeId| {
            self.kind(node) != Kind::ValuePattern
                && (Sort::Pattern.admits(self.kind(it)) || self.kind(it) == Kind::EntryPattern)
        };
        self.children(node).filter(is_part)
    }

    /// The `Name` that the pattern itself binds.
    pub fn bound_name(&self, node: NodeId) -> Option<NodeId> {
        match self.view(node) {
            View::NamePattern { name } | View::AsPattern { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Whether a clause of a `Comprehension` is neither a generator nor a declaration.
    pub fn is_filter(&self, clause: NodeId) -> bool {
        let kind = self.kind(clause);
        !Sort::Declaration.admits(kind) && !matches!(kind, Kind::Generator | Kind::Sequence)
    }
}

/// Reports a name that the patterns bind twice, or only in some alternatives.
pub(crate) fn check_names(ast: &Ast, patterns: &[NodeId], errors: &mut Vec<Diagnostic>) {
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    patterns.iter().for_each(|&it| gather(ast, it, &mut names, errors));
    for name in names.into_iter().filter(|&it| !seen.insert(ast.name(it))) {
        let message = format!("`{}` is bound twice in this pattern", ast.name(name));
        errors.push(
            Diagnostic::error(ast.span(name), message)
                .with_help("give it another name, and compare the two in a guard"),
        );
    }
}

fn gather(ast: &Ast, pattern: NodeId, names: &mut Vec<NodeId>, errors: &mut Vec<Diagnostic>) {
    names.extend(ast.bound_name(pattern).filter(|&it| ast.kind(it) == Kind::Name));
    let View::OrPattern { alternatives: &[first, ref others @ ..] } = ast.view(pattern) else {
        let parts = ast.parts_of_pattern(pattern);
        return with_stack(|| parts.for_each(|part| gather(ast, part, names, errors)));
    };
    let start = names.len();
    with_stack(|| gather(ast, first, names, errors));
    let set = |names: &[NodeId]| names.iter().map(|&it| ast.name(it)).collect::<HashSet<_>>();
    let wanted = if others.is_empty() { HashSet::new() } else { set(&names[start..]) };
    for &other in others {
        let mut own = Vec::new();
        with_stack(|| gather(ast, other, &mut own, errors));
        if let Some(odd) = set(&own).symmetric_difference(&wanted).min() {
            let message = format!("`{odd}` must be bound in every alternative, or in none");
            return errors.push(Diagnostic::error(ast.span(other), message));
        }
    }
}
