//! The inspections that find what a teacher would rather not see.

use langyard_ast::{BinaryOp, Conventions, Kind, NodeId, View};

use super::Parameter::{Number, Style, Words};
use super::program::Computation;
use super::{Search, inspections};

/// A name is compared with this many others, and only up to this length.
const MAX_NAMES: usize = 200;
const LONGEST_NAME: usize = 64;

inspections! {
    "DiscardsExceptions"(): "an empty `Catch`" => |it, node| {
        matches!(it.ast.view(node), View::Catch { body, .. } if it.is_empty(body))
    },
    "DoesConsolePrint"(): "a call of `print`, `println`, `puts`, `log` or `console.log`" => |it, node| {
        let written = |callee| it.ast.source().text.get(it.ast.span(callee).range());
        let is_dotted = matches!(it.program.callee(node).and_then(written), Some("console.log" | "System.out.println" | "fmt.Println"));
        is_dotted || it.program.calls_builtin(node, &["print", "println", "puts", "log"])
    },
    "DoesNilTest"(): "a comparison with `null`" => |it, node| it.compares_with(node, &[Kind::Null]),
    "DoesTypeTest"(): "`Is`, or a comparison with `type(…)`" => |it, node| {
        let compares_type = it.is_equality(node) && it.ast.children(node).any(|side| it.program.calls_builtin(side, &["type"]));
        it.is(node, Kind::Is) || compares_type
    },
    "HasAssignmentCondition"(): "an assignment as the test of an `If` or a loop" => |it, node| match it.ast.view(node) {
        View::If { test, .. } | View::DoWhile { test, .. } | View::While { test: Some(test), .. } | View::For { test: Some(test), .. } => it.is_assignment(test),
        _ => false,
    },
    "HasAssignmentReturn"(): "a `Return` of an assignment" => |it, node| it.returned(node).is_some_and(|value| it.is_assignment(value)),
    "HasDeclarationTypos"(): "two variables of one block, with names of over 3 characters at most 2 edits apart" => |it, node| {
        it.is_among(node, || misspelled_declarations(it))
    },
    "HasEmptyIfBranches"(): "an `If` with an empty branch" => |it, node| {
        it.is(node, Kind::If) && it.ast.children(node).skip(1).any(|branch| it.is_empty(branch))
    },
    "HasEmptyRepeat"(): "an empty `Repeat`" => |it, node| matches!(it.ast.view(node), View::Repeat { body, .. } if it.is_empty(body)),
    "HasLongParameterList"(Number(Some(5))): "more parameters than that" => |it, node| {
        it.program.callable(node).is_some_and(|found| found.parameters.len() > it.number(0))
    },
    "HasMisspelledIdentifiers"(Words): "a variable or a function of 3 or more characters with a part that is none of the words" => |it, node| {
        let is_known = |part: &str| it.arguments.iter().flat_map(|words| words.split([' ', ','])).any(|word| word.to_lowercase() == part);
        let name = it.program.name(node).filter(|_| it.program.is_storage(node) || it.is(node, Kind::Function));
        !it.arguments.is_empty() && name.is_some_and(|name| name.chars().count() >= 3 && !words(name).split_whitespace().all(is_known))
    },
    "HasRedundantBooleanComparison"(): "`true` or `false` as a side of `Equal`, `NotEqual`, `And` or `Or`" => |it, node| {
        let is_logical = matches!(it.ast.kind(node), Kind::And | Kind::Or);
        (is_logical || it.is_equality(node)) && it.ast.children(node).any(|side| it.is_truth(side))
    },
    "HasRedundantIf"(): "an `If` that only gives, returns or assigns `true` or else `false`" => |it, node| {
        it.is_among(node, || redundant_ifs(it))
    },
    "HasRedundantLambda"(): "a lambda that only hands its parameters to a function" => redundant_lambda,
    "HasRedundantLocalVariableReturn"(): "a variable that is declared and returned at once" => |it, node| {
        it.is_among(node, || {
            let is_needless = |&[declaration, next]: &[NodeId; 2]| {
                let is_last = |found: Computation<'_>| crate::flow::final_expression(it.ast, found.body, found.result) == Some(next);
                let implied = it.program.function_around(next).and_then(|function| it.program.callable(function)).is_some_and(is_last);
                let returned = it.returned(next).or(implied.then_some(next)).filter(|&value| it.is(value, Kind::Name));
                it.program.is_variable(declaration) && returned.is_some_and(|value| it.program.name(value) == it.program.name(declaration))
            };
            it.lists().flat_map(|list| list.array_windows().filter(|pair| is_needless(pair)).map(|pair| pair[0])).collect()
        })
    },
    "HasRedundantParameter"(): "a parameter that is never read, unless it begins with `_`" => |it, node| {
        let name = it.ast.name_of(node).filter(|_| match it.ast.kind(node) {
            Kind::Parameter => !it.program.is_in(node, &[Kind::Structure]),
            kind => kind == Kind::NamePattern && it.program.is_in(node, &[Kind::Equation]),
        });
        let variable = name.filter(|&name| !it.ast.name(name).starts_with('_')).and_then(|name| it.program.resolution.variable_of(name));
        variable.is_some_and(|variable| !it.program.resolution.variables[variable].is_read)
    },
    "HasRedundantRepeat"(): "a `Repeat` of one round" => |it, node| match it.ast.view(node) {
        View::Repeat { count, .. } => matches!(it.ast.view(count), View::Int { value: 1 } | View::Float { value: 1.0 }),
        _ => false,
    },
    "HasTooManyMethods"(Number(Some(10))): "a class or an interface with more methods than that" => |it, node| {
        it.program.methods(node).count() > it.number(0)
    },
    "HasTooShortIdentifiers"(Number(Some(3))): "a variable with a shorter name, other than `i j k x y z id`" => |it, node| {
        let is_short = |name: &str| name.chars().count() < it.number(0) && !["i", "j", "k", "x", "y", "z", "id"].contains(&name);
        it.program.is_storage(node) && it.program.name(node).is_some_and(is_short)
    },
    "HasUsageTypos"(): "a call of an undeclared name of over 3 characters, one edit from a declared one" => |it, node| {
        let callee = it.program.callee(node).filter(|&callee| it.program.resolution.is_unknown(callee));
        let declared = it.program.resolution.variables.iter().filter_map(|variable| variable.name);
        callee.is_some_and(|callee| declared.take(5 * MAX_NAMES).any(|name| is_near(it.ast.name(callee), it.ast.text(name), 1)))
    },
    "IsLongCode"(Number(Some(50))): "a block with more statements than that" => |it, node| {
        it.program.statements(&node).len() > it.number(0).max(usize::from(!it.is_list(node)))
    },
    "OverridesEqualOrHashButNotBoth"(): "a class with a method for equality or for a hash, but not both" => |it, node| {
        let has = |names: &[&str]| it.program.methods(node).any(|method| it.program.name(method).is_some_and(|name| names.contains(&name)));
        it.is(node, Kind::Class) && has(&["equals", "__equals", "==", "eql?"]) != has(&["hashCode", "hash", "__hash"])
    },
    "ReturnsNil"(): "a `Return` of `null` or of nothing" => |it, node| {
        it.is(node, Kind::Return) && it.returned(node).is_none_or(|value| it.is(value, Kind::Null))
    },
    "ShouldInvertIfCondition"(): "an `If` whose first branch is empty and whose second is not" => |it, node| {
        matches!(it.ast.view(node), View::If { then, otherwise: Some(otherwise), .. } if it.is_empty(then) && !it.is_empty(otherwise))
    },
    "UsesNamedSelfReference"(): "a class that mentions its own name" => |it, node| {
        it.program.meaning(node).is_some_and(|class| (it.is(class, Kind::Class) || it.is(class, Kind::Object)) && it.program.contains(class, node))
    },
    "UsesWrongCaseBindings" | "HasWrongCaseIdentifiers"(Style): "a variable, a function or a parameter whose name is not in that style, by default `camel`" => wrong_case,
}

impl<'a> Search<'a> {
    fn is_empty(&self, body: NodeId) -> bool {
        self.program.statements(&body).is_empty()
    }

    fn is_list(&self, node: NodeId) -> bool {
        matches!(
            self.ast.kind(node),
            Kind::Program | Kind::Block | Kind::Sequence | Kind::Namespace
        )
    }

    /// Every list of statements in the program.
    fn lists(&self) -> impl Iterator<Item = &'a [NodeId]> {
        let ast = self.ast;
        ast.subtree(ast.root()).filter_map(move |node| match ast.view(node) {
            View::Program { body, .. }
            | View::Block { body }
            | View::Sequence { body }
            | View::Namespace { body, .. } => Some(body),
            _ => None,
        })
    }

    fn is_truth(&self, node: NodeId) -> bool {
        matches!(self.ast.kind(node), Kind::True | Kind::False)
    }

    fn is_equality(&self, node: NodeId) -> bool {
        matches!(self.ast.view(node), View::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, .. })
    }

    fn compares_with(&self, node: NodeId, kinds: &[Kind]) -> bool {
        self.is_equality(node)
            && self.ast.children(node).any(|side| kinds.contains(&self.ast.kind(side)))
    }

    fn is_assignment(&self, node: NodeId) -> bool {
        matches!(self.ast.kind(self.only_statement(node)), Kind::Assign | Kind::Compound)
    }

    fn returned(&self, node: NodeId) -> Option<NodeId> {
        if let View::Return { value } = self.ast.view(node) { value } else { None }
    }

    /// The node without the blocks around it, as long as they hold nothing else.
    fn only_statement(&self, mut node: NodeId) -> NodeId {
        while let View::Block { body: &[only] }
        | View::Sequence { body: &[only] }
        | View::Discard { value: only } = self.ast.view(node)
        {
            node = only;
        }
        node
    }
}

fn is_near(one: &str, other: &str, edits: usize) -> bool {
    [one, other]
        .iter()
        .all(|name| (4..=LONGEST_NAME).contains(&name.chars().take(LONGEST_NAME + 1).count()))
        && (1..=edits).contains(&strsim::osa_distance(one, other))
}

fn misspelled_declarations(it: &Search<'_>) -> Vec<NodeId> {
    let mut found = Vec::new();
    for list in it.lists() {
        let variables = list
            .iter()
            .map(|&node| it.ast.unmodified(node).0)
            .filter(|&node| it.program.is_storage(node));
        let named: Vec<(NodeId, &str)> =
            variables.filter_map(|node| Some((node, it.program.name(node)?))).collect();
        for (index, &(node, name)) in named.iter().enumerate() {
            found.extend(
                named[..index]
                    .iter()
                    .rev()
                    .take(MAX_NAMES)
                    .any(|(_, earlier)| is_near(name, earlier, 2))
                    .then_some(node),
            );
        }
    }
    found
}

/// The second branch of `if (a) { return true } return false` is the next statement.
fn redundant_ifs(it: &Search<'_>) -> Vec<NodeId> {
    let text = |node| &it.ast.source().text[it.ast.span(node).range()];
    let differ = |one, other| {
        it.is_truth(one) && it.is_truth(other) && it.ast.kind(one) != it.ast.kind(other)
    };
    let is_redundant = |node, next: Option<NodeId>| {
        let View::If { then, otherwise, .. } = it.ast.view(node) else { return false };
        let then = it.only_statement(then);
        let Some(otherwise) = otherwise.or(next.filter(|_| it.is(then, Kind::Return))) else {
            return false;
        };
        let otherwise = it.only_statement(otherwise);
        match (it.ast.view(then), it.ast.view(otherwise)) {
            (View::Return { value: Some(one) }, View::Return { value: Some(other) }) => {
                differ(one, other)
            }
            (View::Assign { target, value }, View::Assign { target: same, value: other }) => {
                differ(value, other) && text(target) == text(same)
            }
            _ => differ(then, otherwise),
        }
    };
    let alone = it.ast.subtree(it.ast.root()).map(|node| (node, None));
    let followed =
        it.lists().flat_map(|list| list.array_windows().map(|&[node, next]| (node, Some(next))));
    alone
        .chain(followed)
        .filter(|&(node, next)| is_redundant(node, next))
        .map(|(node, _)| node)
        .collect()
}

fn redundant_lambda(it: &Search<'_>, node: NodeId) -> bool {
    let View::Lambda { parameters, body, .. } = it.ast.view(node) else { return false };
    let body = it.only_statement(body);
    let View::Call { callee, arguments } = it.ast.view(it.returned(body).unwrap_or(body)) else {
        return false;
    };
    let names =
        |nodes: &[NodeId]| nodes.iter().map(|&node| it.program.name(node)).collect::<Vec<_>>();
    !parameters.is_empty()
        && arguments.iter().chain([&callee]).all(|&part| it.is(part, Kind::Name))
        && names(parameters) == names(arguments)
        && !names(parameters).contains(&it.program.name(callee))
}

/// Types are left out, since few styles spell them as they do variables, and so are constants in
/// capitals and the methods that redefine operators.
fn wrong_case(it: &Search<'_>, node: NodeId) -> bool {
    let is_styled = matches!(
        it.ast.kind(node),
        Kind::Variable
            | Kind::Constant
            | Kind::Function
            | Kind::Parameter
            | Kind::ForEach
            | Kind::NamePattern
    );
    let Some(name) = it.program.name(node).filter(|_| {
        is_styled
            && (!it.is(node, Kind::NamePattern)
                || it
                    .ast
                    .name_of(node)
                    .and_then(|name| it.program.resolution.variable_of(name))
                    .is_some())
    }) else {
        return false;
    };
    if it.is(node, Kind::Constant) && !name.contains(char::is_lowercase)
        || it.program.is_method(node) && Conventions::of(it.ast).has_any_role(name)
    {
        return false;
    }
    match it.arguments.first().map(String::as_str) {
        Some("pascal") => name.starts_with(char::is_lowercase) || name.contains('_'),
        Some("snake") => name.contains(char::is_uppercase),
        _ => name.starts_with(char::is_uppercase) || name.contains('_'),
    }
}

/// The parts of a name in small letters, with blanks between them.
fn words(name: &str) -> String {
    let (mut words, mut follows_small) = (String::new(), false);
    for character in name.chars() {
        if !character.is_alphabetic() || character.is_uppercase() && follows_small {
            words.push(' ');
        }
        words.extend(character.to_lowercase().filter(|it| it.is_alphabetic()));
        follows_small = character.is_lowercase();
    }
    words
}
