//! Tells the host of each condition that a run has tested.

use crate::call::at_once;
use crate::convert::decode;
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::text::Form;
use crate::value::Value;

/// The name of the host's function that takes them. No program can spell it.
pub const EXPLAINER: &str = "#explain";
const LONGEST_SHOWN: usize = 120;

/// A condition that a run has tested.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Condition {
    /// The name of the file that it stands in.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in code points.
    pub column: usize,
    /// It as it is written, on one line.
    pub text: String,
    /// Its outcome.
    pub holds: bool,
    /// For a comparison, the text and the value of each side that is no literal.
    pub operands: Vec<(String, String)>,
}

/// It is one line: `FILE:LINE:COLUMN: TEXT is OUTCOME`, with the operands.
impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { file, line, column, text, holds, operands } = self;
        write!(formatter, "{file}:{line}:{column}: `{text}` is {holds}")?;
        for ((text, value), joint) in operands.iter().zip([", as", " and"].into_iter().cycle()) {
            write!(formatter, "{joint} `{text}` is {value}")?;
        }
        Ok(())
    }
}

impl Unit {
    /// The values are the fields in order, and then the operands' texts and values by turns.
    pub(crate) fn condition(&self, values: &[Value]) -> Outcome<Condition> {
        let ([file, line, column, text, holds], operands) =
            values.split_first_chunk().expect("lowering gives them all");
        let operands = operands.as_chunks().0.iter();
        let operands =
            operands.map(|[text, value]| Ok((text.as_text().into(), self.glimpse(value)?)));
        let [line, column] = [line, column].map(|it| it.as_whole().unwrap_or(0) as usize);
        let (file, text) = (file.as_text().into(), text.as_text().into());
        let holds = matches!(holds, Value::True);
        Ok(Condition {
            file,
            line,
            column,
            text,
            holds,
            operands: operands.collect::<Outcome<_>>()?,
        })
    }

    /// It calls no method, since explaining must not change the run.
    fn glimpse(&self, value: &Value) -> Outcome<String> {
        let text = match value.is_compound() {
            false => at_once(self.text(value, Form::Inside))?.into(),
            true if value.length().unwrap_or(0) > LONGEST_SHOWN => {
                format!("a long {}", value.type_name())
            }
            true => decode::<serde_json::Value>(value.clone(), Some(self))
                .map_or_else(|_| value.type_name().to_owned(), |it| it.to_string()),
        };
        let shown = &text[..text.floor_char_boundary(LONGEST_SHOWN)];
        Ok(format!("{shown}{}", if shown.len() < text.len() { "…" } else { "" }))
    }
}
