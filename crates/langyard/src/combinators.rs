//! Grammars written as Rust types, which the compiler turns into a parser.
//!
//! ```
//! use langyard::combinators::*;
//!
//! rules! {
//!     Sum "sum" = List<Or<(Token<Number>, Group)>, Char<'+'>>;
//!     Group = Seq<(Char<'('>, Store<Sum>, Finao<Char<')'>>)>;
//!     Number "number" = Plus<one_of!("0-9")>;
//! }
//!
//! assert_eq!(parse::<Store<Sum>>("1+(2)").to_string(), r#"(sum (number "1") (sum (number "2")))"#);
//! assert_eq!(parse::<Sum>("1+(2").errors()[0].message, "expected `+` or `)`, found the end of the input");
//! ```
//!
//! [`parse`] builds a [`Tree`]. For another input, another tree or actions, implement [`State`].

pub use langyard_combinators::tree::TextRule;
pub use langyard_combinators::{
    Alphanumeric, Any, At, Blank, Blanks, Char, Digit, End, Expected, Field, Finao, HexDigit,
    Letter, List, Miss, Name, Named, NotAt, Opt, Or, Outcome, Plus, Repeat, Rule, Seq, Star, State,
    Store, Text, Token, Until, Word, literal, none_of, one_of, rules,
};
use langyard_syntax::flat::{self, LITERAL_KIND, RawNode};

use crate::Tree;
use crate::tree::Origin;

/// How many rules of [`rules!`] may be open at once.
const DEPTH_LIMIT: u32 = 10_000;

/// Matches `R` against the whole text. Unless that gives just one node, the root is called `root`.
///
/// There is no recovery: a text that does not match has one error, and is one `error` node. So does
/// one that opens 10,000 rules at once, takes 1 MiB of stack, or is read again 200 times.
pub fn parse<R: TextRule>(text: &str) -> Tree<'_> {
    let (flat, errors) = langyard_combinators::tree::parse::<R>(text, DEPTH_LIMIT);
    Tree::new(Origin::Combinators(std::marker::PhantomData), flat, errors)
}

/// The tokens of a tree, with a literal for each word between them, and then a root.
pub(crate) fn leaves(tree: &Tree<'_>) -> Vec<RawNode> {
    let (text, root, mut reached) = (tree.text(), *flat::raw(tree.root()), 0);
    let tokens = tree.nodes().filter(|node| node.is_token()).map(|node| *flat::raw(node));
    let mut leaves = Vec::new();
    for token in
        tokens.chain([RawNode { start: text.len() as u32, end: text.len() as u32, ..root }])
    {
        for word in text[reached..token.start as usize].split_ascii_whitespace() {
            let start = (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
            leaves.push(RawNode {
                kind: LITERAL_KIND,
                start,
                end: start + word.len() as u32,
                ..root
            });
        }
        reached = token.end as usize;
        leaves.push(token);
    }
    leaves
}
