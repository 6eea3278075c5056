//! Lowers instances to a plan that follows the grammar closely.

mod expressions;
mod layout;
mod left_recursion;
mod markers;
mod repetition;
mod rules;
mod tokens;

use std::collections::BTreeMap;

use langyard_plan::{
    KeywordFilter, Op, OpId, Plan, Proc, ProcId, RuleId, Tag, TokenId, TokenInfo, Vocabulary,
};
use langyard_syntax::flat::{ERROR_KIND, FieldId, KindId, NO_FIELD};
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::ir::{Literal, Name, Role, Use};
use crate::names::reached;
use crate::resolve::Mode;
use crate::{Checked, Compiled, Entry, Fallible, Optimizations, Output, kind_of_rule, optimize};

/// The passes after this one recurse on operations, and visit shared ones each time.
const MAX_HEIGHT: u32 = 500;
const MAX_SIZE: u64 = 4_000_000;

#[derive(Clone)]
pub struct Lowered {
    pub plan: Plan,
    pub vocabulary: Vocabulary,
    pub keyword_filter: KeywordFilter,
}

impl Lowered {
    pub fn compile(self, passes: Optimizations) -> Compiled {
        let fast = optimize::optimize(self.plan.clone(), self.keyword_filter, passes);
        Compiled { careful: self.plan, fast, vocabulary: self.vocabulary }
    }
}

pub fn lower(checked: &Checked, entry: Entry) -> Fallible<Lowered> {
    let mut lowering = Lowering::new(checked, entry.output);
    let instance = checked.instances.of_rule[entry.rule].expect("an entry has no parameters");
    lowering.root =
        Some(instance).filter(|root| !checked.instances.graph().concat().contains(root));
    lowering.vocabulary.leaf_kinds =
        checked.node_names.kinds.iter().map(|kind| kind.is_token).collect();
    lowering.vocabulary.root_kind = checked.root_kind.unwrap_or(kind_of_rule(entry.rule));
    if entry.output != Output::Tree {
        lowering.vocabulary.leaf_kinds[usize::from(ERROR_KIND)] = false;
    }
    if entry.output == Output::Concrete {
        lowering.vocabulary.root_kind = ERROR_KIND;
    }
    lowering.plan.skip = lowering.skip_proc();
    let body = lowering.entry(instance, entry);
    lowering.finish(body, &[])
}

/// A plan that matches a tight instance at the start of a text, and skips nothing.
pub fn lower_inside(checked: &Checked, instance: usize) -> Fallible<Lowered> {
    let mut lowering = Lowering {
        layout: None,
        keywords: const { &BTreeMap::new() },
        has_words: false,
        ..Lowering::new(checked, Output::Tree)
    };
    let scope =
        Scope { rule: checked.instances.all[instance].rule, mode: Mode::Tight, field: NO_FIELD };
    let body = lowering.use_rule(Use { instance, role: Role::Whole }, scope);
    lowering.finish(body, &[])
}

/// A plan with one procedure for each of the lexical `instances`, to try texts on.
pub fn lower_tokens(checked: &Checked, instances: &[usize]) -> Fallible<(Lowered, Vec<ProcId>)> {
    let mut lowering = Lowering::new(checked, Output::Tree);
    let procs: Vec<_> =
        instances.iter().map(|&it| lowering.proc(Wanted::Rule(it, NO_FIELD))).collect();
    lowering.plan.list_elements.clone_from(&procs);
    Ok((lowering.finish(Plan::EMPTY, &procs)?, procs))
}

struct Lowering<'a> {
    checked: &'a Checked,
    output: Output,
    /// Inside a token, there is no layout and no keyword.
    layout: Option<&'a [[Name; 2]]>,
    keywords: &'a BTreeMap<Literal, bool>,
    has_words: bool,
    plan: Plan,
    vocabulary: Vocabulary,
    token_ids: FxHashMap<(TokenInfo, OpId), TokenId>,
    proc_ids: FxHashMap<Wanted, ProcId>,
    due: Vec<(Wanted, ProcId)>,
    capture_slots: FxHashMap<(usize, &'a str), u16>,
    /// The entry's instance, if it stands only at the root of the tree.
    root: Option<usize>,
    /// For coverage, where the alternatives are.
    alternatives: Vec<(Span, usize)>,
    word_end: Option<tokens::WordEnd>,
    /// In a concrete plan, the site of the token that is being lowered.
    token_site: Option<KindId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted {
    /// An instance. A hidden one has a procedure for each field that it hands on to its nodes.
    Rule(usize, FieldId),
    /// A lexical instance, as one token.
    Token(usize),
    /// Any reserved keyword.
    Reserved,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope {
    rule: usize,
    mode: Mode,
    field: FieldId,
}

impl Scope {
    fn with(self, field: FieldId) -> Self {
        Self { field, ..self }
    }
}

impl<'a> Lowering<'a> {
    fn new(checked: &'a Checked, output: Output) -> Self {
        Self {
            checked,
            output,
            layout: checked.grammar.layout.as_deref(),
            keywords: &checked.keywords,
            has_words: true,
            plan: Plan::default(),
            vocabulary: Vocabulary { rules: checked.rule_infos(), ..Vocabulary::default() },
            token_ids: FxHashMap::default(),
            proc_ids: FxHashMap::default(),
            due: Vec::new(),
            capture_slots: FxHashMap::default(),
            root: None,
            alternatives: if output == Output::Coverage {
                checked.alternatives()
            } else {
                Vec::new()
            },
            word_end: None,
            token_site: None,
        }
    }

    fn finish(mut self, entry: OpId, roots: &[ProcId]) -> Fallible<Lowered> {
        self.plan.entry = self.plan.add_proc(Proc { body: entry, ..Proc::default() });
        while let Some((wanted, proc)) = self.due.pop() {
            self.plan.procs[proc.index()].body = match wanted {
                Wanted::Rule(instance, field) => self.rule(instance, field),
                Wanted::Token(instance) => self.token_rule(instance),
                Wanted::Reserved => self.reserved(),
            };
        }
        let start = &self.checked.grammar.rules[self.checked.names.start];
        self.plan.captures = u16::try_from(self.capture_slots.len())
            .map_err(|_| crate::too_large(start, u16::MAX, "labels with a back-reference"))?;
        check_size(self.checked, &self.plan, 0..self.plan.procs.len())?;
        self.plan.analyze();
        self.check_labelled_recursion()?;
        left_recursion::eliminate(self.checked, &mut self.plan, roots)?;
        // Where nothing is skipped unasked, an empty node is written in its right place.
        self.plan.has_empty_nodes &= self.is_yard() && self.output != Output::Concrete;
        let keyword_filter = self.keyword_filter();
        Ok(Lowered { plan: self.plan, vocabulary: self.vocabulary, keyword_filter })
    }

    fn is_yard(&self) -> bool {
        !self.checked.grammar.notation.is_foreign()
    }

    /// A hidden rule under a label is a procedure of its own, so it is no part of a cycle that
    /// starts without the label, and would take the text that the cycle needs.
    fn check_labelled_recursion(&self) -> Fallible<()> {
        let mut variants = vec![Vec::new(); self.checked.instances.all.len()];
        for (wanted, proc) in &self.proc_ids {
            if let Wanted::Rule(instance, _) = *wanted {
                variants[instance].push(proc.index());
            }
        }
        let graph = left_recursion::left_graph(&self.plan);
        for (instance, procs) in variants.iter().enumerate().filter(|(_, procs)| procs.len() > 1) {
            for &proc in procs {
                let is_reached = reached(&graph, [proc], |_| false);
                if procs.iter().any(|&other| other != proc && is_reached[other]) {
                    let name = &self.checked.rule_of(instance).name;
                    let message = format!(
                        "the left operand of `{}` cannot have a label, since it is not one node",
                        name.text
                    );
                    return Err(Diagnostic::error(name.span, message)
                        .with_help("remove the label, or the `_` from the name")
                        .into());
                }
            }
        }
        Ok(())
    }

    fn proc(&mut self, wanted: Wanted) -> ProcId {
        *self.proc_ids.entry(wanted).or_insert_with(|| {
            let (rule, instance) = match wanted {
                Wanted::Rule(instance, field) => {
                    let declared = &self.checked.instances.all[instance];
                    let has_nodes = field == NO_FIELD && declared.mode != Mode::Lexical;
                    (Some(RuleId(declared.rule as u32)), has_nodes.then_some(instance))
                }
                Wanted::Token(instance) => (None, Some(instance)),
                Wanted::Reserved => (None, None),
            };
            let gives_node = self.output == Output::Tree
                && instance
                    .is_some_and(|instance| self.checked.traits.instance(instance).gives_node());
            let proc = self.plan.add_proc(Proc { rule, gives_node, ..Proc::default() });
            self.due.push((wanted, proc));
            proc
        })
    }

    fn node(&mut self, body: OpId, kind: u16, leads_with_layout: bool) -> OpId {
        self.marked(
            body,
            Op::Wrap { tag: Tag { kind, field: NO_FIELD }, mark: 0 },
            leads_with_layout,
        )
    }

    fn marked(&mut self, body: OpId, wrap: Op, leads_with_layout: bool) -> OpId {
        let end = if self.checked.grammar.notation.spans_include_skipped {
            self.plan.add(Op::EndToken)
        } else {
            Plan::EMPTY
        };
        let wrap = self.plan.add(wrap);
        let body = self.plan.seq([body, end, wrap]);
        let lead = leads_with_layout.then(|| self.up_to_next_token());
        self.plan.add(Op::Mark { body, lead })
    }
}

fn check_size(
    checked: &Checked,
    plan: &Plan,
    procs: impl IntoIterator<Item = usize>,
) -> Fallible<()> {
    let mut total = 0;
    for proc in procs.into_iter().map(|proc| &plan.procs[proc]) {
        let facts = plan.facts(proc.body);
        total += u64::from(facts.size);
        if facts.height > MAX_HEIGHT || total > MAX_SIZE {
            let rule = proc.rule.map_or(checked.names.start, RuleId::index);
            let (limit, of) = match total > MAX_SIZE {
                true => (MAX_SIZE, "operations"),
                false => (MAX_HEIGHT.into(), "operations inside one another"),
            };
            return Err(crate::too_large(&checked.grammar.rules[rule], limit, of).into());
        }
    }
    Ok(())
}
