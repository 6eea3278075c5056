//! Finds the operators of each choice rule, and writes their precedence into them.
//!
//! Afterward an operator is an ordinary alternative: it tests the limit that its rule was called
//! with, and hands a limit to its last operand. Left recursion then turns it into a loop.

use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::Fallible;
use crate::ir::{Associativity, Expr, ExprKind, Grammar, Role, Use};
use crate::precedence::Precedence;
use crate::resolve::{Instance, Instances};
use crate::spelling::{self, Spelling};

/// How many choice rules may stand between a rule and its operators.
const MAX_LISTING_DEPTH: usize = 8;
const MAX_OPERATORS: usize = 2_000;

/// Returns whether each rule takes part in an operator's precedence.
pub fn apply(
    grammar: &Grammar,
    precedence: &Precedence,
    instances: &mut Instances,
) -> Fallible<Vec<bool>> {
    let mut pass = Pass { grammar, precedence, instances: &mut instances.all };
    let tables: Vec<Table> = (0..pass.instances.len()).map(|owner| pass.table(owner)).collect();
    tables.iter().try_for_each(|table| pass.check_order(table))?;
    (0..tables.len()).try_for_each(|instance| pass.resolve_limits(instance, &tables))?;
    tables.iter().for_each(|table| pass.rewrite(table));
    pass.sort_prefixes(&tables);
    let mut is_operator = vec![false; grammar.rules.len()];
    for operator in tables.iter().flat_map(|table| &table.operators) {
        is_operator[operator.rule] = true;
    }
    Ok(is_operator)
}

/// An alternative of an instance.
type Place = (usize, usize);

struct Table {
    owner: usize,
    operators: Vec<Operator>,
    /// The alternatives that are just a name, and lead to operators.
    listings: Vec<Place>,
}

struct Operator {
    place: Place,
    /// The rule whose level it has.
    rule: usize,
    span: Span,
    begins_with_operand: bool,
    ends_with_operand: bool,
    spellings: Vec<Spelling>,
}

struct Pass<'a> {
    grammar: &'a Grammar,
    precedence: &'a Precedence,
    instances: &'a mut Vec<Instance>,
}

impl Pass<'_> {
    fn table(&mut self, owner: usize) -> Table {
        let mut table = Table { owner, operators: Vec::new(), listings: Vec::new() };
        let rule = self.instances[owner].rule;
        if self.grammar.rules[rule].is_choice {
            self.collect(&mut table, owner, rule, 0, &mut FxHashSet::from_iter([owner]));
        }
        table
    }

    /// Adds the operators among the alternatives of `instance`, which have the level of `rule`.
    fn collect(
        &mut self,
        table: &mut Table,
        instance: usize,
        rule: usize,
        depth: usize,
        seen: &mut FxHashSet<usize>,
    ) {
        let is_choice = self.grammar.rules[self.instances[instance].rule].is_choice;
        for index in 0..self.instances[instance].alternatives.len() {
            let alternative = &self.instances[instance].alternatives[index];
            if let Some(Use { instance: listed, role }) = alternative.as_use() {
                if is_choice
                    && role == Role::Whole
                    && depth < MAX_LISTING_DEPTH
                    && seen.insert(listed)
                {
                    let own = self.instances[listed].rule;
                    let has_level = |rule| self.precedence.level(rule).is_some();
                    let rule =
                        if has_level(own) || depth == 0 || !has_level(rule) { own } else { rule };
                    let before = table.operators.len();
                    self.collect(table, listed, rule, depth + 1, seen);
                    table
                        .listings
                        .extend((table.operators.len() > before).then_some((instance, index)));
                }
                continue;
            }
            // A rule that is listed only indirectly is an operator if `precedence` says so.
            if depth > 1 && self.precedence.level(rule).is_none() {
                continue;
            }
            let items = alternative.items();
            let is_operand = |used: Use| self.is_operand(used, table.owner);
            let begins = items.len() > 1 && items[0].unlabelled().as_use().is_some_and(is_operand);
            let rest = &items[usize::from(begins)..];
            let ends = !last_operands(rest, &is_operand).is_empty();
            if begins || ends {
                table.operators.push(Operator {
                    place: (instance, index),
                    rule,
                    span: alternative.span,
                    begins_with_operand: begins,
                    ends_with_operand: ends,
                    spellings: spelling::spellings(rest),
                });
            }
        }
    }

    /// Whether `used` is `owner`, or a hidden rule that is just another name for it.
    fn is_operand(&self, used: Use, owner: usize) -> bool {
        let instance = &self.instances[used.instance];
        let names_owner =
            |only: &Expr| only.as_use() == Some(Use { instance: owner, role: Role::Whole });
        used.instance == owner
            || !instance.makes_node
                && instance.mode == self.instances[owner].mode
                && matches!(&instance.alternatives[..], [only] if names_owner(only))
    }

    fn hides_last_operand(&self, operator: &Operator, owner: usize) -> bool {
        let is_hidden =
            |used: Use| !self.instances[used.instance].makes_node && used.instance != owner;
        let mut ends = vec![&self.instances[operator.place.0].alternatives[operator.place.1]];
        !operator.ends_with_operand
            && (0..MAX_LISTING_DEPTH).any(|_| {
                let hidden = ends
                    .iter()
                    .flat_map(|end| last_operands(end.items(), &is_hidden))
                    .filter_map(Expr::as_use);
                ends = hidden
                    .flat_map(|used| &self.instances[used.instance].alternatives)
                    .take(MAX_OPERATORS)
                    .collect();
                ends.iter().any(|end| {
                    !last_operands(end.items(), &|used| used.instance == owner).is_empty()
                })
            })
    }

    fn name(&self, rule: usize) -> &str {
        &self.grammar.rules[rule].name.text
    }

    fn check_order(&self, table: &Table) -> Fallible<()> {
        if table.operators.len() > MAX_OPERATORS {
            let rule = &self.grammar.rules[self.instances[table.owner].rule];
            return Err(crate::too_large(rule, MAX_OPERATORS, "operators of one rule").into());
        }
        if let Some(operator) =
            table.operators.iter().find(|operator| self.hides_last_operand(operator, table.owner))
        {
            let message = format!(
                "the last operand of `{}` stands in a hidden rule, where precedence does not reach",
                self.name(operator.rule)
            );
            return Err(Diagnostic::error(operator.span, message)
                .with_help("write the operand in the operator itself")
                .into());
        }
        let enders = || table.operators.iter().filter(|operator| operator.ends_with_operand);
        for infix in enders().filter(|operator| operator.begins_with_operand) {
            if self.precedence.level(infix.rule).is_none_or(|level| level.associativity.is_none()) {
                let name = self.name(infix.rule);
                let message =
                    format!("`{name}` is recursive at both ends, and has no stated grouping");
                let help =
                    format!("give it `left`, `right` or `none`, as in `precedence left {name};`");
                return Err(Diagnostic::error(infix.span, message).with_help(help).into());
            }
        }
        for ender in enders() {
            let mut beginners =
                table.operators.iter().filter(|operator| operator.begins_with_operand);
            if let Some(beginner) =
                beginners.find(|it| !self.precedence.orders(ender.rule, it.rule))
            {
                let (first, second) = (self.name(ender.rule), self.name(beginner.rule));
                let (message, help) = if ender.rule == beginner.rule {
                    (
                        format!("`{first}` is recursive at both ends, and has no stated grouping"),
                        "make each operator a rule of its own, and order them with `precedence`"
                            .to_owned(),
                    )
                } else {
                    (
                        format!(
                            "the operators `{first}` and `{second}` need an order, and have none"
                        ),
                        format!(
                            "put the tighter one first, as in `precedence {second} > {first};`"
                        ),
                    )
                };
                let error = Diagnostic::error(ender.span, message).with_help(help);
                return Err(error
                    .with_label(beginner.span, "this can follow its last operand")
                    .into());
            }
        }
        Ok(())
    }

    /// Turns each `expr<rule>` in `instance` into a level.
    fn resolve_limits(&mut self, instance: usize, tables: &[Table]) -> Fallible<()> {
        let mut alternatives = std::mem::take(&mut self.instances[instance].alternatives);
        let mut result = Ok(());
        for alternative in &mut alternatives {
            alternative.visit_mut(&mut |expr| {
                if let ExprKind::Use(used) = &mut expr.kind
                    && let Role::TighterThan(rule) = used.role
                {
                    match self.limit(&tables[used.instance], rule, expr.span) {
                        Ok(level) => used.role = Role::Limited(level),
                        Err(error) => result = Err(error),
                    }
                }
            });
        }
        self.instances[instance].alternatives = alternatives;
        result
    }

    fn limit(&self, table: &Table, rule: usize, span: Span) -> Fallible<u16> {
        let (owner, name) = (self.name(self.instances[table.owner].rule), self.name(rule));
        let level = self.precedence.level(rule).filter(|_| !table.operators.is_empty());
        let Some(level) = level else {
            let message = format!(
                "`{owner}` has no parameters, and `{name}` is not a level of its operators"
            );
            let help = format!("`{owner}<x>` needs an `x` that a `precedence` line names");
            return Err(Diagnostic::error(span, message).with_help(help).into());
        };
        if let Some(unordered) =
            table.operators.iter().find(|it| !self.precedence.orders(rule, it.rule))
        {
            let other = self.name(unordered.rule);
            let message =
                format!("the operators `{name}` and `{other}` need an order, and have none");
            let help = format!("`{owner}<{name}>` must know whether `{other}` binds tighter");
            return Err(Diagnostic::error(span, message).with_help(help).into());
        }
        Ok(level.rank + 1)
    }

    fn rewrite(&mut self, table: &Table) {
        for &(instance, index) in &table.listings {
            if let ExprKind::Use(used) = &mut self.instances[instance].alternatives[index].kind {
                used.role = Role::Listed;
            }
        }
        let beginners = || table.operators.iter().filter(|operator| operator.begins_with_operand);
        let all_spellings: Vec<Spelling> =
            beginners().flat_map(|it| it.spellings.clone()).collect();
        for operator in &table.operators {
            self.rewrite_operator(operator, table.owner, &all_spellings);
        }
        let precedence = self.precedence;
        let unchained_rank = |operator: &Operator| {
            let level = precedence.level(operator.rule)?;
            (level.associativity == Some(Associativity::None)).then_some(level.rank)
        };
        let mut ranks: Vec<u16> = beginners().filter_map(unchained_rank).collect();
        ranks.sort_unstable();
        ranks.dedup();
        for rank in ranks {
            let level: Vec<_> = beginners().filter(|it| unchained_rank(it) == Some(rank)).collect();
            self.forbid_chains(&level);
        }
    }

    fn rewrite_operator(&mut self, operator: &Operator, owner: usize, all_spellings: &[Spelling]) {
        let (instance, index) = operator.place;
        let mut alternative = self.instances[instance].alternatives[index].clone();
        let level = self.precedence.level(operator.rule);
        let first = usize::from(operator.begins_with_operand);
        // A run of signs is a chain even without a level, and so is not counted as nesting.
        let is_sign = matches!(alternative.items(), [sign, _] if matches!(sign.unlabelled().kind, ExprKind::Literal(_)));
        if level.is_some() || is_sign && instance != owner {
            let is_operand = |used: Use| self.is_operand(used, owner);
            let operands = last_operands(&alternative.items()[first..], &is_operand);
            let operands: Vec<*const Expr> = operands.into_iter().map(std::ptr::from_ref).collect();
            let rank = level.map_or(0, |level| {
                level.rank + u16::from(level.associativity != Some(Associativity::Right))
            });
            alternative.visit_mut(&mut |expr| {
                if operands.contains(&std::ptr::from_ref(expr))
                    && expr.as_use().is_some_and(|used| used.role == Role::Whole)
                {
                    expr.kind = ExprKind::Use(Use { instance: owner, role: Role::Operand(rank) });
                }
            });
        }
        let items = alternative.items_mut();
        spelling::sort_leading_choices(&mut items[first..]);
        if operator.begins_with_operand {
            let is_juxtaposition =
                items[first].unlabelled().as_use().is_some_and(|used| used.instance == owner);
            let guards = spelling::guards(&operator.spellings, all_spellings, is_juxtaposition);
            // In a chain, every round begins with a spelling.
            match &mut items[first].kind {
                _ if guards.is_empty() => {}
                ExprKind::Repeat { body, min: 1.., .. } => {
                    drop(body.items_mut().splice(..0, guards))
                }
                _ => drop(items.splice(first..first, guards)),
            }
        }
        if let Some(level) = level {
            let binds =
                ExprKind::Binds { level: level.rank, prefix: !operator.begins_with_operand };
            items.insert(first, Expr::new(operator.span, binds));
        }
        self.instances[instance].alternatives[index] = alternative;
    }

    /// Makes each infix operator of a `none` level fail if another of the level follows it.
    fn forbid_chains(&mut self, level: &[&Operator]) {
        let without_operand = |operator: &&Operator| {
            let mut rest = self.instances[operator.place.0].alternatives[operator.place.1].clone();
            rest.items_mut().remove(0);
            rest.visit_mut(&mut |expr| expr.action = None);
            rest
        };
        let alternatives = level.iter().map(without_operand).collect();
        let Instance { rule, mode, .. } = self.instances[level[0].place.0];
        let followers = Use { instance: self.instances.len(), role: Role::Listed };
        self.instances.push(Instance {
            rule,
            mode,
            alternatives,
            makes_node: false,
            site: None,
            description: None,
        });
        for operator in level.iter().filter(|operator| operator.ends_with_operand) {
            let followers = Box::new(Expr::new(operator.span, ExprKind::Use(followers)));
            let alternative = &mut self.instances[operator.place.0].alternatives[operator.place.1];
            alternative.items_mut().push(Expr::new(operator.span, ExprKind::Unchained(followers)));
        }
    }

    /// Prefix operators are tried in written order, except that `--` comes before `-`.
    fn sort_prefixes(&mut self, tables: &[Table]) {
        let mut prefixes: Vec<Vec<(usize, &[Spelling])>> = vec![Vec::new(); self.instances.len()];
        for operator in tables.iter().flat_map(|table| &table.operators) {
            if !operator.begins_with_operand {
                prefixes[operator.place.0].push((operator.place.1, &operator.spellings));
            }
        }
        // A rule that is listed has the spellings of all the prefix operators that it leads to.
        for &(instance, index) in tables.iter().flat_map(|table| &table.listings) {
            let listed = self.instances[instance].alternatives[index].as_use();
            let spellings = listed.map_or(Vec::new(), |used| prefixes[used.instance].clone());
            prefixes[instance].extend(
                spellings.into_iter().take(MAX_OPERATORS).map(|(_, spellings)| (index, spellings)),
            );
        }
        for (instance, prefixes) in
            self.instances.iter_mut().zip(&prefixes).filter(|(_, it)| it.len() > 1)
        {
            spelling::longest_first(&mut instance.alternatives, |index, _| {
                let own = prefixes.iter().filter(|(place, _)| *place == index);
                own.flat_map(|(_, spellings)| spellings.to_vec()).collect()
            });
        }
    }
}

/// The operands with which `items` may end: the last item, or one inside a final group, option or
/// repetition.
fn last_operands<'a>(items: &'a [Expr], is_operand: &impl Fn(Use) -> bool) -> Vec<&'a Expr> {
    let Some((last, earlier)) = items.split_last() else { return Vec::new() };
    let inside = |expr: &'a Expr| last_operands(expr.items(), is_operand);
    let found = match &last.kind {
        ExprKind::Use(used) if is_operand(*used) => vec![last],
        ExprKind::Choice(branches) => branches.iter().flat_map(inside).collect(),
        ExprKind::Repeat { body, .. } | ExprKind::Label { body, .. } | ExprKind::Commit(body) => {
            inside(body)
        }
        _ => Vec::new(),
    };
    let may_be_absent =
        matches!(last.unlabelled().kind, ExprKind::Repeat { min: 0, .. } | ExprKind::Look { .. });
    if found.is_empty() && may_be_absent { last_operands(earlier, is_operand) } else { found }
}
