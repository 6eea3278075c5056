//! Where variables live, and the code that reads and writes them.

use langyard_core::{ExprId, Storage, VariableId};

use super::body::{Body, field};
use super::operand::Operand;
use super::{Fact, Static};
use crate::code::{Op, VALUE_BYTES};
use crate::kinds::{HIDDEN, Kinds, NEVER, VOID};
use crate::support::{constant, function, layout};

/// With more outermost variables than this, none of them has locals too.
const MAX_OUTERMOST_LOCALS: usize = 200;

impl Body<'_, '_> {
    fn fact(&self, id: VariableId) -> Fact {
        match self.module.variables[id].is_captured {
            true => Fact::Shared(self.unit_index, id),
            false => Fact::Local(self.version, id),
        }
    }

    pub fn address_of(&mut self, owner: Static) -> u32 {
        let index = self.compiler.statics.insert_full(owner).0 as u32;
        constant::VARIABLES + VALUE_BYTES * (index % constant::MAX_VARIABLES)
    }

    /// An outermost variable lies in memory, where other functions and the host find it.
    fn outermost(&mut self, id: VariableId) -> Option<u32> {
        self.module.variables[id]
            .is_outermost
            .then(|| self.address_of(Static::Variable(self.unit_index, id)))
    }

    fn is_only_in_memory(&self, id: VariableId) -> bool {
        self.module.variables[id].storage == Storage::Global
            || self.module.top_variables.len() > MAX_OUTERMOST_LOCALS
    }

    fn is_in_cell(&self, id: VariableId) -> bool {
        self.module.variables[id].storage == Storage::Cell
    }

    /// Where the closure has a variable of another function.
    fn capture_offset(&self, id: VariableId) -> Option<u32> {
        let is_foreign = self.module.variables[id].owner != self.function;
        let index = is_foreign.then(|| {
            self.module.functions[self.function].captures.iter().position(|&it| it == id)
        })??;
        Some(layout::CLOSURE_BYTES + VALUE_BYTES * index as u32)
    }

    /// The locals and the root of a variable of these kinds.
    fn own(&mut self, id: VariableId, kinds: Kinds) -> (Operand, u32) {
        if self.variables.get(&id).is_none_or(|(place, _)| place.kinds != kinds) {
            let place = Operand { is_variable: true, is_rooted: true, ..self.lasting(kinds) };
            let root = if kinds.has_objects() { self.lasting_root() } else { 0 };
            self.variables.insert(id, (place, root));
        }
        self.variables[&id]
    }

    fn cell(&mut self, id: VariableId) -> Vec<Op> {
        match self.capture_offset(id) {
            Some(offset) => field(self.closure, offset),
            None => self.own(id, HIDDEN).0.address(),
        }
    }

    /// What a closure takes of a variable.
    pub fn capture(&mut self, id: VariableId) -> Operand {
        match self.capture_offset(id) {
            Some(offset) if self.is_in_cell(id) => {
                self.load(HIDDEN, &self.closure.address(), offset)
            }
            None if self.is_in_cell(id) => self.own(id, HIDDEN).0,
            _ => self.variable(id),
        }
    }

    /// It may be unset.
    pub fn variable(&mut self, id: VariableId) -> Operand {
        let kinds = self.compiler.read(self.fact(id), self.version);
        if let Some(address) = self.outermost(id).filter(|_| self.is_only_in_memory(id)) {
            // The host may call a function after a run that failed before it got this far.
            return self.load(
                kinds | VOID.when(self.function != 0 && (kinds.has_objects() || kinds == NEVER)),
                &[Op::I32(0)],
                address,
            );
        }
        match self.capture_offset(id) {
            _ if self.is_in_cell(id) => {
                let cell = self.cell(id);
                self.load(kinds, &cell, layout::CELL_VALUE)
            }
            Some(offset) => self.load(kinds, &self.closure.address(), offset),
            None => self.own(id, kinds).0,
        }
    }

    pub fn write(&mut self, id: VariableId, value: Operand) {
        self.compiler.widen(self.fact(id), value.kinds);
        let outermost = self.outermost(id);
        outermost.into_iter().for_each(|address| self.store(&[Op::I32(0)], address, value));
        if self.is_in_cell(id) {
            let cell = self.cell(id);
            self.store(&cell, layout::CELL_VALUE, value);
        } else if outermost.is_none() || !self.is_only_in_memory(id) {
            let kinds = self.compiler.read(self.fact(id), self.version);
            let (place, root) = self.own(id, kinds);
            if outermost.is_none() && kinds.has_objects() {
                let nothing = Operand::constant(HIDDEN, 0);
                self.store_root(root, if value.kinds.has_objects() { value } else { nothing });
            }
            self.set(place, value);
        }
    }

    pub fn new_cell(&mut self, id: VariableId) {
        let (place, root) = self.own(id, HIDDEN);
        let cell = self.briefly(|this| this.support(function::CELL, &[], 0));
        self.store_root(root, cell);
        self.set(place, cell);
    }

    /// Returns whether the body can be reached.
    pub fn bind(&mut self, variable: VariableId, value: ExprId, body: ExprId) -> bool {
        let value = self.value(value);
        let value = self.hold(value, &[body]);
        self.bound.insert(variable, value);
        value.kinds != NEVER
    }
}
