//! Lark's grammars: writes out their templates, and says what each part leaves in Lark's tree.

mod common;
mod imports;
mod syntax;
mod terminals;

use indexmap::IndexMap;
use langyard_syntax::{Diagnostic, Source};

use crate::ir::{Expr, ExprKind, Grammar, Modifier, Name, Rule, RuleKind, Shape};
use crate::resolve::MAX_TOTAL_SIZE;
use crate::{Fallible, Load};
use imports::{Definitions, Importer};
use syntax::Definition;
use terminals::Terminals;

/// A template that calls itself with ever longer arguments ends here.
const MAX_NAME_BYTES: usize = 1_000;

struct Expander<'a> {
    definitions: &'a Definitions,
    terminals: Terminals<'a>,
    /// The plain rules, and then the uses of templates, each with its arguments.
    rules: IndexMap<String, (&'a Definition, Vec<Expr>)>,
    size: usize,
}

pub fn read(root: &Source, grammar: &mut Grammar, load: &mut Load<'_>) -> Fallible<()> {
    let (definitions, ignored) = Importer { grammar, load, bytes: 0 }.file(root, 0, 0)?;
    let plain = definitions.iter().filter(|(_, it)| !it.is_terminal && it.parameters.is_empty());
    let rules = plain.map(|(name, it)| (name.clone(), (it, Vec::new()))).collect();
    let mut expander = Expander {
        definitions: &definitions,
        terminals: Terminals::new(&definitions)?,
        rules,
        size: 0,
    };
    while grammar.rules.len() < expander.rules.len() {
        grammar.rules.push(expander.rule(grammar.rules.len())?);
    }
    let own = |it: &Rule| grammar.modules.at(it.name.span) == 0;
    let named = grammar.notation.start_rule.and_then(|it| expander.rules.get_index_of(it));
    grammar.start =
        named.or(grammar.rules.iter().position(own)).or((!grammar.rules.is_empty()).then_some(0));

    let ignored =
        ignored.iter().map(|it| expander.terminals.add(it, true)).collect::<Fallible<Vec<_>>>()?;
    let mut lexer = expander.terminals.into_lexer()?;
    lexer.indentation = indentation(&definitions);
    for Definition { name, alternatives, .. } in definitions.values().filter(|it| it.is_terminal) {
        if alternatives.is_empty()
            && lexer.indentation.as_ref().is_none_or(|it| !it.contains(&name.text))
        {
            let warning = Diagnostic::warning(
                name.span,
                format!("`{}` comes from Python code, which is not run", name.text),
            );
            grammar.caveats.push(warning.with_help("it matches nothing"));
        }
        let kind = if ignored.contains(&name.text) { RuleKind::Skip } else { RuleKind::Token };
        let mut rule =
            Rule { kind, ..super::rule(name.clone(), Modifier::None, alternatives.clone()) };
        rule.alternatives
            .iter_mut()
            .for_each(|it| it.visit_mut(&mut |it| fill_placeholders(it, 0)));
        grammar.rules.push(rule);
    }
    grammar.lexer = Some(lexer);
    Ok(())
}

/// The terminals for Lark's `Indenter`, by the names that its manual gives them.
fn indentation(definitions: &Definitions) -> Option<[String; 3]> {
    let find = |names: &[&str], is_declared: bool| {
        let is_it = |it: &&Definition| {
            names.contains(&it.name.text.trim_start_matches('_'))
                && it.alternatives.is_empty() == is_declared
        };
        let mut all =
            Vec::from_iter(definitions.values().filter(is_it).map(|it| it.name.text.clone()));
        all.sort();
        all.pop()
    };
    Some([find(&["NEWLINE", "NL"], false)?, find(&["INDENT"], true)?, find(&["DEDENT"], true)?])
}

/// Gives a `[…]` so many leaves for when it matches nothing.
fn fill_placeholders(expr: &mut Expr, count: usize) {
    let (span, is_optional) = (expr.span, syntax::optional(expr).is_some());
    if let ExprKind::Choice(ways) = &mut expr.kind
        && let Some(placeholder) = ways.pop_if(|_| is_optional)
    {
        ways.push(Expr::new(span, ExprKind::Seq(vec![placeholder; count])));
    }
}

/// The most children that an expression gives, where a loop and a hidden rule give none.
fn children(expr: &Expr) -> usize {
    match &expr.kind {
        ExprKind::Name { name, .. } => usize::from(!name.starts_with('_')),
        ExprKind::Literal(_) | ExprKind::Token(_) => 1,
        ExprKind::Seq(items) => items.iter().map(children).fold(0, usize::saturating_add),
        ExprKind::Choice(ways) => ways.iter().map(children).max().unwrap_or(0),
        ExprKind::Repeat { body, max, .. } => {
            children(body).saturating_mul(max.unwrap_or(0) as usize)
        }
        _ => 0,
    }
}

impl<'a> Expander<'a> {
    fn rule(&mut self, index: usize) -> Fallible<Rule> {
        let (name, (definition, arguments)) = self
            .rules
            .get_index(index)
            .map(|it| (it.0.clone(), it.1.clone()))
            .expect("it is there");
        let mut alternatives = definition.alternatives.clone();
        for alternative in &mut alternatives {
            alternative.visit_mut(&mut |expr| {
                let ExprKind::Name { name, arguments: own } = &mut expr.kind else { return };
                match definition
                    .parameters
                    .iter()
                    .position(|it| it == name)
                    .map(|it| &arguments[it])
                {
                    Some(Expr { kind: ExprKind::Name { name: given, .. }, .. }) => {
                        name.clone_from(given)
                    }
                    Some(given) if own.is_empty() => *expr = given.clone(),
                    _ => {}
                }
            });
            self.expand(alternative, definition)?;
        }
        alternatives.sort_by_cached_key(|it| std::cmp::Reverse(self.priority(it)));
        let modifier = if name.starts_with('_') { Modifier::Silent } else { Modifier::None };
        let name = Name { text: name, span: definition.name.span };
        Ok(Rule {
            is_choice: definition.inlines_single,
            ..super::rule(name, modifier, alternatives)
        })
    }

    /// That of the rules which an alternative names.
    fn priority(&self, alternative: &Expr) -> i64 {
        let mut sum = 0;
        alternative.visit(&mut |expr| {
            if let ExprKind::Name { name, .. } = &expr.kind {
                sum += self.rules.get(name).map_or(0, |it| i64::from(it.0.priority));
            }
        });
        sum
    }

    fn expand(&mut self, expr: &mut Expr, rule: &Definition) -> Fallible<()> {
        self.name_templates(expr)?;
        let is_optional = syntax::optional(expr).is_some();
        expr.children_mut().try_for_each(|it| self.expand(it, rule))?;
        let placeholders = if is_optional { children(expr) } else { 0 };
        self.size = self.size.saturating_add(placeholders).saturating_add(1);
        if self.size > MAX_TOTAL_SIZE {
            return Err(Diagnostic::error(
                expr.span,
                "this grows too large once it is written out",
            )
            .into());
        }
        fill_placeholders(expr, placeholders);
        let is_hidden = match &mut expr.kind {
            ExprKind::Name { name, .. }
                if self.definitions.get(name).is_some_and(|it| it.is_terminal) =>
            {
                let is_hidden = name.starts_with('_');
                self.terminals.add(expr, false).map(|_| is_hidden)?
            }
            ExprKind::Literal(_) => self.terminals.add(expr, false).map(|_| true)?,
            ExprKind::Regex(_) => {
                expr.kind = ExprKind::Token(self.terminals.add(expr, false)?);
                false
            }
            ExprKind::Choice(ways) => {
                ways.sort_by_cached_key(|it| std::cmp::Reverse(self.priority(it)));
                false
            }
            _ => false,
        };
        if is_hidden && !rule.keeps_tokens {
            *expr = expr.clone().shaped(Shape::Omit);
        }
        Ok(())
    }

    /// Makes the use of a template the name of a rule.
    fn name_templates(&mut self, expr: &mut Expr) -> Fallible<()> {
        let span = expr.span;
        let ExprKind::Name { name, arguments } = &mut expr.kind else { return Ok(()) };
        let fail = |message: String| Err(Diagnostic::error(span, message).into());
        let template = match self.definitions.get(name) {
            None if common::module("common", span).is_some_and(|it| it.contains_key(name)) => {
                return fail(format!(
                    "there is no terminal `{name}`; `%import common.{name}` brings it in"
                ));
            }
            None if arguments.is_empty() => return Ok(()),
            None => return fail(format!("there is no template `{name}`")),
            Some(it) if it.parameters.len() != arguments.len() => {
                return fail(format!(
                    "`{name}` takes {} in its braces, not {}",
                    it.parameters.len(),
                    arguments.len()
                ));
            }
            Some(_) if arguments.is_empty() => return Ok(()),
            Some(template) => template,
        };
        let mut shown = Vec::new();
        for argument in arguments.iter_mut() {
            if argument.children().next().is_some() {
                self.name_templates(argument)?;
            }
            shown.push(match &argument.kind {
                ExprKind::Name { name, .. } => name.clone(),
                ExprKind::Literal(literal) => {
                    format!("{:?}{}", literal.text, if literal.caseless { "i" } else { "" })
                }
                ExprKind::Regex(pattern) => format!("/{pattern}/"),
                _ => {
                    return fail(
                        "an argument of a template is a name, a string or a regular expression"
                            .to_owned(),
                    );
                }
            });
        }
        *name = format!("{name}{{{}}}", shown.join(","));
        if name.len() > MAX_NAME_BYTES {
            return fail("the arguments of this template grow without end".to_owned());
        }
        let arguments = std::mem::take(arguments);
        self.rules.entry(name.clone()).or_insert((template, arguments));
        Ok(())
    }
}
