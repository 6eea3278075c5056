//! `langyard diagram`.

use std::io::Write;

use crate::args::{DiagramArgs, DiagramFormat};
use crate::console::{Console, Failure, Status};
use crate::{generate, grammars};

pub fn run(console: Console, out: &mut impl Write, args: &DiagramArgs) -> Result<Status, Failure> {
    let path = args.file.as_ref().or(args.grammar.as_ref()).expect("one of the two is required");
    let grammar = grammars::load(console, path, args.tokens.as_deref())?;
    let (DiagramFormat::Svg, Some(folder)) = (args.format, &args.output) else {
        let page = grammar.to_html(&path.file_stem().unwrap_or_default().to_string_lossy());
        return generate::write(console, out, path, args.output.as_deref(), &page);
    };
    for (name, text) in grammar.to_svgs() {
        generate::write(console, out, path, Some(&folder.join(name)), &text)?;
    }
    Ok(Status::Success)
}
