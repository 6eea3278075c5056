//! Finds the preludes that programs carry, for their imports.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use langyard_ast::{Ast, Prelude};

/// By the name of each importer, the preludes that it can reach.
#[derive(Default)]
pub struct EmbeddedModules(Mutex<HashMap<String, Arc<[Prelude]>>>);

impl EmbeddedModules {
    pub fn add_those_of(&self, ast: &Ast) {
        let preludes = ast.preludes();
        if preludes.is_empty() {
            return;
        }
        let importers = preludes.iter().map(|it| &it.ast).chain([ast]);
        let entries = importers.map(|it| (it.source().name.clone(), preludes.clone()));
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(entries);
    }

    /// Hands `found` the prelude that an import means, and returns its identity. That comes from
    /// its text, so that all the files of a program share one copy, however they were stored.
    pub fn find(
        &self,
        path: &str,
        importer: &str,
        found: impl FnOnce(&str, &Ast),
    ) -> Option<String> {
        let name = path.strip_prefix(Prelude::SCHEME)?;
        let preludes = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(importer)?.clone();
        let Prelude { ast, .. } = preludes.iter().find(|it| it.name == name)?;
        let identity = format!("{path}#{}", crc32fast::hash(ast.source().text.as_bytes()));
        found(&identity, ast);
        Some(identity)
    }
}
