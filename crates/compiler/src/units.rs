//! The files of a program, and what can be told of each before it is compiled.

use langyard_analysis::resolve::{FunctionId, Otherwise, Resolution, VariableId, resolve};
use langyard_analysis::widening::Widening;
use langyard_analysis::{Environment, Imported};
use langyard_ast::{Ast, Kind, NodeId, Setting, View};
use langyard_runtime::{Host, Linker, MODULES, Surroundings};
use langyard_syntax::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Context<'a> {
    pub host: &'a Host,
    pub modules: Option<&'a dyn Modules>,
    pub optimizes: bool,
}

/// Where the other files of a program come from.
pub trait Modules: Linker {
    /// With no importer, the path is the name of a library. One module is always the same `Ast`.
    fn find(&self, path: &str, importer: Option<&str>) -> Found<&Ast>;
}

#[derive(Clone)]
pub enum Found<T> {
    Module(T),
    /// The file from which the program starts.
    Entry,
    Missing,
    /// With the message of the error that the import raises.
    Unusable(String),
}

pub struct Unit {
    pub ast: Ast,
    pub resolution: Resolution,
    pub widening: Widening,
    /// By import or call of `Lib.load`, the unit that it means. Those of built-in modules have none.
    pub links: FxHashMap<NodeId, Found<usize>>,
    /// By function, its node and the class that it is written in.
    pub functions: FxHashMap<FunctionId, (NodeId, Option<NodeId>)>,
    /// By node, whether it may store into a variable.
    pub stores: Vec<bool>,
    /// The variables that always hold a built-in module, or with its name, an export of one.
    built_in: FxHashMap<VariableId, (&'static str, Option<String>)>,
}

#[derive(Default)]
pub struct Units {
    /// The entry comes first.
    pub all: Vec<Unit>,
    /// The built-in modules whose records the program may change or hand on. The others need none.
    pub escaping: FxHashSet<&'static str>,
    /// Whether any class might have a method such as `__add`.
    pub has_magic: bool,
    /// The names of the fields that make a float of an integer.
    pub float_fields: FxHashSet<String>,
}

/// An import, or a call of `Lib.load`, that needs another file.
struct Request {
    node: NodeId,
    path: String,
    /// A library has none.
    importer: Option<String>,
}

pub fn gather(entry: &Ast, context: &Context<'_>) -> Result<Units, Vec<Diagnostic>> {
    let (mut written, mut units) = (vec![entry], Units::default());
    let mut indexes: FxHashMap<*const Ast, usize> = FxHashMap::default();
    let mut for_imports = context.host.clone();
    for_imports.parameters.clear();
    while let Some(&ast) = written.get(units.all.len()) {
        let host = if units.all.is_empty() { context.host } else { &for_imports };
        let environment = Surroundings::new(host, context.modules.map(|it| it as &dyn Linker), ast);
        let mut obstacles = langyard_analysis::obstacles(ast, &environment);
        if ast.has(Setting::FloatsOnly) != entry.has(Setting::FloatsOnly) {
            obstacles.push(refusal(
                ast,
                ast.root(),
                "a program whose files differ in the setting `FloatsOnly`",
            ));
        }
        if !obstacles.is_empty() {
            obstacles
                .iter_mut()
                .for_each(|it| _ = it.source.get_or_insert_with(|| ast.source().clone()));
            return Err(obstacles);
        }
        let ast = if context.optimizes { langyard_analysis::optimize(ast) } else { ast.clone() };
        let mut unit = Unit::new(ast, &environment);
        for Request { node, path, importer } in
            unit.requests(&environment, &mut units.escaping).map_err(|it| vec![*it])?
        {
            let modules =
                context.modules.filter(|_| importer.is_none() || !MODULES.contains(&&*path));
            let link = match modules.map(|it| it.find(&path, importer.as_deref())) {
                Some(Found::Module(ast)) => {
                    Found::Module(*indexes.entry(ast).or_insert_with(|| {
                        written.push(ast);
                        written.len() - 1
                    }))
                }
                Some(Found::Entry) => Found::Entry,
                Some(Found::Unusable(why)) => Found::Unusable(why),
                Some(Found::Missing) | None => Found::Missing,
            };
            unit.links.insert(node, link);
        }
        units.has_magic |= unit.ast.texts().any(|it| it.starts_with("__"));
        units.float_fields.extend(unit.float_fields().map(str::to_owned));
        units.all.push(unit);
    }
    Ok(units)
}

pub fn refusal(ast: &Ast, node: NodeId, what: &str) -> Diagnostic {
    let mut error =
        Diagnostic::error(ast.span(node), format!("{what} cannot be compiled to WebAssembly"));
    error.source = Some(ast.source().clone());
    error.with_help("the interpreter can run it")
}

impl Unit {
    fn new(ast: Ast, environment: &dyn Environment) -> Self {
        let resolution = resolve(&ast, environment);
        let (mut functions, mut stores) =
            (FxHashMap::default(), Vec::with_capacity(ast.node_count()));
        let mut classes = vec![None; ast.node_count()];
        for node in ast.subtree(ast.root()).rev() {
            functions
                .extend(resolution.function_of(node).map(|it| (it, (node, classes[node.index()]))));
            ast.children(node).for_each(|child| classes[child.index()] = classes[node.index()]);
            if let View::Class { members, .. } = ast.view(node) {
                members.iter().for_each(|member| classes[member.index()] = Some(node));
            }
        }
        for node in ast.subtree(ast.root()) {
            let binds = ast.name_of(node).is_some() && ast.kind(node) != Kind::Member
                || matches!(
                    ast.view(node),
                    View::Assign { .. }
                        | View::Compound { .. }
                        | View::Step { .. }
                        | View::Import { .. }
                        | View::ImportFrom { .. }
                        | View::Include { .. }
                );
            stores.push(binds || ast.children(node).any(|child| stores[child.index()]));
        }
        Self {
            widening: Widening::new(&ast, &resolution, environment),
            ast,
            resolution,
            links: FxHashMap::default(),
            functions,
            stores,
            built_in: FxHashMap::default(),
        }
    }

    fn float_fields(&self) -> impl Iterator<Item = &str> {
        let ast = &self.ast;
        let members = ast.all([Kind::Class, Kind::Structure]).flat_map(|it| ast.children(it));
        let names = members.filter_map(|it| ast.name_of(ast.unmodified(it).0));
        names.filter(|&it| self.widening.applies_to(it)).map(|it| ast.name(it))
    }

    /// Each variable that an import binds, with the name of the export.
    pub fn bound(&self, import: NodeId) -> Vec<(VariableId, &str)> {
        let (ast, resolution) = (&self.ast, &self.resolution);
        let named = ast.children(import).filter_map(|child| {
            let variable = resolution.variable_of(ast.name_of(child).unwrap_or(child))?;
            Some((variable, ast.name(ast.children(child).next().unwrap_or(child))))
        });
        let implied = resolution.bound_by(import).iter();
        named
            .chain(implied.filter_map(|&it| Some((it, ast.text(resolution.variables[it].name?)))))
            .collect()
    }

    /// The one variable that a name is sure to mean.
    pub fn certain(&self, node: NodeId) -> Option<VariableId> {
        match self.resolution.lookup(node) {
            ([only], Otherwise::Never) if self.ast.kind(node) == Kind::Name => Some(only.variable),
            _ => None,
        }
    }

    /// The built-in module and the name that `module.name` or an imported name means, unless the
    /// module's record has been changed.
    pub fn export_at(&self, node: NodeId) -> Option<(&'static str, &str)> {
        let (variable, member) = match self.ast.view(node) {
            View::Member { object, name } => (object, Some(self.ast.name(name))),
            _ => (node, None),
        };
        match (self.built_in.get(&self.certain(variable)?)?, member) {
            ((module, None), Some(name)) => Some((module, name)),
            ((module, Some(name)), None) => Some((module, name)),
            _ => None,
        }
    }

    /// Also finds out what the unit does with built-in modules.
    fn requests(
        &mut self,
        environment: &dyn Environment,
        escaping: &mut FxHashSet<&'static str>,
    ) -> Result<Vec<Request>, Box<Diagnostic>> {
        let (mut requests, mut built_in, ast) = (Vec::new(), FxHashMap::default(), &self.ast);
        let mut escape = |module, node| match module {
            "Lib" => {
                Err(Box::new(refusal(ast, node, "a use of `Lib` other than `Lib.load(\"name\")`")))
            }
            _ => Ok(_ = escaping.insert(module)),
        };
        for node in ast.subtree(ast.root()) {
            let (View::Import { path, .. }
            | View::ImportFrom { path, .. }
            | View::Include { path }) = ast.view(node)
            else {
                continue;
            };
            let path = ast.text(path);
            let is_given = |&it: &&str| {
                it == path && matches!(environment.import(path, ast), Imported::Library(_))
            };
            let Some(module) = MODULES.into_iter().find(is_given) else {
                let importer = Some(ast.source().name.clone());
                requests.push(Request { node, path: path.to_owned(), importer });
                continue;
            };
            for (id, name) in self.bound(node) {
                let (variable, is_whole) =
                    (&self.resolution.variables[id], ast.kind(node) == Kind::Import);
                let is_fixed =
                    !variable.is_assigned && !variable.is_redeclared && !variable.is_checked;
                let exists = is_whole || !environment.import(module, ast).lacks(name);
                built_in.extend(
                    (is_fixed && exists)
                        .then(|| (id, (module, (!is_whole).then(|| name.to_owned())))),
                );
                if is_whole && !is_fixed || !is_whole && module == "Lib" {
                    escape(module, node)?;
                }
            }
        }
        self.built_in = built_in;
        // Parents come first, and vouch for the uses that only read an export.
        let (mut harmless, mut written) = (FxHashSet::default(), FxHashSet::default());
        for node in ast.subtree(ast.root()).rev() {
            match ast.view(node) {
                View::Assign { target, .. } | View::Step { target, .. } => {
                    _ = written.insert(target)
                }
                View::Compound { operation } => written.extend(ast.children(operation).next()),
                View::Import { name, .. } => harmless.extend(name),
                View::Call { callee, arguments: &[name] }
                    if self.export_at(callee) == Some(("Lib", "load"))
                        && let View::String { value } = ast.view(name) =>
                {
                    requests.push(Request {
                        node,
                        path: ast.text(value).to_owned(),
                        importer: None,
                    });
                    harmless.extend(ast.children(callee));
                }
                View::Member { object, .. } if let Some((module, name)) = self.export_at(node) => {
                    let is_read =
                        !written.contains(&node) && !environment.import(module, ast).lacks(name);
                    harmless.extend((is_read && module != "Lib").then_some(object));
                }
                View::Name { .. } if !harmless.contains(&node) => {
                    if let Some(&(module, None)) =
                        self.certain(node).and_then(|it| self.built_in.get(&it))
                    {
                        escape(module, node)?;
                    }
                }
                _ => {}
            }
        }
        Ok(requests)
    }
}
