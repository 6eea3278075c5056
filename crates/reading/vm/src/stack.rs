//! The steps of [`Stack`], as both of this crate's machines take them.

use langyard_plan::Stack;

use crate::layout::{Indents, LayoutState};

/// A level that starts here holds the literal whose index is its end.
const LITERAL: u32 = u32::MAX;

impl Indents {
    /// Takes one step, and returns the new `pos` unless the step fails. What it does without
    /// getting on in the text is added to `work`.
    pub fn stack_step(
        &mut self,
        step: &Stack,
        text: &[u8],
        pos: usize,
        state: &mut LayoutState,
        work: &mut usize,
    ) -> Option<usize> {
        match *step {
            Stack::PushText(ref literal) => {
                let known = self.literals.iter().position(|it| it == literal);
                let index = known.unwrap_or(self.literals.len());
                self.literals.extend(known.is_none().then(|| literal.clone()));
                self.open(LITERAL, index as u32, state);
                Some(pos)
            }
            Stack::Drop => (state.level > 0)
                .then(|| state.level = self.level(state.level).parent)
                .map(|()| pos),
            Stack::Clear => {
                state.level = 0;
                Some(pos)
            }
            Stack::Peek => take([self.texts(text, state.level).next()?], text, pos, work),
            Stack::PeekAll => take(self.texts(text, state.level), text, pos, work),
            Stack::Slice { start, end } => {
                let depth = self.level(state.level).depth as usize;
                let place = |index: i32| {
                    let from = if index < 0 { depth } else { 0 };
                    from.checked_add_signed(index as isize).filter(|&it| it <= depth)
                };
                let (start, end) = (place(start)?, end.map_or(Some(depth), place)?);
                let walked = if start < end { depth - start } else { 0 };
                *work += walked;
                let texts: Vec<&[u8]> =
                    self.texts(text, state.level).take(walked).skip(depth - end).collect();
                take(texts.into_iter().rev(), text, pos, work)
            }
        }
    }

    /// From the top down.
    pub fn texts<'a>(&'a self, text: &'a [u8], mut top: u32) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || {
            let level = (top > 0).then(|| self.level(top))?;
            top = level.parent;
            Some(if level.start == LITERAL {
                &self.literals[level.end as usize]
            } else {
                level.text(text)
            })
        })
    }
}

fn take<'a>(
    wanted: impl IntoIterator<Item = &'a [u8]>,
    text: &[u8],
    start: usize,
    work: &mut usize,
) -> Option<usize> {
    wanted.into_iter().try_fold(start, |pos, wanted| {
        let same = wanted.iter().zip(&text[pos..]).take_while(|(one, other)| one == other).count();
        *work += if same < wanted.len() { pos + same - start } else { usize::from(same == 0) };
        (same == wanted.len()).then_some(pos + same)
    })
}
