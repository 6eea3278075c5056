//! From the text of a grammar to the plans that engines run.
//!
//! [`Checked::from_modules`] reads the files to the [`ir`], resolves names and parameters, writes
//! precedence into the operators and refuses faulty grammars. [`Checked::compile`] lowers the
//! result to a plan for one entry rule, and optimizes a copy of it.
//!
//! This crate is internal to `langyard` and may change in any release.

mod actions;
mod checks;
mod classes;
mod concrete;
mod convert;
mod dead_alternatives;
pub mod files;
mod foreign;
mod general;
pub mod ir;
mod line_breaks;
mod lower;
mod modules;
mod names;
mod naming;
pub mod notations;
mod operator_traps;
mod operators;
mod optimize;
mod precedence;
mod resolve;
pub mod schema;
mod skipping;
mod spelling;
mod traits;
mod warnings;
mod yard;

use std::collections::BTreeMap;
use std::sync::Arc;

use langyard_plan::{Plan, RuleInfo, Vocabulary};
use langyard_syntax::flat::{self, FieldId, KindId};
use langyard_syntax::{Diagnostic, Source, Span};
use rustc_hash::FxHashMap;

pub use actions::Actions;
pub use concrete::Concrete;
pub use general::Tokenizer;
use ir::{ExprKind, Grammar, Literal, Rule, RuleKind};
pub use lower::Lowered;
pub use modules::{Load, MAX_GRAMMAR_BYTES};
pub use optimize::Optimizations;
use resolve::{Instances, Mode};

type Fallible<T> = Result<T, Box<Diagnostic>>;

/// The kind of a keyword in a list of tokens.
pub const KEYWORD_KIND: KindId = 2;

/// A grammar without faults.
#[derive(Clone, Debug)]
pub struct Checked {
    pub grammar: Grammar,
    /// What the kinds and fields of its nodes are called.
    pub node_names: Arc<flat::Names>,
    names: names::Names,
    instances: Instances,
    traits: traits::TraitTable,
    field_ids: FxHashMap<String, FieldId>,
    /// Whether the level of each rule has an effect.
    is_ordered: Vec<bool>,
    /// There are none in a grammar that is only a parser.
    pub actions: Option<Arc<Actions>>,
    /// What its attributes say of names, if they say anything.
    pub naming: Option<Arc<langyard_model::naming::Naming>>,
    hints: concrete::hints::Hints,
    /// Each keyword, and whether it is reserved.
    keywords: BTreeMap<Literal, bool>,
    /// The other literals that end in a word, each with where that begins.
    word_tails: BTreeMap<Literal, usize>,
    /// The kind of a root that stands above the node of every rule.
    root_kind: Option<KindId>,
    uses_stack: bool,
    /// The grammar that makes the tokens, for one that does not read characters.
    lexer: Option<Arc<Checked>>,
    /// For the general engine, the kind of each token by its name.
    token_kinds: FxHashMap<String, KindId>,
}

/// What a plan is to parse, and to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub rule: usize,
    /// Whether the rule may leave text over.
    pub is_partial: bool,
    /// Whether an ambiguous text has its first reading, and no error.
    pub takes_first: bool,
    pub output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    Tree,
    /// A leaf for every token and every skipped text. Where a tight rule takes skipped text
    /// back, its leaves stay, and are overlapped by later ones.
    Tokens,
    /// A leaf for each alternative that matched, which [`Checked::alternative_of`] names.
    Coverage,
    /// A marker for what each module outside the dialect matched.
    OutsideDialect,
    /// A node for each site of a grammar from [`Checked::concrete`], and a leaf for each comment.
    Concrete,
}

#[derive(Debug)]
pub struct Compiled {
    /// Follows the grammar rule by rule.
    pub careful: Plan,
    pub fast: Plan,
    pub vocabulary: Vocabulary,
}

impl Checked {
    /// A grammar of one file.
    pub fn from_yard(source: &str) -> Result<Self, Vec<Diagnostic>> {
        Self::from_modules(Source::new("grammar", source), &mut |path, _| {
            Err(format!("there is no module `{path}`"))
        })
    }

    pub fn from_modules(root: Source, load: &mut Load<'_>) -> Result<Self, Vec<Diagnostic>> {
        Self::from_grammar(modules::read(root, load)?, None)
    }

    fn from_grammar(grammar: Grammar, lexer: Option<Self>) -> Result<Self, Vec<Diagnostic>> {
        let modules = grammar.modules.clone();
        let checked = if grammar.notation.is_foreign() {
            foreign::check(grammar, lexer)
        } else {
            Self::new(grammar)
        };
        checked.map_err(|mut errors| {
            // The instances of one rule share its faults.
            errors.sort_by(|first, second| {
                (first.span, &first.message).cmp(&(second.span, &second.message))
            });
            errors.dedup_by(|second, first| {
                (first.span, &first.message) == (second.span, &second.message)
            });
            modules.locate_all(errors)
        })
    }

    fn new(grammar: Grammar) -> Result<Self, Vec<Diagnostic>> {
        let names = names::check(&grammar)?;
        let mut instances = resolve::resolve(&grammar, &names).map_err(alone)?;
        let precedence = precedence::Precedence::new(&grammar, &names).map_err(alone)?;
        let is_ordered = operators::apply(&grammar, &precedence, &mut instances).map_err(alone)?;
        let traits = traits::TraitTable::new(&grammar, &instances);
        let (node_names, field_ids) = node_names(&grammar, &names).map_err(alone)?;
        let node_names = Arc::new(node_names);
        let keywords = BTreeMap::new();
        let mut checked = Self {
            grammar,
            node_names,
            names,
            instances,
            traits,
            field_ids,
            is_ordered,
            actions: None,
            naming: None,
            hints: concrete::hints::Hints::default(),
            keywords,
            word_tails: BTreeMap::new(),
            root_kind: None,
            uses_stack: false,
            lexer: None,
            token_kinds: FxHashMap::default(),
        };
        none([checks::endless_loops(&checked), checks::unfinishable_rules(&checked)].concat())?;
        none(checks::idle_rules(&checked))?;
        checked.try_tokens()?;
        modules::conflicts::settle(&mut checked, &precedence).map_err(alone)?;
        none(dead_alternatives::find(&checked))?;
        checked.naming = naming::read(&checked).map_err(alone)?.map(Arc::new);
        checked.hints = concrete::hints::read(&checked).map_err(alone)?;
        checked.actions = Actions::of(&checked)?.map(Arc::new);
        Ok(checked)
    }

    /// The whole input, from the start rule, as a tree. In pest, a rule need not reach the end.
    pub fn start(&self) -> Entry {
        Entry {
            rule: self.names.start,
            is_partial: self.grammar.notation.end_rule.is_some(),
            takes_first: self.grammar.notation.takes_first || self.grammar.takes_first,
            output: Output::Tree,
        }
    }

    /// What is probably not meant, in a grammar that works.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.grammar.modules.locate_all(warnings::all(self))
    }

    /// The alternatives that a parse can take, each with its rule, in the order of the grammar.
    pub fn alternatives(&self) -> Vec<(Span, usize)> {
        warnings::alternatives(self)
    }

    /// The index in [`Self::alternatives`] that a leaf of [`Output::Coverage`] stands for.
    pub fn alternative_of(leaf: &flat::RawNode) -> Option<usize> {
        let is_real = leaf.kind != flat::ERROR_KIND;
        is_real.then(|| {
            (usize::from(leaf.kind) - 1) * usize::from(flat::MISSING)
                + usize::from(leaf.field & !flat::MISSING)
        })
    }

    pub fn rule_named(&self, name: &str) -> Option<usize> {
        self.names.rules.get(name).copied()
    }

    /// The rule of this name, or why parsing cannot start from it.
    pub fn entry_rule(&self, name: &str) -> Result<usize, String> {
        let rules = &self.grammar.rules;
        match self.rule_named(name) {
            Some(rule) if rules[rule].parameters.is_empty() => Ok(rule),
            Some(_) => Err(format!("parsing cannot start from `{name}`, which has parameters")),
            None => {
                let meant = langyard_syntax::closest(
                    name,
                    rules.iter().map(|rule| rule.name.text.as_str()),
                );
                let suggestion =
                    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
                Err(format!("the grammar has no rule `{name}`{suggestion}"))
            }
        }
    }

    /// The kinds that the node of a match of this rule can have.
    pub fn kinds_of(&self, rule: usize) -> Vec<KindId> {
        [naming::choices(self, rule), vec![kind_of_rule(rule)]].concat()
    }

    pub fn is_token(&self, rule: usize) -> bool {
        matches!(self.grammar.rules[rule].kind, RuleKind::Token | RuleKind::Word)
    }

    /// Whether a match of this rule always leaves exactly one node, with no field.
    pub fn gives_node(&self, name: &str) -> bool {
        let instance = self.rule_named(name).and_then(|rule| self.instances.of_rule[rule]);
        instance.is_some_and(|instance| self.traits.instance(instance).gives_node())
    }

    /// Whether the tokens of this kind are blanks or comments.
    pub fn is_skipped(&self, kind: KindId) -> bool {
        match &self.lexer {
            Some(lexer) => kind
                .checked_sub(self.grammar.rules.len() as KindId)
                .is_some_and(|it| lexer.is_skipped(it)),
            None if let Some(lexer) = &self.grammar.lexer => {
                lexer.tokens.iter().any(|it| it.is_skipped && self.token_kinds[&it.name] == kind)
            }
            None => {
                self.skip_instances().any(|it| kind_of_rule(self.instances.all[it].rule) == kind)
            }
        }
    }

    /// The entry's rule must have no parameters.
    pub fn compile(
        &self,
        entry: Entry,
        passes: Optimizations,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        Ok(self.lower(entry)?.compile(passes))
    }

    /// The first half of [`Self::compile`].
    pub fn lower(&self, entry: Entry) -> Result<Lowered, Vec<Diagnostic>> {
        lower::lower(self, entry).map_err(|error| vec![self.grammar.modules.locate(*error)])
    }

    /// Runs the `word` rule on literals to find the keywords, and the `skip` rules on line breaks.
    fn try_tokens(&mut self) -> Result<(), Vec<Diagnostic>> {
        let skips: Vec<usize> =
            self.skip_instances().filter(|_| self.grammar.layout.is_some()).collect();
        let tried: Vec<usize> = skips.iter().copied().chain(self.word_instance()).collect();
        let (lowered, procs) = lower::lower_tokens(self, &tried).map_err(alone)?;
        let matches = |index: usize, text: &str| {
            let body = lowered.plan.proc(procs[index]).body;
            langyard_vm::match_at((&lowered.plan, &lowered.vocabulary), body, text, 0)
                == Some(text.len())
        };
        let hiding = (0..skips.len()).filter(|&skip| matches(skip, "\n") || matches(skip, "\r\n"));
        let hiding = hiding.map(|skip| &self.rule_of(skips[skip]).name).map(|name| {
            let message = format!(
                "the `skip` rule `{}` matches a line break, which `{}` needs to see",
                name.text,
                if self.grammar.has_indentation { "layout" } else { "lines" }
            );
            Diagnostic::error(name.span, message).with_help(
                "leave out `\\n` and `\\r`, or use `std/blanks.yard` and not `std/space.yard`",
            )
        });
        none(hiding.collect())?;
        let is_word = |text: &str| tried.len() > skips.len() && matches(skips.len(), text);
        let is_word = |text: &str, caseless| {
            is_word(text)
                || caseless && (is_word(&text.to_lowercase()) || is_word(&text.to_uppercase()))
        };
        let (mut keywords, mut word_tails) = (BTreeMap::new(), BTreeMap::new());
        for instance in self.instances.all.iter().filter(|instance| instance.mode == Mode::Plain) {
            instance.visit(|expr| {
                let ExprKind::Literal(literal @ Literal { text, caseless }) = &expr.kind else {
                    return;
                };
                let tail =
                    text.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len();
                if keywords.contains_key(literal) {
                } else if !is_word(text, *caseless) {
                    word_tails
                        .extend(is_word(&text[tail..], *caseless).then(|| (literal.clone(), tail)));
                } else {
                    let is_soft = self.grammar.soft_keywords.iter().any(|soft| match caseless {
                        true => classes::fold_case(&soft.text) == classes::fold_case(text),
                        false => soft.text == *text,
                    });
                    keywords.insert(literal.clone(), !is_soft);
                }
            });
        }
        (self.keywords, self.word_tails) = (keywords, word_tails);
        Ok(())
    }

    fn word_instance(&self) -> Option<usize> {
        self.instances.of_rule[self.names.word?]
    }

    fn skip_instances(&self) -> impl Iterator<Item = usize> {
        self.instances.skips.iter().copied()
    }

    fn rule_infos(&self) -> Vec<RuleInfo> {
        let info = |rule: &Rule| RuleInfo {
            name: rule.name.text.clone(),
            description: rule.description.clone(),
        };
        self.grammar.rules.iter().map(info).collect()
    }

    fn rule_of(&self, instance: usize) -> &Rule {
        &self.grammar.rules[self.instances.all[instance].rule]
    }

    fn name_of(&self, instance: usize) -> &str {
        &self.rule_of(instance).name.text
    }

    fn names_of(&self, instances: &[usize]) -> String {
        self.list_rules(instances.iter().map(|&instance| self.instances.all[instance].rule))
    }

    fn list_rules(&self, rules: impl Iterator<Item = usize>) -> String {
        let rules: std::collections::BTreeSet<usize> = rules.collect();
        let names: Vec<String> =
            rules.iter().map(|&rule| format!("`{}`", self.grammar.rules[rule].name.text)).collect();
        langyard_syntax::list(&names, "and")
    }
}

fn kind_of_rule(rule: usize) -> KindId {
    KEYWORD_KIND + 1 + rule as KindId
}

fn node_names(
    grammar: &Grammar,
    names: &names::Names,
) -> Fallible<(flat::Names, FxHashMap<String, FieldId>)> {
    let mut node_names = flat::Names::default();
    let mut field_ids = FxHashMap::default();
    node_names.kinds.push(flat::Kind { name: "keyword".to_owned(), is_token: true });
    for (rule, &is_token) in grammar.rules.iter().zip(&names.is_lexical) {
        node_names.kinds.push(flat::Kind { name: rule.name.text.clone(), is_token });
        for alternative in &rule.alternatives {
            alternative.visit(&mut |expr| {
                if let ExprKind::Label { label, .. } = &expr.kind
                    && !field_ids.contains_key(label)
                {
                    field_ids.insert(label.clone(), node_names.fields.len() as FieldId);
                    node_names.fields.push(label.clone());
                }
            });
        }
        if node_names.fields.len() > usize::from(flat::MISSING) {
            return Err(too_large(rule, flat::MISSING, "different labels").into());
        }
    }
    Ok((node_names, field_ids))
}

fn too_large(rule: &Rule, limit: impl std::fmt::Display, of: &str) -> Diagnostic {
    Diagnostic::error(rule.name.span, format!("`{}` makes the grammar too large", rule.name.text))
        .with_help(format!("the limit is {limit} {of}"))
}

fn alone(error: Box<Diagnostic>) -> Vec<Diagnostic> {
    vec![*error]
}

fn none(errors: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
