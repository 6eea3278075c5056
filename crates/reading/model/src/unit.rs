//! What one file declares and refers to. A node is its place in the tree's array.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use langyard_syntax::flat::KindId;
use langyard_syntax::{Diagnostic, Source, Span};
use smallvec::SmallVec;

use crate::naming::{NameKind, Naming};

pub type Key = CompactString;

pub struct Unit {
    pub source: Arc<Source>,
    /// Whether it has syntax errors, so that nothing can be concluded from what it lacks.
    pub is_broken: bool,
    /// The first is the file's own.
    pub scopes: Vec<Scope>,
    pub declarations: Vec<Declaration>,
    pub references: Vec<Reference>,
    /// The parts of the names of all references and packages.
    pub segments: Vec<Segment>,
    /// The references that are paths of files.
    pub paths: Vec<u32>,
    /// By scope and name, the declarations in order.
    pub(crate) table: HashMap<(u32, Key), SmallVec<[u32; 1]>>,
    /// By node, the declaration that it makes or names, and the reference that it is or has.
    pub(crate) declaration_at: HashMap<u32, u32>,
    pub(crate) reference_at: HashMap<u32, u32>,
    pub(crate) package_names: HashSet<u32>,
    pub(crate) faults: Vec<Diagnostic>,
    pub(crate) words: OnceLock<HashSet<Key>>,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<u32>,
    pub span: Span,
    /// The declaration whose members it holds.
    pub owner: Option<u32>,
    pub members: Vec<u32>,
    /// The segments of the package that it is, below that around it. The file's own scope is always one.
    pub package: Option<Range<u32>>,
    /// The references whose members it has too, each with whether it inherits from that.
    pub bases: Vec<(u32, bool)>,
    /// The references whose members it imports.
    pub imports: Vec<u32>,
}

pub struct Declaration {
    pub node: u32,
    pub span: Span,
    pub name: Segment,
    pub name_node: u32,
    /// An import has none.
    pub kind: Option<NameKind>,
    pub namespace: u16,
    pub scope: u32,
    /// The scope of its members.
    pub inner: Option<u32>,
    /// For an import, the reference that it stands for, and whether it gives that another name.
    pub import: Option<(u32, bool)>,
    pub is_private: bool,
    pub is_ordered: bool,
}

pub struct Reference {
    pub node: u32,
    pub span: Span,
    /// Where the search begins.
    pub scope: u32,
    pub segments: Range<u32>,
    pub is_absolute: bool,
    /// The reference that it names a member of, or none if that part of the text refers to nothing.
    pub within: Option<Option<u32>>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// With the kind of node and the clause that say what it may name.
    Name((KindId, u16)),
    ImportOne,
    ImportAll,
    Path {
        is_seen: bool,
        is_public: bool,
        is_acyclic: bool,
    },
}

#[derive(Clone)]
pub struct Segment {
    /// Without any quotes.
    pub span: Span,
    pub key: Key,
}

impl Unit {
    pub fn text(&self, span: Span) -> &str {
        &self.source.text[span.range()]
    }

    pub fn segments(&self, range: &Range<u32>) -> &[Segment] {
        &self.segments[range.start as usize..range.end as usize]
    }

    pub fn declaration_at(&self, node: u32) -> Option<u32> {
        self.declaration_at.get(&node).copied()
    }

    /// The node that stands for a declaration: its name, if its node declares others too.
    pub fn node_of(&self, id: u32) -> u32 {
        let own = &self.declarations[id as usize];
        let shares = |other: u32| {
            self.declarations
                .get(other as usize)
                .is_some_and(|it| it.node == own.node && it.name_node != own.name_node)
        };
        if shares(id.wrapping_sub(1)) || shares(id + 1) { own.name_node } else { own.node }
    }

    pub fn reference_at(&self, node: u32) -> Option<u32> {
        self.reference_at.get(&node).copied()
    }

    pub fn is_package_name(&self, node: u32) -> bool {
        self.package_names.contains(&node)
    }

    /// Whether the name stands anywhere in the text.
    pub fn mentions(&self, naming: &Naming, key: &str) -> bool {
        let words = |text: &'_ str| {
            Vec::from_iter(text.split(|it: char| !it.is_alphanumeric()).map(|it| naming.key(it)))
        };
        let all = self.words.get_or_init(|| words(&self.source.text).into_iter().collect());
        words(key).iter().all(|it| it.is_empty() || all.contains(it))
    }
}
