//! The meaning of a grammar, written down as plainly as it can be. It skips before each token,
//! recurses freely, and shares no code with the engines.

use std::collections::HashMap;

use crate::grammar::{CLASSES, Expr, Grammar, Kind};

#[derive(Clone)]
pub struct Node {
    kind: String,
    field: Option<&'static str>,
    /// From the first token to the last, if there are any.
    span: Option<(usize, usize)>,
    children: Vec<Node>,
}

/// What has been matched so far in one rule.
#[derive(Clone, Default)]
struct State {
    pos: usize,
    /// Whether blanks may come before the next token.
    may_skip: bool,
    tokens: Vec<(usize, usize)>,
    nodes: Vec<Node>,
    captures: HashMap<&'static str, String>,
}

enum Failure {
    Plain,
    Committed,
}

pub struct Reference<'a> {
    pub grammar: &'a Grammar,
    pub text: &'a str,
    /// The rules that always give one node without a field, which the test takes from the product.
    pub gives_node: &'a [bool],
}

impl Reference<'_> {
    /// The nodes in post-order: kind, field, span and number of children.
    pub fn parse(&self) -> Option<Vec<String>> {
        let start = State { may_skip: true, ..State::default() };
        let state = self.expr(&Expr::Call(0), Kind::Plain, start).ok()?;
        let root = if self.gives_node[0] {
            state.nodes[0].clone()
        } else {
            node(&self.grammar.rules[0].name, &state)
        };
        (self.skip(state.pos) == self.text.len()).then(|| describe(&root))
    }

    fn expr(&self, expr: &Expr, mode: Kind, state: State) -> Result<State, Failure> {
        match expr {
            Expr::Literal(literal) => self.token(mode, state, |pos| {
                let is_keyword = mode == Kind::Plain && self.is_keyword(literal);
                let is_whole =
                    !is_keyword || self.word(self.text, pos) == Some(pos + literal.len());
                (self.text[pos..].starts_with(literal) && is_whole).then_some(pos + literal.len())
            }),
            Expr::Class(class) => self.token(mode, state, |pos| {
                let next = self.text[pos..]
                    .chars()
                    .next()
                    .filter(|&next| CLASSES[*class].1.contains(next));
                next.map(|next| pos + next.len_utf8())
            }),
            Expr::Recall(label) => {
                let captured = state.captures.get(label).cloned().unwrap_or_default();
                self.token(mode, state, |pos| {
                    self.text[pos..].starts_with(&captured).then_some(pos + captured.len())
                })
            }
            Expr::Call(rule) => self.call(*rule, mode, state),
            Expr::Choice(alternatives) => {
                first(alternatives.iter().map(|items| self.sequence(items, mode, state.clone())))
            }
            Expr::Repeat(body, min, max) => {
                repeat(state, *min, *max, |state| self.expr(body, mode, state))
            }
            Expr::Separated(body, separator) => {
                let next = [Expr::Literal(separator), (**body).clone()];
                repeat(self.expr(body, mode, state)?, 0, usize::MAX, |state| {
                    self.sequence(&next, mode, state)
                })
            }
            Expr::Look(body, negated)
                if self.expr(body, mode, state.clone()).is_ok() != *negated =>
            {
                Ok(state)
            }
            Expr::Look(..) => Err(Failure::Plain),
            Expr::Label(label, body) => {
                let before = state.tokens.len();
                let mut state = self.labelled(label, body, mode, state)?;
                let text =
                    span(&state.tokens[before..]).map_or("", |(start, end)| &self.text[start..end]);
                state.captures.insert(label, text.to_owned());
                Ok(state)
            }
            Expr::Commit | Expr::Other(..) => unreachable!(),
        }
    }

    fn labelled(
        &self,
        label: &'static str,
        body: &Expr,
        mode: Kind,
        state: State,
    ) -> Result<State, Failure> {
        let each = |element: &Expr| Box::new(Expr::Label(label, Box::new(element.clone())));
        match body {
            Expr::Choice(only) if only.len() == 1 && only[0].len() == 1 => {
                return self.labelled(label, &only[0][0], mode, state);
            }
            Expr::Separated(element, separator) => {
                return self.expr(&Expr::Separated(each(element), separator), mode, state);
            }
            Expr::Repeat(element, min, max) if self.has_nodes(element, 0) => {
                return self.expr(&Expr::Repeat(each(element), *min, *max), mode, state);
            }
            _ => {}
        }
        let (nodes, tokens) = (state.nodes.len(), state.tokens.len());
        let mut state = self.expr(body, mode, state)?;
        if let Some(span) = span(&state.tokens[tokens..]).filter(|_| state.nodes.len() == nodes) {
            state.nodes.push(Node {
                kind: "literal".to_owned(),
                field: None,
                span: Some(span),
                children: Vec::new(),
            });
        }
        state.nodes[nodes..].iter_mut().for_each(|node| node.field = node.field.or(Some(label)));
        Ok(state)
    }

    fn sequence(&self, items: &[Expr], mode: Kind, state: State) -> Result<State, Failure> {
        match items {
            [] => Ok(state),
            [Expr::Commit, rest @ ..] => {
                self.sequence(rest, mode, state).map_err(|_| Failure::Committed)
            }
            [item, rest @ ..] => self.sequence(rest, mode, self.expr(item, mode, state)?),
        }
    }

    fn call(&self, index: usize, caller: Kind, mut state: State) -> Result<State, Failure> {
        let rule = &self.grammar.rules[index];
        let mode =
            if caller == Kind::Token || rule.kind == Kind::Word { Kind::Token } else { rule.kind };
        let mut inner = State {
            pos: state.pos,
            may_skip: state.may_skip && caller == Kind::Plain,
            ..State::default()
        };
        if mode != Kind::Plain && inner.may_skip {
            (inner.pos, inner.may_skip) = (self.skip(inner.pos), false);
        }
        let start = inner.pos;
        let extends =
            |items: &&Vec<Expr>| items.len() > 1 && *unlabelled(&items[0]) == Expr::Call(index);
        let finish = |items: &[Expr], mut inner: State| {
            let passes_on = rule.alternatives.len() > 1
                && matches!(bare(items), Some(Expr::Call(callee)) if self.gives_node[*callee]);
            if !rule.name.starts_with('_') && !passes_on {
                inner.nodes = vec![node(&rule.name, &inner)];
            }
            inner.captures.clear();
            inner
        };
        let seeds = rule.alternatives.iter().filter(|items| !extends(items));
        inner = first(
            seeds.map(|items| Ok(finish(items, self.sequence(items, mode, inner.clone())?))),
        )?;
        inner = repeat(inner, 0, usize::MAX, |inner| {
            first(rule.alternatives.iter().filter(extends).map(|items| {
                let mut left = inner.clone();
                if let Expr::Label(label, _) = items[0] {
                    left.nodes.iter_mut().for_each(|node| node.field = node.field.or(Some(label)));
                }
                Ok(finish(items, self.sequence(&items[1..], mode, left)?))
            }))
        })?;
        if rule.kind == Kind::Word
            && caller != Kind::Token
            && self.is_keyword(&self.text[start..inner.pos])
        {
            return Err(Failure::Plain);
        }
        if mode == Kind::Token {
            (inner.tokens, inner.nodes) =
                (Vec::from_iter((inner.pos > start).then_some((start, inner.pos))), Vec::new());
            inner.nodes.extend((!rule.name.starts_with('_')).then(|| node(&rule.name, &inner)));
        }
        if inner.pos > start {
            (state.pos, state.may_skip) = (inner.pos, caller == Kind::Plain);
        }
        state.tokens.extend(inner.tokens);
        state.nodes.extend(inner.nodes);
        Ok(state)
    }

    fn token(
        &self,
        mode: Kind,
        mut state: State,
        end_from: impl Fn(usize) -> Option<usize>,
    ) -> Result<State, Failure> {
        let start = if state.may_skip { self.skip(state.pos) } else { state.pos };
        let end = end_from(start).ok_or(Failure::Plain)?;
        if end > start {
            (state.pos, state.may_skip) = (end, mode == Kind::Plain);
            state.tokens.push((start, end));
        }
        Ok(state)
    }

    fn skip(&self, pos: usize) -> usize {
        match self.text[pos..].chars().next().filter(|_| self.grammar.skips) {
            Some(' ') => self.skip(pos + 1),
            Some('#') => self.text[pos..].find(';').map_or(pos, |end| self.skip(pos + end + 1)),
            _ => pos,
        }
    }

    fn word(&self, text: &str, pos: usize) -> Option<usize> {
        let word = self.grammar.rules.iter().position(|rule| rule.kind == Kind::Word)?;
        let matched =
            Reference { text, ..*self }.call(word, Kind::Token, State { pos, ..State::default() });
        matched.ok().map(|state| state.pos)
    }

    fn is_keyword(&self, text: &str) -> bool {
        let plain_rules = self.grammar.rules.iter().filter(|rule| rule.kind == Kind::Plain);
        let mut items = plain_rules.flat_map(|rule| rule.alternatives.iter().flatten());
        items
            .any(|item| holds(item, &|it| matches!(it, Expr::Literal(literal) if *literal == text)))
            && self.word(text, 0) == Some(text.len())
    }

    fn has_nodes(&self, expr: &Expr, depth: usize) -> bool {
        let any = |alternatives: &[Vec<Expr>], depth| {
            alternatives.iter().flatten().any(|item| self.has_nodes(item, depth))
        };
        match expr {
            Expr::Call(rule) => {
                let rule = &self.grammar.rules[*rule];
                !rule.name.starts_with('_')
                    || matches!(rule.kind, Kind::Plain | Kind::Tight)
                        && depth < 5
                        && any(&rule.alternatives, depth + 1)
            }
            Expr::Choice(alternatives) => any(alternatives, depth),
            Expr::Repeat(body, ..) | Expr::Separated(body, _) => self.has_nodes(body, depth),
            other => matches!(other, Expr::Label(..)),
        }
    }
}

fn first(mut attempts: impl Iterator<Item = Result<State, Failure>>) -> Result<State, Failure> {
    attempts.find(|attempt| !matches!(attempt, Err(Failure::Plain))).unwrap_or(Err(Failure::Plain))
}

fn repeat(
    mut state: State,
    min: usize,
    max: usize,
    once: impl Fn(State) -> Result<State, Failure>,
) -> Result<State, Failure> {
    for count in 0..max {
        match once(state.clone()) {
            Ok(next) => state = next,
            Err(Failure::Plain) if count >= min => break,
            Err(failure) => return Err(failure),
        }
    }
    Ok(state)
}

fn span(tokens: &[(usize, usize)]) -> Option<(usize, usize)> {
    Some((tokens.first()?.0, tokens.last()?.1))
}

fn node(kind: &str, state: &State) -> Node {
    Node {
        kind: kind.to_owned(),
        field: None,
        span: span(&state.tokens),
        children: state.nodes.clone(),
    }
}

fn describe(node: &Node) -> Vec<String> {
    let own = format!("{} {:?} {:?} {}", node.kind, node.field, node.span, node.children.len());
    node.children.iter().flat_map(describe).chain([own]).collect()
}

/// The one item, if there is only one, without the brackets around it.
fn bare(items: &[Expr]) -> Option<&Expr> {
    match items {
        [Expr::Choice(only)] if only.len() == 1 => bare(&only[0]),
        [only] => Some(only),
        _ => None,
    }
}

fn unlabelled(expr: &Expr) -> &Expr {
    if let Expr::Label(_, body) = expr { body } else { expr }
}

fn holds(expr: &Expr, is_wanted: &impl Fn(&Expr) -> bool) -> bool {
    match expr {
        Expr::Choice(alternatives) => {
            alternatives.iter().flatten().any(|item| holds(item, is_wanted))
        }
        Expr::Repeat(body, ..)
        | Expr::Separated(body, _)
        | Expr::Look(body, _)
        | Expr::Label(_, body) => holds(body, is_wanted),
        other => is_wanted(other),
    }
}
