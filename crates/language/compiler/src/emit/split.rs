//! Splits a long function into pieces, since engines take more than linear time over one, and refuse
//! a very long one.
//!
//! A piece is a run of whole nodes in one block. It shares the frame of its function on the shadow
//! stack, where each local that several parts use has a slot. It gives the number of the outer block
//! that it has left by, or 0, and the site if that was for a failure.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Function;
use super::body::CONTEXT;
use crate::code::Plain::*;
use crate::code::{Callee, Label, Op, Width, Word};

pub const PIECE_OPS: usize = 3_000;
pub const STRESSED_PIECE_OPS: usize = 150;
/// A function that would give no more pieces stays whole.
pub const MIN_PIECES: usize = 3;
/// No node has these labels.
const RETURNED: Label = 1 << 29;
const LEFT: Label = RETURNED + 1;

struct Splitter {
    pieces: Vec<Vec<Op>>,
    piece_ops: usize,
    first_index: usize,
    site_labels: FxHashSet<Label>,
    /// The locals for the results of a piece.
    exit: u32,
    site: u32,
}

/// `boundaries` are the places between nodes, in order, and `others` the program's functions, which get
/// the pieces. Returns where the slots end, which begin at `offset` in the frame, and how many locals
/// the pieces that are open at one time may have.
pub fn split(
    function: &mut Function,
    boundaries: &[usize],
    (offset, piece_ops): (u32, usize),
    others: &mut Vec<Function>,
) -> (u32, usize) {
    let Function { parameters, results, locals, ops } = std::mem::take(function);
    let first = locals.len() as u32;
    let (exit, site, kept) = (first, first + 1, first + 2..first + 2 + results.len() as u32);
    let locals = [&locals[..], &[Word::I32; 2], &results].concat();
    let mut splitter = Splitter {
        pieces: Vec::new(),
        piece_ops,
        first_index: others.len(),
        site_labels: FxHashSet::default(),
        exit,
        site,
    };
    let leave: Vec<Op> = kept.clone().rev().map(Op::Set).chain([Op::Br(RETURNED)]).collect();
    let mut rest = vec![Op::Block(RETURNED)];
    splitter.cut(&ops, boundaries, &leave, &mut rest);
    rest.extend(leave.into_iter().chain([Op::End]).chain(kept.map(Op::Get)));

    let mut users = vec![0; locals.len()];
    users[1..parameters].fill(1);
    for part in splitter.pieces.iter().chain([&rest]) {
        used_locals(part).keys().for_each(|&it| users[it as usize] += 1);
    }
    let is_shared = |&it: &u32| users[it as usize] > 1 && ![CONTEXT, exit, site].contains(&it);
    let shared = (0..locals.len() as u32).filter(is_shared);
    let slots = Slots { offsets: shared.zip((offset..).step_by(8)).collect(), locals: &locals };
    let given = (1..parameters as u32).flat_map(|it| slots.store(it));
    let ops = given.chain(slots.in_memory(&rest)).collect();
    *function = renumbered(ops, &locals, parameters, results);
    let (mut of_callers, mut of_leaf) = (0, 0);
    for piece in &splitter.pieces {
        let is_piece = |op: &Op| matches!(*op, Op::Call(Callee::Own(it)) if it as usize >= splitter.first_index);
        let calls_piece = piece.iter().any(is_piece);
        let body = if calls_piece { slots.in_memory(piece) } else { slots.cached(piece) };
        let ops = [body, vec![Op::Get(site), Op::Get(exit)]].concat();
        let piece = renumbered(ops, &locals, 1, vec![Word::I32; 2]);
        match calls_piece {
            true => of_callers += piece.locals.len(),
            false => of_leaf = piece.locals.len().max(of_leaf),
        }
        others.push(piece);
    }
    (offset + 8 * slots.offsets.len() as u32, of_callers + of_leaf)
}

impl Splitter {
    /// Each return becomes `leave`, so that it can be a way out of a piece like any other.
    fn cut(&mut self, ops: &[Op], boundaries: &[usize], leave: &[Op], out: &mut Vec<Op>) {
        // For each open block, where the run begins that is in no piece yet.
        let mut starts: Vec<Option<usize>> = vec![None];
        let mut boundaries = boundaries.iter().copied().peekable();
        for (at, &op) in ops.iter().enumerate() {
            let start = starts.last_mut().expect("the function's own block is never closed");
            while boundaries.next_if_eq(&at).is_some() {
                let from = *start.get_or_insert(out.len());
                if out.len() - from >= self.piece_ops {
                    let call = self.piece(out.split_off(from));
                    out.extend(call);
                    *start = Some(out.len());
                }
            }
            match op {
                Op::Block(_) | Op::Loop(_) | Op::If | Op::IfRarely => starts.push(None),
                Op::SiteBlock(label) => {
                    self.site_labels.insert(label);
                    starts.push(None);
                }
                Op::Else => *start = None,
                Op::End => _ = starts.pop(),
                _ => {}
            }
            if op == Return.into() { out.extend(leave) } else { out.push(op) }
        }
    }

    /// Returns the code that takes its place.
    fn piece(&mut self, run: Vec<Op>) -> Vec<Op> {
        let (mut inner, mut outer) =
            (FxHashSet::default(), IndexSet::<Label, FxBuildHasher>::default());
        for &op in &run {
            match op {
                Op::Block(label) | Op::SiteBlock(label) | Op::Loop(label) => {
                    _ = inner.insert(label)
                }
                Op::Br(label) | Op::BrIf(label) | Op::BrIfRarely(label)
                    if !inner.contains(&label) =>
                {
                    outer.insert(label);
                }
                _ => {}
            }
        }
        let has_site = |label: &Label| self.site_labels.contains(label);
        let open = |&label| if has_site(&label) { Op::SiteBlock(label) } else { Op::Block(label) };
        let leave_by = |number| [Op::I32(number), Op::Set(self.exit), Op::Br(LEFT), Op::End];
        let mut piece: Vec<Op> =
            [Op::Block(LEFT)].into_iter().chain(outer.iter().rev().map(open)).collect();
        piece.extend(run.into_iter().chain(leave_by(0)));
        let callee = Callee::Own((self.first_index + self.pieces.len()) as u32);
        let mut call = vec![Op::BeforeCall, Op::Get(CONTEXT), Op::Call(callee)];
        call.extend([Op::Set(self.exit), Op::Set(self.site), Op::AfterCall]);
        for (number, label) in (1..).zip(&outer) {
            piece.extend(
                has_site(label).then_some(Op::Set(self.site)).into_iter().chain(leave_by(number)),
            );
            call.extend(has_site(label).then_some(Op::Get(self.site)));
            call.extend([Op::Get(self.exit), Op::I32(number), I32Eq.into(), Op::BrIf(*label)]);
            call.extend(has_site(label).then_some(Op::Plain(Drop)));
        }
        self.pieces.push(piece);
        call
    }
}

struct Slots<'a> {
    offsets: FxHashMap<u32, u32>,
    locals: &'a [Word],
}

impl Slots<'_> {
    fn place(&self, local: u32) -> Option<(Width, u32)> {
        Some((self.locals[local as usize].into(), *self.offsets.get(&local)?))
    }

    fn load(&self, local: u32) -> impl Iterator<Item = Op> + use<> {
        let load = move |(width, offset)| {
            [Op::Get(CONTEXT), I32WrapI64.into(), Op::Load(width, offset), Op::Set(local)]
        };
        self.place(local).into_iter().flat_map(load)
    }

    fn store(&self, local: u32) -> impl Iterator<Item = Op> + use<> {
        let store = move |(width, offset)| {
            [Op::Get(CONTEXT), I32WrapI64.into(), Op::Get(local), Op::Store(width, offset)]
        };
        self.place(local).into_iter().flat_map(store)
    }

    /// For a part that calls others: each use goes to the slot.
    fn in_memory(&self, ops: &[Op]) -> Vec<Op> {
        let mut out = Vec::with_capacity(ops.len());
        for &op in ops {
            match op {
                Op::Get(local) => out.extend(self.load(local).chain([op])),
                Op::Set(local) => out.extend([op].into_iter().chain(self.store(local))),
                _ => out.push(op),
            }
        }
        out
    }

    /// For one that calls none: it takes the values at its start, and puts them back at its end.
    fn cached(&self, ops: &[Op]) -> Vec<Op> {
        let used = used_locals(ops);
        let stores = used.iter().filter(|it| *it.1).flat_map(|it| self.store(*it.0));
        used.keys().flat_map(|&it| self.load(it)).chain(ops.iter().copied()).chain(stores).collect()
    }
}

/// Each with whether it is written.
fn used_locals(ops: &[Op]) -> IndexMap<u32, bool, FxBuildHasher> {
    let mut used = IndexMap::default();
    for &op in ops {
        if let Op::Get(local) | Op::Set(local) = op {
            *used.entry(local).or_default() |= op == Op::Set(local);
        }
    }
    used
}

/// With only those of the `locals` that it uses.
fn renumbered(
    mut ops: Vec<Op>,
    locals: &[Word],
    parameters: usize,
    results: Vec<Word>,
) -> Function {
    let mut used: IndexSet<u32, FxBuildHasher> = (0..parameters as u32).collect();
    for op in &mut ops {
        if let Op::Get(local) | Op::Set(local) = op {
            *local = used.insert_full(*local).0 as u32;
        }
    }
    Function {
        parameters,
        results,
        locals: used.iter().map(|&it| locals[it as usize]).collect(),
        ops,
    }
}
