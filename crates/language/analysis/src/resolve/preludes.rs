//! Binds the exports of a language's preludes, in the scope outside the program's own.

use langyard_ast::{Setting, View};
use rustc_hash::FxHashSet;

use super::scopes::{Access, Resolver};
use super::{Role, TOP_SCOPE, VariableId};

impl Resolver<'_> {
    /// A parameter of the host hides an export, and so does a later prelude.
    pub fn bind_preludes(&mut self) {
        let ast = self.ast;
        for import in ast.prelude_imports().rev() {
            let View::Include { path } = ast.view(import) else { continue };
            let taken: FxHashSet<&str> =
                self.found.variables.iter().filter_map(|it| Some(ast.text(it.name?))).collect();
            let exports = self.environment.import(ast.text(path), ast).names();
            self.bind(import, exports.into_iter().filter(|name| !taken.contains(name)));
        }
    }

    /// Whether the access is an assignment that declares a new variable over one of a prelude.
    pub fn shadows_prelude(&self, id: VariableId, access: Access) -> bool {
        let variable = &self.found.variables[id];
        access == Access::Write
            && variable.scope < TOP_SCOPE
            && variable.role == Role::Import
            && self.ast.has(Setting::AssigningDeclares)
    }
}
