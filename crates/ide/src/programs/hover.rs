//! What is shown of one name or one call: its type, its doc and its declaration.

use langyard::Span;
use langyard_analysis::types::survey::{Meaning, Place, Survey};
use langyard_ast::{Ast, Kind, NodeId, View};

use super::docs::Docs;
use super::{Program, location, name_at};
use crate::{Category, Hover, Location, Signature, touches};

impl Program<'_> {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        self.survey(|survey| {
            let (name, span) = name_at(survey.ast(), offset)?;
            let meaning = survey.meaning(name)?;
            let code = describe(survey, survey.ast().name(name), &meaning);
            Some(Hover { span, code, doc: Docs::new(&self.grammar).of(&meaning).text })
        })
    }

    pub fn definition(&self, offset: usize) -> Option<Location> {
        self.survey(|survey| {
            let ast = survey.ast();
            let meaning = match name_at(ast, offset) {
                Some((name, _)) => survey.meaning(name)?,
                None => {
                    let mut around =
                        ast.subtree(ast.root()).filter(|&it| touches(ast.span(it), offset));
                    around.find_map(|it| survey.module(it))?
                }
            };
            meaning.declared.or(meaning.named_after).map(location)
        })
    }

    pub fn signature(&self, offset: usize) -> Option<Signature> {
        let (before, after) = self.source.text.split_at(offset);
        // Without an argument here, recovery might take the comma or the bracket for the mistake.
        let lacks_argument = before.trim_end().ends_with(['(', ','])
            && after
                .trim_start_matches([' ', '\t'])
                .chars()
                .next()
                .is_none_or(|it| "\r\n,;)]}".contains(it));
        let filled = lacks_argument.then(|| self.with_name_at(Span::new(offset, offset))).flatten();
        self.survey_of(filled.as_ref().map_or(&*self.ast, |(ast, _)| ast), |survey| {
            let ast = survey.ast();
            let (callee, arguments) =
                ast.subtree(ast.root()).find_map(|node| call_around(ast, node, offset))?;
            let meaning = survey.called(callee);
            let called = survey.callee(&meaning)?;
            let mut docs = Docs::new(&self.grammar);
            let own = called.declared.map(|it| docs.at(it)).filter(|it| !it.text.is_empty());
            let mut doc = own.unwrap_or_else(|| docs.of(&meaning));
            let mut text = format!("{}(", ast.name(ast.name_of(callee).unwrap_or(callee)));
            let mut parameters = Vec::new();
            for parameter in &called.parameters {
                text += if parameters.is_empty() { "" } else { ", " };
                let doc = doc.parameters.remove(parameter.split(':').next().unwrap_or_default());
                parameters.push((
                    Span::new(text.len(), text.len() + parameter.len()),
                    doc.unwrap_or_default(),
                ));
                text += parameter;
            }
            let is_passed = |&&argument: &&NodeId| {
                ast.source()
                    .text
                    .get(ast.span(argument).end..offset)
                    .is_some_and(|it| it.contains(','))
            };
            let last =
                if called.is_variadic { parameters.len().saturating_sub(1) } else { usize::MAX };
            let active = arguments.partition_point(|it| is_passed(&it)).min(last);
            Some(Signature {
                text: format!("{text}) -> {}", called.result),
                doc: doc.text,
                parameters,
                active,
            })
        })
    }
}

/// The parts of a `Call` among whose arguments the offset lies.
fn call_around(ast: &Ast, node: NodeId, offset: usize) -> Option<(NodeId, &[NodeId])> {
    let View::Call { callee, arguments } = ast.view(node) else { return None };
    let (end, text) = (ast.span(node).end, &ast.source().text);
    let is_closed = end > ast.span(*arguments.last().unwrap_or(&callee)).end
        && text.get(..end)?.ends_with([')', ']']);
    let is_inside =
        offset < end || !is_closed && text.get(end..offset)?.trim_matches([' ', '\t']).is_empty();
    (ast.span(callee).end < offset && is_inside).then_some((callee, arguments))
}

/// One line, in no language's syntax: `function add(a: Int, b: Int) -> Int`.
pub fn describe<'a>(survey: &mut Survey<'a>, name: &str, meaning: &Meaning<'a>) -> String {
    let (category, shown) = (meaning.category, survey.show_type(meaning));
    let heading =
        format!("{} {name}", format!("{category:?}").replace("TypeP", "type p").to_lowercase());
    let written = |Place { ast, declaration, .. }: Place<'_>| {
        let (joint, part) = match ast.view(declaration) {
            View::Alias { annotation, .. } => ("=", annotation),
            View::Class { parent, .. } => ("extends", parent?),
            _ => return None,
        };
        let text = ast
            .source()
            .text
            .get(ast.span(part).range())
            .filter(|_| ast.kind(part) != Kind::Invalid)?;
        Some(format!(" {joint} {text}"))
    };
    match category {
        Category::Function | Category::Method | Category::Structure
            if let Some(called) = survey.callee(meaning) =>
        {
            let result = if category == Category::Structure {
                String::new()
            } else {
                format!(" -> {}", called.result)
            };
            format!("{heading}({}){result}", called.parameters.join(", "))
        }
        Category::Variable
        | Category::Constant
        | Category::Parameter
        | Category::Field
        | Category::Variant => {
            format!("{heading}: {shown}")
        }
        _ => heading + &meaning.declared.and_then(written).unwrap_or_default(),
    }
}
