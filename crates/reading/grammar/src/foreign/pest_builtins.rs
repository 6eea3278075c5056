//! The rules that every pest grammar has.

use langyard_plan::{Class, Stack};
use langyard_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Expr, ExprKind, Shape};

/// The rules that pest skips.
pub const SKIPPED: [&str; 2] = ["WHITESPACE", "COMMENT"];

/// A grammar may define the others anew.
pub const KEYWORDS: [&str; 10] =
    ["_", "ANY", "DROP", "EOI", "PEEK", "PEEK_ALL", "POP", "POP_ALL", "PUSH", "SOI"];

/// Each with the two ends of its ranges.
const ASCII_CLASSES: [(&str, &[u8]); 10] = [
    ("ASCII", b"\0\x7F"),
    ("ASCII_ALPHA", b"AZaz"),
    ("ASCII_ALPHA_LOWER", b"az"),
    ("ASCII_ALPHA_UPPER", b"AZ"),
    ("ASCII_ALPHANUMERIC", b"09AZaz"),
    ("ASCII_BIN_DIGIT", b"01"),
    ("ASCII_DIGIT", b"09"),
    ("ASCII_HEX_DIGIT", b"09AFaf"),
    ("ASCII_NONZERO_DIGIT", b"19"),
    ("ASCII_OCT_DIGIT", b"07"),
];

pub fn names() -> Vec<&'static str> {
    let plain = KEYWORDS.into_iter().filter(|&it| it != "_").chain(["NEWLINE", "PUSH_LITERAL"]);
    let ascii = ASCII_CLASSES.map(|(name, _)| name);
    plain.chain(ascii).chain(::pest::unicode::unicode_property_names()).collect()
}

pub struct Builtins {
    defined: FxHashSet<String>,
    /// Finding a Unicode class takes milliseconds.
    classes: FxHashMap<String, Option<Class>>,
}

impl Builtins {
    pub fn new(defined: FxHashSet<String>) -> Self {
        Self { defined, classes: FxHashMap::default() }
    }

    /// If `expr` names a built-in rule, puts that in its place.
    pub fn replace(&mut self, expr: &mut Expr) {
        if let ExprKind::Name { name, .. } = &expr.kind
            && !self.defined.contains(name)
            && let Some(kind) = self.meaning(name, expr.span)
        {
            expr.kind = kind;
        }
    }

    fn meaning(&mut self, name: &str, span: Span) -> Option<ExprKind> {
        // As one sequence, the two steps would get blanks between them.
        let both = |steps: [Stack; 2]| {
            let steps = Expr::new(
                span,
                ExprKind::Seq(steps.map(|it| Expr::new(span, ExprKind::Stack(it))).into()),
            );
            steps.shaped(Shape::Omit).kind
        };
        Some(match name {
            "ANY" => Expr::any(span).kind,
            "SOI" => ExprKind::Start,
            "EOI" => Expr::any(span).negated().shaped(Shape::Node(name.to_owned())).kind,
            "NEWLINE" => {
                ExprKind::Choice(["\n", "\r\n", "\r"].map(|it| Expr::literal(span, it)).into())
            }
            "PEEK" => ExprKind::Stack(Stack::Peek),
            "PEEK_ALL" => ExprKind::Stack(Stack::PeekAll),
            "DROP" => ExprKind::Stack(Stack::Drop),
            "POP" => both([Stack::Peek, Stack::Drop]),
            "POP_ALL" => both([Stack::PeekAll, Stack::Clear]),
            _ => {
                let class =
                    self.classes.entry(name.to_owned()).or_insert_with(|| class(name)).clone()?;
                ExprKind::Class { class, source: name.to_owned() }
            }
        })
    }
}

fn class(name: &str) -> Option<Class> {
    if let Some((_, ends)) = ASCII_CLASSES.into_iter().find(|(own, _)| *own == name) {
        return Some(Class::new(
            ends.as_chunks().0.iter().map(|&[low, high]| (low.into(), high.into())),
        ));
    }
    let has = ::pest::unicode::by_name(name)?;
    let (mut ranges, mut is_open) = (Vec::<(char, char)>::new(), false);
    for character in '\0'..=char::MAX {
        let was_open = std::mem::replace(&mut is_open, has(character));
        match ranges.last_mut() {
            Some((_, last)) if is_open && was_open => *last = character,
            _ => ranges.extend(is_open.then_some((character, character))),
        }
    }
    Some(Class::new(ranges))
}
