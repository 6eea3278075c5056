//! Literals that spell no value, such as February 30.

use langyard_ast::{Ast, Kind};
use langyard_syntax::Diagnostic;

use crate::Environment;

pub fn faults(ast: &Ast, environment: &dyn Environment) -> Vec<Diagnostic> {
    let fault = |node| {
        let (type_name, text) = ast.extension_literal(node)?;
        Some(Diagnostic::error(ast.span(node), environment.literal_fault(type_name, text)?))
    };
    ast.all(Kind::EXTENSION_LITERALS).filter_map(fault).collect()
}
