//! Random grammars, and texts for them.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

pub const LITERALS: [&str; 8] = ["a", "ab", "b", "+", "+=", "é", ",", "x"];
/// Each class, and its members among the characters that texts are made of.
pub const CLASSES: [(&str, &str); 5] = [
    ("[ab]", "ab"),
    ("[^a ]", "bx+=é世,()#;*/\n"),
    ("[bé]", "bé"),
    (".", "abx+=é世,()#;*/ \n"),
    ("[+=,]", "+=,"),
];
const OPERATORS: [&str; 2] = ["*", "/"];

pub struct Grammar {
    pub rules: Vec<Rule>,
    pub skips: bool,
    /// Declarations that only wild grammars have.
    pub extra: String,
}

pub struct Rule {
    pub name: String,
    pub kind: Kind,
    pub alternatives: Vec<Vec<Expr>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Tight,
    Token,
    Word,
}

#[derive(Clone, PartialEq)]
pub enum Expr {
    Literal(&'static str),
    Class(usize),
    Call(usize),
    Choice(Vec<Vec<Expr>>),
    Repeat(Box<Expr>, usize, usize),
    Separated(Box<Expr>, &'static str),
    Look(Box<Expr>, bool),
    Commit,
    Label(&'static str, Box<Expr>),
    Recall(&'static str),
    /// Notation that the reference matcher does not know, and a text for it.
    Other(String, &'static str),
}

pub const MANY: usize = usize::MAX;

struct Generator<'a> {
    rng: &'a mut Rng,
    kinds: Vec<Kind>,
    rule: usize,
    /// Whether to use layout, operators and any recursion, which the reference matcher does not know.
    is_wild: bool,
    has_layout: bool,
}

pub fn generate(rng: &mut Rng, is_wild: bool) -> Grammar {
    let mut kinds = vec![Kind::Plain];
    kinds.extend(
        (0..rng.usize(1..5)).map(|_| if rng.u8(..5) == 0 { Kind::Tight } else { Kind::Plain }),
    );
    kinds.extend(vec![Kind::Token; rng.usize(1..3)]);
    kinds.extend(rng.bool().then_some(Kind::Word));
    let has_layout = is_wild && rng.u8(..3) == 0;
    let mut generator = Generator { rng, kinds: kinds.clone(), rule: 0, is_wild, has_layout };
    let rules: Vec<Rule> = (0..kinds.len()).map(|rule| generator.rule(rule)).collect();
    let mut extra = String::from(if has_layout { "layout \"(\" \")\";\n" } else { "" });
    if is_wild {
        let mut levels: Vec<_> = rules
            .iter()
            .map(|rule| format!("{} {}", ["left", "right", "none"][rng.usize(..3)], rule.name))
            .collect();
        rng.shuffle(&mut levels);
        extra += &format!("precedence {};\n", levels.join(" > "));
    }
    Grammar { rules, skips: rng.u8(..4) > 0, extra }
}

impl Generator<'_> {
    fn rule(&mut self, rule: usize) -> Rule {
        self.rule = rule;
        let kind = self.kinds[rule];
        let name = format!("{}r{rule}", if self.rng.u8(..4) == 0 { "_" } else { "" });
        if kind == Kind::Word {
            let letters = Expr::Repeat(Box::new(Expr::Class(0)), 1, MANY);
            let ending = self.rng.bool().then(|| Expr::Repeat(Box::new(Expr::Literal("x")), 0, 1));
            return Rule {
                name,
                kind,
                alternatives: vec![[letters].into_iter().chain(ending).collect()],
            };
        }
        let mut alternatives = self.alternatives(2);
        for operator in OPERATORS {
            if self.rng.u8(..6) == 0 {
                let left = self.maybe_labelled(Expr::Call(rule));
                let mut extension = vec![left, Expr::Literal(operator)];
                // A class ends the operator's spelling, whose choices the reference would not sort.
                extension.extend((!self.is_wild).then_some(Expr::Class(0)));
                extension.extend(self.sequence(1));
                alternatives.insert(self.rng.usize(..=alternatives.len()), extension);
            }
        }
        Rule { name, kind, alternatives }
    }

    fn alternatives(&mut self, depth: usize) -> Vec<Vec<Expr>> {
        let mut alternatives: Vec<Vec<Expr>> = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            // Shared prefixes are what the optimizer works hardest on.
            let shared =
                alternatives.last().filter(|_| self.rng.u8(..3) == 0).map(|last| match &last[0] {
                    Expr::Label(_, first) => (**first).clone(),
                    first => first.clone(),
                });
            let shared = shared.map(|first| self.maybe_labelled(first));
            alternatives.push(shared.into_iter().chain(self.sequence(depth)).collect());
        }
        alternatives
    }

    fn sequence(&mut self, depth: usize) -> Vec<Expr> {
        let mut items: Vec<Expr> = (0..self.rng.usize(1..4)).map(|_| self.item(depth)).collect();
        match self.rng.u8(..24) {
            0 if items.len() > 1 => items.insert(1, Expr::Commit),
            1 => {
                let captured = Expr::Label("c", Box::new(self.atom()));
                items = [vec![captured], items, vec![Expr::Recall("c")]].concat();
            }
            _ => {}
        }
        items
    }

    fn item(&mut self, depth: usize) -> Expr {
        let inner = if depth > 0 && self.rng.u8(..5) == 0 {
            Expr::Choice(self.alternatives(depth - 1))
        } else {
            self.atom()
        };
        let item = match self.rng.u8(..20) {
            0 | 1 => Expr::Repeat(Box::new(inner), 0, 1),
            2 | 3 => Expr::Repeat(Box::new(inner), self.rng.usize(..2), MANY),
            4 => Expr::Repeat(
                Box::new(inner),
                self.rng.usize(..3),
                [2, 3, MANY][self.rng.usize(..3)],
            ),
            5 => Expr::Separated(Box::new(inner), ","),
            6 => Expr::Look(Box::new(inner), self.rng.u8(..3) > 0),
            _ => inner,
        };
        self.maybe_labelled(item)
    }

    fn maybe_labelled(&mut self, expr: Expr) -> Expr {
        match self.rng.usize(..8) {
            label @ ..2 => Expr::Label(["f", "g"][label], Box::new(expr)),
            _ => expr,
        }
    }

    fn atom(&mut self) -> Expr {
        let (rule, count) = (self.rule, self.kinds.len());
        let in_token = self.kinds[rule] == Kind::Token;
        let any = if in_token { self.rng.usize(rule..count) } else { self.rng.usize(..count) };
        match self.rng.u8(..12) {
            0..=3 if rule + 1 < count => Expr::Call(self.rng.usize(rule + 1..count)),
            4 | 5 if self.is_wild => Expr::Call(any),
            4 => Expr::Choice(vec![vec![Expr::Literal("("), Expr::Call(any), Expr::Literal(")")]]),
            6 | 7 if self.has_layout && !in_token => {
                let [newline, indent, dedent] =
                    [("NEWLINE", "\n"), ("INDENT", "  "), ("DEDENT", "")]
                        .map(|(name, text)| Expr::Other(name.to_owned(), text));
                match self.rng.u8(..4) {
                    0 => Expr::Choice(vec![vec![
                        newline.clone(),
                        indent,
                        self.atom(),
                        newline,
                        dedent,
                    ]]),
                    1 => Expr::Choice(vec![vec![
                        Expr::Literal("("),
                        self.atom(),
                        Expr::Literal(")"),
                    ]]),
                    _ => newline,
                }
            }
            6 | 8 => Expr::Class(self.rng.usize(..CLASSES.len())),
            _ => Expr::Literal(LITERALS[self.rng.usize(..LITERALS.len())]),
        }
    }
}

impl Grammar {
    /// A text that the grammar is likely to accept, or one that is a small change away from that.
    pub fn text(&self, rng: &mut Rng) -> String {
        let mut parts = Vec::new();
        self.write(&Expr::Call(0), rng, &mut parts, Kind::Plain, 0);
        if rng.u8(..3) == 0 && !parts.is_empty() {
            let place = rng.usize(..parts.len());
            parts[place] = ["", " ", "a", "世", "+", "(", "#b;"][rng.usize(..7)].to_owned();
        }
        parts.concat()
    }

    fn write(&self, expr: &Expr, rng: &mut Rng, parts: &mut Vec<String>, kind: Kind, depth: usize) {
        let mut write_any = |alternatives: &[Vec<Expr>], rng: &mut Rng, kind| {
            for item in &alternatives[rng.usize(..alternatives.len())] {
                self.write(item, rng, parts, kind, depth + 1);
            }
        };
        match expr {
            _ if depth > 9 => {}
            Expr::Call(rule) => {
                write_any(&self.rules[*rule].alternatives, rng, self.rules[*rule].kind)
            }
            Expr::Choice(alternatives) => return write_any(alternatives, rng, kind),
            Expr::Repeat(body, min, max) => {
                return (0..rng.usize(*min..=(*max).min(min + 2)))
                    .for_each(|_| self.write(body, rng, parts, kind, depth + 1));
            }
            Expr::Separated(body, separator) => {
                let two = vec![(**body).clone(), Expr::Literal(separator), (**body).clone()];
                return write_any(&[two[..1].to_vec(), two], rng, kind);
            }
            Expr::Label(_, body) => return self.write(body, rng, parts, kind, depth),
            Expr::Look(..) | Expr::Commit => return,
            Expr::Literal(text) => parts.push((*text).to_owned()),
            Expr::Other(_, text) => return parts.push((*text).to_owned()),
            Expr::Class(class) => {
                let members: Vec<char> = CLASSES[*class].1.chars().collect();
                parts.extend(rng.choice(members).map(String::from));
            }
            Expr::Recall(_) => parts.push(
                parts[parts.len().saturating_sub(4)..]
                    .iter()
                    .find(|_| rng.bool())
                    .cloned()
                    .unwrap_or_default(),
            ),
        }
        if self.skips && kind == Kind::Plain {
            parts.push(["", "", " ", "                  ", " #a; "][rng.usize(..5)].to_owned());
        }
    }

    fn write_expr(&self, formatter: &mut Formatter<'_>, expr: &Expr) -> fmt::Result {
        let mut around = |before: &str, body, after: &str| {
            write!(formatter, "({before}")?;
            self.write_expr(formatter, body)?;
            write!(formatter, "{after})")
        };
        match expr {
            Expr::Repeat(body, min, MANY) => around("", body, &format!("{{{min},}}")),
            Expr::Repeat(body, min, max) => around("", body, &format!("{{{min},{max}}}")),
            Expr::Separated(body, separator) => around("", body, &format!(" ++ {separator:?}")),
            Expr::Look(body, negated) => around(if *negated { "!" } else { "&" }, body, ""),
            Expr::Label(label, body) => around(&format!("{label}:"), body, ""),
            Expr::Literal(text) => write!(formatter, "{text:?}"),
            Expr::Class(class) => formatter.write_str(CLASSES[*class].0),
            Expr::Call(rule) => formatter.write_str(&self.rules[*rule].name),
            Expr::Commit => formatter.write_str("^"),
            Expr::Recall(label) => write!(formatter, "${label}"),
            Expr::Other(notation, _) => formatter.write_str(notation),
            Expr::Choice(alternatives) => {
                formatter.write_str("(")?;
                self.write_alternatives(formatter, alternatives)?;
                formatter.write_str(")")
            }
        }
    }

    fn write_alternatives(
        &self,
        formatter: &mut Formatter<'_>,
        alternatives: &[Vec<Expr>],
    ) -> fmt::Result {
        for (index, items) in alternatives.iter().enumerate() {
            formatter.write_str(if index > 0 { " |" } else { "" })?;
            for item in items {
                formatter.write_str(" ")?;
                self.write_expr(formatter, item)?;
            }
        }
        Ok(())
    }
}

impl Display for Grammar {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if self.skips {
            writeln!(formatter, "skip space = \" \"+;\nskip comment = \"#\" [^;]* \";\";")?;
        }
        for rule in &self.rules {
            let kind = ["", "tight ", "token ", "word "][rule.kind as usize];
            write!(formatter, "{kind}{} =", rule.name)?;
            self.write_alternatives(formatter, &rule.alternatives)?;
            writeln!(formatter, ";")?;
        }
        formatter.write_str(&self.extra)
    }
}
