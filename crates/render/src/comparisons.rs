//! Finds a label that a template treats as a number. A token is text, so Jinja would put `10` before `9`, and make `4 * 2` into `44`.

use std::collections::HashSet;
use std::sync::Arc;

use langyard::{Diagnostic, Source, Span};
use minijinja::machinery::{self, Token, tokenize};
use minijinja::syntax::SyntaxConfig;

pub fn check(
    templates: &[Arc<Source>],
    syntax: &SyntaxConfig,
    mut labels: HashSet<String>,
) -> Result<(), Box<Diagnostic>> {
    let all = Vec::from_iter(templates.iter().map(|source| {
        let tokens = tokenize(&source.text, false, syntax.clone()).map_while(Result::ok);
        (source, Vec::from_iter(tokens.filter(|it| !matches!(it.0, Token::Minus))))
    }));
    // The template's own values may have keys that are called like labels.
    for pair in all.iter().flat_map(|it| it.1.windows(2)) {
        if let [(Token::Str(key), _), (Token::Colon, _)]
        | [(Token::Ident(key), _), (Token::Assign, _)] = pair
        {
            labels.remove(*key);
        }
    }
    for (source, tokens) in &all {
        for (index, (_, span)) in tokens.iter().enumerate() {
            let Some(message) = misuse(tokens, index, &labels) else { continue };
            let span = Span::new(span.start_offset as usize, span.end_offset as usize);
            let mut fault = Diagnostic::error(span, message);
            fault.source = Some(Arc::clone(source));
            return Err(fault.into());
        }
    }
    Ok(())
}

fn misuse(
    tokens: &[(Token<'_>, machinery::Span)],
    index: usize,
    labels: &HashSet<String>,
) -> Option<String> {
    let at =
        |step: isize| tokens.get(index.wrapping_add_signed(step)).map_or(&Token::Comma, |it| &it.0);
    // The label that ends a path there, if no filter follows.
    let label_at = |step: isize| match [at(step - 2), at(step - 1), at(step), at(step + 1)] {
        [Token::Ident("loop"), ..]
        | [.., Token::Pipe | Token::Dot | Token::BracketOpen | Token::ParenOpen] => None,
        [_, Token::Dot, Token::Ident(name), _] => labels.contains(*name).then_some(*name),
        _ => None,
    };
    let label = label_at(0)?;
    let in_path = |step: &isize| matches!([at(step - 1), at(*step)], [Token::Dot, Token::Ident(_)]);
    let start = (0..).map(|it| -2 * it).find(|it| !in_path(it))?;
    let orders = |step| matches!(at(step), Token::Lt | Token::Lte | Token::Gt | Token::Gte);
    let counts = |step| orders(step) || matches!(at(step), Token::Eq | Token::Ne | Token::Mul);
    let is_number = |step| matches!(at(step), Token::Int(_) | Token::Float(_));
    if counts(1) && is_number(2) || counts(start - 1) && is_number(start - 2) {
        return Some(format!("`{label}` is text, and not a number: write `{label} | number`"));
    }
    let other =
        label_at((2..).map(|it| 2 * it).take_while(in_path).last()?).filter(|_| orders(1))?;
    Some(format!(
        "`{label}` and `{other}` are text: order them with `| number` on each, or by their letters with `| string`"
    ))
}
