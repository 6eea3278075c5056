//! Lets locals whose lives do not overlap be one, since a task that waits must save them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::code::{Op, Word};

/// The `parameters` keep their numbers. No local may be read before it is written, and one that only
/// a loop uses must be written anew in each round.
pub fn share_locals(ops: &mut [Op], locals: &mut Vec<Word>, parameters: usize) {
    let mut lives: Vec<(usize, usize, usize)> = (lives(ops, locals.len()).into_iter().enumerate())
        .skip(parameters)
        .filter_map(|(local, life)| life.map(|(first, last)| (first, last, local)))
        .collect();
    lives.sort_unstable();
    let mut numbers: Vec<u32> = (0..locals.len() as u32).collect();
    let mut shared = locals[..parameters].to_vec();
    // For each word, the locals so far, by when they are free again.
    let mut taken: [BinaryHeap<Reverse<(usize, u32)>>; 3] = Default::default();
    for (first, last, local) in lives {
        let taken = &mut taken[locals[local] as usize];
        let free = taken.peek().is_some_and(|Reverse((end, _))| *end < first).then(|| taken.pop());
        numbers[local] = free.flatten().map_or(shared.len() as u32, |Reverse((_, it))| it);
        shared.extend((numbers[local] as usize == shared.len()).then_some(locals[local]));
        taken.push(Reverse((last, numbers[local])));
    }
    for op in ops {
        if let Op::Get(local) | Op::Set(local) = op {
            *local = numbers[*local as usize];
        }
    }
    *locals = shared;
}

/// The first and the last op at which each local matters.
fn lives(ops: &[Op], count: usize) -> Vec<Option<(usize, usize)>> {
    let (mut ends, mut open) = (vec![0; ops.len()], Vec::new());
    for (at, op) in ops.iter().enumerate() {
        match op {
            Op::Block(_) | Op::SiteBlock(_) | Op::Loop(_) | Op::If | Op::IfRarely => open.push(at),
            Op::BeforeCall => open.push(at),
            Op::End | Op::AfterCall => ends[open.pop().expect("blocks are balanced")] = at,
            _ => {}
        }
    }
    let (mut lives, mut loops) = (vec![None; count], Vec::new());
    // A task that goes on makes its call again, so the results must not take the arguments' place.
    let mut end_of_call = 0;
    for (at, &op) in ops.iter().enumerate() {
        match op {
            Op::BeforeCall => end_of_call = ends[at],
            Op::Loop(_) => loops.push(at),
            Op::End => _ = loops.pop_if(|start| ends[*start] == at),
            Op::Get(local) | Op::Set(local) => {
                let (first, last) = lives[local as usize].get_or_insert((at, at));
                // It lasts through each loop that it has entered from outside.
                let entered = loops.get(loops.partition_point(|start| start < first));
                *last = entered.map_or(at, |&start| ends[start]).max(*last).max(end_of_call);
            }
            _ => {}
        }
    }
    lives
}
