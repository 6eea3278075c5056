//! The names that could stand at a place.

use std::collections::BTreeMap;
use std::rc::Rc;

use langyard_ast::{Kind, NodeId, View};

use super::{Category, Meaning, Survey, members};
use crate::resolve::Role;
use crate::types::table::{ANY, Type, TypeId};
use crate::types::{builtin_names, usual_name};

pub type Offers<'a> = BTreeMap<Rc<str>, Meaning<'a>>;

impl<'a> Survey<'a> {
    /// What could stand in the place of a name that belongs to an object or to a module. Any other
    /// has none.
    pub fn members_for(&mut self, name: NodeId) -> Option<Offers<'a>> {
        let (ast, parent) = (self.ast(), self.parent(name));
        let (object, import) = match ast.view(parent) {
            View::Member { object, name: own } if own == name => {
                let container = self.container(object).filter(|it| it.kind == Kind::Import);
                (Some(object), container.map(|it| it.node))
            }
            View::Super { .. } => (None, None),
            View::ImportFrom { .. } => (None, Some(parent)),
            View::Rename { export, .. } if export == name => (None, Some(self.parent(parent))),
            _ => return None,
        };
        if let Some(import) = import {
            return Some(self.exports(import));
        }
        let class = self.ancestors(name).find(|&it| ast.kind(it) == Kind::Class);
        self.checker.context.class = class.map(|it| self.checker.here(it));
        let mut offers = Offers::new();
        for kind in self.checker.types.members(self.noted(name)) {
            for name in self.member_names(kind) {
                let Some(member) = self.checker.member(kind, &name) else { continue };
                let is_hidden = member.origin.is_some_and(|(owner, modifiers, _)| {
                    self.checker.hidden(owner, &name, modifiers).is_some()
                });
                let meaning = self.member(object, kind, &name).filter(|_| !is_hidden);
                offers.extend(meaning.map(|meaning| (name, meaning)));
            }
        }
        Some(offers)
    }

    fn member_names(&mut self, kind: TypeId) -> Vec<Rc<str>> {
        let mut names = Vec::new();
        match self.checker.types.get(kind) {
            Type::Instance(owner, _) | Type::Definition(owner) => {
                for ancestor in self.checker.lineage(owner).into_iter().flatten() {
                    let ast = self.checker.ast_of(ancestor);
                    names.extend(members(ast, ancestor.node).iter().map(|&member| {
                        ast.name(ast.name_of(ast.unmodified(member).0).unwrap_or(member)).into()
                    }));
                }
            }
            Type::Shape(entries, _) => names.extend(entries.iter().map(|(key, _)| key.clone())),
            _ => {}
        }
        let environment = self.checker.environment;
        let kind = self.checker.as_receiver(kind);
        let built_in =
            self.checker.built_in_owner(kind).map(|owner| environment.member_docs(owner));
        names.extend(built_in.into_iter().flatten().map(|(name, _)| name.into()));
        names
    }

    fn exports(&mut self, import: NodeId) -> Offers<'a> {
        let names = self.checker.source_of(import).names().into_iter();
        names.filter_map(|name| Some((name.into(), self.export(import, name)?))).collect()
    }

    /// The variables and the types that code at `offset`, inside `node`, can name.
    pub fn visible(&mut self, node: NodeId, offset: usize) -> Offers<'a> {
        let (ast, resolution) = (self.ast(), self.checker.resolution);
        let (environment, mut offers) = (self.checker.environment, Offers::new());
        let own = self.ancestors(node).find_map(|it| resolution.scope_of(it)).unwrap_or_default();
        for scope in std::iter::successors(Some(own), |&it| resolution.scopes[it].parent) {
            let is_same_run = resolution.scopes[scope].function == resolution.scopes[own].function;
            for &id in resolution.scopes[scope].variables.iter().rev() {
                let variable = &resolution.variables[id];
                let is_too_early = is_same_run
                    && !matches!(variable.role, Role::Function | Role::Parameter)
                    && !variable.is_redeclared
                    && ast.span(variable.declaration).end >= offset;
                let is_being_typed = variable.place == node && ast.kind(node) == Kind::Name;
                if let Some(name) = variable.name.filter(|_| !is_too_early && !is_being_typed) {
                    let meaning = self.variable(id);
                    offers.entry(ast.text(name).into()).or_insert(meaning);
                }
            }
        }
        // These bind only the names that the program mentions.
        let mut outer = Offers::new();
        let includes = ast.body().iter().copied().filter(|&it| ast.kind(it) == Kind::Include);
        for include in ast.prelude_imports().chain(includes) {
            outer.append(&mut self.exports(include));
        }
        for (&id, (name, _)) in resolution.parameters.iter().zip(environment.parameters()) {
            outer.insert(name.into(), self.variable(id));
        }
        let globals = environment.global_names().into_iter();
        let globals =
            globals.filter_map(|it| Some((it.into(), self.global(environment.global(it)?))));
        let types = builtin_names().filter(|&it| usual_name(it) == it || ast.symbol(it).is_some());
        let types = types
            .chain(environment.extension_types())
            .map(|it| (it.into(), Meaning::new(Category::Type, ANY)));
        types.chain(globals).chain(outer).chain(offers).collect()
    }
}
