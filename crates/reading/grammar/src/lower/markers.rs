//! Lowers the nodes that say which alternatives have matched, for coverage and for dialects,
//! and those of a concrete tree.

use langyard_plan::{Op, OpId, Plan, Tag};
use langyard_syntax::flat::{FieldId, KindId, MISSING, NO_FIELD};

use super::{Lowering, Scope};
use crate::Output;
use crate::ir::{Expr, ExprKind};
use crate::modules::dialect::Marker;
use crate::resolve::Mode;

impl<'a> Lowering<'a> {
    pub(super) fn concrete(&mut self, expr: &'a Expr, kind: KindId, scope: Scope) -> OpId {
        let is_sequence = matches!(expr.kind, ExprKind::Seq(_));
        let is_marker = matches!(expr.kind, ExprKind::Layout(_) | ExprKind::Unbracket { .. });
        self.token_site = (!is_sequence && !is_marker).then_some(kind);
        let op = self.inside(expr, scope);
        self.token_site = None;
        if is_marker {
            let leaf = self.empty_leaf(kind, NO_FIELD);
            self.plan.seq([op, leaf])
        } else if is_sequence {
            self.node(op, kind, false)
        } else {
            op
        }
    }

    /// `op`, and then a leaf that says that `alternative` matched, if the plan is for coverage.
    pub(super) fn covered(&mut self, op: OpId, alternative: &Expr, scope: Scope) -> OpId {
        let Ok(index) = self.alternatives.binary_search(&(alternative.span, scope.rule)) else {
            return op;
        };
        let (kind, field) = (index / usize::from(MISSING) + 1, index % usize::from(MISSING));
        let leaf = self.empty_leaf(kind as KindId, field as FieldId);
        self.plan.seq([op, leaf])
    }

    pub(super) fn marked_if_outside_dialect(
        &mut self,
        op: OpId,
        alternative: &Expr,
        scope: Scope,
    ) -> OpId {
        let checked = self.checked;
        let (modules, start) = (&checked.grammar.modules, checked.names.start);
        // Every dialect starts where the whole grammar does.
        let is_start = scope.rule == start
            && modules.at(alternative.span) == modules.at(checked.grammar.rules[start].name.span);
        let foreign = modules
            .outside_dialect(alternative.span)
            .filter(|_| self.output == Output::OutsideDialect && !is_start);
        let Some(field) = foreign.map(|module| module as FieldId) else { return op };
        if scope.mode == Mode::Lexical {
            let [open, close] = [Marker::Open, Marker::Close]
                .map(|marker| self.empty_leaf(marker as KindId, field));
            return self.plan.seq([open, op, close]);
        }
        let wrap = Op::Wrap { tag: Tag { kind: Marker::Match as KindId, field }, mark: 0 };
        self.marked(op, wrap, checked.traits.expr(alternative).leads_with_layout)
    }

    pub(super) fn unskip(&mut self) -> OpId {
        let unskip = self.plan.add(Op::Unskip);
        let marker = match self.output {
            Output::OutsideDialect => self.empty_leaf(Marker::Unskip as KindId, NO_FIELD),
            _ => Plan::EMPTY,
        };
        self.plan.seq([unskip, marker])
    }

    fn empty_leaf(&mut self, kind: KindId, field: FieldId) -> OpId {
        self.plan.add(Op::Leaf { tag: Tag { kind, field }, body: Plan::EMPTY })
    }
}
