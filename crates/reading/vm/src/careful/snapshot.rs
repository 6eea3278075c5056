//! Going back to an earlier point of a careful run, to go on from there over a changed text.

use langyard_plan::{Op, OpId, Plan};
use langyard_syntax::Span;

use super::memo::Memo;
use super::{Frame, Machine, Next, State, Stop, Thread};

/// How much a machine had written at some time.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    log: usize,
    nodes: usize,
    captures: usize,
}

/// What a run still has to match.
#[derive(Clone, Copy, Debug)]
pub struct Remainder {
    pub op: OpId,
    pub times: u32,
}

impl Machine<'_> {
    pub fn snapshot(&mut self) -> Thread {
        self.steps += self.thread.depth() as u64 / 4;
        self.thread.clone()
    }

    pub fn depth(&self) -> usize {
        self.thread.depth()
    }

    pub fn extent(&self) -> Extent {
        Extent {
            log: self.log.len(),
            nodes: self.memory.nodes.len(),
            captures: self.captures.len(),
        }
    }

    /// Goes back to `snapshot`, and forgets what was written after `extent`, which must be no older.
    pub fn restore(&mut self, snapshot: &Thread, extent: Extent, horizon: u32) {
        self.steps += snapshot.depth() as u64 / 4;
        self.thread = snapshot.clone();
        // Their results may depend on the text that has changed.
        self.thread.rounds.iter_mut().for_each(|round| *round = None);
        self.memo = Memo::default();
        self.log.truncate(extent.log);
        self.memory.nodes.truncate(extent.nodes);
        self.captures.truncate(extent.captures);
        self.attempts.clear();
        self.stop = Stop { state: snapshot.state, ..Stop::default() };
        (self.open_at_stop, self.next_fast_pos, self.pause_after) = (0, 0, None);
        // A nest that has used up one budget would use up the next too, and the memo gets through it for less.
        if self.fast_budget < 0 {
            self.next_fast_budget /= 2;
        }
        (self.reach, self.horizon, self.fast_budget) =
            (snapshot.state.end, horizon, self.next_fast_budget);
    }

    /// The text that was captured or put on the stack last in `state`.
    pub fn last_capture<'text>(&'text self, text: &'text str, state: &State) -> Option<&'text str> {
        if state.captures == 0 && !self.vocabulary.has_layout() {
            return str::from_utf8(
                self.indents().texts(text.as_bytes(), state.layout.level).next()?,
            )
            .ok();
        }
        text.get(self.captured_span(state)?.range())
    }

    pub fn captured_span(&self, state: &State) -> Option<Span> {
        let captured = self.captures.get(state.captures.checked_sub(1)? as usize)?;
        Some(Span::new(captured.start as usize, captured.end.max(captured.start) as usize))
    }
}

impl Thread {
    pub fn state(&self) -> State {
        self.state
    }

    pub fn depth(&self) -> usize {
        self.frames.len() + self.rounds.len()
    }

    /// What must still match for the run to finish, in order. Choices that have matched nothing
    /// yet are taken as open again, and loops as over.
    pub fn remainders<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = Remainder> {
        let is_fresh = |frame: &Frame| match frame {
            Frame::Choice { saved, .. }
            | Frame::Loop { saved, .. }
            | Frame::Count { saved, .. } => saved.progress() == self.state.progress(),
            other => matches!(other, Frame::Look { .. }),
        };
        let fresh = self.frames.iter().position(is_fresh);
        let once = |op| Remainder { op, times: 1 };
        let rounds_due = |op: OpId, done: u32| match plan[op] {
            Op::Count { body, min, .. } => {
                Some(Remainder { op: body, times: min.saturating_sub(done) })
            }
            _ => None,
        };
        let first = match (fresh.map(|fresh| self.frames[fresh]), self.next) {
            (Some(Frame::Choice { op, .. }), _) | (None, Next::Enter(op)) => Some(once(op)),
            (Some(Frame::Count { op, done, .. }), _) => rounds_due(op, done),
            _ => None,
        };
        let open = self.frames[..fresh.unwrap_or(self.frames.len())].iter().rev();
        first.into_iter().chain(open.flat_map(move |frame| {
            let (items, rounds) = match frame {
                Frame::Seq { op, next } => (&plan.items(op)[*next as usize..], None),
                Frame::Count { op, done, .. } => (&[][..], rounds_due(*op, done + 1)),
                _ => (&[][..], None),
            };
            items.iter().copied().map(once).chain(rounds)
        }))
    }
}
