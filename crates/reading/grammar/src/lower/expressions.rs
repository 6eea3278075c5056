//! Lowers the expressions inside a rule, and their labels.

use langyard_plan::{Layout, Op, OpId, Tag, TokenRole};
use langyard_syntax::flat::{LITERAL_KIND, NO_FIELD};

use super::{Lowering, Scope};
use crate::Output;
use crate::ir::{Expr, ExprKind};
use crate::resolve::Mode;

impl<'a> Lowering<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr, scope: Scope) -> OpId {
        if let Some(site) = expr.site.filter(|_| self.output == Output::Concrete) {
            return self.concrete(expr, site, scope);
        }
        let Some(kind) = expr.site.filter(|_| self.output == Output::Tree) else {
            return self.inside(expr, scope);
        };
        let (body, traits) =
            (self.inside(expr, scope.with(NO_FIELD)), self.checked.traits.expr(expr));
        self.plan.has_empty_nodes |= traits.tokenless;
        self.marked(
            body,
            Op::Wrap { tag: Tag { kind, field: scope.field }, mark: 0 },
            traits.leads_with_layout,
        )
    }

    /// `expr` without the node of its own site.
    pub(super) fn inside(&mut self, expr: &'a Expr, scope: Scope) -> OpId {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, scope.mode),
            ExprKind::Class { class, source } => self.class(class, source, scope.mode),
            ExprKind::Recall(label) => self.recall(label, scope),
            ExprKind::Layout(token) => self.layout_token(*token, scope.mode),
            ExprKind::Use(used) => self.use_rule(*used, scope),
            ExprKind::Seq(items) => {
                let ops: Vec<OpId> = items.iter().map(|item| self.expr(item, scope)).collect();
                self.plan.seq(ops)
            }
            ExprKind::Choice(branches) => {
                let ops: Vec<OpId> = branches
                    .iter()
                    .map(|branch| {
                        let op = self.expr(branch, scope);
                        self.covered(op, branch, scope)
                    })
                    .collect();
                self.plan.choice(ops)
            }
            ExprKind::Repeat { body, min, max, separator } => {
                let may_stall = expr.children().all(|it| self.checked.traits.expr(it).nullable);
                let body = self.expr(body, scope);
                let separator = separator.as_deref().map(|it| self.expr(it, scope.with(NO_FIELD)));
                self.repeat(body, (*min, *max), separator, may_stall)
            }
            ExprKind::Look { body, negated: true } if matches!(&body.kind, ExprKind::Class { source, .. } if source == ".") => {
                self.end(scope.mode)
            }
            ExprKind::Look { body, negated } => {
                let body = self.expr(body, scope.with(NO_FIELD));
                self.plan.add(Op::Look { body, negated: *negated })
            }
            ExprKind::Commit(body) => {
                let body = self.expr(body, scope);
                self.plan.add(Op::Commit(body))
            }
            ExprKind::Label { label, body } => {
                let op = match scope.mode == Mode::Lexical || self.output != Output::Tree {
                    true => self.expr(body, scope),
                    false => self.labelled(body, scope.with(self.checked.field_ids[label])),
                };
                match self.capture_slots.get(&(scope.rule, label.as_str())) {
                    Some(&slot) => self.plan.add(Op::Capture {
                        slot,
                        body: op,
                        skips: scope.mode == Mode::Plain,
                    }),
                    None => op,
                }
            }
            &ExprKind::Binds { level, prefix } => self.plan.add(Op::Binds { level, prefix }),
            ExprKind::Unchained(followers) => {
                let followers = self.expr(followers, scope.with(NO_FIELD));
                let none_follows = self.plan.not(followers);
                self.note_token(none_follows, "", TokenRole::Unchained, scope.mode)
            }
            ExprKind::Start => self.plan.add(Op::Start),
            ExprKind::LineStart => {
                let ways = [self.plan.add(Op::Start), self.plan.layout(Layout::AfterBreak)];
                self.plan.choice(ways)
            }
            &ExprKind::Unbracket { begins } => self.unbracket(begins),
            ExprKind::Skip => self.plan.add(Op::Skip),
            ExprKind::Push(body) => {
                let body = self.expr(body, scope);
                self.plan.add(Op::Push(body))
            }
            ExprKind::Stack(step) => self.stack_step(step, scope.mode),
            ExprKind::Name { .. }
            | ExprKind::Shaped { .. }
            | ExprKind::Token(_)
            | ExprKind::Lazy(_)
            | ExprKind::Regex(_)
            | ExprKind::Except { .. } => {
                unreachable!("no instance of an ordered grammar has these")
            }
        }
    }

    /// `body` under a label: its nodes get the field, and a match without nodes becomes a leaf.
    fn labelled(&mut self, body: &'a Expr, scope: Scope) -> OpId {
        let traits = &self.checked.traits;
        if let ExprKind::Repeat { body: element, min, max, separator } = &body.kind
            && body.site.is_none()
            && (separator.is_some() || traits.expr(element).may_have_nodes())
        {
            let element = self.labelled(element, scope);
            let separator = separator.as_deref().map(|it| self.expr(it, scope.with(NO_FIELD)));
            return self.repeat(element, (*min, *max), separator, false);
        }
        let (op, traits) = (self.expr(body, scope), traits.expr(body));
        if !traits.no_node {
            return op;
        }
        let leaf = Op::WrapBare { tag: Tag { kind: LITERAL_KIND, field: scope.field }, mark: 0 };
        self.marked(op, leaf, traits.leads_with_layout)
    }
}
