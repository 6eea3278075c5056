//! The tokens for indentation, from the blanks at the end of those for line breaks.

use langyard_plan::{Indentation, Lexicon};
use langyard_syntax::flat::{ERROR_KIND, KindId};

use super::contexts::context_after;
use super::{Cursor, Lexeme, Reader};
use crate::NONE;

const TAB_WIDTH: u32 = 8;

impl Cursor {
    /// Counts a token of this text among the brackets, if it is one.
    #[inline]
    pub fn note_bracket(&mut self, text: &str) {
        match text {
            "(" | "[" | "{" => self.open_brackets += 1,
            ")" | "]" | "}" => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
    }

    /// The brackets in text that recovery has skipped do not count.
    pub fn with_brackets_of(self, other: Self) -> Self {
        Self { open_brackets: other.open_brackets, ..self }
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn is_bracketed_newline(
        &self,
        lexicon: &Lexicon,
        kind: KindId,
        cursor: &Cursor,
    ) -> bool {
        cursor.open_brackets > 0 && lexicon.indentation.is_some_and(|it| it.newline == kind)
    }

    #[inline]
    pub(super) fn note_layout(
        &self,
        indentation: Indentation,
        cursor: &mut Cursor,
        lexeme: Lexeme,
    ) {
        let text = &self.text[lexeme.span.range()];
        if lexeme.kind != indentation.newline {
            return cursor.note_bracket(text);
        }
        if let Some((_, line)) = text.rsplit_once('\n') {
            let width = |it| if it == b'\t' { TAB_WIDTH } else { u32::from(it == b' ') };
            cursor.pending_width =
                line.bytes().map(width).fold(0, u32::saturating_add).min(NONE - 1);
        }
    }

    /// The token that is due for the indentation of a line, or at the end for a last line without a break.
    #[inline]
    pub(super) fn next_of_indentation(
        &mut self,
        kinds: Indentation,
        cursor: &mut Cursor,
    ) -> Option<Lexeme> {
        let is_at_end = cursor.pos == self.text.len();
        if cursor.pending_width == NONE && !is_at_end {
            return None;
        }
        let level = |cursor: &Cursor| self.stacks.get(cursor.stack as usize).map_or(0, |it| it.0);
        let width = if is_at_end { 0 } else { cursor.pending_width };
        let is_in_line = cursor.context != 0
            && cursor.open_brackets == 0
            && [kinds.newline, kinds.dedent].iter().all(|&it| context_after(it) != cursor.context);
        let kind =
            if is_at_end && is_in_line && cursor.pending_width == NONE && cursor.end_tokens == 0 {
                cursor.end_tokens = 1;
                kinds.newline
            } else if width > level(cursor) && cursor.context == context_after(kinds.dedent) {
                cursor.pending_width = NONE;
                ERROR_KIND
            } else if width > level(cursor) {
                self.push_on_stack(cursor, width);
                kinds.indent
            } else if width < level(cursor) {
                self.pop_off_stack(cursor);
                kinds.dedent
            } else {
                cursor.pending_width = NONE;
                return None;
            };
        cursor.context = context_after(kind);
        Some(self.lexeme(kind, cursor.pos, cursor.pos))
    }
}
