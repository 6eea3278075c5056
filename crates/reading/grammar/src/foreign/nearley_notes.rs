//! What a nearley grammar says in `#@` comments, in place of the JavaScript that is not run.

use langyard_syntax::{Diagnostic, Span, closest};

use super::Scanner;
use crate::ir::{Action, ActionKind, Expr, ExprKind, Grammar, Name};
use crate::{Fallible, yard};

const WORDS: [&str; 5] = ["action", "except", "first", "tokens", "files"];

/// The word of a note, and the rest of it.
fn note(comment: &Name) -> Option<(&str, Name)> {
    let text = comment.text.strip_prefix('@')?;
    let (word, rest) =
        text.split_at(text.find(|it: char| !it.is_alphabetic()).unwrap_or(text.len()));
    Some((
        word,
        Name {
            span: Span::new(comment.span.end - rest.len(), comment.span.end),
            text: rest.to_owned(),
        },
    ))
}

/// A line can have several notes.
fn split(mut comment: Name) -> Vec<Name> {
    let mut all = Vec::new();
    while let Some(place) = comment.text.rfind(" #@").filter(|_| comment.text.starts_with('@')) {
        let (end, text) = (comment.span.end, comment.text.split_off(place));
        comment.span.end -= text.len();
        all.push(Name {
            text: text[" #".len()..].to_owned(),
            span: Span::new(comment.span.end + 1, end),
        });
    }
    all.into_iter().chain([comment]).rev().collect()
}

/// Applies the notes that stand in an option or after it.
pub fn apply(scanner: &mut Scanner<'_>, mut option: Expr, grammar: &Grammar) -> Fallible<Expr> {
    scanner.start();
    let (span, mut action, mut words) = (option.span, None, Vec::new());
    let own = scanner
        .comments
        .split_off(scanner.comments.partition_point(|it| it.span.start < span.start));
    for comment in own.into_iter().flat_map(split) {
        match note(&comment) {
            Some(("action", rest)) if action.is_none() => {
                action = Some(read_action(&rest, &mut option)?)
            }
            Some(("except", rest)) => words.extend(read_words(&rest, grammar)?),
            Some(_) => scanner.comments.push(comment),
            None => {}
        }
    }
    if !words.is_empty() {
        let words = Box::new(Expr::new(span, ExprKind::Choice(words)));
        option = Expr::new(span, ExprKind::Except { body: Box::new(option), words });
    }
    Ok(Expr { action, ..option })
}

/// Reads the notes that no option has taken.
pub fn finish(scanner: &Scanner<'_>, grammar: &mut Grammar) -> Fallible<()> {
    for comment in &scanner.comments {
        match note(comment) {
            Some(("first", _)) => grammar.takes_first = true,
            Some((word, _)) if let Some(meant) = closest(word, WORDS).filter(|&it| it != word) => {
                let warning = Diagnostic::warning(
                    comment.span,
                    format!("there is no note `#@{word}`; did you mean `#@{meant}`?"),
                );
                grammar.caveats.push(warning);
            }
            Some((word @ ("action" | "except"), _)) => {
                let error = Diagnostic::error(
                    comment.span,
                    format!("this `#@{word}` has no option of its own"),
                );
                return Err(error
                    .with_help("put it after the option, and give each option just one action")
                    .into());
            }
            _ => {}
        }
    }
    Ok(())
}

/// `$0` is the first symbol of the option, which gets a label for that.
fn read_action(note: &Name, option: &mut Expr) -> Fallible<Box<Action>> {
    let mut action = yard::read_action(&note.text, note.span.start)?;
    let is_null = |it: &Expr| matches!(&it.kind, ExprKind::Literal(it) if it.text.is_empty());
    let mut items = Vec::from_iter(option.items_mut().iter_mut().filter(|it| !is_null(it)));
    let mut due = vec![&mut action];
    while let Some(Action { span, kind }) = due.pop() {
        match kind {
            ActionKind::Name(name) if let Some(number) = name.strip_prefix('$') => {
                let count = items.len();
                let item = number.parse().ok().and_then(|it: usize| items.get_mut(it));
                let message = format!(
                    "there is no `{name}`: the symbols of this option count from 0, and stop before {count}"
                );
                let item = item.ok_or_else(|| Diagnostic::error(*span, message))?;
                if let ExprKind::Label { label, .. } = &item.kind {
                    name.clone_from(label);
                } else {
                    **item = Expr::new(
                        item.span,
                        ExprKind::Label { label: name.clone(), body: Box::new(item.clone()) },
                    );
                }
            }
            ActionKind::Apply(_, parts) | ActionKind::List(parts) => due.extend(parts),
            _ => {}
        }
    }
    Ok(Box::new(action))
}

fn read_words(note: &Name, grammar: &Grammar) -> Fallible<Vec<Expr>> {
    let (scanner, mut words) =
        (&mut Scanner::new(&note.text, note.span.start, grammar.notation), Vec::new());
    while words.is_empty() || !scanner.next().is_empty() {
        let start = scanner.start();
        let kind = match scanner.rest().starts_with(['"', '`']) {
            true => super::nearley::literal(scanner)?,
            false => {
                Expr::name(Span::default(), scanner.name("a string or the name of a rule")?.text)
                    .kind
            }
        };
        words.push(Expr::new(scanner.since(start), kind));
    }
    Ok(words)
}
