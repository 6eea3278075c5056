//! A stated type as plain data, for a host that checks its own values against it.

use super::table::{Type, TypeId, Types};

#[derive(Clone, Debug)]
pub enum Form {
    /// Such as `Int`, `Any` or `Date`.
    Named(&'static str),
    /// One value, as it is written.
    Literal(String),
    Array(Box<Self>),
    Tuple(Vec<Self>),
    /// With any keys.
    Record(Box<Self>),
    Shape(Vec<(String, Self)>),
    Union(Vec<Self>),
}

/// That of a value, or of the result of a function.
pub fn form(text: &str, extensions: Vec<&'static str>) -> Option<Form> {
    let mut types = Types::new(extensions);
    let stated = types.read(text)?;
    Some(types.form(if let Type::Function(it) = types.get(stated) { it.result } else { stated }))
}

impl Types {
    fn form(&self, id: TypeId) -> Form {
        let all = |parts: &[TypeId]| parts.iter().map(|&it| self.form(it)).collect();
        match self.get(id) {
            Type::Basic(name) => Form::Named(name),
            Type::Literal(_, text) => Form::Literal(text.to_string()),
            Type::Array(each) => Form::Array(self.form(each).into()),
            Type::Record(each) => Form::Record(self.form(each).into()),
            Type::Tuple(parts) => Form::Tuple(all(&parts)),
            Type::Union(parts) => Form::Union(all(&parts)),
            Type::Shape(entries, _) => {
                Form::Shape(entries.iter().map(|it| (it.0.to_string(), self.form(it.1))).collect())
            }
            _ => Form::Named("Any"),
        }
    }
}
