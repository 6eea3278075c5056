//! The general case of each instruction.

// A new primitive must not compile until it has been given a meaning.
#![deny(clippy::wildcard_enum_match_arm)]

use std::mem::take;

use langyard_core::{Primitive, Role, Tag};

use super::{Progress, Task};
use crate::bytecode::{IS_FLIPPED, Instruction, Meaning, Op, Register};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::members::Found;
use crate::text::Form;
use crate::value::{Data, Value};

impl Task {
    #[inline(always)]
    pub(super) fn general(&mut self) -> Outcome<Progress> {
        let (unit, index, base) = (self.position.unit(), self.position.index(), self.position.base);
        let it = &unit.module.code[index];
        let (at, count) = (base + it.b.index(), it.count());
        let registers = &mut self.stack[base..];
        let get = |register: Register| registers[register.index()].clone();
        let (int, float) = (Value::Int(it.k), Value::Float(it.k as u64));
        let access = || &unit.module.accesses[count];
        let found = || match access().has_parent {
            true => unit.find_in_parent(&get(it.b), &get(it.other()), access()),
            false => unit.find(&get(it.b), access()),
        };
        let (left, right) = match it.op {
            Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Divide
            | Op::Remainder
            | Op::BitXor
            | Op::Arithmetic => (get(it.b), get(it.c)),
            Op::AddInt | Op::SubtractInt | Op::MultiplyInt | Op::DivideInt | Op::RemainderInt => {
                (get(it.b), int)
            }
            Op::AddFloat | Op::SubtractFloat | Op::MultiplyFloat | Op::DivideFloat | Op::Unary => {
                (get(it.b), float)
            }
            Op::JumpIfCompare | Op::LoopIfCompare => (get(it.a), get(it.b)),
            Op::JumpIfCompareInt | Op::LoopIfCompareInt => (get(it.a), int),
            Op::JumpIfCompareFloat => (get(it.a), float),
            Op::JumpIfTrue => {
                let value = get(it.a);
                return Ok(unit.job(async move |unit| unit.truth(&value).await.map(Value::bool)));
            }
            Op::Call | Op::Push => return self.call(unit, at, count, it.a.0, false),
            Op::TailCall => return self.tail_call(unit, at, count, it.a.0),
            Op::CallFunction => {
                let start = (index + 1)
                    .wrapping_add_signed(it.callee_distance() / size_of::<Instruction>() as isize);
                return self.enter(
                    (unit, unit),
                    unit.module.function_at(start),
                    &[],
                    (at, count),
                    it.a.0,
                );
            }
            Op::SetCell => {
                let (cell, value) = (get(it.b), get(it.a));
                let cell = cell.object().expect("it is a cell");
                unit.note_store(cell, &value);
                drop(cell.cell().replace(value));
                return Ok(Progress::Done(Value::Void));
            }
            // It jumps as a test that has failed does.
            Op::Loop => return Ok(Progress::Done(Value::False)),
            Op::LoadConstant => return unit.constant(it.k as usize).cloned().map(Progress::Done),
            Op::CallNative => {
                return unit.call_native(it.k as usize, &mut self.stack[at + 1..at + 2 + count]);
            }
            Op::Length => return unit.call_native(it.k as usize, &mut [Value::Unset, get(it.b)]),
            Op::GetMember | Op::GetLength => {
                return unit.bound(found()?, &get(it.b)).map(Progress::Done);
            }
            Op::SetMember => {
                return unit
                    .set_member(&get(it.b), access(), get(it.a))
                    .map(|()| Progress::Done(Value::Void));
            }
            Op::FindMethod => {
                let (Found::Value(callee) | Found::Method(callee)) = found()?;
                let object = get(it.b);
                registers[it.a.index() + 1].set(object);
                return Ok(Progress::Done(callee));
            }
            Op::GetElement => return unit.element(&get(it.b), &get(it.c)),
            Op::GetElementInt => return unit.element(&get(it.b), &int),
            Op::SetElement => return unit.set_element(&get(it.b), &get(it.c), get(it.a)),
            Op::Contains => {
                let (part, container) = (get(it.b), get(it.c));
                return Ok(unit.job(async move |unit| {
                    unit.contains(&container, &part).await.map(Value::bool)
                }));
            }
            Op::Advance => return unit.advance(&get(it.b)),
            Op::FixText => {
                let value = get(it.a);
                return Ok(
                    unit.job(async move |unit| unit.string(unit.text(&value, Form::Plain).await?))
                );
            }
            Op::Class => {
                let plan = &unit.module.classes[it.k as usize];
                return unit
                    .define_class(plan, &mut registers[it.b.index()..][..count])
                    .map(Progress::Done);
            }
            Op::Import => {
                let path = unit.constant(it.k as usize)?.clone();
                return Ok(unit
                    .job(async move |unit| unit.import(path.as_str().unwrap_or_default()).await));
            }
            Op::Primitive => {
                let Meaning::Primitive(primitive) = it.meaning else { unreachable!("it has one") };
                return apply(unit, primitive, &mut registers[it.b.index()..][..count]);
            }
            Op::Move
            | Op::LoadInt
            | Op::LoadFloat
            | Op::LoadPlain
            | Op::GetGlobal
            | Op::SetGlobal
            | Op::GetCell
            | Op::NewCell
            | Op::Widen
            | Op::Jump
            | Op::JumpIfTag
            | Op::Closure
            | Op::Return
            | Op::Array
            | Op::Concatenate
            | Op::Record => {
                unreachable!("it has no other case")
            }
        };
        match it.meaning {
            Meaning::Arithmetic(op) if it.bits == IS_FLIPPED => unit.arithmetic(op, right, left),
            Meaning::Arithmetic(op) => unit.arithmetic(op, left, right),
            Meaning::Comparison(op) => unit.compare(op, left, right),
            Meaning::Unary(op) => unit.unary(op, left),
            Meaning::None | Meaning::Primitive(_) => unreachable!("it is an operator"),
        }
    }
}

fn apply(unit: &Unit, primitive: Primitive, operands: &mut [Value]) -> Outcome<Progress> {
    let mut operands = operands.iter_mut().map(take);
    let mut next = || operands.next().unwrap_or_default();
    let value = match primitive {
        Primitive::Tuple => unit.new_value(Data::Tuple(operands.collect()))?,
        Primitive::Enum => {
            let text = |name: Value| name.as_str().unwrap_or_default().into();
            let name = text(next());
            let variants = operands.map(|it| unit.new_value(Data::Variant(text(it))));
            unit.new_value(Data::Enum(name, variants.collect::<Outcome<_>>()?))?
        }
        Primitive::Lookup => next().look_up(&next()).unwrap_or_default(),
        Primitive::IsInstance => Value::bool(unit.is_instance(&next(), &next())?),
        Primitive::IsCallable => {
            let value = next();
            let is_function = matches!(value.tag(), Tag::Function | Tag::Class | Tag::Structure);
            Value::bool(is_function || value.method(Role::Call).is_some())
        }
        Primitive::TypeName => unit.string(next().type_name())?,
        Primitive::Narrow => {
            let value = next();
            value.as_whole().map_or(value, Value::Int)
        }
        Primitive::Iterate => return unit.iterate(next()),
        Primitive::Key => next().key_of_cursor().unwrap_or_else(next),
        Primitive::Await => {
            let value = next();
            if value.tag() == Tag::Promise {
                return Ok(unit.job(async move |unit| unit.wait_for_value(value).await));
            }
            value
        }
        Primitive::Throw => {
            let value = next();
            return Ok(unit.job(async move |unit| unit.fail(unit.text(&value, Form::Plain).await?)));
        }
        Primitive::Rethrow | Primitive::Message => {
            let error = next();
            let Some(Data::Failure(failure)) = error.data() else {
                unreachable!("it has been caught")
            };
            if primitive == Primitive::Rethrow {
                return unit.raise(failure.clone());
            }
            unit.string(&*failure.message)?
        }
        Primitive::SetStatic => {
            let (Value::Heap(class), name, value) = (next(), next(), next()) else {
                unreachable!("it is a class")
            };
            unit.set_static(&class, name.as_str().unwrap_or_default(), value);
            Value::Void
        }
        Primitive::Arguments => unit.arguments()?,
        Primitive::SkipsMain => Value::bool(unit.machine.skips_main.get()),
        Primitive::Array
        | Primitive::Template
        | Primitive::Element
        | Primitive::SetElement
        | Primitive::Contains
        | Primitive::Truth
        | Primitive::Widen
        | Primitive::Advance => {
            unreachable!("it has an instruction of its own")
        }
    };
    Ok(Progress::Done(value))
}
