//! The settings that a grammar gives all its programs.

use langyard_ast::actions::{Site, Term};
use langyard_ast::{Kind, Setting};
use langyard_syntax::{Diagnostic, closest};

use crate::ir::{Grammar, Name};

/// Those of its `settings` lines.
pub fn stated(grammar: &Grammar) -> Result<Vec<Kind>, Vec<Diagnostic>> {
    let all = || Kind::all().filter(|&it| Setting::has(it));
    let named = |Name { text, span }: &Name| {
        all().find(|it| it.name() == text).ok_or_else(|| {
            let message = format!("there is no setting `{text}` that takes no arguments");
            vec![
                Diagnostic::error(*span, message)
                    .did_you_mean(closest(text, all().map(Kind::name))),
            ]
        })
    };
    grammar.settings.iter().map(named).collect()
}

/// A language that has decimal literals wants the digits of its input too.
pub fn by_actions(sites: &[Site]) -> Option<Kind> {
    let mut due: Vec<&Term> = (sites.iter())
        .filter_map(|site| match site {
            Site::Action(term) | Site::Token { term: Some(term), .. } => Some(term),
            _ => None,
        })
        .collect();
    while let Some(term) = due.pop() {
        match term {
            Term::Apply(Kind::Decimal, _) => return Some(Kind::DecimalInput),
            Term::Apply(_, terms) | Term::List(terms) => due.extend(terms),
            _ => {}
        }
    }
    None
}
