//! Tells a student what a rule wants.

use langyard::inspect::{Question, Rule, Verdict};
use langyard::{Position, internals};
use langyard_messages::Wording;

use super::tests::quoted;

/// For a rule that has failed. `place` is that of its span.
pub fn sentence(
    rule: &Rule,
    verdict: &Verdict,
    place: Option<Position>,
    wording: &Wording,
) -> String {
    let Question { name, binding, arguments, is_transitive, expected, pattern, .. } =
        rule.question();
    let demand = match (&verdict.error, &verdict.message, binding.filter(|_| place.is_none())) {
        (Some(error), ..) => return error.clone(),
        (_, _, Some(binding)) => return wording.say("exercise.undefined", &[("name", binding)]),
        (_, Some(message), _) => quoted(message),
        _ => {
            let who = match binding {
                Some(binding) if is_transitive => format!("`{binding}`"),
                Some(binding) => wording.say("exercise.itself", &[("name", binding)]),
                None => wording.say("exercise.program", &[]),
            };
            let what = match pattern {
                Some(code) => wording.say("exercise.pattern", &[("pattern", &quoted(code))]),
                None => what(name, &arguments, wording),
            };
            wording.say(
                if expected { "exercise.must" } else { "exercise.must-not" },
                &[("who", &who), ("what", &what)],
            )
        }
    };
    see(demand, place.filter(|_| verdict.actual), wording)
}

/// Adds where to look, if anywhere.
pub fn see(demand: String, place: Option<Position>, wording: &Wording) -> String {
    match place {
        Some(place) => {
            wording.say("exercise.see", &[("demand", &demand), ("place", &place.to_string())])
        }
        None => demand,
    }
}

fn what(inspection: &str, arguments: &[String], wording: &Wording) -> String {
    let Some((usual, default)) = internals::inspection(inspection) else {
        return wording.say("exercise.script", &[]);
    };
    let named = |index: usize| {
        let Some(name) = arguments.get(index).filter(|it| *it != "*") else { return String::new() };
        let (code, name) = match name.split_at_checked(1) {
            Some(("~", part)) if !part.is_empty() => ("exercise.named-like", part),
            Some(("^", other)) if !other.is_empty() => ("exercise.named-other", other),
            Some(("=", same)) if !same.is_empty() => ("exercise.named", same),
            _ => ("exercise.named", &**name),
        };
        format!(" {}", wording.say(code, &[("name", name)]))
    };
    let first = arguments.first().cloned().or(default.map(|it| it.to_string())).unwrap_or_default();
    let second = arguments.get(1).map_or("", String::as_str);
    let values =
        [("named", &*named(0)), ("second_named", &named(1)), ("first", &first), ("second", second)];
    wording.say(&format!("inspection.{usual}"), &values)
}
