//! What the careful run learns about the farthest place where a token failed.

use langyard_plan::{RuleId, TokenId};

use super::State;

#[derive(Clone, Debug, Default)]
pub struct Stop {
    /// The registers there, when the first token failed.
    pub state: State,
    pub expected: Vec<Expected>,
    /// The token that came farthest before it failed, and how far.
    pub partial: Option<(TokenId, u32)>,
    /// The rules that had begun and could not finish, and those around them, innermost first.
    /// Each comes with where it began.
    pub rules: Vec<(RuleId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected {
    pub token: TokenId,
    pub purpose: Option<Purpose>,
}

/// What an expected token would have begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A rule with a description.
    Described(RuleId),
    /// More of an operand that is whole without it.
    Operator,
}
