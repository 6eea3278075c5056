//! The function that is being compiled: its locals, its roots, and its calls of the support library.

use langyard_core::{ExprId, FunctionId, Module, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::operand::Operand;
use super::{Compiler, Shared};
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, TAG_OFFSET, Width, Word};
use crate::kinds::{ANY, BOOL, FLOAT, HIDDEN, INT, Kinds, NEVER, STRING, VOID};
use crate::support::{FUNCTIONS, Passed, global};
use crate::units::Unit;

/// The local that has the context: see `support/failures.low`.
pub const CONTEXT: u32 = 0;

pub struct Body<'a, 'b> {
    pub compiler: &'b mut Compiler<'a>,
    pub version: usize,
    pub unit_index: usize,
    pub unit: &'a Unit,
    pub module: &'a Module,
    pub function: FunctionId,
    pub closure: Operand,
    pub ops: Vec<Op>,
    /// The places in them between nodes, where nothing is on the operand stack.
    pub boundaries: Vec<usize>,
    pub locals: Vec<Word>,
    /// The locals of each variable, or of its cell, and its root.
    pub variables: FxHashMap<VariableId, (Operand, u32)>,
    /// The values of the temporaries of the core.
    pub bound: FxHashMap<VariableId, Operand>,
    pub root_count: u32,
    /// Where a failure goes, with its site.
    pub handler: Label,
    /// The label that each block of the core has here.
    pub blocks: FxHashMap<langyard_core::Label, Label>,
    /// Those in use, which are given back in order, and those that are free.
    temporaries: (Vec<Temporary>, Vec<Temporary>),
    last_label: Label,
    used_labels: FxHashSet<Label>,
}

#[derive(Clone, Copy)]
enum Temporary {
    Local(u32),
    Root(u32),
}

/// Where the paths of a choice put their values.
pub struct Merge {
    pub end: Label,
    place: Option<Operand>,
    kinds: Kinds,
}

impl<'a, 'b> Body<'a, 'b> {
    pub fn new(
        compiler: &'b mut Compiler<'a>,
        version: usize,
        unit_index: usize,
        function: FunctionId,
    ) -> Self {
        let unit = &compiler.units.all[unit_index];
        let (ops, variables, bound, blocks, temporaries, used_labels) = Default::default();
        Self {
            compiler,
            version,
            unit_index,
            unit,
            module: &unit.module,
            function,
            closure: Operand::NEVER,
            ops,
            boundaries: Vec::new(),
            locals: vec![Word::I64],
            variables,
            root_count: 0,
            handler: 0,
            bound,
            blocks,
            temporaries,
            last_label: 0,
            used_labels,
        }
    }

    pub fn emit(&mut self, ops: impl IntoIterator<Item = Op>) {
        self.ops.extend(ops);
    }

    pub fn label(&mut self) -> Label {
        self.last_label += 1;
        self.last_label
    }

    pub fn block(&mut self) -> Label {
        let label = self.label();
        self.emit([Op::Block(label)]);
        label
    }

    pub fn end(&mut self) {
        self.emit([Op::End]);
    }

    pub fn local(&mut self, word: Word) -> u32 {
        self.locals.push(word);
        self.locals.len() as u32 - 1
    }

    pub fn lasting(&mut self, kinds: Kinds) -> Operand {
        Operand::in_locals(
            kinds,
            &kinds.words().iter().map(|&word| self.local(word)).collect::<Vec<_>>(),
        )
    }

    pub fn scratch(&mut self, word: Word) -> u32 {
        let is_fit = |it: &Temporary| matches!(*it, Temporary::Local(local) if self.locals[local as usize] == word);
        let free = self
            .temporaries
            .1
            .iter()
            .rposition(is_fit)
            .map(|at| self.temporaries.1.swap_remove(at));
        let local = if let Some(Temporary::Local(local)) = free { local } else { self.local(word) };
        self.temporaries.0.push(Temporary::Local(local));
        local
    }

    pub fn temporary(&mut self, kinds: Kinds) -> Operand {
        Operand::in_locals(
            kinds,
            &kinds.words().iter().map(|&word| self.scratch(word)).collect::<Vec<_>>(),
        )
    }

    pub fn temporary_root(&mut self) -> u32 {
        let free = self.temporaries.1.iter().rposition(|it| matches!(it, Temporary::Root(_)));
        let free = free.map(|at| self.temporaries.1.swap_remove(at));
        let root = if let Some(Temporary::Root(root)) = free { root } else { self.lasting_root() };
        self.temporaries.0.push(Temporary::Root(root));
        root
    }

    pub fn lasting_root(&mut self) -> u32 {
        self.root_count += 1;
        self.root_count - 1
    }

    /// The temporaries that `compile` takes are free again afterward.
    pub fn briefly<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.temporaries.0.len();
        let result = compile(self);
        self.temporaries.1.extend(self.temporaries.0.drain(mark..));
        result
    }

    /// Takes the words that `ops` leave on the stack.
    pub fn computed(&mut self, kinds: Kinds, ops: impl IntoIterator<Item = Op>) -> Operand {
        let result = self.temporary(kinds);
        self.emit(ops.into_iter().chain(result.locals().into_iter().rev().map(Op::Set)));
        result
    }

    pub fn set(&mut self, place: Operand, value: Operand) {
        self.emit(
            value
                .words(place.kinds)
                .into_iter()
                .chain(place.locals().into_iter().rev().map(Op::Set)),
        );
    }

    pub fn copy(&mut self, value: Operand) -> Operand {
        self.computed(value.kinds, value.words(value.kinds))
    }

    pub fn store_root(&mut self, root: u32, value: Operand) {
        if value.kinds.has_objects() {
            self.emit(
                [
                    &[Op::Get(CONTEXT), I32WrapI64.into()],
                    &value.address()[..],
                    &[Op::Store(Width::I32, 4 * root)],
                ]
                .concat(),
            );
        }
    }

    pub fn root(&mut self, value: Operand) -> Operand {
        if !value.is_rooted && value.kinds.has_objects() {
            let root = self.temporary_root();
            self.store_root(root, value);
        }
        Operand { is_rooted: true, ..value }
    }

    /// The same value, whatever the `later` nodes store or collect.
    pub fn hold(&mut self, value: Operand, later: &[ExprId]) -> Operand {
        // Looking at all of a long list for each of its items would be quadratic.
        let any =
            |test: &dyn Fn(ExprId) -> bool| later.len() >= 8 || later.iter().any(|&it| test(it));
        let (may_change, may_collect) =
            (any(&|it| self.module[it].assigns), any(&|it| !self.unit.is_calm(it)));
        let value = if value.is_variable && may_change { self.copy(value) } else { value };
        if may_collect { self.root(value) } else { value }
    }

    pub fn load(&mut self, kinds: Kinds, address: &[Op], offset: u32) -> Operand {
        let load = |&word: &Word| {
            let load = match word {
                Word::I32 => Op::Load(Width::I32, offset + TAG_OFFSET),
                Word::I64 => Op::Load(Width::I64, offset),
                Word::F64 => Op::Load(Width::F64, offset),
            };
            [address, &[load]].concat()
        };
        self.computed(kinds, kinds.words().iter().flat_map(load).collect::<Vec<_>>())
    }

    pub fn store(&mut self, address: &[Op], offset: u32, value: Operand) {
        self.emit(
            [
                address,
                &[value.tag(), Op::Store(Width::I32, offset + TAG_OFFSET)],
                address,
                &value.bits(),
                &[Op::Store(Width::I64, offset)],
            ]
            .concat(),
        );
    }

    pub fn string(&mut self, text: &str) -> Operand {
        Operand::constant(STRING, self.compiler.data.string(text).into())
    }

    /// The address of a constant that all versions of the function share.
    pub fn shared(&mut self, key: Shared, make: impl FnOnce(&mut Self) -> u32) -> u32 {
        let address = self.compiler.objects.get(&key).copied().unwrap_or_else(|| make(self));
        *self.compiler.objects.entry(key).or_insert(address)
    }

    /// The number of a node's place, from 1, or 0 if it has none.
    pub fn site(&mut self, id: ExprId) -> u32 {
        let place = self.module[id]
            .span
            .map(|span| [self.unit_index, span.start, span.end].map(|it| it as u32));
        place.map_or(0, |it| self.compiler.sites.insert_full(it).0 as u32 + 1)
    }

    pub fn refuse(&mut self, id: ExprId, what: &str) -> Operand {
        let span = self.module[id].span.unwrap_or(self.module.functions[self.function].span);
        self.compiler.refuse(self.unit_index, span, what);
        Operand::NEVER
    }

    pub fn check_failure(&mut self, site: u32) {
        self.emit([
            Op::I32(site as i32),
            Op::GetGlobal(global::FAILED),
            Op::BrIfRarely(self.handler),
            Drop.into(),
        ]);
    }

    /// Calls a function of the support library. What it gives as an object is `HIDDEN`.
    pub fn support(&mut self, index: u32, arguments: &[Operand], site: u32) -> Operand {
        let called = &FUNCTIONS[index as usize];
        debug_assert_eq!(called.parameters.len(), arguments.len(), "{}", called.name);
        self.emit([Op::BeforeCall].into_iter().chain(called.collects.then_some(Op::Get(CONTEXT))));
        for (passed, argument) in called.parameters.iter().zip(arguments) {
            self.emit(match passed {
                Passed::Value => argument.words(ANY),
                Passed::I64 => argument.bits(),
                Passed::F64 => argument.float(),
                _ => argument.address(),
            });
        }
        let (kinds, widening) = match called.result {
            Passed::Void => (VOID, None),
            Passed::Value => (ANY, None),
            Passed::I64 => (INT, None),
            Passed::F64 => (FLOAT, None),
            Passed::Bool => (BOOL, Some(Op::Plain(I64ExtendI32U))),
            Passed::I32 | Passed::Object => (HIDDEN, Some(Op::Plain(I64ExtendI32U))),
        };
        let result =
            self.computed(kinds, [Op::Call(Callee::Support(index))].into_iter().chain(widening));
        self.emit([Op::AfterCall]);
        if called.fails {
            self.check_failure(site);
        }
        result
    }

    /// The same for a function that always fails.
    pub fn fail(&mut self, index: u32, arguments: &[Operand], site: u32) -> Operand {
        self.support(index, arguments, site);
        self.emit([Unreachable.into()]);
        Operand::NEVER
    }

    /// Counts a step, and is a safe point when the fuel has run out.
    pub fn tick(&mut self, poll: impl FnOnce(&mut Self)) {
        let fuel = Op::GetGlobal(global::FUEL);
        self.briefly(|this| {
            let left = this.scratch(Word::I64);
            this.emit([
                fuel,
                Op::I64(1),
                I64Sub.into(),
                Op::Set(left),
                Op::Get(left),
                Op::SetGlobal(global::FUEL),
            ]);
            this.emit([Op::Get(left), Op::I64(0), I64LtS.into(), Op::IfRarely]);
        });
        poll(self);
        self.end();
    }

    /// Opens a block for paths whose values are within `kinds`. With `NEVER`, they are dropped.
    pub fn merge(&mut self, kinds: Kinds) -> Merge {
        Merge {
            place: (kinds != NEVER).then(|| self.temporary(kinds)),
            end: self.block(),
            kinds: NEVER,
        }
    }

    pub fn arrive(&mut self, merge: &mut Merge, value: Operand) {
        merge.kinds = merge.kinds
            | merge.place.map_or(VOID.when(value.kinds != NEVER), |it| it.kinds.and(value.kinds));
        merge.place.into_iter().for_each(|place| self.set(place, value));
        self.emit([Op::Br(merge.end)]);
    }

    pub fn merged(&mut self, merge: Merge) -> Operand {
        self.end();
        merge.place.map_or(Operand::constant(merge.kinds, 0), |place| place.of(merge.kinds))
    }

    /// A path that may give up by [`Self::unless`]. Returns whether it can, so that another must follow.
    pub fn path(
        &mut self,
        merge: &mut Merge,
        compile: impl FnOnce(&mut Self, Label) -> Operand,
    ) -> bool {
        let next = self.block();
        self.briefly(|this| {
            let value = compile(this, next);
            this.arrive(merge, value);
        });
        self.end();
        self.used_labels.contains(&next)
    }

    /// Goes to `label` unless the test holds, as it mostly does.
    pub fn unless(&mut self, test: Vec<Op>, label: Label) {
        if test != [Op::I32(1)] {
            self.used_labels.insert(label);
            self.emit(test.into_iter().chain([I32Eqz.into(), Op::BrIfRarely(label)]));
        }
    }

    /// A fast path if it `applies` at all, and a slow one if that may give up.
    pub fn attempt(
        &mut self,
        (kinds, applies): (Kinds, bool),
        fast: impl FnOnce(&mut Self, Label) -> Operand,
        slow: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let mut merge = self.merge(kinds);
        if !applies || self.path(&mut merge, fast) {
            self.path(&mut merge, |this, _| slow(this));
        }
        self.merged(merge)
    }
}

/// The `i32` at an offset in an object.
pub fn field(object: Operand, offset: u32) -> Vec<Op> {
    [object.address(), vec![Op::Load(Width::I32, offset)]].concat()
}
