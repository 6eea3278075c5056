//! One rule as a railroad diagram.

use langyard_grammar::Checked;
use langyard_grammar::ir::{Expr, ExprKind, Rule};
use railroad::{
    Choice, Comment, Diagram, Empty, LabeledBox, Link, Node, NonTerminal, Optional, Repeat,
    Sequence, SimpleEnd, SimpleStart, Stack, Terminal,
};

/// A longer alternative goes on in another row.
const ROW_PIXELS: i64 = 740;
/// What a sequence puts between its tracks.
const GAP_PIXELS: i64 = 10;

type Track = Box<dyn Node>;

#[derive(Clone, Copy)]
struct Drawer<'a> {
    checked: &'a Checked,
    rule: &'a Rule,
    address: &'a dyn Fn(&str) -> Option<String>,
    /// The way back of a loop is read from right to left.
    is_backward: bool,
}

/// `address` says where the name of a rule is to lead.
pub fn draw(
    checked: &Checked,
    rule: &Rule,
    address: &dyn Fn(&str) -> Option<String>,
    style: &str,
) -> String {
    let drawer = Drawer { checked, rule, address, is_backward: false };
    let alternatives = alternatives(checked, rule).map(|it| drawer.rows(it)).collect();
    let whole: [Track; 3] = [Box::new(SimpleStart), choice(alternatives), Box::new(SimpleEnd)];
    let mut diagram = Diagram::new(Sequence::new(whole.into()));
    let geometry = diagram.compute_geometry();
    let size = [("width", geometry.width), ("height", geometry.height)];
    size.into_iter()
        .for_each(|(name, pixels)| _ = diagram.attr(name.to_owned()).or_insert(pixels.to_string()));
    if !style.is_empty() {
        diagram.add_css(style);
    }
    diagram.to_string()
}

/// Those that a dialect leaves out are not among them.
pub fn alternatives<'a>(checked: &'a Checked, rule: &'a Rule) -> impl Iterator<Item = &'a Expr> {
    rule.alternatives.iter().filter(|it| !checked.grammar.modules.is_outside_dialect(it.span))
}

pub fn is_parameter(rule: &Rule, name: &str) -> bool {
    rule.parameters.iter().any(|parameter| parameter.text == name)
}

impl Drawer<'_> {
    fn rows(&self, alternative: &Expr) -> Track {
        let (mut rows, mut row, mut width) = (Vec::new(), Vec::new(), 0);
        for track in steps(alternative).into_iter().map(|step| self.track(step)) {
            let own = track.compute_geometry().width + GAP_PIXELS;
            if width > 0 && width + own > ROW_PIXELS {
                rows.push(Sequence::new(std::mem::take(&mut row)));
                width = 0;
            }
            width += own;
            row.push(track);
        }
        if rows.is_empty() {
            return Box::new(Sequence::new(row));
        }
        rows.push(Sequence::new(row));
        Box::new(Stack::new(rows))
    }

    fn track(&self, expr: &Expr) -> Track {
        let all = |parts: &[Expr]| parts.iter().map(|it| self.track(it)).collect::<Vec<_>>();
        match &expr.kind {
            ExprKind::Literal(literal) if literal.text.is_empty() => Box::new(Empty),
            ExprKind::Literal(literal) if literal.caseless => {
                framed(terminal(&literal.text), "any case")
            }
            ExprKind::Literal(literal) => terminal(&literal.text),
            ExprKind::Class { source, .. } => {
                special(if source == "." { "any character" } else { source })
            }
            ExprKind::Name { name, arguments } => {
                let named = NonTerminal::new(name.clone());
                let track: Track =
                    match (self.address)(name).filter(|_| !is_parameter(self.rule, name)) {
                        Some(address) => Box::new(Link::new(named, address)),
                        None => special(name),
                    };
                if arguments.is_empty() {
                    return track;
                }
                let after_comma = |it| [Box::new(Comment::new(",".to_owned())), self.track(it)];
                let listed = arguments.iter().flat_map(after_comma).skip(1).collect();
                Box::new(LabeledBox::new(Sequence::<Track>::new(listed), track))
            }
            ExprKind::Seq(items) if self.is_backward => {
                Box::new(Sequence::new(all(items).into_iter().rev().collect()))
            }
            ExprKind::Seq(items) => Box::new(Sequence::new(all(items))),
            ExprKind::Choice(branches) => choice(all(branches)),
            ExprKind::Repeat { body, min, max, separator } => {
                let back: Track = match (separator, min, max) {
                    (Some(separator), ..) => {
                        Self { is_backward: !self.is_backward, ..*self }.track(separator)
                    }
                    (None, 0 | 1, None) => Box::new(Empty),
                    (None, _, None) => Box::new(Comment::new(format!("{min} times or more"))),
                    (None, _, Some(max)) if min == max => {
                        Box::new(Comment::new(format!("{max} times")))
                    }
                    (None, _, Some(max)) => {
                        Box::new(Comment::new(format!("{} to {max} times", min.max(&1))))
                    }
                };
                let rounds: Track = match max {
                    Some(0) => return Box::new(Empty),
                    Some(1) => self.track(body),
                    _ => Box::new(Repeat::new(self.track(body), back)),
                };
                if *min == 0 { Box::new(Optional::new(rounds)) } else { rounds }
            }
            ExprKind::Look { body, negated: true } if **body == Expr::any(expr.span) => {
                special("end of input")
            }
            ExprKind::Look { body, negated } => {
                framed(self.track(body), if *negated { "not before" } else { "before" })
            }
            ExprKind::Label { label, body } => framed(self.track(body), &format!("{label}:")),
            ExprKind::Push(body) => framed(self.track(body), "PUSH"),
            ExprKind::Start => special("start of input"),
            ExprKind::Skip => Box::new(Empty),
            _ => match unwrapped(expr) {
                Some(body) => self.track(body),
                None => special(self.checked.grammar.modules.text(expr.span)),
            },
        }
    }
}

/// What is inside an expression that is not drawn itself.
fn unwrapped(expr: &Expr) -> Option<&Expr> {
    let (ExprKind::Commit(body) | ExprKind::Shaped { body, .. }) = &expr.kind else { return None };
    // pest's `POP` is two steps with one place.
    let is_pop = matches!(body.items(), [Expr { kind: ExprKind::Stack(_), .. }, ..]);
    (!is_pop).then_some(body)
}

/// The parts between which a row may end.
fn steps(expr: &Expr) -> Vec<&Expr> {
    match (&expr.kind, unwrapped(expr)) {
        (ExprKind::Seq(items), _) => items.iter().flat_map(steps).collect(),
        (_, Some(body)) => steps(body),
        (_, None) => vec![expr],
    }
}

fn choice(mut tracks: Vec<Track>) -> Track {
    match tracks.len() {
        0 => special("nothing matches"),
        1 => tracks.remove(0),
        _ => Box::new(Choice::new(tracks)),
    }
}

fn terminal(text: &str) -> Track {
    // A line break must not look like a backslash and an `n`.
    if visible(text) != text {
        return special(&text.replace('\\', "\\\\").replace(' ', "␣"));
    }
    Box::new(Terminal::new(text.replace(' ', "␣")))
}

/// What is neither a text nor a rule.
fn special(text: &str) -> Track {
    let mut track = Terminal::new(visible(text));
    track.attr("data-kind".to_owned()).insert_entry("special".to_owned());
    Box::new(track)
}

fn framed(track: Track, label: &str) -> Track {
    Box::new(LabeledBox::new(track, Comment::new(label.to_owned())))
}

/// XML has no way to hold most control characters.
fn visible(text: &str) -> String {
    text.chars()
        .map(|it| if "\"'\\".contains(it) { it.into() } else { it.escape_debug().to_string() })
        .collect()
}
