//! The built-in functions, members and modules, each declared once with its type and its doc.
//!
//! Those that reach outside the program exist only if the host has given what they need.

mod collections;
mod intrinsics;
mod json;
mod math;
pub mod outside;
mod rounding;
mod strings;

use std::fmt::Write;
use std::pin::Pin;
use std::sync::LazyLock;

use indexmap::IndexMap;
use langyard_core::{Arity, Tag};
use rustc_hash::FxHashMap;

use crate::capabilities::Capability;
use crate::failure::{Outcome, Unwind};
use crate::host::Description;
use crate::machine::Unit;
use crate::value::Value;
pub use json::oversized_integer;

/// The types that have built-in members.
pub const TYPES: [Tag; 7] =
    [Tag::Array, Tag::String, Tag::Record, Tag::Tuple, Tag::Int, Tag::Float, Tag::Bool];
pub const MODULES: [&str; 6] = ["math", "json", "async", "fs", "http", "Lib"];

#[derive(Clone, Copy)]
pub struct Native {
    /// A type or a module, or empty for an intrinsic.
    pub owner: &'static str,
    pub name: &'static str,
    /// Its type, which for a member leaves out the object. What is no function is computed when read.
    pub signature: &'static str,
    pub doc: &'static str,
    pub needs: Option<Capability>,
    arity: Arity,
    /// Whether it takes an object before the arguments.
    pub is_member: bool,
    run: fn(&Call<'_>) -> Outcome,
    /// For one that may call the program or wait: the values for which it does, and its job.
    job: Option<(Test, Start)>,
}

type Test = fn(&Value) -> bool;
type Start = for<'a> fn(&'a Call<'a>) -> Pin<Box<dyn Future<Output = Outcome> + 'a>>;

pub static NATIVES: LazyLock<Vec<Native>> = LazyLock::new(|| {
    [intrinsics::ALL, strings::ALL, collections::ALL, math::ALL, json::ALL, outside::ALL].concat()
});

/// Lists natives as `"owner" needs { /// doc "name": "signature" => function, … }`. Before the arrow
/// of an async function stands when it needs a job: for `objects`, for `compounds`, or `always`.
macro_rules! natives {
    ($($owner:literal $needs:tt {
        $($(#[doc = $doc:literal])+ $name:literal: $signature:literal $($when:ident)? => $run:expr,)+
    })+) => {
        pub const ALL: &[super::Native] = &[$($(super::Native {
            owner: $owner,
            name: $name,
            signature: $signature,
            doc: concat!($($doc),+),
            needs: natives!(@needs $needs),
            arity: langyard_core::Arity::of($signature),
            is_member: super::is_type($owner),
            run: natives!(@run $($when)? => $run),
            job: natives!(@job $($when)? => $run),
        },)+)+];
    };
    (@needs ()) => { None };
    (@needs ($capability:ident)) => { Some(crate::capabilities::Capability::$capability) };
    (@run => $run:expr) => { $run };
    (@run always => $run:expr) => { |_| unreachable!("it is always a job") };
    (@run $when:ident => $run:expr) => { |call| crate::call::at_once(call.apply($run)) };
    (@job => $run:expr) => { None };
    (@job $when:ident => $run:expr) => { Some((super::$when, |call| Box::pin(call.apply($run)))) };
}
use natives;

fn objects(value: &Value) -> bool {
    matches!(value.data(), Some(crate::value::Data::Instance(..)))
}

fn compounds(value: &Value) -> bool {
    value.is_compound()
}

fn always(_: &Value) -> bool {
    true
}

const fn is_type(owner: &str) -> bool {
    matches!(owner.as_bytes(), [b'A'..=b'Z', ..]) && !matches!(owner.as_bytes(), b"Lib")
}

pub fn find(owner: &str, name: &str) -> Option<usize> {
    static INDEXES: LazyLock<FxHashMap<(&str, &str), usize>> =
        LazyLock::new(|| NATIVES.iter().map(|it| (it.owner, it.name)).zip(0..).collect());
    INDEXES.get(&(owner, name)).copied()
}

/// A Markdown table for the intrinsics, and for each type and module.
pub fn reference() -> String {
    let mut tables: IndexMap<&str, String> = IndexMap::new();
    for native @ Native { owner, name, signature, doc, .. } in NATIVES.iter() {
        let (colon, signature) =
            (if native.is_function() { "" } else { ": " }, signature.replace('|', "\\|"));
        _ = writeln!(tables.entry(owner).or_default(), "| `{name}{colon}{signature}` |{doc} |");
    }
    let table = |(&owner, rows): (&&str, &String)| {
        let heading = match owner {
            "" => "Functions".to_owned(),
            _ if MODULES.contains(&owner) => format!("The module `{owner}`"),
            _ => format!("Members of `{owner}`"),
        };
        format!("### {heading}\n\n| Name | Gives or does |\n|---|---|\n{rows}")
    };
    tables.iter().map(table).collect::<Vec<_>>().join("\n")
}

impl Native {
    pub fn is_function(&self) -> bool {
        self.signature.starts_with('(')
    }

    pub fn describe(&self) -> Description<'_> {
        let Self { owner, name, signature, doc, needs, .. } = *self;
        let is_pure = needs.is_none() && !matches!(name, "exit" | "throw");
        let (owner, doc, is_function) = (Some(owner), doc.trim_start(), self.is_function());
        Description { owner, name, signature, doc, is_function, is_pure, waits: false }
    }

    /// How many values it takes at most, with the one for an object.
    pub fn max_values(&self) -> usize {
        self.arity.most + 1
    }

    #[inline(always)]
    fn prepare<'a>(&'a self, unit: &'a Unit, values: &'a [Value]) -> Outcome<Call<'a>> {
        let call = Call { unit, native: self, arguments: &values[usize::from(!self.is_member)..] };
        let count = values.len() - 1;
        if self.arity.admits(count) { Ok(call) } else { Err(self.refuse(unit, count)) }
    }

    #[cold]
    fn refuse(&self, unit: &Unit, count: usize) -> Unwind {
        _ = Call { unit, native: self, arguments: &[] }.fail::<()>(&self.arity.refusal(count));
        Unwind
    }

    /// Unless it needs a job. The first of the values is for the object of a member.
    #[inline(always)]
    pub fn call_plain(&self, unit: &Unit, values: &[Value]) -> Option<Outcome> {
        let Ok(call) = self.prepare(unit, values) else { return Some(Err(Unwind)) };
        let needs_job = self
            .job
            .is_some_and(|(when, _)| call.arguments.iter().any(when) || when(&Value::Unset));
        (!needs_job).then(|| (self.run)(&call))
    }

    pub async fn call(&self, unit: &Unit, values: &[Value]) -> Outcome {
        let (call, (_, start)) = (self.prepare(unit, values)?, self.job.expect("it needs a job"));
        start(&call).await
    }
}

/// A call of a native. For a member, the first argument is the object.
pub struct Call<'a> {
    unit: &'a Unit,
    native: &'a Native,
    arguments: &'a [Value],
}

impl Call<'_> {
    async fn apply(&self, run: impl AsyncFnOnce(&Self) -> Outcome) -> Outcome {
        run(self).await
    }

    #[inline]
    fn get(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or(Value::Null)
    }

    fn has(&self, index: usize) -> bool {
        self.arguments.get(index).is_some_and(|it| !matches!(it, Value::Null))
    }

    #[inline]
    fn float(&self, index: usize) -> Outcome<f64> {
        self.arguments
            .get(index)
            .and_then(Value::as_float)
            .map_or_else(|| self.wrong(index, "a number"), Ok)
    }

    fn int(&self, index: usize) -> Outcome<i64> {
        self.arguments
            .get(index)
            .and_then(|it| self.unit.whole(it))
            .map_or_else(|| self.wrong(index, "an Int"), Ok)
    }

    /// The integer that a float without a fraction is.
    fn int_of(&self, whole: f64) -> Outcome {
        let int = Value::float(whole).as_whole().map(Value::Int);
        int.map_or_else(|| self.fail(&format!("no Int holds {whole}")), Ok)
    }

    /// Reading it is counted as work.
    fn text(&self, index: usize) -> Outcome<&str> {
        let Some(text) = self.arguments.get(index).and_then(Value::as_str) else {
            return self.wrong(index, "a String");
        };
        self.unit.spend(text.len() / crate::heap::BYTES_PER_STEP).map(|()| text)
    }

    /// The part of the object that the arguments 1 and 2 pick. A negative one counts from the end.
    fn range(&self) -> Outcome<std::ops::Range<usize>> {
        let length = self.get(0).length().unwrap_or(0) as i64;
        let bound = |index, default| {
            let given = if self.has(index) { self.int(index)? } else { default };
            Ok((if given < 0 { given + length } else { given }).clamp(0, length) as usize)
        };
        let start = bound(1, 0)?;
        Ok(start..start.max(bound(2, length)?))
    }

    /// An array with room for `count` values from the start.
    fn array(&self, count: usize, values: impl Iterator<Item = Outcome>) -> Outcome {
        let mut held = crate::heap::Held::default();
        self.unit.hold(&mut held, count.saturating_mul(size_of::<Value>()))?;
        let mut items = Vec::with_capacity(count);
        for value in values {
            self.unit.spend(1)?;
            items.push(value?);
            if items.len() > count && items.len().is_power_of_two() {
                self.unit.hold(&mut held, 2 * size_of_val(&items[..]))?;
            }
        }
        drop(held);
        items.shrink_to_fit();
        self.unit.array(items)
    }

    #[cold]
    fn wrong<T>(&self, index: usize, wanted: &str) -> Outcome<T> {
        let number = index + usize::from(!self.native.is_member);
        self.fail(&format!(
            "argument {number} must be {wanted}, not {}",
            self.get(index).type_name()
        ))
    }

    #[cold]
    fn fail<T>(&self, why: &str) -> Outcome<T> {
        let Native { owner, name, .. } = self.native;
        let is_qualified = MODULES.contains(owner) && !self.unit.module.flavor.is_unqualified;
        self.unit.fail(if is_qualified {
            format!("{owner}.{name}: {why}")
        } else {
            format!("{name}: {why}")
        })
    }
}
