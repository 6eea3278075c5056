//! The types of operators, and comparisons that can never hold.

use langyard_ast::{BinaryOp, Kind, NodeId, Operator, Setting, UnaryOp, View};
use langyard_core::{Arithmetic, Comparison, Role};
use langyard_syntax::{Diagnostic, closest};

use super::Checker;
use super::table::{ANY, BOOL, DECIMAL, FLOAT, INT, NULL, STRING, Type, TypeId, VOID};

/// An operand, and its type.
pub type Side = (NodeId, TypeId);

impl Checker<'_> {
    /// The kinds of value that an operand can be. One that may define any operator is `Any`.
    fn operands(&self, found: TypeId) -> Vec<TypeId> {
        let simplify = |member| match self.types.get(member) {
            Type::Instance(owner, _) if owner.kind == Kind::Interface => ANY,
            Type::Parameter(_) => ANY,
            _ => self.types.base(member),
        };
        let mut kinds: Vec<TypeId> = self.types.members(found).into_iter().map(simplify).collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    fn of_each(
        &mut self,
        (node, what): (NodeId, &str),
        found: TypeId,
        result: impl Fn(&mut Self, TypeId) -> Option<TypeId>,
    ) -> TypeId {
        let kinds = self.operands(found).into_iter();
        let results: Vec<TypeId> =
            kinds.filter_map(|it| if it == ANY { Some(ANY) } else { result(self, it) }).collect();
        match results.is_empty() {
            true => self.error(node, format!("{what} does not work on {}", self.show_base(found))),
            false => self.types.union(results),
        }
    }

    pub(super) fn count(&mut self, node: NodeId, found: TypeId) -> TypeId {
        self.of_each((node, "counting"), found, |_, it| matches!(it, INT | FLOAT).then_some(it))
    }

    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp, (operand, found): Side) -> TypeId {
        let found = self.require_present(operand, found);
        if op == UnaryOp::BitNot {
            return self.of_each((node, "`~`"), found, |_, it| (it == INT).then_some(it));
        }
        self.of_each((node, "`-`"), found, |this, it| match it {
            INT | FLOAT => Some(it),
            _ => {
                this.by_method(it, Role::Negate, None).or_else(|| this.by_table("negate", it, VOID))
            }
        })
    }

    pub(super) fn binary(&mut self, node: NodeId, op: BinaryOp, sides: [Side; 2]) -> TypeId {
        let [left, right] = match op.operator() {
            Operator::Comparison(Comparison::Equal | Comparison::NotEqual) => {
                self.check_equality(node, sides, op == BinaryOp::Equal);
                return BOOL;
            }
            Operator::In => {
                self.check_membership(node, sides);
                [sides[0].1, self.require_present(sides[1].0, sides[1].1)]
            }
            _ => sides.map(|(node, found)| self.require_present(node, found)),
        };
        let (lefts, rights) = (self.operands(left), self.operands(right));
        let pairs = lefts.iter().flat_map(|&left| rights.iter().map(move |&right| (left, right)));
        let results: Vec<TypeId> =
            pairs.filter_map(|(left, right)| self.result(op, left, right)).collect();
        if results.is_empty() {
            let [left, right] = [left, right].map(|it| self.types.without_literals(it));
            let message = format!(
                "`{}` does not work on {} and {}",
                op.sign(),
                self.show(left),
                self.show(right)
            );
            self.refuse_operands(node, message, [left, right]);
        } else if results.len() < lefts.len() * rights.len()
            && self.environment.has_facts()
            && sides.iter().all(|it| self.is_steady(it.0))
        {
            let [left, right] = [left, right].map(|it| self.types.without_literals(it));
            let message = format!(
                "`{}` does not always work on {} and {}",
                op.sign(),
                self.show(left),
                self.show(right)
            );
            self.report(node, self.suspicion(node, message));
        }
        if op.is_test() { BOOL } else { self.types.union(results) }
    }

    /// Whether the operator takes two values of the type.
    pub(super) fn works_on(&mut self, op: BinaryOp, found: TypeId) -> bool {
        self.operands(found).into_iter().any(|it| self.result(op, it, it).is_some())
    }

    fn refuse_operands(&mut self, node: NodeId, message: String, sides: [TypeId; 2]) {
        let mut error = Diagnostic::error(self.ast.span(node), message);
        if sides.contains(&DECIMAL) && sides.contains(&FLOAT) {
            error = error.with_help("convert one of them, with `Decimal(x)` or `float(x)`");
        }
        self.report(node, error);
    }

    fn result(&mut self, op: BinaryOp, left: TypeId, right: TypeId) -> Option<TypeId> {
        let is_any = left == ANY || right == ANY;
        let are_numbers = [left, right].iter().all(|&it| it == INT || it == FLOAT);
        let are_strings = [left, right] == [STRING; 2];
        match op.operator() {
            Operator::And | Operator::Or => Some(BOOL),
            Operator::Comparison(_) if is_any || are_numbers || are_strings => Some(BOOL),
            Operator::Comparison(_) => (self.by_table("<", left, right))
                .or_else(|| self.by_method(left, Role::Compare, Some(right)))
                .or_else(|| self.by_method(right, Role::Compare, Some(left))),
            Operator::In => match self.types.get(right) {
                Type::Array(_)
                | Type::Tuple(_)
                | Type::AnyTuple
                | Type::Record(_)
                | Type::Shape(..) => Some(BOOL),
                _ if matches!(right, ANY | STRING) => Some(BOOL),
                _ => self.by_method(right, Role::Contains, Some(left)),
            },
            Operator::Arithmetic(_) if is_any => Some(ANY),
            Operator::Arithmetic(_) if are_strings => (op == BinaryOp::Add).then_some(STRING),
            Operator::Arithmetic(op @ (Arithmetic::Divide | Arithmetic::FloatDivide))
                if left == INT && self.ast.has(Setting::Decimals) =>
            {
                self.on_others(op, DECIMAL, right)
            }
            Operator::Arithmetic(op) if [left, right] == [INT; 2] && op.on_ints(1, 1).is_some() => {
                Some(INT)
            }
            Operator::Arithmetic(op) if are_numbers => op.on_floats(1.0, 1.0).map(|_| FLOAT),
            Operator::Arithmetic(op) => self.on_others(op, left, right),
        }
    }

    /// For what are not both numbers or strings.
    fn on_others(&mut self, op: Arithmetic, left: TypeId, right: TypeId) -> Option<TypeId> {
        let ([own, reflected], commutes) =
            (op.roles()?, matches!(op, Arithmetic::Add | Arithmetic::Multiply));
        (self.by_table(op.sign(), left, right))
            .or_else(|| self.by_method(left, own, Some(right)))
            .or_else(|| self.by_method(right, reflected, Some(left)))
            .or_else(|| self.by_method(right, own, Some(left)).filter(|_| commutes))
    }

    /// What an operator of an extension gives.
    fn by_table(&mut self, sign: &str, left: TypeId, right: TypeId) -> Option<TypeId> {
        self.types.extension(left).or(self.types.extension(right))?;
        let rows = self.environment.operators().into_iter().filter(|it| it.0 == sign);
        rows.map(|it| it.1).find_map(|row| {
            let [first, second, result] = row.map(|it| self.read(it));
            let is_own = [first, second]
                .iter()
                .any(|&it| self.types.extension(it).is_some() && [left, right].contains(&it));
            (is_own && self.fits(left, first) && self.fits(right, second)).then_some(result)
        })
    }

    /// What the method of an object gives, if it has one for the role that takes the operand.
    fn by_method(&mut self, object: TypeId, role: Role, operand: Option<TypeId>) -> Option<TypeId> {
        let Type::Instance(class, _) = self.types.get(object) else { return None };
        let Some(method) = self.method_for(object, role).filter(|_| class.kind == Kind::Class)
        else {
            // The object may be of an heir that has one.
            let (ast, name) = (self.ast, self.name_of(class));
            let is_heir = |it| matches!(ast.view(it), View::Class { parent: Some(parent), .. } if ast.name(parent) == name);
            return ast.all([Kind::Class]).any(is_heir).then_some(ANY);
        };
        let Type::Function(signature) = self.types.get(method.value) else { return Some(ANY) };
        let wanted =
            signature.parameters.first().copied().filter(|_| signature.generics.is_empty());
        let takes_it = operand.zip(wanted).is_none_or(|(found, wanted)| self.fits(found, wanted));
        takes_it.then_some(if signature.generics.is_empty() { signature.result } else { ANY })
    }

    /// The type of a side, unless it is only a guess from the first value of a variable that changes.
    fn known(&self, (node, found): Side) -> TypeId {
        if self.is_steady(node) { found } else { ANY }
    }

    pub(super) fn check_equality(&mut self, node: NodeId, sides: [Side; 2], is_equal: bool) {
        let [left, right] = sides.map(|it| self.known(it));
        let kinds = [left, right].map(|it| self.types.without_null(it));
        if kinds.contains(&DECIMAL) && kinds.contains(&FLOAT) {
            return self.refuse_operands(
                node,
                "a Decimal and a Float cannot be compared".into(),
                kinds,
            );
        }
        // Two constants are a switch that the author flips by hand.
        let are_constants = [left, right].iter().all(|&it| self.types.base(it) != it);
        if !are_constants && !self.may_equal(left, right) {
            let verdict = if is_equal { "can never hold" } else { "always holds" };
            self.report_unequal(node, verdict, [sides[0], sides[1]]);
        }
    }

    fn check_membership(&mut self, node: NodeId, [part, (container, found)]: [Side; 2]) {
        if let View::Array { items } | View::Tuple { items } = self.ast.view(container) {
            for &item in items {
                let literal = self.ast.extension_literal(item).map(|it| self.read(it.0));
                if let Some(literal) = literal.or_else(|| self.literal(item))
                    && self.types.base(part.1) == part.1
                    && !self.may_equal(self.known(part), literal)
                {
                    self.report_unequal(item, "can never match", [part, (item, literal)]);
                }
            }
        } else if let Type::Array(element) = self.types.get(self.known((container, found)))
            && !self.may_equal(self.known(part), element)
        {
            self.report_unequal(node, "can never hold", [(container, element), part]);
        }
    }

    fn report_unequal(&mut self, node: NodeId, verdict: &str, [mut left, mut right]: [Side; 2]) {
        if self.types.base(left.1) != left.1 {
            (left, right) = (right, left);
        }
        let text = |id| match self.types.get(id) {
            Type::Literal(STRING, text) => Some(text),
            _ => None,
        };
        let (given, allowed): (_, Vec<_>) =
            (text(right.1), self.types.members(left.1).into_iter().filter_map(text).collect());
        let meant = given.as_ref().and_then(|it| {
            closest(it.trim_matches('"'), allowed.iter().map(|it| it.trim_matches('"')))
        });
        let is_listed = self.types.without_literals(left.1) != left.1;
        let other = if is_listed { right.1 } else { self.types.without_literals(right.1) };
        let message =
            format!("this {verdict}: it compares {} with {}", self.show(left.1), self.show(other));
        self.report(node, self.suspicion(node, message).did_you_mean(meant));
    }

    fn may_equal(&mut self, left: TypeId, right: TypeId) -> bool {
        // A test for null is a precaution, which types do not make needless.
        let is_open = |it| matches!(it, ANY | NULL | VOID);
        if is_open(left) || is_open(right) {
            return true;
        }
        let [lefts, rights] = [left, right].map(|it| self.types.members(it));
        lefts.iter().any(|&left| rights.iter().any(|&right| self.may_be_same(left, right)))
    }

    /// Neither is a union.
    fn may_be_same(&self, left: TypeId, right: TypeId) -> bool {
        let is_number = |it| matches!(self.types.base(it), INT | FLOAT | DECIMAL);
        match [left, right].map(|it| self.types.get(it)) {
            [Type::Literal(one, _), Type::Literal(other, _)] if one == other && one != FLOAT => {
                left == right
            }
            _ if is_number(left) && is_number(right) => true,
            [Type::Instance(owner, _), _] | [_, Type::Instance(owner, _)]
                if owner.kind != Kind::Enum && owner.kind != Kind::Structure =>
            {
                true
            }
            [Type::Instance(one, _), Type::Instance(other, _)] => {
                one == other || other.kind == Kind::Class || other.kind == Kind::Interface
            }
            [Type::Parameter(_), _] | [_, Type::Parameter(_)] => true,
            [Type::Basic(_) | Type::Literal(..), _] | [_, Type::Basic(_) | Type::Literal(..)] => {
                self.types.base(left) == self.types.base(right)
            }
            _ => true,
        }
    }
}
