//! Lowers `NEWLINE`, `INDENT`, `DEDENT`, brackets, and the two ends of the input.

use langyard_plan::{Class, Layout, Limit, Op, OpId, Plan, TokenRole};

use super::Lowering;
use crate::ir::LayoutToken;
use crate::resolve::Mode;

impl Lowering<'_> {
    pub(super) fn layout_token(&mut self, token: LayoutToken, mode: Mode) -> OpId {
        let (op, text, role) = match token {
            LayoutToken::Newline => (self.newline(), "a new line", TokenRole::Newline),
            LayoutToken::Indent => {
                (self.change_level(Layout::Indent), "an indented block", TokenRole::Indent)
            }
            LayoutToken::Dedent => {
                (self.change_level(Layout::Dedent), "the end of the block", TokenRole::Dedent)
            }
        };
        self.note_token(op, text, role, mode)
    }

    pub(super) fn start_of_input(&mut self) -> OpId {
        if self.layout.is_none() {
            return self.after_token(Mode::Plain);
        }
        let ops = [self.start_of_line(), self.blank_lines(), self.plan.layout(Layout::Align)];
        self.plan.seq(ops)
    }

    /// Line breaks at the end are skipped like blanks, even if the rule has no `NEWLINE` for them.
    pub(super) fn end_of_input(&mut self) -> OpId {
        let end = self.end(Mode::Plain);
        if self.layout.is_none() {
            return end;
        }
        let newline = self.newline();
        let ops = [self.plan.optional(newline), end];
        self.plan.seq(ops)
    }

    /// Passes whatever layout tokens would, to find where a node that begins with them starts.
    pub(super) fn up_to_next_token(&mut self) -> OpId {
        let ops = [self.start_of_line(), self.blank_lines()];
        self.plan.seq(ops)
    }

    /// What matching the literal `text` does to the number of open brackets.
    pub(super) fn bracket(&mut self, text: &str, mode: Mode) -> OpId {
        let pairs = self.layout.unwrap_or_default();
        match mode {
            Mode::Lexical => Plan::EMPTY,
            _ if pairs.iter().any(|[opener, _]| opener.text == text) => {
                self.plan.layout(Layout::Open)
            }
            _ if pairs.iter().any(|[_, closer]| closer.text == text) => {
                self.plan.layout(Layout::Close)
            }
            _ => Plan::EMPTY,
        }
    }

    pub(super) fn break_in_brackets(&mut self) -> OpId {
        if self.layout.is_none_or(<[_]>::is_empty) {
            return Plan::FAIL;
        }
        let ops = [self.plan.layout(Layout::Bracketed), self.line_break()];
        self.plan.seq(ops)
    }

    /// What has been skipped under one rule for line breaks is skipped again under the other.
    pub(super) fn unbracket(&mut self, begins: bool) -> OpId {
        let ops = match begins {
            true => [self.unskip(), self.plan.layout(Layout::Suspend), self.skip_only()],
            false => [Plan::EMPTY, self.plan.layout(Layout::Resume), self.skip_only()],
        };
        self.plan.seq(ops)
    }

    fn newline(&mut self) -> OpId {
        let (next_line, blank_lines) = (self.next_line(), self.blank_lines());
        let ways = [self.plan.seq([next_line, blank_lines]), self.plan.add(Op::End)];
        let ops = [
            self.plan.layout(Layout::MayBreak),
            self.plan.choice(ways),
            self.plan.layout(Layout::Align),
        ];
        self.plan.seq(ops)
    }

    fn change_level(&mut self, step: Layout) -> OpId {
        let ops = [self.plan.layout(step), self.skip_only(), self.plan.layout(Layout::Align)];
        self.plan.seq(ops)
    }

    fn blank_lines(&mut self) -> OpId {
        let next_line = self.next_line();
        self.plan.repeat(next_line)
    }

    /// The LF of a CRLF counts as the end of an empty line, which changes nothing.
    fn next_line(&mut self) -> OpId {
        let ops = [self.line_break(), self.start_of_line()];
        self.plan.seq(ops)
    }

    fn line_break(&mut self) -> OpId {
        self.plan.one_of(&Class::of_ascii(b"\r\n"))
    }

    /// Where nothing is measured, every line is at the margin.
    fn start_of_line(&mut self) -> OpId {
        if !self.checked.grammar.has_indentation {
            return self.skip_only();
        }
        let ops = [self.plan.layout(Layout::Measure), self.skip_only()];
        self.plan.seq(ops)
    }

    /// Skips without ending a token.
    fn skip_only(&mut self) -> OpId {
        self.plan.skip.map_or(Plan::EMPTY, |skip| self.plan.call(skip, Limit::Inherited))
    }
}
