//! `language-configuration.json`: the comments, brackets, quotes and indentation of a grammar.

use indexmap::IndexSet;
use langyard_grammar::ir::{Grammar, Rule, RuleKind};
use serde_json::{Value, json};

use super::brackets::Brackets;
use super::enclosures::{self, Enclosure};
use super::indentation::Headers;
use super::sketch;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// How sure it is that a rule is for comments, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    SkippedAndNamed,
    Skipped,
    Named,
}

pub fn configuration(grammar: &Grammar, lexer: Option<&Grammar>) -> Value {
    let (mut brackets, mut headers) = (Brackets::default(), Headers::default());
    let (mut comments, mut quotes) = (Vec::new(), IndexSet::new());
    for pair in grammar.layout.iter().flatten() {
        brackets.declare(pair.each_ref().map(|it| it.text.as_str()));
    }
    for (rule, sketch) in sketch::all(grammar, lexer) {
        let enclosures = enclosures::of(&sketch).into_iter();
        if let Some(evidence) = evidence_of_comment(grammar, rule) {
            // What has only the name may be a statement, such as SQL's `comment on`.
            let is_likely = |it: &Enclosure| {
                evidence != Evidence::Named || !it.opener.starts_with(char::is_alphabetic)
            };
            comments.extend(enclosures.filter(is_likely).map(|it| (evidence, it)));
        } else {
            quotes.extend(enclosures.filter(is_quoted).map(|it| it.opener));
            brackets.read(&sketch);
            headers.read(&sketch);
        }
    }
    // The longer openers are those of doc comments.
    comments.sort_by_key(|(evidence, it)| (*evidence, it.opener.len()));
    quotes.sort_unstable();
    let comments = || comments.iter().map(|(_, it)| it);
    let line = comments().find(|it| it.closer.is_empty()).map(|it| it.opener.as_str());
    let block = comments().find(|it| !it.closer.is_empty()).map(|it| [&*it.opener, &*it.closer]);

    let marks = brackets.marks();
    let surrounding = marks.iter().copied().chain(quotes.iter().map(|it| [it.as_str(); 2]));
    let is_mark = |[opener, _]: &[&str; 2]| !opener.contains(char::is_alphanumeric);
    let closing: IndexSet<_> = surrounding.clone().chain(block.filter(is_mark)).collect();
    let mut configuration = json!({
        "comments": {},
        "brackets": Vec::from_iter(marks.iter().copied().chain(brackets.keywords())),
        "autoClosingPairs": Value::from_iter(closing.iter().map(|[open, close]| json!({ "open": open, "close": close }))),
        "surroundingPairs": Vec::from_iter(surrounding.filter(|[opener, _]| opener.chars().count() == 1)),
    });
    if let Some(line) = line {
        configuration["comments"]["lineComment"] = json!(line);
    }
    if let Some(block) = block {
        configuration["comments"]["blockComment"] = json!(block);
    }
    if grammar.has_indentation {
        configuration["folding"] = json!({ "offSide": true });
    }
    let single_quotes = quotes.iter().map(String::as_str).filter(|it| it.len() == 1);
    if let Some(header) = headers.pattern(line, &Vec::from_iter(single_quotes)) {
        configuration["onEnterRules"] =
            json!([{ "beforeText": header, "action": { "indent": "indent" } }]);
    }
    configuration
}

fn evidence_of_comment(grammar: &Grammar, rule: &Rule) -> Option<Evidence> {
    let name = rule.name.text.as_str();
    let is_skipped = rule.kind == RuleKind::Skip || grammar.notation.skipped_rules.contains(&name);
    match (is_skipped, name.to_lowercase().contains("comment")) {
        (true, true) => Some(Evidence::SkippedAndNamed),
        (true, false) => Some(Evidence::Skipped),
        (false, true) => Some(Evidence::Named),
        (false, false) => None,
    }
}

/// Other marks that stand on both sides of a text, such as `/` and `|`, are operators too.
fn is_quoted(Enclosure { opener, closer }: &Enclosure) -> bool {
    let is_quote = |quote: &char| [1, 3].iter().any(|&it| *opener == quote.to_string().repeat(it));
    opener == closer && QUOTES.iter().any(is_quote)
}
