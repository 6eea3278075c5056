//! Lets a function be left at a call that suspends its task, and be entered there again.
//!
//! On the way out it saves its locals and the number of the call. On the way in it restores them, and
//! in each block jumps over what comes before that call. A branch goes as before, since its test is
//! kept in a local.

use rustc_hash::FxHashSet;

use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, Width, Word};
use crate::data::Slot;
use crate::emit::Function;
use crate::support::{constant, function, global};

/// One block, or one arm of a branch, while it is rewritten.
#[derive(Default)]
struct Level {
    /// What has opened it.
    opener: Vec<Op>,
    ops: Vec<Op>,
    /// Each place to go on from: the first call at or in it, and the block that ends before it.
    places: Vec<(i32, Label)>,
    /// For the second arm of a branch, the first call in the first.
    earlier: Option<i32>,
}

pub fn rewrite(function: &mut Function, suspending: &FxHashSet<Slot>) {
    let suspends = |op: &Op| {
        matches!(op, Op::CallClosure)
            || matches!(*op, Op::Call(it) if suspending.contains(&Slot::Function(it)))
    };
    if !function.ops.iter().any(suspends) {
        return;
    }
    // The number of the call to go on from, or 0. The tests of branches follow it, one for each depth.
    let (number, mut depths) = (function.locals.len() as u32, 0);
    let (out, mut calls, mut is_in_call) = (Label::MAX, 0, false);
    let (mut levels, mut labels) = (vec![Level::default()], (0..out).rev());
    for (at, &op) in function.ops.iter().enumerate() {
        let depth = levels.len() as u32;
        let level = levels.last_mut().expect("the function's own is never closed");
        match op {
            Op::BeforeCall
                if function.ops[at..]
                    .iter()
                    .take_while(|&&it| it != Op::AfterCall)
                    .any(suspends) =>
            {
                (calls, is_in_call) = (calls + 1, true);
                level.place(calls, &mut labels);
                level.ops.extend([Op::I32(0), Op::Set(number)]);
            }
            Op::AfterCall if std::mem::take(&mut is_in_call) => {
                level.ops.extend([
                    Op::GetGlobal(global::MODE),
                    Op::IfRarely,
                    Op::I32(calls),
                    Op::Set(number),
                    Op::Br(out),
                    Op::End,
                ]);
            }
            Op::Block(_) | Op::SiteBlock(_) | Op::Loop(_) | Op::If | Op::IfRarely => {
                levels.push(Level { opener: vec![op], ..Level::default() })
            }
            Op::Else => {
                let earlier = level.first_call();
                *level = Level {
                    opener: [std::mem::take(level).finish(number), vec![op]].concat(),
                    earlier,
                    ..Level::default()
                };
            }
            Op::End => {
                let inner = levels.pop().expect("it was looked at");
                let outer = levels.last_mut().expect("the function's own is never closed");
                if let Some(first) = inner.first_call() {
                    let test =
                        matches!(inner.opener[0], Op::If | Op::IfRarely).then_some(number + depth);
                    depths = depths.max(test.map_or(0, |_| depth));
                    outer.ops.extend(test.map(Op::Set));
                    outer.place(first, &mut labels);
                    outer.ops.extend(test.map(Op::Get));
                }
                outer.ops.extend(inner.finish(number).into_iter().chain([op]));
            }
            _ => level.ops.push(op),
        }
    }
    function.locals.extend(std::iter::repeat_n(Word::I32, depths as usize + 2));
    let address = function.locals.len() as u32 - 1;
    let places = || {
        (0..address)
            .zip(&function.locals)
            .map(|(local, &word)| (local, Width::from(word), 8 * local))
    };
    let reserve =
        |helper| [Op::I32(8 * address as i32), Op::Call(Callee::Support(helper)), Op::Set(address)];
    let mut ops = vec![
        Op::GetGlobal(global::MODE),
        Op::I32(constant::REWINDING as i32),
        I32Eq.into(),
        Op::IfRarely,
    ];
    ops.extend(reserve(function::RESTORE_LOCALS));
    ops.extend(places().flat_map(|(local, width, offset)| {
        [Op::Get(address), Op::Load(width, offset), Op::Set(local)]
    }));
    ops.extend([Op::End, Op::Block(out)]);
    ops.extend(levels.into_iter().flat_map(|level| level.finish(number)));
    ops.extend([Return.into(), Op::End].into_iter().chain(reserve(function::SAVE_LOCALS)));
    ops.extend(places().flat_map(|(local, width, offset)| {
        [Op::Get(address), Op::Get(local), Op::Store(width, offset)]
    }));
    ops.extend(function.results.iter().map(|&word| word.zero()));
    function.ops = ops;
}

impl Level {
    fn first_call(&self) -> Option<i32> {
        self.earlier.or(self.places.first().map(|it| it.0))
    }

    fn place(&mut self, call: i32, labels: &mut impl Iterator<Item = Label>) {
        self.places.extend(labels.next().map(|label| (call, label)));
        self.ops.push(Op::End);
    }

    fn finish(self, number: u32) -> Vec<Op> {
        let mut all = self.opener;
        all.extend(self.places.iter().rev().map(|&(_, label)| Op::Block(label)));
        if !self.places.is_empty() {
            all.extend([Op::Get(number), Op::IfRarely]);
            all.extend(self.places.iter().rev().flat_map(|&(call, label)| {
                [Op::Get(number), Op::I32(call), I32GeS.into(), Op::BrIf(label)]
            }));
            all.push(Op::End);
        }
        all.extend(self.ops);
        all
    }
}
