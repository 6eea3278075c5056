//! Errors, with their tracebacks.

use std::sync::Arc;

use langyard_syntax::{Diagnostic, Label, Source, Span};

use crate::machine::Unit;
use crate::value::Value;

/// Of a longer traceback, this many frames at each end are kept.
const FRAMES_AT_EACH_END: usize = 10;

/// Says that code has failed. The machine has the [`Failure`], so that a result still fits in two
/// registers.
#[derive(Debug)]
pub struct Unwind;

pub type Outcome<T = Value> = Result<T, Unwind>;

/// Why a program ended before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It raised an error, and did not catch it.
    Error,
    /// It called `exit` with this status.
    Exit(i64),
    /// It took more steps than its limit.
    Steps,
    /// It needed more memory than its limit.
    Memory,
    /// Its calls nested deeper than its limit.
    Calls,
    /// It took more time than its limit.
    Time,
    /// The host has interrupted it.
    Interrupted,
    /// Its output could not be written.
    Output(std::io::ErrorKind),
    /// The host asked for what it does not have, or for a value of another type.
    Usage,
}

/// What an error has come out of.
#[derive(Clone, Debug)]
pub enum Left {
    Call(Arc<str>),
    Import,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    place: Option<(Arc<Source>, Span)>,
    /// The calls that have been left, innermost first, and how many are missing from their middle.
    frames: Vec<(Arc<Source>, Span, Left)>,
    skipped: usize,
    /// What has just been left, until the place of its call is known.
    pub(crate) left: Option<Left>,
    /// If it is that a module cannot be compiled, all its errors, each with its source.
    errors: Vec<Diagnostic>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            cause,
            message: message.into(),
            place: None,
            frames: Vec::new(),
            skipped: 0,
            left: None,
            errors: Vec::new(),
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.message.len() + size_of_val(&self.frames[..])
    }

    pub fn of_output(error: &std::io::Error) -> Box<Self> {
        Self::new(Cause::Output(error.kind()), format!("cannot write the output: {error}"))
    }

    pub(crate) fn of_memory(limit: usize) -> Box<Self> {
        Self::new(
            Cause::Memory,
            format!("the program needs more memory than its limit of {limit} bytes"),
        )
    }

    /// Whether a run is given a value for each parameter.
    #[inline]
    pub fn check_count(wanted: usize, given: usize) -> Result<(), Box<Self>> {
        let message = || format!("the program has {wanted} parameters, and was given {given}");
        if wanted == given { Ok(()) } else { Err(Self::new(Cause::Usage, message())) }
    }

    /// The host has asked for a variable that has no value.
    pub fn of_variable<'a>(name: &str, declared: impl Iterator<Item = &'a str>) -> Box<Self> {
        let message = match langyard_syntax::closest(name, declared) {
            Some(meant) if meant == name => {
                format!("the program has not been run as far as `{name}`")
            }
            Some(meant) => format!("the program has no `{name}`; did you mean `{meant}`?"),
            None => format!("the program has no `{name}`"),
        };
        Self::new(Cause::Usage, message)
    }

    /// With its place and its calls, innermost first. One with an empty name is an import.
    pub fn traced(
        mut self: Box<Self>,
        place: Option<(Arc<Source>, Span)>,
        frames: impl Iterator<Item = ((Arc<Source>, Span), String)>,
    ) -> Box<Self> {
        let left =
            |name: String| if name.is_empty() { Left::Import } else { Left::Call(name.into()) };
        frames.for_each(|((source, span), name)| self.push_frame((source, span, left(name))));
        self.place = place;
        self
    }

    /// A traceback stays short, so that raising an error again takes little time.
    fn push_frame(&mut self, frame: (Arc<Source>, Span, Left)) {
        if self.frames.len() > 2 * FRAMES_AT_EACH_END {
            self.frames.remove(FRAMES_AT_EACH_END);
            self.skipped += 1;
        }
        self.frames.push(frame);
    }

    /// The failure to compile a module that is imported.
    pub fn of_module(message: String, errors: Vec<Diagnostic>) -> Box<Self> {
        let place = errors.first().and_then(|first| Some((first.source.clone()?, first.span)));
        Box::new(Self {
            left: Some(Left::Import),
            place,
            errors,
            ..*Self::new(Cause::Error, message)
        })
    }

    /// The error with its traceback, if it has a place in the program.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Some((source, span)) = self.place.clone() else { return Vec::new() };
        let mut all = self.errors.clone();
        all.extend(all.is_empty().then(|| Diagnostic::error(span, &self.message)));
        for (index, (caller, span, left)) in self.frames.iter().rev().enumerate() {
            let message = match left {
                Left::Call(name) => format!("in this call of `{name}`"),
                Left::Import => "in this import".to_owned(),
            };
            let message = match index == FRAMES_AT_EACH_END && self.skipped > 0 {
                true => format!("{message}, and {} more calls", self.skipped),
                false => message,
            };
            let mut frame = Label::new(*span, message);
            frame.source = Some(caller.clone()).filter(|caller| !Arc::ptr_eq(caller, &source));
            all[0].trace.push(frame);
        }
        all[0].source = Some(source);
        all
    }
}

impl Unit {
    /// Raises an error that the program can catch.
    #[cold]
    pub fn fail<T>(&self, message: impl Into<String>) -> Outcome<T> {
        self.stop(Cause::Error, message)
    }

    #[cold]
    pub fn stop<T>(&self, cause: Cause, message: impl Into<String>) -> Outcome<T> {
        self.raise(Failure::new(cause, message))
    }

    #[cold]
    pub fn raise<T>(&self, failure: Box<Failure>) -> Outcome<T> {
        self.machine.failure.replace(Some(failure));
        Err(Unwind)
    }

    /// Takes the error that is under way, unless the program may not catch it.
    pub fn catch(&self) -> Outcome<Box<Failure>> {
        self.machine.failure.borrow_mut().take_if(|it| it.cause == Cause::Error).ok_or(Unwind)
    }

    /// Gives the error this place, or if it comes out of a call, this frame.
    pub fn place_failure(&self, span: Span) {
        let mut failure = self.machine.failure.borrow_mut();
        let Some((failure, source)) = failure.as_mut().zip(self.module.source.clone()) else {
            return;
        };
        match (failure.left.take(), &failure.place) {
            (_, None) => failure.place = Some((source, span)),
            (Some(left), _) => failure.push_frame((source, span, left)),
            (None, _) => {}
        }
    }
}
