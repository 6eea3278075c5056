//! The operations of a plan.
//!
//! Every engine keeps the same few registers:
//!
//! - `pos`, where the next token starts. Blanks are skipped after each token, once, so that a
//!   choice can look at one byte and backtracking never skips them again.
//! - `end`, where the last token ended, which is where a node ends.
//! - the nodes written so far, and a stack of marks where unfinished nodes began.
//! - the limit of the running procedure, which says what operators it may take.
//! - under `layout`, the open levels of indentation, the number of open brackets, and `line`: the
//!   place where a `NEWLINE` last left `pos`.
//!
//! An operation that fails may leave them in any state. Whoever backtracks restores them.

use langyard_syntax::flat::{FieldId, KindId};

use super::{ByteSet, ClassId, OpId, ProcId, RuleId, TokenId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Empty,
    Fail,
    /// These bytes; at least one.
    Bytes(Box<[u8]>),
    /// One character.
    Class(ClassId),
    /// Any number of characters.
    Scan(ClassId),
    /// One byte that a guard has already tested.
    Advance,
    /// The start of the input.
    Start,
    /// The end of the input.
    End,

    Seq(Box<[OpId]>),
    /// The first arm that applies and matches.
    Choice(Box<[Arm]>),
    /// The arm as often as it applies and matches. It never matches nothing.
    Loop(Arm),
    /// The body between `min` and `max` times.
    Count {
        body: OpId,
        min: u32,
        max: u32,
    },
    Look {
        body: OpId,
        negated: bool,
    },
    /// If the body fails, so does everything up to the nearest `Look`.
    Commit(OpId),
    Call(Call),
    /// Fails if the limit excludes operators of this level.
    Binds {
        level: u16,
        prefix: bool,
    },

    /// A node without children over what the body matches.
    Leaf {
        tag: Tag,
        body: OpId,
    },
    /// Runs the body under a new mark. With a `lead`, nodes start where the lead would end.
    Mark {
        body: OpId,
        lead: Option<OpId>,
    },
    /// A node over everything since a mark; 0 is the innermost mark.
    Wrap {
        tag: Tag,
        mark: u8,
    },
    /// Like `Wrap`, but only if there are tokens and no nodes since the mark.
    WrapBare {
        tag: Tag,
        mark: u8,
    },
    /// Sets the field of the last node. Backtracking does not undo it.
    Field(FieldId),

    /// `end = pos`.
    EndToken,
    /// `end = pos`, then skips blanks and comments.
    Skip,
    /// The first, and then the second if the first moved. If it did not, `end` is as it was: a
    /// token without text adds nothing to a span.
    IfMoved(OpId, OpId),
    /// `pos = end`, unless a `NEWLINE` came since: a tight rule takes back a plain rule's skip.
    Unskip,
    /// The body, unless `reserved` matches at the same place.
    Word {
        body: OpId,
        reserved: OpId,
    },
    /// Both, from the same place to the same place.
    Same(OpId, OpId),
    /// Remembers the text of the body, which ends at `end` if it `skips` and else at `pos`.
    Capture {
        slot: u16,
        body: OpId,
        skips: bool,
    },
    /// A remembered text again.
    Recall(u16),
    Layout(Layout),

    /// Puts the text of the body on the stack.
    Push(OpId),
    Stack(Stack),
    /// The body, if it moves or takes a text off the stack. So a loop over it ends.
    Progress(OpId),
    /// Says which token the body matches. It matters only to the careful run.
    Token {
        token: TokenId,
        body: OpId,
    },
    /// Says which rule the body came from, where left recursion dissolved that rule's procedure.
    Within {
        rule: RuleId,
        body: OpId,
    },
}

/// One way to go on in a choice or a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arm {
    /// The arm applies only if the next byte is one of these.
    pub guard: ByteSet,
    pub op: OpId,
    /// Whether there is anything else to try if the arm fails. If not, no state is saved.
    pub backtracks: bool,
}

impl Arm {
    pub fn unguarded(op: OpId) -> Self {
        Self { guard: ByteSet::ALL, op, backtracks: true }
    }

    /// For each byte, the index of the first arm that applies, or else the number of arms.
    pub fn first_by_byte(arms: &[Self]) -> [usize; 256] {
        let mut first = [arms.len(); 256];
        for (index, arm) in arms.iter().enumerate().rev() {
            arm.guard.bytes().for_each(|byte| first[usize::from(byte)] = index);
        }
        first
    }

    /// The first arm that may apply after arm `index` backtracks, or else the number of arms.
    pub fn fallback(arms: &[Self], index: usize) -> usize {
        let overlaps = |&later: &usize| arms[later].guard.overlaps(arms[index].guard);
        (index + 1..arms.len()).find(overlaps).unwrap_or(arms.len())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag {
    pub kind: KindId,
    pub field: FieldId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub proc: ProcId,
    pub limit: Limit,
}

/// The limit that a call hands to its procedure.
///
/// A limit is two levels, where higher binds tighter: in the low half the loosest operator that
/// may extend an operand, and in the high half the loosest prefix operator that may begin one.
/// Only `Fixed` calls count as nesting, so that a chain of operators does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// This level for both halves. 0 allows everything.
    Fixed(u16),
    /// This level, with the caller's limit on prefix operators.
    Operand(u16),
    /// The caller's own.
    Inherited,
}

impl Limit {
    /// The callee's limit is the caller's, masked with the first of these, plus the second.
    #[inline]
    pub fn mask_and_bits(self) -> (u32, u32) {
        match self {
            Self::Fixed(level) => (0, u32::from(level) * 0x1_0001),
            Self::Operand(level) => (0xFFFF_0000, u32::from(level)),
            Self::Inherited => (u32::MAX, 0),
        }
    }

    #[inline]
    pub fn allows(limit: u32, level: u16, prefix: bool) -> bool {
        level >= if prefix { (limit >> 16) as u16 } else { limit as u16 }
    }
}

/// The steps from which `NEWLINE`, `INDENT` and `DEDENT` are made.
///
/// While an `INDENT` or a `DEDENT` is due, `pos` waits on the line break before the line. No
/// ordinary token begins there, so ordinary tokens need no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Fails inside brackets, and where a `NEWLINE` has just matched.
    MayBreak,
    /// Takes the indentation that starts here, and notes it for `Align`.
    Measure,
    /// Stays on the line's first token if the noted indentation is that of the innermost level,
    /// and else goes back to wait.
    Align,
    /// If `pos` waits before a deeper line, measures it and opens a level.
    Indent,
    /// If `pos` waits before a shallower line, measures it and closes a level.
    Dedent,
    /// Fails while `pos` waits.
    Settled,
    Open,
    Close,
    /// Fails outside brackets.
    Bracketed,
    /// Opens a level like the innermost, which keeps the number of open brackets, and sets that to 0.
    Suspend,
    /// Closes that level, and gives the number back.
    Resume,
    /// Fails unless a line break stands just before.
    AfterBreak,
}

/// The steps on a stack of texts. It is kept where the levels of indentation are, since no grammar
/// has both. Those that need a text fail on an empty stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stack {
    PushText(Box<[u8]>),
    Drop,
    Clear,
    /// Matches the top text.
    Peek,
    /// Matches all texts, from the top down.
    PeekAll,
    /// Matches these texts, from the bottom up. A negative index counts from the top.
    Slice {
        start: i32,
        end: Option<i32>,
    },
}

impl Op {
    /// Calls `visit` on each operation directly inside this one.
    pub fn for_each_child(&self, mut visit: impl FnMut(OpId)) {
        match self {
            Self::Seq(items) => items.iter().copied().for_each(visit),
            Self::Choice(arms) => arms.iter().for_each(|arm| visit(arm.op)),
            single => {
                single.clone().map_children(|child| {
                    visit(child);
                    child
                });
            }
        }
    }

    /// The child whose text is this operation's text, if it only wraps or checks one.
    pub fn matched_child(&self) -> Option<OpId> {
        match *self {
            Self::Commit(body)
            | Self::Push(body)
            | Self::Progress(body)
            | Self::Leaf { body, .. }
            | Self::Mark { body, .. }
            | Self::IfMoved(body, _)
            | Self::Word { body, .. }
            | Self::Same(body, _)
            | Self::Capture { body, .. }
            | Self::Token { body, .. }
            | Self::Within { body, .. } => Some(body),
            _ => None,
        }
    }

    /// The same operation over other children.
    pub fn map_children(mut self, mut map: impl FnMut(OpId) -> OpId) -> Self {
        let mut replace = |child: &mut OpId| *child = map(*child);
        match &mut self {
            Self::Seq(items) => items.iter_mut().for_each(replace),
            Self::Choice(arms) => arms.iter_mut().for_each(|arm| replace(&mut arm.op)),
            Self::Loop(Arm { op: body, .. })
            | Self::Count { body, .. }
            | Self::Look { body, .. }
            | Self::Commit(body)
            | Self::Push(body)
            | Self::Progress(body)
            | Self::Leaf { body, .. }
            | Self::Mark { body, lead: None }
            | Self::Capture { body, .. }
            | Self::Token { body, .. }
            | Self::Within { body, .. } => replace(body),
            Self::Mark { lead: Some(first), body: second }
            | Self::Word { body: first, reserved: second }
            | Self::IfMoved(first, second)
            | Self::Same(first, second) => {
                replace(first);
                replace(second);
            }
            Self::Empty
            | Self::Fail
            | Self::Bytes(_)
            | Self::Class(_)
            | Self::Scan(_)
            | Self::Advance
            | Self::End
            | Self::Call(_)
            | Self::Binds { .. }
            | Self::Wrap { .. }
            | Self::WrapBare { .. }
            | Self::Field(_)
            | Self::EndToken
            | Self::Skip
            | Self::Unskip
            | Self::Recall(_)
            | Self::Start
            | Self::Stack(_)
            | Self::Layout(_) => {}
        }
        self
    }
}
