//! Inspections: questions about the structure of a program, such as whether it uses a loop.
//!
//! Each is one row of a table, with a test for a single node. A search runs the test over the
//! definitions of a binding and all that they reach, or over the whole program.

mod paradigms;
mod program;
mod smells;
mod structure;
mod type_text;
mod written;

use std::cell::OnceCell;
use std::fmt::Write;

use langyard_ast::{Ast, NodeId};

pub use program::Program;

pub struct Inspection {
    /// The first is the usual one.
    pub names: &'static [&'static str],
    pub parameters: &'static [Parameter],
    doc: &'static str,
    test: fn(&Search<'_>, NodeId) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    /// Left out, or `*`, it stands for any. `~a` is any that contains `a`, and `^a` any other.
    Name,
    /// With its default, if it may be left out.
    Number(Option<usize>),
    Type,
    Style,
    /// All the remaining arguments.
    Words,
}

/// One inspection, as it is asked of one program.
pub struct Search<'a> {
    program: &'a Program<'a>,
    ast: &'a Ast,
    arguments: &'a [String],
    parameters: &'static [Parameter],
    /// The definitions of the binding, if there is one.
    bound: Option<&'a [NodeId]>,
    /// For an inspection that looks at many nodes at once, those that meet it, in order.
    met: OnceCell<Vec<NodeId>>,
}

/// Lists inspections as `"Name" | "Alias" (Parameter, …): "what it finds" => test,`.
macro_rules! inspections {
    ($($($name:literal)|+ ($($parameter:expr),*): $doc:literal => $test:expr,)+) => {
        pub const ALL: &[super::Inspection] =
            &[$(super::Inspection { names: &[$($name),+], parameters: &[$($parameter),*], doc: $doc, test: $test },)+];
    };
}
use inspections;

pub fn all() -> impl Iterator<Item = &'static Inspection> {
    structure::ALL.iter().chain(paradigms::ALL).chain(smells::ALL)
}

/// The inspection of this name, or why there is none. `HasX` is an old name for `UsesX`.
pub fn find(name: &str) -> Result<&'static Inspection, String> {
    let renamed = name.strip_prefix("Has").map_or(name.to_owned(), |rest| format!("Uses{rest}"));
    let named = |name: &str| all().find(|inspection| inspection.names.contains(&name));
    named(name).or_else(|| named(&renamed)).ok_or_else(|| {
        let meant = langyard_syntax::closest(name, all().flat_map(|it| it.names.iter().copied()));
        let suggestion =
            meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        format!("there is no inspection `{name}`{suggestion}")
    })
}

/// Markdown tables of the inspections and the smells.
pub fn reference() -> String {
    let table = |(heading, rows): (&str, &[Inspection])| {
        let mut text = format!("### {heading}\n\n| Name | Arguments | Finds |\n|---|---|---|\n");
        for Inspection { names, parameters, doc, .. } in rows {
            let parameters: Vec<String> = parameters.iter().map(Parameter::to_string).collect();
            _ = writeln!(text, "| `{}` | {} | {doc} |", names.join("`, `"), parameters.join(", "));
        }
        text
    };
    [
        ("Inspections", structure::ALL),
        ("Functional, object and logic programs", paradigms::ALL),
        ("Smells", smells::ALL),
    ]
    .map(table)
    .join("\n")
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Name => "name",
            Self::Number(None) => "number",
            Self::Number(Some(default)) => return write!(formatter, "number = {default}"),
            Self::Type => "type",
            Self::Style => "`camel`, `pascal` or `snake`",
            Self::Words => "words",
        })
    }
}

impl Inspection {
    /// Says what is wrong with the arguments, if anything.
    pub fn check(&self, arguments: &[String]) -> Result<(), String> {
        let (name, most) = (self.names[0], self.parameters.len());
        if arguments.len() > most && self.parameters != [Parameter::Words] {
            let plural = if most == 1 { "" } else { "s" };
            return Err(format!("`{name}` takes {most} argument{plural}, not {}", arguments.len()));
        }
        for (index, parameter) in self.parameters.iter().enumerate() {
            let wanted = match (parameter, arguments.get(index).map(String::as_str)) {
                (Parameter::Number(None), None) => "a number",
                (Parameter::Number(_), Some(given)) if given.parse::<usize>().is_err() => {
                    "a number"
                }
                (Parameter::Type, given)
                    if given.is_none_or(|it| type_text::of_rule(it).is_empty()) =>
                {
                    "a type"
                }
                (Parameter::Style, Some(given))
                    if !["camel", "pascal", "snake"].contains(&given) =>
                {
                    &parameter.to_string()
                }
                _ => continue,
            };
            return Err(format!("argument {} of `{name}` must be {wanted}", index + 1));
        }
        Ok(())
    }

    /// The first of `nodes` that meets the inspection. The arguments must have been checked.
    pub fn search(
        &self,
        program: &Program<'_>,
        bound: Option<&[NodeId]>,
        arguments: &[String],
        mut nodes: impl Iterator<Item = NodeId>,
    ) -> Option<NodeId> {
        let (ast, parameters) = (program.ast, self.parameters);
        let search = Search { program, ast, arguments, parameters, bound, met: OnceCell::new() };
        nodes.find(|&node| (self.test)(&search, node))
    }
}

impl Search<'_> {
    /// Whether a name is what an argument asks for.
    fn is_wanted(&self, argument: usize, name: &str) -> bool {
        match self.arguments.get(argument).map(String::as_str) {
            None | Some("*") => true,
            Some(wanted) if wanted == name => true,
            Some(wanted) => match wanted.split_at_checked(1) {
                Some(("=", same)) => name == same,
                Some(("~", part)) if !part.is_empty() => name.contains(part),
                Some(("^", other)) if !other.is_empty() => name != other,
                _ => false,
            },
        }
    }

    /// Whether the node has a name, and it is what the first argument asks for.
    fn is_named(&self, node: NodeId) -> bool {
        self.program.name(node).is_some_and(|name| self.is_wanted(0, name))
    }

    fn number(&self, argument: usize) -> usize {
        let default =
            if let Parameter::Number(default) = self.parameters[argument] { default } else { None };
        self.arguments.get(argument).and_then(|given| given.parse().ok()).or(default).unwrap_or(0)
    }

    /// Whether the node defines the binding, or there is none.
    fn is_subject(&self, node: NodeId) -> bool {
        self.bound.is_none_or(|bound| bound.binary_search(&node).is_ok())
    }

    /// Whether the node is among those that `find` gives, which runs once for the whole search.
    fn is_among(&self, node: NodeId, find: impl FnOnce() -> Vec<NodeId>) -> bool {
        let sorted = || {
            let mut nodes = find();
            nodes.sort_unstable();
            nodes
        };
        self.met.get_or_init(sorted).binary_search(&node).is_ok()
    }
}
