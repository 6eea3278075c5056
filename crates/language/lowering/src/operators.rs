//! Operators and tests, by the language's conventions of truth and division.

use langyard_analysis::Environment;
use langyard_ast::{
    Ast, BinaryOp, Kind, NodeId, Operator, Setting, Truth, UnaryOp, View, with_stack,
};
use langyard_core::{Arithmetic, Comparison, Constant, Expr, ExprId, Primitive, Tag, Unary};

use crate::Lowering;

const MAX_UNROLLED: usize = 16;

impl Lowering<'_> {
    pub fn binary(&mut self, node: NodeId, op: BinaryOp, left: NodeId, right: NodeId) -> ExprId {
        let ast = self.ast;
        let mut operands = || [self.value(left), self.value(right)];
        match op.operator() {
            Operator::Arithmetic(op) => {
                let operands = operands();
                self.arithmetic(node, op, operands)
            }
            Operator::Comparison(op) => {
                let [first, second] = operands();
                self.explained(node, [(left, first), (right, second)], |this, it| {
                    this.comparison(node, op, it)
                })
            }
            Operator::In if let View::Range { op, start, end } = ast.view(right) => {
                let sides = [left, start, end].map(|it| (it, self.value(it)));
                self.explained(node, sides, |this, it| this.in_range(node, op, it))
            }
            // A short list of literals need not be made.
            Operator::In
                if let View::Array { items } | View::Tuple { items } = ast.view(right)
                    && (1..=MAX_UNROLLED).contains(&items.len())
                    && items.iter().all(|&it| matches!(ast.kind(it), Kind::String | Kind::Int)) =>
            {
                let part = self.value(left);
                self.explained(node, [(left, part)], |this, [part]| {
                    this.bind(part, |this, part| {
                        let test = |&item: &NodeId| {
                            let operands = [part, this.value(item)];
                            this.at(node, Expr::Compare(Comparison::Equal, operands))
                        };
                        let tests: Vec<ExprId> = items.iter().map(test).collect();
                        tests
                            .into_iter()
                            .reduce(|all, next| this.either(all, next))
                            .expect("it has items")
                    })
                })
            }
            Operator::In => {
                let [first, second] = operands();
                self.explained(node, [(left, first), (right, second)], |this, it| {
                    this.primitive(node, Primitive::Contains, &it)
                })
            }
            Operator::And | Operator::Or if self.ast.has(Setting::LogicGivesOperand) => {
                let first = self.value(left);
                self.bind(first, |this, first| {
                    let (is_true, second) = (this.truth(left, first), this.value(right));
                    match op == BinaryOp::And {
                        true => this.choose(is_true, second, first),
                        false => this.choose(is_true, first, second),
                    }
                })
            }
            Operator::And | Operator::Or => self.test(node),
        }
    }

    fn comparison(&mut self, node: NodeId, op: Comparison, operands: [ExprId; 2]) -> ExprId {
        let null = operands
            .iter()
            .position(|&it| matches!(self.module[it].expr, Expr::Constant(Constant::Null)));
        let Some(null) = null.filter(|_| !op.is_ordering() && self.ast.has(Setting::VoidIsNull))
        else {
            return self.at(node, Expr::Compare(op, operands));
        };
        // A void may still lie in a container that another language has filled.
        let is_null = self.has_tag(Tag::Void | Tag::Null, operands[1 - null]);
        if op == Comparison::Equal { is_null } else { self.not(is_null) }
    }

    pub fn arithmetic(&mut self, node: NodeId, op: Arithmetic, operands: [ExprId; 2]) -> ExprId {
        let operands = if self.ast.has(Setting::Decimals) {
            self.for_decimals(node, op, operands)
        } else {
            operands
        };
        // An integer may still come from a module in another language.
        let is_true_quotient = op == Arithmetic::Divide && self.module.flavor.floats_only;
        let op = if is_true_quotient { Arithmetic::FloatDivide } else { op };
        let divides =
            matches!(op, Arithmetic::Divide | Arithmetic::FloatDivide | Arithmetic::Remainder);
        let is_safe = matches!(self.module[operands[1]].expr, Expr::Constant(Constant::Float(it)) if it != 0.0);
        if !divides || is_safe || !self.ast.has(Setting::IeeeDivision) {
            return self.at(node, Expr::Arithmetic(op, operands));
        }
        self.bind(operands[0], |this, left| {
            this.bind(operands[1], |this, right| this.ieee_division(node, op, [left, right]))
        })
    }

    /// The operands, such that integers give a decimal where they would lose a fraction or give a float.
    fn for_decimals(
        &mut self,
        node: NodeId,
        op: Arithmetic,
        [left, right]: [ExprId; 2],
    ) -> [ExprId; 2] {
        let is_natural = matches!(self.module[right].expr, Expr::Constant(Constant::Int(0..)));
        let is_quotient = matches!(op, Arithmetic::Divide | Arithmetic::FloatDivide)
            || op == Arithmetic::Power && !is_natural;
        [if is_quotient { self.decimal_for_int(node, left) } else { left }, right]
    }

    /// The object of a member. An integer may stand where a decimal is wanted, and the sum of no
    /// durations is 0, so those get the members that they lack.
    pub fn receiver(&mut self, node: NodeId, name: &str, object: ExprId) -> ExprId {
        let (ast, environment) = (self.ast, self.environment);
        let is_only_of = |owner| {
            environment.export(owner, name).is_some() && environment.export("Int", name).is_none()
        };
        let has_sums = self.has_sums;
        if is_only_of("Decimal")
            && (ast.has_decimal_input() || has_sums || ast.symbol("Decimal").is_some())
        {
            return self.decimal_for_int(node, object);
        }
        if !(has_sums && is_only_of("Duration")) {
            return object;
        }
        self.bind(object, |this, object| {
            let (is_int, zero) = (this.has_tag(Tag::Int, object), this.int(0));
            let is_zero = this.at(node, Expr::Compare(Comparison::Equal, [object, zero]));
            let (is_zero, none) = (
                this.both(is_int, is_zero),
                this.at(node, Expr::Constant(Constant::Extension("Duration", "PT0S".into()))),
            );
            this.choose(is_zero, none, object)
        })
    }

    /// A decimal for an integer, and any other value as it is.
    pub fn decimal_for_int(&mut self, node: NodeId, value: ExprId) -> ExprId {
        if let Expr::Constant(Constant::Int(whole)) = self.module[value].expr {
            return self.at(
                node,
                Expr::Constant(Constant::Extension("Decimal", whole.to_string().into())),
            );
        }
        self.bind(value, |this, value| {
            let (is_int, converted) =
                (this.has_tag(Tag::Int, value), this.call_builtin(node, ("", "Decimal"), &[value]));
            this.choose(is_int, converted, value)
        })
    }

    /// Dividing by zero is multiplying by the infinity that `0 ** -1` is, with the sign of that zero.
    fn ieee_division(
        &mut self,
        node: NodeId,
        op: Arithmetic,
        [left, right]: [ExprId; 2],
    ) -> ExprId {
        let [zero, minus_one, nan] =
            [0.0, -1.0, f64::NAN].map(|it| self.constant(Constant::Float(it)));
        let mut tests = vec![
            self.has_tag(Tag::Int | Tag::Float, right),
            self.at(node, Expr::Compare(Comparison::Equal, [right, zero])),
            self.has_tag(Tag::Int | Tag::Float, left),
        ];
        if op != Arithmetic::FloatDivide {
            let [left, right] = [left, right].map(|it| self.has_tag(Tag::Float, it));
            tests.push(self.either(left, right));
        }
        let is_by_zero = tests.into_iter().reduce(|all, next| self.both(all, next));
        let infinity = self.at(node, Expr::Arithmetic(Arithmetic::Power, [right, minus_one]));
        let quotient = self.at(node, Expr::Arithmetic(Arithmetic::Multiply, [left, infinity]));
        let usual = self.at(node, Expr::Arithmetic(op, [left, right]));
        let special = if op == Arithmetic::Remainder { nan } else { quotient };
        self.choose(is_by_zero.expect("there are tests"), special, usual)
    }

    pub fn unary(&mut self, node: NodeId, op: UnaryOp, operand: NodeId) -> ExprId {
        let op = match op {
            UnaryOp::Negate => Unary::Negate,
            UnaryOp::BitNot => Unary::BitNot,
            // Only there can a method stand in for it.
            UnaryOp::Not
                if self.module.flavor.truth == Truth::EmptyIsFalse && !self.is_bool(operand) =>
            {
                Unary::Not
            }
            UnaryOp::Not => {
                let test = self.test(operand);
                return self.not(test);
            }
        };
        let operand = self.value(operand);
        self.at(node, Expr::Unary(op, operand))
    }

    /// Whether the node is true, as a `Bool`.
    pub fn test(&mut self, node: NodeId) -> ExprId {
        if let View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } =
            self.ast.view(node)
            && self.held(node).is_none()
        {
            let (left, right) = with_stack(|| (self.test(left), self.test(right)));
            return if op == BinaryOp::And {
                self.both(left, right)
            } else {
                self.either(left, right)
            };
        }
        let value = self.value(node);
        if self.is_bool(node) { value } else { self.truth(node, value) }
    }

    fn truth(&mut self, node: NodeId, value: ExprId) -> ExprId {
        self.explained(node, [], |this, []| this.plain_truth(node, value))
    }

    fn plain_truth(&mut self, node: NodeId, value: ExprId) -> ExprId {
        if self.module.flavor.truth == Truth::EmptyIsFalse {
            return self.primitive(node, Primitive::Truth, &[value]);
        }
        self.bind(value, |this, value| {
            let other = if this.module.flavor.truth == Truth::OnlyBools {
                this.fail_with_type(node, "a condition must be a Bool, not ", value)
            } else {
                let is_nothing = this.has_tag(Tag::Void | Tag::Null, value);
                this.not(is_nothing)
            };
            let is_bool = this.has_tag(Tag::Bool, value);
            this.choose(is_bool, value, other)
        })
    }

    /// Whether the node is sure to give a `Bool`.
    fn is_bool(&self, mut node: NodeId) -> bool {
        while let View::Unary { op: UnaryOp::Not, operand } = self.ast.view(node) {
            if self.module.flavor.truth != Truth::EmptyIsFalse {
                return true;
            }
            node = operand;
        }
        let View::Binary { op, .. } = self.ast.view(node) else {
            return matches!(self.ast.kind(node), Kind::True | Kind::False | Kind::Is);
        };
        let is_logic = matches!(op, BinaryOp::And | BinaryOp::Or);
        op.is_test() && !(is_logic && self.ast.has(Setting::LogicGivesOperand))
    }
}

pub fn has_sums(ast: &Ast, environment: &dyn Environment) -> bool {
    let is_sum = |it| ast.name_of(it).is_some_and(|name| ast.name(name) == "sum");
    let has_extensions = || {
        let is_named = |it| {
            ast.symbol(it).is_some()
                || environment.parameters().iter().any(|own| own.1.contains(it))
        };
        ast.has_decimal_input()
            || environment.extension_types().into_iter().any(is_named)
            || ast.all(Kind::EXTENSION_LITERALS).next().is_some()
    };
    ast.symbol("sum").is_some() && ast.all([Kind::Member]).any(is_sum) && has_extensions()
}
