//! Lua, whose grammar was written from the manual and never tuned, beside tree-sitter.

use std::path::Path;

use langyard::{Engine, Loader, Options};

use crate::Outcome;
use crate::inputs::{self, Input};
use crate::measure::{best_times, consume, heading, megabytes_per_second, ratio, row};
use crate::python::visit_tree_sitter;

pub fn run(folder: &Path) -> Outcome {
    if !folder.is_dir() {
        println!("\nThere is no {} with Lua files.", folder.display());
        return Ok(());
    }
    let inputs = inputs::files(folder, "lua")?;
    let grammar = Loader::new().load("lua.yard", include_str!("lua.yard"))?;
    let native = grammar.with_options(&Options::new().engine(Engine::Native))?;
    let vm = grammar.with_options(&Options::new().engine(Engine::Vm))?;
    let mut tree_sitter = tree_sitter::Parser::new();
    tree_sitter.set_language(&tree_sitter_lua::LANGUAGE.into())?;
    for Input { name, text } in &inputs {
        let (tree, mut by_sitter) = (native.parse(text), 0);
        let sitter = tree_sitter.parse(text, None).ok_or("tree-sitter gives no tree")?;
        visit_tree_sitter(&sitter, |node| {
            by_sitter +=
                usize::from(matches!(node.kind(), "function_declaration" | "function_definition"));
        });
        if !tree.errors().is_empty()
            || sitter.root_node().has_error()
            || tree.nodes().filter(|node| node.kind() == "function_body").count() != by_sitter
            || tree.to_string() != vm.parse(text).to_string()
        {
            return Err(format!("{name}: the parsers disagree").into());
        }
    }
    let times = best_times([
        &mut || inputs.iter().for_each(|it| consume(native.parse(&it.text))),
        &mut || inputs.iter().for_each(|it| consume(vm.parse(&it.text))),
        &mut || inputs.iter().for_each(|it| consume(tree_sitter.parse(&it.text, None))),
    ]);
    let columns =
        ["Files", "native", "VM", "tree-sitter", "native : tree-sitter", "VM : tree-sitter"];
    heading("Lua, MB/s", &columns);
    let bytes: usize = inputs.iter().map(|it| it.text.len()).sum();
    let files = format!("{}, {} KB", inputs.len(), bytes / 1000);
    let speeds = times.map(|seconds| megabytes_per_second(bytes, seconds));
    let [native, vm, sitter] = times;
    row(&[&[files][..], &speeds, &[ratio(native, sitter), ratio(vm, sitter)]].concat());
    Ok(())
}
