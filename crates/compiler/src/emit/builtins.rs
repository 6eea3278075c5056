//! Compiles the uses of what is built in, and of what the host gives.

use langyard_analysis::resolve::Otherwise;
use langyard_analysis::widening;
use langyard_ast::{NodeId, View};
use langyard_runtime::Arity;

use super::Static;
use super::body::Body;
use super::operand::Operand;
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

/// An owner, such as a module or a type, and a name. An intrinsic's owner is empty.
pub type Native<'a> = (&'a str, &'a str);

impl<'a> Body<'a, '_> {
    fn signature(&self, (owner, name): Native<'_>) -> &'a str {
        self.compiler.host.describe(Some(owner).filter(|&it| it != HOST), name).0
    }

    /// The index of the support's function that is its code.
    fn code_of(&self, (owner, name): Native<'_>) -> u32 {
        match owner {
            HOST if self.compiler.host.describe(None, name).1 => function::CALL_WAITING_HOST,
            HOST => function::CALL_HOST,
            _ => support::native(owner, name).expect("the support library has every built-in"),
        }
    }

    /// The address of its `Native`.
    pub fn native(&mut self, native @ (owner, name): Native<'_>) -> u32 {
        let qualified = format!("{owner}.{name}");
        if let Some(&known) = self.compiler.natives.get(&qualified) {
            return known;
        }
        let is_qualified =
            langyard_runtime::MODULES.contains(&owner) && self.ast.builtins().is_none();
        let (code, is_property) = (self.code_of(native), !self.signature(native).starts_with('('));
        let signature = self.signature(native);
        let arity = Arity::of(if owner == HOST { "" } else { signature });
        let gives_float = signature.rsplit("->").next().is_some_and(widening::is_float);
        let data = &mut self.compiler.data;
        let fields = [
            (layout::NATIVE_CODE, data.slot(Slot::Function(Callee::Support(code)))),
            (layout::NATIVE_NAME, data.string(name)),
            (layout::NATIVE_LABEL, data.string(if is_qualified { &qualified } else { name })),
            (
                layout::NATIVE_OUTLET,
                if owner == HOST { data.slot(Slot::Outlet(qualified.clone())) } else { 0 },
            ),
            (layout::NATIVE_IS_PROPERTY, is_property.into()),
            (layout::NATIVE_LEAST, arity.least as u32),
            (layout::NATIVE_MOST, arity.most as u32),
            (layout::NATIVE_GIVES_FLOAT, gives_float.into()),
        ];
        *self.compiler.natives.entry(qualified).or_insert(data.object(layout::NATIVE_BYTES, fields))
    }

    fn global_native(&self, index: usize) -> (Native<'a>, bool) {
        let (owner, name, is_function) = self.compiler.host.global(index);
        ((owner.unwrap_or(HOST), name), is_function)
    }

    /// A value of the host is fetched when it is first read.
    pub fn global(&mut self, index: usize, node: NodeId) -> Operand {
        match self.global_native(index) {
            (native, true) => Operand::constant(FUNCTION, self.native(native).into()),
            (native @ ("math", _), _) => self.built_in(native),
            (native, _) => {
                let site = self.site(node);
                self.once(Static::Given(self.unit_index, index), |this| {
                    this.call_native(native, &[], site)
                })
            }
        }
    }

    pub fn once(&mut self, owner: Static, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let address = self.address_of(owner);
        let known = |this: &mut Self, missing| {
            let value = this.load(ANY | UNSET, &[Op::I32(0)], address);
            this.unless(value.is(ANY), missing);
            value.of(ANY)
        };
        self.attempt((ANY, true), known, |this| {
            let value = make(this);
            this.store(&[Op::I32(0)], address, value);
            value
        })
    }

    /// The export of a built-in module that a node is sure to mean.
    pub fn export_at(&self, node: NodeId) -> Option<Native<'a>> {
        self.unit
            .export_at(node)
            .filter(|(module, _)| !self.compiler.units.escaping.contains(module))
    }

    /// The value of a module's export.
    pub fn built_in(&mut self, native: Native<'_>) -> Operand {
        match self.signature(native).starts_with('(') {
            true => Operand::constant(FUNCTION, self.native(native).into()),
            false => self.call_native(native, &[], 0),
        }
    }

    pub fn call_built_in(
        &mut self,
        node: NodeId,
        callee: NodeId,
        arguments: &[NodeId],
    ) -> Option<Operand> {
        let native = match (self.resolution.lookup(callee), self.ast.view(callee)) {
            (([], Otherwise::Global(index)), View::Name { .. }) => {
                Some(self.global_native(index as usize)).filter(|it| it.1)?.0
            }
            _ => self.export_at(callee).filter(|&it| self.signature(it).starts_with('('))?,
        };
        if let (("Lib", _), &[name]) = (native, arguments)
            && let View::String { value } = self.ast.view(name)
        {
            return Some(self.module(node, self.ast.text(value)));
        }
        let (arguments, site) = (self.values(arguments), self.site(node));
        let slow = |this: &mut Self| this.call_native(native, &arguments, site);
        let (&[only], floats_only) = (&arguments[..], self.compiler.floats_only) else {
            return Some(slow(self));
        };
        let (taken, given, ops): (Kinds, Kinds, &[Op]) = match native {
            _ if only.kinds == NEVER => return Some(Operand::NEVER),
            ("", "len") => {
                let kinds = STRING | ARRAY | TUPLE | RECORD;
                return Some(self.attempt(
                    (ANY, only.kinds.has(kinds)),
                    |this, other| this.length(only, kinds, other),
                    slow,
                ));
            }
            ("", "float") => (NUMBER, FLOAT, &[]),
            ("math", "sqrt") => (NUMBER, FLOAT, &[F64Sqrt.into()]),
            ("math", "abs") => (FLOAT, FLOAT, &[F64Abs.into()]),
            ("", "int") if !floats_only => (FLOAT, INT, &[I64TruncSatF64S.into()]),
            ("math", "floor") if !floats_only => {
                (FLOAT, INT, &[F64Floor.into(), I64TruncSatF64S.into()])
            }
            _ => return Some(slow(self)),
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
        let kinds = self.result_of(native, &arguments);
        Some(self.attempt((kinds, only.kinds.has(taken)), fast, slow))
    }

    fn result_of(&self, native @ (owner, name): Native<'_>, arguments: &[Operand]) -> Kinds {
        let whole = if self.compiler.floats_only { FLOAT } else { INT };
        let all = arguments.iter().fold(NEVER, |all, it| all | it.kinds);
        match self.signature(native).rsplit("-> ").next().unwrap_or_default() {
            // A host in JavaScript may give anything.
            _ if [HOST, "fs", "http"].contains(&owner) => ANY,
            _ if owner.is_empty() && self.may_be_magic(all) => ANY,
            _ if native == ("math", "round") => whole | FLOAT.when(arguments.len() > 1),
            _ if owner == "math" && matches!(name, "abs" | "min" | "max" | "clamp") => {
                FLOAT.when(all.has(FLOAT)) | INT.when(all.has(INT))
            }
            "Int" => whole,
            "Float" => FLOAT,
            "Bool" => BOOL,
            "String" => STRING,
            "Void" => VOID,
            _ => ANY,
        }
    }

    pub fn call_native(&mut self, native: Native<'_>, arguments: &[Operand], site: u32) -> Operand {
        let given = [Operand::word(self.native(native)), self.pass(arguments)];
        if let ("", "throw" | "exit") = native {
            return self.fail(self.code_of(native), &given, site);
        }
        self.support(self.code_of(native), &given, site).of(self.result_of(native, arguments))
    }
}
