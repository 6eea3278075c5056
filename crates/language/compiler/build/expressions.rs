//! Compiles the expressions of the support library.

use crate::code::Plain::{self, *};
use crate::code::{Op, VALUE_BYTES, Word};
use crate::library::{Structure, Type};
use crate::statements::{Body, Pure};
use crate::syntax::{Expr, Name};

/// For `i32`, `i64` and `f64`.
const OPERATORS: [(&str, [Plain; 3]); 17] = [
    ("+", [I32Add, I64Add, F64Add]),
    ("-", [I32Sub, I64Sub, F64Sub]),
    ("*", [I32Mul, I64Mul, F64Mul]),
    ("/", [I32DivS, I64DivS, F64Div]),
    ("%", [I32RemS, I64RemS, Unreachable]),
    ("&", [I32And, I64And, Unreachable]),
    ("|", [I32Or, I64Or, Unreachable]),
    ("^", [I32Xor, I64Xor, Unreachable]),
    ("<<", [I32Shl, I64Shl, Unreachable]),
    (">>", [I32ShrS, I64ShrS, Unreachable]),
    (">>>", [I32ShrU, I64ShrU, Unreachable]),
    ("==", [I32Eq, I64Eq, F64Eq]),
    ("!=", [I32Ne, I64Ne, F64Ne]),
    ("<", [I32LtS, I64LtS, F64Lt]),
    ("<=", [I32LeS, I64LeS, F64Le]),
    (">", [I32GtS, I64GtS, F64Gt]),
    (">=", [I32GeS, I64GeS, F64Ge]),
];

pub fn word(stated: Type, ops: impl Into<Vec<Op>>) -> Pure {
    Pure(stated, vec![ops.into()])
}

impl<'a> Body<'a> {
    pub fn expr(&mut self, expr: &Expr, wanted: Option<Type>) -> Pure {
        let found = match expr {
            &Expr::Integer(value) => integer(value),
            Expr::Float(value) => word(Type::F64, [Op::F64(value.to_bits())]),
            Expr::Text(text) => word(Type::Object("String"), [Op::Text(text)]),
            Expr::Name(name) => self.name(name),
            Expr::Field(object, name @ ("tag" | "int" | "float")) => {
                let Pure(_, words) = self.expr(object, Some(Type::Value));
                match *name {
                    "tag" => word(Type::I32, &*words[0]),
                    "int" => word(Type::I64, &*words[1]),
                    _ => word(Type::F64, [&words[1][..], &[F64ReinterpretI64.into()]].concat()),
                }
            }
            Expr::Field(..) | Expr::Index(_) => {
                let (stated, address, offset) = self.place(expr, &[]);
                Pure::load(stated, &address, offset)
            }
            Expr::Call(name, arguments, is_checked) => self.call(name, arguments, *is_checked),
            Expr::Not(value) => word(Type::Bool, [self.test(value), vec![I32Eqz.into()]].concat()),
            Expr::Cast(value, stated) => {
                let value = self.expr(value, None);
                self.convert(value, Type::named(stated), true)
            }
            Expr::Binary(op @ ("&&" | "||"), parts) => {
                let ([left, right], decided) =
                    ((**parts).clone(), Expr::Integer((*op == "||").into()));
                let parts = if *op == "||" {
                    [left, decided, Expr::Not(Box::new(Expr::Not(Box::new(right))))]
                } else {
                    [left, Expr::Not(Box::new(Expr::Not(Box::new(right)))), decided]
                };
                self.choice(&parts, Some(Type::Bool))
            }
            Expr::Binary(op, parts) => self.binary(op, parts),
            Expr::Choice(parts) => self.choice(parts, wanted),
        };
        match wanted {
            Some(wanted) => self.convert(found, wanted, false),
            None => found,
        }
    }

    pub fn test(&mut self, expr: &Expr) -> Vec<Op> {
        self.expr(expr, Some(Type::I32)).1.concat()
    }

    /// An operand, which must keep its value while `later` ones are worked out.
    pub fn operand(&mut self, expr: &Expr, wanted: Option<Type>, later: &[Expr]) -> Pure {
        let (value, mut has_call) = (self.expr(expr, wanted), false);
        later.iter().for_each(|it| it.visit(&mut |it| has_call |= matches!(it, Expr::Call(..))));
        let is_steady = match expr {
            Expr::Name(name) => {
                self.variables.iter().any(|it| it.name == *name)
                    || self.library.constants.contains_key(name)
            }
            other => matches!(other, Expr::Integer(_) | Expr::Float(_) | Expr::Text(_)),
        };
        if has_call && !is_steady { self.hold(value) } else { value }
    }

    fn name(&mut self, name: Name) -> Pure {
        let library = self.library;
        let tagged = |tag| {
            Pure(Type::Value, vec![vec![Op::I32(library.constants[tag] as i32)], vec![Op::I64(0)]])
        };
        match name {
            _ if let Some(variable) = self.variables.iter().rfind(|it| it.name == name) => {
                Pure::of(variable.stated, &variable.locals)
            }
            _ if let Some(&value) = library.constants.get(name) => integer(value),
            _ if let Some(index) = library.globals.iter().position(|it| it.0 == name) => {
                word(library.globals[index].1, [Op::GetGlobal(index as u32)])
            }
            _ if library.externs.contains(&name) => word(Type::I32, [Op::Extern(name)]),
            "true" | "false" => word(Type::Bool, [Op::I32((name == "true").into())]),
            "nothing" => Pure(Type::Void, Vec::new()),
            "unset" => tagged("UNSET"),
            "void" => tagged("VOID"),
            "null" => tagged("NULL"),
            _ => {
                let (stated, address, offset) = self.place(&Expr::Name(name), &[]);
                Pure::load(stated, &address, offset)
            }
        }
    }

    pub fn structure(&self, name: Name) -> &'a Structure {
        self.library
            .structures
            .get(name)
            .unwrap_or_else(|| self.fault(format!("there is no structure `{name}`")))
    }

    /// The type, the address and the offset of what lies in memory.
    pub fn place(&mut self, expr: &Expr, later: &[Expr]) -> (Type, Vec<Op>, u32) {
        let field = |this: &Self, owner: Type, name: Name| {
            let Type::Object(owner) = owner else {
                this.fault(format!("{owner:?} has no `{name}`"))
            };
            let found = this.structure(owner).fields.iter().find(|it| it.0 == name);
            *found.unwrap_or_else(|| this.fault(format!("{owner} has no `{name}`")))
        };
        match expr {
            Expr::Name(name)
                if let Some(index) = self.library.roots.iter().position(|it| it.0 == *name) =>
            {
                (
                    self.library.roots[index].1,
                    vec![Op::I32(0)],
                    self.library.constants["ROOTS"] as u32 + VALUE_BYTES * index as u32,
                )
            }
            Expr::Field(object, name) => {
                let Pure(owner, address) = self.operand(object, None, later);
                let (_, stated, offset) = field(self, owner, name);
                (stated, address.concat(), offset)
            }
            Expr::Index(parts) => {
                let Pure(owner, address) =
                    self.operand(&parts[0], None, &[&parts[1..], later].concat());
                let index = self.operand(&parts[1], Some(Type::I32), later).1.concat();
                let items = Pure::load(Type::I32, &address.concat(), field(self, owner, "items").2)
                    .1
                    .concat();
                (
                    Type::Value,
                    [
                        items,
                        index,
                        vec![Op::I32(VALUE_BYTES.ilog2() as i32), I32Shl.into(), I32Add.into()],
                    ]
                    .concat(),
                    0,
                )
            }
            _ => self.fault(format!("{expr:?} is not known, or is no place")),
        }
    }

    fn binary(&mut self, op: Name, [left, right]: &[Expr; 2]) -> Pure {
        let (left, right) =
            (self.operand(left, None, std::slice::from_ref(right)), self.expr(right, None));
        let order = [Type::I32, Type::I64, Type::F64];
        let rank = [left.0, right.0]
            .map(|it| order.iter().position(|&known| known == it).unwrap_or(0))
            .into_iter()
            .max()
            .unwrap_or(0);
        let [left, right] = [left, right].map(|it| self.convert(it, order[rank], false).1.concat());
        let index = OPERATORS.iter().position(|it| it.0 == op).expect("the grammar has no other");
        let stated = if op.contains(['=', '<', '>']) && !op.contains("<<") && !op.contains(">>") {
            Type::Bool
        } else {
            order[rank]
        };
        word(stated, [left, right, vec![OPERATORS[index].1[rank].into()]].concat())
    }

    fn choice(&mut self, [test, then, otherwise]: &[Expr; 3], wanted: Option<Type>) -> Pure {
        let test = self.test(test);
        self.ops.extend(test.into_iter().chain([Op::If]));
        let Pure(stated, words) = self.expr(then, wanted);
        let result = self.temporary(stated);
        self.set(&result, words.concat());
        self.ops.push(Op::Else);
        let Pure(_, words) = self.expr(otherwise, Some(stated));
        self.set(&result, words.concat());
        self.ops.push(Op::End);
        Pure::of(stated, &result)
    }

    /// Only what loses nothing happens unless it `is_asked` for.
    pub fn convert(&mut self, Pure(found, words): Pure, wanted: Type, is_asked: bool) -> Pure {
        let tagged = |tag: &str, steps: &[Plain]| {
            let payload =
                words[0].iter().copied().chain(steps.iter().map(|&it| it.into())).collect();
            Pure(Type::Value, vec![vec![Op::I32(self.library.constants[tag] as i32)], payload])
        };
        let literal = if let [Op::I32(value)] = words.concat()[..] { Some(value) } else { None };
        let steps: &[Plain] = match (found, wanted) {
            _ if found == wanted => return Pure(found, words),
            // It is a call that always fails.
            (Type::Void, _) => {
                return Pure(wanted, wanted.words().iter().map(|it| vec![it.zero()]).collect());
            }
            (Type::Value, Type::Object(_)) => &[I32WrapI64],
            (Type::I32, Type::I64) if let Some(value) = literal => {
                return word(wanted, [Op::I64(value.into())]);
            }
            (Type::I32, Type::Value) => return tagged("INT", &[I64ExtendI32S]),
            (Type::I64, Type::Value) => return tagged("INT", &[]),
            (Type::F64, Type::Value) => return tagged("FLOAT", &[I64ReinterpretF64]),
            (Type::Bool, Type::Value) => return tagged("BOOL", &[I64ExtendI32U]),
            (Type::Object(name), Type::Value) => {
                return tagged(self.structure(name).tag, &[I64ExtendI32U]);
            }
            (Type::Bool | Type::Object(_), Type::I32) => &[],
            (Type::I32, Type::Object(_) | Type::Bool) if literal.is_some() => &[],
            (Type::I32 | Type::Bool, Type::I64) => &[I64ExtendI32S],
            (Type::I32, Type::F64) => &[I64ExtendI32S, F64ConvertI64S],
            (Type::I64, Type::F64) if is_asked => &[F64ConvertI64S],
            (Type::F64, Type::I64) if is_asked => &[I64TruncSatF64S],
            (Type::I64 | Type::Value, _) if is_asked && wanted.words() == [Word::I32] => {
                &[I32WrapI64]
            }
            _ if is_asked && found.words() == wanted.words() => &[],
            _ => self.fault(format!("{found:?} is no {wanted:?}, in {words:?}")),
        };
        word(
            wanted,
            words[words.len() - 1]
                .iter()
                .copied()
                .chain(steps.iter().map(|&it| it.into()))
                .collect::<Vec<_>>(),
        )
    }
}

fn integer(value: i64) -> Pure {
    i32::try_from(value)
        .map_or(word(Type::I64, [Op::I64(value)]), |it| word(Type::I32, [Op::I32(it)]))
}
