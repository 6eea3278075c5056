//! The beginning and the end of a function, and the closures that are made of it.

use langyard_analysis::flow;
use langyard_analysis::resolve::{Role, TOP_SCOPE, VariableId};
use langyard_ast::{NodeId, Setting, View};

use super::body::{Body, CONTEXT};
use super::locals::share_locals;
use super::operand::Operand;
use super::{Compiler, Fact, Function, Version};
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, VALUE_BYTES, Word, frame_bytes};
use crate::kinds::{ANY, ARRAY, FUNCTION, Kinds, NEVER, NULL, OBJECT, RECORD, UNSET, VOID};
use crate::support::{constant, function, global, layout};
use crate::units::Unit;

/// Engines take 50,000 locals and 7 MB of code in one function.
const MOST_LOCALS: usize = 40_000;
const MOST_OPS: usize = 1_500_000;

/// The function `main`, if the unit is to call that when it is the entry.
pub fn main_of(Unit { ast, resolution, .. }: &Unit) -> Option<VariableId> {
    let is_main = |&id: &VariableId| {
        let variable = &resolution.variables[id];
        variable.role == Role::Function
            && variable.name.is_some_and(|name| ast.text(name) == "main")
    };
    resolution.scopes[TOP_SCOPE]
        .variables
        .iter()
        .copied()
        .rfind(is_main)
        .filter(|_| ast.has(Setting::RunsMain))
}

/// The variable and the default of each parameter.
pub fn parameters_of(unit: &Unit, node: NodeId) -> Vec<(Option<VariableId>, Option<NodeId>)> {
    let described = |&parameter: &NodeId| match unit.ast.view(parameter) {
        View::Parameter { name, default, .. } => (unit.resolution.variable_of(name), default),
        _ => (None, None),
    };
    match unit.ast.view(node) {
        View::Function { parameters, .. } | View::Lambda { parameters, .. } => {
            parameters.iter().map(described).collect()
        }
        View::Program { .. } => {
            unit.resolution.parameters.iter().map(|&it| (Some(it), None)).collect()
        }
        _ => Vec::new(),
    }
}

pub fn compile(compiler: &mut Compiler<'_>, version: usize) -> Function {
    let Version { unit, function, parameters: kinds } =
        compiler.versions.get_index(version).expect("it has been added").0.clone();
    let mut body = Body::new(compiler, version, unit, function);
    let node = body.unit.functions.get(&function).map_or(body.ast.root(), |it| it.0);
    let parameters = parameters_of(body.unit, node);
    if parameters.len() > constant::MOST_ARGUMENTS as usize {
        body.refuse(
            node,
            format!("a function with more than {} parameters", constant::MOST_ARGUMENTS),
        );
        return Function::default();
    }
    let has_captures = !body.resolution.functions[function].captures.is_empty();
    // A failure on the way in has left no call.
    let refused = body.block();
    let (given, parameter_count) = match &kinds {
        Some(kinds) => {
            body.closure = body.lasting(FUNCTION.when(has_captures));
            (kinds.iter().map(|&kinds| body.lasting(kinds)).collect(), body.locals.len())
        }
        None => (body.fetch(&parameters), 3),
    };
    body.closure = if has_captures { body.root(body.closure) } else { body.closure };
    body.handler = body.label();
    body.emit([Op::SiteBlock(body.handler)]);
    body.receive(node, &parameters, given, refused);
    let value = if function == 0 { body.program() } else { body.inside(node) };
    body.give(value);
    body.emit([Unreachable.into(), Op::End]);
    let name = body.string(if function == 0 { "" } else { body.name_of(node) });
    body.emit(
        name.address()
            .into_iter()
            .chain([Op::Call(Callee::Support(function::LEAVE_FUNCTION)), Op::End]),
    );
    let results = body.result_kinds().words().to_vec();
    let nothing: Vec<Op> = Operand::NEVER.words(body.result_kinds());
    body.emit(nothing.iter().copied());
    share_locals(&mut body.ops, &mut body.locals, parameter_count);
    if body.locals.len() > MOST_LOCALS || body.ops.len() > MOST_OPS {
        let place = if function == 0 { "outside functions" } else { "in one function" };
        body.refuse(
            node,
            format!("so much code {place}, unless it is split into smaller functions,"),
        );
    }
    let spent =
        i64::from(function != 0) << 32 | i64::from(frame_bytes(body.root_count, body.locals.len()));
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
    Function {
        parameters: parameter_count,
        results,
        locals: body.locals,
        ops: [&prologue.concat()[..], &body.ops].concat(),
    }
}

impl<'a> Body<'a, '_> {
    pub fn refuse(&mut self, node: NodeId, what: String) {
        self.compiler.refuse(self.unit_index, node, what);
    }

    fn name_of(&self, function: NodeId) -> &'a str {
        self.ast.name_of(function).map_or("<anonymous>", |name| self.ast.name(name))
    }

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

    /// Returns from the function. No `finally` may be around this place.
    pub fn give(&mut self, value: Operand) {
        let node = self.unit.functions.get(&self.function);
        let value =
            self.widened_if(node.is_some_and(|it| self.unit.widening.applies_to(it.0)), value);
        self.compiler.widen(Fact::Result(self.version), value.kinds);
        let kinds = self.result_kinds();
        self.emit(value.words(kinds).into_iter().chain([Return.into()]));
    }

    /// Takes the closure and the arguments as `support/calls.low` hands them over.
    fn fetch(&mut self, parameters: &[(Option<VariableId>, Option<NodeId>)]) -> Vec<Operand> {
        let [closure, count] = [Word::I32; 2].map(|word| self.local(word));
        self.closure = self.computed(FUNCTION, [Op::Get(closure), I64ExtendI32U.into()]);
        let fetch = |(index, (_, default)): (u32, &(_, Option<NodeId>))| {
            let missing = Operand::constant(if default.is_some() { UNSET } else { NULL }, 0);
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

    fn receive(
        &mut self,
        node: NodeId,
        parameters: &[(Option<VariableId>, Option<NodeId>)],
        given: Vec<Operand>,
        refused: Label,
    ) {
        let this = self.resolution.functions[self.function].this;
        let object = this.map(|_| self.load(OBJECT, &[Op::I32(0)], constant::THIS));
        if self.function != 0 {
            self.enter_scope(node);
        }
        this.zip(object).into_iter().for_each(|(this, object)| self.write(this, object));
        let mut waiting = Vec::new();
        for (&(variable, default), value) in parameters.iter().zip(given) {
            match default.filter(|_| value.kinds.has(UNSET)) {
                Some(default) => waiting.push((variable, default, self.root(value))),
                None => variable
                    .into_iter()
                    .for_each(|it| self.take_argument(it, value.of(value.kinds.without(UNSET)))),
            }
        }
        self.tick(|this| {
            this.emit([
                Op::Get(CONTEXT),
                Op::Call(Callee::Support(function::POLL)),
                Op::GetGlobal(global::FAILED),
                Op::BrIf(refused),
            ]);
        });
        for (variable, default, value) in waiting {
            let given = |this: &mut Self, missing| {
                this.unless(value.is(ANY), missing);
                value.of(value.kinds.without(UNSET))
            };
            let value =
                self.attempt((ANY, value.kinds != UNSET), given, |this| this.value(default));
            variable.into_iter().for_each(|variable| self.take_argument(variable, value));
        }
    }

    fn take_argument(&mut self, parameter: VariableId, value: Operand) {
        let value = self.widened_if(self.unit.widening.applies_to_variable(parameter), value);
        self.write(parameter, value);
    }

    fn inside(&mut self, node: NodeId) -> Operand {
        match self.ast.view(node) {
            View::Function { body, result, .. } | View::Lambda { body, result, .. } => {
                let is_wanted = flow::final_expression(self.ast, body, result).is_some();
                self.node(self.ast.plain_body(body).0, is_wanted)
            }
            View::Variable { value: Some(value), .. }
            | View::Constant { value: Some(value), .. }
            | View::Parameter { default: Some(value), .. } => self.value(value),
            _ => unreachable!("only these become functions"),
        }
    }

    /// The entry gives its value, or that of `main`, and any other unit the record of its exports.
    fn program(&mut self) -> Operand {
        let (ast, main) = (self.ast, main_of(self.unit));
        self.enter_scope(ast.root());
        let value = self.statements(ast.body(), self.unit_index == 0 && main.is_none());
        if value.kinds != NEVER && self.unit_index > 0 {
            let exports = self.support(function::RECORD, &[], 0).of(RECORD);
            for name in ast.exports().filter_map(|it| ast.name_of(it)) {
                self.briefly(|this| this.publish(exports, this.resolution.variable_of(name), true));
            }
            return exports;
        }
        let Some(main) = main.filter(|_| value.kinds != NEVER) else { return value };
        self.emit([
            Op::GetGlobal(global::ACTION),
            Op::I32(constant::RUN_WITHOUT_MAIN as i32),
            I32Eq.into(),
            Op::If,
        ]);
        self.give(Operand::constant(VOID, 0));
        self.end();
        let arguments = match self.compiler.host.gifts.arguments {
            Some(_) => self.call_native(("", "args"), &[], 0),
            None => self.support(function::ARRAY, &[Operand::word(0)], 0).of(ARRAY),
        };
        let callee = self.variable(main);
        let outcome = self.support(function::CALL_WITH, &[callee, arguments], 0);
        self.support(function::AWAIT, &[outcome], 0)
    }

    /// Puts a variable into a record. If it is unset, it is left out or else `null`.
    pub fn publish(&mut self, record: Operand, id: Option<VariableId>, is_needed: bool) {
        let Some((id, name)) = id.and_then(|id| Some((id, self.resolution.variables[id].name?)))
        else {
            return;
        };
        let (key, value) = (self.string(self.ast.text(name)), self.variable(id));
        self.emit(value.is(ANY).into_iter().chain([Op::If]));
        self.support(function::INSERT, &[record, key, value], 0);
        if is_needed {
            self.emit([Op::Else]);
            self.support(function::INSERT, &[record, key, Operand::constant(NULL, 0)], 0);
        }
        self.end();
    }

    pub fn bind_function(&mut self, function: NodeId) {
        let closure = self.make_closure(function);
        self.declare(self.ast.name_of(function).expect("a function has a name"), closure);
    }

    /// Of a function, a lambda or the value of a field.
    pub fn make_closure(&mut self, node: NodeId) -> Operand {
        let id = self.resolution.function_of(node).expect("the resolver has seen every function");
        let (captures, code) =
            (&self.resolution.functions[id].captures, self.compiler.entry(self.unit_index, id));
        let name = self.string(self.name_of(node));
        let closure = self.support(
            function::CLOSURE,
            &[Operand::word(code), name, Operand::word(captures.len() as u32)],
            0,
        );
        for (index, &variable) in (0..).zip(captures) {
            self.briefly(|this| {
                let value = this.capture(variable);
                this.store(&closure.address(), layout::CLOSURE_BYTES + VALUE_BYTES * index, value);
            });
        }
        let is_async = matches!(self.ast.view(node), View::Function { body, .. } | View::Lambda { body, .. } if self.ast.plain_body(body).1);
        if is_async { self.support(function::ASYNCHRONOUS, &[closure], 0) } else { closure }
            .of(FUNCTION)
    }
}
