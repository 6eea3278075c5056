//! Types across files.
//!
//! Each file is checked by itself, so that all can be checked at once. To learn the type of an
//! import, the checker looks into the other file, at no more than that type depends on.

use indexmap::IndexMap;
use langyard_ast::{Ast, Kind, NodeId, View};
use langyard_syntax::{Diagnostic, closest};

use super::table::{ANY, Closed, Declared, TypeId};
use super::{Checker, Context};
use crate::module::Resolved;
use crate::{Doubt, Imported, Module};

pub struct Files<'a> {
    /// By the address of the AST. The file that is checked comes first.
    all: IndexMap<*const Ast, (&'a Ast, &'a Resolved), rustc_hash::FxBuildHasher>,
    /// That of the first file, and that of all others, which have no syntax errors.
    doubts: [&'a Doubt<'a>; 2],
}

impl<'a> Files<'a> {
    pub fn new(ast: &'a Ast, resolved: &'a Resolved, doubts: [&'a Doubt<'a>; 2]) -> Self {
        Self { all: [(std::ptr::from_ref(ast), (ast, resolved))].into_iter().collect(), doubts }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn here(&self, node: NodeId) -> Declared {
        Declared { file: self.file, node, kind: self.ast.kind(node) }
    }

    pub(super) fn ast_of(&self, declared: Declared) -> &'a Ast {
        self.files.all[declared.file as usize].0
    }

    pub(super) fn name_of(&self, declared: Declared) -> &'a str {
        let ast = self.ast_of(declared);
        ast.name_of(declared.node).map_or("", |name| ast.name(name))
    }

    /// The annotation that a `Signature` gives to a declaration.
    pub(super) fn signature_of(&self, declaration: NodeId) -> Option<NodeId> {
        self.files.all[self.file as usize].1.signatures.get(&declaration).copied()
    }

    /// Runs `look` on a node, in its file.
    pub(super) fn at<T>(
        &mut self,
        declared: Declared,
        look: impl FnOnce(&mut Self, NodeId) -> T,
    ) -> T {
        if declared.file == self.file {
            return look(self, declared.node);
        }
        let (file, waiting) = (self.file, self.deferred.len());
        let context = std::mem::replace(&mut self.context, Context::TOP);
        let narrowed = std::mem::take(&mut self.narrowed);
        self.turn_to(declared.file);
        let result = look(self, declared.node);
        self.turn_to(file);
        self.deferred.truncate(waiting);
        (self.context, self.narrowed) = (context, narrowed);
        result
    }

    fn turn_to(&mut self, file: u32) {
        let (ast, resolved) = self.files.all[file as usize];
        (self.file, self.ast, self.resolution) = (file, ast, &resolved.resolution);
        self.doubt = self.files.doubts[usize::from(file > 0)];
    }

    pub(super) fn source_of(&self, import: NodeId) -> Imported<'a> {
        match self.ast.view(import) {
            View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path } => {
                self.environment.import(self.ast.text(path), self.ast)
            }
            _ => Imported::Missing,
        }
    }

    pub(super) fn export(&mut self, module: &'a Module, name: &str) -> Option<Declared> {
        let is_trusted = self.notes.is_some() || module.ast.damage().is_empty();
        let node = *module.exports.get(name).filter(|_| is_trusted)?;
        let file = (&module.ast, module.resolved(self.environment));
        let (file, _) = self.files.all.insert_full(&raw const module.ast, file);
        Some(Declared { file: file as u32, node, kind: module.ast.kind(node) })
    }

    /// The declaration itself, or if it is an import that binds `name`, the one that it imports.
    pub(super) fn origin(&mut self, declaration: NodeId, name: NodeId) -> Option<Declared> {
        let (ast, name) = (self.ast, self.ast.name(name));
        let export = match ast.view(declaration) {
            View::Import { .. } => return None,
            View::Include { .. } => name,
            View::ImportFrom { names, .. } => {
                let bound =
                    *names.iter().rfind(|&&it| ast.name(ast.name_of(it).unwrap_or(it)) == name)?;
                ast.name(ast.children(bound).next().unwrap_or(bound))
            }
            _ => return Some(self.here(declaration)),
        };
        let Imported::Module(module) = self.source_of(declaration) else { return None };
        self.export(module, export)
    }

    /// The declaration that a name is sure to mean.
    pub(super) fn declaration_of(&mut self, name: NodeId) -> Option<Declared> {
        let variable = &self.resolution.variables[self.resolution.variable_of(name)?];
        let is_fixed = !variable.is_assigned && !variable.is_redeclared;
        self.origin(variable.declaration, name).filter(|_| is_fixed)
    }

    /// The same, if it is a class, a structure or an enum.
    pub(super) fn definition(&mut self, name: NodeId) -> Option<Declared> {
        self.declaration_of(name)
            .filter(|it| matches!(it.kind, Kind::Class | Kind::Structure | Kind::Enum))
    }

    pub(super) fn export_type(&mut self, source: &Imported<'a>, name: &str) -> TypeId {
        match source {
            Imported::Library(exports) => exports
                .iter()
                .find(|&&(own, _)| own == name)
                .map_or(ANY, |&(_, text)| self.read(text)),
            Imported::Module(module) if let Some(export) = self.export(module, name) => {
                self.at(export, |this, node| {
                    let variable =
                        this.ast.name_of(node).and_then(|it| this.resolution.variable_of(it));
                    variable.map_or(ANY, |variable| this.variable(variable))
                })
            }
            _ => ANY,
        }
    }

    /// Gives the variables that an import binds their types.
    pub(super) fn import(&mut self, node: NodeId) {
        let (ast, resolution, source) = (self.ast, self.resolution, self.source_of(node));
        let implied = resolution
            .bound_by(node)
            .iter()
            .filter_map(|&it| Some((it, ast.text(resolution.variables[it].name?))));
        let named = ast.children(node).filter_map(|child| {
            let variable = resolution.variable_of(ast.name_of(child).unwrap_or(child))?;
            Some((variable, ast.name(ast.children(child).next().unwrap_or(child))))
        });
        for (variable, export) in implied.chain(named) {
            let imported = match ast.view(node) {
                View::Import { .. } if !source.is_fully_known() => ANY,
                View::Import { path, .. }
                    if let Some(&known) = self.module_records.get(&(self.file, path)) =>
                {
                    known
                }
                View::Import { path, .. } => {
                    let entry = |name: &str| (name.into(), self.export_type(&source, name));
                    let entries: Vec<_> = source.names().into_iter().map(entry).collect();
                    let record = self.types.shape(entries, Closed(false));
                    *self.module_records.entry((self.file, path)).or_insert(record)
                }
                _ => self.export_type(&source, export),
            };
            self.variables.insert((self.file, variable), imported);
        }
    }

    /// Reports `module.name` if there is no such export. Any other record may get more keys.
    pub(super) fn check_export(&mut self, object: NodeId, found: TypeId, name: NodeId) {
        let (ast, text) = (self.ast, self.ast.name(name));
        let variable = self.resolution.variable_of(object).map(|it| &self.resolution.variables[it]);
        if let Some(variable) = variable.filter(|it| !it.is_assigned && !it.is_redeclared)
            && let View::Import { path, .. } = ast.view(variable.declaration)
            && self.member(found, text).is_none()
        {
            let meant = closest(text, self.source_of(variable.declaration).names());
            let message = format!("the module `{}` has no export `{text}`", ast.text(path));
            self.report(name, Diagnostic::error(ast.span(name), message).did_you_mean(meant));
        }
    }
}
