//! Compiles classes, structures, enums, namespaces and imports.

use langyard_ast::{Kind, Modifier, NodeId, View};
use langyard_runtime::MODULES;

use super::Static;
use super::body::Body;
use super::operand::Operand;
use crate::kinds::{CLASS, ENUM, NEVER, NULL, RECORD, STRUCTURE, UNSET};
use crate::support::{constant, function};
use crate::units::Found;

const MODIFIERS: [(Modifier, u32); 4] = [
    (Modifier::Private, constant::PRIVATE),
    (Modifier::Protected, constant::PROTECTED),
    (Modifier::Readonly, constant::READONLY),
    (Modifier::Static, constant::STATIC),
];

impl Body<'_, '_> {
    pub fn definition(&mut self, node: NodeId) {
        let (ast, name) = (self.ast, self.ast.name_of(node).expect("a definition has a name"));
        match ast.view(node) {
            View::Class { members, parent, .. } => self.class(node, name, members, parent),
            View::Structure { fields, .. } => self.class(node, name, fields, None),
            View::Enum { variants, .. } => {
                let text = self.string(ast.name(name));
                let made = self.support(function::NAMED, &[text], 0).of(ENUM);
                for &variant in variants {
                    let text = self.string(ast.name(variant));
                    self.support(function::ADD_VARIANT, &[made, text], 0);
                }
                self.declare(name, made);
            }
            View::Namespace { body, .. } => {
                self.enter_scope(node);
                if self.statements(body, false).kinds == NEVER {
                    return;
                }
                let (record, resolution) =
                    (self.support(function::RECORD, &[], 0).of(RECORD), self.resolution);
                let declared = resolution
                    .scope_of(node)
                    .into_iter()
                    .flat_map(|it| &resolution.scopes[it].variables);
                for &id in declared.filter(|&&id| !resolution.variables[id].is_private) {
                    self.briefly(|this| this.publish(record, Some(id), false));
                }
                self.declare(name, record);
            }
            _ => unreachable!("only these are definitions"),
        }
    }

    fn class(&mut self, node: NodeId, name: NodeId, members: &[NodeId], parent: Option<NodeId>) {
        let (ast, site, unset) = (self.ast, self.site(node), Operand::constant(UNSET, 0));
        let (kinds, tag) = if ast.kind(node) == Kind::Structure {
            (STRUCTURE, constant::STRUCT)
        } else {
            (CLASS, constant::OBJECT)
        };
        self.enter_scope(node);
        let parent = parent.map_or(unset, |it| self.value(it));
        let head = [
            self.string(ast.name(name)),
            Operand::word(self.identity(node)),
            parent,
            Operand::word(tag),
        ];
        let class = self.support(function::BEGIN_CLASS, &head, site).of(kinds);
        let (class, mut statics) = (self.root(class), Vec::new());
        if let Some(scope) = self.resolution.scope_of(node) {
            // With no parent it holds anything but a class, since a variable that is read is never unset.
            self.write(
                self.resolution.scopes[scope].variables[0],
                if parent.kinds == UNSET { Operand::constant(NULL, 0) } else { parent },
            );
        }
        for (member, modifiers) in members.iter().map(|&it| ast.unmodified(it)) {
            let Some(text) = ast.name_of(member).map(|it| self.string(ast.name(it))) else {
                continue;
            };
            let (is_method, literal) =
                (ast.kind(member) == Kind::Function, self.literal_of(member));
            let is_computed = literal.is_none() && self.resolution.function_of(member).is_some();
            let mut flags: u32 =
                MODIFIERS.iter().filter(|it| modifiers.has(it.0)).map(|it| it.1).sum();
            flags |= u32::from(ast.kind(member) == Kind::Constant) * constant::READONLY;
            let widens = ast.name_of(member).is_some_and(|it| self.unit.widening.applies_to(it));
            flags |= u32::from(widens) * constant::WIDENS;
            flags |= if is_method {
                constant::METHOD
            } else {
                u32::from(is_computed) * constant::COMPUTED
            };
            let is_late = modifiers.has(Modifier::Static) && !is_method;
            statics.extend(
                (is_late && (is_computed || literal.is_some())).then_some((text, member, literal)),
            );
            self.briefly(|this| {
                let value = match literal {
                    _ if is_late => unset,
                    Some(literal) => this.value(literal),
                    None if is_computed => this.make_closure(member),
                    None => unset,
                };
                this.support(function::ADD_MEMBER, &[class, text, Operand::word(flags), value], 0);
            });
        }
        self.declare(name, class);
        for (text, member, literal) in statics {
            self.briefly(|this| {
                let value = if let Some(literal) = literal {
                    this.value(literal)
                } else {
                    let initializer = this.make_closure(member);
                    this.call_value(initializer, None, &[], site)
                };
                this.support(function::SET_STATIC, &[class, text, value], 0);
            });
        }
    }

    /// The value of a field, if no code need run for it.
    fn literal_of(&self, member: NodeId) -> Option<NodeId> {
        let (View::Variable { value, .. }
        | View::Constant { value, .. }
        | View::Parameter { default: value, .. }) = self.ast.view(member)
        else {
            return None;
        };
        value.filter(|&it| {
            matches!(
                self.ast.kind(it),
                Kind::Null | Kind::True | Kind::False | Kind::Int | Kind::Float | Kind::String
            )
        })
    }

    pub fn import(&mut self, node: NodeId, path: &str) {
        let (site, is_whole) = (self.site(node), self.ast.kind(node) == Kind::Import);
        let built_in =
            MODULES.into_iter().find(|&it| it == path && !self.unit.links.contains_key(&node));
        let exports = built_in.map(|it| self.compiler.host.exports(it)).unwrap_or_default();
        let module = match built_in {
            // Each use of it has been compiled to the export itself.
            Some(module) if !self.compiler.units.escaping.contains(module) => None,
            Some(module) => Some(self.once(Static::BuiltIn(module), |this| {
                let record = this.support(function::RECORD, &[], 0).of(RECORD);
                let record = this.root(record);
                for name in &exports {
                    let (key, value) = (this.string(name), this.built_in((module, name)));
                    this.support(function::INSERT, &[record, key, value], 0);
                }
                record
            })),
            None => Some(self.module(node, path)),
        };
        for (variable, name) in self.unit.bound(node) {
            self.briefly(|this| {
                let value = match module {
                    _ if is_whole => module.unwrap_or(Operand::constant(NULL, 0)),
                    None if exports.contains(&name) => this.built_in((path, name)),
                    _ => {
                        let module =
                            module.unwrap_or_else(|| this.support(function::RECORD, &[], 0));
                        let names = [name, path].map(|it| this.string(it));
                        this.support(function::EXPORT_OF, &[module, names[0], names[1]], site)
                    }
                };
                this.write(variable, value);
            });
        }
    }

    /// The record of the file that an import or a call of `Lib.load` means.
    pub fn module(&mut self, node: NodeId, path: &str) -> Operand {
        let (site, text) = (self.site(node), self.string(path));
        let message = match &self.unit.links[&node] {
            &Found::Module(unit) => {
                let [address, code] =
                    [self.address_of(Static::Module(unit)), self.compiler.entry(unit, 0)]
                        .map(Operand::word);
                return self
                    .support(function::IMPORT_MODULE, &[address, code, text], site)
                    .of(RECORD);
            }
            Found::Entry => return self.fail(function::REFUSE_CYCLE, &[text], site),
            Found::Missing if self.ast.kind(node) == Kind::Call => {
                format!("Lib.load: {path}.clslib is not found")
            }
            Found::Missing => format!("module '{path}' not found"),
            Found::Unusable(why) => why.clone(),
        };
        let message = self.string(&message);
        self.fail(function::FAIL, &[message], site)
    }
}
