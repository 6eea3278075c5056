//! Where variables live, and the code that reads, writes and declares them.

use langyard_analysis::resolve::{Candidate, Otherwise, Role, TOP_SCOPE, VariableId};
use langyard_ast::NodeId;

use super::body::{Body, field};
use super::operand::Operand;
use super::{Fact, Static};
use crate::code::{Op, VALUE_BYTES};
use crate::kinds::{ANY, HIDDEN, Kinds, NEVER, UNSET, VOID};
use crate::support::{constant, function, layout};

/// With more outermost variables than this, none of them has locals too.
const MOST_OUTERMOST_LOCALS: usize = 200;

impl Body<'_, '_> {
    fn fact(&self, id: VariableId) -> Fact {
        match self.resolution.variables[id].is_captured {
            true => Fact::Shared(self.unit_index, id),
            false => Fact::Local(self.version, id),
        }
    }

    pub fn address_of(&mut self, owner: Static) -> u32 {
        constant::VARIABLES
            + VALUE_BYTES
                * (self.compiler.statics.insert_full(owner).0 as u32 % constant::MOST_VARIABLES)
    }

    /// An outermost variable lies in memory, where other functions and the host find it.
    fn outermost(&mut self, id: VariableId) -> Option<u32> {
        (self.resolution.variables[id].scope <= TOP_SCOPE)
            .then(|| self.address_of(Static::Variable(self.unit_index, id)))
    }

    fn is_only_in_memory(&self, id: VariableId) -> bool {
        self.resolution.variables[id].is_captured
            || self.resolution.scopes[TOP_SCOPE].variables.len() > MOST_OUTERMOST_LOCALS
    }

    /// A closure takes a copy of any other variable, since that has its one value by then.
    fn is_in_cell(&self, id: VariableId) -> bool {
        let it = &self.resolution.variables[id];
        it.is_captured
            && it.scope > TOP_SCOPE
            && (it.is_assigned
                || it.is_redeclared
                || it.is_captured_early
                || it.role == Role::Definition)
    }

    /// Where the closure has a variable of another function.
    fn capture_offset(&self, id: VariableId) -> Option<u32> {
        let is_foreign =
            self.resolution.scopes[self.resolution.variables[id].scope].function != self.function;
        let index = is_foreign.then(|| {
            self.resolution.functions[self.function].captures.iter().position(|&it| it == id)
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

    pub fn declare(&mut self, name: NodeId, value: Operand) {
        self.write(
            self.resolution.variable_of(name).expect("the resolver has seen every declaration"),
            value,
        );
    }

    /// What must run on entry to the scope that `node` opens.
    pub fn enter_scope(&mut self, node: NodeId) {
        let Some(scope) = self.resolution.scope_of(node).map(|it| &self.resolution.scopes[it])
        else {
            return;
        };
        for &id in &scope.variables {
            if self.is_in_cell(id) {
                let (place, root) = self.own(id, HIDDEN);
                let cell = self.briefly(|this| this.support(function::CELL, &[], 0));
                self.store_root(root, cell);
                self.set(place, cell);
            }
            if self.resolution.variables[id].is_checked {
                self.write(id, Operand::constant(UNSET, 0));
            }
        }
        scope
            .hoisted
            .iter()
            .for_each(|&function| self.briefly(|this| this.bind_function(function)));
    }

    pub fn read(&mut self, node: NodeId) -> Operand {
        self.read_or(node, |this| {
            let (name, site) = (this.string(this.ast.name(node)), this.site(node));
            this.fail(function::UNDEFINED, &[name], site)
        })
    }

    /// `missing` runs if the name means nothing.
    pub fn read_or(&mut self, node: NodeId, missing: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let (mut candidates, otherwise) = self.resolution.lookup(node);
        let certain =
            (otherwise == Otherwise::Never).then(|| candidates.split_off_last()).flatten();
        let last = |this: &mut Self| match (certain, otherwise) {
            (Some(certain), _) => {
                let value = this.variable(certain.variable);
                value.of(value.kinds.without(UNSET))
            }
            (_, Otherwise::Global(index)) => this.global(index as usize, node),
            _ => missing(this),
        };
        if candidates.is_empty() {
            return last(self);
        }
        let mut merge = self.merge(ANY | UNSET);
        for candidate in candidates {
            let value = self.variable(candidate.variable);
            if value.kinds.without(UNSET) != NEVER {
                self.way(&mut merge, |this, next| {
                    this.unless(value.is(ANY), next);
                    value.of(value.kinds.without(UNSET))
                });
            }
        }
        self.way(&mut merge, |this, _| last(this));
        self.merged(merge)
    }

    pub fn assign(&mut self, name: NodeId, value: Operand) {
        let (mut candidates, otherwise) = self.resolution.lookup(name);
        let last = match otherwise {
            Otherwise::Never => candidates.split_off_last().copied(),
            Otherwise::Declares(variable) => {
                Some(Candidate { variable: variable as usize, is_constant: false })
            }
            Otherwise::Global(_) | Otherwise::Undefined => None,
        };
        let put = |this: &mut Self, candidate: Option<Candidate>| {
            if let Some(Candidate { variable, is_constant: false }) = candidate {
                return this.write(variable, value);
            }
            let (text, site) = (this.string(this.ast.name(name)), this.site(name));
            this.fail(
                if candidate.is_some() { function::REFUSE_CONSTANT } else { function::UNDEFINED },
                &[text],
                site,
            );
        };
        let done = self.block();
        for &candidate in candidates {
            let old = self.variable(candidate.variable);
            self.emit(old.is(ANY).into_iter().chain([Op::If]));
            put(self, Some(candidate));
            self.emit([Op::Br(done), Op::End]);
        }
        put(self, last);
        self.end();
    }
}
