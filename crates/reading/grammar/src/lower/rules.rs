//! Lowers the entry, the body of a rule, and the use of one.

use langyard_plan::{Effects, Limit, Op, OpId, Plan, Tag};
use langyard_syntax::flat::{ERROR_KIND, FieldId, NO_FIELD};

use super::{Lowering, Scope, Wanted};
use crate::ir::{Expr, ExprKind, Role, Use};
use crate::resolve::Mode;
use crate::{Entry, Output, kind_of_rule};

impl<'a> Lowering<'a> {
    pub(super) fn entry(&mut self, instance: usize, entry: Entry) -> OpId {
        let (mode, start) = if self.is_yard() {
            (Mode::Plain, self.start_of_input())
        } else {
            (Mode::Tight, Plan::EMPTY)
        };
        let scope = Scope { rule: entry.rule, mode, field: NO_FIELD };
        let mut body = self.use_rule(Use { instance, role: Role::Whole }, scope);
        let end = if entry.is_partial { Plan::EMPTY } else { self.end_of_input() };
        let traits = self.checked.traits.instance(instance);
        if self.output != Output::Tree {
            let everything = self.plan.seq([start, body, end]);
            return self.node(everything, ERROR_KIND, false);
        }
        if !traits.gives_node() || self.checked.root_kind.is_some() {
            body = self.node(body, self.vocabulary.root_kind, traits.leads_with_layout);
        }
        self.plan.seq([start, body, end])
    }

    pub(super) fn rule(&mut self, index: usize, field: FieldId) -> OpId {
        let checked = self.checked;
        let instance = &checked.instances.all[index];
        let scope = Scope { rule: instance.rule, mode: instance.mode, field };
        let is_choice = checked.grammar.rules[instance.rule].is_choice;
        let mut alternatives = Vec::new();
        for alternative in &instance.alternatives {
            let inside = if alternative.site.is_some() { scope.with(NO_FIELD) } else { scope };
            let mut op = self.alternative(alternative, inside);
            op = self.covered(op, alternative, scope);
            op = self.marked_if_outside_dialect(op, alternative, scope);
            let traits = checked.traits.expr(alternative);
            let passes_on = is_choice && alternative.as_use().is_some() && traits.gives_node();
            let site = alternative.site.filter(|_| instance.mode != Mode::Lexical);
            if (site.is_some() || instance.makes_node && !passes_on) && self.output == Output::Tree
            {
                self.plan.has_empty_nodes |= traits.tokenless && self.root != Some(index);
                let tag = Tag { kind: site.unwrap_or(kind_of_rule(instance.rule)), field };
                op = self.marked(op, Op::Wrap { tag, mark: 0 }, traits.leads_with_layout);
            }
            alternatives.push(op);
        }
        let start = if instance.mode == Mode::Tight && self.is_yard() {
            self.plan.add(Op::EndToken)
        } else {
            Plan::EMPTY
        };
        let choice = self.plan.choice(alternatives);
        self.plan.seq([start, choice])
    }

    /// An alternative of a rule, in which every captured text starts out empty.
    fn alternative(&mut self, alternative: &'a Expr, scope: Scope) -> OpId {
        let mut clear = Vec::new();
        alternative.visit(&mut |expr| {
            if let ExprKind::Recall(label) = &expr.kind {
                let next = self.capture_slots.len() as u16;
                let slot = *self.capture_slots.entry((scope.rule, label)).or_insert(next);
                clear.push(self.plan.add(Op::Capture { slot, body: Plan::EMPTY, skips: false }));
            }
        });
        let mut ops: Vec<OpId> = match &alternative.kind {
            ExprKind::Seq(items) => items.iter().map(|item| self.expr(item, scope)).collect(),
            _ => vec![self.inside(alternative, scope)],
        };
        // Clearing waits for the first capture, so that a left-recursive call stays in front.
        let first = ops.iter().position(|&op| self.plan.facts(op).effects.has(Effects::CAPTURES));
        ops.splice(first.unwrap_or(0)..first.unwrap_or(0), clear);
        self.plan.seq(ops)
    }

    pub(super) fn use_rule(&mut self, Use { instance, role }: Use, scope: Scope) -> OpId {
        let limit = match role {
            Role::Whole => Limit::Fixed(0),
            Role::Limited(level) => Limit::Fixed(level),
            Role::Operand(level) => Limit::Operand(level),
            Role::Listed => Limit::Inherited,
            Role::TighterThan(_) => unreachable!("the operators' pass replaces this"),
        };
        let callee = self.checked.instances.all[instance].mode;
        let traits = self.checked.traits.instance(instance);
        let handed_on =
            if traits.gives_node() || callee == Mode::Lexical || !traits.may_have_nodes() {
                NO_FIELD
            } else {
                scope.field
            };
        let call = if callee == Mode::Lexical && scope.mode != Mode::Lexical {
            let token = self.proc(Wanted::Token(instance));
            self.plan.call(token, limit)
        } else {
            let rule = self.proc(Wanted::Rule(instance, handed_on));
            self.plan.call(rule, limit)
        };
        let call = self.at_site(call);
        let field = match scope.field {
            field if field != NO_FIELD && traits.gives_node() => self.plan.add(Op::Field(field)),
            _ => Plan::EMPTY,
        };
        let is_token = (scope.mode, callee) == (Mode::Plain, Mode::Lexical);
        let end = if is_token { self.end_of_whole(instance) } else { Plan::EMPTY };
        let call = self.plan.seq([call, field, end]);
        let after = match (scope.mode, callee) {
            (Mode::Plain, Mode::Plain) | (Mode::Tight, Mode::Tight) => Plan::EMPTY,
            (Mode::Tight, Mode::Plain) => self.unskip(),
            (mode, _) => return self.then_end_token(call, traits.nullable, mode),
        };
        self.plan.seq([call, after])
    }
}
