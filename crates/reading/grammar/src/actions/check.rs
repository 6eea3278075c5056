//! Checks each action against the declarations of the common AST, and looks up its names.

use langyard_ast::actions::{Term, adapter, gives_text, read_float, read_int};
use langyard_ast::{Holds, Kind, Sort, Spec};
use langyard_syntax::flat::KindId;
use langyard_syntax::{Diagnostic, Span, closest};

use super::shapes::{Children, Item, Shape, Shapes, value};
use super::{builtin_names, fault};
use crate::ir::{Action, ActionKind};
use crate::{Checked, Fallible};

const MAX_FAULTS: usize = 100;

/// The term of each site.
pub fn terms<'a>(
    checked: &'a Checked,
    shapes: &Shapes<'a>,
) -> Result<Vec<(KindId, Term)>, Vec<Diagnostic>> {
    let (mut terms, mut faults) = (Vec::new(), Vec::new());
    for instance in &checked.instances.all {
        instance.visit(|expr| {
            let Some((action, site)) =
                expr.action.as_deref().zip(expr.site).filter(|_| faults.len() < MAX_FAULTS)
            else {
                return;
            };
            match (Checker { checked, children: shapes.inside(expr).unwrap_or_default() })
                .term(action)
            {
                Ok(term) => terms.push((site, term)),
                Err(fault) => faults.push(*fault),
            }
        });
    }
    crate::none(faults)?;
    // A file of nothing but tokens serves a nearley grammar.
    if checked.names.is_lexical.iter().all(|&it| it)
        && checked.grammar.rules.iter().filter(|it| it.makes_node()).count() > 1
    {
        return Ok(terms);
    }
    let start = &checked.grammar.rules[checked.names.start].name;
    let mut root = shapes
        .value_of(checked.instances.of_rule[checked.names.start].expect("it has no parameters"));
    if !root.is_list {
        root.items.remove(&Item::Node(Kind::Program));
    }
    fits(
        &root,
        Holds::Many(Sort::Code),
        start.span,
        &format!("the value of `{}`, the start,", start.text),
    )
    .map_err(crate::alone)?;
    Ok(terms)
}

struct Checker<'a> {
    checked: &'a Checked,
    children: Children<'a>,
}

impl Checker<'_> {
    fn term(&self, Action { span, kind }: &Action) -> Fallible<Term> {
        match kind {
            ActionKind::Name(name) if self.children.fields.contains_key(&**name) => {
                Ok(Term::Field(self.checked.field_ids[name]))
            }
            ActionKind::Name(name) if name == "text" => Ok(Term::Matched),
            ActionKind::Name(name) => self.apply(name, &[], *span),
            ActionKind::Apply(name, arguments) => self.apply(name, arguments, *span),
            ActionKind::Matched => Ok(Term::Matched),
            ActionKind::Text(text) => Ok(Term::Text(text.clone())),
            ActionKind::Number(number) if number.contains('.') => {
                read_float(number).map(Term::Float).map_err(|why| fault(*span, why))
            }
            ActionKind::Number(number) => {
                read_int(number).map(Term::Int).map_err(|why| fault(*span, why))
            }
            ActionKind::List(parts) => {
                parts.iter().map(|part| self.term(part)).collect::<Fallible<_>>().map(Term::List)
            }
        }
    }

    fn apply(&self, name: &str, arguments: &[Action], span: Span) -> Fallible<Term> {
        let only_text = |slot: &str| match arguments {
            [text] => self.argument(text, Holds::Text, &format!("`{slot}` of `{name}`")),
            _ => {
                let count = arguments.len();
                Err(fault(span, format!("`{name}({slot})` takes 1 argument, not {count}")))
            }
        };
        match name {
            "CodePoint" => return Ok(Term::CodePoint(Box::new(only_text("digits")?))),
            "Error" => return Ok(Term::Error(Box::new(only_text("message")?))),
            _ => {}
        }
        let kind = Kind::named(name)
            .ok_or_else(|| self.unknown(name, Span::new(span.start, span.start + name.len())))?;
        let spec = Spec::of(kind);
        spec.check_count(arguments.len()).map_err(|why| fault(span, why))?;
        super::settings::check(kind, arguments)?;
        let terms = spec.slots.iter().zip(arguments).map(|(slot, argument)| {
            self.argument(argument, slot.holds, &format!("`{}` of `{name}`", slot.name))
        });
        Ok(Term::Apply(kind, terms.collect::<Fallible<_>>()?))
    }

    fn argument(&self, argument: &Action, holds: Holds, slot: &str) -> Fallible<Term> {
        let term = self.term(argument)?;
        fits(&value(argument, &self.children), holds, argument.span, slot)?;
        let constant = match (&argument.kind, holds) {
            (ActionKind::Text(text) | ActionKind::Number(text), Holds::Int) => {
                read_int(text).map(drop)
            }
            (ActionKind::Text(text), Holds::Float) => read_float(text).map(drop),
            _ => Ok(()),
        };
        constant.map(|()| term).map_err(|why| fault(argument.span, why))
    }

    fn unknown(&self, name: &str, span: Span) -> Box<Diagnostic> {
        let is_constructor = name.starts_with(char::is_uppercase);
        let message = match is_constructor {
            true => format!("there is no constructor `{name}`"),
            false => format!("this alternative has no field `{name}`"),
        };
        let mut known: Vec<&str> = self.children.fields.keys().copied().collect();
        known.extend(
            builtin_names()
                .filter(|builtin| is_constructor || *builtin == "text")
                .map(|it| it as &str),
        );
        let error = match closest(name, known) {
            meant @ Some(_) => Diagnostic::error(span, message).did_you_mean(meant),
            None if is_constructor => Diagnostic::error(span, message)
                .with_help("`langyard ast --reference` lists them all"),
            None => Diagnostic::error(span, message)
                .with_help(format!("label a part of it, as in `{name}:expr`")),
        };
        error.into()
    }
}

/// Checks that every value of the shape can fill a slot.
fn fits(shape: &Shape, holds: Holds, span: Span, slot: &str) -> Fallible<()> {
    if let Some(alternative) = shape.undecided {
        let error = Diagnostic::error(
            alternative,
            "this has several children, and no action to say what they build",
        );
        return Err(error
            .with_label(span, "its value is needed here")
            .with_help("end it with `=> …`")
            .into());
    }
    let sort = match holds {
        Holds::One(_) | Holds::Maybe(_) if shape.is_list => {
            let error = fault(span, format!("{slot} must be one node, but this is a list"));
            return Err(error
                .with_help("`Block(…)` makes one node of a list of statements")
                .into());
        }
        Holds::One(sort) if shape.may_be_absent && sort != Sort::Code => {
            return Err(fault(span, format!("{slot} must be {sort}, but this can be absent")));
        }
        Holds::One(sort) | Holds::Maybe(sort) | Holds::Many(sort) => Some(sort),
        Holds::Text | Holds::Int | Holds::Float => None,
    };
    let is_admitted = |item: &Item| match (*item, sort) {
        (Item::Node(Kind::Invalid), _) => true,
        (Item::Node(Kind::Nil), _) if !matches!(holds, Holds::One(_)) => true,
        (Item::Node(kind), Some(sort)) => {
            sort.admits(kind) || gives_text(kind) && adapter(sort).is_some()
        }
        (Item::Node(kind), None) => gives_text(kind) || matches!(kind, Kind::Int | Kind::Float),
        (Item::Matched, Some(sort)) => adapter(sort).is_some(),
        (Item::Text, Some(sort)) => adapter(sort).is_some() || sort == Sort::Code,
        (Item::Int | Item::Float, Some(sort)) => sort.admits(Kind::Int),
        (_, None) => true,
    };
    let Some(misfit) = shape.items.iter().find(|item| !is_admitted(item)) else { return Ok(()) };
    let found = match misfit {
        Item::Node(kind) => format!("`{}`", kind.name()),
        Item::Matched | Item::Text => "bare text".to_owned(),
        Item::Int | Item::Float => "a number".to_owned(),
    };
    let wanted = sort.map_or("a text".to_owned(), |sort| sort.to_string());
    let error = match shape.bare.filter(|_| *misfit == Item::Matched) {
        Some(bare) => Diagnostic::error(
            bare,
            format!("this has no action, so it gives bare text, where {wanted} is needed"),
        )
        .with_label(span, "it is needed here"),
        None => *fault(span, format!("{slot} must be {wanted}, but this can be {found}")),
    };
    Err(match misfit {
        Item::Matched => error
            .with_help("give what matches it an action, such as `=> Name(text)` or `=> Int(text)`")
            .into(),
        _ => error.into(),
    })
}
