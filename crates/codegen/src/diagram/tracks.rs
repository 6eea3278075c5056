//! One rule as a railroad diagram.

use langyard_grammar::Checked;
use langyard_grammar::ir::{Expr, ExprKind, Rule};
use railroad::{
    Choice, Comment, Diagram, Empty, LabeledBox, Link, Node, NonTerminal, Optional, Repeat,
    Sequence, SimpleEnd, SimpleStart, Stack, Terminal,
};

/// A longer alternative goes on in another row.
const ROW_PIXELS: i64 = 720;

type Track = Box<dyn Node>;

struct Drawer<'a> {
    checked: &'a Checked,
    rule: &'a Rule,
    address: &'a dyn Fn(&str) -> Option<String>,
}

/// `address` says where the name of a rule is to lead.
pub fn draw(
    checked: &Checked,
    rule: &Rule,
    address: &dyn Fn(&str) -> Option<String>,
    style: &str,
) -> String {
    let drawer = Drawer { checked, rule, address };
    let alternatives = rule.alternatives.iter().map(|it| drawer.rows(it)).collect();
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

pub fn is_parameter(rule: &Rule, name: &str) -> bool {
    rule.parameters.iter().any(|parameter| parameter.text == name)
}

impl Drawer<'_> {
    fn rows(&self, alternative: &Expr) -> Track {
        let (mut rows, mut row, mut width) = (Vec::new(), Vec::new(), 0);
        for track in alternative.items().iter().map(|item| self.track(item)) {
            let own = track.compute_geometry().width;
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
                    track
                } else {
                    Box::new(LabeledBox::new(railroad::VerticalGrid::new(all(arguments)), track))
                }
            }
            ExprKind::Seq(items) => Box::new(Sequence::new(all(items))),
            ExprKind::Choice(branches) => choice(all(branches)),
            ExprKind::Repeat { body, min, max, separator } => {
                let back: Track = match (separator, min, max) {
                    (Some(separator), ..) => self.track(separator),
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
            ExprKind::Commit(body) => self.track(body),
            // pest's `POP` is two steps with one place.
            ExprKind::Shaped { body, .. }
                if !matches!(body.items(), [Expr { kind: ExprKind::Stack(_), .. }, ..]) =>
            {
                self.track(body)
            }
            ExprKind::Skip => Box::new(Empty),
            _ => special(self.checked.grammar.modules.text(expr.span)),
        }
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
    Box::new(Terminal::new(visible(text).replace(' ', "␣")))
}

/// What is neither a text nor a rule.
fn special(text: &str) -> Track {
    let mut track = Terminal::new(visible(text));
    track.attr("class".to_owned()).insert_entry("special".to_owned());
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
