//! Declaring and looking up names.
//!
//! A function is walked to its end before those inside it, which then know all its variables. A
//! clock ticks along the walk, and tells whether a variable is declared before a function can run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use langyard_ast::{Ast, NodeId, Setting, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Candidate, Function, FunctionId, Otherwise, Resolution, Role, Scope, ScopeId, Variable,
    VariableId,
};
use crate::{Environment, flow};

/// A name has no more candidates than this, so that the tables grow in step with the program.
const MAX_CANDIDATES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Name(Symbol),
    This,
    Parent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Update,
}

/// A function whose body has not been walked yet.
pub struct Deferred {
    pub node: NodeId,
    pub function: FunctionId,
    pub scope: ScopeId,
    pub has_this: bool,
    /// If it is hoisted, its variable.
    pub variable: Option<VariableId>,
}

pub struct Resolver<'a> {
    pub ast: &'a Ast,
    pub environment: &'a dyn Environment,
    pub found: Resolution,
    pub scope: ScopeId,
    pub is_text_order: bool,
    pub deferred: Vec<Deferred>,
    /// The declarations of types, and the names of types that wait for all of those.
    pub types: FxHashMap<(ScopeId, Symbol), (NodeId, Option<VariableId>)>,
    pub type_uses: Vec<(NodeId, ScopeId)>,
    binds_early: bool,
    declares_by_assignment: bool,
    table: FxHashMap<(ScopeId, Key), VariableId>,
    captured: FxHashSet<(FunctionId, VariableId)>,
    clock: u32,
    /// The variables that have become certain, latest last.
    recent: Vec<VariableId>,
}

impl<'a> Resolver<'a> {
    pub fn new(ast: &'a Ast, environment: &'a dyn Environment) -> Self {
        let outermost = Scope {
            parent: None,
            function: 0,
            variables: Vec::new(),
            hoisted: Vec::new(),
            ended: 0,
        };
        let found = Resolution {
            scopes: vec![outermost],
            functions: vec![Function::default()],
            lookups: vec![None; ast.node_count()],
            ..Resolution::default()
        };
        Self {
            ast,
            environment,
            found,
            scope: 0,
            is_text_order: ast.has(Setting::TextOrder),
            deferred: Vec::new(),
            types: FxHashMap::default(),
            type_uses: Vec::new(),
            binds_early: ast.has(Setting::EarlyBinding),
            declares_by_assignment: !ast.has(Setting::DeclaredNames)
                && !ast.has(Setting::EarlyBinding),
            table: FxHashMap::default(),
            captured: FxHashSet::default(),
            clock: 0,
            recent: Vec::new(),
        }
    }

    pub fn run(mut self) -> Resolution {
        let root = self.ast.root();
        for (name, _) in self.environment.parameters() {
            let variable =
                self.declare_key(self.ast.symbol(name).map(Key::Name), Role::Parameter, root, root);
            self.found.parameters.push(variable);
        }
        self.bind_preludes();
        self.statements(root, self.ast.body());
        let mut due = self.schedule();
        while let Some(next) = due.pop() {
            self.function(&next);
            due.extend(self.schedule());
        }
        for (name, scope) in std::mem::take(&mut self.type_uses) {
            self.look_up_type(name, scope);
        }
        self.found
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    /// Runs `walk` in a new scope, which `node` opens.
    pub fn scoped(
        &mut self,
        node: NodeId,
        function: Option<FunctionId>,
        walk: impl FnOnce(&mut Self),
    ) {
        let (outer, inner) = (self.scope, self.found.scopes.len());
        let function = function.unwrap_or(self.found.scopes[outer].function);
        self.found.scopes.push(Scope {
            parent: Some(outer),
            function,
            variables: Vec::new(),
            hoisted: Vec::new(),
            ended: 0,
        });
        self.found.scope_of.insert(node, inner);
        self.scope = inner;
        walk(self);
        self.found.scopes[inner].ended = self.tick();
        self.scope = outer;
    }

    pub fn statements(&mut self, node: NodeId, body: &[NodeId]) {
        self.scoped(node, None, |this| {
            let hoisted = flow::hoisted(this.ast, body);
            // They are all made before any is bound, so each sees the others come later.
            let first = this.deferred.len();
            hoisted.iter().for_each(|&function| this.defer(function, false));
            for (index, &function) in hoisted.iter().enumerate() {
                this.deferred[first + index].variable = this.declare(function, Role::Function);
            }
            this.found.scopes[this.scope].hoisted = hoisted;
            flow::data_types(this.ast, body).for_each(|it| this.data(it));
            body.iter().for_each(|&statement| this.walk(statement));
        });
    }

    /// Walks code that may not run, so that what it declares is uncertain afterward.
    pub fn perhaps(&mut self, node: impl Into<Option<NodeId>>) {
        let mark = self.recent.len();
        node.into().into_iter().for_each(|node| self.walk(node));
        let now = self.tick();
        self.recent
            .drain(mark..)
            .for_each(|variable| self.found.variables[variable].certain.end = now);
    }

    pub fn defer(&mut self, node: NodeId, has_this: bool) {
        let (function, made) = (self.found.functions.len(), self.tick());
        let parent = Some(self.found.scopes[self.scope].function);
        self.found.functions.push(Function {
            parent,
            made,
            runs_from: made,
            ..Function::default()
        });
        self.found.function_of.insert(node, function);
        self.deferred.push(Deferred {
            node,
            function,
            scope: self.scope,
            has_this,
            variable: None,
        });
    }

    /// Declares a function that is not hoisted. It cannot run before its name is bound.
    pub fn declare_function(&mut self, node: NodeId) {
        let function = self.found.functions.len();
        self.defer(node, false);
        self.declare(node, Role::Function);
        self.found.functions[function].runs_from = self.tick();
    }

    /// Takes the functions inside the one just walked. A hoisted one cannot run before some code
    /// that mentions it does.
    fn schedule(&mut self) -> Vec<Deferred> {
        let deferred = std::mem::take(&mut self.deferred);
        let mut waiting: FxHashMap<Symbol, Vec<usize>> = FxHashMap::default();
        let mut queue = BinaryHeap::new();
        for (index, Deferred { function, scope, variable, .. }) in deferred.iter().enumerate() {
            let function = &mut self.found.functions[*function];
            if let Some(Variable { name: Some(name), first_mention, .. }) =
                variable.map(|it| &self.found.variables[it])
            {
                function.runs_from = first_mention.unwrap_or(self.found.scopes[*scope].ended);
                waiting.entry(*name).or_default().push(index);
            }
            queue.push(Reverse((function.runs_from, index)));
        }
        while let Some(Reverse((time, index))) = queue.pop().filter(|_| !waiting.is_empty()) {
            let (node, own_name) = (deferred[index].node, self.ast.name_of(deferred[index].node));
            for name in self
                .ast
                .subtree(node)
                .filter(|&it| Some(it) != own_name)
                .filter_map(|it| self.ast.name_symbol(it))
            {
                for mentioned in waiting.remove(&name).unwrap_or_default() {
                    let function = &mut self.found.functions[deferred[mentioned].function];
                    let earliest = time.max(function.made);
                    if earliest < function.runs_from {
                        function.runs_from = earliest;
                        queue.push(Reverse((earliest, mentioned)));
                    }
                }
            }
        }
        deferred
    }

    /// Declares the name in the slot `name` of `declaration`.
    pub fn declare(&mut self, declaration: NodeId, role: Role) -> Option<VariableId> {
        self.declare_name(self.ast.name_of(declaration)?, declaration, role)
    }

    pub fn declare_name(
        &mut self,
        name: NodeId,
        declaration: NodeId,
        role: Role,
    ) -> Option<VariableId> {
        let variable =
            self.declare_key(Some(Key::Name(self.ast.name_symbol(name)?)), role, declaration, name);
        self.record(name, [Candidate { variable, is_constant: false }], Otherwise::Never);
        Some(variable)
    }

    pub fn declare_key(
        &mut self,
        key: Option<Key>,
        role: Role,
        declaration: NodeId,
        place: NodeId,
    ) -> VariableId {
        let (id, now) = (self.variable(key, role, declaration, place), self.tick());
        let variable = &mut self.found.variables[id];
        if !variable.certain.contains(&now) {
            variable.certain = now..u32::MAX;
            self.recent.push(id);
        }
        id
    }

    /// The variable of this scope that has the key. It is new unless it is declared again.
    fn variable(
        &mut self,
        key: Option<Key>,
        role: Role,
        declaration: NodeId,
        place: NodeId,
    ) -> VariableId {
        let known = key.and_then(|key| self.table.get(&(self.scope, key)).copied());
        if let Some(id) = known.filter(|_| !self.is_text_order) {
            let variable = &mut self.found.variables[id];
            variable.is_redeclared = true;
            if role != Role::Implicit {
                let is_own = |it: Role| !matches!(it, Role::Implicit | Role::Import);
                self.found.duplicates.extend(
                    (is_own(variable.role) && is_own(role)).then_some((place, variable.place)),
                );
                (variable.role, variable.declaration, variable.place) = (role, declaration, place);
            }
            return id;
        }
        let id = self.found.variables.len();
        self.found.variables.push(Variable {
            name: if let Some(Key::Name(name)) = key { Some(name) } else { None },
            role,
            declaration,
            place,
            scope: self.scope,
            is_redeclared: false,
            is_assigned: false,
            is_read: false,
            is_exported: false,
            is_private: false,
            is_captured: false,
            is_captured_early: false,
            is_checked: false,
            certain: 0..0,
            since: self.clock,
            first_mention: None,
            hides: known,
        });
        self.found.scopes[self.scope].variables.push(id);
        self.table.extend(key.map(|key| ((self.scope, key), id)));
        id
    }

    pub fn record(
        &mut self,
        node: NodeId,
        candidates: impl IntoIterator<Item = Candidate>,
        otherwise: Otherwise,
    ) {
        let start = self.found.candidates.len() as u32;
        self.found.candidates.extend(candidates);
        self.found.lookups[node.index()] =
            Some((start..self.found.candidates.len() as u32, otherwise));
    }

    pub fn use_name(&mut self, node: NodeId, key: Key, access: Access) {
        let (mut candidates, is_certain) = self.candidates(node, key, access);
        let otherwise = match key {
            _ if is_certain => Otherwise::Never,
            Key::Name(_)
                if access == Access::Write
                    && self.declares_by_assignment
                    && candidates.is_empty() =>
            {
                let variable = self.declare_key(Some(key), Role::Implicit, node, node);
                candidates.push(Candidate { variable, is_constant: false });
                Otherwise::Never
            }
            Key::Name(_) if access == Access::Write && self.declares_by_assignment => {
                let variable = self.variable(Some(key), Role::Implicit, node, node);
                let declared = &mut self.found.variables[variable];
                (declared.is_checked, declared.is_assigned) = (true, true);
                Otherwise::Declares(variable as u32)
            }
            Key::Name(name) if access == Access::Read => self
                .environment
                .global(self.ast.text(name))
                .map_or(Otherwise::Undefined, |index| Otherwise::Global(index as u32)),
            _ => Otherwise::Undefined,
        };
        if candidates.is_empty() && otherwise == Otherwise::Undefined && matches!(key, Key::Name(_))
        {
            self.found.unknown.push((node, self.scope));
        }
        self.record(node, candidates, otherwise);
    }

    /// The variables that a name may mean, innermost first, and whether the last is certain.
    fn candidates(&mut self, node: NodeId, key: Key, access: Access) -> (Vec<Candidate>, bool) {
        let (user, now) = (self.found.scopes[self.scope].function, self.tick());
        let (mut function, mut made, mut runs_from) = (user, now, now);
        let (mut candidates, mut next) = (Vec::new(), Some(self.scope));
        while let Some(scope) = next.filter(|_| candidates.len() < MAX_CANDIDATES) {
            let Scope { parent, function: owner, .. } = self.found.scopes[scope];
            if owner != function {
                Function { made, runs_from, .. } = self.found.functions[function];
                function = owner;
            }
            next = parent;
            let variables = &self.found.variables;
            let mut in_scope =
                std::iter::successors(self.table.get(&(scope, key)).copied(), |&it| {
                    variables[it].hides
                });
            let is_visible = |it: &Variable| {
                owner == user
                    || it.declaration < node
                    || !matches!(it.role, Role::Variable | Role::Constant)
            };
            let Some(id) = in_scope.find(|&it| !self.is_text_order || is_visible(&variables[it]))
            else {
                continue;
            };
            let is_too_late =
                self.binds_early && scope > super::TOP_SCOPE && variables[id].since >= runs_from;
            if is_too_late || self.shadows_prelude(id, access) {
                continue;
            }
            let variable = &mut self.found.variables[id];
            let is_certain = variable.certain.contains(&runs_from);
            variable.is_checked |= !is_certain;
            variable.is_read |= access != Access::Write;
            variable.is_assigned |= access != Access::Read;
            candidates
                .push(Candidate { variable: id, is_constant: variable.role == Role::Constant });
            if owner == user {
                variable.first_mention.get_or_insert(now);
            } else {
                variable.is_captured = true;
                variable.is_captured_early |= !variable.certain.contains(&made);
                self.capture(id, user, owner);
            }
            if is_certain || self.is_text_order {
                return (candidates, is_certain);
            }
        }
        (candidates, false)
    }

    fn capture(&mut self, variable: VariableId, mut user: FunctionId, owner: FunctionId) {
        let is_outermost = self.found.variables[variable].scope <= super::TOP_SCOPE;
        while !is_outermost && user != owner && self.captured.insert((user, variable)) {
            self.found.functions[user].captures.push(variable);
            user = self.found.functions[user].parent.expect("it lies inside the owner");
        }
    }

    fn look_up_type(&mut self, name: NodeId, scope: ScopeId) {
        let Some(symbol) = self.ast.name_symbol(name) else { return };
        let mut scopes =
            std::iter::successors(Some(scope), |&scope| self.found.scopes[scope].parent);
        match scopes.find_map(|scope| self.types.get(&(scope, symbol))) {
            Some(&(declaration, variable)) => {
                variable
                    .into_iter()
                    .for_each(|variable| self.found.variables[variable].is_read = true);
                self.found.type_of.insert(name, declaration);
            }
            None if crate::types::builtin_names().any(|it| it == self.ast.type_name(name)) => {}
            None if self.environment.extension_types().contains(&self.ast.type_name(name)) => {}
            None => self.found.unknown_types.push((name, scope)),
        }
    }
}
