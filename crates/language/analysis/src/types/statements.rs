//! Checks statements, declarations and the insides of functions.

use langyard_ast::{Kind, NodeId, View};
use rustc_hash::FxHashSet;

use super::table::{ANY, Closed, INT, STRING, Type, TypeId, VOID};
use super::{Checker, Context};
use crate::flow;

impl Checker<'_> {
    pub(super) fn statements(&mut self, body: &[NodeId]) -> TypeId {
        let mark = self.narrowed.len();
        let mut last = VOID;
        for &statement in body {
            last = self.check(statement);
            let is_idle = self.ast.kind(statement) == Kind::Name && Some(&statement) != body.last();
            if is_idle && matches!(self.types.get(last), Type::Function(_)) {
                let message =
                    format!("`{}` is a function, and is not called here", self.ast.name(statement));
                self.report(statement, self.misfit(statement, message));
            }
            if Some(&statement) != body.last() {
                self.narrow_after(statement);
            }
        }
        self.narrowed.truncate(mark);
        last
    }

    pub(super) fn statement(&mut self, node: NodeId) -> TypeId {
        let ast = self.ast;
        match ast.view(node) {
            View::Block { body } | View::Sequence { body } => return self.statements(body),
            View::If { test, then, otherwise } => {
                self.condition(test);
                let then = self.given(test, true, |this| this.check(then));
                let otherwise =
                    otherwise.map_or(VOID, |it| self.given(test, false, |this| this.check(it)));
                return self.types.union([then, otherwise]);
            }
            View::While { test: Some(test), body } => {
                self.condition(test);
                self.given(test, true, |this| this.check(body));
            }
            View::While { .. } | View::DoWhile { .. } | View::For { .. } => {
                let test = match ast.view(node) {
                    View::While { test, .. } | View::For { test, .. } => test,
                    _ => ast.children(node).last(),
                };
                ast.children(node).for_each(|child| {
                    if Some(child) == test { self.condition(child) } else { _ = self.check(child) }
                });
            }
            View::ForEach { name, items, body, index } => {
                let (element, key) = self.iterated(items);
                self.bind_name(Some(name), element);
                self.bind_name(index, key);
                self.check(body);
            }
            View::Repeat { count, body } => {
                let (found, wanted) = (self.check(count), self.read("Int"));
                self.expect(count, found, (wanted, None), || "the count".to_owned());
                self.check(body);
            }
            View::Switch { subject, cases } => {
                self.switch(node, subject, cases);
                return ANY;
            }
            View::Match { subjects, arms } => return self.matching(node, subjects, arms),
            View::Guards { guards } => {
                let bodies: Vec<TypeId> = guards.iter().map(|&it| self.check(it)).collect();
                return self.types.union(bodies);
            }
            View::Guard { test, body } => return self.guarded(test, body),
            View::Let { declarations, body } => {
                return self.statements(&[declarations, &[body]].concat());
            }
            View::Unpack { pattern, value } => {
                let found = self.check(value);
                let found = self.types.widen(found);
                self.pattern(pattern, found);
            }
            View::Comprehension { value, clauses } => return self.comprehension(value, clauses),
            View::Cons { head, tail } => return self.cons(head, tail),
            View::Data { variants, .. } => {
                variants.iter().for_each(|&it| _ = self.variant_type(it))
            }
            View::Mixin { members, .. } | View::Object { members, .. } => {
                let context = Context { class: None, ..self.context };
                self.deferred.extend(members.iter().map(|&it| (ast.unmodified(it).0, context)));
            }
            _ if Kind::NEVER_RUN.contains(&ast.kind(node)) && ast.kind(node) != Kind::Yield => {
                return ANY;
            }
            View::Catch { name, body, .. } => {
                self.bind_name(name, STRING);
                self.check(body);
            }
            View::With { name, value, body } => {
                let found = self.check(value);
                let inferred = self.inferred(name, value, found);
                self.bind_name(Some(name), inferred);
                return self.check(body);
            }
            View::Return { value } => {
                let found = value.map_or(VOID, |value| self.check(value));
                self.expect(value.unwrap_or(node), found, self.context.result, || {
                    "the result".to_owned()
                });
                return ANY;
            }
            View::Variable { name, .. } | View::Constant { name, .. } => {
                let declared = self.initializer(node);
                self.bind_name(Some(name), declared);
            }
            View::Function { name, .. } => {
                self.deferred.push((node, self.context));
                let declared = self.function_type(node);
                self.bind_name(Some(name), declared);
            }
            View::Class { name, members, .. }
            | View::Structure { name, fields: members }
            | View::Enum { name, variants: members } => {
                let class = if ast.kind(node) == Kind::Class {
                    Some(self.here(node))
                } else {
                    self.context.class
                };
                self.deferred.extend(
                    members.iter().map(|&member| {
                        (ast.unmodified(member).0, Context { class, ..self.context })
                    }),
                );
                self.check_interfaces(node);
                let definition = self.types.add(Type::Definition(self.here(node)));
                self.bind_name(
                    Some(name),
                    if self.doubt.touches(ast.span(node)) { ANY } else { definition },
                );
            }
            View::Alias { annotation, .. } | View::Signature { annotation, .. } => {
                _ = self.stated(annotation)
            }
            View::Interface { members, .. } => {
                members.iter().for_each(|&member| _ = self.check(member))
            }
            View::Namespace { name, body } => {
                self.statements(body);
                let resolution = self.resolution;
                let declared = resolution
                    .scope_of(node)
                    .into_iter()
                    .flat_map(|scope| &resolution.scopes[scope].variables);
                let public = declared.filter(|&&it| !resolution.variables[it].is_private);
                let entries: Vec<_> = public
                    .filter_map(|&it| {
                        Some((ast.text(resolution.variables[it].name?).into(), self.variable(it)))
                    })
                    .collect();
                let record = self.types.shape(entries, Closed(true));
                self.bind_name(Some(name), record);
            }
            View::Import { .. } | View::ImportFrom { .. } | View::Include { .. } => {
                self.import(node)
            }
            View::Discard { value: inner } | View::Modified { declaration: inner, .. } => {
                _ = self.check(inner)
            }
            _ => {
                ast.children(node).for_each(|child| _ = self.check(child));
                return ANY;
            }
        }
        VOID
    }

    fn check_interfaces(&mut self, class: NodeId) {
        let View::Class { name, interfaces, .. } = self.ast.view(class) else { return };
        for &interface in interfaces {
            let (wanted, own) = (self.stated(interface), self.instance_of(Some(self.here(class))));
            self.expect(name, own, (wanted, Some(interface)), || "the class".to_owned());
        }
    }

    fn switch(&mut self, node: NodeId, subject: NodeId, cases: &[NodeId]) {
        let (ast, found, mut named) = (self.ast, self.check(subject), FxHashSet::default());
        for &case in cases {
            let View::Case { value, body } = ast.view(case) else { continue };
            if let Some(value) = value {
                let own = self.check(value);
                self.check_equality(value, [(subject, found), (value, own)], true);
                if let (View::Member { name, .. }, true) = (ast.view(value), own == found) {
                    named.insert(ast.name(name));
                }
            }
            self.check(body);
        }
        if let Type::Instance(owner, _) = self.types.get(found)
            && let View::Enum { variants, .. } = self.ast_of(owner).view(owner.node)
            && variants.iter().all(|&variant| named.contains(self.ast_of(owner).name(variant)))
            && self.file == 0
        {
            self.exhaustive.insert(node);
        }
    }

    /// Checks the body of a function, or the value of a field. Returns the type of a body that is an expression.
    pub(super) fn inside(&mut self, node: NodeId) -> Option<TypeId> {
        let (View::Function { parameters, body, result, .. }
        | View::Lambda { parameters, body, result }) = self.ast.view(node)
        else {
            self.initializer(node);
            return None;
        };
        let own = self.function_type(node);
        let signature = if let Type::Function(signature) = self.types.get(own) {
            Some(signature)
        } else {
            None
        };
        let mut returned =
            signature.as_ref().map_or(ANY, |it| self.result_after(it, parameters.len()));
        if self.ast.plain_body(body).1 {
            let outcome = self.types.awaited(returned);
            returned = self.types.union([outcome, returned]);
        }
        self.context.result = (returned, result);
        for (index, &parameter) in parameters.iter().enumerate() {
            self.initializer(parameter);
            let is_stated = self.annotation_of(parameter).or(self.signature_of(node)).is_some();
            if let Some(name) =
                self.ast.name_of(parameter).filter(|_| !is_stated && !self.checks.implicit_any)
            {
                self.error(name, format!("`{}` needs a type", self.ast.name(name)));
            }
            let declared = signature.as_ref().and_then(|it| it.parameters.get(index).copied());
            self.bind_name(self.ast.name_of(parameter), declared.unwrap_or(ANY));
        }
        let found = self.check(body);
        if let Some(last) = flow::final_expression(self.ast, body, result) {
            self.expect_result(last, found);
        } else if let Some(result) = result
            && !self.fits(VOID, returned)
            && self.ast.kind(self.ast.plain_body(body).0) != Kind::Nil
            && !self.doubt.touches(self.ast.span(node))
            && flow::may_finish(self.ast, &self.exhaustive, body)
        {
            let stated = self.stated(result);
            let message = format!("the function can end without giving {}", self.show(stated));
            self.report(result, self.misfit(result, message));
        }
        (flow::final_expression(self.ast, body, result) == Some(body)).then_some(found)
    }

    /// Checks the first value of a variable, a field or a parameter, and returns its type.
    fn initializer(&mut self, declaration: NodeId) -> TypeId {
        let (View::Variable { name, value, .. }
        | View::Constant { name, value, .. }
        | View::Parameter { name, default: value, .. }) = self.ast.view(declaration)
        else {
            return ANY;
        };
        let (annotation, text) = (self.annotation_of(declaration), self.ast.name(name));
        let stated = self.stated(annotation);
        let Some(value) = value else { return stated };
        let found = self.check(value);
        self.expect(value, found, (stated, annotation), || format!("`{text}`"));
        match annotation {
            Some(_) => stated,
            None if self.ast.kind(declaration) == Kind::Constant
                && self.types.base(found) != found =>
            {
                found
            }
            None if self.ast.kind(declaration) == Kind::Parameter => self.types.widen(found),
            None => self.inferred(name, value, found),
        }
    }

    /// The type of a variable that starts with a value. One that only names what is read elsewhere is no wider.
    fn inferred(&mut self, name: NodeId, value: NodeId, found: TypeId) -> TypeId {
        let is_read = matches!(
            self.ast.kind(value),
            Kind::Name | Kind::Member | Kind::Optional | Kind::Coalesce | Kind::Call
        );
        let is_exact = is_read
            && self.is_steady(name)
            && self.is_steady(value)
            && self.types.members(found).len() > 1;
        let widened = self.types.widen(found);
        // A sum that starts at 0 goes on with decimals.
        if is_exact {
            found
        } else if self.is_steady(name) {
            widened
        } else {
            self.as_receiver(widened)
        }
    }

    pub(super) fn bind_name(&mut self, name: Option<NodeId>, declared: TypeId) {
        if let Some(variable) = name.and_then(|name| self.resolution.variable_of(name)) {
            self.variables.insert((self.file, variable), declared);
        }
    }

    /// The types of the elements of a collection, and of their indexes.
    pub(super) fn iterated(&mut self, items: NodeId) -> (TypeId, TypeId) {
        let (found, count) = (self.check(items), self.read("Int"));
        let found = self.require_present(items, found);
        let (element, key) = match self.types.get(self.types.base(found)) {
            Type::Array(element) => (element, count),
            Type::Tuple(items) => (self.types.union(items.iter().copied()), count),
            Type::Record(value) => (value, STRING),
            Type::Shape(..) => (ANY, STRING),
            Type::Basic("String") => (STRING, count),
            Type::Definition(owner) if owner.kind == Kind::Enum => {
                (self.types.add(Type::Instance(owner, [].into())), INT)
            }
            Type::Basic(_) | Type::Function(_) | Type::Promise(_) if found != ANY => (
                self.error(
                    items,
                    format!(
                        "this is {}, which has no elements to go through",
                        self.show_base(found)
                    ),
                ),
                ANY,
            ),
            _ => (ANY, ANY),
        };
        let is_read = matches!(self.ast.kind(items), Kind::Name | Kind::Member);
        (if is_read { element } else { self.types.widen(element) }, key)
    }
}
