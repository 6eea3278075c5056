//! Values to and from the host's own types, through serde.

mod decode;
mod dynamic;
mod encode;
mod typed;

use std::any::TypeId;

use langyard_core::Arity;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::failure::Outcome;
use crate::host::Host;
use crate::machine::Unit;
use crate::value::Value;
pub use decode::decode;
pub use dynamic::{Dynamic, Variadic};

/// Values are converted to this depth, which also ends a cycle.
pub const MAX_DEPTH: usize = 128;

/// The slots that take the arguments of a call.
pub struct Slots<'a>(pub(crate) &'a Unit, pub(crate) &'a mut [Value]);

/// The arguments that a function of the host is called with.
pub struct Given<'a>(pub(crate) &'a [Value], pub(crate) &'a Unit);

/// The values for a run or a call: a tuple, an array or a slice of what serde can serialize.
///
/// It is sealed: only langyard implements it.
pub trait Arguments {
    #[doc(hidden)]
    fn argument_count(&self) -> usize;
    #[doc(hidden)]
    fn store(&self, slots: Slots<'_>) -> Outcome<()>;

    /// Stores them as values of the parameters' types.
    #[doc(hidden)]
    #[inline]
    fn store_parameters(&self, Slots(unit, slots): Slots<'_>) -> Outcome<()> {
        self.store(Slots(unit, slots))?;
        for (conversion, slot) in unit.module.host.conversions.iter().zip(slots) {
            if let Some(conversion) = conversion {
                *slot = unit.as_declared(std::mem::take(slot), conversion)?;
            }
        }
        Ok(())
    }
}

/// A closure that programs can call. It has up to eight parameters, of types that serde can
/// deserialize. `Parameters` is the tuple of those types, and is always inferred.
///
/// It is sealed: only langyard implements it.
pub trait Callback<Parameters>: Send + Sync + 'static {
    /// What the closure returns.
    type Output;
    #[doc(hidden)]
    fn parameter_types(host: &Host) -> Vec<String>;
    #[doc(hidden)]
    fn call(&self, given: Given<'_>) -> Result<Self::Output, String>;
}

impl<T: Serialize> Arguments for &[T] {
    #[inline]
    fn argument_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn store(&self, Slots(unit, slots): Slots<'_>) -> Outcome<()> {
        self.iter()
            .zip(slots)
            .try_for_each(|(argument, slot)| unit.convert(argument).map(|value| slot.set(value)))
    }
}

impl<T: Serialize, const COUNT: usize> Arguments for [T; COUNT] {
    #[inline]
    fn argument_count(&self) -> usize {
        COUNT
    }

    #[inline]
    fn store(&self, slots: Slots<'_>) -> Outcome<()> {
        self.as_slice().store(slots)
    }
}

macro_rules! for_tuples {
    ($(($($type:ident $index:tt),*))+) => {$(
        impl<$($type: Serialize),*> Arguments for ($($type,)*) {
            #[inline]
            fn argument_count(&self) -> usize {
                <[usize]>::len(&[$($index),*])
            }

            #[inline]
            fn store(&self, _slots: Slots<'_>) -> Outcome<()> {
                $(_slots.1[$index].set(_slots.0.convert(&self.$index)?);)*
                Ok(())
            }
        }

        impl<Function, Output, $($type: DeserializeOwned + 'static),*> Callback<($($type,)*)> for Function
        where
            Function: Fn($($type),*) -> Output + Send + Sync + 'static,
        {
            type Output = Output;

            fn parameter_types(_host: &Host) -> Vec<String> {
                vec![$(parameter_type::<$type>(_host)),*]
            }

            #[inline]
            fn call(&self, given: Given<'_>) -> Result<Output, String> {
                let most = <[usize]>::len(&[$($index),*]);
                if given.0.len() > most {
                    return Err(Arity { least: 0, most }.refusal(given.0.len()));
                }
                Ok(self($(given.get($index)?),*))
            }
        }
    )+};
}

for_tuples! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5) (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl Given<'_> {
    #[inline]
    fn get<T: DeserializeOwned>(&self, index: usize) -> Result<T, String> {
        match self.0.get(index) {
            Some(argument) => decode(argument.clone(), Some(self.1))
                .map_err(|why| format!("argument {} does not fit: {why}", index + 1)),
            None => {
                decode(Value::Null, None).map_err(|_| format!("argument {} is missing", index + 1))
            }
        }
    }
}

/// A parameter that takes `null` may be left out.
fn parameter_type<T: DeserializeOwned + 'static>(host: &Host) -> String {
    host.type_of::<T>() + if decode::<T>(Value::Null, None).is_ok() { "?" } else { "" }
}

/// The type that programs see, for the plain types of Rust and their `Vec`s and `Option`s.
pub fn type_of(wanted: TypeId, own: impl Iterator<Item = (&'static str, [TypeId; 3])>) -> String {
    macro_rules! table {
        ($($name:literal: $($type:ty),+;)+) => {
            [$($(($name, [TypeId::of::<$type>(), TypeId::of::<Vec<$type>>(), TypeId::of::<Option<$type>>()]),)+)+]
        };
    }
    let table = table! {
        "Int": i8, i16, i32, i64, isize, u8, u16, u32, u64, usize;
        "Float": f32, f64;
        "Bool": bool;
        "String": String, &'static str, char;
        "Void": ();
    };
    let named = |(name, ids): (&str, [TypeId; 3])| {
        Some(name.to_owned() + ["", "[]", " | Null"][ids.iter().position(|&id| id == wanted)?])
    };
    table.into_iter().chain(own).find_map(named).unwrap_or_else(|| "Any".to_owned())
}
