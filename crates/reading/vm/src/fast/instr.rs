//! The bytecode. It has no backtrack stack: each instruction that can fail names where to go, and
//! state is saved in numbered slots of the procedure's frame.

use langyard_syntax::flat::FieldId;

use langyard_plan::{ByteSet, Class, Layout, Limit, Stack, Tag};

/// The number of a label while compiling, and then an index into the steps.
pub type Target = u32;
/// An index into the frame.
pub type Slot = u32;

/// A frame begins with where to go on after a match and after a failure, the caller's frame with a
/// low bit for a call that counts as nesting, and the limit.
pub const FRAME_HEADER: Slot = 4;
pub const LIMIT_SLOT: Slot = 3;
/// What [`Instr::Save`] fills.
pub const SAVED_SLOTS: Slot = 4;

/// What the compiler emits. A [`Step`](super::steps::Step) holds up to one of each.
#[derive(Clone, Debug)]
pub enum Instr {
    /// Saves `pos`, the number of nodes, `end` and the open brackets.
    Save(Slot),
    /// Jumps if the next byte is in a set.
    JumpIf(ByteSet, Target),
    Advance,
    /// Takes any bytes of a set.
    Scan(ByteSet),
    Act(Action),
    /// Ends a token and passes blanks. If more is to be skipped, it calls the skip procedure.
    Skip,
    Jump(Target),
    /// Jumps by the next byte.
    Switch(Box<[Target; 256]>),
    Return,
}

#[derive(Clone, Debug)]
#[rustfmt::skip]
pub enum Action {
    /// Takes the first `length` of these bytes.
    Bytes { bytes: [u8; 8], length: u8, fail: Target },
    /// Takes one character of a class.
    Class { class: Box<Class>, fail: Target },

    /// The callee's frame starts at `frame`.
    Call { to: Target, frame: Slot, limit: Limit, fail: Target },
    ReturnFailure,
    /// Where the outermost procedure returns to.
    Halt { matched: bool },
    Binds { level: u16, prefix: bool, fail: Target },

    /// Backtracks to a `Save`, at the cost of the budget.
    Restore { slot: Slot },
    SavePos { slot: Slot },
    RestorePos { slot: Slot },
    SaveEnd { slot: Slot },
    RestoreEnd { slot: Slot },
    SaveLines { slot: Slot },
    RestoreLines { slot: Slot },
    /// Lets a negative look-ahead leave no trace in the reach.
    SaveReach { slot: Slot },
    RestoreReach { slot: Slot },
    Copy { from: Slot, to: Slot, count: u32 },
    SetCommitted { value: bool },
    JumpIfCommitted { to: Target },
    ResetCount { slot: Slot },
    Increment { slot: Slot },
    JumpIfBelow { slot: Slot, bound: u32, to: Target },
    /// Fails unless `pos` is the saved one.
    SamePos { slot: Slot, fail: Target },
    /// Takes the text between two saved places.
    Recall { slot: Slot, fail: Target },
    /// Jumps if the text since the saved `pos` may be a keyword.
    JumpIfKeyword { slot: Slot, to: Target },

    Leaf { tag: Tag, slot: Slot },
    Wrap { tag: Tag, slot: Slot },
    WrapBare { tag: Tag, slot: Slot },
    Field { field: FieldId },
    EndToken,
    Unskip,
    Layout { layout: Layout, fail: Target },

    Start { fail: Target },
    /// Puts the text since the saved `pos` on the stack.
    Push { slot: Slot },
    Stack { stack: Box<Stack>, fail: Target },
    /// Fails unless there is progress since `pos` and the lines were saved.
    Progress { slot: Slot, lines: Slot, fail: Target },
}

impl Action {
    pub fn for_each_target(&mut self, mut visit: impl FnMut(&mut Target)) {
        match self {
            Self::Call { to, fail, .. } => [to, fail].into_iter().for_each(visit),
            Self::Bytes { fail: target, .. }
            | Self::Class { fail: target, .. }
            | Self::Binds { fail: target, .. }
            | Self::JumpIfCommitted { to: target }
            | Self::JumpIfBelow { to: target, .. }
            | Self::SamePos { fail: target, .. }
            | Self::Recall { fail: target, .. }
            | Self::JumpIfKeyword { to: target, .. }
            | Self::Layout { fail: target, .. }
            | Self::Start { fail: target }
            | Self::Stack { fail: target, .. }
            | Self::Progress { fail: target, .. } => visit(target),
            _ => {}
        }
    }

    /// Whether the instruction after it can run.
    pub fn goes_on(&self) -> bool {
        !matches!(self, Self::ReturnFailure | Self::Halt { .. })
    }
}

impl From<Action> for Instr {
    fn from(action: Action) -> Self {
        Self::Act(action)
    }
}
