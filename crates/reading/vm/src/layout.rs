//! The steps of [`Layout`], as both of this crate's machines take them.

use rustc_hash::FxHashMap;

use langyard_plan::Layout;

pub const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// The registers that backtracking restores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayoutState {
    /// The innermost open level, as an index into [`Indents`].
    pub level: u32,
    pub brackets: u32,
    /// Where the last `NEWLINE`, `INDENT` or `DEDENT` left `pos`.
    pub line: u32,
}

impl Default for LayoutState {
    fn default() -> Self {
        Self { level: 0, brackets: 0, line: u32::MAX }
    }
}

/// Every level of indentation that was ever opened. Nothing is removed, so a saved index stays
/// good after backtracking.
#[derive(Debug, Default)]
pub struct Indents {
    /// Level `n` is at `n - 1`; level 0 is the margin.
    levels: Vec<Level>,
    /// Present if equal stacks must have equal indexes, as the keys of a memo need.
    interned: Option<FxHashMap<Level, u32>>,
    measured: Level,
    /// The texts on the stack that are not in the input.
    pub(crate) literals: Vec<Box<[u8]>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Level {
    pub parent: u32,
    /// How many levels are open with it.
    pub depth: u32,
    pub start: u32,
    pub end: u32,
    /// The open brackets that it has suspended.
    pub brackets: u32,
}

impl Level {
    pub fn text(self, text: &[u8]) -> &[u8] {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

impl Indents {
    pub fn interning() -> Self {
        Self { interned: Some(FxHashMap::default()), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.levels.clear();
        self.literals.clear();
        self.measured = Level::default();
    }

    /// Takes one step, and returns the new `pos` unless the step fails.
    #[inline(always)]
    pub fn step(
        &mut self,
        step: Layout,
        text: &[u8],
        pos: usize,
        state: &mut LayoutState,
    ) -> Option<usize> {
        match step {
            Layout::MayBreak => (state.brackets == 0 && state.line != pos as u32).then_some(pos),
            Layout::Measure => Some(self.measure(text, pos)),
            Layout::Align => Some(self.align(text, pos, state)),
            Layout::Indent => self.indent(text, waiting_line(text, pos, state)?, state),
            Layout::Dedent => self.dedent(text, waiting_line(text, pos, state)?, state),
            Layout::Settled => waiting_line(text, pos, state).is_none().then_some(pos),
            Layout::Open => {
                state.brackets += 1;
                Some(pos)
            }
            Layout::Close => {
                state.brackets = state.brackets.saturating_sub(1);
                Some(pos)
            }
            Layout::Bracketed => (state.brackets > 0).then_some(pos),
            Layout::Suspend | Layout::Resume | Layout::AfterBreak => {
                self.rare_step(step, text, pos, state)
            }
        }
    }

    #[inline(never)]
    fn rare_step(
        &mut self,
        step: Layout,
        text: &[u8],
        pos: usize,
        state: &mut LayoutState,
    ) -> Option<usize> {
        let level = self.level(state.level);
        match step {
            Layout::Suspend => {
                self.push(Level { brackets: std::mem::take(&mut state.brackets), ..level }, state)
            }
            Layout::Resume => (state.level, state.brackets) = (level.parent, level.brackets),
            _ => _ = text[..pos].last().filter(|it| matches!(it, b'\n' | b'\r'))?,
        }
        Some(pos)
    }

    /// The indentation of each open level, innermost first, down to the margin.
    pub fn open_levels<'a>(&'a self, text: &'a [u8], level: u32) -> impl Iterator<Item = &'a [u8]> {
        std::iter::successors(Some(level), |&level| (level > 0).then(|| self.level(level).parent))
            .map(|level| self.level(level).text(text))
    }

    pub(crate) fn level(&self, level: u32) -> Level {
        level.checked_sub(1).map_or(Level::default(), |index| self.levels[index as usize])
    }

    fn measure(&mut self, text: &[u8], start: usize) -> usize {
        let end = start + indentation(&text[start..]).len();
        self.measured = Level { start: start as u32, end: end as u32, ..Level::default() };
        end
    }

    fn align(&self, text: &[u8], pos: usize, state: &mut LayoutState) -> usize {
        let settled =
            pos == text.len() || self.measured.text(text) == self.level(state.level).text(text);
        let line_start = self.measured.start as usize;
        let pos = match text[..line_start.min(pos)].last() {
            _ if settled => pos,
            Some(b'\n' | b'\r') => line_start - 1,
            _ => line_start,
        };
        state.line = pos as u32;
        pos
    }

    fn indent(&mut self, text: &[u8], line_start: usize, state: &mut LayoutState) -> Option<usize> {
        let pos = self.measure(text, line_start);
        let deeper = self.measured.text(text).strip_prefix(self.level(state.level).text(text))?;
        if deeper.is_empty() {
            return None;
        }
        self.open(self.measured.start, self.measured.end, state);
        Some(pos)
    }

    pub(crate) fn open(&mut self, start: u32, end: u32, state: &mut LayoutState) {
        self.push(Level { start, end, ..Level::default() }, state);
    }

    fn push(&mut self, level: Level, state: &mut LayoutState) {
        let level =
            Level { parent: state.level, depth: self.level(state.level).depth + 1, ..level };
        let fresh = self.levels.len() as u32 + 1;
        state.level =
            self.interned.as_mut().map_or(fresh, |ids| *ids.entry(level).or_insert(fresh));
        if state.level == fresh {
            self.levels.push(level);
        }
    }

    fn dedent(&mut self, text: &[u8], line_start: usize, state: &mut LayoutState) -> Option<usize> {
        let pos = self.measure(text, line_start);
        let (Level { parent, start, end, .. }, line) =
            (self.level(state.level), self.measured.text(text));
        // Inside brackets, the line after a block need not be at any level.
        let closes = match self.level(parent) {
            outer if outer.brackets == 0 => start < end && outer.text(text).starts_with(line),
            _ => line.len() < (end - start) as usize,
        };
        closes.then(|| {
            state.level = parent;
            pos
        })
    }
}

/// The blanks and tabs with which `line` begins.
pub fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

/// Where the line starts whose `INDENT` or `DEDENT` is due, if `pos` waits before one.
#[inline]
pub fn waiting_line(text: &[u8], pos: usize, state: &LayoutState) -> Option<usize> {
    match text.get(pos) {
        _ if state.line != pos as u32 => None,
        Some(b'\n' | b'\r') => Some(pos + 1),
        Some(b' ' | b'\t') => Some(pos),
        Some(_) => None,
        None => (state.level > 0).then_some(pos),
    }
}
