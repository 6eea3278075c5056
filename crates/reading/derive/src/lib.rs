//! The macro behind `#[derive(langyard::Parser)]`.
//!
//! This crate is internal to `langyard` and may change in any release.

use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use langyard_grammar::files::{self, Files};
use langyard_grammar::notations::NotationInfo;
use langyard_grammar::{Checked, Entry};
use langyard_syntax::{Diagnostic, LineIndex, Source};
use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Expr, ExprLit, Ident, Lit, LitStr, Result};

/// Makes a struct the parser of a grammar file, with the types of its nodes in a module beside it.
///
/// | Attribute | Says |
/// |---|---|
/// | `#[grammar = "query.yard"]` | the file, from the folder of `Cargo.toml` or from `src`; `.yard`, `.pest` or `.bnf` |
/// | `#[rule = "expr"]` | where to start, if not where the grammar does |
/// | `#[module = "syntax"]` | the name of the module, if not that of the struct in snake case |
#[proc_macro_derive(Parser, attributes(grammar, rule, module))]
pub fn derive_parser(input: TokenStream) -> TokenStream {
    syn::parse(input)
        .and_then(|input| derive(&input))
        .unwrap_or_else(|error| error.into_compile_error().into())
}

fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let DeriveInput { ident: name, vis, generics, .. } = input;
    let file = attribute(input, "grammar")?.ok_or_else(|| {
        Error::new(name.span(), "name the grammar: `#[grammar = \"query.yard\"]`")
    })?;
    let module: Ident = match attribute(input, "module")? {
        Some(module) => module.parse()?,
        None => syn::parse_str(&name.to_string().to_snake_case()).map_err(|_| {
            Error::new(name.span(), "in snake case this is a keyword, so name the module for the types: `#[module = \"syntax\"]`")
        })?,
    };
    let (path, root) = read(&file)?;
    let mut files = Files::new(&root, path.parent(), Vec::new());
    let refuse = |faults: Vec<Diagnostic>| {
        let errors = faults.iter().map(|fault| Error::new(file.span(), describe(fault, &root)));
        errors
            .reduce(|mut all, next| {
                all.combine(next);
                all
            })
            .expect("a refusal has a reason")
    };
    if path.extension().is_some_and(|it| it == "json") {
        return Err(Error::new(
            file.span(),
            "name the grammar's own file, or use `langyard generate --target rust` on the saved one",
        ));
    }
    let notation = NotationInfo::assumed_for(&path);
    let checked = Checked::from_notation(notation, root.clone(), None, &mut |path, user| {
        files.find(path, user)
    })
    .map_err(refuse)?;
    let rule = attribute(input, "rule")?
        .map(|rule| checked.entry_rule(&rule.value()).map_err(|why| Error::new(rule.span(), why)));
    let entry = Entry { rule: rule.unwrap_or(Ok(checked.start().rule))?, ..checked.start() };
    let code = langyard_codegen::rust(&checked, entry).map_err(refuse)?;
    let mut paths: Vec<String> =
        files.paths().map(|path| path.to_string_lossy().into_owned()).collect();
    paths.sort();
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let head = quote! {
        // This makes Cargo build again when one of them changes.
        #(const _: &[u8] = include_bytes!(#paths);)*

        impl #parameters ::langyard::Parser for #name #arguments #bounds {
            type Root<'t, M: ::langyard::typed::Mode> = <#module::Parser as ::langyard::Parser>::Root<'t, M>;

            fn engine() -> &'static ::langyard::generated::v1::Engine {
                <#module::Parser as ::langyard::Parser>::engine()
            }
        }

        /// The types of the nodes that the parser beside this module gives.
        #vis mod #module
    };
    let body: TokenStream = format!("{{{code}}}").parse().expect("the code is Rust");
    Ok([head.into(), body].into_iter().collect::<TokenStream>())
}

fn attribute(input: &DeriveInput, name: &str) -> Result<Option<LitStr>> {
    let mut all = input.attrs.iter().filter(|attribute| attribute.path().is_ident(name));
    let Some(first) = all.next() else { return Ok(None) };
    match (&first.meta.require_name_value()?.value, all.next()) {
        (_, Some(second)) => {
            Err(Error::new_spanned(second, format!("there can be only one `{name}`")))
        }
        (Expr::Lit(ExprLit { lit: Lit::Str(text), .. }), None) => Ok(Some(text.clone())),
        (other, None) => Err(Error::new_spanned(other, "expected a string")),
    }
}

fn read(file: &LitStr) -> Result<(PathBuf, Source)> {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let [direct, in_source] =
        [package.clone(), package.join("src")].map(|folder| folder.join(file.value()));
    let path = if in_source.exists() && !direct.exists() { in_source } else { direct };
    // The compiler's own messages have paths from where it runs.
    let here = std::env::current_dir().unwrap_or_default();
    let name = Path::to_string_lossy(path.strip_prefix(here).unwrap_or(&path)).into_owned();
    let text = files::read(&path)
        .map_err(|why| Error::new(file.span(), format!("cannot read {name}: {why}")))?;
    Ok((path, Source::new(name, text)))
}

/// A macro cannot give an error a place in another file, so the message has it.
fn describe(fault: &Diagnostic, root: &Source) -> String {
    let Source { name, text, .. } = fault.source.as_deref().unwrap_or(root);
    let lines = LineIndex::new(text);
    let position = lines.position(text, fault.span.start);
    let line: String =
        text[lines.line(text, position.line).range()].trim().chars().take(200).collect();
    let help = fault.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    format!("{}\n--> {name}:{position}\n  | {line}{help}", fault.message)
}
