//! The types of expressions.

use langyard_ast::{BinaryOp, Kind, NodeId, Operator, Setting, Truth, UnaryOp, View, with_stack};
use langyard_syntax::Diagnostic;

use super::Checker;
use super::members::Write;
use super::table::{ANY, BOOL, Declared, FLOAT, INT, NULL, STRING, Type, TypeId, VOID};
use crate::resolve::{Otherwise, Role, VariableId};

impl Checker<'_> {
    /// Checks a statement or an expression, and returns its type.
    pub(super) fn check(&mut self, node: NodeId) -> TypeId {
        let found = with_stack(|| self.expression(node));
        self.note(node, found);
        if self.doubt.touches(self.ast.span(node)) { ANY } else { found }
    }

    fn check_all(&mut self, nodes: &[NodeId]) -> Vec<TypeId> {
        nodes.iter().map(|&node| self.check(node)).collect()
    }

    fn expression(&mut self, node: NodeId) -> TypeId {
        let ast = self.ast;
        match ast.view(node) {
            View::Nil => VOID,
            View::Template { parts } => {
                self.check_all(parts);
                STRING
            }
            View::Array { items } => {
                let items = self.check_all(items);
                let element = self.types.union(items);
                self.types.add(Type::Array(element))
            }
            View::Tuple { items } => {
                let items = self.check_all(items);
                self.types.add(Type::Tuple(items.into()))
            }
            View::Record { entries } => {
                let entry = |&entry: &NodeId| match ast.view(entry) {
                    View::Entry { key, value } => Some((ast.name(key).into(), self.check(value))),
                    _ => None,
                };
                let entries: Vec<_> = entries.iter().filter_map(entry).collect();
                self.types.shape(entries)
            }
            View::Lambda { .. } => {
                self.deferred.push((node, self.context));
                self.function_type(node)
            }
            View::Element { tag, attributes, children } => {
                let component = self.resolution.variable_of(tag).is_some().then_some(tag);
                let values = attributes.iter().filter_map(|&entry| ast.children(entry).nth(1));
                component
                    .into_iter()
                    .chain(values)
                    .chain(children.iter().copied())
                    .for_each(|it| _ = self.check(it));
                ANY
            }
            View::Await { value } => {
                let found = self.check(value);
                self.types.awaited(found)
            }
            View::Async { body } => self.check(body),
            View::Meta { .. } | View::Config { .. } => VOID,
            View::Name { .. } => self.name(node),
            View::This => self.instance_of(self.context.class),
            View::Super { name } => {
                let parent = self.context.class.and_then(|class| *self.lineage(class).get(1)?);
                let parent = self.instance_of(parent);
                self.access(parent, name, None)
            }
            View::Member { .. } | View::Index { .. } => self.place(node, false).0,
            View::Call { callee, arguments } => self.call(node, callee, arguments),
            View::Is { value, class } => {
                self.check_all(&[value, class]);
                let declaration = self
                    .resolution
                    .variable_of(class)
                    .map(|it| self.resolution.variables[it].declaration);
                if declaration
                    .and_then(|it| self.origin(it, class))
                    .is_some_and(|it| matches!(it.kind, Kind::Interface | Kind::Alias))
                {
                    self.error(
                        class,
                        format!(
                            "`{}` exists only for the checker, so no value can be tested for it",
                            ast.name(class)
                        ),
                    );
                }
                BOOL
            }
            View::Assign { target, value } => {
                let (wanted, found) = (self.place(target, true), self.check(value));
                self.store(target, wanted, value, found)
            }
            View::Compound { operation } => {
                let View::Binary { op, left, right } = ast.view(operation) else { return ANY };
                let (wanted, operand) = (self.place(left, true), self.check(right));
                let found = self.binary(node, op, wanted.0, operand);
                self.store(left, wanted, node, found)
            }
            View::Step { target, .. } => {
                let (found, _) = self.place(target, true);
                self.unary(node, "counting", found, &[INT, FLOAT])
            }
            View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right }
                if ast.has(Setting::LogicGivesOperand) =>
            {
                let (first, mut second) = (self.check(left), ANY);
                self.given(left, op == BinaryOp::And, |this| second = this.check(right));
                // `a or b` never gives a null that `a` is.
                let kept = self
                    .types
                    .members(first)
                    .into_iter()
                    .filter(|&it| it != NULL || op == BinaryOp::And);
                self.types.union(kept.chain([second]).collect::<Vec<_>>())
            }
            View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                self.condition(left);
                self.given(left, op == BinaryOp::And, |this| this.condition(right));
                BOOL
            }
            View::Binary { op, left, right } => {
                let (left, right) = (self.check(left), self.check(right));
                self.binary(node, op, left, right)
            }
            View::Unary { op: UnaryOp::Not, operand } => {
                self.condition(operand);
                BOOL
            }
            View::Unary { op, operand } => {
                let found = self.check(operand);
                if op == UnaryOp::Negate {
                    self.unary(node, "`-`", found, &[INT, FLOAT])
                } else {
                    self.unary(node, "`~`", found, &[INT])
                }
            }
            _ => self.literal(node).unwrap_or_else(|| self.statement(node)),
        }
    }

    fn instance_of(&mut self, class: Option<Declared>) -> TypeId {
        class.map_or(ANY, |class| {
            let arguments = self.generics(class).into();
            self.types.add(Type::Instance(class, arguments))
        })
    }

    fn name(&mut self, node: NodeId) -> TypeId {
        match self.resolution.lookup(node) {
            _ if self.doubt.mentions(self.ast.name(node)) || self.doubt.has_lost_name => ANY,
            ([], Otherwise::Global(index)) => {
                self.read(self.environment.global_type(index as usize))
            }
            ([only], _) => {
                let narrowed =
                    self.narrowed.iter().rfind(|&&(variable, _)| variable == only.variable);
                narrowed.map(|it| it.1).unwrap_or_else(|| self.variable(only.variable))
            }
            _ => ANY,
        }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> TypeId {
        let (variable, key) = (&self.resolution.variables[id], (self.file, id));
        match (variable.role, self.variables.get(&key)) {
            (_, known) if variable.is_redeclared && (self.context.is_nested || known.is_none()) => {
                ANY
            }
            (_, Some(&known)) => known,
            (Role::Function, _) => self.function_type(variable.declaration),
            // In another file, a declaration is looked at only when it is asked for.
            (Role::Variable | Role::Constant | Role::Definition | Role::Import, _)
                if self.file > 0 =>
            {
                self.variables.insert(key, ANY);
                self.check(variable.declaration);
                self.variables[&key]
            }
            _ => ANY,
        }
    }

    /// The type of what can be assigned to, and the annotation that gives it.
    fn place(&mut self, node: NodeId, is_written: bool) -> (TypeId, Option<NodeId>) {
        match self.ast.view(node) {
            View::Member { object, name } => {
                let write = if self.ast.kind(object) == Kind::This {
                    Write::ThroughThis
                } else {
                    Write::Outside
                };
                let found = self.check(object);
                if !is_written {
                    self.check_export(object, found, name);
                }
                (self.access(found, name, is_written.then_some(write)), None)
            }
            View::Index { object, index } => {
                let (container, key) = (self.check(object), self.check(index));
                let wanted = self.index_of(container);
                if !self.types.members(key).into_iter().any(|it| self.fits(it, wanted)) {
                    self.error(
                        index,
                        format!(
                            "an index of {} must be {}, but this is {}",
                            self.show_base(container),
                            self.show(wanted),
                            self.show_base(key)
                        ),
                    );
                }
                let element = self.element(container, index);
                (
                    element.unwrap_or_else(|| {
                        self.error(
                            object,
                            format!(
                                "this is {}, which cannot be indexed",
                                self.show_base(container)
                            ),
                        )
                    }),
                    None,
                )
            }
            _ => {
                let variable =
                    self.resolution.variable_of(node).map(|it| &self.resolution.variables[it]);
                let found = self.check(node);
                // A constant's own type is a literal, and that it cannot change is reported already.
                match variable {
                    Some(variable) if variable.role == Role::Constant => (ANY, None),
                    _ => (found, variable.and_then(|it| self.annotation_of(it.declaration))),
                }
            }
        }
    }

    fn store(
        &mut self,
        target: NodeId,
        wanted: (TypeId, Option<NodeId>),
        value: NodeId,
        found: TypeId,
    ) -> TypeId {
        if !self.fits(found, wanted.0) {
            self.loosen(target);
        }
        let name = self.ast.name(self.ast.name_of(target).unwrap_or(target));
        self.expect(value, found, wanted, || {
            if name.is_empty() { "the element".to_owned() } else { format!("`{name}`") }
        });
        found
    }

    pub(super) fn condition(&mut self, test: NodeId) {
        let (found, truth) = (self.check(test), self.ast.truth());
        if truth == Truth::ZeroIsTrue || self.fits(found, BOOL) {
            return;
        }
        let message = format!("a condition should be Bool, but this is {}", self.show_base(found));
        if truth == Truth::OnlyBools {
            self.report(test, self.misfit(test, message));
        } else if self.method_for(found, langyard_core::Role::Bool).is_none() {
            self.report(test, Diagnostic::warning(self.ast.span(test), message));
        }
    }

    /// The kinds of value that an operand can be. One that may define operators is `Any`.
    fn operands(&self, found: TypeId) -> Vec<TypeId> {
        let simplify = |member| match self.types.get(member) {
            Type::Instance(owner, _) if matches!(owner.kind, Kind::Class | Kind::Interface) => ANY,
            Type::Parameter(_) => ANY,
            _ => self.types.base(member),
        };
        let mut kinds: Vec<TypeId> = self.types.members(found).into_iter().map(simplify).collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    fn unary(&mut self, node: NodeId, what: &str, found: TypeId, suited: &[TypeId]) -> TypeId {
        let kinds: Vec<TypeId> = self
            .operands(found)
            .into_iter()
            .filter(|it| *it == ANY || suited.contains(it))
            .collect();
        match kinds.is_empty() {
            true => self.error(node, format!("{what} does not work on {}", self.show_base(found))),
            false => self.types.union(kinds),
        }
    }

    fn binary(&mut self, node: NodeId, op: BinaryOp, left: TypeId, right: TypeId) -> TypeId {
        let rights = self.operands(right);
        let pairs = self
            .operands(left)
            .into_iter()
            .flat_map(|left| rights.iter().map(move |&right| (left, right)));
        let results: Vec<TypeId> =
            pairs.filter_map(|(left, right)| self.result(op, left, right)).collect();
        if results.is_empty() {
            let [left, right] = [left, right].map(|it| self.types.without_literals(it));
            self.error(
                node,
                format!(
                    "`{}` does not work on {} and {}",
                    op.sign(),
                    self.show_base(left),
                    self.show_base(right)
                ),
            );
        }
        if op.is_test() { BOOL } else { self.types.union(results) }
    }

    fn result(&self, op: BinaryOp, left: TypeId, right: TypeId) -> Option<TypeId> {
        let is_any = left == ANY || right == ANY;
        let are_numbers = [left, right].iter().all(|&it| it == INT || it == FLOAT);
        let are_strings = [left, right] == [STRING; 2];
        match op.operator() {
            Operator::And | Operator::Or => Some(BOOL),
            Operator::Comparison(op) => {
                (!op.is_ordering() || is_any || are_numbers || are_strings).then_some(BOOL)
            }
            Operator::In => {
                let is_collection = matches!(
                    self.types.get(right),
                    Type::Array(_)
                        | Type::Tuple(_)
                        | Type::AnyTuple
                        | Type::Record(_)
                        | Type::Shape(_)
                );
                (is_collection || right == ANY || right == STRING).then_some(BOOL)
            }
            Operator::Arithmetic(_) if is_any => Some(ANY),
            Operator::Arithmetic(_) if are_strings => (op == BinaryOp::Add).then_some(STRING),
            Operator::Arithmetic(op) if [left, right] == [INT; 2] && op.on_ints(1, 1).is_some() => {
                Some(INT)
            }
            Operator::Arithmetic(op) => {
                op.on_floats(1.0, 1.0).filter(|_| are_numbers).map(|_| FLOAT)
            }
        }
    }
}
