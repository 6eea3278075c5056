//! The common case of each instruction. Any other goes to [`Task::general`](super::Task::general).

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::{ManuallyDrop, take};

use langyard_core::{Arithmetic, Comparison, Tag, Tags, Unary};

use super::frames::{call, call_function, return_handler};
use super::joining::{concatenate, join};
use super::step::{Exit, Handler, Registers, Step, entry, handler};
use crate::bytecode::{IS_DISCARDED, IS_FLIPPED, Instruction, Meaning, Op, PLAIN};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::members::Found;
use crate::operators::on_numbers;
use crate::value::{Data, Value, copy_from};

/// For an instruction that has much to do. Its work is kept out of line, so that it needs no memory
/// on the stack, which would keep the call of the next from being a jump.
macro_rules! heavy {
    (|$it:pat_param, $registers:pat_param, $unit:pat_param| $body:expr) => {{
        #[inline(never)]
        fn work($it: &Instruction, $registers: Registers, $unit: &Unit) -> Option<Outcome> {
            $body
        }
        handler!(|step, it| {
            let outcome = work(it, step.registers, step.unit());
            step.store_outcome(outcome)
        })
    }};
}
pub(super) use heavy;

/// For an instruction that gives `[a]` a value, if it can.
macro_rules! value {
    (|$step:ident, $it:pat_param| $body:expr) => {
        handler!(|$step, $it| {
            let value = $body;
            $step.store_some(value)
        })
    };
}

/// Two floats have a path of their own, on which the result need not pass through an integer register.
macro_rules! arithmetic {
    ($op:ident, $right:ident) => {
        arithmetic!($op, $right, |step| step.pass_to(OPERATE))
    };
    ($op:ident, $right:ident, |$step:ident| $otherwise:expr) => {
        handler!(|$step, it| {
            let (left, right) = ($step.get(it.b), right!($right, $step, it.c, it));
            if let (&Value::Float(left), &Value::Float(right), None) =
                (left, right, $step.get(it.a).object())
                && let Some(result) =
                    Arithmetic::$op.on_floats(f64::from_bits(left), f64::from_bits(right))
            {
                std::mem::forget($step.registers.replace(it.a, Value::float(result)));
                std::hint::black_box(());
                return $step.jump_if(false);
            }
            match on_numbers(Arithmetic::$op, left, right) {
                Some(result) => $step.store(result),
                None => $otherwise,
            }
        })
    };
}

/// That of floats needs a call, so it has a function of its own.
macro_rules! remainder {
    ($right:ident) => {
        handler!(|step, it| match (step.get(it.b), right!($right, step, it.c, it)) {
            (&Value::Int(left), &Value::Int(right)) =>
                step.store_some(Arithmetic::Remainder.on_ints(left, right).map(Value::Int)),
            _ => step.pass_to(arithmetic!(Remainder, $right)),
        })
    };
}

/// The right operand: a register, or the constant.
macro_rules! right {
    (Register, $step:ident, $register:expr, $it:ident) => {
        $step.get($register)
    };
    (Int, $step:ident, $register:expr, $it:ident) => {
        &*std::mem::ManuallyDrop::new(Value::Int($it.k))
    };
    (Float, $step:ident, $register:expr, $it:ident) => {
        &*std::mem::ManuallyDrop::new(Value::Float($it.k as u64))
    };
}

/// It has a function for each set of orders in which it jumps.
macro_rules! comparison {
    ($bits:expr, $right:ident, $loops:literal) => {
        comparison!($bits, $right, $loops, 1 lt, 2 eq, 3 le, 4 gt, 5 ne, 6 ge)
    };
    ($bits:expr, $right:ident, $loops:literal, $($orders:literal $test:ident),+) => {
        match $bits & 0b111 {
            $($orders => handler!(|step, it| {
                let jumps = match (step.get(it.a), right!($right, step, it.b, it)) {
                    (Value::Int(left), Value::Int(right)) => left.$test(right),
                    (&Value::Float(left), &Value::Float(right)) => {
                        let (left, right) = (f64::from_bits(left), f64::from_bits(right));
                        if left.is_nan() || right.is_nan() {
                            return step.general();
                        }
                        left.$test(&right)
                    }
                    _ if $loops || it.op == Op::JumpIfCompareFloat => return step.general(),
                    _ => return step.pass_to(COMPARE_OTHERS),
                };
                if $loops && jumps && !step.spend() { step.general() } else { step.jump_if(jumps) }
            }),)+
            _ => unreachable!("no comparison holds always or never"),
        }
    };
}

/// The end of a counting loop: an `Add` or an `AddInt` and the test of its sum, run as one.
macro_rules! counting {
    ($right:ident, $test:ident) => {
        counting!($right, $test, Int, ADD_INT)
    };
    ($right:ident, $test:ident, $stride:ident, $otherwise:ident) => {
        handler!(|step, it| {
            let &Value::Int(stride) = right!($stride, step, it.c, it) else {
                return step.pass_to($otherwise);
            };
            let Value::Int(count) = &mut step.registers.run(it.a, 1)[0] else {
                return step.pass_to($otherwise);
            };
            let Some(sum) = count.checked_add(stride) else { return step.general() };
            *count = sum;
            let step = Step { at: step.following(), ..step };
            let test = step.instruction();
            let Value::Int(bound) = right!($right, step, test.b, test) else {
                return step.pass_to(test.handler);
            };
            let jumps = sum.$test(bound);
            if jumps && !step.spend() { step.general() } else { step.jump_if(jumps) }
        })
    };
}

/// A test whose outcome `$holds` may not be known, with a function for each outcome that it jumps on.
macro_rules! test {
    ($instruction:expr, |$value:ident, $it:pat_param| $holds:expr) => {
        if $instruction.jumps_for(true) { test!(@on true, $value, $it, $holds) } else { test!(@on false, $value, $it, $holds) }
    };
    (@on $outcome:literal, $value:ident, $it:pat_param, $holds:expr) => {
        handler!(|step, it| {
            let ($value, $it) = (step.get(it.a), it);
            match $holds {
                Some(holds) => step.jump_if(holds == $outcome),
                None => step.general(),
            }
        })
    };
}

/// The function of an instruction that is complete.
pub fn handler_of(instruction: &Instruction, next: Option<&Instruction>) -> Handler {
    let tests_sum = |next: &&Instruction| next.a == instruction.a && instruction.a == instruction.b;
    let asks_for = |tag| instruction.k == i64::from(Tags::of(tag).0);
    match instruction.op {
        Op::Move => value!(|step, it| Some(step.get(it.b).clone())),
        Op::LoadInt => value!(|step, it| Some(Value::Int(it.k))),
        Op::LoadFloat => value!(|step, it| Some(Value::Float(it.k as u64))),
        Op::LoadPlain => value!(|step, it| Some(entry(PLAIN, it.k as usize).clone())),
        Op::LoadConstant => {
            value!(|step, it| entry(&step.unit().constants, it.k as usize).get().cloned())
        }
        Op::GetGlobal => {
            value!(|step, it| copy_from(entry(&step.unit().globals, it.k as usize), |it| Some(it)))
        }
        Op::SetGlobal => handler!(|step, it| {
            let variable = entry(&step.unit().globals, it.k as usize);
            set_variable(step, Some(variable))
        }),
        Op::GetCell => value!(|step, it| match step.get(it.b).data() {
            Some(Data::Cell(cell)) => copy_from(cell, |it| Some(it)),
            _ => None,
        }),
        Op::SetCell => handler!(|step, it| {
            let cell = step.get(it.b).object().filter(|cell| !cell.must_note(step.get(it.a)));
            set_variable(
                step,
                cell.and_then(|it| if let Data::Cell(cell) = &it.data { Some(cell) } else { None }),
            )
        }),
        Op::NewCell => heavy!(|_, _, unit| Some(unit.new_value(Data::Cell(RefCell::default())))),

        Op::Add => match next.filter(tests_sum).map(|it| (it.op, it.meaning)) {
            Some((Op::LoopIfCompare, Meaning::Comparison(Comparison::Less))) => {
                counting!(Register, lt, Register, ADD)
            }
            Some((Op::LoopIfCompare, Meaning::Comparison(Comparison::LessOrEqual))) => {
                counting!(Register, le, Register, ADD)
            }
            _ => ADD,
        },
        Op::Subtract => arithmetic!(Subtract, Register),
        Op::Multiply => arithmetic!(Multiply, Register),
        Op::Divide => arithmetic!(Divide, Register),
        Op::Remainder => remainder!(Register),
        Op::BitXor => arithmetic!(BitXor, Register),
        Op::Arithmetic => heavy!(|it, registers, _| {
            let Meaning::Arithmetic(op) = it.meaning else { return None };
            on_numbers(op, registers.get(it.b), registers.get(it.c)).map(Ok)
        }),
        Op::AddInt => match next.filter(tests_sum).map(|it| (it.op, it.meaning)) {
            Some((Op::LoopIfCompare, Meaning::Comparison(Comparison::Less))) => {
                counting!(Register, lt)
            }
            Some((Op::LoopIfCompare, Meaning::Comparison(Comparison::LessOrEqual))) => {
                counting!(Register, le)
            }
            Some((Op::LoopIfCompareInt, Meaning::Comparison(Comparison::Less))) => {
                counting!(Int, lt)
            }
            Some((Op::LoopIfCompareInt, Meaning::Comparison(Comparison::LessOrEqual))) => {
                counting!(Int, le)
            }
            _ => ADD_INT,
        },
        Op::SubtractInt => arithmetic!(Subtract, Int),
        Op::MultiplyInt => arithmetic!(Multiply, Int),
        Op::DivideInt => arithmetic!(Divide, Int),
        Op::RemainderInt => remainder!(Int),
        Op::AddFloat => arithmetic!(Add, Float),
        Op::SubtractFloat => arithmetic!(Subtract, Float),
        Op::MultiplyFloat => arithmetic!(Multiply, Float),
        Op::DivideFloat => arithmetic!(Divide, Float),
        Op::Unary => value!(|step, it| match (it.meaning, step.get(it.b)) {
            (Meaning::Unary(Unary::Negate), &Value::Float(bits)) =>
                Some(Value::float(-f64::from_bits(bits))),
            (Meaning::Unary(Unary::Negate), Value::Int(value)) =>
                value.checked_neg().map(Value::Int),
            (Meaning::Unary(Unary::Not), value) => value.plain_truth().map(|it| Value::bool(!it)),
            _ => None,
        }),
        Op::Widen => value!(|step, it| Some(step.get(it.b).clone().widened())),

        Op::Jump => handler!(|step, _| step.jump_if(true)),
        Op::Loop => {
            handler!(|step, _| if step.spend() { step.jump_if(true) } else { step.general() })
        }
        Op::JumpIfTrue => test!(instruction, |value, _| value.plain_truth()),
        Op::JumpIfTag if asks_for(Tag::Null) => {
            test!(instruction, |value, _| Some(matches!(value, Value::Null)))
        }
        Op::JumpIfTag if asks_for(Tag::Array) => {
            test!(instruction, |value, _| Some(matches!(value.data(), Some(Data::Array(_)))))
        }
        Op::JumpIfTag => test!(instruction, |value, it| Some(value.has_tag(Tags(it.k as u32)))),
        Op::JumpIfCompare => comparison!(instruction.bits, Register, false),
        Op::JumpIfCompareInt => comparison!(instruction.bits, Int, false),
        Op::JumpIfCompareFloat => comparison!(instruction.bits, Float, false),
        Op::LoopIfCompare => comparison!(instruction.bits, Register, true),
        Op::LoopIfCompareInt => comparison!(instruction.bits, Int, true),

        Op::Closure => heavy!(|it, registers, unit| {
            Some(unit.closure(
                it.k as usize,
                registers.run(it.b, it.count()).iter_mut().map(take).collect(),
            ))
        }),
        Op::Call => handler!(|step, _| call(step)),
        Op::TailCall => handler!(|step, _| step.general()),
        Op::CallFunction => handler!(|step, _| call_function(step)),
        Op::CallNative => handler!(|step, it| {
            let outcome = step
                .unit()
                .call_plain(it.k as usize, step.registers.run(it.b.after(1), 1 + it.count()));
            step.store_outcome(outcome)
        }),
        Op::Push => handler!(|step, it| match step.get(it.other()).data() {
            Some(Data::Array(items))
                if it.bits == IS_DISCARDED && push_plain(items, step.get(it.b.after(2))) =>
                step.jump_if(false),
            Some(Data::Array(_)) => step.pass_to(PUSH),
            _ => call(step),
        }),
        Op::Return => return_handler(instruction.count()),

        Op::GetMember => handler!(|step, it| match entry(&step.unit().caches, it.count())
            .field(step.get(it.b))
        {
            Some(value) => step.store(value),
            None => step.pass_to(GET_MOVED),
        }),
        Op::GetLength => value!(|step, it| match step.get(it.b).length_of_sequence() {
            Some(length) => Some(Value::Int(length as i64)),
            None => entry(&step.unit().caches, it.count()).field(step.get(it.b)),
        }),
        Op::SetMember => handler!(|step, it| match entry(&step.unit().caches, it.count())
            .replace(step.get(it.b), step.get(it.a))
        {
            Some(old) => step.finish(old),
            None => step.general(),
        }),
        Op::FindMethod => handler!(|step, it| find_method(step, it)),
        Op::Length => value!(|step, it| step.get(it.b).length().map(|it| Value::Int(it as i64))),
        Op::GetElement => handler!(|step, it| match *step.get(it.c) {
            Value::Int(index) => {
                let item = step.get(it.b).item(index as usize);
                step.store_some(item)
            }
            _ => step.pass_to(GET_ENTRY),
        }),
        Op::GetElementInt => value!(|step, it| step.get(it.b).item(it.k as usize)),
        Op::SetElement => handler!(|step, it| set_item(step, it)),
        Op::Contains => heavy!(|it, registers, unit| {
            Some(unit.plain_contains(registers.get(it.c), registers.get(it.b))?.map(Value::bool))
        }),
        Op::Advance => handler!(|step, it| match (step.get(it.b).data(), step.get(it.c)) {
            (Some(Data::Tuple(items)), &Value::Int(index)) => {
                let item = items.get(index as usize).cloned().unwrap_or_default();
                step.store(item)
            }
            _ => step.pass_to(ADVANCE_IN_RECORD),
        }),
        Op::FixText => handler!(|step, it| if step.get(it.a).is_compound() {
            step.general()
        } else {
            step.jump_if(false)
        }),
        Op::Array => heavy!(|it, registers, unit| Some(
            unit.array(registers.run(it.b, it.count()).iter_mut().map(take).collect())
        )),
        Op::Concatenate => {
            heavy!(|it, registers, unit| Some(concatenate(unit, it, registers)))
        }
        Op::Record => heavy!(|it, registers, unit| {
            Some(unit.record_of(
                entry(&unit.module.layouts, it.k as usize),
                registers.run(it.b, it.count()),
            ))
        }),
        Op::Class | Op::Primitive | Op::Import => handler!(|step, _| step.general()),
    }
}

const ADD: Handler = arithmetic!(Add, Register, |step| step.pass_to(JOIN));
const ADD_INT: Handler = arithmetic!(Add, Int);

const JOIN: Handler = heavy!(
    |it, registers, unit| join(unit, it, registers).or_else(|| operate(unit, it, registers))
);
const OPERATE: Handler = heavy!(|it, registers, unit| operate(unit, it, registers));

/// For an extension, unless the other side is a float constant, which few take.
#[inline(always)]
fn operate(unit: &Unit, it: &Instruction, registers: Registers) -> Option<Outcome> {
    let Meaning::Arithmetic(op) = it.meaning else { return None };
    let (left, whole) = (registers.get(it.b), Value::Int(it.k));
    match it.op {
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide => {
            unit.operate(op.sign(), left, registers.get(it.c))
        }
        Op::AddInt | Op::SubtractInt | Op::MultiplyInt | Op::DivideInt if it.bits != IS_FLIPPED => {
            unit.operate(op.sign(), left, &whole)
        }
        _ => None,
    }
}

/// Records from outside have their keys in other places from one to the next.
const GET_MOVED: Handler = heavy!(|it, registers, unit| entry(&unit.caches, it.count())
    .moved_entry(registers.get(it.b))
    .map(Ok));

const FIND_OTHER: Handler = heavy!(|it, registers, unit| {
    let (object, access) = (registers.get(it.b), entry(&unit.module.accesses, it.count()));
    let callee = match entry(&unit.caches, it.count()).other_callee(object) {
        Some(callee) => callee,
        // A key may hide a built-in method, so that cannot be cached.
        None if object.tag() == Tag::Record && !access.has_parent => {
            match unit.find(object, access) {
                Ok(Found::Value(callee) | Found::Method(callee)) => callee,
                Err(unwind) => return Some(Err(unwind)),
            }
        }
        None => return None,
    };
    drop(registers.replace(it.a.after(1), registers.get(it.b).clone()));
    Some(Ok(callee))
});

/// The register for the object still holds one from earlier code.
const CLEAR_AND_FIND: Handler = handler!(|step, it| {
    let (stale, again) = (step.registers.take(it.a.after(1)), step.at);
    step.drop_and_go(stale, again)
});

const ADVANCE_IN_RECORD: Handler =
    heavy!(|it, registers, _| registers.get(it.b).next_of_record().map(Ok));

const GET_ENTRY: Handler =
    heavy!(|it, registers, _| registers.get(it.b).entry(registers.get(it.c)).map(Ok));

const PUSH: Handler = heavy!(|it, registers, unit| {
    let array = registers.get(it.other());
    let (object, Data::Array(items)) = array.object().zip(array.data())? else { return None };
    Some(
        unit.push(object, items, registers.take(it.b.after(2)))
            .map(|()| if it.bits == IS_DISCARDED { Value::Void } else { array.clone() }),
    )
});

/// Adds a value that is no object, if there is room.
#[inline(always)]
fn push_plain(items: &RefCell<VecDeque<Value>>, element: &Value) -> bool {
    let Ok(mut items) = items.try_borrow_mut() else { return false };
    let fits = element.object().is_none() && items.len() < items.capacity();
    if fits {
        items.push_back(element.clone());
    }
    fits
}

const SET_ENTRY: Handler = handler!(|step, it| {
    #[inline(never)]
    fn set(it: &Instruction, registers: Registers, unit: &Unit) -> bool {
        unit.set_element(registers.get(it.b), registers.get(it.c), registers.get(it.a).clone())
            .is_ok()
    }
    match step.get(it.b).data() {
        Some(Data::Record(_)) if set(it, step.registers, step.unit()) => step.jump_if(false),
        Some(Data::Record(_)) => step.leave(Exit::Failed),
        _ => step.general(),
    }
});

/// For strings and extensions.
const COMPARE_OTHERS: Handler = handler!(|step, it| {
    #[inline(never)]
    fn holds(it: &Instruction, registers: Registers, unit: &Unit) -> Outcome<Option<bool>> {
        let (left, whole) = (registers.get(it.a), ManuallyDrop::new(Value::Int(it.k)));
        let right = if it.op == Op::JumpIfCompare { registers.get(it.b) } else { &whole };
        Ok(match it.meaning {
            Meaning::Comparison(op) if op.is_ordering() => {
                unit.plain_order(left, right)?.map(|order| op.holds(order))
            }
            meaning => unit
                .plain_equals(left, right)?
                .map(|it| it == (meaning == Meaning::Comparison(Comparison::Equal))),
        })
    }
    match holds(it, step.registers, step.unit()) {
        Ok(Some(holds)) => step.jump_if(it.jumps_for(holds)),
        Ok(None) => step.general(),
        Err(_) => step.leave(Exit::Failed),
    }
});

#[inline(always)]
fn set_variable(step: Step<'_>, variable: Option<&RefCell<Value>>) -> Exit {
    let value = step.get(step.instruction().a);
    match variable
        .and_then(|it| Some(std::mem::replace(&mut *it.try_borrow_mut().ok()?, value.clone())))
    {
        Some(old) => step.finish(old),
        None => step.general(),
    }
}

#[inline(always)]
fn find_method(step: Step<'_>, it: &Instruction) -> Exit {
    let object = step.get(it.b);
    let Some(method) = entry(&step.unit().caches, it.count()).method(object) else {
        return step.pass_to(FIND_OTHER);
    };
    if step.get(it.a.after(1)).object().is_some() {
        return step.pass_to(CLEAR_AND_FIND);
    }
    let (method, object) = (method.clone(), object.clone());
    std::mem::forget(step.registers.replace(it.a.after(1), object));
    step.store(method)
}

#[inline(always)]
fn set_item(step: Step<'_>, it: &Instruction) -> Exit {
    let (Value::Heap(array), &Value::Int(index), value) =
        (step.get(it.b), step.get(it.c), step.get(it.a))
    else {
        return step.pass_to(SET_ENTRY);
    };
    let (Data::Array(items), false) = (&array.data, array.must_note(value)) else {
        return step.general();
    };
    let replace = |items: &mut VecDeque<Value>| {
        Some(std::mem::replace(items.get_mut(index as usize)?, value.clone()))
    };
    match items.try_borrow_mut().ok().and_then(|mut items| replace(&mut items)) {
        Some(old) => step.finish(old),
        None => step.general(),
    }
}
