//! Translates a plan to a WebAssembly module.
//!
//! Each procedure is a function, and the plan's registers are its locals, passed in and returned.
//! Failure is a branch. The module has no careful run: it gives up by trapping.
//!
//! Its memory holds, in order: constant tables, the input with [`PADDING`] after it, the levels
//! of indentation, and the nodes. The nodes come last so that writing one needs no check: when
//! they outgrow the memory, the run traps and the host tries again with more.
//!
//! This crate is internal to `langyard` and may change in any release.

mod bytes;
mod code;
mod layout;
mod ops;
mod stack;
mod tables;

use langyard_plan::{Effects, Plan, ProcId, components};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ExportKind, ExportSection, Function, FunctionSection,
    GlobalSection, GlobalType, MemorySection, MemoryType, Module, TypeSection, ValType,
};

use code::{Code, Local};
use tables::Tables;

/// The input is followed by this many end bytes, so that no read needs to check for the end.
pub const PADDING: usize = 32;
pub const PAGE_BYTES: usize = 1 << 16;
pub const LEVEL_BYTES: usize = 16;

/// The exported function's arguments: where to start, the input's length, the budget, how many
/// calls may be open, and the addresses of the levels and of the nodes. It returns the address
/// after the last node, or 0.
pub type Arguments = (u32, u32, i64, u32, u32, u32);

pub struct Emitted {
    pub module: Vec<u8>,
    pub input_address: usize,
}

/// The plan's registers that are not locals.
mod global {
    pub const BUDGET: u32 = 0;
    pub const CALLS_LEFT: u32 = 1;
    pub const COMMITTED: u32 = 2;
    pub const LENGTH: u32 = 3;
    pub const BRACKETS: u32 = 4;
    pub const LINE: u32 = 5;
    /// The address of the innermost level: that of its parent, its start, and its width.
    pub const LEVEL: u32 = 6;
    pub const FREE_LEVEL: u32 = 7;
    pub const LEVELS_END: u32 = 8;
    pub const MEASURED_START: u32 = 9;
    pub const MEASURED_WIDTH: u32 = 10;
    pub const START: u32 = 11;
    pub const COUNT: u32 = 12;
}

/// The functions that come before those of the procedures.
mod function {
    pub const PARSE: u32 = 0;
    pub const WIDE_MEMBER: u32 = 1;
    pub const ALIGN: u32 = 2;
    pub const INDENT: u32 = 3;
    pub const DEDENT: u32 = 4;
    pub const FIRST_PROC: u32 = 5;
}

/// Node 20 has no relaxed SIMD.
pub fn emit(plan: &Plan, has_relaxed_simd: bool) -> Emitted {
    // The code needs the input's address, which is known only once the tables are.
    let mut input_address = PAGE_BYTES;
    loop {
        let mut shared = Shared::new(plan, input_address as u32, has_relaxed_simd);
        let functions = shared.functions();
        if shared.tables.bytes.len() <= input_address {
            return Emitted {
                module: assemble(functions, shared.tables, input_address),
                input_address,
            };
        }
        input_address = shared.tables.bytes.len().next_multiple_of(PAGE_BYTES);
    }
}

/// What all functions of a module have in common.
struct Shared<'plan> {
    plan: &'plan Plan,
    input: u32,
    has_relaxed_simd: bool,
    tables: Tables,
    procs: Vec<ProcId>,
    function_of: Vec<u32>,
}

struct Typed {
    parameters: Vec<ValType>,
    results: usize,
    function: Function,
}

/// Writes one function.
struct Emitter<'a, 'plan> {
    plan: &'plan Plan,
    shared: &'a mut Shared<'plan>,
    code: Code,
    pos: Local,
    end: Local,
    /// The address after the last node.
    nodes: Local,
    limit: Local,
    /// The start and the first node of each mark.
    marks: Vec<[Local; 2]>,
    /// The start and the end of each captured text.
    captures: Vec<Local>,
}

impl<'plan> Shared<'plan> {
    fn new(plan: &'plan Plan, input: u32, has_relaxed_simd: bool) -> Self {
        let procs = plan.reachable(&[]);
        let mut function_of = vec![0; plan.procs.len()];
        for (function, proc) in (function::FIRST_PROC..).zip(&procs) {
            function_of[proc.index()] = function;
        }
        Self { plan, input, has_relaxed_simd, tables: Tables::default(), procs, function_of }
    }

    fn functions(&mut self) -> Vec<Typed> {
        let mut functions = vec![
            self.parse(),
            self.helper(3, |emitter| emitter.wide_member()),
            self.helper(1, |emitter| emitter.align()),
            self.helper(1, |emitter| emitter.indent()),
            self.helper(1, |emitter| emitter.dedent()),
        ];
        let graph = self.plan.call_graph();
        let mut is_recursive = vec![false; graph.len()];
        for cycle in components(&graph) {
            cycle.iter().for_each(|&proc| {
                is_recursive[proc] = cycle.len() > 1 || graph[proc].contains(&proc)
            });
        }
        for proc in self.procs.clone() {
            functions.push(self.proc(proc, is_recursive[proc.index()]));
        }
        functions
    }

    /// An emitter whose first parameter is `pos`, and whose other registers are locals.
    fn emitter(&mut self, parameters: u32) -> Emitter<'_, 'plan> {
        let mut code = Code::new(parameters);
        let [end, nodes, limit] = [(); 3].map(|()| code.local(ValType::I32));
        let (marks, captures) = (Vec::new(), Vec::new());
        Emitter { plan: self.plan, shared: self, code, pos: 0, end, nodes, limit, marks, captures }
    }

    fn helper(&mut self, parameters: u32, write: impl FnOnce(&mut Emitter<'_, 'plan>)) -> Typed {
        let mut emitter = self.emitter(parameters);
        write(&mut emitter);
        Typed {
            parameters: vec![ValType::I32; parameters as usize],
            results: 1,
            function: emitter.code.finish(),
        }
    }

    fn parse(&mut self) -> Typed {
        let [pos, length, budget, calls, levels, nodes] = [0, 1, 2, 3, 4, 5];
        let mut typed = self.helper(6, |emitter| {
            let code = &mut emitter.code;
            code.emit().local_get(pos).global_set(global::START);
            code.emit().local_get(length).global_set(global::LENGTH);
            code.emit().local_get(budget).global_set(global::BUDGET);
            code.emit().local_get(calls).global_set(global::CALLS_LEFT);
            code.emit().i32_const(0).global_set(global::COMMITTED);
            emitter.reset_layout(levels, nodes);
            emitter.code.assign(emitter.end, pos);
            emitter.code.assign(emitter.nodes, nodes);
            let matched = emitter.call(emitter.plan.entry, langyard_plan::Limit::Inherited);
            emitter.code.emit().local_get(emitter.nodes).i32_const(0).local_get(matched).select();
        });
        typed.parameters[budget as usize] = ValType::I64;
        typed
    }

    /// Takes the registers that it uses, and returns those that it may change and whether it matched.
    fn proc(&mut self, proc: ProcId, is_recursive: bool) -> Typed {
        let plan = self.plan;
        let effects = plan.proc(proc).facts.effects;
        let changed = if effects.has(Effects::TREE) { 3 } else { 1 };
        let parameters = changed + u32::from(effects.has(Effects::LIMIT));
        let mut emitter = self.emitter(parameters);
        if effects.has(Effects::TREE) {
            (emitter.end, emitter.nodes) = (1, 2);
        }
        if effects.has(Effects::LIMIT) {
            emitter.limit = changed;
        }
        emitter.captures =
            (0..2 * plan.captures_in(proc)).map(|_| emitter.code.local(ValType::I32)).collect();
        let count_call = |code: &mut Code, change: i32| {
            if is_recursive {
                code.emit()
                    .global_get(global::CALLS_LEFT)
                    .i32_const(change)
                    .i32_add()
                    .global_set(global::CALLS_LEFT);
            }
        };
        let leave = |code: &mut Code, matched: bool| {
            count_call(code, 1);
            (0..changed).for_each(|register| _ = code.emit().local_get(register));
            code.emit().i32_const(matched.into()).return_();
        };
        if is_recursive {
            emitter.code.emit().global_get(global::CALLS_LEFT).i32_eqz();
            emitter.code.give_up_if();
        }
        count_call(&mut emitter.code, -1);
        let fail = emitter.code.block();
        emitter.op(plan.proc(proc).body, fail);
        leave(&mut emitter.code, true);
        emitter.code.end(fail);
        leave(&mut emitter.code, false);
        let parameters = vec![ValType::I32; parameters as usize];
        Typed { parameters, results: changed as usize + 1, function: emitter.code.finish() }
    }
}

fn assemble(functions: Vec<Typed>, tables: Tables, input_address: usize) -> Vec<u8> {
    let (mut types, mut declared, mut bodies) =
        (TypeSection::new(), FunctionSection::new(), CodeSection::new());
    for (index, typed) in (0..).zip(functions) {
        types.ty().function(typed.parameters, vec![ValType::I32; typed.results]);
        declared.function(index);
        bodies.function(&typed.function);
    }
    let mut memories = MemorySection::new();
    let minimum = (input_address / PAGE_BYTES) as u64;
    memories.memory(MemoryType {
        minimum,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    let mut globals = GlobalSection::new();
    for index in 0..global::COUNT {
        let (val_type, zero) = match index {
            global::BUDGET => (ValType::I64, ConstExpr::i64_const(0)),
            _ => (ValType::I32, ConstExpr::i32_const(0)),
        };
        globals.global(GlobalType { val_type, mutable: true, shared: false }, &zero);
    }
    let mut exports = ExportSection::new();
    exports.export("parse", ExportKind::Func, function::PARSE).export(
        "memory",
        ExportKind::Memory,
        0,
    );
    let mut data = DataSection::new();
    data.active(0, &ConstExpr::i32_const(0), tables.bytes);
    let mut module = Module::new();
    module.section(&types).section(&declared).section(&memories).section(&globals);
    module.section(&exports).section(&bodies).section(&data);
    module.finish()
}
