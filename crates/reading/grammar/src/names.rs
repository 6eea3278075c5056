//! Checks that every name in a grammar means something, and finds what each rule is used for.

use langyard_syntax::{Diagnostic, closest};
use rustc_hash::FxHashMap;

use crate::ir::{Expr, ExprKind, Grammar, LayoutToken, Name, Rule, RuleKind};
use crate::modules::start;

/// Kinds and fields are numbered in 15 bits.
const MAX_RULES: usize = 30_000;

/// After this many undefined names, looking for suggestions is no longer worth its time.
const MAX_SUGGESTIONS: usize = 100;

#[derive(Clone, Debug)]
pub struct Names {
    pub rules: FxHashMap<String, usize>,
    /// The rules that each rule mentions.
    pub mentions: Vec<Vec<usize>>,
    /// Whether each rule is a token, or a part of tokens alone.
    pub is_lexical: Vec<bool>,
    pub start: usize,
    pub word: Option<usize>,
}

pub fn check(grammar: &Grammar) -> Result<Names, Vec<Diagnostic>> {
    if let Some(rule) = grammar.rules.get(MAX_RULES) {
        let message = format!("the grammar is too large: the limit is {MAX_RULES} rules");
        return Err(vec![Diagnostic::error(rule.name.span, message)]);
    }
    let mut checker = Checker { grammar, rules: FxHashMap::default(), errors: Vec::new() };
    let word = checker.declare();
    // All that follows from a name with two meanings would mislead.
    crate::none(std::mem::take(&mut checker.errors))?;
    let mentions: Vec<Vec<usize>> = grammar.rules.iter().map(|rule| checker.rule(rule)).collect();
    for name in grammar.precedence.iter().flatten().flat_map(|level| &level.rules) {
        checker.look_up(name, &[]);
    }
    for name in &grammar.whole_tokens {
        if checker.look_up(name, &[]).is_some_and(|it| !grammar.rules[it].is_lexical()) {
            checker
                .errors
                .push(Diagnostic::error(name.span, format!("`{}` is no token", name.text)));
        }
    }
    checker.brackets();
    let is_lexical = lexical_rules(grammar, &mentions);
    let Checker { rules, errors, .. } = checker;
    let start =
        grammar.start.map_or_else(|| start::start_rule(grammar, &mentions, &is_lexical), Ok);
    match start {
        Ok(start) if errors.is_empty() => Ok(Names { rules, mentions, is_lexical, start, word }),
        Ok(_) => Err(errors),
        Err(error) => Err(errors.into_iter().chain([*error]).collect()),
    }
}

/// Marks the rules that `roots` lead to, without going on through those that `stops` picks.
pub fn reached(
    mentions: &[Vec<usize>],
    roots: impl IntoIterator<Item = usize>,
    stops: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut reached = vec![false; mentions.len()];
    let mut due: Vec<usize> = roots.into_iter().collect();
    while let Some(rule) = due.pop() {
        if !std::mem::replace(&mut reached[rule], true) && !stops(rule) {
            due.extend(&mentions[rule]);
        }
    }
    reached
}

fn lexical_rules(grammar: &Grammar, mentions: &[Vec<usize>]) -> Vec<bool> {
    let all = || 0..grammar.rules.len();
    let is_token = |rule: usize| grammar.rules[rule].is_lexical();
    let in_tokens = reached(mentions, all().filter(|&rule| is_token(rule)), |_| false);
    let outside_tokens = reached(mentions, all().filter(|&rule| !in_tokens[rule]), is_token);
    all().map(|rule| is_token(rule) || !outside_tokens[rule]).collect()
}

struct Checker<'grammar> {
    grammar: &'grammar Grammar,
    rules: FxHashMap<String, usize>,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    /// Returns the `word` rule.
    fn declare(&mut self) -> Option<usize> {
        let rules = &self.grammar.rules;
        let mut word = None;
        for (index, Rule { name, kind, parameters, .. }) in rules.iter().enumerate() {
            let error =
                |message: &str| Diagnostic::error(name.span, format!("`{}` {message}", name.text));
            let first = *self.rules.entry(name.text.clone()).or_insert(index);
            if first != index {
                // Of two modules, the user comes before the one that it uses.
                let (modules, mut places) =
                    (&self.grammar.modules, [name.span, rules[first].name.span]);
                if modules.at(places[0]) != modules.at(places[1]) {
                    places.reverse();
                }
                let error =
                    Diagnostic::error(places[0], format!("`{}` is defined twice", name.text))
                        .with_label(places[1], "first here");
                self.errors.push(error.with_help(
                    match modules.at(name.span) == modules.at(rules[first].name.span) {
                        true => "join the two with `|`",
                        false => "rename one, or add alternatives to the other with `|=`",
                    },
                ));
            } else if self.grammar.provides(&name.text) && LayoutToken::named(&name.text).is_some()
            {
                self.errors
                    .push(error("is provided by `lines` or `layout`, and cannot be defined"));
            } else if matches!(kind, RuleKind::Word | RuleKind::Skip) && !parameters.is_empty() {
                self.errors
                    .push(error("cannot have parameters, since it is used without being called"));
            } else if *kind == RuleKind::Word && *word.get_or_insert(index) != index {
                let error = error("is a second `word` rule, and a grammar can have only one");
                self.errors.push(error.with_help("make it a `token`"));
            }
        }
        word
    }

    /// Returns the rules that it mentions.
    fn rule(&mut self, rule: &Rule) -> Vec<usize> {
        for (index, parameter) in rule.parameters.iter().enumerate() {
            if rule.parameters[..index].iter().any(|earlier| earlier.text == parameter.text) {
                let message = format!("the parameter `{}` is named twice", parameter.text);
                self.errors.push(Diagnostic::error(parameter.span, message));
            }
        }
        let mut mentions = Vec::new();
        for alternative in &rule.alternatives {
            self.expr(alternative, &rule.parameters, &mut mentions);
        }
        mentions
    }

    fn expr(&mut self, expr: &Expr, parameters: &[Name], mentions: &mut Vec<usize>) {
        let mut children_are_used = true;
        if let ExprKind::Name { name, arguments } = &expr.kind {
            let mut span = expr.span;
            if !arguments.is_empty() {
                span.end = span.start + name.len();
            }
            let is_provided = self.grammar.provides(name) && !self.rules.contains_key(name);
            if !is_provided && !parameters.iter().any(|parameter| parameter.text == *name) {
                let rule = self.look_up(&Name { text: name.clone(), span }, parameters);
                // In `expr<compare>`, the argument only names a level.
                children_are_used =
                    rule.is_none_or(|rule| !self.grammar.rules[rule].parameters.is_empty());
                mentions.extend(rule);
            }
        }
        for child in expr.children() {
            match children_are_used {
                true => self.expr(child, parameters, mentions),
                false => self.expr(child, parameters, &mut Vec::new()),
            }
        }
    }

    fn look_up(&mut self, name: &Name, parameters: &[Name]) -> Option<usize> {
        if let Some(&rule) = self.rules.get(&name.text) {
            self.errors
                .extend(self.grammar.modules.check_use(name, &self.grammar.rules[rule].name));
            return Some(rule);
        }
        let known = self.grammar.rules.iter().map(|rule| &rule.name).chain(parameters);
        let suggestion = (self.errors.len() < MAX_SUGGESTIONS)
            .then(|| closest(&name.text, known.map(|name| name.text.as_str())))
            .flatten();
        let undefined = format!("there is no rule `{}`", name.text);
        self.errors.push(match suggestion {
            _ if suggestion.is_none() && self.grammar.start.is_some() => {
                Diagnostic::error(name.span, undefined)
            }
            _ if matches!(&*name.text, "NEWLINE" | "LINES") => {
                Diagnostic::error(name.span, undefined).with_help("`lines;` provides it, and so does `layout;`")
            }
            _ if LayoutToken::named(&name.text).is_some() => {
                Diagnostic::error(name.span, undefined).with_help("`layout;` provides it")
            }
            _ if matches!(name.text.as_str(), "EOF" | "EOI" | "SOI") => {
                Diagnostic::error(name.span, undefined).with_help(
                    "the start rule covers the whole input by itself; elsewhere, `START` is its start and `!.` its end",
                )
            }
            meant @ Some(_) => Diagnostic::error(name.span, undefined).did_you_mean(meant),
            None => Diagnostic::error(name.span, undefined)
                .with_help(format!("define it, or write \"{}\" to match the text", name.text)),
        });
        None
    }

    fn brackets(&mut self) {
        let pairs = self.grammar.layout.as_deref().unwrap_or_default();
        for [opener, _] in pairs {
            if pairs.iter().any(|[_, closer]| closer.text == opener.text) {
                let message = format!("`{}` cannot both open and close brackets", opener.text);
                self.errors.push(Diagnostic::error(opener.span, message));
            }
        }
    }
}
