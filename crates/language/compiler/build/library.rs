//! What the support library declares, and where its objects and globals lie.

use std::collections::BTreeMap;

use langyard_syntax::Node;

use crate::code::Word;
use crate::syntax::{self, Expr, Function, Name, integer, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Bool,
    I32,
    I64,
    F64,
    Value,
    /// The address of an object of this structure.
    Object(Name),
}

pub struct Structure {
    /// It is in the first byte of each object, and is never 0.
    pub number: u32,
    pub size: u32,
    pub fields: Vec<(Name, Type, u32)>,
    /// Of the values that are such objects.
    pub tag: Name,
    /// What lies at `items`: `values`, `words` or nothing.
    pub holds: Name,
}

/// What a function may do, by itself or through those that it calls.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects {
    pub fails: bool,
    /// It may reach a safe point, so it has a frame of roots.
    pub collects: bool,
}

#[derive(Default)]
pub struct Library {
    pub constants: BTreeMap<Name, i64>,
    pub externs: Vec<Name>,
    /// Numbers are globals of the module, and objects lie in `ROOTS`.
    pub globals: Vec<(Name, Type)>,
    pub roots: Vec<(Name, Type)>,
    pub areas: Vec<(Name, i64)>,
    pub structures: BTreeMap<Name, Structure>,
    pub functions: Vec<Function>,
    pub effects: Vec<Effects>,
}

impl Type {
    pub fn named(name: Name) -> Self {
        match name {
            "" => Self::Void,
            "bool" => Self::Bool,
            "i32" => Self::I32,
            "i64" => Self::I64,
            "f64" => Self::F64,
            "Value" => Self::Value,
            _ => Self::Object(name),
        }
    }

    pub fn words(self) -> &'static [Word] {
        match self {
            Self::Void => &[],
            Self::Bool | Self::I32 | Self::Object(_) => &[Word::I32],
            Self::I64 => &[Word::I64],
            Self::F64 => &[Word::F64],
            Self::Value => &[Word::I32, Word::I64],
        }
    }

    pub fn is_traced(self) -> bool {
        matches!(self, Self::Value | Self::Object(_))
    }
}

impl Library {
    pub fn add(&mut self, node: Node<'_>) {
        let name = text(node, "name");
        match node.kind() {
            "constant" => _ = self.constants.insert(name, integer(text(node, "value"))),
            "extern" => self.externs.push(name),
            "area" => self.areas.push((name, integer(text(node, "size")))),
            "global" => {
                let stated = Type::named(text(node, "type"));
                if stated.is_traced() { &mut self.roots } else { &mut self.globals }
                    .push((name, stated));
            }
            "structure" => {
                let (mut size, mut fields) = (4_u32, Vec::new());
                for (name, stated) in
                    syntax::parameters(node).into_iter().map(|(name, it)| (name, Type::named(it)))
                {
                    let bytes = if stated.words() == [Word::I32] {
                        4
                    } else {
                        8 * stated.words().len() as u32
                    };
                    size = size.next_multiple_of(bytes.min(8)) + bytes;
                    fields.push((name, stated, size - bytes));
                }
                let tag = Some(text(node, "tag")).filter(|it| !it.is_empty()).unwrap_or("HIDDEN");
                let number = self.structures.len() as u32 + 1;
                self.structures.insert(
                    name,
                    Structure {
                        number,
                        size: size.next_multiple_of(8),
                        fields,
                        tag,
                        holds: text(node, "holds"),
                    },
                );
            }
            _ => self.add_function(syntax::function(node)),
        }
    }

    pub fn add_function(&mut self, function: Function) {
        assert!(self.function(function.name).is_none(), "there are two of `{}`", function.name);
        self.functions.push(function);
    }

    /// Gives the areas their addresses, above the shadow stack, and finds all effects.
    pub fn finish(&mut self) {
        let mut address = self.constants["STACK_BYTES"];
        self.constants.insert("ROOT_COUNT", self.roots.len() as i64);
        for (name, size) in self.areas.iter().copied().chain([("DATA", 0)]) {
            self.constants.insert(name, address);
            address += (size + 15) / 16 * 16;
        }
        self.effects = vec![Effects::default(); self.functions.len()];
        loop {
            let next: Vec<Effects> = self.functions.iter().map(|it| self.effects_of(it)).collect();
            if std::mem::replace(&mut self.effects, next) == self.effects {
                return;
            }
        }
    }

    fn effects_of(&self, function: &Function) -> Effects {
        let mut found =
            Effects { fails: false, collects: matches!(function.role, "native" | "entry") };
        syntax::visit_all(&function.body, &mut |expr| {
            let &Expr::Call(name, ..) = expr else { return };
            let called = self.function(name).map_or(Effects::default(), |it| self.effects[it]);
            found.fails |= called.fails || matches!(name, "invoke" | "leave_failing");
            found.collects |= called.collects || matches!(name, "invoke" | "context");
        });
        found
    }

    pub fn function(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|it| it.name == name)
    }

    /// For each structure by its number: which of its words hold objects, and which begin values.
    /// The lowest bit of the first says that it holds values, and that of the second, words.
    pub fn layouts(&self) -> Vec<u32> {
        let mut all = vec![0; 2 * (self.structures.len() + 1)];
        for Structure { number, fields, holds, .. } in self.structures.values() {
            let masks = &mut all[2 * *number as usize..];
            (masks[0], masks[1]) = (u32::from(*holds == "values"), u32::from(*holds == "words"));
            for &(_, stated, offset) in fields.iter().filter(|it| it.1.is_traced()) {
                masks[usize::from(stated == Type::Value)] |= 1 << (offset / 4);
            }
        }
        all
    }
}
