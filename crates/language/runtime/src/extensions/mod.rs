//! The extension point for kinds of value that the engines know nothing of.
//!
//! Such a value never changes and holds no other, and its text reads back as the same value. So
//! compiled code keeps it as that text, and hands each operation to the host. To add a kind, write a
//! file with its [`Kind`], and list that in [`KINDS`]. The checker and the editor learn of it from there.

mod date;
mod date_time;
mod decimal;
mod duration;
mod host_type;
mod regex;

use std::any::Any;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;

use smallbox::SmallBox;

use crate::failure::Outcome;
use crate::library::{Call, Native};
use crate::machine::Unit;
use crate::value::{Data, Value};

pub use date_time::time_since_1970;
pub use decimal::Decimal;
pub use host_type::HostKind;
pub use regex::compile as compile_pattern;

pub static KINDS: [&Kind; 5] =
    [&decimal::KIND, &date::KIND, &date_time::KIND, &duration::KIND, &regex::KIND];

/// What stands for the sign of `-x` in an [`Operator`].
pub const NEGATE: &str = "negate";

/// What fits the room that an object has anyway needs no allocation of its own.
pub type Boxed = SmallBox<dyn Extension, [usize; 3]>;
/// With the message of the error.
pub type Fallible<T> = Result<T, String>;

pub struct Kind {
    pub name: &'static str,
    pub parse: fn(&str) -> Fallible<Boxed>,
    /// The types that its values have an order with.
    pub ordered_with: &'static [&'static str],
    pub operators: &'static [Operator],
    /// Its members, and the functions that make its values.
    pub natives: &'static [Native],
}

pub trait Extension: Any + Display {
    fn type_name(&self) -> &'static str;

    fn operators(&self) -> &'static [Operator] {
        &[]
    }

    /// How it stands to the other value, if they are of kinds that have an order.
    fn order(&self, _other: &Value) -> Option<Fallible<Ordering>> {
        None
    }

    fn equals(&self, other: &Value) -> Fallible<bool> {
        self.order(other).map_or(Ok(false), |order| order.map(Ordering::is_eq))
    }

    fn is_true(&self) -> bool {
        true
    }

    /// Unless its text is JSON as it is.
    fn to_json(&self) -> Option<String> {
        Some(serde_json::Value::from(self.to_string()).to_string())
    }

    /// What a host's own types are made from, if that is not its text.
    fn data(&self) -> Option<&serde_json::Value> {
        None
    }

    /// How to mend an operation with the other value.
    fn advice(&self, _other: &Value) -> Option<&'static str> {
        None
    }

    /// What it holds outside its object.
    fn bytes(&self) -> usize {
        0
    }
}

/// A type that operators and built-ins take and give.
pub trait Operand: Clone + 'static {
    const NAME: &'static str;

    fn of(value: &Value) -> Option<Cow<'_, Self>> {
        value.downcast().map(Cow::Borrowed)
    }
}

pub struct Operator {
    pub sign: &'static str,
    /// The left side, the right one and the result.
    pub types: [&'static str; 3],
    /// Unless the operands are of other types.
    run: fn(&Value, &Value) -> Option<Fallible<Boxed>>,
}

/// Lists operators as `Left, "+", Right => Result: function;`.
macro_rules! operators {
    ($($left:ty, $sign:expr, $right:ty => $result:ty: $run:expr;)+) => {
        &[$(super::Operator {
            sign: $sign,
            types: [<$left>::NAME, <$right>::NAME, <$result>::NAME],
            run: |left, right| {
                let run: fn(&$left, &$right) -> Fallible<$result> = $run;
                Some(run(&*<$left>::of(left)?, &*<$right>::of(right)?).map(super::boxed))
            },
        },)+]
    };
}
use operators;

impl Operand for i64 {
    const NAME: &'static str = "Int";

    fn of(value: &Value) -> Option<Cow<'_, Self>> {
        // A language with only floats has no other way to give one.
        value.as_whole().map(Cow::Owned)
    }
}

/// The right side of [`NEGATE`].
impl Operand for () {
    const NAME: &'static str = "Void";

    fn of(_: &Value) -> Option<Cow<'_, Self>> {
        Some(Cow::Owned(()))
    }
}

pub fn boxed(value: impl Extension) -> Boxed {
    smallbox::smallbox!(value)
}

pub fn kind_named(name: &str) -> Option<&'static Kind> {
    KINDS.into_iter().find(|kind| kind.name == name)
}

/// A user's text, short enough for a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = &text[..text.floor_char_boundary(LONGEST)];
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

impl Value {
    #[inline]
    pub fn extension(&self) -> Option<&dyn Extension> {
        if let Data::Extension(it) = self.data()? { Some(&**it) } else { None }
    }

    #[inline]
    pub fn downcast<T: Any>(&self) -> Option<&T> {
        (self.extension()? as &dyn Any).downcast_ref()
    }
}

impl Unit {
    #[inline]
    pub fn extension(&self, made: Fallible<Boxed>) -> Outcome {
        made.map_or_else(|why| self.fail(why), |it| self.new_value(Data::Extension(it)))
    }

    /// Reads a value of a built-in kind, or of one of the host.
    pub fn parse_extension(&self, type_name: &str, text: &str) -> Outcome {
        self.extension(match (kind_named(type_name), self.module.host.own_type(type_name)) {
            (Some(kind), _) => (kind.parse)(text),
            (_, Some(own)) => {
                serde_json::from_str(text).map_err(|it| it.to_string()).and_then(|it| own.value(it))
            }
            _ => Err(format!("the host has no type `{type_name}`")),
        })
    }

    /// The result, if either side is an extension and an operator takes both.
    #[inline]
    pub fn operate(&self, sign: &str, left: &Value, right: &Value) -> Option<Outcome> {
        let (first, second) = (left.extension(), right.extension());
        first.or(second)?;
        for side in [first, second].into_iter().flatten() {
            // Comparing the bytes here spares each row a call.
            for row in side.operators().iter().filter(|it| it.sign.bytes().eq(sign.bytes())) {
                if let Some(made) = (row.run)(left, right) {
                    return Some(self.extension(made));
                }
            }
        }
        self.call_host_operator(sign, left, right)
    }

    pub fn order_of_extensions(&self, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
        let reversed = || Some(right.extension()?.order(left)?.map(Ordering::reverse));
        let order = left.extension().and_then(|it| it.order(right)).or_else(reversed);
        order.transpose().or_else(|why| self.fail(why))
    }
}

impl<'a> Call<'a> {
    /// An argument of an extension's type.
    pub fn operand<T: Operand>(&self, index: i32) -> Outcome<Cow<'a, T>> {
        let given = self.argument(index).and_then(T::of);
        given.map_or_else(|| self.wrong(index, &format!("a {}", T::NAME)), Ok)
    }

    pub fn give(&self, made: Fallible<impl Extension>) -> Outcome {
        made.map_or_else(|why| self.refuse(&why), |it| self.unit.extension(Ok(boxed(it))))
    }

    /// Hands the call to the member of the same name that its first argument has.
    pub fn delegate(&self) -> Outcome {
        let first = self.get(0);
        let Some(member) = self.unit.module.host.find(Some(first.type_name()), self.name()) else {
            return self.wrong(0, "a number");
        };
        self.unit.call_plain(member, &mut self.arguments.to_vec()).expect("it calls nothing")
    }
}

/// The member `toString`.
fn to_string(call: &Call<'_>) -> Outcome {
    call.number_text(&call.get(0))
}
