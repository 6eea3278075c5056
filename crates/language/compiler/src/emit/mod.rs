//! Compiles the units of a program, and on the way infers the kinds of its values.
//!
//! A function has a version for each list of kinds that it is called with. It is compiled with what
//! is known so far of variables and results, which at first is that they have no values. Whenever
//! such a fact grows, all that have read it are compiled again, until nothing changes.

mod body;
mod builtins;
mod calls;
mod control;
mod definitions;
mod expressions;
mod functions;
mod integers;
mod locals;
mod members;
mod operand;
mod operators;
mod split;
mod variables;

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use langyard_core::{ExprId, Flavor, FunctionId, VariableId, with_stack};
use langyard_runtime::Host;
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::code::{Callee, Op, Word};
use crate::data::{Data, Slot};
use crate::file::{Description, File};
use crate::kinds::{ANY, Kinds};
use crate::support::constant;
use crate::units::{Context, Units};

/// A function that has been compiled this often takes all that it reads to be of any kind.
const MAX_PASSES: u32 = 24;

pub struct Compiled {
    pub functions: Vec<Function>,
    pub data: Data,
    /// The values of the support's externs that come from the program.
    pub externs: Vec<(&'static str, u32)>,
    pub description: Description,
    /// Whether it has parameters, and neither imports nor async functions.
    pub is_formula: bool,
}

#[derive(Clone, Default)]
pub struct Function {
    pub parameters: usize,
    pub results: Vec<Word>,
    /// The parameters come first.
    pub locals: Vec<Word>,
    pub ops: Vec<Op>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Version {
    unit: usize,
    function: FunctionId,
    /// With none, it is the code of a closure.
    parameters: Option<Vec<Kinds>>,
}

#[derive(Default)]
struct Progress {
    code: functions::Draft,
    passes: u32,
    is_due: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// Of a variable of a unit that several functions share.
    Shared(usize, VariableId),
    /// Of one that only this version has.
    Local(usize, VariableId),
    Result(usize),
}

/// What has a place among the module's variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Static {
    Variable(usize, VariableId),
    /// A value of the host, as a unit has it.
    Given(usize, usize),
    Module(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    /// Of a class, by its unit and its id.
    Identity(usize, u32),
    Access(usize, ExprId),
    Native(usize, Flavor),
}

struct Compiler<'a> {
    units: &'a Units,
    host: &'a Host,
    is_float: fn(&str) -> bool,
    data: Data,
    versions: IndexMap<Version, Progress, FxBuildHasher>,
    version_counts: FxHashMap<(usize, FunctionId), usize>,
    due: VecDeque<usize>,
    /// Each with the versions that have read it.
    facts: FxHashMap<Fact, (Kinds, IndexSet<usize, FxBuildHasher>)>,
    statics: IndexSet<Static, FxBuildHasher>,
    /// The unit, the start and the end of each.
    sites: IndexSet<[u32; 3], FxBuildHasher>,
    /// The addresses of the constants that all versions share.
    objects: FxHashMap<Shared, u32>,
    refusal: Option<Box<Diagnostic>>,
}

pub fn compile(units: &Units, context: &Context<'_>) -> Result<Compiled, Box<Diagnostic>> {
    let (entry, &Context { host, is_float, .. }) = (&units.all[0].module, context);
    let (data, versions, version_counts, due, facts, statics, sites, objects, refusal) =
        Default::default();
    let mut compiler = Compiler {
        units,
        host,
        is_float,
        data,
        versions,
        version_counts,
        due,
        facts,
        statics,
        sites,
        objects,
        refusal,
    };
    let variables = entry.top_variables.iter();
    let variables = variables
        .map(|(name, id)| {
            (name.to_string(), compiler.statics.insert_full(Static::Variable(0, *id)).0 as u32)
        })
        .collect();
    let program = compiler.entry(0, 0);
    while let Some(version) = compiler.due.pop_front() {
        compiler.compile(version);
    }
    if compiler.statics.len() > constant::MAX_VARIABLES as usize {
        let what =
            format!("a program with more than {} outermost variables", constant::MAX_VARIABLES);
        compiler.refuse(0, entry.functions[0].span, &what);
    }
    let Compiler { mut data, versions, statics, mut sites, refusal, .. } = compiler;
    let site_of = |(unit, span): (usize, Span)| [unit, span.start, span.end].map(|it| it as u32);
    let extension = units.extension.map(|it| sites.insert_full(site_of(it)).0 as u32 + 1);
    refusal.map_or(Ok(()), Err)?;
    let sources = units.all.iter().map(|it| &it.module.source);
    let description = Description {
        version: if extension.is_some() {
            crate::file::EXTENSION_VERSION
        } else {
            crate::file::VERSION
        },
        extension,
        decimal_input: entry.flavor.decimal_input,
        files: sources.map(|it| File { name: it.name.clone(), text: it.text.clone() }).collect(),
        sites: sites.into_iter().collect(),
        variables,
        parameters: host.parameters.keys().cloned().collect(),
        runs_main: entry.runs_main,
        has_tail_calls: entry.has_tail_calls,
        prints_value: entry.prints_value,
        sandbox: None,
    };
    let externs = vec![
        ("PROGRAM", program),
        ("CAN_FALL_BACK", context.can_fall_back.into()),
        (
            "EXTENSION_OUTLET",
            extension.map_or(0, |_| data.slot(Slot::Outlet("builtin.extension.apply".into()))),
        ),
        ("VARIABLE_COUNT", statics.len() as u32),
        ("FLOATS_ONLY", entry.flavor.floats_only.into()),
        ("KEEPS_KEY_ORDER", entry.style.keeps_key_order.into()),
        ("VOID_TEXT", data.string(&entry.style.void)),
        ("NULL_TEXT", data.string(&entry.style.null)),
        ("FALSE_TEXT", data.string(&entry.style.bools[0])),
        ("TRUE_TEXT", data.string(&entry.style.bools[1])),
    ];
    let piece_ops = if context.is_stressed { split::STRESSED_PIECE_OPS } else { split::PIECE_OPS };
    let mut functions = vec![Function::default(); versions.len()];
    for (index, progress) in versions.into_values().enumerate() {
        functions[index] = functions::finish(progress.code, piece_ops, &mut functions);
    }
    let has_tasks = units.all.len() > 1 || entry.functions.iter().any(|it| it.is_async);
    let is_formula = !has_tasks && !host.parameters.is_empty();
    Ok(Compiled { functions, data, externs, description, is_formula })
}

impl Compiler<'_> {
    /// The place in the table of a function's code for closures, which is compiled later.
    fn entry(&mut self, unit: usize, function: FunctionId) -> u32 {
        let (index, is_new) = self.add(Version { unit, function, parameters: None });
        self.due.extend(is_new.then_some(index));
        self.data.slot(Slot::Function(Callee::Own(index as u32)))
    }

    fn add(&mut self, version: Version) -> (usize, bool) {
        let entry = self.versions.entry(version);
        let (index, is_new) = (entry.index(), matches!(entry, indexmap::map::Entry::Vacant(_)));
        entry.or_default();
        (index, is_new)
    }

    fn compile(&mut self, version: usize) {
        (self.versions[version].is_due, self.versions[version].passes) =
            (false, self.versions[version].passes + 1);
        self.versions[version].code = with_stack(|| functions::compile(self, version));
    }

    fn read(&mut self, fact: Fact, reader: usize) -> Kinds {
        if self.versions[reader].passes > MAX_PASSES {
            self.widen(fact, ANY);
        }
        let (kinds, readers) = self.facts.entry(fact).or_default();
        readers.insert(reader);
        *kinds
    }

    fn widen(&mut self, fact: Fact, more: Kinds) {
        let (kinds, readers) = self.facts.entry(fact).or_default();
        if more.is_within(*kinds) {
            return;
        }
        *kinds = *kinds | more;
        for reader in std::mem::take(readers) {
            let was_due = std::mem::replace(&mut self.versions[reader].is_due, true);
            self.due.extend((!was_due).then_some(reader));
        }
    }

    fn refuse(&mut self, unit: usize, span: Span, what: &str) {
        self.refusal.get_or_insert_with(|| Box::new(self.units.all[unit].refusal(span, what)));
    }
}
