//! The grammar once more, for formatting and searching: each token and each node has a *site*, whose
//! number is its kind in the tree.
//!
//! `shapes` finds what rules are used as, `infer` gives each place its site from that, and `hints`
//! corrects it where the author says so. Equal sites share a number, so that the optimizer still finds
//! the prefixes that alternatives share.

pub mod hints;
mod infer;
mod shapes;
pub mod signs;

use std::sync::Arc;

use langyard_plan::Class;
use langyard_rewrite::sites::{HOLE_SIGN, Role, Site, Sites};
use langyard_syntax::flat::{self, KindId};
use langyard_syntax::{Diagnostic, Span};

use crate::ir::{self, Expr, ExprKind, LayoutToken, Use};
use crate::resolve::{Instance, Mode};
use crate::traits::TraitTable;
use crate::{Checked, Entry, Fallible, Output, lower, too_large};

/// A grammar whose plans have the output [`Output::Concrete`].
pub struct Concrete {
    pub checked: Checked,
    pub entry: Entry,
    pub sites: Sites,
}

impl Checked {
    /// For texts, or else for patterns, which have holes and can be any rule.
    pub fn concrete(
        &self,
        entry: Entry,
        is_for_patterns: bool,
    ) -> Result<Concrete, Vec<Diagnostic>> {
        self.with_sites(entry, is_for_patterns).map_err(|it| vec![self.grammar.modules.locate(*it)])
    }

    fn with_sites(&self, entry: Entry, is_for_patterns: bool) -> Fallible<Concrete> {
        let shapes = shapes::Shapes::new(self, entry.rule);
        let mut inference = infer::Inference::new(self, &shapes);
        let mut checked = self.clone();
        for (index, instance) in checked.instances.all.iter_mut().enumerate() {
            inference.instance(index, instance);
        }
        let hole = inference.number(Site::new(Role::Hole));
        let (all, optional) = inference.finish();
        if all.len() > usize::from(KindId::MAX) {
            return Err(too_large(
                &self.grammar.rules[entry.rule],
                KindId::MAX,
                "kinds of place to format",
            )
            .into());
        }
        if is_for_patterns {
            checked.add_holes(&shapes, &all, hole, entry.rule);
        }
        checked.node_names = Arc::new(names(&all));
        let skips = Vec::from_iter(self.skip_instances());
        let (lowered, procs) = lower::lower_tokens(self, &skips)?;
        let skips = |text: &str| {
            let mut bodies = procs.iter().map(|&it| lowered.plan.proc(it).body);
            bodies.any(|it| {
                langyard_vm::match_at((&lowered.plan, &lowered.vocabulary), it, text, 0)
                    .is_some_and(|it| it > 0)
            })
        };
        let sites = Sites {
            all,
            optional,
            is_plain: false,
            style: self.hints.style.clone(),
            group: shapes.group.clone(),
            joined: signs::joined(self),
            skips_spaces: skips(" "),
            skips_line_breaks: skips("\n"),
            has_lines: self.grammar.layout.is_some(),
            has_indentation: self.grammar.has_indentation,
        };
        Ok(Concrete {
            checked,
            entry: Entry { output: Output::Concrete, is_partial: false, ..entry },
            sites,
        })
    }

    /// Lets a hole stand for each token that has a node, for each operator and each rule, and makes `start` any rule.
    fn add_holes(&mut self, shapes: &shapes::Shapes, sites: &[Site], site: KindId, start: usize) {
        let span = Span::default();
        let class = |ranges: &[(char, char)]| {
            Expr::new(
                span,
                ExprKind::Class {
                    class: Class::new(ranges.iter().copied()),
                    source: String::new(),
                },
            )
        };
        let used = |instance, site| Expr {
            site,
            ..Expr::new(span, ExprKind::Use(Use { instance, role: ir::Role::Whole }))
        };
        let instance = |mode, alternatives, description: Option<&str>| Instance {
            rule: start,
            mode,
            alternatives,
            makes_node: false,
            site: None,
            description: description.map(str::to_owned),
        };
        let (all, mut anything) = (&mut self.instances.all, Vec::new());
        let hole = used(all.len(), Some(site));
        for (index, it) in all.iter_mut().enumerate() {
            let (rule, is_own) =
                (&self.grammar.rules[it.rule], self.instances.of_rule[it.rule] == Some(index));
            let mut has_parts = false;
            it.visit_mut(|expr| {
                has_parts |= expr.as_use().is_some();
                let Some(own) =
                    expr.site.map(|it| &sites[usize::from(it)]).filter(|it| it.role.is_token())
                else {
                    return;
                };
                if own.role == Role::Operator || own.kind.is_some() && expr.as_use().is_some() {
                    *expr =
                        Expr::new(expr.span, ExprKind::Choice(vec![hole.clone(), expr.clone()]));
                }
            });
            if it.mode == Mode::Lexical {
                let token = sites
                    .iter()
                    .position(|it| it.role == Role::Token)
                    .filter(|_| is_own && rule.makes_node() && rule.is_lexical());
                anything.extend(token.map(|it| (1, used(index, Some(it as KindId)))));
                continue;
            }
            // A rule that a choice lists would take the hole from the alternatives after it.
            if (it.makes_node || rule.is_choice) && has_parts && !shapes.is_listed[index] {
                it.alternatives.push(Expr::new(span, ExprKind::Seq(vec![hole.clone()])));
            }
            // A list of statements comes last, since it also takes most of what is less.
            let is_unchained = rule.parameters.is_empty() && !is_own;
            anything.extend(
                (!is_unchained && !shapes.is_listed[index])
                    .then(|| (if shapes.is_top[index] { 2 } else { 0 }, used(index, None))),
            );
        }
        anything.sort_by_key(|it| it.0);
        let name = class(&[('0', '9'), ('A', 'Z'), ('_', '_')]).repeated(span, (0, None));
        let sign = class(&[(HOLE_SIGN, HOLE_SIGN)]).repeated(span, (1, None));
        all.push(instance(
            Mode::Lexical,
            vec![Expr::new(span, ExprKind::Seq(vec![sign, name]))],
            Some("a hole"),
        ));
        let newline =
            Expr::new(span, ExprKind::Layout(LayoutToken::Newline)).repeated(span, (0, Some(1)));
        let end =
            self.grammar.layout.iter().map(|_| newline.clone()).chain([Expr::any(span).negated()]);
        let whole =
            |(_, it)| Expr::new(span, ExprKind::Seq([it].into_iter().chain(end.clone()).collect()));
        self.instances.of_rule[start] = Some(all.len());
        all.push(instance(Mode::Plain, anything.into_iter().map(whole).collect(), None));
        self.traits = TraitTable::new(&self.grammar, &self.instances);
    }
}

/// Recovery needs to know which kinds are leaves.
fn names(sites: &[Site]) -> flat::Names {
    let kind = |it: &Site| flat::Kind {
        name: String::new(),
        is_token: it.role.is_token() || it.role.is_marker() || it.role == Role::Comment,
    };
    flat::Names { kinds: sites.iter().map(kind).collect(), ..flat::Names::default() }
}
