//! Finds a label that a template compares with a number. A token is text, and Jinja would order the two by their types.

use std::collections::HashSet;
use std::sync::Arc;

use langyard::{Diagnostic, Source, Span};
use minijinja::machinery::{Token, tokenize};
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
    let compares = |it: &Token<'_>| {
        matches!(it, Token::Eq | Token::Ne | Token::Lt | Token::Lte | Token::Gt | Token::Gte)
    };
    let is_number = |it: &Token<'_>| matches!(it, Token::Int(_) | Token::Float(_));
    for (source, tokens) in &all {
        for (index, (token, span)) in tokens.iter().enumerate() {
            let at = |step: isize| {
                tokens.get(index.wrapping_add_signed(step)).map_or(&Token::Comma, |it| &it.0)
            };
            let (Token::Ident(label), Token::Dot) = (token, at(-1)) else { continue };
            let is_left = compares(at(1)) && is_number(at(2));
            let goes_on = matches!(at(1), Token::Pipe | Token::Dot | Token::BracketOpen);
            let is_right = is_number(at(-4)) && compares(at(-3)) && !goes_on;
            if (is_left || is_right)
                && labels.contains(*label)
                && !matches!(at(-2), Token::Ident("loop"))
            {
                let span = Span::new(span.start_offset as usize, span.end_offset as usize);
                let mut fault = Diagnostic::error(
                    span,
                    format!("`{label}` is text, and not a number: write `{label} | number`"),
                );
                fault.source = Some(Arc::clone(source));
                return Err(fault.into());
            }
        }
    }
    Ok(())
}
