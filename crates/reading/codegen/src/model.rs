//! The types of a grammar's nodes, with their names in the language that is generated.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use heck::ToUpperCamelCase;
use langyard_grammar::Checked;
use langyard_grammar::schema::{Children, Slot};
use langyard_syntax::flat::{FieldId, KindId, NO_FIELD};

pub struct Model {
    pub nodes: BTreeMap<KindId, NodeType>,
    pub choices: Vec<Choice>,
    /// Each choice that an accessor has also goes by that accessor's name, whatever others share it.
    pub aliases: Vec<(String, String)>,
    pub root: String,
}

pub struct NodeType {
    pub name: String,
    /// As the tree has it.
    #[cfg_attr(not(feature = "js"), expect(dead_code))]
    pub kind: String,
    pub doc: String,
    pub accessors: Vec<Accessor>,
}

pub struct Choice {
    pub name: String,
    pub doc: String,
    pub kinds: BTreeSet<KindId>,
}

/// Gives the children that have its field and one of its kinds.
pub struct Accessor {
    pub name: String,
    pub doc: String,
    pub field: FieldId,
    pub of_type: String,
    pub slot: Slot,
}

/// The names that a language has taken, with blanks between, and how it spells an accessor.
pub struct Spelling {
    pub types: &'static str,
    pub accessors: &'static str,
    pub accessor: fn(&str) -> String,
}

struct Namer<'a> {
    checked: &'a Checked,
    spelling: &'a Spelling,
    taken: HashSet<String>,
    /// The type for each set of kinds.
    types: BTreeMap<BTreeSet<KindId>, String>,
    choices: Vec<Choice>,
    aliases: Vec<(String, String)>,
    /// The choices that rules have named.
    named: HashSet<String>,
}

impl Model {
    pub fn new(checked: &Checked, rule: usize, spelling: &Spelling) -> Self {
        let (schema, rules) = (checked.schema(rule), &checked.grammar.rules);
        let taken = spelling.types.split(' ').map(str::to_owned).collect();
        let mut namer = Namer {
            checked,
            spelling,
            taken,
            types: BTreeMap::new(),
            choices: Vec::new(),
            aliases: Vec::new(),
            named: HashSet::new(),
        };
        let mut choices = schema.choices;
        // Of rules with the same kinds, the one that has a node of its own is the real choice.
        choices.sort_by_key(|(rule, kinds)| {
            (
                rules[*rule].alternatives.len() == 1,
                !kinds.iter().any(|&it| {
                    checked.node_names.kinds[usize::from(it)].name == rules[*rule].name.text
                }),
            )
        });
        for (rule, kinds) in &choices {
            namer.type_of(kinds, &rules[*rule].name.text, &rules[*rule].doc);
        }
        namer.named = namer.taken.clone();
        let mut nodes = BTreeMap::new();
        for &id in schema.nodes.keys() {
            let kind = checked.node_names.kinds[usize::from(id)].name.clone();
            let own = words(&kind).to_upper_camel_case();
            let name = fresh(
                &mut namer.taken,
                if namer.named.contains(&own) { own + "Node" } else { own },
            );
            let doc = checked
                .rule_named(&kind)
                .map(|rule| rules[rule].doc.as_str())
                .filter(|doc| !doc.is_empty());
            let doc = doc.map_or_else(|| format!("A node of the kind `{kind}`."), str::to_owned);
            namer.types.insert([id].into(), name.clone());
            nodes.insert(id, NodeType { name, kind, doc, accessors: Vec::new() });
        }
        for (node, children) in nodes.values_mut().zip(schema.nodes.values()) {
            node.accessors = namer.accessors(&node.name, children);
        }
        let root = namer.type_of(&schema.root, "root", "");
        Self { nodes, choices: namer.choices, aliases: namer.aliases, root }
    }
}

impl Namer<'_> {
    /// Makes a choice of this name, unless there is a type already.
    fn type_of(&mut self, kinds: &BTreeSet<KindId>, name: &str, doc: &str) -> String {
        if let Some(known) = self.types.get(kinds).filter(|&known| {
            kinds.len() > 1 && !self.named.is_empty() && !self.named.contains(known)
        }) {
            let alias = fresh(&mut self.taken, words(name).to_upper_camel_case());
            self.aliases.push((alias.clone(), known.clone()));
            return alias;
        }
        let made = self.types.entry(kinds.clone()).or_insert_with(|| {
            let doc = if doc.is_empty() { "A node of one of these kinds." } else { doc }.to_owned();
            let name = fresh(&mut self.taken, words(name).to_upper_camel_case());
            self.choices.push(Choice { name: name.clone(), doc, kinds: kinds.clone() });
            name
        });
        made.clone()
    }

    fn accessors(&mut self, owner: &str, Children(slots): &Children) -> Vec<Accessor> {
        let names = &self.checked.node_names;
        let by_rule: Vec<(KindId, &Slot)> =
            slots.iter().filter_map(|(&(_, name), slot)| Some((name?, slot))).collect();
        // A child does not tell which rule gave it, so only its kind can.
        let mut givers = BTreeMap::<KindId, usize>::new();
        by_rule
            .iter()
            .flat_map(|(_, slot)| &slot.kinds)
            .for_each(|&kind| *givers.entry(kind).or_default() += 1);
        let is_alone =
            |(_, slot): &&(KindId, &Slot)| slot.kinds.iter().all(|kind| givers[kind] == 1);
        let labelled =
            slots.iter().filter(|((field, _), _)| *field != NO_FIELD).map(|(&(field, _), slot)| {
                let label = &names.fields[usize::from(field)];
                (field, label.as_str(), format!("What stands under the label `{label}`."), slot)
            });
        let unlabelled = by_rule.iter().filter(is_alone).map(|&(kind, slot)| {
            let name = &names.kinds[usize::from(kind)].name;
            (NO_FIELD, name.as_str(), format!("What `{name}` gives, where it has no label."), slot)
        });
        let all = slots
            .get(&(NO_FIELD, None))
            .filter(|_| by_rule.len() > 1)
            .map(|slot| (NO_FIELD, "inner", "What has no label.".to_owned(), slot));
        let mut taken = self.spelling.accessors.split(' ').map(str::to_owned).collect();
        let accessor = |(field, name, doc, slot): (FieldId, &str, String, &Slot)| Accessor {
            name: fresh(&mut taken, (self.spelling.accessor)(&words(name))),
            of_type: self.type_of(&slot.kinds, &format!("{owner} {name}"), ""),
            doc,
            field,
            slot: slot.clone(),
        };
        labelled.chain(unlabelled).chain(all).map(accessor).collect()
    }
}

/// A name as words of ASCII, of which the first begins with a letter. Kinds of `.bnf` have signs.
fn words(name: &str) -> String {
    let signs = [("(...)", "group"), ("?", " option"), ("*", " list"), ("+", " plus")];
    let spelt =
        signs.into_iter().fold(name.to_owned(), |name, (sign, word)| name.replace(sign, word));
    let plain = spelt.replace(|it: char| !it.is_ascii_alphanumeric(), " ");
    if plain.trim_start().starts_with(|it: char| it.is_ascii_alphabetic()) {
        plain
    } else {
        format!("rule {plain}")
    }
}

pub fn fresh(taken: &mut HashSet<String>, name: String) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut all = [name.clone(), format!("{name}_")].into_iter().chain(numbered);
    all.find(|it| taken.insert(it.clone())).expect("there is no last number")
}
