//! `langyard lsp`.

use std::io::{self, Write};

use langyard_ide::Named;

use crate::args::LspArgs;
use crate::console::{Console, Failure, Status};
use crate::{grammars, program};

pub fn run(console: Console, out: &mut impl Write, args: &LspArgs) -> Result<Status, Failure> {
    // A grammar with faults can be mended in the editor, but one that does not exist is a slip.
    if let Some(missing) = args.grammar.grammar.as_deref().filter(|it| !it.is_file()) {
        grammars::load(console, missing, None)?;
    }
    let named = args.grammar.grammar.clone().map(|grammar| Named {
        grammar,
        tokens: args.grammar.tokens.clone(),
        options: args.grammar.options(),
    });
    let is_orderly = langyard_lsp::serve(
        io::stdin(),
        out,
        program::Given::new(console, &Default::default(), &args.parameters)?.host(),
        (named, console.wordings.chosen.clone()),
    )?;
    Ok(if is_orderly { Status::Success } else { Status::Rejected })
}
