//! What each operation does when it is entered, and when one inside it has finished.

use langyard_plan::{END_BYTE, Op, OpId, RuleId, TokenId};

use super::log::Event;
use super::{Captured, Expected, Frame, Machine, Next, Purpose, State, Subject};

impl Machine<'_> {
    pub(super) fn enter(&mut self, text: &str, op: OpId) -> Next {
        let plan = self.plan;
        let saved = self.thread.state;
        let (start, pos) = (saved.pos, saved.pos as usize);
        let rest = &text.as_bytes()[pos..];
        if self.is_hopeless(op, rest) {
            return Next::Failed;
        }
        match plan[op] {
            Op::Empty => Next::Matched,
            Op::Fail => Next::Failed,
            Op::Bytes(ref bytes) => self.take(rest.starts_with(bytes).then_some(bytes.len())),
            Op::Class(class) => self.take(plan.class(class).match_at(text, pos)),
            Op::Start => verdict(pos == crate::first_pos(text)),
            Op::End => self.take(rest.is_empty().then_some(0)),
            Op::Scan(_) | Op::Advance => unreachable!("the careful plan is not optimized"),
            Op::Seq(ref items) => self.within(Frame::Seq { op, next: 1 }, items[0]),
            Op::Choice(ref arms) => self.within(Frame::Choice { op, next: 1, saved }, arms[0].op),
            Op::Loop(arm) => {
                let first_round = self.thread.rounds.len() as u32;
                self.within(Frame::Loop { op, first_round, saved }, arm.op)
            }
            Op::Count { body, .. } => self.within(Frame::Count { op, done: 0, saved }, body),
            Op::Look { body, negated } => {
                self.thread.quiet += u32::from(negated);
                self.within(
                    Frame::Look { negated, reach: (self.reach, self.token_reach), saved },
                    body,
                )
            }
            Op::Commit(body) => self.within(Frame::Commit, body),
            Op::Call(call) => self.call(text, call),
            Op::Binds { level, prefix } => {
                verdict(langyard_plan::Limit::allows(self.thread.limit, level, prefix))
            }
            Op::Leaf { tag, body } => self.within(Frame::Leaf { tag, start }, body),
            Op::Mark { body, lead: None } => self.mark(start, body),
            Op::Mark { body, lead: Some(lead) } => {
                self.thread.quiet += 1;
                self.within(Frame::Lead { body, saved }, lead)
            }
            Op::Wrap { tag, .. } => self.record(Event::Wrap { tag, end: saved.end }),
            Op::WrapBare { tag, .. } => self.record(Event::WrapBare { tag, end: saved.end }),
            Op::Field(field) => self.record(Event::Field(field)),
            Op::EndToken | Op::Skip => {
                self.thread.state.end = start;
                self.reach = self.reach.max(start);
                let may_skip = rest.first().is_some_and(|&byte| plan.skip_starts().contains(byte));
                match plan.skip.filter(|_| may_skip && plan[op] == Op::Skip) {
                    Some(skip) => {
                        self.thread.quiet += 1;
                        self.within(Frame::Skip, plan.proc(skip).body)
                    }
                    None => Next::Matched,
                }
            }
            Op::Unskip => {
                if saved.layout.line != start {
                    self.thread.state.pos = saved.end;
                }
                Next::Matched
            }
            Op::IfMoved(body, then) => {
                self.within(Frame::IfMoved { then, start, end: saved.end }, body)
            }
            Op::Word { body, reserved } => self.within(Frame::Word { reserved, start }, body),
            Op::Same(first, second) => self.within(Frame::SameFirst { second, start }, first),
            Op::Capture { slot, body, skips } => {
                self.within(Frame::Capture { slot, skips, start }, body)
            }
            Op::Recall(slot) => {
                let captured = self.captured(text, slot);
                let same = captured.iter().zip(rest).take_while(|(a, b)| a == b).count();
                self.steps += same as u64 / 8;
                self.take((same == captured.len()).then_some(same))
            }
            Op::Layout(step) => {
                let state = &mut self.thread.state;
                let next = self.memory.indents.step(step, text.as_bytes(), pos, &mut state.layout);
                verdict(next.map(|next| state.pos = next as u32).is_some())
            }
            Op::Push(body) => self.within(Frame::Push { start }, body),
            Op::Stack(ref step) => {
                let (layout, mut work) = (&mut self.thread.state.layout, 0);
                let next =
                    self.memory.indents.stack_step(step, text.as_bytes(), pos, layout, &mut work);
                self.steps += work as u64 / 4;
                self.take(next.map(|next| next - pos))
            }
            Op::Progress(body) => {
                self.within(Frame::Progress { start, level: saved.layout.level }, body)
            }
            Op::Token { body, .. } if self.thread.quiet > 0 => Next::Enter(body),
            Op::Token { token, body } => {
                self.trace(Subject::Token(token), start, None);
                if start >= self.horizon && self.pause_after.is_some() {
                    self.attempts.push((saved, self.expected(token, start)));
                }
                self.thread.quiet += 1;
                self.token_reach = start;
                self.within(Frame::Token { token, before: saved }, body)
            }
            Op::Within { rule, body } => {
                self.trace(Subject::Rule(rule), start, None);
                let purpose = self.begin_purpose(Purpose::Operator);
                self.within(Frame::Within { rule, start, purpose }, body)
            }
        }
    }

    pub(super) fn resume(&mut self, frame: Frame, matched: bool) -> Next {
        let plan = self.plan;
        let was_open_at_stop = self.thread.frames.len() < self.open_at_stop;
        self.open_at_stop = self.open_at_stop.min(self.thread.frames.len());
        let may_backtrack = !matched && !self.thread.committed;
        let now = self.thread.state;
        match frame {
            Frame::Seq { op, next } if matched => match plan.items(&op)[next as usize..] {
                [] => Next::Matched,
                [item, ..] => self.within(Frame::Seq { op, next: next + 1 }, item),
            },
            Frame::Choice { op, next, saved } if may_backtrack => {
                let Op::Choice(arms) = &plan[op] else { unreachable!("the frame is a choice's") };
                let Some(arm) = arms.get(next as usize) else { return Next::Failed };
                self.thread.state = saved;
                self.within(Frame::Choice { op, next: next + 1, saved }, arm.op)
            }
            Frame::Loop { op, first_round, saved } if matched => {
                self.next_round(op, first_round, saved.pos)
            }
            Frame::Loop { first_round, saved, .. } => {
                self.thread.state = saved;
                self.end_loop(first_round, may_backtrack)
            }
            Frame::Count { op, done, saved } if matched || may_backtrack => {
                let Op::Count { body, min, max } = plan[op] else {
                    unreachable!("the frame is a count's")
                };
                if !matched {
                    self.thread.state = saved;
                    verdict(done >= min)
                } else if done + 1 < max {
                    self.within(Frame::Count { op, done: done + 1, saved: now }, body)
                } else {
                    Next::Matched
                }
            }
            Frame::Look { negated, reach, saved } => {
                self.thread.quiet -= u32::from(negated);
                self.thread.committed = false;
                self.thread.state = saved;
                if negated {
                    (self.reach, self.token_reach) = reach;
                    if matched && self.thread.quiet == 0 {
                        self.fail_at(saved, None);
                    }
                }
                verdict(matched != negated)
            }
            Frame::Commit => {
                self.thread.committed |= !matched;
                verdict(matched)
            }
            Frame::Call(frame) => {
                if was_open_at_stop && let Some(rule) = plan.proc(frame.proc).rule {
                    self.note_rule(rule, frame.before.pos, matched);
                }
                self.leave(frame, matched)
            }
            Frame::Leaf { tag, start } if matched => {
                self.record(Event::Leaf { tag, start, end: now.pos })
            }
            Frame::Lead { body, saved } => {
                self.thread.quiet -= 1;
                self.thread.state = saved;
                self.mark(now.pos, body)
            }
            Frame::Mark if matched => self.record(Event::Unmark),
            Frame::Skip => {
                self.thread.quiet -= 1;
                verdict(matched)
            }
            Frame::IfMoved { then, start, .. } if matched && now.pos != start => Next::Enter(then),
            Frame::IfMoved { end, .. } => {
                self.thread.state.end = end;
                verdict(matched)
            }
            Frame::Word { reserved, start } if matched => {
                self.thread.state.pos = start;
                self.within(Frame::Reserved { end: now.pos }, reserved)
            }
            Frame::Reserved { end } => {
                self.thread.state.pos = end;
                verdict(!matched)
            }
            Frame::SameFirst { second, start } if matched => {
                self.thread.state.pos = start;
                self.within(Frame::SameSecond { end: now.pos }, second)
            }
            Frame::SameSecond { end } => verdict(matched && end == now.pos),
            Frame::Capture { slot, skips, start } if matched => {
                let end = if skips { now.end } else { now.pos };
                self.captures.push(Captured { slot, start, end, previous: now.captures });
                self.thread.state.captures = self.captures.len() as u32;
                Next::Matched
            }
            Frame::Push { start } if matched => {
                self.memory.indents.open(start, now.pos, &mut self.thread.state.layout);
                Next::Matched
            }
            Frame::Progress { start, level } => {
                verdict(matched && (now.pos != start || now.layout.level < level))
            }
            Frame::Token { token, before } => {
                self.thread.quiet -= 1;
                if !matched {
                    self.fail_at(before, Some(token));
                } else {
                    self.record(Event::Token { token, start: before.pos, end: now.pos });
                }
                self.trace(Subject::Token(token), before.pos, Some(matched));
                verdict(matched)
            }
            Frame::Within { rule, start, purpose } => {
                self.thread.purpose = purpose;
                self.trace(Subject::Rule(rule), start, Some(matched));
                if was_open_at_stop {
                    self.note_rule(rule, start, matched);
                }
                verdict(matched)
            }
            _ => verdict(matched),
        }
    }

    pub(super) fn within(&mut self, frame: Frame, op: OpId) -> Next {
        self.thread.frames.push(frame);
        Next::Enter(op)
    }

    pub(super) fn record(&mut self, event: Event) -> Next {
        self.log.push(&mut self.thread.state.log, event);
        Next::Matched
    }

    /// Says what a token here would begin, unless something larger has said so. Returns what to
    /// put back afterward.
    pub(super) fn begin_purpose(&mut self, purpose: Purpose) -> Option<(Purpose, u32)> {
        let (outer, pos) = (self.thread.purpose, self.thread.state.pos);
        if outer.is_none_or(|(_, start)| start != pos) {
            self.thread.purpose = Some((purpose, pos));
        }
        outer
    }

    /// Whether `op` cannot match `rest`, in a place where nobody asks what was expected. Near the
    /// limit on nesting all is tried, so that the limit does not depend on the horizon.
    fn is_hopeless(&self, op: OpId, rest: &[u8]) -> bool {
        self.thread.state.pos < self.horizon
            && self.thread.total_nesting < self.limits.depth
            && !self.plan.facts(op).viable().contains(rest.first().copied().unwrap_or(END_BYTE))
    }

    fn take(&mut self, length: Option<usize>) -> Next {
        self.thread.state.pos += length.unwrap_or(0) as u32;
        self.token_reach = self.token_reach.max(self.thread.state.pos);
        verdict(length.is_some())
    }

    fn mark(&mut self, start: u32, body: OpId) -> Next {
        self.record(Event::Mark { start });
        self.within(Frame::Mark, body)
    }

    fn captured<'text>(&mut self, text: &'text str, slot: u16) -> &'text [u8] {
        let mut link = self.thread.state.captures;
        while let Some(captured) = link.checked_sub(1).map(|index| self.captures[index as usize]) {
            if captured.slot == slot {
                let range = captured.start as usize..captured.end as usize;
                return text.as_bytes().get(range).unwrap_or_default();
            }
            self.steps += 1;
            link = captured.previous;
        }
        &[]
    }

    fn fail_at(&mut self, state: State, token: Option<TokenId>) {
        let stop = &mut self.stop;
        if state.progress() < stop.state.progress() {
            return;
        }
        if state.progress() > stop.state.progress() || stop.expected.is_empty() {
            stop.state = state;
            stop.expected.clear();
            stop.rules.clear();
            stop.partial = None;
        }
        if stop.rules.is_empty() {
            self.open_at_stop = self.thread.frames.len();
        }
        let Some(token) = token else { return };
        let (expected, stop) = (self.expected(token, state.pos), &mut self.stop);
        if !stop.expected.contains(&expected) {
            stop.expected.push(expected);
        }
        if self.token_reach > stop.partial.map_or(state.pos, |(_, reach)| reach) {
            stop.partial = Some((token, self.token_reach));
        }
    }

    fn expected(&self, token: TokenId, pos: u32) -> Expected {
        let purpose = self.thread.purpose.filter(|&(_, start)| start == pos);
        Expected { token, purpose: purpose.map(|(purpose, _)| purpose) }
    }

    /// Collects the rules around the stop as they end, which costs nothing until then.
    fn note_rule(&mut self, rule: RuleId, start: u32, matched: bool) {
        let rules = &mut self.stop.rules;
        if start < self.stop.state.pos && (!matched || !rules.is_empty()) {
            rules.push((rule, start));
        }
    }
}

pub(super) fn verdict(matched: bool) -> Next {
    if matched { Next::Matched } else { Next::Failed }
}
