//! A grammar's reference: a railroad diagram for each rule, on one page or in files of their own.

mod tracks;

use std::collections::{BTreeSet, HashMap, HashSet};

use html_escape::encode_text;
use langyard_grammar::Checked;
use langyard_grammar::ir::{Associativity, ExprKind, Level, Modifier, Rule, RuleKind};

use crate::writer::{Writer, emit};

const PAGE_STYLE: &str = include_str!("page.css");
const TRACK_STYLE: &str = include_str!("tracks.css");

/// For each rule, a name that suits a link and a file, also where case does not count.
type Slugs<'a> = HashMap<&'a str, String>;

/// The name and the text of each file.
pub fn svgs(checked: &Checked) -> Vec<(String, String)> {
    let slugs = slugs(checked);
    let file = |name: &str| slugs.get(name).map(|slug| format!("{slug}.svg"));
    let draw = |rule: &Rule| {
        Some((file(&rule.name.text)?, tracks::draw(checked, rule, &file, TRACK_STYLE)))
    };
    checked.grammar.rules.iter().filter_map(draw).collect()
}

pub fn page(checked: &Checked, title: &str) -> String {
    let (slugs, title) = (slugs(checked), encode_text(title));
    let users = users(checked);
    let mut ordered: Vec<(usize, &Rule)> = own_rules(checked).collect();
    ordered.sort_by_key(|&(index, rule)| (index != checked.start().rule, rule.is_lexical()));

    let mut out = Writer::default();
    out.text += &format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{PAGE_STYLE}{TRACK_STYLE}</style>\n<nav aria-label=\"Rules\">\n"
    );
    for (_, rule) in &ordered {
        out.line(&link(&slugs, &rule.name.text));
    }
    emit!(out, "</nav>\n<main>\n<h1>{title}</h1>");
    for (_, rule) in ordered {
        write_rule(&mut out, checked, &slugs, rule, users.get(rule.name.text.as_str()));
    }
    if !checked.grammar.precedence.is_empty() {
        out.line("<section>\n<h2>Precedence <small>tightest first</small></h2>");
        for levels in &checked.grammar.precedence {
            let items: String =
                levels.iter().filter_map(|level| level_item(&slugs, level)).collect();
            emit!(out, "<ol>{items}</ol>");
        }
        out.line("</section>");
    }
    out.text + "</main>\n</html>\n"
}

fn link(slugs: &Slugs<'_>, name: &str) -> String {
    format!("<a href=\"#{}\">{}</a>", slugs[name], encode_text(name))
}

/// For each rule, the rules that name it.
fn users(checked: &Checked) -> HashMap<&str, BTreeSet<&str>> {
    let mut users = HashMap::<&str, BTreeSet<&str>>::new();
    for (_, rule) in own_rules(checked) {
        for alternative in tracks::alternatives(checked, rule) {
            alternative.visit(&mut |expr| {
                if let ExprKind::Name { name, .. } = &expr.kind
                    && !tracks::is_parameter(rule, name)
                {
                    users.entry(name).or_default().insert(&rule.name.text);
                }
            });
        }
    }
    users
}

fn write_rule(
    out: &mut Writer,
    checked: &Checked,
    slugs: &Slugs<'_>,
    rule: &Rule,
    users: Option<&BTreeSet<&str>>,
) {
    let name = rule.name.text.as_str();
    let parameters: Vec<&str> = rule.parameters.iter().map(|it| it.text.as_str()).collect();
    let head = if parameters.is_empty() {
        name.to_owned()
    } else {
        format!("{name}<{}>", parameters.join(", "))
    };
    emit!(
        out,
        "<section id=\"{}\">\n<h2>{} <small>{}</small></h2>",
        slugs[name],
        encode_text(&head),
        kind(rule)
    );
    for paragraph in rule.doc.split("\n\n").filter(|it| !it.is_empty()) {
        emit!(out, "<p>{}</p>", with_code(paragraph));
    }
    let anchor = |name: &str| slugs.get(name).map(|slug| format!("#{slug}"));
    emit!(out, "<figure tabindex=\"0\">{}</figure>", tracks::draw(checked, rule, &anchor, ""));
    if let Some(users) = users {
        let links: Vec<String> = users.iter().map(|user| link(slugs, user)).collect();
        emit!(out, "<p class=\"users\">Used by {}</p>", links.join(", "));
    }
    out.line("</section>");
}

/// A level with no rule on the page has none.
fn level_item(slugs: &Slugs<'_>, level: &Level) -> Option<String> {
    let associativity = match level.associativity {
        Some(Associativity::Left) => "groups to the left",
        Some(Associativity::Right) => "groups to the right",
        Some(Associativity::None) => "does not chain",
        None => "",
    };
    let names = level.rules.iter().map(|it| it.text.as_str()).filter(|it| slugs.contains_key(it));
    let links: Vec<String> = names.map(|name| link(slugs, name)).collect();
    (!links.is_empty())
        .then(|| format!("<li>{} <small>{associativity}</small></li>", links.join(", ")))
}

/// With their indexes. Those that a dialect leaves out are not among them.
fn own_rules(checked: &Checked) -> impl Iterator<Item = (usize, &Rule)> {
    let rules = checked.grammar.rules.iter().enumerate();
    rules.filter(|(_, rule)| !checked.grammar.modules.is_outside_dialect(rule.name.span))
}

fn slugs(checked: &Checked) -> Slugs<'_> {
    let mut taken = HashSet::new();
    let mut slug = |index: usize, name: &str| {
        let plain = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        if taken.insert(plain.to_lowercase()) { plain } else { format!("{plain}-{index}") }
    };
    own_rules(checked)
        .map(|(index, rule)| (rule.name.text.as_str(), slug(index, &rule.name.text)))
        .collect()
}

fn kind(rule: &Rule) -> &'static str {
    match rule.kind {
        RuleKind::Plain | RuleKind::Foreign(Modifier::None) => "",
        RuleKind::Tight | RuleKind::Foreign(Modifier::CompoundAtomic) => "without blanks",
        RuleKind::Token | RuleKind::Foreign(Modifier::Atomic) => "token",
        RuleKind::Word => "token, unless it is a keyword",
        RuleKind::Skip => "skipped between tokens",
        RuleKind::Foreign(Modifier::Silent) => "silent",
        RuleKind::Foreign(Modifier::NonAtomic) => "with blanks",
    }
}

/// What stands between backticks is code.
fn with_code(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    let part = |(index, part): (usize, &&str)| match (index % 2 == 1, index + 1 < parts.len()) {
        (true, true) => format!("<code>{}</code>", encode_text(part)),
        (true, false) => format!("`{}", encode_text(part)),
        (false, _) => encode_text(part).into_owned(),
    };
    parts.iter().enumerate().map(part).collect()
}
