//! Adding two strings.
//!
//! Where the sum is to take the place of the left one, that place lets go of it first. Then the string
//! can grow where it is, and a loop of joins is linear. In `s = s + a + b`, the place is needed until the
//! end, so the first sum stays a pair of a head and a tail, which only the next `Add` sees.

use langyard_core::{Tag, Tags};

use super::step::Registers;
use crate::bytecode::{IS_CONTINUED, Instruction, JUMPS_IF_TRUE, Op};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Data, Value};

/// A string shorter than this is copied when it is added to.
const MIN_GROWN: usize = 64;

/// The sum, if the instruction adds strings.
#[inline(always)]
pub fn join(unit: &Unit, it: &Instruction, registers: Registers) -> Option<Outcome> {
    if let Data::Bound([head, _]) = registers.get(it.b).data()?
        && head.as_str().is_some()
    {
        return join_to_pair(unit, it, registers);
    }
    registers.get(it.b).as_str().and(registers.get(it.c).as_str())?;
    let (left, right) = (registers.get(it.b).clone(), registers.get(it.c).clone());
    let is_long = left.length() >= Some(MIN_GROWN);
    Some(match is_long && (it.a == it.b || it.bits == IS_CONTINUED) {
        true => grow(unit, it, registers, [left, right]),
        false => unit.join(left, &right),
    })
}

/// The text of a template.
pub fn concatenate(unit: &Unit, it: &Instruction, registers: Registers) -> Outcome {
    match registers.run(it.b, it.count()) {
        [head, rest @ ..] if head.as_str().is_some_and(|it| it.len() >= 4 * MIN_GROWN) => {
            let parts = [std::mem::take(head), unit.concatenate(rest)?];
            grow(unit, it, registers, parts)
        }
        parts => unit.concatenate(parts),
    }
}

fn grow(unit: &Unit, it: &Instruction, registers: Registers, [head, tail]: [Value; 2]) -> Outcome {
    if unit.can_join(&head, &tail) {
        if it.bits == IS_CONTINUED {
            return unit.new_value(Data::Bound([head, tail]));
        }
        vacate(unit, it, registers, &head)?;
    }
    unit.join(head, &tail)
}

/// If the right operand is no string, the pair becomes one, for the general case.
#[inline(never)]
fn join_to_pair(unit: &Unit, it: &Instruction, registers: Registers) -> Option<Outcome> {
    let pair = registers.take(it.b);
    let Some(Data::Bound(parts)) = pair.data() else { return None };
    let ([head, tail], right) = (parts.clone(), registers.get(it.c));
    drop(pair);
    if right.as_str().is_some() {
        return Some(
            unit.join(tail, right).and_then(|tail| grow(unit, it, registers, [head, tail])),
        );
    }
    unit.join(head, &tail).map(|whole| drop(registers.replace(it.b, whole))).err().map(Err)
}

/// The instruction that is sure to come next, if a variable that it may test holds a string.
fn next_instruction<'a>(unit: &'a Unit, it: &Instruction) -> &'a Instruction {
    match &unit.module.code[unit.module.index_of(it) + 1..] {
        [load, test, store, ..]
            if matches!(
                (load.op, store.op),
                (Op::GetGlobal, Op::SetGlobal) | (Op::GetCell, Op::SetCell)
            ) && (load.b, load.k) == (store.b, store.k)
                && (test.op, test.a, test.bits) == (Op::JumpIfTag, load.a, JUMPS_IF_TRUE)
                && test.k == i64::from(Tags::of(Tag::Unset).0) =>
        {
            store
        }
        later => &later[0],
    }
}

/// Empties the register of the sum, and the place that it goes on to if that cannot fail.
fn vacate(unit: &Unit, it: &Instruction, registers: Registers, string: &Value) -> Outcome<()> {
    drop(registers.replace(it.a, Value::Null));
    let store = next_instruction(unit, it);
    let holds = |old: Option<Value>| old.is_some_and(|it| it.is_same_object(string));
    let variable = match store.op {
        _ if store.a != it.a => None,
        Op::SetGlobal => Some(&unit.globals[store.k as usize]),
        Op::SetCell => registers.get(store.b).object().map(|it| it.cell()),
        Op::SetMember => {
            unit.caches[store.count()].replace(registers.get(store.b), &Value::Null);
            None
        }
        Op::SetElement => {
            let (object, key) = (registers.get(store.b), registers.get(store.c));
            let position =
                if let Value::Int(position) = *key { position as usize } else { usize::MAX };
            if holds(object.look_up(key))
                || object.tag() == Tag::Array && holds(object.item(position))
            {
                unit.set_element(object, key, Value::Null)?;
            }
            None
        }
        _ => None,
    };
    variable.filter(|it| it.borrow().is_same_object(string)).map(|it| it.replace(Value::Null));
    Ok(())
}
