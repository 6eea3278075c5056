//! The terminals that Lark's grammars can import without a file.

use langyard_syntax::Span;

use super::imports::Definitions;
use super::syntax::Definition;
use crate::ir::{Expr, ExprKind, Name};

macro_rules! decimal {
    () => {
        r"(?:[0-9]+\.[0-9]*|\.[0-9]+)"
    };
}
macro_rules! exponent {
    () => {
        "(?:[eE][-+]?[0-9]+)"
    };
}
macro_rules! float {
    () => {
        concat!("(?:", decimal!(), exponent!(), "?|[0-9]+", exponent!(), ")")
    };
}

/// Each has the length of its expression in Lark, which decides between two that match.
const COMMON: [(&str, &str, usize); 25] = [
    ("CNAME", "[A-Za-z_][0-9A-Za-z_]*", 53),
    ("CPP_COMMENT", "//.*", 9),
    ("CR", r"\r", 1),
    ("C_COMMENT", r"/\*(?s:.)*?\*/", 13),
    ("DECIMAL", decimal!(), 44),
    ("DIGIT", "[0-9]", 5),
    ("ESCAPED_STRING", r#""(?:[^"\\\n]|\\.)*""#, 20),
    ("FLOAT", float!(), 126),
    ("HEXDIGIT", "[0-9A-Fa-f]", 21),
    ("INT", "[0-9]+", 10),
    ("LCASE_LETTER", "[a-z]", 5),
    ("LETTER", "[A-Za-z]", 15),
    ("LF", r"\n", 1),
    ("NEWLINE", r"(?:\r?\n)+", 12),
    ("NUMBER", concat!("(?:", float!(), "|[0-9]+)"), 141),
    ("SH_COMMENT", "[#].*", 6),
    ("SIGNED_FLOAT", concat!("[-+]?", float!()), 140),
    ("SIGNED_INT", "[-+]?[0-9]+", 24),
    ("SIGNED_NUMBER", concat!("[-+]?(?:", float!(), "|[0-9]+)"), 155),
    ("SQL_COMMENT", "--.*", 7),
    ("UCASE_LETTER", "[A-Z]", 5),
    ("WORD", "[A-Za-z]+", 20),
    ("WS", r"[\t\n\f\r ]+", 12),
    ("WS_INLINE", r"[\t ]+", 13),
    ("_EXP", exponent!(), 31),
];
const UNICODE: [(&str, &str, usize); 2] =
    [("WS", r"[\t\n\f\r \xA0]+", 13), ("WS_INLINE", r"[\t \xA0]+", 10)];

pub fn module(name: &str, span: Span) -> Option<Definitions> {
    let all =
        [("common", &COMMON[..]), ("unicode", &UNICODE)].into_iter().find(|it| it.0 == name)?.1;
    let define = |&(name, pattern, length): &(&str, &str, usize)| {
        let pattern = Expr::new(span, ExprKind::Regex(pattern.to_owned()));
        let definition = Definition::new(Name { text: name.to_owned(), span }, vec![pattern]);
        (name.to_owned(), Definition { length: Some(length), ..definition })
    };
    Some(all.iter().map(define).collect())
}
