//! Warns where a grammar with `lines` or `layout` would not see a line break that it means to.

use langyard_syntax::{Diagnostic, quote};

use crate::Checked;
use crate::concrete::signs::{literal, parts};
use crate::ir::{Expr, ExprKind, LayoutToken};
use crate::resolve::Mode;

pub fn traps(checked: &Checked) -> Vec<Diagnostic> {
    let Some(pairs) = &checked.grammar.layout else { return Vec::new() };
    let (mut warnings, mut literals) = (Vec::new(), Vec::new());
    let is_opener = |text: &str| pairs.iter().any(|it| it[0].text == text);
    for instance in checked.instances.all.iter().filter(|it| it.mode != Mode::Lexical) {
        instance.visit(|expr| {
            literals.extend(literal(expr));
            if matches!(&expr.kind, ExprKind::Literal(it) if it.text == "\n") && instance.mode == Mode::Plain {
                let warning = Diagnostic::warning(expr.span, "this does not match a CRLF, a blank line or the end of the text");
                warnings.push(warning.with_help("write `NEWLINE`"));
            }
            let all = if matches!(expr.kind, ExprKind::Seq(_)) { parts(expr) } else { Vec::new() };
            for [first, second] in all.array_windows() {
                if let Some(opener) = literal(first).filter(|it| is_opener(it)) && is_newline(second) {
                    let message = format!("`NEWLINE` never matches here, since line breaks are skipped after {}", quote(opener));
                    let help = "take this pair out of the list of brackets, or put `LINES<…>` around what is between the two";
                    warnings.push(Diagnostic::warning(second.span, message).with_help(help));
                }
            }
        });
    }
    for (name, is_closer) in
        pairs.iter().flat_map(|[opener, closer]| [(opener, false), (closer, true)])
    {
        let text = quote(&name.text);
        let message = match literals.contains(&name.text.as_str()) {
            false => format!("{text} is no literal of a plain rule, so it is no bracket"),
            true if is_closer && ["(", "[", "{"].contains(&name.text.as_str()) => {
                format!("{text} stands here as a closer")
            }
            true => continue,
        };
        warnings.push(
            Diagnostic::warning(name.span, message)
                .with_help(r#"list each opener and then its closer: `"(" ")" "[" "]"`"#),
        );
    }
    for skip in checked.skip_instances() {
        for all in checked.instances.all[skip].alternatives.iter().map(parts) {
            let is_comment =
                all.iter().any(|it| matches!(it.kind, ExprKind::Repeat { max: None, .. }));
            if let Some(last) = all.last().filter(|it| {
                is_comment && literal(it) == Some("\n") && literal(all[0]) != Some("\\")
            }) {
                let message = format!(
                    "`{}` takes the line break, and so joins two lines",
                    checked.name_of(skip)
                );
                warnings.push(
                    Diagnostic::warning(last.span, message).with_help("let it end before that"),
                );
            }
        }
    }
    warnings
}

fn is_newline(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Layout(LayoutToken::Newline))
}
