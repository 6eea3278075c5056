//! Compiles the core to bytecode for a register machine.
//!
//! A frame has a register for the object of a method, for each parameter, capture and other
//! variable, and then for temporaries, which are taken and given back in order. The arguments of a
//! call are the last temporaries, and become the first registers of the callee.

// A new kind of expression must not compile until it has been given code.
#![deny(clippy::wildcard_enum_match_arm)]

mod branches;
mod calls;
mod expressions;
mod instruction;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use langyard_core::{
    self as core, Arity, ExprId, Flavor, FunctionId, Label, Storage, Style, Text, VariableId,
};
use langyard_syntax::{Source, Span};

use crate::class::Table;
use crate::host::Host;
use crate::members::Access;
pub use instruction::{
    IS_CONTINUED, IS_DISCARDED, IS_FLIPPED, Instruction, JUMPS_IF_TRUE, Meaning, Op, PLAIN,
    Register,
};

/// A compiled file. It never changes, and is shared between threads.
#[derive(Default)]
pub struct Module {
    pub source: Option<Arc<Source>>,
    pub runs_main: bool,
    pub has_tail_calls: bool,
    pub(crate) is_prelude: bool,
    pub(crate) host: Host,
    pub(crate) flavor: Flavor,
    pub(crate) style: Style,
    /// That of all functions, in their order.
    pub(crate) code: Vec<Instruction>,
    /// By instruction.
    pub(crate) spans: Vec<Option<Span>>,
    /// The file itself is the first.
    pub(crate) functions: Vec<Function>,
    pub(crate) constants: IndexSet<Constant>,
    pub(crate) accesses: Vec<Access>,
    /// For each record literal, the constants that are its keys.
    pub(crate) layouts: Vec<Layout>,
    pub(crate) classes: Vec<core::Class>,
    pub(crate) global_count: usize,
    pub(crate) top_variables: Table<Place>,
}

pub struct Function {
    /// The index of its first instruction.
    pub start: usize,
    pub frame_size: usize,
    pub has_this: bool,
    pub is_async: bool,
    /// For each parameter.
    pub has_default: Box<[bool]>,
    pub arity: Arity,
    /// Inner ones come first.
    pub handlers: Vec<Handler>,
    pub name: Text,
    pub text: Text,
}

/// An error in these instructions goes into the register, and the code goes on at `target`.
pub struct Handler {
    pub guarded: Range<usize>,
    pub target: usize,
    pub error: Register,
}

pub struct Layout {
    pub keys: Box<[usize]>,
    pub has_repeats: bool,
}

/// A value that each instance makes when it first needs it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    String(Text),
    Global(usize),
    Extension(&'static str, Text),
}

#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    Global(usize),
}

struct Compiler<'a> {
    core: &'a core::Module,
    module: Module,
    /// By variable: its register in the function being compiled, or its index among the globals.
    places: Vec<usize>,
    /// The first register that is free, and the first that none so far has needed.
    top: usize,
    frame_size: usize,
    /// The blocks around this point, each with the jumps to its end.
    blocks: Vec<(Label, Vec<usize>)>,
    loop_depth: usize,
    /// The returns inside loops, which must also clear the registers of later code.
    late_returns: Vec<usize>,
    handlers: Vec<Handler>,
}

/// The variables of an entry outlive its run, since the host may ask for them.
pub fn compile(core: &core::Module, host: &Host, is_entry: bool) -> Module {
    let module = Module {
        source: Some(core.source.clone()),
        runs_main: core.runs_main,
        has_tail_calls: core.has_tail_calls,
        is_prelude: core.is_prelude,
        host: host.clone(),
        flavor: core.flavor,
        style: core.style.clone(),
        ..Module::default()
    };
    let mut compiler = Compiler {
        core,
        module,
        places: vec![0; core.variables.len()],
        top: 0,
        frame_size: 0,
        blocks: Vec::new(),
        loop_depth: 0,
        late_returns: Vec::new(),
        handlers: Vec::new(),
    };
    let mut owned = vec![Vec::new(); core.functions.len()];
    for (id, variable) in core.variables.iter().enumerate() {
        match variable.storage {
            Storage::Local | Storage::Cell => owned[variable.owner].push(id),
            Storage::Temporary => {}
            Storage::Global => {
                compiler.places[id] = compiler.module.global_count;
                compiler.module.global_count += 1;
            }
        }
    }
    for (id, owned) in owned.iter().enumerate() {
        compiler.function(id, owned);
        if id == 0 && is_entry {
            compiler.keep_top_variables();
        }
    }
    compiler.module.complete();
    compiler.module
}

impl Module {
    fn complete(&mut self) {
        for (index, it) in self.code.iter_mut().enumerate() {
            if it.op == Op::CallFunction {
                let callee = &self.functions[it.k as usize];
                let distance =
                    (callee.start as i32 - index as i32 - 1) * size_of::<Instruction>() as i32;
                it.k =
                    i64::from(Register::at(callee.frame_size).0) << 32 | i64::from(distance as u32);
            }
        }
        for index in 0..self.code.len() {
            self.code[index].handler =
                crate::vm::handler_of(&self.code[index], self.code.get(index + 1));
        }
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, instruction: *const Instruction) -> usize {
        (instruction.addr() - self.code.as_ptr().addr()) / size_of::<Instruction>()
    }

    /// The function that has the instruction of this index.
    pub(crate) fn function_at(&self, index: usize) -> &Function {
        &self.functions[self.functions.partition_point(|it| it.start <= index) - 1]
    }
}

impl Compiler<'_> {
    fn function(&mut self, id: FunctionId, owned: &[VariableId]) {
        let (function, start) = (&self.core.functions[id], self.here());
        owned.iter().for_each(|&it| self.places[it] = usize::MAX);
        let parameters = function.parameters.iter().map(|it| it.variable);
        self.top = 0;
        for variable in
            function.this.into_iter().chain(parameters).chain(function.captures.iter().copied())
        {
            self.places[variable] = self.reserve().index();
        }
        for &variable in owned {
            if self.places[variable] == usize::MAX {
                self.places[variable] = self.reserve().index();
            }
        }
        self.frame_size = self.top;
        self.give(function.body);
        for index in std::mem::take(&mut self.late_returns) {
            self.module.code[index].c.0 = self.frame_size as u32;
        }
        self.module.functions.push(Function {
            start,
            frame_size: self.frame_size,
            has_this: function.this.is_some(),
            is_async: function.is_async,
            has_default: function.parameters.iter().map(|it| it.has_default).collect(),
            arity: function.arity,
            handlers: std::mem::take(&mut self.handlers),
            name: function.name.clone(),
            text: function.text.clone(),
        });
    }

    fn keep_top_variables(&mut self) {
        let returns = self.module.code.iter_mut().filter(|it| it.op == Op::Return);
        returns.for_each(|it| it.c.0 = 0);
        for (name, id) in &self.core.top_variables {
            let place = match self.core.variables[*id].storage == Storage::Global {
                true => Place::Global(self.places[*id]),
                false => Place::Register(Register::at(self.places[*id])),
            };
            self.module.top_variables.insert(name.clone(), place);
        }
    }

    fn here(&self) -> usize {
        self.module.code.len()
    }

    /// Its errors have the place of `origin`. Returns its index.
    fn emit(&mut self, origin: ExprId, instruction: Instruction) -> usize {
        self.module.code.push(instruction);
        self.module.spans.push(self.core[origin].span);
        self.here() - 1
    }

    /// The first free register, which stays free.
    fn next_free(&mut self) -> Register {
        self.frame_size = self.frame_size.max(self.top + 1);
        Register::at(self.top)
    }

    fn reserve(&mut self) -> Register {
        let register = self.next_free();
        self.top += 1;
        register
    }

    /// The registers that `compile` takes are free again afterward.
    fn briefly<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.top;
        let result = core::with_stack(|| compile(self));
        self.top = top;
        result
    }

    fn constant(&mut self, constant: Constant) -> usize {
        self.module.constants.insert_full(constant).0
    }
}
