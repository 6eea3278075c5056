//! The names that patterns, comprehensions and data types declare.

use langyard_ast::{Ast, Kind, NodeId, View, with_stack};

use super::scopes::{Access, Key, Resolver};
use super::{Candidate, Otherwise, Resolution, Role};
use crate::{Environment, Imported};

impl Resolver<'_> {
    pub fn arm(&mut self, node: NodeId) {
        let Some((patterns, guard, body)) = self.ast.arm(node) else { return };
        self.scoped(node, None, |this| {
            patterns.iter().for_each(|&it| this.pattern(it, Some(Role::Parameter)));
            this.walk_all(guard.into_iter().chain([body]));
        });
    }

    /// Without a role, an earlier alternative has declared its names.
    pub fn pattern(&mut self, node: NodeId, mut role: Option<Role>) {
        let ast = self.ast;
        match (ast.view(node), ast.bound_name(node), role) {
            (
                View::ValuePattern { value: used } | View::ConstructorPattern { name: used, .. },
                ..,
            ) => self.walk(used),
            (_, Some(name), Some(role)) => _ = self.declare_name(name, node, role),
            (_, Some(name), None) if let Some(symbol) = ast.name_symbol(name) => {
                self.use_name(name, Key::Name(symbol), Access::Write)
            }
            _ => {}
        }
        for part in ast.parts_of_pattern(node) {
            with_stack(|| self.pattern(part, role));
            role = role.filter(|_| ast.kind(node) != Kind::OrPattern);
        }
    }

    /// Each generator opens a scope for what follows it.
    pub fn clauses(&mut self, clauses: &[NodeId], value: NodeId) {
        for (index, &clause) in clauses.iter().enumerate() {
            let View::Generator { pattern, items } = self.ast.view(clause) else {
                self.walk(clause);
                continue;
            };
            self.walk(items);
            return self.scoped(clause, None, |this| {
                this.pattern(pattern, Some(Role::Parameter));
                with_stack(|| this.clauses(&clauses[index + 1..], value));
            });
        }
        self.walk(value);
    }

    /// Declares it, unless the start of its scope has.
    pub fn data(&mut self, node: NodeId) {
        let View::Data { name, variants, type_parameters } = self.ast.view(node) else { return };
        if self.found.scope_of(node).is_some() {
            return;
        }
        // In `data Point = Point Int Int`, the variable is the constructor.
        match self.ast.has_namesake_variant(node) {
            true => self
                .types
                .extend(self.ast.name_symbol(name).map(|it| ((self.scope, it), (node, None)))),
            false => self.define_type(node),
        }
        variants.iter().for_each(|&variant| _ = self.declare(variant, Role::Definition));
        self.scoped(node, None, |this| {
            this.type_parameters(type_parameters);
            this.walk_all(variants.iter().copied());
        });
    }

    /// The name of each equation means its function, so that an editor renames them all.
    pub fn name_equations(&mut self, function: NodeId, body: NodeId) {
        let ast = self.ast;
        let View::Match { arms, .. } = ast.view(body) else { return };
        let Some(variable) = ast.name_of(function).and_then(|it| self.found.variable_of(it)) else {
            return;
        };
        for name in arms.iter().filter_map(|&arm| ast.name_of(arm)) {
            self.record(name, [Candidate { variable, is_constant: false }], Otherwise::Never);
        }
    }
}

impl Resolution {
    /// The declaration that a name is sure to mean, with its file, which may be one that it imports.
    pub fn origin<'a>(
        &self,
        (ast, environment): (&'a Ast, &'a dyn Environment),
        name: NodeId,
    ) -> Option<(&'a Ast, NodeId)> {
        let variable =
            &self.variables[self.variable_of(name).filter(|_| ast.kind(name) == Kind::Name)?];
        let (path, export) = match ast.view(variable.declaration) {
            _ if variable.is_assigned || variable.is_redeclared => return None,
            View::Include { path } => (path, name),
            View::ImportFrom { path, names } => {
                let bound =
                    *names.iter().rfind(|&&it| ast.name_of(it).unwrap_or(it) == variable.place)?;
                (path, ast.children(bound).next().unwrap_or(bound))
            }
            _ => return Some((ast, variable.declaration)),
        };
        let Imported::Module(module) = environment.import(ast.text(path), ast) else { return None };
        Some((&module.ast, *module.exports.get(ast.name(export))?))
    }
}
