//! The beginning and the end of a function, and the closures that are made of it.

use langyard_core::{Arity, FunctionId, Parameter, Style};

use super::body::{Body, CONTEXT};
use super::locals::share_locals;
use super::operand::Operand;
use super::split::{MIN_PIECES, split};
use super::{Compiler, Fact, Function, Version};
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, VALUE_BYTES, Word, frame_bytes};
use crate::kinds::{ANY, FUNCTION, Kinds, NULL, OBJECT, UNSET};
use crate::support::{constant, function, global, layout};

/// In the code of a closure, the local that has the count of arguments.
const COUNT: u32 = 2;

/// A function without its prologue, as the latest pass has left it.
#[derive(Default)]
pub struct Draft {
    function: Function,
    boundaries: Vec<usize>,
    root_count: u32,
    /// Otherwise it is the code of a file.
    counts_as_call: bool,
}

pub fn compile(compiler: &mut Compiler<'_>, version: usize) -> Draft {
    let Version { unit, function, parameters: kinds } =
        compiler.versions.get_index(version).expect("it has been added").0.clone();
    let mut body = Body::new(compiler, version, unit, function);
    let plan = &body.module.functions[function];
    let (parameters, has_captures) = (&plan.parameters, !plan.captures.is_empty());
    if parameters.len() > constant::MAX_ARGUMENTS as usize {
        let what = format!("a function with more than {} parameters", constant::MAX_ARGUMENTS);
        compiler.refuse(unit, plan.span, &what);
        return Draft::default();
    }
    // A failure on the way in has left no call.
    let refused = body.block();
    let (given, parameter_count) = match &kinds {
        Some(kinds) => {
            body.closure = body.lasting(FUNCTION.when(has_captures));
            (kinds.iter().map(|&kinds| body.lasting(kinds)).collect(), body.locals.len())
        }
        None => (body.fetch(parameters), 3),
    };
    body.closure = if has_captures { body.root(body.closure) } else { body.closure };
    body.handler = body.label();
    body.emit([Op::SiteBlock(body.handler)]);
    if kinds.is_none() && plan.arity != Arity::ANY {
        body.check_arity(&plan.name, plan.arity);
    }
    body.receive(given, refused);
    let value = body.value(plan.body);
    body.give(value);
    body.emit([Unreachable.into(), Op::End]);
    let name = body.string(&plan.name);
    body.emit(
        name.address()
            .into_iter()
            .chain([Op::Call(Callee::Support(function::LEAVE_FUNCTION)), Op::End]),
    );
    let results = body.result_kinds().words().to_vec();
    body.emit(results.iter().map(|it| it.zero()));
    let Body { ops, locals, boundaries, root_count, .. } = body;
    Draft {
        function: Function { parameters: parameter_count, results, locals, ops },
        boundaries,
        root_count,
        counts_as_call: function != 0,
    }
}

/// The pieces of a long one are added to `others`.
pub fn finish(draft: Draft, piece_ops: usize, others: &mut Vec<Function>) -> Function {
    let Draft { mut function, boundaries, root_count, counts_as_call } = draft;
    // A piece could not give up the frame of the whole.
    let is_split =
        function.ops.len() > MIN_PIECES * piece_ops && !function.ops.contains(&Op::Spent);
    let (used_bytes, locals_of_pieces) = if is_split {
        split(&mut function, &boundaries, (4 * root_count, piece_ops), others)
    } else {
        share_locals(&mut function.ops, &mut function.locals, function.parameters);
        (4 * root_count, 0)
    };
    let frame = frame_bytes(used_bytes / 4, function.locals.len() + locals_of_pieces);
    let spent = i64::from(counts_as_call) << 32 | i64::from(frame);
    function.ops.iter_mut().filter(|it| **it == Op::Spent).for_each(|it| *it = Op::I64(spent));
    let nothing: Vec<Op> = function.results.iter().map(|it| it.zero()).collect();
    let calls_left = [Op::Get(CONTEXT), Op::I64(32), I64ShrU.into(), I32WrapI64.into()];
    let prologue = [
        &[Op::Get(CONTEXT), Op::I64(spent), I64Sub.into(), Op::Set(CONTEXT)][..],
        &[
            Op::Get(CONTEXT),
            I32WrapI64.into(),
            Op::I32(constant::STACK_MARGIN as i32),
            I32Sub.into(),
        ],
        &calls_left,
        &[I32Or.into(), Op::I32(0), I32LtS.into(), Op::IfRarely],
        &calls_left,
        &[Op::I32(0), I32LtS.into(), Op::Call(Callee::Support(function::OVERFLOW))],
        &nothing,
        &[Return.into(), Op::End],
    ];
    function.ops.splice(0..0, prologue.concat());
    function
}

impl Body<'_, '_> {
    fn is_entry(&self) -> bool {
        self.compiler
            .versions
            .get_index(self.version)
            .is_some_and(|(it, _)| it.parameters.is_none())
    }

    fn result_kinds(&mut self) -> Kinds {
        if self.is_entry() {
            ANY
        } else {
            self.compiler.read(Fact::Result(self.version), self.version)
        }
    }

    /// Returns from the function.
    pub fn give(&mut self, value: Operand) {
        self.compiler.widen(Fact::Result(self.version), value.kinds);
        let kinds = self.result_kinds();
        self.emit(value.words(kinds).into_iter().chain([Return.into()]));
    }

    /// Takes the closure and the arguments as `support/calls.low` hands them over.
    fn fetch(&mut self, parameters: &[Parameter]) -> Vec<Operand> {
        let [closure, count] = [Word::I32; 2].map(|word| self.local(word));
        self.closure = self.computed(FUNCTION, [Op::Get(closure), I64ExtendI32U.into()]);
        let fetch = |(index, parameter): (u32, &Parameter)| {
            let missing = Operand::constant(if parameter.has_default { UNSET } else { NULL }, 0);
            let given = self.load(
                ANY | missing.kinds,
                &[Op::I32(0)],
                constant::ARGUMENTS + VALUE_BYTES * index,
            );
            self.emit([Op::Get(count), Op::I32(index as i32), I32LeS.into(), Op::IfRarely]);
            self.set(given, missing);
            self.end();
            given
        };
        (0..).zip(parameters).map(fetch).collect()
    }

    fn check_arity(&mut self, name: &str, Arity { least, most }: Arity) {
        let [least, most] = [least, most].map(|it| it as u32);
        let is_outside = [
            Op::I32(least as i32),
            I32Sub.into(),
            Op::I32((most - least + 1) as i32),
            I32GeU.into(),
        ];
        self.emit([&[Op::Get(COUNT)], &is_outside[..], &[Op::IfRarely]].concat());
        let (name, count) =
            (self.string(name), self.computed(FUNCTION, [Op::Get(COUNT), I64ExtendI32U.into()]));
        self.fail(
            function::WRONG_COUNT,
            &[name, Operand::word(least), Operand::word(most), count],
            0,
        );
        self.end();
    }

    fn receive(&mut self, given: Vec<Operand>, refused: Label) {
        let plan = &self.module.functions[self.function];
        if let Some(this) = plan.this {
            let object = self.load(OBJECT, &[Op::I32(0)], constant::THIS);
            self.write(this, object);
        }
        for (parameter, value) in plan.parameters.iter().zip(given) {
            self.write(
                parameter.variable,
                value.of(value.kinds.without(UNSET.when(!parameter.has_default))),
            );
        }
        self.tick(|this| {
            let poll = Op::Call(Callee::Support(function::POLL));
            this.emit([Op::Get(CONTEXT), poll, Op::GetGlobal(global::FAILED), Op::BrIf(refused)]);
        });
    }

    pub fn make_closure(&mut self, id: FunctionId) -> Operand {
        let (plan, code) = (&self.module.functions[id], self.compiler.entry(self.unit_index, id));
        let builtin = &self.compiler.units.all[0].module.style.builtin;
        let text = if self.module.is_prelude {
            Style::fill(builtin, &plan.name)
        } else {
            plan.text.clone()
        };
        let head =
            [Operand::word(code), self.string(&text), Operand::word(plan.captures.len() as u32)];
        let closure = self.support(function::CLOSURE, &head, 0);
        for (index, &variable) in (0..).zip(&plan.captures) {
            self.briefly(|this| {
                let value = this.capture(variable);
                this.store(&closure.address(), layout::CLOSURE_BYTES + VALUE_BYTES * index, value);
            });
        }
        if plan.is_async { self.support(function::ASYNCHRONOUS, &[closure], 0) } else { closure }
            .of(FUNCTION)
    }
}
