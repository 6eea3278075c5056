//! Checks calls, and binds the type parameters of generic ones.

use std::rc::Rc;

use langyard_ast::{Kind, NodeId, Setting, View};
use langyard_core::Role;

use super::Checker;
use super::table::{ANY, Declared, NULL, RESULT, Signature, Type, TypeId};
use crate::resolve::Otherwise;

impl Checker<'_> {
    pub(super) fn call(&mut self, node: NodeId, callee: NodeId, arguments: &[NodeId]) -> TypeId {
        let called = self.check(callee);
        if let View::Optional { access } = self.ast.view(callee) {
            let present = self.types.without_null(called);
            let result =
                self.apply(node, (access, if called == NULL { ANY } else { present }), arguments);
            return self
                .types
                .union([result].into_iter().chain((present != called).then_some(NULL)));
        }
        self.check_literal_argument(callee, arguments);
        let called = self.require_present(callee, called);
        self.apply(node, (callee, called), arguments)
    }

    /// As in `Date("2026-02-30")`.
    fn check_literal_argument(&mut self, callee: NodeId, arguments: &[NodeId]) {
        if let (&[only], ([], Otherwise::Global(index))) =
            (arguments, self.resolution.lookup(callee))
            && let View::String { value } = self.ast.view(only)
            && self.environment.export("", self.ast.name(callee)) == Some(index as usize)
            && let Some(why) =
                self.environment.literal_fault(self.ast.name(callee), self.ast.text(value))
        {
            self.error(only, why);
        }
    }

    /// Checks a lambda whose parameters take their types from the function that it is wanted as.
    fn lambda_as(&mut self, lambda: NodeId, wanted: TypeId) -> TypeId {
        let own = self.function_type(lambda);
        let (Type::Function(wanted), Type::Function(own), View::Lambda { parameters, result, .. }) =
            (self.types.get(wanted), self.types.get(own), self.ast.view(lambda))
        else {
            return self.check(lambda);
        };
        let mut signature = (*own).clone();
        for ((&parameter, own), &given) in
            parameters.iter().zip(&mut signature.parameters).zip(&wanted.parameters)
        {
            let is_steady = self.ast.name_of(parameter).is_some_and(|it| self.is_steady(it));
            if is_steady && self.annotation_of(parameter).is_none() {
                *own = given;
            }
        }
        let typed = self.types.add(Type::Function(Rc::new(signature.clone())));
        self.known.insert(self.here(lambda), typed);
        let outer = self.context;
        self.context.is_nested = true;
        let given = self.inside(lambda).filter(|_| result.is_none());
        self.context = outer;
        signature.result = given.unwrap_or(signature.result);
        let typed = self.types.add(Type::Function(Rc::new(signature)));
        self.note(lambda, typed);
        typed
    }

    fn apply(
        &mut self,
        node: NodeId,
        (callee, called): (NodeId, TypeId),
        arguments: &[NodeId],
    ) -> TypeId {
        let function = self.callable(called);
        // A lambda waits until the other arguments have said what it gets.
        let waits = |this: &Self, argument| {
            this.ast.kind(argument) == Kind::Lambda
                && function
                    .is_some_and(|it| it != ANY && matches!(this.types.get(it), Type::Function(_)))
        };
        let mut given: Vec<TypeId> = arguments
            .iter()
            .map(|&it| if waits(self, it) { ANY } else { self.check(it) })
            .collect();
        let name = self.ast.name(self.ast.name_of(callee).unwrap_or(callee));
        let name = if name.is_empty() { "this".to_owned() } else { format!("`{name}`") };
        let Some(function) = function else {
            return self.error(
                callee,
                format!("{name} is {}, which cannot be called", self.show_base(called)),
            );
        };
        let Type::Function(signature) = self.types.get(function) else { return ANY };
        let Signature { generics, parameters, required, is_variadic, result } = &*signature;
        let is_curried = self.ast.has(Setting::Curried)
            && (self.ast.kind(callee) != Kind::Member || self.is_key(callee))
            && !matches!(self.types.get(called), Type::Definition(it) if it.kind == Kind::Class)
            && !matches!(self.resolution.lookup(callee), ([], Otherwise::Global(_)));
        let takes_more = *is_variadic || is_curried && self.callable(*result).is_some();
        if given.len() < *required && !is_curried || given.len() > parameters.len() && !takes_more {
            let wanted = match (*required, parameters.len()) {
                (least, _) if *is_variadic => format!("at least {least}"),
                (least, most) if least == most => most.to_string(),
                (least, most) => format!("{least} to {most}"),
            };
            let plural = if wanted == "1" || wanted == "at least 1" { "" } else { "s" };
            self.report(
                node,
                self.misfit(
                    node,
                    format!("{name} takes {wanted} argument{plural}, not {}", given.len()),
                ),
            );
        }
        let parameter = |index: usize| {
            parameters
                .get(index)
                .or(parameters.last().filter(|_| *is_variadic))
                .copied()
                .unwrap_or(ANY)
        };
        let mut bindings = Vec::new();
        let (lambdas, others): (Vec<usize>, Vec<usize>) =
            (0..given.len()).partition(|&it| waits(self, arguments[it]));
        for index in others.into_iter().filter(|_| !generics.is_empty()) {
            self.bind(parameter(index), given[index], generics, &mut bindings);
        }
        for index in lambdas {
            let unbound = generics.iter().map(|&it| (it, ANY));
            let so_far: Vec<_> = bindings.iter().copied().chain(unbound).collect();
            let wanted = self.types.substitute(parameter(index), &so_far);
            given[index] = self.lambda_as(arguments[index], wanted);
            self.bind(parameter(index), given[index], generics, &mut bindings);
        }
        for &generic in generics {
            if bindings.iter().all(|&(bound, _)| bound != generic) {
                // With no function to give it, the result is what that would have been given.
                let left_out = parameters.get(given.len()).filter(|_| generic == RESULT);
                let own = left_out.and_then(|&it| self.types.get(it).parts().first().copied());
                let own = own.map(|it| self.types.widen(it));
                bindings
                    .push((generic, own.unwrap_or_else(|| self.default_of(generic, &bindings))));
            }
        }
        for (index, (&argument, &found)) in arguments.iter().zip(&given).enumerate() {
            let wanted = self.types.substitute(parameter(index), &bindings);
            if matches!(self.ast.view(callee), View::Member { name, .. } if matches!(self.ast.name(name), "push" | "unshift"))
                && !self.fits(found, wanted)
            {
                self.loosen(callee);
            }
            self.expect(argument, found, (wanted, None), || {
                format!("argument {} of {name}", index + 1)
            });
        }
        let result = match given.len() > parameters.len() && is_curried && !is_variadic {
            true => ANY,
            false => self.result_after(&signature, given.len()),
        };
        let result = self.types.substitute(result, &bindings);
        self.of_list_member(node, (callee, &signature), (arguments, &given), result)
    }

    /// Whether a `Member` is the key of a record, as that of a module or a namespace is.
    fn is_key(&mut self, member: NodeId) -> bool {
        let variable =
            self.ast.children(member).next().and_then(|it| self.resolution.variable_of(it));
        let object = variable.map_or(ANY, |it| self.variable(it));
        matches!(self.types.get(object), Type::Shape(..) | Type::Record(_))
    }

    /// The function that a value acts as, or `Any`, unless it cannot be called.
    pub(super) fn callable(&mut self, value: TypeId) -> Option<TypeId> {
        match self.types.get(value) {
            Type::Function(_) => Some(value),
            Type::Union(members) => {
                members.iter().find_map(|&member| self.callable(member)).map(|_| ANY)
            }
            Type::Definition(declaration) => self.constructor(declaration),
            Type::Instance(class, _) if matches!(class.kind, Kind::Class | Kind::Interface) => {
                Some(self.method_for(value, Role::Call).map_or(ANY, |member| member.value))
            }
            Type::Parameter(_) => Some(ANY),
            _ => (value == ANY).then_some(ANY),
        }
    }

    fn constructor(&mut self, declaration: Declared) -> Option<TypeId> {
        let generics = self.generics(declaration);
        let result = self.types.add(Type::Instance(declaration, generics.clone().into()));
        match self.ast_of(declaration).view(declaration.node) {
            View::Structure { fields, .. } => {
                Some(self.at(declaration, |this, _| this.signature(generics, fields, result)))
            }
            View::Class { .. } => {
                let signature = match self
                    .method_for(result, Role::Constructor)
                    .map(|it| self.types.get(it.value))
                {
                    Some(Type::Function(own)) => Signature {
                        generics: [&generics[..], &own.generics].concat(),
                        result,
                        ..(*own).clone()
                    },
                    other => Signature {
                        generics,
                        parameters: Vec::from_iter(other.is_some().then_some(ANY)),
                        required: 0,
                        is_variadic: other.is_some(),
                        result,
                    },
                };
                Some(self.types.add(Type::Function(Rc::new(signature))))
            }
            _ => None,
        }
    }

    /// Binds each of `generics` that `parameter` mentions, unless an earlier argument has.
    fn bind(
        &mut self,
        parameter: TypeId,
        argument: TypeId,
        generics: &[TypeId],
        bindings: &mut Vec<(TypeId, TypeId)>,
    ) {
        let (mut due, mut seen) = (vec![(parameter, argument)], rustc_hash::FxHashSet::default());
        while let Some((parameter, argument)) = due.pop() {
            if !seen.insert((parameter, argument)) {
                continue;
            }
            if generics.contains(&parameter)
                && bindings.iter().all(|&(bound, _)| bound != parameter)
            {
                bindings.push((parameter, self.types.widen(argument)));
            }
            let (pattern, actual) = (self.types.get(parameter), self.types.get(argument));
            let given = match (&pattern, &actual) {
                (Type::Union(members), _) => {
                    let rest: Vec<TypeId> = self
                        .types
                        .members(argument)
                        .into_iter()
                        .filter(|it| !members.contains(it))
                        .collect();
                    vec![self.types.union(rest); members.len()]
                }
                (Type::Record(_), Type::Shape(..)) => vec![self.types.union(actual.parts())],
                _ if std::mem::discriminant(&pattern) == std::mem::discriminant(&actual) => {
                    actual.parts()
                }
                _ => vec![ANY; if argument == ANY { pattern.parts().len() } else { 0 }],
            };
            due.extend(pattern.parts().into_iter().zip(given).rev());
        }
    }
}
