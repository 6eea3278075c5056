//! Loops, switches and `Try`, which all come down to `Loop`, `If`, `Block` and `Break`.

use langyard_ast::{Kind, NodeId, View};
use langyard_core::{
    Arithmetic, Comparison, Expr, ExprId, Label, Primitive, Storage, Tag, VariableId,
};

use crate::Lowering;

/// A switch has no more cases than this in one chain of tests, so that the tree stays shallow.
const MAX_CHAIN: usize = 64;

/// What a jump may have to pass.
pub enum Exit {
    /// Where `Break` and `Continue` go, each with whether any does.
    Loop([(Label, bool); 2]),
    Finally(Finally),
}

pub struct Finally {
    /// Of the block that ends where the `finally` code begins.
    label: Label,
    /// Holds the number of the jump that is to go on afterward, or else 0.
    reason: VariableId,
    /// Holds the value that is being returned, and the error.
    kept: [VariableId; 2],
    jumps: Vec<Jump>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break = 1,
    Continue,
    Return,
    Error,
}

impl Lowering<'_> {
    /// `Return` and `Error` carry a value.
    pub fn jump(&mut self, jump: Jump, value: Option<ExprId>) -> ExprId {
        let is_met = |exit: &&mut Exit| matches!(exit, Exit::Finally(_)) || jump != Jump::Return;
        match self.context.exits.iter_mut().rfind(is_met) {
            Some(Exit::Loop(targets)) => {
                let (label, is_used) = &mut targets[usize::from(jump == Jump::Continue)];
                *is_used = true;
                let label = *label;
                self.add(Expr::Break(label))
            }
            Some(Exit::Finally(Finally { label, reason, kept, jumps })) => {
                jumps.extend((!jumps.contains(&jump)).then_some(jump));
                let (label, reason, kept) =
                    (*label, *reason, kept[usize::from(jump == Jump::Error)]);
                let mut parts = Vec::from_iter(value.map(|value| self.add(Expr::Set(kept, value))));
                let number = self.int(jump as i64);
                parts.extend([self.add(Expr::Set(reason, number)), self.add(Expr::Break(label))]);
                self.sequence(parts)
            }
            None => self.add(Expr::Return(value.expect("only a return has no loop around it"))),
        }
    }

    /// Each round runs what is `before` and `after` the body. They may leave by the label `end`.
    pub fn looping(
        &mut self,
        (node, test, body): (NodeId, ExprId, NodeId),
        end: Option<Label>,
        [before, after]: [Option<ExprId>; 2],
    ) -> ExprId {
        let targets = [(end.unwrap_or_else(|| self.label()), end.is_some()), (self.label(), false)];
        self.context.exits.push(Exit::Loop(targets));
        let body = self.effect(body);
        let Some(Exit::Loop([end, next])) = self.context.exits.pop() else {
            unreachable!("it was pushed")
        };
        let block = |this: &mut Self, (label, is_used), body| match is_used {
            true => this.add(Expr::Block { label, body }),
            false => body,
        };
        let body = block(self, next, body);
        let body = self.sequence(Vec::from_iter([before, Some(body), after].into_iter().flatten()));
        let all = self.at(node, Expr::Loop { test, body });
        block(self, end, all)
    }

    pub fn clauses(
        &mut self,
        node: NodeId,
        [start, test, step]: [Option<NodeId>; 3],
        body: NodeId,
    ) -> ExprId {
        let mut parts = self.enter_scope(node);
        parts.extend(start.map(|start| self.effect(start)));
        let test = match test {
            Some(test) => self.test(test),
            None => self.bool(true),
        };
        let step = step.map(|step| self.effect(step));
        parts.push(self.looping((node, test, body), None, [None, step]));
        self.sequence(parts)
    }

    pub fn do_while(&mut self, node: NodeId, body: NodeId, test: NodeId) -> ExprId {
        let (end, always, test) = (self.label(), self.bool(true), self.test(test));
        let (is_done, leave) = (self.not(test), self.add(Expr::Break(end)));
        let after = self.when(is_done, leave);
        self.looping((node, always, body), Some(end), [None, Some(after)])
    }

    pub fn repeat(&mut self, node: NodeId, count: NodeId, body: NodeId) -> ExprId {
        let (left, value) = (self.hidden_variable(Storage::Local), self.index(count));
        let value = self.bind(value, |this, value| {
            let wrong = this.fail_with_type(count, "a count must be an Int, not ", value);
            let is_int = this.has_tag(Tag::Int, value);
            this.choose(is_int, value, wrong)
        });
        let (start, operands) = (self.set(left, value), [self.get(left), self.int(0)]);
        let test = self.at(node, Expr::Compare(Comparison::Greater, operands));
        let step = self.count(node, left, -1);
        let rounds = self.looping((node, test, body), None, [None, Some(step)]);
        self.sequence([start, rounds])
    }

    pub fn count(&mut self, node: NodeId, counter: VariableId, amount: i64) -> ExprId {
        let operands = [self.get(counter), self.int(amount)];
        let sum = self.at(node, Expr::Arithmetic(Arithmetic::Add, operands));
        self.set(counter, sum)
    }

    pub fn for_each(
        &mut self,
        node: NodeId,
        (name, index): (NodeId, Option<NodeId>),
        items: NodeId,
        body: NodeId,
    ) -> ExprId {
        self.iterate(items, |this, (cursor, counter), end| {
            let before = this.with_next(items, (cursor, counter), end, |this, element| {
                let mut parts = this.enter_scope(node);
                parts.push(this.declare(name, element));
                if let Some(index) = index {
                    let place = [cursor, this.get(counter)];
                    let key = this.primitive(items, Primitive::Key, &place);
                    let key = this.widened_if(this.module.flavor.floats_only, key);
                    parts.push(this.declare(index, key));
                }
                parts
            });
            let (zero, always, step) = (this.int(0), this.bool(true), this.count(node, counter, 1));
            let start = this.set(counter, zero);
            let rounds = this.looping((node, always, body), Some(end), [Some(before), Some(step)]);
            this.sequence([start, rounds])
        })
    }

    /// Hands `rounds` a cursor over the items with its counter, and a label for their end.
    pub fn iterate(
        &mut self,
        items: NodeId,
        rounds: impl FnOnce(&mut Self, (ExprId, VariableId), Label) -> ExprId,
    ) -> ExprId {
        let (counter, source, end) =
            (self.hidden_variable(Storage::Local), self.value(items), self.label());
        let cursor = self.primitive(items, Primitive::Iterate, &[source]);
        self.bind(cursor, |this, cursor| rounds(this, (cursor, counter), end))
    }

    /// Runs what `then` gives for the next element of a cursor, or if there is none, goes to `end`.
    pub fn with_next(
        &mut self,
        items: NodeId,
        (cursor, counter): (ExprId, VariableId),
        end: Label,
        then: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let place = [cursor, self.get(counter)];
        let element = self.primitive(items, Primitive::Advance, &place);
        self.bind(element, |this, element| {
            let (is_done, leave) = (this.has_tag(Tag::Unset, element), this.add(Expr::Break(end)));
            let parts = [vec![this.when(is_done, leave)], then(this, element)].concat();
            this.sequence(parts)
        })
    }

    pub fn switch(&mut self, subject: NodeId, cases: &[NodeId], is_used: bool) -> ExprId {
        let (head, subject) = (subject, self.value(subject));
        self.bind(subject, |this, subject| {
            let (mut arms, mut default) = (Vec::new(), None);
            for &case in cases {
                let View::Case { value, body } = this.ast.view(case) else { continue };
                let Some(value) = value else {
                    default = Some(body);
                    continue;
                };
                let operands = [subject, this.value(value)];
                let test = this.explained(
                    value,
                    [(head, operands[0]), (value, operands[1])],
                    |this, operands| this.at(value, Expr::Compare(Comparison::Equal, operands)),
                );
                arms.push((test, this.node(body, is_used)));
            }
            let default = this.optional(default, is_used);
            this.first_of(arms, default)
        })
    }

    /// The value of the first body whose test holds, or else the default.
    pub fn first_of(&mut self, arms: Vec<(ExprId, ExprId)>, default: ExprId) -> ExprId {
        if arms.len() <= MAX_CHAIN {
            return arms
                .into_iter()
                .rfold(default, |later, (test, body)| self.choose(test, body, later));
        }
        let (result, label) = (self.hidden_variable(Storage::Local), self.label());
        let mut parts = Vec::new();
        for (test, body) in arms {
            let taken = [self.set(result, body), self.add(Expr::Break(label))];
            let taken = self.sequence(taken);
            parts.push(self.when(test, taken));
        }
        parts.push(self.set(result, default));
        let body = self.sequence(parts);
        let parts = [self.add(Expr::Block { label, body }), self.get(result)];
        self.sequence(parts)
    }

    pub fn attempt(
        &mut self,
        node: NodeId,
        body: NodeId,
        catches: &[NodeId],
        finally: Option<NodeId>,
        is_used: bool,
    ) -> ExprId {
        let Some(finally) = finally else { return self.catch(body, catches, is_used) };
        let [reason, returned, failed, result] =
            [(); 4].map(|()| self.hidden_variable(Storage::Local));
        let label = self.label();
        let exit = Finally { label, reason, kept: [returned, failed], jumps: Vec::new() };
        self.context.exits.push(Exit::Finally(exit));
        let (guarded, zero) = (self.catch(body, catches, is_used), self.int(0));
        let kept = if is_used { self.set(result, guarded) } else { guarded };
        let completed = [kept, self.set(reason, zero)];
        let (body, error) = (self.sequence(completed), self.hidden_variable(Storage::Temporary));
        let caught = self.get(error);
        let handler = self.jump(Jump::Error, Some(caught));
        let Some(Exit::Finally(Finally { jumps, .. })) = self.context.exits.pop() else {
            unreachable!("it was pushed")
        };
        let body = self.at(node, Expr::Try { body, error, handler });
        let mut parts = vec![self.add(Expr::Block { label, body }), self.effect(finally)];
        for jump in jumps {
            let operands = [self.get(reason), self.int(jump as i64)];
            let is_reason = self.at(node, Expr::Compare(Comparison::Equal, operands));
            let onward = if jump == Jump::Error {
                let error = self.get(failed);
                self.add(Expr::Primitive(Primitive::Rethrow, [error].into()))
            } else {
                let value = (jump == Jump::Return).then(|| self.get(returned));
                self.jump(jump, value)
            };
            parts.push(self.when(is_reason, onward));
        }
        parts.extend(is_used.then(|| self.get(result)));
        self.sequence(parts)
    }

    /// The first catch takes every error.
    fn catch(&mut self, body: NodeId, catches: &[NodeId], is_used: bool) -> ExprId {
        let body = self.node(body, is_used);
        let Some(&catch) = catches.first() else { return body };
        let View::Catch { name, body: handler, .. } = self.ast.view(catch) else { return body };
        let (error, mut parts) =
            (self.hidden_variable(Storage::Temporary), self.enter_scope(catch));
        if let Some(name) = name.filter(|&it| self.ast.kind(it) == Kind::Name) {
            let caught = self.get(error);
            let message = self.primitive(catch, Primitive::Message, &[caught]);
            parts.push(self.declare(name, message));
        }
        parts.push(self.node(handler, is_used));
        let handler = self.sequence(parts);
        self.at(catch, Expr::Try { body, error, handler })
    }
}
