//! Random grammars in pest's notation. No loop of theirs can stand still, which would hang pest.

use fastrand::Rng;

pub const ALPHABET: &str = "aaabbcA  #é";
const RULES: usize = 4;
const MODIFIERS: [&str; 7] = ["", "", "", "_", "@", "$", "!"];

struct Writer {
    rng: Rng,
    has_stack: bool,
    rule: usize,
}

/// Its rules are `r0` and on.
pub fn grammar(seed: u64, has_stack: bool) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), has_stack, rule: 0 };
    let mut text = String::new();
    for rule in 0..RULES {
        writer.rule = rule;
        let (modifier, mut body) = (writer.pick(&MODIFIERS), writer.expr(3, rule > 0));
        if rule == 0 && writer.rng.bool() {
            body = format!("SOI ~ {body} ~ EOI");
        }
        text += &format!("r{rule} = {modifier}{{ {body} }}\n");
    }
    for (name, body) in [("WHITESPACE", r#"" ""#), ("COMMENT", r##""#" ~ r3?"##)] {
        if writer.rng.u8(..3) < if name == "COMMENT" { 1 } else { 2 } {
            text +=
                &format!("{name} = {}{{ {body} }}\n", writer.pick(&["_", "_", "_", "", "@", "$"]));
        }
    }
    text
}

impl Writer {
    fn pick(&mut self, all: &[&'static str]) -> &'static str {
        all[self.rng.usize(..all.len())]
    }

    fn expr(&mut self, depth: u32, must_move: bool) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.atom() };
        match self.rng.u8(..if must_move { 8 } else { 13 }) {
            0 => self.atom(),
            1 | 2 => format!("({} ~ {})", self.expr(depth, must_move), self.expr(depth, false)),
            3 => format!("({} ~ {})", self.expr(depth, false), self.expr(depth, true)),
            4 => format!("({} | {})", self.expr(depth, true), self.expr(depth, must_move)),
            5 => format!(
                "{}{}",
                self.expr(depth, true),
                self.pick(&["+", "+", "{2}", "{1,}", "{2,}", "{1,3}"])
            ),
            6 if self.has_stack => {
                format!("(PUSH({}) ~ {})", self.expr(depth, true), self.expr(depth + 1, false))
            }
            6 | 7 if self.rule + 1 < RULES => {
                format!("({} ~ r{}?)", self.terminal(), self.rng.usize(..RULES))
            }
            6 | 7 => self.atom(),
            8 | 9 => format!("{}{}", self.expr(depth, true), self.pick(&["?", "*", "*", "{,2}"])),
            10 => format!("({}{})", self.pick(&["&", "!"]), self.expr(depth, true)),
            _ if self.has_stack => self
                .pick(&[
                    "POP",
                    "PEEK",
                    "DROP",
                    "POP_ALL",
                    "PEEK_ALL",
                    "PEEK[..]",
                    "PEEK[1..]",
                    "PEEK[-1..]",
                    "PEEK[..-1]",
                    "PEEK[0..1]",
                ])
                .to_owned(),
            _ => format!("(!{} ~ ANY)*", self.terminal()),
        }
    }

    fn atom(&mut self) -> String {
        match self.rule + 1 < RULES && self.rng.bool() {
            true => format!("r{}", self.rng.usize(self.rule + 1..RULES)),
            false => self.terminal().to_owned(),
        }
    }

    fn terminal(&mut self) -> &'static str {
        self.pick(&[
            r#""a""#,
            r#""a""#,
            r#""b""#,
            r#""c""#,
            r#""ab""#,
            r#"^"a""#,
            r#"" ""#,
            "'a'..'b'",
            "ANY",
            "ASCII_ALPHA",
            r#""\u{e9}""#,
        ])
    }
}
