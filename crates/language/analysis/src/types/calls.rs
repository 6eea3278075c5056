//! Checks calls, and binds the type parameters of generic ones.

use std::rc::Rc;

use langyard_ast::{Kind, NodeId, View};
use langyard_core::Role;

use super::Checker;
use super::table::{ANY, Declared, Signature, Type, TypeId};

impl Checker<'_> {
    pub(super) fn call(&mut self, node: NodeId, callee: NodeId, arguments: &[NodeId]) -> TypeId {
        let called = self.check(callee);
        let given: Vec<TypeId> = arguments.iter().map(|&argument| self.check(argument)).collect();
        let name = self.ast.name(self.ast.name_of(callee).unwrap_or(callee));
        let name = if name.is_empty() { "this".to_owned() } else { format!("`{name}`") };
        let Some(function) = self.callable(called) else {
            return self.error(
                callee,
                format!("{name} is {}, which cannot be called", self.show_base(called)),
            );
        };
        let Type::Function(signature) = self.types.get(function) else { return ANY };
        let Signature { generics, parameters, required, is_variadic, result } = &*signature;
        if given.len() < *required || given.len() > parameters.len() && !is_variadic {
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
        for (index, &argument) in given.iter().enumerate().filter(|_| !generics.is_empty()) {
            self.bind(parameter(index), argument, generics, &mut bindings);
        }
        for &generic in generics {
            if bindings.iter().all(|&(bound, _)| bound != generic) {
                bindings.push((generic, self.default_of(generic, &bindings)));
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
        self.types.substitute(*result, &bindings)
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
                (Type::Record(_), Type::Shape(_)) => vec![self.types.union(actual.parts())],
                _ if std::mem::discriminant(&pattern) == std::mem::discriminant(&actual) => {
                    actual.parts()
                }
                _ => vec![ANY; if argument == ANY { pattern.parts().len() } else { 0 }],
            };
            due.extend(pattern.parts().into_iter().zip(given).rev());
        }
    }
}
