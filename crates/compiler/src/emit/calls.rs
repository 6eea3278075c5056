//! Compiles calls.

use langyard_analysis::resolve::{FunctionId, Role};
use langyard_ast::{NodeId, View};

use super::body::{Body, CONTEXT, field};
use super::functions::parameters_of;
use super::operand::Operand;
use super::{Fact, Version};
use crate::code::{Callee, Op, VALUE_BYTES, Word};
use crate::kinds::{ANY, ARRAY, FUNCTION, Kinds, NEVER, NULL, NUMBER, UNSET};
use crate::support::{constant, function, layout};

/// After this many versions of a function, all other calls share one that takes anything.
const MOST_VERSIONS: usize = 6;
const MOST_DIRECT_ARGUMENTS: usize = 16;

impl Body<'_, '_> {
    pub fn call(&mut self, node: NodeId, callee: NodeId, arguments: &[NodeId]) -> Operand {
        let site = self.site(node);
        if arguments.len() > constant::MOST_ARGUMENTS as usize {
            self.refuse(
                node,
                format!("a call with more than {} arguments", constant::MOST_ARGUMENTS),
            );
            return Operand::NEVER;
        }
        if let Some(result) = self.call_built_in(node, callee, arguments) {
            return result;
        }
        if let Some(function) = self.fixed_function(callee) {
            return self.call_directly(function, callee, arguments, site);
        }
        let (object, function) = match self.ast.view(callee) {
            View::Member { object, name } => {
                let object = self.value(object);
                let object = self.hold(object, &[&[callee], arguments].concat());
                if let ("push", &[item], true) =
                    (self.ast.name(name), arguments, object.kinds.has(ARRAY))
                {
                    return self.push(callee, object, item, site);
                }
                (Some(object), self.method(callee, object, site))
            }
            View::Super { name } => {
                let (object, function) = self.inherited(callee, name, node);
                (Some(object), function)
            }
            _ => (None, self.value(callee)),
        };
        let (function, arguments) = (self.hold(function, arguments), self.values(arguments));
        self.call_value(function, object, &arguments, site)
    }

    fn push(&mut self, callee: NodeId, object: Operand, item: NodeId, site: u32) -> Operand {
        let is_array = |this: &mut Self, other| {
            this.unless(object.is(ARRAY), other);
            Operand::constant(NULL, 0)
        };
        let function =
            self.attempt((ANY, true), is_array, |this| this.method(callee, object, site));
        let (function, item) = (self.hold(function, &[item]), self.value(item));
        let fast = |this: &mut Self, other| {
            is_array(this, other);
            this.support(function::PUSH, &[object, item], 0);
            object.of(ARRAY)
        };
        self.attempt((ANY, true), fast, |this| {
            this.call_value(function, Some(object), &[item], site)
        })
    }

    /// Puts them where a closure's code takes them from, and returns their count.
    pub fn pass(&mut self, arguments: &[Operand]) -> Operand {
        (0..).zip(arguments).for_each(|(index, &it)| {
            self.store(&[Op::I32(0)], constant::ARGUMENTS + VALUE_BYTES * index, it)
        });
        Operand::word(arguments.len() as u32)
    }

    pub fn call_value(
        &mut self,
        function: Operand,
        object: Option<Operand>,
        arguments: &[Operand],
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

    /// The function that the name always means, with its node.
    fn fixed_function(&self, callee: NodeId) -> Option<(FunctionId, NodeId)> {
        let variable = &self.resolution.variables[self.unit.certain(callee)?];
        let View::Function { parameters, body, .. } = self.ast.view(variable.declaration) else {
            return None;
        };
        let is_fixed =
            variable.role == Role::Function && !variable.is_assigned && !variable.is_redeclared;
        let is_plain = parameters.len() <= MOST_DIRECT_ARGUMENTS && !self.ast.plain_body(body).1;
        Some((
            self.resolution.function_of(variable.declaration).filter(|_| is_fixed && is_plain)?,
            variable.declaration,
        ))
    }

    fn call_directly(
        &mut self,
        (function, node): (FunctionId, NodeId),
        callee: NodeId,
        arguments: &[NodeId],
        site: u32,
    ) -> Operand {
        let has_captures = !self.resolution.functions[function].captures.is_empty();
        let closure = has_captures.then(|| self.read(callee)).map(|it| self.hold(it, arguments));
        let given = self.values(arguments);
        if given.iter().any(|it| it.kinds == NEVER) {
            return Operand::NEVER;
        }
        let argument = |(index, (_, default)): (usize, (_, Option<NodeId>))| {
            given
                .get(index)
                .copied()
                .unwrap_or(Operand::constant(if default.is_some() { UNSET } else { NULL }, 0))
        };
        let given: Vec<Operand> =
            parameters_of(self.unit, node).into_iter().enumerate().map(argument).collect();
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
            kinds.iter_mut().filter(|_| *count > MOST_VERSIONS).for_each(|it| *it = ANY | UNSET);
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
