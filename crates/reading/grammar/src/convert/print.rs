//! Writes the IR in the `.yard` notation.

use std::mem::take;

use langyard_plan::{Class, Wide};
use regex_syntax::hir::{self, HirKind};

use crate::classes;
use crate::ir::{Expr, ExprKind, Grammar, Rule, RuleKind};

/// A longer rule has a line for each alternative, and a longer alternative is folded.
const WIDTH: usize = 100;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Choice,
    Sequence,
    Prefixed,
    Primary,
}

/// The comments of a grammar in `.yard`'s form, by the index of their rule.
struct Comments {
    /// Those above the rule or inside it. One more holds those after the last rule.
    above: Vec<String>,
    /// The one at the end of the rule's last line.
    trailing: Vec<String>,
}

/// Each rule comes with the comments that stood above it or inside it in `original`.
pub fn grammar(grammar: &Grammar, original: &Grammar) -> String {
    let Comments { mut above, mut trailing } = Comments::of(original);
    let mut text = String::new();
    let mut was_long = false;
    for rule in &grammar.rules {
        let origin = original.rules.partition_point(|it| it.name.span < rule.name.span);
        let (before, after) = match rule.doc.is_empty() {
            true => (take(&mut above[origin]), take(&mut trailing[origin])),
            false => (format!("// {}\n", rule.doc), String::new()),
        };
        let written = self::rule(rule);
        let is_long = written.contains('\n');
        if !text.is_empty() && (!before.is_empty() || is_long || was_long) {
            text.push('\n');
        }
        text += &format!("{before}{written}{after}\n");
        was_long = is_long;
    }
    above.iter().filter(|it| !it.is_empty()).fold(text, |text, rest| text + "\n" + rest)
}

impl Comments {
    fn of(grammar: &Grammar) -> Self {
        let source = &grammar.modules.root().text;
        let line_end = |rule: &Rule| {
            let last = rule.alternatives.last().map_or(rule.name.span.end, |it| it.span.end);
            last + source[last..].find(['\n', '\r']).unwrap_or(source.len() - last)
        };
        let ends: Vec<usize> = grammar.rules.iter().map(line_end).collect();
        let mut above = vec![String::new(); ends.len() + 1];
        let mut trailing = above.clone();

        let mut previous_end = 0;
        for comment in &grammar.comments {
            let rule = ends.partition_point(|&end| end <= comment.span.start);
            let is_block = source[comment.span.range()].starts_with("/*");
            let is_doc = comment.text.starts_with('/');
            if ends.get(rule) == Some(&comment.span.end) && !is_block && !is_doc {
                trailing[rule] = format!(" //{}", comment.text.trim_end());
                continue;
            }

            let gap = &source[previous_end..comment.span.start];
            let follows_empty_line = gap.trim().is_empty() && gap.matches('\n').count() > 1;
            if follows_empty_line && !above[rule].is_empty() {
                above[rule].push('\n');
            }
            above[rule] += &line_comments(&comment.text[usize::from(is_block)..]);
            previous_end = comment.span.end;
        }
        Self { above, trailing }
    }
}

fn line_comments(inside: &str) -> String {
    let lines = inside.strip_prefix('!').unwrap_or(inside).split(['\n', '\r']);
    lines
        .filter(|line| !line.is_empty() || inside.is_empty())
        .map(|line| format!("//{}\n", line.trim_end()))
        .collect()
}

fn rule(rule: &Rule) -> String {
    let kind = match rule.kind {
        RuleKind::Tight => "tight ",
        RuleKind::Token => "token ",
        RuleKind::Skip => "skip ",
        _ => "",
    };
    let (alternatives, [opener, closer]) = match &rule.alternatives[..] {
        [Expr { kind: ExprKind::Choice(branches), .. }] => (&branches[..], ["(", ")"]),
        all => (all, ["", ""]),
    };
    let items = |it: &Expr| it.items().iter().map(|item| expr(item, Level::Prefixed)).collect();
    let alternatives: Vec<Vec<String>> = alternatives.iter().map(items).collect();
    let whole: Vec<String> = alternatives.iter().map(|items| items.join(" ")).collect();
    let line = format!("{kind}{} = {opener}{}{closer};", rule.name.text, whole.join(" | "));
    if line.len() <= WIDTH {
        return line;
    }
    let mut text = format!("{kind}{}\n    = {opener}", rule.name.text);
    for (index, items) in alternatives.iter().enumerate() {
        text += if index > 0 { "\n    | " } else { "" };
        for (index, item) in items.iter().enumerate() {
            let column = text.len() - text.rfind('\n').unwrap_or(0);
            text += if index == 0 {
                ""
            } else if column + item.len() > WIDTH {
                "\n        "
            } else {
                " "
            };
            text += item;
        }
    }
    text + closer + ";"
}

fn expr(expr: &Expr, least: Level) -> String {
    let list = |parts: &[Expr], level, separator| {
        parts.iter().map(|it| self::expr(it, level)).collect::<Vec<_>>().join(separator)
    };
    let (level, text) = match &expr.kind {
        ExprKind::Literal(literal) => {
            let text: String = literal.text.chars().map(|it| escaped(it, "\\\"")).collect();
            (Level::Primary, format!("\"{text}\"{}", if literal.caseless { "i" } else { "" }))
        }
        ExprKind::Class { class, source } => (Level::Primary, self::class(class, source)),
        ExprKind::Name { name, .. } => (Level::Primary, name.clone()),

        ExprKind::Seq(items) => (Level::Sequence, list(items, Level::Prefixed, " ")),
        ExprKind::Choice(branches) => (Level::Choice, list(branches, Level::Sequence, " | ")),
        ExprKind::Look { body, negated } => (
            Level::Prefixed,
            format!("{}{}", if *negated { "!" } else { "&" }, self::expr(body, Level::Prefixed)),
        ),
        ExprKind::Label { label, body } => {
            (Level::Prefixed, format!("{label}:{}", self::expr(body, Level::Prefixed)))
        }
        ExprKind::Repeat { body, min, max, separator } => {
            let mark = match (min, max, separator) {
                (_, _, Some(separator)) => format!(
                    " {} {}",
                    if *min == 0 { "**" } else { "++" },
                    self::expr(separator, Level::Primary)
                ),
                (0, Some(1), _) => "?".to_owned(),
                (0, None, _) => "*".to_owned(),
                (1, None, _) => "+".to_owned(),
                (_, None, _) => format!("{{{min},}}"),
                (_, Some(max), _) if min == max => format!("{{{min}}}"),
                (_, Some(max), _) => format!("{{{min},{max}}}"),
            };
            (Level::Prefixed, self::expr(body, Level::Primary) + &mark)
        }
        _ => unreachable!("the translation has no others"),
    };
    if level < least { format!("({text})") } else { text }
}

/// `!("a" | "b") .` as `[^ab]`.
pub fn all_but(items: &[Expr]) -> Option<ExprKind> {
    let [Expr { kind: ExprKind::Look { body, negated: true }, .. }, any] = items else {
        return None;
    };
    let members = |branch: Expr| match branch.kind {
        ExprKind::Literal(literal) if !literal.caseless => {
            literal.text.parse().ok().map(classes::single)
        }
        ExprKind::Class { class, .. } if class.wide == Wide::None => Some(class),
        _ => None,
    };
    let all: Vec<Class> =
        body.clone().into_branches().into_iter().map(members).collect::<Option<_>>()?;
    let union = all.into_iter().reduce(|one, other| classes::union(&one, &other))?;
    let source = format!("[^{}", class(&union, "").strip_prefix('[')?);
    let class = classes::complement(&union);
    (*any == Expr::any(any.span)).then_some(ExprKind::Class { class, source })
}

/// The Unicode class of this name, as `.yard` has it.
pub fn property(name: &str) -> Option<Class> {
    match regex_syntax::parse(&format!("\\p{{{name}}}")).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(class)) => {
            Some(classes::from_unicode(&class)).filter(|_| name != "ASCII")
        }
        _ => None,
    }
}

fn class(class: &Class, source: &str) -> String {
    match &class.wide {
        _ if source == "." || source.starts_with("[^") => return source.to_owned(),
        Wide::Ranges(_) if property(source).is_some() => return format!("[\\p{{{source}}}]"),
        _ => {}
    }
    let member = |character| {
        if character == '\0' { r"\x00".to_owned() } else { escaped(character, r"\[]^-&~") }
    };
    let ranges = classes::ranges(class).map(|(low, high)| {
        if low == high { member(low) } else { format!("{}-{}", member(low), member(high)) }
    });
    let members: String = ranges.collect();
    if members.is_empty() { "(!\"\" .)".to_owned() } else { format!("[{members}]") }
}

fn escaped(character: char, special: &str) -> String {
    match character {
        _ if special.contains(character) => format!("\\{character}"),
        '"' | '\'' | '\\' => character.into(),
        _ => character.escape_debug().collect(),
    }
}
