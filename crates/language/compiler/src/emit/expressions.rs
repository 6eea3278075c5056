//! Compiles each kind of expression, and each primitive.

// A new kind of expression must not compile until it has been given code.
#![deny(clippy::wildcard_enum_match_arm)]

use langyard_core::{Constant, Expr, ExprId, Primitive, Text, with_stack};

use super::body::{Body, field};
use super::operand::Operand;
use crate::code::Plain::*;
use crate::code::{Op, VALUE_BYTES};
use crate::kinds::{
    ANY, ARRAY, BOOL, ENUM, EXTENSION, FLOAT, INT, Kinds, NEVER, NULL, RECORD, STRING, TUPLE,
    UNSET, VOID,
};
use crate::support::{constant, function, global, layout};

/// A longer list or record is built item by item, so that it needs few locals.
const MAX_AT_ONCE: usize = 16;
const NOTHING: Operand = Operand::constant(VOID, 0);

impl Body<'_, '_> {
    pub fn value(&mut self, id: ExprId) -> Operand {
        self.node(id, true)
    }

    /// Returns whether the code after it can be reached.
    pub fn effect(&mut self, id: ExprId) -> bool {
        self.briefly(|this| this.node(id, false).kinds != NEVER)
    }

    /// If its value is not wanted, it gives void, or never.
    pub fn node(&mut self, id: ExprId, is_wanted: bool) -> Operand {
        self.boundaries.push(self.ops.len());
        let value = with_stack(|| self.expression(id, is_wanted));
        self.emit((value.kinds == NEVER).then_some(Op::Plain(Unreachable)));
        self.boundaries.push(self.ops.len());
        if is_wanted || value.kinds == NEVER { value } else { NOTHING }
    }

    /// Each is held until all have been worked out.
    pub fn values(&mut self, ids: &[ExprId]) -> Vec<Operand> {
        let held = |(index, &id): (usize, &ExprId)| {
            let value = self.value(id);
            self.hold(value, &ids[index + 1..])
        };
        ids.iter().enumerate().map(held).collect()
    }

    pub fn pair(&mut self, [left, right]: [ExprId; 2]) -> [Operand; 2] {
        let first = self.value(left);
        [self.hold(first, &[right]), self.value(right)]
    }

    fn expression(&mut self, id: ExprId, is_wanted: bool) -> Operand {
        let (module, site) = (self.module, self.site(id));
        match &module[id].expr {
            Expr::Constant(constant) => self.constant(constant),
            &Expr::Global(index) => self.global(id, index),
            Expr::Get(variable) if let Some(&bound) = self.bound.get(variable) => bound,
            &Expr::Get(variable) => {
                let value = self.variable(variable);
                value.of(value.kinds.without(UNSET))
            }
            &Expr::Set(variable, value) => {
                let value = self.value(value);
                // Anything else that may be unset has been tested by now.
                self.write(
                    variable,
                    if value.kinds == UNSET { value } else { value.of(value.kinds.without(UNSET)) },
                );
                NOTHING.of(VOID.when(value.kinds != NEVER))
            }
            &Expr::NewCell(variable) => {
                self.new_cell(variable);
                NOTHING
            }
            &Expr::Let { variable, value, body } => match self.bind(variable, value, body) {
                true => self.node(body, is_wanted),
                false => Operand::NEVER,
            },
            Expr::Sequence(parts) => {
                let (&last, earlier) = parts.split_last().expect("a sequence is not empty");
                if earlier.iter().all(|&it| self.effect(it)) {
                    self.node(last, is_wanted)
                } else {
                    Operand::NEVER
                }
            }
            &Expr::If { test, then, otherwise } => self.choose(test, [then, otherwise], is_wanted),
            Expr::IsSet(_) | Expr::Compare(..) | Expr::HasTag(..) => self.truth_of(id),
            &Expr::Loop { test, body } => {
                self.repeat(test, body, site);
                NOTHING
            }
            &Expr::Block { label, body } => {
                let end = self.block();
                self.blocks.insert(label, end);
                self.effect(body);
                self.end();
                NOTHING
            }
            Expr::Break(label) => {
                self.emit([Op::Br(self.blocks[label])]);
                Operand::NEVER
            }
            &Expr::Return(value) => {
                let value = self.value(value);
                self.give(value);
                Operand::NEVER
            }
            &Expr::Try { body, error, handler } => self.guard(body, (error, handler), is_wanted),
            &Expr::Closure(function) => self.make_closure(function),
            Expr::Call { arguments, .. } | Expr::CallMember { arguments, .. }
                if arguments.len() > constant::MAX_ARGUMENTS as usize =>
            {
                self.refuse(
                    id,
                    &format!("a call with more than {} arguments", constant::MAX_ARGUMENTS),
                )
            }
            Expr::Call { .. } if self.unit.links.contains_key(&id) => self.import(id),
            Expr::Call { callee, arguments } => self.call(id, *callee, arguments, site),
            Expr::CallFunction { function, closure, arguments } => {
                self.call_directly(*function, *closure, arguments, site)
            }
            Expr::CallMember { access, arguments } => {
                self.call_member((id, access), arguments, site)
            }
            Expr::Member(access) => {
                let object = self.value(access.object);
                self.member((id, access), object, site)
            }
            Expr::SetMember { access, value } => {
                let operands = self.pair([access.object, *value]);
                self.set_member((id, access), operands, site);
                NOTHING
            }
            &Expr::Arithmetic(op, operands) => {
                let operands = self.pair(operands);
                self.arithmetic(op, operands, site)
            }
            &Expr::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(op, operand, site)
            }
            Expr::Primitive(primitive, operands) => self.primitive(id, *primitive, operands),
            Expr::Record(entries) => self.record(entries),
            Expr::Class(class) => self.class(class, site),
            Expr::Import(_) => self.import(id),
        }
    }

    fn constant(&mut self, constant: &Constant) -> Operand {
        match constant {
            Constant::Unset => Operand::constant(UNSET, 0),
            Constant::Void => NOTHING,
            Constant::Null => Operand::constant(NULL, 0),
            &Constant::Bool(value) => Operand::constant(BOOL, value.into()),
            &Constant::Int(value) => Operand::constant(INT, value),
            Constant::Float(value) => Operand::constant(FLOAT, value.to_bits() as i64),
            Constant::String(text) => self.string(text),
            Constant::Extension(type_name, text) => {
                let data = &mut self.compiler.data;
                let fields = [
                    (layout::EXTENSION_NAME, data.string(type_name)),
                    (layout::EXTENSION_TEXT, data.string(text)),
                ];
                Operand::constant(EXTENSION, data.object(layout::EXTENSION_BYTES, fields).into())
            }
        }
    }

    fn primitive(&mut self, id: ExprId, primitive: Primitive, operands: &[ExprId]) -> Operand {
        let site = self.site(id);
        // Those that take any number of operands work them out in their own way.
        let is_open = matches!(
            primitive,
            Primitive::Array
                | Primitive::Tuple
                | Primitive::Template
                | Primitive::Enum
                | Primitive::Truth
        );
        let values = if is_open { Vec::new() } else { self.values(operands) };
        let mut support = |function, kinds| self.support(function, &values, site).of(kinds);
        match primitive {
            _ if values.iter().any(|it| it.kinds == NEVER) => Operand::NEVER,
            Primitive::Array => self.list(operands, ARRAY),
            Primitive::Tuple => self.list(operands, TUPLE),
            Primitive::Template => self.template(operands, site),
            Primitive::Enum => self.enumeration(operands),
            Primitive::Truth => self.truth_of(id),
            Primitive::Element => self.element([values[0], values[1]], site),
            Primitive::SetElement => self.set_element([values[0], values[1]], values[2], site),
            Primitive::Lookup => support(function::LOOK_UP, ANY | UNSET),
            Primitive::Contains => support(function::CONTAINS, BOOL),
            Primitive::IsInstance => support(function::IS_INSTANCE, BOOL),
            Primitive::IsCallable => support(function::IS_CALLABLE, BOOL),
            Primitive::TypeName => support(function::TYPE_NAME, STRING),
            Primitive::Await => support(function::AWAIT, ANY),
            Primitive::SetStatic => support(function::SET_STATIC, VOID),
            Primitive::Throw => support(
                if values[0].kinds == STRING { function::FAIL } else { function::THROW },
                NEVER,
            ),
            Primitive::Rethrow => {
                self.fail(function::RAISE, &[Operand::word(constant::ERROR), values[0]], 0)
            }
            Primitive::Message => self.computed(
                STRING,
                [field(values[0], layout::FAILURE_MESSAGE), vec![I64ExtendI32U.into()]].concat(),
            ),
            Primitive::Widen => self.widened(values[0]),
            Primitive::Narrow => self.narrowed(values[0]),
            Primitive::Iterate => self.iterate(values[0], site),
            Primitive::Advance => self.advance([values[0], values[1]], site),
            Primitive::Key => self.key([values[0], values[1]]),
            Primitive::Arguments => match self.compiler.host.find(Some(""), "args") {
                Some(native) => self.call_native(native, &[], 0),
                None => self.list(&[], ARRAY),
            },
            Primitive::SkipsMain => {
                let action =
                    [Op::GetGlobal(global::ACTION), Op::I32(constant::RUN_WITHOUT_MAIN as i32)];
                self.computed(BOOL, action.into_iter().chain([I32Eq.into(), I64ExtendI32U.into()]))
            }
        }
    }

    fn template(&mut self, parts: &[ExprId], site: u32) -> Operand {
        let out = self.support(function::WRITER, &[], 0);
        let out = self.root(out);
        for (index, &part) in parts.iter().enumerate() {
            let may_be_long = index == 0 && !matches!(self.module[part].expr, Expr::Constant(_));
            self.briefly(|this| match this.value(part) {
                head if may_be_long && head.kinds != INT => {
                    this.support(function::WRITE_FIRST, &[out, head], site)
                }
                text if text.kinds == STRING => this.support(function::APPEND, &[out, text], site),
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

    fn enumeration(&mut self, names: &[ExprId]) -> Operand {
        let name = self.value(names[0]);
        let made = self.support(function::NAMED, &[name], 0).of(ENUM);
        for &variant in &names[1..] {
            let name = self.value(variant);
            self.support(function::ADD_VARIANT, &[made, name], 0);
        }
        made
    }

    fn list(&mut self, items: &[ExprId], kinds: Kinds) -> Operand {
        let count = Operand::word(items.len() as u32);
        if items.len() > MAX_AT_ONCE {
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

    fn record(&mut self, entries: &[(Text, ExprId)]) -> Operand {
        let (keys, nodes): (Vec<&str>, Vec<ExprId>) =
            entries.iter().map(|(key, value)| (&**key, *value)).unzip();
        if !(1..=MAX_AT_ONCE).contains(&keys.len()) {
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
}
