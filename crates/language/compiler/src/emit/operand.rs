//! A value while it is being compiled with: where its words are, and what it may be.

use crate::code::Plain::*;
use crate::code::{Op, Word};
use crate::kinds::{FLOAT, HIDDEN, INT, Kinds, NEVER};

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kinds: Kinds,
    /// The local that has its tag. It is not read unless the kinds are mixed.
    pub tag: u32,
    pub payload: Payload,
    /// Whether the locals are those of a variable, which later code may change.
    pub is_variable: bool,
    /// Whether the collector can see it.
    pub is_rooted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Payload {
    Constant(i64),
    Bits(u32),
    Float(u32),
}

impl Operand {
    pub const NEVER: Self = Self::constant(NEVER, 0);

    pub const fn constant(kinds: Kinds, payload: i64) -> Self {
        Self {
            kinds,
            tag: 0,
            payload: Payload::Constant(payload),
            is_variable: false,
            is_rooted: true,
        }
    }

    /// An address, a count or flags, for the support library.
    pub fn word(word: u32) -> Self {
        Self::constant(HIDDEN, word.into())
    }

    /// In locals for the [words](Kinds::words) of its kinds.
    pub fn in_locals(kinds: Kinds, locals: &[u32]) -> Self {
        let (tag, payload) = match (kinds.words(), locals) {
            ([Word::F64], &[local]) => (0, Payload::Float(local)),
            (_, &[local]) => (0, Payload::Bits(local)),
            (_, &[tag, local]) => (tag, Payload::Bits(local)),
            _ => (0, Payload::Constant(0)),
        };
        Self { kinds, tag, payload, is_variable: false, is_rooted: false }
    }

    /// The same, now known to be of these kinds.
    pub fn of(self, kinds: Kinds) -> Self {
        Self { kinds, ..self }
    }

    pub fn locals(self) -> Vec<u32> {
        match self.payload {
            Payload::Constant(_) => Vec::new(),
            Payload::Bits(local) if self.kinds.is_mixed() => vec![self.tag, local],
            Payload::Bits(local) | Payload::Float(local) => vec![local],
        }
    }

    pub fn tag(self) -> Op {
        if self.kinds.is_mixed() { Op::Get(self.tag) } else { Op::I32(self.kinds.tags().0) }
    }

    pub fn bits(self) -> Vec<Op> {
        match self.payload {
            Payload::Constant(value) => vec![Op::I64(value)],
            Payload::Bits(local) => vec![Op::Get(local)],
            Payload::Float(local) => vec![Op::Get(local), I64ReinterpretF64.into()],
        }
    }

    pub fn address(self) -> Vec<Op> {
        match self.payload {
            Payload::Constant(value) => vec![Op::I32(value as i32)],
            _ => [self.bits(), vec![I32WrapI64.into()]].concat(),
        }
    }

    /// Of a number, which may be an integer.
    pub fn float(self) -> Vec<Op> {
        let converted = || [self.bits(), vec![F64ConvertI64S.into()]].concat();
        let own = match self.payload {
            Payload::Constant(bits) => vec![Op::F64(bits as u64)],
            Payload::Bits(local) => vec![Op::Get(local), F64ReinterpretI64.into()],
            Payload::Float(local) => vec![Op::Get(local)],
        };
        match (self.kinds.has(INT), self.kinds.has(FLOAT)) {
            (true, true) => [converted(), own, self.is(INT), vec![Select.into()]].concat(),
            (true, false) => converted(),
            (false, _) => own,
        }
    }

    /// Whether its tag is one of `kinds`, which must follow one another.
    pub fn is(self, kinds: Kinds) -> Vec<Op> {
        match kinds.tags() {
            _ if self.kinds.is_within(kinds) || !self.kinds.has(kinds) => {
                vec![Op::I32(self.kinds.has(kinds).into())]
            }
            (first, 1) => vec![self.tag(), Op::I32(first), I32Eq.into()],
            (first, count) => {
                vec![self.tag(), Op::I32(first), I32Sub.into(), Op::I32(count), I32LtU.into()]
            }
        }
    }

    /// Its words, as a value of the wider `kinds` has them.
    pub fn words(self, kinds: Kinds) -> Vec<Op> {
        match kinds.words() {
            [] => Vec::new(),
            [Word::F64] => self.of(FLOAT).float(),
            [_] => self.bits(),
            _ => [vec![self.tag()], self.bits()].concat(),
        }
    }
}
