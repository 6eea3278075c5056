//! Programs as WebAssembly.

use std::io;
use std::sync::Arc;

use langyard_compiler::file;
use langyard_compiler::{Context, Modules};
use langyard_lowering::Purpose;
use langyard_runtime::Sandbox;

use crate::imports::Linkage;
use crate::program::Code;
use crate::{Ast, Error, Files, Host, Program};

impl Host {
    /// An ES module that runs what [`Self::to_wasm`] gives, in Node 20 or in a browser.
    pub const WASM_LOADER: &str = langyard_compiler::LOADER;

    /// The same with the name of its `.clbin` written out, so that a bundler finds that file.
    pub fn wasm_loader(file_name: &str) -> String {
        langyard_compiler::loader_for(file_name)
    }

    /// The same for this very program. If that has decimals, dates or regular expressions, the loader
    /// carries the code for them, which makes it far larger.
    pub fn wasm_loader_for(file_name: &str, program: &[u8]) -> String {
        let loader = Self::wasm_loader(file_name);
        match file::describe(program).is_ok_and(|it| it.extension.is_some()) {
            true => {
                loader.replace("/* core */ \"\"", &format!("\"{}\"", langyard_js::packed_core()))
            }
            false => loader,
        }
    }

    /// Compiles a program and all that it imports to one WebAssembly module: the bytes of a `.clbin`.
    /// What it uses of this host becomes the module's imports.
    ///
    /// # Errors
    ///
    /// If any of its files could not be [compiled](Self::compile), or needs what the target cannot do.
    pub fn to_wasm(&self, ast: &Ast) -> Result<Vec<u8>, Error> {
        let linkage = Linkage::for_program(self, ast)?;
        let modules = linkage.as_ref().map(|it| it as &dyn Modules);
        let context = Context {
            host: &self.inner,
            modules,
            is_float: langyard_analysis::widening::is_float,
            is_stressed: self.is_stressed,
            can_fall_back: self.can_fall_back,
        };
        langyard_compiler::compile(
            self.lower(&ast.inner, linkage.as_ref(), Purpose::Program)?.module,
            &context,
        )
        .map_err(|errors| Error::in_source(ast.inner.source(), errors))
    }

    /// The program in the bytes of a `.clbin`, which messages call `name`.
    ///
    /// It can reach only what this host gives, less what the sandbox of its project forbids. But it
    /// counts its steps and its memory itself, so the limits hold only for a module that langyard
    /// has compiled.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or of a later format, or the program needs what this host lacks.
    pub fn load_wasm(&self, name: &str, bytes: &[u8]) -> Result<Program, Error> {
        let refused = |why| Error::new(format!("{name} cannot be run: {why}"));
        let sandbox = file::describe(bytes).map_err(refused)?.sandbox;
        let host = sandbox.iter().fold(self.clone(), Self::within);
        let program = langyard_compiler::Program::load(
            bytes,
            &host.inner,
            host.cache.as_deref(),
            host.is_stressed,
        )
        .map_err(refused)?;
        let prints_value = program.prints_value();
        Ok(Program::new(&host, Code::Wasm(Arc::new(program)), prints_value))
    }

    fn within(mut self, sandbox: &Sandbox) -> Self {
        self.limits = self.limits.time_at_most(sandbox.time_limit());
        if !sandbox.allow_fs {
            self = self.files(NoFiles);
        }
        if !sandbox.allow_net {
            self = self.network(|_| async { Err(Sandbox::forbids("allowNet")) });
        }
        self
    }
}

/// The module `fs` in a sandbox that forbids it.
struct NoFiles;

fn forbidden<T>() -> io::Result<T> {
    Err(io::Error::other(Sandbox::forbids("allowFs")))
}

impl Files for NoFiles {
    fn read(&self, _: &str) -> io::Result<String> {
        forbidden()
    }

    fn write(&self, _: &str, _: &str) -> io::Result<()> {
        forbidden()
    }

    // `exists` asks this first.
    fn is_folder(&self, _: &str) -> io::Result<bool> {
        forbidden()
    }

    fn list(&self, _: &str) -> io::Result<Vec<String>> {
        forbidden()
    }

    fn make_folder(&self, _: &str) -> io::Result<()> {
        forbidden()
    }

    fn remove(&self, _: &str) -> io::Result<()> {
        forbidden()
    }

    fn current_folder(&self) -> io::Result<String> {
        forbidden()
    }
}
