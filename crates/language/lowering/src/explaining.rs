//! For a host that wants a run explained: each condition tells it of its outcome.

use langyard_analysis::Environment;
use langyard_ast::{Ast, Kind, NodeId};
use langyard_core::{Expr, ExprId};
use langyard_syntax::LineIndex;

use crate::{Lowering, Purpose};

const LONGEST_TEXT: usize = 200;

pub struct Explainer {
    /// The index of the host's function.
    function: usize,
    lines: LineIndex,
}

impl Explainer {
    /// A prelude is part of the language, and so is not explained.
    pub fn of(ast: &Ast, environment: &dyn Environment, purpose: Purpose<'_>) -> Option<Self> {
        let function = environment.explainer().filter(|_| !matches!(purpose, Purpose::Prelude))?;
        Some(Self { function, lines: LineIndex::new(&ast.source().text) })
    }
}

impl Lowering<'_> {
    /// The `test` of these operands, which gives a `Bool`.
    pub fn explained<const COUNT: usize>(
        &mut self,
        node: NodeId,
        operands: [(NodeId, ExprId); COUNT],
        test: impl FnOnce(&mut Self, [ExprId; COUNT]) -> ExprId,
    ) -> ExprId {
        let (ast, values) = (self.ast, operands.map(|it| it.1));
        let Some(Explainer { function, lines }) = &self.explainer else {
            return test(self, values);
        };
        let (function, place) =
            (*function, lines.position(&ast.source().text, ast.span(node).start));
        self.bind_all(values, |this, values| {
            let outcome = test(this, values);
            this.bind(outcome, |this, outcome| {
                let mut arguments = vec![
                    this.string(&ast.source().name),
                    this.int(place.line as i64),
                    this.int(place.column as i64),
                    this.string(&written(ast, node)),
                    outcome,
                ];
                for (&(operand, _), value) in
                    operands.iter().zip(values).filter(|it| !is_literal(ast, it.0.0))
                {
                    arguments.extend([this.string(&written(ast, operand)), value]);
                }
                let callee = this.at(node, Expr::Global(function));
                let report = this.at(node, Expr::Call { callee, arguments: arguments.into() });
                this.sequence([report, outcome])
            })
        })
    }
}

fn is_literal(ast: &Ast, node: NodeId) -> bool {
    use Kind::{Array, Char, False, Float, Int, Negate, Null, String, True, Tuple};
    ast.subtree(node).all(|it| {
        matches!(
            ast.kind(it),
            Null | True | False | Int | Float | String | Char | Negate | Array | Tuple
        ) || ast.extension_literal(it).is_some()
    })
}

/// On one line.
fn written(ast: &Ast, node: NodeId) -> String {
    let text = ast.source().text.get(ast.span(node).range()).unwrap_or_default();
    let shown = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    let lines: Vec<&str> =
        shown.split(['\n', '\r']).map(str::trim).filter(|it| !it.is_empty()).collect();
    lines.join(" ") + if shown.len() < text.len() { "…" } else { "" }
}
