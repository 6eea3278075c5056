//! Compiles a function of the support library.
//!
//! Each call is a statement of its own, so what is left of an expression has no effects. A function
//! that may reach a safe point writes each object that it holds to its frame of roots.

use crate::code::Plain::*;
use crate::code::{Label, Op, TAG_OFFSET, Width, Word, frame_bytes};
use crate::library::{Library, Type};
use crate::syntax::{Expr, Function, Name, Statement, call, of_call};

pub struct Body<'a> {
    pub library: &'a Library,
    pub function: &'a Function,
    pub collects: bool,
    pub ops: Vec<Op>,
    /// The parameters come first.
    pub locals: Vec<Word>,
    pub context: u32,
    pub variables: Vec<Variable>,
    /// The temporaries, of which the first so many are in use.
    temporaries: (Vec<u32>, Vec<u32>),
    roots: u32,
    labels: Label,
    /// Where `break` and `continue` go.
    loops: Vec<[Label; 2]>,
    pub failing: Label,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub stated: Type,
    pub locals: Vec<u32>,
    root: Option<u32>,
}

/// An expression without effects: for each of its words, what puts that on the stack.
#[derive(Clone)]
pub struct Pure(pub Type, pub Vec<Vec<Op>>);

impl<'a> Body<'a> {
    pub fn compile(library: &'a Library, index: usize) -> Self {
        let (function, effects) = (&library.functions[index], library.effects[index]);
        let is_export = function.role == "export";
        let (ops, locals, variables, temporaries, loops) = Default::default();
        let collects = effects.collects && !is_export;
        let mut body = Self {
            library,
            function,
            collects,
            ops,
            locals,
            context: 0,
            variables,
            temporaries,
            roots: 0,
            labels: 1,
            loops,
            failing: 0,
        };
        body.locals.extend(collects.then_some(Word::I64));
        let parameters: Vec<Variable> = function
            .parameters
            .iter()
            .map(|&(name, it)| body.declare(name, Type::named(it)))
            .collect();
        if function.role == "import" {
            return body;
        }
        body.context = if is_export { body.local(Word::I64) } else { 0 };
        parameters.iter().for_each(|parameter| body.keep(parameter));
        body.ops.push(Op::Block(body.failing));
        body.block(&function.body);
        let result = Type::named(function.result);
        body.ops.extend([if result == Type::Void { Return } else { Unreachable }.into(), Op::End]);
        body.ops.extend(result.words().iter().map(|word| word.zero()));
        if collects {
            let bytes = frame_bytes(body.roots, body.locals.len());
            body.ops.splice(0..0, [Op::Get(0), Op::I64(bytes.into()), I64Sub.into(), Op::Set(0)]);
        }
        body
    }

    pub fn fault(&self, message: String) -> ! {
        panic!("in the support function `{}`: {message}", self.function.name)
    }

    pub fn local(&mut self, word: Word) -> u32 {
        self.locals.push(word);
        self.locals.len() as u32 - 1
    }

    /// Locals that are free again after the statement.
    pub fn temporary(&mut self, stated: Type) -> Vec<u32> {
        let mut take = |&word: &Word| {
            let free = self.temporaries.1.iter().position(|&it| self.locals[it as usize] == word);
            let local = free
                .map(|at| self.temporaries.1.swap_remove(at))
                .unwrap_or_else(|| self.local(word));
            self.temporaries.0.push(local);
            local
        };
        stated.words().iter().map(&mut take).collect()
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    fn declare(&mut self, name: Name, stated: Type) -> Variable {
        let locals = stated.words().iter().map(|&word| self.local(word)).collect();
        let root = self.root_for(stated);
        self.variables.push(Variable { name, stated, locals, root });
        self.variables[self.variables.len() - 1].clone()
    }

    fn root_for(&mut self, stated: Type) -> Option<u32> {
        let is_needed = self.collects && stated.is_traced();
        self.roots += u32::from(is_needed);
        is_needed.then(|| self.roots - 1)
    }

    fn keep(&mut self, Variable { stated, locals, root, .. }: &Variable) {
        let Some(root) = root else { return };
        self.ops.extend([
            Op::Get(self.context),
            I32WrapI64.into(),
            Op::Get(locals[locals.len() - 1]),
        ]);
        self.ops.extend((*stated == Type::Value).then_some(Op::Plain(I32WrapI64)));
        self.ops.push(Op::Store(Width::I32, 4 * root));
    }

    /// The same value, whatever a later call changes or collects.
    pub fn hold(&mut self, Pure(stated, words): Pure) -> Pure {
        let variable = Variable {
            name: "",
            stated,
            locals: self.temporary(stated),
            root: self.root_for(stated),
        };
        self.set(&variable.locals, words.concat());
        self.keep(&variable);
        Pure::of(stated, &variable.locals)
    }

    pub fn set(&mut self, locals: &[u32], value: Vec<Op>) {
        self.ops.extend(value.into_iter().chain(locals.iter().rev().map(|&it| Op::Set(it))));
    }

    fn block(&mut self, statements: &[Statement]) {
        let outer = self.variables.len();
        for statement in statements {
            let mark = self.temporaries.0.len();
            self.statement(statement);
            self.temporaries.1.extend(self.temporaries.0.drain(mark..));
        }
        self.variables.truncate(outer);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(name, stated, value) => {
                let Pure(stated, words) = self.expr(value, stated.map(Type::named));
                let variable = self.declare(name, stated);
                self.set(&variable.locals, words.concat());
                self.keep(&variable);
            }
            Statement::Assign(target, value) => self.assign(target, value),
            Statement::Effect(value) => _ = self.expr(value, None),
            Statement::If(test, then, otherwise) => {
                let test = self.test(test);
                self.ops.extend(test.into_iter().chain([Op::If]));
                self.block(then);
                self.ops.extend((!otherwise.is_empty()).then_some(Op::Else));
                self.block(otherwise);
                self.ops.push(Op::End);
            }
            Statement::Loop(test, body, step) => {
                let [end, start, next] = [(); 3].map(|()| self.label());
                self.ops.extend([Op::Block(end), Op::Loop(start)]);
                let test = self.test(test);
                self.ops.extend(test.into_iter().chain([
                    I32Eqz.into(),
                    Op::BrIf(end),
                    Op::Block(next),
                ]));
                self.loops.push([end, next]);
                self.block(body);
                self.loops.pop();
                self.ops.push(Op::End);
                self.block(step);
                self.ops.extend([Op::Br(start), Op::End, Op::End]);
            }
            Statement::Break => self.ops.push(Op::Br(self.loops[self.loops.len() - 1][0])),
            Statement::Continue => self.ops.push(Op::Br(self.loops[self.loops.len() - 1][1])),
            Statement::Return(value) => {
                let is_native = self.function.role == "native";
                let numbered = |it| call("numbered", [of_call("floats_only"), it]);
                let value = value.clone().map(|it| if is_native { numbered(it) } else { it });
                let words =
                    value.map(|it| self.expr(&it, Some(Type::named(self.function.result))).1);
                self.ops
                    .extend(words.unwrap_or_default().concat().into_iter().chain([Return.into()]));
            }
        }
    }

    fn assign(&mut self, target: &Expr, value: &Expr) {
        if let &Expr::Name(name) = target {
            if let Some(variable) = self.variables.iter().rfind(|it| it.name == name).cloned() {
                let Pure(_, words) = self.expr(value, Some(variable.stated));
                self.set(&variable.locals, words.concat());
                return self.keep(&variable);
            }
            if let Some(index) = self.library.globals.iter().position(|it| it.0 == name) {
                let Pure(_, words) = self.expr(value, Some(self.library.globals[index].1));
                return self
                    .ops
                    .extend(words.concat().into_iter().chain([Op::SetGlobal(index as u32)]));
            }
        }
        let (stated, address, offset) = self.place(target, std::slice::from_ref(value));
        let value = self.expr(value, Some(stated));
        self.store(&address, offset, value);
    }

    pub fn store(&mut self, address: &[Op], offset: u32, Pure(stated, words): Pure) {
        for (word, (width, inside)) in words.into_iter().zip(parts(stated)) {
            self.ops.extend([address, &word, &[Op::Store(width, offset + inside)]].concat());
        }
    }
}

impl Pure {
    pub fn of(stated: Type, locals: &[u32]) -> Self {
        Self(stated, locals.iter().map(|&it| vec![Op::Get(it)]).collect())
    }

    pub fn load(stated: Type, address: &[Op], offset: u32) -> Self {
        Self(
            stated,
            parts(stated)
                .into_iter()
                .map(|(width, inside)| [address, &[Op::Load(width, offset + inside)]].concat())
                .collect(),
        )
    }
}

/// How each word lies in memory.
fn parts(stated: Type) -> Vec<(Width, u32)> {
    match stated {
        Type::Value => vec![(Width::I32, TAG_OFFSET), (Width::I64, 0)],
        Type::I64 => vec![(Width::I64, 0)],
        Type::F64 => vec![(Width::F64, 0)],
        _ => vec![(Width::I32, 0)],
    }
}
