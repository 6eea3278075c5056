//! Where variables live, and the code that reads, writes and declares them.

use std::cell::RefCell;
use std::sync::Arc;

use langyard_analysis::resolve::{Candidate, Otherwise, Role, TOP_SCOPE, VariableId};
use langyard_ast::{Kind, NodeId, Symbol};

use super::{Code, Compiler, Constant, code};
use crate::failure::{Outcome, Site};
use crate::machine::Unit;
use crate::value::{Closure, Data, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Slot(usize),
    /// In a cell, which is in the slot.
    Shared(usize),
    Global(usize),
    Session(usize),
}

/// The variables that a name may mean when it is assigned to.
pub struct Target {
    candidates: Vec<(Place, bool)>,
    /// Where the value goes if none of them is declared.
    fallback: Option<(Place, bool)>,
    name: Arc<str>,
    site: Site,
}

impl Place {
    #[inline(always)]
    pub fn read(self, unit: &Unit, frame: &[Value]) -> Value {
        match self {
            Self::Slot(slot) => frame[slot].clone(),
            Self::Shared(slot) => {
                frame[slot].object().map_or(Value::Unset, |cell| cell.cell().borrow().clone())
            }
            Self::Global(index) => unit.globals[index].borrow().clone(),
            Self::Session(index) => unit.machine.session.borrow()[index].clone(),
        }
    }

    #[inline(always)]
    pub fn write(self, unit: &Unit, frame: &mut [Value], value: Value) {
        match self {
            Self::Slot(slot) => frame[slot].set(value),
            Self::Shared(slot) => frame[slot].object().into_iter().for_each(|cell| {
                unit.note_store(cell, &value);
                cell.cell().replace(value.clone()).set(Value::Unset);
            }),
            Self::Global(index) => unit.globals[index].replace(value).set(Value::Unset),
            Self::Session(index) => write_in_session(unit, index, value),
        }
    }
}

impl Target {
    /// The variable, if it is certain and may be assigned to.
    pub fn certain(&self) -> Option<Place> {
        self.fallback
            .filter(|&(_, is_constant)| self.candidates.is_empty() && !is_constant)
            .map(|(place, _)| place)
    }

    pub fn write(&self, unit: &Unit, frame: &mut [Value], value: Value) -> Outcome<()> {
        match self
            .candidates
            .iter()
            .find(|(place, _)| place.read(unit, frame).is_set())
            .or(self.fallback.as_ref())
        {
            Some((place, false)) => {
                place.write(unit, frame, value);
                Ok(())
            }
            Some((_, true)) => {
                unit.at(self.site, unit.fail(format!("cannot assign to constant '{}'", self.name)))
            }
            None => undefined(unit, self.site, &self.name),
        }
    }
}

#[cold]
fn write_in_session(unit: &Unit, index: usize, value: Value) {
    let _old = std::mem::replace(&mut unit.machine.session.borrow_mut()[index], value);
}

fn undefined<T>(unit: &Unit, site: Site, name: &str) -> Outcome<T> {
    unit.at(site, unit.fail(format!("undefined variable '{name}'")))
}

impl Compiler<'_> {
    pub(super) fn place(&self, id: VariableId) -> Place {
        let variable = &self.resolution.variables[id];
        // A closure takes a copy of a variable that has its one value by then. The methods of a
        // class are made before the class is.
        let may_change = variable.is_assigned
            || variable.is_redeclared
            || variable.is_captured_early
            || variable.role == Role::Definition;
        match self.globals.get(&id) {
            _ if variable.scope <= TOP_SCOPE
                && let Some((index, _)) = self.in_session(variable.name) =>
            {
                Place::Session(index)
            }
            Some(&index) => Place::Global(index),
            None if variable.is_captured && may_change => Place::Shared(self.frame.slots[&id]),
            None => Place::Slot(self.frame.slots[&id]),
        }
    }

    /// The index of a name in the session, and whether an earlier input has made it a constant.
    fn in_session(&self, name: Option<Symbol>) -> Option<(usize, bool)> {
        let (index, _, &is_constant) = self.session?.get_full(self.ast.text(name?))?;
        Some((index, is_constant))
    }

    /// The place of what a declaration's name declares.
    pub(super) fn declared(&self, name: NodeId) -> Place {
        self.place(
            self.resolution.variable_of(name).expect("the resolver has seen every declaration"),
        )
    }

    /// The one variable that a `Name` or a `This` is sure to mean.
    pub(super) fn certain(&self, node: NodeId) -> Option<VariableId> {
        match self.resolution.lookup(node) {
            ([only], Otherwise::Never)
                if matches!(self.ast.kind(node), Kind::Name | Kind::This) =>
            {
                Some(only.variable)
            }
            _ => None,
        }
    }

    pub(super) fn read(&mut self, node: NodeId) -> Code {
        let (site, name) =
            (self.site(node), self.certain(node).is_none().then(|| self.ast.name(node).to_owned()));
        self.read_or(
            node,
            code(move |unit, _| undefined(unit, site, name.as_deref().unwrap_or_default())),
        )
    }

    /// `missing` runs if the name means nothing.
    pub(super) fn read_or(&mut self, node: NodeId, missing: Code) -> Code {
        let ((candidates, otherwise), site) = (self.resolution.lookup(node), self.site(node));
        let mut places: Vec<Place> =
            candidates.iter().map(|candidate| self.place(candidate.variable)).collect();
        if otherwise != Otherwise::Never {
            // A later input may declare it.
            places.extend(
                self.in_session(self.ast.name_symbol(node)).map(|(index, _)| Place::Session(index)),
            );
        }
        let last = match otherwise {
            Otherwise::Never => match places.pop().expect("the last is certain") {
                Place::Slot(slot) => {
                    code(move |unit, frame| Ok(Place::Slot(slot).read(unit, frame)))
                }
                Place::Shared(slot) => {
                    code(move |unit, frame| Ok(Place::Shared(slot).read(unit, frame)))
                }
                Place::Global(index) => {
                    code(move |unit, frame| Ok(Place::Global(index).read(unit, frame)))
                }
                place @ Place::Session(_) => code(move |unit, frame| Ok(place.read(unit, frame))),
            },
            Otherwise::Global(index) => {
                let constant = self.constants.insert_full(Constant::Global(index as usize)).0;
                code(move |unit, _| unit.at(site, unit.constant(constant).cloned()))
            }
            Otherwise::Undefined | Otherwise::Declares(_) => missing,
        };
        if places.is_empty() {
            return last;
        }
        code(move |unit, frame| {
            places
                .iter()
                .map(|place| place.read(unit, frame))
                .find(Value::is_set)
                .map_or_else(|| last(unit, frame), Ok)
        })
    }

    pub(super) fn target(&self, name: NodeId) -> Target {
        let (candidates, otherwise) = self.resolution.lookup(name);
        let was_constant = self.in_session(self.ast.name_symbol(name)).is_some_and(|(_, it)| it);
        let is_earlier = |id: VariableId| self.resolution.variables[id].scope < TOP_SCOPE;
        let described = |it: &Candidate| {
            (self.place(it.variable), it.is_constant || was_constant && is_earlier(it.variable))
        };
        let mut candidates: Vec<_> = candidates.iter().map(described).collect();
        let fallback = match otherwise {
            Otherwise::Never => candidates.pop(),
            Otherwise::Declares(variable) => Some((self.place(variable as usize), false)),
            Otherwise::Global(_) | Otherwise::Undefined => None,
        };
        Target { candidates, fallback, name: self.ast.name(name).into(), site: self.site(name) }
    }

    /// What must run on entry to the scope that `node` opens.
    pub(super) fn enter_scope(&mut self, node: NodeId) -> Vec<Code<()>> {
        let Some(scope) =
            self.resolution.scope_of(node).map(|scope| &self.resolution.scopes[scope])
        else {
            return Vec::new();
        };
        let (mut steps, site) = (Vec::new(), self.site(node));
        let is_function = self.resolution.function_of(node).is_some();
        for &id in &scope.variables {
            let variable = &self.resolution.variables[id];
            steps.push(match self.place(id) {
                _ if is_function && matches!(variable.role, Role::Parameter | Role::Hidden) => {
                    continue;
                }
                Place::Shared(slot) => {
                    code(move |unit, frame| share(unit, frame, slot, Value::Unset, site))
                }
                Place::Session(_) => continue,
                _ if !variable.is_checked => continue,
                place => code(move |unit, frame| {
                    place.write(unit, frame, Value::Unset);
                    Ok(())
                }),
            });
        }
        steps.extend(scope.hoisted.iter().map(|&function| self.bind_function(function)));
        steps
    }

    /// Moves an argument from its slot to where its variable lives.
    pub(super) fn settle(&self, slot: usize, variable: VariableId) -> Option<Code<()>> {
        let site = self.site(self.resolution.variables[variable].place);
        match self.place(variable) {
            Place::Slot(_) => None,
            Place::Shared(own) if own != slot => None,
            Place::Shared(_) => Some(code(move |unit, frame| {
                let argument = std::mem::take(&mut frame[slot]);
                share(unit, frame, slot, argument, site)
            })),
            global => Some(code(move |unit, frame| {
                let argument = std::mem::take(&mut frame[slot]);
                global.write(unit, frame, argument);
                Ok(())
            })),
        }
    }

    pub(super) fn bind_function(&mut self, function: NodeId) -> Code<()> {
        let place = self.declared(self.ast.name_of(function).expect("a function has a name"));
        let closure = self.closure(function);
        super::stores::write(place, closure)
    }

    /// Makes a closure of a function, a lambda or the value of a field.
    pub(super) fn closure(&mut self, node: NodeId) -> Code {
        let (function, site) = (
            self.resolution.function_of(node).expect("the resolver has seen every function"),
            self.site(node),
        );
        let slots: Box<[usize]> = self.resolution.functions[function]
            .captures
            .iter()
            .map(|variable| self.frame.slots[variable])
            .collect();
        self.due.push((node, self.frame.class));
        code(move |unit, frame| {
            let captures = slots.iter().map(|&slot| frame[slot].clone()).collect();
            unit.at(
                site,
                unit.new_value(Data::Closure(Closure {
                    unit: unit.id,
                    function: function as u32,
                    captures,
                })),
            )
        })
    }
}

fn share(unit: &Unit, frame: &mut [Value], slot: usize, value: Value, site: Site) -> Outcome<()> {
    unit.at(site, unit.new_value(Data::Cell(RefCell::new(value)))).map(|cell| frame[slot].set(cell))
}
