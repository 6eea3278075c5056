//! Reads the `format` lines, and the attributes that correct a rule's layout.

use langyard_rewrite::sites::Style;
use langyard_syntax::{Diagnostic, Span, closest};

use crate::ir::{Attribute, Expr, ExprKind, Grammar, Name, Word};
use crate::{Checked, Fallible};

/// Each with whether it needs something to apply to.
const NAMES: [(&str, Kind, bool); 17] = [
    ("tight", Kind::Tight, true),
    ("spaced", Kind::Spaced, true),
    ("keeps", Kind::Keeps, true),
    ("aligns", Kind::Aligns, true),
    ("breaks", Kind::Breaks, true),
    ("joins", Kind::Joins, true),
    ("lines", Kind::Lines, true),
    ("brackets", Kind::Brackets, true),
    ("becomes", Kind::Becomes, true),
    ("apart", Kind::Apart, false),
    ("verbatim", Kind::Verbatim, false),
    ("trailing", Kind::Trailing, false),
    ("packs", Kind::Packs, false),
    ("fills", Kind::Fills, false),
    ("rows", Kind::Rows, false),
    ("stays", Kind::Stays, false),
    ("flush", Kind::Flush, false),
];

const OPTIONS: [(&str, u32); 4] =
    [("width", 10_000), ("indent", 16), ("blank_lines", 4), ("comment_gap", 8)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tight,
    Spaced,
    Keeps,
    Aligns,
    Breaks,
    Joins,
    Lines,
    Brackets,
    Becomes,
    Apart,
    Verbatim,
    Trailing,
    Packs,
    Fills,
    Rows,
    Stays,
    Flush,
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub style: Style,
    pub all: Vec<Hint>,
}

#[derive(Clone, Debug)]
pub struct Hint {
    pub kind: Kind,
    /// Those of a `format` line are for all rules.
    pub rule: Option<usize>,
    /// Literals, labels and rules.
    pub targets: Vec<Word>,
    pub is_before: bool,
    pub is_after: bool,
    pub is_for_single: bool,
}

pub fn is_hint(attribute: &Attribute) -> bool {
    NAMES.iter().any(|it| it.0 == attribute.name.text)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().map(|it| it.0)
}

pub fn read(checked: &Checked) -> Fallible<Hints> {
    let grammar = &checked.grammar;
    let all = grammar.hints.iter().map(|it| hint(checked, it)).collect::<Fallible<_>>()?;
    Ok(Hints { style: style(grammar)?, all })
}

fn style(grammar: &Grammar) -> Fallible<Style> {
    let mut style = Style::default();
    // A grammar's own line comes after those of its modules.
    let mut options = Vec::from_iter(&grammar.format_options);
    options.sort_by_key(|it| grammar.modules.at(it[0].span) == 0);
    for [name, value] in options {
        let Some(&(_, most)) = OPTIONS.iter().find(|it| it.0 == name.text) else {
            return Err(unknown("option", name, OPTIONS.iter().map(|it| it.0)));
        };
        if (&*name.text, &*value.text) == ("indent", "tabs") {
            style.uses_tabs = true;
            continue;
        }
        let Some(number) = value.text.parse::<u32>().ok().filter(|it| (1..=most).contains(it))
        else {
            return fail(value.span, format!("`{}` takes a number from 1 to {most}", name.text));
        };
        match &*name.text {
            "width" => style.width = number,
            "indent" => style.indent = number,
            "blank_lines" => style.blank_lines = number as u8,
            _ => style.comment_gap = number as u8,
        }
    }
    Ok(style)
}

fn hint(checked: &Checked, Attribute { rule, name, words }: &Attribute) -> Fallible<Hint> {
    let Some(&(_, kind, needs_targets)) = NAMES.iter().find(|it| it.0 == name.text) else {
        return Err(unknown("hint", name, names()));
    };
    let is = |word: &str| {
        words.len() > usize::from(needs_targets)
            && !words[0].is_string
            && words[0].name.text == word
    };
    let has_sides = matches!(kind, Kind::Tight | Kind::Spaced | Kind::Keeps);
    let (is_before, is_after, is_for_single) = (
        has_sides && is("before"),
        has_sides && is("after"),
        kind == Kind::Trailing && is("single"),
    );
    let targets = words[usize::from(is_before || is_after || is_for_single)..].to_vec();
    let hint = Hint {
        kind,
        rule: checked.rule_named(&rule.text),
        targets,
        is_before,
        is_after,
        is_for_single,
    };
    match hint.targets.first() {
        None if needs_targets => {
            return fail(
                name.span,
                format!("`@{}` needs a literal, a label or a rule to apply to", name.text),
            );
        }
        Some(extra)
            if matches!(
                kind,
                Kind::Trailing | Kind::Packs | Kind::Rows | Kind::Stays | Kind::Flush
            ) =>
        {
            return fail(
                extra.name.span,
                format!(
                    "`@{}` is about all of a rule, and takes no `{}`",
                    name.text, extra.name.text
                ),
            );
        }
        _ => {}
    }
    let is_about_kinds = matches!(kind, Kind::Becomes | Kind::Fills);
    let mut known = Vec::new();
    for instance in
        checked.instances.all.iter().filter(|it| hint.rule.is_none_or(|rule| rule == it.rule))
    {
        instance.visit(|expr| known.extend(name_of(checked, expr)));
    }
    if is_about_kinds {
        known = checked.grammar.rules.iter().map(|it| (it.name.text.as_str(), false)).collect();
    }
    if let Some(Word { name: target, is_string }) =
        hint.targets.iter().find(|it| !known.contains(&(&it.name.text, it.is_string)))
    {
        let owner = if hint.rule.is_none() || is_about_kinds {
            "the grammar".to_owned()
        } else {
            format!("`{}`", rule.text)
        };
        let what = if *is_string {
            "literal"
        } else if is_about_kinds {
            "rule"
        } else {
            "label or rule"
        };
        let error =
            Diagnostic::error(target.span, format!("{owner} has no {what} `{}`", target.text));
        return Err(match closest(
            &target.text,
            known.iter().filter(|it| !it.1 && !is_string).map(|it| it.0),
        ) {
            None if matches!(&*target.text, "before" | "after") => {
                error.with_help("only `@tight`, `@spaced` and `@keeps` take a side")
            }
            None => error.with_help(
                "a hint belongs to the rule in which the thing is written, hidden or not",
            ),
            meant => error.did_you_mean(meant),
        }
        .into());
    }
    Ok(hint)
}

/// What a hint calls an expression, and whether that is a string.
fn name_of<'a>(checked: &'a Checked, expr: &'a Expr) -> Option<(&'a str, bool)> {
    match &expr.kind {
        ExprKind::Literal(literal) => Some((&literal.text, true)),
        ExprKind::Label { label, .. } => Some((label, false)),
        ExprKind::Use(used) => Some((checked.name_of(used.instance), false)),
        _ => None,
    }
}

impl Hint {
    pub fn names(&self, checked: &Checked, expr: &Expr) -> bool {
        name_of(checked, expr).is_some_and(|name| {
            self.targets.iter().any(|it| (&*it.name.text, it.is_string) == name)
        })
    }
}

fn unknown<'a>(what: &str, name: &Name, all: impl Iterator<Item = &'a str>) -> Box<Diagnostic> {
    let all = Vec::from_iter(all);
    let error = Diagnostic::error(name.span, format!("there is no {what} `{}`", name.text));
    Box::new(match closest(&name.text, all.iter().copied()) {
        None => error.with_help(format!("those for formatting are {}", all.join(", "))),
        meant => error.did_you_mean(meant),
    })
}

fn fail<T>(span: Span, message: String) -> Fallible<T> {
    Err(Diagnostic::error(span, message).into())
}
