//! Writes a grammar's parser, with types for its nodes, as Rust code, an npm package or a Python
//! module. It also draws the rules, and makes an extension for VS Code.
//!
//! This crate is internal to `langyard` and may change in any release.

#[cfg(feature = "diagram")]
pub mod diagram;
#[cfg(feature = "js")]
mod js;
#[cfg(feature = "js")]
mod kinds;
mod model;
#[cfg(feature = "python")]
mod python;
mod rust;
#[cfg(feature = "vscode")]
mod vscode;
mod writer;

use langyard_grammar::{Checked, Compiled, Entry, Optimizations};
use langyard_syntax::Diagnostic;

#[cfg(feature = "js")]
pub use js::js;
#[cfg(feature = "js")]
pub use kinds::{KindView, Target, kinds};
#[cfg(feature = "python")]
pub use python::python;
pub use rust::rust;
#[cfg(feature = "vscode")]
pub use vscode::{Extension, loses_no_edit, vscode};

/// Compilers take far more than their share of time on larger procedures, and on more in all.
const MAX_PROC_SIZE: u32 = 30_000;
const MAX_OPS: u32 = 500_000;
/// The enums of choices that hold one another grow with the square of this.
const MAX_RULES: usize = 1_500;

type Fallible<T> = Result<T, Vec<Diagnostic>>;

fn refusal(checked: &Checked, rule: usize, message: &str) -> Vec<Diagnostic> {
    let grammar = &checked.grammar;
    vec![grammar.modules.locate(Diagnostic::error(grammar.rules[rule].name.span, message))]
}

/// Whether its nodes can be given types.
fn require_model(checked: &Checked, start: usize) -> Fallible<()> {
    let (grammar, ending) = (&checked.grammar, checked.grammar.notation.ending);
    if !grammar.notation.has_ordered_choice {
        let why = format!(
            "no parser can be generated from a `.{ending}` grammar, since it is no PEG: save it with `--target json`"
        );
        return Err(refusal(checked, start, &why));
    }
    if grammar.rules.len() > MAX_RULES {
        let why = format!("no parser can be generated from more than {MAX_RULES} rules");
        return Err(refusal(checked, MAX_RULES, &why));
    }
    Ok(())
}

fn compile(checked: &Checked, entry: Entry) -> Fallible<Compiled> {
    let (start, refuse) = (entry.rule, |rule, message| Err(refusal(checked, rule, message)));
    require_model(checked, start)?;
    if checked.grammar.modules.is_dialect() {
        return refuse(
            start,
            "no parser can be generated from a dialect: generate one from the whole grammar, or save the dialect",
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
