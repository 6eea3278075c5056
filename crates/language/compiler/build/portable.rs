//! Reads the runtime's portable built-ins, which are Rust, as functions of the support library.
//!
//! References, `?`, `.await`, `Ok` and `clone` mean nothing here. A method is the function of its
//! name, which takes the receiver first.

use heck::ToShoutySnakeCase;
use langyard_core::Role;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{
    BinOp, FnArg, GenericArgument, Item, Lit, LitStr, Pat, PathArguments, Stmt, Token, UnOp,
};

use crate::library::Library;
use crate::syntax::{Expr, Function, Name, Statement, binary, call, counting_loop, native};

pub fn read(text: &str, library: &mut Library) -> syn::Result<()> {
    for item in syn::parse_file(text)?.items {
        match item {
            Item::Fn(function) => library.add_function(self::function(&function)?),
            Item::Macro(table) => {
                let natives = table.mac.parse_body_with(natives)?;
                natives.into_iter().for_each(|it| library.add_function(it));
            }
            Item::Const(constant) => match expr(&constant.expr)? {
                Expr::Integer(value) => _ = library.constants.insert(name(&constant.ident), value),
                _ => return Err(unknown(&constant)),
            },
            _ => {}
        }
    }
    Ok(())
}

fn name(word: &impl ToString) -> Name {
    word.to_string().leak()
}

fn unknown(part: &impl ToTokens) -> syn::Error {
    let message = format!("`{}` is not portable", part.to_token_stream());
    syn::Error::new_spanned(part, message)
}

/// The rows of a `natives!`.
fn natives(input: ParseStream<'_>) -> syn::Result<Vec<Function>> {
    let mut all = Vec::new();
    while !input.is_empty() {
        let (owner, _needs, rows) = (input.parse::<LitStr>()?, input.parse::<syn::Type>()?, {
            let rows;
            syn::braced!(rows in input);
            rows
        });
        while !rows.is_empty() {
            rows.call(syn::Attribute::parse_outer)?;
            let own: LitStr = rows.parse()?;
            let _: (Token![:], LitStr, Option<syn::Ident>, Token![=>]) =
                (rows.parse()?, rows.parse()?, rows.parse()?, rows.parse()?);
            let body = match rows.parse()? {
                syn::Expr::Closure(closure) => statements(&closure.body, true)?,
                path => {
                    let Expr::Name(callee) = expr(&path)? else { return Err(unknown(&path)) };
                    vec![Statement::Return(Some(call(callee, [Expr::Name("call")])))]
                }
            };
            rows.parse::<Token![,]>()?;
            all.push(native(name(&owner.value()), name(&own.value()), body));
        }
    }
    Ok(all)
}

fn function(syn::ItemFn { attrs, sig, block: body, .. }: &syn::ItemFn) -> syn::Result<Function> {
    let parameter = |it: &FnArg| match it {
        FnArg::Typed(typed) => Ok((binding(&typed.pat)?.0, type_name(&typed.ty))),
        FnArg::Receiver(_) => Err(unknown(it)),
    };
    Ok(Function {
        name: name(&sig.ident),
        role: if attrs.iter().any(is_always_inline) { "inline" } else { "" },
        source: "",
        parameters: sig.inputs.iter().map(parameter).collect::<syn::Result<_>>()?,
        result: if let syn::ReturnType::Type(_, it) = &sig.output { type_name(it) } else { "" },
        body: block(body, true)?,
    })
}

fn is_always_inline(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("inline")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "always")
}

fn type_name(stated: &syn::Type) -> Name {
    let last = match stated {
        syn::Type::Reference(reference) => return type_name(&reference.elem),
        syn::Type::Path(path) => path.path.segments.last().expect("a path has a name"),
        _ => return "",
    };
    match (name(&last.ident), &last.arguments) {
        ("Outcome", PathArguments::AngleBracketed(inside))
            if let Some(GenericArgument::Type(result)) = inside.args.first() =>
        {
            type_name(result)
        }
        ("Outcome", _) => "Value",
        ("Call", _) => "Native",
        ("List", _) => "Array",
        ("str" | "Role" | "Writer", _) => "String",
        ("Tag", _) => "i32",
        (same, _) => same,
    }
}

/// The name, and any type.
fn binding(pattern: &Pat) -> syn::Result<(Name, Option<Name>)> {
    match pattern {
        Pat::Ident(variable) => Ok((name(&variable.ident), None)),
        Pat::Wild(_) => Ok(("_", None)),
        Pat::Type(typed) => Ok((binding(&typed.pat)?.0, Some(type_name(&typed.ty)))),
        _ => Err(unknown(pattern)),
    }
}

/// If it `gives` a result, that is returned.
fn block(block: &syn::Block, gives: bool) -> syn::Result<Vec<Statement>> {
    let mut all = Vec::new();
    for (statement, left) in block.stmts.iter().zip((0..block.stmts.len()).rev()) {
        match statement {
            Stmt::Local(local) if let Some(start) = &local.init => {
                let (variable, stated) = binding(&local.pat)?;
                all.push(Statement::Let(variable, stated, expr(&start.expr)?));
            }
            Stmt::Expr(it, end) => all.extend(statements(it, gives && left == 0 && end.is_none())?),
            _ => return Err(unknown(statement)),
        }
    }
    Ok(all)
}

fn statements(given: &syn::Expr, gives: bool) -> syn::Result<Vec<Statement>> {
    Ok(vec![match given {
        syn::Expr::Block(inner) => return block(&inner.block, gives),
        syn::Expr::If(it) => {
            let otherwise = it.else_branch.as_ref().map(|(_, it)| statements(it, gives));
            let otherwise = otherwise.transpose()?.unwrap_or_default();
            Statement::If(expr(&it.cond)?, block(&it.then_branch, gives)?, otherwise)
        }
        syn::Expr::While(it) => Statement::Loop(expr(&it.cond)?, block(&it.body, false)?, vec![]),
        syn::Expr::ForLoop(it)
            if let syn::Expr::Range(range) = &*it.expr
                && let (Some(start), syn::RangeLimits::HalfOpen(_), Some(end)) =
                    (&range.start, range.limits, &range.end) =>
        {
            let (counter, bounds) = (binding(&it.pat)?.0, [expr(start)?, expr(end)?]);
            return Ok(counting_loop(counter, bounds, block(&it.body, false)?));
        }
        syn::Expr::Break(_) => Statement::Break,
        syn::Expr::Continue(_) => Statement::Continue,
        syn::Expr::Return(it) => Statement::Return(it.expr.as_deref().map(expr).transpose()?),
        syn::Expr::Assign(it) => Statement::Assign(expr(&it.left)?, expr(&it.right)?),
        _ => match (expr(given)?, given) {
            (Expr::Binary(op, parts), syn::Expr::Binary(it))
                if matches!(it.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) =>
            {
                Statement::Assign(parts[0].clone(), Expr::Binary(&op[..1], parts))
            }
            (Expr::Call("swap", both, _), _) => {
                return Ok(vec![
                    Statement::Let("spare", None, both[0].clone()),
                    Statement::Assign(both[0].clone(), both[1].clone()),
                    Statement::Assign(both[1].clone(), Expr::Name("spare")),
                ]);
            }
            (result, _) if gives => Statement::Return(Some(result)),
            (effect, _) => Statement::Effect(effect),
        },
    }])
}

fn expr(given: &syn::Expr) -> syn::Result<Expr> {
    let only = |block: &syn::Block| match &block.stmts[..] {
        [Stmt::Expr(only, None)] => expr(only),
        _ => Err(unknown(block)),
    };
    Ok(match given {
        syn::Expr::Paren(syn::ExprParen { expr: inner, .. })
        | syn::Expr::Reference(syn::ExprReference { expr: inner, .. })
        | syn::Expr::Try(syn::ExprTry { expr: inner, .. })
        | syn::Expr::Await(syn::ExprAwait { base: inner, .. }) => expr(inner)?,
        syn::Expr::Block(inner) => only(&inner.block)?,
        syn::Expr::Tuple(unit) if unit.elems.is_empty() => Expr::Name("nothing"),
        syn::Expr::Lit(literal) => match &literal.lit {
            Lit::Int(it) => Expr::Integer(it.base10_parse()?),
            Lit::Float(it) => Expr::Float(it.base10_parse()?),
            Lit::Char(it) => Expr::Integer(it.value() as i64),
            Lit::Str(it) => Expr::Text(name(&it.value())),
            Lit::Bool(it) => Expr::Name(name(&it.value)),
            _ => return Err(unknown(given)),
        },
        syn::Expr::Path(it) => path(&it.path),
        syn::Expr::Cast(it) => Expr::Cast(Box::new(expr(&it.expr)?), type_name(&it.ty)),
        syn::Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
            Expr::Not(Box::new(expr(&it.expr)?))
        }
        syn::Expr::Unary(it) => binary("-", Expr::Integer(0), expr(&it.expr)?),
        syn::Expr::Binary(it) => {
            let op = name(&it.op.to_token_stream());
            binary(op, expr(&it.left)?, expr(&it.right)?)
        }
        syn::Expr::If(it) if let Some((_, otherwise)) = &it.else_branch => {
            Expr::Choice(Box::new([expr(&it.cond)?, only(&it.then_branch)?, expr(otherwise)?]))
        }
        syn::Expr::Macro(it) if it.mac.path.is_ident("format") => formatted(&it.mac)?,
        syn::Expr::Call(it) if let Expr::Name(callee) = expr(&it.func)? => {
            applied(callee, it.args.iter().map(expr).collect::<syn::Result<_>>()?)
        }
        syn::Expr::MethodCall(it) => {
            let operands = [&*it.receiver].into_iter().chain(&it.args);
            applied(name(&it.method), operands.map(expr).collect::<syn::Result<_>>()?)
        }
        _ => return Err(unknown(given)),
    })
}

fn path(path: &syn::Path) -> Expr {
    let words: Vec<Name> = path.segments.iter().map(|it| name(&it.ident)).collect();
    let role = |word| Role::ALL.iter().find(|it| format!("{it:?}") == word);
    match words[..] {
        ["i64", "MIN"] => Expr::Integer(i64::MIN),
        ["i64", "MAX"] => Expr::Integer(i64::MAX),
        [.., "consts", "PI"] => Expr::Float(std::f64::consts::PI),
        [.., "consts", "E"] => Expr::Float(std::f64::consts::E),
        ["Role", word] if let Some(role) = role(word) => Expr::Text(role.key()),
        ["Value", word] => Expr::Name(name(&word.to_lowercase())),
        [_, word] => Expr::Name(name(&word.to_shouty_snake_case())),
        _ => Expr::Name(words[words.len() - 1]),
    }
}

/// The smallest primitives are written out, which spares them a call.
fn applied(callee: Name, operands: Vec<Expr>) -> Expr {
    let cast = |value: &Expr, stated| Expr::Cast(Box::new(value.clone()), stated);
    let field = |object: Expr, field| Expr::Field(Box::new(object), field);
    let item = |list, index: &Expr| Expr::Index(Box::new([cast(list, "Array"), index.clone()]));
    match (callee, &operands[..]) {
        ("Ok" | "clone" | "text_value", [.., only]) | ("listed", [_, only]) => only.clone(),
        ("into", [only]) => cast(only, "Value"),
        ("as_text", [only]) => cast(only, "String"),
        ("tag" | "size" | "floats_only", [only]) => field(only.clone(), callee),
        ("count", [only]) => field(cast(only, "Array"), "length"),
        ("at", [list, index]) => item(list, index),
        ("byte", [text, at]) => {
            call("load8", [binary("+", field(text.clone(), "data"), at.clone())])
        }
        ("wrapping_add", [left, right]) => binary("+", left.clone(), right.clone()),
        ("wrapping_sub", [left, right]) => binary("-", left.clone(), right.clone()),
        ("wrapping_mul", [left, right]) => binary("*", left.clone(), right.clone()),
        _ => Expr::Call(callee, operands, true),
    }
}

/// A `format!`, whose holes are empty or have a name.
fn formatted(format: &syn::Macro) -> syn::Result<Expr> {
    let given = format.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated)?;
    let mut given = given.iter().map(expr);
    let Some(Expr::Text(template)) = given.next().transpose()? else { return Err(unknown(format)) };
    let mut text = Expr::Text("");
    for (index, part) in template.split(['{', '}']).enumerate() {
        let part = match (index % 2, part) {
            (0, _) => Expr::Text(part),
            (_, "") => given.next().ok_or_else(|| unknown(format))??,
            _ => Expr::Name(part),
        };
        text = if index == 0 { part } else { call("glue", [text, part]) };
    }
    Ok(text)
}
