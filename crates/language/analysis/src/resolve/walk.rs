//! What each kind of node declares and uses, in the order in which it runs.

use langyard_ast::{BinaryOp, Holds, Kind, Modifier, NodeId, Slot, Sort, Spec, View, with_stack};

use super::scopes::{Access, Deferred, Key, Resolver};
use super::{BUILTIN_CLASSES, Role, VariableId, is_component};

impl Resolver<'_> {
    pub fn walk(&mut self, node: NodeId) {
        with_stack(|| self.visit(node));
    }

    pub fn walk_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        nodes.into_iter().for_each(|node| self.walk(node));
    }

    fn visit(&mut self, node: NodeId) {
        let ast = self.ast;
        match ast.view(node) {
            View::Name { text } => self.use_name(node, Key::Name(text), Access::Read),
            View::This => self.use_name(node, Key::This, Access::Read),
            View::Super { name } => {
                self.use_name(node, Key::This, Access::Read);
                self.use_name(name, Key::Parent, Access::Read);
            }
            View::Is { value, class } => {
                self.walk_all([value, class]);
                self.found.unknown.pop_if(|&mut (name, _)| {
                    name == class
                        && (BUILTIN_CLASSES.contains(&ast.name(class))
                            || self.environment.extension_types().contains(&ast.name(class)))
                });
            }
            View::Assign { target, value } if ast.kind(target) == Kind::Name => {
                self.walk(value);
                self.target(target, Access::Write);
            }
            View::Compound { operation } => match ast.view(operation) {
                View::Binary { left, right, .. } => {
                    self.target(left, Access::Update);
                    self.walk(right);
                }
                _ => self.walk(operation),
            },
            View::Step { target, .. } => self.target(target, Access::Update),
            View::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
                self.walk(left);
                self.perhaps(right);
            }
            View::Block { body } => self.statements(node, body),
            View::If { test: first, .. }
            | View::Repeat { count: first, .. }
            | View::Switch { subject: first, .. } => {
                self.walk(first);
                ast.children(node).skip(1).for_each(|child| self.perhaps(child));
            }
            View::While { test, body } => {
                self.walk_all(test);
                self.perhaps(body);
            }
            View::DoWhile { .. } | View::Try { .. } | View::Case { .. } => {
                ast.children(node).for_each(|child| self.perhaps(child))
            }
            View::For { start, test, step, body } => {
                let clauses = |this: &mut Self| {
                    this.walk_all(start.into_iter().chain(test));
                    this.perhaps(step);
                    this.perhaps(body);
                };
                if self.is_text_order { clauses(self) } else { self.scoped(node, None, clauses) }
            }
            View::ForEach { name, items, body, index } => {
                self.binding(node, Some(items), [Some(name), index], body)
            }
            View::With { name, value, body } => {
                self.binding(node, Some(value), [Some(name), None], body)
            }
            View::Catch { name, body, annotation } => {
                self.binding(node, annotation, [name, None], body)
            }
            View::Variable { value, annotation, .. } | View::Constant { value, annotation, .. } => {
                self.walk_all(annotation.into_iter().chain(value));
                self.declare(
                    node,
                    if ast.kind(node) == Kind::Constant { Role::Constant } else { Role::Variable },
                );
                value.into_iter().for_each(|value| self.name_equations(node, value));
            }
            View::Function { .. } if self.found.function_of(node).is_some() => {}
            View::Function { .. } => self.declare_function(node),
            View::Lambda { .. } => self.defer(node, false),
            View::Class { members, parent, type_parameters, mixins, interfaces, .. } => {
                self.walk_all(parent.iter().chain(mixins).copied());
                self.define_type(node);
                self.scoped(node, None, |this| {
                    this.members(node, members);
                    this.type_parameters(type_parameters);
                    this.walk_all(interfaces.iter().copied());
                });
            }
            View::Object { members, parent, mixins, .. } => {
                self.walk_all(parent.iter().chain(mixins).copied());
                self.declare(node, Role::Definition);
                self.scoped(node, None, |this| this.members(node, members));
            }
            // It is a function from a parent to a class.
            View::Mixin { .. } => {
                self.defer(node, false);
                self.declare(node, Role::Definition);
            }
            View::Match { subjects, arms } => {
                self.walk_all(subjects.iter().copied());
                arms.iter().for_each(|&arm| self.perhaps(arm));
            }
            View::Arm { .. } | View::Equation { .. } => self.arm(node),
            View::Guards { guards } => guards.iter().for_each(|&guard| self.perhaps(guard)),
            View::Data { .. } => self.data(node),
            View::Unpack { pattern, value } => {
                self.walk(value);
                self.pattern(pattern, Some(Role::Variable));
            }
            View::Let { declarations, body } => {
                self.statements(node, &[declarations, &[body]].concat())
            }
            View::Comprehension { value, clauses } => {
                self.scoped(node, None, |this| this.clauses(clauses, value))
            }
            _ if Kind::NEVER_RUN.contains(&ast.kind(node)) && ast.kind(node) != Kind::Yield => {}
            View::Structure { fields, .. } => {
                self.define_type(node);
                fields.iter().for_each(|&field| self.member(field));
                self.distinct(fields.iter().filter_map(|&field| ast.name_of(field)));
            }
            View::Enum { variants, .. } => {
                self.define_type(node);
                self.distinct(variants.iter().copied());
            }
            View::Interface { type_parameters, .. } | View::Alias { type_parameters, .. } => {
                self.define_type(node);
                self.scoped(node, None, |this| {
                    this.type_parameters(type_parameters);
                    this.walk_all(
                        ast.children(node)
                            .skip(1)
                            .filter(|&child| ast.kind(child) != Kind::TypeParameter),
                    );
                });
            }
            View::Namespace { body, .. } => {
                self.statements(node, body);
                // Its record leaves out what was never declared, so each variable must say whether it was.
                let inside = self
                    .found
                    .scope_of(node)
                    .into_iter()
                    .flat_map(|scope| self.found.scopes[scope].variables.clone());
                inside
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|variable| self.found.variables[variable].is_checked = true);
                self.declare(node, Role::Definition);
            }
            View::Modified { op, declaration } => {
                self.walk(declaration);
                for name in ast.declared_by(ast.unmodified(node).0).filter_map(|it| ast.name_of(it))
                {
                    if let Some(variable) =
                        self.found.variable_of(name).map(|it| &mut self.found.variables[it])
                    {
                        variable.is_exported |= op == Modifier::Export;
                        variable.is_private |= op == Modifier::Private;
                    }
                }
            }
            View::Import { name: Some(_), .. } => drop(self.declare(node, Role::Import)),
            View::Import { path, name: None } => {
                self.bind(node, ast.text(path).rsplit('/').take(1))
            }
            View::Include { path } => {
                let exports = self.environment.import(ast.text(path), ast).names();
                self.bind(node, exports.into_iter());
            }
            View::ImportFrom { names, .. } => {
                for name in names.iter().map(|&imported| ast.name_of(imported).unwrap_or(imported))
                {
                    let variable = self.declare_name(name, node, Role::Import);
                    self.name_type(name, node, variable);
                }
            }
            View::Element { tag, .. } => {
                if is_component(ast.name(tag)) {
                    self.walk(tag);
                    // The function that makes a date is no component.
                    if self.found.variable_of(tag).is_none()
                        && self.environment.extension_types().contains(&ast.name(tag))
                    {
                        self.record(tag, Vec::new(), super::Otherwise::Undefined);
                        self.found.unknown.push((tag, self.scope));
                    }
                    self.found
                        .unbound_tags
                        .extend(self.found.unknown.pop_if(|&mut (name, _)| name == tag));
                }
                self.walk_all(ast.children(node).skip(1));
            }
            View::Meta { .. } | View::Config { .. } => {}
            View::NamedType { name, arguments } => {
                self.type_uses.push((name, self.scope));
                self.walk_all(arguments.iter().copied());
            }
            _ => {
                for (spec, slot) in Spec::of(ast.kind(node)).slots.iter().zip(ast.slots(node)) {
                    match slot {
                        _ if spec.holds == Holds::One(Sort::Name) => {}
                        Slot::Node(child) => self.walk(child),
                        Slot::List(children) => self.walk_all(children.iter().copied()),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Walks the inside of a function, or the value of a field.
    pub fn function(&mut self, &Deferred { node, function, scope, has_this, .. }: &Deferred) {
        self.scope = scope;
        self.scoped(node, Some(function), |this| {
            this.found.functions[function].this =
                has_this.then(|| this.declare_key(Some(Key::This), Role::Hidden, node, node));
            let (parameters, body, result) = match this.ast.view(node) {
                View::Function { parameters, body, result, type_parameters, .. } => {
                    this.type_parameters(type_parameters);
                    (parameters, Some(body), result)
                }
                View::Lambda { parameters, body, result } => (parameters, Some(body), result),
                View::Mixin { members, .. } => return this.members(node, members),
                View::Variable { value, .. }
                | View::Constant { value, .. }
                | View::Parameter { default: value, .. } => (&[][..], value, None),
                _ => return,
            };
            for &parameter in parameters {
                if let View::Parameter { annotation, default, .. } = this.ast.view(parameter) {
                    this.walk_all(annotation);
                    this.perhaps(default);
                    this.declare(parameter, Role::Parameter);
                }
            }
            this.walk_all(result.into_iter().chain(body));
            body.into_iter().for_each(|body| this.name_equations(node, body));
        });
    }

    fn target(&mut self, target: NodeId, access: Access) {
        match self.ast.name_symbol(target) {
            Some(name) => self.use_name(target, Key::Name(name), access),
            None => self.walk(target),
        }
    }

    fn binding(
        &mut self,
        node: NodeId,
        outside: Option<NodeId>,
        names: [Option<NodeId>; 2],
        body: NodeId,
    ) {
        self.walk_all(outside);
        self.scoped(node, None, |this| {
            names
                .into_iter()
                .flatten()
                .for_each(|name| _ = this.declare_name(name, node, Role::Parameter));
            this.walk(body);
        });
    }

    /// The first variable of the scope holds the parent.
    fn members(&mut self, owner: NodeId, members: &[NodeId]) {
        let ast = self.ast;
        self.declare_key(Some(Key::Parent), Role::Hidden, owner, owner);
        members.iter().for_each(|&member| self.member(member));
        self.distinct(members.iter().filter_map(|&member| ast.name_of(ast.unmodified(member).0)));
    }

    fn member(&mut self, member: NodeId) {
        let (node, modifiers) = self.ast.unmodified(member);
        let has_this = !modifiers.has(Modifier::Static) && self.ast.kind(node) != Kind::Parameter;
        match self.ast.view(node) {
            View::Function { .. } => self.defer(node, has_this),
            View::Variable { value, annotation, .. }
            | View::Constant { value, annotation, .. }
            | View::Parameter { default: value, annotation, .. } => {
                self.walk_all(annotation);
                if value.is_some() {
                    self.defer(node, has_this);
                }
            }
            _ => {}
        }
    }

    pub fn bind<'name>(&mut self, import: NodeId, names: impl Iterator<Item = &'name str>) {
        for name in names.filter_map(|name| self.ast.symbol(name)) {
            let variable = self.declare_key(Some(Key::Name(name)), Role::Import, import, import);
            self.types.insert((self.scope, name), (import, Some(variable)));
            self.found.bound_by.entry(import).or_default().push(variable);
        }
    }

    pub fn define_type(&mut self, declaration: NodeId) {
        let variable = self.declare(declaration, Role::Definition);
        self.ast
            .name_of(declaration)
            .into_iter()
            .for_each(|name| self.name_type(name, declaration, variable));
    }

    fn name_type(&mut self, name: NodeId, declaration: NodeId, variable: Option<VariableId>) {
        self.types.extend(
            self.ast.name_symbol(name).map(|name| ((self.scope, name), (declaration, variable))),
        );
    }

    pub fn type_parameters(&mut self, parameters: &[NodeId]) {
        for &parameter in parameters {
            if let View::TypeParameter { name, default } = self.ast.view(parameter) {
                self.name_type(name, parameter, None);
                self.walk_all(default);
            }
        }
    }

    /// Notes the members that have the name of an earlier one.
    fn distinct(&mut self, names: impl Iterator<Item = NodeId>) {
        let mut seen = rustc_hash::FxHashMap::default();
        for name in names {
            let earlier = self.ast.name_symbol(name).and_then(|symbol| seen.insert(symbol, name));
            self.found.duplicates.extend(earlier.map(|earlier| (name, earlier)));
        }
    }
}
