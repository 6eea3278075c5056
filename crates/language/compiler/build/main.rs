//! Compiles the support library in `support/`, and writes its code as tables for `src/support.rs`.

#![expect(clippy::disallowed_methods, reason = "it runs only when the crate is built")]

mod calls;
#[expect(dead_code, unused_imports, reason = "the rest is for compiled programs")]
#[path = "../src/code.rs"]
mod code;
mod expressions;
mod library;
mod portable;
mod statements;
mod syntax;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use heck::ToShoutySnakeCase;
use langyard_core::{MemberFlags, Tag, Truth};
use langyard_grammar::{Checked, Compiled, Optimizations};
use langyard_syntax::flat::FlatTree;
use langyard_vm::{DEFAULT_DEPTH_LIMIT, Limits, Vm};

use library::{Library, Type};
use statements::Body;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grammar = Checked::from_yard(include_str!("../support/support.yard"))
        .map_err(|it| format!("{it:?}"))?;
    let Compiled { careful, fast, vocabulary } =
        grammar.compile(grammar.start(), Optimizations::ALL).map_err(|it| format!("{it:?}"))?;
    let (parser, mut library) = (Vm::new(careful, &fast, vocabulary), Library::default());
    for path in files(&std::env::var("DEP_LANGYARD_RUNTIME_PORTABLE")?, "rs")? {
        portable::read(&std::fs::read_to_string(&path)?, &mut library)
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    for path in files("support", "low")? {
        let text = std::fs::read_to_string(&path)?;
        let parsed = parser.parse(&text, Limits::new(&text, DEFAULT_DEPTH_LIMIT));
        let tree = FlatTree::new(&text, parsed.nodes, &grammar.node_names);
        if let Some(error) = parsed.errors.first() {
            return Err(
                format!("{}:{}: {error}", path.display(), tree.position(error.span.start)).into()
            );
        }
        tree.root().children().for_each(|node| library.add(node));
    }
    let tags = Tag::ALL.iter().map(|&it| (&*format!("{it:?}").to_uppercase().leak(), it as i64));
    library.constants.extend(tags.clone());
    library.constants.extend(MemberFlags::NAMED.iter().map(|&(name, flag)| (name, flag.0.into())));
    library.constants.extend([
        ("ZERO_IS_TRUE", Truth::ZeroIsTrue as i64),
        ("ONLY_BOOLS", Truth::OnlyBools as i64),
    ]);
    library.finish();
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("loader.js"), loader(tags))?;
    Ok(std::fs::write(out.join("support.rs"), tables(&library)?)?)
}

fn files(folder: &str, ending: &str) -> std::io::Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut paths: Vec<_> = Path::new(folder).read_dir()?.flatten().map(|it| it.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == ending));
    paths.sort();
    Ok(paths)
}

/// The loader with the numbers of the tags filled in.
fn loader<'a>(tags: impl Iterator<Item = (&'a str, i64)>) -> String {
    let tags: Vec<String> = tags.map(|(name, number)| format!("{name}: {number}")).collect();
    include_str!("../loader/loader.js").replace("/* tags */", &tags.join(", "))
}

fn tables(library: &Library) -> Result<String, std::fmt::Error> {
    let mut out = format!("pub static FUNCTIONS: [Function; {}] = [\n", library.functions.len());
    for (index, function) in library.functions.iter().enumerate() {
        let (body, effects) = (Body::compile(library, index), library.effects[index]);
        let passed = |name| match Type::named(name) {
            Type::Object(_) => "Passed::Object".to_owned(),
            other => format!("Passed::{other:?}"),
        };
        let parameters: Vec<String> = function.parameters.iter().map(|it| passed(it.1)).collect();
        let locals: Vec<String> = body.locals.iter().map(|it| format!("Word::{it:?}")).collect();
        writeln!(
            out,
            "Function {{ name: {:?}, role: {:?}, source: {:?}, parameters: &[{}], result: {}, fails: {}, collects: {}, locals: &[{}], ops: &{} }},",
            function.name,
            function.role,
            function.source,
            parameters.join(", "),
            passed(function.result),
            effects.fails,
            body.collects,
            locals.join(", "),
            format!("{:?}", body.ops)
                .replace("Load(", "Load(Width::")
                .replace("Store(", "Store(Width::"),
        )?;
    }
    let globals: Vec<String> =
        library.globals.iter().map(|it| format!("Word::{:?}", it.1.words()[0])).collect();
    writeln!(
        out,
        "];\npub const GLOBALS: &[Word] = &[{}];\npub const LAYOUTS: &[u32] = &{:?};",
        globals.join(", "),
        library.layouts()
    )?;
    let mut module = |name: &str, items: Vec<(String, i64)>| {
        let items = items.into_iter().filter(|it| u32::try_from(it.1).is_ok());
        let items: String = items
            .map(|(name, value)| {
                format!("pub const {}: u32 = {value};\n", name.to_shouty_snake_case())
            })
            .collect();
        writeln!(out, "pub mod {name} {{\n{items}}}")
    };
    let own = library.functions.iter().zip(0..).filter(|(it, _)| it.role != "native");
    module("function", own.map(|(it, index)| (it.name.to_owned(), index)).collect())?;
    module(
        "global",
        library.globals.iter().zip(0..).map(|(it, index)| (it.0.to_owned(), index)).collect(),
    )?;
    module(
        "constant",
        library.constants.iter().map(|(name, &value)| ((*name).to_owned(), value)).collect(),
    )?;
    let layout = library.structures.iter().flat_map(|(name, structure)| {
        let fields = structure.fields.iter().map(|&(field, _, offset)| (field, offset));
        let all = fields.chain([("bytes", structure.size)]);
        all.map(move |(field, value)| (format!("{name}_{field}"), value.into()))
    });
    module("layout", layout.collect())?;
    Ok(out)
}
