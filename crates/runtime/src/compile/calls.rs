//! Compiles calls.

use langyard_analysis::resolve::{Otherwise, Role, TOP_SCOPE};
use langyard_ast::{NodeId, View};

use super::control::with_steps;
use super::operands::{AnyOperand, Destination, Operand, with_object};
use super::{Code, Compiler, code};
use crate::failure::Outcome;
use crate::library;
use crate::machine::Unit;
use crate::members::Found;
use crate::value::{Data, Value};

impl Compiler<'_> {
    /// The code that puts the arguments in the slots from `first` on.
    fn arguments(&mut self, arguments: &[NodeId], first: usize) -> Vec<Code<()>> {
        let base = self.frame.top;
        self.frame.size = self.frame.size.max(first + arguments.len());
        let store = |(&argument, slot)| {
            self.frame.top = slot;
            self.store_in(argument, slot)
        };
        let steps = arguments.iter().zip(first..).map(store).collect();
        self.frame.top = base;
        steps
    }

    /// The function that the name always means, if it needs no closure to be called with `count` arguments.
    fn fixed_function(&self, callee: NodeId, count: usize) -> Option<usize> {
        let variable = &self.resolution.variables[self.certain(callee)?];
        let View::Function { parameters, .. } = self.ast.view(variable.declaration) else {
            return None;
        };
        let is_fixed = variable.role == Role::Function
            && !variable.is_assigned
            && !variable.is_redeclared
            && (self.session.is_none() || variable.scope > TOP_SCOPE)
            && parameters.len() == count;
        self.resolution
            .function_of(variable.declaration)
            .filter(|&it| is_fixed && self.resolution.functions[it].captures.is_empty())
    }

    /// Whether it is the built-in `len`, and that gives an integer.
    pub(super) fn is_length(&self, callee: NodeId) -> bool {
        let is_len = |index: u32| Some(index as usize) == library::find("", "len");
        matches!(self.resolution.lookup(callee), ([], Otherwise::Global(index)) if is_len(index))
            && !self.floats_only
    }

    pub(super) fn call<D: Destination>(
        &mut self,
        node: NodeId,
        callee: NodeId,
        arguments: &[NodeId],
        to: D,
    ) -> Code<D::Left> {
        let (site, base, count) = (self.site(node), self.frame.top, arguments.len());
        if let Some(function) = self.fixed_function(callee, count) {
            let arguments = self.arguments(arguments, base);
            return with_steps!(arguments => code(move |unit, frame| {
                arguments.iter().try_for_each(|store| store(unit, frame))?;
                let value = unit.at(site, unit.enter(&unit.functions[function], &mut frame[base..]))?;
                Ok(to.put(frame, value))
            }));
        }
        let native = match self.resolution.lookup(callee) {
            ([], Otherwise::Global(index)) => {
                Some(index as usize).filter(|&index| self.host.is_function(index))
            }
            _ => None,
        };
        match (self.ast.view(callee), native, arguments) {
            (_, Some(native), &[only]) if self.is_length(callee) => {
                let object = self.operand(only, &[]);
                with_object!(object => code(move |unit, frame| {
                    let held = object.evaluate(unit, frame)?;
                    let length = match object.peek(&held, frame).length() {
                        Some(length) => Value::Int(length as i64),
                        None => unit.at(site, unit.call_native(native, &mut [object.take(held, frame)]))?,
                    };
                    Ok(to.put(frame, length))
                }))
            }
            (_, Some(native), _) => {
                let arguments = self.arguments(arguments, base);
                code(move |unit, frame| {
                    arguments.iter().try_for_each(|store| store(unit, frame))?;
                    let value =
                        unit.at(site, unit.call_native(native, &mut frame[base..base + count]))?;
                    Ok(to.put(frame, value))
                })
            }
            (View::Member { object, name }, ..) => {
                let pushes = self.ast.name(name) == "push" && count == 1;
                let (access, object) = (self.access(object, name), self.operand(object, arguments));
                let arguments = self.method_arguments(arguments);
                with_object!(object => code(move |unit, frame| {
                    let held = object.evaluate(unit, frame)?;
                    let target = object.peek(&held, frame);
                    if pushes && matches!(target.data(), Some(Data::Array(_))) {
                        arguments[0](unit, frame)?;
                        let element = std::mem::take(&mut frame[base + 1]);
                        if let Value::Heap(array) = object.peek(&held, frame)
                            && let Data::Array(items) = &array.data
                        {
                            unit.at(site, unit.push(array, items, element))?;
                        }
                        let array = object.take(held, frame);
                        return Ok(to.put(frame, array));
                    }
                    let found = match unit.cached_method(target, &access) {
                        Some(method) => Found::Method(method.clone()),
                        None => unit.at(site, unit.find(target, &access))?,
                    };
                    arguments.iter().try_for_each(|store| store(unit, frame))?;
                    if let Found::Method(_) = found {
                        let this = object.take(held, frame);
                        frame[base].set(this);
                    }
                    let value = unit.at(site, call_found(unit, found, &mut frame[base..], count))?;
                    Ok(to.put(frame, value))
                }))
            }
            (View::Super { name }, ..) => {
                let (this, parent, access) =
                    (self.read(callee), self.read(name), self.access(callee, name));
                let arguments = self.method_arguments(arguments);
                to.wrap(code(move |unit, frame| {
                    let (this, parent) = (this(unit, frame)?, parent(unit, frame)?);
                    let found = unit.at(site, unit.find_in_parent(&this, &parent, &access))?;
                    arguments.iter().try_for_each(|store| store(unit, frame))?;
                    if let Found::Method(_) = found {
                        frame[base].set(this);
                    }
                    unit.at(site, call_found(unit, found, &mut frame[base..], count))
                }))
            }
            _ => {
                let callee = self.operand(callee, arguments);
                let arguments = self.arguments(arguments, base);
                to.wrap(match callee {
                    AnyOperand::Slot(slot) => code(move |unit, frame| {
                        arguments.iter().try_for_each(|store| store(unit, frame))?;
                        let (own, next) = frame.split_at_mut(base);
                        unit.at(site, unit.call_in(&own[slot.0], next, count))
                    }),
                    other => {
                        let callee = other.into_code();
                        code(move |unit, frame| {
                            let callee = callee(unit, frame)?;
                            arguments.iter().try_for_each(|store| store(unit, frame))?;
                            unit.at(site, unit.call_in(&callee, &mut frame[base..], count))
                        })
                    }
                })
            }
        }
    }

    /// The same as [`Self::arguments`], with a slot left for the object.
    fn method_arguments(&mut self, arguments: &[NodeId]) -> Vec<Code<()>> {
        self.arguments(arguments, self.frame.top + 1)
    }
}

/// The `count` arguments lie in `frame` from the second slot on, after the object of a method.
#[inline(always)]
fn call_found(unit: &Unit, found: Found, frame: &mut [Value], count: usize) -> Outcome {
    match found {
        Found::Method(Value::Native(native)) => unit.call_native(native, &mut frame[..=count]),
        Found::Method(method) => unit.call_in(&method, frame, count + 1),
        Found::Value(Value::Native(native)) => unit.call_native(native, &mut frame[1..=count]),
        Found::Value(function) => call_value(unit, &function, &mut frame[1..], count),
    }
}

#[inline(never)]
fn call_value(unit: &Unit, function: &Value, frame: &mut [Value], count: usize) -> Outcome {
    unit.call_in(function, frame, count)
}
