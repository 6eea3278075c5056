//! What a function takes and gives, with the names that its declaration has.

use langyard_ast::{Ast, Conventions, Kind, NodeId, View};
use langyard_core::Role;

use super::{Meaning, Place, Survey, members};
use crate::types::table::{ANY, Type};

pub struct Callee<'a> {
    /// Each as `name: Type`, or with no declaration as `Type`.
    pub parameters: Vec<String>,
    /// Whether the last takes any number of arguments.
    pub is_variadic: bool,
    pub result: String,
    /// That of the function, or of a class's constructor.
    pub declared: Option<Place<'a>>,
}

impl<'a> Survey<'a> {
    /// The meaning of what a `Call` calls, even if that has no name.
    pub fn called(&mut self, callee: NodeId) -> Meaning<'a> {
        let name = self.ast().name_of(callee).unwrap_or(callee);
        let plain = Meaning::new(super::Category::Function, ANY);
        Meaning { value: self.noted(callee), ..self.meaning(name).unwrap_or(plain) }
    }

    pub fn callee(&mut self, meaning: &Meaning<'a>) -> Option<Callee<'a>> {
        let function = self.checker.callable(meaning.value)?;
        let Type::Function(signature) = self.checker.types.get(function) else { return None };
        let declared = meaning.declared.map(constructor);
        let named = declared.map_or(&[][..], |it| parameters(it.ast, it.declaration));
        let parameters = signature.parameters.iter().enumerate().map(|(index, &parameter)| {
            let name = named.get(index).zip(declared).and_then(|(&it, Place { ast, .. })| {
                Some(ast.name(ast.name_of(it)?).to_owned() + ": ")
            });
            let mark = match index + 1 == signature.parameters.len() && signature.is_variadic {
                true => "...",
                false if index >= signature.required => "?",
                false => "",
            };
            format!("{}{}{mark}", name.unwrap_or_default(), self.checker.show(parameter))
        });
        Some(Callee {
            parameters: parameters.collect(),
            is_variadic: signature.is_variadic,
            result: self.checker.show(signature.result),
            declared,
        })
    }
}

/// The constructor of a class that has one, or else the declaration itself.
fn constructor(place: Place<'_>) -> Place<'_> {
    let (ast, conventions) = (place.ast, Conventions::of(place.ast));
    let mut methods = members(ast, place.declaration).iter().map(|&it| ast.unmodified(it).0);
    let found = methods.find_map(|declaration| {
        let name = ast
            .name_of(declaration)
            .filter(|&it| conventions.has_role(ast.name(it), Role::Constructor))?;
        (ast.kind(declaration) == Kind::Function).then_some(Place { ast, declaration, name })
    });
    found.unwrap_or(place)
}

fn parameters(ast: &Ast, declaration: NodeId) -> &[NodeId] {
    match ast.view(declaration) {
        View::Function { parameters, .. }
        | View::Lambda { parameters, .. }
        | View::Structure { fields: parameters, .. } => parameters,
        View::Variable { value: Some(value), .. } | View::Constant { value: Some(value), .. }
            if ast.kind(value) == Kind::Lambda =>
        {
            parameters(ast, value)
        }
        _ => &[],
    }
}
