//! `Match`, guards and `Unpack`, which all come down to a chain of tests.

use langyard_ast::{NodeId, View, with_stack};
use langyard_core::{Comparison, Expr, ExprId, Primitive, Storage};

use crate::Lowering;
use crate::patterns::Check;

/// Of a value that matches nothing, the message has so many characters.
const LONGEST_SHOWN: i64 = 200;

impl Lowering<'_> {
    pub fn matching(
        &mut self,
        node: NodeId,
        subjects: &[NodeId],
        arms: &[NodeId],
        is_used: bool,
    ) -> ExprId {
        let (ast, mut parts, mut values) = (self.ast, Vec::new(), Vec::new());
        for &subject in subjects {
            let is_steady = self.certain(subject).is_some_and(|it| {
                let variable = &self.resolution.variables[it];
                !variable.is_assigned
                    && !variable.is_redeclared
                    && self.module.variables[it].storage == Storage::Local
            });
            let value = self.value(subject);
            if is_steady && matches!(self.module[value].expr, Expr::Get(_)) {
                values.push(value);
                continue;
            }
            let kept = self.hidden_variable(Storage::Local);
            parts.push(self.set(kept, value));
            values.push(self.get(kept));
        }
        let mut branches = Vec::new();
        for (arm, (patterns, guard, body)) in arms.iter().filter_map(|&it| Some((it, ast.arm(it)?)))
        {
            let mut checks = Vec::from_iter(self.enter_scope(arm).into_iter().map(Check::Store));
            patterns
                .iter()
                .zip(&values)
                .for_each(|(&it, &value)| self.pattern(it, value, &mut checks));
            checks.extend(guard.map(|it| Check::Test(self.test(it))));
            self.branches(checks, (body, is_used), &mut branches);
        }
        let name = arms.first().and_then(|&it| ast.name_of(it));
        let message = name.map_or("no case matches ".to_owned(), |it| {
            format!("no equation of `{}` matches ", ast.name(it))
        });
        let none = self.fail_with_values(name.unwrap_or(node), &message, &values);
        parts.push(self.first_of(branches, none));
        self.sequence(parts)
    }

    pub fn guards(&mut self, node: NodeId, is_used: bool) -> ExprId {
        let mut branches = Vec::new();
        self.branches(Vec::new(), (node, is_used), &mut branches);
        let none = self.fail(node, "no guard holds");
        self.first_of(branches, none)
    }

    /// Adds a test and a value for the body, or for each of its guards.
    fn branches(
        &mut self,
        mut checks: Vec<Check>,
        (body, is_used): (NodeId, bool),
        found: &mut Vec<(ExprId, ExprId)>,
    ) {
        let ast = self.ast;
        if let View::Let { declarations, body: inner } = ast.view(body) {
            let mut parts = self.enter_statements(body, declarations);
            parts.extend(declarations.iter().map(|&it| self.effect(it)));
            checks.extend(parts.into_iter().map(Check::Store));
            return with_stack(|| self.branches(checks, (inner, is_used), found));
        }
        let View::Guards { guards } = ast.view(body) else {
            // What follows the last test belongs to the body.
            let tests =
                checks.iter().rposition(|it| matches!(it, Check::Test(_))).map_or(0, |it| it + 1);
            let mut parts = Vec::from_iter(
                checks.drain(tests..).map(|(Check::Store(it) | Check::Test(it))| it),
            );
            parts.push(self.node(body, is_used));
            return found.push((self.passes(checks), self.sequence(parts)));
        };
        let (is_entered, passes) = (self.hidden_variable(Storage::Local), self.passes(checks));
        let mut first = Some(self.set(is_entered, passes));
        for &guard in guards {
            let View::Guard { test, body } = ast.view(guard) else { continue };
            let mut checks = Vec::from_iter(first.take().map(Check::Store));
            checks.push(Check::Test(self.get(is_entered)));
            checks.extend(test.map(|it| Check::Test(self.test(it))));
            found.push((self.passes(checks), self.node(body, is_used)));
        }
    }

    pub fn unpack(&mut self, pattern: NodeId, value: NodeId) -> ExprId {
        let value = self.value(value);
        self.bind(value, |this, value| {
            let (matches, nothing) = (this.matches(pattern, value), this.void());
            let wrong = this.fail_with_values(pattern, "this pattern does not match ", &[value]);
            this.choose(matches, nothing, wrong)
        })
    }

    /// A string has its quotes, and several values are in brackets.
    fn fail_with_values(&mut self, node: NodeId, message: &str, values: &[ExprId]) -> ExprId {
        let tuple = self.primitive(node, Primitive::Tuple, values);
        let mut text = self.primitive(node, Primitive::Template, &[tuple]);
        if values.len() == 1 {
            let ends = [1, -1].map(|it| self.int(it));
            text = self.call_member(node, text, "slice", &ends);
        }
        self.bind(text, |this, text| {
            let ends @ [_, most] = [0, LONGEST_SHOWN].map(|it| this.int(it));
            let length = this.at(node, Expr::Member(this.plain_access(text, "length")));
            let is_long = this.at(node, Expr::Compare(Comparison::Greater, [length, most]));
            let [message, dots, nothing] = [message, "…", ""].map(|it| this.string(it));
            let parts = [
                message,
                this.call_member(node, text, "slice", &ends),
                this.choose(is_long, dots, nothing),
            ];
            let message = this.primitive(node, Primitive::Template, &parts);
            this.primitive(node, Primitive::Throw, &[message])
        })
    }
}
