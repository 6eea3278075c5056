//! Types as text, in one spelling for all languages: `[Int] -> (Int, Bool)`, less the blanks.

use langyard_ast::{NodeId, View, with_stack};

use super::Program;
use crate::types::usual_name;

/// The type of a declaration: of its parameters, if it is a function, and of its result.
pub struct Typing {
    pub parameters: Option<Vec<String>>,
    pub result: String,
}

impl Typing {
    pub fn whole(mut self) -> String {
        match &mut self.parameters {
            Some(parameters) if parameters.is_empty() => format!("()->{}", self.result),
            Some(parameters) => format!("{}->{}", parameters.join("->"), self.result),
            None => self.result,
        }
    }
}

/// A type as a rule writes it. `int[]` is the same as `[int]`.
pub fn of_rule(written: &str) -> String {
    let mut text = String::new();
    let mut rest = written.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        let levels =
            if word > 0 { (after.len() - after.trim_start_matches("[]").len()) / 2 } else { 0 };
        text.extend([&*"[".repeat(levels), usual_name(token), &"]".repeat(levels)]);
        rest = after[2 * levels..].trim_start();
    }
    text
}

impl Program<'_> {
    /// The type that is stated for a declaration, in it or in a `Signature` beside it.
    pub(super) fn typing(&self, node: NodeId) -> Option<Typing> {
        let stated = match self.ast.view(node) {
            View::Signature { annotation, .. } => Some(annotation),
            View::Variable { annotation, .. } | View::Constant { annotation, .. } => {
                annotation.or(self.signature_of(node))
            }
            View::Function { .. } => self.signature_of(node),
            _ => return None,
        };
        if let Some(stated) = stated {
            return Some(self.stated(stated));
        }
        let computation = self.computation(node)?;
        let annotation = |&parameter: &NodeId| match self.ast.view(parameter) {
            View::Parameter { annotation, .. } => annotation,
            _ => None,
        };
        let parameters: Vec<Option<NodeId>> =
            computation.parameters.iter().map(annotation).collect();
        parameters.iter().chain([&computation.result]).any(Option::is_some).then(|| Typing {
            parameters: Some(parameters.iter().map(|&it| self.part(it)).collect()),
            result: self.part(computation.result),
        })
    }

    fn stated(&self, node: NodeId) -> Typing {
        let all =
            |nodes: &[NodeId]| nodes.iter().map(|&it| self.part(Some(it))).collect::<Vec<_>>();
        let result = match self.ast.view(node) {
            View::FunctionType { parameters, result } => {
                return Typing { parameters: Some(all(parameters)), result: self.part(result) };
            }
            View::NamedType { name, arguments: [] } => usual_name(self.ast.name(name)).to_owned(),
            View::NamedType { name, arguments: &[element] } if self.ast.name(name) == "Array" => {
                format!("[{}]", self.part(Some(element)))
            }
            View::NamedType { name, arguments } => {
                format!("{}<{}>", self.ast.name(name), all(arguments).join(","))
            }
            View::ArrayType { element } => format!("[{}]", self.part(Some(element))),
            View::TupleType { items } => format!("({})", all(items).join(",")),
            View::UnionType { members } => all(members).join("|"),
            _ => of_rule(&self.ast.source().text[self.ast.span(node).range()]),
        };
        Typing { parameters: None, result }
    }

    /// A type inside another, where a function stands in brackets.
    fn part(&self, node: Option<NodeId>) -> String {
        match node.map(|node| with_stack(|| self.stated(node))) {
            Some(function @ Typing { parameters: Some(_), .. }) => {
                format!("({})", function.whole())
            }
            Some(plain) => plain.result,
            None => "Any".to_owned(),
        }
    }
}
