//! Types as text, in one spelling for all languages: `[Int] -> (Int, Bool)`, less the blanks.

use langyard_ast::{NodeId, Setting, View, with_stack};

use super::Program;
use crate::types::usual_name;

/// The type of a declaration: of its parameters, if it is a function, and of its result.
pub struct Typing {
    pub parameters: Option<Vec<String>>,
    pub result: String,
}

impl Typing {
    /// As a type inside another, where a function stands in brackets.
    fn part(self) -> String {
        if self.parameters.is_some() { format!("({})", self.whole()) } else { self.result }
    }

    pub fn whole(mut self) -> String {
        match &mut self.parameters {
            Some(parameters) if parameters.is_empty() => format!("()->{}", self.result),
            Some(parameters) => format!("{}->{}", parameters.join("->"), self.result),
            None => self.result,
        }
    }
}

const LONGEST_WRITTEN: usize = 500;

/// The readings of a type as a rule writes it: none if it is no type, and two for `(A, B) -> C`,
/// which may take a tuple.
pub fn of_rule(written: &str) -> Vec<String> {
    let read = |spreads| {
        let mut reader = Reader { rest: written, spreads };
        reader.function().filter(|_| reader.rest.trim().is_empty()).map(Typing::whole)
    };
    [true, false]
        .into_iter()
        .filter(|_| written.len() <= LONGEST_WRITTEN)
        .filter_map(read)
        .collect()
}

struct Reader<'a> {
    rest: &'a str,
    /// Whether brackets before an arrow hold several parameters.
    spreads: bool,
}

impl Reader<'_> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn list(&mut self, closer: &str) -> Option<Vec<String>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            items.push(with_stack(|| self.function())?.part());
        }
        Some(items)
    }

    fn function(&mut self) -> Option<Typing> {
        let mut parameters: Option<Vec<String>> = None;
        loop {
            let bracketed = if self.eat("(") { Some(self.list(")")?) } else { None };
            let is_spread = |items: &Vec<String>| self.spreads || items.is_empty();
            if bracketed.as_ref().is_some_and(is_spread) && self.eat("->") {
                parameters.get_or_insert_default().extend(bracketed.into_iter().flatten());
                continue;
            }
            let mut result = self.single(bracketed)?;
            while self.eat("|") {
                result = format!("{result}|{}", self.single(None)?);
            }
            if !self.eat("->") {
                return Some(Typing { parameters, result });
            }
            parameters.get_or_insert_default().push(result);
        }
    }

    /// With `bracketed`, its beginning has been read.
    fn single(&mut self, mut bracketed: Option<Vec<String>>) -> Option<String> {
        if bracketed.is_none() && self.eat("(") {
            bracketed = Some(self.list(")")?);
        }
        let mut text = match bracketed {
            Some(items) if items.len() == 1 => items.concat(),
            Some(items) => format!("({})", items.join(",")),
            None if self.eat("[") => {
                format!("[{}]", self.list("]").filter(|it| it.len() == 1)?.concat())
            }
            None => {
                let rest = self.rest.trim_start();
                let end = rest
                    .find(|it: char| !it.is_alphanumeric() && !"_\"'.".contains(it))
                    .unwrap_or(rest.len());
                let name;
                (name, self.rest) = Some(rest.split_at(end)).filter(|_| end > 0)?;
                let arguments = if self.eat("<") { self.list(">")? } else { Vec::new() };
                named(name, &arguments)
            }
        };
        while self.eat("[]") {
            text = format!("[{text}]");
        }
        Some(text)
    }
}

fn named(name: &str, arguments: &[String]) -> String {
    match (name, arguments) {
        (_, []) => usual_name(name).replace('\'', "\""),
        ("Array", [element]) => format!("[{element}]"),
        _ => format!("{name}<{}>", arguments.join(",")),
    }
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
            View::FunctionType { parameters, result: Some(rest) }
                if self.ast.has(Setting::Curried) =>
            {
                let rest = with_stack(|| self.stated(rest));
                let parameters =
                    all(parameters).into_iter().chain(rest.parameters.into_iter().flatten());
                return Typing { parameters: Some(parameters.collect()), result: rest.result };
            }
            View::FunctionType { parameters, result } => {
                return Typing { parameters: Some(all(parameters)), result: self.part(result) };
            }
            View::NamedType { name, arguments } => named(self.ast.name(name), &all(arguments)),
            View::ArrayType { element } => format!("[{}]", self.part(Some(element))),
            View::TupleType { items } => format!("({})", all(items).join(",")),
            View::UnionType { members } => all(members).join("|"),
            _ => named(&self.ast.source().text[self.ast.span(node).range()], &[]),
        };
        Typing { parameters: None, result }
    }

    fn part(&self, node: Option<NodeId>) -> String {
        node.map_or("Any".to_owned(), |node| with_stack(|| self.stated(node)).part())
    }
}
