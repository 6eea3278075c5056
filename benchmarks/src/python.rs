//! Python, beside Ruff's parser and tree-sitter.

use langyard::Engine;
use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};

use crate::inputs::Input;
use crate::measure::{best_times, consume, heading, megabytes_per_second, ratio, row, time};
use crate::{Outcome, compiled};

pub fn tree_sitter() -> Outcome<tree_sitter::Parser> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into())?;
    Ok(parser)
}

/// Calls `visit` on every node, parents first.
pub fn visit_tree_sitter(tree: &tree_sitter::Tree, mut visit: impl FnMut(tree_sitter::Node<'_>)) {
    let mut cursor = tree.walk();
    loop {
        visit(cursor.node());
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }
}

pub fn run(inputs: Vec<Input>) -> Outcome {
    let load = time(|| compiled("python", Engine::Vm));
    let compile = time(|| compiled("python", Engine::Native));
    let (native, vm) = (compiled("python", Engine::Native)?, compiled("python", Engine::Vm)?);
    let mut tree_sitter = tree_sitter()?;
    let mut texts = Vec::new();
    for Input { name, text } in &inputs {
        // Files that a peer rejects are left out: a standard library has some that are wrong on purpose.
        let Ok(ruff) = ruff_python_parser::parse_module(text) else { continue };
        let Some(sitter) = tree_sitter.parse(text, None).filter(|it| !it.root_node().has_error())
        else {
            continue;
        };
        let tree = native.parse(text);
        let own =
            tree.nodes().filter(|node| matches!(node.kind(), "function_def" | "class_def")).count();
        let (mut by_ruff, mut by_sitter) = (Definitions(0), 0);
        by_ruff.visit_body(&ruff.syntax().body);
        visit_tree_sitter(&sitter, |node| {
            by_sitter +=
                usize::from(matches!(node.kind(), "function_definition" | "class_definition"));
        });
        if !tree.errors().is_empty()
            || [by_ruff.0, by_sitter] != [own; 2]
            || tree.to_string() != vm.parse(text).to_string()
        {
            return Err(format!("{name}: the parsers disagree").into());
        }
        texts.push(text.as_str());
    }
    let times = best_times([
        &mut || texts.iter().for_each(|text| consume(native.parse(text))),
        &mut || texts.iter().for_each(|text| consume(vm.parse(text))),
        &mut || texts.iter().for_each(|text| consume(ruff_python_parser::parse_module(text))),
        &mut || texts.iter().for_each(|text| consume(tree_sitter.parse(text, None))),
    ]);
    let bytes: usize = texts.iter().map(|text| text.len()).sum();
    heading(
        "Python, MB/s",
        &[
            "Files",
            "native",
            "VM",
            "Ruff",
            "tree-sitter",
            "native : Ruff",
            "native : tree-sitter",
            "VM : tree-sitter",
        ],
    );
    let files = format!("{} of {}, {:.0} MB", texts.len(), inputs.len(), bytes as f64 / 1e6);
    let speeds = times.map(|seconds| megabytes_per_second(bytes, seconds));
    let [native, vm, ruff, sitter] = times;
    let ratios = [ratio(native, ruff), ratio(native, sitter), ratio(vm, sitter)];
    row(&[&[files][..], &speeds, &ratios].concat());
    println!(
        "\nLoading the grammar took {:.1} ms, and compiling it to machine code {:.0} ms.",
        load * 1e3,
        compile * 1e3
    );
    Ok(())
}

/// Counts functions and classes.
struct Definitions(usize);

impl<'a> StatementVisitor<'a> for Definitions {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.0 += usize::from(matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)));
        walk_stmt(self, statement);
    }
}
