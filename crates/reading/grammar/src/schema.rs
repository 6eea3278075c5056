//! What children each kind of node can have, from which typed parsers are made. This follows `lower`.

use std::collections::{BTreeMap, BTreeSet};

use langyard_plan::fixpoint;
use langyard_syntax::flat::{FieldId, KindId, LITERAL_KIND, NO_FIELD};

use crate::ir::{Expr, ExprKind};
use crate::names::reached;
use crate::resolve::Mode;
use crate::{Checked, kind_of_rule};

/// Stands for the field that the user of a hidden rule hands on.
const HANDED_ON: FieldId = FieldId::MAX;

pub struct Schema {
    pub nodes: BTreeMap<KindId, Children>,
    /// The rules that give one node of several kinds.
    pub choices: Vec<(usize, BTreeSet<KindId>)>,
    pub root: BTreeSet<KindId>,
}

/// Those without a field are also listed once more, by the kind that names the rule that gave them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Children(pub BTreeMap<(FieldId, Option<KindId>), Slot>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub kinds: BTreeSet<KindId>,
    pub is_sure: bool,
    pub is_many: bool,
}

/// With none, nothing is known to match.
type Known = Option<Children>;

struct Finder<'a> {
    checked: &'a Checked,
    /// pest's blanks and comments, if they make nodes.
    skips: Vec<usize>,
    of_instance: Vec<Known>,
    nodes: BTreeMap<KindId, Children>,
}

impl Checked {
    /// Of the trees that start from `rule`.
    pub fn schema(&self, rule: usize) -> Schema {
        let entry = self.instances.of_rule[rule].expect("an entry has no parameters");
        let skips: Vec<usize> = self
            .skip_instances()
            .filter(|&it| self.instances.all[it].mode != Mode::Lexical)
            .collect();
        let mut graph = self.instances.graph();
        graph.iter_mut().for_each(|used| used.extend(&skips));
        let is_used = reached(&graph, [entry], |_| false);
        let mut finder = Finder {
            checked: self,
            skips,
            of_instance: vec![None; graph.len()],
            nodes: BTreeMap::new(),
        };
        fixpoint(&graph, |index| {
            let known = finder.of_instance[index].clone();
            let is_wanted = is_used[index] && self.instances.all[index].mode != Mode::Lexical;
            finder.of_instance[index] =
                or(known.clone(), is_wanted.then(|| finder.instance(index)).flatten());
            finder.of_instance[index] != known
        });
        let mut root = finder.used(entry, NO_FIELD).or(Some(Children::default()));
        if !self.traits.instance(entry).gives_node() || self.root_kind.is_some() {
            root = finder.node(self.root_kind.unwrap_or(kind_of_rule(rule)), NO_FIELD, root);
        }
        let choice = |(rule, instance): (usize, &Option<usize>)| {
            let instance = instance.filter(|&it| self.traits.instance(it).gives_node())?;
            Some((rule, finder.of_instance[instance].as_ref()?.kinds()))
                .filter(|(_, kinds)| kinds.len() > 1)
        };
        let choices = self.instances.of_rule.iter().enumerate().filter_map(choice).collect();
        Schema { choices, root: root.unwrap_or_default().kinds(), nodes: finder.nodes }
    }
}

impl Children {
    fn one(kinds: BTreeSet<KindId>, field: FieldId, name: KindId) -> Self {
        let slot = Slot { kinds, is_sure: true, is_many: false };
        Self([((HANDED_ON, None), slot.clone()), ((HANDED_ON, Some(name)), slot)].into())
            .under(field)
    }

    fn kinds(&self) -> BTreeSet<KindId> {
        self.0.values().flat_map(|slot| slot.kinds.iter().copied()).collect()
    }

    fn under(self, field: FieldId) -> Self {
        let mut children = Self::default();
        for ((own, name), slot) in self.0 {
            let field = if own == HANDED_ON { field } else { own };
            if name.is_none() || matches!(field, NO_FIELD | HANDED_ON) {
                children.push((field, name), slot);
            }
        }
        children
    }

    fn push(&mut self, key: (FieldId, Option<KindId>), slot: Slot) {
        let own = self.0.entry(key).or_default();
        own.is_many |= slot.is_many || !own.kinds.is_empty();
        own.is_sure |= slot.is_sure;
        own.kinds.extend(slot.kinds);
    }
}

fn then(first: Known, next: Known) -> Known {
    let mut all = first?;
    next?.0.into_iter().for_each(|(key, slot)| all.push(key, slot));
    Some(all)
}

fn or(one: Known, other: Known) -> Known {
    [one, other].into_iter().flatten().reduce(|mut all, other| {
        all.0
            .iter_mut()
            .for_each(|(key, own)| own.is_sure &= other.0.get(key).is_some_and(|it| it.is_sure));
        for (key, slot) in other.0 {
            let own = all.0.entry(key).or_default();
            own.is_many |= slot.is_many;
            own.kinds.extend(slot.kinds);
        }
        all
    })
}

/// Three rounds are enough to show that there may be many separators.
fn repeated(once: Known, (min, max): (u32, Option<u32>), separator: Known) -> Known {
    let next = then(separator, once.clone());
    let rounds =
        std::iter::successors(Some(once), |so_far| Some(then(so_far.clone(), next.clone())));
    rounds.take(max.unwrap_or(3).min(3) as usize).fold((min == 0).then(Children::default), or)
}

impl Finder<'_> {
    fn node(&mut self, kind: KindId, field: FieldId, inside: Known) -> Known {
        let is_token = self.checked.node_names.kinds[usize::from(kind)].is_token;
        let inside = inside.map(|inside| if is_token { Children::default() } else { inside })?;
        let all = or(self.nodes.remove(&kind), Some(inside))?;
        self.nodes.insert(kind, all);
        Some(Children::one([kind].into(), field, kind))
    }

    fn instance(&mut self, index: usize) -> Known {
        let (checked, instance) = (self.checked, &self.checked.instances.all[index]);
        instance.alternatives.iter().fold(None, |known, alternative| {
            let passes_on = checked.rule_of(index).is_choice
                && alternative.as_use().is_some()
                && checked.traits.expr(alternative).gives_node();
            let own = match alternative.site.is_none() && instance.makes_node && !passes_on {
                true => {
                    let inside = self.inside(alternative, NO_FIELD);
                    self.node(kind_of_rule(instance.rule), HANDED_ON, inside)
                }
                false => self.expr(alternative, HANDED_ON),
            };
            or(known, own)
        })
    }

    fn expr(&mut self, expr: &Expr, field: FieldId) -> Known {
        let inside = self.inside(expr, if expr.site.is_some() { NO_FIELD } else { field });
        match expr.site {
            Some(kind) => self.node(kind, field, inside),
            None => inside,
        }
    }

    fn inside(&mut self, expr: &Expr, field: FieldId) -> Known {
        let none = Some(Children::default());
        match &expr.kind {
            ExprKind::Use(used) => self.used(used.instance, field),
            ExprKind::Seq(items) => {
                items.iter().fold(none, |known, item| then(known, self.expr(item, field)))
            }
            ExprKind::Choice(branches) => {
                branches.iter().fold(None, |known, branch| or(known, self.expr(branch, field)))
            }
            ExprKind::Repeat { body, min, max, separator } => {
                repeated(self.expr(body, field), (*min, *max), self.separator(separator.as_deref()))
            }
            ExprKind::Commit(body) | ExprKind::Push(body) => self.expr(body, field),
            ExprKind::Label { label, body } => self.labelled(body, self.checked.field_ids[label]),
            ExprKind::Skip => {
                let any = self
                    .skips
                    .clone()
                    .into_iter()
                    .fold(None, |known, skip| or(known, self.used(skip, NO_FIELD)));
                repeated(any, (0, None), none)
            }
            _ => none,
        }
    }

    fn separator(&mut self, separator: Option<&Expr>) -> Known {
        separator.map_or(Some(Children::default()), |it| self.expr(it, NO_FIELD))
    }

    fn labelled(&mut self, body: &Expr, field: FieldId) -> Known {
        let traits = &self.checked.traits;
        if let ExprKind::Repeat { body: element, min, max, separator } = &body.kind
            && body.site.is_none()
            && (separator.is_some() || traits.expr(element).may_have_nodes())
        {
            return repeated(
                self.labelled(element, field),
                (*min, *max),
                self.separator(separator.as_deref()),
            );
        }
        let (mut children, traits) = (self.expr(body, field)?, traits.expr(body));
        if traits.no_node {
            self.nodes.entry(LITERAL_KIND).or_default();
            let is_alone = children.0.keys().all(|key| key.0 == field);
            let slot = children.0.entry((field, None)).or_default();
            slot.kinds.insert(LITERAL_KIND);
            slot.is_sure = is_alone && !traits.tokenless;
        }
        Some(children)
    }

    fn used(&mut self, index: usize, field: FieldId) -> Known {
        let (checked, instance, rule) =
            (self.checked, &self.checked.instances.all[index], self.checked.rule_of(index));
        let name = kind_of_rule(instance.rule);
        if instance.mode == Mode::Lexical {
            let none = Some(Children::default());
            return match instance.site.or(rule.makes_node().then_some(name)) {
                Some(kind) => self.node(kind, field, none),
                None => none,
            };
        }
        let children = self.of_instance[index].clone()?;
        // A hidden rule lends its name to a node only if it chooses among several.
        let is_named = !checked.grammar.notation.is_foreign() && rule.makes_node()
            || rule.alternatives.len() > 1
                && checked.instances.of_rule[instance.rule] == Some(index);
        Some(match is_named && checked.traits.instance(index).gives_node() {
            true => Children::one(children.kinds(), field, name),
            false => children.under(field),
        })
    }
}
