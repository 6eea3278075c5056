//! What langyard's own tools need beyond the API. It may change in any release.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use langyard_analysis::types::survey::{self, Survey};
use langyard_ast::{Argument, Builder, Kind, NodeId, Setting};
pub use langyard_grammar::files::beside;
use langyard_grammar::files::{self, Files};
pub use langyard_grammar::ir::ScriptKind;
pub use langyard_model::{FileId, Target};
pub use langyard_runtime::{
    Failure, MODULES as BUILTIN_MODULES, Sandbox, debug, redact_url, time_since_1970,
};
pub use langyard_syntax::{LineIndex, closest};
pub use langyard_vm::Next;

pub use crate::docs::lines_above;
pub use crate::model::on_disk;
pub use crate::model::store::{Open, Opened, Shape, Store};
pub use crate::scripts::{as_script, host_for_checking as check_script_host};
#[cfg(feature = "wasm")]
pub use crate::tiering::{ModuleCache, compile_within_limits, run_on_faster, with_cache};
use crate::{Ast, Checker, Diagnostic, Error, Grammar, Host, Loader, Model, ModelFile, Source};

pub const PRELUDE_SCHEME: &str = langyard_ast::Prelude::SCHEME;

pub fn inside(ast: &Ast) -> &langyard_ast::Ast {
    &ast.inner
}

/// As [`Tree::write_json`](crate::Tree::write_json), with the name of the file in the root.
pub fn write_json_of_file(
    tree: &crate::Tree<'_>,
    file: &str,
    out: &mut impl std::io::Write,
) -> std::io::Result<()> {
    crate::output::json(out, tree.root(), Some(file))
}

/// For a program that has been compiled from `ast` by way of bytes.
pub fn program_of(program: crate::Program, ast: &Ast) -> crate::Program {
    program.of(ast)
}

/// Its programs run only in the interpreter.
pub fn with_debugger(mut host: Host, debugger: Arc<dyn debug::Debugger>) -> Host {
    host.inner.debug(debugger);
    host.optimize(false)
}

/// What [`debug::Pause::evaluate`] runs. There, the object of a method is the variable `this`.
pub fn compile_input(
    host: &Host,
    input: &Ast,
    declared: Vec<(String, String)>,
) -> Result<Arc<langyard_runtime::Module>, Error> {
    let (old, mut copies) = (&input.inner, Vec::<NodeId>::new());
    let mut builder = Builder::new(old.source().clone());
    for node in old.subtree(old.root()) {
        let copy = match old.kind(node) {
            Kind::This => builder.add(Kind::Name, old.span(node), &[Argument::Text("this")]),
            _ => builder.copy(old, node, |child| copies[child.index()]),
        };
        copies.push(copy.map_err(Error::new)?);
    }
    let inner = builder.finish_in_place_of(copies[old.root().index()], old).map_err(Error::new)?;
    host.session().compile(&Ast { inner, ..input.clone() }, declared).map(|it| it.2)
}

/// Where each statement starts at which a debugger can stop.
pub fn statement_starts(ast: &Ast) -> BTreeSet<usize> {
    langyard_lowering::statements(&ast.inner).map(|(node, _)| ast.inner.span(node).start).collect()
}

/// The usual name of an inspection, with the number that it takes by default.
pub fn inspection(name: &str) -> Option<(&'static str, Option<usize>)> {
    let found = langyard_analysis::inspect::find(name).ok()?;
    let default = |it: &_| {
        if let &langyard_analysis::inspect::Parameter::Number(default) = it {
            default
        } else {
            None
        }
    };
    Some((found.names[0], found.parameters.first().and_then(default)))
}

pub fn inspection_names() -> impl Iterator<Item = &'static str> {
    langyard_analysis::inspect::all().map(|it| it.names[0])
}

pub fn store(model: &Model) -> &Store {
    &model.store
}

pub fn store_mut(model: &mut Model) -> &mut Store {
    Arc::make_mut(&mut model.store)
}

pub fn model_of(file: ModelFile<'_>) -> &Model {
    file.model
}

pub fn model_file(model: &Model, id: FileId) -> ModelFile<'_> {
    ModelFile { model, id }
}

/// The kinds of node that a choice rule of a model passes on.
pub fn choices<'a>(grammar: &'a Grammar, rule: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (kinds, naming) = (&grammar.checked().node_names.kinds, grammar.checked().naming.as_ref());
    let rule = naming
        .zip(kinds.iter().rposition(|it| it.name == rule))
        .map(|(naming, kind)| &naming.rules[kind]);
    rule.into_iter().flat_map(|it| &it.choices).map(|&it| &*kinds[usize::from(it)].name)
}

/// Follows all its references, runs no script, and counts the faults.
pub fn name_faults(file: ModelFile<'_>) -> usize {
    file.model.store.resolve(|it| it.faults(file.id)).len()
}

/// Whether each file of a model sees all others.
pub fn shares_names(grammar: &Grammar) -> bool {
    grammar
        .checked()
        .naming
        .as_ref()
        .is_some_and(|it| it.sharing == langyard_model::naming::Sharing::All)
}

/// The modules that a program carries inside it.
pub fn preludes(ast: &Ast) -> impl Iterator<Item = Ast> {
    ast.inner.preludes().iter().map(|prelude| Ast::new(prelude.ast.clone()))
}

/// For a module of another language than its importer's.
pub fn with_implicit_exports(ast: Ast) -> Ast {
    Ast { inner: ast.inner.with_implicit_exports(), ..ast }
}

/// The name and the kind of each prelude and check script.
pub fn scripts(grammar: &Grammar) -> impl Iterator<Item = (&str, ScriptKind)> {
    grammar.scripts().files.iter().map(|file| (file.name.as_str(), file.kind))
}

/// The language of a prelude or a check script, unless it is that of the grammar itself.
pub fn script_language<'a>(grammar: &'a Grammar, name: &str) -> Option<&'a Grammar> {
    grammar.scripts().files.iter().find(|file| file.name == name)?.language.as_ref()
}

/// Whether the program runs only if `check` finds no errors in it.
pub fn is_checked_before_run(host: &Host, ast: &Ast) -> bool {
    has_facts(host) || ast.inner.has(Setting::StrictTypes) || ast.inner.has(Setting::DeclaredNames)
}

/// The errors that `check` finds in one file, without its warnings.
pub fn require_no_errors(checker: &Checker, ast: &Ast) -> Result<(), Error> {
    let mut errors = checker.check(ast);
    errors.retain(Diagnostic::is_error);
    if errors.is_empty() { Ok(()) } else { Err(Error::in_source(ast.inner.source(), errors)) }
}

pub fn has_facts(host: &crate::Host) -> bool {
    host.inner.has_facts
}

/// The names that a program reads and that mean nothing, or a built-in function where none makes sense.
pub fn free_names(checker: &Checker, ast: &Ast) -> Vec<String> {
    use langyard_analysis::Environment;
    use langyard_analysis::resolve::{Otherwise, resolve};
    use langyard_ast::Kind;
    let (surroundings, ast) = (checker.surroundings(ast), &ast.inner);
    let resolution = resolve(ast, &surroundings);
    let is_free = |&(parent, name): &(_, _)| match resolution.lookup(name) {
        ([], Otherwise::Global(index)) => {
            let takes_data = langyard_ast::BinaryOp::has(ast.kind(parent))
                || matches!(
                    ast.kind(parent),
                    Kind::Member | Kind::Index | Kind::Switch | Kind::Template
                );
            takes_data && surroundings.global_type(index as usize).starts_with('(')
        }
        _ => resolution.is_unknown(name),
    };
    let all =
        ast.subtree(ast.root()).flat_map(|parent| ast.children(parent).map(move |it| (parent, it)));
    all.filter(is_free).map(|it| ast.name(it.1).to_owned()).collect()
}

/// The same for all names that it reads or assigns to, but does not itself declare first.
pub fn outer_names(checker: &Checker, ast: &Ast) -> BTreeSet<String> {
    use langyard_analysis::resolve::{Otherwise, TOP_SCOPE, resolve};
    let (resolution, ast) = (resolve(&ast.inner, &checker.surroundings(ast)), &ast.inner);
    let is_outer = |&name: &langyard_ast::NodeId| match resolution.lookup(name) {
        ([], Otherwise::Undefined) => resolution.is_unknown(name),
        ([.., last], Otherwise::Never) => resolution.variables[last.variable].scope < TOP_SCOPE,
        _ => true,
    };
    ast.all([langyard_ast::Kind::Name]).filter(is_outer).map(|it| ast.name(it).to_owned()).collect()
}

#[cfg(feature = "wasm")]
pub fn compiled_parameters(bytes: &[u8]) -> Vec<String> {
    langyard_compiler::file::describe(bytes).map(|it| it.parameters).unwrap_or_default()
}

pub fn survey<T>(checker: &Checker, ast: &Ast, ask: impl FnOnce(&mut Survey<'_>) -> T) -> T {
    survey::survey(&ast.inner, &checker.surroundings(ast), ask)
}

/// Their names begin with `std/`.
pub fn bundled_modules() -> impl Iterator<Item = Source> {
    let all = langyard_languages::MODULES.iter();
    all.map(|(path, text)| Source::new([files::BUNDLED, path].concat(), *text))
}

/// Loads the grammar at `path`, with `read` for the text of each file.
pub fn load(
    loader: &Loader,
    path: &Path,
    read: &dyn Fn(&Path) -> Result<String, String>,
) -> Result<Grammar, Error> {
    let name = path.to_string_lossy();
    let text = read(path).map_err(|why| Error::new(format!("cannot read {name}: {why}")))?;
    if crate::Notation::of_file(path).is_none() {
        return loader.load(&name, &text);
    }
    let root = Source::new(name, text);
    let mut files = Files::new(&root, path.parent(), Vec::new());
    loader.load_with(root, |path, user| files.find_with(path, user, read))
}

/// What can begin at `offset` of a text that may have errors.
pub fn next_at(grammar: &Grammar, text: &str, offset: usize) -> Next {
    let next = grammar.parser().map(|parser| parser.next_at(text, offset, grammar.limits(text)));
    next.unwrap_or_default()
}

/// The texts of the tokens that the grammar spells out.
pub fn spellings(grammar: &Grammar) -> BTreeSet<String> {
    grammar.parser().map(|parser| parser.spellings()).unwrap_or_default()
}

/// Whether the `word` rule matches all of a text.
pub fn is_word(grammar: &Grammar, text: &str) -> bool {
    grammar.parser().is_ok_and(|parser| parser.is_word(text))
}

/// For tests: compiled programs are cut into small pieces, and collect at the first safe point after each allocation.
#[cfg(feature = "wasm")]
pub fn stressed(mut host: crate::Host) -> crate::Host {
    host.is_stressed = true;
    host
}

/// The grammar for formatting and searching a file, if that is itself a grammar in a notation that has one.
pub fn grammar_of_notation(path: &std::path::Path) -> Option<&'static Grammar> {
    use langyard_grammar::notations::ALL;
    static LOADED: [std::sync::OnceLock<Grammar>; ALL.len()] =
        [const { std::sync::OnceLock::new() }; ALL.len()];
    let index = crate::Notation::of_file(path)? as usize;
    let text = ALL[index].exact_grammar?;
    Some(LOADED[index].get_or_init(|| Grammar::from_yard(text).expect("it is sound")))
}

/// Says that up to `total` bytes are to be formatted or searched, and after how many that is sure enough to compile for it.
pub fn expect_texts(grammar: &Grammar, total: u64, sample: u64) {
    if let Ok(langyard_parser::Parser::Peg(peg)) = grammar.concrete(false).map(|it| &it.parser) {
        peg.engines().expect(total, sample);
    }
}
