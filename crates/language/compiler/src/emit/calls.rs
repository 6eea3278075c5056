//! Compiles calls.

use langyard_core::{Expr, ExprId, FunctionId};

use super::body::{Body, CONTEXT, field};
use super::members::Named;
use super::operand::Operand;
use super::{Fact, Version};
use crate::code::Plain::{I32Eqz, I64Add};
use crate::code::{Callee, Op, VALUE_BYTES, Word};
use crate::kinds::{ANY, ARRAY, FUNCTION, Kinds, NEVER, NULL, NUMBER, UNSET};
use crate::support::{constant, function, layout};

/// After this many versions of a function, all other calls share one that takes anything.
const MAX_VERSIONS: usize = 6;
const MAX_DIRECT_ARGUMENTS: usize = 16;

impl Body<'_, '_> {
    pub fn call(&mut self, id: ExprId, callee: ExprId, arguments: &[ExprId], site: u32) -> Operand {
        if let Expr::Global(index) = self.module[callee].expr
            && self.is_plain_function(index)
        {
            let arguments = self.values(arguments);
            return self.call_built_in(index, &arguments, site);
        }
        let function = self.value(callee);
        let (function, arguments) = (self.hold(function, arguments), self.values(arguments));
        self.call_value((function, None), &arguments, self.module[id].is_tail_call, site)
    }

    pub fn call_member(
        &mut self,
        callee @ (id, access): Named<'_>,
        arguments: &[ExprId],
        site: u32,
    ) -> Operand {
        let object = self.value(access.object);
        let object = self.hold(object, &[id]);
        if let ("push", &[item], None, true) =
            (&*access.name, arguments, access.parent, object.kinds.has(ARRAY))
        {
            return self.push(callee, object, item, site);
        }
        let function = self.method(callee, object, site);
        let (function, arguments) = (self.hold(function, arguments), self.values(arguments));
        self.call_value((function, Some(object)), &arguments, self.module[id].is_tail_call, site)
    }

    fn push(&mut self, callee: Named<'_>, object: Operand, item: ExprId, site: u32) -> Operand {
        let is_array = |this: &mut Self, other| {
            this.unless(object.is(ARRAY), other);
            Operand::constant(NULL, 0)
        };
        let function =
            self.attempt((ANY, true), is_array, |this| this.method(callee, object, site));
        let (function, item) = (self.hold(function, &[item]), self.value(item));
        let fast = |this: &mut Self, other| {
            is_array(this, other);
            this.support(function::PUSH_AT_ONCE, &[object, item], 0);
            object.of(ARRAY)
        };
        self.attempt((ANY, true), fast, |this| {
            this.call_value((function, Some(object)), &[item], false, site)
        })
    }

    /// Puts them where a closure's code takes them from, and returns their count.
    pub fn pass(&mut self, arguments: &[Operand]) -> Operand {
        (0..).zip(arguments).for_each(|(index, &it)| {
            self.store(&[Op::I32(0)], constant::ARGUMENTS + VALUE_BYTES * index, it)
        });
        Operand::word(arguments.len() as u32)
    }

    fn call_value(
        &mut self,
        (function, object): (Operand, Option<Operand>),
        arguments: &[Operand],
        is_tail_call: bool,
        site: u32,
    ) -> Operand {
        object.into_iter().for_each(|object| self.store(&[Op::I32(0)], constant::THIS, object));
        let count = self.pass(arguments);
        let fast = |this: &mut Self, other| {
            this.unless(function.is(FUNCTION), other);
            // A task that goes on makes the call again, and by then the closure may be gone.
            let code = this.scratch(Word::I32);
            this.emit(field(function, layout::CLOSURE_CODE).into_iter().chain([Op::Set(code)]));
            let given = [function.address(), count.address(), vec![Op::Get(code)]].concat();
            if is_tail_call {
                this.compiler.widen(Fact::Result(this.version), ANY);
                // A task that has waited goes on by making its calls again, so it needs each frame.
                this.emit([
                    Op::Extern("SUSPENDS"),
                    I32Eqz.into(),
                    Op::If,
                    Op::Get(CONTEXT),
                    Op::Spent,
                    I64Add.into(),
                ]);
                this.emit(given.iter().copied().chain([Op::TailCallClosure, Op::End]));
            }
            this.finish_call(ANY, given, Op::CallClosure, site)
        };
        self.attempt((ANY, function.kinds.has(FUNCTION)), fast, |this| {
            this.support(function::CALL, &[function, count], site)
        })
    }

    fn finish_call(&mut self, kinds: Kinds, arguments: Vec<Op>, call: Op, site: u32) -> Operand {
        let result = self.computed(
            kinds,
            [vec![Op::BeforeCall, Op::Get(CONTEXT)], arguments, vec![call]].concat(),
        );
        self.emit([Op::AfterCall]);
        self.check_failure(site);
        result
    }

    pub fn call_directly(
        &mut self,
        function: FunctionId,
        closure: Option<ExprId>,
        arguments: &[ExprId],
        site: u32,
    ) -> Operand {
        let closure = closure.map(|it| self.value(it)).map(|it| self.hold(it, arguments));
        let given = self.values(arguments);
        if given.iter().any(|it| it.kinds == NEVER) {
            return Operand::NEVER;
        }
        if given.len() > MAX_DIRECT_ARGUMENTS {
            let (code, count) = (self.compiler.entry(self.unit_index, function), self.pass(&given));
            let words = [closure.unwrap_or(Operand::word(0)), count, Operand::word(code)]
                .map(Operand::address);
            return self.finish_call(ANY, words.concat(), Op::CallClosure, site);
        }
        let version_for = |kinds: &[Kinds]| Version {
            unit: self.unit_index,
            function,
            parameters: Some(kinds.into()),
        };
        let mut kinds: Vec<Kinds> = given
            .iter()
            .map(|it| if it.kinds.is_mixed() && it.kinds != NUMBER { ANY } else { it.kinds })
            .collect();
        let count = self.compiler.version_counts.entry((self.unit_index, function)).or_default();
        if !self.compiler.versions.contains_key(&version_for(&kinds)) {
            *count += 1;
            kinds.iter_mut().filter(|_| *count > MAX_VERSIONS).for_each(|it| *it = ANY | UNSET);
        }
        let (version, is_new) = self.compiler.add(version_for(&kinds));
        if is_new {
            self.compiler.compile(version);
        }
        let result = self.compiler.read(Fact::Result(version), self.version);
        let words = given.iter().zip(kinds).flat_map(|(it, kinds)| it.words(kinds));
        let words = closure.into_iter().flat_map(Operand::bits).chain(words).collect();
        self.finish_call(result, words, Op::Call(Callee::Own(version as u32)), site)
    }
}
