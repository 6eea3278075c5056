//! A lowered file: its functions, its variables and its expressions.

use std::ops::Index;
use std::sync::Arc;

use langyard_syntax::{Source, Span};

use crate::{Arity, Expr};

pub type Text = Arc<str>;
pub type VariableId = usize;
pub type FunctionId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub u32);

#[derive(Debug)]
pub struct Module {
    pub source: Arc<Source>,
    /// Children come before their parents. Only leaves may have several parents.
    pub nodes: Vec<Node>,
    /// The file itself is the first. It gives the program's value, or the record of its exports.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// Those that the host can ask for by name.
    pub top_variables: Vec<(Text, VariableId)>,
    /// Whether its value is that of its entry function, and so an exit status.
    pub runs_main: bool,
    pub prints_value: bool,
    /// Whether its language has the convention `TailCalls`.
    pub has_tail_calls: bool,
    /// If so, its functions print as the built-ins of the program that uses it do.
    pub is_prelude: bool,
    pub flavor: Flavor,
    pub style: Style,
}

#[derive(Debug)]
pub struct Node {
    pub expr: Expr,
    /// Where an error of it is reported. A call without one leaves no frame in a traceback.
    pub span: Option<Span>,
    /// Whether it may store into a variable, and so change an operand that was read before it.
    pub assigns: bool,
    /// Whether it is a `Call` or a `CallMember` whose value is the function's result, so that a
    /// callee of the program takes over the frame.
    pub is_tail_call: bool,
}

#[derive(Debug)]
pub struct Function {
    /// For tracebacks and messages. That of a file is empty.
    pub name: Text,
    /// What it prints as.
    pub text: Text,
    /// The object, if it is a method.
    pub this: Option<VariableId>,
    pub parameters: Vec<Parameter>,
    /// A call with another count of arguments is an error. Extra ones that it admits are dropped.
    pub arity: Arity,
    /// The variables of other functions that its closure takes along.
    pub captures: Vec<VariableId>,
    /// Whether a call gives a promise to run the body.
    pub is_async: bool,
    pub body: ExprId,
    pub span: Span,
}

/// Its variable is `Local`, unless the function is the file's.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    /// If so, a missing argument is unset, and otherwise `null`.
    pub has_default: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub storage: Storage,
    pub owner: FunctionId,
    pub is_captured: bool,
    /// Whether it is declared at the top of the file.
    pub is_outermost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In the frame. A closure takes a copy, since it has its one value by then.
    Local,
    /// In a cell that closures share, which `NewCell` makes.
    Cell,
    /// Once for each run of the file.
    Global,
    /// Bound by a `Let`, and never changed.
    Temporary,
}

/// How the built-ins behave when this module calls them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flavor {
    /// They give floats in place of integers, and take whole floats for them.
    pub floats_only: bool,
    pub truth: Truth,
    /// A number with a fraction among the facts is a `Decimal`.
    pub decimal_input: bool,
    /// Their errors leave out the name of their module.
    pub is_unqualified: bool,
}

/// What a test takes to be true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Truth {
    /// Null, void, zero and what is empty are false.
    #[default]
    EmptyIsFalse = 0,
    ZeroIsTrue = 1,
    OnlyBools = 2,
}

/// How values are shown and listed. That of the entry holds for the whole program.
#[derive(Clone, Debug)]
pub struct Style {
    pub void: Text,
    pub null: Text,
    /// For false and true.
    pub bools: [Text; 2],
    /// With `{name}` for the name of the built-in.
    pub builtin: Text,
    /// Whether a record keeps its keys in the order in which they were added, and not sorted.
    pub keeps_key_order: bool,
}

impl Index<ExprId> for Module {
    type Output = Node;

    #[inline]
    fn index(&self, id: ExprId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Style {
    /// Fills in a text such as `<function {name}>`.
    pub fn fill(template: &str, name: &str) -> Text {
        template.replace("{name}", name).into()
    }
}

impl Default for Style {
    fn default() -> Self {
        Self {
            void: "void".into(),
            null: "null".into(),
            bools: ["false".into(), "true".into()],
            builtin: "<function {name}>".into(),
            keeps_key_order: false,
        }
    }
}
