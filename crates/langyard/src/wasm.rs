//! Programs as WebAssembly.

use std::sync::Arc;

use langyard_compiler::{Context, Modules};

use crate::imports::Linkage;
use crate::program::Code;
use crate::{Ast, Error, Host, Program};

impl Host {
    /// An ES module that runs what [`Self::to_wasm`] gives, in Node 20 or in a browser.
    pub const WASM_LOADER: &str = langyard_compiler::LOADER;

    /// Compiles a program and all that it imports to one WebAssembly module: the bytes of a `.clbin`.
    /// What it uses of this host becomes the module's imports.
    ///
    /// # Errors
    ///
    /// If any of its files could not be [compiled](Self::compile), or needs what the target cannot do.
    pub fn to_wasm(&self, ast: &Ast) -> Result<Vec<u8>, Error> {
        let linkage = Linkage::new(self, Some(&ast.source().name));
        let modules = linkage.as_ref().map(|it| it as &dyn Modules);
        let context = Context { host: &self.inner, modules, optimizes: !self.skips_optimizer };
        langyard_compiler::compile(&ast.inner, &context)
            .map_err(|errors| Error::in_source(ast.inner.source(), errors))
    }

    /// The program in the bytes of a `.clbin`, which messages call `name`.
    ///
    /// It can reach only what this host gives. But it counts its steps and its memory itself, so
    /// the limits hold only for a module that langyard has compiled.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or of a later format, or the program needs what this host lacks.
    pub fn load_wasm(&self, name: &str, bytes: &[u8]) -> Result<Program, Error> {
        let program = langyard_compiler::Program::load(bytes, &self.inner, self.is_stressed)
            .map_err(|why| Error::new(format!("{name} cannot be run: {why}")))?;
        let prints_value = program.prints_value();
        Ok(Program::new(self, Code::Wasm(Arc::new(program)), prints_value))
    }
}
