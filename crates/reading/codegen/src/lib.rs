//! Writes a grammar's parser, with types for its nodes, as Rust code or as an npm package. It
//! also draws the rules, and makes an extension for VS Code.
//!
//! This crate is internal to `langyard` and may change in any release.

#[cfg(feature = "diagram")]
pub mod diagram;
#[cfg(feature = "js")]
mod js;
mod model;
mod rust;
#[cfg(feature = "vscode")]
mod vscode;
mod writer;

use langyard_grammar::{Checked, Compiled, Entry, Optimizations};
use langyard_syntax::Diagnostic;

#[cfg(feature = "js")]
pub use js::js;
pub use rust::rust;
#[cfg(feature = "vscode")]
pub use vscode::{Extension, loses_no_edit, vscode};

/// Compilers take far more than their share of time on larger procedures, and on more in all.
const MAX_PROC_SIZE: u32 = 30_000;
const MAX_OPS: u32 = 500_000;
/// The enums of choices that hold one another grow with the square of this.
const MAX_RULES: usize = 1_500;

type Fallible<T> = Result<T, Vec<Diagnostic>>;

fn compile(checked: &Checked, entry: Entry) -> Fallible<Compiled> {
    let (grammar, start) = (&checked.grammar, entry.rule);
    let refuse = |rule: usize, message: &str| {
        Err(vec![grammar.modules.locate(Diagnostic::error(grammar.rules[rule].name.span, message))])
    };
    if !grammar.notation.has_ordered_choice {
        let ending = grammar.notation.ending;
        return refuse(
            start,
            &format!(
                "no parser can be generated from a `.{ending}` grammar, since its choices have no order"
            ),
        );
    }
    if grammar.modules.is_dialect() {
        return refuse(
            start,
            "no parser can be generated from a dialect: generate one from the whole grammar, or save the dialect",
        );
    }
    if grammar.rules.len() > MAX_RULES {
        return refuse(
            MAX_RULES,
            &format!("no parser can be generated from more than {MAX_RULES} rules"),
        );
    }
    let (compiled, mut total) = (checked.compile(entry, Optimizations::ALL)?, 0);
    for proc in compiled.fast.reachable(&[]).into_iter().map(|proc| compiled.fast.proc(proc)) {
        let size = compiled.fast.facts(proc.body).size;
        total += size;
        if size > MAX_PROC_SIZE || total > MAX_OPS {
            return refuse(
                proc.rule.map_or(start, |rule| rule.index()),
                "this rule makes the grammar too large to generate a parser from",
            );
        }
    }
    Ok(compiled)
}
