//! The inspections that ask what a program declares and uses.

use langyard_ast::{BinaryOp, Conventions, ENTRY_FUNCTION, Kind, NodeId, UnaryOp, View};
use langyard_core::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parameter::{Name, Number, Type};
use super::program::CLASSES;
use super::{Search, inspections, type_text};
use crate::types::usual_name;

/// The role of the method that redefines each operator.
const OPERATORS: [(&str, Role); 15] = [
    ("+", Role::Add),
    ("-", Role::Subtract),
    ("*", Role::Multiply),
    ("/", Role::Divide),
    ("%", Role::Remainder),
    ("**", Role::Power),
    ("==", Role::Equals),
    ("!=", Role::Equals),
    ("<", Role::Compare),
    ("<=", Role::Compare),
    (">", Role::Compare),
    (">=", Role::Compare),
    ("!", Role::Not),
    ("[]", Role::Get),
    ("in", Role::Contains),
];

inspections! {
    "Assigns"(Name): "an assignment to it, or its declaration as a variable or a field" => assigns,
    "Calls"(Name): "a call or a composition of that function or method, or that goal" => |it, node| {
        let is_composed = it.is(node, Kind::Name) && it.program.is_in(node, &[Kind::Compose]);
        it.program.callee(node).or(is_composed.then_some(node)).is_some_and(|callee| it.is_named(callee))
    },
    "Declares"(Name): "any declaration of it; under a binding, other than the binding's own" => |it, node| {
        let is_own = it.bound.is_some() && it.is_subject(node);
        (it.program.is_definition(node) || it.program.is_storage(node)) && it.is_named(node) && !is_own
    },
    "DeclaresAttribute"(Name): "a field of a class or a structure" => |it, node| {
        let is_field = it.program.is_storage(node) || it.is(node, Kind::Parameter);
        is_field && (it.program.is_in(node, CLASSES) || it.program.is_in(node, &[Kind::Structure])) && it.is_named(node)
    },
    "DeclaresClass"(Name): "a class" => |it, node| it.declares(node, Kind::Class),
    "DeclaresComputation"(Name): "a function, a procedure or a method that is not inside another" => |it, node| {
        it.program.computation(node).is_some() && it.program.function_around(node).is_none() && it.is_named(node)
    },
    "DeclaresComputationWithArity" | "HasArity"(Number(None), Name): "one with so many parameters; under a binding, the binding itself" => |it, node| {
        let is_meant = match it.arguments.get(1) {
            Some(_) => it.program.name(node).is_some_and(|name| it.is_wanted(1, name)),
            None => it.is_subject(node),
        };
        is_meant && it.program.computation(node).is_some_and(|found| found.parameters.len() == it.number(0))
    },
    "DeclaresEntryPoint"(): "a function `main` at the top" => is_entry_point,
    "DeclaresEnumeration"(Name): "an enum" => |it, node| it.declares(node, Kind::Enum),
    "DeclaresFunction"(Name): "a function that gives a value, or a variable that starts as such a lambda" => |it, node| {
        it.program.gives_value(node) == Some(true) && it.is_named(node)
    },
    "DeclaresInterface"(Name): "an interface" => |it, node| it.declares(node, Kind::Interface),
    "DeclaresMethod"(Name): "a method" => |it, node| it.program.is_method(node) && it.is_named(node),
    "DeclaresPrimitive"(Name): "a method that redefines that operator, such as `__add` for `+`" => |it, node| {
        let redefines = |&(sign, role): &(&str, Role)| {
            it.is_wanted(0, sign) && it.program.name(node).is_some_and(|name| Conventions::of(it.ast).has_role(name, role))
        };
        it.program.is_method(node) && OPERATORS.iter().any(redefines)
    },
    "DeclaresProcedure"(Name): "a function that gives no value" => |it, node| {
        it.program.gives_value(node) == Some(false) && it.is_named(node)
    },
    "DeclaresRecursively"(Name): "a function or a method that reaches itself, directly or not; with no name, the binding" => |it, node| {
        (if it.arguments.is_empty() { it.is_subject(node) } else { it.is_named(node) }) && it.is_among(node, || recursive(it))
    },
    "DeclaresSuperclass" | "Inherits"(Name): "a class whose parent that is" => |it, node| {
        matches!(it.ast.view(node), View::Class { parent: Some(parent), .. } | View::Object { parent: Some(parent), .. } if it.is_named(parent))
    },
    "DeclaresTypeAlias"(Name): "an alias" => |it, node| it.declares(node, Kind::Alias),
    "DeclaresTypeSignature" | "HasTypeSignature"(Name): "a function or a variable whose type is stated" => |it, node| {
        it.is_named(node) && it.program.typing(node).is_some()
    },
    "DeclaresVariable"(Name): "a variable or a constant" => |it, node| it.program.is_variable(node) && it.is_named(node),
    "Delegates"(Name): "a call of a function or a method that the program declares, and that is not empty" => delegates,
    "HasBinding"(): "any definition" => |it, node| it.program.is_definition(node),
    "Instantiates"(Name): "a call of that class or structure" => |it, node| {
        it.program.instantiated(node).is_some_and(|class| it.is_named(class))
    },
    "Raises" | "UsesExceptions"(): "a `Throw`, or a call of `throw`" => |it, node| {
        it.is(node, Kind::Throw) || it.program.calls_builtin(node, &["throw"])
    },
    "Rescues"(Name): "a `Catch` with that variable or type" => |it, node| match it.ast.view(node) {
        View::Catch { name, annotation, .. } => {
            it.arguments.is_empty() || name.into_iter().chain(annotation).any(|part| it.is_named(part))
        }
        _ => false,
    },
    "SubordinatesDeclarationsTo"(Name, Name): "a function of the second name that declares the first inside itself" => |it, node| {
        subordinates(it, node, |outer| it.program.name(outer).is_some_and(|name| it.is_wanted(1, name)))
    },
    "SubordinatesDeclarationsToEntryPoint"(Name): "the same for the entry point" => |it, node| {
        subordinates(it, node, |outer| is_entry_point(it, outer))
    },
    "TypesAs"(Type): "that the binding has this type, as in `int -> [int] -> bool`" => |it, node| {
        it.is_subject(node) && it.program.typing(node).is_some_and(|found| it.is_type(&found.whole(), 0))
    },
    "TypesParameterAs"(Number(None), Type): "that its parameter of this index, from 0, has this type" => |it, node| {
        let parameters = it.is_subject(node).then(|| it.program.typing(node)?.parameters).flatten();
        parameters.is_some_and(|found| found.get(it.number(0)).is_some_and(|found| it.is_type(found, 1)))
    },
    "TypesReturnAs"(Type): "that its result has this type" => |it, node| {
        it.is_subject(node) && it.program.typing(node).is_some_and(|found| found.parameters.is_some() && it.is_type(&found.result, 0))
    },
    "Uses" | "HasUsage"(Name): "a mention of it, other than a declaration" => |it, node| it.program.is_mention(node) && it.is_named(node),
    "UsesArithmetic" | "UsesMath"(): "`+ - * / % **`, also in an assignment, and negation" => |it, node| {
        use BinaryOp::{Add, Divide, FloatDivide, Multiply, Power, Remainder, Subtract};
        matches!(
            it.ast.view(node),
            View::Binary { op: Add | Subtract | Multiply | Divide | FloatDivide | Remainder | Power, .. }
                | View::Unary { op: UnaryOp::Negate, .. }
                | View::Step { .. }
        )
    },
    "UsesConditional" | "UsesIf"(): "an `If`" => |it, node| it.is(node, Kind::If),
    "UsesDirectRecursion"(): "that the binding, or with none any function, mentions itself" => |it, node| {
        let named = it.program.meaning(node).filter(|&function| it.program.contains(function, node));
        let sent = it.program.function_around(node).filter(|&method| {
            let is_to_this = matches!(it.ast.view(node), View::Member { object, .. } if it.is(object, Kind::This));
            (is_to_this && it.program.is_method(method) || it.is(node, Kind::Goal)) && it.program.name(method) == it.program.name(node)
        });
        named.or(sent).is_some_and(|function| it.program.computation(function).is_some() && it.is_subject(function))
    },
    "UsesDynamicMethodOverload"(): "two methods of one class with the same name and different counts of parameters, or a method of several equations" => |it, node| {
        let is_equation = |arm: NodeId| it.is(arm, Kind::Equation);
        let body = it.program.computation(node).filter(|_| it.program.is_method(node)).map(|method| method.body);
        overloads(it, node, |one, other| one != other) || body.is_some_and(|body| it.ast.children(body).filter(|&arm| is_equation(arm)).count() > 1)
    },
    "UsesDynamicPolymorphism"(Name): "a use of a method that several classes declare" => |it, node| {
        let candidates = it.program.message(node).map_or(&[][..], |name| it.program.members_named(name));
        let mut classes = candidates.iter().filter(|&&method| it.program.is_method(method)).map(|&method| it.program.parent(method));
        it.is_named(node) && classes.next().is_some_and(|first| classes.any(|other| other != first))
    },
    "UsesExceptionHandling"(): "a `Try`" => |it, node| it.is(node, Kind::Try),
    "UsesFor"(): "a `For`, a `ForEach` or a `Comprehension`" => |it, node| matches!(it.ast.kind(node), Kind::For | Kind::ForEach | Kind::Comprehension),
    "UsesForEach"(): "a `ForEach`" => |it, node| it.is(node, Kind::ForEach),
    "UsesForLoop"(): "a `For`, with its three clauses" => |it, node| it.is(node, Kind::For),
    "UsesInheritance"(): "a class with a parent" => |it, node| matches!(it.ast.view(node), View::Class { parent: Some(_), .. } | View::Object { parent: Some(_), .. }),
    "UsesLambda"(): "a `Lambda`" => |it, node| it.is(node, Kind::Lambda),
    "UsesLogic"(): "`And`, `Or` or `Not`" => |it, node| matches!(it.ast.kind(node), Kind::And | Kind::Or | Kind::Not),
    "UsesLoop"(): "any loop" => |it, node| {
        matches!(it.ast.kind(node), Kind::While | Kind::DoWhile | Kind::For | Kind::ForEach | Kind::Repeat)
    },
    "UsesObjectComposition"(): "a field that is given a new instance" => |it, node| {
        let value = match it.ast.view(node) {
            View::Assign { target, value } if matches!(it.ast.view(target), View::Member { object, .. } if it.is(object, Kind::This)) => Some(value),
            _ => it.program.value_of(node).filter(|_| it.program.is_in(node, CLASSES)),
        };
        value.and_then(|value| it.program.instantiated(value)).is_some()
    },
    "UsesPrint"(): "a call of `print`" => |it, node| it.program.calls_builtin(node, &["print"]),
    "UsesRepeat"(): "a `Repeat`" => |it, node| it.is(node, Kind::Repeat),
    "UsesStaticMethodOverload" | "UsesStaticPolymorphism"(): "two methods of one class with the same name" => |it, node| {
        overloads(it, node, |_, _| true)
    },
    "UsesSwitch"(): "a `Switch` or a `Match`" => |it, node| it.is(node, Kind::Switch) || it.is(node, Kind::Match),
    "UsesType"(Name): "that type, by any of its names" => |it, node| {
        let is_wanted = |name| it.is_wanted(0, name) || it.arguments.first().map(|it| usual_name(it)) == Some(usual_name(name));
        (it.is(node, Kind::NamedType) || it.is(node, Kind::TypeVariable)) && it.program.name(node).is_some_and(is_wanted)
    },
    "UsesWhile"(): "a `While` or a `DoWhile`" => |it, node| it.is(node, Kind::While) || it.is(node, Kind::DoWhile),
}

impl Search<'_> {
    pub(super) fn is(&self, node: NodeId, kind: Kind) -> bool {
        self.ast.kind(node) == kind
    }

    pub(super) fn declares(&self, node: NodeId, kind: Kind) -> bool {
        self.is(node, kind) && self.is_named(node)
    }

    /// A part of a function's type has brackets if it is a function itself, which a rule may leave out.
    fn is_type(&self, found: &str, argument: usize) -> bool {
        let is_it = |wanted: &String| {
            found == wanted || wanted.contains("->") && found == format!("({wanted})")
        };
        type_text::of_rule(&self.arguments[argument]).iter().any(is_it)
    }
}

fn assigns(it: &Search<'_>, node: NodeId) -> bool {
    match it.ast.view(node) {
        View::Assign { target, .. } | View::Step { target, .. } => {
            it.arguments.is_empty() || it.is_named(target)
        }
        View::Compound { operation } => {
            it.arguments.is_empty()
                || it.ast.children(operation).next().is_some_and(|target| it.is_named(target))
        }
        _ => it.program.is_storage(node) && it.is_named(node),
    }
}

fn is_entry_point(it: &Search<'_>, node: NodeId) -> bool {
    (it.is(node, Kind::Function)
        || it.is(node, Kind::Constant) && it.ast.has(langyard_ast::Setting::Curried))
        && it.program.is_in(node, &[Kind::Program])
        && it.program.name(node) == Some(ENTRY_FUNCTION)
}

fn delegates(it: &Search<'_>, node: NodeId) -> bool {
    let Some(callee) = it
        .program
        .callee(node)
        .filter(|&callee| it.is_named(callee) && !it.program.is_built_in_namesake(callee))
    else {
        return false;
    };
    let methods = it.program.message(callee).map_or(&[][..], |name| it.program.members_named(name));
    let mut called = it.program.meaning(callee).into_iter().chain(methods.iter().copied());
    called.any(|function| {
        it.program
            .computation(function)
            .is_some_and(|found| !it.program.statements(&found.body).is_empty())
    })
}

fn subordinates(it: &Search<'_>, node: NodeId, is_parent: impl Fn(NodeId) -> bool) -> bool {
    let mut around =
        std::iter::successors(it.program.parent(node), |&inner| it.program.parent(inner));
    (it.program.is_definition(node) || it.program.is_variable(node))
        && it.is_named(node)
        && around.any(|outer| it.program.computation(outer).is_some() && is_parent(outer))
}

/// Whether a class has two methods of one name whose counts of parameters `differ`.
fn overloads(it: &Search<'_>, class: NodeId, differ: fn(usize, usize) -> bool) -> bool {
    let mut counts = FxHashMap::default();
    it.program.methods(class).any(|method| {
        let count = it.program.computation(method).map_or(0, |found| found.parameters.len());
        counts.insert(it.program.name(method), count).is_some_and(|earlier| differ(earlier, count))
    })
}

/// The computations that lie on a cycle of mentions, by Kosaraju's two searches. A member that is
/// not `This`'s own may be any of its name, so such a name is a vertex too.
fn recursive(it: &Search<'_>) -> Vec<NodeId> {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Vertex {
        Computation(NodeId),
        Message(langyard_ast::Symbol),
    }

    let (program, mut edges) = (it.program, Vec::new());
    let mut owners: Vec<Option<NodeId>> = vec![None; it.ast.node_count()];
    for node in it.ast.subtree(it.ast.root()).rev() {
        let outer = program.parent(node).and_then(|parent| owners[parent.index()]);
        owners[node.index()] = program.computation(node).map(|_| node).or(outer);
        let is_called = it.is(node, Kind::Goal)
            || program.parent(node).and_then(|call| program.callee(call)) == Some(node);
        let sent = program.message(node).filter(|_| {
            is_called && !it.is(node, Kind::Super) && !program.is_built_in_namesake(node)
        });
        let target = program.meaning(node).map(Vertex::Computation).or(sent.map(Vertex::Message));
        edges.extend(outer.map(Vertex::Computation).zip(target));
        if program.computation(node).is_some() && program.is_found_by_name(node) {
            let name = it.ast.name_of(node).and_then(|name| it.ast.name_symbol(name));
            edges.extend(name.map(|name| (Vertex::Message(name), Vertex::Computation(node))));
        }
    }
    let (mut forward, mut backward): (FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>) =
        Default::default();
    for &(from, to) in &edges {
        forward.entry(from).or_default().push(to);
        backward.entry(to).or_default().push(from);
    }
    let (mut finished, mut seen) = (Vec::new(), FxHashSet::default());
    for &(start, _) in &edges {
        let mut path = Vec::from_iter(seen.insert(start).then_some(start));
        while let Some(last) = path.last() {
            match forward.get_mut(last).and_then(Vec::pop) {
                Some(next) => path.extend(seen.insert(next).then_some(next)),
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut components = FxHashMap::default();
    for (component, &start) in finished.iter().rev().enumerate() {
        let mut due = vec![start];
        while let Some(vertex) = due.pop() {
            components.entry(vertex).or_insert(component);
            due.extend(backward.remove(&vertex).into_iter().flatten());
        }
    }
    let on_cycle = edges.iter().filter(|(from, to)| components[from] == components[to]);
    on_cycle
        .filter_map(
            |&(from, _)| if let Vertex::Computation(node) = from { Some(node) } else { None },
        )
        .collect()
}
