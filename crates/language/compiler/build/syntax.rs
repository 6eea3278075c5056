//! The support library's statements and expressions, with the sugar taken out.

use langyard_syntax::Node;

pub type Name = &'static str;

#[derive(Clone, Debug)]
pub enum Expr {
    Integer(i64),
    Float(f64),
    Text(Name),
    Name(Name),
    Field(Box<Expr>, Name),
    Index(Box<[Expr; 2]>),
    /// With whether a failure of it ends the caller too.
    Call(Name, Vec<Expr>, bool),
    Not(Box<Expr>),
    Cast(Box<Expr>, Name),
    Binary(Name, Box<[Expr; 2]>),
    Choice(Box<[Expr; 3]>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Name, Option<Name>, Expr),
    Assign(Expr, Expr),
    Effect(Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// The test, the body and what comes after each round.
    Loop(Expr, Vec<Statement>, Vec<Statement>),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub struct Function {
    pub name: Name,
    /// `export`, `entry`, `import`, `inline`, `native` or nothing.
    pub role: Name,
    /// What the program or the host calls an import or a native.
    pub source: Name,
    pub parameters: Vec<(Name, Name)>,
    pub result: Name,
    pub body: Vec<Statement>,
}

pub fn text(node: Node<'_>, field: &str) -> Name {
    node.child_by_field(field).map_or("", |it| it.text().to_owned().leak())
}

pub fn parameters(node: Node<'_>) -> Vec<(Name, Name)> {
    node.children_by_field("parameters").map(|it| (text(it, "name"), text(it, "type"))).collect()
}

pub fn integer(text: &str) -> i64 {
    let digits = text.replace('_', "");
    let read =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |it| i128::from_str_radix(it, 16));
    read.expect("the grammar admits only digits") as i64
}

pub fn function(node: Node<'_>) -> Function {
    let (name, body) =
        (text(node, "name"), node.child_by_field("body").map(block).unwrap_or_default());
    if node.kind() == "function" {
        let source = text(node, "source").trim_matches('"');
        return Function {
            name,
            role: text(node, "role"),
            source,
            parameters: parameters(node),
            result: text(node, "result"),
            body,
        };
    }
    native(text(node, "owner"), name, body)
}

/// The entry of a built-in. The body calls its `Native` by the name `call`.
pub fn native(owner: Name, name: Name, body: Vec<Statement>) -> Function {
    let (count, is_member) = (Expr::Name("count"), owner.starts_with(char::is_uppercase));
    let [label, least, most] = ["label", "least", "most"].map(of_call);
    let bound = |op, bound: &Expr| binary(op, count.clone(), bound.clone());
    let is_wrong = binary("|", bound("<", &least), bound(">", &most));
    let refusal = Statement::Effect(call("wrong_count", [label, least, most, count.clone()]));
    let first = Expr::Name(if is_member { "THIS" } else { "ARGUMENTS" });
    let start = vec![
        Statement::If(is_wrong, vec![refusal], Vec::new()),
        Statement::Assign(Expr::Name("given_at"), first),
        Statement::Assign(Expr::Name("given_count"), bound("+", &Expr::Integer(is_member.into()))),
    ];
    Function {
        name: format!("native_{owner}_{name}").leak(),
        role: "native",
        source: format!("{owner}.{name}").leak(),
        parameters: vec![("call", "Native"), ("count", "i32")],
        result: "Value",
        body: [start, body, vec![Statement::Return(Some(Expr::Name("void")))]].concat(),
    }
}

pub fn counting_loop(name: Name, [start, end]: [Expr; 2], body: Vec<Statement>) -> Vec<Statement> {
    let (counter, bound) = (Expr::Name(name), format!("end of {name}").leak());
    let step = Statement::Assign(counter.clone(), binary("+", counter.clone(), Expr::Integer(1)));
    vec![
        Statement::Let(name, None, start),
        Statement::Let(bound, None, end),
        Statement::Loop(binary("<", counter, Expr::Name(bound)), body, vec![step]),
    ]
}

/// A field of the `Native` that is being run.
pub fn of_call(field: Name) -> Expr {
    Expr::Field(Box::new(Expr::Name("call")), field)
}

pub fn call<const COUNT: usize>(name: Name, arguments: [Expr; COUNT]) -> Expr {
    Expr::Call(name, arguments.into(), true)
}

pub fn binary(op: Name, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, Box::new([left, right]))
}

fn block(node: Node<'_>) -> Vec<Statement> {
    if node.kind() == "block" {
        node.children().flat_map(statement).collect()
    } else {
        statement(node)
    }
}

fn statement(node: Node<'_>) -> Vec<Statement> {
    let (part, maybe) = (
        |field| expr(node.child_by_field(field).expect("it is required")),
        |field| node.child_by_field(field).map(expr),
    );
    let (name, inside) =
        (text(node, "name"), |field| node.child_by_field(field).map(block).unwrap_or_default());
    vec![match node.kind() {
        "let" => Statement::Let(
            name,
            Some(text(node, "type")).filter(|it| !it.is_empty()),
            part("value"),
        ),
        "if" => Statement::If(part("test"), inside("then"), inside("otherwise")),
        "while" => {
            Statement::Loop(maybe("test").unwrap_or(Expr::Integer(1)), inside("body"), Vec::new())
        }
        "for" => return counting_loop(name, [part("start"), part("end")], inside("body")),
        "break" => Statement::Break,
        "continue" => Statement::Continue,
        "return" => Statement::Return(maybe("value")),
        "effect" => Statement::Effect(part("value")),
        _ => Statement::Assign(
            part("target"),
            match text(node, "op").trim_end_matches('=') {
                "" => part("value"),
                op => binary(op, part("target"), part("value")),
            },
        ),
    }]
}

fn expr(node: Node<'_>) -> Expr {
    let part = |field| expr(node.child_by_field(field).expect("it is required"));
    match node.kind() {
        "integer" => Expr::Integer(integer(node.text())),
        "char" => Expr::Integer(unescaped(&node.text()[1..]).as_bytes()[0].into()),
        "float" => Expr::Float(node.text().parse().expect("the grammar admits only numbers")),
        "text" => Expr::Text(unescaped(node.text())),
        "string" => {
            let mut parts = node.children().map(expr).peekable();
            let first = parts.next_if(|it| matches!(it, Expr::Text(_))).unwrap_or(Expr::Text(""));
            parts.fold(first, |so_far, part| call("glue", [so_far, part]))
        }
        "name" => Expr::Name(node.text().to_owned().leak()),
        "group" | "hole" => part("value"),
        "call" => Expr::Call(
            text(node, "name"),
            node.children_by_field("arguments").map(expr).collect(),
            text(node, "unchecked").is_empty(),
        ),
        "field" => Expr::Field(Box::new(part("object")), text(node, "name")),
        "index" => Expr::Index(Box::new([part("object"), part("index")])),
        "prefix" => match (text(node, "op"), part("value")) {
            ("!", value) => Expr::Not(Box::new(value)),
            (_, Expr::Integer(value)) => Expr::Integer(-value),
            (_, Expr::Float(value)) => Expr::Float(-value),
            (_, value) => binary("-", Expr::Integer(0), value),
        },
        "cast" => Expr::Cast(Box::new(part("value")), text(node, "type")),
        "choice" => Expr::Choice(Box::new([part("test"), part("then"), part("otherwise")])),
        _ => binary(text(node, "op"), part("left"), part("right")),
    }
}

fn unescaped(text: &str) -> Name {
    let (mut characters, mut plain) = (text.chars(), String::new());
    while let Some(character) = characters.next() {
        plain.push(match (character == '\\').then(|| characters.next()).flatten() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            other => other.unwrap_or(character),
        });
    }
    plain.leak()
}

impl Expr {
    pub fn visit(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let parts = match self {
            Self::Field(inner, _) | Self::Not(inner) | Self::Cast(inner, _) => {
                std::slice::from_ref(&**inner)
            }
            Self::Index(parts) | Self::Binary(_, parts) => &parts[..],
            Self::Choice(parts) => &parts[..],
            Self::Call(_, parts, _) => parts,
            _ => &[],
        };
        parts.iter().for_each(|part| part.visit(visit));
    }
}

pub fn visit_all(body: &[Statement], visit: &mut dyn FnMut(&Expr)) {
    for statement in body {
        match statement {
            Statement::Let(_, _, value)
            | Statement::Effect(value)
            | Statement::Return(Some(value)) => value.visit(visit),
            Statement::Assign(target, value) => {
                [target, value].iter().for_each(|it| it.visit(visit))
            }
            Statement::If(test, first, second) | Statement::Loop(test, first, second) => {
                test.visit(visit);
                [first, second].iter().for_each(|it| visit_all(it, visit));
            }
            Statement::Break | Statement::Continue | Statement::Return(None) => {}
        }
    }
}
