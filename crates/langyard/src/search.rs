//! Finding code by a pattern with holes, and rewriting it.

use std::fmt;
use std::sync::Arc;

use langyard_rewrite::Concrete;
use langyard_rewrite::search::{self, Found, Holes, Query, Relation, Template};
use langyard_syntax::closest;
use langyard_syntax::flat::KindId;
use regex::RegexBuilder;

use crate::concrete::{Reading, faults_in};
use crate::{Diagnostic, Error, Grammar, Span};

const MAX_PATTERN_BYTES: usize = 1 << 16;
const MAX_EXPRESSION_BYTES: usize = 1 << 22;

/// Code with holes, from [`Grammar::pattern`]. Any number of threads can use it.
#[derive(Clone)]
pub struct Pattern {
    grammar: Grammar,
    sign: String,
    query: Query,
}

/// A place that fits a [`Pattern`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// Where it stands.
    pub span: Span,
    /// The kind of its node, or of the first if the pattern is several statements.
    pub kind: String,
    /// The name of each hole, without its sign, and what stands in it.
    pub holes: Vec<(String, Span)>,
}

impl Match {
    /// What stands in the hole of this name, which has no sign.
    pub fn hole(&self, name: &str) -> Option<Span> {
        self.holes.iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

impl Grammar {
    /// Reads code of this language in which `$A` is any node, and `$$$A` any run of them.
    ///
    /// # Errors
    ///
    /// If it fits no rule, or the grammar is pest's or bnf-parser's.
    pub fn pattern(&self, code: &str) -> Result<Pattern, Error> {
        self.pattern_with_sign(
            code,
            self.checked().grammar.hole_sign.as_ref().map_or("$", |it| &it.text),
        )
    }

    /// The same, where holes start with another sign.
    ///
    /// # Errors
    ///
    /// As for [`Self::pattern`].
    pub fn pattern_with_sign(&self, code: &str, sign: &str) -> Result<Pattern, Error> {
        if sign.trim().is_empty() {
            return Err(Error::new("the sign of a hole cannot be blank"));
        }
        if code.len() > MAX_PATTERN_BYTES {
            return Err(Error::new(format!(
                "the pattern is too long: the limit is {MAX_PATTERN_BYTES} bytes"
            )));
        }
        let holes = Holes::new(code, sign);
        let masked = holes.masked();
        let pattern = match Reading::new(self, true)?.pattern(&masked, &holes) {
            Ok(tree) => search::Pattern::new(&holes, &tree).map_err(|it| *it),
            Err(place) => Err(unfit(code, sign, place)),
        };
        let query = Query::new(pattern.map_err(|it| faults_in("pattern", code, vec![it]))?);
        Ok(Pattern { grammar: self.clone(), sign: sign.to_owned(), query })
    }
}

fn unfit(code: &str, sign: &str, place: Span) -> Diagnostic {
    let span = Span::new(
        code.floor_char_boundary(place.start),
        code.ceil_char_boundary(place.end.min(code.len())),
    );
    let is_lower = code.split(sign).skip(1).any(|it| it.starts_with(char::is_lowercase));
    let help = match is_lower {
        true => format!("the name of a hole is in capitals, as in `{sign}NAME`"),
        false => "a pattern is whole code: close its brackets, and put a hole for each part that is left out".to_owned(),
    };
    Diagnostic::error(span, "the pattern fits no rule of the grammar").with_help(help)
}

impl Pattern {
    /// Keeps the matches whose node is of this kind, or of one that an earlier call named. A choice rule stands for all that it lists.
    ///
    /// # Errors
    ///
    /// If the grammar has no such rule.
    pub fn kind(mut self, name: &str) -> Result<Self, Error> {
        let checked = self.grammar.checked();
        let names = &checked.node_names;
        // In other notations, several kinds can have one name, and a label can be one too.
        let is_named = |&kind: &KindId| {
            names.kinds[usize::from(kind)].name == name || names.alternative(kind) == Some(name)
        };
        let named = Vec::from_iter((0..names.kinds.len() as KindId).filter(is_named));
        if checked.grammar.notation.is_foreign() && !named.is_empty() {
            self.query.kinds.extend(named);
            return Ok(self);
        }
        let rule = checked.rule_named(name).ok_or_else(|| {
            let meant = closest(name, checked.grammar.rules.iter().map(|it| it.name.text.as_str()));
            Error::new(format!(
                "there is no kind `{name}`{}",
                meant.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default()
            ))
        })?;
        self.query.kinds.extend::<Vec<KindId>>(checked.kinds_of(rule));
        Ok(self)
    }

    /// Keeps those in which a regular expression finds something in the text of a hole.
    ///
    /// # Errors
    ///
    /// If there is no such hole, or the expression is faulty.
    pub fn hole_matches(mut self, hole: &str, expression: &str) -> Result<Self, Error> {
        let name = hole.trim_start_matches(&self.sign);
        let index = self.query.pattern.names.iter().position(|it| it == name);
        let index = index
            .ok_or_else(|| Error::new(format!("the pattern has no hole `{}{name}`", self.sign)))?;
        let expression = RegexBuilder::new(expression).size_limit(MAX_EXPRESSION_BYTES).build();
        self.query
            .expressions
            .push((index, expression.map_err(|why| Error::new(why.to_string()))?));
        Ok(self)
    }

    /// Keeps those that lie in a match of another pattern of the same grammar, at any depth.
    #[must_use]
    pub fn inside(self, other: &Self) -> Self {
        self.related(other, true, true)
    }

    /// Keeps those that do not.
    #[must_use]
    pub fn not_inside(self, other: &Self) -> Self {
        self.related(other, true, false)
    }

    /// Keeps those that contain a match of another pattern of the same grammar, at any depth.
    #[must_use]
    pub fn has(self, other: &Self) -> Self {
        self.related(other, false, true)
    }

    /// Keeps those that do not.
    #[must_use]
    pub fn not_has(self, other: &Self) -> Self {
        self.related(other, false, false)
    }

    fn related(mut self, other: &Self, is_around: bool, is_wanted: bool) -> Self {
        self.query.relations.push(Relation {
            other: Arc::new(other.query.clone()),
            is_around,
            is_wanted,
        });
        self
    }

    /// The matches in source order, also those inside others. A text that lacks one of the pattern's tokens is not parsed.
    ///
    /// # Errors
    ///
    /// If the text has syntax errors, or matching takes too long.
    pub fn find(&self, text: &str) -> Result<Vec<Match>, Error> {
        if !self.query.may_match(text) {
            return Ok(Vec::new());
        }
        let (kinds, names) = (&self.grammar.checked().node_names.kinds, &self.query.pattern.names);
        let public = |found: Found| Match {
            span: found.span,
            kind: kinds[usize::from(found.kind)].name.clone(),
            holes: names.iter().cloned().zip(found.holes.iter().map(|it| it.span)).collect(),
        };
        self.with_matches(text, |_, _, found| Ok(found.into_iter().map(public).collect()))
    }

    /// The text with `template` in the place of each match, and in that the code of each hole.
    ///
    /// # Errors
    ///
    /// As for [`Self::find`], and if the template has an unknown hole or the result would not parse.
    pub fn rewrite(&self, text: &str, template: &str) -> Result<String, Error> {
        self.rewrite_where(text, template, |_| true)
    }

    pub(crate) fn rewrite_where(
        &self,
        text: &str,
        template: &str,
        is_due: impl Fn(Span) -> bool,
    ) -> Result<String, Error> {
        let parsed = Template::new(&Holes::new(template, &self.sign), &self.query.pattern);
        let template = parsed.map_err(|it| faults_in("template", template, vec![*it]))?;
        if !self.query.may_match(text) {
            return Ok(text.to_owned());
        }
        self.with_matches(text, |reading, tree, mut found| {
            found.retain(|it| is_due(it.span));
            search::rewrite(reading, tree, &found, &template)
        })
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.query.pattern.names
    }

    pub(crate) fn with_matches<T>(
        &self,
        text: &str,
        then: impl FnOnce(&Reading<'_>, &Concrete<'_>, Vec<Found>) -> Result<T, Box<Diagnostic>>,
    ) -> Result<T, Error> {
        let reading = Reading::new(&self.grammar, false)?;
        let search = |tree| {
            self.query
                .find(&tree)
                .and_then(|found| then(&reading, &tree, found))
                .map_err(|it| vec![*it])
        };
        reading.tree(text).and_then(search).map_err(|faults| faults_in("input", text, faults))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pattern").field("holes", &self.names()).finish_non_exhaustive()
    }
}
