//! An interactive session.

use std::collections::HashSet;
use std::sync::Arc;

use langyard_analysis::{Environment, obstacles};
use langyard_ast::{Ast, Kind, View};
use langyard_syntax::Diagnostic;

use crate::class::Table;
use crate::compile::{Purpose, compile};
use crate::failure::{Failure, Unwind};
use crate::host::{Host, Surroundings};
use crate::instance::Instance;
use crate::machine::{Limits, Unit};
use crate::modules::Linker;
use crate::text::Form;
use crate::value::Value;

/// Runs one input after another, each with the variables of those before.
pub struct Session {
    host: Host,
    linker: Option<Arc<dyn Linker>>,
    limits: Limits,
    instance: Option<Instance>,
    /// Every name that has been mentioned, with whether it is a constant.
    names: Table<bool>,
    /// The variables that make a float of an integer.
    floats: HashSet<Arc<str>>,
}

impl Session {
    pub fn new(host: Host, linker: Option<Arc<dyn Linker>>, limits: Limits) -> Self {
        Self {
            host,
            linker,
            limits,
            instance: None,
            names: Table::default(),
            floats: HashSet::new(),
        }
    }

    /// Gets ready for an input, and returns what keeps it from starting.
    pub fn prepare(&mut self, ast: &mut Ast) -> Vec<Diagnostic> {
        // `Include` binds only the names that are mentioned, and a later input may want any.
        let surroundings = Surroundings::new(&self.host, self.linker.as_deref(), ast);
        let included = |node| match ast.view(node) {
            View::Include { path } => surroundings.import(ast.text(path), ast).names(),
            _ => Vec::new(),
        };
        let names: Vec<&str> = ast.subtree(ast.root()).flat_map(included).collect();
        names.into_iter().for_each(|name| ast.mention(name));
        // To the resolver, the variables of earlier inputs are parameters.
        self.host.parameters.clear();
        for name in ast.texts() {
            let entry = self.names.entry(name.into());
            let index = entry.index();
            entry.or_default();
            let is_set = |it: &Instance| {
                it.unit.machine.session.borrow().get(index).is_some_and(Value::is_set)
            };
            if self.instance.as_ref().is_some_and(is_set) {
                let written = if self.floats.contains(name) { "Float" } else { "Any" };
                self.host.parameters.insert(name.to_string(), written.to_owned());
            }
        }
        obstacles(ast, &Surroundings::new(&self.host, self.linker.as_deref(), ast))
    }

    /// Runs the input that was prepared, and returns the text of its value unless that is void.
    pub fn run(&mut self, ast: &Ast) -> Result<Option<String>, Box<Failure>> {
        let module =
            Arc::new(compile(ast, &self.host, self.linker.as_deref(), Purpose::Input(&self.names)));
        let instance =
            self.instance.get_or_insert_with(|| Instance::new(&module, self.linker.clone()));
        instance.set_limits(self.limits);
        instance.unit = Unit::new(&instance.unit.machine, &module);
        instance.unit.machine.session.borrow_mut().resize(self.names.len(), Value::Unset);
        instance.stack = vec![Value::Unset; module.functions[0].frame_size];
        let outcome = instance.guarded(|unit, stack| {
            let program = &unit.functions[0];
            match (program.body)(unit, stack).or_else(|Unwind| unit.leave_function(program))? {
                Value::Void => Ok(None),
                value => unit.text(&value, Form::Inside).map(Some),
            }
        });
        if outcome.is_ok() {
            module.top_variables.keys().for_each(|name| _ = self.floats.remove(name));
            self.floats.extend(module.float_variables.iter().cloned());
        }
        for declaration in
            ast.body().iter().filter(|_| outcome.is_ok()).map(|&it| ast.unmodified(it).0)
        {
            let name = ast.name_of(declaration).filter(|_| ast.kind(declaration) != Kind::Member);
            if let Some(is_constant) = name.and_then(|name| self.names.get_mut(ast.name(name))) {
                *is_constant = ast.kind(declaration) == Kind::Constant;
            }
        }
        outcome
    }
}
