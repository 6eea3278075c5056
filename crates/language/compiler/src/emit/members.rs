//! Compiles the members and the elements of values.
//!
//! Each place that names a member remembers where objects of a few shapes have it, so a field is one
//! comparison and a load from a fixed offset.

use langyard_core::{Access, Expr, ExprId, Tag, Tags};

use super::Shared;
use super::body::{Body, field};
use super::operand::Operand;
use crate::code::Plain::*;
use crate::code::{Label, Op, VALUE_BYTES, Width, Word};
use crate::kinds::{
    ANY, ARRAY, FUNCTION, INT, Kinds, NEVER, OBJECT, RECORD, STRING, STRUCT, TUPLE, VOID,
};
use crate::support::{constant, function, layout};

const CACHE_BYTES: u32 = constant::CACHE_MASK + 8;

/// A place that names a member, and the node that it is in.
pub type Named<'a> = (ExprId, &'a Access);

impl Body<'_, '_> {
    pub fn identity(&mut self, class: u32) -> u32 {
        self.shared(Shared::Identity(self.unit_index, class), |this| this.compiler.data.words(&[0]))
    }

    /// The address of its `Access`.
    fn access(&mut self, (id, access): Named<'_>) -> u32 {
        self.shared(Shared::Access(self.unit_index, id), |this| {
            let is_read = !matches!(this.module[id].expr, Expr::SetMember { .. });
            let builtins = langyard_runtime::builtin_members(access).filter(|_| is_read);
            let entry = |(tag, native): (Tag, usize)| [tag as u32, this.native(native)];
            let builtins: Vec<u32> = builtins.flat_map(entry).chain([0]).collect();
            let fields = [
                (layout::ACCESS_NAME, this.compiler.data.string(&access.name)),
                (layout::ACCESS_CLASS, access.class.map_or(0, |class| this.identity(class))),
                (layout::ACCESS_IS_THROUGH_THIS, access.is_through_this.into()),
                (layout::ACCESS_BUILTINS, this.compiler.data.words(&builtins)),
            ];
            this.compiler.data.object(layout::ACCESS_BYTES + CACHE_BYTES, fields)
        })
    }

    /// What the cache has for the shape of an object of these `kinds`.
    fn cached(&mut self, object: Operand, kinds: Kinds, access: u32, miss: Label) -> Vec<Op> {
        self.unless(object.is(kinds), miss);
        let (shape, cache) = (self.scratch(Word::I32), access + layout::ACCESS_BYTES);
        let entry = |offset| {
            [
                Op::Get(shape),
                Op::I32(constant::CACHE_MASK as i32),
                I32And.into(),
                Op::Load(Width::I32, offset),
            ]
        };
        self.emit(field(object, layout::RECORD_SHAPE).into_iter().chain([Op::Set(shape)]));
        self.unless([&entry(cache)[..], &[Op::Get(shape), I32Eq.into()]].concat(), miss);
        entry(cache + 4).into()
    }

    fn cached_field(&mut self, object: Operand, access: u32, miss: Label) -> [Op; 1] {
        let offset = self.cached(object, RECORD | OBJECT | STRUCT, access, miss);
        self.sum(field(object, layout::RECORD_ITEMS), offset)
    }

    fn sum(&mut self, base: Vec<Op>, offset: Vec<Op>) -> [Op; 1] {
        let address = self.scratch(Word::I32);
        self.emit([base, offset, vec![I32Add.into(), Op::Set(address)]].concat());
        [Op::Get(address)]
    }

    pub fn length(&mut self, object: Operand, kinds: Kinds, other: Label) -> Operand {
        self.unless(object.is(kinds), other);
        let length = self.computed(
            INT,
            [field(object, layout::ARRAY_LENGTH), vec![I64ExtendI32U.into()]].concat(),
        );
        self.numbered(length)
    }

    pub fn member(&mut self, named: Named<'_>, object: Operand, site: u32) -> Operand {
        if let Some(parent) = named.1.parent {
            return self.inherited(named, [object, Operand::word(0)], parent, site);
        }
        let access = self.access(named);
        let slow = |this: &mut Self| {
            this.support(function::MEMBER, &[object, Operand::word(access)], site)
        };
        if &*named.1.name == "length" && object.kinds.has(STRING | ARRAY | TUPLE) {
            return self.attempt(
                (ANY, true),
                |this, other| this.length(object, STRING | ARRAY | TUPLE, other),
                slow,
            );
        }
        let fast = |this: &mut Self, miss| {
            let address = this.cached_field(object, access, miss);
            this.load(ANY, &address, 0)
        };
        self.attempt((ANY, object.kinds.has(RECORD | OBJECT | STRUCT)), fast, slow)
    }

    pub fn set_member(&mut self, named: Named<'_>, [object, value]: [Operand; 2], site: u32) {
        let (access, may_widen) =
            (self.access(named), self.compiler.units.float_fields.contains(&named.1.name));
        let fast = |this: &mut Self, miss| {
            let mut offset = this.cached(object, RECORD | OBJECT | STRUCT, access, miss);
            if may_widen {
                let mark = constant::IS_FLOAT as i32;
                let is_fine = [I32And.into(), Op::I32(mark), I32And.into(), I32Eqz.into()];
                this.unless([&offset[..], &value.is(INT), &is_fine].concat(), miss);
                offset.extend([Op::I32(!mark), I32And.into()]);
            }
            let address = this.sum(field(object, layout::RECORD_ITEMS), offset);
            this.store(&address, 0, value);
            Operand::NEVER
        };
        let slow = |this: &mut Self| {
            this.support(function::SET_MEMBER, &[object, Operand::word(access), value], site)
        };
        self.attempt((NEVER, object.kinds.has(RECORD | OBJECT | STRUCT)), fast, slow);
    }

    /// What `object.name(…)` calls. A method is not bound.
    pub fn method(&mut self, named: Named<'_>, object: Operand, site: u32) -> Operand {
        if let Some(parent) = named.1.parent {
            return self.inherited(named, [object, Operand::word(1)], parent, site);
        }
        let access = self.access(named);
        let fast = |this: &mut Self, miss| {
            let found = this.cached(object, OBJECT, access, miss);
            let method = this.computed(FUNCTION, [found, vec![I64ExtendI32U.into()]].concat());
            // Anything lower is the offset of a field.
            this.unless(
                [method.address(), vec![Op::I32(constant::STACK_BYTES as i32), I32GeU.into()]]
                    .concat(),
                miss,
            );
            method
        };
        let slow = |this: &mut Self| {
            this.support(function::FIND, &[object, Operand::word(access), Operand::word(1)], site)
        };
        // Only in a record can anything hide a built-in method.
        let is_sure = |&(tag, native): &(Tag, usize)| {
            matches!(tag, Tag::String | Tag::Array | Tag::Record)
                && object.kinds.has(Tags::of(tag).into())
                && self.is_plain_function(native)
        };
        let built_ins: Vec<_> =
            langyard_runtime::builtin_members(named.1).filter(is_sure).collect();
        let mut merge = self.merge(ANY);
        for (tag, native) in built_ins {
            let built_in = |this: &mut Self, other| {
                this.unless(object.is(Tags::of(tag).into()), other);
                if tag == Tag::Record {
                    let lacks =
                        this.support(function::LACKS_KEY, &[object, Operand::word(access)], 0);
                    this.unless(lacks.address(), other);
                }
                Operand::constant(FUNCTION, this.native(native).into())
            };
            if !self.path(&mut merge, built_in) {
                return self.merged(merge);
            }
        }
        if !object.kinds.has(OBJECT) || self.path(&mut merge, fast) {
            self.path(&mut merge, |this, _| slow(this));
        }
        self.merged(merge)
    }

    fn inherited(
        &mut self,
        named: Named<'_>,
        [object, is_call]: [Operand; 2],
        parent: ExprId,
        site: u32,
    ) -> Operand {
        let (parent, access) = (self.value(parent), Operand::word(self.access(named)));
        self.support(function::FIND_IN_PARENT, &[object, parent, access, is_call], site)
    }

    /// The address of an element of a list of these `kinds`.
    fn item(&mut self, [list, index]: [Operand; 2], kinds: Kinds, other: Label) -> [Op; 1] {
        self.unless(list.is(kinds), other);
        self.unless(index.is(INT), other);
        self.unless(
            [
                index.bits(),
                field(list, layout::ARRAY_LENGTH),
                vec![I64ExtendI32U.into(), I64LtU.into()],
            ]
            .concat(),
            other,
        );
        self.sum(
            field(list, layout::ARRAY_ITEMS),
            [index.address(), vec![Op::I32(VALUE_BYTES as i32), I32Mul.into()]].concat(),
        )
    }

    pub fn element(&mut self, operands @ [object, index]: [Operand; 2], site: u32) -> Operand {
        let fast = |this: &mut Self, other| {
            let address = this.item(operands, ARRAY | TUPLE, other);
            this.load(ANY, &address, 0)
        };
        let slow = |this: &mut Self| {
            this.support(function::ELEMENT, &operands, site).of(if object.kinds == STRING {
                STRING
            } else {
                ANY
            })
        };
        self.attempt((ANY, object.kinds.has(ARRAY | TUPLE) && index.kinds.has(INT)), fast, slow)
    }

    pub fn set_element(
        &mut self,
        operands @ [object, index]: [Operand; 2],
        value: Operand,
        site: u32,
    ) -> Operand {
        let fast = |this: &mut Self, other| {
            let address = this.item(operands, ARRAY, other);
            this.store(&address, 0, value);
            Operand::constant(VOID, 0)
        };
        let slow =
            |this: &mut Self| this.support(function::SET_ELEMENT, &[object, index, value], site);
        self.attempt((NEVER, object.kinds.has(ARRAY) && index.kinds.has(INT)), fast, slow)
    }
}
