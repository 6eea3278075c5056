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
mod variables;

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use langyard_analysis::resolve::{FunctionId, TOP_SCOPE, VariableId};
use langyard_ast::{NodeId, Setting, with_stack};
use langyard_runtime::Host;
use langyard_syntax::Diagnostic;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::code::{Callee, Op, Word};
use crate::data::{Data, Slot};
use crate::file::{Description, File};
use crate::kinds::{ANY, Kinds};
use crate::support::constant;
use crate::units::{Units, refusal};

/// A function that has been compiled this often takes all that it reads to be of any kind.
const MOST_PASSES: u32 = 24;

pub struct Compiled {
    pub functions: Vec<Function>,
    pub data: Data,
    /// The entry's place in the table.
    pub program: u32,
    pub variable_count: u32,
    pub floats_only: bool,
    pub description: Description,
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
    code: Function,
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
    BuiltIn(&'static str),
}

struct Compiler<'a> {
    units: &'a Units,
    host: &'a Host,
    floats_only: bool,
    data: Data,
    versions: IndexMap<Version, Progress, FxBuildHasher>,
    version_counts: FxHashMap<(usize, FunctionId), usize>,
    due: VecDeque<usize>,
    /// Each with the versions that have read it.
    facts: FxHashMap<Fact, (Kinds, IndexSet<usize, FxBuildHasher>)>,
    statics: IndexSet<Static, FxBuildHasher>,
    /// The unit, the start and the end of each.
    sites: IndexSet<[u32; 3], FxBuildHasher>,
    /// The constants that all versions share for a node, by what they are for.
    objects: FxHashMap<(usize, NodeId, &'static str), u32>,
    natives: FxHashMap<String, u32>,
    refusal: Option<Box<Diagnostic>>,
}

pub fn compile(units: &Units, host: &Host) -> Result<Compiled, Box<Diagnostic>> {
    let (entry, resolution) = (&units.all[0].ast, &units.all[0].resolution);
    let (data, versions, version_counts, due, facts, statics, sites, objects, natives, refusal) =
        Default::default();
    let floats_only = entry.has(Setting::FloatsOnly);
    let mut compiler = Compiler {
        units,
        host,
        floats_only,
        data,
        versions,
        version_counts,
        due,
        facts,
        statics,
        sites,
        objects,
        natives,
        refusal,
    };
    let named = resolution.scopes[TOP_SCOPE]
        .variables
        .iter()
        .filter_map(|&id| Some((entry.text(resolution.variables[id].name?), id)));
    let variables = named
        .map(|(name, id)| {
            (name.to_owned(), compiler.statics.insert_full(Static::Variable(0, id)).0 as u32)
        })
        .collect();
    let program = compiler.entry(0, 0);
    while let Some(version) = compiler.due.pop_front() {
        compiler.compile(version);
    }
    if compiler.statics.len() > constant::MOST_VARIABLES as usize {
        compiler.refuse(
            0,
            entry.root(),
            format!("a program with more than {} outermost variables", constant::MOST_VARIABLES),
        );
    }
    let file = |unit: &crate::units::Unit| File {
        name: unit.ast.source().name.clone(),
        text: unit.ast.source().text.clone(),
    };
    let description = Description {
        version: crate::file::VERSION,
        files: units.all.iter().map(file).collect(),
        sites: compiler.sites.into_iter().collect(),
        variables,
        parameters: host.parameters.keys().cloned().collect(),
        runs_main: functions::main_of(&units.all[0]).is_some(),
        prints_value: entry.has(Setting::PrintsValue),
        sandbox: None,
    };
    compiler.refusal.map_or(Ok(()), Err)?;
    let (functions, variable_count) = (
        compiler.versions.into_values().map(|it| it.code).collect(),
        compiler.statics.len() as u32,
    );
    Ok(Compiled {
        functions,
        data: compiler.data,
        program,
        variable_count,
        floats_only,
        description,
    })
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
        if self.versions[reader].passes > MOST_PASSES {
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

    fn refuse(&mut self, unit: usize, node: NodeId, what: String) {
        self.refusal
            .get_or_insert_with(|| Box::new(refusal(&self.units.all[unit].ast, node, &what)));
    }
}
