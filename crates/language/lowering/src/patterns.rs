//! A pattern becomes tests, which bind its names as they go.

// The literals are patterns too.
#![expect(clippy::wildcard_enum_match_arm)]

use langyard_ast::{Kind, NodeId, View, with_stack};
use langyard_core::{Comparison, Expr, ExprId, Primitive, Tag};

use crate::Lowering;

/// What a pattern has to do, in order.
pub enum Check {
    Test(ExprId),
    Store(ExprId),
}

impl Lowering<'_> {
    /// Whether all the checks pass.
    pub fn passes(&mut self, checks: Vec<Check>) -> ExprId {
        let (mut tests, mut stores) = (Vec::new(), Vec::new());
        for check in checks {
            match check {
                Check::Store(store) => stores.push(store),
                Check::Test(test) => {
                    stores.push(test);
                    tests.push(self.sequence(std::mem::take(&mut stores)));
                }
            }
        }
        if !stores.is_empty() {
            stores.push(self.bool(true));
            tests.push(self.sequence(stores));
        }
        self.joined(&tests, Self::both, true)
    }

    pub fn matches(&mut self, pattern: NodeId, subject: ExprId) -> ExprId {
        let mut checks = Vec::new();
        self.pattern(pattern, subject, &mut checks);
        self.passes(checks)
    }

    /// The subject may be used at will.
    pub fn pattern(&mut self, node: NodeId, subject: ExprId, checks: &mut Vec<Check>) {
        let ast = self.ast;
        checks.extend(ast.bound_name(node).map(|name| Check::Store(self.declare(name, subject))));
        with_stack(|| match ast.view(node) {
            View::Wildcard | View::NamePattern { .. } => {}
            View::AsPattern { pattern, .. } => self.pattern(pattern, subject, checks),
            View::OrPattern { alternatives } => {
                let tests =
                    Vec::from_iter(alternatives.iter().map(|&it| self.matches(it, subject)));
                checks.push(Check::Test(self.joined(&tests, Self::either, false)));
            }
            View::TuplePattern { items } => {
                self.items(node, (Tag::Tuple, subject), (items, None), checks)
            }
            View::ListPattern { items } => {
                self.items(node, (Tag::Array, subject), (items, None), checks)
            }
            View::ConsPattern { .. } => {
                let (mut heads, mut rest) = (Vec::new(), node);
                while let View::ConsPattern { head, tail } = ast.view(rest) {
                    heads.push(head);
                    rest = tail;
                }
                let last = if let View::ListPattern { items } = ast.view(rest) {
                    Some(items)
                } else {
                    None
                };
                heads.extend(last.into_iter().flatten());
                self.items(
                    node,
                    (Tag::Array, subject),
                    (&heads, last.is_none().then_some(rest)),
                    checks,
                );
            }
            View::ConstructorPattern { name, fields } => {
                self.fields(node, name, (fields, subject), checks)
            }
            View::RecordPattern { entries } => {
                checks.push(Check::Test(self.has_tag(Tag::Record, subject)));
                for &entry in entries {
                    let View::EntryPattern { key, pattern } = ast.view(entry) else { continue };
                    let operands = [subject, self.string(ast.name(key))];
                    let found = self.primitive(entry, Primitive::Lookup, &operands);
                    checks.push(Check::Test(self.bind(found, |this, found| {
                        let (is_unset, matches) =
                            (this.has_tag(Tag::Unset, found), this.matches(pattern, found));
                        let is_there = this.not(is_unset);
                        this.both(is_there, matches)
                    })));
                }
            }
            _ => checks.push(Check::Test(self.equals(
                node,
                subject,
                ast.children(node).next().unwrap_or(node),
            ))),
        });
    }

    fn equals(&mut self, pattern: NodeId, subject: ExprId, value: NodeId) -> ExprId {
        let operands = [subject, self.value(value)];
        self.at(pattern, Expr::Compare(Comparison::Equal, operands))
    }

    /// A part of the subject, which is worked out at most once.
    fn part(&mut self, pattern: NodeId, value: ExprId, checks: &mut Vec<Check>) {
        match self.ast.kind(pattern) {
            Kind::Wildcard | Kind::NamePattern => self.pattern(pattern, value, checks),
            _ => checks
                .push(Check::Test(self.bind(value, |this, value| this.matches(pattern, value)))),
        }
    }

    fn items(
        &mut self,
        node: NodeId,
        (tag, subject): (Tag, ExprId),
        (items, rest): (&[NodeId], Option<NodeId>),
        checks: &mut Vec<Check>,
    ) {
        let length = self.at(node, Expr::Member(self.plain_access(subject, "length")));
        let comparison =
            if rest.is_some() { Comparison::GreaterOrEqual } else { Comparison::Equal };
        let count = self.int(items.len() as i64);
        checks.extend(
            [self.has_tag(tag, subject), self.at(node, Expr::Compare(comparison, [length, count]))]
                .map(Check::Test),
        );
        for (index, &item) in (0..).zip(items) {
            let operands = [subject, self.int(index)];
            let element = self.primitive(item, Primitive::Element, &operands);
            self.part(item, element, checks);
        }
        if let Some(rest) = rest {
            let tail = self.call_member(rest, subject, "slice", &[count]);
            self.part(rest, tail, checks);
        }
    }

    fn fields(
        &mut self,
        node: NodeId,
        name: NodeId,
        (fields, subject): (&[NodeId], ExprId),
        checks: &mut Vec<Check>,
    ) {
        let origin = self.resolution.origin((self.ast, self.environment), name);
        let names = origin.and_then(|(ast, it)| ast.field_names(it));
        let names = names.unwrap_or_else(|| (0..fields.len()).map(|it| it.to_string()).collect());
        if names.len() != fields.len() {
            let message = langyard_analysis::wrong_field_count(
                self.ast.name(name),
                names.len(),
                fields.len(),
            );
            return checks.push(Check::Store(self.fail(node, &message)));
        }
        let operands = [subject, self.read(name)];
        checks.push(Check::Test(
            match fields.is_empty()
                && origin.is_none_or(|(ast, it)| ast.kind(it) != Kind::Structure)
            {
                true => self.at(node, Expr::Compare(Comparison::Equal, operands)),
                false => self.primitive(node, Primitive::IsInstance, &operands),
            },
        ));
        for (&field, name) in fields.iter().zip(names) {
            let value = self.at(field, Expr::Member(self.plain_access(subject, &name)));
            self.part(field, value, checks);
        }
    }
}
