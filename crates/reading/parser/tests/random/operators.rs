//! Random tables of operators, held to precedence climbing.

use fastrand::Rng;

const SPELLINGS: [&str; 7] = ["+", "-", "*", "/", "%", "!", "?"];

#[derive(Clone, Copy, PartialEq)]
enum Fixity {
    Prefix,
    Postfix,
    Left,
    Right,
    None,
}

/// Each operator has a level of its own, and the first binds tightest.
pub struct Table(Vec<(&'static str, Fixity)>);

impl Table {
    pub fn new(rng: &mut Rng) -> Self {
        let fixities = [Fixity::Prefix, Fixity::Postfix, Fixity::Left, Fixity::Right, Fixity::None];
        Self(
            SPELLINGS
                .iter()
                .map(|&spelling| (spelling, fixities[rng.usize(..fixities.len())]))
                .collect(),
        )
    }

    pub fn grammar(&self, rng: &mut Rng) -> String {
        let mut listed = vec!["x".to_owned()];
        let (mut rules, mut levels) = (String::new(), Vec::new());
        for (level, (spelling, fixity)) in self.0.iter().enumerate() {
            let [left, right] = [Fixity::Prefix, Fixity::Postfix]
                .map(|lacking| if *fixity == lacking { "" } else { "e" });
            rules += &format!("o{level} = {left} {spelling:?} {right};\n");
            levels
                .push(format!("{} o{level}", ["", "", "left", "right", "none"][*fixity as usize]));
            listed.push(format!("o{level}"));
        }
        rng.shuffle(&mut listed);
        format!(
            "e = {};\nx = \"x\";\n{rules}precedence {};",
            listed.join(" | "),
            levels.join(" > ")
        )
    }

    pub fn text(&self, rng: &mut Rng) -> String {
        let (mut text, mut wants_operand) = (String::new(), true);
        for &(spelling, fixity) in (0..rng.usize(..10)).map(|_| &self.0[rng.usize(..self.0.len())])
        {
            if wants_operand || fixity != Fixity::Prefix {
                text += if wants_operand && fixity != Fixity::Prefix { "x" } else { "" };
                text += spelling;
                wants_operand = fixity != Fixity::Postfix;
            }
        }
        text + if wants_operand { "x" } else { "" }
    }

    /// The tree, unless two operators of a `none` level meet.
    pub fn parse(&self, mut text: &str) -> Option<String> {
        self.operand(&mut text, self.0.len())
    }

    /// Takes the operators of the levels below `bound`.
    fn operand(&self, text: &mut &str, bound: usize) -> Option<String> {
        let next = |text: &str| self.0.iter().position(|(spelling, _)| text.starts_with(spelling));
        let prefix = next(text);
        *text = &text[1..];
        let mut tree = match prefix {
            Some(level) => format!("(o{level} {})", self.operand(text, level)?),
            None => "(x)".to_owned(),
        };
        while let Some(level) = next(text).filter(|&level| level < bound) {
            *text = &text[1..];
            tree = match self.0[level].1 {
                Fixity::Postfix => format!("(o{level} {tree})"),
                fixity => format!(
                    "(o{level} {tree} {})",
                    self.operand(text, level + usize::from(fixity == Fixity::Right))?
                ),
            };
            if self.0[level].1 == Fixity::None && next(text) == Some(level) {
                return None;
            }
        }
        Some(tree)
    }
}
