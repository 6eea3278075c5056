//! Compiles expressions.

use langyard_analysis::resolve::BUILTIN_CLASSES;
use langyard_ast::{BinaryOp, Kind, NodeId, UnaryOp, View};

use super::operands::{
    AnyCondition, AnyOperand, Caller, Condition, Destination, Operand, Slot, with_condition,
    with_object, with_operand,
};
use super::{Code, Compiler, code};
use crate::failure::{Outcome, Site};
use crate::machine::Unit;
use crate::members::{self, Access};
use crate::operators::on_numbers;
use crate::record::Record;
use crate::text::Form;
use crate::value::{Data, Value};

impl Compiler<'_> {
    pub(super) fn value(&mut self, node: NodeId) -> Code {
        self.nested(node, |this| this.deliver(node, Caller))
    }

    pub(super) fn store_in(&mut self, node: NodeId, slot: usize) -> Code<()> {
        self.nested(node, |this| this.deliver(node, Slot(slot)))
    }

    pub(super) fn values(&mut self, nodes: &[NodeId]) -> Box<[Code]> {
        nodes.iter().map(|&node| self.value(node)).collect()
    }

    /// The most common nodes put their results in place themselves.
    fn deliver<D: Destination>(&mut self, node: NodeId, to: D) -> Code<D::Left> {
        let site = self.site(node);
        match self.ast.view(node) {
            View::Binary { op, left, right } if !op.is_test() => {
                self.arithmetic(op, left, right, site, to)
            }
            View::Index { object, index } => {
                let (object, index) = (self.operand(object, &[index]), self.operand(index, &[]));
                with_object!(object => with_operand!(index => code(move |unit, frame| {
                    let held = (object.evaluate(unit, frame)?, index.evaluate(unit, frame)?);
                    let found = match *index.peek(&held.1, frame) {
                        Value::Int(position) => object.peek(&held.0, frame).item(position as usize),
                        ref key => object.peek(&held.0, frame).entry(key),
                    };
                    let value = match found {
                        Some(value) => value,
                        None => unit.at(site, element(unit, object.take(held.0, frame), index.take(held.1, frame)))?,
                    };
                    Ok(to.put(frame, value))
                })))
            }
            View::Member { object, name } => {
                let (access, object) = (self.access(object, name), self.operand(object, &[]));
                with_object!(object => code(move |unit, frame| {
                    let held = object.evaluate(unit, frame)?;
                    let value = unit.at(site, unit.member(object.peek(&held, frame), &access))?;
                    Ok(to.put(frame, value))
                }))
            }
            View::Call { callee, arguments } => self.call(node, callee, arguments, to),
            View::Null => code(move |_, frame| Ok(to.put(frame, Value::Null))),
            View::True => code(move |_, frame| Ok(to.put(frame, Value::True))),
            View::False => code(move |_, frame| Ok(to.put(frame, Value::False))),
            _ => {
                let is_plain = matches!(self.ast.kind(node), Kind::Int | Kind::Float)
                    || self
                        .certain(node)
                        .is_some_and(|it| matches!(self.place(it), super::Place::Slot(_)));
                let operand = if is_plain {
                    self.operand(node, &[])
                } else {
                    AnyOperand::Code(self.expression(node).into())
                };
                match operand {
                    AnyOperand::Code(value) => to.wrap(value.code),
                    operand => with_operand!(operand => code(move |unit, frame| {
                        let value = operand.evaluate(unit, frame).map(|held| operand.take(held, frame))?;
                        Ok(to.put(frame, value))
                    })),
                }
            }
        }
    }

    pub(super) fn arithmetic<D: Destination>(
        &mut self,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        site: Site,
        to: D,
    ) -> Code<D::Left> {
        let (left, right) = (self.operand(left, &[right]), self.operand(right, &[]));
        let updated = if let AnyOperand::Slot(Slot(slot)) = left {
            to.slot().filter(|&own| own == slot)
        } else {
            None
        };
        macro_rules! specialised {
            ($op:expr) => {
                with_operand!(left => with_operand!(right => code(move |unit, frame| {
                    let held = (left.evaluate(unit, frame)?, right.evaluate(unit, frame)?);
                    if let Some(value) = on_numbers($op, left.peek(&held.0, frame), right.peek(&held.1, frame)) {
                        return Ok(to.put(frame, value));
                    }
                    std::hint::cold_path();
                    let (left, right) = (left.take(held.0, frame), right.take(held.1, frame));
                    let value = unit.at(site, arithmetic(unit, $op, left, right, updated.map(|slot| &mut frame[slot])))?;
                    Ok(to.put(frame, value))
                })))
            };
        }
        match op {
            BinaryOp::Add => specialised!(BinaryOp::Add),
            BinaryOp::Subtract => specialised!(BinaryOp::Subtract),
            BinaryOp::Multiply => specialised!(BinaryOp::Multiply),
            BinaryOp::Divide => specialised!(BinaryOp::Divide),
            BinaryOp::Remainder => specialised!(BinaryOp::Remainder),
            _ => specialised!(op),
        }
    }

    pub(super) fn access(&mut self, object: NodeId, name: NodeId) -> Access {
        let name = self.ast.name(name);
        self.cache_count += 1;
        Access {
            name: name.into(),
            key: self.string(name),
            cache: self.cache_count - 1,
            class: self.frame.class.map(|class| class.index() as u32),
            is_through_this: self.ast.kind(object) == Kind::This,
            builtins: members::builtins(name),
        }
    }

    /// Whether the node is true.
    pub(super) fn test(&mut self, node: NodeId) -> Code<bool> {
        self.nested(node, |this| this.truth(node))
    }

    fn truth(&mut self, node: NodeId) -> Code<bool> {
        let site = self.site(node);
        match self.ast.view(node) {
            View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let (left, right, decides) =
                    (self.condition(left), self.test(right), op == BinaryOp::Or);
                with_condition!(left => code(move |unit, frame| if left.holds(unit, frame)? == decides { Ok(decides) } else { right(unit, frame) }))
            }
            View::Binary { op: BinaryOp::In, left, right } => {
                let (left, right) = (self.operand(left, &[right]), self.operand(right, &[]));
                with_object!(left => with_object!(right => code(move |unit, frame| {
                    let held = (left.evaluate(unit, frame)?, right.evaluate(unit, frame)?);
                    unit.at(site, unit.contains(right.peek(&held.1, frame), left.peek(&held.0, frame)))
                })))
            }
            View::Binary { op: op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right }
                if self.ast.kind(right) == Kind::Null =>
            {
                let (left, is_equal) = (self.operand(left, &[]), op == BinaryOp::Equal);
                with_object!(left => code(move |unit, frame| {
                    let held = left.evaluate(unit, frame)?;
                    Ok(matches!(left.peek(&held, frame), Value::Null) == is_equal)
                }))
            }
            View::Binary { op, .. } if op.is_test() => match self.condition(node) {
                AnyCondition::Code(test) => test,
                comparison => {
                    with_condition!(comparison => code(move |unit, frame| comparison.holds(unit, frame)))
                }
            },
            View::Unary { op: UnaryOp::Not, operand } if self.is_test(operand) => {
                let operand = self.test(operand);
                code(move |unit, frame| Ok(!operand(unit, frame)?))
            }
            View::Is { value, class } => {
                let builtin = BUILTIN_CLASSES.into_iter().find(|&name| {
                    name == self.ast.name(class) && self.resolution.variable_of(class).is_none()
                });
                let (value, class) = (self.value(value), self.value(class));
                code(move |unit, frame| match (value(unit, frame)?, builtin) {
                    (value, Some(name)) => Ok(value.type_name() == name),
                    (value, None) => class(unit, frame)
                        .and_then(|class| unit.at(site, unit.is_instance(&value, &class))),
                })
            }
            _ => {
                let operand = self.operand(node, &[]);
                with_object!(operand => code(move |unit, frame| {
                    let held = operand.evaluate(unit, frame)?;
                    unit.at(site, unit.truth(operand.peek(&held, frame)))
                }))
            }
        }
    }

    /// Whether the node is sure to give a truth value, and has code that gives just that.
    fn is_test(&self, node: NodeId) -> bool {
        matches!(self.ast.view(node), View::Binary { op, .. } if op.is_test())
            || self.ast.kind(node) == Kind::Is
    }

    fn expression(&mut self, node: NodeId) -> Code {
        let (ast, site) = (self.ast, self.site(node));
        match ast.view(node) {
            View::String { value } | View::Char { value } => {
                let constant = self.string(ast.text(value));
                code(move |unit, _| unit.at(site, unit.constant(constant).cloned()))
            }
            View::Template { parts } => {
                let parts = self.values(parts);
                code(move |unit, frame| {
                    let mut writer = unit.writer();
                    parts.iter().try_for_each(|part| {
                        part(unit, frame)
                            .and_then(|part| unit.at(site, writer.value(&part, Form::Plain)))
                    })?;
                    unit.at(site, unit.string(writer.text))
                })
            }
            View::Array { items } => {
                let items = self.values(items);
                code(move |unit, frame| {
                    evaluate_all(&items, unit, frame)
                        .and_then(|items| unit.at(site, unit.array(items)))
                })
            }
            View::Tuple { items } => {
                let items = self.values(items);
                code(move |unit, frame| {
                    evaluate_all(&items, unit, frame)
                        .and_then(|items| unit.at(site, unit.new_value(Data::Tuple(items.into()))))
                })
            }
            View::Record { entries } => self.record(entries, site),
            View::Lambda { .. } => self.closure(node),
            View::Element { tag, attributes, children } => {
                self.element(tag, attributes, children, site)
            }
            View::Await { value } => {
                let value = self.value(value);
                code(move |unit, frame| unit.at(site, unit.wait_for_value(value(unit, frame)?)))
            }
            View::Name { .. } | View::This => self.read(node),
            View::Super { name } => {
                let (this, parent, access) =
                    (self.read(node), self.read(name), self.access(node, name));
                code(move |unit, frame| {
                    let (this, parent) = (this(unit, frame)?, parent(unit, frame)?);
                    unit.at(
                        site,
                        unit.find_in_parent(&this, &parent, &access)
                            .and_then(|found| unit.bound(found, &this)),
                    )
                })
            }
            View::Unary { op, operand } if !(op == UnaryOp::Not && self.is_test(operand)) => {
                let operand = self.value(operand);
                code(move |unit, frame| match operand(unit, frame)? {
                    Value::Float(bits) if op == UnaryOp::Negate => {
                        Ok(Value::float(-f64::from_bits(bits)))
                    }
                    operand => unit.at(site, unit.unary(op, operand)),
                })
            }
            View::Binary { .. } | View::Unary { .. } | View::Is { .. } => {
                let test = self.truth(node);
                code(move |unit, frame| test(unit, frame).map(Value::bool))
            }
            View::Assign { .. } | View::Compound { .. } | View::Step { .. } => {
                self.assignment(node)
            }
            _ => self.statement_value(node),
        }
    }

    pub(super) fn record(&mut self, entries: &[NodeId], site: Site) -> Code {
        let mut keys = indexmap::IndexSet::new();
        let mut values = Vec::new();
        for &entry in entries {
            if let View::Entry { key, value } = self.ast.view(entry) {
                values.push((keys.insert_full(self.string(self.ast.name(key))), self.value(value)));
            }
        }
        let keys: Vec<usize> = keys.into_iter().collect();
        code(move |unit, frame| {
            let mut entries: Vec<[Value; 2]> = Vec::with_capacity(keys.len());
            for &((place, is_first), ref value) in &values {
                let value = value(unit, frame)?;
                match is_first {
                    true => {
                        entries.push([unit.at(site, unit.constant(keys[place]))?.clone(), value])
                    }
                    false => entries[place][1] = value,
                }
            }
            unit.at(site, unit.record(Record::from_distinct(entries)))
        })
    }
}

#[inline(always)]
pub fn evaluate_all(items: &[Code], unit: &Unit, frame: &mut [Value]) -> Outcome<Vec<Value>> {
    let mut values = Vec::with_capacity(items.len());
    for item in items {
        values.push(item(unit, frame)?);
    }
    Ok(values)
}

#[inline(never)]
fn element(unit: &Unit, object: Value, index: Value) -> Outcome {
    unit.element(&object, &index)
}

/// `updated` is the variable that holds `left` and is to get the result.
#[inline(never)]
fn arithmetic(
    unit: &Unit,
    op: BinaryOp,
    left: Value,
    right: Value,
    updated: Option<&mut Value>,
) -> Outcome {
    match updated {
        Some(variable) if op == BinaryOp::Add && unit.can_join(&left, &right) => {
            // With the variable's own reference gone, the string can grow in place.
            variable.set(Value::Null);
            unit.join(left, &right)
        }
        _ => unit.arithmetic(op, left, right),
    }
}
