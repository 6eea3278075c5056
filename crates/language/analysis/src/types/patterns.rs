//! The types of patterns, of the nodes that hold them, and of the constructors of data.

use langyard_ast::{Kind, NodeId, View, with_stack};

use super::Checker;
use super::table::{ANY, Declared, Type, TypeId};

impl Checker<'_> {
    pub(super) fn matching(
        &mut self,
        node: NodeId,
        subjects: &[NodeId],
        arms: &[NodeId],
    ) -> TypeId {
        let given = |&subject: &NodeId| {
            let found = self.check(subject);
            self.types.widen(found)
        };
        let (given, mut results): (Vec<TypeId>, _) =
            (subjects.iter().map(given).collect(), Vec::new());
        let (ast, faults) = (self.ast, self.found.len());
        for (patterns, guard, body) in arms.iter().filter_map(|&arm| ast.arm(arm)) {
            patterns
                .iter()
                .zip(&given)
                .for_each(|(&pattern, &subject)| self.pattern(pattern, subject));
            results.push(self.guarded(guard, body));
        }
        if self.file == 0 && self.found.len() == faults && ast.errors().is_empty() {
            self.check_coverage(node, subjects.len(), arms);
        }
        self.types.union(results)
    }

    pub(super) fn guarded(&mut self, test: Option<NodeId>, body: NodeId) -> TypeId {
        let found = match test {
            Some(test) => {
                self.condition(test);
                self.given(test, true, |this| this.check(body))
            }
            None => self.check(body),
        };
        self.known.insert(self.here(body), found);
        found
    }

    /// Holds each arm against the result of the function, so that the one at fault gets the blame.
    pub(super) fn expect_result(&mut self, value: NodeId, found: TypeId) {
        let ast = self.ast;
        let (View::Match { arms: all, .. } | View::Guards { guards: all }) = ast.view(value) else {
            return self.expect(value, found, self.context.result, || "the result".to_owned());
        };
        for &arm in all {
            let body = ast.arm(arm).map(|it| it.2).or(ast.children(arm).last()).unwrap_or(arm);
            let found = self.known.get(&self.here(body)).copied().unwrap_or(ANY);
            with_stack(|| self.expect_result(body, found));
        }
    }

    pub(super) fn comprehension(&mut self, value: NodeId, clauses: &[NodeId]) -> TypeId {
        for &clause in clauses {
            match self.ast.view(clause) {
                View::Generator { pattern, items } => {
                    let (element, _) = self.iterated(items);
                    self.pattern(pattern, element);
                }
                _ if self.ast.is_filter(clause) => self.condition(clause),
                _ => _ = self.check(clause),
            }
        }
        let element = self.check(value);
        self.types.add(Type::Array(element))
    }

    pub(super) fn cons(&mut self, head: NodeId, tail: NodeId) -> TypeId {
        let (first, rest, list) =
            (self.check(head), self.check(tail), self.types.add(Type::Array(ANY)));
        self.expect(tail, rest, (list, None), || "the tail".to_owned());
        let Type::Array(others) = self.types.get(rest) else { return list };
        let element = self.types.union([first, others]);
        self.types.add(Type::Array(element))
    }

    /// Gives the names of a pattern their types, for a subject of this one.
    pub(super) fn pattern(&mut self, node: NodeId, subject: TypeId) {
        let ast = self.ast;
        self.bind_name(ast.bound_name(node), subject);
        let parts: Vec<NodeId> = ast.parts_of_pattern(node).collect();
        let mut types = match ast.view(node) {
            View::Wildcard | View::NamePattern { .. } | View::Invalid => Vec::new(),
            View::AsPattern { .. } | View::OrPattern { .. } | View::EntryPattern { .. } => {
                vec![subject; parts.len()]
            }
            View::TuplePattern { items } => {
                let own = self.types.add(Type::Tuple(vec![ANY; items.len()].into()));
                let met = self.meet(node, subject, own);
                self.types.get(met).parts()
            }
            View::ListPattern { .. } | View::ConsPattern { .. } => {
                let own = self.types.add(Type::Array(ANY));
                let list = self.meet(node, subject, own);
                let element = self.types.get(list).parts().first().copied().unwrap_or(ANY);
                if ast.kind(node) == Kind::ConsPattern {
                    vec![element, list]
                } else {
                    vec![element; parts.len()]
                }
            }
            View::RecordPattern { .. } => {
                let own = self.types.add(Type::Record(ANY));
                let record = self.meet(node, subject, own);
                let key =
                    |&entry: &NodeId| ast.children(entry).next().map_or("", |it| ast.name(it));
                parts
                    .iter()
                    .map(|it| self.member(record, key(it)).map_or(ANY, |it| it.value))
                    .collect()
            }
            View::ConstructorPattern { name, .. } => {
                self.fields(node, name, (subject, parts.len()))
            }
            _ => {
                let value = ast.children(node).next().unwrap_or(node);
                let own = self.check(value);
                self.check_equality(node, [(node, subject), (value, own)], true);
                Vec::new()
            }
        };
        types.resize(parts.len(), ANY);
        parts
            .into_iter()
            .zip(types)
            .for_each(|(part, found)| with_stack(|| self.pattern(part, found)));
    }

    /// What is known of a subject that matches a pattern for values of the type `own`.
    fn meet(&mut self, pattern: NodeId, subject: TypeId, own: TypeId) -> TypeId {
        let kinds = self.types.members(subject);
        let is_open =
            kinds.iter().any(|&it| it == ANY || matches!(self.types.get(it), Type::Parameter(_)));
        match Vec::from_iter(kinds.into_iter().filter(|&it| self.fits(it, own)))[..] {
            _ if is_open => {}
            [only] => return only,
            [] => {
                let (own, found) = (self.show(own), self.show_base(subject));
                let message = format!("this pattern is for {own}, so it never matches {found}");
                self.report(pattern, self.misfit(pattern, message));
            }
            _ => {}
        }
        own
    }

    /// The types of the fields that a `ConstructorPattern` of so many takes apart.
    fn fields(
        &mut self,
        node: NodeId,
        name: NodeId,
        (subject, count): (TypeId, usize),
    ) -> Vec<TypeId> {
        self.check(name);
        let (Some(constructor), text) = (self.declaration_of(name), self.ast.name(name)) else {
            return Vec::new();
        };
        let Some(fields) = self.ast_of(constructor).field_names(constructor.node) else {
            if matches!(constructor.kind, Kind::Function | Kind::Data | Kind::Class | Kind::Enum) {
                self.error(name, format!("`{text}` is not a constructor of data or a structure"));
            }
            return Vec::new();
        };
        if fields.len() != count {
            self.error(node, crate::wrong_field_count(text, fields.len(), count));
        }
        let owner = self.data_of(constructor).unwrap_or(constructor);
        let arguments = self.bindings(owner, &[]).into_iter().map(|it| it.1).collect();
        let own = self.types.add(Type::Instance(owner, arguments));
        let met = self.meet(node, subject, own);
        let bindings = self.bindings(owner, &self.types.get(met).parts());
        let stated: Vec<TypeId> = self.at(constructor, |this, node| match this.ast.view(node) {
            View::Variant { fields, .. } => this.all_stated(fields),
            View::Structure { fields, .. } => {
                fields.iter().map(|&it| this.stated(this.annotation_of(it))).collect()
            }
            _ => Vec::new(),
        });
        stated.into_iter().map(|it| self.types.substitute(it, &bindings)).collect()
    }

    pub(super) fn data_of(&self, variant: Declared) -> Option<Declared> {
        let node = (variant.kind == Kind::Variant)
            .then(|| self.ast_of(variant).data_of(variant.node))??;
        Some(Declared { node, kind: Kind::Data, ..variant })
    }

    pub(super) fn variant_type(&mut self, variant: NodeId) -> TypeId {
        self.remembered(variant, |this, variant| {
            let (View::Variant { fields, .. }, Some(data)) =
                (this.ast.view(variant), this.data_of(this.here(variant)))
            else {
                return ANY;
            };
            let (generics, fields) = (this.generics(data), this.all_stated(fields));
            if fields.is_empty() {
                return this.types.add(Type::Instance(data, vec![ANY; generics.len()].into()));
            }
            let result = this.instance_of(Some(data));
            this.plain_function(generics, fields, result)
        })
    }
}
