//! Imports. Where a file only reads the exports of a built-in module, each use is that built-in
//! itself, and the module needs no record.

use langyard_analysis::Environment;
use langyard_analysis::resolve::Resolution;
use langyard_ast::{Ast, Kind, NodeId, View};
use langyard_core::{Constant, Expr, ExprId, Primitive, Storage, Tag, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Lowering;
use crate::variables::certain;

#[derive(Default)]
pub struct BuiltinModules {
    /// By node, the built-in that a name or a member is sure to mean, unless its module escapes.
    exports: FxHashMap<NodeId, (String, usize)>,
    /// The modules whose records the file may change or hand on, each with the first node that
    /// does, and later with the variable that keeps the record.
    escaping: Vec<(String, NodeId, VariableId)>,
}

/// Each variable that an import binds, with the name of the export.
fn bound<'a>(ast: &'a Ast, resolution: &Resolution, import: NodeId) -> Vec<(VariableId, &'a str)> {
    let named = ast.children(import).filter_map(|child| {
        let variable = resolution.variable_of(ast.name_of(child).unwrap_or(child))?;
        Some((variable, ast.name(ast.children(child).next().unwrap_or(child))))
    });
    let implied = resolution.bound_by(import).iter();
    named
        .chain(implied.filter_map(|&it| Some((it, ast.text(resolution.variables[it].name?)))))
        .collect()
}

impl BuiltinModules {
    /// The variables of a session's input may be changed by later ones.
    pub fn find(
        ast: &Ast,
        resolution: &Resolution,
        environment: &dyn Environment,
        is_input: bool,
    ) -> Self {
        let mut found = Self::default();
        // The variables that always hold a module, or with its name, an export of one.
        let mut holders: FxHashMap<VariableId, (&str, Option<&str>)> = FxHashMap::default();
        for node in ast.all([Kind::Import, Kind::ImportFrom, Kind::Include]) {
            let (View::Import { path, .. }
            | View::ImportFrom { path, .. }
            | View::Include { path }) = ast.view(node)
            else {
                continue;
            };
            let (module, is_whole) = (ast.text(path), ast.kind(node) == Kind::Import);
            if !environment.is_builtin_module(module) {
                continue;
            }
            for (id, name) in bound(ast, resolution, node) {
                let variable = &resolution.variables[id];
                if !(variable.is_assigned
                    || variable.is_redeclared
                    || variable.is_checked
                    || is_input)
                {
                    holders.insert(id, (module, (!is_whole).then_some(name)));
                } else if is_whole {
                    found.escape(module, node);
                }
            }
        }
        // Parents come first, and vouch for the uses that only read an export.
        let (mut harmless, mut written) = (FxHashSet::default(), FxHashSet::default());
        for node in ast.subtree(ast.root()).rev().take_while(|_| !holders.is_empty()) {
            let held = |name| holders.get(&certain(ast, resolution, name)?).copied();
            let export = |module: &str, name| {
                Some((node, (module.to_owned(), environment.export(module, name)?)))
            };
            let view = ast.view(node);
            if let View::Assign { target, .. } | View::Step { target, .. } = view {
                written.insert(target);
            } else if let View::Compound { operation } = view {
                written.extend(ast.children(operation).next());
            } else if let View::Import { name, .. } = view {
                harmless.extend(name);
            } else if let View::Member { object, name } = view
                && let Some((module, None)) = held(object).filter(|_| !written.contains(&node))
                && let Some(export) = export(module, ast.name(name))
            {
                found.exports.extend([export]);
                harmless.insert(object);
            } else if let Some((module, name)) = held(node).filter(|_| !harmless.contains(&node)) {
                match name {
                    Some(name) => found.exports.extend(export(module, name)),
                    None => found.escape(module, node),
                }
            }
        }
        found
    }

    fn escape(&mut self, module: &str, node: NodeId) {
        if self.record_of(module).is_none() {
            self.escaping.push((module.to_owned(), node, 0));
        }
    }

    fn record_of(&self, module: &str) -> Option<(NodeId, VariableId)> {
        self.escaping.iter().find(|it| it.0 == module).map(|it| (it.1, it.2))
    }
}

impl Lowering<'_> {
    /// Makes the record of each built-in module that needs one.
    pub fn builtin_module_caches(&mut self) -> Vec<ExprId> {
        let mut parts = Vec::new();
        for (index, (module, node, _)) in
            self.builtin_modules.escaping.clone().into_iter().enumerate()
        {
            let (holder, environment) = (self.hidden_variable(Storage::Global), self.environment);
            self.builtin_modules.escaping[index].2 = holder;
            let names = environment.import(&module, self.ast).names();
            let entry = |name: &str| {
                Some((name.into(), self.at(node, Expr::Global(environment.export(&module, name)?))))
            };
            let entries = names.into_iter().filter_map(entry).collect();
            let record = self.at(node, Expr::Record(entries));
            parts.push(self.set(holder, record));
        }
        parts
    }

    /// The built-in that a name or a member is sure to mean.
    pub fn builtin_export(&mut self, node: NodeId) -> Option<ExprId> {
        let (module, index) = self.builtin_modules.exports.get(&node)?;
        let index = self.builtin_modules.record_of(module).is_none().then_some(*index)?;
        Some(self.at(node, Expr::Global(index)))
    }

    pub fn import(&mut self, node: NodeId, path: &str) -> ExprId {
        let module = match self.builtin_modules.record_of(path) {
            Some((_, holder)) => self.get(holder),
            None if self.environment.is_builtin_module(path) => self.constant(Constant::Null),
            None => self.at(node, Expr::Import(path.into())),
        };
        let has_record = !matches!(self.module[module].expr, Expr::Constant(_));
        self.bind(module, |this, module| {
            let mut parts = Vec::new();
            for (variable, name) in bound(this.ast, this.resolution, node) {
                let missing = |this: &mut Self| {
                    this.fail(node, &format!("module '{path}' has no export '{name}'"))
                };
                let value = if this.ast.kind(node) == Kind::Import {
                    module
                } else if has_record {
                    let operands = [module, this.string(name)];
                    let found = this.primitive(node, Primitive::Lookup, &operands);
                    this.bind(found, |this, found| {
                        let (is_unset, missing) = (this.has_tag(Tag::Unset, found), missing(this));
                        this.choose(is_unset, missing, found)
                    })
                } else if let Some(index) = this.environment.export(path, name) {
                    this.at(node, Expr::Global(index))
                } else {
                    missing(this)
                };
                parts.push(this.set(variable, value));
            }
            parts.push(this.void());
            this.sequence(parts)
        })
    }
}
