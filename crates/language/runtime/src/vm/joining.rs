//! Adding two strings.
//!
//! Where the sum is to take the place of the left one, that place lets go of it first. Then the string
//! can grow where it is, and a loop of joins is linear.

use langyard_core::{Tag, Tags};

use super::step::Registers;
use crate::bytecode::{Instruction, JUMPS_IF_TRUE, Op};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::Value;

/// A string shorter than this is copied when it is added to.
const MIN_GROWN: usize = 64;

/// The sum, if the instruction adds strings.
#[inline(always)]
pub fn join(unit: &Unit, it: &Instruction, registers: Registers) -> Option<Outcome> {
    registers.get(it.b).as_str().and(registers.get(it.c).as_str())?;
    let (left, right) = (registers.get(it.b).clone(), registers.get(it.c).clone());
    let grows = it.a == it.b && left.length() >= Some(MIN_GROWN) && unit.can_join(&left, &right);
    let vacated = if grows { vacate(unit, it, registers, &left) } else { Ok(()) };
    Some(vacated.and_then(|()| unit.join(left, &right)))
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
