//! The Plan: a grammar as procedures over a few operations, which every engine runs or translates.
//!
//! Operations live in one arena, and equal ones share an id. So the optimizer finds a shared
//! prefix by comparing two numbers, and the [`Facts`] of each operation are worked out once.
//!
//! This crate is internal to `langyard` and may change in any release.

mod build;
mod facts;
mod graph;
mod lexicon;
mod op;
mod packed;
mod print;
mod productions;
mod sets;
mod vocabulary;

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use facts::{Effects, Facts};
pub use graph::{components, fixpoint};
pub use lexicon::{Indentation, LexerRule, Lexicon, ModeChange, Step};
pub use op::{Arm, Call, Layout, Limit, Op, Stack, Tag};
pub use packed::{pack, unpack};
pub use productions::{
    END_TERMINAL, Leaves, NodeRule, Nonterminal, Production, Productions, Symbol, Terminal, Test,
    TokenRule, Weight, When,
};
pub use sets::{ByteSet, Class, END_BYTE, KeywordFilter, Wide};
pub use vocabulary::{RuleInfo, TokenInfo, TokenRole, Vocabulary};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(OpId, ProcId, ClassId, RuleId, TokenId);

#[derive(Clone, Debug)]
pub struct Plan {
    ops: IndexSet<Op, FxBuildHasher>,
    facts: Vec<Facts>,
    classes: IndexSet<Class, FxBuildHasher>,
    pub procs: Vec<Proc>,
    /// Matches the input, and leaves exactly one node.
    pub entry: ProcId,
    /// The rules that loops call. The careful run tries them the fast way, so the optimizer keeps
    /// them even where it has inlined them.
    pub list_elements: Vec<ProcId>,
    /// What [`Op::Skip`] runs. It never fails.
    pub skip: Option<ProcId>,
    /// Lets [`Op::Word`] pass most names without trying the keywords.
    pub keyword_filter: Option<KeywordFilter>,
    /// Whether a node below the root may have no tokens, and so needs its span mended.
    pub has_empty_nodes: bool,
    /// The number of slots for [`Op::Capture`].
    pub captures: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Proc {
    pub body: OpId,
    /// The rule that it came from, unless it is a helper.
    pub rule: Option<RuleId>,
    /// Whether a match always leaves exactly one node, with no field.
    pub gives_node: bool,
    /// The facts of its body, as of the last [`Plan::analyze`].
    pub facts: Facts,
}

impl Default for Plan {
    fn default() -> Self {
        let mut plan = Self {
            ops: IndexSet::default(),
            facts: Vec::new(),

            classes: IndexSet::default(),
            list_elements: Vec::new(),
            procs: Vec::new(),
            entry: ProcId(0),
            skip: None,
            keyword_filter: None,
            has_empty_nodes: false,
            captures: 0,
        };
        plan.add(Op::Empty);
        plan.add(Op::Fail);
        plan
    }
}

impl Index<OpId> for Plan {
    type Output = Op;

    #[inline]
    fn index(&self, op: OpId) -> &Op {
        &self.ops[op.index()]
    }
}

impl Plan {
    pub const EMPTY: OpId = OpId(0);
    pub const FAIL: OpId = OpId(1);

    #[inline]
    pub fn facts(&self, op: OpId) -> &Facts {
        &self.facts[op.index()]
    }

    #[inline]
    pub fn proc(&self, proc: ProcId) -> &Proc {
        &self.procs[proc.index()]
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.index()]
    }

    /// How many slots for captures the frame of `proc` needs.
    #[inline]
    pub fn captures_in(&self, proc: ProcId) -> u32 {
        let effects = self.facts(self.proc(proc).body).effects;
        if effects.has(Effects::CAPTURES) { self.captures.into() } else { 0 }
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter()
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub fn add(&mut self, op: Op) -> OpId {
        let (index, is_new) = self.ops.insert_full(op);
        if is_new {
            self.facts.push(Facts::of(self, &self.ops[index]));
        }
        OpId(index as u32)
    }

    pub fn add_class(&mut self, class: &Class) -> ClassId {
        ClassId(self.classes.insert_full(class.clone()).0 as u32)
    }

    pub fn add_proc(&mut self, proc: Proc) -> ProcId {
        self.procs.push(proc);
        ProcId(self.procs.len() as u32 - 1)
    }

    /// Calls `visit` on `op` and on every operation inside it, children first.
    pub fn visit(&self, op: OpId, visit: &mut impl FnMut(OpId)) {
        self[op].for_each_child(|child| self.visit(child, visit));
        visit(op);
    }

    /// The procedures that `proc` runs, once for each place that does.
    pub fn callees(&self, proc: ProcId) -> Vec<usize> {
        let mut callees = Vec::new();
        self.visit(self.proc(proc).body, &mut |op| match self[op] {
            Op::Call(call) => callees.push(call.proc.index()),
            Op::Skip => callees.extend(self.skip.map(ProcId::index)),
            _ => {}
        });
        callees
    }

    /// [`Self::callees`] of every procedure.
    pub fn call_graph(&self) -> Vec<Vec<usize>> {
        (0..self.procs.len() as u32).map(|proc| self.callees(ProcId(proc))).collect()
    }

    /// The entry, `roots`, and every procedure that they may run.
    pub fn reachable(&self, roots: &[ProcId]) -> Vec<ProcId> {
        let mut seen = vec![false; self.procs.len()];
        let mut found = [&[self.entry], roots].concat();
        found.retain(|proc| !std::mem::replace(&mut seen[proc.index()], true));
        let mut next = 0;
        while let Some(&proc) = found.get(next) {
            for callee in self.callees(proc) {
                if !std::mem::replace(&mut seen[callee], true) {
                    found.push(ProcId(callee as u32));
                }
            }
            next += 1;
        }
        found
    }

    /// Works out the facts of all procedures and operations, once the bodies are in place.
    pub fn analyze(&mut self) {
        self.procs.iter_mut().for_each(|proc| proc.facts = Facts::default());
        let mut is_used = vec![false; self.ops.len()];
        let ops_of: Vec<Vec<OpId>> = (self.procs.iter())
            .map(|proc| {
                let mut ops = Vec::new();
                self.visit(proc.body, &mut |op| ops.push(op));
                ops.sort_unstable();
                ops.dedup();
                ops.iter().for_each(|op| is_used[op.index()] = true);
                ops
            })
            .collect();
        fixpoint(&self.call_graph(), |proc| {
            ops_of[proc].iter().for_each(|op| self.refresh(op.index()));
            let facts = self.facts[self.procs[proc].body.index()];
            std::mem::replace(&mut self.procs[proc].facts, facts) != facts
        });
        // An unused operation may be asked for again later.
        (0..self.ops.len()).filter(|&op| !is_used[op]).for_each(|op| self.refresh(op));
    }

    fn refresh(&mut self, op: usize) {
        self.facts[op] = Facts::of(self, &self.ops[op]);
    }

    /// The bytes that [`Op::Skip`] can pass one by one before it needs its procedure.
    pub fn blanks(&self) -> ByteSet {
        let Some(skip) = self.skip else { return ByteSet::NONE };
        match self[self.items(&self.proc(skip).body)[0]] {
            Op::Scan(class) => self.class(class).ascii,
            _ => ByteSet::NONE,
        }
    }

    /// The bytes at which [`Op::Skip`] has work to do.
    pub fn skip_starts(&self) -> ByteSet {
        self.skip.map_or(ByteSet::NONE, |skip| self.proc(skip).facts.moves)
    }

    /// The parts of a sequence, or else the operation itself.
    #[inline]
    pub fn items<'a>(&'a self, op: &'a OpId) -> &'a [OpId] {
        match &self[*op] {
            Op::Seq(items) => items,
            _ => std::slice::from_ref(op),
        }
    }
}
