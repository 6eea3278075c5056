//! Functions, and the file itself, which is the first of them.

use langyard_analysis::flow;
use langyard_analysis::resolve::{Role, TOP_SCOPE};
use langyard_ast::{ENTRY_FUNCTION, NodeId, Setting, View};
use langyard_core::{
    Arity, Constant, Expr, ExprId, Function, Hook, Parameter, Primitive, Storage, Style, Tag,
    VariableId,
};

use crate::{Context, Due, Lowering, Purpose};

pub const ANONYMOUS: &str = "<anonymous>";

impl<'a> Lowering<'a> {
    pub fn file(&mut self, purpose: Purpose<'a>) {
        let (ast, resolution, root) = (self.ast, self.resolution, self.ast.root());
        // A field whose value is a constant has a function that is never made.
        let (nothing, empty) = (self.void(), langyard_core::Text::default());
        let unused = |_| Function {
            name: empty.clone(),
            text: empty.clone(),
            this: None,
            parameters: Vec::new(),
            arity: Arity::ANY,
            captures: Vec::new(),
            is_async: false,
            body: nothing,
            span: ast.span(root),
        };
        self.module.functions = (0..resolution.functions.len()).map(unused).collect();
        let named = |&id: &VariableId| Some((ast.text(resolution.variables[id].name?).into(), id));
        self.module.top_variables =
            resolution.scopes[TOP_SCOPE].variables.iter().filter_map(named).collect();

        let given = if let Purpose::Input(constants) = purpose {
            self.session = Some((self.hidden_variable(Storage::Global), constants));
            Vec::from_iter(self.session.map(|it| it.0))
        } else {
            resolution.parameters.clone()
        };
        let mut parts = Vec::from_iter(self.start_debugging());
        let parameters = given.into_iter().map(|it| self.parameter(it, None, &mut parts)).collect();
        parts.extend(self.builtin_module_caches());
        for prelude in ast.prelude_imports() {
            parts.push(self.effect(prelude));
        }
        let main = self.entry_function().filter(|_| matches!(purpose, Purpose::Program));
        let is_import = matches!(purpose, Purpose::Import | Purpose::Prelude);
        let mut value = self.statements(root, ast.body(), main.is_none() && !is_import);
        // A session shows no void, and so where that is null, no null.
        if self.session.is_some() && ast.has(Setting::VoidIsNull) {
            value = self.replacing(value, Tag::Null, Constant::Void);
        }
        parts.push(value);
        parts.extend(is_import.then(|| self.exports()));
        parts.extend(main.map(|main| self.call_entry(main)));
        let body = self.sequence(parts);
        let body = self.watched(
            body,
            if matches!(purpose, Purpose::Program) { Hook::Uncaught } else { Hook::Unwind },
        );
        self.module.runs_main = main.is_some();
        let file = &mut self.module.functions[0];
        (file.parameters, file.body) = (parameters, body);
    }

    fn entry_function(&self) -> Option<VariableId> {
        let is_entry = |&id: &VariableId| {
            let variable = &self.resolution.variables[id];
            variable.role == Role::Function
                && variable.name.is_some_and(|it| self.ast.text(it) == ENTRY_FUNCTION)
        };
        let mut declared = self.resolution.scopes[TOP_SCOPE].variables.iter().copied();
        declared.rfind(is_entry).filter(|_| self.ast.has(Setting::RunsMain))
    }

    /// The call has no place in the text, and so no frame in a traceback.
    fn call_entry(&mut self, main: VariableId) -> ExprId {
        let declaration = self.ast.view(self.resolution.variables[main].declaration);
        let takes_arguments = !matches!(declaration, View::Function { parameters: [], .. });
        let primitive = |this: &mut Self, it, operands: &[ExprId]| {
            this.add(Expr::Primitive(it, operands.into()))
        };
        let arguments = takes_arguments.then(|| primitive(self, Primitive::Arguments, &[]));
        let callee = self.get(main);
        let call = self.add(Expr::Call { callee, arguments: arguments.as_slice().into() });
        let outcome = primitive(self, Primitive::Await, &[call]);
        let (is_skipped, nothing) = (primitive(self, Primitive::SkipsMain, &[]), self.void());
        self.choose(is_skipped, nothing, outcome)
    }

    fn exports(&mut self) -> ExprId {
        let (ast, null) = (self.ast, self.constant(Constant::Null));
        let entry =
            |name| Some((self.name(name), self.get_or(self.resolution.variable_of(name)?, null)));
        let entries = ast.exports().filter_map(|it| ast.name_of(it)).filter_map(entry).collect();
        self.add(Expr::Record(entries))
    }

    /// Of a function, a lambda or the value of a field.
    pub fn closure(&mut self, node: NodeId, gives_object: bool) -> ExprId {
        self.due.push(Due { node, class: self.context.class, gives_object });
        let function = self.resolution.function_of(node);
        self.at(node, Expr::Closure(function.expect("the resolver has seen every function")))
    }

    pub fn bind_function(&mut self, node: NodeId) -> ExprId {
        let closure = self.function_value(node);
        self.declare(self.ast.name_of(node).expect("a function has a name"), closure)
    }

    pub fn is_hoisted(&self, function: NodeId, name: NodeId) -> bool {
        let scope = self.resolution.variable_of(name).map(|it| self.resolution.variables[it].scope);
        scope.is_some_and(|it| self.resolution.scopes[it].hoisted.binary_search(&function).is_ok())
    }

    pub fn function(&mut self, &Due { node, class, gives_object }: &Due) {
        let (ast, resolution) = (self.ast, self.resolution);
        let function = resolution.function_of(node).expect("the resolver has seen every function");
        let gives_float = self.widening.applies_to(node);
        let name = ast.name_of(node).map_or(ANONYMOUS, |name| ast.name(name));
        self.context = Context {
            function,
            name: name.into(),
            class,
            gives_float,
            gives_object,
            ..Context::default()
        };
        let (mut parts, mut parameters) = (self.enter_scope(node), Vec::new());
        let (declared, body, gives_body) =
            if let View::Function { parameters, body, result, .. }
            | View::Lambda { parameters, body, result } = ast.view(node)
            {
                (
                    parameters,
                    Some(body),
                    flow::final_expression(ast, body, result).is_some() && !gives_object,
                )
            } else {
                (&[][..], crate::definitions::initializer(ast, node), true)
            };
        for &parameter in declared {
            let View::Parameter { name, default, .. } = ast.view(parameter) else { continue };
            let variable = resolution.variable_of(name).expect("the resolver has seen it");
            parameters.push(self.parameter(variable, default, &mut parts));
        }
        let (body, is_async) = body.map(|it| ast.plain_body(it)).unzip();
        let is_async = is_async == Some(true);
        if let View::Mixin { name, members } = ast.view(node) {
            let parent = self.parent_variable(node).expect("the resolver has seen it");
            parameters.push(self.parameter(parent, None, &mut parts));
            parts.push(self.mixed_class(node, name, members, parent));
        } else if let Some(body) = body {
            if ast.has(Setting::TailCalls) && !(is_async || gives_object) {
                self.find_tail_calls(node, (body, gives_body), &parameters);
            }
            if !gives_body {
                parts.push(self.effect(body));
            }
            parts.push(self.result(gives_body.then_some(body)));
        }
        let body = self.sequence(parts);
        let is_mixin = ast.kind(node) == langyard_ast::Kind::Mixin;
        let body = self.repeated_by_tail_calls(node, body);
        self.module.functions[function] = Function {
            name: name.into(),
            text: Style::fill(self.conventions.function_text, name),
            this: resolution.functions[function].this,
            parameters,
            arity: if is_mixin { Arity { least: 1, most: 1 } } else { self.arity(declared) },
            captures: resolution.functions[function].captures.clone(),
            is_async,
            body: self.watched(body, Hook::Unwind),
            span: ast.span(node),
        };
    }

    pub fn arity(&self, parameters: &[NodeId]) -> Arity {
        if self.ast.has(Setting::LooseArity) {
            return Arity::ANY;
        }
        let is_required =
            |&it: &NodeId| matches!(self.ast.view(it), View::Parameter { default: None, .. });
        Arity {
            least: parameters.iter().rposition(is_required).map_or(0, |last| last + 1),
            most: parameters.len(),
        }
    }

    /// An argument that needs any work comes in a variable of its own, and `parts` gets that work.
    fn parameter(
        &mut self,
        variable: VariableId,
        default: Option<NodeId>,
        parts: &mut Vec<ExprId>,
    ) -> Parameter {
        // What the host gives a language with only floats is one already.
        let is_float = self.module.flavor.floats_only && self.context.function == 0;
        let (widens, has_default) =
            (!is_float && self.widening.applies_to_variable(variable), default.is_some());
        let is_redeclared =
            self.resolution.variables.get(variable).is_some_and(|it| it.is_redeclared);
        if self.module.variables[variable].storage == Storage::Local
            && !(widens || has_default || is_redeclared)
        {
            return Parameter { variable, has_default };
        }
        let given = self.hidden_variable(Storage::Local);
        let value = match default {
            Some(default) => {
                let default = self.value(default);
                self.get_or(given, default)
            }
            None => self.get(given),
        };
        let value = self.widened_if(widens, value);
        parts.push(self.set(variable, value));
        Parameter { variable: given, has_default }
    }

    /// The value as the function gives it.
    pub fn result(&mut self, value: Option<NodeId>) -> ExprId {
        let this = self.resolution.functions[self.context.function].this;
        match (value, this.filter(|_| self.context.gives_object)) {
            (Some(value), _) => {
                let value = self.value(value);
                self.widened_if(self.context.gives_float, value)
            }
            (None, Some(this)) => self.get(this),
            (None, None) if self.ast.has(Setting::VoidIsNull) && self.context.function != 0 => {
                self.constant(Constant::Null)
            }
            (None, None) => self.void(),
        }
    }
}
