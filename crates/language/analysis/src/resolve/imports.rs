//! Imports that are sound one by one, but not together.

use langyard_ast::{Ast, Kind, NodeId, View, with_stack};
use langyard_syntax::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolution;
use crate::{Environment, Imported, Module};

pub fn faults(
    ast: &Ast,
    environment: &dyn Environment,
    resolution: &Resolution,
) -> Vec<Diagnostic> {
    let mut found = clashes(ast, environment, resolution);
    found.extend(replacements(ast, resolution));
    let mut search = Search { own: ast, environment, seen: FxHashSet::default(), way: Vec::new() };
    for (import, path, module) in certain_imports(ast, environment) {
        if search.follow(path, module) == Leads::Back {
            let way: Vec<String> = search.way.drain(..).map(|it| format!("`{it}`")).collect();
            let message = format!(
                "this import will fail, since it leads back here: {}",
                way.join(" imports ")
            );
            let help = "move what they share to another module, or import inside a function";
            found.push(Diagnostic::error(ast.span(import), message).with_help(help));
        }
    }
    found
}

/// Names that the file uses, and that two includes of one scope bind.
fn clashes(ast: &Ast, environment: &dyn Environment, resolution: &Resolution) -> Vec<Diagnostic> {
    let (mut found, mut first) = (Vec::new(), FxHashMap::default());
    for include in ast.all([Kind::Include]).filter(|it| !ast.settings().contains(it)) {
        let View::Include { path } = ast.view(include) else { continue };
        let identity = |path| match environment.import(ast.text(path), ast) {
            Imported::Module(module) => Ok(std::ptr::from_ref(module)),
            _ => Err(path),
        };
        for &id in resolution.bound_by(include) {
            let variable = &resolution.variables[id];
            let Some(name) = variable.name.filter(|_| variable.is_read) else { continue };
            let (other, other_path) =
                *first.entry((variable.scope, name)).or_insert((include, path));
            if identity(other_path) != identity(path) {
                let [name, one, two] = [name, other_path, path].map(|it| ast.text(it));
                let message = format!("both `{one}` and `{two}` give `{name}`");
                let error = Diagnostic::error(ast.span(include), message)
                    .with_label(ast.span(other), "the other");
                found.push(error.with_help("import one of them by name"));
            }
        }
    }
    found
}

/// Imports at the top that give a name which the file uses another meaning than it has had so far.
fn replacements(ast: &Ast, resolution: &Resolution) -> Vec<Diagnostic> {
    let (mut found, mut first) = (Vec::new(), FxHashMap::default());
    for node in ast.body().iter().map(|&it| ast.unmodified(it).0) {
        let (path, names) = match ast.view(node) {
            View::ImportFrom { path, names } => {
                (Some(path), names.iter().map(|&it| ast.name_of(it).unwrap_or(it)).collect())
            }
            View::Include { path } => (Some(path), Vec::new()),
            _ => (None, Vec::from_iter(ast.name_of(node))),
        };
        let named = names.into_iter().filter_map(|it| resolution.variable_of(it));
        for id in named.chain(resolution.bound_by(node).iter().copied()) {
            let (variable, &mut (other, other_path)) =
                (&resolution.variables[id], first.entry(id).or_insert((node, path)));
            let are_includes = [node, other].map(|it| ast.kind(it)) == [Kind::Include; 2];
            if let Some(name) = variable.name.filter(|_| {
                variable.is_read && path.is_some() && path != other_path && !are_includes
            }) {
                let warning = Diagnostic::warning(
                    ast.span(node),
                    format!("this replaces `{}`", ast.text(name)),
                );
                found.push(warning.with_label(ast.span(other), "first here"));
            }
        }
    }
    found
}

/// Those among the statements at the top, which run whenever the file does.
fn certain_imports<'a>(
    ast: &'a Ast,
    environment: &'a dyn Environment,
) -> impl Iterator<Item = (NodeId, &'a str, &'a Module)> {
    ast.body().iter().filter_map(move |&node| {
        let (View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path }) =
            ast.view(node)
        else {
            return None;
        };
        let Imported::Module(module) = environment.import(ast.text(path), ast) else { return None };
        Some((node, ast.text(path), module))
    })
}

struct Search<'a> {
    own: &'a Ast,
    environment: &'a dyn Environment,
    seen: FxHashSet<*const Module>,
    /// The paths of the imports that are being followed.
    way: Vec<&'a str>,
}

#[derive(PartialEq, Eq)]
enum Leads {
    Nowhere,
    /// Into a cycle of other files, whose own checks report it.
    Elsewhere,
    Back,
}

impl<'a> Search<'a> {
    fn follow(&mut self, path: &'a str, module: &'a Module) -> Leads {
        let (own, other) = (self.own.source(), module.ast.source());
        let file = |name: &'a str| name.rsplit(['/', '\\']).next();
        if module.is_acyclic.get().is_some() {
            return Leads::Nowhere;
        }
        self.way.push(path);
        // The importer may spell the folders in another way. A namesake elsewhere imports other files.
        let may_be_own = file(&own.name) == file(&other.name) && own.text == other.text;
        let targets =
            |ast| certain_imports(ast, self.environment).map(|it| std::ptr::from_ref(it.2));
        if may_be_own && targets(self.own).eq(targets(&module.ast)) {
            return Leads::Back;
        }
        let mut leads = if self.seen.insert(module) { Leads::Nowhere } else { Leads::Elsewhere };
        let is_new = leads == Leads::Nowhere;
        for (_, path, next) in certain_imports(&module.ast, self.environment).filter(|_| is_new) {
            match with_stack(|| self.follow(path, next)) {
                Leads::Back => return Leads::Back,
                Leads::Elsewhere => leads = Leads::Elsewhere,
                Leads::Nowhere => {}
            }
        }
        if leads == Leads::Nowhere {
            _ = module.is_acyclic.set(());
        }
        self.way.pop();
        leads
    }
}
