//! The code of the actions.

use std::marker::PhantomData;

use langyard_plan::{END_BYTE, Limit};

use super::Outcome;
use super::instr::{Action, LIMIT_SLOT};
use super::parts::{Code, Next, Part};
use super::run::{self, Cursor, Ending, Machine};
use super::steps::Step;

/// Makes a [`Part`] of each action, with the same name. Unless its body returns, `Then` runs.
macro_rules! actions {
    (|$machine:ident, $step:ident, $text:ident, $cursor:ident|
     $($name:ident { $($operands:tt)* } => $body:block)*) => {
        /// The code of a step that is nothing but this action.
        pub fn code_alone(action: &Action) -> Code {
            match action {
                $(Action::$name { .. } => $name::<Next>::run,)*
            }
        }

        $(pub struct $name<Then>(PhantomData<Then>);

        impl<Then: Part> Part for $name<Then> {
            #[inline(always)]
            #[allow(unused, reason = "it depends on the body")]
            fn run(
                $machine: &mut Machine<'_>,
                $step: &Step,
                $text: &[u8],
                mut $cursor: Cursor,
            ) -> Ending {
                let Some(Action::$name { $($operands)* }) = $step.action else { unreachable!() };
                macro_rules! jump_if {
                    ($condition:expr, $target:expr) => {
                        if $condition {
                            return $machine.go($target, $text, $cursor);
                        }
                    };
                }
                macro_rules! move_or_jump {
                    ($to:expr, $target:expr) => {
                        match $to {
                            Some(to) => $cursor.pos = to,
                            None => return $machine.go($target, $text, $cursor),
                        }
                    };
                }
                macro_rules! give_back {
                    ($to:expr) => {
                        let to = $to as usize;
                        $machine.registers.budget -= $cursor.pos.abs_diff(to) as i64 + 1;
                        $cursor.pos = to;
                        if $machine.registers.budget < 0 {
                            return $machine.stop(Outcome::GaveUp, $cursor);
                        }
                    };
                }
                $body;
                Then::run($machine, $step, $text, $cursor)
            }
        })*
    };
}

actions! { |machine, step, text, cursor|
    Bytes { bytes, length, fail } => {
        let differences = word_at(text, cursor.pos) ^ u64::from_le_bytes(bytes);
        jump_if!(differences << (64 - 8 * length) != 0, fail);
        cursor.pos += usize::from(length);
    }
    Class { ref class, fail } => {
        let length = class.match_at(machine.source, cursor.pos);
        move_or_jump!(length.map(|length| cursor.pos + length), fail);
    }

    Call { to, frame, limit, fail } => {
        let (mask, bits) = limit.mask_and_bits();
        let nests = !matches!(limit, Limit::Operand(_));
        let limit = *machine.slot(LIMIT_SLOT) & mask | bits;
        let call = run::Call { to, next: step.next, fail, frame, limit, nests };
        return machine.call(call, text, cursor);
    }
    ReturnFailure {} => { return machine.leave(false, text, cursor) }
    Halt { matched } => {
        let failure = if machine.committed { Outcome::FailedCommit } else { Outcome::Failed };
        return machine.stop(if matched { Outcome::Matched } else { failure }, cursor);
    }
    Binds { level, prefix, fail } => {
        jump_if!(!Limit::allows(*machine.slot(LIMIT_SLOT), level, prefix), fail);
    }

    Restore { slot } => {
        let [pos, count, end, brackets] = *machine.slots(slot);
        machine.registers.reach = machine.registers.reach.max(machine.registers.end);
        give_back!(pos);
        (machine.registers.end, machine.registers.layout.brackets) = (end as usize, brackets);
        machine.nodes.truncate(count as usize);
    }
    SavePos { slot } => { *machine.slot(slot) = cursor.pos as u32 }
    RestorePos { slot } => { give_back!(*machine.slot(slot)); }
    SaveEnd { slot } => { *machine.slot(slot) = machine.registers.end as u32 }
    RestoreEnd { slot } => { machine.registers.end = *machine.slot(slot) as usize }
    SaveLines { slot } => {
        *machine.slots(slot) = [machine.registers.layout.level, machine.registers.layout.line];
    }
    RestoreLines { slot } => {
        [machine.registers.layout.level, machine.registers.layout.line] = *machine.slots(slot);
    }
    SaveReach { slot } => { *machine.slot(slot) = machine.registers.reach as u32 }
    RestoreReach { slot } => { machine.registers.reach = *machine.slot(slot) as usize }
    Copy { from, to, count } => {
        machine.frame().copy_within(from as usize..(from + count) as usize, to as usize);
    }
    SetCommitted { value } => { machine.committed = value }
    JumpIfCommitted { to } => { jump_if!(machine.committed, to) }
    ResetCount { slot } => { *machine.slot(slot) = 0 }
    Increment { slot } => { *machine.slot(slot) += 1 }
    JumpIfBelow { slot, bound, to } => { jump_if!(*machine.slot(slot) < bound, to) }
    SamePos { slot, fail } => { jump_if!(*machine.slot(slot) as usize != cursor.pos, fail) }
    Recall { slot, fail } => {
        let [from, to] = *machine.slots(slot);
        let captured = text.get(from as usize..to as usize).unwrap_or_default();
        let same = captured.iter().zip(&text[cursor.pos..]).take_while(|(a, b)| a == b).count();
        // Moving even on failure makes the comparison count against the budget.
        cursor.pos += same;
        jump_if!(same < captured.len(), fail);
    }
    JumpIfKeyword { slot, to } => {
        let start = *machine.slot(slot) as usize;
        let filter = machine.program.keyword_filter.as_ref();
        jump_if!(filter.is_none_or(|filter| filter.may_hold(text, start, cursor.pos)), to);
    }

    Leaf { tag, slot } => {
        let start = *machine.slot(slot);
        machine.push(tag, [start, cursor.pos as u32], 0, &mut cursor);
    }
    Wrap { tag, slot } => {
        let [start, first] = *machine.slots(slot);
        let (end, descendants) = (machine.registers.end as u32, machine.nodes.len() as u32 - first);
        machine.push(tag, [start, end], descendants, &mut cursor);
    }
    WrapBare { tag, slot } => {
        let ([start, first], end) = (*machine.slots(slot), machine.registers.end as u32);
        if machine.nodes.len() == first as usize && end > start {
            machine.push(tag, [start, end], 0, &mut cursor);
        }
    }
    Field { field } => {
        if let Some(last) = machine.nodes.last_mut() {
            last.field = field;
        }
    }
    EndToken {} => { machine.registers.end = cursor.pos }
    Unskip {} => {
        if machine.registers.layout.line != cursor.pos as u32 {
            give_back!(machine.registers.end);
        }
    }
    Layout { layout, fail } => {
        let to = machine.indents.step(layout, text, cursor.pos, &mut machine.registers.layout);
        move_or_jump!(to, fail);
    }

    Start { fail } => { jump_if!(cursor.pos != crate::first_pos(machine.source), fail) }
    Push { slot } => {
        let start = *machine.slot(slot);
        machine.indents.open(start, cursor.pos as u32, &mut machine.registers.layout);
    }
    Stack { ref stack, fail } => {
        let to = stack_step(machine, stack, text, cursor.pos);
        if machine.registers.budget < 0 {
            return machine.stop(Outcome::GaveUp, cursor);
        }
        move_or_jump!(to, fail);
    }
    Progress { slot, lines, fail } => {
        let (start, level) = (*machine.slot(slot) as usize, *machine.slot(lines));
        jump_if!(cursor.pos == start && machine.registers.layout.level >= level, fail);
    }
}

/// The eight bytes from `pos` on.
#[inline(always)]
fn word_at(text: &[u8], pos: usize) -> u64 {
    match text[pos..].first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => {
            let past_end = u64::from_le_bytes([END_BYTE; 8]);
            text[pos..].iter().rfold(past_end, |word, &byte| word << 8 | u64::from(byte))
        }
    }
}

#[inline(never)]
fn stack_step(
    machine: &mut Machine<'_>,
    step: &langyard_plan::Stack,
    text: &[u8],
    pos: usize,
) -> Option<usize> {
    let mut work = 0;
    let to = machine.indents.stack_step(step, text, pos, &mut machine.registers.layout, &mut work);
    machine.registers.budget -= work as i64;
    to
}
