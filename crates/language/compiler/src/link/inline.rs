//! Puts the code of the support's `inline` functions in the place of their calls.

use crate::code::Plain::Return;
use crate::code::{Callee, Label, Op, Word};
use crate::emit::Function;
use crate::support::FUNCTIONS;

/// Above the labels of any function, and below those that `suspend` adds.
const FIRST_LABEL: Label = 1 << 30;
const MAX_SHORT_OPS: usize = 2_500;

struct Inliner<'a> {
    out: Vec<Op>,
    locals: &'a mut Vec<Word>,
    /// Locals that an earlier call is done with.
    spare: Vec<u32>,
    next_label: Label,
}

pub fn expand(function: &mut Function) {
    let (out, locals) = (Vec::with_capacity(function.ops.len()), &mut function.locals);
    let mut inliner = Inliner { out, locals, spare: Vec::new(), next_label: FIRST_LABEL };
    // For each open block, whether it is in a loop. Much code outside loops is not worth more compiling.
    let mut are_hot = vec![function.ops.len() <= MAX_SHORT_OPS];
    for &op in &function.ops {
        let is_hot = are_hot[are_hot.len() - 1];
        match op {
            Op::Loop(_) => are_hot.push(true),
            Op::Block(_) | Op::SiteBlock(_) | Op::If | Op::IfRarely => are_hot.push(is_hot),
            Op::End => _ = are_hot.pop(),
            _ => {}
        }
        if is_hot { inliner.add(op) } else { inliner.out.push(op) }
    }
    function.ops = inliner.out;
}

impl Inliner<'_> {
    fn add(&mut self, op: Op) {
        match op {
            Op::Call(Callee::Support(index)) if FUNCTIONS[index as usize].role == "inline" => {
                self.body(index as usize)
            }
            _ => self.out.push(op),
        }
    }

    fn take(&mut self, words: &[Word]) -> Vec<u32> {
        let take =
            |&word: &Word| match self.spare.iter().position(|&it| self.locals[it as usize] == word)
            {
                Some(at) => self.spare.swap_remove(at),
                None => {
                    self.locals.push(word);
                    self.locals.len() as u32 - 1
                }
            };
        words.iter().map(take).collect()
    }

    fn body(&mut self, index: usize) {
        let callee = &FUNCTIONS[index];
        debug_assert!(!callee.collects, "{} reaches a safe point", callee.name);
        let (locals, results) = (self.take(callee.locals), self.take(callee.result.words()));
        // A function has fewer labels than instructions.
        let end = self.next_label;
        self.next_label += callee.ops.len() as Label + 2;
        let moved = |label: Label| end + 1 + label;
        let keep_results = || results.iter().rev().map(|&it| Op::Set(it));
        let parameters = callee.parameters.iter().map(|it| it.words().len()).sum();
        self.out.extend(locals[..parameters].iter().rev().map(|&it| Op::Set(it)));
        self.out.push(Op::Block(end));
        for &op in callee.ops {
            match op {
                Op::Plain(Return) => self.out.extend(keep_results().chain([Op::Br(end)])),
                Op::Get(local) => self.out.push(Op::Get(locals[local as usize])),
                Op::Set(local) => self.out.push(Op::Set(locals[local as usize])),
                _ => self.add(op.relabeled(moved)),
            }
        }
        self.out
            .extend(keep_results().chain([Op::End]).chain(results.iter().map(|&it| Op::Get(it))));
        self.spare.extend(locals.into_iter().chain(results));
    }
}

impl Op {
    fn relabeled(self, change: impl Fn(Label) -> Label) -> Self {
        match self {
            Self::Block(label) => Self::Block(change(label)),
            Self::Loop(label) => Self::Loop(change(label)),
            Self::Br(label) => Self::Br(change(label)),
            Self::BrIf(label) => Self::BrIf(change(label)),
            Self::BrIfRarely(label) => Self::BrIfRarely(change(label)),
            other => other,
        }
    }
}
