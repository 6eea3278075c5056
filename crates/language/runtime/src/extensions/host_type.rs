//! A host's own types. A value is the data that serde makes of it, under the name of its type.

use std::any::TypeId;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use super::{Boxed, Extension, Fallible, boxed};
use crate::value::Value;

type Text = dyn Fn(&Json) -> Fallible<String> + Send + Sync;
type Order = dyn Fn(&Json, &Json) -> Fallible<Ordering> + Send + Sync;

pub struct HostKind {
    pub name: &'static str,
    /// Those of the Rust type, of a `Vec` of it and of an `Option`.
    pub ids: [TypeId; 3],
    /// It also refuses data that is not of the type.
    pub text: Box<Text>,
    pub order: Option<Box<Order>>,
}

struct HostValue {
    kind: Arc<HostKind>,
    data: Json,
    text: String,
    bytes: usize,
}

impl HostKind {
    pub fn value(self: &Arc<Self>, data: Json) -> Fallible<Boxed> {
        let text = (self.text)(&data).map_err(|why| format!("this is no {}: {why}", self.name))?;
        let bytes = size_of::<HostValue>() + text.len() + 4 * data.to_string().len();
        Ok(boxed(HostValue { kind: self.clone(), data, text, bytes }))
    }
}

impl HostValue {
    fn peer<'a>(&self, other: &'a Value) -> Option<&'a Self> {
        other.downcast().filter(|other: &&Self| other.kind.name == self.kind.name)
    }
}

impl Extension for HostValue {
    fn type_name(&self) -> &'static str {
        self.kind.name
    }

    fn order(&self, other: &Value) -> Option<Fallible<Ordering>> {
        Some(self.kind.order.as_ref()?(&self.data, &self.peer(other)?.data))
    }

    fn equals(&self, other: &Value) -> Fallible<bool> {
        let is_same = || Ok(self.peer(other).is_some_and(|it| it.data == self.data));
        self.order(other).map_or_else(is_same, |order| Ok(order.is_ok_and(Ordering::is_eq)))
    }

    fn to_json(&self) -> Option<String> {
        Some(self.data.to_string())
    }

    fn data(&self) -> Option<&Json> {
        Some(&self.data)
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl fmt::Display for HostValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}
