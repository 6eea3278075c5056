//! What langyard's own tools need beyond the API. It may change in any release.

use std::collections::BTreeSet;
use std::path::Path;

use langyard_analysis::types::survey::{self, Survey};
use langyard_ast::Setting;
use langyard_grammar::files::{self, Files};
pub use langyard_runtime::oversized_integer;
pub use langyard_vm::Next;

use crate::grammar::Way;
use crate::{Ast, Checker, Diagnostic, Error, Grammar, Loader, Source};

pub fn inside(ast: &Ast) -> &langyard_ast::Ast {
    &ast.inner
}

/// Whether its language runs only programs that `check` finds no errors in.
pub fn is_checked_before_run(ast: &Ast) -> bool {
    ast.inner.has(Setting::StrictTypes) || ast.inner.has(Setting::DeclaredNames)
}

/// The errors that `check` finds in one file, without its warnings.
pub fn require_no_errors(checker: &Checker, ast: &Ast) -> Result<(), Error> {
    let mut errors = checker.check(ast);
    errors.retain(Diagnostic::is_error);
    if errors.is_empty() { Ok(()) } else { Err(Error::in_source(ast.inner.source(), errors)) }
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
    if let Ok(Way::Ordered(tiers)) = grammar.way() {
        return tiers.parser().vm().next_at(text, offset, grammar.limits(text));
    }
    // Earley's parser stops at the first error, and knows all that could have come there.
    let stopped = format!("{}\u{1}", &text[..offset]);
    let tree = grammar.parse(&stopped);
    let expected = tree.errors().iter().filter(|it| it.span.start == offset);
    let quoted = expected
        .flat_map(|it| &it.expected)
        .filter_map(|it| it.strip_prefix('`')?.strip_suffix('`'));
    Next { spellings: quoted.map(str::to_owned).collect(), has_open_token: false }
}

/// The texts of the tokens that the grammar spells out.
pub fn spellings(grammar: &Grammar) -> BTreeSet<String> {
    match grammar.way() {
        Ok(Way::Ordered(tiers)) => tiers.parser().vm().spellings(),
        _ => BTreeSet::new(),
    }
}

/// For tests: compiled programs collect at the first safe point after each allocation.
#[cfg(feature = "wasm")]
pub fn stressed(mut host: crate::Host) -> crate::Host {
    host.is_stressed = true;
    host
}
