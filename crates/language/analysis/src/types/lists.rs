//! What the signatures of the members of arrays cannot say.

use langyard_ast::{BinaryOp, NodeId, Truth, View};

use super::Checker;
use super::table::{ANY, BOOL, NULL, RESULT, STRING, Signature, Type, TypeId};

impl Checker<'_> {
    /// The result of a call, made more exact, after checking what its function gives for the elements.
    pub(super) fn of_list_member(
        &mut self,
        node: NodeId,
        (callee, signature): (NodeId, &Signature),
        (arguments, given): (&[NodeId], &[TypeId]),
        result: TypeId,
    ) -> TypeId {
        let (View::Member { object, name }, [_, RESULT], Some(Type::Function(wanted))) = (
            self.ast.view(callee),
            &signature.generics[..],
            signature.parameters.first().map(|&it| self.types.get(it)),
        ) else {
            return result;
        };
        let (name, element) =
            (self.ast.name(name), wanted.parameters.first().copied().unwrap_or(ANY));
        let key = match given.first().map(|&it| self.types.get(it)) {
            Some(Type::Function(function)) => function.result,
            Some(_) => ANY,
            None => element,
        };
        let (place, is_test) = (
            arguments.first().copied().unwrap_or(node),
            matches!(name, "filter" | "find" | "some" | "every" | "any" | "all"),
        );
        let op = match name {
            "sum" => Some(BinaryOp::Add),
            "min" | "max" | "sortBy" => Some(BinaryOp::Less),
            _ => None,
        };
        let is_unfit = match op {
            Some(op) => {
                !self.works_on(op, key)
                    || op == BinaryOp::Add && self.types.without_literals(key) == STRING
            }
            None => {
                (is_test || name == "count" && !given.is_empty())
                    && self.ast.truth() == Truth::OnlyBools
                    && !self.fits(key, BOOL)
            }
        };
        if is_unfit
            || op.is_some() && self.checks.null_safety && self.types.members(key).contains(&NULL)
        {
            let shown = self.types.without_literals(key);
            self.report(
                place,
                self.suspicion(place, format!("`{name}` does not work on {}", self.show(shown))),
            );
        }
        match (name, arguments) {
            ("min" | "max", _) if self.is_filled(object) => self.types.without_null(result),
            ("filter", &[test]) => {
                let passing = self.passing(test, element);
                self.types.add(Type::Array(passing))
            }
            _ => result,
        }
    }
}
