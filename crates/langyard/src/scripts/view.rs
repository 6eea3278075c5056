//! One file as a check script sees it: a syntax tree or an AST, as numbered nodes of one shape.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use langyard_analysis::types::survey::Facts;
use langyard_ast::{Kind, NodeId, Slot, Spec};
use langyard_grammar::KEYWORD_KIND;
use langyard_syntax::LineIndex;
use langyard_syntax::flat::KindId;
use serde::Serialize;

use crate::tree::Origin;
use crate::{ModelFile, Source, Span, Tree, Visit};

pub struct View {
    pub source: Arc<Source>,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub kinds: Vec<String>,
    pub fields: Vec<String>,
    /// The kinds that only the list of tokens has.
    pub only_tokens: Vec<usize>,
    /// By kind, its nodes in order.
    pub by_kind: Vec<Vec<usize>>,
    /// By node of the AST. There are none without actions, or if no script asks for them.
    facts: Arc<[Facts]>,
    /// By node of the AST, the node that stands for it here.
    of_ast: Vec<Option<usize>>,
    /// By place in the array of a syntax tree, the node here.
    pub of_tree: Vec<usize>,
    lines: OnceLock<LineIndex>,
}

pub struct Node {
    pub kind: usize,
    pub field: Option<usize>,
    pub span: Span,
    pub parent: Option<usize>,
    /// The first node after its descendants.
    pub end: usize,
    pub value: Option<Value>,
    /// The node of the AST whose facts it has.
    in_ast: Option<NodeId>,
    /// Its place in the array of a syntax tree.
    pub in_tree: u32,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Int(i64),
    Float(f64),
}

impl View {
    pub fn new(source: Arc<Source>, kinds: Vec<String>, fields: Vec<String>) -> Self {
        let by_kind = vec![Vec::new(); kinds.len()];
        let (nodes, only_tokens, facts, of_ast, of_tree, lines) = Default::default();
        Self { source, nodes, kinds, fields, only_tokens, by_kind, facts, of_ast, of_tree, lines }
    }

    pub fn of_file(file: ModelFile<'_>) -> Self {
        Self::of_tree(file.model.store.index.unit(file.id).source.clone(), file.tree())
    }

    pub fn of_tree(source: Arc<Source>, tree: &Tree<'_>) -> Self {
        let names = tree.names();
        let kinds = names.kinds.iter().map(|kind| kind.name.clone()).collect();
        let mut view = Self::new(source, kinds, names.fields.clone());
        // A rule may have the name of a built-in kind, such as `literal`.
        let by_name = names.kinds.iter().enumerate().rev().map(|(id, it)| (it.name.as_str(), id));
        let first_of_name: HashMap<&str, usize> = by_name.collect();
        let mut open = Vec::new();
        for visit in tree.root().walk() {
            let Visit::Enter(node) = visit else {
                view.of_tree.extend(open.pop());
                continue;
            };
            let raw = langyard_syntax::flat::raw(node);
            let field = node.field().map(|_| usize::from(raw.field));
            let index =
                view.push(first_of_name[node.kind()], field, node.span(), open.last().copied());
            view.nodes[index].in_tree = langyard_syntax::flat::index(node);
            view.nodes[index].end += raw.descendants as usize;
            view.nodes[index].value = node.is_token().then(|| Value::Text(node.flat().into()));
            open.push(index);
        }
        if let Origin::Loaded(grammar) = &tree.origin {
            let is_left_out = |kind| kind == KEYWORD_KIND || grammar.checked().is_skipped(kind);
            let absent = (0..names.kinds.len()).filter(|&it| view.by_kind[it].is_empty());
            view.only_tokens = absent.filter(|&it| is_left_out(it as KindId)).collect();
        }
        view
    }

    /// The tokens and the comments, below a root that spans the text.
    pub fn of_tokens(source: Arc<Source>, tree: &Tree<'_>) -> Self {
        let kinds = IndexSet::<&str>::from_iter(tree.names().kinds.iter().map(|it| &*it.name));
        let mut view = Self::new(source, kinds.iter().map(|&it| it.into()).collect(), Vec::new());
        view.push(0, None, Span::new(0, tree.text().len()), None);
        for token in tree.tokens().filter(|it| it.is_comment() || !it.is_skipped()) {
            let Some(kind) = kinds.get_index_of(token.kind()) else { continue };
            let index = view.push(kind, None, token.span(), None);
            view.nodes[index].value = Some(Value::Text(token.text().into()));
        }
        view.nodes[0].end = view.nodes.len();
        view
    }

    /// Gives each node of a syntax tree the facts of the innermost node of the AST that has the
    /// same span.
    pub fn with_facts(mut self, ast: &langyard_ast::Ast, facts: Arc<[Facts]>) -> Self {
        let mut in_ast: HashMap<Span, NodeId> = HashMap::new();
        for node in ast.subtree(ast.root()) {
            // What an action makes up, such as a function to call, spans the whole match too.
            let is_made_up = ast.kind(node) == Kind::Name
                && !ast.source().text[ast.span(node).range()].contains(ast.name(node));
            if !is_made_up {
                in_ast.entry(ast.span(node)).or_insert(node);
            }
        }
        // The innermost node of each span comes last, and so stays.
        let own: HashMap<Span, usize> = self.nodes.iter().map(|it| it.span).zip(0..).collect();
        self.nodes.iter_mut().for_each(|node| node.in_ast = in_ast.get(&node.span).copied());
        self.of_ast = vec![Some(0); ast.node_count()];
        for parent in ast.subtree(ast.root()).rev() {
            for child in ast.children(parent) {
                let same = own.get(&ast.span(child)).copied();
                self.of_ast[child.index()] = same.or(self.of_ast[parent.index()]);
            }
        }
        Self { facts, ..self }
    }

    pub fn of_ast(ast: &langyard_ast::Ast, facts: Arc<[Facts]>) -> Self {
        let slots = Kind::all().flat_map(|kind| Spec::of(kind).slots);
        let mut fields: Vec<String> = slots.map(|slot| slot.name.to_owned()).collect();
        fields.sort_unstable();
        fields.dedup();
        let kinds = Kind::all().map(|kind| kind.name().to_owned()).collect();
        let mut view = Self::new(ast.source().clone(), kinds, fields);
        view.of_ast = vec![None; ast.node_count()];
        let mut due = vec![(ast.root(), None, None)];
        while let Some((node, field, parent)) = due.pop() {
            let (kind, mark) = (ast.kind(node), due.len());
            let index = view.push(kind as usize, field, ast.span(node), parent);
            let mut value = None;
            for (spec, slot) in Spec::of(kind).slots.iter().zip(ast.slots(node)) {
                let field = view.fields.binary_search_by(|it| it.as_str().cmp(spec.name)).ok();
                match slot {
                    Slot::Absent => {}
                    Slot::Node(child) => due.push((child, field, Some(index))),
                    Slot::List(list) => due.extend(list.iter().map(|&it| (it, field, Some(index)))),
                    Slot::Text(text) => value = Some(Value::Text(ast.text(text).to_owned())),
                    Slot::Int(number) => value = Some(Value::Int(number)),
                    Slot::Float(number) => value = Some(Value::Float(number)),
                }
            }
            due[mark..].reverse();
            let own = &mut view.nodes[index];
            own.end += node.index() - ast.first_inside(node).index();
            (own.value, own.in_ast) = (value, Some(node));
            view.of_ast[node.index()] = Some(index);
        }
        Self { facts, ..view }
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let inside = move |next: usize| (next < self.nodes[node].end).then_some(next);
        std::iter::successors(inside(node + 1), move |&child| inside(self.nodes[child].end))
    }

    pub fn line(&self, node: usize) -> usize {
        let text = &self.source.text;
        self.lines
            .get_or_init(|| LineIndex::new(text))
            .position(text, self.nodes[node].span.start)
            .line
    }

    pub fn facts(&self, node: usize) -> Option<&Facts> {
        self.facts.get(self.nodes[node].in_ast?.index())
    }

    pub fn standing_for(&self, node: NodeId) -> Option<usize> {
        self.of_ast[node.index()]
    }

    fn push(
        &mut self,
        kind: usize,
        field: Option<usize>,
        span: Span,
        parent: Option<usize>,
    ) -> usize {
        let index = self.nodes.len();
        let end = index + 1;
        self.nodes.push(Node {
            kind,
            field,
            span,
            parent,
            end,
            value: None,
            in_ast: None,
            in_tree: 0,
        });
        self.by_kind[kind].push(index);
        index
    }
}
