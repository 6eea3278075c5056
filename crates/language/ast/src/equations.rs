//! Makes one function of the equations that follow one another under one name.
//!
//! An action sees a single equation, so this happens where they meet: in a list of statements.

use langyard_syntax::Span;

use crate::{Argument, Builder, Holds, Kind, Modifier, NodeId, Slot, Sort, Spec};

struct Equation<'a> {
    node: NodeId,
    name: NodeId,
    patterns: &'a [NodeId],
    body: NodeId,
    has_guard: bool,
}

impl Builder {
    pub(crate) fn add_with_functions(
        &mut self,
        kind: Kind,
        span: Span,
        arguments: &[Argument<'_>],
    ) -> Result<NodeId, String> {
        let mut lists = Vec::new();
        for (slot, argument) in Spec::of(kind).slots.iter().zip(arguments) {
            lists.push(match (slot.holds, argument) {
                (Holds::Many(sort @ (Sort::Code | Sort::Declaration)), Argument::List(nodes)) => {
                    Some(self.joined(nodes, sort == Sort::Declaration)?)
                }
                _ => None,
            });
        }
        let mut arguments = arguments.to_vec();
        for (argument, list) in arguments.iter_mut().zip(&lists) {
            *argument = list.as_deref().map_or(*argument, Argument::List);
        }
        self.add_as_given(kind, span, &arguments)
    }

    fn joined(&mut self, nodes: &[NodeId], are_members: bool) -> Result<Vec<NodeId>, String> {
        let name = |&node: &NodeId| match self.value(self.equation(node)?.name)? {
            Argument::Text(text) => Some(text),
            _ => None,
        };
        let runs = nodes.chunk_by(|one, next| name(one).is_some() && name(one) == name(next));
        let runs: Vec<&[NodeId]> = runs.collect();
        runs.into_iter().map(|run| self.function(run, are_members)).collect()
    }

    /// The equation that the node is, or that its modifiers stand around.
    fn equation(&self, mut node: NodeId) -> Option<Equation<'_>> {
        while Modifier::has(self.arena.nodes.get(node.index())?.kind) {
            node = self.arena.children(node).next()?;
        }
        let mut slots = self.arena.slots(node).filter(|_| self.kind(node) == Kind::Equation);
        let (Slot::Node(name), Slot::List(patterns), Slot::Node(body), guard) =
            (slots.next()?, slots.next()?, slots.next()?, slots.next()?)
        else {
            return None;
        };
        Some(Equation { node, name, patterns, body, has_guard: matches!(guard, Slot::Node(_)) })
    }

    /// What stands for a run of equations, with the modifiers of the first. Any other node stays.
    fn function(&mut self, run: &[NodeId], is_member: bool) -> Result<NodeId, String> {
        let Some(first) = self.equation(run[0]) else { return Ok(run[0]) };
        let Equation { name, body, has_guard, .. } = first;
        let patterns = first.patterns.to_vec();
        let (start, end) = (self.span(run[0]).start, self.span(run[run.len() - 1]).end);
        let span = Span::new(start, end.max(start));
        let only_binds = patterns.iter().all(|&it| self.kind(it) == Kind::NamePattern);
        let is_plain = run.len() == 1 && !has_guard && !self.needs_an_arm(body);
        let (names, body) = if is_plain && only_binds && self.are_distinct(&patterns) {
            (patterns.iter().flat_map(|&it| self.arena.children(it)).collect(), body)
        } else {
            let place = Span::new(self.span(name).end, self.span(name).end);
            let hidden = |number| {
                self.add_as_given(
                    Kind::Name,
                    place,
                    &[Argument::Text(&format!("argument {number}"))],
                )
            };
            let names = (1..=patterns.len()).map(hidden).collect::<Result<Vec<_>, _>>()?;
            let arms = Vec::from_iter(run.iter().filter_map(|&it| Some(self.equation(it)?.node)));
            let slots = [Argument::List(&names), Argument::List(&arms)];
            let body = self.add_as_given(Kind::Match, span, &slots)?;
            self.arena.nodes[body.index()].is_nested = true;
            (names, body)
        };
        let parameter =
            |&it: &NodeId| self.add_as_given(Kind::Parameter, self.span(it), &[Argument::Node(it)]);
        let parameters = names.iter().map(parameter).collect::<Result<Vec<_>, _>>()?;
        let (name, body) = (Argument::Node(name), Argument::Node(body));
        let declaration = match parameters.is_empty() && !is_member {
            true => self.add_as_given(Kind::Constant, span, &[name, body]),
            false => {
                self.add_as_given(Kind::Function, span, &[name, Argument::List(&parameters), body])
            }
        };
        let around = std::iter::successors(Some(run[0]), |&it| self.arena.children(it).next());
        let modifiers =
            Vec::from_iter(around.map(|it| self.kind(it)).take_while(|&it| Modifier::has(it)));
        modifiers.into_iter().try_rfold(declaration?, |inner, kind| {
            self.add_as_given(kind, span, &[Argument::Node(inner)])
        })
    }

    /// The block of a function would give no value, and guards may leave out a case.
    fn needs_an_arm(&self, body: NodeId) -> bool {
        let inside =
            |&it: &NodeId| self.arena.children(it).last().filter(|_| self.kind(it) == Kind::Let);
        let innermost = std::iter::successors(Some(body), inside).last().unwrap_or(body);
        self.kind(body) == Kind::Block || self.kind(innermost) == Kind::Guards
    }

    fn are_distinct(&self, patterns: &[NodeId]) -> bool {
        let mut seen = std::collections::HashSet::new();
        patterns.iter().flat_map(|&it| self.arena.children(it)).all(|name| match self.value(name) {
            Some(Argument::Text(text)) => seen.insert(text),
            _ => true,
        })
    }
}
