//! The author's words for rules and tokens, from which messages are made.

use langyard_syntax::flat::KindId;

use super::{RuleId, TokenId};

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub rules: Vec<RuleInfo>,
    pub tokens: Vec<TokenInfo>,
    /// Whether the nodes of each kind are leaves, which can hold no error node.
    pub leaf_kinds: Vec<bool>,
    /// The kind of a root that is made to hold a leaf and an error node beside it.
    pub root_kind: KindId,
}

#[derive(Clone, Debug)]
pub struct RuleInfo {
    pub name: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TokenInfo {
    /// A literal's own text, and for any other token what messages call it.
    pub text: String,
    pub role: TokenRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenRole {
    Punctuation,
    Keyword {
        reserved: bool,
        caseless: bool,
    },
    /// The `word` rule.
    Word,
    /// A `token` rule or a class.
    Pattern,
    /// `$label`.
    Recall,
    Newline,
    Indent,
    Dedent,
    End,
    /// The test that no operator of a `none` level follows another.
    Unchained,
}

impl Vocabulary {
    #[inline]
    pub fn rule(&self, rule: RuleId) -> &RuleInfo {
        &self.rules[rule.index()]
    }

    pub fn has_layout(&self) -> bool {
        self.tokens.iter().any(TokenInfo::is_layout)
    }

    #[inline]
    pub fn token(&self, token: TokenId) -> &TokenInfo {
        &self.tokens[token.index()]
    }
}

impl TokenInfo {
    #[inline]
    pub fn is_literal(&self) -> bool {
        matches!(self.role, TokenRole::Punctuation | TokenRole::Keyword { .. })
    }

    #[inline]
    pub fn is_opener(&self) -> bool {
        self.is_literal() && self.text.ends_with(['(', '[', '{'])
    }

    #[inline]
    pub fn is_closer(&self) -> bool {
        self.is_literal() && self.text.starts_with([')', ']', '}'])
    }

    #[inline]
    pub fn is_layout(&self) -> bool {
        matches!(self.role, TokenRole::Newline | TokenRole::Indent | TokenRole::Dedent)
    }
}
