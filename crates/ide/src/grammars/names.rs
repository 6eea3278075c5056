//! The names in a grammar: rules, parameters, labels and constructors.

use langyard::Span;

use super::outline::{Outline, Role, Rule, Word};
use super::{BUNDLED, GrammarFile, constructors};
use crate::{Class, Hover, Location, Reference};

/// A hover shows no more of a rule than this.
const MAX_LINES: usize = 20;

impl GrammarFile<'_> {
    /// The files whose rules this one may name. In nearley's notation, all see one another.
    pub(super) fn visible(&self) -> Vec<Self> {
        if !self.outline.notation.info().shares_rules_between_files {
            return self.with_modules();
        }
        let users = self
            .with_users(&[self.name()])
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
}

/// The text of a rule, and the comments right above it.
pub fn describe(outline: &Outline, rule: &Rule) -> (String, String) {
    let mut lines: Vec<&str> = outline.text(rule.span).lines().take(MAX_LINES + 1).collect();
    lines.iter_mut().skip(MAX_LINES).for_each(|line| *line = "    …");
    let (mut doc, mut end) = (Vec::new(), rule.span.start);
    let mark = outline.notation.info().doc_comment;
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
