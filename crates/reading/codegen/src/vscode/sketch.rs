//! A rule with the rules that it calls written out, and with only what an editor cares about.

use std::borrow::Cow;
use std::collections::HashMap;

use langyard_grammar::ir::{Expr, ExprKind, Grammar, LayoutToken, MAX_EXPR_DEPTH, Rule};
use langyard_plan::{Class, Stack, Wide};

/// Calls are written out level by level, while the sketch stays within these.
const MAX_LEVELS: usize = 6;
const MAX_PARTS: usize = 600;
const MAX_DEPTH: usize = 3 * MAX_EXPR_DEPTH;
/// A class this small is a choice of marks, such as `["']`.
const MAX_MARKS: u32 = 3;

#[derive(Debug)]
pub enum Sketch<'g> {
    Text(Cow<'g, str>),
    /// A character of running text, as inside a comment or a string.
    Prose,
    Indent,
    Other,
    /// None of its items is a sequence. An empty one stands for what takes no text.
    Seq(Vec<Self>),
    Choice(Vec<Self>),
    Repeat {
        body: Box<Self>,
        min: u32,
    },
}

const NOTHING: Sketch<'static> = Sketch::Seq(Vec::new());

/// Each rule of the language, with its sketch. `lexer` has the tokens of a nearley grammar.
pub fn all<'g>(
    grammar: &'g Grammar,
    lexer: Option<&'g Grammar>,
) -> impl Iterator<Item = (&'g Rule, Sketch<'g>)> {
    let by_name = |grammar: &'g Grammar| {
        grammar.rules.iter().map(move |rule| (rule.name.text.as_str(), (grammar, rule)))
    };
    let mut sketcher = Sketcher {
        rules: by_name(grammar).collect(),
        tokens: lexer.into_iter().flat_map(by_name).collect(),
        parts_left: 0,
        depth_left: MAX_DEPTH,
    };
    let declared = [grammar].into_iter().chain(lexer).flat_map(by_name).map(|(_, it)| it);
    declared
        .filter(|(grammar, rule)| !grammar.modules.is_outside_dialect(rule.name.span))
        .map(move |(grammar, rule)| (rule, sketcher.deepest(grammar, rule)))
}

impl Sketch<'_> {
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Seq(parts) | Self::Choice(parts) => parts,
            Self::Repeat { body, .. } => std::slice::from_ref(body),
            Self::Text(_) | Self::Prose | Self::Indent | Self::Other => &[],
        }
    }

    /// This and all that is inside it, in the order of the grammar.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut due = vec![self];
        std::iter::from_fn(move || due.pop().inspect(|it| due.extend(it.children().iter().rev())))
    }

    pub fn sequences(&self) -> impl Iterator<Item = &[Self]> {
        self.parts().filter(|it| matches!(it, Self::Seq(_))).map(Self::children)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

type Rules<'g> = HashMap<&'g str, (&'g Grammar, &'g Rule)>;

struct Sketcher<'g> {
    rules: Rules<'g>,
    tokens: Rules<'g>,
    parts_left: usize,
    depth_left: usize,
}

/// The rule in which an expression stands, and how it was called.
#[derive(Clone, Copy)]
struct Call<'g, 'c> {
    grammar: &'g Grammar,
    rule: &'g Rule,
    arguments: &'g [Expr],
    caller: Option<&'c Self>,
    levels_left: usize,
}

impl<'g> Sketcher<'g> {
    fn deepest(&mut self, grammar: &'g Grammar, rule: &'g Rule) -> Sketch<'g> {
        let own_size: usize = rule.alternatives.iter().map(Expr::size).sum();
        let at_depth = |levels_left| {
            self.parts_left = own_size + MAX_PARTS;
            let call = Call { grammar, rule, arguments: &[], caller: None, levels_left };
            self.choice(&rule.alternatives, &call)
        };
        (0..=MAX_LEVELS).map_while(at_depth).last().unwrap_or(Sketch::Other)
    }

    /// There is none if it would be too large.
    fn sketch(&mut self, expr: &'g Expr, call: &Call<'g, '_>) -> Option<Sketch<'g>> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        self.depth_left = self.depth_left.checked_sub(1)?;
        let sketch = self.of_kind(expr, call);
        self.depth_left += 1;
        sketch
    }

    fn of_kind(&mut self, expr: &'g Expr, call: &Call<'g, '_>) -> Option<Sketch<'g>> {
        Some(match &expr.kind {
            _ if call.grammar.modules.is_outside_dialect(expr.span) => Sketch::Choice(Vec::new()),
            ExprKind::Literal(literal) if literal.text.is_empty() => NOTHING,
            ExprKind::Literal(literal) => Sketch::Text(literal.text.as_str().into()),
            ExprKind::Class { class, .. } => of_class(class),
            ExprKind::Name { name, arguments } => self.named(name, arguments, call)?,
            ExprKind::Token(name) => self.called(self.tokens.get(&**name).copied(), &[], call)?,
            ExprKind::Seq(items) => {
                let mut flat = Vec::new();
                for item in items {
                    match self.sketch(item, call)? {
                        Sketch::Seq(inner) => flat.extend(inner),
                        other => flat.push(other),
                    }
                }
                only_or(flat, Sketch::Seq)
            }
            ExprKind::Choice(branches) => self.choice(branches, call)?,
            ExprKind::Repeat { body, min, .. } => {
                Sketch::Repeat { body: Box::new(self.sketch(body, call)?), min: *min }
            }
            ExprKind::Commit(body)
            | ExprKind::Label { body, .. }
            | ExprKind::Push(body)
            | ExprKind::Shaped { body, .. } => self.sketch(body, call)?,
            ExprKind::Recall(name) => {
                self.again(call, |it| matches!(it, ExprKind::Label { label, .. } if label == name))?
            }
            ExprKind::Stack(Stack::Peek) => {
                self.again(call, |it| matches!(it, ExprKind::Push(_)))?
            }
            _ => NOTHING,
        })
    }

    fn choice(&mut self, branches: &'g [Expr], call: &Call<'g, '_>) -> Option<Sketch<'g>> {
        let branches: Option<Vec<_>> = branches.iter().map(|it| self.sketch(it, call)).collect();
        Some(only_or(branches?, Sketch::Choice))
    }

    fn named(
        &mut self,
        name: &str,
        arguments: &'g [Expr],
        call: &Call<'g, '_>,
    ) -> Option<Sketch<'g>> {
        if let Some(index) = call.rule.parameters.iter().position(|it| it.text == name) {
            return match call.arguments.get(index).zip(call.caller) {
                Some((argument, caller)) => self.sketch(argument, caller),
                None => Some(Sketch::Other),
            };
        }
        match LayoutToken::named(name).filter(|_| call.grammar.layout.is_some()) {
            Some(LayoutToken::Indent) => Some(Sketch::Indent),
            Some(LayoutToken::Newline | LayoutToken::Dedent) => Some(NOTHING),
            None if let ("LINES", [body]) = (name, arguments) => self.sketch(body, call),
            None => {
                let find = |rules: &Rules<'g>| {
                    rules.get(name).copied().filter(|it| std::ptr::eq(it.0, call.grammar))
                };
                self.called(find(&self.rules).or_else(|| find(&self.tokens)), arguments, call)
            }
        }
    }

    fn called(
        &mut self,
        callee: Option<(&'g Grammar, &'g Rule)>,
        arguments: &'g [Expr],
        caller: &Call<'g, '_>,
    ) -> Option<Sketch<'g>> {
        let Some(((grammar, rule), levels_left)) = callee.zip(caller.levels_left.checked_sub(1))
        else {
            return Some(Sketch::Other);
        };
        let call = Call { grammar, rule, arguments, caller: Some(caller), levels_left };
        self.choice(&rule.alternatives, &call)
    }

    /// A back-reference looks like the part of its rule that it refers to.
    fn again(
        &mut self,
        call: &Call<'g, '_>,
        is_meant: impl Fn(&ExprKind) -> bool,
    ) -> Option<Sketch<'g>> {
        let Some(levels_left) = call.levels_left.checked_sub(1) else { return Some(Sketch::Other) };
        let (mut meant, mut searched) = (None, 0);
        for alternative in &call.rule.alternatives {
            alternative.visit(&mut |expr| {
                searched += 1;
                meant = meant.or(Some(expr).filter(|it| is_meant(&it.kind)));
            });
        }
        self.parts_left = self.parts_left.checked_sub(searched)?;
        meant.map_or(Some(Sketch::Other), |it| self.sketch(it, &Call { levels_left, ..*call }))
    }
}

fn of_class<'g>(class: &Class) -> Sketch<'g> {
    if class.wide == Wide::None && class.ascii.len() <= MAX_MARKS {
        let mark = |byte| Sketch::Text(char::from(byte).to_string().into());
        only_or(class.ascii.bytes().map(mark).collect(), Sketch::Choice)
    } else if class.contains('x') {
        Sketch::Prose
    } else {
        Sketch::Other
    }
}

fn only_or<'g>(parts: Vec<Sketch<'g>>, list: fn(Vec<Sketch<'g>>) -> Sketch<'g>) -> Sketch<'g> {
    <[Sketch; 1]>::try_from(parts).map_or_else(list, |[only]| only)
}
