//! Compiles statements, other than loops and definitions.

use langyard_ast::{Kind, NodeId, View, with_stack};

use super::operands::{AnyCondition, Condition, Destination, Nowhere, with_condition};
use super::stores::{widened_if, write};
use super::{Code, Compiler, code};
use crate::failure::{Signal, Unwind};
use crate::text::Form;
use crate::value::Value;

/// After this many early returns in a row, the rest are no longer turned into branches.
const MOST_GUARDS: usize = 16;

/// Evaluates `$body` with `$name`, a `Vec` of steps, as an array if it is short. Each step is then
/// called from a place of its own, which the processor predicts better.
macro_rules! with_steps {
    ($name:ident => $body:expr) => {
        with_steps!($name => $body; 1 2 3 4)
    };
    ($name:ident => $body:expr; $($length:literal)+) => {
        match $name.len() {
            $($length => {
                let Ok($name) = <[Code<()>; $length]>::try_from($name) else { unreachable!("it has this length") };
                $body
            })+
            _ => $body,
        }
    };
}
pub(super) use with_steps;

/// Runs the steps, and then `last`.
pub fn then<T: 'static>(steps: Vec<Code<()>>, last: Code<T>) -> Code<T> {
    if steps.is_empty() {
        return last;
    }
    with_steps!(steps => code(move |unit, frame| {
        steps.iter().try_for_each(|step| step(unit, frame))?;
        last(unit, frame)
    }))
}

pub fn all(mut steps: Vec<Code<()>>) -> Code<()> {
    let last = steps.pop().unwrap_or_else(|| code(|_, _| Ok(())));
    then(steps, last)
}

fn branch<T: 'static>(test: AnyCondition, then: Code<T>, otherwise: Code<T>) -> Code<T> {
    with_condition!(test => code(move |unit, frame| if test.holds(unit, frame)? { then(unit, frame) } else { otherwise(unit, frame) }))
}

fn void() -> Code {
    code(|_, _| Ok(Value::Void))
}

impl Compiler<'_> {
    /// Adds all statements but the last to `steps`, and compiles that one with `last`.
    pub(super) fn statements(
        &mut self,
        steps: &mut Vec<Code<()>>,
        body: &[NodeId],
        last: impl FnOnce(&mut Self, NodeId) -> Code,
    ) -> Code {
        let Some((&final_statement, earlier)) = body.split_last() else { return void() };
        steps.extend(earlier.iter().flat_map(|&statement| self.effects(statement)));
        last(self, final_statement)
    }

    /// Statements with which a function ends. A `Return` among them is just its value, and needs
    /// no unwinding.
    pub(super) fn tail(&mut self, body: &[NodeId], guards: usize) -> Code {
        let mut steps = Vec::new();
        for (index, &statement) in body.iter().enumerate() {
            let rest = &body[index + 1..];
            let last = match self.ast.view(statement) {
                View::Return { value } => self.result(value),
                View::Block { body } | View::Sequence { body } if rest.is_empty() => {
                    steps.extend(self.enter_scope(statement));
                    self.nested(statement, |this| this.tail(body, guards))
                }
                View::If { test, then, otherwise }
                    if rest.is_empty() || guards < MOST_GUARDS && self.leaves[then.index()] =>
                {
                    let (test, after) =
                        (self.condition(test), [otherwise.as_slice(), rest].concat());
                    self.nested(statement, |this| {
                        branch(
                            test,
                            this.tail(&[then], guards),
                            this.tail(&after, guards + usize::from(!rest.is_empty())),
                        )
                    })
                }
                _ => {
                    steps.extend(self.effects(statement));
                    continue;
                }
            };
            return then(steps, last);
        }
        then(steps, void())
    }

    /// The value as the function gives it.
    pub(super) fn result(&mut self, value: Option<NodeId>) -> Code {
        value.map_or_else(void, |value| widened_if(self.frame.gives_float, self.value(value)))
    }

    /// The steps of a statement whose value is not used.
    pub(super) fn effects(&mut self, node: NodeId) -> Vec<Code<()>> {
        let mut steps = Vec::new();
        self.add_effects(node, &mut steps);
        steps
    }

    fn add_effects(&mut self, node: NodeId, steps: &mut Vec<Code<()>>) {
        let (node, _) = self.ast.unmodified(node);
        let hoisted = |this: &Self, name| {
            let scope = this
                .resolution
                .variable_of(name)
                .map(|variable| this.resolution.variables[variable].scope);
            scope.is_some_and(|scope| {
                this.resolution.scopes[scope].hoisted.binary_search(&node).is_ok()
            })
        };
        match self.ast.view(node) {
            View::Block { body } | View::Sequence { body } => {
                steps.extend(self.enter_scope(node));
                body.iter()
                    .for_each(|&statement| with_stack(|| self.add_effects(statement, steps)));
            }
            View::Discard { value } => with_stack(|| self.add_effects(value, steps)),
            View::Nil
            | View::Signature { .. }
            | View::Invalid
            | View::Meta { .. }
            | View::Config { .. } => {}
            View::Function { name, .. } if hoisted(self, name) => {}
            _ => steps.push(self.nested(node, |this| this.effect(node))),
        }
    }

    fn effect(&mut self, node: NodeId) -> Code<()> {
        let site = self.site(node);
        match self.ast.view(node) {
            View::If { test, then, otherwise } => {
                let (test, then) = (self.condition(test), self.effects(then));
                match otherwise {
                    Some(otherwise) => branch(test, all(then), all(self.effects(otherwise))),
                    None => with_condition!(test => with_steps!(then => code(move |unit, frame| {
                        if test.holds(unit, frame)? { then.iter().try_for_each(|step| step(unit, frame)) } else { Ok(()) }
                    }); 1 2)),
                }
            }
            View::While { .. }
            | View::DoWhile { .. }
            | View::For { .. }
            | View::ForEach { .. }
            | View::Repeat { .. } => self.repetition(node),
            View::Break => code(|unit, _| unit.leave(Signal::Break)),
            View::Continue => code(|unit, _| unit.leave(Signal::Continue)),
            View::Return { value } => {
                let value = self.result(value);
                code(move |unit, frame| {
                    unit.machine.returned.set(value(unit, frame)?);
                    unit.leave(Signal::Return)
                })
            }
            View::Throw { value } => {
                let value = self.value(value);
                code(move |unit, frame| {
                    let value = value(unit, frame)?;
                    unit.at(
                        site,
                        unit.text(&value, Form::Plain).and_then(|message| unit.fail(message)),
                    )
                })
            }
            View::Variable { name, value: Some(value), .. }
            | View::Constant { name, value: Some(value), .. } => {
                self.store(name, value, self.declared(name))
            }
            View::Variable { name, .. }
            | View::Constant { name, .. }
            | View::Interface { name, .. }
            | View::Alias { name, .. } => write(self.declared(name), code(|_, _| Ok(Value::Null))),
            View::Function { .. } => self.bind_function(node),
            View::Class { .. }
            | View::Structure { .. }
            | View::Enum { .. }
            | View::Namespace { .. } => self.definition(node),
            View::Import { .. } | View::ImportFrom { .. } | View::Include { .. } => {
                self.import(node)
            }
            View::Call { callee, arguments } => self.call(node, callee, arguments, Nowhere),
            _ => self.plain_assignment(node).unwrap_or_else(|| Nowhere.wrap(self.value(node))),
        }
    }

    /// The value of what is not a plain expression.
    pub(super) fn statement_value(&mut self, node: NodeId) -> Code {
        match self.ast.view(node) {
            View::Block { body } | View::Sequence { body } => {
                let mut steps = self.enter_scope(node);
                let last = self.statements(&mut steps, body, Self::value);
                then(steps, last)
            }
            View::If { test, then, otherwise } => branch(
                self.condition(test),
                self.value(then),
                otherwise.map_or_else(void, |otherwise| self.value(otherwise)),
            ),
            View::With { name, value, body } => {
                let mut steps = self.enter_scope(node);
                steps.push(self.store(name, value, self.declared(name)));
                then(steps, self.value(body))
            }
            View::Switch { subject, cases } => self.switch(subject, cases),
            View::Try { body, catches, finally } => {
                let mut guarded = self.value(body);
                if let Some(&catch) = catches.first() {
                    guarded = self.catch(guarded, catch);
                }
                finally.into_iter().fold(guarded, |guarded, finally| {
                    finally_run(guarded, all(self.effects(finally)))
                })
            }
            _ => then(self.effects(node), void()),
        }
    }

    fn switch(&mut self, subject: NodeId, cases: &[NodeId]) -> Code {
        let (subject, mut default, mut compiled) = (self.value(subject), void(), Vec::new());
        for &case in cases {
            match self.ast.view(case) {
                View::Case { value: Some(value), body } => {
                    compiled.push((self.value(value), self.site(value), self.value(body)))
                }
                View::Case { body, .. } => default = self.value(body),
                _ => {}
            }
        }
        code(move |unit, frame| {
            let subject = subject(unit, frame)?;
            for (value, site, body) in &compiled {
                let is_equal = match (&subject, value(unit, frame)?) {
                    (&Value::Int(subject), Value::Int(value)) => subject == value,
                    (_, value) => unit.at(*site, unit.equals(&subject, &value))?,
                };
                if is_equal {
                    return body(unit, frame);
                }
            }
            default(unit, frame)
        })
    }

    fn catch(&mut self, guarded: Code, catch: NodeId) -> Code {
        let View::Catch { name, body, .. } = self.ast.view(catch) else { return guarded };
        let (enter, site) = (all(self.enter_scope(catch)), self.site(catch));
        let (place, handler) = (
            name.filter(|&name| self.ast.kind(name) == Kind::Name).map(|name| self.declared(name)),
            self.value(body),
        );
        code(move |unit, frame| {
            guarded(unit, frame).or_else(|Unwind| {
                let message = unit.at(site, unit.string(&*unit.catch()?.message))?;
                enter(unit, frame)?;
                if let Some(place) = place {
                    place.write(unit, frame, message);
                }
                handler(unit, frame)
            })
        })
    }
}

fn finally_run(guarded: Code, finally: Code<()>) -> Code {
    code(move |unit, frame| {
        let (outcome, machine) = (guarded(unit, frame), &unit.machine);
        if unit.is_stopped() {
            return outcome;
        }
        let (signal, returned, failure) =
            (machine.signal.get(), machine.returned.take(), machine.failure.take());
        finally(unit, frame)?;
        machine.signal.set(signal);
        machine.returned.set(returned);
        machine.failure.replace(failure);
        outcome
    })
}
