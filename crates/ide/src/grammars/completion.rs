//! The rules, labels, constructors and keywords that fit at the cursor.

use std::collections::BTreeMap;

use langyard::Span;

use super::names::describe;
use super::outline::{Outline, Role, Word};
use super::{GrammarFile, constructors};
use crate::syntax::word_at;
use crate::{Category, Completion, Completions};

impl GrammarFile<'_> {
    pub fn completions(&self, offset: usize) -> Completions {
        let span = word_at(&self.outline.source.text, offset);
        let (filled, mut items) = (self.outline.with_text(span, "x"), BTreeMap::new());
        let plain = |text: &str, category| Completion {
            text: text.to_owned(),
            category,
            detail: String::new(),
            doc: String::new(),
        };
        let mut add = |item: Completion| _ = items.entry(item.text.clone()).or_insert(item);
        if let Some(word) = filled.name_at(span.start).filter(|it| it.span.start == span.start) {
            let locals = |role| {
                filled
                    .beside(word)
                    .iter()
                    .filter(move |it| it.role == role)
                    .map(|it| filled.text(it.span))
            };
            match word.role {
                Role::Field if filled.source.text[..span.start].ends_with('$') => {
                    locals(Role::Label).for_each(|it| add(plain(it, Some(Category::Field))));
                }
                Role::Field => {
                    locals(Role::Label)
                        .chain(["text"])
                        .for_each(|it| add(plain(it, Some(Category::Field))));
                    constructors::completions().for_each(add);
                }
                Role::Used
                    if word.rule.is_none()
                        && !filled.notation.info().is_foreign()
                        && !in_precedence(&filled, word) =>
                {
                    DECLARATIONS.iter().for_each(|it| add(plain(it, None)));
                }
                Role::Used => {
                    locals(Role::Parameter)
                        .for_each(|it| add(plain(it, Some(Category::Parameter))));
                    for Self { outline, .. } in self.visible() {
                        for rule in &outline.rules {
                            let (detail, doc) = describe(&outline, rule);
                            add(Completion {
                                detail,
                                doc,
                                ..plain(outline.text(rule.name), Some(Category::Function))
                            });
                        }
                    }
                    for name in (filled.notation.info().built_in_rules)() {
                        add(plain(name, Some(Category::Constant)));
                    }
                }
                _ => {}
            }
        }
        Completions { typed: Span::new(span.start, offset), items: items.into_values().collect() }
    }
}

/// The words with which a line of a `.yard` file can begin.
const DECLARATIONS: [&str; 13] = [
    "check",
    "files",
    "layout",
    "settings",
    "precedence",
    "prelude",
    "skip",
    "soft",
    "tight",
    "token",
    "use",
    "within",
    "word",
];

fn in_precedence(outline: &Outline, word: Word) -> bool {
    let before = &outline.source.text[..word.span.start];
    before[before.rfind(';').map_or(0, |it| it + 1)..]
        .lines()
        .any(|line| line.trim_start().starts_with("precedence"))
}
