//! What a grammar's attributes say, by the ids that its trees have.

use compact_str::{CompactString, ToCompactString};
use langyard_syntax::flat::{FieldId, KindId};

/// An index into [`Naming::kinds`].
pub type NameKind = u16;

#[derive(Clone, Debug, Default)]
pub struct Naming {
    /// By kind of node.
    pub rules: Vec<Rule>,
    /// The kinds of declaration.
    pub kinds: Vec<String>,
    pub separator: String,
    pub is_caseless: bool,
    pub sharing: Sharing,
}

/// Which other files a file sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sharing {
    #[default]
    None,
    All,
    Imported,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub clauses: Vec<Clause>,
    /// Each of its labels, with whether that can have several nodes.
    pub fields: Vec<(FieldId, bool)>,
    /// The kinds of node that it passes on, if it is a choice.
    pub choices: Vec<KindId>,
    /// Whether it is a choice with no labels, so that only its text says which literal it was.
    pub is_bare_choice: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub what: What,
    /// With none, it speaks of the node itself.
    pub field: Option<FieldId>,
    /// The field whose reference the name is a member of.
    pub within: Option<FieldId>,
    /// It applies only if this field is there, or only if it is not.
    pub condition: Option<(FieldId, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum What {
    Declares { kind: NameKind, namespace: u16 },
    Package,
    Scope,
    Refers(Vec<NameKind>),
    Inherits,
    Type,
    ImportsOne { alias: Option<FieldId> },
    ImportsAll,
    ImportsFile { alias: Option<FieldId> },
    Locates,
    Private,
    Public,
    Ordered,
    Acyclic,
}

impl Naming {
    /// What all spellings of one name have in common.
    pub fn key(&self, name: &str) -> CompactString {
        match self.is_caseless {
            false => name.into(),
            true if name.is_ascii() => CompactString::from(name).to_ascii_lowercase(),
            true => name.to_uppercase().to_lowercase().to_compact_string(),
        }
    }

    pub fn has_field(&self, kind: KindId, field: FieldId) -> bool {
        self.rules[usize::from(kind)].fields.iter().any(|it| it.0 == field)
    }

    /// The kinds that a clause refers to.
    pub fn wanted(&self, (kind, clause): (KindId, u16)) -> &[NameKind] {
        match &self.rules[usize::from(kind)].clauses[usize::from(clause)].what {
            What::Refers(kinds) => kinds,
            _ => &[],
        }
    }
}
