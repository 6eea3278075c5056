//! The choices in which languages differ, as a program's settings state them, and their defaults.

use langyard_core::{Flavor, Role, Style, Text, Truth};
use langyard_syntax::{Diagnostic, Span, closest};

use crate::{Ast, NodeId, Setting, View};

/// What `RunsMain` calls.
pub const ENTRY_FUNCTION: &str = "main";
const CONSTRUCTOR: &str = "main";
/// A method whose name is this and that of a role takes that role.
const ROLE_PREFIX: &str = "__";
const FUNCTION_TEXT: &str = "<function {name}>";
const CLASS_TEXT: &str = "<class {name}>";

#[derive(Debug)]
pub struct Conventions<'a> {
    pub function_text: &'a str,
    pub class_text: &'a str,
    pub instance_text: Option<&'a str>,
    pub flavor: Flavor,
    pub style: Style,
    constructor: &'a str,
    /// With none, the methods have their default names.
    methods: Option<Vec<(Role, &'a str)>>,
}

impl Ast {
    pub fn truth(&self) -> Truth {
        match (self.has(Setting::StrictTruth), self.has(Setting::ZeroIsTrue)) {
            (true, _) => Truth::OnlyBools,
            (false, true) => Truth::ZeroIsTrue,
            (false, false) => Truth::EmptyIsFalse,
        }
    }

    /// The built-in type that a name stands for by a `TypeName`, or else the name itself.
    pub fn type_name(&self, name: NodeId) -> &str {
        let meaning_of = |&setting: &NodeId| match self.view(setting) {
            View::TypeName { alias, meaning } if self.text(alias) == self.name(name) => {
                Some(self.text(meaning))
            }
            _ => None,
        };
        self.settings().iter().find_map(meaning_of).unwrap_or(self.name(name))
    }

    /// Whether a record's built-in member of this name is out of reach, so that only a key can have it.
    pub fn hides_record_member(&self, name: &str) -> bool {
        matches!(name, "size" | "length") && !self.has(Setting::RecordSize)
    }
}

impl<'a> Conventions<'a> {
    pub fn of(ast: &'a Ast) -> Self {
        let mut it = Self {
            function_text: FUNCTION_TEXT,
            class_text: CLASS_TEXT,
            instance_text: None,
            flavor: Flavor {
                floats_only: ast.has(Setting::FloatsOnly),
                truth: ast.truth(),
                decimal_input: ast.has_decimal_input(),
                is_unqualified: ast.builtins().is_some(),
            },
            style: Style { keeps_key_order: ast.has(Setting::InsertionOrder), ..Style::default() },
            constructor: CONSTRUCTOR,
            methods: None,
        };
        let mut builtin_text = None;
        for &setting in ast.settings() {
            let owned = |symbol| Text::from(ast.text(symbol));
            match ast.view(setting) {
                View::Constructor { method } => it.constructor = ast.text(method),
                View::OperatorMethods { methods } => {
                    let named = methods.iter().filter_map(|&entry| named_method(ast, entry).ok());
                    it.methods.get_or_insert_default().extend(named);
                }
                View::NullText { text } => it.style.null = owned(text),
                View::BoolTexts { if_true, if_false } => {
                    it.style.bools = [if_false, if_true].map(owned)
                }
                View::FunctionText { text } => it.function_text = ast.text(text),
                View::BuiltinText { text } => builtin_text = Some(ast.text(text)),
                View::ClassText { text } => it.class_text = ast.text(text),
                View::InstanceText { text } => it.instance_text = Some(ast.text(text)),
                _ => {}
            }
        }
        it.style.builtin = builtin_text.unwrap_or(it.function_text).into();
        if ast.has(Setting::VoidIsNull) {
            it.style.void = it.style.null.clone();
        }
        it
    }

    /// Whether a method of this name takes the role.
    pub fn has_role(&self, method: &str, role: Role) -> bool {
        match &self.methods {
            _ if role == Role::Constructor => method == self.constructor,
            Some(methods) => methods.contains(&(role, method)),
            None => method.strip_prefix(ROLE_PREFIX) == Some(role.name()),
        }
    }

    /// Whether the language itself calls a method of this name.
    pub fn has_any_role(&self, method: &str) -> bool {
        Role::ALL.iter().any(|&role| self.has_role(method, role))
    }

    /// The name of the method that takes the role, if any does.
    pub fn method_for(&self, role: Role) -> Option<String> {
        match &self.methods {
            _ if role == Role::Constructor => Some(self.constructor.to_owned()),
            Some(methods) => methods.iter().find(|it| it.0 == role).map(|it| it.1.to_owned()),
            None => Some([ROLE_PREFIX, role.name()].concat()),
        }
    }
}

/// The role and the name in an entry of `OperatorMethods`, or what is wrong with it.
pub(crate) fn named_method(ast: &Ast, entry: NodeId) -> Result<(Role, &str), Box<Diagnostic>> {
    let fault = |message: String| Box::new(Diagnostic::error(Span::default(), message));
    let View::Entry { key, value } = ast.view(entry) else {
        return Err(fault("`OperatorMethods` takes entries".to_owned()));
    };
    let (View::String { value: method } | View::Name { text: method }) = ast.view(value) else {
        return Err(fault(
            "in the grammar's `OperatorMethods`, a method is given by its name".to_owned(),
        ));
    };
    let role = role_named(ast.name(key))
        .map_err(|why| fault(format!("in the grammar's `OperatorMethods`, {why}")))?;
    Ok((role, ast.text(method)))
}

/// The role that `OperatorMethods` calls so, or why there is none.
pub fn role_named(name: &str) -> Result<Role, String> {
    let roles = || Role::ALL.iter().copied().filter(|&it| it != Role::Constructor);
    roles().find(|it| it.name() == name).ok_or_else(|| {
        match closest(name, roles().map(Role::name)) {
            Some(meant) => format!("there is no role `{name}`; did you mean `{meant}`?"),
            None => format!("there is no role `{name}`"),
        }
    })
}
