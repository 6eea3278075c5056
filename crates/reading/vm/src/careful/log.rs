//! The careful run's tree, while it is being built: events, each linked to the one before.
//!
//! Nothing is changed or removed on backtracking, so a remembered result can be used again by
//! pointing at it. The events on the winning path are turned into flat nodes once.

use langyard_syntax::flat::{FieldId, RawNode};

use langyard_plan::{Tag, TokenId};

/// An event, and through it all those before it. The default is no event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tail(u32);

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Mark {
        start: u32,
    },
    Unmark,
    Wrap {
        tag: Tag,
        end: u32,
    },
    WrapBare {
        tag: Tag,
        end: u32,
    },
    Leaf {
        tag: Tag,
        start: u32,
        end: u32,
    },
    Field(FieldId),
    /// Kept to find the tokens before an error, and the bracket that it leaves open.
    Token {
        token: TokenId,
        start: u32,
        end: u32,
    },
    /// The events after `from`, up to and with `to`.
    Replay {
        from: Tail,
        to: Tail,
    },
    /// A range of the nodes that fast runs wrote.
    Nodes {
        from: u32,
        to: u32,
    },
}

#[derive(Debug, Default)]
pub struct Log {
    entries: Vec<(Tail, Event)>,
}

impl Log {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
    }

    pub fn push(&mut self, tail: &mut Tail, event: Event) {
        self.entries.push((*tail, event));
        *tail = Tail(self.entries.len() as u32);
    }

    /// The events that lead to `to`, last first.
    pub fn backward(&self, mut to: Tail) -> impl Iterator<Item = Event> {
        let mut from = Tail::default();
        let mut outer = Vec::new();
        std::iter::from_fn(move || {
            loop {
                while to == from {
                    (from, to) = outer.pop()?;
                }
                let event;
                (to, event) = self.entries[to.0 as usize - 1];
                let Event::Replay { from: first, to: last } = event else { return Some(event) };
                outer.push((from, to));
                (from, to) = (first, last);
            }
        })
    }

    pub fn flatten(&self, tail: Tail, fast_nodes: &[RawNode]) -> Vec<RawNode> {
        let events: Vec<Event> = self.backward(tail).collect();
        let mut nodes: Vec<RawNode> = Vec::with_capacity(fast_nodes.len());
        let mut marks = Vec::new();
        for &event in events.iter().rev() {
            let (start, first) = marks.last().copied().unwrap_or_default();
            let descendants = (nodes.len() - first) as u32;
            let node = |Tag { kind, field }, start, end, descendants| RawNode {
                kind,
                field,
                start,
                end,
                descendants,
            };
            match event {
                Event::Mark { start } => marks.push((start, nodes.len())),
                Event::Unmark => drop(marks.pop()),
                Event::WrapBare { end, .. } if descendants > 0 || end <= start => {}
                Event::Wrap { tag, end } | Event::WrapBare { tag, end } => {
                    nodes.push(node(tag, start, end, descendants));
                }
                Event::Leaf { tag, start, end } => nodes.push(node(tag, start, end, 0)),
                Event::Field(field) => {
                    nodes.last_mut().into_iter().for_each(|last| last.field = field)
                }
                Event::Nodes { from, to } => nodes.extend(&fast_nodes[from as usize..to as usize]),
                Event::Token { .. } | Event::Replay { .. } => {}
            }
        }
        nodes.shrink_to_fit();
        nodes
    }
}
