//! What a declaration of a node consists of, and the macro that reads the declarations.

use std::fmt;

/// A class of nodes that can stand in the same places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A statement or an expression. There is no difference: a statement's value is void.
    Code,
    Name,
    Type,
    Parameter,
    TypeParameter,
    Declaration,
    Signature,
    Entry,
    Case,
    Catch,
    Pattern,
    EntryPattern,
    Arm,
    Guard,
    Variant,
    Imported,
    Setting,
    Program,
}

/// What a slot of a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    One(Sort),
    Maybe(Sort),
    Many(Sort),
    Text,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotSpec {
    pub name: &'static str,
    pub holds: Holds,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    /// The heading under which the reference lists it.
    pub group: &'static str,
    pub doc: &'static str,
    pub sorts: &'static [Sort],
    pub slots: &'static [SlotSpec],
}

impl Spec {
    /// How many slots must be given. Those at the end that can be empty may be left out.
    pub fn required(&self) -> usize {
        let is_required = |slot: &SlotSpec| !matches!(slot.holds, Holds::Maybe(_) | Holds::Many(_));
        self.slots.iter().rposition(is_required).map_or(0, |last| last + 1)
    }

    /// Says what is wrong with `count` arguments, if anything.
    #[inline]
    pub fn check_count(&self, count: usize) -> Result<(), String> {
        if count == self.slots.len() { Ok(()) } else { self.check_other_count(count) }
    }

    fn check_other_count(&self, count: usize) -> Result<(), String> {
        let wanted = match (self.required(), self.slots.len()) {
            (least, most) if (least..=most).contains(&count) => return Ok(()),
            (_, 0) => "no arguments".to_owned(),
            (1, 1) => "1 argument".to_owned(),
            (least, most) if least == most => format!("{most} arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        Err(format!("`{self}` takes {wanted}, not {count}"))
    }
}

/// The constructor as an action writes it: `If(test, then, otherwise?)`.
impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slots: Vec<String> = (self.slots.iter())
            .map(|SlotSpec { name, holds }| match holds {
                Holds::Maybe(_) => format!("{name}?"),
                Holds::Many(_) => format!("[{name}]"),
                Holds::One(_) | Holds::Text | Holds::Int | Holds::Float => (*name).to_owned(),
            })
            .collect();
        match slots.is_empty() {
            true => formatter.write_str(self.name),
            false => write!(formatter, "{}({})", self.name, slots.join(", ")),
        }
    }
}

/// What messages call a node of the sort.
impl fmt::Display for Sort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Code => "a statement or an expression",
            Self::Name => "a `Name`",
            Self::Type => "a type",
            Self::Parameter => "a `Parameter`",
            Self::TypeParameter => "a `TypeParameter`",
            Self::Declaration => "a declaration",
            Self::Signature => "a `Signature`",
            Self::Entry => "an `Entry`",
            Self::Case => "a `Case`",
            Self::Catch => "a `Catch`",
            Self::Pattern => "a pattern",
            Self::EntryPattern => "an `EntryPattern`",
            Self::Arm => "an `Arm`",
            Self::Guard => "a `Guard`",
            Self::Variant => "a `Variant`",
            Self::Imported => "a `Name` or a `Rename`",
            Self::Setting => "a setting",
            Self::Program => "a `Program`",
        })
    }
}

/// The type in which a [`View`](crate::View) shows a slot.
macro_rules! viewed {
    ($life:lifetime, One) => { NodeId };
    ($life:lifetime, Maybe) => { Option<NodeId> };
    ($life:lifetime, Many) => { &$life [NodeId] };
    ($life:lifetime, Text) => { Symbol };
    ($life:lifetime, Int) => { i64 };
    ($life:lifetime, Float) => { f64 };
}

/// Defines `Kind`, its table of [`Spec`]s, and `View`. The members of a *family* have the same
/// slots, and are one variant of `View` with an `op`.
macro_rules! declare {
    (
        $(group $group:literal {$(
            $(#[doc = $doc:literal])+
            $kind:ident: $($sort:ident)|* $({
                $($slot:ident: $holds:ident $(($held:ident))?),+ $(,)?
            })?;
        )+})+
        $(family $family_group:literal $family:ident($op:ident): $($family_sort:ident)|+ {
            $($family_slot:ident: $family_holds:ident($family_held:ident)),* $(,)?
        } {$(
            $(#[doc = $member_doc:literal])+
            $member:ident,
        )+})+
    ) => {
        /// What a node of the common AST is. The manual's page on the AST lists each kind's slots.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($($(#[doc = $doc])+ $kind,)+)+
            $($($(#[doc = $member_doc])+ $member,)+)+
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $op { $($member,)+ }

            impl $op {
                const SORTS: &[Sort] = &[$(Sort::$family_sort),+];
                const SLOTS: &[SlotSpec] = &[$(SlotSpec {
                    name: stringify!($family_slot),
                    holds: Holds::$family_holds(Sort::$family_held),
                }),*];

                /// Whether the kind is of this family.
                #[inline]
                pub fn has(kind: Kind) -> bool {
                    matches!(kind, $(Kind::$member)|+)
                }
            }

            impl From<$op> for Kind {
                fn from(op: $op) -> Self {
                    match op { $($op::$member => Self::$member,)+ }
                }
            }
        )+

        /// A node with its slots, to match on.
        #[derive(Clone, Copy, Debug)]
        pub enum View<'ast> {
            $($($kind $({ $($slot: viewed!('ast, $holds)),+ })?,)+)+
            $($family { op: $op, $($family_slot: viewed!('ast, $family_holds)),* },)+
        }

        pub(crate) static SPECS: &[(Kind, Spec)] = &[
            $($((Kind::$kind, Spec {
                name: stringify!($kind),
                group: $group,
                doc: concat!($($doc),+),
                sorts: &[$(Sort::$sort),*],
                slots: &[$($(SlotSpec {
                    name: stringify!($slot),
                    holds: Holds::$holds $((Sort::$held))?,
                }),+)?],
            }),)+)+
            $($((Kind::$member, Spec {
                name: stringify!($member),
                group: $family_group,
                doc: concat!($($member_doc),+),
                sorts: $op::SORTS,
                slots: $op::SLOTS,
            }),)+)+
        ];

        impl Ast {
            #[inline]
            pub fn view(&self, node: NodeId) -> View<'_> {
                let (kind, mut slots) = self.arena.read(node);
                match kind {
                    $($(Kind::$kind => View::$kind $({ $($slot: slots.next().into()),+ })?,)+)+
                    $(kind @ ($(Kind::$member)|+) => View::$family {
                        op: match kind { $(Kind::$member => $op::$member,)+ _ => unreachable!() },
                        $($family_slot: slots.next().into()),*
                    },)+
                }
            }
        }
    };
}

pub(crate) use {declare, viewed};
