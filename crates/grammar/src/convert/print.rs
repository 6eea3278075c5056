//! Writes the IR in the `.yard` notation.

use langyard_vm::plan::{Class, Wide};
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

/// Each rule comes with the comments that stood above it or inside it in `original`.
pub fn grammar(grammar: &Grammar, original: &Grammar) -> String {
    let source = &original.modules.root().text;
    let end = |rule: &Rule| {
        let last = rule.alternatives.last().map_or(rule.name.span.end, |it| it.span.end);
        last + source[last..].find(['\n', '\r']).unwrap_or(source.len() - last)
    };
    let ends: Vec<usize> = original.rules.iter().map(end).collect();
    let mut comments = vec![String::new(); ends.len() + 1];
    let (mut trailing, mut reached) = (comments.clone(), 0);
    for comment in &original.comments {
        let rule = ends.partition_point(|&end| end <= comment.span.start);
        if ends.get(rule) == Some(&comment.span.end)
            && !source[comment.span.range()].starts_with("/*")
            && !comment.text.starts_with('/')
        {
            trailing[rule] = format!(" //{}", comment.text.trim_end());
            continue;
        }
        let text = &mut comments[rule];
        let gap = &source[std::mem::replace(&mut reached, comment.span.end)..comment.span.start];
        *text += if !text.is_empty() && gap.trim().is_empty() && gap.matches('\n').count() > 1 {
            "\n"
        } else {
            ""
        };
        let inside = if source[comment.span.start..].starts_with("/*") {
            &comment.text[1..]
        } else {
            &comment.text
        };
        text.extend(
            inside
                .strip_prefix('!')
                .unwrap_or(inside)
                .split(['\n', '\r'])
                .filter(|it| !it.is_empty() || inside.is_empty())
                .map(|line| format!("//{}\n", line.trim_end())),
        );
    }
    let (mut text, mut was_long) = (String::new(), false);
    for rule in &grammar.rules {
        let origin = original.rules.partition_point(|it| it.name.span < rule.name.span);
        let mut written = if rule.doc.is_empty() {
            std::mem::take(&mut comments[origin])
        } else {
            format!("// {}\n", rule.doc)
        };
        let (has_comment, own) = (!written.is_empty(), self::rule(rule));
        let is_long = own.contains('\n');
        written += &own;
        if rule.doc.is_empty() {
            written += &std::mem::take(&mut trailing[origin]);
        }
        text += if !text.is_empty() && (has_comment || is_long || was_long) { "\n" } else { "" };
        (text, was_long) = (text + &written + "\n", is_long);
    }
    comments.iter().filter(|it| !it.is_empty()).fold(text, |text, rest| text + "\n" + rest)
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
