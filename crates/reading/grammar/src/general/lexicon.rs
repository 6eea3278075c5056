//! Builds the automaton of a grammar's tokens. Steps are made from the last to the first.

use indexmap::IndexSet;
use langyard_plan::{Class, Indentation, LexerRule, Lexicon, Step, components};
use langyard_syntax::{Diagnostic, Span};
use regex_syntax::hir::{self, Hir, HirKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::regex;
use crate::ir::{Expr, ExprKind, Lexer};
use crate::{Checked, Fallible, classes};

const RETURN: u32 = 0;
const MAX_STEPS: usize = 1_000_000;
/// A token's text is looked for through this many rules, and may have this many bytes.
const MAX_SPELLING_DEPTH: usize = 3;
const MAX_SPELLING_LENGTH: usize = 100;

struct Builder<'a> {
    checked: &'a Checked,
    steps: Vec<Step>,
    classes: IndexSet<Class, FxBuildHasher>,
    /// The calls that do not yet know where their rules begin.
    calls: Vec<(u32, usize)>,
    span: Span,
}

pub fn build(checked: &Checked, lexer: &Lexer) -> Fallible<Lexicon> {
    let (classes, calls, span) = Default::default();
    let mut builder = Builder { checked, steps: vec![Step::Return], classes, calls, span };
    let mut rules = Vec::new();
    for token in &lexer.tokens {
        rules.push(LexerRule {
            start: builder.expr(&token.pattern, RETURN)?,
            kind: checked.token_kinds[&token.name],
            mode: token.mode,
            is_text: matches!(token.pattern.kind, ExprKind::Literal(_)),
            priority: token.priority,
            is_skipped: token.is_skipped,
            is_beginning: token.is_beginning,
            changes: token.changes.clone(),
        });
    }
    let mut starts = FxHashMap::default();
    while let Some((call, rule)) = builder.calls.pop() {
        let start = match starts.get(&rule) {
            Some(&start) => start,
            None => builder.choice(&checked.grammar.rules[rule].alternatives, RETURN)?,
        };
        starts.insert(rule, start);
        if let Step::Call { body, .. } = &mut builder.steps[call as usize] {
            *body = start;
        }
    }
    if let Some(rule) = left_recursive(&builder.steps, &starts) {
        let name = &checked.grammar.rules[rule].name;
        return Err(Diagnostic::error(
            name.span,
            format!("the token `{}` can begin with itself", name.text),
        )
        .into());
    }
    let kind = |name: &String| checked.token_kinds.get(name).copied();
    let indentation = lexer.indentation.as_ref().and_then(|[newline, indent, dedent]| {
        Some(Indentation { newline: kind(newline)?, indent: kind(indent)?, dedent: kind(dedent)? })
    });
    Ok(Lexicon {
        steps: builder.steps,
        classes: builder.classes.into_iter().collect(),
        rules,
        is_contextual: lexer.is_contextual,
        end: lexer.end.as_ref().and_then(kind),
        indentation,
    })
}

/// One of the rules that can call themselves before any character. Where a rule that can be empty
/// hides that, the lexer runs into its budget.
fn left_recursive(steps: &[Step], starts: &FxHashMap<usize, u32>) -> Option<usize> {
    let next = |step: &Step| match step {
        Step::Fork { ways, .. } => ways.iter().map(|&it| it as usize).collect(),
        &Step::Call { body, .. } => vec![body as usize],
        _ => Vec::new(),
    };
    let graph = Vec::from_iter(steps.iter().map(next).take_while(|_| !starts.is_empty()));
    let cycles =
        components(&graph).into_iter().filter(|it| it.len() > 1 || graph[it[0]].contains(&it[0]));
    let called = cycles
        .flatten()
        .find_map(|it| if let Step::Call { body, .. } = steps[it] { Some(body) } else { None })?;
    starts.iter().filter(|it| *it.1 == called).map(|it| *it.0).min()
}

/// For each token, its text if it has only one, case aside.
pub fn spellings(checked: &Checked) -> FxHashMap<&str, Option<String>> {
    let mut all = FxHashMap::default();
    for token in checked.grammar.lexer.iter().flat_map(|it| &it.tokens) {
        let mut text = String::new();
        let own = spell(checked, &token.pattern, MAX_SPELLING_DEPTH, &mut text).map(|()| text);
        let known = all.entry(token.name.as_str()).or_insert_with(|| own.clone());
        known.take_if(|it| it.is_empty() || Some(&*it) != own.as_ref());
    }
    all
}

fn spell(checked: &Checked, expr: &Expr, depth: usize, text: &mut String) -> Option<()> {
    let one_of = |all: &[Expr], depth, text: &mut String| {
        let own = |it| {
            let mut own = String::new();
            spell(checked, it, depth, &mut own).map(|()| own)
        };
        let first = own(all.first().filter(|_| all.len() <= 2)?)?;
        all[1..]
            .iter()
            .all(|it| own(it).is_some_and(|it| it.eq_ignore_ascii_case(&first)))
            .then(|| *text += &first)
    };
    match &expr.kind {
        _ if text.len() > MAX_SPELLING_LENGTH => None,
        ExprKind::Literal(literal) => {
            *text += &literal.text;
            Some(())
        }
        ExprKind::Class { class, .. } => {
            let first = class.ascii.bytes().next()?;
            let is_alone = class.ascii.bytes().all(|it| it.eq_ignore_ascii_case(&first));
            (is_alone && classes::ranges(class).count() <= 3).then(|| text.push(first.into()))
        }
        ExprKind::Seq(items) => items.iter().try_for_each(|it| spell(checked, it, depth, text)),
        ExprKind::Choice(all) => one_of(all, depth, text),
        ExprKind::Name { name, .. } => one_of(
            &checked.grammar.rules[checked.rule_named(name)?].alternatives,
            depth.checked_sub(1)?,
            text,
        ),
        _ => None,
    }
}

impl Builder<'_> {
    fn add(&mut self, step: Step) -> Fallible<u32> {
        if self.steps.len() == MAX_STEPS {
            let error = Diagnostic::error(self.span, "this makes the lexer too large");
            return Err(error
                .with_help(format!("the limit is {MAX_STEPS} steps, with counts written out"))
                .into());
        }
        self.steps.push(step);
        Ok(self.steps.len() as u32 - 1)
    }

    fn class(&mut self, class: Class, next: u32) -> Fallible<u32> {
        let class = self.classes.insert_full(class).0 as u32;
        self.add(Step::Class { class, next })
    }

    fn text(&mut self, text: &str, caseless: bool, next: u32) -> Fallible<u32> {
        text.chars().rev().try_fold(next, |next, character| {
            let cases = character.to_lowercase().chain(character.to_uppercase());
            let cases = cases
                .filter(|it| caseless && it.is_ascii() == character.is_ascii())
                .chain([character]);
            self.class(classes::from_unicode(&classes::of_ranges(cases.map(|it| (it, it)))), next)
        })
    }

    fn fork(&mut self, ways: Vec<u32>) -> Fallible<u32> {
        if let [only] = ways[..] { Ok(only) } else { self.add(Step::Fork { ways, is_lazy: false }) }
    }

    fn choice(&mut self, alternatives: &[Expr], next: u32) -> Fallible<u32> {
        let ways = alternatives.iter().map(|it| self.expr(it, next)).collect::<Fallible<_>>()?;
        self.fork(ways)
    }

    fn repeat(
        &mut self,
        (min, max, is_lazy): (u32, Option<u32>, bool),
        exit: u32,
        body: &dyn Fn(&mut Self, u32) -> Fallible<u32>,
    ) -> Fallible<u32> {
        let fork = |round| Step::Fork {
            ways: if is_lazy { vec![exit, round] } else { vec![round, exit] },
            is_lazy,
        };
        let (mut next, mut copies) = (exit, min);
        if let Some(max) = max {
            for _ in min..max {
                let round = body(self, next)?;
                next = self.add(fork(round))?;
            }
        } else {
            let again = self.add(Step::Return)?;
            let round = body(self, again)?;
            self.steps[again as usize] = fork(round);
            (next, copies) = min.checked_sub(1).map_or((again, 0), |copies| (round, copies));
        }
        // A body without steps must not escape the limit.
        (0..copies.min(MAX_STEPS as u32)).try_fold(next, |next, _| body(self, next))
    }

    fn expr(&mut self, expr: &Expr, next: u32) -> Fallible<u32> {
        self.span = expr.span;
        let fail = |message: String| Err(Diagnostic::error(expr.span, message).into());
        let (repeated, is_lazy) =
            if let ExprKind::Lazy(inner) = &expr.kind { (&**inner, true) } else { (expr, false) };
        match &repeated.kind {
            ExprKind::Literal(literal) => self.text(&literal.text, literal.caseless, next),
            ExprKind::Class { class, .. } => self.class(class.clone(), next),
            ExprKind::Seq(items) => {
                items.iter().rev().try_fold(next, |next, it| self.expr(it, next))
            }
            ExprKind::Choice(alternatives) => self.choice(alternatives, next),
            ExprKind::Repeat { body, min, max, .. } => {
                self.repeat((*min, *max, is_lazy), next, &|this, next| this.expr(body, next))
            }
            ExprKind::Look { .. } => self.add(Step::End { next }),
            ExprKind::Regex(pattern) => self.hir(&regex::parse(pattern, expr.span)?, next),
            ExprKind::Name { name, .. } => {
                let rule = self.checked.names.rules[name];
                if !self.checked.grammar.rules[rule].is_lexical() {
                    return fail(format!(
                        "`{name}` is a rule of the parser, so a token cannot use it"
                    ));
                }
                self.calls.push((self.steps.len() as u32, rule));
                self.add(Step::Call { body: RETURN, next })
            }
            _ => unreachable!("tokens have no other expressions"),
        }
    }

    fn hir(&mut self, hir: &Hir, next: u32) -> Fallible<u32> {
        match hir.kind() {
            HirKind::Empty => Ok(next),
            HirKind::Literal(bytes) => self.text(&String::from_utf8_lossy(&bytes.0), false, next),
            HirKind::Class(hir::Class::Unicode(class)) => {
                self.class(classes::from_unicode(class), next)
            }
            HirKind::Class(hir::Class::Bytes(class)) => self.class(
                Class::new(class.iter().map(|it| (it.start().into(), it.end().into()))),
                next,
            ),
            HirKind::Look(look) => self.anchor(*look, next),
            HirKind::Repetition(it) => {
                self.repeat((it.min, it.max, !it.greedy), next, &|this, next| {
                    this.hir(&it.sub, next)
                })
            }
            HirKind::Capture(group) => {
                let Some(look) = regex::look(group) else { return self.hir(&group.sub, next) };
                let (least, most) = if look.is_behind { regex::widths(&group.sub) } else { (0, 0) };
                if least != most {
                    return Err(Diagnostic::error(
                        self.span,
                        "a look-behind must have a fixed width",
                    )
                    .into());
                }
                let body = self.hir(&group.sub, RETURN)?;
                self.add(Step::Look { body, behind: least, negated: look.negated, next })
            }
            HirKind::Concat(parts) => {
                parts.iter().rev().try_fold(next, |next, it| self.hir(it, next))
            }
            HirKind::Alternation(parts) => {
                let ways = parts.iter().map(|it| self.hir(it, next)).collect::<Fallible<_>>()?;
                self.fork(ways)
            }
        }
    }

    /// As tests of the characters on its two sides.
    fn anchor(&mut self, look: hir::Look, next: u32) -> Fallible<u32> {
        use hir::Look::{End, EndLF, Start, StartLF, WordAsciiNegate, WordUnicodeNegate};
        let (class, ways): (_, &[[Option<bool>; 2]]) = match look {
            Start => ("(?s:.)", &[[Some(false), None]]),
            End => return self.hir(&regex::parse(r"(?=\n?\Z)", self.span)?, next),
            StartLF => (".", &[[Some(false), None]]),
            EndLF => (".", &[[None, Some(false)]]),
            WordUnicodeNegate | WordAsciiNegate => ("\\w", &[[Some(true); 2], [Some(false); 2]]),
            _ => ("\\w", &[[Some(true), Some(false)], [Some(false), Some(true)]]),
        };
        let body = self.hir(&regex::parse(class, self.span)?, RETURN)?;
        let way = |sides: &[Option<bool>; 2]| {
            let mut tests = sides
                .iter()
                .zip([1, 0])
                .filter_map(|(is_there, behind)| Some((!(*is_there)?, behind)));
            tests.try_fold(next, |next, (negated, behind)| {
                self.add(Step::Look { body, behind, negated, next })
            })
        };
        let ways = ways.iter().map(way).collect::<Fallible<_>>()?;
        self.fork(ways)
    }
}
