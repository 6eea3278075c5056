//! Turns left recursion into loops, so that no engine needs to know of it.
//!
//! Each rule of a cycle is an equation: a list of *seeds*, which begin with no rule of the cycle,
//! and *steps*, which extend what one of its rules matched. To solve for one rule, the others are
//! substituted away, and `a = seed | a step` becomes `seed step*`. All nodes along the way start
//! at the same place, so one mark serves them all, and post-order lets each wrap the one before.

use langyard_plan::{Limit, Op, OpId, Plan, ProcId, RuleId, components};
use langyard_syntax::Diagnostic;
use langyard_syntax::flat::NO_FIELD;
use rustc_hash::FxHashMap;

use crate::{Checked, Fallible};

const MAX_RULES_IN_CYCLE: usize = 2_000;
/// How many branches all substitutions together may visit.
const MAX_WORK: usize = 50_000_000;

pub fn eliminate(checked: &Checked, plan: &mut Plan, roots: &[ProcId]) -> Fallible<()> {
    let cycles = left_cycles(plan);
    if cycles.is_empty() {
        return Ok(());
    }
    let mut solver = Solver { checked, plan, work: 0, lead: None };
    let mut systems = Vec::new();
    let mut unsolved = FxHashMap::default();
    for cycle in cycles {
        unsolved.extend(
            cycle.iter().enumerate().map(|(member, &proc)| (proc, (systems.len(), member))),
        );
        systems.push(solver.system(cycle)?);
    }
    // Only the rules that are called from outside the substitutions need a solution.
    let mut is_seen = vec![false; solver.plan.procs.len()];
    let mut due: Vec<usize> = roots
        .iter()
        .chain([&solver.plan.entry])
        .chain(&solver.plan.skip)
        .map(|it| it.index())
        .collect();
    while let Some(proc) = due.pop() {
        if !std::mem::replace(&mut is_seen[proc], true) {
            if let Some((system, goal)) = unsolved.remove(&proc) {
                solver.plan.procs[proc].body = solver.solve(&systems[system], goal)?;
                super::check_size(checked, solver.plan, [proc])?;
            }
            due.extend(solver.plan.callees(ProcId(proc as u32)));
        }
    }
    unsolved.keys().for_each(|&proc| solver.plan.procs[proc].body = Plan::FAIL);
    super::check_size(checked, solver.plan, 0..solver.plan.procs.len())?;
    solver.plan.analyze();
    left_cycles(solver.plan).first().map_or(Ok(()), |cycle| Err(solver.hidden(cycle).into()))
}

/// The procedures that each one can call before it has moved.
pub fn left_graph(plan: &Plan) -> Vec<Vec<usize>> {
    plan.procs.iter().map(|proc| left_calls(plan, proc.body)).collect()
}

/// The groups of procedures that can call themselves without moving, each in order.
fn left_cycles(plan: &Plan) -> Vec<Vec<usize>> {
    let graph = left_graph(plan);
    let mut cycles = components(&graph);
    cycles.retain(|cycle| cycle.len() > 1 || graph[cycle[0]].contains(&cycle[0]));
    cycles.iter_mut().for_each(|cycle| cycle.sort_unstable());
    cycles
}

fn left_calls(plan: &Plan, op: OpId) -> Vec<usize> {
    let mut calls = Vec::new();
    match &plan[op] {
        Op::Call(call) => calls.push(call.proc.index()),
        Op::Skip => calls.extend(plan.skip.map(ProcId::index)),
        Op::Seq(items) => {
            let moving = items.iter().position(|&item| !plan.facts(item).is_nullable());
            let leading = &items[..moving.map_or(items.len(), |moving| moving + 1)];
            calls.extend(leading.iter().flat_map(|&item| left_calls(plan, item)));
        }
        other => other.for_each_child(|child| calls.extend(left_calls(plan, child))),
    }
    calls
}

struct System {
    cycle: Vec<usize>,
    equations: Vec<Vec<Branch>>,
    /// Whether some step sets the field of its left operand.
    sets_fields: bool,
    lead: Option<OpId>,
}

#[derive(Clone, Copy)]
struct Branch {
    /// The member of the cycle that it extends, or none for a seed.
    left: Option<usize>,
    rest: OpId,
}

struct Solver<'a> {
    checked: &'a Checked,
    plan: &'a mut Plan,
    work: usize,
    /// The lead of any mark that splitting has dissolved.
    lead: Option<OpId>,
}

impl Solver<'_> {
    fn system(&mut self, cycle: Vec<usize>) -> Fallible<System> {
        if cycle.len() > MAX_RULES_IN_CYCLE {
            return Err(self.too_complex(&cycle).into());
        }
        let mut equations = Vec::new();
        for &proc in &cycle {
            equations.push(self.split(self.plan.procs[proc].body, &cycle, 0)?);
        }
        let is_field =
            |plan: &Plan, step: &Branch| matches!(plan[plan.items(&step.rest)[0]], Op::Field(_));
        let sets_fields = equations.iter().flatten().any(|branch| is_field(self.plan, branch));
        for (&proc, equation) in cycle.iter().zip(&mut equations) {
            for step in equation.iter_mut() {
                let Some(left) = step.left else { continue };
                // Backtracking does not undo `Field`, so each step overwrites what another left.
                let reset = match sets_fields && !is_field(self.plan, step) {
                    true => self.reset_field(cycle[left]),
                    false => Plan::EMPTY,
                };
                let within = match self.plan.procs[proc].rule {
                    Some(rule) if step.rest != Plan::EMPTY => {
                        self.plan.add(Op::Within { rule, body: step.rest })
                    }
                    _ => step.rest,
                };
                step.rest = self.plan.seq([reset, within]);
            }
        }
        Ok(System { cycle, equations, sets_fields, lead: self.lead.take() })
    }

    fn reset_field(&mut self, proc: usize) -> OpId {
        if self.plan.procs[proc].gives_node {
            self.plan.add(Op::Field(NO_FIELD))
        } else {
            Plan::EMPTY
        }
    }

    fn split(&mut self, op: OpId, cycle: &[usize], depth: usize) -> Fallible<Vec<Branch>> {
        let member = |proc: usize| cycle.binary_search(&proc).ok();
        if !left_calls(self.plan, op).into_iter().any(|proc| member(proc).is_some()) {
            return Ok(vec![Branch { left: None, rest: op }]);
        }
        self.spend(depth * depth * depth, cycle)?;
        match self.plan[op].clone() {
            Op::Call(call) if matches!(call.limit, Limit::Fixed(1..) | Limit::Operand(_)) => {
                let message = format!(
                    "{} cannot be limited where it is a left operand",
                    self.names(&[call.proc.index()])
                );
                Err(self
                    .error(cycle, message)
                    .with_help("order the operators with `precedence`")
                    .into())
            }
            Op::Call(call) => {
                Ok(vec![Branch { left: member(call.proc.index()), rest: Plan::EMPTY }])
            }
            Op::Choice(arms) => {
                let mut branches = Vec::new();
                for arm in arms {
                    branches.extend(self.split(arm.op, cycle, depth + 1)?);
                }
                Ok(branches)
            }
            Op::Loop(arm) => {
                let once_or_more = self.plan.seq([arm.op, op]);
                let mut branches = self.split(once_or_more, cycle, depth + 1)?;
                branches.push(Branch { left: None, rest: Plan::EMPTY });
                Ok(branches)
            }
            Op::Mark { body, lead } => {
                self.lead = self.lead.or(lead);
                let mut branches = self.split(body, cycle, depth + 1)?;
                for seed in branches.iter_mut().filter(|branch| branch.left.is_none()) {
                    seed.rest = self.plan.add(Op::Mark { body: seed.rest, lead });
                }
                Ok(branches)
            }
            Op::Seq(items) => self.split_seq(&items, cycle, depth + 1),
            _ => Err(self.hidden(cycle).into()),
        }
    }

    fn split_seq(
        &mut self,
        items: &[OpId],
        cycle: &[usize],
        depth: usize,
    ) -> Fallible<Vec<Branch>> {
        let (head, tail) = (items[0], self.plan.seq(items[1..].iter().copied()));
        let tail_recurses = left_calls(self.plan, tail).iter().any(|proc| cycle.contains(proc));
        let heads = match self.plan[head] {
            Op::Loop(arm) if tail_recurses => vec![self.plan.seq([arm.op, head]), Plan::EMPTY],
            _ if tail_recurses && self.plan.facts(head).is_nullable() => {
                self.plan.alternatives(head)
            }
            _ => vec![head],
        };
        let mut branches = Vec::new();
        for head in heads {
            for Branch { left, rest } in self.split(head, cycle, depth)? {
                if left.is_some() || !tail_recurses || !self.plan.facts(rest).is_nullable() {
                    branches.push(Branch { left, rest: self.plan.seq([rest, tail]) });
                } else if matches!(self.plan[rest], Op::Empty | Op::EndToken) {
                    for mut branch in self.split(tail, cycle, depth)? {
                        if branch.left.is_none() {
                            branch.rest = self.plan.seq([rest, branch.rest]);
                        }
                        branches.push(branch);
                    }
                } else {
                    return Err(self.hidden(cycle).into());
                }
            }
        }
        self.spend(100 * branches.len(), cycle)?;
        Ok(branches)
    }

    fn solve(&mut self, system: &System, goal: usize) -> Fallible<OpId> {
        let mut equations = system.equations.clone();
        let mut others: Vec<usize> =
            (0..equations.len()).filter(|&member| member != goal).collect();
        // Rules with few branches go first, since substituting them copies little.
        others.sort_by_key(|&member| equations[member].len());
        for member in others {
            let value = self.close_loop(system, member, std::mem::take(&mut equations[member]))?;
            for equation in &mut equations {
                self.spend(equation.len(), &system.cycle)?;
                let Some(place) = equation.iter().position(|branch| branch.left == Some(member))
                else {
                    continue;
                };
                let steps: Vec<Branch> =
                    equation.extract_if(.., |it| it.left == Some(member)).collect();
                let step = self.plan.choice(steps.iter().map(|step| step.rest));
                self.spend(100 * value.len(), &system.cycle)?;
                let extended = value.iter().map(|&Branch { left, rest }| Branch {
                    left,
                    rest: self.plan.seq([rest, step]),
                });
                equation.splice(place..place, extended);
            }
        }
        let seeds = self.close_loop(system, goal, std::mem::take(&mut equations[goal]))?;
        let body = self.plan.choice(seeds.iter().map(|seed| seed.rest));
        let needs_mark = self.plan.facts(body).free_marks != 0;
        Ok(if needs_mark { self.plan.add(Op::Mark { body, lead: system.lead }) } else { body })
    }

    /// The equation of `member` without steps from itself, and with one branch for each left side.
    fn close_loop(
        &mut self,
        system: &System,
        member: usize,
        equation: Vec<Branch>,
    ) -> Fallible<Vec<Branch>> {
        let mut groups: Vec<(Option<usize>, Vec<OpId>)> = Vec::new();
        for Branch { left, rest } in equation {
            match groups.iter_mut().find(|(other, _)| *other == left) {
                Some((_, rests)) => rests.push(rest),
                None => groups.push((left, vec![rest])),
            }
        }
        let mut after = Plan::EMPTY;
        if let Some((_, steps)) = groups.extract_if(.., |(left, _)| *left == Some(member)).next() {
            let mut step = self.plan.choice(steps);
            if self.plan.facts(step).is_nullable()
                && self.checked.grammar.notation.stops_at_empty_left_recursion
            {
                step = self.plan.add(Op::Progress(step));
            }
            if self.plan.facts(step).is_nullable() {
                let names = self.names(&system.cycle);
                let message = format!(
                    "the left recursion of {names} would never end, since it can match nothing more"
                );
                let help =
                    "make each left-recursive alternative match something after its left operand";
                return Err(self.error(&system.cycle, message).with_help(help).into());
            }
            let reset = if system.sets_fields {
                self.reset_field(system.cycle[member])
            } else {
                Plan::EMPTY
            };
            let steps = self.plan.repeat(step);
            after = self.plan.seq([steps, reset]);
        }
        let close = |(left, rests)| {
            let any = self.plan.choice(rests);
            Branch { left, rest: self.plan.seq([any, after]) }
        };
        let branches: Vec<Branch> = groups.into_iter().map(close).collect();
        let is_small =
            |branch: &Branch| self.plan.items(&branch.rest).len() < 10 * MAX_RULES_IN_CYCLE;
        if branches.iter().all(is_small) {
            Ok(branches)
        } else {
            Err(self.too_complex(&system.cycle).into())
        }
    }

    fn spend(&mut self, work: usize, cycle: &[usize]) -> Fallible<()> {
        self.work += work;
        if self.work > MAX_WORK { Err(self.too_complex(cycle).into()) } else { Ok(()) }
    }

    fn hidden(&self, cycle: &[usize]) -> Diagnostic {
        let message = format!(
            "the left recursion of {} does not stand first in its alternative",
            self.names(cycle)
        );
        self.error(cycle, message).with_help(
            "move it in front of any look-ahead, `^` or rule that can match nothing, \
             and out of any count or label that `$` refers to",
        )
    }

    fn too_complex(&self, cycle: &[usize]) -> Diagnostic {
        let message = format!("the left recursion of {} is too tangled", self.names(cycle));
        self.error(cycle, message)
            .with_help("let these rules begin with one choice rule that lists them")
    }

    fn error(&self, cycle: &[usize], message: String) -> Diagnostic {
        let first = self.rules(cycle).min().unwrap_or(self.checked.names.start);
        Diagnostic::error(self.checked.grammar.rules[first].name.span, message)
    }

    fn names(&self, cycle: &[usize]) -> String {
        self.checked.list_rules(self.rules(cycle))
    }

    fn rules(&self, cycle: &[usize]) -> impl Iterator<Item = usize> {
        cycle.iter().filter_map(|&proc| self.plan.procs[proc].rule).map(RuleId::index)
    }
}
