//! A context-free grammar, in the form that the general engine takes.

use langyard_syntax::Span;
use langyard_syntax::flat::{FieldId, KindId};

use super::{Class, ProcId};

/// The first terminal, which no rule has.
pub const END_TERMINAL: u32 = 0;

#[derive(Clone, Debug, Default)]
pub struct Productions {
    pub rules: Vec<Nonterminal>,
    pub terminals: Vec<Terminal>,
    /// It leaves exactly one node.
    pub start: u32,
    /// Whether the start may leave text over. It then takes as much as it can.
    pub is_partial: bool,
    /// Whether an ambiguous text has its first reading. Otherwise it is an error.
    pub takes_first: bool,
    /// Whether the nodes of each kind are leaves, which can hold no error node.
    pub leaf_kinds: Vec<bool>,
    /// The kind of a root that is made to hold a leaf and an error node beside it.
    pub root_kind: KindId,
}

#[derive(Clone, Debug, Default)]
pub struct Nonterminal {
    /// A group or a repetition has that of the rule in which it stands.
    pub name: String,
    /// Its place in the grammar.
    pub span: Span,
    /// The earlier is preferred. Those that begin with the rule itself are preferred to ending it.
    pub options: Vec<Production>,
    /// Whether ending it is preferred instead.
    pub is_lazy: bool,
    /// Whether it is only a part of what the author wrote as a rule.
    pub is_group: bool,
    /// Whether it stands for blanks, so that it does not matter how it is read.
    pub is_blank: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Production {
    pub symbols: Vec<Symbol>,
    /// One for each symbol.
    pub leaves: Vec<Leaves>,
    /// What is put around the nodes of its symbols.
    pub node: Option<NodeRule>,
    /// The runs of terminals that it does not match after all.
    pub except: Vec<Vec<u32>>,
    /// Its place in the grammar, if the author wrote it.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Rule(u32),
    Terminal(u32),
}

/// What a symbol leaves in the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leaves {
    /// The kind of a terminal's leaf.
    pub kind: Option<KindId>,
    /// The field of that, or of the node of a rule that always has just one.
    pub field: FieldId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeRule {
    pub kind: KindId,
    pub field: FieldId,
    pub when: When,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    Always,
    /// An only child takes its place.
    UnlessSingle,
    UnlessEmpty,
}

/// Whether a node tells two readings apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Weight {
    Never,
    UnlessBlank,
    Always,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terminal {
    /// What messages call it.
    pub name: String,
    /// Its text, if it has only one, case aside.
    pub spelling: Option<String>,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    End,
    /// One character, or a token that has one such.
    Character(Class),
    /// A token with this text.
    Text(String),
    /// A token of this kind.
    Token(KindId),
}

/// One way to make a token by a plan. Of those that match equally far, the first wins.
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
