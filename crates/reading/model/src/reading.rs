//! Makes a [`Unit`] of a tree.

use std::ops::Range;
use std::sync::Arc;

use langyard_syntax::flat::{self, FieldId};
use langyard_syntax::{Diagnostic, Node, Source, Span, Visit};

use crate::MAX_LEVELS;
use crate::naming::{Clause, Naming, What};
use crate::unit::{Declaration, Reference, Role, Scope, Segment, Unit};

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('`', '`'), ('[', ']')];

struct Reader<'a> {
    naming: &'a Naming,
    unit: Unit,
    /// The open scopes, each with its node.
    open: Vec<(u32, u32)>,
    /// By node, how many references there were before it was entered.
    earlier: Vec<u32>,
    /// What waits until all references are known.
    later: Vec<(Node<'a>, Need)>,
    /// By node and field, what an `in` has found, since many names may ask for the same.
    sources: foldhash::HashMap<(u32, FieldId), Option<Node<'a>>>,
}

/// What the reference in a node is needed for.
enum Need {
    Base { scope: u32, is_inherited: bool },
    Within(u32),
}

/// A node with the clauses that apply to it.
#[derive(Clone, Copy)]
struct Holder<'a> {
    node: Node<'a>,
    clauses: &'a [Clause],
}

impl Unit {
    pub fn new(naming: &Naming, source: Arc<Source>, root: Node<'_>, is_broken: bool) -> Self {
        let whole = Scope {
            span: Span::new(0, source.text.len()),
            package: Some(0..0),
            ..Scope::default()
        };
        let (declarations, references, segments, paths, faults) = Default::default();
        let (table, declaration_at, reference_at, package_names, words) = Default::default();
        let unit = Self {
            source,
            is_broken,
            scopes: vec![whole],
            declarations,
            references,
            segments,
            paths,
            table,
            declaration_at,
            reference_at,
            package_names,
            faults,
            words,
        };
        let earlier = vec![0; flat::index(root) as usize + 1];
        let mut reader = Reader {
            naming,
            unit,
            open: vec![(0, u32::MAX)],
            earlier,
            later: Vec::new(),
            sources: Default::default(),
        };
        for visit in root.walk() {
            match visit {
                Visit::Enter(node) => reader.enter(node),
                Visit::Leave(node) => _ = reader.open.pop_if(|it| it.1 == flat::index(node)),
            }
        }
        reader.finish()
    }
}

impl<'a> Holder<'a> {
    fn clauses(self) -> impl Iterator<Item = (u16, &'a Clause)> {
        let holds = move |(field, is_wanted)| self.under(Some(field)).next().is_some() == is_wanted;
        (0..).zip(self.clauses).filter(move |it| it.1.condition.is_none_or(holds))
    }

    fn has(self, what: &What) -> bool {
        self.clauses().any(|it| it.1.what == *what)
    }

    /// A node that recovery has supplied has no field here.
    fn under(self, field: Option<FieldId>) -> impl Iterator<Item = Node<'a>> {
        let children = field.into_iter().flat_map(move |field| {
            self.node.children().filter(move |&it| flat::raw(it).field == field)
        });
        children.chain(field.is_none().then_some(self.node))
    }
}

impl<'a> Reader<'a> {
    fn enter(&mut self, node: Node<'a>) {
        self.earlier[flat::index(node) as usize] = self.unit.references.len() as u32;
        let holder =
            Holder { node, clauses: &self.naming.rules[usize::from(flat::raw(node).kind)].clauses };
        if holder.clauses.is_empty() || node.is_missing() {
            return;
        }
        let outer = self.open.last().map_or(0, |it| it.0);
        let opens = holder.has(&What::Scope) || holder.has(&What::Inherits);
        let inner = (opens || holder.has(&What::Type)).then(|| self.scope(node, outer)).flatten();
        self.open.extend(inner.filter(|_| opens).map(|it| (it, flat::index(node))));
        for (index, clause) in holder.clauses() {
            for name in holder.under(clause.field) {
                self.apply(holder, (index, clause), name, (outer, inner));
            }
        }
    }

    fn scope(&mut self, node: Node<'_>, parent: u32) -> Option<u32> {
        if self.open.len() > MAX_LEVELS {
            self.refuse(node, format!("the scopes are nested too deep: the limit is {MAX_LEVELS}"));
            return None;
        }
        self.unit.scopes.push(Scope {
            parent: Some(parent),
            span: node.span(),
            ..Scope::default()
        });
        Some(self.unit.scopes.len() as u32 - 1)
    }

    /// What is past a limit is left out, so the rest can no longer be judged.
    fn refuse(&mut self, node: Node<'_>, why: String) {
        if !std::mem::replace(&mut self.unit.is_broken, true) {
            self.unit.faults.push(Diagnostic::error(node.span(), why));
        }
    }

    fn apply(
        &mut self,
        holder: Holder<'a>,
        (index, clause): (u16, &Clause),
        name: Node<'a>,
        (outer, inner): (u32, Option<u32>),
    ) {
        let is_public = holder.has(&What::Public);
        let path =
            |is_seen| Role::Path { is_seen, is_public, is_acyclic: holder.has(&What::Acyclic) };
        let alias_of = |alias: Option<FieldId>| alias.and_then(|it| holder.under(Some(it)).next());
        match clause.what {
            What::Declares { kind, namespace } => {
                let Some(own) = self.whole_name(name) else { return };
                let declaration = Declaration {
                    kind: Some(kind),
                    namespace,
                    inner,
                    is_private: holder.has(&What::Private),
                    is_ordered: holder.has(&What::Ordered),
                    ..declaration(holder.node, own, outer)
                };
                let id = self.declare(declaration, name);
                inner.inspect(|&it| _ = self.unit.scopes[it as usize].owner.get_or_insert(id));
            }
            What::Package => self.package(name, inner),
            What::Refers(_) => {
                _ = self.refer(
                    holder,
                    clause,
                    name,
                    Role::Name((flat::raw(holder.node).kind, index)),
                )
            }
            What::Inherits | What::Type => {
                let need = inner
                    .map(|scope| Need::Base { scope, is_inherited: clause.what == What::Inherits });
                self.later.extend(need.map(|need| (name, need)));
            }
            What::ImportsAll => {
                let reference = self.refer(holder, clause, name, Role::ImportAll);
                self.unit.scopes[outer as usize].imports.extend(reference);
            }
            What::ImportsOne { alias } | What::ImportsFile { alias } => {
                let (alias, is_file) =
                    (alias_of(alias), matches!(clause.what, What::ImportsFile { .. }));
                let role = if is_file { path(alias.is_none()) } else { Role::ImportOne };
                let Some(reference) = self.refer(holder, clause, name, role) else { return };
                let last = self.unit.segments.last().cloned().filter(|_| !is_file);
                if let Some(own) = alias.map_or(last, |it| self.whole_name(it)) {
                    let import = Some((reference, alias.is_some()));
                    let made = Declaration {
                        import,
                        is_private: !is_public,
                        ..declaration(holder.node, own, outer)
                    };
                    self.declare(made, alias.unwrap_or(holder.node));
                }
            }
            What::Locates => _ = self.refer(holder, clause, name, path(false)),
            What::Scope | What::Private | What::Public | What::Ordered | What::Acyclic => {}
        }
    }

    fn declare(&mut self, declaration: Declaration, name: Node<'_>) -> u32 {
        let (unit, scope) = (&mut self.unit, declaration.scope);
        let id = unit.declarations.len() as u32;
        unit.table.entry((scope, declaration.name.key.clone())).or_default().push(id);
        unit.scopes[scope as usize].members.push(id);
        unit.declaration_at.entry(declaration.node).or_insert(id);
        unit.declaration_at.insert(flat::index(name), id);
        unit.declarations.push(Declaration { name_node: flat::index(name), ..declaration });
        id
    }

    fn package(&mut self, name: Node<'_>, inner: Option<u32>) {
        let Some((segments, _)) = self.segments(name) else { return };
        self.unit.package_names.insert(flat::index(name));
        let package = &mut self.unit.scopes[inner.unwrap_or(0) as usize].package;
        match package.clone().filter(|it| !it.is_empty()) {
            None => *package = Some(segments),
            Some(first) => {
                let error = Diagnostic::error(name.span(), "a file has only one package");
                self.unit
                    .faults
                    .push(error.with_label(self.unit.segments(&first)[0].span, "and that is this"));
            }
        }
    }

    fn refer(
        &mut self,
        holder: Holder<'a>,
        clause: &Clause,
        name: Node<'a>,
        role: Role,
    ) -> Option<u32> {
        let id = self.unit.references.len() as u32;
        let (segments, is_absolute) = match role {
            Role::Path { .. } => {
                let (first, whole) = (self.unit.segments.len() as u32, self.whole_name(name)?);
                self.unit.segments.push(whole);
                self.unit.paths.push(id);
                (first..first + 1, false)
            }
            _ => self.segments(name)?,
        };
        // A base is looked for outside the scope that inherits from it, which `finish` sees to.
        let (node, scope) = (flat::index(name), self.open.last().map_or(0, |it| it.0));
        self.unit.references.push(Reference {
            node,
            span: name.span(),
            scope,
            segments,
            is_absolute,
            within: None,
            role,
        });
        self.unit.reference_at.insert(node, id);
        if let Some(field) = clause.within {
            let mut around =
                std::iter::successors(Some(holder.node), Node::parent).take(MAX_LEVELS);
            let owner = around.find(|&it| self.naming.has_field(flat::raw(it).kind, field));
            let source = owner.and_then(|node| {
                *self
                    .sources
                    .entry((flat::index(node), field))
                    .or_insert_with(|| Holder { node, ..holder }.under(Some(field)).next())
            });
            self.later.extend(source.map(|it| (it, Need::Within(id))));
        }
        Some(id)
    }

    fn segment(&self, span: Span) -> Segment {
        Segment { span, key: self.naming.key(self.unit.text(span)) }
    }

    fn whole_name(&self, name: Node<'_>) -> Option<Segment> {
        (!name.span().is_empty()).then(|| self.segment(unquoted(name)))
    }

    /// The parts of a name are its tokens, or in one token, what the separator divides.
    fn segments(&mut self, name: Node<'_>) -> Option<(Range<u32>, bool)> {
        let (first, separator) = (self.unit.segments.len(), &*self.naming.separator);
        for token in name.descendants().filter(|it| it.is_token() && !it.is_error()) {
            let span = unquoted(token);
            if span != token.span() {
                self.unit.segments.push(self.segment(span));
                continue;
            }
            let mut start = span.start;
            for part in token.text().split(separator) {
                let segment =
                    (!part.is_empty()).then(|| self.segment(Span::new(start, start + part.len())));
                self.unit.segments.extend(segment);
                start += part.len() + separator.len();
            }
        }
        if self.unit.segments.len() - first > MAX_LEVELS {
            self.refuse(name, format!("the name has too many parts: the limit is {MAX_LEVELS}"));
            self.unit.segments.truncate(first);
        }
        let range = first as u32..self.unit.segments.len() as u32;
        (!range.is_empty()).then(|| (range, name.text().starts_with(separator)))
    }

    /// The reference that a node is, or else the first one inside it, outermost first.
    fn reference_in(&self, node: Node<'_>) -> Option<u32> {
        let (last, first) = (flat::index(node), self.earlier[flat::index(node) as usize]);
        let inside = last - flat::raw(node).descendants..=last;
        let next = self.unit.references.get(first as usize).filter(|it| inside.contains(&it.node));
        self.unit.reference_at(last).or(next.map(|_| first))
    }

    fn finish(mut self) -> Unit {
        for (node, need) in std::mem::take(&mut self.later) {
            match (need, self.reference_in(node)) {
                (Need::Within(id), source) => {
                    self.unit.references[id as usize].within = Some(source)
                }
                (Need::Base { scope, is_inherited }, Some(base)) => {
                    let own = &mut self.unit.scopes[scope as usize];
                    own.bases.push((base, is_inherited));
                    let base = &mut self.unit.references[base as usize];
                    base.scope = own.parent.filter(|_| base.scope == scope).unwrap_or(base.scope);
                }
                (Need::Base { .. }, None) => {}
            }
        }
        self.unit
    }
}

fn declaration(node: Node<'_>, name: Segment, scope: u32) -> Declaration {
    let (node, span) = (flat::index(node), node.span());
    Declaration {
        node,
        span,
        name,
        name_node: node,
        kind: None,
        namespace: 0,
        scope,
        inner: None,
        import: None,
        is_private: false,
        is_ordered: false,
    }
}

fn unquoted(node: Node<'_>) -> Span {
    let (text, Span { start, end }) = (node.text(), node.span());
    let is_quoted = text.len() > 1
        && QUOTES.iter().any(|&(open, close)| text.starts_with(open) && text.ends_with(close));
    if is_quoted { Span::new(start + 1, end - 1) } else { node.span() }
}
