//! What each instance is used as: a statement, an operand, the inside of brackets.

use std::collections::BTreeSet;

use super::signs::{is_word, literal, literals, pairs, parts};
use crate::Checked;
use crate::ir::{Expr, ExprKind, LayoutToken};
use crate::resolve::Mode;

/// How many rules deep to look for how something ends.
const MAX_DEPTH: usize = 6;

/// Each list is by instance.
pub struct Shapes {
    /// The instances that stand alone as its alternatives, and in turn as theirs.
    pub choices: Vec<BTreeSet<usize>>,
    /// Whether it is such an alternative.
    pub is_listed: Vec<bool>,
    /// Whether it is one of a choice that has tokens too.
    pub is_value: Vec<bool>,
    pub is_operand: Vec<bool>,
    /// Whether it can be all of the text.
    pub is_top: Vec<bool>,
    /// Whether it can be all that is in braces.
    pub is_in_braces: Vec<bool>,
    pub is_statement: Vec<bool>,
    /// The brackets around an operand, and the alternatives that are those.
    pub group: Option<[String; 2]>,
    pub groups: BTreeSet<(usize, usize)>,
}

/// Where a sequence stands.
#[derive(Clone, Copy, Default)]
pub struct Around {
    pub is_top: bool,
    pub is_in_braces: bool,
}

impl Around {
    /// That of one of a sequence's parts.
    pub fn of_part(self, parts: &[&Expr], partners: &[Option<usize>], index: usize) -> Self {
        let opener = (0..index).rfind(|&it| partners[it].is_some_and(|closer| closer > index));
        let is_bare = parts.iter().all(|it| literal(it).is_none());
        // A rule beside others, as the clauses of a comprehension are, holds no statements.
        let is_all_inside = |opener: usize| {
            let is_use = |it: &&&Expr| it.unlabelled().as_use().is_some();
            !is_use(&&parts[index])
                || parts[opener..partners[opener].unwrap_or(opener)].iter().filter(is_use).count()
                    == 1
        };
        match opener {
            Some(opener) => Self {
                is_top: false,
                is_in_braces: literal(parts[opener]).is_some_and(|it| it.contains('{'))
                    && is_all_inside(opener),
            },
            None if is_bare => self,
            // A file may start with a line such as `version 2;`.
            None => Self {
                is_top: self.is_top && parts[..index].iter().any(|it| literal(it) == Some(";")),
                is_in_braces: false,
            },
        }
    }
}

impl Shapes {
    pub fn new(checked: &Checked, start: usize) -> Self {
        let all = &checked.instances.all;
        let listed = |instance: usize| {
            let is_choice = checked.rule_of(instance).is_choice || !all[instance].makes_node;
            let alone =
                all[instance].alternatives.iter().filter_map(Expr::as_use).map(|it| it.instance);
            Vec::from_iter(alone.filter(|_| is_choice && all[instance].mode != Mode::Lexical))
        };
        let graph = Vec::from_iter((0..all.len()).map(listed));
        let closure = |instance: usize| {
            let (mut due, mut found) = (graph[instance].clone(), BTreeSet::new());
            while let Some(next) = due.pop() {
                due.extend(graph[next].iter().filter(|_| !found.contains(&next)));
                found.insert(next);
            }
            found
        };
        let none = vec![false; all.len()];
        let mut shapes = Self {
            choices: (0..all.len()).map(closure).collect(),
            is_listed: none.clone(),
            is_value: none.clone(),
            is_operand: none.clone(),
            is_top: none.clone(),
            is_in_braces: none.clone(),
            is_statement: none,
            group: None,
            groups: BTreeSet::new(),
        };
        for (instance, choices) in shapes.choices.iter().enumerate() {
            let has_tokens = choices.iter().any(|&it| all[it].mode == Mode::Lexical);
            shapes.is_value[instance] |= has_tokens;
            for &choice in choices.iter().filter(|&&it| !shapes.choices[it].contains(&instance)) {
                (shapes.is_listed[choice], shapes.is_value[choice]) =
                    (true, shapes.is_value[choice] || has_tokens);
            }
        }
        shapes.find_groups(checked);
        let mut due = Vec::from_iter(0..all.len());
        checked.instances.of_rule[start].inspect(|&it| shapes.is_top[it] = true);
        while let Some(instance) = due.pop() {
            let around = shapes.around(instance);
            for alternative in
                all[instance].alternatives.iter().filter(|_| all[instance].mode != Mode::Lexical)
            {
                let is_choice =
                    all[instance].alternatives.len() > 1 && alternative.as_use().is_some();
                shapes.spread(
                    checked,
                    alternative,
                    if is_choice { Around::default() } else { around },
                    &mut due,
                );
            }
        }
        shapes
    }

    pub fn around(&self, instance: usize) -> Around {
        Around { is_top: self.is_top[instance], is_in_braces: self.is_in_braces[instance] }
    }

    /// Whether `inner` can be what `outer` matches.
    pub fn leads_to(&self, outer: usize, inner: usize) -> bool {
        outer == inner || self.choices[outer].contains(&inner)
    }

    /// Finds `"(" x ")"` where that is one of the things that `x` can be or can start with.
    fn find_groups(&mut self, checked: &Checked) {
        let all = &checked.instances.all;
        let firsts = |instance: usize| {
            let alternatives = all[instance].alternatives.iter().map(parts);
            alternatives.filter_map(move |it| {
                Some(
                    it.first()
                        .filter(|_| it.len() > 1 || all[instance].alternatives.len() == 1)?
                        .unlabelled()
                        .as_use()?
                        .instance,
                )
            })
        };
        for (index, instance) in all.iter().enumerate().filter(|it| it.1.mode == Mode::Plain) {
            for (number, alternative) in instance.alternatives.iter().enumerate() {
                let parts = parts(alternative);
                let ([opener, inner, closer], [Some(2), ..]) = (&parts[..], &pairs(&parts)[..])
                else {
                    continue;
                };
                let (Some(inner), Some("(")) =
                    (inner.unlabelled().as_use().map(|it| it.instance), literal(opener))
                else {
                    continue;
                };
                // In a ladder of rules, each level starts with the next.
                let (mut levels, mut due) = (BTreeSet::new(), vec![inner]);
                while let Some(level) = due.pop().filter(|_| !self.leads_to(inner, index)) {
                    due.extend(
                        firsts(level)
                            .chain(self.choices[level].iter().copied())
                            .filter(|_| !levels.contains(&level)),
                    );
                    levels.insert(level);
                }
                let is_own = |it: &usize| {
                    self.choices[*it].contains(&index)
                        && self.choices[*it]
                            .iter()
                            .any(|&choice| firsts(choice).any(|first| first == *it))
                };
                let owner = self.choices[inner]
                    .iter()
                    .chain([&inner])
                    .filter(|it| is_own(it))
                    .max_by_key(|&&it| self.choices[it].len());
                match owner.copied().or((inner == index).then_some(inner)) {
                    Some(owner) => {
                        levels = self.choices[owner].iter().copied().chain([owner]).collect()
                    }
                    None if levels.contains(&index) => {}
                    None => continue,
                }
                levels.into_iter().for_each(|it| self.is_operand[it] = true);
                self.groups.insert((index, number));
                self.group.get_or_insert(
                    [opener, closer].map(|it| literal(it).unwrap_or_default().to_owned()),
                );
            }
        }
    }

    /// Hands on where an expression stands to the instances that it uses.
    fn spread(&mut self, checked: &Checked, expr: &Expr, around: Around, due: &mut Vec<usize>) {
        let parts = parts(expr);
        let partners = pairs(&parts);
        for (index, part) in parts.iter().enumerate() {
            let (around, part) = (around.of_part(&parts, &partners, index), part.unlabelled());
            match &part.kind {
                ExprKind::Use(used) => {
                    let old = self.around(used.instance);
                    // A value in braces is no list of statements.
                    let is_in_braces =
                        around.is_in_braces && !checked.rule_of(used.instance).is_choice;
                    (self.is_top[used.instance], self.is_in_braces[used.instance]) =
                        (old.is_top || around.is_top, old.is_in_braces || is_in_braces);
                    due.extend(
                        (around.is_top && !old.is_top || is_in_braces && !old.is_in_braces)
                            .then_some(used.instance),
                    );
                }
                ExprKind::Repeat { body, max: Some(1), .. } => {
                    self.spread(checked, body, around, due)
                }
                ExprKind::Repeat { body, .. } => {
                    if self.has_statements(checked, &parts, index, around) {
                        body.visit(&mut |it| {
                            let used = it.as_use().filter(|it| {
                                checked.instances.all[it.instance].mode != Mode::Lexical
                            });
                            if let Some(used) = used.filter(|it| {
                                checked.rule_of(it.instance).is_choice
                                    && !self.is_value[it.instance]
                            }) {
                                self.is_statement[used.instance] = true;
                            }
                        });
                    }
                    self.spread(checked, body, Around::default(), due);
                }
                ExprKind::Choice(branches) => {
                    branches.iter().for_each(|it| self.spread(checked, it, around, due))
                }
                ExprKind::Seq(_) => self.spread(checked, part, around, due),
                _ => {}
            }
        }
    }

    /// Whether a part is a repetition whose rounds each want lines of their own.
    pub fn has_statements(
        &self,
        checked: &Checked,
        all: &[&Expr],
        index: usize,
        around: Around,
    ) -> bool {
        let ExprKind::Repeat { body, max: None, separator, .. } = &all[index].unlabelled().kind
        else {
            return false;
        };
        if let Some(separator) = separator {
            return literal(separator) == Some(";") && checked.grammar.layout.is_none()
                || matches!(separator.kind, ExprKind::Layout(_));
        }
        let first = parts(body).first().and_then(|it| literals(it)).unwrap_or_default();
        let is_continued =
            first.iter().any(|it| !is_word(it) && *it != ";") && parts(body).len() > 1;
        // A round that has the body before it once more, as `elsif` has, goes on with the same statement.
        let has_body_again = |round: &Expr| {
            index > 0
                && parts(round).first().is_some_and(|it| literal(it).is_some_and(is_word))
                && parts(round).last().is_some_and(|it| {
                    it.unlabelled() == all[index - 1].unlabelled() && literal(it).is_none()
                })
        };
        let rounds = body.unlabelled().as_use().map_or(std::slice::from_ref(&**body), |it| {
            &checked.instances.all[it.instance].alternatives
        });
        if is_continued
            || rounds.iter().all(has_body_again)
            || !checked.traits.expr(body).may_have_nodes()
        {
            return false;
        }
        let used = body.unlabelled().as_use().map(|it| it.instance);
        let is_closed_by_word = index > 0
            && all.get(index + 1).and_then(|it| literal(it)).is_some_and(is_word)
            && used.is_some_and(|it| {
                checked.instances.all[it].mode == Mode::Plain && !self.is_value[it]
            });
        around.is_top
            || around.is_in_braces
            || is_closed_by_word
            || used.is_some_and(|it| self.is_statement[it])
            || endings(checked, body).iter().any(|it| matches!(*it, ";" | NEWLINE))
    }
}

/// What [`endings`] calls a `NEWLINE` or a `DEDENT`.
pub const NEWLINE: &str = "\n";

/// The literals that an expression can end with.
pub fn endings<'a>(checked: &'a Checked, expr: &'a Expr) -> Vec<&'a str> {
    last_literals(checked, expr, 0, &mut BTreeSet::new(), true)
}

/// The same, without looking into nodes.
pub fn own_endings<'a>(checked: &'a Checked, expr: &'a Expr) -> Vec<&'a str> {
    last_literals(checked, expr, 0, &mut BTreeSet::new(), false)
}

fn last_literals<'a>(
    checked: &'a Checked,
    expr: &'a Expr,
    depth: usize,
    seen: &mut BTreeSet<usize>,
    enters_nodes: bool,
) -> Vec<&'a str> {
    let mut found = Vec::new();
    for part in parts(expr).into_iter().rev() {
        let mut inside = |it, depth| last_literals(checked, it, depth, seen, enters_nodes);
        match &part.unlabelled().kind {
            ExprKind::Literal(literal) => found.push(literal.text.as_str()),
            ExprKind::Layout(token) if *token != LayoutToken::Indent => found.push(NEWLINE),
            ExprKind::Choice(branches) => {
                found.extend(branches.iter().flat_map(|it| inside(it, depth)))
            }
            ExprKind::Repeat { body, .. } => found.extend(inside(body, depth)),
            ExprKind::Seq(_) => found.extend(inside(part.unlabelled(), depth)),
            ExprKind::Use(used) => {
                let instance = &checked.instances.all[used.instance];
                if instance.mode == Mode::Plain
                    && (enters_nodes || !instance.makes_node)
                    && depth < MAX_DEPTH
                    && seen.insert(used.instance)
                {
                    let all = instance.alternatives.iter();
                    found.extend(
                        all.flat_map(|it| {
                            last_literals(checked, it, depth + 1, seen, enters_nodes)
                        }),
                    );
                }
            }
            _ => {}
        }
        if !checked.traits.expr(part).nullable {
            break;
        }
    }
    found
}
