//! Reads the attributes about names, and checks them against the trees that the rules can give.

use std::collections::BTreeSet;

use langyard_model::naming::{Clause, NameKind, Naming, Rule, Sharing, What};
use langyard_syntax::flat::{FieldId, KindId, NO_FIELD};
use langyard_syntax::{Diagnostic, Span, closest};

use crate::concrete::hints;
use crate::ir::{Attribute, Name, Word};
use crate::schema::Schema;
use crate::{Checked, Fallible, kind_of_rule};

/// Each with its form.
const ATTRIBUTES: [(&str, &str); 12] = [
    ("declares", "@declares FIELD as KIND in NAMESPACE"),
    ("refers", "@refers FIELD to KIND | KIND in FIELD"),
    ("scope", "@scope"),
    ("inherits", "@inherits FIELD"),
    ("type", "@type FIELD"),
    ("package", "@package FIELD"),
    (
        "imports",
        "@imports FIELD as FIELD in FIELD`, `@imports all FIELD` or `@imports file FIELD as FIELD",
    ),
    ("locates", "@locates FIELD"),
    ("private", "@private"),
    ("public", "@public"),
    ("ordered", "@ordered"),
    ("acyclic", "@acyclic"),
];

const JOINTS: [&str; 5] = ["as", "in", "to", "if", "unless"];
const MAX_ATTRIBUTES: usize = 10_000;
const MAX_CHOICES: usize = 1_000;

struct Reader<'a> {
    checked: &'a Checked,
    schema: Schema,
    naming: Naming,
    namespaces: Vec<String>,
}

/// What is left of one attribute.
struct Words<'a> {
    attribute: &'a Attribute,
    kind: KindId,
    rest: &'a [Word],
}

pub fn read(checked: &Checked) -> Fallible<Option<Naming>> {
    let grammar = &checked.grammar;
    if let Some(Attribute { name, .. }) = grammar.attributes.get(MAX_ATTRIBUTES) {
        return fail(
            name.span,
            format!("there are too many attributes: the limit is {MAX_ATTRIBUTES}"),
        );
    }
    if grammar.attributes.is_empty() && grammar.name_options.is_empty() {
        return Ok(None);
    }
    let schema = checked.schema(checked.names.start);
    let rule = |kind: usize| {
        let slots = schema.nodes.get(&(kind as KindId)).into_iter().flat_map(|it| &it.0);
        let fields = slots.filter(|it| it.0.0 != NO_FIELD).map(|(key, slot)| (key.0, slot.is_many));
        let choices = kind
            .checked_sub(kind_of_rule(0).into())
            .map(|it| choices(checked, it))
            .unwrap_or_default();
        let (own, fields) = (kind.checked_sub(kind_of_rule(0).into()), Vec::from_iter(fields));
        let is_choice = own.and_then(|it| grammar.rules.get(it)).is_some_and(|it| it.is_choice);
        Rule {
            clauses: Vec::new(),
            is_bare_choice: is_choice && fields.is_empty(),
            fields,
            choices,
        }
    };
    let rules = (0..checked.node_names.kinds.len()).map(rule).collect();
    let naming = Naming { rules, separator: ".".into(), ..Naming::default() };
    let mut reader = Reader { checked, schema, naming, namespaces: vec![String::new()] };
    // A reference may name a kind that a later rule declares.
    let (first, later): (Vec<_>, Vec<_>) =
        grammar.attributes.iter().partition(|it| it.name.text == "declares");
    let read = first
        .into_iter()
        .chain(later)
        .map(|it| reader.attribute(it))
        .collect::<Fallible<Vec<_>>>()?;
    read.into_iter().flatten().try_for_each(|it| reader.complete(it))?;
    reader.options().map(|()| Some(reader.naming))
}

/// The rules that stand alone as its alternatives, and in turn as theirs.
pub fn choices(checked: &Checked, rule: usize) -> Vec<KindId> {
    let (mut due, mut found) = (Vec::from_iter(checked.instances.of_rule[rule]), BTreeSet::new());
    while let Some(instance) =
        due.pop().map(|it| &checked.instances.all[it]).filter(|_| found.len() < MAX_CHOICES)
    {
        let alone = instance
            .alternatives
            .iter()
            .filter_map(|it| it.as_use())
            .filter(|_| checked.grammar.rules[instance.rule].is_choice);
        due.extend(
            alone
                .map(|it| it.instance)
                .filter(|&it| found.insert(kind_of_rule(checked.instances.all[it].rule))),
        );
    }
    found.into_iter().collect()
}

fn fail<T>(span: Span, message: String) -> Fallible<T> {
    Err(Diagnostic::error(span, message).into())
}

impl<'a> Words<'a> {
    fn eat(&mut self, word: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|it| it.name.text == word && !it.is_string);
        is_next && self.rest.split_off_first().is_some()
    }

    fn name(&mut self, what: &str) -> Fallible<&'a Name> {
        match self.rest.first().filter(|it| !it.is_string && it.name.text != "|") {
            Some(_) => Ok(&self.rest.split_off_first().expect("it has been seen").name),
            None => Err(self.wrong(format!("expected {what}")).into()),
        }
    }

    fn wrong(&self, message: String) -> Diagnostic {
        let last = self.attribute.words.last().map_or(&self.attribute.name, |it| &it.name).span.end;
        let error = Diagnostic::error(
            self.rest.first().map_or(Span::new(last, last), |it| it.name.span),
            message,
        );
        let form = ATTRIBUTES.iter().filter(|it| it.0 == self.attribute.name.text);
        form.fold(error, |error, it| error.with_help(format!("the whole form is `{}`", it.1)))
    }
}

impl<'a> Reader<'a> {
    /// Gives the clause's place, unless no tree can have the rule's node.
    fn attribute(
        &mut self,
        attribute: &'a Attribute,
    ) -> Fallible<Option<(&'a Attribute, KindId, usize)>> {
        let (Attribute { rule, name, words }, grammar) = (attribute, &self.checked.grammar);
        let index = self.checked.rule_named(&rule.text).expect("it stands in that rule");
        let kind = kind_of_rule(index);
        if !self.schema.nodes.contains_key(&kind) {
            let is_passing = self.schema.choices.iter().any(|it| it.0 == index);
            if grammar.rules[index].makes_node() && !is_passing {
                // The grammar may use only a part of a module.
                self.naming.kinds.extend((name.text == "declares").then(|| rule.text.clone()));
                return Ok(None);
            }
            let error = Diagnostic::error(
                name.span,
                format!("`{}` makes no node of its own, so it can have no attribute", rule.text),
            );
            return Err(error.with_help("put it on the rules that make the nodes").into());
        }
        let words = &mut Words { attribute, kind, rest: words };
        let mut clause = Clause { what: What::Scope, field: None, within: None, condition: None };
        clause.what = match &*name.text {
            "declares" => {
                clause.field = self.subject(words)?;
                let own = if words.eat("as") { words.name("a kind")? } else { rule };
                let space = if words.eat("in") { &words.name("a namespace")?.text } else { "" };
                What::Declares {
                    kind: number(&mut self.naming.kinds, &own.text),
                    namespace: number(&mut self.namespaces, space),
                }
            }
            "refers" => {
                clause.field = self.subject(words)?;
                words.eat("to").then_some(()).ok_or_else(|| words.wrong("expected `to`".into()))?;
                let mut kinds = self.kinds_named(words.name("a kind")?)?;
                while words.eat("|") {
                    kinds.extend(self.kinds_named(words.name("a kind")?)?);
                }
                clause.within = self.outer_field(words)?;
                What::Refers(kinds)
            }
            "imports" => {
                let has_form =
                    words.rest.get(1).is_some_and(|it| !JOINTS.contains(&&*it.name.text));
                let [is_file, is_all] = ["file", "all"].map(|it| has_form && words.eat(it));
                clause.field = Some(self.field(words)?);
                let alias = (!is_all && words.eat("as")).then(|| self.field(words)).transpose()?;
                clause.within = if is_file { None } else { self.outer_field(words)? };
                match (is_file, is_all) {
                    (true, _) => What::ImportsFile { alias },
                    (_, true) => What::ImportsAll,
                    _ => What::ImportsOne { alias },
                }
            }
            word @ ("inherits" | "type" | "package" | "locates") => {
                clause.field = Some(self.field(words)?);
                match word {
                    "inherits" => What::Inherits,
                    "type" => What::Type,
                    "package" => What::Package,
                    _ => What::Locates,
                }
            }
            "scope" => What::Scope,
            "private" => What::Private,
            "public" => What::Public,
            "ordered" => What::Ordered,
            "acyclic" => What::Acyclic,
            other => {
                let all = Vec::from_iter(ATTRIBUTES.iter().map(|it| it.0).chain(hints::names()));
                let error =
                    Diagnostic::error(name.span, format!("there is no attribute `{other}`"))
                        .did_you_mean(closest(other, all.iter().copied()));
                return Err(error.with_help(format!("there are {}", all.join(", "))).into());
            }
        };
        if let Some(joint) = ["if", "unless"].into_iter().find(|it| words.eat(it)) {
            clause.condition = Some((self.field(words)?, joint == "if"));
        }
        if let Some(Word { name, .. }) = words.rest.first() {
            return Err(words
                .wrong(format!("expected `if`, `unless`, `@` or `;`, found `{}`", name.text))
                .into());
        }
        let clauses = &mut self.naming.rules[usize::from(kind)].clauses;
        clauses.push(clause);
        Ok(Some((attribute, kind, clauses.len() - 1)))
    }

    fn labels(&self, kind: KindId) -> impl Iterator<Item = (FieldId, &'a str)> + Clone {
        let names = &self.checked.node_names.fields;
        self.naming.rules[usize::from(kind)]
            .fields
            .iter()
            .map(|it| (it.0, &*names[usize::from(it.0)]))
    }

    /// With none, the attribute speaks of the node itself. A label may be called `to`.
    fn subject(&self, words: &mut Words<'_>) -> Fallible<Option<FieldId>> {
        let is_label =
            |word: &str| !JOINTS.contains(&word) || self.labels(words.kind).any(|it| it.1 == word);
        words
            .rest
            .first()
            .is_some_and(|it| is_label(&it.name.text))
            .then(|| self.field(words))
            .transpose()
    }

    fn field(&self, words: &mut Words<'_>) -> Fallible<FieldId> {
        let (name, labels) = (words.name("a label")?, self.labels(words.kind));
        labels.clone().find(|it| it.1 == name.text).map(|it| it.0).ok_or_else(|| {
            let message = format!("`{}` has no label `{}`", words.attribute.rule.text, name.text);
            Diagnostic::error(name.span, message)
                .did_you_mean(closest(&name.text, labels.map(|it| it.1)))
                .into()
        })
    }

    /// A label of this rule, or of one around it.
    fn outer_field(&self, words: &mut Words<'_>) -> Fallible<Option<FieldId>> {
        let Some(name) = words.eat("in").then(|| words.name("a label")).transpose()? else {
            return Ok(None);
        };
        let found = self.checked.field_ids.get(&name.text);
        found.map_or_else(
            || fail(name.span, format!("no rule has the label `{}`", name.text)),
            |&it| Ok(Some(it)),
        )
    }

    /// A choice rule stands for all that its alternatives declare.
    fn kinds_named(&self, name: &Name) -> Fallible<Vec<NameKind>> {
        if let Some(kind) = self.naming.kinds.iter().position(|it| *it == name.text) {
            return Ok(vec![kind as NameKind]);
        }
        let choice = self
            .checked
            .rule_named(&name.text)
            .map(|it| &self.naming.rules[usize::from(kind_of_rule(it))].choices);
        let kinds: BTreeSet<NameKind> =
            choice.into_iter().flatten().flat_map(|&it| self.declared_by(it)).collect();
        let error =
            Diagnostic::error(name.span, format!("no rule declares the kind `{}`", name.text));
        let meant = closest(&name.text, self.naming.kinds.iter().map(String::as_str));
        if kinds.is_empty() {
            Err(error.did_you_mean(meant).into())
        } else {
            Ok(kinds.into_iter().collect())
        }
    }

    fn declared_by(&self, kind: KindId) -> impl Iterator<Item = NameKind> {
        let clauses = self.naming.rules[usize::from(kind)].clauses.iter();
        clauses.filter_map(|it| {
            if let What::Declares { kind, .. } = it.what { Some(kind) } else { None }
        })
    }

    /// Sees to what an attribute needs of the others.
    fn complete(&mut self, (attribute, kind, index): (&Attribute, KindId, usize)) -> Fallible<()> {
        let clauses = &self.naming.rules[usize::from(kind)].clauses;
        let (clause, has) =
            (&clauses[index], |test: fn(&What) -> bool| clauses.iter().any(|it| test(&it.what)));
        let needed = match clause.what {
            What::Private | What::Ordered if !has(|it| matches!(it, What::Declares { .. })) => {
                "`@declares`"
            }
            What::Public
                if !has(|it| matches!(it, What::ImportsOne { .. } | What::ImportsFile { .. })) =>
            {
                "`@imports` of a name or a file"
            }
            What::Acyclic if !has(|it| matches!(it, What::ImportsFile { .. } | What::Locates)) => {
                "`@imports file` or `@locates`"
            }
            What::Inherits | What::Type if !self.can_refer(kind, clause.field) => {
                let kinds = Vec::from_iter(
                    self.declared_by(kind).filter(|_| clause.what == What::Inherits),
                );
                if kinds.is_empty() {
                    "`@refers` for that label"
                } else {
                    let implied = Clause { what: What::Refers(kinds), ..clause.clone() };
                    self.naming.rules[usize::from(kind)].clauses.push(implied);
                    return Ok(());
                }
            }
            _ => return Ok(()),
        };
        fail(
            attribute.name.span,
            format!("`@{}` needs {needed} in the same rule", attribute.name.text),
        )
    }

    /// Whether what stands under a label can be a reference, or hold one.
    fn can_refer(&self, kind: KindId, field: Option<FieldId>) -> bool {
        let references = |kind: KindId| {
            self.naming.rules[usize::from(kind)]
                .clauses
                .iter()
                .filter(|it| matches!(it.what, What::Refers(_) | What::Locates))
        };
        let slots = |kind| self.schema.nodes.get(&kind).into_iter().flat_map(|it| &it.0);
        let mut due = Vec::from_iter(
            slots(kind).filter(|it| Some(it.0.0) == field).flat_map(|it| &it.1.kinds),
        );
        let mut reached = BTreeSet::new();
        while let Some(&next) = due.pop() {
            due.extend(
                reached
                    .insert(next)
                    .then(|| slots(next))
                    .into_iter()
                    .flatten()
                    .flat_map(|it| &it.1.kinds),
            );
        }
        references(kind).any(|it| it.field == field)
            || reached.into_iter().any(|it| references(it).next().is_some())
    }

    fn options(&mut self) -> Fallible<()> {
        let naming = &mut self.naming;
        let has = |test: fn(&What) -> bool| {
            naming.rules.iter().flat_map(|it| &it.clauses).any(|it| test(&it.what))
        };
        naming.sharing = match has(|it| matches!(it, What::ImportsFile { .. } | What::Locates)) {
            true => Sharing::Imported,
            false
                if has(|it| {
                    matches!(it, What::Package | What::ImportsOne { .. } | What::ImportsAll)
                }) =>
            {
                Sharing::All
            }
            false => Sharing::None,
        };
        let mut words = self.checked.grammar.name_options.iter();
        while let Some(Word { name, .. }) = words.next() {
            match &*name.text {
                "caseless" => naming.is_caseless = true,
                "shared" => naming.sharing = Sharing::All,
                "separator"
                    if let Some(it) =
                        words.next().filter(|it| it.is_string && !it.name.text.is_empty()) =>
                {
                    naming.separator = it.name.text.clone();
                }
                _ => {
                    return fail(
                        name.span,
                        "expected `caseless`, `shared`, or `separator` and a string".into(),
                    );
                }
            }
        }
        Ok(())
    }
}

fn number(names: &mut Vec<String>, name: &str) -> u16 {
    let known = names.iter().position(|it| it == name);
    known.unwrap_or_else(|| (names.push(name.into()), names.len() - 1).1) as u16
}
