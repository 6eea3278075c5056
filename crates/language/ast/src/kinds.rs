//! Every node of the common AST.
//!
//! Saved ASTs and grammars name these, so a kind or a slot is never renamed or removed. A new slot
//! goes last, and must be able to be empty.

use crate::declare::{declare, viewed};
use crate::{Ast, Holds, NodeId, SlotSpec, Sort, Spec, Symbol};

declare! {
    group "Programs" {
        /// The root. Its statements run in order, and its value is that of the last.
        Program: Program { body: Many(Code), settings: Many(Setting) };
        /// Stands for what a syntax error left unreadable. It fits anywhere, and is itself an error.
        Invalid: ;
    }
    group "Values" {
        /// Nothing: an empty slot, or else void.
        Nil: Code;
        /// The value `null`.
        Null: Code | Pattern;
        /// The value `true`.
        True: Code | Pattern;
        /// The value `false`.
        False: Code | Pattern;
        /// A 64-bit integer.
        Int: Code | Pattern { value: Int };
        /// A 64-bit floating-point number.
        Float: Code | Pattern { value: Float };
        /// An exact number, such as `19.90`, which keeps its digits.
        Decimal: Code | Pattern { value: Text };
        /// A day, such as `2026-12-31`.
        Date: Code { value: Text };
        /// An instant, such as `2026-12-31T18:00Z` or `2026-12-31T19:00[Europe/Paris]`.
        DateTime: Code { value: Text };
        /// A length of time, such as `P1M` or `3 days`.
        Duration: Code { value: Text };
        /// A regular expression.
        Regex: Code { value: Text };
        /// A string.
        String: Code | Pattern { value: Text };
        /// A character, which acts as a string.
        Char: Code | Pattern { value: Text };
        /// A string made of the text forms of its parts.
        Template: Code { parts: Many(Code) };
        /// A new array.
        Array: Code { items: Many(Code) };
        /// A tuple.
        Tuple: Code { items: Many(Code) };
        /// A new record.
        Record: Code { entries: Many(Entry) };
        /// One key of a record, with its value.
        Entry: Entry { key: One(Name), value: One(Code) };
        /// A function without a name. A body that is not a `Block` gives the result.
        Lambda: Code { parameters: Many(Parameter), body: One(Code), result: Maybe(Type) };
        /// Markup. It gives the record `{tag, props, children}`. If the tag begins with a capital
        /// and names a function, it calls that with the props and their `children` instead.
        Element: Code { tag: One(Name), attributes: Many(Entry), children: Many(Code) };
        /// The outcome of a promise, which is run or waited for. Any other value is its own outcome.
        Await: Code { value: One(Code) };
    }
    group "Names and access" {
        /// A name. As an expression, it reads the variable.
        Name: Code | Name | Imported { text: Text };
        /// The object on which a method was called.
        This: Code;
        /// A member of `This`, as the parent of the enclosing class has it.
        Super: Code { name: One(Name) };
        /// A field, a method or a key: `object.name`.
        Member: Code { object: One(Code), name: One(Name) };
        /// An element: `object[index]`.
        Index: Code { object: One(Code), index: One(Code) };
        /// A `Member` or an `Index` that gives `null` if its object is null or void, or is a record
        /// without the key: `Optional(Member(a, b))` is `a?.b`. A call of it is then left out.
        Optional: Code { access: One(Code) };
        /// The value, or if that is null or void, the other: `a ?? b`.
        Coalesce: Code { value: One(Code), otherwise: One(Code) };
        /// Calls a function, or makes an instance of a class or a structure.
        Call: Code { callee: One(Code), arguments: Many(Code) };
        /// Whether the value is of a class, a structure, an enum or a built-in type.
        Is: Code { value: One(Code), class: One(Code) };
        /// Stores into a `Name`, a `Member` or an `Index`, and gives the stored value.
        Assign: Code { target: One(Code), value: One(Code) };
        /// Stores the result of a binary operator in its left operand: `Compound(Add(a, b))` is
        /// `a += b`.
        Compound: Code { operation: One(Code) };
    }
    group "Control" {
        /// Statements in a scope of their own. Its value is that of the last.
        Block: Code { body: Many(Code) };
        /// The same with no scope, so that what it declares lives on.
        Sequence: Code { body: Many(Code) };
        /// Evaluates the value, and gives void.
        Discard: Code { value: One(Code) };
        /// Runs one branch, and gives its value.
        If: Code { test: One(Code), then: One(Code), otherwise: Maybe(Code) };
        /// Repeats the body while the test is true. With no test, it repeats until a `Break`.
        While: Code { test: Maybe(Code), body: One(Code) };
        /// Runs the body, and again while the test is true.
        DoWhile: Code { body: One(Code), test: One(Code) };
        /// A loop with three clauses, in a scope of its own.
        For: Code { start: Maybe(Code), test: Maybe(Code), step: Maybe(Code), body: One(Code) };
        /// Runs the body for each element. `index` counts from 0, or is a record's key.
        ForEach: Code { name: One(Name), items: One(Code), body: One(Code), index: Maybe(Name) };
        /// Runs the body a number of times.
        Repeat: Code { count: One(Code), body: One(Code) };
        /// Runs the first case that equals the subject, or else the default, and gives its value.
        Switch: Code { subject: One(Code), cases: Many(Case) };
        /// One case of a `Switch`. Without a value, it is the default.
        Case: Case { value: Maybe(Code), body: One(Code) };
        /// Leaves the innermost loop.
        Break: Code;
        /// Starts the next round of the innermost loop.
        Continue: Code;
        /// Leaves the function.
        Return: Code { value: Maybe(Code) };
        /// Raises an error whose message is the text form of the value.
        Throw: Code { value: One(Code) };
        /// Runs the body. The first `Catch` takes any error, and `finally` runs in every case.
        Try: Code { body: One(Code), catches: Many(Catch), finally: Maybe(Code) };
        /// Handles an error, with its message under `name`.
        Catch: Catch { name: Maybe(Name), body: One(Code), annotation: Maybe(Type) };
        /// Runs the body with a name bound to a value.
        With: Code { name: One(Name), value: One(Code), body: One(Code) };
    }
    group "Declarations" {
        /// A variable, or a field in a class. Without a value, it holds `null`.
        Variable: Code | Declaration { name: One(Name), value: Maybe(Code), annotation: Maybe(Type) };
        /// The same, but it cannot be assigned to.
        Constant: Code | Declaration { name: One(Name), value: Maybe(Code), annotation: Maybe(Type) };
        /// A function, bound from the start of its scope, or a method in a class. A body that is
        /// not a `Block` gives the result.
        Function: Code | Declaration {
            name: One(Name),
            parameters: Many(Parameter),
            body: One(Code),
            result: Maybe(Type),
            type_parameters: Many(TypeParameter),
        };
        /// Stands around the body of a function or a lambda. A call then gives a promise, and the
        /// body runs when that is first awaited.
        Async: Code { body: One(Code) };
        /// A parameter of a function, or a field of a structure.
        Parameter: Parameter { name: One(Name), annotation: Maybe(Type), default: Maybe(Code) };
        /// A parameter that stands for a type.
        TypeParameter: TypeParameter { name: One(Name), default: Maybe(Type) };
        /// The type of a function or a variable that the same scope declares, or of a member of an
        /// interface.
        Signature: Code | Signature { name: One(Name), annotation: One(Type) };
        /// A class of variables, constants and functions, one of which may be its `Constructor`.
        /// Its mixins stand between it and its parent, the last nearest. It must fit its interfaces.
        Class: Code | Declaration {
            name: One(Name),
            members: Many(Declaration),
            parent: Maybe(Code),
            type_parameters: Many(TypeParameter),
            mixins: Many(Code),
            interfaces: Many(Type),
        };
        /// Members for any class to include. `Super` in them means what the class had before.
        Mixin: Code | Declaration { name: One(Name), members: Many(Declaration) };
        /// The only instance of a class without a name.
        Object: Code | Declaration {
            name: One(Name),
            members: Many(Declaration),
            parent: Maybe(Code),
            mixins: Many(Code),
        };
        /// The members that a value must have. Only the type checker reads it.
        Interface: Code | Declaration {
            name: One(Name),
            members: Many(Signature),
            type_parameters: Many(TypeParameter),
        };
        /// Fixed fields, with a constructor that takes them in order.
        Structure: Code | Declaration { name: One(Name), fields: Many(Parameter) };
        /// Named constants.
        Enum: Code | Declaration { name: One(Name), variants: Many(Name) };
        /// Another name for a type.
        Alias: Code | Declaration {
            name: One(Name),
            annotation: One(Type),
            type_parameters: Many(TypeParameter),
        };
        /// Runs its body once, and becomes a record of what that declared.
        Namespace: Code | Declaration { name: One(Name), body: Many(Code) };
    }
    group "Functional programs" {
        /// Runs the first arm that the subjects match, and gives its value. With none, it is an error.
        Match: Code { subjects: Many(Code), arms: Many(Arm) };
        /// One arm of a `Match`, with a pattern for each subject.
        Arm: Arm { patterns: Many(Pattern), body: One(Code), guard: Maybe(Code) };
        /// Neighbours of one name become a `Function` whose body is a `Match` of them. Outside a
        /// class, those without patterns become a `Constant`.
        Equation: Code | Declaration | Arm {
            name: One(Name),
            patterns: Many(Pattern),
            body: One(Code),
            guard: Maybe(Code),
        };
        /// Gives the body of the first guard that holds. If none does, the body of an arm yields to
        /// the next arm, also from inside a `Let`. Anywhere else, that is an error.
        Guards: Code { guards: Many(Guard) };
        /// One of those. Without a test, it is `otherwise`.
        Guard: Guard { test: Maybe(Code), body: One(Code) };
        /// A type whose values are made by its variants. It is bound from the start of its scope.
        Data: Code | Declaration {
            name: One(Name),
            variants: Many(Variant),
            type_parameters: Many(TypeParameter),
        };
        /// A constructor of a `Data`. Without fields, it is a value.
        Variant: Variant { name: One(Name), fields: Many(Type) };
        /// Declares the names of a pattern. A value that does not match is an error.
        /// If the pattern is just a name, it becomes a `Variable`.
        Unpack: Code | Declaration { pattern: One(Pattern), value: One(Code) };
        /// Gives the body, in a scope with the declarations.
        Let: Code { declarations: Many(Code), body: One(Code) };
        /// An array of the value for each way through the clauses. A clause is a `Generator`, a
        /// declaration, or else a test.
        Comprehension: Code { value: One(Code), clauses: Many(Code) };
        /// Goes through the elements that match the pattern.
        Generator: Code { pattern: One(Pattern), items: One(Code) };
        /// A new array of the head and the elements of the tail.
        Cons: Code { head: One(Code), tail: One(Code) };
        /// The function of one argument that hands the result of `inner` to `outer`.
        Compose: Code { outer: One(Code), inner: One(Code) };
        /// A function with a parameter for each `Hole` among the operands: `Partial(Add(Hole, 1))`.
        /// The other operands are evaluated at once.
        Partial: Code { operation: One(Code) };
        /// An operand or an argument that a `Partial` leaves open.
        Hole: Code;
    }
    group "Patterns" {
        /// Matches anything.
        Wildcard: Pattern;
        /// Matches anything, and binds it. A `Name` in the place of a pattern becomes this.
        NamePattern: Pattern { name: One(Name) };
        /// Matches what equals the value. A literal of a number, a string, a truth value or `null`
        /// is such a pattern by itself.
        ValuePattern: Pattern { value: One(Code) };
        /// Matches a tuple of as many items.
        TuplePattern: Pattern { items: Many(Pattern) };
        /// Matches an array of as many items.
        ListPattern: Pattern { items: Many(Pattern) };
        /// Matches an array that is not empty. The tail is a copy of the rest.
        ConsPattern: Pattern { head: One(Pattern), tail: One(Pattern) };
        /// Matches a value of a `Variant` or a `Structure`, field by field.
        ConstructorPattern: Pattern { name: One(Name), fields: Many(Pattern) };
        /// Matches a record that has at least these keys.
        RecordPattern: Pattern { entries: Many(EntryPattern) };
        /// One of those.
        EntryPattern: EntryPattern { key: One(Name), pattern: One(Pattern) };
        /// Matches what any alternative does. Each must bind the same names.
        OrPattern: Pattern { alternatives: Many(Pattern) };
        /// Matches what the pattern does, and also binds the whole.
        AsPattern: Pattern { name: One(Name), pattern: One(Pattern) };
    }
    group "Only for inspections" {
        /// A fact of a logic program. Its terms are patterns.
        Fact: Code { name: One(Name), terms: Many(Pattern) };
        /// A rule, which holds if all its goals do.
        Rule: Code { name: One(Name), terms: Many(Pattern), goals: Many(Code) };
        /// Goals that must all hold.
        Query: Code { goals: Many(Code) };
        /// A use of a predicate. A cut is the goal `!`.
        Goal: Code { name: One(Name), terms: Many(Pattern) };
        /// Negation as failure.
        NotProvable: Code { goal: One(Code) };
        /// Gathers the template for each solution of the goal.
        Findall: Code { template: One(Pattern), goal: One(Code), bag: One(Pattern) };
        /// Holds if the action does for each solution of the condition.
        Forall: Code { condition: One(Code), action: One(Code) };
        /// Unifies two terms.
        Unify: Code { left: One(Pattern), right: One(Pattern) };
        /// Unifies a term with the value of arithmetic, as Prolog's `is` does.
        Evaluate: Code { target: One(Pattern), value: One(Code) };
        /// Hands a value to whoever goes through a generator.
        Yield: Code { value: Maybe(Code) };
    }
    group "Modules" {
        /// Binds the record of a module's exports to a name: by default, the last part of the path.
        Import: Code { path: Text, name: Maybe(Name) };
        /// Binds some of a module's exports.
        ImportFrom: Code { path: Text, names: Many(Imported) };
        /// An export under another name.
        Rename: Imported { export: One(Name), name: One(Name) };
        /// Binds all of a module's exports. Among the settings, it does so outside the program's
        /// scope, as a prelude.
        Include: Code | Setting { path: Text };
    }
    group "Types" {
        /// A built-in or declared type, with any arguments.
        NamedType: Type { name: One(Name), arguments: Many(Type) };
        /// An array of one type of element.
        ArrayType: Type { element: One(Type) };
        /// A tuple.
        TupleType: Type { items: Many(Type) };
        /// Any one of several types.
        UnionType: Type { members: Many(Type) };
        /// A function.
        FunctionType: Type { parameters: Many(Type), result: Maybe(Type) };
        /// The type of just one string, number or truth value.
        LiteralType: Type { value: One(Code) };
        /// The type of a member or an element: `T["key"]`.
        IndexedType: Type { object: One(Type), key: One(Code) };
        /// A type that is never substituted or inferred.
        PhantomType: Type { inner: One(Type) };
        /// A type that needs no declaration and stands for any, such as the `a` of `[a] -> Int`.
        TypeVariable: Type { name: One(Name) };
    }
    group "Settings" {
        /// Only these built-in functions are in scope. They may be those of the module `math`.
        Builtins: Setting { names: Many(Name) };
    }
    group "Conventions" {
        /// The name of the method that runs when a class is called, in place of `main`.
        Constructor: Setting { method: Text };
        /// The methods that stand in for operators and built-in functions, in place of `__add` and
        /// the others. Each entry is a role and a name, as in `Entry("add", "plus")`.
        OperatorMethods: Setting { methods: Many(Entry) };
        /// What `null` prints as.
        NullText: Setting { text: Text };
        /// What the truth values print as.
        BoolTexts: Setting { if_true: Text, if_false: Text };
        /// What a function prints as, with `{name}` for its name.
        FunctionText: Setting { text: Text };
        /// The same for a built-in function, one of the host or one of a prelude.
        BuiltinText: Setting { text: Text };
        /// The same for a class.
        ClassText: Setting { text: Text };
        /// The same for an object without a method for its text, with the name of its class.
        InstanceText: Setting { text: Text };
        /// Another name for a built-in type.
        TypeName: Setting { alias: Text, meaning: Text };
    }
    group "Notes for tools" {
        /// Options for the checks of this file, at its top: `typecheck` and `typestrict`.
        Config: Code { options: Many(Entry) };
        /// An annotation. It does nothing, and its arguments are neither checked nor evaluated.
        Meta: Code { tag: One(Name), arguments: Many(Code) };
    }

    family "Settings" Setting(Setting): Setting {} {
        /// A value that does not fit its type, and a wrong count of arguments, are errors of
        /// `check`, and not warnings. `run` does not start a program with such errors.
        StrictTypes,
        /// Assigning to an undeclared name is an error, and does not declare it. `run` does not
        /// start a program with errors of `check`.
        DeclaredNames,
        /// Assigning to an undeclared name is the usual way to declare it, and draws no warning.
        AssigningDeclares,
        /// Each declaration makes a new variable, and a name means the latest one before it in the
        /// text. `For` has no scope, and a program with an undeclared name does not start.
        TextOrder,
        /// Every number is a `Float`, also those that the host supplies.
        FloatsOnly,
        /// A `Float` node is a `Decimal` with the digits that it is written with, and every quotient is one.
        /// An integer has the members of one. It implies `DecimalInput`, and undoes `FloatsOnly`.
        Decimals,
        /// A number with a fraction in the facts, `--set` or `json.parse` is a `Decimal`. A grammar that
        /// makes `Decimal` nodes has it by itself.
        DecimalInput,
        /// `langyard run` prints the program's value, and `Return` may end the program. An item
        /// whose value is dropped, and that does nothing else, is an error.
        PrintsValue,
        /// After the statements, the function `main` is called with the arguments, if there is one.
        RunsMain,
        /// A function that declares a result other than void returns its last statement, if that
        /// is a value, an access or an operator, and not one of control.
        ReturnsLast,
        /// Only `false`, `null` and void are false. Zero and what is empty are true.
        ZeroIsTrue,
        /// Testing anything but a `Bool` is an error.
        StrictTruth,
        /// `And` and `Or` give the operand that decides, and not a `Bool`.
        LogicGivesOperand,
        /// What would give void gives `null`.
        VoidIsNull,
        /// A missing argument is `null`, and extra ones are dropped. Otherwise both are errors.
        LooseArity,
        /// A record lists its keys in the order in which they were added, and not sorted.
        InsertionOrder,
        /// A record has the members `size` and `length`, unless it has such a key.
        RecordSize,
        /// Dividing a float by zero gives an infinity or NaN, and not an error.
        IeeeDivision,
        /// A local name means the declaration that stands before it in the text, also inside a
        /// function, and a function is bound when it is reached. Names at the top are still looked up
        /// when they are used. Assigning never declares.
        EarlyBinding,
        /// The constructor gives its object, also when it is called as a method, and cannot return
        /// anything else.
        ConstructorGivesObject,
        /// A call whose value is the function's result takes no stack, and leaves no frame in a traceback.
        TailCalls,
        /// A function, a lambda or a constructor takes its arguments one at a time, so that fewer
        /// give a function of the rest. Classes, methods and built-ins take all of theirs at once.
        Curried,
    }
    family "Operators" Binary(BinaryOp): Code { left: One(Code), right: One(Code) } {
        /// Adds numbers, or joins strings.
        Add,
        /// Subtracts.
        Subtract,
        /// Multiplies.
        Multiply,
        /// Divides. For two integers, it truncates toward zero.
        Divide,
        /// The true quotient, which is always a float.
        FloatDivide,
        /// The remainder, with the sign of the left side.
        Remainder,
        /// Raises to a power.
        Power,
        /// Shifts bits to the left, by 0 to 63 places.
        ShiftLeft,
        /// Shifts bits to the right, keeping the sign.
        ShiftRight,
        /// Bitwise and.
        BitAnd,
        /// Bitwise or.
        BitOr,
        /// Bitwise exclusive or.
        BitXor,
        /// Compares numbers or strings.
        Less,
        /// Compares numbers or strings.
        LessOrEqual,
        /// Compares numbers or strings.
        Greater,
        /// Compares numbers or strings.
        GreaterOrEqual,
        /// Compares by value, deeply.
        Equal,
        /// The opposite of `Equal`.
        NotEqual,
        /// Whether the right side has the left as an element, a key or a substring.
        In,
        /// Whether both are true. The right side runs only if the left is.
        And,
        /// Whether either is true. The right side runs only if the left is not.
        Or,
    }
    family "Operators" Unary(UnaryOp): Code { operand: One(Code) } {
        /// The negative of a number.
        Negate,
        /// Whether the operand is false.
        Not,
        /// Flips every bit.
        BitNot,
    }
    family "Operators" Step(StepOp): Code { target: One(Code) } {
        /// Adds 1, and gives the new value.
        PreIncrement,
        /// Subtracts 1, and gives the new value.
        PreDecrement,
        /// Adds 1, and gives the old value.
        PostIncrement,
        /// Subtracts 1, and gives the old value.
        PostDecrement,
    }
    family "Values" Range(RangeOp): Code { start: One(Code), end: One(Code) } {
        /// From `start` to before `end`. On the right of `In`, the ends may be any values that have an
        /// order. Anywhere else, it is the array of those integers, which `ForEach` does not make.
        Range,
        /// The same with its end.
        InclusiveRange,
    }

    family "Declarations" Modified(Modifier): Code | Declaration { declaration: One(Declaration) } {
        /// Lets other modules import the declaration.
        Export,
        /// Says what is so anyway: all code may use the member.
        Public,
        /// Only the class and its descendants may use the member.
        Protected,
        /// Only the class may use the member. A namespace leaves it out of its record.
        Private,
        /// The member belongs to the class, and not to its instances.
        Static,
        /// The field can be written only through `This`.
        Readonly,
    }
}

impl Kind {
    /// The name by which actions and the JSON form call it.
    pub fn name(self) -> &'static str {
        Spec::of(self).name
    }

    /// The kind of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name() == name)
    }

    /// Those that can be built and inspected, but not run.
    #[doc(hidden)]
    pub const NEVER_RUN: [Self; 10] = {
        use Kind::*;
        [Fact, Rule, Query, Goal, NotProvable, Findall, Forall, Unify, Evaluate, Yield]
    };

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        SPECS.iter().map(|&(kind, _)| kind)
    }
}

impl Spec {
    #[inline]
    pub fn of(kind: Kind) -> &'static Self {
        &SPECS[kind as usize].1
    }
}

impl Sort {
    pub fn admits(self, kind: Kind) -> bool {
        kind == Kind::Invalid || Spec::of(kind).sorts.contains(&self)
    }
}
