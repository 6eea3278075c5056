//! The built-in functions, members and modules, each declared once with its type and its doc.
//!
//! Those in `portable` are also the code of compiled programs. The others belong to the host, and
//! compiled programs reach them through the bridge. Some exist only if the host gives what they need.

mod arguments;
mod json;
pub mod outside;
mod portable;
mod primitives;

use std::fmt::Write;
use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::IndexMap;
use langyard_core::{Arity, Tag};
use rustc_hash::FxHashMap;

use crate::capabilities::Capability;
use crate::failure::{Outcome, Unwind};
use crate::host::Description;
use crate::machine::Unit;
use crate::value::Value;
use crate::vm::Job;
pub use arguments::Call;
pub use primitives::order_number;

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
    pub arity: Arity,
    /// Whether it takes an object before the arguments.
    pub is_member: bool,
    pub run: fn(&Call<'_>) -> Outcome,
    /// For one that may call the program or wait: the values for which it does, and its job.
    pub job: Option<(Test, Start)>,
}

pub type Test = fn(&Value) -> bool;
pub type Start = fn(&'static Native, Rc<Unit>, Vec<Value>) -> Job;

pub static NATIVES: LazyLock<Vec<Native>> = LazyLock::new(|| {
    use portable::{arrays, conversions, math, records, strings, summaries};
    let portable =
        [conversions::ALL, strings::ALL, arrays::ALL, summaries::ALL, records::ALL, math::ALL];
    let others = [json::ALL, outside::ALL, crate::bridge::extensions::ALL];
    [&portable[..], &others, &crate::extensions::KINDS.map(|it| it.natives)].concat().concat()
});

/// Lists natives as `"owner" needs { /// doc "name": "signature" => function, … }`. Before the arrow
/// of an async function stands when it needs a job: for `objects`, for `compounds`, or `always`.
macro_rules! natives {
    ($($owner:literal $needs:tt {
        $($(#[doc = $doc:literal])+ $name:literal: $signature:literal $($when:ident)? => $run:expr,)+
    })+) => {
        pub const ALL: &[$crate::library::Native] = &[$($($crate::library::Native {
            owner: $owner,
            name: $name,
            signature: $signature,
            doc: concat!($($doc),+),
            needs: natives!(@needs $needs),
            arity: langyard_core::Arity::of($signature),
            is_member: $crate::library::is_type($owner),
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
    (@job $when:ident => $run:expr) => { Some(($crate::library::$when, |native, unit, values| Box::pin(async move {
        Ok(unit.numbered(native.call_of(&unit, &values).apply($run).await?))
    }))) };
}
pub(crate) use natives;

fn objects(value: &Value) -> bool {
    matches!(value.data(), Some(crate::value::Data::Instance(..)))
}

fn compounds(value: &Value) -> bool {
    value.is_compound()
}

fn always(_: &Value) -> bool {
    true
}

pub const fn is_type(owner: &str) -> bool {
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
    let natives = NATIVES.iter().filter(|it| it.owner != crate::bridge::extensions::OWNER);
    for native @ Native { owner, name, signature, doc, .. } in natives {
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
    pub fn call_of<'a>(&'a self, unit: &'a Unit, values: &'a [Value]) -> Call<'a> {
        Call { unit, native: self, arguments: &values[usize::from(!self.is_member)..] }
    }

    #[inline(always)]
    fn prepare<'a>(&'a self, unit: &'a Unit, values: &'a [Value]) -> Outcome<Call<'a>> {
        let count = values.len() - 1;
        if self.arity.admits(count) {
            Ok(self.call_of(unit, values))
        } else {
            Err(self.refuse(unit, count))
        }
    }

    #[cold]
    fn refuse(&self, unit: &Unit, count: usize) -> Unwind {
        _ = Call { unit, native: self, arguments: &[] }.refuse::<()>(&self.arity.refusal(count));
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

    /// For one that `call_plain` has turned down.
    pub fn start(&'static self, unit: Rc<Unit>, values: Vec<Value>) -> Job {
        self.job.expect("it needs a job").1(self, unit, values)
    }
}
