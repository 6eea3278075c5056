//! Makes one module of a compiled program and of the support that it can reach.

mod encode;
mod inline;
mod suspend;

use indexmap::IndexMap;
use langyard_core::Tag;
use rustc_hash::FxHashSet;
use wasm_encoder::{
    BranchHints, CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType,
    ExportKind, ExportSection, FunctionSection, GlobalSection, GlobalType, ImportSection,
    MemorySection, MemoryType, Module, RefType, TableSection, TableType,
};

use crate::code::{Callee, Op, Word};
use crate::data::{Data, Slot};
use crate::emit::{Compiled, Function};
use crate::support::{self, FUNCTIONS, constant, function};
use encode::{Encoder, Types, value_type};

const WASM_PAGE_BYTES: u32 = 1 << 16;

/// What is reached, in the order of discovery. An import has no code.
type Reached = IndexMap<Slot, Function>;

pub fn link(compiled: Compiled) -> Vec<u8> {
    let Compiled { mut functions, mut data, mut externs, description, is_formula } = compiled;
    let is_for_formula = |index| [function::RUN_FORMULA, function::FORMULA_ROOM].contains(&index);
    let exports = (0..).zip(&FUNCTIONS);
    let exports = exports
        .filter(|&(index, it)| it.role == "export" && (is_formula || !is_for_formula(index)));
    let mut reached = reach(
        exports.clone().map(|(index, _)| Slot::Function(Callee::Support(index))).collect(),
        &mut functions,
        &mut data,
        Reached::new(),
    );
    let waits =
        [Some(function::FOLLOW), Some(function::ASK_AND_WAIT), support::native("async", "delay")];
    let suspends = waits
        .into_iter()
        .flatten()
        .any(|it| reached.contains_key(&Slot::Function(Callee::Support(it))));
    if suspends {
        let helpers = [function::SAVE_LOCALS, function::RESTORE_LOCALS]
            .map(|it| Slot::Function(Callee::Support(it)));
        reached = reach(helpers.into(), &mut functions, &mut data, reached);
        let suspending = suspending(&reached);
        reached
            .iter_mut()
            .filter(|it| suspending.contains(it.0))
            .for_each(|(_, it)| suspend::rewrite(it, &suspending));
    }
    reached.sort_by_key(|slot, _| import_name(slot).is_none());
    let (no_keys, layouts) = (data.keys(&[]).0, data.words(support::LAYOUTS));
    let type_names: Vec<u32> = Tag::ALL.iter().map(|it| data.string(it.type_name())).collect();
    let type_names = data.words(&type_names);
    let heap = data.end().next_multiple_of(WASM_PAGE_BYTES);
    externs.extend([
        ("HEAP", heap),
        ("LAYOUTS", layouts),
        ("NO_KEYS", no_keys),
        ("FIRST_SHAPE", data.next_shape()),
        ("TYPE_NAMES", type_names),
        ("SUSPENDS", suspends.into()),
    ]);
    let mut encoder = Encoder { reached: &reached, types: Types::default(), externs: &externs };
    let (mut imports, mut declared, mut hints, mut code) =
        (ImportSection::new(), FunctionSection::new(), BranchHints::new(), CodeSection::new());
    for (index, (slot, function)) in (0..).zip(&reached) {
        let signature =
            encoder.types.index(&function.locals[..function.parameters], &function.results);
        if let Some((module, name)) = import_name(slot) {
            imports.import(module, name, EntityType::Function(signature));
            continue;
        }
        let (body, rare) = encoder.function(function);
        declared.function(signature);
        code.function(&body);
        if !rare.is_empty() {
            hints.function_hints(index, rare);
        }
    }
    let (mut tables, mut memories, mut globals) =
        (TableSection::new(), MemorySection::new(), GlobalSection::new());
    let size = data.table.len() as u64;
    tables.table(TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: size,
        maximum: Some(size),
        shared: false,
    });
    let minimum = u64::from(heap / WASM_PAGE_BYTES) + 1;
    memories.memory(MemoryType {
        minimum,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    for &word in support::GLOBALS {
        let zero =
            if word == Word::I64 { ConstExpr::i64_const(0) } else { ConstExpr::i32_const(0) };
        globals
            .global(GlobalType { val_type: value_type(word), mutable: true, shared: false }, &zero);
    }
    let (mut exported, mut elements, mut bytes) =
        (ExportSection::new(), ElementSection::new(), DataSection::new());
    exported.export("memory", ExportKind::Memory, 0);
    exports.filter(|it| !(suspends && is_for_formula(it.0))).for_each(|(index, it)| {
        _ = exported.export(
            it.name,
            ExportKind::Func,
            encoder.index(&Slot::Function(Callee::Support(index))),
        )
    });
    let table: Vec<u32> = data.table.iter().map(|slot| encoder.index(slot)).collect();
    elements.active(None, &ConstExpr::i32_const(0), Elements::Functions(table.into()));
    bytes.active(0, &ConstExpr::i32_const(constant::DATA as i32), data.bytes);
    let mut module = Module::new();
    module
        .section(&encoder.types.section())
        .section(&imports)
        .section(&declared)
        .section(&tables)
        .section(&memories);
    module
        .section(&globals)
        .section(&exported)
        .section(&elements)
        .section(&hints)
        .section(&code)
        .section(&bytes);
    crate::file::finish(module, &description)
}

fn import_name(slot: &Slot) -> Option<(&str, &str)> {
    match slot {
        Slot::Outlet(name) => name.split_once('.'),
        &Slot::Function(Callee::Support(index)) if FUNCTIONS[index as usize].role == "import" => {
            FUNCTIONS[index as usize].source.split_once('.')
        }
        Slot::Function(_) => None,
    }
}

/// Adds `due`, the table, and all that those lead to, with their constants made numbers.
fn reach(
    mut due: Vec<Slot>,
    own: &mut [Function],
    data: &mut Data,
    mut reached: Reached,
) -> Reached {
    due.extend(data.table.iter().cloned());
    while let Some(slot) = due.pop() {
        let mut function = match slot {
            _ if reached.contains_key(&slot) => continue,
            Slot::Function(Callee::Own(index)) => std::mem::take(&mut own[index as usize]),
            Slot::Function(Callee::Support(index)) => {
                let it = &FUNCTIONS[index as usize];
                let parameters = usize::from(it.collects)
                    + it.parameters.iter().map(|it| it.words().len()).sum::<usize>();
                Function {
                    parameters,
                    results: it.result.words().into(),
                    locals: it.locals.into(),
                    ops: it.ops.into(),
                }
            }
            Slot::Outlet(_) => Function {
                parameters: 3,
                results: vec![Word::I32],
                locals: vec![Word::I32; 3],
                ops: Vec::new(),
            },
        };
        inline::expand(&mut function);
        for op in &mut function.ops {
            let in_table = match *op {
                Op::Slot(callee) => Slot::Function(callee),
                Op::Outlet(name) => Slot::Outlet(name.to_owned()),
                Op::Call(callee) => {
                    due.push(Slot::Function(callee));
                    continue;
                }
                Op::Text(text) => {
                    *op = Op::I32(data.string(text) as i32);
                    continue;
                }
                _ => continue,
            };
            *op = Op::I32(data.slot(in_table.clone()) as i32);
            due.push(in_table);
        }
        reached.insert(slot, function);
    }
    reached
}

/// The functions that a task may be inside when it waits. The host's own calls are not left.
fn suspending(reached: &Reached) -> FxHashSet<Slot> {
    let mut callers = rustc_hash::FxHashMap::<Callee, Vec<&Slot>>::default();
    let (mut due, mut found) = (Vec::new(), FxHashSet::default());
    let is_export = |slot: &Slot| matches!(*slot, Slot::Function(Callee::Support(it)) if FUNCTIONS[it as usize].role == "export");
    for (slot, function) in reached.iter().filter(|it| !is_export(it.0)) {
        for op in &function.ops {
            match *op {
                Op::Call(callee) => callers.entry(callee).or_default().push(slot),
                Op::CallClosure => due.push(slot),
                _ => {}
            }
        }
    }
    let first = Slot::Function(Callee::Support(function::SUSPEND));
    due.push(&first);
    while let Some(slot) = due.pop() {
        if let (true, Slot::Function(callee)) = (found.insert(slot.clone()), slot) {
            due.extend(callers.remove(callee).unwrap_or_default());
        }
    }
    found
}
