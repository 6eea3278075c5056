//! The reader of bnf-parser's notation, and the trees that its versions 3.1.6 and 4 give.

use langyard_plan::Class;
use langyard_syntax::{Diagnostic, Source, Span};

use super::{Scanner, bnf_lines};
use crate::Fallible;
use crate::ir::{Expr, ExprKind, Grammar, Modifier, Shape};

/// Each change between a sequence and `|` is a level, so this is more than brackets may have.
const MAX_DEPTH: usize = 200;

struct Term {
    span: Span,
    is_omitted: bool,
    is_gathered: bool,
    form: Form,
    /// `?`, `*`, `+` or nothing.
    count: &'static str,
    depth: usize,
}

enum Form {
    /// A literal, a range or a negation, whose whole run is one node.
    Text(Expr),
    /// The same for a range, with whether it has brackets.
    Range(Expr, bool),
    Name(String),
    Sequence(Vec<Term>),
    Select(Vec<Term>),
}

pub fn read(root: &Source, grammar: &mut Grammar) -> Fallible<()> {
    let mut scanner = Scanner::new(&root.text, 0, grammar.notation);
    if bnf_lines::is_meant(scanner.fork()) {
        bnf_lines::read(&mut scanner, grammar)?;
    }
    let is_fourth = grammar.notation.notes(&root.text, "version").any(|it| it == "4");
    while !scanner.next().is_empty() {
        let name = scanner.name("the name of a rule")?;
        scanner.expect("::=")?;
        let body = expression(&mut scanner, &mut grammar.caveats)?;
        scanner.expect(";")?;
        let kind = name.text.clone();
        let body = match body.form {
            _ if is_fourth => body.inside_in_fourth().shaped(Shape::Node(kind)),
            Form::Sequence(mut items)
                if matches!(items[..], [Term { form: Form::Range(_, false), .. }]) =>
            {
                items.remove(0).bare().shaped(Shape::Leaf(kind))
            }
            _ => body.bare().shaped(Shape::Node(kind)),
        };
        grammar.rules.push(super::rule(name, Modifier::None, vec![body]));
    }
    let program =
        grammar.rules.iter().position(|rule| Some(&*rule.name.text) == grammar.notation.start_rule);
    grammar.start = program.or((!grammar.rules.is_empty()).then_some(0));
    grammar.comments = scanner.comments;
    Ok(())
}

/// A sequence and `|` bind equally, and fold from the left.
fn expression(scanner: &mut Scanner<'_>, caveats: &mut Vec<Diagnostic>) -> Fallible<Term> {
    let start = scanner.start();
    let (mut terms, mut is_select) = (vec![operand(scanner, caveats)?], false);
    let join = |terms: Vec<Term>, is_select: bool| {
        let span = Span::new(start, terms.last().map_or(start, |last| last.span.end));
        let depth = 1 + terms.iter().map(|term| term.depth).max().unwrap_or(0);
        let form = if is_select { Form::Select(terms) } else { Form::Sequence(terms) };
        let term = Term { span, is_omitted: false, is_gathered: false, form, count: "", depth };
        if depth > MAX_DEPTH { Err(Box::new(crate::yard::too_deep(span))) } else { Ok(term) }
    };
    while !scanner.next().is_empty()
        && !scanner.rest().starts_with([';', ')'])
        && !is_at_rule(scanner)
    {
        let has_bar = scanner.eat("|");
        if has_bar != is_select && terms.len() > 1 {
            terms = vec![join(terms, is_select)?];
        }
        is_select = has_bar;
        terms.push(operand(scanner, caveats)?);
    }
    join(terms, is_select)
}

pub fn is_at_rule(scanner: &Scanner<'_>) -> bool {
    let mut ahead = scanner.fork();
    ahead.name("").is_ok() && ahead.eat("::=")
}

fn operand(scanner: &mut Scanner<'_>, caveats: &mut Vec<Diagnostic>) -> Fallible<Term> {
    let start = scanner.start();
    let [is_omitted, is_gathered, is_negated] = ["%", "...", "!"].map(|prefix| scanner.eat(prefix));
    let (mut form, mut inner_count, mut depth) = if scanner.eat("(") {
        let inner = scanner.nested(|scanner| expression(scanner, caveats))?;
        scanner.expect(")")?;
        match inner.form {
            Form::Sequence(ref items)
                if let [Term { form: Form::Range(range, false), count, .. }] = &items[..] =>
            {
                (Form::Range(range.clone(), true), *count, 0)
            }
            form => (form, "", inner.depth),
        }
    } else if scanner.rest().starts_with(['"', '\'']) {
        (literal_or_range(scanner, is_omitted || is_gathered || is_negated, caveats)?, "", 0)
    } else {
        (Form::Name(scanner.name("a literal, a name or `(`")?.text), "", 0)
    };
    if is_negated {
        let span = scanner.since(start);
        let body =
            Term { span, is_omitted: false, is_gathered: false, form, count: inner_count, depth }
                .bare();
        let is_never = body == Expr::never(span);
        let items = [body.negated(), Expr::any(span)].into_iter().skip(is_never.into());
        (form, inner_count, depth) =
            (Form::Text(Expr::list(span, items.collect(), ExprKind::Seq)), "", depth + 1);
    }
    let count = match (inner_count, count(scanner)) {
        (only, "") | ("", only) => only,
        (inner, outer) => {
            if inner == outer {
                inner
            } else {
                "*"
            }
        }
    };
    Ok(Term { span: scanner.since(start), is_omitted, is_gathered, form, count, depth })
}

pub fn count(scanner: &mut Scanner<'_>) -> &'static str {
    ["?", "*", "+"].into_iter().find(|mark| scanner.touch(mark)).unwrap_or_default()
}

fn literal_or_range(
    scanner: &mut Scanner<'_>,
    has_prefix: bool,
    caveats: &mut Vec<Diagnostic>,
) -> Fallible<Form> {
    let (start, low) = (scanner.start(), literal(scanner)?);
    let (span, mut ahead) = (scanner.since(start), scanner.fork());
    count(&mut ahead);
    if !ahead.eat("->") {
        return Ok(Form::Text(if low.is_empty() {
            Expr::never(span)
        } else {
            Expr::literal(span, low)
        }));
    }
    if !count(scanner).is_empty() {
        let warning = Diagnostic::warning(
            scanner.since(start),
            "a count on the left end of a range is ignored",
        );
        caveats.push(warning.with_help("put it on the right end"));
    }
    scanner.expect("->")?;
    let (high, span) = (literal(scanner)?, scanner.since(start));
    match (low.parse::<char>(), high.parse::<char>()) {
        _ if has_prefix => Err(Diagnostic::error(span, "a range needs brackets after a prefix")
            .with_help(r#"write `!("a"->"z")`"#)
            .into()),
        (Ok(low), Ok(high)) => Ok(Form::Range(range(span, low, high), false)),
        _ => Err(Diagnostic::error(span, "each end of a range must be one character").into()),
    }
}

/// A reversed one matches nothing.
pub fn range(span: Span, low: char, high: char) -> Expr {
    let source = format!(
        "{} to {}",
        langyard_syntax::quote(&low.to_string()),
        langyard_syntax::quote(&high.to_string())
    );
    if low > high {
        Expr::never(span)
    } else {
        Expr::new(span, ExprKind::Class { class: Class::new([(low, high)]), source })
    }
}

pub fn literal(scanner: &mut Scanner<'_>) -> Fallible<String> {
    let start = scanner.start();
    let Some(quote) = ['"', '\''].into_iter().find(|quote| scanner.touch(&quote.to_string()))
    else {
        return Err(scanner.expected("a literal"));
    };
    let mut text = String::new();
    loop {
        let character = match scanner.character() {
            Some(last) if last == quote => return Ok(text),
            Some('\\') => scanner.character().map(|escaped| match escaped {
                'b' => '\u{8}',
                'f' => '\u{c}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\u{b}',
                'x' => scanner.hexadecimal(2).and_then(char::from_u32).unwrap_or('x'),
                'u' => scanner.utf16_escape().unwrap_or('u'),
                other => other,
            }),
            other => other,
        };
        let unclosed =
            || Diagnostic::error(Span::new(start, start + 1), "this literal is not closed");
        text.push(character.ok_or_else(unclosed)?);
    }
}

impl Term {
    /// The type of its node, where it has one of its own.
    fn kind(&self) -> String {
        match &self.form {
            Form::Text(_) | Form::Range(..) => "literal".to_owned(),
            Form::Name(name) => format!("{name}{}", self.count),
            Form::Sequence(_) if self.count.is_empty() => "seq[]".to_owned(),
            Form::Sequence(_) | Form::Select(_) => format!("(...){}", self.count),
        }
    }

    /// As an option of a select, or else as a part of a sequence.
    fn with_node(self, is_option: bool) -> Expr {
        let (kind, is_omitted) = (self.kind(), self.is_omitted);
        let shape = match &self.form {
            _ if is_omitted => Some(Shape::Omit),
            _ if self.is_gathered => Some(Shape::Leaf(kind)),
            Form::Text(_) | Form::Range(..) => Some(Shape::Leaf(kind)),
            _ if !self.count.is_empty() => Some(Shape::Node(kind)),
            Form::Name(_) => None,
            Form::Select(_) if !is_option => None,
            Form::Sequence(items)
                if !is_option && items.iter().filter(|it| !it.is_omitted).count() == 1 =>
            {
                None
            }
            Form::Sequence(_) | Form::Select(_) => Some(Shape::Node(kind)),
        };
        let expr = shape.into_iter().fold(self.bare(), Expr::shaped);
        if is_omitted && is_option { expr.shaped(Shape::Leaf("omit".to_owned())) } else { expr }
    }

    /// With the nodes of its parts, but none of its own.
    fn bare(self) -> Expr {
        let parts = |terms: Vec<Self>, are_options| {
            terms.into_iter().map(|it| it.with_node(are_options)).collect()
        };
        let once = match self.form {
            Form::Text(expr) | Form::Range(expr, _) => expr,
            Form::Name(name) => Expr::name(self.span, name),
            Form::Select(options) => Expr::new(self.span, ExprKind::Choice(parts(options, true))),
            Form::Sequence(items) => {
                let round = (!self.count.is_empty()).then(|| Shape::Node("seq[]".to_owned()));
                round
                    .into_iter()
                    .fold(Expr::list(self.span, parts(items, false), ExprKind::Seq), Expr::shaped)
            }
        };
        repeated(once, self.span, self.count)
    }

    /// With its node as version 4 has it.
    fn in_fourth(mut self) -> Expr {
        let (span, count, leaf) = (self.span, self.count, Shape::Leaf("literal".to_owned()));
        let is_run = matches!(&self.form, Form::Text(it) | Form::Range(it, _) if !matches!(it.kind, ExprKind::Literal(_)));
        if self.is_omitted || self.is_gathered || is_run {
            let shape = if self.is_omitted { Shape::Omit } else { leaf };
            return self.bare().shaped(shape);
        }
        self.count = "";
        let once = match self.form {
            Form::Text(_) | Form::Range(..) => self.bare().shaped(leaf),
            Form::Name(_) | Form::Select(_) => self.inside_in_fourth(),
            Form::Sequence(_) => self.inside_in_fourth().shaped(Shape::Node("(...)".to_owned())),
        };
        if count.is_empty() {
            once
        } else {
            repeated(once, span, count).shaped(Shape::Node(format!("(...){count}")))
        }
    }

    fn inside_in_fourth(self) -> Expr {
        let parts = |terms: Vec<Self>| terms.into_iter().map(Self::in_fourth).collect();
        match self.form {
            Form::Sequence(items) => Expr::list(self.span, parts(items), ExprKind::Seq),
            Form::Select(options) => Expr::new(self.span, ExprKind::Choice(parts(options))),
            _ => self.bare(),
        }
    }
}

pub fn repeated(once: Expr, span: Span, count: &str) -> Expr {
    match count {
        "" => once,
        count => once.repeated(span, (u32::from(count == "+"), (count == "?").then_some(1))),
    }
}
