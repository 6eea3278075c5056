//! Makes texts from a plan: the shortest, for repairs, and random ones, for samples.
//!
//! Look-aheads and the order of choices are not heeded, so a text must be tried before it is trusted.

use fastrand::Rng;
use langyard_plan::{Class, Limit, Op, OpId, Stack, TokenId, TokenRole, Wide};

use crate::careful::Remainder;
use crate::lexicon::{Lexicon, NEVER, TOKEN_COST};

/// Making a text recurses, so it stops here.
const MAX_DEPTH: u32 = 600;
/// From this depth on, only the shortest way is taken.
const FREE_DEPTH: u32 = 150;
const ATTEMPTS_PER_TOKEN: usize = 20;
const ATTEMPTS_PER_SAMPLE: usize = 300;
const MAX_TOKEN_LENGTH: usize = 10_000;

/// A token of a made text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub token: TokenId,
    pub text: String,
    /// Whether blanks may follow it.
    pub is_spaced: bool,
}

struct Generator<'a> {
    lexicon: Lexicon<'a>,
    rng: Rng,
    pieces: Vec<Piece>,
    /// The characters of the token that is being made.
    token: String,
    captures: Vec<(u16, String)>,
    stack: Vec<String>,
    /// How many bytes have been made, and the most steps that may yet be taken.
    length: usize,
    steps_left: usize,
    /// Whether tokens are random too.
    is_random: bool,
}

/// Where an operation stands.
#[derive(Clone, Copy, Default)]
struct Place {
    is_in_loop: bool,
    is_in_token: bool,
    depth: u32,
    limit: u32,
    /// Once `length` is past this, only the shortest way is taken.
    goal: usize,
}

/// A short text that `token` matches.
pub fn example(lexicon: Lexicon<'_>, token: TokenId) -> Option<String> {
    let info = lexicon.vocabulary.token(token);
    match info.role {
        _ if info.is_literal() => Some(info.text.clone()),
        TokenRole::Word | TokenRole::Pattern => {
            Generator::new(lexicon, 0, 10 * MAX_TOKEN_LENGTH).pattern(token)
        }
        _ => None,
    }
}

/// A short text for `op`, which is a part of a token.
pub fn token_text(lexicon: Lexicon<'_>, op: OpId, seed: u64) -> Option<String> {
    let mut generator = Generator::new(lexicon, seed, 10 * MAX_TOKEN_LENGTH);
    let goal = generator.rng.usize(..4);
    generator
        .op(op, Place { is_in_token: true, goal, ..Place::default() })
        .map(|()| generator.token)
}

/// The fewest tokens that match `remainders`, or the first `most` of them.
pub fn completion(
    lexicon: Lexicon<'_>,
    remainders: impl Iterator<Item = Remainder>,
    most: usize,
) -> Vec<Piece> {
    let mut generator = Generator::new(lexicon, 0, 1_000 * most);
    for op in remainders.flat_map(|Remainder { op, times }| (0..times).map(move |_| op)) {
        if generator.pieces.len() >= most || generator.op(op, Place::default()).is_none() {
            break;
        }
    }
    generator.pieces.truncate(most);
    generator.pieces
}

pub fn sample(
    lexicon: Lexicon<'_>,
    seed: u64,
    size: usize,
    accepts: impl Fn(&str) -> bool,
) -> Option<String> {
    let mut rng = Rng::with_seed(seed);
    let mut goal = rng.usize(size / 3..=size - size / 4);
    (0..ATTEMPTS_PER_SAMPLE).find_map(|attempt| {
        let mut generator =
            Generator::new(lexicon, rng.u64(..), size.saturating_mul(100).saturating_add(100_000));
        // A long text is likelier to break some rule, so each attempt aims lower.
        (generator.is_random, goal) = (
            attempt + 1 < ATTEMPTS_PER_SAMPLE,
            if attempt % 4 == 3 { goal - goal / 6 } else { goal },
        );
        let place =
            Place { goal: if generator.is_random { goal.max(1) } else { 0 }, ..Place::default() };
        generator.op(lexicon.plan.proc(lexicon.plan.entry).body, place)?;
        let text = write(lexicon, &generator.pieces, vec![String::new()], false);
        let least = if attempt < ATTEMPTS_PER_SAMPLE / 10 { goal / 3 } else { 0 };
        Some(text).filter(|text| (least..=size).contains(&text.len()) && accepts(text))
    })
}

/// Joins pieces to a text. `levels` are the open levels of indentation, the innermost last.
pub fn write(
    lexicon: Lexicon<'_>,
    pieces: &[Piece],
    mut levels: Vec<String>,
    mut is_line_due: bool,
) -> String {
    let (mut text, mut gap) = (String::new(), "");
    let new_line = |text: &mut String, levels: &[String]| {
        text.extend(["\n", levels.last().map_or("", String::as_str)])
    };
    for piece in pieces {
        match lexicon.vocabulary.token(piece.token).role {
            TokenRole::Newline => is_line_due = true,
            TokenRole::Indent => levels.push(levels.last().cloned().unwrap_or_default() + "  "),
            TokenRole::Dedent => drop(levels.pop()),
            _ if piece.text.is_empty() => {}
            _ => {
                if std::mem::take(&mut is_line_due) {
                    new_line(&mut text, &levels);
                } else if !piece.text.starts_with(['\r', '\n']) && !text.ends_with('\n') {
                    text += gap;
                }
                text += &piece.text;
                gap = if piece.is_spaced { lexicon.separator() } else { "" };
            }
        }
    }
    if is_line_due {
        new_line(&mut text, &levels);
    }
    text
}

impl<'a> Generator<'a> {
    fn new(lexicon: Lexicon<'a>, seed: u64, steps_left: usize) -> Self {
        let (pieces, token, captures, stack) = Default::default();
        Self {
            lexicon,
            rng: Rng::with_seed(seed),
            pieces,
            token,
            captures,
            stack,
            length: 0,
            steps_left,
            is_random: false,
        }
    }

    fn op(&mut self, op: OpId, place: Place) -> Option<()> {
        let plan = self.lexicon.plan;
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| place.depth < MAX_DEPTH)?;
        let inner = Place { depth: place.depth + 1, ..place };
        match plan[op] {
            Op::Fail => return None,
            // These are the line breaks at the two ends of the input.
            Op::Class(_) if !place.is_in_token => return None,
            Op::Bytes(ref bytes) => self.push(str::from_utf8(bytes).ok()?),
            Op::Class(class) => {
                let member = self.member(plan.class(class), self.is_free(place))?;
                self.push(member.encode_utf8(&mut [0; 4]));
            }
            Op::Seq(ref items) => items.iter().try_for_each(|&item| self.op(item, inner))?,
            Op::Choice(_) => {
                let mut arms = plan.alternatives(op);
                arms.retain(|&arm| self.lexicon.cost(arm) != NEVER);
                match self.is_free(place) {
                    true => self.rng.shuffle(&mut arms),
                    false => arms.sort_by_key(|&arm| self.lexicon.cost(arm)),
                }
                arms.into_iter().find_map(|arm| self.attempt(arm, inner))?;
            }
            Op::Loop(arm) => self.rounds(arm.op, u32::MAX, inner),
            Op::Count { body, min, max } => {
                (0..min).try_for_each(|_| self.op(body, inner))?;
                self.rounds(body, max - min, inner);
            }
            Op::Call(call) if Some(call.proc) == plan.skip => {}
            Op::Call(call) => {
                let ((mask, bits), captures) = (call.limit.mask_and_bits(), self.captures.len());
                self.op(
                    plan.proc(call.proc).body,
                    Place { limit: place.limit & mask | bits, ..inner },
                )?;
                self.captures.truncate(captures);
            }
            Op::Binds { level, prefix } => {
                Limit::allows(place.limit, level, prefix).then_some(())?
            }
            Op::Skip | Op::Unskip => self
                .pieces
                .last_mut()
                .into_iter()
                .for_each(|last| last.is_spaced = plan[op] == Op::Skip),
            Op::IfMoved(body, then) => {
                [body, then].into_iter().try_for_each(|op| self.op(op, inner))?
            }
            Op::Capture { body, .. } | Op::Push(body) => {
                let (pieces, characters) = (self.pieces.len(), self.token.len());
                self.op(body, inner)?;
                let text = write(self.lexicon, &self.pieces[pieces..], Vec::new(), false)
                    + &self.token[characters..];
                match plan[op] {
                    Op::Capture { slot, .. } => self.captures.push((slot, text)),
                    _ => self.stack.push(text),
                }
            }
            Op::Stack(ref step) => self.stack_step(step),
            Op::Recall(slot) => {
                let captured = self.captures.iter().rfind(|(known, _)| *known == slot);
                self.push(&captured.map(|(_, text)| text.clone()).unwrap_or_default());
            }
            Op::Token { token, body } => {
                let text = match self.lexicon.vocabulary.token(token).role {
                    TokenRole::Unchained => return Some(()),
                    TokenRole::Word | TokenRole::Pattern if self.is_random => {
                        self.pattern(token)?
                    }
                    TokenRole::Recall => {
                        self.op(body, inner).map(|()| std::mem::take(&mut self.token))?
                    }
                    _ => self.lexicon.example(token).unwrap_or_default().to_owned(),
                };
                self.length += text.len() + 1;
                self.pieces.push(Piece { token, text, is_spaced: false });
            }
            ref other => other.matched_child().map_or(Some(()), |child| self.op(child, inner))?,
        }
        Some(())
    }

    fn stack_step(&mut self, step: &Stack) {
        match step {
            Stack::PushText(text) => self.stack.push(String::from_utf8_lossy(text).into_owned()),
            Stack::Drop => drop(self.stack.pop()),
            Stack::Clear => self.stack.clear(),
            Stack::Peek => self.push(&self.stack.last().cloned().unwrap_or_default()),
            Stack::PeekAll => {
                self.push(&self.stack.iter().rev().map(String::as_str).collect::<String>())
            }
            Stack::Slice { .. } => self.push(&self.stack.concat()),
        }
    }

    /// Leaves nothing behind if `op` fails.
    fn attempt(&mut self, op: OpId, place: Place) -> Option<()> {
        let (pieces, characters, length) = (self.pieces.len(), self.token.len(), self.length);
        self.op(op, place).or_else(|| {
            self.pieces.truncate(pieces);
            self.token.truncate(characters);
            self.length = length;
            None
        })
    }

    /// Each round gets a share of what room there is. An outermost list uses most of it up.
    fn rounds(&mut self, body: OpId, most: u32, place: Place) {
        let is_list = self.lexicon.plan.facts(body).moves.len() > 2
            || self.lexicon.cost(body) > 2 * TOKEN_COST;
        let fills = is_list && !place.is_in_loop && !place.is_in_token;
        let enough =
            self.length + if fills { place.goal.saturating_sub(self.length) * 3 / 4 } else { 0 };
        for _ in 0..most {
            let room = place.goal.saturating_sub(self.length);
            let goes_on = self.is_free(place)
                && (self.length < enough || self.rng.u8(..5) < 2 + u8::from(place.is_in_token));
            let goal = self.length + self.rng.usize(room / 4..=room).min(200);
            if !goes_on || self.attempt(body, Place { goal, is_in_loop: true, ..place }).is_none() {
                break;
            }
        }
    }

    /// A text that the pattern of `token` does match.
    fn pattern(&mut self, token: TokenId) -> Option<String> {
        let (body, length) = (self.lexicon.body(token), self.length);
        let made = (0..ATTEMPTS_PER_TOKEN).find_map(|attempt| {
            let room = if self.is_random { self.rng.usize(1..12) } else { attempt };
            let made = self.op(
                body,
                Place { is_in_token: true, goal: self.length + room, ..Place::default() },
            );
            let text = std::mem::take(&mut self.token);
            made.and(Some(text))
                .filter(|text| text.len() <= MAX_TOKEN_LENGTH && self.lexicon.matches(body, text))
        });
        self.length = length;
        made
    }

    /// Printable ASCII if it can be, so that the text is easy to read.
    fn member(&mut self, class: &Class, is_free: bool) -> Option<char> {
        let mut members: Vec<u8> =
            class.ascii.bytes().filter(|byte| (b' '..=b'~').contains(byte)).collect();
        if members.iter().any(u8::is_ascii_lowercase) && (!is_free || self.rng.u8(..5) > 0) {
            members.retain(u8::is_ascii_lowercase);
        }
        let printable = if is_free { self.rng.choice(members) } else { members.first().copied() };
        match (printable.or(class.ascii.bytes().next()), &class.wide) {
            (Some(byte), _) => Some(byte.into()),
            (None, Wide::Ranges(ranges)) => {
                let &(first, last) = self.rng.choice(ranges.iter())?;
                Some(self.rng.char(first..=last))
            }
            (None, wide) => (*wide == Wide::All).then_some('é'),
        }
    }

    fn is_free(&self, place: Place) -> bool {
        self.length < place.goal && place.depth < FREE_DEPTH
    }

    fn push(&mut self, text: &str) {
        // A text that is matched again can double with each step.
        self.steps_left = self.steps_left.saturating_sub(text.len() / 4);
        self.token += text;
        self.length += text.len();
    }
}
