//! A grammar whose choices have no order, in the form that the Earley engine takes.

use langyard_syntax::Span;
use langyard_syntax::flat::KindId;

use super::{Class, ProcId};

#[derive(Clone, Debug, Default)]
pub struct Productions {
    pub rules: Vec<Nonterminal>,
    pub terminals: Vec<Terminal>,
    pub start: u32,
    /// Whether the start may leave text over. It then takes as much as it can.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct Nonterminal {
    /// A group or a repetition has no node, and the name of the rule that it stands in.
    pub kind: Option<KindId>,
    pub name: String,
    /// Its place in the grammar.
    pub span: Span,
    pub options: Vec<Production>,
}

#[derive(Clone, Debug)]
pub struct Production {
    pub symbols: Vec<Symbol>,
    /// Its place in the grammar, if the author wrote it.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Rule(u32),
    Terminal(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terminal {
    /// What messages call it.
    pub name: String,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// One character, or a token that has one such.
    Character(Class),
    /// A token with this text.
    Text(String),
    /// A token of this kind, which leaves a node.
    Token(KindId),
}

/// One way to make a token. Of those that match equally far, the first wins.
#[derive(Clone, Copy, Debug)]
pub struct TokenRule {
    pub proc: ProcId,
    pub kind: KindId,
    pub is_skipped: bool,
    /// Whether it yields to a literal of the grammar.
    pub is_word: bool,
    /// Whether the grammar uses it, and it can take no text.
    pub is_end: bool,
}
