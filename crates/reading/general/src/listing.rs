//! What editors and searches ask about tokens.

use std::collections::BTreeSet;

use langyard_plan::{END_TERMINAL, Test};
use langyard_syntax::Span;
use langyard_syntax::flat::{ERROR_KIND, KindId, NO_FIELD, RawNode};
use langyard_vm::Next;

use crate::General;
use crate::lexing::{Lexeme, Reader};
use crate::recovery::Recovery;

impl General {
    /// A leaf for each token, skipped or not, and then a root.
    pub fn tokens(&self, text: &str) -> Vec<RawNode> {
        let mut lexemes = self.with_scratch(|scratch| {
            let mut reader = Reader::new(self, &mut scratch.cache, text);
            if !reader.is_contextual() {
                let cursor = reader.start();
                return reader.all_from(cursor);
            }
            let mut recovery = Recovery::new(self, reader);
            recovery.repair_all();
            let mut all = Vec::from_iter(recovery.lexemes().filter(|it| !it.span.is_empty()));
            let (mut end, mut between) = (langyard_vm::first_pos(text), Vec::new());
            for span in all.iter().map(|it| it.span).chain([Span::new(text.len(), text.len())]) {
                let mut reader = Reader::new(self, &mut scratch.cache, &text[..span.start]);
                between.extend(
                    reader.all_from(reader.start_inside(std::mem::replace(&mut end, span.end))),
                );
            }
            all.extend(between);
            all
        });
        lexemes.sort_by_key(|it| it.span);
        let root = RawNode {
            descendants: lexemes.len() as u32,
            ..leaf(ERROR_KIND, Span::new(0, text.len()))
        };
        lexemes.iter().map(|it| leaf(it.kind, it.span)).chain([root]).collect()
    }

    /// The same for a part of a text, which is not parsed. There is no root.
    pub fn tokens_of_part(&self, text: &str, part: Span) -> Vec<RawNode> {
        let mut lexemes = self.with_scratch(|scratch| {
            let mut reader = Reader::new(self, &mut scratch.cache, &text[..part.end]);
            reader.all_from(reader.start_inside(part.start))
        });
        lexemes.sort_by_key(|it| it.span);
        lexemes.iter().map(|it| leaf(it.kind, it.span)).collect()
    }

    /// What can begin at `offset`, also after errors.
    pub fn next_at(&self, text: &str, offset: usize) -> Next {
        let expected = self.with_scratch(|scratch| {
            Recovery::new(self, Reader::new(self, &mut scratch.cache, &text[..offset]))
                .expected_at_end()
        });
        let terminals = expected.members(0).filter(|&it| !self.is_end(it));
        let (spelt, open): (Vec<_>, Vec<_>) = terminals
            .map(|it| &self.grammar.terminals[it as usize])
            .partition(|it| it.spelling.is_some());
        Next {
            spellings: spelt.into_iter().filter_map(|it| it.spelling.clone()).collect(),
            has_open_token: open.iter().any(|it| matches!(it.test, Test::Token(_))),
        }
    }

    /// The kinds of token that have only one text, each with that.
    pub fn spellings_by_kind(&self) -> impl Iterator<Item = (KindId, &str)> {
        self.grammar.terminals.iter().filter_map(|it| match it.test {
            Test::Token(kind) => Some((kind, it.spelling.as_deref()?)),
            _ => None,
        })
    }

    /// The texts of the tokens that the grammar spells out.
    pub fn spellings(&self) -> BTreeSet<String> {
        self.grammar.terminals.iter().filter_map(|it| it.spelling.clone()).collect()
    }
}

impl Reader<'_> {
    /// Those that have text, skipped or not, in no order.
    pub(crate) fn all_from(&mut self, mut cursor: crate::lexing::Cursor) -> Vec<Lexeme> {
        self.skipped = Some(Vec::new());
        let all = std::iter::repeat_with(|| self.next(&mut cursor))
            .take_while(|it| it.letter != END_TERMINAL);
        let mut all = Vec::from_iter(all);
        all.extend(self.skipped.take().unwrap_or_default());
        all.retain(|it| !it.span.is_empty());
        all
    }
}

fn leaf(kind: KindId, span: Span) -> RawNode {
    RawNode {
        kind,
        field: NO_FIELD,
        start: span.start as u32,
        end: span.end as u32,
        descendants: 0,
    }
}
