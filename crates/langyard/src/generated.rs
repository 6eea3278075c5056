//! What generated code refers to, and nothing else should.
//!
//! People check that code in, so each version of this must stay as long as the crate lives.

pub mod v1 {
    use std::fmt;
    use std::marker::PhantomData;
    use std::sync::{Arc, OnceLock};

    use langyard_syntax::flat::{self, FieldId, FlatTree, Kind, KindId, Names, RawNode};
    pub use langyard_vm::generated::{
        Layout, Outcome, Run, Stack, byte, has, may_be_keyword, scan, wide_length,
    };
    use langyard_vm::{DEFAULT_DEPTH_LIMIT, Limits, Parsed, Vm};

    use crate::tree::Origin;
    use crate::typed::{Many, Mode, Typed};
    use crate::{Node, Tree, Visit};
    pub use crate::{choice_type_v1 as choice_type, node_type_v1 as node_type};

    pub struct Tables {
        /// Each with whether it is a token, and whether it is skipped.
        pub kinds: &'static [(&'static str, bool, bool)],
        pub fields: &'static [&'static str],
        pub gap: Option<KindId>,
        pub has_bare_leaves: bool,
        pub has_empty_nodes: bool,
        pub plans: &'static [u8],
        pub token_plans: &'static [u8],
        pub entry: langyard_vm::generated::Proc,
    }

    pub struct Engine {
        tables: Tables,
        names: OnceLock<Arc<Names>>,
        vm: OnceLock<Vm>,
        token_lister: OnceLock<Vm>,
    }

    impl Engine {
        pub const fn new(tables: Tables) -> Self {
            Self {
                tables,
                names: OnceLock::new(),
                vm: OnceLock::new(),
                token_lister: OnceLock::new(),
            }
        }

        pub(crate) fn parse<'text>(&'static self, text: &'text str) -> Tree<'text> {
            let (tables, limits) = (&self.tables, Limits::new(text, DEFAULT_DEPTH_LIMIT));
            let Parsed { nodes, errors, .. } =
                langyard_vm::generated::parse(tables.entry, tables.has_empty_nodes, text, limits)
                    .unwrap_or_else(|| {
                        self.vm.get_or_init(|| unpack(tables.plans)).parse(text, limits)
                    });
            let names = self.names.get_or_init(|| {
                Arc::new(Names {
                    kinds: tables
                        .kinds
                        .iter()
                        .map(|&(name, is_token, _)| Kind { name: name.to_owned(), is_token })
                        .collect(),
                    fields: tables.fields.iter().map(|&name| name.to_owned()).collect(),
                    gap: tables.gap,
                    has_bare_leaves: tables.has_bare_leaves,
                    alternatives: Vec::new(),
                })
            });
            Tree::new(Origin::Generated(self), FlatTree::new(text, nodes, names), errors)
        }

        /// Whether the VM has ever had to take over, which tests want to know.
        pub fn has_handed_over(&self) -> bool {
            self.vm.get().is_some()
        }

        pub(crate) fn tokens(&self, text: &str) -> Option<Vec<RawNode>> {
            let lister = self.token_lister.get_or_init(|| unpack(self.tables.token_plans));
            Some(lister.parse(text, Limits::new(text, DEFAULT_DEPTH_LIMIT)).nodes)
        }

        pub(crate) fn is_skipped(&self, kind: KindId) -> bool {
            self.tables.kinds[usize::from(kind)].2
        }
    }

    #[cold]
    fn unpack(plans: &[u8]) -> Vm {
        let (careful, fast, vocabulary) = langyard_plan::unpack(plans);
        Vm::new(careful, &fast, vocabulary)
    }

    /// What a typed node holds.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Handle<'tree, M>(pub Node<'tree>, PhantomData<M>);

    impl<'tree, M: Mode> Handle<'tree, M> {
        /// With the node's kind. A node that is missing has no type.
        #[inline]
        pub fn new(node: Node<'tree>) -> Option<(KindId, Self)> {
            let raw = flat::raw(node);
            (raw.field & flat::MISSING == 0).then_some((raw.kind, Self(node, PhantomData)))
        }

        #[inline]
        pub fn one<T: Typed<'tree>>(self, field: FieldId) -> M::One<T> {
            M::one(self.optional(field))
        }

        #[inline]
        pub fn optional<T: Typed<'tree>>(self, field: FieldId) -> Option<T> {
            flat::children_backward(self.0)
                .filter(|&child| flat::raw(child).field == field)
                .find_map(T::from_node)
        }

        #[inline]
        pub fn many<T: Typed<'tree>>(self, field: FieldId) -> Many<'tree, T> {
            Many { children: self.0.children(), field, item: PhantomData }
        }
    }

    impl<M> fmt::Debug for Handle<'_, M> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.fmt(formatter)
        }
    }

    /// The kind of each node, and whether it is entered or left.
    pub fn walk<'tree, T: Typed<'tree>>(
        from: T,
    ) -> impl Iterator<Item = (KindId, bool, Handle<'tree, T::Mode>)> {
        Node::walk(&from).filter_map(|visit| {
            let (Visit::Enter(node) | Visit::Leave(node)) = visit;
            Handle::new(node).map(|(kind, handle)| (kind, matches!(visit, Visit::Enter(_)), handle))
        })
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! node_type_v1 {
    ($name:ident, $kind:literal) => {
        $crate::typed_v1!($name, |this| &this.node.0, |node| $kind => $name { node },);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! choice_type_v1 {
    ($name:ident, $($kind:literal $variant:ident)*) => {
        $crate::typed_v1!(
            $name,
            |this| match this { $($name::$variant(it) => &it.node.0,)* },
            |node| $($kind => $name::$variant($variant { node }),)*
        );
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! typed_v1 {
    ($name:ident, |$this:ident| $untyped:expr, |$node:ident| $($kind:literal => $typed:expr,)*) => {
        impl<'t, M: $crate::typed::Mode> ::core::ops::Deref for $name<'t, M> {
            type Target = $crate::Node<'t>;

            #[inline]
            fn deref(&self) -> &$crate::Node<'t> {
                let $this = self;
                $untyped
            }
        }

        impl<M: $crate::typed::Mode> ::core::fmt::Display for $name<'_, M> {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&**self, formatter)
            }
        }

        impl<'t, M: $crate::typed::Mode> $crate::typed::Typed<'t> for $name<'t, M> {
            type Mode = M;

            #[inline]
            fn from_node(node: $crate::Node<'t>) -> ::core::option::Option<Self> {
                match $crate::generated::v1::Handle::new(node)? {
                    $(($kind, $node) => ::core::option::Option::Some($typed),)*
                    _ => ::core::option::Option::None,
                }
            }
        }
    };
}
