//! Compiles the calls of the support library: of its own functions, and of intrinsics.

use crate::code::Plain::*;
use crate::code::{Callee, Op, Width};
use crate::expressions::word;
use crate::library::Type::{self, F64, I32, I64, Value, Void};
use crate::statements::{Body, Pure};
use crate::syntax::{Expr, Name, call};

/// The intrinsics that are one instruction.
const INSTRUCTIONS: [(&str, &[Type], Op, Type); 25] = [
    ("load8", &[I32], Op::Load(Width::U8, 0), I32),
    ("load16", &[I32], Op::Load(Width::U16, 0), I32),
    ("load32", &[I32], Op::Load(Width::I32, 0), I32),
    ("load64", &[I32], Op::Load(Width::I64, 0), I64),
    ("store8", &[I32, I32], Op::Store(Width::U8, 0), Void),
    ("store16", &[I32, I32], Op::Store(Width::U16, 0), Void),
    ("store32", &[I32, I32], Op::Store(Width::I32, 0), Void),
    ("store64", &[I32, I64], Op::Store(Width::I64, 0), Void),
    ("copy", &[I32, I32, I32], Op::Copy, Void),
    ("fill", &[I32, I32, I32], Op::Fill, Void),
    ("memory_size", &[], Op::MemorySize, I32),
    ("memory_grow", &[I32], Op::MemoryGrow, I32),
    ("call_outlet", &[I32, I32, I32, I32], Op::CallOutlet, I32),
    ("trap", &[], Op::Plain(Unreachable), Void),
    ("trailing_zeros", &[I32], Op::Plain(I32Ctz), I32),
    ("leading_zeros", &[I32], Op::Plain(I32Clz), I32),
    ("is_below", &[I32, I32], Op::Plain(I32LtU), Type::Bool),
    ("unsigned_quotient", &[I64, I64], Op::Plain(I64DivU), I64),
    ("unsigned_remainder", &[I64, I64], Op::Plain(I64RemU), I64),
    ("abs", &[F64], Op::Plain(F64Abs), F64),
    ("ceil", &[F64], Op::Plain(F64Ceil), F64),
    ("floor", &[F64], Op::Plain(F64Floor), F64),
    ("trunc", &[F64], Op::Plain(F64Trunc), F64),
    ("sqrt", &[F64], Op::Plain(F64Sqrt), F64),
    ("copysign", &[F64, F64], Op::Plain(F64Copysign), F64),
];

impl Body<'_> {
    fn arguments(&mut self, name: Name, wanted: &[Type], given: &[Expr]) -> Vec<Op> {
        if wanted.len() != given.len() {
            self.fault(format!("`{name}` takes {} arguments", wanted.len()));
        }
        let values: Vec<Pure> = (0..given.len())
            .map(|at| self.operand(&given[at], Some(wanted[at]), &given[at + 1..]))
            .collect();
        values.into_iter().flat_map(|it| it.1.concat()).collect()
    }

    fn effect(&mut self, result: Type, ops: Vec<Op>) -> Pure {
        let locals = self.temporary(result);
        self.set(&locals, ops);
        Pure::of(result, &locals)
    }

    pub fn call(&mut self, name: Name, given: &[Expr], is_checked: bool) -> Pure {
        let library = self.library;
        let (wanted, op, result, fails, collects) = match library.function(name) {
            Some(index) => {
                let (function, effects) = (&library.functions[index], library.effects[index]);
                let wanted: Vec<Type> =
                    function.parameters.iter().map(|it| Type::named(it.1)).collect();
                (
                    wanted,
                    Op::Call(Callee::Support(index as u32)),
                    Type::named(function.result),
                    effects.fails,
                    effects.collects,
                )
            }
            // The closure, the count of arguments, and the closure's code.
            None if name == "invoke" => (vec![I32; 3], Op::CallClosure, Value, true, true),
            None => return self.intrinsic(name, given),
        };
        // In Rust, every primitive is a method of the call.
        let drops_call = matches!(given, [Expr::Name("call"), ..])
            && wanted.first() != Some(&Type::Object("Native"));
        let arguments = self.arguments(name, &wanted, &given[usize::from(drops_call)..]);
        self.ops.extend(
            collects.then_some([Op::BeforeCall, Op::Get(self.context)]).into_iter().flatten(),
        );
        let value = self.effect(result, [arguments, vec![op]].concat());
        self.ops.extend(collects.then_some(Op::AfterCall));
        if fails && is_checked {
            let failed = self.test(&Expr::Name("failed"));
            self.ops.extend(failed.into_iter().chain([Op::BrIfRarely(self.failing)]));
        }
        value
    }

    fn intrinsic(&mut self, name: Name, given: &[Expr]) -> Pure {
        if let Some(&(_, wanted, op, result)) = INSTRUCTIONS.iter().find(|it| it.0 == name) {
            let ops = [self.arguments(name, wanted, given), vec![op]].concat();
            let has_effect = result == Void || matches!(op, Op::MemoryGrow | Op::CallOutlet);
            return if has_effect { self.effect(result, ops) } else { word(result, ops) };
        }
        match (name, given) {
            ("context", []) => word(I64, [Op::Get(self.context)]),
            ("set_context", _) => {
                let context = self.arguments(name, &[I64], given);
                self.effect(Void, [context, vec![Op::Set(self.context)]].concat())
            }
            ("leave_failing", []) => self.effect(Void, vec![Op::Br(self.failing)]),
            ("value", [tag, payload]) => {
                let (tag, payload) =
                    (self.operand(tag, Some(I32), &given[1..]), self.expr(payload, Some(Value)));
                Pure(Value, vec![tag.1.concat(), payload.1[1].clone()])
            }
            ("load_value", _) => Pure::load(Value, &self.arguments(name, &[I32], given), 0),
            ("store_value", [address, value]) => {
                let (address, value) =
                    (self.operand(address, Some(I32), &given[1..]), self.expr(value, Some(Value)));
                self.store(&address.1.concat(), 0, value);
                Pure(Void, Vec::new())
            }
            ("size_of", &[Expr::Name(name)]) => {
                word(I32, [Op::I32(self.structure(name).size as i32)])
            }
            ("code_of", &[Expr::Name(name)]) if let Some(index) = self.library.function(name) => {
                word(I32, [Op::Slot(Callee::Support(index as u32))])
            }
            ("outlet", &[Expr::Text(name)]) => word(I32, [Op::Outlet(name)]),
            ("new", &[Expr::Name(name), ref extra @ ..]) => self.object(name, extra.first()),
            _ => self.fault(format!("there is no function `{name}` for these arguments")),
        }
    }

    /// Its fields are zero. The `extra` bytes after them are left as they are.
    fn object(&mut self, name: Name, extra: Option<&Expr>) -> Pure {
        let structure = self.structure(name);
        let size = Expr::Integer(structure.size.into());
        let size =
            extra.map_or(size.clone(), |extra| Expr::Binary("+", Box::new([size, extra.clone()])));
        let address = self.expr(&call("allocate", [size]), None).1.concat();
        for offset in (0..structure.size).step_by(8) {
            let first = if offset == 0 { Op::I64(structure.number.into()) } else { Op::I64(0) };
            self.store(&address, offset, word(I64, [first]));
        }
        word(Type::Object(name), address)
    }
}
