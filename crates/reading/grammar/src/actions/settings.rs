//! Checks what the settings in an action say, as far as they are written out.

use langyard_ast::{Kind, Setting, role_named};

use super::fault;
use crate::Fallible;
use crate::ir::{Action, ActionKind};

/// Of each pair, one would undo the other.
const CONFLICTS: [[Setting; 2]; 3] = [
    [Setting::StrictTruth, Setting::ZeroIsTrue],
    [Setting::EarlyBinding, Setting::AssigningDeclares],
    [Setting::EarlyBinding, Setting::TextOrder],
];

/// Checks the arguments of one constructor.
pub fn check(kind: Kind, arguments: &[Action]) -> Fallible<()> {
    match (kind, arguments) {
        (Kind::Program, [_, Action { kind: ActionKind::List(settings), .. }]) => {
            check_together(settings)
        }
        (Kind::OperatorMethods, [Action { kind: ActionKind::List(entries), .. }]) => {
            entries.iter().try_for_each(check_role)
        }
        (Kind::Constructor, [Action { kind: ActionKind::Text(name), span }]) if name.is_empty() => {
            Err(fault(*span, "a constructor must have a name".to_owned()))
        }
        (
            Kind::FunctionText | Kind::BuiltinText | Kind::ClassText | Kind::InstanceText,
            [Action { kind: ActionKind::Text(text), span }],
        ) => {
            let holes = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            let is_word = |hole: &&str| !hole.is_empty() && hole.chars().all(char::is_alphabetic);
            match holes.filter(is_word).find(|&hole| hole != "name") {
                Some(hole) => {
                    Err(fault(*span, format!("only `{{name}}` is filled in, and not `{{{hole}}}`")))
                }
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

fn check_role(entry: &Action) -> Fallible<()> {
    let ActionKind::Apply(_, parts) = &entry.kind else { return Ok(()) };
    let Some(Action { kind: ActionKind::Text(role), span }) = parts.first() else { return Ok(()) };
    role_named(role).map(drop).map_err(|why| fault(*span, why))
}

fn check_together(settings: &[Action]) -> Fallible<()> {
    let mut seen = Vec::new();
    for setting in settings {
        let (ActionKind::Name(name) | ActionKind::Apply(name, _)) = &setting.kind else { continue };
        let Some(kind) = Kind::named(name) else { continue };
        let has_one_value = matches!(
            kind,
            Kind::Constructor
                | Kind::NullText
                | Kind::BoolTexts
                | Kind::FunctionText
                | Kind::BuiltinText
                | Kind::ClassText
                | Kind::InstanceText
        );
        if has_one_value && seen.contains(&kind) {
            return Err(fault(setting.span, format!("`{name}` is stated twice")));
        }
        seen.push(kind);
        let mut pairs = CONFLICTS.iter().map(|pair| pair.map(Kind::from));
        if let Some([one, other]) = pairs.find(|pair| pair.iter().all(|it| seen.contains(it))) {
            return Err(fault(
                setting.span,
                format!("`{}` and `{}` exclude each other", one.name(), other.name()),
            ));
        }
    }
    Ok(())
}
