//! The names in a grammar: rules, parameters, labels and constructors.

use std::collections::BTreeMap;
use std::sync::Arc;

use langyard::{Notation, Source, Span};

use super::outline::{Outline, Role, Rule, Word};
use super::{BUNDLED, GrammarFile, constructors};
use crate::syntax::word_at;
use crate::{Category, Class, Completion, Completions, Hover, Location, Reference, Refusal};

/// A hover shows no more of a rule than this.
const MOST_LINES: usize = 20;

impl GrammarFile<'_> {
    /// The files whose rules this one may name. In nearley's notation, all see one another.
    fn visible(&self) -> Vec<Self> {
        if self.outline.notation != Notation::Nearley {
            return self.with_modules();
        }
        let users = self
            .with_users()
            .into_iter()
            .rev()
            .filter_map(|(name, _)| Self::new(self.workspace, &name));
        users.flat_map(|user| user.with_modules()).collect()
    }

    fn defining(&self, name: &str) -> Option<Self> {
        self.visible().into_iter().find(|file| file.outline.rule_named(name).is_some())
    }

    /// The words of its own rule that mean the same as a parameter or a label.
    fn locals(&self, word: Word) -> impl Iterator<Item = &Word> {
        let roles = match word.role {
            Role::Label | Role::Field => [Role::Label, Role::Field],
            _ => [Role::Parameter, Role::UsedParameter],
        };
        let name = self.outline.text(word.span);
        self.outline
            .beside(word)
            .iter()
            .filter(move |it| roles.contains(&it.role) && self.outline.text(it.span) == name)
    }

    pub fn definition(&self, offset: usize) -> Option<Location> {
        let word = self.outline.name_at(offset)?;
        let name = self.outline.text(word.span);
        match word.role {
            Role::Defined | Role::Used => {
                let outline = self.defining(name)?.outline;
                Some(Location::new(&outline.source, outline.rule_named(name)?.name))
            }
            Role::Constructor => constructors::definition(name),
            Role::Path => {
                let file = Self::new(self.workspace, &self.outline.target(word.span))?;
                Some(Location::new(&file.outline.source, Span::default()))
            }
            _ => {
                let declared =
                    self.locals(word).filter(|it| matches!(it.role, Role::Label | Role::Parameter));
                let nearest = declared.take_while(|it| it.span.start <= word.span.start).last()?;
                Some(Location::new(&self.outline.source, nearest.span))
            }
        }
    }

    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let word = self.outline.name_at(offset)?;
        let name = self.outline.text(word.span);
        let (code, doc) = match word.role {
            Role::Defined | Role::Used => {
                let outline = self.defining(name)?.outline;
                describe(&outline, outline.rule_named(name)?)
            }
            Role::Constructor => constructors::describe(name)?,
            _ => return None,
        };
        Some(Hover { span: word.span, code, doc })
    }

    pub fn references(&self, offset: usize, is_wide: bool) -> Vec<Reference> {
        let Some(word) = self.outline.name_at(offset) else { return Vec::new() };
        let name = self.outline.text(word.span);
        let reference = |outline: &Outline, word: &Word| Reference {
            location: Location::new(&outline.source, word.span),
            is_declaration: matches!(word.role, Role::Defined | Role::Label | Role::Parameter),
        };
        let (roles, mut files) = match word.role {
            Role::Path => return Vec::new(),
            Role::Constructor => (&[Role::Constructor][..], self.with_modules()),
            Role::Defined | Role::Used => (&[Role::Defined, Role::Used][..], self.sharing(name)),
            _ => return self.locals(word).map(|it| reference(&self.outline, it)).collect(),
        };
        files.retain(|file| {
            file.name() == self.name() || is_wide && !file.name().starts_with(BUNDLED)
        });
        let mut found = Vec::new();
        for Self { outline, .. } in &files {
            let same = outline
                .words
                .iter()
                .filter(|it| roles.contains(&it.role) && outline.text(it.span) == name);
            found.extend(same.map(|word| reference(outline, word)));
        }
        found
    }

    /// The files in which a rule's name means what it does here.
    fn sharing(&self, name: &str) -> Vec<Self> {
        let owner = |file: &Self| file.defining(name).map(|it| it.name().to_owned());
        let (own, near) = (owner(self), self.workspace.near_grammars(self.name()));
        let mut names: Vec<&str> =
            near.iter().map(String::as_str).filter(|_| own.is_some()).collect();
        names.extend(own.as_deref().into_iter().chain([self.name()]));
        names.sort_unstable();
        names.dedup();
        let files = names.into_iter().filter_map(|it| Self::new(self.workspace, it));
        files.filter(|file| file.outline.source.text.contains(name) && owner(file) == own).collect()
    }

    pub fn renamable(&self, offset: usize) -> Result<Span, Refusal> {
        let word = self
            .outline
            .name_at(offset)
            .filter(|it| it.role != Role::Path)
            .ok_or("there is no name here")?;
        let name = self.outline.text(word.span);
        match self.definition(offset) {
            _ if word.role == Role::Constructor => Ok(word.span),
            Some(place) if !place.source.name.starts_with(BUNDLED) => Ok(word.span),
            Some(place) => Err(format!("`{name}` belongs to the bundled `{}`", place.source.name)),
            None => Err(format!("`{name}` has no definition that could be changed")),
        }
    }

    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Location>, Refusal> {
        let (span, places) = (self.renamable(offset)?, self.references(offset, true));
        let places: Vec<Location> = places.into_iter().map(|it| it.location).collect();
        let word = self.outline.name_at(offset).ok_or("there is no name here")?;
        let is_named = |outline: &Outline, it: &Word| outline.text(it.span) == new;
        let is_taken = match word.role {
            _ if self.outline.text(span) == new => false,
            Role::Constructor if constructors::describe(new).is_none() => {
                return Err(format!(
                    "there is no constructor `{new}`: one can only take the place of another"
                ));
            }
            Role::Constructor => false,
            Role::Defined | Role::Used => {
                let mut names: Vec<&str> =
                    places.iter().map(|it| it.source.name.as_str()).collect();
                names.dedup();
                let users = names
                    .into_iter()
                    .filter_map(|it| Self::new(self.workspace, it))
                    .flat_map(|it| it.with_users());
                let mut files = users
                    .filter_map(|(name, _)| Self::new(self.workspace, &name))
                    .flat_map(|it| it.with_modules());
                let may_clash =
                    |it: &&Word| matches!(it.role, Role::Defined | Role::Used | Role::Parameter);
                files.any(|Self { outline, .. }| {
                    outline.words.iter().filter(may_clash).any(|it| is_named(&outline, it))
                })
            }
            role => {
                let is_label = |role| matches!(role, Role::Label | Role::Field);
                let rivals = self
                    .outline
                    .beside(word)
                    .iter()
                    .filter(|it| is_label(it.role) == is_label(role));
                rivals.into_iter().any(|it| is_named(&self.outline, it))
            }
        };
        let renamed =
            self.with_text(span, new).name_at(span.start).filter(|it| it.role == word.role);
        match renamed {
            _ if is_taken => Err(format!("`{new}` is taken")),
            Some(it) if it.span == Span::new(span.start, span.start + new.len()) => Ok(places),
            _ => Err(format!("`{new}` cannot be a name here")),
        }
    }

    fn with_text(&self, span: Span, new: &str) -> Outline {
        let text = &self.outline.source.text;
        let source =
            Source::new(self.name(), [&text[..span.start], new, &text[span.end..]].concat());
        Outline::new(self.outline.notation, Arc::new(source))
    }

    pub fn completions(&self, offset: usize) -> Completions {
        let span = word_at(&self.outline.source.text, offset);
        let (filled, mut items) = (self.with_text(span, "x"), BTreeMap::new());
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
                Role::Field => {
                    locals(Role::Label)
                        .chain(["text"])
                        .for_each(|it| add(plain(it, Some(Category::Field))));
                    constructors::completions().for_each(add);
                }
                Role::Used
                    if word.rule.is_none()
                        && filled.notation == Notation::Yard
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
                }
                _ => {}
            }
        }
        Completions { typed: Span::new(span.start, offset), items: items.into_values().collect() }
    }
}

/// The words with which a line of a `.yard` file can begin.
const DECLARATIONS: [&str; 10] =
    ["files", "layout", "precedence", "skip", "soft", "tight", "token", "use", "within", "word"];

fn in_precedence(outline: &Outline, word: Word) -> bool {
    let before = &outline.source.text[..word.span.start];
    before[before.rfind(';').map_or(0, |it| it + 1)..]
        .lines()
        .any(|line| line.trim_start().starts_with("precedence"))
}

/// The text of a rule, and the comments right above it.
fn describe(outline: &Outline, rule: &Rule) -> (String, String) {
    let mut lines: Vec<&str> = outline.text(rule.span).lines().take(MOST_LINES + 1).collect();
    lines.iter_mut().skip(MOST_LINES).for_each(|line| *line = "    …");
    let (mut doc, mut end) = (Vec::new(), rule.span.start);
    let mark =
        if matches!(outline.notation, Notation::Yard | Notation::Pest) { "///" } else { "#" };
    for above in outline.words[..rule.words.start]
        .iter()
        .rev()
        .take_while(|it| it.role == Role::Other(Class::Comment))
    {
        let is_adjacent = outline.text(Span::new(above.span.end, end)).matches('\n').count() <= 1;
        let Some(line) = outline.text(above.span).strip_prefix(mark).filter(|_| is_adjacent) else {
            break;
        };
        doc.push(line.strip_prefix(' ').unwrap_or(line));
        end = above.span.start;
    }
    doc.reverse();
    (lines.join("\n"), doc.join("\n"))
}
