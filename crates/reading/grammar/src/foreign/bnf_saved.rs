//! Turns what bnf-parser's `serialize()` gives back into its notation, so that one reader serves
//! both, and messages have a text to point into.

use indexmap::IndexMap;
use langyard_syntax::{Diagnostic, Span};
use serde::Deserialize;

use crate::Fallible;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Saved {
    Literal { value: String, count: Count },
    Range { value: String, to: String, count: Count },
    Term { value: Word, count: Count },
    Not { expr: Box<Saved>, count: Count },
    Omit { expr: Box<Saved> },
    Gather { expr: Box<Saved> },
    Sequence { exprs: Vec<Saved>, count: Count },
    Select { exprs: Vec<Saved>, count: Count },
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Count {
    #[serde(rename = "1")]
    One,
    #[serde(rename = "?")]
    Optional,
    #[serde(rename = "*")]
    Any,
    #[serde(rename = "+")]
    Some,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
struct Word(String);

impl TryFrom<String> for Word {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_word =
            !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if is_word {
            Ok(Self(text))
        } else {
            Err(format!("{} cannot be a rule's name", langyard_syntax::quote(&text)))
        }
    }
}

pub fn to_text(json: &str) -> Fallible<String> {
    let skipped = langyard_vm::first_pos(json);
    let rules: IndexMap<Word, Saved> = serde_json::from_str(&json[skipped..]).map_err(|error| {
        let line: usize =
            json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let place = json.floor_char_boundary(line + error.column().saturating_sub(1));
        Diagnostic::error(
            Span::new(place, place),
            format!("this is not a grammar that bnf-parser saved: {error}"),
        )
    })?;
    let body = |saved: &Saved| match saved {
        Saved::Sequence { exprs, count: Count::One }
            if !matches!(exprs[..], [Saved::Range { .. }]) =>
        {
            list(exprs, " ")
        }
        Saved::Sequence { exprs, count: Count::One } => format!("({})", list(exprs, " ")),
        Saved::Select { exprs, count: Count::One } => list(exprs, " | "),
        other => operand(other),
    };
    Ok(rules.iter().map(|(name, saved)| format!("{} ::= {} ;\n", name.0, body(saved))).collect())
}

fn list(parts: &[Saved], separator: &str) -> String {
    parts.iter().map(operand).collect::<Vec<_>>().join(separator)
}

fn operand(saved: &Saved) -> String {
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', r"\n")
                .replace('\r', r"\r")
        )
    };
    let after = |prefix: &str, inner: &Saved| match (inner, operand(inner)) {
        (Saved::Range { .. } | Saved::Omit { .. }, text) => format!("{prefix}({text})"),
        (Saved::Gather { .. }, text) if prefix != "%" => format!("{prefix}({text})"),
        (_, text)
            if prefix == "!" && (text.starts_with('!') || text.ends_with(['?', '*', '+'])) =>
        {
            format!("!({text})")
        }
        (_, text) => format!("{prefix}{text}"),
    };
    let (text, count) = match saved {
        Saved::Literal { value, count } => (quoted(value), *count),
        Saved::Range { value, to, count } => (format!("{}->{}", quoted(value), quoted(to)), *count),
        Saved::Term { value, count } => (value.0.clone(), *count),
        Saved::Not { expr, count } => (after("!", expr), *count),
        Saved::Omit { expr } => (after("%", expr), Count::One),
        Saved::Gather { expr } => (after("...", expr), Count::One),
        Saved::Sequence { exprs, count } => (format!("({})", list(exprs, " ")), *count),
        Saved::Select { exprs, count } => (format!("({})", list(exprs, " | ")), *count),
    };
    text + ["", "?", "*", "+"][count as usize]
}
