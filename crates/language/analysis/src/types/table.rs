//! The types, each stored once.

use std::fmt::Write;
use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use langyard_ast::{Kind, NodeId};
use smallvec::{SmallVec, smallvec};

/// A type that is deeper or wider than this is `Any`, which bounds every walk over one.
const MAX_DEPTH: u8 = 12;
const MAX_UNION_MEMBERS: usize = 256;
/// A message shows about this many bytes of a type.
const LONGEST_SHOWN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

pub const ANY: TypeId = TypeId(0);
pub const VOID: TypeId = TypeId(1);
pub const NULL: TypeId = TypeId(2);
pub const BOOL: TypeId = TypeId(3);
pub const INT: TypeId = TypeId(4);
pub const FLOAT: TypeId = TypeId(5);
pub const STRING: TypeId = TypeId(6);
pub const DECIMAL: TypeId = TypeId(7);
/// In the notation of hosts: a `Decimal` in a language that reads its input so, and else a `Float`.
pub const NUMBER: TypeId = TypeId(8);
/// There too: whatever the function that a call is given returns.
pub const RESULT: TypeId = TypeId(9);

/// A node of the file that is checked, whose number is 0, or of one that it imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    pub file: u32,
    pub node: NodeId,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Basic(&'static str),
    /// One value of a basic type, as it is written.
    Literal(TypeId, Rc<str>),
    Array(TypeId),
    Tuple(Rc<[TypeId]>),
    /// A tuple of any length.
    AnyTuple,
    Record(TypeId),
    /// A record that is known to have these keys, in order. If it is closed, it has no others but those
    /// that the program gives it.
    Shape(Rc<[(Rc<str>, TypeId)]>, Closed),
    Union(Rc<[TypeId]>),
    Function(Rc<Signature>),
    /// A `TypeParameter`, or with no node the `T` of a built-in function.
    Parameter(Option<Declared>),
    /// A value of a class, an interface, a structure or an enum, with the type's arguments.
    Instance(Declared, Rc<[TypeId]>),
    /// The class, the structure or the enum itself.
    Definition(Declared),
    Promise(TypeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Closed(pub bool);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The type parameters that a call binds.
    pub generics: Vec<TypeId>,
    pub parameters: Vec<TypeId>,
    pub required: usize,
    /// Whether the last parameter takes any number of arguments.
    pub is_variadic: bool,
    pub result: TypeId,
}

pub struct Types {
    all: IndexSet<Type, RandomState>,
    depths: Vec<u8>,
    widened: rustc_hash::FxHashMap<TypeId, TypeId>,
    /// The names of the types of extensions.
    pub extensions: Vec<&'static str>,
}

impl Type {
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Array(part) | Self::Record(part) | Self::Promise(part) => vec![*part],
            Self::Tuple(parts) | Self::Union(parts) | Self::Instance(_, parts) => parts.to_vec(),
            Self::Shape(entries, _) => entries.iter().map(|&(_, part)| part).collect(),
            Self::Function(signature) => {
                signature.parameters.iter().copied().chain([signature.result]).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Types {
    pub fn new(extensions: Vec<&'static str>) -> Self {
        let all: IndexSet<Type, RandomState> =
            ["Any", "Void", "Null", "Bool", "Int", "Float", "String", "Decimal", "Number", "R"]
                .into_iter()
                .map(Type::Basic)
                .collect();
        Self { depths: vec![0; all.len()], all, widened: Default::default(), extensions }
    }

    pub fn get(&self, id: TypeId) -> Type {
        self.all[id.0 as usize].clone()
    }

    pub fn add(&mut self, new: Type) -> TypeId {
        if let Some(known) = self.all.get_index_of(&new) {
            return TypeId(known as u32);
        }
        let depth =
            new.parts().iter().map(|part| self.depths[part.0 as usize] + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return ANY;
        }
        self.depths.push(depth);
        TypeId(self.all.insert_full(new).0 as u32)
    }

    pub fn shape(
        &mut self,
        entries: impl IntoIterator<Item = (Rc<str>, TypeId)>,
        closed: Closed,
    ) -> TypeId {
        let sorted: std::collections::BTreeMap<_, _> = entries.into_iter().collect();
        self.add(Type::Shape(sorted.into_iter().collect(), closed))
    }

    /// The types of which a value of this one has some.
    pub fn members(&self, id: TypeId) -> SmallVec<[TypeId; 4]> {
        match &self.all[id.0 as usize] {
            Type::Union(members) => SmallVec::from_slice(members),
            _ => smallvec![id],
        }
    }

    /// With no members, it is `Any`.
    pub fn union(&mut self, members: impl IntoIterator<Item = TypeId>) -> TypeId {
        let mut members: SmallVec<[TypeId; 4]> =
            members.into_iter().flat_map(|member| self.members(member)).collect();
        members.sort_unstable();
        members.dedup();
        if members.len() > MAX_UNION_MEMBERS {
            members = members.into_iter().map(|member| self.base(member)).collect();
            members.sort_unstable();
            members.dedup();
        }
        let all = members.clone();
        members.retain(|&mut member| {
            self.base(member) == member || all.binary_search(&self.base(member)).is_err()
        });
        match members[..] {
            [] | [ANY, ..] => ANY,
            [only] => only,
            _ if members.len() > MAX_UNION_MEMBERS => ANY,
            _ => self.add(Type::Union(members[..].into())),
        }
    }

    /// The same without `Null` and `Void`, unless nothing else is left.
    pub fn without_null(&mut self, id: TypeId) -> TypeId {
        let mut members = self.members(id);
        members.retain(|it| !matches!(*it, NULL | VOID));
        if members.is_empty() { id } else { self.union(members) }
    }

    /// The name, if it is the type of an extension.
    pub fn extension(&self, id: TypeId) -> Option<&'static str> {
        let Type::Basic(name) = self.all[id.0 as usize] else { return None };
        (id >= DECIMAL).then_some(name)
    }

    /// What awaiting such a value gives.
    pub fn awaited(&mut self, id: TypeId) -> TypeId {
        let outcome =
            |member| if let Type::Promise(outcome) = self.get(member) { outcome } else { member };
        let outcomes: Vec<TypeId> = self.members(id).into_iter().map(outcome).collect();
        self.union(outcomes)
    }

    /// A promise that gives another is one for the outcome of that.
    pub fn promise(&mut self, outcome: TypeId) -> TypeId {
        let outcome = self.awaited(outcome);
        self.add(Type::Promise(outcome))
    }

    /// The type of which a literal type is one value.
    pub fn base(&self, id: TypeId) -> TypeId {
        if let Type::Literal(base, _) = self.all[id.0 as usize] { base } else { id }
    }

    /// The type with `replace` applied to it, or else to each of its parts, and so on.
    pub fn rewrite(
        &mut self,
        id: TypeId,
        replace: &impl Fn(&Self, TypeId) -> Option<TypeId>,
    ) -> TypeId {
        self.rewrite_once(id, replace, &mut rustc_hash::FxHashMap::default())
    }

    fn rewrite_once(
        &mut self,
        id: TypeId,
        replace: &impl Fn(&Self, TypeId) -> Option<TypeId>,
        done: &mut rustc_hash::FxHashMap<TypeId, TypeId>,
    ) -> TypeId {
        if let Some(known) = replace(self, id).or_else(|| done.get(&id).copied()) {
            return known;
        }
        if self.depths[id.0 as usize] == 0 {
            return id;
        }
        let old = self.get(id);
        let mut parts: Vec<TypeId> =
            old.parts().into_iter().map(|part| self.rewrite_once(part, replace, done)).collect();
        let new = match old {
            Type::Array(_) => self.add(Type::Array(parts[0])),
            Type::Record(_) => self.add(Type::Record(parts[0])),
            Type::Promise(_) => self.promise(parts[0]),
            Type::Tuple(_) => self.add(Type::Tuple(parts.into())),
            Type::Instance(declaration, _) => self.add(Type::Instance(declaration, parts.into())),
            Type::Union(_) => self.union(parts),
            Type::Shape(entries, closed) => {
                self.shape(entries.iter().map(|(key, _)| key.clone()).zip(parts), closed)
            }
            Type::Function(signature) => {
                let result = parts.pop().unwrap_or(ANY);
                self.add(Type::Function(Rc::new(Signature {
                    parameters: parts,
                    result,
                    ..(*signature).clone()
                })))
            }
            _ => id,
        };
        done.insert(id, new);
        new
    }

    pub fn without_literals(&mut self, id: TypeId) -> TypeId {
        self.rewrite(id, &|types, part| Some(types.base(part)).filter(|&base| base != part))
    }

    /// The type of a variable that starts with such a value, and may get others.
    pub fn widen(&mut self, id: TypeId) -> TypeId {
        let mut done = std::mem::take(&mut self.widened);
        let replace = |types: &Self, part| match types.get(part) {
            _ if part == NULL => Some(ANY),
            Type::Literal(base, _) => Some(base),
            Type::Function(_) | Type::Instance(..) | Type::Shape(_, Closed(true)) => Some(part),
            _ => None,
        };
        let widened = self.rewrite_once(id, &replace, &mut done);
        self.widened = done;
        widened
    }

    pub fn substitute(&mut self, id: TypeId, bindings: &[(TypeId, TypeId)]) -> TypeId {
        match bindings.is_empty() {
            true => id,
            false => self.rewrite(id, &|_, part| {
                bindings.iter().find(|&&(parameter, _)| parameter == part).map(|it| it.1)
            }),
        }
    }

    pub fn show<'a>(&self, name: &dyn Fn(Declared) -> &'a str, id: TypeId) -> String {
        let mut text = String::new();
        self.write(name, id, &mut text);
        text
    }

    fn write<'a>(&self, name: &dyn Fn(Declared) -> &'a str, id: TypeId, out: &mut String) {
        let list = |out: &mut String,
                    [opener, separator, closer]: [&str; 3],
                    parts: &[TypeId],
                    keys: &[(Rc<str>, TypeId)]| {
            *out += opener;
            for (index, &part) in parts.iter().enumerate() {
                *out += if index > 0 { separator } else { "" };
                if out.len() > LONGEST_SHOWN {
                    *out += "…";
                    break;
                }
                keys.get(index)
                    .into_iter()
                    .for_each(|(key, _)| _ = write!(out, "{}: ", key.escape_debug()));
                self.write(name, part, out);
            }
            *out += closer;
        };

        let shown = self.get(id);
        match &shown {
            Type::Basic(name) => *out += name,
            Type::Literal(_, text) => out.extend(text.chars().take(LONGEST_SHOWN)),
            &Type::Array(element)
                if matches!(self.get(element), Type::Union(_) | Type::Function(_)) =>
            {
                list(out, ["(", "", ")[]"], &[element], &[])
            }
            &Type::Array(element) => list(out, ["", "", "[]"], &[element], &[]),
            Type::Tuple(items) => list(out, ["(", ", ", ")"], items, &[]),
            Type::AnyTuple => *out += "Tuple",
            &Type::Promise(outcome) => list(out, ["Promise<", "", ">"], &[outcome], &[]),
            &Type::Record(value) => list(out, ["Record<", ", ", ">"], &[STRING, value], &[]),
            Type::Shape(entries, _) => list(out, ["{", ", ", "}"], &shown.parts(), entries),
            Type::Union(members) => list(out, ["", " | ", ""], members, &[]),
            Type::Function(signature) => {
                list(out, ["(", ", ", ") -> "], &signature.parameters, &[]);
                self.write(name, signature.result, out);
            }
            Type::Parameter(declaration) => *out += declaration.map_or("T", name),
            Type::Instance(declaration, arguments) if arguments.is_empty() => {
                *out += name(*declaration)
            }
            Type::Instance(declaration, arguments) => {
                list(out, [&format!("{}<", name(*declaration)), ", ", ">"], arguments, &[])
            }
            Type::Definition(declaration) => {
                _ = write!(out, "{} {}", declaration.kind.name().to_lowercase(), name(*declaration))
            }
        }
    }
}
