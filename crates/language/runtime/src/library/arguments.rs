//! A call of a built-in: its arguments, and its errors.

use langyard_core::Tag;

use super::{MODULES, Native};
use crate::failure::Outcome;
use crate::machine::Unit;
use crate::value::{Data, Value};

/// For a member, the first argument is the object.
pub struct Call<'a> {
    pub unit: &'a Unit,
    pub native: &'a Native,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    pub async fn apply(&self, run: impl AsyncFnOnce(&Self) -> Outcome) -> Outcome {
        run(self).await
    }

    pub fn name(&self) -> &'static str {
        self.native.name
    }

    #[inline]
    pub fn given(&self) -> i32 {
        self.arguments.len() as i32
    }

    #[inline]
    pub fn argument(&self, index: i32) -> Option<&'a Value> {
        self.arguments.get(index as usize)
    }

    #[inline]
    pub fn get(&self, index: i32) -> Value {
        self.argument(index).cloned().unwrap_or(Value::Null)
    }

    #[inline]
    pub fn tag_of(&self, index: i32) -> Tag {
        self.argument(index).map_or(Tag::Null, Value::tag)
    }

    #[inline]
    pub fn has(&self, index: i32) -> bool {
        self.argument(index).is_some_and(|it| !matches!(it, Value::Null))
    }

    #[inline]
    pub fn float(&self, index: i32) -> Outcome<f64> {
        let number = self.argument(index).and_then(Value::as_float);
        number.map_or_else(|| self.wrong(index, "a number"), Ok)
    }

    #[inline]
    pub fn int(&self, index: i32) -> Outcome<i64> {
        let whole = self.argument(index).and_then(|it| self.unit.whole(it));
        whole.map_or_else(|| self.wrong(index, "an Int"), Ok)
    }

    #[inline]
    pub fn text(&self, index: i32) -> Outcome<&'a str> {
        let text = self.argument(index).and_then(Value::as_str);
        text.map_or_else(|| self.wrong(index, "a String"), Ok)
    }

    /// An array or a tuple.
    pub fn items(&self, index: i32) -> Outcome {
        let given = self.get(index);
        let is_list = matches!(given.data(), Some(Data::Array(_) | Data::Tuple(_)));
        if is_list { Ok(given) } else { self.wrong(index, "an Array") }
    }

    #[cold]
    pub fn wrong<T>(&self, index: i32, wanted: &str) -> Outcome<T> {
        let (number, found) = (index + i32::from(!self.native.is_member), self.get(index));
        let advice = found
            .extension()
            .filter(|_| wanted == "a number")
            .and_then(|it| it.advice(&0.0.into()));
        let advice = if advice.is_some() { "; convert it with `float(x)`" } else { "" };
        self.refuse(&format!(
            "argument {number} must be {wanted}, not {}{advice}",
            found.type_name()
        ))
    }

    /// An error that begins with the name of the built-in.
    #[cold]
    pub fn refuse<T>(&self, why: &str) -> Outcome<T> {
        let Native { owner, name, .. } = self.native;
        match MODULES.contains(owner) && !self.unit.module.flavor.is_unqualified {
            true => self.fail(&format!("{owner}.{name}: {why}")),
            false => self.fail(&format!("{name}: {why}")),
        }
    }

    #[cold]
    pub fn fail<T>(&self, message: &str) -> Outcome<T> {
        self.unit.fail(message)
    }
}
