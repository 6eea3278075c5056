//! The fast run: bytecode that keeps no record of errors, and gives up when backtracking has
//! cost more than its budget.

mod actions;
mod compile;
mod instr;
mod parts;
mod run;
mod shapes;
mod steps;

use langyard_plan::{KeywordFilter, ProcId};
use langyard_syntax::flat::RawNode;

use crate::layout::{Indents, LayoutState};
use instr::{Slot, Target};
use steps::Step;

/// A plan, compiled.
#[derive(Debug)]
pub struct Program {
    steps: Vec<Step>,
    /// Where each procedure starts, if the optimizer left it a procedure.
    starts: Vec<Option<Target>>,
    keyword_filter: Option<KeywordFilter>,
    skipping: [Skipping; 256],
    skip_start: Target,
    /// Where the outermost procedure returns to, after a match and after a failure.
    halts: [Target; 2],
    largest_frame: Slot,
}

/// What `Skip` does at a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Skipping {
    Stop,
    Pass,
    Call,
}

/// The registers with which a run starts, and which it leaves behind.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub pos: usize,
    pub end: usize,
    pub layout: LayoutState,
    pub limit: u32,
    /// The farthest `end`, which says how far a run that failed came.
    pub reach: usize,
    /// The bytes that backtracking may still give back.
    pub budget: i64,
    /// How many more calls may be open at once.
    pub calls_left: u32,
}

/// What a run writes to. It can be kept for the next run.
#[derive(Debug, Default)]
pub struct Memory {
    pub nodes: Vec<RawNode>,
    pub indents: Indents,
    pub stack: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Matched,
    Failed,
    FailedCommit,
    GaveUp,
}

impl Program {
    pub fn has_proc(&self, proc: ProcId) -> bool {
        self.starts.get(proc.index()).is_some_and(Option::is_some)
    }
}
