//! The inspections of what only functional, object or logic programs have.

use langyard_ast::{Kind, NodeId, Sort, View};

use super::Parameter::Name;
use super::{Search, inspections};

inspections! {
    "DeclaresFact"(Name): "a `Fact`" => |it, node| it.declares(node, Kind::Fact),
    "DeclaresObject"(Name): "a named `Object`" => |it, node| it.declares(node, Kind::Object),
    "DeclaresPredicate"(Name): "a `Fact` or a `Rule`" => |it, node| it.declares(node, Kind::Fact) || it.declares(node, Kind::Rule),
    "DeclaresRule"(Name): "a `Rule`" => |it, node| it.declares(node, Kind::Rule),
    "HasRedundantGuards"(): "a smell: an only guard, which always holds" => |it, node| match it.ast.view(node) {
        View::Guard { test, .. } => {
            let is_only = it.program.parent(node).is_some_and(|all| it.ast.children(all).nth(1).is_none());
            is_only && test.is_none_or(|test| it.is(test, Kind::True))
        }
        _ => it.guard(node).is_some_and(|test| it.is(test, Kind::True)),
    },
    "HasRedundantReduction"(): "a smell: an `Evaluate` into a variable, with nothing to compute" => |it, node| {
        matches!(it.ast.view(node), View::Evaluate { target, value } if it.is(target, Kind::NamePattern)
            && (it.ast.children(value).next().is_none() || it.is(value, Kind::Goal)))
    },
    "Implements"(Name): "a class with that interface" => |it, node| {
        matches!(it.ast.view(node), View::Class { interfaces, .. } if interfaces.iter().any(|&one| it.is_named(one)))
    },
    "IncludeMixin" | "Includes"(Name): "a class or an object with that mixin" => |it, node| {
        it.mixins(node).iter().any(|&mixin| it.arguments.is_empty() || it.is_named(mixin))
    },
    "ShouldUseOtherwise"(): "a smell: a guard that is `true`" => |it, node| it.guard(node).is_some_and(|test| it.is(test, Kind::True)),
    "UsesAnonymousVariable"(): "a `Wildcard`" => |it, node| it.is(node, Kind::Wildcard),
    "UsesComposition"(): "a `Compose`" => |it, node| it.is(node, Kind::Compose),
    "UsesComprehension" | "UsesForComprehension"(): "a `Comprehension`" => |it, node| it.is(node, Kind::Comprehension),
    "UsesCut"(): "a smell: the goal `!`" => |it, node| it.is_goal(node, &["!"]),
    "UsesFail"(): "a smell: the goal `fail` or `false`" => |it, node| it.is_goal(node, &["fail", "false"]),
    "UsesFindall"(): "a `Findall`" => |it, node| it.is(node, Kind::Findall) || it.is_goal(node, &["findall"]),
    "UsesForall"(): "a `Forall`" => |it, node| it.is(node, Kind::Forall) || it.is_goal(node, &["forall"]),
    "UsesGuards"(): "a guard" => |it, node| it.is(node, Kind::Guard) || it.guard(node).is_some(),
    "UsesMixins"(): "a class or an object with any mixin" => |it, node| !it.mixins(node).is_empty(),
    "UsesNot"(): "a `NotProvable`, or the goal `not`" => |it, node| it.is(node, Kind::NotProvable) || it.is_goal(node, &["not"]),
    "UsesOtherwise"(): "a `Guard` without a test" => |it, node| matches!(it.ast.view(node), View::Guard { test: None, .. }),
    "UsesPatternMatching"(): "a pattern other than a name. In a logic program, only the heads count" => |it, node| {
        let patterns = match it.ast.view(node) {
            View::Fact { terms, .. } | View::Rule { terms, .. } => terms,
            View::Unpack { pattern, .. } | View::Generator { pattern, .. } => return !it.is(pattern, Kind::NamePattern),
            _ => it.ast.arm(node).map_or(&[][..], |(patterns, ..)| patterns),
        };
        patterns.iter().any(|&one| !it.is(one, Kind::NamePattern) && Sort::Pattern.admits(it.ast.kind(one)))
    },
    "UsesTemplateMethod"(): "a call on `This` of a method that its class leaves without a body, or to its heirs" => template_method,
    "UsesUnificationOperator"(): "a smell: a `Unify`" => |it, node| it.is(node, Kind::Unify),
    "UsesYield"(): "a `Yield`" => |it, node| it.is(node, Kind::Yield),
}

impl<'a> Search<'a> {
    /// The test of a `Guard`, or the guard of an arm.
    fn guard(&self, node: NodeId) -> Option<NodeId> {
        if let View::Guard { test, .. } = self.ast.view(node) {
            test
        } else {
            self.ast.arm(node)?.1
        }
    }

    fn mixins(&self, node: NodeId) -> &'a [NodeId] {
        match self.ast.view(node) {
            View::Class { mixins, .. } | View::Object { mixins, .. } => mixins,
            _ => &[],
        }
    }

    fn is_goal(&self, node: NodeId, names: &[&str]) -> bool {
        self.is(node, Kind::Goal)
            && self.program.name(node).is_some_and(|name| names.contains(&name))
    }
}

fn template_method(it: &Search<'_>, node: NodeId) -> bool {
    let program = it.program;
    let is_on_this = |&callee: &NodeId| matches!(it.ast.view(callee), View::Member { object, .. } if it.is(object, Kind::This));
    let Some(name) = program.callee(node).filter(is_on_this).and_then(|it| program.message(it))
    else {
        return false;
    };
    let mut around = std::iter::successors(Some(node), |&inner| program.function_around(inner));
    let Some(class) = around.find(|&it| program.is_method(it)).and_then(|it| program.parent(it))
    else {
        return false;
    };
    let methods = program.members_named(name);
    let is_heir = |heir: NodeId| match it.ast.view(heir) {
        View::Class { parent, mixins, .. } | View::Object { parent, mixins, .. } => {
            parent.iter().chain(mixins).any(|&name| program.meaning(name) == Some(class))
        }
        _ => false,
    };
    match methods.iter().find(|&&method| program.parent(method) == Some(class)) {
        Some(&own) => program.computation(own).is_some_and(|own| it.is(own.body, Kind::Nil)),
        None => methods.iter().filter_map(|&method| program.parent(method)).any(is_heir),
    }
}
