//! Compiles the uses of what is built in, and of what the host gives.

use langyard_core::{Arity, ExprId, Style};
use langyard_runtime::{Description, EXTENSION_OWNER, MODULES};

use super::body::Body;
use super::operand::Operand;
use super::{Shared, Static};
use crate::code::Plain::*;
use crate::code::{Callee, Op};
use crate::data::Slot;
use crate::kinds::{
    ANY, ARRAY, BOOL, FLOAT, FUNCTION, INT, Kinds, NEVER, NUMBER, RECORD, STRING, TUPLE, UNSET,
    VOID,
};
use crate::support::{self, function, layout};

/// The owner of the host's own functions and values.
const HOST: &str = "host";

impl<'a> Body<'a, '_> {
    /// Its owner, such as a module or a type, and its name. An intrinsic's owner is empty.
    fn name_of(&self, native: usize) -> (&'a str, &'a str) {
        let Description { owner, name, .. } = self.compiler.host.describe(native);
        (owner.unwrap_or(HOST), name)
    }

    /// Whether it is a function, and no part of the import of a library.
    pub fn is_plain_function(&self, native: usize) -> bool {
        self.compiler.host.describe(native).is_function && self.name_of(native).0 != "Lib"
    }

    /// The index of the support's function that is its code.
    fn code_of(&self, native: usize) -> u32 {
        match self.name_of(native) {
            (HOST, _) if self.compiler.host.describe(native).waits => function::CALL_WAITING_HOST,
            (HOST, _) => function::CALL_HOST,
            (owner, name) => support::native(owner, name).unwrap_or(function::CALL_OUTSIDE),
        }
    }

    /// The address of its `Native`.
    pub fn native(&mut self, native: usize) -> u32 {
        let (flavor, (owner, name)) = (self.module.flavor, self.name_of(native));
        let Description { signature, is_function, .. } = self.compiler.host.describe(native);
        self.shared(Shared::Native(native, flavor), |this| {
            let (code, qualified) = (this.code_of(native), format!("{owner}.{name}"));
            let is_qualified = MODULES.contains(&owner) && !flavor.is_unqualified;
            let arity = Arity::of(if owner == HOST { "" } else { signature });
            let gives_float = signature.rsplit("->").next().is_some_and(this.compiler.is_float);
            let text = Style::fill(&this.compiler.units.all[0].module.style.builtin, name);
            // These three have outlets of their own, and turn any value into text first.
            let may_delegate = this.compiler.units.extension.is_some()
                && !matches!(name, "print" | "input" | "args")
                && matches!(owner, "" | "math" | EXTENSION_OWNER);
            let outlet = match owner {
                HOST => Some(qualified.clone()),
                _ => may_delegate.then(|| format!("builtin.{qualified}")),
            };
            let data = &mut this.compiler.data;
            let fields = [
                (layout::NATIVE_CODE, data.slot(Slot::Function(Callee::Support(code)))),
                (layout::NATIVE_TEXT, data.string(&text)),
                (layout::NATIVE_LABEL, data.string(if is_qualified { &qualified } else { name })),
                (layout::NATIVE_OUTLET, outlet.map_or(0, |it| data.slot(Slot::Outlet(it)))),
                (layout::NATIVE_IS_PROPERTY, (!is_function).into()),
                (layout::NATIVE_LEAST, arity.least as u32),
                (layout::NATIVE_MOST, arity.most as u32),
                (layout::NATIVE_GIVES_FLOAT, gives_float.into()),
                (layout::NATIVE_FLOATS_ONLY, flavor.floats_only.into()),
                (layout::NATIVE_TRUTH, flavor.truth as u32),
            ];
            data.object(layout::NATIVE_BYTES, fields)
        })
    }

    /// A value of the host is fetched when it is first read.
    pub fn global(&mut self, id: ExprId, native: usize) -> Operand {
        let site = self.site(id);
        match self.name_of(native).0 {
            _ if self.is_plain_function(native) => {
                Operand::constant(FUNCTION, self.native(native).into())
            }
            "Lib" => self.refuse(id, "a use of `Lib` other than `Lib.load(\"name\")`"),
            "math" => self.call_native(native, &[], 0),
            _ => self.once(Static::Given(self.unit_index, native), |this| {
                this.call_native(native, &[], site)
            }),
        }
    }

    fn once(&mut self, owner: Static, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let address = self.address_of(owner);
        let known = |this: &mut Self, missing| {
            let value = this.load(ANY | UNSET, &[Op::I32(0)], address);
            this.unless([value.is(UNSET), vec![I32Eqz.into()]].concat(), missing);
            value.of(ANY)
        };
        self.attempt((ANY, true), known, |this| {
            let value = make(this);
            this.store(&[Op::I32(0)], address, value);
            value
        })
    }

    /// The most common ones get instructions of their own.
    pub fn call_built_in(&mut self, native: usize, arguments: &[Operand], site: u32) -> Operand {
        let slow = |this: &mut Self| this.call_native(native, arguments, site);
        let (&[only], floats_only) = (arguments, self.module.flavor.floats_only) else {
            return slow(self);
        };
        let (taken, given, ops): (Kinds, Kinds, &[Op]) = match self.name_of(native) {
            _ if only.kinds == NEVER => return Operand::NEVER,
            ("", "len") => {
                let kinds = STRING | ARRAY | TUPLE | RECORD;
                return self.attempt(
                    (ANY, only.kinds.has(kinds)),
                    |this, other| this.length(only, kinds, other),
                    slow,
                );
            }
            ("", "float") => (NUMBER, FLOAT, &[]),
            ("math", "sqrt") => (NUMBER, FLOAT, &[F64Sqrt.into()]),
            ("math", "abs") => (FLOAT, FLOAT, &[F64Abs.into()]),
            ("", "int") if !floats_only => (FLOAT, INT, &[I64TruncSatF64S.into()]),
            ("math", "floor") if !floats_only => {
                (FLOAT, INT, &[F64Floor.into(), I64TruncSatF64S.into()])
            }
            _ => return slow(self),
        };
        let fast = |this: &mut Self, other| {
            this.unless(only.is(taken), other);
            let float = only.of(only.kinds.and(taken)).float();
            if given == INT {
                let fits = [F64Abs.into(), Op::F64((i64::MAX as f64).to_bits()), F64Lt.into()];
                this.unless([&float[..], &fits].concat(), other);
            }
            this.computed(given, [&float[..], ops].concat())
        };
        let kinds = self.result_of(native, arguments);
        self.attempt((kinds, only.kinds.has(taken)), fast, slow)
    }

    fn result_of(&self, native: usize, arguments: &[Operand]) -> Kinds {
        let (owner, name) = self.name_of(native);
        let whole = if self.module.flavor.floats_only { FLOAT } else { INT };
        let all = arguments.iter().fold(NEVER, |all, it| all | it.kinds);
        match self.compiler.host.describe(native).signature.rsplit("-> ").next().unwrap_or_default()
        {
            // A host in JavaScript may give anything.
            _ if [HOST, "fs", "http"].contains(&owner) => ANY,
            _ if owner.is_empty() && self.may_have_roles(all) || self.may_be_extension(all) => ANY,
            _ if (owner, name) == ("math", "round") => whole | FLOAT.when(arguments.len() > 1),
            _ if owner == "math" && matches!(name, "abs" | "min" | "max" | "clamp") => {
                FLOAT.when(all.has(FLOAT)) | whole.when(all.has(INT))
            }
            "Int" => whole,
            "Float" => FLOAT,
            "Bool" => BOOL,
            "String" => STRING,
            "Void" => VOID,
            _ => ANY,
        }
    }

    pub fn call_native(&mut self, native: usize, arguments: &[Operand], site: u32) -> Operand {
        let given = [Operand::word(self.native(native)), self.pass(arguments)];
        if let ("", "throw" | "exit") = self.name_of(native) {
            return self.fail(self.code_of(native), &given, site);
        }
        self.support(self.code_of(native), &given, site).of(self.result_of(native, arguments))
    }
}
