//! What a program computes with.
//!
//! A value is a tag and one word, and travels in two registers. For that, every variant must hold
//! a word of the integer kind, so a float is kept as its bits.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;
use langyard_core::{Tag, Tags};

use crate::bytecode::Instruction;
use crate::class::Class;
use crate::extensions::Boxed;
use crate::failure::Failure;
use crate::heap::BYTES_PER_STEP;
use crate::promise::Promise;
use crate::record::Record;

#[derive(Clone, Default)]
pub enum Value {
    /// In a variable or a field that has not been declared. Programs never see it.
    #[default]
    Unset,
    Void,
    Null,
    False,
    True,
    Int(i64),
    Float(u64),
    /// A function of the library, or after those, of the host.
    Native(usize),
    Heap(Rc<Object>),
}

const _: () = assert!(size_of::<Result<Value, ()>>() == 16);

pub struct Object {
    /// For the collector. That passes over strings, which keep here their last place in a record.
    pub mark: Cell<u32>,
    /// Objects with the same shape, unless it is 0, have the same members in the same places.
    pub shape: Cell<u32>,
    pub data: Data,
}

#[repr(u8)]
pub enum Data {
    String(Text),
    Array(RefCell<VecDeque<Value>>),
    Tuple(Box<[Value]>),
    Record(RefCell<Record>),
    Closure(Closure),
    /// A function, and the object that it is a method of. Or two strings, between two joins: see `vm/joining.rs`.
    Bound([Value; 2]),
    /// A variable that closures share.
    Cell(RefCell<Value>),
    /// A class or a structure.
    Class(Box<Class>),
    Instance(Rc<Object>, RefCell<Vec<Value>>),
    Enum(Arc<str>, Box<[Value]>),
    Variant(Arc<str>),
    Promise(Box<Promise>),
    /// An error that has been caught.
    Failure(Box<Failure>),
    Extension(Boxed),
}

pub struct Text {
    pub text: CompactString,
    /// In code points.
    pub length: usize,
    /// The index and the offset of the character that was last looked for.
    pub cursor: Cell<(u32, u32)>,
}

pub struct Closure {
    pub unit: u32,
    pub function: u32,
    pub entry: Entry,
    pub captures: Box<[Value]>,
}

/// What a call needs to know of a function, kept in the closure so that it is one load away.
#[derive(Clone, Copy)]
pub struct Entry {
    pub start: *const Instruction,
    pub frame_bytes: u32,
    /// The count of arguments that needs no more work. An async function has none.
    pub plain_count: u16,
    /// From the register of the callee to the first of its frame.
    pub distance: u16,
}

/// Reads a cell without marking it as borrowed, which would cost each read two stores.
#[inline(always)]
pub fn copy_from<T>(cell: &RefCell<T>, pick: impl FnOnce(&T) -> Option<&Value>) -> Option<Value> {
    // SAFETY: `pick` only finds a part, and nothing else runs until the copy has been made.
    #[expect(unsafe_code)]
    let inside = unsafe { cell.try_borrow_unguarded() };
    pick(inside.ok()?).cloned()
}

impl Value {
    #[inline(always)]
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }

    #[inline(always)]
    pub fn bool(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }

    #[inline(always)]
    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }

    #[inline(always)]
    pub fn object(&self) -> Option<&Rc<Object>> {
        if let Self::Heap(object) = self { Some(object) } else { None }
    }

    #[inline(always)]
    pub fn data(&self) -> Option<&Data> {
        self.object().map(|object| &object.data)
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Some(Data::String(string)) = self.data() { Some(&string.text) } else { None }
    }

    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// A float for an integer, and any other value as it is.
    #[inline(always)]
    pub fn widened(self) -> Self {
        if let Self::Int(whole) = self { Self::float(whole as f64) } else { self }
    }

    /// An integer, or a float that is one.
    pub fn as_whole(&self) -> Option<i64> {
        match *self {
            Self::Int(value) => Some(value),
            _ => self
                .as_float()
                .filter(|it| it.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(it))
                .map(|it| it as i64),
        }
    }

    /// The element of an array or a tuple. No borrow outlives the call, so a caller may run code
    /// that changes the array between two calls.
    #[inline(always)]
    pub fn item(&self, index: usize) -> Option<Self> {
        match self.data()? {
            Data::Array(items) => copy_from(items, |it| it.get(index)),
            Data::Tuple(items) => items.get(index).cloned(),
            _ => None,
        }
    }

    /// What a record has under a key that is too short to count as work.
    #[inline(always)]
    pub fn entry(&self, key: &Self) -> Option<Self> {
        match self.data()? {
            Data::Record(record) if key.as_str()?.len() < BYTES_PER_STEP => {
                record.borrow().get(key).cloned()
            }
            _ => None,
        }
    }

    /// The elements of an array or a tuple, but not those that are added on the way.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        (0..self.length().unwrap_or(0)).map_while(|index| self.item(index))
    }

    #[inline(always)]
    pub fn length(&self) -> Option<usize> {
        match self.data()? {
            Data::Array(items) => Some(items.try_borrow().ok()?.len()),
            Data::String(string) => Some(string.length),
            Data::Tuple(items) => Some(items.len()),
            Data::Record(record) => Some(record.try_borrow().ok()?.len()),
            _ => None,
        }
    }

    /// The same but for a record, whose key may have that name.
    #[inline(always)]
    pub fn length_of_sequence(&self) -> Option<usize> {
        self.length().filter(|_| !matches!(self.data(), Some(Data::Record(_))))
    }

    /// What a record has under a key.
    pub fn look_up(&self, key: &Self) -> Option<Self> {
        let Data::Record(record) = self.data()? else { return None };
        record.borrow().get(key).cloned()
    }

    pub fn is_same_object(&self, other: &Self) -> bool {
        self.object().zip(other.object()).is_some_and(|(one, other)| Rc::ptr_eq(one, other))
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        match self {
            Self::Unset => Tag::Unset,
            Self::Void => Tag::Void,
            Self::Null => Tag::Null,
            Self::False | Self::True => Tag::Bool,
            Self::Int(_) => Tag::Int,
            Self::Float(_) => Tag::Float,
            Self::Native(_) => Tag::Function,
            Self::Heap(object) => match &object.data {
                Data::String(_) => Tag::String,
                Data::Array(_) => Tag::Array,
                Data::Tuple(_) => Tag::Tuple,
                Data::Record(_) => Tag::Record,
                Data::Closure(_) | Data::Bound(_) => Tag::Function,
                Data::Class(class) if class.is_structure => Tag::Structure,
                Data::Class(_) => Tag::Class,
                Data::Instance(class, _) if class.class().is_structure => Tag::Struct,
                Data::Instance(..) => Tag::Object,
                Data::Enum(..) => Tag::Enum,
                Data::Variant(_) => Tag::Variant,
                Data::Promise(_) => Tag::Promise,
                Data::Extension(_) => Tag::Extension,
                Data::Cell(_) | Data::Failure(_) => Tag::Hidden,
            },
        }
    }

    #[inline(always)]
    pub fn has_tag(&self, tags: Tags) -> bool {
        let are_plain = tags.0 < Tags::of(Tag::String).0;
        !(are_plain && self.object().is_some()) && tags.contains(self.tag())
    }

    pub fn type_name(&self) -> &'static str {
        self.extension().map_or(self.tag().type_name(), |it| it.type_name())
    }

    /// Whether it has parts, or methods that could stand in for an operation on it.
    #[inline(always)]
    pub fn is_compound(&self) -> bool {
        matches!(
            self.data(),
            Some(Data::Array(_) | Data::Tuple(_) | Data::Record(_) | Data::Instance(..))
        )
    }

    /// Stores into a slot. Letting go of an object is kept out of line, as most slots hold none.
    #[inline(always)]
    pub fn set(&mut self, value: Self) {
        #[inline(never)]
        fn release(_: Rc<Object>) {}
        match std::mem::replace(self, value) {
            Self::Heap(object) => release(object),
            plain => std::mem::forget(plain),
        }
    }
}

macro_rules! from_plain {
    ($($type:ty => $make:expr,)+) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(plain: $type) -> Self {
                $make(plain.into())
            }
        }
    )+};
}

from_plain! {
    bool => Self::bool,
    i32 => Self::Int,
    i64 => Self::Int,
    f64 => Self::float,
}

impl Object {
    /// The class that this object is. It must be one.
    #[inline]
    pub fn class(&self) -> &Class {
        let Data::Class(class) = &self.data else {
            unreachable!("only a class has instances and heirs")
        };
        class
    }

    /// The variable that this object is. It must be one.
    #[inline(always)]
    pub fn cell(&self) -> &RefCell<Value> {
        let Data::Cell(cell) = &self.data else {
            unreachable!("a shared variable is always in a cell")
        };
        cell
    }
}
