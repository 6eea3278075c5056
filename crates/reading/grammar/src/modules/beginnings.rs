//! The tokens with which an alternative can begin, and whether two of them can be the same.

use std::collections::BTreeSet;

use langyard_ast::with_stack;
use langyard_plan::Class;
use langyard_syntax::quote;
use rustc_hash::FxHashMap;

use crate::ir::{Expr, ExprKind, Literal, RuleKind};
use crate::resolve::Mode;
use crate::{Checked, classes};

/// Two tokens are told apart by this many characters, in at most this many combinations.
const MAX_CHARACTERS: usize = 4;
const MAX_SHAPES: usize = 32;
const MAX_SHAPE_DEPTH: usize = 8;

/// How two alternatives bear on one another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// The first token of the first is a part of that of the second.
    Shorter,
    Longer,
    /// Both can begin with this token.
    Same {
        token: String,
        after_operand: bool,
    },
}

#[derive(Clone)]
pub struct Beginning<'a> {
    token: &'a Expr,
    mode: Mode,
    /// Whether it follows the left operand of an operator.
    after_operand: bool,
    shapes: Vec<Shape>,
}

/// The first characters of some matches, and whether those may be all.
type Shape = (Vec<Class>, bool);

/// For each way to pass an expression without a token, whether an operand has come by then.
type Passes = BTreeSet<bool>;

struct Finder<'a> {
    checked: &'a Checked,
    owner: usize,
    passes: FxHashMap<(usize, bool), Passes>,
    found: Vec<Beginning<'a>>,
}

/// `alternative` is one of the instance `owner`.
pub fn beginnings<'a>(
    checked: &'a Checked,
    owner: usize,
    alternative: &'a Expr,
) -> Vec<Beginning<'a>> {
    let mut finder = Finder { checked, owner, passes: FxHashMap::default(), found: Vec::new() };
    finder.expr(alternative, checked.instances.all[owner].mode, false);
    finder.found
}

impl<'a> Finder<'a> {
    fn expr(&mut self, expr: &'a Expr, mode: Mode, after_operand: bool) -> Passes {
        let all = &self.checked.instances.all;
        let unchanged = Passes::from([after_operand]);
        match &expr.kind {
            ExprKind::Use(used) if used.instance == self.owner => {
                (!after_operand).then_some(true).into_iter().collect()
            }
            ExprKind::Use(used) if all[used.instance].mode != Mode::Lexical => {
                let (key, instance) = ((used.instance, after_operand), &all[used.instance]);
                if !self.passes.contains_key(&key) {
                    self.passes.insert(key, Passes::new());
                    let passes = with_stack(|| {
                        self.any(&instance.alternatives, instance.mode, after_operand)
                    });
                    self.passes.insert(key, passes);
                }
                self.passes[&key].clone()
            }
            ExprKind::Literal(_) | ExprKind::Class { .. } | ExprKind::Use(_) => {
                let shapes = shapes(self.checked, expr, 0);
                self.found.push(Beginning { token: expr, mode, after_operand, shapes });
                if self.checked.traits.expr(expr).nullable { unchanged } else { Passes::new() }
            }
            ExprKind::Seq(items) => items.iter().fold(unchanged, |so_far, item| {
                so_far
                    .into_iter()
                    .flat_map(|after_operand| self.expr(item, mode, after_operand))
                    .collect()
            }),
            ExprKind::Choice(branches) => self.any(branches, mode, after_operand),
            ExprKind::Repeat { body, min: 0, .. } => {
                &self.expr(body, mode, after_operand) | &unchanged
            }
            ExprKind::Repeat { body, .. }
            | ExprKind::Label { body, .. }
            | ExprKind::Commit(body) => self.expr(body, mode, after_operand),
            _ => unchanged,
        }
    }

    fn any(&mut self, branches: &'a [Expr], mode: Mode, after_operand: bool) -> Passes {
        branches.iter().flat_map(|branch| self.expr(branch, mode, after_operand)).collect()
    }
}

impl Beginning<'_> {
    pub fn overlap(&self, other: &Self, checked: &Checked) -> Option<Overlap> {
        let after_operand = Some(self.after_operand).filter(|&it| it == other.after_operand)?;
        let mut pairs = self
            .shapes
            .iter()
            .flat_map(|own| other.shapes.iter().map(move |other| own.0.iter().zip(&other.0)));
        let shared = pairs.find_map(|pair| {
            pair.map(|(own, other)| classes::common(own, other)).collect::<Option<String>>()
        })?;
        let is_word = |it: &Self| {
            it.token
                .as_use()
                .is_some_and(|used| checked.rule_of(used.instance).kind == RuleKind::Word)
        };
        let token = match (self.literal(checked), other.literal(checked)) {
            (Some((own, own_keyword)), Some((other, other_keyword))) => {
                let fold = |text| {
                    if own.caseless || other.caseless {
                        classes::fold_case(text)
                    } else {
                        text.to_owned()
                    }
                };
                let (first, second) = (fold(&own.text), fold(&other.text));
                if first != second {
                    let shorter = (own_keyword.is_none() && second.starts_with(&first))
                        .then_some(Overlap::Shorter);
                    return shorter.or((other_keyword.is_none() && first.starts_with(&second))
                        .then_some(Overlap::Longer));
                }
                quote(&own.text)
            }
            (Some((_, Some(true))), None) if is_word(other) => return None,
            (None, Some((_, Some(true)))) if is_word(self) => return None,
            (Some((literal, _)), None) | (None, Some((literal, _))) => quote(&literal.text),
            (None, None) => {
                match self.token.as_use().filter(|_| self.token.kind == other.token.kind) {
                    Some(used) => format!("the token `{}`", checked.name_of(used.instance)),
                    None => quote(&shared),
                }
            }
        };
        Some(Overlap::Same { token, after_operand })
    }

    /// If it is a keyword, also whether it is reserved.
    fn literal(&self, checked: &Checked) -> Option<(&Literal, Option<bool>)> {
        let ExprKind::Literal(literal) = &self.token.kind else { return None };
        Some((literal, checked.keywords.get(literal).copied().filter(|_| self.mode == Mode::Plain)))
    }
}

/// Every match of `expr`, a part of a token, begins with one of these.
fn shapes(checked: &Checked, expr: &Expr, depth: usize) -> Vec<Shape> {
    let unknown = || vec![(Vec::new(), false)];
    let any = |branches: &[Expr], depth| {
        branches.iter().flat_map(|branch| shapes(checked, branch, depth)).collect()
    };
    let mut found: Vec<Shape> = match &expr.kind {
        ExprKind::Literal(Literal { text, caseless }) => {
            let class = |character| match caseless {
                true => {
                    Class::new(classes::case_variants(character).into_iter().map(|it| (it, it)))
                }
                false => classes::single(character),
            };
            vec![(text.chars().take(MAX_CHARACTERS).map(class).collect(), true)]
        }
        ExprKind::Class { class, .. } => vec![(vec![class.clone()], true)],
        ExprKind::Use(used) if depth < MAX_SHAPE_DEPTH => {
            any(&checked.instances.all[used.instance].alternatives, depth + 1)
        }
        ExprKind::Choice(branches) => any(branches, depth),
        ExprKind::Label { body, .. } | ExprKind::Commit(body) => shapes(checked, body, depth),
        ExprKind::Repeat { body, min, max, .. } => {
            let once = shapes(checked, body, depth)
                .into_iter()
                .map(|(start, is_all)| (start, is_all && *max == Some(1)));
            once.chain((*min == 0).then(|| (Vec::new(), true))).collect()
        }
        ExprKind::Seq(items) => {
            items.iter().fold(vec![(Vec::new(), true)], |so_far: Vec<Shape>, item| {
                let (open, mut done): (Vec<_>, Vec<_>) = so_far
                    .into_iter()
                    .partition(|(start, is_all)| *is_all && start.len() < MAX_CHARACTERS);
                let next = if open.is_empty() { Vec::new() } else { shapes(checked, item, depth) };
                for (start, _) in &open {
                    done.extend(
                        next.iter().map(|(rest, is_all)| ([&start[..], rest].concat(), *is_all)),
                    );
                }
                bounded(done)
            })
        }
        ExprKind::Look { .. } | ExprKind::Binds { .. } | ExprKind::Unchained(_) => {
            vec![(Vec::new(), true)]
        }
        _ => unknown(),
    };
    found.iter_mut().for_each(|(start, _)| start.truncate(MAX_CHARACTERS));
    bounded(found)
}

/// Too many shapes become one, of their first characters.
fn bounded(shapes: Vec<Shape>) -> Vec<Shape> {
    if shapes.len() <= MAX_SHAPES {
        return shapes;
    }
    let first = shapes.iter().try_fold(Class::new([]), |so_far, (start, _)| {
        Some(classes::union(&so_far, start.first()?))
    });
    vec![(Vec::from_iter(first), false)]
}
