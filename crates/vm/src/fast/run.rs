//! The interpreter loop.

use langyard_syntax::flat::{FieldId, RawNode};

use super::instr::Instr;
use super::{Memory, Outcome, Program, Registers, Skipping};
use crate::plan::{END_BYTE, Limit, ProcId, Tag};

impl Program {
    /// Runs one procedure, and adds its nodes to those in `memory`.
    pub fn run(
        &self,
        proc: ProcId,
        source: &str,
        registers: &mut Registers,
        memory: &mut Memory,
    ) -> Outcome {
        let Some(start) = self.starts[proc.index()] else { return Outcome::GaveUp };
        // As locals, these stay in the processor's registers.
        let mut nodes = std::mem::take(&mut memory.nodes);
        let (code, sets, text) = (&self.code[..], &self.sets[..], source.as_bytes());
        let (mut pos, mut end) = (registers.pos, registers.end);
        let mut pc = start as usize;
        let mut base = 0;
        let mut committed = false;
        if memory.stack.len() < self.largest_frame {
            memory.stack.resize(self.largest_frame, 0);
        }
        let mut frame = &mut memory.stack[..];
        frame[..3].copy_from_slice(&[0, 0, registers.limit]);

        macro_rules! next_byte {
            () => {
                usize::from(text.get(pos).copied().unwrap_or(END_BYTE))
            };
        }
        macro_rules! slot {
            ($slot:expr) => {
                frame[$slot as usize]
            };
        }
        macro_rules! slots {
            ($slot:expr, $count:literal) => {
                <&mut [u32; $count]>::try_from(&mut frame[$slot as usize..$slot as usize + $count])
                    .expect("the length is the count")
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    pc = $target as usize;
                    continue;
                }
            };
        }
        macro_rules! take {
            ($byte:expr, $fail:expr) => {{
                jump_if!(text.get(pos) != Some(&$byte), $fail);
                pos += 1;
            }};
        }
        macro_rules! mark {
            ($slot:expr) => {
                *slots!($slot, 2) = [pos as u32, nodes.len() as u32]
            };
        }
        macro_rules! save {
            ($slot:expr) => {
                *slots!($slot, 4) =
                    [pos as u32, end as u32, nodes.len() as u32, registers.layout.brackets]
            };
        }
        macro_rules! scan {
            ($set:expr) => {{
                let set = &sets[$set as usize];
                while text.get(pos).is_some_and(|&byte| set[usize::from(byte)]) {
                    pos += 1;
                }
            }};
        }
        macro_rules! call {
            ($target:expr, $frame:expr, $return_to:expr, $limit:expr, $nests:expr) => {{
                let nests = u32::from($nests);
                if registers.calls_left < nests {
                    break Outcome::GaveUp;
                }
                registers.calls_left -= nests;
                let header = [$return_to as u32, (base as u32) << 1 | nests, $limit];
                base += $frame as usize;
                if memory.stack.len() < base + self.largest_frame && !grow(&mut memory.stack) {
                    break Outcome::GaveUp;
                }
                frame = &mut memory.stack[base..];
                *slots!(0, 3) = header;
                pc = $target as usize;
            }};
        }
        macro_rules! leave {
            ($skipped:literal) => {{
                let [return_to, caller] = *slots!(0, 2);
                registers.calls_left += caller & 1;
                (pc, base) = (return_to as usize + $skipped, caller as usize >> 1);
                frame = &mut memory.stack[base..];
            }};
        }
        macro_rules! end_token {
            ($frame:expr) => {{
                end = pos;
                let mut skipping = self.skipping[next_byte!()];
                if skipping != Skipping::Stop {
                    while skipping == Skipping::Pass {
                        pos += 1;
                        skipping = self.skipping[next_byte!()];
                    }
                    if skipping == Skipping::Call {
                        call!(self.skip_start, $frame, pc - 1, 0, false)
                    }
                }
            }};
        }
        macro_rules! give_back {
            ($to:expr) => {{
                let to = $to as usize;
                registers.budget -= pos.abs_diff(to) as i64 + 1;
                pos = to;
                if registers.budget < 0 {
                    break Outcome::GaveUp;
                }
            }};
        }

        let outcome = loop {
            let instr = &code[pc];
            pc += 1;
            match *instr {
                Instr::Byte { byte, fail } => take!(byte, fail),
                Instr::Bytes { literal, fail } => {
                    let literal = &self.literals[literal as usize];
                    let found = text.get(pos..pos + literal.len());
                    // Literals are short, and a loop beats a call of `memcmp`.
                    jump_if!(!found.is_some_and(|found| found.iter().eq(literal.iter())), fail);
                    pos += literal.len();
                }
                Instr::Set { set, fail } => {
                    jump_if!(!sets[set as usize][next_byte!()], fail);
                    pos += 1;
                }
                Instr::Class { class, fail } => {
                    match self.classes[class as usize].match_at(source, pos) {
                        Some(length) => pos += length,
                        None => pc = fail as usize,
                    }
                }
                Instr::Scan { set } => scan!(set),
                Instr::ScanClass { set, class } => loop {
                    scan!(set);
                    if next_byte!() < 0x80 {
                        break;
                    }
                    match self.classes[class as usize].match_at(source, pos) {
                        Some(length) => pos += length,
                        None => break,
                    }
                },
                Instr::Advance => pos += 1,

                Instr::Jump { to } => pc = to as usize,
                Instr::JumpIf { set, to } => jump_if!(sets[set as usize][next_byte!()], to),
                Instr::Switch { targets } => {
                    pc = self.switches[targets as usize][next_byte!()] as usize;
                }
                Instr::Call { to, frame, limit } => {
                    let (mask, bits) = limit.mask_and_bits();
                    call!(
                        to,
                        frame,
                        pc,
                        slot!(2) & mask | bits,
                        !matches!(limit, Limit::Operand(_))
                    );
                }
                Instr::Return => leave!(1),
                Instr::ReturnFailure => leave!(0),
                Instr::Halt { matched: true } => break Outcome::Matched,
                Instr::Halt { .. } if committed => break Outcome::FailedCommit,
                Instr::Halt { .. } => break Outcome::Failed,
                Instr::Binds { level, prefix, fail } => {
                    jump_if!(!Limit::allows(slot!(2), level, prefix), fail);
                }

                Instr::Save { slot } => save!(slot),
                Instr::Restore { slot } => {
                    let [saved_pos, saved_end, count, brackets] = *slots!(slot, 4);
                    registers.reach = registers.reach.max(end);
                    give_back!(saved_pos);
                    end = saved_end as usize;
                    nodes.truncate(count as usize);
                    registers.layout.brackets = brackets;
                }
                Instr::SavePos { slot } => slot!(slot) = pos as u32,
                Instr::RestorePos { slot } => give_back!(slot!(slot)),
                Instr::SaveEnd { slot } => slot!(slot) = end as u32,
                Instr::RestoreEnd { slot } => end = slot!(slot) as usize,
                Instr::SaveLines { slot } => {
                    *slots!(slot, 2) = [registers.layout.level, registers.layout.line];
                }
                Instr::RestoreLines { slot } => {
                    [registers.layout.level, registers.layout.line] = *slots!(slot, 2);
                }
                Instr::SaveReach { slot } => slot!(slot) = registers.reach as u32,
                Instr::RestoreReach { slot } => registers.reach = slot!(slot) as usize,
                Instr::Copy { from, to, count } => {
                    frame.copy_within(from as usize..(from + count) as usize, to as usize);
                }
                Instr::SetCommitted(value) => committed = value,
                Instr::JumpIfCommitted { to } => jump_if!(committed, to),
                Instr::ResetCount { slot } => slot!(slot) = 0,
                Instr::Increment { slot } => slot!(slot) += 1,
                Instr::JumpIfBelow { slot, bound, to } => jump_if!(slot!(slot) < bound, to),
                Instr::SamePos { slot, fail } => jump_if!(slot!(slot) as usize != pos, fail),
                Instr::Recall { slot, fail } => {
                    let [from, to] = *slots!(slot, 2);
                    let captured = text.get(from as usize..to as usize).unwrap_or_default();
                    let same =
                        captured.iter().zip(&text[pos..]).take_while(|(a, b)| a == b).count();
                    // Moving even on failure makes the comparison count against the budget.
                    pos += same;
                    jump_if!(same < captured.len(), fail);
                }
                Instr::JumpIfKeyword { slot, to } => {
                    let start = slot!(slot) as usize;
                    let filter = self.keyword_filter.as_ref();
                    jump_if!(filter.is_none_or(|filter| filter.may_hold(text, start, pos)), to);
                }

                Instr::Mark { slot } => mark!(slot),
                Instr::Leaf { tag, slot } => nodes.push(node(tag, slot!(slot), pos, 0)),
                Instr::Wrap { tag, slot } => {
                    let [start, first] = *slots!(slot, 2);
                    nodes.push(node(tag, start, end, nodes.len() as u32 - first));
                }
                Instr::WrapBare { tag, slot } => {
                    let [start, first] = *slots!(slot, 2);
                    if nodes.len() == first as usize && end > start as usize {
                        nodes.push(node(tag, start, end, 0));
                    }
                }
                Instr::Field(field) => set_field(&mut nodes, field),
                Instr::EndToken => end = pos,
                Instr::Skip { frame } => end_token!(frame),
                Instr::Unskip => {
                    if registers.layout.line != pos as u32 {
                        give_back!(end);
                    }
                }
                Instr::Layout { step, fail } => {
                    match memory.indents.step(step, text, pos, &mut registers.layout) {
                        Some(next) => pos = next,
                        None => pc = fail as usize,
                    }
                }

                Instr::Start { fail } => jump_if!(pos != crate::first_pos(source), fail),
                Instr::Push { slot } => {
                    memory.indents.open(slot!(slot), pos as u32, &mut registers.layout)
                }
                Instr::Stack { step, fail } => {
                    let (step, mut work) = (&self.stack_steps[step as usize], 0);
                    let next = memory.indents.stack_step(
                        step,
                        text,
                        pos,
                        &mut registers.layout,
                        &mut work,
                    );
                    registers.budget -= work as i64;
                    match next {
                        _ if registers.budget < 0 => break Outcome::GaveUp,
                        Some(next) => pos = next,
                        None => pc = fail as usize,
                    }
                }
                Instr::Progress { slot, fail } => {
                    let [start, level] = *slots!(slot, 2);
                    jump_if!(pos == start as usize && registers.layout.level >= level, fail);
                }
                Instr::AdvanceSkip { frame } => {
                    pos += 1;
                    end_token!(frame);
                }
                Instr::ByteSkip { byte, fail, frame } => {
                    take!(byte, fail);
                    end_token!(frame);
                }
                Instr::LeafSkip { tag, slot, frame } => {
                    nodes.push(node(tag, slot!(slot), pos, 0));
                    end_token!(frame);
                }
                Instr::AdvanceScan { set } => {
                    pos += 1;
                    scan!(set);
                }
                Instr::SetScan { first, fail, set } => {
                    jump_if!(!sets[first as usize][next_byte!()], fail);
                    pos += 1;
                    scan!(set);
                }
                Instr::MarkAdvance { slot } => {
                    mark!(slot);
                    pos += 1;
                }
                Instr::MarkAdvanceSkip { slot, frame } => {
                    mark!(slot);
                    pos += 1;
                    end_token!(frame);
                }
                Instr::SavePosAdvance { slot } => {
                    slot!(slot) = pos as u32;
                    pos += 1;
                }
                Instr::SavePosAdvanceScan { slot, set } => {
                    slot!(slot) = pos as u32;
                    pos += 1;
                    scan!(set);
                }
                Instr::SavePosByte { slot, byte, fail } => {
                    slot!(slot) = pos as u32;
                    take!(byte, fail);
                }
                Instr::SavePosByteScan { slot, byte, fail, set } => {
                    slot!(slot) = pos as u32;
                    take!(byte, fail);
                    scan!(set);
                }
                Instr::FieldBinds { field, level, prefix, fail } => {
                    set_field(&mut nodes, field);
                    jump_if!(!Limit::allows(slot!(2), level, prefix), fail);
                }
                Instr::JumpIfOrAdvance { set, to } => {
                    jump_if!(sets[set as usize][next_byte!()], to);
                    pos += 1;
                }
                Instr::JumpIfOrAdvanceSkip { set, to, frame } => {
                    jump_if!(sets[set as usize][next_byte!()], to);
                    pos += 1;
                    end_token!(frame);
                }
                Instr::JumpIfOrAdvanceScan { set, to, scanned } => {
                    jump_if!(sets[set as usize][next_byte!()], to);
                    pos += 1;
                    scan!(scanned);
                }
                Instr::JumpIfOrSave { set, to, slot } => {
                    jump_if!(sets[set as usize][next_byte!()], to);
                    save!(slot);
                }
            }
        };
        (registers.pos, registers.end, registers.reach) = (pos, end, registers.reach.max(end));
        memory.nodes = nodes;
        outcome
    }
}

#[inline(always)]
fn node(Tag { kind, field }: Tag, start: u32, end: usize, descendants: u32) -> RawNode {
    RawNode { kind, field, start, end: end as u32, descendants }
}

#[inline(always)]
fn set_field(nodes: &mut [RawNode], field: FieldId) {
    if let Some(last) = nodes.last_mut() {
        last.field = field;
    }
}

/// Doubles the stack, unless frames could then no longer be numbered in 32 bits.
#[cold]
fn grow(stack: &mut Vec<u32>) -> bool {
    let fits = stack.len() < 1 << 30;
    if fits {
        stack.resize(2 * stack.len(), 0);
    }
    fits
}
