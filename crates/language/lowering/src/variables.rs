//! Where variables live, and reading, writing and declaring them.

use langyard_analysis::resolve::{self, Candidate, Otherwise, Resolution, Role, TOP_SCOPE};
use langyard_ast::{Kind, NodeId};
use langyard_core::{Constant, Expr, ExprId, Primitive, Storage, Tag, Variable, VariableId};

use crate::Lowering;

/// The program's own variables, which keep the resolver's ids.
pub fn all(resolution: &Resolution) -> Vec<Variable> {
    let lowered = |it: &resolve::Variable| {
        let is_outermost = it.scope <= TOP_SCOPE;
        // The methods of a class are made before the class is.
        let may_change = it.is_assigned
            || it.is_redeclared
            || it.is_captured_early
            || it.role == Role::Definition;
        let storage = match it.is_captured {
            true if is_outermost => Storage::Global,
            true if may_change => Storage::Cell,
            _ => Storage::Local,
        };
        let owner = resolution.scopes[it.scope].function;
        Variable { storage, owner, is_captured: it.is_captured, is_outermost }
    };
    resolution.variables.iter().map(lowered).collect()
}

impl Lowering<'_> {
    /// The record and the key, if the variable is one of a session.
    fn session_place(&mut self, id: VariableId) -> Option<[ExprId; 2]> {
        let variable = self.resolution.variables.get(id).filter(|it| it.scope <= TOP_SCOPE)?;
        self.session_key(self.ast.text(variable.name?))
    }

    fn session_key(&mut self, name: &str) -> Option<[ExprId; 2]> {
        let (record, _) = self.session?;
        Some([self.add(Expr::Get(record)), self.string(name)])
    }

    pub fn get(&mut self, id: VariableId) -> ExprId {
        match self.session_place(id) {
            Some(place) => self.add(Expr::Primitive(Primitive::Lookup, place.into())),
            None => self.add(Expr::Get(id)),
        }
    }

    pub fn is_set(&mut self, id: VariableId) -> ExprId {
        if self.session_place(id).is_none() {
            return self.add(Expr::IsSet(id));
        }
        let value = self.get(id);
        let is_unset = self.has_tag(Tag::Unset, value);
        self.not(is_unset)
    }

    pub fn set(&mut self, id: VariableId, value: ExprId) -> ExprId {
        match self.session_place(id) {
            Some([record, key]) => {
                self.add(Expr::Primitive(Primitive::SetElement, [record, key, value].into()))
            }
            None => self.add(Expr::Set(id, value)),
        }
    }

    /// The value of a variable, or `otherwise` if it is not declared by now.
    pub fn get_or(&mut self, id: VariableId, otherwise: ExprId) -> ExprId {
        let (is_set, value) = (self.is_set(id), self.get(id));
        self.choose(is_set, value, otherwise)
    }

    /// Stores into what the `name` of a declaration declares.
    pub fn declare(&mut self, name: NodeId, value: ExprId) -> ExprId {
        let variable = self.resolution.variable_of(name);
        self.set(variable.expect("the resolver has seen every declaration"), value)
    }

    pub fn declaration(&mut self, name: NodeId, value: Option<NodeId>) -> ExprId {
        let value = match value {
            Some(value) => self.stored(name, value),
            None => self.constant(Constant::Null),
        };
        self.declare(name, value)
    }

    /// The value as it is stored under `name`.
    pub fn stored(&mut self, name: NodeId, value: NodeId) -> ExprId {
        let lowered = self.value(value);
        self.widened_if(self.widening.applies_to_store(name, value), lowered)
    }

    pub fn widened_if(&mut self, widens: bool, value: ExprId) -> ExprId {
        if widens { self.add(Expr::Primitive(Primitive::Widen, [value].into())) } else { value }
    }

    /// The one variable that a name is sure to mean.
    pub fn certain(&self, node: NodeId) -> Option<VariableId> {
        certain(self.ast, self.resolution, node)
    }

    pub fn read(&mut self, node: NodeId) -> ExprId {
        self.builtin_export(node).unwrap_or_else(|| self.read_or(node, |this| this.undefined(node)))
    }

    fn undefined(&mut self, name: NodeId) -> ExprId {
        self.fail(name, &format!("undefined variable '{}'", self.ast.name(name)))
    }

    /// `missing` gives what happens if the name means nothing.
    pub fn read_or(&mut self, node: NodeId, missing: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let (mut candidates, otherwise) = self.resolution.lookup(node);
        let mut last = match otherwise {
            Otherwise::Never => {
                let last = candidates.split_off_last().expect("the last is certain");
                self.get(last.variable)
            }
            Otherwise::Global(index) => self.at(node, Expr::Global(index as usize)),
            Otherwise::Undefined | Otherwise::Declares(_) => missing(self),
        };
        // A later input may declare it.
        if otherwise != Otherwise::Never
            && let Some(place) = self.session_key(self.ast.name(node))
        {
            let found = self.add(Expr::Primitive(Primitive::Lookup, place.into()));
            last = self.bind(found, |this, found| {
                let is_unset = this.has_tag(Tag::Unset, found);
                this.choose(is_unset, last, found)
            });
        }
        candidates.iter().rfold(last, |later, it| self.get_or(it.variable, later))
    }

    pub fn assign(&mut self, name: NodeId, value: ExprId) -> ExprId {
        let (mut candidates, otherwise) = self.resolution.lookup(name);
        let last = match otherwise {
            Otherwise::Never => candidates.split_off_last().copied(),
            Otherwise::Declares(id) => {
                Some(Candidate { variable: id as usize, is_constant: false })
            }
            Otherwise::Global(_) | Otherwise::Undefined => None,
        };
        if let ([], Some(last)) = (candidates, last)
            && !self.is_constant(name, last)
        {
            return self.set(last.variable, value);
        }
        self.bind(value, |this, value| {
            let put = |this: &mut Self, candidate: Option<Candidate>| match candidate {
                Some(it) if this.is_constant(name, it) => {
                    this.fail(name, &format!("cannot assign to constant '{}'", this.ast.name(name)))
                }
                Some(it) => this.set(it.variable, value),
                None => this.undefined(name),
            };
            let last = put(this, last);
            candidates.iter().rfold(last, |later, &candidate| {
                let (is_set, store) = (this.is_set(candidate.variable), put(this, Some(candidate)));
                this.choose(is_set, store, later)
            })
        })
    }

    fn is_constant(&self, name: NodeId, candidate: Candidate) -> bool {
        let is_earlier = self.resolution.variables[candidate.variable].scope < TOP_SCOPE;
        let was_constant = self.session.is_some_and(|(_, all)| all.contains(self.ast.name(name)));
        candidate.is_constant || is_earlier && was_constant
    }

    /// What must run on entry to the scope that `node` opens.
    pub fn enter_scope(&mut self, node: NodeId) -> Vec<ExprId> {
        let resolution = self.resolution;
        let Some(scope) = resolution.scope_of(node) else { return Vec::new() };
        let (is_function, mut parts) = (resolution.function_of(node).is_some(), Vec::new());
        for &id in &resolution.scopes[scope].variables {
            let variable = &resolution.variables[id];
            let is_given = is_function && matches!(variable.role, Role::Parameter | Role::Hidden);
            let is_kept = self.session.is_some() && scope == TOP_SCOPE;
            if self.module.variables[id].storage == Storage::Cell {
                parts.push(self.at(node, Expr::NewCell(id)));
            }
            // A debugger asks about every variable.
            if (variable.is_checked || self.debugging.is_some()) && !is_given && !is_kept {
                let unset = self.constant(Constant::Unset);
                parts.push(self.add(Expr::Set(id, unset)));
            }
        }
        resolution.scopes[scope].hoisted.iter().for_each(|&it| parts.push(self.bind_function(it)));
        parts
    }
}

pub fn certain(
    ast: &langyard_ast::Ast,
    resolution: &Resolution,
    node: NodeId,
) -> Option<VariableId> {
    let ([only], Otherwise::Never) = resolution.lookup(node) else { return None };
    (ast.kind(node) == Kind::Name).then_some(only.variable)
}
