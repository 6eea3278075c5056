//! Gives the compiler the very modules that the interpreter has read, since files may change in between.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Ast, Error, Host, Imports};

/// The name of a method of `Imports`, and its arguments.
type Question = [String; 3];

#[derive(Default)]
pub struct Modules {
    state: Mutex<State>,
    has_grown: Condvar,
}

#[derive(Default)]
struct State {
    answers: HashMap<Question, Box<dyn Any + Send>>,
    /// The first that the compiler has asked in vain.
    missing: Option<Question>,
}

/// With a `source`, it notes the answers of that. Without, it repeats them.
struct Shared {
    modules: Arc<Modules>,
    source: Option<Arc<dyn Imports>>,
}

impl Modules {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn noted(self: &Arc<Self>, mut host: Host) -> Host {
        let noting = |source| Arc::new(Shared { modules: self.clone(), source: Some(source) }) as _;
        host.imports = host.imports.map(noting);
        host
    }

    /// It waits until the interpreter has read all that the program imports, which may be never.
    pub fn compile(self: &Arc<Self>, mut host: Host, ast: &Ast) -> Result<Vec<u8>, Error> {
        host.imports =
            host.imports.map(|_| Arc::new(Shared { modules: self.clone(), source: None }) as _);
        loop {
            let (compiled, mut state) = (host.to_wasm(ast), self.state());
            let Some(missing) = state.missing.take() else { return compiled };
            drop(self.has_grown.wait_while(state, |it| !it.answers.contains_key(&missing)));
        }
    }
}

impl Shared {
    fn answer<T: Clone + Send + 'static>(
        &self,
        question: [&str; 3],
        ask: impl FnOnce(&dyn Imports) -> T,
    ) -> Option<T> {
        let (question, fresh) = (question.map(str::to_owned), self.source.as_deref().map(ask));
        let mut state = self.modules.state();
        if let Some(answer) = fresh {
            state.answers.entry(question).or_insert_with(|| Box::new(answer.clone()));
            self.modules.has_grown.notify_all();
            return Some(answer);
        }
        let known = state.answers.get(&question).and_then(|it| it.downcast_ref().cloned());
        state.missing = state.missing.take().or(known.is_none().then_some(question));
        known
    }
}

impl Imports for Shared {
    fn locate(&self, path: &str, importer: &str) -> Result<Option<String>, Error> {
        self.answer(["locate", path, importer], |it| it.locate(path, importer)).unwrap_or(Ok(None))
    }

    fn load(&self, name: &str) -> Result<Ast, Error> {
        let loaded = self.answer(["load", name, ""], |it| it.load(name));
        loaded.unwrap_or_else(|| Err(Error::new("it has not been read yet")))
    }

    fn identify(&self, name: &str) -> String {
        self.answer(["identify", name, ""], |it| it.identify(name)).unwrap_or_default()
    }

    fn locate_library(&self, library: &str) -> Result<Option<String>, Error> {
        self.answer(["library", library, ""], |it| it.locate_library(library)).unwrap_or(Ok(None))
    }
}
