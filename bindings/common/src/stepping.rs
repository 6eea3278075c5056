//! Tells the host of each line that a program comes to, and of each condition.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use langyard::Condition;
use langyard::bindings::Dynamic;
use langyard::internals::Failure;
use langyard::internals::debug::{Debugger, Pause, Variable};

/// Of a deeper stack, only the innermost calls are listed.
const MAX_CALLS: usize = 50;

/// The function gets a record for each step, until it answers `false` or fails.
pub struct Stepping<F>(pub F, pub AtomicBool);

type Work<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

impl<F: Fn(Dynamic) -> Result<Dynamic, String> + Send + Sync> Debugger for Stepping<F> {
    fn before_statement<'a>(&'a self, mut pause: Pause<'a>) -> Work<'a> {
        Box::pin(async move {
            let (Self(report, is_done), innermost) = (self, pause.frame_count().saturating_sub(1));
            let Some(here) =
                pause.frame(innermost).filter(|it| it.is_new_line && !is_done.load(Relaxed))
            else {
                return;
            };
            let calls = (0..=innermost).rev().take(MAX_CALLS).filter_map(|it| pause.frame(it));
            let calls =
                calls.filter(|it| !it.function.is_empty()).map(|it| Dynamic::String(it.function));
            let step = [
                ("file", Dynamic::String(here.file)),
                ("line", Dynamic::Int(here.line as i64)),
                ("calls", Dynamic::List(calls.collect())),
                ("locals", texts(pause.locals(innermost).await)),
                ("globals", texts(pause.globals(innermost).await)),
            ];
            let answer = report(Dynamic::Record(step.map(|(key, it)| (key.to_owned(), it)).into()));
            is_done.store(matches!(answer, Ok(Dynamic::Bool(false)) | Err(_)), Relaxed);
        })
    }

    fn before_failing<'a>(&'a self, _: Pause<'a>, _: Box<Failure>) -> Work<'a> {
        Box::pin(async {})
    }
}

pub fn condition(
    Condition { file, line, column, text, holds, operands, .. }: Condition,
) -> Dynamic {
    let operands = operands.into_iter().map(|(text, value)| (text, Dynamic::String(value)));
    let fields = [
        ("file", Dynamic::String(file)),
        ("line", Dynamic::Int(line as i64)),
        ("column", Dynamic::Int(column as i64)),
        ("text", Dynamic::String(text)),
        ("holds", Dynamic::Bool(holds)),
        ("operands", Dynamic::Record(operands.collect())),
    ];
    Dynamic::Record(fields.map(|(key, it)| (key.to_owned(), it)).into())
}

fn texts(variables: Vec<Variable>) -> Dynamic {
    Dynamic::Record(variables.into_iter().map(|it| (it.name, Dynamic::String(it.text))).collect())
}
