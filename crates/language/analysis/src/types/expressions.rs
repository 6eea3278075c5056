//! The types of expressions.

use langyard_ast::{BinaryOp, Kind, NodeId, Setting, Truth, UnaryOp, View, with_stack};
use langyard_syntax::Diagnostic;

use super::Checker;
use super::members::Write;
use super::table::{ANY, BOOL, Closed, Declared, NULL, STRING, Type, TypeId, VOID};
use crate::resolve::{Otherwise, Role, VariableId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    /// Inside an `Optional`.
    Optional,
}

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
                self.types.shape(entries, Closed(false))
            }
            View::Lambda { .. } => {
                self.deferred.push((node, self.context));
                if self.file == 0 && !self.narrowed.is_empty() {
                    self.narrowed_at.insert(node, self.narrowed.clone());
                }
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
                self.access((node, parent), name, None)
            }
            View::Member { .. } | View::Index { .. } => {
                let found = self.place(node, Use::Read).0;
                self.narrowed_type(node).unwrap_or(found)
            }
            View::Optional { access } => {
                let found = self.place(access, Use::Optional).0;
                self.narrowed_type(node).unwrap_or(found)
            }
            View::Coalesce { value, otherwise } => {
                let (first, second) = (self.check(value), self.check(otherwise));
                let first = if first == NULL { second } else { self.types.without_null(first) };
                self.types.union([first, second])
            }
            View::Range { start, end, .. } => {
                let whole = self.read("Int");
                for end in [start, end] {
                    let found = self.check(end);
                    self.expect(end, found, (whole, None), || {
                        "the end of a range that is no test".to_owned()
                    });
                }
                self.types.add(Type::Array(whole))
            }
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
                let (wanted, found) = (self.place(target, Use::Write), self.check(value));
                self.store(target, wanted, value, found)
            }
            View::Compound { operation } => {
                let View::Binary { op, left, right } = ast.view(operation) else { return ANY };
                let (wanted, operand) = (self.place(left, Use::Write), self.check(right));
                let found = self.binary(node, op, [(left, wanted.0), (right, operand)]);
                self.store(left, wanted, node, found)
            }
            View::Step { target, .. } => {
                let (found, _) = self.place(target, Use::Write);
                self.count(node, found)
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
            View::Binary { op: BinaryOp::In, left, right }
                if let View::Range { start, end, .. } = ast.view(right) =>
            {
                let [part, start, end] = [left, start, end].map(|it| (it, self.check(it)));
                let count = self.found.len();
                self.binary(node, BinaryOp::GreaterOrEqual, [part, start]);
                if self.found.len() == count {
                    self.binary(node, BinaryOp::LessOrEqual, [part, end]);
                }
                BOOL
            }
            View::Binary { op, left, right } => {
                let sides = [left, right].map(|it| (it, self.check(it)));
                self.binary(node, op, sides)
            }
            View::Unary { op: UnaryOp::Not, operand } => {
                self.condition(operand);
                BOOL
            }
            View::Unary { op, operand } => {
                let found = self.check(operand);
                self.unary(node, op, (operand, found))
            }
            _ if let Some((type_name, _)) = ast.extension_literal(node) => self.read(type_name),
            _ => self.literal(node).unwrap_or_else(|| self.statement(node)),
        }
    }

    pub(super) fn instance_of(&mut self, class: Option<Declared>) -> TypeId {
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
            ([only], _) => self.narrowed_type(node).unwrap_or_else(|| self.variable(only.variable)),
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
            _ if self.ast.kind(variable.declaration) == Kind::Variant => {
                self.variant_type(variable.declaration)
            }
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
    fn place(&mut self, node: NodeId, purpose: Use) -> (TypeId, Option<NodeId>) {
        let (View::Member { object, .. } | View::Index { object, .. }) = self.ast.view(node) else {
            return self.part_of(node, ANY, purpose);
        };
        let found = self.check(object);
        let present = match purpose {
            Use::Optional => self.types.without_null(found),
            Use::Read | Use::Write => self.require_present(object, found),
        };
        let (part, annotation) = self.part_of(node, present, purpose);
        let may_lack = present != found || matches!(self.types.get(present), Type::Record(_));
        let null = (purpose == Use::Optional && may_lack).then_some(NULL);
        (self.types.union([part].into_iter().chain(null)), annotation)
    }

    /// The same, for an object of the type `container`.
    fn part_of(
        &mut self,
        node: NodeId,
        container: TypeId,
        purpose: Use,
    ) -> (TypeId, Option<NodeId>) {
        let is_written = purpose == Use::Write;
        match self.ast.view(node) {
            _ if container == NULL && purpose == Use::Optional => (NULL, None),
            View::Member { object, name } => {
                let write = if self.ast.kind(object) == Kind::This {
                    Write::ThroughThis
                } else {
                    Write::Outside
                };
                if !is_written {
                    self.check_export(object, container, name);
                }
                (self.access((object, container), name, is_written.then_some(write)), None)
            }
            View::Index { object, index } => {
                let key = self.check(index);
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
        let tests_presence = truth == Truth::EmptyIsFalse
            && self.types.members(found).contains(&NULL)
            && found != NULL;
        if truth == Truth::ZeroIsTrue || tests_presence || self.fits(found, BOOL) {
            return;
        }
        let message = format!("a condition should be Bool, but this is {}", self.show_base(found));
        if truth == Truth::OnlyBools {
            self.report(test, self.misfit(test, message));
        } else if self.method_for(found, langyard_core::Role::Bool).is_none() {
            self.report(test, Diagnostic::warning(self.ast.span(test), message));
        }
    }
}
