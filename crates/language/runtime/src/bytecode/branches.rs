//! Compiles tests, branches and loops.

use langyard_core::{Comparison, Constant, Expr, ExprId, Primitive, Storage, Tag, Tags};

use super::expressions::Destination;
use super::{Compiler, Instruction, JUMPS_IF_TRUE, Meaning, Op, Register};

/// The indexes of jumps whose target is not known yet.
type Jumps = Vec<usize>;

impl Compiler<'_> {
    pub(super) fn jump(&mut self, origin: ExprId) -> usize {
        self.emit(origin, Instruction::new(Op::Jump, Register::default()))
    }

    /// Makes the jumps go to the next instruction.
    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        jumps.into_iter().for_each(|jump| self.aim(jump, self.here()));
    }

    fn aim(&mut self, jump: usize, target: usize) {
        let distance = (target as i32 - jump as i32 - 1) * size_of::<Instruction>() as i32;
        self.module.code[jump].c.0 = distance as u32;
    }

    fn as_bool(&self, id: ExprId) -> Option<bool> {
        if let Expr::Constant(Constant::Bool(value)) = self.core[id].expr {
            Some(value)
        } else {
            None
        }
    }

    /// Code that jumps if the test gives `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, test: ExprId, when: bool) -> Jumps {
        self.briefly(|this| this.test(test, when))
    }

    fn test(&mut self, id: ExprId, when: bool) -> Jumps {
        let core = self.core;
        let tagged =
            |a, tags: Tags| Instruction { k: tags.0.into(), ..Instruction::new(Op::JumpIfTag, a) };
        let (expr, mut when) = (&core[id].expr, when);
        let mut jump = if let Some(value) = self.as_bool(id) {
            return Vec::from_iter((value == when).then(|| self.jump(id)));
        } else if let &Expr::If { test, then, otherwise } = expr {
            return self.nested_test(test, [then, otherwise], when);
        } else if let &Expr::Let { variable, value, body } = expr {
            self.bind(variable, value, body);
            return self.branch(body, when);
        } else if let &Expr::Compare(op, [left, right]) = expr {
            match (op.is_ordering(), &core[right].expr) {
                // No method is asked about `null`.
                (false, Expr::Constant(Constant::Null)) => {
                    when ^= op == Comparison::NotEqual;
                    tagged(self.operand(left, &[]), Tag::Null.into())
                }
                _ => self.comparison(op, [left, right], when),
            }
        } else if let &Expr::HasTag(tags, value) = expr {
            tagged(self.operand(value, &[]), tags)
        } else if let &Expr::IsSet(variable) = expr {
            when = !when;
            let mut register = Register::at(self.places[variable]);
            if core.variables[variable].storage != Storage::Local {
                register = self.reserve();
                self.emit(
                    id,
                    self.access_variable(variable, register, [Op::GetCell, Op::GetGlobal]),
                );
            }
            tagged(register, Tag::Unset.into())
        } else {
            let value = if let Expr::Primitive(Primitive::Truth, operands) = expr {
                operands[0]
            } else {
                id
            };
            Instruction::new(Op::JumpIfTrue, self.operand(value, &[]))
        };
        jump.bits |= if when { JUMPS_IF_TRUE } else { 0 };
        vec![self.emit(id, jump)]
    }

    /// An `If` as a test. `And`, `Or` and `Not` are such, with constants for branches.
    fn nested_test(&mut self, test: ExprId, [then, otherwise]: [ExprId; 2], when: bool) -> Jumps {
        let (decided, constant, other) = match (self.as_bool(then), self.as_bool(otherwise)) {
            (Some(then), Some(otherwise)) if then != otherwise => {
                return self.branch(test, then == when);
            }
            (Some(constant), _) => (true, constant, otherwise),
            (None, Some(constant)) => (false, constant, then),
            (None, None) => {
                let (to_otherwise, mut jumps) = (self.branch(test, false), self.branch(then, when));
                let past = self.jump(test);
                self.land(to_otherwise);
                jumps.extend(self.branch(otherwise, when));
                self.land([past]);
                return jumps;
            }
        };
        let (mut early, jumps) = (self.branch(test, decided), self.branch(other, when));
        if constant != when {
            self.land(std::mem::take(&mut early));
        }
        early.extend(jumps);
        early
    }

    fn comparison(
        &mut self,
        op: Comparison,
        [left, right]: [ExprId; 2],
        when: bool,
    ) -> Instruction {
        let jump =
            match self.with_number(right, Some(Op::JumpIfCompareInt), Some(Op::JumpIfCompareFloat))
            {
                Some((fast, k)) => {
                    Instruction { k, ..Instruction::new(fast, self.operand(left, &[])) }
                }
                None => {
                    let a = self.operand(left, &[right]);
                    Instruction {
                        b: self.operand(right, &[]),
                        ..Instruction::new(Op::JumpIfCompare, a)
                    }
                }
            };
        let orders = if when { op as u8 } else { op as u8 ^ 0b111 };
        Instruction { bits: orders, meaning: Meaning::Comparison(op), ..jump }
    }

    pub(super) fn choose(&mut self, test: ExprId, [then, otherwise]: [ExprId; 2], to: Destination) {
        let is_idle =
            to == Destination::Nowhere && matches!(self.core[otherwise].expr, Expr::Constant(_));
        if is_idle && let Expr::Break(label) = self.core[then].expr {
            let jumps = self.branch(test, true);
            let block = self.blocks.iter_mut().rfind(|it| it.0 == label);
            return block.expect("it lies inside its block").1.extend(jumps);
        }
        let jumps = self.branch(test, false);
        self.compile(then, to);
        let past = (!is_idle && to != Destination::Caller).then(|| self.jump(test));
        self.land(jumps);
        self.compile(otherwise, to);
        self.land(past);
    }

    /// The test comes last, so that a round takes one jump. A limit that ends the loop is reported
    /// at the instruction before its body.
    pub(super) fn repeat(&mut self, id: ExprId, test: ExprId, body: ExprId) {
        let entry = self.jump(id);
        self.loop_depth += 1;
        self.effect(body);
        self.land([entry]);
        let is_comparison = matches!(self.core[test].expr, Expr::Compare(..));
        let exits = self.branch(test, false);
        self.loop_depth -= 1;
        let last = self.module.code.last_mut().expect("there is the entry");
        if is_comparison && matches!(last.op, Op::JumpIfCompare | Op::JumpIfCompareInt) {
            last.op =
                if last.op == Op::JumpIfCompare { Op::LoopIfCompare } else { Op::LoopIfCompareInt };
            last.bits ^= JUMPS_IF_TRUE | 0b111;
            return self.aim(exits[0], entry + 1);
        }
        let back = self.emit(id, Instruction::new(Op::Loop, Register::default()));
        self.aim(back, entry + 1);
        self.land(exits);
    }
}
