//! Finds the case that a match leaves out, and the arms that can never be reached.
//!
//! Both ask whether a row of patterns matches a value that no earlier row does (Maranget, "Warnings
//! for pattern matching", 2007).

use std::rc::Rc;

use langyard_ast::{Kind, NodeId, Setting, View, with_stack};
use langyard_syntax::Diagnostic;

use super::Checker;
use super::table::Declared;
use crate::flow;

/// The question is NP-hard. After looking at so many patterns for each one of a match, it is dropped.
const STEPS_PER_PATTERN: usize = 2_000;
/// A longer list is taken for a value of which nothing is known.
const LONGEST_LIST: usize = 64;

#[derive(Clone)]
enum Shape {
    Any,
    Made(Head, Rc<[Shape]>),
    Either(Rc<[Shape]>),
}

#[derive(Clone, PartialEq)]
enum Head {
    /// A variant or a structure.
    Constructor(Declared),
    Tuple(usize),
    Empty,
    Cons,
    Bool(bool),
    Int(i64),
    Text(Rc<str>),
    /// It matches some values, and is like no other pattern.
    Unknown(NodeId),
}

/// Its first column comes last.
type Row = Vec<Shape>;

struct Search<'a, 'b> {
    checker: &'a Checker<'b>,
    steps_left: usize,
}

impl Checker<'_> {
    pub(super) fn check_coverage(&mut self, node: NodeId, width: usize, arms: &[NodeId]) {
        let (ast, mut is_known) = (self.ast, true);
        let row = |&arm: &NodeId| {
            let (patterns, guard, body) = ast.arm(arm)?;
            let row: Row = patterns.iter().rev().map(|&it| self.shape(it, &mut is_known)).collect();
            let is_sure = guard.is_none_or(|it| ast.kind(it) == Kind::True);
            Some((arm, row, is_sure && !flow::may_fall_through(ast, body)))
        };
        let all: Vec<(NodeId, Row, bool)> = arms.iter().filter_map(row).collect();
        let size: usize = all.iter().map(|it| 1 + it.1.len()).sum();
        let mut search = Search { checker: self, steps_left: STEPS_PER_PATTERN * size };
        let (mut rows, mut found) = (Vec::new(), Vec::new());
        for (arm, row, is_sure) in all {
            if search.uncovered(&rows, &row).is_none() && search.steps_left > 0 {
                let warning = Diagnostic::warning(ast.span(arm), "this case can never be reached");
                found.push(warning.with_help("the cases before it take all that it matches"));
            }
            rows.extend(is_sure.then_some(row));
        }
        let missing = search
            .uncovered(&rows, &vec![Shape::Any; width])
            .filter(|_| is_known && search.steps_left > 0);
        if let Some(example) = missing {
            let name = arms.first().and_then(|&it| ast.name_of(it));
            let is_curried = ast.has(Setting::Curried) && name.is_some();
            let shown = example.iter().rev().map(|it| self.example(it, is_curried));
            let shown = Vec::from_iter(shown).join(if is_curried { " " } else { ", " });
            let message = match name.map(|it| ast.name(it)) {
                _ if example.iter().all(|it| matches!(it, Shape::Any))
                    && rows.len() < arms.len() =>
                {
                    "a case is missing, for when no guard holds".to_owned()
                }
                Some(name) if is_curried => format!("a case is missing, such as `{name} {shown}`"),
                Some(name) => format!("a case is missing, such as `{name}({shown})`"),
                None => format!("a case is missing, such as `{shown}`"),
            };
            let place = name.or(ast.children(node).next()).unwrap_or(node);
            found.push(Diagnostic::warning(ast.span(place), message));
        }
        found.into_iter().for_each(|it| self.report(node, it));
    }

    fn shape(&mut self, node: NodeId, is_known: &mut bool) -> Shape {
        let ast = self.ast;
        let parts = with_stack(|| {
            Vec::from_iter(ast.parts_of_pattern(node).map(|it| self.shape(it, is_known)))
        });
        let head = match ast.view(node) {
            View::Wildcard | View::NamePattern { .. } => return Shape::Any,
            View::AsPattern { .. } | View::OrPattern { .. } => return Shape::Either(parts.into()),
            View::ListPattern { items } if items.len() <= LONGEST_LIST => {
                let empty = Shape::Made(Head::Empty, [].into());
                return parts
                    .into_iter()
                    .rfold(empty, |tail, head| Shape::Made(Head::Cons, [head, tail].into()));
            }
            View::TuplePattern { items } => Head::Tuple(items.len()),
            View::ConsPattern { .. } => Head::Cons,
            View::True | View::False => Head::Bool(ast.kind(node) == Kind::True),
            View::Int { value } => Head::Int(value),
            View::String { value } | View::Char { value } => Head::Text(ast.text(value).into()),
            View::ConstructorPattern { name, .. }
                if let Some(it) = self.declaration_of(name)
                    && self
                        .ast_of(it)
                        .field_names(it.node)
                        .is_some_and(|it| it.len() == parts.len()) =>
            {
                Head::Constructor(it)
            }
            view => {
                *is_known &= matches!(view, View::Null | View::Float { .. } | View::Decimal { .. });
                return Shape::Made(Head::Unknown(node), [].into());
            }
        };
        Shape::Made(head, parts.into())
    }

    /// All the heads of the type that has this one, each with its count of parts, if they are few.
    fn family(&self, head: &Head) -> Option<Vec<(Head, usize)>> {
        Some(match *head {
            Head::Tuple(count) => vec![(head.clone(), count)],
            Head::Empty | Head::Cons => vec![(Head::Empty, 0), (Head::Cons, 2)],
            Head::Bool(_) => vec![(Head::Bool(true), 0), (Head::Bool(false), 0)],
            Head::Constructor(own) => {
                let ast = self.ast_of(own);
                let all =
                    self.data_of(own).map_or(vec![own.node], |it| ast.variants(it.node).to_vec());
                let count = |node| ast.field_names(node).map_or(0, |it| it.len());
                all.into_iter()
                    .map(|node| (Head::Constructor(Declared { node, ..own }), count(node)))
                    .collect()
            }
            Head::Int(_) | Head::Text(_) | Head::Unknown(_) => return None,
        })
    }

    /// As one operand, if `needs_brackets`.
    fn example(&self, shape: &Shape, needs_brackets: bool) -> String {
        let Shape::Made(head, parts) = shape else { return "_".to_owned() };
        let all = |is_bare: bool| {
            let parts =
                with_stack(|| Vec::from_iter(parts.iter().map(|it| self.example(it, is_bare))));
            parts.join(if is_bare { " " } else { ", " })
        };
        match head {
            &Head::Constructor(it) if parts.is_empty() => self.name_of(it).to_owned(),
            &Head::Constructor(it) if !self.ast.has(Setting::Curried) => {
                format!("{}({})", self.name_of(it), all(false))
            }
            &Head::Constructor(it) if needs_brackets => {
                format!("({} {})", self.name_of(it), all(true))
            }
            &Head::Constructor(it) => format!("{} {}", self.name_of(it), all(true)),
            Head::Tuple(_) => format!("({})", all(false)),
            // Any list will do for the rest, and so the empty one does.
            Head::Empty | Head::Cons => {
                let (mut items, mut rest) = (Vec::new(), shape);
                while let Shape::Made(Head::Cons, pair) = rest {
                    items.push(with_stack(|| self.example(&pair[0], false)));
                    rest = &pair[1];
                }
                format!("[{}]", items.join(", "))
            }
            &Head::Bool(value) => {
                langyard_ast::Conventions::of(self.ast).style.bools[usize::from(value)].to_string()
            }
            Head::Int(value) => value.to_string(),
            Head::Text(text) => format!("{text:?}"),
            Head::Unknown(_) => "_".to_owned(),
        }
    }
}

impl Search<'_, '_> {
    /// Values that match `wanted` and none of the rows.
    fn uncovered(&mut self, rows: &[Row], wanted: &[Shape]) -> Option<Row> {
        self.spend((1 + rows.len()) * (1 + wanted.len()))?;
        let Some((first, rest)) = wanted.split_last() else {
            return rows.is_empty().then(Vec::new);
        };
        with_stack(|| match first {
            Shape::Either(all) => all
                .iter()
                .find_map(|it| self.uncovered(rows, &[rest, std::slice::from_ref(it)].concat())),
            Shape::Made(head, parts) => self.uncovered_with(rows, (head, parts), rest),
            Shape::Any => self.uncovered_by_any(rows, rest),
        })
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        (self.steps_left > 0).then_some(())
    }

    fn uncovered_with(
        &mut self,
        rows: &[Row],
        (head, parts): (&Head, &[Shape]),
        rest: &[Shape],
    ) -> Option<Row> {
        let opened = |rest: &[Shape], parts: &[Shape]| {
            rest.iter().chain(parts.iter().rev()).cloned().collect::<Row>()
        };
        let (mut kept, any) = (Vec::new(), vec![Shape::Any; parts.len()]);
        for (first, rest) in alternatives(rows) {
            self.spend(1)?;
            match first {
                Shape::Made(own, parts) if own == head => kept.push(opened(rest, parts)),
                Shape::Any => kept.push(opened(rest, &any)),
                _ => {}
            }
        }
        let mut example = self.uncovered(&kept, &opened(rest, parts))?;
        let parts = example.drain(rest.len()..).rev().collect();
        example.push(Shape::Made(head.clone(), parts));
        Some(example)
    }

    fn uncovered_by_any(&mut self, rows: &[Row], rest: &[Shape]) -> Option<Row> {
        let (mut heads, mut open) = (Vec::new(), Vec::new());
        for (first, rest) in alternatives(rows) {
            if let Shape::Made(head, _) = first {
                heads.push(head)
            } else {
                open.push(rest.to_vec())
            }
        }
        let family = heads.first().and_then(|it| self.checker.family(it)).unwrap_or_default();
        self.spend(heads.len() * (1 + family.len()))?;
        let lacking = family.iter().find(|it| !heads.contains(&&it.0));
        // A column that mixes types may hold any value.
        let is_of_family = |&head: &&Head| family.iter().any(|it| it.0 == *head);
        if !family.is_empty() && lacking.is_none() && heads.iter().all(is_of_family) {
            return family.iter().find_map(|(head, count)| {
                self.uncovered_with(rows, (head, &vec![Shape::Any; *count]), rest)
            });
        }
        let mut example = self.uncovered(&open, rest)?;
        let number = || {
            let taken: rustc_hash::FxHashSet<i64> = heads
                .iter()
                .filter_map(|it| if let Head::Int(it) = it { Some(*it) } else { None })
                .collect();
            (0..)
                .find(|it| !taken.contains(it))
                .filter(|_| !taken.is_empty())
                .map(|it| (Head::Int(it), 0))
        };
        let made = |(head, count)| Shape::Made(head, vec![Shape::Any; count].into());
        example.push(lacking.cloned().or_else(number).map_or(Shape::Any, made));
        Some(example)
    }
}

/// Each alternative of the first column of each row, with the rest of that row.
fn alternatives(rows: &[Row]) -> Vec<(&Shape, &[Shape])> {
    let (mut due, mut found) =
        (Vec::from_iter(rows.iter().rev().filter_map(|it| it.split_last())), Vec::new());
    while let Some((first, rest)) = due.pop() {
        match first {
            Shape::Either(all) => due.extend(all.iter().rev().map(|it| (it, rest))),
            _ => found.push((first, rest)),
        }
    }
    found
}
