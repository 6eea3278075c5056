//! The names of the built-in types, and types written as text, as a host gives them.
//!
//! The notation has names, `T[]`, `A | B`, `(A, B)`, `{key: A}`, `Record<String, V>` and
//! `(A, name: B?, C...) -> R`. The name `T` stands for whatever type a call gives it.

use std::rc::Rc;

use super::table::{ANY, BOOL, FLOAT, INT, NULL, STRING, Signature, Type, TypeId, Types, VOID};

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
pub fn check_notation(text: &str) -> bool {
    Types::new().read(text).is_some()
}

impl Types {
    pub fn builtin(&mut self, name: &str, arguments: &[TypeId]) -> Option<TypeId> {
        Some(match name {
            "Array" => self.add(Type::Array(arguments.first().copied().unwrap_or(ANY))),
            "Record" => self.add(Type::Record(arguments.get(1).copied().unwrap_or(ANY))),
            "Promise" => self.promise(arguments.first().copied().unwrap_or(ANY)),
            "Tuple" if arguments.is_empty() => self.add(Type::AnyTuple),
            "Tuple" => self.add(Type::Tuple(arguments.into())),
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
            let entries = self.list("}", |this| {
                Some((this.word().into(), this.eat(":").then(|| this.union())??))
            })?;
            return Some(self.types.shape(entries));
        }
        if !self.eat("(") {
            let name = self.word();
            let arguments = if self.eat("<") { self.list(">", Self::union)? } else { Vec::new() };
            return if name == "T" { Some(generic) } else { self.types.builtin(name, &arguments) };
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
        let generics = Vec::from_iter((self.nesting == 1).then_some(generic));
        let signature =
            Signature { generics, parameters, required, is_variadic, result: self.union()? };
        Some(self.types.add(Type::Function(Rc::new(signature))))
    }
}
