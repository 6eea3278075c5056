//! What is known of an operation without running it. Every fact errs on the side of "may".

use std::ops::{BitOr, BitOrAssign};

use super::{ByteSet, END_BYTE, Layout, Limit, Op, OpId, Plan, Stack};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The next bytes at which it may move, or fail a commit.
    pub moves: ByteSet,
    /// The next bytes at which it may match without moving.
    pub stays: ByteSet,
    pub may_fail: bool,
    pub effects: Effects,
    /// Bit `n` is set if it uses mark `n` of those around it.
    pub free_marks: u64,
    /// The number of operations in it, with shared ones counted each time. A call counts as one, and
    /// so do each eight bytes of a literal.
    pub size: u32,
    pub height: u32,
}

/// The registers beyond `pos` that an operation may use or change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Self = Self(0);
    /// Uses `end` or the nodes.
    pub const TREE: Self = Self(1);
    /// Changes the number of open brackets.
    pub const BRACKETS: Self = Self(2);
    /// Changes the levels of indentation, `line` or the stack.
    pub const LINES: Self = Self(4);
    /// Fails a commit.
    pub const COMMITS: Self = Self(8);
    /// Uses the captures of its procedure.
    pub const CAPTURES: Self = Self(16);
    /// Uses the limit of its procedure.
    pub const LIMIT: Self = Self(32);

    /// Notes an indentation, in a register that backtracking does not restore.
    pub const MEASURES: Self = Self(64);

    #[inline]
    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn without(self, removed: Self) -> Self {
        Self(self.0 & !removed.0)
    }
}

impl BitOr for Effects {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Facts {
    /// The next bytes at which it may do anything but plainly fail.
    #[inline]
    pub fn viable(&self) -> ByteSet {
        self.moves | self.stays
    }

    /// The next bytes at which it and what follows may do anything but plainly fail.
    pub fn viable_before(&self, follow: ByteSet) -> ByteSet {
        self.moves | self.stays & follow
    }

    #[inline]
    pub fn is_nullable(&self) -> bool {
        !self.stays.is_empty()
    }

    /// The facts of `op`, from those that the plan holds for its children and its procedures.
    pub(super) fn of(plan: &Plan, op: &Op) -> Self {
        let (moves, stays, may_fail) = outcomes(plan, op);
        let mut facts = Self { moves, stays, may_fail, ..Self::default() };
        op.for_each_child(|child| {
            let child = plan.facts(child);
            facts.effects |= child.effects;
            facts.free_marks |= child.free_marks;
            facts.size = facts.size.saturating_add(child.size);
            facts.height = facts.height.max(child.height);
        });
        let own_size = if let Op::Bytes(bytes) = op { bytes.len().div_ceil(8) as u32 } else { 1 };
        facts.size = facts.size.saturating_add(own_size);
        facts.height += 1;
        facts.effects |= own_effects(plan, op);
        match *op {
            Op::Look { .. } => facts.effects = facts.effects.without(Effects::COMMITS),
            Op::Mark { .. } => facts.free_marks >>= 1,
            Op::Wrap { mark, .. } | Op::WrapBare { mark, .. } => facts.free_marks = 1 << mark,
            _ => {}
        }
        facts
    }
}

/// `moves`, `stays` and `may_fail`.
fn outcomes(plan: &Plan, op: &Op) -> (ByteSet, ByteSet, bool) {
    const NONE: ByteSet = ByteSet::NONE;
    const ALL: ByteSet = ByteSet::ALL;
    let of = |op: OpId| {
        let facts = plan.facts(op);
        (facts.moves, facts.stays, facts.may_fail)
    };
    match op {
        Op::Empty | Op::Wrap { .. } | Op::WrapBare { .. } | Op::Field(_) | Op::EndToken => {
            (NONE, ALL, false)
        }
        Op::Fail => (NONE, NONE, true),
        Op::Bytes(bytes) => (ByteSet::of([bytes[0]]), NONE, true),
        Op::Class(class) => (plan.class(*class).first_bytes(), NONE, true),
        Op::Scan(class) => (plan.class(*class).first_bytes(), ALL, false),
        Op::Advance => (ALL, NONE, false),
        Op::End => (NONE, ByteSet::of([END_BYTE]), true),
        Op::Seq(items) => items.iter().fold((NONE, ALL, false), |(moves, stays, fails), &item| {
            let item = plan.facts(item);
            (moves | stays & item.moves, stays & item.stays, fails || item.may_fail)
        }),
        Op::Choice(arms) => {
            let (mut moves, mut stays, mut may_fail) = (NONE, NONE, false);
            let mut undecided = ALL;
            for arm in arms {
                let facts = plan.facts(arm.op);
                moves |= facts.moves & arm.guard;
                stays |= facts.stays & arm.guard;
                may_fail |= facts.may_fail && !arm.backtracks || commits(facts);
                if !facts.may_fail {
                    undecided = undecided - arm.guard;
                }
            }
            (moves, stays, may_fail || !undecided.is_empty())
        }
        Op::Loop(arm) => {
            let body = plan.facts(arm.op);
            (body.moves & arm.guard, ALL, body.may_fail && !arm.backtracks || commits(body))
        }
        Op::Count { body, min: 0, .. } => (of(*body).0, ALL, commits(plan.facts(*body))),
        Op::Count { body, .. } | Op::Word { body, .. } | Op::Same(body, _) => {
            (of(*body).0, of(*body).1, true)
        }
        Op::Look { body, negated: false } => (NONE, plan.facts(*body).viable(), true),
        Op::Look { negated: true, .. } | Op::Binds { .. } => (NONE, ALL, true),
        Op::Commit(body) => (ALL, of(*body).1, of(*body).2),
        Op::Call(call) => {
            let facts = &plan.proc(call.proc).facts;
            (facts.moves, facts.stays, true)
        }
        Op::IfMoved(body, _)
        | Op::Push(body)
        | Op::Leaf { body, .. }
        | Op::Mark { body, .. }
        | Op::Capture { body, .. }
        | Op::Token { body, .. }
        | Op::Within { body, .. } => of(*body),
        Op::Skip => (plan.skip.map_or(NONE, |skip| plan.proc(skip).facts.moves), ALL, false),
        Op::Unskip => (ALL, ALL, false),
        Op::Recall(_) | Op::Stack(Stack::Peek | Stack::PeekAll | Stack::Slice { .. }) => {
            (ALL, ALL, true)
        }
        Op::Start | Op::Stack(Stack::Drop) => (NONE, ALL, true),
        Op::Stack(Stack::PushText(_) | Stack::Clear) => (NONE, ALL, false),
        Op::Progress(body) => {
            let body = plan.facts(*body);
            (body.moves, if body.effects.has(Effects::LINES) { body.stays } else { NONE }, true)
        }
        Op::Layout(Layout::MayBreak | Layout::Settled | Layout::Bracketed | Layout::AfterBreak) => {
            (NONE, ALL, true)
        }
        Op::Layout(Layout::Open | Layout::Close | Layout::Suspend | Layout::Resume) => {
            (NONE, ALL, false)
        }
        Op::Layout(Layout::Measure) => (ByteSet::of(*b" \t"), ALL, false),
        // These count as moves even where `pos` stays, since they cannot repeat in one place.
        Op::Layout(Layout::Align) => (ALL, NONE, false),
        Op::Layout(Layout::Indent | Layout::Dedent) => (ByteSet::of(*b" \t\r\n\xFF"), NONE, true),
    }
}

fn commits(facts: &Facts) -> bool {
    facts.effects.has(Effects::COMMITS)
}

fn own_effects(plan: &Plan, op: &Op) -> Effects {
    match op {
        Op::Leaf { .. }
        | Op::Mark { .. }
        | Op::Wrap { .. }
        | Op::WrapBare { .. }
        | Op::Field(_)
        | Op::EndToken
        | Op::Unskip => Effects::TREE,
        Op::Skip if plan.skip.is_some_and(|it| plan.proc(it).facts.effects.has(Effects::LINES)) => {
            Effects::TREE | Effects::LINES
        }
        Op::Skip => Effects::TREE,
        Op::Push(_) | Op::Stack(Stack::PushText(_) | Stack::Drop | Stack::Clear) => Effects::LINES,
        Op::Capture { skips: true, .. } => Effects::CAPTURES | Effects::TREE,
        Op::Capture { .. } | Op::Recall(_) => Effects::CAPTURES,
        Op::Commit(_) => Effects::COMMITS,
        Op::Layout(Layout::Suspend | Layout::Resume) => Effects::LINES | Effects::BRACKETS,
        Op::Layout(Layout::Measure) => Effects::MEASURES,
        Op::Binds { .. } => Effects::LIMIT,
        Op::Layout(Layout::Open | Layout::Close) => Effects::BRACKETS,
        Op::Layout(Layout::Align | Layout::Indent | Layout::Dedent) => Effects::LINES,
        Op::Call(call) => {
            let effects = plan.proc(call.proc).facts.effects.without(Effects::CAPTURES);
            match call.limit {
                Limit::Fixed(_) => effects.without(Effects::LIMIT),
                Limit::Operand(_) | Limit::Inherited => effects,
            }
        }
        _ => Effects::NONE,
    }
}
