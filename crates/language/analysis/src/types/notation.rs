//! The names of the built-in types, and types written as text, as a host gives them.
//!
//! The notation has names, `T[]`, `A | B`, `(A, B)`, `{key: A}`, `{"a key": A, ...}`, `Record<String, V>`,
//! `"text"`, `5` and `(A, name: B?, C...) -> D`. The names `T` and `R` stand for whatever types a call
//! gives them.

use std::rc::Rc;

use langyard_core::Conversion;

use super::table::{
    ANY, BOOL, Closed, FLOAT, INT, NULL, NUMBER, RESULT, STRING, Signature, Type, TypeId, Types,
    VOID,
};

const MAX_NESTING: usize = 32;

const NAMES: [(TypeId, &[&str]); 7] = [
    (INT, &["Int", "int", "Integer", "i8", "i16", "i32", "i64"]),
    (FLOAT, &["Float", "float", "f32", "f64"]),
    (STRING, &["String", "string", "str", "Char", "char", "Character", "Error"]),
    (BOOL, &["Bool", "bool", "Boolean"]),
    (NULL, &["Null", "null"]),
    (VOID, &["Void", "void"]),
    (ANY, &["Any", "any", "unknown", "Array", "Tuple", "Record", "Promise"]),
];

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().flat_map(|(_, names)| names.iter().copied())
}

/// One spelling for all the names of a built-in type. Any other name stays as it is.
pub fn usual_name(name: &str) -> &str {
    let is_plain = !matches!(name, "Array" | "Tuple" | "Record" | "Promise");
    NAMES
        .iter()
        .find(|(_, names)| is_plain && names.contains(&name))
        .map_or(name, |(_, names)| names[0])
}

/// Whether `text` is a type in the notation.
pub fn check_notation(text: &str, extensions: Vec<&'static str>) -> bool {
    Types::new(extensions).read(text).is_some()
}

/// Which parts of such a value, or of the result of such a function, are of an extension's type.
pub fn conversion(text: &str, extensions: &[&'static str]) -> Option<Conversion> {
    let mut types =
        extensions.iter().any(|it| text.contains(it)).then(|| Types::new(extensions.into()))?;
    let stated = types.read(text)?;
    types.conversion(if let Type::Function(it) = types.get(stated) { it.result } else { stated })
}

impl Types {
    fn conversion(&mut self, id: TypeId) -> Option<Conversion> {
        let id = self.without_null(id);
        let fields: Vec<(String, TypeId)> = match self.get(id) {
            Type::Array(each) | Type::Record(each) => {
                return Some(Conversion::Each(self.conversion(each)?.into()));
            }
            Type::Shape(entries, _) => {
                entries.iter().map(|(key, part)| (key.to_string(), *part)).collect()
            }
            Type::Tuple(items) => {
                items.iter().enumerate().map(|(index, &it)| (index.to_string(), it)).collect()
            }
            _ => {
                return self
                    .extension(id)
                    .filter(|it| self.extensions.contains(it))
                    .map(Conversion::To);
            }
        };
        let fields: Vec<_> = fields
            .into_iter()
            .filter_map(|(key, part)| Some((key, self.conversion(part)?)))
            .collect();
        (!fields.is_empty()).then_some(Conversion::Fields(fields))
    }

    pub fn builtin(&mut self, name: &str, arguments: &[TypeId]) -> Option<TypeId> {
        Some(match name {
            "Array" => self.add(Type::Array(arguments.first().copied().unwrap_or(ANY))),
            "Record" => self.add(Type::Record(arguments.get(1).copied().unwrap_or(ANY))),
            "Promise" => self.promise(arguments.first().copied().unwrap_or(ANY)),
            "Tuple" if arguments.is_empty() => self.add(Type::AnyTuple),
            "Tuple" => self.add(Type::Tuple(arguments.into())),
            _ if let Some(&own) = self.extensions.iter().find(|&&it| it == name) => {
                self.add(Type::Basic(own))
            }
            _ => NAMES.iter().find(|(_, names)| names.contains(&name))?.0,
        })
    }

    pub fn read(&mut self, text: &str) -> Option<TypeId> {
        let mut reader = Reader { types: self, rest: text, nesting: 0 };
        reader.union().filter(|_| reader.rest.trim().is_empty())
    }
}

struct Reader<'a> {
    types: &'a mut Types,
    rest: &'a str,
    nesting: usize,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(
            rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()),
        );
        word
    }

    /// A string or an integer, as JSON writes them.
    fn literal<T: serde::de::DeserializeOwned>(&mut self) -> Option<T> {
        let rest = self.rest.trim_start();
        let digits = rest.find(|it: char| !it.is_ascii_digit() && it != '-').unwrap_or(rest.len());
        let written = if rest.starts_with('"') { rest } else { &rest[..digits] };
        let mut values = serde_json::Deserializer::from_str(written).into_iter();
        let value = values.next()?.ok()?;
        self.rest = &rest[values.byte_offset()..];
        Some(value)
    }

    fn shape(&mut self) -> Option<TypeId> {
        let mut is_open = false;
        let entries = self.list("}", |this| {
            is_open = this.eat("...");
            if is_open {
                return Some(None);
            }
            let key = this.literal::<String>().map_or_else(|| this.word().into(), Rc::from);
            Some(Some((key, this.eat(":").then(|| this.union())??)))
        })?;
        Some(self.types.shape(entries.into_iter().flatten(), Closed(!is_open)))
    }

    fn list<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn union(&mut self) -> Option<TypeId> {
        self.nesting = Some(self.nesting + 1).filter(|&nesting| nesting < MAX_NESTING)?;
        let mut members = Vec::new();
        while members.is_empty() || self.eat("|") {
            let mut member = self.primary()?;
            while self.eat("[]") {
                member = self.types.add(Type::Array(member));
            }
            members.push(member);
        }
        self.nesting -= 1;
        Some(self.types.union(members))
    }

    fn primary(&mut self) -> Option<TypeId> {
        let generic = self.types.add(Type::Parameter(None));
        if self.eat("{") {
            return self.shape();
        }
        if let Some(text) = self.literal::<String>() {
            return Some(self.types.add(Type::Literal(STRING, format!("{text:?}").into())));
        }
        if let Some(whole) = self.literal::<i64>() {
            return Some(self.types.add(Type::Literal(INT, whole.to_string().into())));
        }
        if !self.eat("(") {
            let name = self.word();
            let arguments = if self.eat("<") { self.list(">", Self::union)? } else { Vec::new() };
            return match name {
                "T" => Some(generic),
                "R" => Some(RESULT),
                "Number" => Some(NUMBER),
                _ => self.types.builtin(name, &arguments),
            };
        }
        let (mut required, mut is_variadic) = (0, false);
        let parameters = self.list(")", |this| {
            let unnamed = this.rest;
            if this.word().is_empty() || !this.eat(":") {
                this.rest = unnamed;
            }
            let parameter = this.union()?;
            is_variadic = this.eat("...");
            required += usize::from(!is_variadic && !this.eat("?"));
            Some(parameter)
        })?;
        if !self.eat("->") {
            return Some(if let [only] = parameters[..] {
                only
            } else {
                self.types.add(Type::Tuple(parameters.into()))
            });
        }
        let generics =
            Vec::from_iter((self.nesting == 1).then_some([generic, RESULT]).into_iter().flatten());
        let signature =
            Signature { generics, parameters, required, is_variadic, result: self.union()? };
        Some(self.types.add(Type::Function(Rc::new(signature))))
    }
}
