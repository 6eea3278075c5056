//! Compiles calls, and the naming of members.

use langyard_core::{self as core, Expr, ExprId, Tag, Tags};

use super::{Compiler, Constant, Instruction, JUMPS_IF_TRUE, Op, Register};
use crate::library;
use crate::members::Access;

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
        target: Register,
    ) -> Instruction {
        let Expr::Global(index) = self.core[callee].expr else {
            return self.pass(Op::Call, Some(callee), arguments, target);
        };
        let is_length = Some(index) == library::find("", "len") && !self.core.flavor.floats_only;
        let call = match arguments {
            _ if !self.module.host.describe(index).is_function => {
                self.pass(Op::Call, Some(callee), arguments, target)
            }
            &[only] if is_length => {
                Instruction { b: self.operand(only, &[]), ..Instruction::new(Op::Length, target) }
            }
            _ => self.pass(Op::CallNative, None, arguments, target),
        };
        Instruction { k: index as i64, ..call }
    }

    /// Lays out the callee, a register for an object, and the arguments.
    pub(super) fn pass(
        &mut self,
        op: Op,
        callee: Option<ExprId>,
        arguments: &[ExprId],
        target: Register,
    ) -> Instruction {
        let b = match callee {
            Some(callee) => self.push(callee),
            None => self.reserve(),
        };
        self.reserve();
        arguments.iter().for_each(|&argument| _ = self.push(argument));
        Instruction { b, c: Register(arguments.len() as u32), ..Instruction::new(op, target) }
    }

    pub(super) fn call_member(
        &mut self,
        id: ExprId,
        access: &core::Access,
        arguments: &[ExprId],
        target: Register,
    ) -> Instruction {
        if &*access.name != "push" || arguments.len() != 1 || access.parent.is_some() {
            let base = self.next_free();
            let find = self.briefly(|this| this.access(Op::FindMethod, base, access, &[]));
            self.emit(id, find);
            return self.pass(Op::Call, None, arguments, target);
        }
        // An array needs no look-up.
        let find = self.access(Op::FindMethod, target, access, arguments);
        let k = Tags::of(Tag::Array).0.into();
        let skip = self.emit(
            id,
            Instruction { k, bits: JUMPS_IF_TRUE, ..Instruction::new(Op::JumpIfTag, find.b) },
        );
        let a = self.next_free();
        self.emit(id, Instruction { a, ..find });
        self.land([skip]);
        Instruction { k: find.b.0.into(), ..self.pass(Op::Push, None, arguments, target) }
    }

    pub(super) fn access(
        &mut self,
        op: Op,
        a: Register,
        access: &core::Access,
        later: &[ExprId],
    ) -> Instruction {
        let b = self.operand(access.object, later);
        let k = access.parent.map_or(0, |parent| self.operand(parent, &[]).0.into());
        let key = self.constant(Constant::String(access.name.clone()));
        let index = self.module.accesses.len();
        self.module.accesses.push(Access::new(access, &self.module.host, key, index));
        Instruction { b, c: Register(index as u32), k, ..Instruction::new(op, a) }
    }
}
