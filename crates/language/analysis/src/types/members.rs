//! The members and the elements of values.

use langyard_ast::{Ast, Conventions, Kind, Modifier, Modifiers, NodeId, Setting, View};
use langyard_core::Role;
use langyard_syntax::Diagnostic;
use rustc_hash::FxHashSet;

use super::Checker;
use super::table::{ANY, Closed, DECIMAL, Declared, INT, STRING, Type, TypeId};

/// A longer line of ancestors, or one that runs in a circle, ends in an unknown class.
const MAX_ANCESTORS: usize = 100;

#[derive(Clone, Copy)]
pub struct Member {
    pub value: TypeId,
    /// The class that declares it, the modifiers, and whether it can be written only through `This`.
    pub origin: Option<(Declared, Modifiers, bool)>,
}

/// Those of a class, an interface, a structure or an enum, with their modifiers.
pub fn members(ast: &Ast, owner: NodeId) -> &[NodeId] {
    match ast.view(owner) {
        View::Class { members, .. }
        | View::Interface { members, .. }
        | View::Structure { fields: members, .. }
        | View::Enum { variants: members, .. } => members,
        _ => &[],
    }
}

pub fn given_keys<const COUNT: usize>(ast: &Ast, kinds: [Kind; COUNT]) -> FxHashSet<&str> {
    let key = |node| match ast.view(node) {
        View::Entry { key, .. } => Some(ast.name(key)),
        View::Assign { target, .. } => match ast.view(target) {
            View::Member { name, .. } => Some(ast.name(name)),
            View::Index { index, .. } if let View::String { value } = ast.view(index) => {
                Some(ast.text(value))
            }
            _ => None,
        },
        _ => None,
    };
    ast.all(kinds).filter_map(key).collect()
}

impl Checker<'_> {
    /// A class and its ancestors. One that is not known is the last.
    pub(super) fn lineage(&mut self, class: Declared) -> Vec<Option<Declared>> {
        let mut lineage = vec![Some(class)];
        while let Some(&Some(last)) = lineage.last()
            && let View::Class { parent, mixins, .. } = self.ast_of(last).view(last.node)
            && (parent.is_some() || !mixins.is_empty())
        {
            let parent =
                self.at(last, |this, _| this.definition(parent.filter(|_| mixins.is_empty())?));
            lineage
                .push(parent.filter(|it| it.kind == Kind::Class && lineage.len() < MAX_ANCESTORS));
        }
        lineage
    }

    /// The member that a declaration has itself, with its modifiers.
    pub(super) fn declared(&mut self, owner: Declared, name: &str) -> Option<NodeId> {
        let ast = self.ast_of(owner);
        let table = self.members.entry(owner).or_insert_with(|| {
            let members = members(ast, owner.node);
            let name_of =
                |member| ast.name_symbol(ast.name_of(ast.unmodified(member).0).unwrap_or(member));
            members.iter().filter_map(|&member| Some((name_of(member)?, member))).collect()
        });
        table.get(&ast.symbol(name)?).copied()
    }

    /// The method of an object that takes the role, by the conventions of its class's language.
    pub(super) fn method_for(&mut self, object: TypeId, role: Role) -> Option<Member> {
        let Type::Instance(class, _) = self.types.get(object) else { return None };
        self.member(object, &Conventions::of(self.ast_of(class)).method_for(role)?)
    }

    /// What is known of a member. An object may have more than its class declares.
    pub(super) fn member(&mut self, object: TypeId, name: &str) -> Option<Member> {
        let plain = |value| Some(Member { value, origin: None });
        let (owner, element) = match self.types.get(self.types.base(object)) {
            _ if object == ANY => return plain(ANY),
            Type::Instance(owner, _) if owner.kind == Kind::Enum => return None,
            Type::Instance(owner, arguments) => {
                return self.inherited(owner, &arguments, name, false);
            }
            Type::Definition(owner) if owner.kind == Kind::Enum => {
                self.declared(owner, name)?;
                return plain(self.types.add(Type::Instance(owner, [].into())));
            }
            Type::Definition(owner) => return self.inherited(owner, &[], name, true),
            Type::Shape(entries, _) => match entries.binary_search_by(|(key, _)| (**key).cmp(name))
            {
                Ok(index) => return plain(entries[index].1),
                Err(_) if self.ast.hides_record_member(name) => return None,
                Err(_) => ("Record", ANY),
            },
            Type::Record(value)
                if self.environment.member_type("Record", name).is_none()
                    || self.ast.hides_record_member(name) =>
            {
                return plain(value);
            }
            Type::Record(value) => ("Record", value),
            Type::Array(element) => ("Array", element),
            Type::Tuple(_) | Type::AnyTuple => ("Tuple", ANY),
            Type::Basic("Int") if self.as_receiver(INT) == DECIMAL => ("Decimal", ANY),
            Type::Basic(owner) => (owner, ANY),
            _ => return None,
        };
        let (stated, generic) = (
            self.read(self.environment.member_type(owner, name)?),
            self.types.add(Type::Parameter(None)),
        );
        // A key hides a built-in member.
        let is_property = !matches!(self.types.get(stated), Type::Function(_));
        if owner == "Record"
            && (self.given_keys.contains(name)
                || is_property && element != ANY && element != stated)
        {
            return plain(ANY);
        }
        let known = self.built_in_members.get(&(stated, element)).copied();
        let filled = known.unwrap_or_else(|| self.types.substitute(stated, &[(generic, element)]));
        self.built_in_members.insert((stated, element), filled);
        plain(filled)
    }

    /// Under `Decimals`, an integer has the members of a decimal.
    pub(super) fn as_receiver(&self, kind: TypeId) -> TypeId {
        if self.types.base(kind) == INT && self.ast.has(Setting::Decimals) { DECIMAL } else { kind }
    }

    /// The name under which the host lists the members of such a value.
    pub(super) fn built_in_owner(&self, kind: TypeId) -> Option<&'static str> {
        match self.types.get(self.types.base(kind)) {
            Type::Shape(..) | Type::Record(_) => Some("Record"),
            Type::Array(_) => Some("Array"),
            Type::Tuple(_) | Type::AnyTuple => Some("Tuple"),
            Type::Basic(owner) => Some(owner),
            _ => None,
        }
    }

    fn inherited(
        &mut self,
        class: Declared,
        arguments: &[TypeId],
        name: &str,
        is_static: bool,
    ) -> Option<Member> {
        for owner in self.lineage(class) {
            let is_whole =
                |&it: &Declared| self.at(it, |this, node| !this.doubt.touches(this.ast.span(node)));
            let Some(owner) = owner.filter(is_whole) else {
                return Some(Member { value: ANY, origin: None });
            };
            let Some(member) = self.declared(owner, name) else { continue };
            let ast = self.ast_of(owner);
            let (declaration, modifiers) = ast.unmodified(member);
            if modifiers.has(Modifier::Static) == is_static {
                let is_readonly =
                    modifiers.has(Modifier::Readonly) || ast.kind(declaration) == Kind::Constant;
                let own = self.at(owner, |this, _| this.member_type(declaration));
                let bindings = self.bindings(owner, if owner == class { arguments } else { &[] });
                return Some(Member {
                    value: self.types.substitute(own, &bindings),
                    origin: Some((owner, modifiers, is_readonly)),
                });
            }
        }
        None
    }

    pub(super) fn member_type(&mut self, declaration: NodeId) -> TypeId {
        match (self.ast.view(declaration), self.annotation_of(declaration)) {
            (View::Function { .. }, _) => self.function_type(declaration),
            (
                View::Variable { value: Some(value), .. }
                | View::Constant { value: Some(value), .. },
                None,
            ) => {
                let literal = self.literal(value).unwrap_or(ANY);
                self.types.widen(literal)
            }
            (_, annotation) => self.stated(annotation),
        }
    }

    /// The type of `object.name`, after checking that this code may use it.
    pub(super) fn access(
        &mut self,
        (subject, object): (NodeId, TypeId),
        name: NodeId,
        write: Option<Write>,
    ) -> TypeId {
        self.note(name, object);
        let (text, kinds) = (self.ast.name(name), self.types.members(object));
        let members: Vec<Member> =
            kinds.iter().filter_map(|&kind| self.member(kind, text)).collect();
        for (owner, modifiers, is_readonly) in members.iter().filter_map(|member| member.origin) {
            let denied = self
                .hidden(owner, text, modifiers)
                .or((is_readonly && write == Some(Write::Outside)).then_some("readonly"));
            if let Some(why) = denied {
                return self.error(name, format!("`{text}` is {why}"));
            }
        }
        if let ([], Type::Shape(entries, Closed(true)), None) =
            (&members[..], self.types.get(object), write)
            && !text.is_empty()
            && !self.assigned_keys.contains(text)
        {
            let shown = self.quote(subject).unwrap_or_else(|| self.show(object));
            let error =
                Diagnostic::error(self.ast.span(name), format!("{shown} has no member `{text}`"));
            self.report(
                name,
                error.did_you_mean(self.closest(text, entries.iter().map(|it| &*it.0))),
            );
        } else if members.is_empty()
            && !text.is_empty()
            && write.is_none_or(|_| self.is_closed(object))
        {
            let owner = match self.types.get(object) {
                Type::Instance(owner, _) | Type::Definition(owner) => Some(owner),
                _ => None,
            };
            // An object may be given the member somewhere, unless nothing there has that name.
            let is_given = |ast: &Ast| {
                if std::ptr::eq(ast, self.ast) {
                    self.given_keys.contains(text)
                } else {
                    ast.symbol(text).is_some()
                }
            };
            let is_closed = kinds.iter().all(|&kind| self.is_closed(kind));
            let owner =
                owner.filter(|&it| is_closed || !is_given(self.ast) && !is_given(self.ast_of(it)));
            let declared =
                owner.and_then(|owner| self.members.get(&owner).zip(Some(self.ast_of(owner))));
            let declared =
                declared.into_iter().flat_map(|(table, ast)| table.keys().map(|&it| ast.text(it)));
            let environment = self.environment;
            let built_in = kinds
                .iter()
                .filter(|_| is_closed)
                .filter_map(|&it| self.built_in_owner(self.as_receiver(it)));
            let built_in =
                built_in.flat_map(|it| environment.member_docs(it)).map(|(name, _)| name);
            let meant = self.closest(text, declared.chain(built_in)).filter(|&meant| meant != text);
            if is_closed || meant.is_some() {
                let shown = self.types.without_literals(object);
                let message = format!("{} has no member `{text}`", self.show(shown));
                let diagnose = if is_closed { Diagnostic::error } else { Diagnostic::warning };
                self.report(name, diagnose(self.ast.span(name), message).did_you_mean(meant));
            }
        }
        if members.len() < kinds.len() && kinds.iter().any(|&kind| !self.is_closed(kind)) {
            ANY
        } else {
            self.types.union(members.iter().map(|it| it.value))
        }
    }

    pub(super) fn hidden(
        &mut self,
        owner: Declared,
        name: &str,
        modifiers: Modifiers,
    ) -> Option<&'static str> {
        if modifiers.has(Modifier::Private) {
            return (self.context.class != Some(owner)).then_some("private");
        }
        // An override is usable wherever the original is.
        let ancestors = modifiers.has(Modifier::Protected).then(|| self.lineage(owner))?;
        let original = ancestors
            .into_iter()
            .flatten()
            .rfind(|&ancestor| self.declared(ancestor, name).is_some())?;
        let is_heir = self.context.class.is_some_and(|class| {
            self.lineage(class).into_iter().any(|it| it.is_none_or(|it| it == original))
        });
        (!is_heir).then_some("protected")
    }

    /// Whether values of the type have only the members that it lists.
    fn is_closed(&self, object: TypeId) -> bool {
        match self.types.get(object) {
            Type::Instance(owner, _) | Type::Definition(owner) => {
                matches!(owner.kind, Kind::Structure | Kind::Enum)
            }
            Type::Shape(..) | Type::Record(_) | Type::Parameter(_) => false,
            _ => object != ANY,
        }
    }

    /// The type of `object[key]`, unless such a value cannot be indexed.
    pub(super) fn element(&mut self, object: TypeId, key: NodeId) -> Option<TypeId> {
        Some(match (self.types.get(self.types.base(object)), self.ast.view(key)) {
            (Type::Union(members), _) => {
                let elements: Vec<TypeId> =
                    members.iter().filter_map(|&member| self.element(member, key)).collect();
                (!elements.is_empty()).then(|| self.types.union(elements))?
            }
            (Type::Array(element) | Type::Record(element), _) => element,
            (Type::Tuple(items), View::Int { value })
                if (0..items.len() as i64).contains(&value) =>
            {
                items[value as usize]
            }
            (Type::Tuple(items), _) => self.types.union(items.iter().copied()),
            (Type::Shape(..) | Type::Instance(..), View::String { value }) => {
                self.member(object, self.ast.text(value)).map_or(ANY, |it| it.value)
            }
            (Type::Basic("String"), _) => STRING,
            (Type::Basic(_) | Type::Function(_) | Type::Promise(_), _) if object != ANY => {
                return None;
            }
            _ => ANY,
        })
    }

    /// The type of the indexes of a value, if it is known.
    pub(super) fn index_of(&self, object: TypeId) -> TypeId {
        match self.types.get(self.types.base(object)) {
            _ if self.floats_only => ANY,
            Type::Array(_) | Type::Tuple(_) | Type::AnyTuple | Type::Basic("String") => INT,
            Type::Record(_) | Type::Shape(..) => STRING,
            _ => ANY,
        }
    }
}

/// From where a member is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    ThroughThis,
    Outside,
}
