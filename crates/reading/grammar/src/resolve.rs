//! Turns rules into instances: one for each list of arguments with which a rule is called, and
//! another where it is called inside a token.

use langyard_syntax::flat::KindId;
use langyard_syntax::{Diagnostic, Span, closest};
use rustc_hash::FxHashMap;

use crate::Fallible;
use crate::ir::{Expr, ExprKind, Grammar, LayoutToken, MAX_EXPR_DEPTH, Role, Rule, RuleKind, Use};
use crate::names::Names;

/// Parameters can multiply a grammar without end, so the sum of all instances has a limit.
pub const MAX_TOTAL_SIZE: usize = 500_000;

#[derive(Clone, Debug)]
pub struct Instance {
    pub rule: usize,
    pub mode: Mode,
    pub alternatives: Vec<Expr>,
    /// Whether it has a node of its own, which no part of a token has.
    pub makes_node: bool,
    /// In the grammar for actions and in other notations, the kind of its leaf as a token.
    pub site: Option<KindId>,
    /// What messages call it, if it is a token that is only a part of its rule.
    pub description: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Tight,
    /// Inside a token.
    Lexical,
}

#[derive(Clone, Debug)]
pub struct Instances {
    pub all: Vec<Instance>,
    /// The instance of each rule that has no parameters.
    pub of_rule: Vec<Option<usize>>,
    /// What is skipped.
    pub skips: Vec<usize>,
}

impl Instances {
    /// The instances that each one uses.
    pub fn graph(&self) -> Vec<Vec<usize>> {
        let uses = |instance: &Instance| {
            let mut used = Vec::new();
            instance.visit(|expr| used.extend(expr.as_use().map(|it| it.instance)));
            used
        };
        self.all.iter().map(uses).collect()
    }
}

impl Instance {
    /// Calls `visit` on every expression of the instance.
    pub fn visit<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        self.alternatives.iter().for_each(|alternative| alternative.visit(&mut visit));
    }

    pub fn visit_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        self.alternatives.iter_mut().for_each(|alternative| alternative.visit_mut(&mut visit));
    }
}

pub fn resolve(grammar: &Grammar, names: &Names) -> Fallible<Instances> {
    let mut resolver =
        Resolver { grammar, names, keys: Vec::new(), ids: FxHashMap::default(), total_size: 0 };
    let of_rule: Vec<_> = (grammar.rules.iter().enumerate())
        .map(|(rule, declared)| {
            let key = Key { rule, arguments: Vec::new(), is_lexical: names.is_lexical[rule] };
            declared.parameters.is_empty().then(|| resolver.instance(key))
        })
        .collect();
    let mut all = Vec::new();
    while let Some(key) = resolver.keys.get(all.len()).cloned() {
        all.push(resolver.instantiate(&key)?);
    }
    let rules = grammar.rules.iter().zip(&of_rule);
    let skips =
        rules.filter(|(rule, _)| rule.kind == RuleKind::Skip).filter_map(|(_, it)| *it).collect();
    Ok(Instances { all, of_rule, skips })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    rule: usize,
    arguments: Vec<Expr>,
    is_lexical: bool,
}

struct Resolver<'a> {
    grammar: &'a Grammar,
    names: &'a Names,
    keys: Vec<Key>,
    ids: FxHashMap<Key, usize>,
    total_size: usize,
}

impl Resolver<'_> {
    fn instance(&mut self, key: Key) -> usize {
        *self.ids.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() - 1
        })
    }

    fn instantiate(&mut self, key: &Key) -> Fallible<Instance> {
        let rule = &self.grammar.rules[key.rule];
        let mode = match rule.kind {
            _ if key.is_lexical => Mode::Lexical,
            RuleKind::Tight => Mode::Tight,
            _ => Mode::Plain,
        };
        let mut alternatives = rule.alternatives.clone();
        for alternative in &mut alternatives {
            self.substitute(alternative, rule, &key.arguments)?;
            if alternative.depth() > 2 * MAX_EXPR_DEPTH {
                return Err(endless(rule).into());
            }
            self.resolve(alternative, mode)?;
            check_recalls(alternative, rule)?;
        }
        let makes_node = rule.makes_node() && mode != Mode::Lexical;
        Ok(Instance {
            rule: key.rule,
            mode,
            alternatives,
            makes_node,
            site: None,
            description: None,
        })
    }

    fn substitute(&mut self, expr: &mut Expr, rule: &Rule, values: &[Expr]) -> Fallible<()> {
        expr.children_mut().try_for_each(|child| self.substitute(child, rule, values))?;
        self.total_size += 1;
        if let ExprKind::Name { name, arguments } = &mut expr.kind
            && let Some(index) = rule.parameters.iter().position(|it| it.text == *name)
        {
            self.total_size += values[index].size();
            match &values[index].kind {
                _ if arguments.is_empty() => {
                    *expr = expr
                        .action
                        .take()
                        .into_iter()
                        .fold(values[index].clone(), Expr::with_action);
                }
                ExprKind::Name { name: passed, arguments } if arguments.is_empty() => {
                    name.clone_from(passed);
                }
                _ => {
                    let message =
                        format!("`{name}` is given arguments, so it must be a rule's name");
                    let error = Diagnostic::error(expr.span, message);
                    return Err(error.with_label(values[index].span, "but it is this").into());
                }
            }
        }
        match self.total_size > MAX_TOTAL_SIZE {
            true if values.is_empty() => {
                Err(crate::too_large(rule, MAX_TOTAL_SIZE, "expressions").into())
            }
            true => Err(endless(rule).into()),
            false => Ok(()),
        }
    }

    fn resolve(&mut self, expr: &mut Expr, mode: Mode) -> Fallible<()> {
        match &mut expr.kind {
            ExprKind::Name { name, arguments } => {
                let arguments = std::mem::take(arguments);
                expr.kind = self.name(name, arguments, expr.span, mode)?;
            }

            _ => expr.children_mut().try_for_each(|child| self.resolve(child, mode))?,
        }
        // Brackets around a sequence inside a sequence mean nothing, and would hide an operand.
        if let ExprKind::Seq(items) = &mut expr.kind {
            let parts = |item: &Expr| {
                if item.action.is_some() { vec![item.clone()] } else { item.items().to_vec() }
            };
            *items = items.iter().flat_map(parts).collect();
        }
        Ok(())
    }

    fn name(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr>,
        span: Span,
        mode: Mode,
    ) -> Fallible<ExprKind> {
        let error = |message: String| Box::new(Diagnostic::error(span, message));
        let Some(&rule) = self.names.rules.get(name) else {
            return match (name, &mut arguments[..]) {
                ("LINES", [_]) | (_, []) if mode == Mode::Lexical && !name.ends_with("START") => {
                    Err(error(format!("`{name}` cannot stand inside a token")))
                }
                ("LINES", [body]) => {
                    self.resolve(body, mode)?;
                    let [first, last] =
                        [true, false].map(|begins| Expr::new(span, ExprKind::Unbracket { begins }));
                    Ok(ExprKind::Seq(vec![first, body.clone(), last]))
                }
                ("LINES", _) => Err(error("`LINES` takes one argument".into())),
                (_, [_, ..]) => Err(error(format!("`{name}` takes no arguments"))),
                ("START", _) => Ok(ExprKind::Start),
                _ => Ok(LayoutToken::named(name).map_or(ExprKind::LineStart, ExprKind::Layout)),
            };
        };
        let declared = &self.grammar.rules[rule];
        let wanted = declared.parameters.len();
        let role = match &arguments[..] {
            _ if arguments.len() == wanted => Role::Whole,
            [Expr { kind: ExprKind::Name { name: level, arguments: none }, .. }]
                if wanted == 0 && none.is_empty() && self.names.rules.contains_key(level) =>
            {
                Role::TighterThan(self.names.rules[level])
            }
            _ => {
                let plural = if wanted == 1 { "" } else { "s" };
                let message =
                    format!("`{name}` takes {wanted} argument{plural}, not {}", arguments.len());
                return Err(error(message).with_label(declared.name.span, "defined here").into());
            }
        };
        arguments.truncate(wanted);
        let is_lexical = mode == Mode::Lexical || declared.is_lexical();
        Ok(ExprKind::Use(Use {
            instance: self.instance(Key { rule, arguments, is_lexical }),
            role,
        }))
    }
}

fn check_recalls(alternative: &Expr, rule: &Rule) -> Fallible<()> {
    let (mut labels, mut unknown) = (Vec::new(), None);
    alternative.visit(&mut |expr| match &expr.kind {
        ExprKind::Label { label, .. } if unknown.is_none() => labels.push(label.as_str()),
        ExprKind::Recall(label) if !labels.contains(&label.as_str()) => {
            unknown.get_or_insert((label, expr.span));
        }
        _ => {}
    });
    let Some((label, span)) = unknown else { return Ok(()) };
    let message = format!("`{}` has no field `{label}` before this place", rule.name.text);
    let error = Diagnostic::error(span, message);
    Err(Box::new(match closest(label, labels) {
        Some(meant) => error.did_you_mean(Some(&format!("${meant}"))),
        None => error.with_help(format!("label the text to match again, as in `{label}:name`")),
    }))
}

fn endless(rule: &Rule) -> Diagnostic {
    let message = format!("the arguments of `{}` grow past all bounds", rule.name.text);
    Diagnostic::error(rule.name.span, message)
        .with_help("a rule that calls itself must pass its parameters on as they are")
}
