//! `langyard diagram`.

use std::io::Write;

use crate::args::{DiagramArgs, DiagramFormat};
use crate::console::{Console, Failure, Status};
use crate::grammars;
use crate::output::{self, Format, Output};

pub fn run(console: Console, out: &mut impl Write, args: &DiagramArgs) -> Result<Status, Failure> {
    let path = args.file.as_ref().or(args.grammar.as_ref()).expect("one of the two is required");
    let grammar = grammars::load(console, path, args.tokens.as_deref())?;
    let page = || grammar.to_html(&path.file_stem().unwrap_or_default().to_string_lossy());
    let outputs = match (args.format, &args.output) {
        (_, None) => return output::print(out, Format::Markup("html"), &page()),
        (DiagramFormat::Html, Some(file)) => {
            vec![Output::new(file, Format::Markup("html"), page())]
        }
        (DiagramFormat::Svg, Some(folder)) => {
            let svgs = grammar.to_svgs().into_iter();
            svgs.map(|(name, text)| Output::new(folder.join(name), Format::Markup("svg"), text))
                .collect()
        }
    };
    output::write_all(console, &outputs, Some(path), args.force)?;
    Ok(Status::Success)
}
