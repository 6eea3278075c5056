//! The instructions of the register machine.

use langyard_core::{Arithmetic, Comparison, Primitive, Unary};

use crate::value::Value;
use crate::vm::Handler;

/// A register of a frame, as its offset in bytes, which spares each access a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register(pub u32);

/// The comments on [`Op`] call the fields by these names, and the register in one `[a]`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Instruction {
    /// It is chosen when the module is complete.
    pub handler: Handler,
    pub op: Op,
    pub bits: u8,
    /// What the general case of it does.
    pub meaning: Meaning,
    pub a: Register,
    pub b: Register,
    /// A register, a count, an index, or the bytes from the next instruction to the target of a jump.
    pub c: Register,
    /// An integer, the bits of a float, or an index.
    pub k: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    None,
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Unary(Unary),
    Primitive(Primitive),
}

/// In `bits` of a test: it jumps if it holds, and not if it fails. A comparison also has a bit
/// below this for each order in which it jumps.
pub const JUMPS_IF_TRUE: u8 = 8;
/// In `bits` of a `Push`: its result is not used.
pub const IS_DISCARDED: u8 = 1;
/// In `bits` of arithmetic: the constant was written on the left.
pub const IS_FLIPPED: u8 = 1;
/// In `bits` of an `Add`: its sum is only the left operand of another.
pub const IS_CONTINUED: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Op {
    /// `[a] = [b]`
    Move,
    /// `[a] = k`
    LoadInt,
    LoadFloat,
    /// `[a]` = the value numbered `k` in [`PLAIN`]
    LoadPlain,
    /// `[a]` = the module's constant `k`
    LoadConstant,
    /// `[a]` and the module's global `k`
    GetGlobal,
    SetGlobal,
    /// `[a]` and the cell in `[b]`
    GetCell,
    SetCell,
    NewCell,

    /// `[a] = [b] + [c]`, and so on
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitXor,
    Arithmetic,
    /// `[a] = [b] + k`, and so on
    AddInt,
    SubtractInt,
    MultiplyInt,
    DivideInt,
    RemainderInt,
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    DivideFloat,
    /// `[a]` = the operator on `[b]`
    Unary,
    Widen,

    Jump,
    /// A jump back, which is a step.
    Loop,
    /// Tests `[a]`.
    JumpIfTrue,
    /// Tests whether `[a]` has one of the tags `k`.
    JumpIfTag,
    /// Compares `[a]` with `[b]`, or with `k`.
    JumpIfCompare,
    JumpIfCompareInt,
    JumpIfCompareFloat,
    /// The same for a jump back.
    LoopIfCompare,
    LoopIfCompareInt,

    /// `[a]` = a closure of the function `k`, with the `c` captures from `[b]` on
    Closure,
    /// `[a]` = the result of `[b]`. The next register is for an object, and `c` arguments follow.
    Call,
    /// The same, but a function of the program takes over this frame, and returns in its place.
    TailCall,
    /// The same for the function `k`, which has no captures. In a module that is complete, `k` has the
    /// bytes of its frame in the high half, and those from the next instruction to its first in the low.
    CallFunction,
    /// The same for the built-in or the host's function `k`.
    CallNative,
    /// The same as `Call`, unless `[k]` is an array, which then gets the one argument.
    Push,
    /// Gives `[a]`, and clears the first `c` registers.
    Return,

    /// `[a]` and the member of `[b]` that the access `c` names. `[k]` is any parent to look in.
    GetMember,
    SetMember,
    /// `[a]` = that member unbound, with the object in the next register
    FindMethod,
    /// `GetMember` for `length`
    GetLength,
    /// `[a] = len([b])`, where `k` is that built-in
    Length,
    /// `[a]` and `[b][[c]]`
    GetElement,
    SetElement,
    /// `[a] = [b][k]`
    GetElementInt,
    /// `[a] = [b] in [c]`
    Contains,
    /// `[a]` = the next element of the cursor `[b]`, of which there have been `[c]`
    Advance,
    /// Replaces `[a]` with its text if a method or a later change could alter that.
    FixText,
    /// `[a]` = what is made of the `c` values from `[b]` on. `k` numbers a layout or a class.
    Array,
    Concatenate,
    Record,
    Class,
    Primitive,
    /// `[a]` = the exports of the module whose path is the constant `k`
    Import,
}

pub const PLAIN: &[Value] = &[Value::Unset, Value::Void, Value::Null, Value::False, Value::True];

impl Register {
    const BYTES: u32 = size_of::<Value>() as u32;

    pub fn at(index: usize) -> Self {
        Self(index as u32 * Self::BYTES)
    }

    /// The register so many after this one.
    #[inline(always)]
    pub fn after(self, count: usize) -> Self {
        Self(self.0 + count as u32 * Self::BYTES)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 / Self::BYTES) as usize
    }
}

impl Instruction {
    pub fn new(op: Op, a: Register) -> Self {
        let handler: Handler = |_, _, _, _| unreachable!("the compiler replaces it");
        Self {
            handler,
            op,
            bits: 0,
            meaning: Meaning::None,
            a,
            b: Register(0),
            c: Register(0),
            k: 0,
        }
    }

    /// `c` as a count or an index.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.c.0 as usize
    }

    /// `c` as the distance of a jump.
    #[inline(always)]
    pub fn distance(&self) -> isize {
        self.c.0 as i32 as isize
    }

    /// `k` as a register.
    #[inline(always)]
    pub fn other(&self) -> Register {
        Register(self.k as u32)
    }

    #[inline(always)]
    pub fn callee_distance(&self) -> isize {
        self.k as i32 as isize
    }

    #[inline(always)]
    pub fn frame_bytes(&self) -> usize {
        (self.k as u64 >> 32) as usize
    }

    pub fn is_test(&self) -> bool {
        matches!(self.op, Op::JumpIfTrue | Op::Loop)
            || matches!(self.meaning, Meaning::Comparison(_))
    }

    #[inline(always)]
    pub fn jumps_for(&self, outcome: bool) -> bool {
        outcome == (self.bits & JUMPS_IF_TRUE != 0)
    }
}
