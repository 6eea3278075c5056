//! Actions, as they run: from the nodes of a parse to the common AST.
//!
//! The parse follows a plan in which each action has a kind of node to itself, its [`Site`]. The
//! nodes come children first, so one loop with a stack of values evaluates them all.

mod apply;
mod numbers;

use std::collections::BTreeMap;
use std::sync::Arc;

use langyard_syntax::flat::{ERROR_KIND, FieldId, MISSING, RawNode};
use langyard_syntax::{Diagnostic, Source, Span};
use smallvec::SmallVec;

use crate::{Ast, Builder, Kind, NodeId};
pub use apply::{Adapter, adapter, gives_text};
pub use numbers::{read_float, read_int};

/// Actions can use a value twice, and so double it at each level. They may handle this many values
/// and bytes for each byte of the text, and this many more.
const MAX_WORK: (usize, usize) = (64, 1 << 20);

/// With more `Error` actions than this, all of a text is in doubt, which is faster to work out.
const MAX_REJECTED: usize = 100;

/// An action, with its names looked up.
#[derive(Clone, Debug)]
pub enum Term {
    Field(FieldId),
    /// The text that the alternative matched.
    Matched,
    Text(String),
    Int(i64),
    Float(f64),
    Apply(Kind, Vec<Term>),
    CodePoint(Box<Term>),
    /// Makes the match an error with this message.
    Error(Box<Term>),
    List(Vec<Term>),
}

/// What a kind of node gives.
#[derive(Clone, Debug)]
pub enum Site {
    /// The values of its children.
    Children,
    Action(Term),
    /// A token of a rule. Without a term, its actions need a parse of its inside.
    Token {
        rule: usize,
        term: Option<Term>,
    },
}

/// What actions need to know of tokens.
pub trait Tokens {
    /// The text that is to stand for a token of this rule, if not its own.
    fn rewrite(&self, rule: usize, text: &str) -> Option<String>;
    /// The nodes inside the token of this site, which is the first `length` bytes of `text`.
    fn parse_inside(&self, site: usize, text: &str, length: usize) -> Option<Vec<RawNode>>;
}

/// A parse of a whole text.
pub struct Parse<'a> {
    pub source: Arc<Source>,
    pub nodes: &'a [RawNode],
    pub errors: Vec<Diagnostic>,
    /// The places that recovery changed, in order.
    pub repairs: &'a [Span],
}

pub fn build(sites: &[Site], settings: &[Kind], tokens: &dyn Tokens, parse: Parse<'_>) -> Ast {
    let Parse { source, nodes, errors, repairs } = parse;
    let mut run = Run {
        sites,
        tokens,
        repairs,
        builder: Builder::with_capacity(source.clone(), nodes.len()),
        stack: Vec::new(),
        lists: Vec::new(),
        texts: String::new(),
        items: Vec::new(),
        errors: Vec::new(),
        rejected: Vec::new(),
        unnegated: BTreeMap::new(),
        work_left: MAX_WORK.0 * source.text.len() + MAX_WORK.1,
    };
    let whole = Span::new(0, source.text.len());
    let root = run.tree(nodes, &source.text, None).and_then(|value| run.root(value, whole));
    for (_, span) in std::mem::take(&mut run.unnegated) {
        run.refuse(span, numbers::out_of_range());
    }
    let built = root.and_then(|root| {
        let root = run.builder.with_settings(root, settings);
        root.and_then(|root| run.builder.assemble(root)).map_err(|why| fatal(whole, why))
    });
    let mut ast = built.unwrap_or_else(|error| Builder::failure(source, *error));
    ast.add_damage(repairs.iter().copied().chain(errors.iter().map(|error| error.span)));
    if !errors.is_empty() {
        // A misplaced statement is most likely a consequence.
        ast.errors.retain(|_| ast.damage.contains(&whole));
    }
    ast.add_damage(if run.rejected.len() > MAX_REJECTED { vec![whole] } else { run.rejected });
    ast.add_errors(errors.into_iter().chain(run.errors));
    ast.with_invalid_nodes_reported()
}

/// An error after which nothing more is built.
type Fatal<T> = Result<T, Box<Diagnostic>>;

fn fatal(span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Span::new(span.start, span.start), message))
}

#[derive(Clone, Copy, Debug)]
enum Value {
    Node(NodeId),
    /// A part of [`Run::texts`].
    Text(usize, usize),
    Int(i64),
    Float(f64),
    /// A part of [`Run::lists`], where lists may hold lists, so that joining two copies nothing.
    List(usize, usize),
    /// What a syntax error left of a token.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
struct Item {
    value: Value,
    span: Span,
}

/// The value of a node whose parent has not come yet.
struct Child {
    item: Item,
    field: FieldId,
    index: usize,
}

/// The match on which an action runs.
#[derive(Clone, Copy)]
struct Match<'text> {
    /// Where its children start on the stack.
    children: usize,
    text: &'text str,
    span: Span,
}

struct Run<'a> {
    sites: &'a [Site],
    tokens: &'a dyn Tokens,
    repairs: &'a [Span],
    builder: Builder,
    stack: Vec<Child>,
    lists: Vec<Item>,
    texts: String,
    /// The values of the terms that are being evaluated.
    items: Vec<Item>,
    errors: Vec<Diagnostic>,
    /// The matches of `Error` actions.
    rejected: Vec<Span>,
    /// The `Invalid` nodes that stand for 2⁶³, which is an integer only once it is negated.
    unnegated: BTreeMap<NodeId, Span>,
    work_left: usize,
}

impl Run<'_> {
    /// The value of the root of `nodes`. They are those of the text, or else of a `token` in it.
    fn tree(&mut self, nodes: &[RawNode], text: &str, token: Option<Span>) -> Fatal<Item> {
        let bottom = self.stack.len();
        for (index, node) in nodes.iter().enumerate() {
            let own = Span::new(node.start as usize, node.end as usize);
            let span = token.map_or(own, |token| {
                match token.end - token.start == nodes[nodes.len() - 1].end as usize {
                    true => Span::new(token.start + own.start, token.start + own.end),
                    false => token,
                }
            });
            let first = index - node.descendants as usize;
            let inside =
                self.stack[bottom..].iter().rev().take_while(|child| child.index >= first).count();
            let found =
                Match { children: self.stack.len() - inside, text: &text[own.range()], span };
            let item = match &self.sites[usize::from(node.kind)] {
                _ if node.kind == ERROR_KIND && nodes.len() > 1 => continue,
                _ if node.kind == ERROR_KIND || node.field & MISSING != 0 && inside == 0 => {
                    Item { value: Value::Invalid, span }
                }
                Site::Children if inside == 1 => self.stack[found.children].item,
                Site::Children => {
                    let start = self.lists.len();
                    self.lists.extend(self.stack[found.children..].iter().map(|child| child.item));
                    Item { value: Value::List(start, self.lists.len()), span }
                }
                Site::Action(term) => self.action(term, found)?,
                Site::Token { rule, term } => {
                    let rewritten =
                        token.is_none().then(|| self.tokens.rewrite(*rule, found.text)).flatten();
                    let found = Match { text: rewritten.as_deref().unwrap_or(found.text), ..found };
                    match term {
                        Some(term) => self.action(term, found)?,
                        None => {
                            self.token(node, rewritten.as_deref(), &text[own.start..], found)?
                        }
                    }
                }
            };
            self.stack.truncate(found.children);
            self.stack.push(Child { item, field: node.field & !MISSING, index });
        }
        Ok(self.stack.pop().expect("a tree has a root").item)
    }

    /// `rest` begins with the token, and goes on so that its look-aheads see what they saw before.
    fn token(
        &mut self,
        node: &RawNode,
        rewritten: Option<&str>,
        rest: &str,
        found: Match<'_>,
    ) -> Fatal<Item> {
        let rest = rewritten.unwrap_or(rest);
        let inside = self.tokens.parse_inside(usize::from(node.kind), rest, found.text.len());
        match inside
            .filter(|nodes| nodes.last().is_some_and(|root| root.end as usize == found.text.len()))
        {
            Some(nodes) => self.tree(&nodes, rest, Some(found.span)),
            // Recovery has changed it, and reported that.
            None if rewritten.is_none() => Ok(Item { value: Value::Invalid, span: found.span }),
            None => Ok(self.refuse(
                found.span,
                format!("this was rewritten to {:?}, which is not such a token", found.text),
            )),
        }
    }

    fn action(&mut self, term: &Term, found: Match<'_>) -> Fatal<Item> {
        if let Term::Apply(kind, terms) = term {
            return self.apply(*kind, terms, found, true);
        }
        let mark = self.items.len();
        self.evaluate(term, found, true)?;
        if self.items.len() == mark + 1 {
            return Ok(self.items.swap_remove(mark));
        }
        let start = self.lists.len();
        self.lists.extend(self.items.drain(mark..));
        Ok(Item { value: Value::List(start, self.lists.len()), span: found.span })
    }

    /// Adds the values of `term` to `items`. A node that `is_outermost` spans the whole match.
    fn evaluate(&mut self, term: &Term, found: Match<'_>, is_outermost: bool) -> Fatal<()> {
        let constant = |value| Item { value, span: found.span };
        let item = match term {
            Term::Field(field) => {
                let children =
                    self.stack[found.children..].iter().filter(|child| child.field == *field);
                self.items.extend(children.map(|child| child.item));
                return Ok(());
            }
            Term::List(terms) => {
                return terms.iter().try_for_each(|term| self.evaluate(term, found, is_outermost));
            }
            Term::Matched => constant(self.text(found.text, found.span)?),
            Term::Text(text) => constant(self.text(text, found.span)?),
            &Term::Int(value) => constant(Value::Int(value)),
            &Term::Float(value) => constant(Value::Float(value)),
            Term::CodePoint(digits) => self.code_point(digits, found)?,
            Term::Error(message) => self.error(message, found)?,
            Term::Apply(kind, terms) => self.apply(*kind, terms, found, is_outermost)?,
        };
        self.items.push(item);
        Ok(())
    }

    /// The same, with every list among the values replaced by its items.
    fn evaluate_flat(&mut self, term: &Term, found: Match<'_>) -> Fatal<()> {
        let mark = self.items.len();
        self.evaluate(term, found, false)?;
        let has_list = self.items[mark..].iter().any(|it| matches!(it.value, Value::List(..)));
        if has_list { self.flatten(mark, found.span) } else { Ok(()) }
    }

    fn flatten(&mut self, mark: usize, span: Span) -> Fatal<()> {
        let mut due: SmallVec<[Item; 8]> = self.items.drain(mark..).rev().collect();
        while let Some(item) = due.pop() {
            self.spend(1, span)?;
            match item.value {
                Value::List(start, end) => due.extend(self.lists[start..end].iter().rev().copied()),
                _ => self.items.push(item),
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str, span: Span) -> Fatal<Value> {
        self.spend(text.len(), span)?;
        self.texts.push_str(text);
        Ok(Value::Text(self.texts.len() - text.len(), self.texts.len()))
    }

    fn spend(&mut self, work: usize, span: Span) -> Fatal<()> {
        let too_large = || {
            fatal(
                span,
                "the program grows too large, since its parts are used again and again".to_owned(),
            )
        };
        self.work_left = self.work_left.checked_sub(work).ok_or_else(too_large)?;
        Ok(())
    }

    /// Reports a value that cannot be built, unless a syntax error explains it.
    fn refuse(&mut self, span: Span, message: String) -> Item {
        let next_repair =
            self.repairs.get(self.repairs.partition_point(|repair| repair.end < span.start));
        if next_repair.is_none_or(|repair| repair.start > span.end) {
            self.errors.push(Diagnostic::error(span, message));
        }
        Item { value: Value::Invalid, span }
    }
}
