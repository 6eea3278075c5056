//! Compiles classes, structures, enums, namespaces and imports.

use std::sync::Arc;

use langyard_ast::{Kind, Modifier, NodeId, View};

use super::control::then;
use super::stores::write;
use super::variables::Place;
use super::{Code, Compiler, code};
use crate::class::{Initializer, Member};
use crate::failure::Outcome;
use crate::record::Record;
use crate::value::{Data, Value};

/// A member, with the code that gives its function or its constant value.
struct Part {
    member: Member,
    value: Option<Code>,
    is_constant: bool,
}

impl Compiler<'_> {
    pub(super) fn definition(&mut self, node: NodeId) -> Code<()> {
        let (ast, site) = (self.ast, self.site(node));
        let name = ast.name_of(node).expect("a definition has a name");
        let (place, name): (Place, Arc<str>) = (self.declared(name), ast.name(name).into());
        match ast.view(node) {
            View::Class { members, parent, .. } => self.class(node, name, place, members, parent),
            View::Structure { fields, .. } => self.class(node, name, place, fields, None),
            View::Enum { variants, .. } => {
                let variants: Vec<Arc<str>> =
                    variants.iter().map(|&variant| ast.name(variant).into()).collect();
                write(
                    place,
                    code(move |unit, _| {
                        let variants = variants
                            .iter()
                            .map(|name| unit.new_value(Data::Variant(name.clone())))
                            .collect::<Outcome<_>>();
                        unit.at(
                            site,
                            variants.and_then(|variants| {
                                unit.new_value(Data::Enum(name.clone(), variants))
                            }),
                        )
                    }),
                )
            }
            View::Namespace { body, .. } => {
                let mut steps = self.enter_scope(node);
                steps.extend(body.iter().flat_map(|&statement| self.effects(statement)));
                let resolution = self.resolution;
                let declared = resolution
                    .scope_of(node)
                    .into_iter()
                    .flat_map(|scope| &resolution.scopes[scope].variables);
                let public = declared.filter_map(|&id| {
                    Some((
                        resolution.variables[id]
                            .name
                            .filter(|_| !resolution.variables[id].is_private)?,
                        id,
                    ))
                });
                let entries: Vec<(usize, Place)> = public
                    .map(|(name, id)| (self.string(ast.text(name)), self.place(id)))
                    .collect();
                then(
                    steps,
                    write(
                        place,
                        code(move |unit, frame| {
                            let mut record = Record::default();
                            for (key, value) in entries
                                .iter()
                                .map(|&(key, place)| (key, place.read(unit, frame)))
                                .filter(|(_, value)| value.is_set())
                            {
                                record.insert(unit.at(site, unit.constant(key))?, value);
                            }
                            unit.at(site, unit.record(record))
                        }),
                    ),
                )
            }
            _ => unreachable!("only these are definitions"),
        }
    }

    fn class(
        &mut self,
        node: NodeId,
        name: Arc<str>,
        place: Place,
        members: &[NodeId],
        parent: Option<NodeId>,
    ) -> Code<()> {
        let (site, is_structure) = (self.site(node), self.ast.kind(node) == Kind::Structure);
        let (parent, enter) = (parent.map(|parent| self.value(parent)), self.enter_scope(node));
        let parent_place = self
            .resolution
            .scope_of(node)
            .map(|scope| self.place(self.resolution.scopes[scope].variables[0]));
        let outer = self.frame.class;
        self.frame.class = if is_structure { outer } else { Some(node) };
        let parts: Vec<Part> = members.iter().filter_map(|&member| self.part(member)).collect();
        self.frame.class = outer;
        then(
            enter,
            code(move |unit, frame| {
                let parent =
                    parent.as_ref().map_or(Ok(Value::Unset), |parent| parent(unit, frame))?;
                let mut class =
                    unit.at(site, unit.begin_class(&name, node.index() as u32, parent.clone()))?;
                class.is_structure = is_structure;
                parent_place.into_iter().for_each(|place| place.write(unit, frame, parent.clone()));
                let mut statics = Vec::new();
                for Part { member, value, is_constant } in &parts {
                    let value = value.as_ref().map(|value| value(unit, frame)).transpose()?;
                    let initializer = value.map(if *is_constant {
                        Initializer::Value
                    } else {
                        Initializer::Call
                    });
                    if member.modifiers.has(Modifier::Static) && !member.is_method {
                        statics.extend(initializer.clone().map(|it| (&member.name, it)));
                    }
                    class.add(member, initializer);
                }
                let class = unit.at(site, unit.finish_class(class))?;
                place.write(unit, frame, Value::Heap(class.clone()));
                for (name, initializer) in statics {
                    let value = match initializer {
                        Initializer::Value(value) => value,
                        Initializer::Call(function) => unit.at(site, unit.call(&function, &[]))?,
                    };
                    unit.note_store(&class, &value);
                    let (slot, guard) = &class.class().statics[name];
                    slot.replace(guard.admit(value));
                }
                Ok(())
            }),
        )
    }

    fn part(&mut self, member: NodeId) -> Option<Part> {
        let (ast, (node, modifiers)) = (self.ast, self.ast.unmodified(member));
        let is_literal = |&value: &NodeId| {
            matches!(
                ast.kind(value),
                Kind::Null | Kind::True | Kind::False | Kind::Int | Kind::Float | Kind::String
            )
        };
        let literal = match ast.view(node) {
            View::Variable { value, .. }
            | View::Constant { value, .. }
            | View::Parameter { default: value, .. } => value.filter(is_literal),
            _ => None,
        };
        let name = ast.name_of(node)?;
        let member = Member {
            name: ast.name(name).into(),
            is_float: self.widening.applies_to(name),
            modifiers,
            is_method: ast.kind(node) == Kind::Function,
            is_readonly: modifiers.has(Modifier::Readonly) || ast.kind(node) == Kind::Constant,
        };
        let value = literal
            .map(|literal| self.value(literal))
            .or_else(|| self.resolution.function_of(node).map(|_| self.closure(node)));
        Some(Part { member, value, is_constant: literal.is_some() })
    }

    pub(super) fn import(&mut self, node: NodeId) -> Code<()> {
        let (ast, site) = (self.ast, self.site(node));
        let (View::Import { path, .. } | View::ImportFrom { path, .. } | View::Include { path }) =
            ast.view(node)
        else {
            unreachable!("only these import")
        };
        let named = ast.children(node).map(|child| {
            (
                ast.name(ast.children(child).next().unwrap_or(child)),
                self.declared(ast.name_of(child).unwrap_or(child)),
            )
        });
        let implied = self.resolution.bound_by(node).iter().filter_map(|&id| {
            Some((ast.text(self.resolution.variables[id].name?), self.place(id)))
        });
        let bound: Vec<(&str, Place)> = named.chain(implied).collect();
        let is_whole = ast.kind(node) == Kind::Import;
        let bound: Vec<(Option<usize>, Place)> = bound
            .into_iter()
            .map(|(name, place)| ((!is_whole).then(|| self.string(name)), place))
            .collect();
        let path = ast.text(path).to_owned();
        code(move |unit, frame| {
            let module = unit.at(site, unit.import(&path))?;
            for &(export, place) in &bound {
                let value = match export.map(|key| unit.at(site, unit.constant(key))).transpose()? {
                    None => module.clone(),
                    Some(key) if unit.contains(&module, key)? => unit.element(&module, key)?,
                    Some(key) => {
                        return unit.at(
                            site,
                            unit.fail(format!(
                                "module '{path}' has no export '{}'",
                                key.as_str().unwrap_or_default()
                            )),
                        );
                    }
                };
                place.write(unit, frame, value);
            }
            Ok(())
        })
    }
}
