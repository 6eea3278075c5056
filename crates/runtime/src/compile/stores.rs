//! Compiles assignments.

use langyard_ast::{BinaryOp, NodeId, StepOp, View};

use super::operands::{AnyOperand, Operand, Slot, with_object, with_operand};
use super::variables::Place;
use super::{Code, Compiler, code};
use crate::failure::{Outcome, Site};
use crate::machine::Unit;
use crate::operators::on_numbers;
use crate::value::{Data, Value};

/// How the stored value comes about.
enum Change {
    Replace(Code),
    Combine(BinaryOp, Code),
    Count(StepOp),
}

pub fn write(place: Place, value: Code) -> Code<()> {
    code(move |unit, frame| value(unit, frame).map(|value| place.write(unit, frame, value)))
}

pub fn widened_if(widens: bool, value: Code) -> Code {
    if widens { code(move |unit, frame| value(unit, frame).map(Value::widened)) } else { value }
}

/// Makes a float of an integer that has been passed in the slot.
pub fn widen(slot: usize) -> Code<()> {
    code(move |_, frame| {
        if let Value::Int(whole) = frame[slot] {
            frame[slot].set(Value::float(whole as f64));
        }
        Ok(())
    })
}

fn amount(op: StepOp) -> i64 {
    if matches!(op, StepOp::PreIncrement | StepOp::PostIncrement) { 1 } else { -1 }
}

impl Change {
    /// The value to store, and the value of the assignment.
    #[inline(always)]
    fn apply(
        &self,
        unit: &Unit,
        frame: &mut [Value],
        site: Site,
        old: impl FnOnce(&mut [Value]) -> Outcome,
        vacate: impl FnOnce(&mut [Value]) -> Outcome<()>,
    ) -> Outcome<(Value, Value)> {
        let new = match self {
            Self::Replace(value) => value(unit, frame)?,
            Self::Combine(op, operand) => {
                let (old, operand) = (old(frame)?, operand(unit, frame)?);
                on_numbers(*op, &old, &operand).map_or_else(
                    || unit.at(site, combined(unit, *op, [old, operand], || vacate(frame))),
                    Ok,
                )?
            }
            Self::Count(op) => {
                let old = old(frame)?;
                let new = counted(unit, &old, *op, site)?;
                if matches!(op, StepOp::PostIncrement | StepOp::PostDecrement) {
                    return Ok((new, old));
                }
                new
            }
        };
        Ok((new.clone(), new))
    }
}

/// `vacate` empties the place that holds the old value, so that a string can grow where it is.
#[inline(never)]
fn combined(
    unit: &Unit,
    op: BinaryOp,
    [old, operand]: [Value; 2],
    vacate: impl FnOnce() -> Outcome<()>,
) -> Outcome {
    if op == BinaryOp::Add && unit.can_join(&old, &operand) {
        vacate()?;
    }
    unit.arithmetic(op, old, operand)
}

#[inline(always)]
fn counted(unit: &Unit, old: &Value, op: StepOp, site: Site) -> Outcome {
    on_numbers(BinaryOp::Add, old, &Value::Int(amount(op)))
        .map_or_else(|| unit.at(site, cannot_count(unit, old, op)), Ok)
}

#[cold]
fn cannot_count(unit: &Unit, old: &Value, op: StepOp) -> Outcome {
    let sign = if amount(op) > 0 { "++" } else { "--" };
    match old {
        Value::Int(_) => unit.overflow(),
        _ => unit.fail(format!("unsupported operand for {sign}: {}", old.type_name())),
    }
}

impl Compiler<'_> {
    /// The value as it is stored under `name`.
    fn stored(&mut self, name: NodeId, value: NodeId) -> Code {
        widened_if(self.widening.applies_to_store(name, value), self.value(value))
    }

    pub(super) fn store(&mut self, name: NodeId, value: NodeId, place: Place) -> Code<()> {
        match place {
            _ if self.widening.applies_to_store(name, value) => {
                write(place, self.stored(name, value))
            }
            Place::Slot(slot) => self.store_in(value, slot),
            _ => write(place, self.value(value)),
        }
    }

    /// Faster code for the common assignments whose value is not used.
    pub(super) fn plain_assignment(&mut self, node: NodeId) -> Option<Code<()>> {
        let (ast, site) = (self.ast, self.site(node));
        let variable = |this: &Self, target| {
            ast.name_symbol(target).and_then(|_| this.target(target).certain())
        };
        Some(match ast.view(node) {
            View::Assign { target, value } => match ast.view(target) {
                View::Index { object, index } => {
                    let (object, index) =
                        (self.operand(object, &[index, value]), self.operand(index, &[value]));
                    let value = self.operand(value, &[]);
                    with_object!(object => with_object!(index => with_operand!(value => code(move |unit, frame| {
                        let held = (object.evaluate(unit, frame)?, index.evaluate(unit, frame)?, value.evaluate(unit, frame)?);
                        let (target, index, value) = (object.peek(&held.0, frame), index.peek(&held.1, frame), value.take(held.2, frame));
                        if let (Value::Heap(object), &Value::Int(position)) = (target, index)
                            && let Data::Array(items) = &object.data
                            && let Some(item) = items.borrow_mut().get_mut(position as usize)
                        {
                            unit.note_store(object, &value);
                            item.set(value);
                            return Ok(());
                        }
                        unit.at(site, unit.set_element(target, index, value))
                    }))))
                }
                View::Member { object, name } => {
                    let (access, object, value) = (
                        self.access(object, name),
                        self.operand(object, &[value]),
                        self.operand(value, &[]),
                    );
                    with_object!(object => with_object!(value => code(move |unit, frame| {
                        let held = (object.evaluate(unit, frame)?, value.evaluate(unit, frame)?);
                        unit.at(site, unit.set_member(object.peek(&held.0, frame), &access, value.take(held.1, frame)))
                    })))
                }
                _ => {
                    let place = variable(self, target)?;
                    self.store(target, value, place)
                }
            },
            View::Compound { operation } => {
                let View::Binary { op, left, right } = ast.view(operation) else { return None };
                if let View::Member { object, name } = ast.view(left) {
                    return Some(self.combine_member(op, [object, name, right], site));
                }
                match variable(self, left)? {
                    Place::Slot(slot) => self.arithmetic(op, left, right, site, Slot(slot)),
                    place => {
                        let operand = self.operand(right, &[]);
                        with_operand!(operand => code(move |unit, frame| {
                            let old = place.read(unit, frame);
                            let held = operand.evaluate(unit, frame)?;
                            let new = match on_numbers(op, &old, operand.peek(&held, frame)) {
                                Some(new) => new,
                                None => unit.at(site, combined(unit, op, [old, operand.take(held, frame)], || {
                                    place.write(unit, frame, Value::Null);
                                    Ok(())
                                }))?,
                            };
                            place.write(unit, frame, new);
                            Ok(())
                        }))
                    }
                }
            }
            View::Step { op, target } => {
                let Place::Slot(slot) = variable(self, target)? else { return None };
                code(move |unit, frame| {
                    counted(unit, &frame[slot], op, site).map(|new| frame[slot].set(new))
                })
            }
            _ => return None,
        })
    }

    fn combine_member(
        &mut self,
        op: BinaryOp,
        [object, name, right]: [NodeId; 3],
        site: Site,
    ) -> Code<()> {
        let (reading, writing) = (self.access(object, name), self.access(object, name));
        let (object, operand) = (self.operand(object, &[right]), self.operand(right, &[]));
        let is_ready = !matches!(operand, AnyOperand::Code(_));
        with_object!(object => with_operand!(operand => code(move |unit, frame| {
            let target = object.evaluate(unit, frame)?;
            if is_ready {
                let held = operand.evaluate(unit, frame)?;
                let change = |old: &Value| on_numbers(op, old, operand.peek(&held, frame));
                if unit.update(object.peek(&target, frame), &writing, change).is_some() {
                    return Ok(());
                }
            }
            let old = unit.at(site, unit.member(object.peek(&target, frame), &reading))?;
            let held = operand.evaluate(unit, frame)?;
            let target = object.peek(&target, frame);
            if let Some(new) = on_numbers(op, &old, operand.peek(&held, frame)) {
                return unit.at(site, unit.set_number(target, &writing, new));
            }
            let set = |value| unit.set_member(target, &writing, value);
            unit.at(site, combined(unit, op, [old, operand.take(held, frame)], || set(Value::Null)).and_then(set))
        })))
    }

    pub(super) fn assignment(&mut self, node: NodeId) -> Code {
        let (ast, site) = (self.ast, self.site(node));
        let (target, change) = match ast.view(node) {
            View::Assign { target, value } => (target, Change::Replace(self.stored(target, value))),
            View::Step { op, target } => (target, Change::Count(op)),
            View::Compound { operation } => match ast.view(operation) {
                View::Binary { op, left, right } => (left, Change::Combine(op, self.value(right))),
                _ => unreachable!("the builder checks what is combined"),
            },
            _ => unreachable!("only these assign"),
        };
        match ast.view(target) {
            View::Member { object, name } => {
                // Reading may find a method where writing makes a field, so each has its cache.
                let (reading, writing, object) =
                    (self.access(object, name), self.access(object, name), self.value(object));
                let is_stored = matches!(change, Change::Replace(_));
                code(move |unit, frame| {
                    let object = object(unit, frame)?;
                    let (stored, result) = change.apply(
                        unit,
                        frame,
                        site,
                        |_| unit.at(site, unit.member(&object, &reading)),
                        |_| unit.set_member(&object, &writing, Value::Null),
                    )?;
                    let is_int = is_stored && matches!(stored, Value::Int(_));
                    unit.at(site, unit.set_member(&object, &writing, stored))?;
                    // The field may have made a float of it.
                    if is_int { unit.at(site, unit.member(&object, &reading)) } else { Ok(result) }
                })
            }
            View::Index { object, index } => {
                let (object, index) = (self.value(object), self.value(index));
                code(move |unit, frame| {
                    let (object, index) = (object(unit, frame)?, index(unit, frame)?);
                    let (stored, result) = change.apply(
                        unit,
                        frame,
                        site,
                        |_| unit.at(site, unit.element(&object, &index)),
                        |_| match object.data() {
                            Some(Data::Instance(..)) => Ok(()),
                            _ => unit.set_element(&object, &index, Value::Null),
                        },
                    )?;
                    unit.at(site, unit.set_element(&object, &index, stored)).map(|()| result)
                })
            }
            _ => {
                let (read, target) = (self.read(target), self.target(target));
                code(move |unit, frame| {
                    let (stored, result) = change.apply(
                        unit,
                        frame,
                        site,
                        |frame| read(unit, frame),
                        |frame| target.write(unit, frame, Value::Null),
                    )?;
                    target.write(unit, frame, stored).map(|()| result)
                })
            }
        }
    }
}
