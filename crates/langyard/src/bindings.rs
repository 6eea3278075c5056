//! What the bindings for Python and JavaScript need beyond the API. It may change in any release.

use std::sync::Arc;

pub use langyard_analysis::types::form::Form;
use langyard_grammar::files::{self, BUNDLED, Files};
use langyard_runtime::{Bridge, Variadic};
pub use langyard_runtime::{Dynamic, MAX_VALUE_DEPTH, Platform};
use langyard_syntax::flat::{Names, RawNode};

use crate::{Ast, Diagnostic, Error, Grammar, Host, Loader, Source};

/// `should_stop` is asked every few thousand steps, and after each call of the host.
pub fn host_on(platform: Platform, should_stop: Option<fn() -> bool>) -> Host {
    let mut host = Host::new();
    host.inner.platform = platform;
    host.inner.capabilities.interrupt = should_stop.map(|it| Arc::new(it) as _);
    host
}

pub fn with_function(
    host: Host,
    name: &str,
    function: impl Fn(Vec<Dynamic>) -> Result<Dynamic, String> + Send + Sync + 'static,
) -> Host {
    host.fallible_function::<Variadic, _, _>(name, function)
}

pub fn error_in(name: &str, text: &str, fault: Diagnostic) -> Error {
    Error::in_source(&Arc::new(Source::new(name, text)), vec![fault])
}

pub fn form(written: &str) -> Option<Form> {
    let extensions = langyard_runtime::Host::default().extension_types().collect();
    langyard_analysis::types::form::form(written, extensions)
}

/// Why a text is no value of a built-in type such as `Date`.
pub fn literal_fault(type_name: &str, text: &str) -> Option<String> {
    langyard_runtime::Host::literal_fault(type_name, text)
}

pub fn usage_error(message: String) -> Error {
    Error::of_run(langyard_runtime::Failure::new(crate::Cause::Usage, message))
}

pub fn is_in_prelude(ast: &Ast, name: &str) -> bool {
    ast.inner.preludes().iter().map(|it| &it.ast).any(|ast| {
        let exports = ast.all([langyard_ast::Kind::Export]).flat_map(|it| ast.children(it));
        exports.filter_map(|it| ast.name_of(it)).any(|it| ast.name(it) == name)
    })
}

pub fn has_decimal_input(ast: &Ast) -> bool {
    ast.inner.has_decimal_input()
}

/// Loads the grammar in a file where there is no file system, with `read` for the text at a path.
pub fn load(
    loader: &Loader,
    path: &str,
    read: &dyn Fn(&str) -> Result<String, String>,
) -> Result<Grammar, Error> {
    let text = read(path).map_err(|why| Error::new(format!("cannot read {path}: {why}")))?;
    if crate::saved::is_saved(&text) || crate::loader::is_json(path) {
        return loader.load(path, &text);
    }
    let root = Source::new(path, text);
    let mut bundled = Files::new(&root, None, Vec::new());
    loader.load_with(root, |path, user| {
        if path.starts_with(BUNDLED) || user.name.starts_with(BUNDLED) {
            return bundled.find(path, user);
        }
        let name = files::beside(&user.name, path);
        let text = read(&name).map_err(|why| format!("cannot read the module {name}: {why}"))?;
        Ok(Source::new(name, text))
    })
}

/// The rules that a parse can start from, with the one that it does by itself first.
pub fn rules(grammar: &Grammar) -> Vec<&str> {
    let (checked, start) = (grammar.checked(), grammar.checked().start().rule);
    let name = |rule: usize| checked.grammar.rules[rule].name.text.as_str();
    let others = (0..checked.grammar.rules.len())
        .filter(|&it| it != start && checked.entry_rule(name(it)) == Ok(it));
    [start].into_iter().chain(others).map(name).collect()
}

pub fn notation_endings() -> impl Iterator<Item = &'static str> {
    langyard_grammar::notations::ALL.iter().map(|it| it.ending)
}

/// Its place among the descendants of the root.
pub fn ast_index(node: crate::ast::Node<'_>) -> usize {
    node.id.index()
}

/// The digits of a decimal in the form that JSON has for a number.
pub fn decimal_as_json(text: &str) -> Result<String, Error> {
    langyard_runtime::Decimal::parse(text).map(|it| it.to_string()).map_err(Error::new)
}

pub fn names(grammar: &Grammar) -> &Names {
    &grammar.checked().node_names
}

pub fn parse_raw(grammar: &Grammar, text: &str) -> (Vec<RawNode>, Vec<Diagnostic>) {
    grammar.parse_raw(text)
}

#[cfg(feature = "generate")]
pub use langyard_codegen::{KindView, Target};

#[cfg(feature = "generate")]
pub fn kinds(grammar: &Grammar, target: Target) -> Vec<KindView> {
    langyard_codegen::kinds(grammar.checked(), grammar.entry().rule, target)
}

/// The built-ins that a compiled program imports as `builtin`, for a loader that runs it elsewhere.
pub struct Builtins(Host, Bridge);

impl Builtins {
    pub fn new(host: Host, has_decimal_input: bool) -> Self {
        let bridge = Bridge::new(&host.inner, has_decimal_input);
        Self(host, bridge)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let (owner, name) = name.split_once('.')?;
        self.0.inner.find(Some(owner), name)
    }

    /// The arguments and the reply are in the form of a `.clbin`.
    pub fn call(&mut self, index: usize, arguments: &[u8]) -> Result<Vec<u8>, Error> {
        let reply = self.1.run(|port| port.call(index, arguments, 0));
        reply.map(Option::unwrap_or_default).map_err(Error::of_run)
    }
}
