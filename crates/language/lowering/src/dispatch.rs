//! The meaning of each kind of node.

use langyard_analysis::resolve::BUILTIN_CLASSES;
use langyard_ast::{Kind, NodeId, Setting, Spec, View, with_stack};
use langyard_core::{Constant, Expr, ExprId, Primitive, Tag};

use crate::Lowering;
use crate::control::Jump;

impl Lowering<'_> {
    /// A node whose value is used.
    pub fn value(&mut self, node: NodeId) -> ExprId {
        let value = self.node(node, true);
        match self.ast.has(Setting::VoidIsNull) && self.may_be_void(node) {
            true => self.replacing(value, Tag::Void, Constant::Null),
            false => value,
        }
    }

    pub fn values(&mut self, nodes: &[NodeId]) -> Box<[ExprId]> {
        nodes.iter().map(|&node| self.value(node)).collect()
    }

    /// A node whose value is not used.
    pub fn effect(&mut self, node: NodeId) -> ExprId {
        self.node(node, false)
    }

    /// Unless it `is_used`, the result may have any value.
    pub fn node(&mut self, node: NodeId, is_used: bool) -> ExprId {
        if let Some(variable) = self.held(node) {
            return self.get(variable);
        }
        let hook = self.before_statement(node);
        let lowered = with_stack(|| self.dispatch(node, is_used));
        hook.map_or(lowered, |hook| self.sequence([hook, lowered]))
    }

    fn dispatch(&mut self, node: NodeId, is_used: bool) -> ExprId {
        let ast = self.ast;
        match ast.view(node) {
            View::Nil | View::Invalid => self.void(),
            View::Signature { .. } | View::Meta { .. } | View::Config { .. } => self.void(),
            View::Null => self.constant(Constant::Null),
            View::True => self.bool(true),
            View::False => self.bool(false),
            View::Int { value } if self.module.flavor.floats_only => {
                self.constant(Constant::Float(value as f64))
            }
            View::Int { value } => self.int(value),
            View::Float { value } => self.constant(Constant::Float(value)),
            View::Decimal { value }
            | View::Date { value }
            | View::DateTime { value }
            | View::Duration { value }
            | View::Regex { value } => {
                let literal = Constant::Extension(ast.kind(node).name(), ast.text(value).into());
                self.at(node, Expr::Constant(literal))
            }
            View::Range { op, start, end } => self.range_array(node, op, [start, end]),
            View::Optional { access } => self.optional_access(access, None),
            View::Coalesce { value, otherwise } => self.coalesce(value, otherwise),
            View::String { value } | View::Char { value } => {
                self.at(node, Expr::Constant(Constant::String(ast.text(value).into())))
            }
            View::Template { parts } => self.apply(node, Primitive::Template, parts),
            View::Array { items } => self.apply(node, Primitive::Array, items),
            View::Tuple { items } => self.apply(node, Primitive::Tuple, items),
            View::Record { entries } => self.record(node, entries),
            View::Lambda { .. } => self.function_value(node),
            View::Element { tag, attributes, children } => {
                self.markup(node, tag, attributes, children)
            }
            View::Await { value } => self.apply(node, Primitive::Await, &[value]),

            View::Name { .. } if ast.has(Setting::Curried) => self.read_curried(node),
            View::Name { .. } | View::This => self.read(node),
            View::Member { .. } if let Some(export) = self.builtin_export(node) => export,
            View::Member { .. } | View::Super { .. } => {
                let access = self.access(node);
                self.at(node, Expr::Member(access))
            }
            View::Index { object, index } => {
                let operands = [self.value(object), self.index(index)];
                self.primitive(node, Primitive::Element, &operands)
            }
            View::Call { callee, arguments } => self.call(node, callee, arguments),
            View::Is { value, class } => self.is(node, value, class),
            View::Assign { target, value } => self.assignment(node, target, value, is_used),
            View::Compound { operation } => self.compound(node, operation, is_used),
            View::Step { op, target } => self.step(node, op, target, is_used),
            View::Binary { op, left, right } => self.binary(node, op, left, right),
            View::Unary { op, operand } => self.unary(node, op, operand),

            View::Block { body } | View::Sequence { body } => self.statements(node, body, is_used),
            View::Discard { value } => {
                let parts = [self.effect(value), self.void()];
                self.sequence(parts)
            }
            View::If { test, then, otherwise } => {
                let (test, then) = (self.test(test), self.node(then, is_used));
                let otherwise = self.optional(otherwise, is_used);
                self.choose(test, then, otherwise)
            }
            View::While { test, body } => self.clauses(node, [None, test, None], body),
            View::For { start, test, step, body } => self.clauses(node, [start, test, step], body),
            View::DoWhile { body, test } => self.do_while(node, body, test),
            View::ForEach { name, items, body, index: None }
                if let View::Range { op, start, end } = ast.view(items) =>
            {
                self.range_loop((node, name, body), op, [start, end])
            }
            View::ForEach { name, items, body, index } => {
                self.for_each(node, (name, index), items, body)
            }
            View::Repeat { count, body } => self.repeat(node, count, body),
            View::Switch { subject, cases } => self.switch(subject, cases, is_used),
            View::Break => self.jump(Jump::Break, None),
            View::Continue => self.jump(Jump::Continue, None),
            View::Return { value } => {
                let result = self.result(value);
                self.jump(Jump::Return, Some(result))
            }
            View::Throw { value } => self.apply(node, Primitive::Throw, &[value]),
            View::Try { body, catches, finally } => {
                self.attempt(node, body, catches, finally, is_used)
            }
            View::With { name, value, body } => {
                let mut parts = self.enter_scope(node);
                parts.extend([self.declaration(name, Some(value)), self.node(body, is_used)]);
                self.sequence(parts)
            }

            View::Variable { name, value, .. } | View::Constant { name, value, .. } => {
                self.declaration(name, value)
            }
            View::Interface { name, .. } | View::Alias { name, .. } => self.declaration(name, None),
            View::Function { name, .. } if self.is_hoisted(node, name) => self.void(),
            View::Function { .. } => self.bind_function(node),
            View::Class { name, members, parent, mixins, .. }
            | View::Object { name, members, parent, mixins } => {
                self.class(node, name, members, (parent, mixins))
            }
            View::Structure { name, fields } => self.class(node, name, fields, (None, &[])),
            View::Mixin { name, .. } => {
                let function = self.closure(node, false);
                self.declare(name, function)
            }
            View::Enum { name, variants } => self.enumeration(node, name, variants),
            View::Namespace { name, body } => self.namespace(node, name, body),
            View::Modified { declaration, .. } => self.node(declaration, is_used),
            View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path } => {
                self.import(node, ast.text(path))
            }

            View::Match { subjects, arms } => self.matching(node, subjects, arms, is_used),
            View::Guards { .. } => self.guards(node, is_used),
            View::Data { .. } => self.data(node),
            View::Unpack { pattern, value } => self.unpack(pattern, value),
            View::Let { declarations, body } => {
                self.statements(node, &[declarations, &[body]].concat(), is_used)
            }
            View::Comprehension { value, clauses } => self.comprehension(node, value, clauses),
            View::Cons { head, tail } => self.cons(node, head, tail),
            View::Compose { outer, inner } => self.compose(node, [outer, inner]),
            View::Partial { operation } => self.partial(node, operation),
            View::Fact { .. }
            | View::Rule { .. }
            | View::Query { .. }
            | View::Goal { .. }
            | View::NotProvable { .. }
            | View::Findall { .. }
            | View::Forall { .. }
            | View::Unify { .. }
            | View::Evaluate { .. }
            | View::Yield { .. } => self.fail(node, langyard_analysis::never_runs(ast.kind(node))),

            View::Program { .. }
            | View::Async { .. }
            | View::Entry { .. }
            | View::Rename { .. }
            | View::Case { .. }
            | View::Catch { .. }
            | View::Arm { .. }
            | View::Equation { .. }
            | View::Guard { .. }
            | View::Variant { .. }
            | View::Generator { .. }
            | View::NamePattern { .. }
            | View::ValuePattern { .. }
            | View::TuplePattern { .. }
            | View::ListPattern { .. }
            | View::ConsPattern { .. }
            | View::ConstructorPattern { .. }
            | View::RecordPattern { .. }
            | View::EntryPattern { .. }
            | View::OrPattern { .. }
            | View::AsPattern { .. }
            | View::TypeVariable { .. }
            | View::Wildcard
            | View::Hole
            | View::Parameter { .. }
            | View::TypeParameter { .. }
            | View::NamedType { .. }
            | View::ArrayType { .. }
            | View::TupleType { .. }
            | View::UnionType { .. }
            | View::FunctionType { .. }
            | View::LiteralType { .. }
            | View::IndexedType { .. }
            | View::PhantomType { .. }
            | View::Setting { .. }
            | View::Builtins { .. }
            | View::Constructor { .. }
            | View::OperatorMethods { .. }
            | View::NullText { .. }
            | View::BoolTexts { .. }
            | View::FunctionText { .. }
            | View::BuiltinText { .. }
            | View::ClassText { .. }
            | View::InstanceText { .. }
            | View::TypeName { .. } => {
                unreachable!("it stands only inside a node that takes it apart")
            }
        }
    }

    pub fn optional(&mut self, node: Option<NodeId>, is_used: bool) -> ExprId {
        match node {
            Some(node) => self.node(node, is_used),
            None => self.void(),
        }
    }

    /// The statements of the scope that `node` opens, if it opens one.
    pub fn statements(&mut self, node: NodeId, body: &[NodeId], is_used: bool) -> ExprId {
        let mut parts = self.enter_statements(node, body);
        let Some((&last, earlier)) = body.split_last() else {
            parts.push(self.void());
            return self.sequence(parts);
        };
        earlier.iter().for_each(|&statement| parts.push(self.effect(statement)));
        parts.push(self.node(last, is_used));
        self.sequence(parts)
    }

    /// What must run before them.
    pub fn enter_statements(&mut self, node: NodeId, body: &[NodeId]) -> Vec<ExprId> {
        let (ast, mut parts) = (self.ast, self.enter_scope(node));
        parts.extend(langyard_analysis::flow::data_types(ast, body).map(|it| self.data(it)));
        parts
    }

    pub fn apply(&mut self, node: NodeId, primitive: Primitive, operands: &[NodeId]) -> ExprId {
        let operands = self.values(operands);
        self.at(node, Expr::Primitive(primitive, operands))
    }

    pub fn record(&mut self, node: NodeId, entries: &[NodeId]) -> ExprId {
        let entry = |&entry: &NodeId| {
            let View::Entry { key, value } = self.ast.view(entry) else { return None };
            Some((self.name(key), self.value(value)))
        };
        let entries = entries.iter().filter_map(entry).collect();
        self.at(node, Expr::Record(entries))
    }

    /// In a language with only floats, a whole one serves as an index.
    pub fn index(&mut self, node: NodeId) -> ExprId {
        let index = self.value(node);
        match self.module.flavor.floats_only {
            true => self.primitive(node, Primitive::Narrow, &[index]),
            false => index,
        }
    }

    fn is(&mut self, node: NodeId, value: NodeId, class: NodeId) -> ExprId {
        let name = self.ast.name(class);
        let is_builtin =
            BUILTIN_CLASSES.contains(&name) && self.resolution.variable_of(class).is_none();
        match Tag::ALL[1..].iter().find(|tag| is_builtin && tag.type_name() == name) {
            Some(&tag) => {
                let value = self.value(value);
                self.has_tag(tag, value)
            }
            None if self.resolution.variable_of(class).is_none()
                && self.environment.extension_types().contains(&name) =>
            {
                let operands = [self.apply(node, Primitive::TypeName, &[value]), self.string(name)];
                self.at(node, Expr::Compare(langyard_core::Comparison::Equal, operands))
            }
            None => {
                let operands = [self.value(value), self.uncurried(class)];
                self.primitive(node, Primitive::IsInstance, &operands)
            }
        }
    }

    /// Under `VoidIsNull`, only statements can, and calls that may lead outside the module.
    fn may_be_void(&self, node: NodeId) -> bool {
        if let View::Call { callee, .. } = self.ast.view(node) {
            return self.fixed_function(callee).is_none();
        }
        let kind = self.ast.kind(node);
        matches!(kind, Kind::Nil | Kind::Await)
            || !matches!(Spec::of(kind).group, "Values" | "Names and access" | "Operators")
    }
}
