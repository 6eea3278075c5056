//! From a name to what it stands for.

use langyard_ast::{Ast, Kind, NodeId, View, with_stack};

use super::{Category, Meaning, Place, Survey, members};
use crate::Imported;
use crate::resolve::{Otherwise, Role, VariableId};
use crate::types::table::{ANY, Declared, Type, TypeId};

impl Category {
    /// What a declaration declares, by itself or as a member of a type.
    pub fn of(ast: &Ast, declaration: NodeId, is_member: bool) -> Option<Self> {
        Some(match ast.view(declaration) {
            View::Signature { annotation, .. } if is_member => match ast.kind(annotation) {
                Kind::FunctionType => Self::Method,
                _ => Self::Field,
            },
            View::Function { .. } if is_member => Self::Method,
            View::Name { .. } if is_member => Self::Variant,
            View::Variable { .. } | View::Constant { .. } | View::Parameter { .. } if is_member => {
                Self::Field
            }
            View::Function { .. } | View::Fact { .. } | View::Rule { .. } => Self::Function,
            View::Variable { .. } => Self::Variable,
            View::Constant { .. } => Self::Constant,
            View::Parameter { .. } => Self::Parameter,
            View::Class { .. } | View::Mixin { .. } | View::Object { .. } => Self::Class,
            View::Interface { .. } => Self::Interface,
            View::Structure { .. } => Self::Structure,
            View::Enum { .. } | View::Data { .. } => Self::Enum,
            View::Variant { .. } => Self::Variant,
            View::Alias { .. } => Self::Type,
            View::TypeParameter { .. } => Self::TypeParameter,
            View::Namespace { .. } => Self::Module,
            _ => return None,
        })
    }
}

impl<'a> Survey<'a> {
    /// What a `Name` stands for, if anything.
    pub fn meaning(&mut self, name: NodeId) -> Option<Meaning<'a>> {
        let (ast, parent) = (self.ast(), self.parent(name));
        let (text, resolution) = (ast.text(ast.name_symbol(name)?), self.checker.resolution);
        match ast.view(parent) {
            View::Member { object, name: own } if own == name => {
                return self.member(Some(object), self.noted(name), text);
            }
            View::Super { .. } => return self.member(None, self.noted(name), text),
            View::Entry { key, value } if key == name => {
                return Some(Meaning::new(Category::Field, self.noted(value)));
            }
            View::Rename { export, .. } if export == name => {
                return self.export(self.parent(parent), text);
            }
            View::NamedType { .. } => return self.named_type(name),
            View::Enum { name: own, .. } if own != name => {
                return Some(self.own_member(self.checker.here(parent), name));
            }
            View::TypeParameter { .. } => return Some(self.declaration(self.checker.here(parent))),
            View::Data { .. } if ast.has_namesake_variant(parent) => {
                return Some(self.declaration(self.checker.here(parent)));
            }
            _ => {}
        }
        if ast.name_of(parent) == Some(name) {
            let holder = self.ancestors(parent).skip(1).find(|&it| ast.unmodified(it).0 == it)?;
            if !members(ast, holder).is_empty() && Category::of(ast, parent, true).is_some() {
                return Some(self.own_member(self.checker.here(holder), parent));
            }
            if ast.kind(parent) == Kind::Signature {
                let mut siblings =
                    ast.children(holder).filter(|&it| ast.kind(it) != Kind::Signature);
                let described = siblings.find_map(|it| {
                    ast.name_of(ast.unmodified(it).0).filter(|&it| ast.name(it) == text)
                });
                return self.meaning(described?);
            }
        }
        match resolution.lookup(name) {
            ([first, ..], _) => {
                let meaning = self.variable(first.variable);
                // A test may have narrowed it here.
                let value = Some(self.noted(name)).filter(|&it| it != ANY);
                Some(Meaning { value: value.unwrap_or(meaning.value), ..meaning })
            }
            (_, Otherwise::Global(index)) => Some(self.global(index as usize)),
            _ => None,
        }
    }

    /// All that a `Name` may stand for, where the run decides: a member of each type of a union, or
    /// variables that may not be declared yet.
    pub fn alternatives(&mut self, name: NodeId) -> Vec<Meaning<'a>> {
        let (ast, resolution) = (self.ast(), self.checker.resolution);
        match ast.view(self.parent(name)) {
            View::Member { object, name: own } if own == name => {
                let mut kinds = self.checker.types.members(self.noted(name));
                kinds.retain(|&mut kind| self.checker.member(kind, ast.name(name)).is_some());
                let member = |kind| self.member(Some(object), kind, ast.name(name));
                kinds.into_iter().filter_map(member).collect()
            }
            _ => resolution.lookup(name).0.iter().map(|it| self.variable(it.variable)).collect(),
        }
    }

    pub(super) fn global(&mut self, index: usize) -> Meaning<'a> {
        let environment = self.checker.environment;
        let value = self.checker.read(environment.global_type(index));
        let category = self.by_value(value, Category::Function, Category::Constant);
        Meaning { doc: environment.global_doc(index), ..Meaning::new(category, value) }
    }

    fn by_value(&self, value: TypeId, callable: Category, other: Category) -> Category {
        if matches!(self.checker.types.get(value), Type::Function(_)) { callable } else { other }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Meaning<'a> {
        let (ast, variable) = (self.ast(), &self.checker.resolution.variables[id]);
        let own = Place { ast, declaration: variable.declaration, name: variable.place };
        let own = Some(own).filter(|it| it.declaration != ast.root());
        let value = self.checker.variable(id);
        let category = match variable.role {
            Role::Import => {
                let text = variable.name.map_or("", |name| ast.text(name));
                let imported = self.imported(variable.declaration, variable.place, text);
                let is_own_name = ast.kind(variable.declaration) == Kind::Import
                    || ast.kind(self.parent(variable.place)) == Kind::Rename;
                let meaning = imported.unwrap_or(Meaning::new(Category::Variable, value));
                let named_after = if is_own_name { own } else { meaning.named_after };
                return Meaning { named_after, value, ..meaning };
            }
            Role::Parameter if own.is_none() => Some(Category::Parameter),
            _ => Category::of(ast, variable.declaration, false),
        };
        let meaning = Meaning::new(category.unwrap_or(Category::Variable), value);
        Meaning { declared: own, named_after: own, ..meaning }
    }

    /// What an import binds at `place`, to the name `text`.
    fn imported(&mut self, import: NodeId, place: NodeId, text: &str) -> Option<Meaning<'a>> {
        let ast = self.ast();
        match (ast.view(import), ast.view(self.parent(place))) {
            (View::Import { .. }, _) => {
                self.module(import).or(Some(Meaning::new(Category::Module, ANY)))
            }
            (_, View::Rename { export, .. }) => self.export(import, ast.name(export)),
            _ => self.export(import, text),
        }
    }

    /// The file that an import names.
    pub fn module(&self, import: NodeId) -> Option<Meaning<'a>> {
        let Imported::Module(module) = self.checker.source_of(import) else { return None };
        let (ast, root) = (&module.ast, module.ast.root());
        let declared = Some(Place { ast, declaration: root, name: root });
        Some(Meaning { declared, ..Meaning::new(Category::Module, ANY) })
    }

    /// An export of the module that `import` names.
    pub(super) fn export(&mut self, import: NodeId, name: &str) -> Option<Meaning<'a>> {
        let (ast, source) = (self.ast(), self.checker.source_of(import));
        let value = self.checker.export_type(&source, name);
        if let Imported::Module(module) = source {
            let declared = self.checker.export(module, name)?;
            return Some(Meaning { value, ..self.declaration(declared) });
        }
        let (View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path }) =
            ast.view(import)
        else {
            return None;
        };
        let category = self.by_value(value, Category::Function, Category::Constant);
        let doc = self.built_in_doc(ast.text(path), name)?;
        Some(Meaning { doc, ..Meaning::new(category, value) })
    }

    fn built_in_doc(&self, owner: &str, name: &str) -> Option<&'a str> {
        let docs = self.checker.environment.member_docs(owner);
        docs.into_iter().find(|&(own, _)| own == name).map(|(_, doc)| doc)
    }

    fn declaration(&self, declared: Declared) -> Meaning<'a> {
        let place = self.place(declared);
        let category = Category::of(place.ast, declared.node, false).unwrap_or(Category::Variable);
        Meaning { declared: Some(place), named_after: Some(place), ..Meaning::new(category, ANY) }
    }

    fn named_type(&mut self, name: NodeId) -> Option<Meaning<'a>> {
        let (ast, resolution) = (self.ast(), self.checker.resolution);
        let Some(declaration) = resolution.type_of(name) else {
            return Some(Meaning::new(Category::Type, ANY));
        };
        let is_meant = |&it: &VariableId| resolution.variables[it].name == ast.name_symbol(name);
        let names = ast.children(declaration).map(|it| ast.name_of(it).unwrap_or(it));
        let names =
            names.take(if ast.kind(declaration) == Kind::ImportFrom { usize::MAX } else { 1 });
        let mut variables = names
            .filter_map(|it| resolution.variable_of(it))
            .chain(resolution.bound_by(declaration).iter().copied());
        Some(match variables.find(is_meant) {
            Some(variable) => self.variable(variable),
            None => self.declaration(self.checker.here(declaration)),
        })
    }

    /// The import or the namespace that an expression stands for.
    pub(super) fn container(&mut self, object: NodeId) -> Option<Declared> {
        let (ast, resolution) = (self.ast(), self.checker.resolution);
        let declaration =
            resolution.variable_of(object).map(|it| resolution.variables[it].declaration);
        let found = match (ast.view(object), declaration) {
            (View::Name { .. }, Some(import)) if ast.kind(import) == Kind::Import => {
                return Some(self.checker.here(import));
            }
            (View::Name { .. }, Some(declaration)) => self.checker.origin(declaration, object)?,
            (View::Member { object, name }, _) => {
                let outer = with_stack(|| self.container(object))?;
                self.contained(outer, ast.name(name))?
            }
            _ => return None,
        };
        Some(found).filter(|it| it.kind == Kind::Namespace)
    }

    fn contained(&mut self, container: Declared, name: &str) -> Option<Declared> {
        if container.kind == Kind::Import {
            let Imported::Module(module) = self.checker.source_of(container.node) else {
                return None;
            };
            return self.checker.export(module, name);
        }
        let ast = self.checker.ast_of(container);
        let table = self.namespaces.entry(container).or_insert_with(|| {
            let parts = ast.children(container.node).map(|it| ast.unmodified(it).0);
            let declarations = parts.filter(|&it| Category::of(ast, it, false).is_some());
            declarations.filter_map(|it| Some((ast.name(ast.name_of(it)?), it))).collect()
        });
        let node = *table.get(name)?;
        Some(Declared { node, kind: ast.kind(node), ..container })
    }

    /// The member `name` of `object`, which is of the type `found`.
    pub(super) fn member(
        &mut self,
        object: Option<NodeId>,
        found: TypeId,
        name: &str,
    ) -> Option<Meaning<'a>> {
        // Only a record can be a module, which spares a long chain of calls the search.
        let is_record = found == ANY || matches!(self.checker.types.get(found), Type::Shape(..));
        let container = object.filter(|_| is_record).and_then(|it| self.container(it));
        if let Some(import) = container.filter(|it| it.kind == Kind::Import) {
            return self.export(import.node, name);
        }
        // `[1]` has the type `1[]`, which nobody has asked for.
        let is_array = object.is_some_and(|it| self.ast().kind(it) == Kind::Array);
        let found = if is_array { self.checker.types.widen(found) } else { found };
        let mut kinds = self.checker.types.members(found).into_iter();
        let known = kinds.find_map(|kind| Some((kind, self.checker.member(kind, name)?)));
        let (kind, value) = known.map_or((ANY, ANY), |(kind, member)| (kind, member.value));
        if let Some(declared) = container.and_then(|it| self.contained(it, name)) {
            return Some(Meaning { value, ..self.declaration(declared) });
        }
        let owner = match self.checker.types.get(kind) {
            Type::Definition(owner) if owner.kind == Kind::Enum => Some(owner),
            _ => known.and_then(|(_, member)| member.origin).map(|(owner, ..)| owner),
        };
        if let Some(owner) = owner {
            let member = self.checker.declared(owner, name)?;
            let member = self.checker.ast_of(owner).unmodified(member).0;
            return Some(Meaning { value, ..self.own_member(owner, member) });
        }
        let doc =
            self.checker.built_in_owner(kind).and_then(|owner| self.built_in_doc(owner, name));
        Some(Meaning {
            doc: doc.unwrap_or_default(),
            is_guess: kind == ANY,
            ..Meaning::new(self.by_value(value, Category::Method, Category::Field), value)
        })
    }

    /// A member as its owner declares it.
    fn own_member(&mut self, owner: Declared, node: NodeId) -> Meaning<'a> {
        let ast = self.checker.ast_of(owner);
        let place = self.place(Declared { node, kind: ast.kind(node), ..owner });
        let value = match owner.kind {
            Kind::Enum => self.checker.types.add(Type::Instance(owner, [].into())),
            _ => self.checker.at(owner, |checker, _| checker.member_type(node)),
        };
        let mut ancestors = self.checker.lineage(owner).into_iter().skip(1).flatten().rev();
        let original = ancestors.find_map(|ancestor| {
            let member = self.checker.declared(ancestor, ast.name(place.name))?;
            let node = self.checker.ast_of(ancestor).unmodified(member).0;
            Some(self.place(Declared { node, ..ancestor }))
        });
        Meaning {
            declared: Some(place),
            named_after: original.or(Some(place)),
            ..Meaning::new(Category::of(ast, node, true).unwrap_or(Category::Field), value)
        }
    }
}
