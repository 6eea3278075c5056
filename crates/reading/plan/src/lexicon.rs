//! The tokens of a grammar, as one automaton whose choices have an order.

use langyard_syntax::flat::KindId;

use super::Class;

#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    pub steps: Vec<Step>,
    pub classes: Vec<Class>,
    pub rules: Vec<LexerRule>,
    /// Whether the first rule wins that matches and that the parser can use, each with the match of a
    /// backtracking regular expression. Otherwise the longest match wins, and of several the first.
    pub is_contextual: bool,
    /// The kind of a token that stands at the end, as often as it is asked for.
    pub end: Option<KindId>,
    pub indentation: Option<Indentation>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Class {
        class: u32,
        next: u32,
    },
    /// After a lazy one, a match of the rule ends all ways that come later in the order.
    Fork {
        ways: Vec<u32>,
        is_lazy: bool,
    },
    Call {
        body: u32,
        next: u32,
    },
    /// From the rule itself, this is a match.
    Return,
    /// Tests whether `body` matches so many characters back.
    Look {
        body: u32,
        behind: u32,
        negated: bool,
        next: u32,
    },
    /// The end of the text, which counts as one more character.
    End {
        next: u32,
    },
}

#[derive(Clone, Debug)]
pub struct LexerRule {
    pub start: u32,
    pub kind: KindId,
    pub mode: u32,
    /// For a plain text, which takes over from an expression of equal priority that matches just that.
    pub is_text: bool,
    pub priority: i32,
    pub is_skipped: bool,
    /// Whether its text is only the beginning of the next token.
    pub is_beginning: bool,
    pub changes: Vec<ModeChange>,
}

#[derive(Clone, Copy, Debug)]
pub enum ModeChange {
    Set(u32),
    Push(u32),
    Pop,
}

/// The blanks at the end of a `newline` token make the others. Inside brackets it is skipped.
#[derive(Clone, Copy, Debug)]
pub struct Indentation {
    pub newline: KindId,
    pub indent: KindId,
    pub dedent: KindId,
}
