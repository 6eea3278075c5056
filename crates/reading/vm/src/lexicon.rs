//! What a plan's tokens look like: an example of each, and which one stands at a place.

use std::sync::OnceLock;

use langyard_plan::{Op, OpId, Plan, TokenId, TokenRole, Vocabulary, fixpoint};

use crate::careful::match_at;
use crate::sentences;

/// The cost of what can never match.
pub const NEVER: u32 = u32::MAX;
/// A token costs its characters and this much more, so that few tokens beat short ones.
pub const TOKEN_COST: u32 = 8;
/// A pattern that can begin with more bytes than this is running text rather than a token.
const MAX_FIRST_BYTES: u32 = 70;

/// A token is searched for its spellings in no more operations than this.
const MAX_SPELT_OPS: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    pub plan: &'a Plan,
    pub vocabulary: &'a Vocabulary,
    tables: &'a Tables,
}

#[derive(Debug, Default)]
pub struct Tables {
    /// For each operation, the cost of the shortest text that it matches.
    costs: Vec<u32>,
    /// For each token, what matches it, and a short text that it does.
    bodies: Vec<OpId>,
    examples: Vec<Option<String>>,
    separator: &'static str,
}

impl<'a> Lexicon<'a> {
    pub fn new(plan: &'a Plan, vocabulary: &'a Vocabulary, tables: &'a OnceLock<Tables>) -> Self {
        let tables = tables.get_or_init(|| {
            let mut tables = Tables { costs: costs(plan), ..Tables::default() };
            tables.bodies = vec![Plan::FAIL; vocabulary.tokens.len()];
            for op in (0..plan.op_count() as u32).map(OpId) {
                if let Op::Token { token, body } = plan[op] {
                    tables.bodies[token.index()] = body;
                }
            }
            let so_far = Lexicon { plan, vocabulary, tables: &tables };
            let example = |token| sentences::example(so_far, token);
            let examples = (0..vocabulary.tokens.len() as u32).map(TokenId).map(example).collect();
            let skips = |blank: &&str| {
                plan.skip.is_some_and(|skip| so_far.matches(plan.proc(skip).body, blank))
            };
            let separator = [" ", "\t", "\n"].into_iter().find(skips).unwrap_or_default();
            Tables { examples, separator, ..tables }
        });
        Self { plan, vocabulary, tables }
    }

    pub fn cost(self, op: OpId) -> u32 {
        self.tables.costs[op.index()]
    }

    pub fn body(self, token: TokenId) -> OpId {
        self.tables.bodies[token.index()]
    }

    pub fn example(self, token: TokenId) -> Option<&'a str> {
        self.tables.examples.get(token.index())?.as_deref()
    }

    /// The texts of a token that the grammar spells out, such as `"true" | "false"`.
    pub fn spellings(self, token: TokenId) -> Vec<String> {
        let (info, mut found) = (self.vocabulary.token(token), Vec::new());
        let mut due = Vec::from_iter((info.role == TokenRole::Pattern).then(|| self.body(token)));
        found.extend(info.is_literal().then(|| info.text.clone()));
        for _ in 0..MAX_SPELT_OPS {
            let Some(op) = due.pop() else { break };
            match &self.plan[op] {
                Op::Bytes(bytes) => found.push(String::from_utf8_lossy(bytes).into_owned()),
                Op::Choice(arms) => due.extend(arms.iter().map(|arm| arm.op)),
                Op::Call(call) => due.push(self.plan.proc(call.proc).body),
                Op::Seq(items) => {
                    let mut moving =
                        items.iter().filter(|&&it| !self.plan.facts(it).moves.is_empty());
                    due.extend(moving.next().filter(|_| moving.next().is_none()));
                }
                other => due.extend(other.matched_child()),
            }
        }
        found
    }

    /// A blank that the grammar skips, if it skips any.
    pub fn separator(self) -> &'static str {
        self.tables.separator
    }

    pub fn matches(self, op: OpId, text: &str) -> bool {
        match_at((self.plan, self.vocabulary), op, text, 0) == Some(text.len())
    }

    /// Where the token that starts at `pos` ends, as well as can be told out of context. A
    /// character that begins none is a token too.
    pub fn token_end(self, text: &str, pos: usize) -> usize {
        let Some(first) = text[pos..].chars().next() else { return pos };
        let mut end = pos + first.len_utf8();
        for (info, &body) in self.vocabulary.tokens.iter().zip(&self.tables.bodies) {
            let first_bytes = self.plan.facts(body).moves;
            let body =
                match (info.role, self.plan.items(&body).last().map(|&last| &self.plan[last])) {
                    _ if !first_bytes.contains(text.as_bytes()[pos]) => continue,
                    (TokenRole::Word, Some(&Op::Word { body: any_word, .. })) => any_word,
                    (TokenRole::Word | TokenRole::Punctuation, _) => body,
                    (TokenRole::Pattern, _) if first_bytes.len() <= MAX_FIRST_BYTES => body,
                    _ => continue,
                };
            end = end.max(match_at((self.plan, self.vocabulary), body, text, pos).unwrap_or(0));
        }
        // Text in quotes that the grammar does not know is still one mistake.
        if end == pos + 1 && matches!(first, '"' | '\'' | '`') {
            let length = text[end..]
                .find([first, '\n', '\r'])
                .filter(|&length| text[end + length..].starts_with(first));
            return end + length.map_or(0, |length| length + 1);
        }
        if end == pos + first.len_utf8()
            && let Some(length) = crate::lookalikes::length(&text[pos..])
        {
            return pos + length;
        }
        let word = text[pos..].find(|it: char| !it.is_alphanumeric()).unwrap_or(text.len() - pos);
        end.max(pos + word)
    }

    /// Where the next token starts. Line breaks are passed too.
    pub fn next_token(self, text: &str, mut pos: usize) -> usize {
        loop {
            let start = text.len() - text[pos..].trim_ascii_start().len();
            let skip = self.plan.skip.filter(|_| {
                text[start..].bytes().next().is_some_and(|it| self.plan.skip_starts().contains(it))
            });
            let skipped = skip.and_then(|skip| {
                match_at((self.plan, self.vocabulary), self.plan.proc(skip).body, text, start)
            });
            pos = skipped.unwrap_or(start);
            if pos == start {
                return pos;
            }
        }
    }
}

fn costs(plan: &Plan) -> Vec<u32> {
    let mut costs = vec![NEVER; plan.op_count()];
    let mut of_procs = vec![NEVER; plan.procs.len()];
    fixpoint(&plan.call_graph(), |proc| {
        plan.visit(plan.procs[proc].body, &mut |op| {
            let of = |child: OpId| costs[child.index()];
            costs[op.index()] = match plan[op] {
                Op::Fail => NEVER,
                Op::Bytes(ref bytes) => bytes.len() as u32,
                Op::Class(_) => 1,
                Op::Seq(ref items) => {
                    items.iter().map(|&item| of(item)).fold(0, u32::saturating_add)
                }
                Op::Choice(ref arms) => arms.iter().map(|arm| of(arm.op)).min().unwrap_or(NEVER),
                Op::Count { body, min, .. } => of(body).saturating_mul(min),
                Op::Call(call) => of_procs[call.proc.index()],
                Op::Token { body, .. } => of(body).saturating_add(TOKEN_COST),
                ref other => other.matched_child().map_or(0, of),
            };
        });
        let cost = costs[plan.procs[proc].body.index()];
        std::mem::replace(&mut of_procs[proc], cost) != cost
    });
    costs
}
