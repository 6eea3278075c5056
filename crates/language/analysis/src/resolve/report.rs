//! Words what the resolver has found: undeclared, duplicate and unused names.

use langyard_ast::{Ast, Kind, NodeId, Setting, Symbol, View};
use langyard_syntax::{Diagnostic, Severity, closest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Resolution, Role, ScopeId, TOP_SCOPE, Variable};
use crate::options::graded;
use crate::{Doubt, Environment, Imported, types};

const ASSIGNING: [Kind; 6] = [
    Kind::Assign,
    Kind::Compound,
    Kind::PreIncrement,
    Kind::PreDecrement,
    Kind::PostIncrement,
    Kind::PostDecrement,
];

struct Reporter<'a> {
    ast: &'a Ast,
    environment: &'a dyn Environment,
    resolution: &'a Resolution,
    doubt: &'a Doubt<'a>,
    /// A variable of each name.
    declared: FxHashMap<Symbol, &'a Variable>,
    found: Vec<Diagnostic>,
}

pub(crate) fn report(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
    doubt: &Doubt<'_>,
    unused: Option<Severity>,
) -> Vec<Diagnostic> {
    let declared =
        resolution.variables.iter().rev().filter_map(|it| Some((it.name?, it))).collect();
    let mut reporter =
        Reporter { ast, environment, resolution, doubt, declared, found: Vec::new() };
    if reporter.imports() && !doubt.has_lost_name {
        reporter.unknown_names();
    }
    reporter.assignments();
    reporter.found.extend(super::imports::faults(ast, environment, resolution));
    // A misplaced bracket moves declarations and uses to other scopes.
    if doubt.is_empty() {
        reporter.duplicates();
        reporter.found.extend(super::hiding::captured_names(ast, environment, resolution));
        reporter.found.extend(super::hiding::hidden_facts(ast, environment, resolution));
        let unused = graded(unused, || reporter.unused());
        reporter.found.extend(unused);
    }
    reporter.found
}

impl Reporter<'_> {
    /// Returns whether all the names that imports bind are known.
    fn imports(&mut self) -> bool {
        let (ast, mut is_complete) = (self.ast, true);
        for node in ast.all([Kind::Import, Kind::Include, Kind::ImportFrom]) {
            let (path, names) = match ast.view(node) {
                View::Import { path, .. } | View::Include { path } => (ast.text(path), &[][..]),
                View::ImportFrom { path, names } => (ast.text(path), names),
                _ => continue,
            };
            let imported = self.environment.import(path, ast);
            is_complete &= (ast.kind(node) != Kind::Include || imported.is_fully_known())
                && (ast.span(node).is_empty() || !self.doubt.touches(ast.span(node)));
            let fault = match &imported {
                Imported::Missing => Some(format!("there is no module `{path}`")),
                Imported::Unreadable(why) => {
                    Some(format!("the module `{path}` cannot be read: {why}"))
                }
                Imported::Library(_) | Imported::Module(_) => None,
            };
            self.found.extend(fault.map(|message| Diagnostic::error(ast.span(node), message)));
            for name in names.iter().map(|&name| ast.children(name).next().unwrap_or(name)) {
                if imported.lacks(ast.name(name)) {
                    let message = format!("the module `{path}` has no export `{}`", ast.name(name));
                    self.suggest(name, message, imported.names().into_iter());
                }
            }
        }
        is_complete
    }

    fn unknown_names(&mut self) {
        let ast = self.ast;
        let is_excused = |this: &Self, name: NodeId| {
            this.doubt.mentions(ast.name(name))
                || !this.doubt.is_empty()
                    && ast.name_symbol(name).is_some_and(|it| this.declared.contains_key(&it))
        };
        for &(name, scope) in &self.resolution.unknown {
            let (text, span) = (ast.name(name), ast.span(name));
            let elsewhere = ast
                .name_symbol(name)
                .and_then(|it| self.declared.get(&it))
                .map(|it| ast.span(it.place));
            let message = format!("`{text}` is not declared");
            match elsewhere {
                _ if is_excused(self, name) => {}
                _ if self.environment.global(text).is_some() => {
                    self.found.push(Diagnostic::error(
                        span,
                        format!("`{text}` is built in, and cannot be assigned to"),
                    ));
                }
                None if matches!(self.environment.import(text, ast), Imported::Library(_)) => {
                    // Its import may be the very statement that is broken.
                    if self.doubt.is_empty() {
                        let message = format!("`{text}` is a module, and must be imported");
                        self.found.push(Diagnostic::error(span, message));
                    }
                }
                Some(place) => {
                    let label = if place.start > span.start {
                        "it is declared only later"
                    } else {
                        "this one is out of scope"
                    };
                    self.found
                        .push(Diagnostic::error(span, message + " here").with_label(place, label));
                }
                None => {
                    let globals = (self.found.len() < crate::MAX_SUGGESTIONS)
                        .then(|| [self.prelude_names(), self.environment.global_names()].concat());
                    let parameters =
                        self.environment.parameters().into_iter().map(|(name, _)| name);
                    let visible = self.visible(scope).filter_map(|it| Some(ast.text(it.name?)));
                    self.suggest(
                        name,
                        message,
                        visible.chain(parameters).chain(globals.into_iter().flatten()),
                    );
                }
            }
        }
        for &(tag, _) in &self.resolution.unbound_tags {
            if !is_excused(self, tag) {
                let message =
                    format!("`{}` is not declared, so this is a plain element", ast.name(tag));
                self.found.push(Diagnostic::warning(ast.span(tag), message));
            }
        }
        for &(name, scope) in &self.resolution.unknown_types {
            if !is_excused(self, name) {
                let defined = self
                    .visible(scope)
                    .filter(|it| it.role == Role::Definition)
                    .filter_map(|it| Some(ast.text(it.name?)));
                self.suggest(
                    name,
                    format!("there is no type `{}`", ast.name(name)),
                    defined.chain(
                        types::builtin_names()
                            .chain(self.environment.extension_types())
                            .map(|it| it as &str),
                    ),
                );
            }
        }
    }

    fn prelude_names<'a>(&self) -> Vec<&'a str>
    where
        Self: 'a,
    {
        let (ast, environment): (&'a Ast, &'a dyn Environment) = (self.ast, self.environment);
        let names = |node| match ast.view(node) {
            View::Include { path } => environment.import(ast.text(path), ast).names(),
            _ => Vec::new(),
        };
        ast.prelude_imports().flat_map(names).collect()
    }

    fn visible<'a>(&self, scope: ScopeId) -> impl Iterator<Item = &'a Variable> + use<'a>
    where
        Self: 'a,
    {
        let resolution: &'a Resolution = self.resolution;
        let scopes = std::iter::successors(Some(scope), |&scope| resolution.scopes[scope].parent);
        scopes
            .flat_map(|scope| &resolution.scopes[scope].variables)
            .map(|&it| &resolution.variables[it])
    }

    fn suggest<'a>(&mut self, name: NodeId, message: String, known: impl Iterator<Item = &'a str>) {
        let meant = (self.found.len() < crate::MAX_SUGGESTIONS)
            .then(|| closest(self.ast.name(name), known))
            .flatten();
        self.found.push(Diagnostic::error(self.ast.span(name), message).did_you_mean(meant));
    }

    fn assignments(&mut self) {
        let ast = self.ast;
        for node in ast.all(ASSIGNING) {
            let target = match ast.view(node) {
                View::Assign { target, .. } | View::Step { target, .. } => target,
                View::Compound { operation } => ast.children(operation).next().unwrap_or(operation),
                _ => continue,
            };
            let ([candidate, ..], name) = (self.resolution.lookup(target).0, ast.name(target))
            else {
                continue;
            };
            let variable = &self.resolution.variables[candidate.variable];
            if candidate.is_constant && !self.doubt.mentions(name) {
                let error = Diagnostic::error(
                    ast.span(target),
                    format!("`{name}` is a constant, and cannot be assigned to"),
                );
                self.found.push(error.with_label(ast.span(variable.place), "declared here"));
            } else if variable.role == Role::Implicit
                && variable.place == target
                && self.doubt.is_empty()
                && !ast.has(Setting::AssigningDeclares)
            {
                let known = self
                    .visible(variable.scope)
                    .filter(|it| it.name != variable.name)
                    .filter_map(|it| Some(ast.text(it.name?)));
                self.suggest(
                    target,
                    format!("`{name}` is not declared, so this assignment declares it"),
                    known,
                );
                self.found.last_mut().expect("it was just added").severity = Severity::Warning;
            }
        }
    }

    fn duplicates(&mut self) {
        let diagnose = if self.ast.has(Setting::DeclaredNames) {
            Diagnostic::error
        } else {
            Diagnostic::warning
        };
        // A pattern that binds a name twice has an error of its own.
        let reported: FxHashSet<_> = self.ast.errors().iter().map(|it| it.span).collect();
        for &(one, other) in
            self.resolution.duplicates.iter().filter(|it| !reported.contains(&self.ast.span(it.0)))
        {
            let message = format!("`{}` is declared twice", self.ast.name(one));
            self.found.push(
                diagnose(self.ast.span(one.max(other)), message)
                    .with_label(self.ast.span(one.min(other)), "first here"),
            );
        }
    }

    fn unused(&self) -> Vec<Diagnostic> {
        let (ast, mut found) = (self.ast, Vec::new());
        let namespaces = ast.all([Kind::Namespace]);
        let namespaces: FxHashSet<ScopeId> =
            namespaces.filter_map(|node| self.resolution.scope_of(node)).collect();
        // A name that a slip has left unused is reported once, at the slip.
        let unknown: Vec<&str> = self
            .resolution
            .unknown
            .iter()
            .take(crate::MAX_SUGGESTIONS)
            .map(|&(name, _)| ast.name(name))
            .collect();
        for variable in self.resolution.variables.iter().filter(|it| !it.is_read && !it.is_exported)
        {
            let Some(name) =
                variable.name.map(|name| ast.text(name)).filter(|name| !name.starts_with('_'))
            else {
                continue;
            };
            let is_expected_use = match variable.role {
                Role::Variable | Role::Constant => true,
                Role::Import => ast.kind(variable.declaration) != Kind::Include,
                // The host may call those of the program itself.
                Role::Function | Role::Definition => variable.scope != TOP_SCOPE,
                Role::Implicit | Role::Parameter | Role::Hidden => false,
            };
            let is_offered = namespaces.contains(&variable.scope) && !variable.is_private;
            if is_expected_use
                && !is_offered
                && unknown.iter().all(|slip| closest(slip, [name]).is_none())
            {
                let verb = if variable.is_assigned { "read" } else { "used" };
                let mut warning = Diagnostic::warning(
                    ast.span(variable.place),
                    format!("`{name}` is never {verb}"),
                );
                warning.help = (variable.role == Role::Import && name.contains(['-', '.', ' ']))
                    .then(|| "give the import a name that can be written".to_owned());
                found.push(warning);
            }
        }
        found
    }
}
