//! Compiles loops.

use langyard_ast::{NodeId, View};

use super::control::{then, with_steps};
use super::operands::{AnyCondition, Condition, with_condition};
use super::{Code, Compiler, code};
use crate::failure::{Outcome, Signal, Site, Unwind};
use crate::machine::Unit;
use crate::value::Value;

/// Runs the body of a loop once, and returns whether the loop goes on.
#[inline(always)]
fn round(unit: &Unit, frame: &mut [Value], body: &[Code<()>], site: Site) -> Outcome<bool> {
    unit.at(site, unit.spend(1))?;
    match body.iter().try_for_each(|step| step(unit, frame)) {
        Ok(()) => Ok(true),
        Err(Unwind) => match unit.machine.signal.get() {
            Signal::Break => Ok(false),
            Signal::Continue => Ok(true),
            Signal::Failure | Signal::Return => Err(Unwind),
        },
    }
}

impl Compiler<'_> {
    pub(super) fn repetition(&mut self, node: NodeId) -> Code<()> {
        let site = self.site(node);
        match self.ast.view(node) {
            View::While { test, body } => self.clauses(test, body, None, site),
            View::For { start, test, step, body } => {
                let mut steps = self.enter_scope(node);
                steps.extend(start.into_iter().flat_map(|start| self.effects(start)));
                then(steps, self.clauses(test, body, step, site))
            }
            View::DoWhile { body, test } => {
                let (body, test) = (self.effects(body), self.test(test));
                code(move |unit, frame| {
                    while round(unit, frame, &body, site)? && test(unit, frame)? {}
                    Ok(())
                })
            }
            View::Repeat { count, body } => {
                let (count_site, count, body) =
                    (self.site(count), self.value(count), self.effects(body));
                code(move |unit, frame| {
                    let count = count(unit, frame)?;
                    let Some(mut left) = unit.whole(&count) else {
                        return unit.at(
                            count_site,
                            unit.fail(format!("a count must be an Int, not {}", count.type_name())),
                        );
                    };
                    while left > 0 && round(unit, frame, &body, site)? {
                        left -= 1;
                    }
                    Ok(())
                })
            }
            View::ForEach { name, items, body, index } => {
                let (items_site, items, enter) =
                    (self.site(items), self.value(items), self.enter_scope(node));
                let (element_place, index_place, body) = (
                    self.declared(name),
                    index.map(|index| self.declared(index)),
                    self.effects(body),
                );
                code(move |unit, frame| {
                    let items = items(unit, frame)?;
                    let (mut iteration, mut count) = (unit.at(items_site, unit.iterate(items))?, 0);
                    while let Some((element, key)) =
                        unit.at(items_site, unit.advance(&mut iteration))?
                    {
                        enter.iter().try_for_each(|step| step(unit, frame))?;
                        element_place.write(unit, frame, element);
                        if let Some(place) = index_place {
                            place.write(unit, frame, key.unwrap_or_else(|| unit.number(count)));
                        }
                        if !round(unit, frame, &body, site)? {
                            break;
                        }
                        count += 1;
                    }
                    Ok(())
                })
            }
            _ => unreachable!("only these are loops"),
        }
    }

    fn clauses(
        &mut self,
        test: Option<NodeId>,
        body: NodeId,
        step: Option<NodeId>,
        site: Site,
    ) -> Code<()> {
        let test = test
            .map_or_else(|| AnyCondition::Code(code(|_, _| Ok(true))), |test| self.condition(test));
        let (body, step) = self.round_of(body, step);
        with_condition!(test => with_steps!(body => code(move |unit, frame| {
            while test.holds(unit, frame)? && round(unit, frame, &body, site)? {
                step.run(unit, frame)?;
            }
            Ok(())
        })))
    }
}
