//! The definitions of a `.lark` file, with those that it imports.

use indexmap::IndexMap;
use langyard_syntax::{Diagnostic, Source, closest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::common;
use super::syntax::{self, Change, Definition, Import};
use crate::foreign::Scanner;
use crate::ir::{Expr, ExprKind, Grammar, Name, Shape};
use crate::{Fallible, Load};

const MAX_DEPTH: usize = 20;
/// A file is read again for each way to it.
const MAX_BYTES: usize = 4 * crate::MAX_GRAMMAR_BYTES;

pub type Definitions = IndexMap<String, Definition>;

pub struct Importer<'a, 'load> {
    pub grammar: &'a mut Grammar,
    pub load: &'a mut Load<'load>,
    pub bytes: usize,
}

impl Importer<'_, '_> {
    /// Also returns what the file ignores.
    pub fn file(
        &mut self,
        source: &Source,
        offset: usize,
        depth: usize,
    ) -> Fallible<(Definitions, Vec<Expr>)> {
        let file = syntax::read(&mut Scanner::new(&source.text, offset, self.grammar.notation))?;
        let (mut imports, mut all) = (IndexMap::<String, Import>::new(), Definitions::new());
        for Import { path, is_relative, names } in file.imports {
            let import = imports.entry(path.text.clone()).or_insert(Import {
                path,
                is_relative,
                names: Vec::new(),
            });
            import.names.extend(names);
        }
        for import in imports.values() {
            self.import(import, source, depth)?
                .into_iter()
                .try_for_each(|it| change(&mut all, it, Change::Define))?;
        }
        file.definitions
            .into_iter()
            .try_for_each(|(definition, how)| change(&mut all, definition, how))?;
        Ok((all, file.ignored))
    }

    /// The names that are asked for and all that they use, the latter behind the name of their grammar.
    fn import(
        &mut self,
        import: &Import,
        user: &Source,
        depth: usize,
    ) -> Fallible<Vec<Definition>> {
        let Name { text: path, span } = &import.path;
        let all = match common::module(path, *span).filter(|_| !import.is_relative) {
            Some(all) => all,
            None => {
                let found = (self.load)(&format!("{}.lark", path.replace('.', "/")), user);
                let found = found.map_err(|why| {
                    let mut error = Diagnostic::error(*span, why);
                    let help = "of Lark's own grammars, `common` and `unicode` are built in: copy any other beside this file";
                    error.help = (!import.is_relative).then(|| help.to_owned());
                    error
                });
                let (source, offset) = self.grammar.modules.include_again(found?, *span)?;
                self.bytes += source.text.len() + 1_000;
                if depth == MAX_DEPTH || self.bytes > MAX_BYTES {
                    return Err(Diagnostic::error(
                        *span,
                        "these imports go round in a circle, or too deep",
                    )
                    .into());
                }
                self.file(&source, offset, depth + 1)?.0
            }
        };
        if let Some((name, _)) = import.names.iter().find(|it| !all.contains_key(&it.0.text)) {
            let error = Diagnostic::error(name.span, format!("`{path}` has no `{}`", name.text));
            return Err(error
                .did_you_mean(closest(&name.text, all.keys().map(String::as_str)))
                .into());
        }
        let aliases: FxHashMap<&str, &(Name, String)> =
            import.names.iter().map(|it| (&*it.0.text, it)).collect();
        let rename = |name: &mut String| {
            let (bare, prefix) = (name.strip_prefix('_').unwrap_or(name), path.replace('.', "__"));
            let hidden = &name[..name.len() - bare.len()];
            *name = aliases
                .get(name.as_str())
                .map_or_else(|| format!("{hidden}{prefix}__{bare}"), |it| it.1.clone());
        };
        let (mut due, mut used) = (Vec::from_iter(aliases.keys().copied()), FxHashSet::default());
        while let Some(name) = due.pop() {
            for alternative in all
                .get(name)
                .filter(|_| used.insert(name))
                .into_iter()
                .flat_map(|it| &it.alternatives)
            {
                alternative.visit(&mut |it| {
                    due.extend(if let ExprKind::Name { name, .. } = &it.kind {
                        Some(&**name)
                    } else {
                        None
                    })
                });
            }
        }
        let renamed = |mut definition: Definition| {
            let is_built_in = definition.length.is_some();
            if let Some((asked, _)) = aliases.get(&*definition.name.text).filter(|_| is_built_in) {
                definition.name.span = asked.span;
                definition.alternatives[0].span = asked.span;
            }
            definition.parameters.iter_mut().chain([&mut definition.name.text]).for_each(&rename);
            for alternative in &mut definition.alternatives {
                alternative.visit_mut(&mut |expr| {
                    if let ExprKind::Name { name, .. }
                    | ExprKind::Shaped { shape: Shape::Node(name), .. } = &mut expr.kind
                    {
                        rename(name);
                    }
                });
            }
            definition
        };
        Ok(all.values().filter(|it| used.contains(&*it.name.text)).cloned().map(renamed).collect())
    }
}

fn change(all: &mut Definitions, definition: Definition, how: Change) -> Fallible<()> {
    let Name { text: name, span } = definition.name.clone();
    match (all.get_mut(&name), how) {
        (Some(first), Change::Define) => {
            let error = Diagnostic::error(span, format!("`{name}` is defined twice"))
                .with_label(first.name.span, "first here");
            return Err(error
                .with_help("`%override` replaces it, and `%extend` adds to it")
                .into());
        }
        (None, Change::Override | Change::Extend) => {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` is not defined above this place"),
            )
            .into());
        }
        (Some(first), Change::Extend) => {
            first.alternatives.splice(..0, definition.alternatives);
            first.length = None;
        }
        (_, Change::Define | Change::Override) => _ = all.insert(name, definition),
    }
    Ok(())
}
