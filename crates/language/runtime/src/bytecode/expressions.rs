//! Compiles expressions for their values or their effects.

use langyard_core::{
    self as core, Arithmetic, Expr, ExprId, Primitive, Storage, Unary, VariableId,
};

use super::{
    Compiler, Constant, Handler, IS_CONTINUED, IS_DISCARDED, IS_FLIPPED, Instruction, Layout,
    Meaning, Op, Register,
};

/// What is to become of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// It is written last, so the code may read that register or use it as a temporary.
    Register(Register),
    Nowhere,
    Caller,
}

impl Compiler<'_> {
    pub(super) fn give(&mut self, id: ExprId) {
        self.compile(id, Destination::Caller);
    }

    pub(super) fn effect(&mut self, id: ExprId) {
        self.compile(id, Destination::Nowhere);
    }

    /// Puts the value into a new temporary.
    pub(super) fn push(&mut self, id: ExprId) -> Register {
        let register = self.next_free();
        self.compile(id, Destination::Register(register));
        self.reserve()
    }

    /// The register of the variable that it reads.
    fn in_place(&self, id: ExprId) -> Option<Register> {
        let Expr::Get(variable) = self.core[id].expr else { return None };
        let storage = self.core.variables[variable].storage;
        matches!(storage, Storage::Local | Storage::Temporary)
            .then(|| Register::at(self.places[variable]))
    }

    /// A register that has the value, also after the `later` expressions have run.
    pub(super) fn operand(&mut self, id: ExprId, later: &[ExprId]) -> Register {
        let is_temporary = |it: VariableId| self.core.variables[it].storage == Storage::Temporary;
        let is_steady = matches!(self.core[id].expr, Expr::Get(it) if is_temporary(it))
            || later.iter().all(|&it| !self.core[it].assigns);
        self.in_place(id).filter(|_| is_steady).unwrap_or_else(|| self.push(id))
    }

    pub(super) fn bind(&mut self, variable: VariableId, value: ExprId, body: ExprId) {
        self.places[variable] = self.operand(value, &[body]).index();
    }

    pub(super) fn compile(&mut self, id: ExprId, to: Destination) {
        self.briefly(|this| this.dispatch(id, to));
    }

    fn dispatch(&mut self, id: ExprId, to: Destination) {
        let core = self.core;
        let target = if let Destination::Register(it) = to { it } else { self.next_free() };
        let new = |op| Instruction::new(op, target);
        let last = match &core[id].expr {
            Expr::Constant(_) | Expr::Get(_) if to == Destination::Nowhere => return,
            Expr::Get(_) if let Some(register) = self.in_place(id) => {
                return self.deliver(id, register, to);
            }
            Expr::Constant(constant) => self.load(constant, target),
            &Expr::Global(index) => Instruction {
                k: self.constant(Constant::Global(index)) as i64,
                ..new(Op::LoadConstant)
            },
            &Expr::Get(variable) => {
                self.access_variable(variable, target, [Op::GetCell, Op::GetGlobal])
            }
            &Expr::Set(variable, value) => {
                self.store(id, variable, value);
                return self.nothing(id, to);
            }
            &Expr::NewCell(variable) => {
                self.emit(id, Instruction::new(Op::NewCell, Register::at(self.places[variable])));
                return self.nothing(id, to);
            }
            &Expr::Let { variable, value, body } => {
                self.bind(variable, value, body);
                return self.compile(body, to);
            }
            Expr::Sequence(parts) => {
                let (&last, earlier) = parts.split_last().expect("a sequence is not empty");
                earlier.iter().for_each(|&part| self.effect(part));
                return self.compile(last, to);
            }
            &Expr::If { test, then, otherwise } => return self.choose(test, [then, otherwise], to),
            Expr::IsSet(_)
            | Expr::Compare(..)
            | Expr::HasTag(..)
            | Expr::Primitive(Primitive::Truth, _) => {
                let jumps = self.branch(id, false);
                self.emit(id, self.plain(&core::Constant::Bool(true), target));
                let past = self.jump(id);
                self.land(jumps);
                self.emit(id, self.plain(&core::Constant::Bool(false), target));
                self.land([past]);
                return self.deliver(id, target, to);
            }
            &Expr::Loop { test, body } => {
                self.repeat(id, test, body);
                return self.nothing(id, to);
            }
            &Expr::Block { label, body } => {
                self.blocks.push((label, Vec::new()));
                self.effect(body);
                let (_, jumps) = self.blocks.pop().expect("it was pushed");
                self.land(jumps);
                return self.nothing(id, to);
            }
            Expr::Break(label) => {
                let jump = self.jump(id);
                let block = self.blocks.iter_mut().rfind(|it| it.0 == *label);
                return block.expect("it lies inside its block").1.push(jump);
            }
            &Expr::Return(value) => return self.give(value),
            &Expr::Try { body, error, handler } => {
                return self.attempt(id, body, (error, handler), to);
            }
            &Expr::Closure(function) => {
                let (first, captures) = (self.next_free(), &core.functions[function].captures);
                for &variable in captures {
                    let (a, b) = (self.reserve(), Register::at(self.places[variable]));
                    self.emit(id, Instruction { b, ..Instruction::new(Op::Move, a) });
                }
                Instruction {
                    b: first,
                    c: Register(captures.len() as u32),
                    k: function as i64,
                    ..new(Op::Closure)
                }
            }
            Expr::Call { callee, arguments } => self.call(*callee, arguments, target),
            Expr::CallFunction { closure: Some(callee), arguments, .. } => {
                self.call(*callee, arguments, target)
            }
            Expr::CallFunction { function, closure: None, arguments } => Instruction {
                k: *function as i64,
                ..self.pass(Op::CallFunction, None, arguments, target)
            },
            Expr::CallMember { access, arguments } => {
                let bits = if to == Destination::Nowhere { IS_DISCARDED } else { 0 };
                Instruction { bits, ..self.call_member(id, access, arguments, target) }
            }
            Expr::Member(access) => {
                let is_length = &*access.name == "length"
                    && access.parent.is_none()
                    && !core.flavor.floats_only;
                self.access(
                    if is_length { Op::GetLength } else { Op::GetMember },
                    target,
                    access,
                    &[],
                )
            }
            Expr::SetMember { access, value } => {
                let store = self.access(Op::SetMember, target, access, &[*value]);
                let a = self.operand(*value, &[]);
                self.emit(id, Instruction { a, ..store });
                return self.nothing(id, to);
            }
            &Expr::Arithmetic(op, operands) => self.arithmetic(op, operands, target),
            &Expr::Unary(op, operand) => {
                let (fast, k) = match op {
                    Unary::Increment => (Op::AddInt, 1),
                    Unary::Decrement => (Op::AddInt, -1),
                    Unary::Negate | Unary::Not | Unary::BitNot => (Op::Unary, 0),
                };
                Instruction {
                    meaning: Meaning::Unary(op),
                    b: self.operand(operand, &[]),
                    k,
                    ..new(fast)
                }
            }
            Expr::Primitive(Primitive::SetElement, operands) => {
                let [b, c, a] = [0, 1, 2].map(|it| self.operand(operands[it], &operands[it + 1..]));
                self.emit(id, Instruction { b, c, ..Instruction::new(Op::SetElement, a) });
                return self.nothing(id, to);
            }
            Expr::Primitive(primitive, operands) => {
                self.primitive(id, *primitive, operands, target)
            }
            Expr::Record(entries) => {
                let keys: Box<[usize]> = entries
                    .iter()
                    .map(|it| self.constant(Constant::String(it.0.clone())))
                    .collect();
                let has_repeats = rustc_hash::FxHashSet::from_iter(&keys).len() < keys.len();
                let made = self.gather(Op::Record, entries.iter().map(|it| it.1), target);
                self.module.layouts.push(Layout { keys, has_repeats });
                Instruction { k: self.module.layouts.len() as i64 - 1, ..made }
            }
            Expr::Class(class) => {
                let values =
                    class.parent.into_iter().chain(class.members.iter().filter_map(|it| it.value));
                let made = self.gather(Op::Class, values, target);
                self.module.classes.push((**class).clone());
                Instruction { k: self.module.classes.len() as i64 - 1, ..made }
            }
            Expr::Import(path) => Instruction {
                k: self.constant(Constant::String(path.clone())) as i64,
                ..new(Op::Import)
            },
        };
        let op = if last.op == Op::Call && core[id].is_tail_call { Op::TailCall } else { last.op };
        self.emit(id, Instruction { op, ..last });
        self.deliver(id, target, to);
    }

    /// Takes the value from a register to where it is wanted.
    fn deliver(&mut self, id: ExprId, from: Register, to: Destination) {
        match to {
            Destination::Register(a) if a != from => {
                self.emit(id, Instruction { b: from, ..Instruction::new(Op::Move, a) });
            }
            Destination::Register(_) | Destination::Nowhere => {}
            Destination::Caller => {
                // The host may ask for a variable of the file later, so that gives a copy.
                let is_kept = self.module.functions.is_empty() && self.in_place(id).is_some();
                let a = if is_kept { self.next_free() } else { from };
                self.deliver(id, from, Destination::Register(a));
                let c = Register(self.frame_size as u32);
                let index = self.emit(id, Instruction { c, ..Instruction::new(Op::Return, a) });
                self.late_returns.extend((self.loop_depth > 0).then_some(index));
            }
        }
    }

    /// Gives void.
    fn nothing(&mut self, id: ExprId, to: Destination) {
        let target = match to {
            Destination::Register(it) => it,
            Destination::Caller => self.next_free(),
            Destination::Nowhere => return,
        };
        self.emit(id, self.plain(&core::Constant::Void, target));
        self.deliver(id, target, to);
    }

    fn load(&mut self, constant: &core::Constant, target: Register) -> Instruction {
        let kept = if let core::Constant::String(text) = constant {
            Constant::String(text.clone())
        } else if let core::Constant::Extension(type_name, text) = constant {
            Constant::Extension(type_name, text.clone())
        } else {
            return self.plain(constant, target);
        };
        let k = self.constant(kept) as i64;
        Instruction { k, ..Instruction::new(Op::LoadConstant, target) }
    }

    fn plain(&self, constant: &core::Constant, target: Register) -> Instruction {
        let (op, k) = match *constant {
            core::Constant::Unset => (Op::LoadPlain, 0),
            core::Constant::Void => (Op::LoadPlain, 1),
            core::Constant::Null => (Op::LoadPlain, 2),
            core::Constant::Bool(value) => (Op::LoadPlain, 3 + i64::from(value)),
            core::Constant::Int(value) => (Op::LoadInt, value),
            core::Constant::Float(value) => (Op::LoadFloat, value.to_bits() as i64),
            core::Constant::String(_) | core::Constant::Extension(..) => {
                unreachable!("it is a constant of the module")
            }
        };
        Instruction { k, ..Instruction::new(op, target) }
    }

    /// For a variable that is in a cell or a global, by the first or the second of `ops`.
    pub(super) fn access_variable(
        &self,
        variable: VariableId,
        a: Register,
        ops: [Op; 2],
    ) -> Instruction {
        let place = self.places[variable];
        match self.core.variables[variable].storage == Storage::Cell {
            true => Instruction { b: Register::at(place), ..Instruction::new(ops[0], a) },
            false => Instruction { k: place as i64, ..Instruction::new(ops[1], a) },
        }
    }

    fn store(&mut self, id: ExprId, variable: VariableId, value: ExprId) {
        if self.core.variables[variable].storage == Storage::Local {
            return self.compile(value, Destination::Register(Register::at(self.places[variable])));
        }
        let value = self.operand(value, &[]);
        self.emit(id, self.access_variable(variable, value, [Op::SetCell, Op::SetGlobal]));
    }

    fn attempt(
        &mut self,
        id: ExprId,
        body: ExprId,
        (error, handler): (VariableId, ExprId),
        to: Destination,
    ) {
        let start = self.here();
        self.compile(body, to);
        let (past, register) = (self.jump(id), self.reserve());
        self.handlers.push(Handler { guarded: start..past, target: past + 1, error: register });
        self.places[error] = register.index();
        self.compile(handler, to);
        self.land([past]);
    }

    fn arithmetic(
        &mut self,
        op: Arithmetic,
        [left, right]: [ExprId; 2],
        target: Register,
    ) -> Instruction {
        let (general, with_int, with_float) = match op {
            Arithmetic::Add => (Op::Add, Some(Op::AddInt), Some(Op::AddFloat)),
            Arithmetic::Subtract => (Op::Subtract, Some(Op::SubtractInt), Some(Op::SubtractFloat)),
            Arithmetic::Multiply => (Op::Multiply, Some(Op::MultiplyInt), Some(Op::MultiplyFloat)),
            Arithmetic::Divide => (Op::Divide, Some(Op::DivideInt), Some(Op::DivideFloat)),
            Arithmetic::FloatDivide => (Op::Arithmetic, None, Some(Op::DivideFloat)),
            Arithmetic::Remainder => (Op::Remainder, Some(Op::RemainderInt), None),
            Arithmetic::BitXor => (Op::BitXor, None, None),
            Arithmetic::Power | Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                (Op::Arithmetic, None, None)
            }
            Arithmetic::BitAnd | Arithmetic::BitOr => (Op::Arithmetic, None, None),
        };
        let new = |fast| Instruction {
            meaning: Meaning::Arithmetic(op),
            ..Instruction::new(fast, target)
        };
        let commutes = matches!(op, Arithmetic::Add | Arithmetic::Multiply);
        if let Some((fast, k)) = self.with_number(right, with_int, with_float) {
            Instruction { b: self.operand(left, &[]), k, ..new(fast) }
        } else if let Some((fast, k)) =
            self.with_number(left, with_int, with_float).filter(|_| commutes)
        {
            Instruction { b: self.operand(right, &[]), k, bits: IS_FLIPPED, ..new(fast) }
        } else {
            let b = self.operand(left, &[right]);
            let is_sum = op == Arithmetic::Add
                && matches!(self.core[left].expr, Expr::Arithmetic(Arithmetic::Add, _));
            if let Some(sum) = self.module.code.last_mut().filter(|it| is_sum && it.op == Op::Add) {
                sum.bits = IS_CONTINUED;
            }
            Instruction { b, c: self.operand(right, &[]), ..new(general) }
        }
    }

    /// The one of these that suits the expression if it is a constant number, with that.
    pub(super) fn with_number(
        &self,
        id: ExprId,
        for_int: Option<Op>,
        for_float: Option<Op>,
    ) -> Option<(Op, i64)> {
        if let Expr::Constant(core::Constant::Int(value)) = self.core[id].expr {
            return Some((for_int?, value));
        }
        let Expr::Constant(core::Constant::Float(value)) = self.core[id].expr else { return None };
        Some((for_float?, value.to_bits() as i64))
    }

    fn primitive(
        &mut self,
        id: ExprId,
        primitive: Primitive,
        operands: &[ExprId],
        target: Register,
    ) -> Instruction {
        let new = |op| Instruction::new(op, target);
        let binary = |this: &mut Self, op| Instruction {
            b: this.operand(operands[0], &operands[1..]),
            c: this.operand(operands[1], &[]),
            ..new(op)
        };
        let made = match primitive {
            Primitive::Contains => binary(self, Op::Contains),
            Primitive::Advance => binary(self, Op::Advance),
            Primitive::Element => {
                match self.with_number(operands[1], Some(Op::GetElementInt), None) {
                    Some((op, k)) => {
                        Instruction { b: self.operand(operands[0], &[]), k, ..new(op) }
                    }
                    None => binary(self, Op::GetElement),
                }
            }
            Primitive::Widen => Instruction { b: self.operand(operands[0], &[]), ..new(Op::Widen) },
            Primitive::Array => self.gather(Op::Array, operands.iter().copied(), target),
            Primitive::Template => {
                let b = self.next_free();
                for &part in operands {
                    let register = self.push(part);
                    if !matches!(self.core[part].expr, Expr::Constant(_)) {
                        self.emit(id, Instruction::new(Op::FixText, register));
                    }
                }
                Instruction { b, c: Register(operands.len() as u32), ..new(Op::Concatenate) }
            }
            Primitive::Tuple
            | Primitive::Enum
            | Primitive::Lookup
            | Primitive::IsInstance
            | Primitive::IsCallable
            | Primitive::TypeName
            | Primitive::Narrow
            | Primitive::Iterate
            | Primitive::Key
            | Primitive::Await
            | Primitive::Throw
            | Primitive::Rethrow
            | Primitive::Message
            | Primitive::SetStatic
            | Primitive::Arguments
            | Primitive::SkipsMain => self.gather(Op::Primitive, operands.iter().copied(), target),
            Primitive::Truth | Primitive::SetElement => unreachable!("they have code of their own"),
        };
        Instruction { meaning: Meaning::Primitive(primitive), ..made }
    }

    /// An instruction that takes the values from a run of temporaries.
    fn gather(
        &mut self,
        op: Op,
        values: impl Iterator<Item = ExprId>,
        target: Register,
    ) -> Instruction {
        let (b, count) = (self.next_free(), values.map(|it| self.push(it)).count());
        Instruction { b, c: Register(count as u32), ..Instruction::new(op, target) }
    }
}
