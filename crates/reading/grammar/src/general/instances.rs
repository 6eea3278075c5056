//! One instance for each rule, in which every token is an [`ExprKind::Token`] and every node a site.

use indexmap::IndexSet;
use langyard_syntax::Span;
use langyard_syntax::flat::{self, KindId};
use rustc_hash::FxHashMap;

use crate::ir::{Expr, ExprKind, Grammar, Modifier, Role, RuleKind, Shape, Use};
use crate::names::Names;
use crate::resolve::{Instance, Instances, MAX_TOTAL_SIZE, Mode};
use crate::{Checked, Fallible, kind_of_rule, too_large};

/// In the name of a node, what follows this is the label of its alternative.
pub const ALTERNATIVE_MARK: char = '#';

struct Resolver<'a> {
    grammar: &'a Grammar,
    names: &'a Names,
    kinds: &'a mut flat::Names,
    token_kinds: FxHashMap<String, KindId>,
    node_kinds: FxHashMap<(String, bool), KindId>,
    /// The tokens that the parser can be given.
    visible: IndexSet<&'a str>,
    size: usize,
}

/// Also returns the kind of each token.
pub fn instantiate(
    grammar: &Grammar,
    names: &Names,
    lexer: Option<&Checked>,
    kinds: &mut flat::Names,
) -> Fallible<(Instances, FxHashMap<String, KindId>)> {
    let (rules, mut token_kinds) = (&grammar.rules, FxHashMap::default());
    let supplied = lexer.iter().flat_map(|it| &it.grammar.rules).zip(rules.len()..);
    for (rule, index) in rules.iter().zip(0..).filter(|it| it.0.is_lexical()).chain(supplied) {
        token_kinds.insert(rule.name.text.clone(), kind_of_rule(index));
    }
    let tokens = grammar.lexer.iter().flat_map(|it| &it.tokens);
    let visible = tokens
        .clone()
        .filter(|it| !it.is_skipped && !it.is_beginning)
        .map(|it| &*it.name)
        .collect();
    let node_kinds = FxHashMap::default();
    let mut resolver =
        Resolver { grammar, names, kinds, token_kinds, node_kinds, visible, size: 0 };
    tokens.for_each(|it| _ = resolver.token_kind(&it.name));

    let mut all = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        // The use of a template has the template's name.
        let name = &mut resolver.kinds.kinds[usize::from(kind_of_rule(index))].name;
        name.truncate(name.find('{').unwrap_or(name.len()));
        let mut alternatives = match rule.is_lexical() {
            true => vec![Expr::name(rule.name.span, &rule.name.text)],
            false => rule.alternatives.clone(),
        };
        alternatives.iter_mut().for_each(|it| resolver.resolve(it));
        if resolver.size > MAX_TOTAL_SIZE {
            return Err(too_large(rule, MAX_TOTAL_SIZE, "tokens in sets").into());
        }
        if resolver.kinds.kinds.len() >= usize::from(KindId::MAX / 2) {
            return Err(too_large(rule, KindId::MAX / 2, "kinds of node").into());
        }
        let makes_node = rule.kind == RuleKind::Foreign(Modifier::None);
        all.push(Instance {
            rule: index,
            mode: Mode::Tight,
            alternatives,
            makes_node,
            site: None,
            description: None,
        });
    }
    let of_rule = (0..rules.len()).map(Some).collect();
    Ok((Instances { all, of_rule, skips: Vec::new() }, resolver.token_kinds))
}

impl Resolver<'_> {
    fn add_kind(&mut self, name: &str, is_token: bool) -> KindId {
        self.kinds.kinds.push(flat::Kind { name: name.to_owned(), is_token });
        (self.kinds.kinds.len() - 1) as KindId
    }

    fn token_kind(&mut self, name: &str) -> KindId {
        self.token_kinds.get(name).copied().unwrap_or_else(|| {
            let is_name = name.starts_with(|it: char| it.is_alphabetic() || it == '_');
            let kind = self.add_kind(if is_name { name } else { "literal" }, true);
            self.token_kinds.insert(name.to_owned(), kind);
            kind
        })
    }

    fn node_kind(&mut self, name: String, is_token: bool) -> KindId {
        let key = (name, is_token);
        self.node_kinds.get(&key).copied().unwrap_or_else(|| {
            let (name, label) =
                key.0.split_once(ALTERNATIVE_MARK).map_or((&*key.0, None), |it| (it.0, Some(it.1)));
            let kind = self.add_kind(name, is_token);
            self.kinds.alternatives.extend(label.map(|it| (kind, it.to_owned())));
            self.node_kinds.insert(key, kind);
            kind
        })
    }

    fn token(&mut self, span: Span, name: &str) -> Expr {
        Expr {
            site: Some(self.token_kind(name)),
            ..Expr::new(span, ExprKind::Token(name.to_owned()))
        }
    }

    fn resolve(&mut self, expr: &mut Expr) {
        let (span, lexer) = (expr.span, self.grammar.lexer.as_ref());
        if lexer.is_some()
            && let Some(excluded) = excluded(expr)
        {
            *expr = self.all_but(span, excluded);
            return;
        }
        expr.children_mut().for_each(|it| self.resolve(it));
        match &mut expr.kind {
            ExprKind::Name { name, .. } => match self.names.rules[name] {
                rule if self.grammar.rules[rule].is_lexical() => *expr = self.token(span, name),
                instance => expr.kind = ExprKind::Use(Use { instance, role: Role::Whole }),
            },
            ExprKind::Token(name) => *expr = self.token(span, name),
            ExprKind::Literal(literal)
                if let Some(name) = lexer.and_then(|it| it.literals.get(literal)) =>
            {
                *expr = self.token(span, name);
            }
            ExprKind::Shaped { shape, body } => {
                let (shape, body) =
                    (shape.clone(), std::mem::replace(&mut **body, Expr::never(span)));
                let site = match shape {
                    Shape::Node(name) => self.node_kind(name, false),
                    Shape::Leaf(name) => self.node_kind(name, true),
                    Shape::Omit | Shape::Lexeme(_) => return *expr = Expr { site: None, ..body },
                };
                let is_sequence = matches!(body.kind, ExprKind::Seq(_)) && body.site.is_none();
                (expr.kind, expr.site) =
                    (if is_sequence { body.kind } else { ExprKind::Seq(vec![body]) }, Some(site));
            }
            _ => {}
        }
    }

    fn all_but(&mut self, span: Span, mut excluded: Expr) -> Expr {
        let mut names = IndexSet::new();
        self.resolve(&mut excluded);
        excluded.visit(&mut |it| {
            if let ExprKind::Token(name) = &it.kind {
                names.insert(name.as_str());
            }
        });
        self.size += self.visible.len();
        let others = self.visible.difference(&names).filter(|_| self.size <= MAX_TOTAL_SIZE);
        let others = Vec::from_iter(others.map(|it| (*it).to_owned()));
        Expr::new(span, ExprKind::Choice(others.iter().map(|it| self.token(span, it)).collect()))
    }
}

/// Of an expression for any token but some, those.
fn excluded(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Class { .. } => Some(Expr::never(expr.span)),
        ExprKind::Seq(items)
            if let [Expr { kind: ExprKind::Look { body, .. }, .. }, _] = &items[..] =>
        {
            Some((**body).clone())
        }
        _ => None,
    }
}
