//! Reading by the `token`, `word` and `skip` rules of another grammar.

use langyard_plan::{Productions, Test, TokenRule};
use langyard_syntax::Span;
use langyard_syntax::flat::{KindId, LITERAL_KIND};
use langyard_vm::Vm;

use super::{Cursor, Lexeme, Reader};

pub struct PlannedLexer {
    pub(super) vm: Vm,
    pub(super) rules: Vec<TokenRule>,
    /// The grammar's own literals with their terminals, by their first bytes, the longest first.
    literals: Vec<Vec<(String, u32)>>,
    /// The terminals that are classes.
    classes: Vec<u32>,
}

impl PlannedLexer {
    pub fn new(vm: Vm, rules: Vec<TokenRule>, grammar: &Productions) -> Self {
        let (mut literals, mut classes) = (vec![Vec::new(); 256], Vec::new());
        for (index, terminal) in (0..).zip(&grammar.terminals) {
            match &terminal.test {
                Test::Text(text) => {
                    literals[usize::from(text.as_bytes()[0])].push((text.clone(), index))
                }
                Test::Character(_) => classes.push(index),
                Test::End | Test::Token(_) => {}
            }
        }
        literals.iter_mut().for_each(|alike| alike.sort_by_key(|it| std::cmp::Reverse(it.0.len())));
        Self { vm, rules, literals, classes }
    }
}

impl Reader<'_> {
    /// The longest match wins. A character that nothing matches is a token by itself, and a rule
    /// that takes no text gives a token at the end.
    pub(super) fn next_planned(&mut self, lexer: &PlannedLexer, cursor: &mut Cursor) -> Lexeme {
        let text = self.text;
        while let Some(matcher) = self.matcher.as_mut().filter(|it| !it.is_spent()) {
            let pos = cursor.pos;
            if pos == text.len() {
                let is_first = std::mem::replace(&mut cursor.end_tokens, 1) == 0;
                let last = lexer
                    .rules
                    .iter()
                    .find(|it| is_first && it.is_end && matcher.end_of(it.proc, pos).is_some());
                return last.map_or(self.end(), |it| self.lexeme(it.kind, pos, pos));
            }
            let (mut end, mut winner) = (pos, None);
            for rule in &lexer.rules {
                if let Some(own) = matcher.end_of(rule.proc, pos).filter(|&own| own > end) {
                    (end, winner) = (own, Some(rule));
                }
            }
            let alike = &lexer.literals[usize::from(text.as_bytes()[pos])];
            let literal = alike.iter().find(|it| text[pos..].starts_with(&it.0));
            let literal_end = literal.map_or(pos, |it| pos + it.0.len());
            winner = winner.filter(|rule| end > literal_end || end == literal_end && !rule.is_word);
            cursor.pos = end.max(literal_end).max(text.ceil_char_boundary(pos + 1));
            match winner {
                Some(rule) if rule.is_skipped => self.skip(rule.kind, pos, cursor.pos),
                _ => {
                    let literal = literal.filter(|_| literal_end == cursor.pos).map(|it| it.1);
                    let kind = winner.map_or(LITERAL_KIND, |it| it.kind);
                    return self.planned_lexeme(lexer, kind, literal, Span::new(pos, cursor.pos));
                }
            }
        }
        self.end()
    }

    /// A token can match by its kind, by its text, and by any character in it.
    fn planned_lexeme(
        &mut self,
        lexer: &PlannedLexer,
        kind: KindId,
        literal: Option<u32>,
        span: Span,
    ) -> Lexeme {
        let (text, terminals) = (&self.text[span.range()], &self.engine.grammar.terminals);
        let classes = lexer.classes.iter().copied().filter(|&it| {
            matches!(&terminals[it as usize].test, Test::Character(class) if text.contains(|it| class.contains(it)))
        });
        let by_kind = self.cache.lookahead.terminals(self.cache.letter_of_kind(kind));
        let all = by_kind.chain(literal).chain(classes).collect();
        Lexeme { kind, letter: self.cache.lookahead.letter(all), span }
    }
}
