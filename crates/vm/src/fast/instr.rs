//! The bytecode. It has no backtrack stack: each instruction that can fail names where to go, and
//! state is saved in numbered slots of the procedure's frame.

use langyard_syntax::flat::FieldId;

use crate::plan::{Layout, Limit, Tag};

/// An index into the code; while compiling, the number of a label.
pub type Target = u32;
/// An index into the frame.
pub type Slot = u32;
/// An index into one of the program's tables.
pub type Table = u32;

/// A frame begins with where to return, the caller's frame with a low bit for a call that
/// counts as nesting, and the limit.
pub const FRAME_HEADER: Slot = 3;

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Instr {
    /// Takes this byte.
    Byte {
        byte: u8,
        fail: Target,
    },
    /// Takes a literal.
    Bytes {
        literal: Table,
        fail: Target,
    },
    /// Takes one byte of a set.
    Set {
        set: Table,
        fail: Target,
    },
    /// Takes one character of a class.
    Class {
        class: Table,
        fail: Target,
    },
    /// Takes any bytes of a set.
    Scan {
        set: Table,
    },
    /// Takes any characters of a class, whose ASCII part is `set`.
    ScanClass {
        set: Table,
        class: Table,
    },
    Advance,

    Jump {
        to: Target,
    },
    /// Jumps if the next byte is in a set.
    JumpIf {
        set: Table,
        to: Target,
    },
    /// Jumps by the next byte.
    Switch {
        targets: Table,
    },
    /// The callee's frame starts at `frame`. The next instruction runs only if the callee fails.
    Call {
        to: Target,
        frame: Slot,
        limit: Limit,
    },
    Return,
    ReturnFailure,
    /// Where the outermost procedure returns to.
    Halt {
        matched: bool,
    },
    Binds {
        level: u16,
        prefix: bool,
        fail: Target,
    },

    /// Saves `pos`, `end`, the number of nodes and the open brackets in four slots.
    Save {
        slot: Slot,
    },
    /// Backtracks to a `Save`, at the cost of the budget.
    Restore {
        slot: Slot,
    },
    SavePos {
        slot: Slot,
    },
    RestorePos {
        slot: Slot,
    },
    SaveEnd {
        slot: Slot,
    },
    RestoreEnd { slot: Slot },
    SaveLines {
        slot: Slot,
    },
    RestoreLines {
        slot: Slot,
    },
    /// Lets a negative look-ahead leave no trace in the reach.
    SaveReach {
        slot: Slot,
    },
    RestoreReach {
        slot: Slot,
    },
    Copy {
        from: Slot,
        to: Slot,
        count: u32,
    },
    SetCommitted(bool),
    JumpIfCommitted {
        to: Target,
    },
    ResetCount {
        slot: Slot,
    },
    Increment {
        slot: Slot,
    },
    JumpIfBelow {
        slot: Slot,
        bound: u32,
        to: Target,
    },
    /// Fails unless `pos` is the saved one.
    SamePos {
        slot: Slot,
        fail: Target,
    },
    /// Takes the text between two saved places.
    Recall {
        slot: Slot,
        fail: Target,
    },
    /// Jumps if the text since the saved `pos` may be a keyword.
    JumpIfKeyword {
        slot: Slot,
        to: Target,
    },

    /// Saves `pos` and the number of nodes in two slots.
    Mark {
        slot: Slot,
    },
    Leaf {
        tag: Tag,
        slot: Slot,
    },
    Wrap {
        tag: Tag,
        slot: Slot,
    },
    WrapBare {
        tag: Tag,
        slot: Slot,
    },
    Field(FieldId),
    EndToken,
    /// Ends a token and passes blanks. If more is to be skipped, it calls the skip procedure.
    Skip {
        frame: Slot,
    },
    Unskip,
    Layout {
        step: Layout,
        fail: Target,
    },

    Start { fail: Target },
    /// Puts the text since the saved `pos` on the stack.
    Push { slot: Slot },
    Stack { step: Table, fail: Target },
    /// Fails unless there is progress since `pos` and the lines were saved in three slots.
    Progress { slot: Slot, fail: Target },
    // The commonest runs of instructions, fused to save a dispatch.
    AdvanceSkip {
        frame: Slot,
    },
    ByteSkip {
        byte: u8,
        fail: Target,
        frame: Slot,
    },
    LeafSkip {
        tag: Tag,
        slot: Slot,
        frame: Slot,
    },
    AdvanceScan {
        set: Table,
    },
    SetScan {
        first: Table,
        fail: Target,
        set: Table,
    },
    MarkAdvance { slot: Slot },
    MarkAdvanceSkip { slot: Slot, frame: Slot },
    SavePosAdvance { slot: Slot },
    SavePosAdvanceScan { slot: Slot, set: Table },
    SavePosByte { slot: Slot, byte: u8, fail: Target },
    SavePosByteScan { slot: Slot, byte: u8, fail: Target, set: Table },
    FieldBinds { field: FieldId, level: u16, prefix: bool, fail: Target },
    /// `JumpIf`, and otherwise `Advance`.
    JumpIfOrAdvance { set: Table, to: Target },
    JumpIfOrAdvanceSkip { set: Table, to: Target, frame: Slot },
    JumpIfOrAdvanceScan { set: Table, to: Target, scanned: Table },
    /// `JumpIf`, and otherwise `Save`.
    JumpIfOrSave {
        set: Table,
        to: Target,
        slot: Slot,
    },
}

const _: () = assert!(size_of::<Instr>() == 16);

impl Instr {
    /// The one instruction that does the work of `self` and then `next`, if there is one.
    pub fn fuse(self, next: Self) -> Option<Self> {
        Some(match (self, next) {
            (Self::Advance, Self::Skip { frame }) => Self::AdvanceSkip { frame },
            (Self::Byte { byte, fail }, Self::Skip { frame }) => {
                Self::ByteSkip { byte, fail, frame }
            }
            (Self::Leaf { tag, slot }, Self::Skip { frame }) => Self::LeafSkip { tag, slot, frame },
            (Self::Advance, Self::Scan { set }) => Self::AdvanceScan { set },
            (Self::Set { set: first, fail }, Self::Scan { set }) => {
                Self::SetScan { first, fail, set }
            }
            (Self::JumpIf { set, to }, Self::Save { slot }) => Self::JumpIfOrSave { set, to, slot },
            (Self::JumpIf { set, to }, Self::Advance) => Self::JumpIfOrAdvance { set, to },
            (Self::JumpIfOrAdvance { set, to }, Self::Skip { frame }) => {
                Self::JumpIfOrAdvanceSkip { set, to, frame }
            }
            (Self::JumpIfOrAdvance { set, to }, Self::Scan { set: scanned }) => {
                Self::JumpIfOrAdvanceScan { set, to, scanned }
            }
            (Self::Mark { slot }, Self::Advance) => Self::MarkAdvance { slot },
            (Self::MarkAdvance { slot }, Self::Skip { frame }) => {
                Self::MarkAdvanceSkip { slot, frame }
            }
            (Self::SavePos { slot }, Self::Advance) => Self::SavePosAdvance { slot },
            (Self::SavePosAdvance { slot }, Self::Scan { set }) => {
                Self::SavePosAdvanceScan { slot, set }
            }
            (Self::SavePos { slot }, Self::Byte { byte, fail }) => {
                Self::SavePosByte { slot, byte, fail }
            }
            (Self::SavePosByte { slot, byte, fail }, Self::Scan { set }) => {
                Self::SavePosByteScan { slot, byte, fail, set }
            }
            (Self::Field(field), Self::Binds { level, prefix, fail }) => {
                Self::FieldBinds { field, level, prefix, fail }
            }
            _ => return None,
        })
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Byte { fail: target, .. }
            | Self::Bytes { fail: target, .. }
            | Self::Set { fail: target, .. }
            | Self::Class { fail: target, .. }
            | Self::Jump { to: target }
            | Self::JumpIf { to: target, .. }
            | Self::Call { to: target, .. }
            | Self::Binds { fail: target, .. }
            | Self::JumpIfCommitted { to: target }
            | Self::JumpIfBelow { to: target, .. }
            | Self::SamePos { fail: target, .. }
            | Self::Recall { fail: target, .. }
            | Self::JumpIfKeyword { to: target, .. }
            | Self::Layout { fail: target, .. }
            | Self::Start { fail: target }
            | Self::Stack { fail: target, .. }
            | Self::Progress { fail: target, .. }
            | Self::ByteSkip { fail: target, .. }
            | Self::SetScan { fail: target, .. }
            | Self::SavePosByte { fail: target, .. }
            | Self::SavePosByteScan { fail: target, .. }
            | Self::FieldBinds { fail: target, .. }
            | Self::JumpIfOrAdvance { to: target, .. }
            | Self::JumpIfOrAdvanceSkip { to: target, .. }
            | Self::JumpIfOrAdvanceScan { to: target, .. }
            | Self::JumpIfOrSave { to: target, .. } => Some(target),
            _ => None,
        }
    }
}
