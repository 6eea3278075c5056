//! nearley's macros. A call becomes a group, in which a parameter is a copy of its argument.

use langyard_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::Fallible;
use crate::ir::{Expr, ExprKind, MAX_EXPR_DEPTH};
use crate::resolve::MAX_TOTAL_SIZE;

#[derive(Default)]
pub struct Macros {
    /// The parameters, each with its `$`, and the body.
    pub defined: FxHashMap<String, (Vec<String>, Expr)>,
    size: usize,
    /// The macros that are being expanded.
    open: Vec<String>,
}

impl Macros {
    pub fn expand(&mut self, expr: &mut Expr) -> Fallible<()> {
        self.expand_in(expr, &mut Vec::new(), 0)
    }

    /// A macro also sees the parameters of those that call it.
    fn expand_in(
        &mut self,
        expr: &mut Expr,
        bound: &mut Vec<(String, Expr)>,
        depth: usize,
    ) -> Fallible<()> {
        let span = expr.span;
        let fail = |message: String| Err(Diagnostic::error(span, message).into());
        self.size += weight(expr);
        if depth > 2 * MAX_EXPR_DEPTH || self.size > MAX_TOTAL_SIZE {
            return fail("this grows too large once its macros are expanded".to_owned());
        }
        expr.children_mut().try_for_each(|child| self.expand_in(child, bound, depth + 1))?;
        let ExprKind::Name { name, arguments } = &mut expr.kind else { return Ok(()) };
        if name.starts_with('$') {
            let Some((_, value)) = bound.iter().rfind(|(parameter, _)| parameter == name) else {
                return fail(format!("no macro here has the parameter `{name}`"));
            };
            value.visit(&mut |part| self.size += weight(part));
            if depth + value.depth() > 2 * MAX_EXPR_DEPTH {
                return Err(crate::yard::too_deep(span).into());
            }
            expr.kind = value.kind.clone();
        } else if !arguments.is_empty() {
            let Some((parameters, mut body)) = self.defined.get(name).cloned() else {
                return fail(format!("no macro `{name}` is defined above this place"));
            };
            if parameters.len() != arguments.len() {
                let plural = if parameters.len() == 1 { "" } else { "s" };
                return fail(format!(
                    "`{name}` takes {} argument{plural}, not {}",
                    parameters.len(),
                    arguments.len()
                ));
            }
            if self.open.contains(name) {
                return fail(format!("the macro `{name}` cannot call itself"));
            }
            self.open.push(name.clone());
            let outer = bound.len();
            bound.extend(parameters.into_iter().zip(std::mem::take(arguments)));
            self.expand_in(&mut body, bound, depth + 1)?;
            bound.truncate(outer);
            self.open.pop();
            expr.kind = body.kind;
        }
        Ok(())
    }
}

/// Without its children. Each character of a literal becomes a symbol.
fn weight(expr: &Expr) -> usize {
    match &expr.kind {
        ExprKind::Literal(literal) => literal.text.len().max(1),
        ExprKind::Class { source: text, .. } | ExprKind::Name { name: text, .. } => {
            1 + text.len() / 16
        }
        _ => 1,
    }
}
