//! What is probably not meant in a prelude or a check script, although it is sound as a program.

use std::collections::HashSet;

use langyard_ast::{Ast, Kind, Setting, View};

use super::Scripts;
use crate::Diagnostic;

impl Scripts {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let (preludes, checks) =
            (self.preludes.iter().map(|it| &it.ast), self.checks.iter().map(|it| &it.script.inner));
        let located = |ast: &Ast, mut found: Vec<Diagnostic>| {
            found.iter_mut().for_each(|it| it.source = Some(ast.source().clone()));
            found
        };
        let stale = preludes.clone().flat_map(|it| located(it, changing_exports(it)));
        stale.chain(preludes.chain(checks).flat_map(|it| located(it, masks(it)))).collect()
    }
}

fn changing_exports(ast: &Ast) -> Vec<Diagnostic> {
    let functions = ast.all([Kind::Function, Kind::Lambda]).flat_map(|it| ast.subtree(it));
    let target = |node| match ast.view(node) {
        View::Assign { target, .. } | View::Step { target, .. } => Some(target),
        View::Compound { operation } => ast.children(operation).next(),
        _ => None,
    };
    let changed = functions.filter_map(target).filter(|&it| ast.kind(it) == Kind::Name);
    let changed: HashSet<&str> = changed.map(|it| ast.name(it)).collect();
    let exports = ast.all([Kind::Export]).flat_map(|it| ast.children(it));
    let names =
        exports.filter(|&it| ast.kind(it) == Kind::Variable).filter_map(|it| ast.name_of(it));
    let warn = |name| {
        let message = format!(
            "programs get the first value of `{}`, and never see it change",
            ast.name(name)
        );
        Diagnostic::warning(ast.span(name), message).with_help("export a function that gives it")
    };
    names.filter(|&it| changed.contains(ast.name(it))).map(warn).collect()
}

/// In some languages, `x & 3` asks whether both are true.
fn masks(ast: &Ast) -> Vec<Diagnostic> {
    let is_number = |node| matches!(ast.kind(node), Kind::Int | Kind::ShiftLeft | Kind::ShiftRight);
    let tests = ast.all([Kind::And, Kind::Or]).filter(|_| !ast.has(Setting::LogicGivesOperand));
    let warn = |node| {
        Diagnostic::warning(
            ast.span(node),
            "this operator is logical, and takes a number only as true or false",
        )
        .with_help("for bits, call `math.bitAnd` or `math.bitOr`")
    };
    tests.filter(|&it| ast.children(it).any(is_number)).map(warn).collect()
}
