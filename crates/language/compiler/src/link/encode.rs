//! Writes functions in the binary format.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, BranchHint, Instruction, MemArg, TypeSection, ValType};

use super::Reached;
use crate::code::{Op, Plain, Width, Word, plain_instructions};
use crate::data::Slot;
use crate::emit::Function;

pub struct Encoder<'a> {
    pub reached: &'a Reached,
    pub types: Types,
    pub externs: &'a [(&'a str, u32)],
}

#[derive(Default)]
pub struct Types(IndexSet<[Vec<Word>; 2]>);

impl Types {
    pub fn index(&mut self, parameters: &[Word], results: &[Word]) -> u32 {
        self.0.insert_full([parameters.into(), results.into()]).0 as u32
    }

    pub fn section(&self) -> TypeSection {
        let mut section = TypeSection::new();
        for [parameters, results] in &self.0 {
            section.ty().function(
                parameters.iter().copied().map(value_type),
                results.iter().copied().map(value_type),
            );
        }
        section
    }
}

pub fn value_type(word: Word) -> ValType {
    match word {
        Word::I32 => ValType::I32,
        Word::I64 => ValType::I64,
        Word::F64 => ValType::F64,
    }
}

macro_rules! translate {
    ($($name:ident)+) => {
        fn plain(plain: Plain) -> Instruction<'static> {
            match plain {
                $(Plain::$name => Instruction::$name,)+
            }
        }
    };
}
plain_instructions!(translate);

impl Encoder<'_> {
    pub fn index(&self, slot: &Slot) -> u32 {
        self.reached.get_index_of(slot).expect("it has been reached") as u32
    }

    /// With a hint for each branch that is seldom taken.
    pub fn function(&mut self, function: &Function) -> (wasm_encoder::Function, Vec<BranchHint>) {
        let locals = function.locals[function.parameters..].iter().copied().map(value_type);
        let (mut out, mut rare) =
            (wasm_encoder::Function::new_with_locals_types(locals), Vec::new());
        let (mut depth, mut depths) = (0, FxHashMap::default());
        let mut ops = function
            .ops
            .iter()
            .copied()
            .filter(|op| !matches!(op, Op::BeforeCall | Op::AfterCall))
            .peekable();
        while let Some(op) = ops.next() {
            if matches!(op, Op::IfRarely | Op::BrIfRarely(_)) {
                rare.push(BranchHint {
                    branch_func_offset: out.byte_len() as u32,
                    branch_hint_value: 0,
                });
            }
            match op {
                Op::Block(label) | Op::SiteBlock(label) | Op::Loop(label) => {
                    depth += 1;
                    depths.insert(label, depth);
                }
                Op::If | Op::IfRarely => depth += 1,
                Op::End => depth -= 1,
                _ => {}
            }
            out.instruction(&match op {
                Op::Br(label) => Instruction::Br(depth - depths[&label]),
                Op::BrIf(label) | Op::BrIfRarely(label) => {
                    Instruction::BrIf(depth - depths[&label])
                }
                Op::Set(local) if ops.next_if_eq(&Op::Get(local)).is_some() => {
                    Instruction::LocalTee(local)
                }
                _ => self.instruction(op),
            });
        }
        out.instruction(&Instruction::End);
        (out, rare)
    }

    fn instruction(&mut self, op: Op) -> Instruction<'static> {
        let at = |offset: u32| MemArg { offset: offset.into(), align: 0, memory_index: 0 };
        let indirect = |type_index| Instruction::CallIndirect { type_index, table_index: 0 };
        match op {
            Op::Plain(it) => plain(it),
            Op::I32(value) => Instruction::I32Const(value),
            Op::I64(value) => Instruction::I64Const(value),
            Op::F64(bits) => Instruction::F64Const(f64::from_bits(bits).into()),
            Op::Get(local) => Instruction::LocalGet(local),
            Op::Set(local) => Instruction::LocalSet(local),
            Op::GetGlobal(index) => Instruction::GlobalGet(index),
            Op::SetGlobal(index) => Instruction::GlobalSet(index),
            Op::Load(Width::U8, offset) => Instruction::I32Load8U(at(offset)),
            Op::Load(Width::U16, offset) => Instruction::I32Load16U(at(offset)),
            Op::Load(Width::I32, offset) => Instruction::I32Load(at(offset)),
            Op::Load(Width::I64, offset) => Instruction::I64Load(at(offset)),
            Op::Load(Width::F64, offset) => Instruction::F64Load(at(offset)),
            Op::Store(Width::U8, offset) => Instruction::I32Store8(at(offset)),
            Op::Store(Width::U16, offset) => Instruction::I32Store16(at(offset)),
            Op::Store(Width::I32, offset) => Instruction::I32Store(at(offset)),
            Op::Store(Width::I64, offset) => Instruction::I64Store(at(offset)),
            Op::Store(Width::F64, offset) => Instruction::F64Store(at(offset)),
            Op::Copy => Instruction::MemoryCopy { src_mem: 0, dst_mem: 0 },
            Op::Fill => Instruction::MemoryFill(0),
            Op::MemorySize => Instruction::MemorySize(0),
            Op::MemoryGrow => Instruction::MemoryGrow(0),
            Op::Block(_) => Instruction::Block(BlockType::Empty),
            Op::SiteBlock(_) => Instruction::Block(BlockType::Result(ValType::I32)),
            Op::Loop(_) => Instruction::Loop(BlockType::Empty),
            Op::If | Op::IfRarely => Instruction::If(BlockType::Empty),
            Op::Else => Instruction::Else,
            Op::End => Instruction::End,
            Op::Call(callee) => Instruction::Call(self.index(&Slot::Function(callee))),
            Op::CallClosure => indirect(
                self.types.index(&[Word::I64, Word::I32, Word::I32], &[Word::I32, Word::I64]),
            ),
            Op::TailCallClosure => Instruction::ReturnCallIndirect {
                type_index: self
                    .types
                    .index(&[Word::I64, Word::I32, Word::I32], &[Word::I32, Word::I64]),
                table_index: 0,
            },
            Op::CallOutlet => indirect(self.types.index(&[Word::I32; 3], &[Word::I32])),
            Op::Extern(name) => Instruction::I32Const(
                self.externs.iter().find(|it| it.0 == name).expect("the linker knows each").1
                    as i32,
            ),
            Op::Br(_)
            | Op::BrIf(_)
            | Op::BrIfRarely(_)
            | Op::BeforeCall
            | Op::AfterCall
            | Op::Spent
            | Op::Text(_)
            | Op::Slot(_)
            | Op::Outlet(_) => {
                unreachable!("{op:?} has been dealt with")
            }
        }
    }
}
