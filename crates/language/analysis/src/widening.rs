//! Where an `Int` becomes a `Float`: when it is stored in a variable, a parameter, a field or a
//! result whose annotation itself names `Float`.

use langyard_ast::{Ast, BinaryOp, Kind, NodeId, Setting, UnaryOp, View, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Environment;
use crate::resolve::{Resolution, VariableId};
use crate::types::{signatures, usual_name};

#[derive(Debug, Default)]
pub struct Widening {
    /// The `Name` in each such declaration or assignment, and each function with such a result.
    places: FxHashSet<NodeId>,
    /// The variables whose last declaration is such.
    variables: FxHashSet<VariableId>,
    /// The initializers and assigned values that cannot be an `Int`, and so need no test.
    floats: FxHashSet<NodeId>,
}

struct Finder<'a> {
    ast: &'a Ast,
    resolution: &'a Resolution,
    /// The annotations that `Signature` nodes give.
    signatures: FxHashMap<NodeId, NodeId>,
    found: Widening,
}

impl Widening {
    pub fn new(ast: &Ast, resolution: &Resolution, environment: &dyn Environment) -> Self {
        if ast.has(Setting::FloatsOnly) {
            return Self::default();
        }
        let of_host = resolution.parameters.iter().zip(environment.parameters());
        let variables = of_host.filter(|(_, (_, written))| is_float(written)).map(|(&it, _)| it);
        let found = Self { variables: variables.collect(), ..Self::default() };
        if found.variables.is_empty() && !ast.texts().any(is_float_name) {
            return found;
        }
        let mut finder = Finder { ast, resolution, signatures: signatures(ast), found };
        finder.declarations();
        finder.stores();
        finder.found
    }

    /// For the `Name` of a declaration or an assignment, or a function for its result.
    pub fn applies_to(&self, place: NodeId) -> bool {
        self.places.contains(&place)
    }

    /// The same where `value` is stored, unless that is sure to be no `Int`.
    pub fn applies_to_store(&self, place: NodeId, value: NodeId) -> bool {
        self.applies_to(place) && !self.floats.contains(&value)
    }

    pub fn applies_to_variable(&self, variable: VariableId) -> bool {
        self.variables.contains(&variable)
    }
}

/// Whether a type that a host has written is `Float`, perhaps with `Null`.
pub fn is_float(written: &str) -> bool {
    let mut members = written.split('|').map(|it| usual_name(it.trim())).filter(|&it| it != "Null");
    members.next() == Some("Float") && members.next().is_none()
}

fn is_float_name(name: &str) -> bool {
    usual_name(name) == "Float"
}

impl Finder<'_> {
    fn declarations(&mut self) {
        let ast = self.ast;
        for node in ast.all([Kind::Function, Kind::Lambda]) {
            let (View::Function { parameters, result, .. }
            | View::Lambda { parameters, result, .. }) = ast.view(node)
            else {
                continue;
            };
            let (mut stated, mut result) = match self.signatures.get(&node).map(|&it| ast.view(it))
            {
                Some(View::FunctionType { parameters, result }) => (parameters.to_vec(), result),
                _ => (Vec::new(), result),
            };
            // Under `Curried`, the type of the later parameters is written as a result.
            while let Some(View::FunctionType { parameters: later, result: last }) =
                result.map(|it| ast.view(it))
                && (1..parameters.len()).contains(&stated.len())
            {
                stated.extend(later);
                result = last;
            }
            self.signatures.extend(parameters.iter().copied().zip(stated.iter().copied()));
            self.found.places.extend(result.filter(|&it| self.names_float(it)).map(|_| node));
        }
        let fields = ast.all([Kind::Variant]).flat_map(|it| ast.children(it).skip(1));
        let floats = Vec::from_iter(fields.filter(|&it| self.names_float(it)));
        self.found.places.extend(floats);
        for node in ast.all([Kind::Variable, Kind::Constant, Kind::Parameter]) {
            let (View::Variable { name, annotation, .. }
            | View::Constant { name, annotation, .. }
            | View::Parameter { name, annotation, .. }) = ast.view(node)
            else {
                continue;
            };
            let annotation = annotation.or_else(|| self.signatures.get(&node).copied());
            if annotation.is_some_and(|it| self.names_float(it)) {
                let variable = self.resolution.variable_of(name);
                self.found.places.insert(name);
                self.found
                    .variables
                    .extend(variable.filter(|&it| self.resolution.variables[it].place == name));
            }
        }
    }

    fn stores(&mut self) {
        let ast = self.ast;
        // A variable that is declared again has the annotation of the latest declaration so far.
        // A function can be called after any of them, and goes by the last.
        let mut latest: FxHashMap<VariableId, bool> = FxHashMap::default();
        for node in ast.all([Kind::Variable, Kind::Constant, Kind::Assign]) {
            let (place, value) = match ast.view(node) {
                View::Variable { name, value, .. } | View::Constant { name, value, .. } => {
                    let applies = self.found.applies_to(name);
                    latest.extend(self.resolution.variable_of(name).map(|it| (it, applies)));
                    (name, value)
                }
                View::Assign { target, value } => {
                    let mut meant = self.resolution.lookup(target).0.iter().map(|it| it.variable);
                    let is_above = |&it: &VariableId| self.resolution.variables[it].place < target;
                    let variable = meant.clone().find(is_above).or_else(|| meant.next());
                    let applies = variable.is_some_and(|it| {
                        let so_far = latest.get(&it).filter(|_| !self.is_nested(target, it));
                        so_far.copied().unwrap_or(self.found.applies_to_variable(it))
                    });
                    self.found.places.extend(applies.then_some(target));
                    (target, Some(value))
                }
                _ => continue,
            };
            let value = value.filter(|_| self.found.applies_to(place));
            self.found.floats.extend(value.filter(|&it| self.number(it) == Some(Kind::Float)));
        }
    }

    /// Whether `target` lies in a function inside the one that declares `variable` more than once.
    fn is_nested(&self, target: NodeId, variable: VariableId) -> bool {
        let (ast, variable) = (self.ast, &self.resolution.variables[variable]);
        let holds = |function, node| (ast.first_inside(function)..function).contains(&node);
        variable.is_redeclared
            && variable.is_captured
            && ast
                .all([Kind::Function, Kind::Lambda])
                .any(|it| holds(it, target) && !holds(it, variable.place))
    }

    /// `Float`, or a union of it with built-in types that take no `Int`.
    fn names_float(&self, annotation: NodeId) -> bool {
        let built_in = |node| match self.ast.view(node) {
            View::NamedType { name, .. } if self.resolution.type_of(name).is_none() => {
                usual_name(self.ast.type_name(name))
            }
            View::LiteralType { value } if self.ast.kind(value) != Kind::Int => "String",
            _ => "Any",
        };
        let members = match self.ast.view(annotation) {
            View::UnionType { members } => members,
            _ => &[annotation],
        };
        members.iter().any(|&it| built_in(it) == "Float")
            && members.iter().all(|&it| !matches!(built_in(it), "Int" | "Any"))
    }

    /// `Int` or `Float`, for arithmetic on literals and on variables that hold floats.
    fn number(&self, node: NodeId) -> Option<Kind> {
        use BinaryOp::{Add, Divide, FloatDivide, Multiply, Subtract};
        match self.ast.view(node) {
            View::Int { .. } | View::Float { .. } => Some(self.ast.kind(node)),
            View::Name { .. } => match self.resolution.lookup(node).0 {
                [only] if !self.resolution.variables[only.variable].is_redeclared => {
                    self.found.applies_to_variable(only.variable).then_some(Kind::Float)
                }
                _ => None,
            },
            View::Unary { op: UnaryOp::Negate, operand } => with_stack(|| self.number(operand)),
            View::Binary { op: Add | Subtract | Multiply | Divide | FloatDivide, left, right } => {
                let sides = with_stack(|| Some([self.number(left)?, self.number(right)?]))?;
                Some(if sides.contains(&Kind::Float) { Kind::Float } else { Kind::Int })
            }
            _ => None,
        }
    }
}
