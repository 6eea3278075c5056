//! The words of a grammar file and their roles.
//!
//! The readers of the notations stop at the first error, so each notation also has a small grammar
//! that accepts any text. They share the names of their tokens.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use langyard::{Grammar, Notation, Source, Span};
use langyard_grammar::notations;

use crate::files::real_name;
use crate::{Category, Class, Highlight, Symbol, touches};

pub struct Outline {
    pub source: Arc<Source>,
    pub notation: Notation,
    pub words: Vec<Word>,
    pub rules: Vec<Rule>,
    /// By name, the first rule that defines it.
    defined: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub struct Word {
    pub span: Span,
    pub role: Role,
    /// The rule in which it stands.
    pub rule: Option<usize>,
}

/// A rule, or a `|=` line.
pub struct Rule {
    pub span: Span,
    /// Its part of the words.
    pub words: std::ops::Range<usize>,
    pub name: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Defined,
    Used,
    Parameter,
    UsedParameter,
    Label,
    /// A label that an action or a `$` names.
    Field,
    Constructor,
    Path,
    Other(Class),
}

#[derive(Default)]
pub struct Outlines(RefCell<HashMap<String, Rc<Outline>>>);

impl Outlines {
    pub fn of(&self, source: Arc<Source>) -> Option<Rc<Outline>> {
        let mut all = self.0.borrow_mut();
        if !all.get(&source.name).is_some_and(|known| Arc::ptr_eq(&known.source, &source)) {
            let outline = Outline::new(Notation::of_file(&source.name)?, source.clone());
            all.insert(source.name.clone(), Rc::new(outline));
        }
        all.get(&source.name).cloned()
    }
}

pub fn reader(notation: Notation) -> &'static Grammar {
    const COUNT: usize = notations::ALL.len();
    static LOADED: [OnceLock<Grammar>; COUNT] = [const { OnceLock::new() }; COUNT];
    let load =
        || Grammar::from_yard(notation.info().editor_grammar).expect("the outlines are sound");
    LOADED[notation as usize].get_or_init(load)
}

impl Outline {
    pub fn new(notation: Notation, source: Arc<Source>) -> Self {
        let tree = reader(notation).parse(&source.text);
        let word = |token: langyard::Token<'_>| {
            Some(Word { span: token.span(), role: role_of(token.kind())?, rule: None })
        };
        let mut words: Vec<Word> = tree.tokens().filter_map(word).collect();
        let (mut rules, mut defined) = (Vec::new(), HashMap::new());
        for span in tree.root().children().filter(|it| it.kind() == "rule").map(|it| it.span()) {
            let [first, end] =
                [span.start, span.end].map(|at| words.partition_point(|it| it.span.start < at));
            let (own, text) =
                (&mut words[first..end], |word: &Word| &source.text[word.span.range()]);
            let Some(&name) = own.iter().find(|it| matches!(it.role, Role::Defined | Role::Used))
            else {
                continue;
            };
            let parameters: HashSet<&str> =
                own.iter().filter(|it| it.role == Role::Parameter).map(text).collect();
            for word in own {
                let may_be =
                    source.text[..word.span.start].ends_with(notation.info().parameter_prefix);
                let is_parameter =
                    word.role == Role::Used && may_be && parameters.contains(text(word));
                (word.role, word.rule) =
                    (if is_parameter { Role::UsedParameter } else { word.role }, Some(rules.len()));
            }
            if name.role == Role::Defined {
                defined.entry(text(&name).to_owned()).or_insert(rules.len());
            }
            rules.push(Rule { span, words: first..end, name: name.span });
        }
        drop(tree);
        Self { source, notation, words, rules, defined }
    }

    /// That of the text with `new` in place of `span`.
    pub fn with_text(&self, span: Span, new: &str) -> Self {
        let Source { name, text, .. } = &*self.source;
        let text = [&text[..span.start], new, &text[span.end..]].concat();
        Self::new(self.notation, Arc::new(Source::new(name, text)))
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source.text[span.range()]
    }

    pub fn rule_named(&self, name: &str) -> Option<&Rule> {
        self.defined.get(name).map(|&rule| &self.rules[rule])
    }

    /// The words of the rule in which one stands.
    pub fn beside(&self, word: Word) -> &[Word] {
        word.rule.map_or(&[], |rule| &self.words[self.rules[rule].words.clone()])
    }

    pub fn name_at(&self, offset: usize) -> Option<Word> {
        let near = &self.words[self.words.partition_point(|it| it.span.end < offset)..];
        near.iter()
            .take(2)
            .rfind(|it| touches(it.span, offset) && !matches!(it.role, Role::Other(_)))
            .copied()
    }

    /// The name of the file that a path leads to.
    pub fn target(&self, path: Span) -> String {
        let (written, notation) = (self.text(path).trim_matches(['"', '`']), self.notation.info());
        let completed = format!("{}.{}", written.replace('.', "/"), notation.ending);
        let path = if notation.links_have_endings { written } else { &completed };
        let joined = Path::new(&self.source.name).with_file_name(path);
        if path.starts_with(super::BUNDLED) {
            path.to_owned()
        } else if joined.is_absolute() {
            real_name(&joined)
        } else {
            let mut parts: Vec<&str> = Vec::new();
            for part in joined.iter().filter_map(|part| part.to_str()) {
                if part == ".." { _ = parts.pop() } else { parts.push(part) }
            }
            parts.join("/")
        }
    }

    /// Each path that the file names, with its target.
    pub fn links(&self) -> impl Iterator<Item = (Span, String)> {
        self.words
            .iter()
            .filter(|it| it.role == Role::Path)
            .map(|it| (it.span, self.target(it.span)))
    }

    pub fn highlights(&self) -> Vec<Highlight> {
        let class = |role| match role {
            Role::Defined | Role::Used => Class::Name(Category::Function),
            Role::Parameter | Role::UsedParameter => Class::Name(Category::Parameter),
            Role::Label | Role::Field => Class::Name(Category::Field),
            Role::Constructor => Class::Name(Category::Class),
            Role::Path => Class::String,
            Role::Other(class) => class,
        };
        self.words
            .iter()
            .map(|word| Highlight { span: word.span, class: class(word.role) })
            .collect()
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        let symbol = |&Rule { span, name, .. }: &Rule| Symbol {
            name: self.text(name).to_owned(),
            category: Category::Function,
            span,
            name_span: name,
            children: Vec::new(),
        };
        self.rules.iter().map(symbol).collect()
    }
}

fn role_of(kind: &str) -> Option<Role> {
    Some(match kind {
        "defined" => Role::Defined,
        "used" => Role::Used,
        "parameter" => Role::Parameter,
        "label" => Role::Label,
        "field" => Role::Field,
        "constructor" => Role::Constructor,
        "path" => Role::Path,
        "kind" | "linker" | "orderer" | "grouping" | "setter" => Role::Other(Class::Keyword),
        "includer" | "checker" | "subject" | "in" => Role::Other(Class::Keyword),
        "namer" | "option" | "to" | "joint" | "attribute_name" => Role::Other(Class::Keyword),
        "comment" => Role::Other(Class::Comment),
        "string" => Role::Other(Class::String),
        "pattern" => Role::Other(Class::Pattern),
        "number" => Role::Other(Class::Number),
        "mark" | "arrow" => Role::Other(Class::Operator),
        "terminal" => Role::Other(Class::Name(Category::Constant)),
        _ => return None,
    })
}
