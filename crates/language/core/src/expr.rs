//! The expressions of the core. Operands are evaluated in order, and what has no value gives void.

use crate::{Arithmetic, Comparison, ExprId, FunctionId, Role, Tags, Text, Unary, VariableId};

/// Names a `Block`.
pub type Label = u32;

#[derive(Debug)]
pub enum Expr {
    Constant(Constant),
    /// A built-in, or a function or a value of the host, by its index there.
    Global(usize),
    /// The variable must be set, unless it is a temporary.
    Get(VariableId),
    IsSet(VariableId),
    Set(VariableId, ExprId),
    /// Gives the variable a cell of its own, which is unset.
    NewCell(VariableId),
    Let {
        variable: VariableId,
        value: ExprId,
        body: ExprId,
    },

    /// Gives the value of the last.
    Sequence(Box<[ExprId]>),
    /// The test, here and in a loop, gives a `Bool`.
    If {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// Each round is a step.
    Loop {
        test: ExprId,
        body: ExprId,
    },
    /// Gives void.
    Block {
        label: Label,
        body: ExprId,
    },
    /// Goes to the end of a block around it.
    Break(Label),
    Return(ExprId),
    /// On an error in the body, the handler runs with that in the temporary `error`.
    Try {
        body: ExprId,
        error: VariableId,
        handler: ExprId,
    },

    Closure(FunctionId),
    Call {
        callee: ExprId,
        arguments: Box<[ExprId]>,
    },
    /// A call of a function that is known, with an argument for each parameter. The closure is
    /// there if the function has captures.
    CallFunction {
        function: FunctionId,
        closure: Option<ExprId>,
        arguments: Box<[ExprId]>,
    },
    /// The member is looked up before the arguments are evaluated.
    CallMember {
        access: Box<Access>,
        arguments: Box<[ExprId]>,
    },
    /// A method comes bound to the object.
    Member(Box<Access>),
    SetMember {
        access: Box<Access>,
        value: ExprId,
    },

    Arithmetic(Arithmetic, [ExprId; 2]),
    Compare(Comparison, [ExprId; 2]),
    Unary(Unary, ExprId),
    HasTag(Tags, ExprId),
    Primitive(Primitive, Box<[ExprId]>),
    /// Of a key that is repeated, the last value counts.
    Record(Box<[(Text, ExprId)]>),
    Class(Box<Class>),
    /// The record of the exports of the file that the path means.
    Import(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Unset,
    Void,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Text),
    /// The name of the type, and a text that it can read.
    Extension(&'static str, Text),
}

/// The operations that each engine provides, with their operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// (items…)
    Array,
    /// (items…)
    Tuple,
    /// (parts…): their text forms joined. Each gets its text before the next is evaluated.
    Template,
    /// (name, names of variants…)
    Enum,
    /// (object, index)
    Element,
    /// (object, index, value)
    SetElement,
    /// (record, key): its value, or unset.
    Lookup,
    /// (part, container)
    Contains,
    /// (value): false for null, void, zero and what is empty.
    Truth,
    /// (value, class, structure or enum)
    IsInstance,
    /// (value)
    IsCallable,
    /// (value)
    TypeName,
    /// (value): a float for an integer, and any other value as it is.
    Widen,
    /// (value): an integer for a float that is one, and any other value as it is.
    Narrow,
    /// (value): a cursor over its elements.
    Iterate,
    /// (cursor, count of elements so far): the next element, or unset.
    Advance,
    /// (cursor, count): the key of that element in a record, or else the count.
    Key,
    /// (value)
    Await,
    /// (value): raises an error with its text form.
    Throw,
    /// (error)
    Rethrow,
    /// (error)
    Message,
    /// (class, name, value): gives a static field its first value.
    SetStatic,
    /// (): the arguments of the program.
    Arguments,
    /// (): whether the run is only to give the variables their values.
    SkipsMain,
}

/// One place in a program that names a member.
#[derive(Debug)]
pub struct Access {
    pub object: ExprId,
    /// If there is one, methods are looked up in this class, or if it is `null`, nowhere.
    pub parent: Option<ExprId>,
    pub name: Text,
    /// The id of the class in which it is written.
    pub class: Option<u32>,
    pub is_through_this: bool,
    /// Whether a record's built-in member of this name is out of reach.
    pub is_only_key: bool,
}

/// A class or a structure. Static fields get their values afterward.
#[derive(Clone, Debug)]
pub struct Class {
    /// Tells the declarations of one module apart.
    pub id: u32,
    pub name: Text,
    /// What it prints as.
    pub text: Text,
    /// What its instances print as, if not as their fields.
    pub instance_text: Option<Text>,
    pub is_structure: bool,
    /// Whether arguments are an error if it has no constructor.
    pub refuses_arguments: bool,
    pub parent: Option<ExprId>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Text,
    pub flags: MemberFlags,
    pub roles: Vec<Role>,
    /// A constant or a closure.
    pub value: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemberFlags(pub u32);

macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)+) => {
        $($(#[$doc])* pub const $name: Self = Self($bit);)+
        pub const NAMED: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),+];
    };
}

impl MemberFlags {
    flags! {
        PRIVATE = 1,
        PROTECTED = 2,
        READONLY = 4,
        STATIC = 8,
        METHOD = 16,
        /// Its value is a function that gives the field its own.
        COMPUTED = 32,
        /// The field makes a float of an integer.
        WIDENS = 64,
    }

    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[must_use]
    pub fn with(self, flag: Self, is_set: bool) -> Self {
        if is_set { Self(self.0 | flag.0) } else { self }
    }
}

impl Access {
    fn operands(&self) -> impl Iterator<Item = ExprId> {
        [self.object].into_iter().chain(self.parent)
    }
}

impl Expr {
    /// Whether any of its operands passes the test.
    pub fn any_child(&self, mut test: impl FnMut(ExprId) -> bool) -> bool {
        let mut any = |children: &[ExprId]| children.iter().any(|&it| test(it));
        match self {
            Self::Constant(_) | Self::Global(_) | Self::Closure(_) | Self::Import(_) => false,
            Self::Get(_) | Self::IsSet(_) | Self::NewCell(_) | Self::Break(_) => false,
            &Self::Set(_, only) | &Self::Return(only) | &Self::Block { body: only, .. } => {
                any(&[only])
            }
            &Self::Unary(_, only) | &Self::HasTag(_, only) => any(&[only]),
            &Self::Let { value: first, body: second, .. }
            | &Self::Loop { test: first, body: second }
            | &Self::Try { body: first, handler: second, .. } => any(&[first, second]),
            &Self::If { test, then, otherwise } => any(&[test, then, otherwise]),
            Self::Sequence(all) | Self::Primitive(_, all) => any(all),
            Self::Arithmetic(_, both) | Self::Compare(_, both) => any(both),
            Self::Call { callee, arguments } => any(&[*callee]) || any(arguments),
            Self::CallFunction { closure, arguments, .. } => {
                any(closure.as_slice()) || any(arguments)
            }
            Self::CallMember { access, arguments } => any(arguments) || access.operands().any(test),
            Self::Member(access) => access.operands().any(test),
            Self::SetMember { access, value } => test(*value) || access.operands().any(test),
            Self::Record(entries) => entries.iter().any(|entry| test(entry.1)),
            Self::Class(class) => any(class.parent.as_slice()),
        }
    }
}
