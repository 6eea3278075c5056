//! The tests of an exercise. A student's program gets no files and no network, and runs under limits.

use std::time::Duration;

use langyard::{Ast, Cause, Diagnostic, Error, Grammar, Host, Limits, Report};
use langyard_messages::Wording;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sentences::see;
use crate::program;
use crate::trial::{self, Printed};

/// Of what a program gives or prints, a sentence quotes this much.
const LONGEST_QUOTED: usize = 200;

/// The steps decide, so that a verdict is the same on every machine. The time is for built-ins that take long.
pub fn limits() -> Limits {
    Limits::new().steps(50_000_000).memory(256 << 20).time(Duration::from_secs(10))
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// Code that runs after the program, in the place of any `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "stated")]
    input: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "stated")]
    value: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "stated")]
    output: Option<Value>,
}

/// `null` is a value like any other.
fn stated<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(value).map(Some)
}

impl Test {
    pub fn fault(&self) -> Option<&'static str> {
        match (&self.call, &self.value, &self.output) {
            (_, None, None) => Some("it needs a `value` or an `output`"),
            (None, Some(_), _) => Some("a `value` needs a `call`"),
            _ => None,
        }
    }

    pub fn title(&self) -> String {
        let input = || {
            self.input
                .as_ref()
                .map_or("output".to_owned(), |it| format!("input {}", quoted(&lines(it))))
        };
        self.name.clone().or_else(|| self.call.as_deref().map(quoted)).unwrap_or_else(input)
    }

    /// The sentence for the student, if it fails.
    pub fn failure(
        &self,
        (grammar, ast): (&Grammar, &Ast),
        limits: Limits,
        wording: &Wording,
    ) -> Option<String> {
        let who = match (&self.call, &self.input) {
            (Some(call), _) => format!("`{}`", quoted(call)),
            (None, Some(input)) => {
                wording.say("exercise.with-input", &[("input", &quoted(&lines(input)))])
            }
            (None, None) => wording.say("exercise.program", &[]),
        };
        let say = |code, wanted: &str, found: &str| {
            Some(wording.say(
                code,
                &[("who", &who), ("wanted", &quoted(wanted)), ("found", &quoted(found))],
            ))
        };
        let (printed, input) = (Printed::default(), self.input.as_ref().map(lines));
        let host = trial::with_input(program::plain_host(), &input.unwrap_or_default());
        let host = printed.attach(host).clock_with(Duration::default, |_| {}).limits(limits);
        let value = match self.run(&host, grammar, ast, &printed) {
            Ok(value) => value,
            Err(error) => {
                return match error.stopped_by() {
                    Some(Cause::Steps | Cause::Time | Cause::Output(_)) => {
                        say("exercise.endless", "", "")
                    }
                    _ => {
                        let demand =
                            say("exercise.fails", "", &wording.message(error.message()).1)?;
                        let is_own = |it: &&Diagnostic| {
                            it.source.as_ref().is_some_and(|it| it.name == ast.source().name)
                        };
                        let place =
                            error.diagnostics().first().filter(is_own).map(|it| {
                                Report::new("", &ast.source().text).position(it.span.start)
                            });
                        Some(see(demand, place, wording))
                    }
                };
            }
        };
        if let Some(wanted) = self.value.as_ref().filter(|it| !is_text_of(&value, it)) {
            return say("exercise.wrong-value", &text_of(wanted, false), &value);
        }
        let (wanted, printed) = (lines(self.output.as_ref()?), printed.take());
        let is_same = wanted
            .trim_end()
            .lines()
            .map(str::trim_end)
            .eq(printed.trim_end().lines().map(str::trim_end));
        say(
            if printed.is_empty() { "exercise.no-output" } else { "exercise.wrong-output" },
            &wanted,
            &printed,
        )
        .filter(|_| !is_same)
    }

    /// Gives the text of the call's value.
    fn run(
        &self,
        host: &Host,
        grammar: &Grammar,
        ast: &Ast,
        printed: &Printed,
    ) -> Result<String, Error> {
        trial::admit(host, ast)?;
        let Some(call) = &self.call else {
            return host.compile(ast)?.instance().run_as_command(()).map(|_| String::new());
        };
        let mut session = host.session();
        session.run_to_text(ast)?;
        printed.take();
        Ok(session
            .run_to_text(&program::fragment(grammar, "test", call)?)?
            .unwrap_or_else(|| "void".to_owned()))
    }
}

/// A list stands for its lines.
fn lines(value: &Value) -> String {
    match value {
        Value::Array(all) => Vec::from_iter(all.iter().map(|it| text_of(it, false))).join("\n"),
        Value::Null => String::new(),
        _ => text_of(value, false),
    }
}

/// As the engines write it. At the top, a string is that text already.
fn text_of(value: &Value, is_inside: bool) -> String {
    match value {
        Value::String(text) if !is_inside => text.clone(),
        Value::Array(all) => {
            format!("[{}]", Vec::from_iter(all.iter().map(|it| text_of(it, true))).join(", "))
        }
        _ => value.to_string(),
    }
}

fn is_text_of(found: &str, wanted: &Value) -> bool {
    match wanted {
        Value::Bool(wanted) => found.eq_ignore_ascii_case(&wanted.to_string()),
        Value::Number(number) if number.is_f64() => found.parse().ok() == number.as_f64(),
        _ => found == text_of(wanted, false) || found == text_of(wanted, true),
    }
}

/// On one line, and with nothing in it that a terminal would act on.
pub fn quoted(text: &str) -> String {
    let text = text.trim_end();
    let shown = &text[..text.floor_char_boundary(LONGEST_QUOTED)];
    let escaped = shown
        .chars()
        .map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.to_string() });
    escaped.chain((shown.len() < text.len()).then(|| "…".to_owned())).collect()
}
