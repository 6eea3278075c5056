//! Applies a constructor: turns the values of its arguments into what its slots hold.

use std::borrow::Cow;

use langyard_syntax::Span;
use smallvec::SmallVec;

use super::numbers::is_least_negated;
use super::{Fatal, Item, Match, Run, Term, Value, fatal, read_float, read_int};
use crate::tree::INVALID;
use crate::{Argument, Holds, Kind, NodeId, Sort, Spec};

/// How a name or a text comes to stand in a slot that it does not fit as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    Name,
    /// A node of this kind around a `Name`.
    Around(Kind),
}

pub fn adapter(sort: Sort) -> Option<Adapter> {
    match sort {
        Sort::Name | Sort::Imported => Some(Adapter::Name),
        Sort::Type => Some(Adapter::Around(Kind::NamedType)),
        Sort::Parameter => Some(Adapter::Around(Kind::Parameter)),
        Sort::Pattern => Some(Adapter::Around(Kind::NamePattern)),
        Sort::Variant => Some(Adapter::Around(Kind::Variant)),
        Sort::TypeParameter => Some(Adapter::Around(Kind::TypeParameter)),
        _ => None,
    }
}

/// Whether a node of this kind can stand where a text is wanted.
pub fn gives_text(kind: Kind) -> bool {
    matches!(kind, Kind::Name | Kind::String | Kind::Char)
}

/// The content of a slot, while the others are being evaluated.
enum Filled {
    Plain(Argument<'static>),
    List(Nodes),
    Text(usize, usize),
    /// The digits of 2⁶³.
    LeastNegated(Span),
}

/// These two spare most nodes an allocation.
type Nodes = SmallVec<[NodeId; 4]>;
type Slots<T> = SmallVec<[T; 6]>;

impl Run<'_> {
    pub(super) fn apply(
        &mut self,
        kind: Kind,
        terms: &[Term],
        found: Match<'_>,
        is_outermost: bool,
    ) -> Fatal<Item> {
        if kind == Kind::Invalid {
            self.refuse(found.span, INVALID.to_owned());
        }
        let mut slots = Slots::new();
        let mut hull = None::<Span>;
        for (slot, term) in Spec::of(kind).slots.iter().zip(terms) {
            let mark = self.items.len();
            self.evaluate_flat(term, found)?;
            for Item { span, .. } in
                self.items[mark..].iter().filter(|item| !is_outermost && item.span != found.span)
            {
                hull = Some(hull.map_or(*span, |hull| {
                    Span::new(hull.start.min(span.start), hull.end.max(span.end))
                }));
            }
            let filled = self.fill(slot.holds, mark, found.span)?;
            self.items.truncate(mark);
            let Some(filled) = filled else {
                return Ok(Item { value: Value::Invalid, span: found.span });
            };
            slots.push(filled);
        }
        let span = hull.unwrap_or(found.span);
        let kind = match (kind, &slots[..]) {
            (Kind::Int, &[Filled::LeastNegated(digits)]) => {
                let node = self.builder.leaf(Kind::Invalid, span);
                self.unnegated.insert(node, digits);
                return Ok(Item { value: Value::Node(node), span });
            }
            (Kind::Negate, &[Filled::Plain(Argument::Node(operand))])
                if self.unnegated.remove(&operand).is_some() =>
            {
                slots[0] = Filled::Plain(Argument::Int(i64::MIN));
                Kind::Int
            }
            _ => kind,
        };
        let arguments = slots.iter().map(|slot| match slot {
            Filled::Plain(argument) => *argument,
            Filled::List(nodes) => Argument::List(nodes),
            Filled::LeastNegated(_) => unreachable!("only an `Int` holds an integer"),
            &Filled::Text(start, end) => Argument::Text(&self.texts[start..end]),
        });
        let mut all = Slots::new();
        arguments.for_each(|argument| all.push(argument));
        let node = self.builder.add(kind, span, &all).map_err(|why| fatal(span, why))?;
        self.builder.arena.nodes[node.index()].is_nested = !is_outermost;
        Ok(Item { value: Value::Node(node), span })
    }

    /// Reads hexadecimal digits as a character. Two values are the halves of a UTF-16 pair.
    pub(super) fn code_point(&mut self, digits: &Term, found: Match<'_>) -> Fatal<Item> {
        let mark = self.items.len();
        self.evaluate_flat(digits, found)?;
        let items = self.items.split_off(mark);
        let number = |item: &Item| match item.value {
            Value::Int(number) => u32::try_from(number).ok(),
            value => u32::from_str_radix(self.text_of(value)?, 16).ok(),
        };
        let character = match items.iter().map(number).collect::<Option<Vec<u32>>>().as_deref() {
            Some(&[number]) => char::from_u32(number),
            Some(&[high @ 0xD800..0xDC00, low @ 0xDC00..0xE000]) => {
                char::decode_utf16([high as u16, low as u16]).next().and_then(Result::ok)
            }
            _ => None,
        };
        Ok(match character {
            Some(character) => Item {
                value: self.text(character.encode_utf8(&mut [0; 4]), found.span)?,
                span: found.span,
            },
            None => self.refuse(found.span, "there is no character with this number".to_owned()),
        })
    }

    /// Reports the match with a message of the grammar's own.
    pub(super) fn error(&mut self, message: &Term, found: Match<'_>) -> Fatal<Item> {
        let mark = self.items.len();
        self.evaluate_flat(message, found)?;
        let joined = self.join(mark, found.span)?.map(|(start, end)| &self.texts[start..end]);
        let message = joined.filter(|text| !text.is_empty()).unwrap_or(INVALID).to_owned();
        self.items.truncate(mark);
        self.rejected.push(found.span);
        Ok(self.refuse(found.span, message))
    }

    /// The root of the AST, from the value of the start rule.
    pub(super) fn root(&mut self, item: Item, whole: Span) -> Fatal<NodeId> {
        self.items.push(item);
        self.flatten(0, whole)?;
        if let [Item { value: Value::Node(node), .. }] = self.items[..]
            && self.builder.kind(node) == Kind::Program
        {
            return Ok(node);
        }
        let body = self.nodes(Sort::Code, 0)?;
        self.builder
            .add(Kind::Program, whole, &[Argument::List(&body)])
            .map_err(|why| fatal(whole, why))
    }

    /// The content for the items from `mark` on, unless an error leaves the node without any.
    fn fill(&mut self, holds: Holds, mark: usize, span: Span) -> Fatal<Option<Filled>> {
        let first = self.items.get(mark).copied();
        let argument = match (holds, first) {
            (Holds::Many(sort), _) => return Ok(Some(Filled::List(self.nodes(sort, mark)?))),
            (Holds::One(sort) | Holds::Maybe(sort), Some(item)) => {
                Argument::Node(self.node(sort, item)?)
            }
            (Holds::One(_), None) => {
                Argument::Node(self.builder.leaf(Kind::Nil, Span::new(span.end, span.end)))
            }
            (Holds::Maybe(_), None) => Argument::Absent,
            (Holds::Text | Holds::Int | Holds::Float, _) => {
                let Some((start, end)) = self.join(mark, span)? else { return Ok(None) };
                let text = &self.texts[start..end];
                let number = match holds {
                    Holds::Int => read_int(text).map(Argument::Int),
                    Holds::Float => read_float(text).map(Argument::Float),
                    _ => return Ok(Some(Filled::Text(start, end))),
                };
                let span =
                    first.filter(|_| self.items.len() == mark + 1).map_or(span, |only| only.span);
                if holds == Holds::Int && number.is_err() && is_least_negated(text) {
                    return Ok(Some(Filled::LeastNegated(span)));
                }
                return Ok(number.map_err(|why| self.refuse(span, why)).ok().map(Filled::Plain));
            }
        };
        Ok(Some(Filled::Plain(argument)))
    }

    /// The texts of the items from `mark` on, as one part of `texts`.
    fn join(&mut self, mark: usize, span: Span) -> Fatal<Option<(usize, usize)>> {
        if let [Item { value: Value::Text(start, end), .. }] = self.items[mark..] {
            return Ok(Some((start, end)));
        }
        let start = self.texts.len();
        for index in mark..self.items.len() {
            let value = self.items[index].value;
            let number = match value {
                Value::Node(node) => self.builder.value(node),
                Value::Int(number) => Some(Argument::Int(number)),
                Value::Float(number) => Some(Argument::Float(number)),
                _ => None,
            };
            let part = match (number, self.text_of(value)) {
                (_, Some(text)) => text.to_owned(),
                (Some(Argument::Int(number)), _) => number.to_string(),
                (Some(Argument::Float(number)), _) => number.to_string(),
                _ if matches!(value, Value::Node(node) if self.builder.kind(node) == Kind::Nil) => {
                    continue;
                }
                _ => return Ok(None),
            };
            self.text(&part, span)?;
        }
        Ok(Some((start, self.texts.len())))
    }

    fn text_of(&self, value: Value) -> Option<&str> {
        match value {
            Value::Text(start, end) => Some(&self.texts[start..end]),
            Value::Node(node) if gives_text(self.builder.kind(node)) => {
                match self.builder.value(node)? {
                    Argument::Text(text) => Some(text),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn nodes(&mut self, sort: Sort, mark: usize) -> Fatal<Nodes> {
        let mut nodes = Nodes::with_capacity(self.items.len() - mark);
        for index in mark..self.items.len() {
            let node = self.node(sort, self.items[index])?;
            nodes.extend(
                Some(node)
                    .filter(|&node| sort == Sort::Code || self.builder.kind(node) != Kind::Nil),
            );
        }
        Ok(nodes)
    }

    fn node(&mut self, sort: Sort, Item { value, span }: Item) -> Fatal<NodeId> {
        let added = match (value, adapter(sort)) {
            (Value::Node(node), _)
                if sort.admits(self.builder.kind(node)) || !gives_text(self.builder.kind(node)) =>
            {
                Ok(node)
            }
            (Value::Int(number), _) => self.builder.add(Kind::Int, span, &[Argument::Int(number)]),
            (Value::Float(number), _) => {
                self.builder.add(Kind::Float, span, &[Argument::Float(number)])
            }
            (Value::Invalid | Value::List(..), _) => self.builder.add(Kind::Invalid, span, &[]),
            (Value::Node(_) | Value::Text(..), adapter) => {
                let text = match value {
                    Value::Text(start, end) => Cow::Borrowed(&self.texts[start..end]),
                    _ => self.text_of(value).unwrap_or_default().to_owned().into(),
                };
                let kind = if adapter.is_some() { Kind::Name } else { Kind::String };
                let leaf = self.builder.add(kind, span, &[Argument::Text(&text)]);
                match adapter {
                    Some(Adapter::Around(kind)) => {
                        leaf.and_then(|name| self.builder.add(kind, span, &[Argument::Node(name)]))
                    }
                    _ => leaf,
                }
            }
        };
        added.map_err(|why| fatal(span, why))
    }
}
