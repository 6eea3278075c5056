//! The text of one entry, with its holes.

/// These hold users' own text, as does a hole between backticks.
const VERBATIM: [&str; 4] = ["name", "path", "text", "value"];

#[derive(Clone, Debug)]
pub struct Template {
    /// What comes before the first hole.
    head: String,
    holes: Vec<Hole>,
}

#[derive(Clone, Debug)]
pub struct Hole {
    pub name: String,
    /// Whether its value is never reworded.
    pub is_verbatim: bool,
    /// The text up to the next hole.
    after: String,
}

impl Template {
    pub fn new(mut text: &str) -> Self {
        let (mut it, mut is_quoted) = (Self { head: String::new(), holes: Vec::new() }, false);
        while let Some(first) = text.chars().next() {
            let is_name = |name: &str| {
                !name.is_empty() && name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_')
            };
            let hole = |text: &str| {
                text.strip_prefix('{')?
                    .split_once('}')
                    .map(|it| it.0.len())
                    .filter(|&length| is_name(&text[1..=length]))
            };
            let literal = match (hole(text), text.strip_prefix('{').and_then(hole)) {
                (Some(length), _) => {
                    let name = text[1..=length].to_owned();
                    let is_verbatim = is_quoted || VERBATIM.contains(&&*name);
                    it.holes.push(Hole { name, is_verbatim, after: String::new() });
                    text = &text[length + 2..];
                    continue;
                }
                (None, Some(length)) => 1..length + 3,
                (None, None) => 0..first.len_utf8(),
            };
            is_quoted ^= first == '`';
            *it.holes.last_mut().map_or(&mut it.head, |hole| &mut hole.after) +=
                &text[literal.clone()];
            text = &text[literal.end..];
        }
        it
    }

    pub fn holes(&self) -> &[Hole] {
        &self.holes
    }

    /// The text around its holes.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        [&*self.head].into_iter().chain(self.holes.iter().map(|it| &*it.after))
    }

    /// The value of each hole, if the text fits.
    pub fn values<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let rest = text.strip_prefix(&self.head)?;
        let Some((last, earlier)) = self.holes.split_last() else {
            return rest.is_empty().then(Vec::new);
        };
        let (mut rest, mut values) = (rest.strip_suffix(&last.after)?, Vec::new());
        for hole in earlier {
            // What stands between backticks is users' text, and may look like anything.
            let (mut ticks, mut counted) = (0, 0);
            let is_outside = |&at: &usize| {
                ticks += rest[std::mem::replace(&mut counted, at)..at].matches('`').count();
                ticks % 2 == 0
            };
            let mut places = rest.match_indices(&hole.after).map(|it| it.0);
            let at = places
                .find(is_outside)
                .or_else(|| rest.find(&hole.after).filter(|_| self.is_specific()))?;
            values.push(&rest[..at]);
            rest = &rest[at + hole.after.len()..];
        }
        values.push(rest);
        Some(values)
    }

    /// Whether it has words of its own, and does not just join a list.
    fn is_specific(&self) -> bool {
        self.literals().map(str::len).sum::<usize>() > " and ".len()
    }

    pub fn fill(&self, mut value: impl FnMut(&str) -> String) -> String {
        self.holes
            .iter()
            .fold(self.head.clone(), |text, hole| text + &value(&hole.name) + &hole.after)
    }
}
