//! The grammar for actions: the same language, with a node wherever an action runs.
//!
//! Each action gets a kind of node to itself, its site. A token is still one leaf, so that it is
//! matched at full speed. If there are actions inside it, its text is parsed again by a tight copy
//! of its rules.

mod check;
mod general;
mod implied;
mod settings;
mod shapes;

use std::collections::BTreeMap;

use langyard_ast::Kind;
use langyard_ast::actions::{Site, Term};
use langyard_plan::{Productions, fixpoint};
use langyard_syntax::flat::{KindId, LITERAL_KIND};
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::ir::{Action, ActionKind, Expr, ExprKind, RuleKind};
use crate::resolve::{Instance, Instances, Mode};
use crate::traits::TraitTable;
use crate::{Checked, Entry, Fallible, Lowered, lower};

#[derive(Debug)]
pub struct Actions {
    /// By kind.
    pub sites: Vec<Site>,
    /// Those of its `settings` lines, and those that its actions imply.
    pub settings: Vec<Kind>,
    checked: Checked,
    /// For the site of a token with actions inside, its tight copy.
    insides: FxHashMap<usize, usize>,
    /// By name, the site and the value of each such token.
    tokens: FxHashMap<String, (KindId, shapes::Shape)>,
}

impl Actions {
    /// The actions of a grammar that has any, or their faults. Those of the general modules in `std/` do not make
    /// a program of a model, or of a grammar that has no use for them.
    pub fn of(plain: &Checked) -> Result<Option<Self>, Vec<Diagnostic>> {
        let (grammar, mut own) = (&plain.grammar, None);
        for alternative in grammar.rules.iter().flat_map(|it| &it.alternatives) {
            alternative.visit(&mut |expr| {
                own = own.or(expr
                    .action
                    .as_ref()
                    .map(|it| it.span)
                    .filter(|&it| !grammar.modules.is_general(it)));
            });
        }
        match (own, &plain.naming) {
            (None, Some(_)) => Ok(None),
            (None, None) => implied::stated(grammar).and_then(|_| Self::new(plain).or(Ok(None))),
            (Some(_), None) => Self::new(plain),
            (Some(action), Some(_)) => {
                let error = Diagnostic::error(
                    action,
                    "a grammar can have actions, or attributes about names, but not both",
                );
                Err(vec![error.with_help("the nodes of actions have scopes of their own")])
            }
        }
    }

    fn new(plain: &Checked) -> Result<Option<Self>, Vec<Diagnostic>> {
        let mut settings = implied::stated(&plain.grammar)?;
        if !plain.instances.all.iter().any(has_action) {
            return Ok(None);
        }
        let mut checked = plain.clone();
        let lexer = plain.lexer.as_ref().and_then(|it| it.actions.as_deref());
        let mut sites = lexer.map_or_else(
            || vec![Site::Children; checked.node_names.kinds.len()],
            |it| it.sites.clone(),
        );
        let supplied = match plain.grammar.notation.has_ordered_choice {
            true => BTreeMap::new(),
            false => general::prepare(&mut checked, lexer),
        };
        sites[usize::from(LITERAL_KIND)] = Site::Action(Term::Matched);
        let copies = copy_tokens(&mut checked.instances);
        let mut numbering = Numbering { sites, is_full: false };
        for (index, instance) in checked.instances.all.iter_mut().enumerate() {
            let rule = &plain.grammar.rules[instance.rule];
            if instance.mode != Mode::Lexical {
                instance.visit_mut(|expr| {
                    expr.site =
                        expr.action.is_some().then(|| numbering.add(Site::Children)).or(expr.site)
                });
            } else if rule.makes_node()
                || rule.kind != RuleKind::Skip && copies.contains_key(&index)
            {
                let term = (!copies.contains_key(&index)).then_some(Term::Matched);
                instance.site = Some(numbering.add(Site::Token { rule: instance.rule, term }));
            }
        }
        let traits = TraitTable::new(&checked.grammar, &checked.instances);
        for (index, instance) in
            checked.instances.all.iter_mut().enumerate().filter(|(_, it)| it.mode != Mode::Lexical)
        {
            let first_copy = plain.instances.all.len();
            numbering.add_implicit(instance, &traits, (index >= first_copy).then_some(first_copy));
        }
        if numbering.is_full {
            let start = &checked.grammar.rules[checked.names.start];
            return Err(vec![crate::too_large(start, u16::MAX, "actions and kinds of node")]);
        }
        checked.traits = TraitTable::new(&checked.grammar, &checked.instances);
        let mut sites = numbering.sites;
        let shapes = shapes::Shapes::new(&checked, &copies, &supplied);
        for (site, term) in check::terms(&checked, &shapes)? {
            sites[usize::from(site)] = Site::Action(term);
        }
        let (mut insides, mut tokens) = (FxHashMap::default(), FxHashMap::default());
        for (&token, &copy) in &copies {
            let Some(site) = checked.instances.all[token].site.map(usize::from) else { continue };
            insides.insert(site, copy);
            tokens.insert(
                checked.name_of(token).to_owned(),
                (site as KindId, shapes.value_of(token)),
            );
            if let [Expr { site: Some(only), .. }] = checked.instances.all[copy].alternatives[..]
                && let Site::Action(term) = sites[usize::from(only)].clone()
                && !reads_fields(&term)
            {
                sites[site] =
                    Site::Token { rule: checked.instances.all[token].rule, term: Some(term) };
            }
        }
        settings.extend(implied::by_actions(&sites));
        Ok(Some(Self { sites, settings, checked, insides, tokens }))
    }

    /// The plan whose nodes the actions run on.
    pub fn lower(&self, entry: Entry) -> Result<Lowered, Vec<Diagnostic>> {
        let mut lowered = self.checked.lower(entry)?;
        lowered.vocabulary.leaf_kinds.extend(
            self.sites[self.checked.node_names.kinds.len()..]
                .iter()
                .map(|site| matches!(site, Site::Token { .. })),
        );
        Ok(lowered)
    }

    /// The same for the general engine.
    pub fn productions(&self, entry: Entry) -> Result<Productions, Vec<Diagnostic>> {
        crate::general::productions(&self.checked, entry, Some(&self.sites))
    }

    /// The plan for the inside of the token of a site. It leaves the rest of the text over.
    pub fn lower_inside(&self, site: usize) -> Fallible<Lowered> {
        match self.checked.lexer.as_ref().and_then(|it| it.actions.as_ref()) {
            Some(lexer) => lexer.lower_inside(site),
            None => lower::lower_inside(&self.checked, self.insides[&site]),
        }
    }
}

struct Numbering {
    sites: Vec<Site>,
    is_full: bool,
}

impl Numbering {
    fn add(&mut self, site: Site) -> KindId {
        self.sites.push(site);
        KindId::try_from(self.sites.len() - 1).inspect_err(|_| self.is_full = true).unwrap_or(0)
    }

    /// Writes `=> text` after the alternatives that have no child to pass on. In a token, whose
    /// copies start at `first_copy`, only the parts with actions count as children.
    fn add_implicit(
        &mut self,
        instance: &mut Instance,
        traits: &TraitTable,
        first_copy: Option<usize>,
    ) {
        let mut complete = |alternative: &mut Expr| {
            let mut has_children =
                first_copy.is_none() && traits.expr(alternative).may_have_nodes();
            alternative.visit(&mut |expr| {
                has_children |= expr.site.is_some()
                    || expr
                        .as_use()
                        .zip(first_copy)
                        .is_some_and(|(used, first)| used.instance >= first);
            });
            if !has_children {
                let action = Action { span: alternative.span, kind: ActionKind::Matched };
                (alternative.action, alternative.site) =
                    (Some(Box::new(action)), Some(self.add(Site::Children)));
            }
        };
        instance.visit_mut(|expr| match &mut expr.kind {
            ExprKind::Choice(branches) if branches.iter().any(|it| it.site.is_some()) => {
                branches.iter_mut().for_each(&mut complete)
            }
            _ => {}
        });
        if instance.makes_node || instance.alternatives.iter().any(|it| it.site.is_some()) {
            instance.alternatives.iter_mut().for_each(complete);
        }
    }
}

fn has_action(instance: &Instance) -> bool {
    let mut found = false;
    instance.visit(|expr| found |= expr.action.is_some());
    found
}

/// Adds a tight copy of each part of a token that leads to an action, and returns which is whose.
fn copy_tokens(instances: &mut Instances) -> BTreeMap<usize, usize> {
    let (graph, count) = (instances.graph(), instances.all.len());
    let mut is_active = vec![false; count];
    fixpoint(&graph, |index| {
        let instance = &instances.all[index];
        let now = instance.mode == Mode::Lexical
            && (has_action(instance) || graph[index].iter().any(|&used| is_active[used]));
        std::mem::replace(&mut is_active[index], now) != now
    });
    let copies: BTreeMap<usize, usize> =
        (0..count).filter(|&index| is_active[index]).zip(count..).collect();
    for &original in copies.keys() {
        let mut copy =
            Instance { mode: Mode::Tight, makes_node: true, ..instances.all[original].clone() };
        copy.visit_mut(|expr| {
            if let ExprKind::Use(used) = &mut expr.kind {
                used.instance = copies.get(&used.instance).copied().unwrap_or(used.instance);
            }
        });
        instances.all.push(copy);
    }
    copies
}

fn reads_fields(term: &Term) -> bool {
    match term {
        Term::Field(_) => true,
        Term::Apply(_, terms) | Term::List(terms) => terms.iter().any(reads_fields),
        Term::CodePoint(text) | Term::Error(text) => reads_fields(text),
        Term::Matched | Term::Text(_) | Term::Int(_) | Term::Float(_) => false,
    }
}

/// What an action's name can stand for, besides a field.
fn builtin_names() -> impl Iterator<Item = &'static str> {
    Kind::all().map(Kind::name).chain(["CodePoint", "Error", "text"])
}

fn fault(span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}
