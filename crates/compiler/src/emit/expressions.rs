//! Compiles expressions.

use langyard_analysis::resolve::is_component;
use langyard_ast::{NodeId, StepOp, View};

use super::body::Body;
use super::operand::Operand;
use crate::code::Plain::*;
use crate::code::{Op, VALUE_BYTES};
use crate::kinds::{
    ANY, ARRAY, BOOL, FLOAT, INT, Kinds, NEVER, NULL, RECORD, STRING, TUPLE, UNSET, VOID,
};
use crate::support::{constant, function, layout};

/// A longer list or record is built item by item, so that it needs few locals.
const MOST_AT_ONCE: usize = 16;

impl Body<'_, '_> {
    pub fn expression(&mut self, node: NodeId) -> Operand {
        let ast = self.ast;
        if let Some(export) = self.export_at(node) {
            return self.built_in(export);
        }
        match ast.view(node) {
            View::Null => Operand::constant(NULL, 0),
            View::True => Operand::constant(BOOL, 1),
            View::False => Operand::constant(BOOL, 0),
            View::Int { value } if self.compiler.floats_only => {
                Operand::constant(FLOAT, (value as f64).to_bits() as i64)
            }
            View::Int { value } => Operand::constant(INT, value),
            View::Float { value } => Operand::constant(FLOAT, value.to_bits() as i64),
            View::String { value } | View::Char { value } => self.string(ast.text(value)),
            View::Template { parts } => {
                let (out, site) = (self.support(function::WRITER, &[], 0), self.site(node));
                let out = self.root(out);
                for &part in parts {
                    self.briefly(|this| match this.value(part) {
                        text if text.kinds == STRING => {
                            this.support(function::APPEND, &[out, text], site)
                        }
                        number if number.kinds == INT => {
                            this.support(function::APPEND_NUMBER, &[out, number], site)
                        }
                        other => this.support(
                            function::WRITE,
                            &[out, other, Operand::word(constant::PLAIN)],
                            site,
                        ),
                    });
                }
                self.support(function::FINISHED, &[out], 0).of(STRING)
            }
            View::Array { items } => self.list(items, ARRAY),
            View::Tuple { items } => self.list(items, TUPLE),
            View::Record { entries } => self.record(entries),
            View::Lambda { .. } => self.make_closure(node),
            View::Element { tag, attributes, children } => {
                let unset = Operand::constant(UNSET, 0);
                let component =
                    if is_component(ast.name(tag)) { self.read_or(tag, |_| unset) } else { unset };
                let component = self.hold(component, &[node]);
                let props = self.record(attributes);
                let (props, children) = (self.root(props), self.list(children, ARRAY));
                let (name, site) = (self.string(ast.name(tag)), self.site(node));
                self.support(function::MARKUP, &[component, name, props, children], site)
            }
            View::Await { value } => {
                let (value, site) = (self.value(value), self.site(node));
                self.support(function::AWAIT, &[value], site)
            }
            View::Name { .. } | View::This => self.read(node),
            View::Super { name } => self.inherited(node, name, node).1,
            View::Member { object, .. } => {
                let (object, site) = (self.value(object), self.site(node));
                self.member(node, object, site)
            }
            View::Index { object, index } => {
                let (operands, site) = (self.pair(object, index), self.site(node));
                self.element(operands, site)
            }
            View::Call { callee, arguments } => self.call(node, callee, arguments),
            View::Binary { op, left, right } if !op.is_test() => {
                let (operands, site) = (self.pair(left, right), self.site(node));
                self.arithmetic(op, operands, site)
            }
            View::Binary { .. } | View::Is { .. } => self.truth_of(node),
            View::Unary { op, operand } => self.unary(node, op, operand),
            View::Assign { target, .. } | View::Step { target, .. } => {
                self.assignment(node, target)
            }
            View::Compound { operation } => {
                self.assignment(node, ast.children(operation).next().unwrap_or(operation))
            }
            _ => Operand::constant(VOID, 0),
        }
    }

    /// Each is held until all have been worked out.
    pub fn values(&mut self, nodes: &[NodeId]) -> Vec<Operand> {
        let held = |(index, &node): (usize, &NodeId)| {
            let value = self.value(node);
            self.hold(value, &nodes[index + 1..])
        };
        nodes.iter().enumerate().map(held).collect()
    }

    fn list(&mut self, items: &[NodeId], kinds: Kinds) -> Operand {
        let count = Operand::word(items.len() as u32);
        if items.len() > MOST_AT_ONCE {
            let list = self.support(function::ARRAY, &[count], 0).of(kinds);
            let list = self.root(list);
            for &item in items {
                self.briefly(|this| {
                    let item = this.value(item);
                    this.support(function::PUSH, &[list, item], 0);
                });
            }
            return list;
        }
        let (values, list) =
            (self.values(items), self.support(function::FILLED_ARRAY, &[count], 0));
        (0..).zip(values).for_each(|(index, it)| {
            self.store(&list.address(), layout::ARRAY_BYTES + VALUE_BYTES * index, it)
        });
        list.of(kinds)
    }

    fn record(&mut self, entries: &[NodeId]) -> Operand {
        let entry = |&it: &NodeId| {
            if let View::Entry { key, value } = self.ast.view(it) {
                Some((self.ast.name(key), value))
            } else {
                None
            }
        };
        let (keys, nodes): (Vec<&str>, Vec<NodeId>) = entries.iter().filter_map(entry).unzip();
        if !(1..=MOST_AT_ONCE).contains(&keys.len()) {
            let record = self.support(function::RECORD, &[], 0).of(RECORD);
            let record = self.root(record);
            for (key, node) in keys.into_iter().zip(nodes) {
                self.briefly(|this| {
                    let (key, value) = (this.string(key), this.value(node));
                    this.support(function::INSERT, &[record, key, value], 0);
                });
            }
            return record;
        }
        // In the order of the text, as the interpreter compares them.
        let distinct: indexmap::IndexSet<&str> = keys.iter().copied().collect();
        let (shared, shape) = self.compiler.data.keys(&Vec::from_iter(distinct.iter().copied()));
        let (values, record) = (
            self.values(&nodes),
            self.support(function::FILLED_RECORD, &[shared, shape].map(Operand::word), 0),
        );
        for (place, value) in keys.iter().filter_map(|key| distinct.get_index_of(key)).zip(values) {
            self.store(&record.address(), layout::RECORD_BYTES + VALUE_BYTES * place as u32, value);
        }
        record.of(RECORD)
    }

    /// The value as it is stored under `name`.
    pub fn stored(&mut self, name: NodeId, value: NodeId) -> Operand {
        let value = self.value(value);
        self.widened_if(self.unit.widening.applies_to(name), value)
    }

    fn assignment(&mut self, node: NodeId, target: NodeId) -> Operand {
        let (ast, site) = (self.ast, self.site(node));
        let source = match ast.view(node) {
            View::Assign { value, .. } => Some(value),
            View::Compound { operation } => ast.children(operation).nth(1),
            _ => None,
        };
        let parts: Vec<NodeId> = match ast.view(target) {
            View::Member { object, .. } => vec![object],
            View::Index { object, index } => vec![object, index],
            _ => Vec::new(),
        };
        let is_plain = matches!(ast.view(node), View::Assign { .. });
        let held = |(index, &part): (usize, &NodeId)| {
            let value = self.value(part);
            let value = self.hold(value, &[&parts[index + 1..], source.as_slice()].concat());
            if is_plain { value } else { self.root(value) }
        };
        let parts: Vec<Operand> = parts.iter().enumerate().map(held).collect();
        let old = match parts[..] {
            _ if is_plain => Operand::NEVER,
            [object] => self.member(target, object, site),
            [object, index] => self.element([object, index], site),
            _ => self.read(target),
        };
        let (new, result) = match (ast.view(node), source) {
            (View::Compound { operation }, Some(source))
                if let View::Binary { op, .. } = ast.view(operation) =>
            {
                let operands = [self.hold(old, &[source]), self.value(source)];
                [self.arithmetic(op, operands, site); 2].into()
            }
            (_, Some(source)) => [self.stored(target, source); 2].into(),
            (view, None) => {
                let (View::Step { op, .. }, old) = (view, self.copy(old)) else {
                    unreachable!("only it has no source")
                };
                let amount =
                    if matches!(op, StepOp::PreIncrement | StepOp::PostIncrement) { 1 } else { -1 };
                let on_float = [Op::F64((amount as f64).to_bits()), F64Add.into()];
                let new = self.on_number(old, ((I64Add, amount), Some(&on_float)), site, |this| {
                    this.refuse_operand(if amount > 0 { "++" } else { "--" }, old, site)
                });
                (
                    new,
                    if matches!(op, StepOp::PostIncrement | StepOp::PostDecrement) {
                        old.of(old.kinds.and(new.kinds))
                    } else {
                        new
                    },
                )
            }
        };
        match parts[..] {
            _ if new.kinds == NEVER => {}
            [object] if is_plain && new.kinds.has(INT) && self.may_be_float_field(target) => {
                self.set_member(target, object, new, site);
                let stored = |this: &mut Self, other| {
                    this.unless(new.is(INT), other);
                    this.member(target, object, site)
                };
                return self.attempt((ANY, true), stored, |_| new);
            }
            [object] => self.set_member(target, object, new, site),
            [object, index] => self.set_element([object, index], new, site),
            _ => self.assign(target, new),
        }
        result
    }
}
