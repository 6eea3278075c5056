//! Lets a debugger stop a run before each statement, and look at its calls and its variables.

use std::pin::Pin;
use std::sync::Arc;

use langyard_core::{Hook, MemberFlags, Tag};

use crate::bytecode::Module;
use crate::failure::{Cause, Failure, Outcome};
use crate::machine::Unit;
use crate::record::Record;
use crate::text::Form;
use crate::value::{Data, Value};

/// The name of the host's function that the hooks call. No program can spell it.
pub const DEBUGGER: &str = "#debug";
const LONGEST_SHOWN: usize = 1_000;
const MAX_PARTS: usize = 10_000;
/// What the debugger asks for runs while the program is stopped, so nothing else could end it.
const MAX_STATEMENTS_ASKED: usize = 1_000_000;

/// The run waits for what it returns.
pub trait Debugger: Send + Sync {
    fn before_statement<'a>(&'a self, pause: Pause<'a>) -> Pin<Box<dyn Future<Output = ()> + 'a>>;
    fn before_failing<'a>(
        &'a self,
        pause: Pause<'a>,
        error: Box<Failure>,
    ) -> Pin<Box<dyn Future<Output = ()> + 'a>>;
}

/// Where a call is.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// That of a file is empty.
    pub function: String,
    pub file: String,
    /// Both count from 1.
    pub line: usize,
    pub column: usize,
    /// It grows with each call, also of the functions that have no frame here.
    pub depth: usize,
    /// Whether the call has come to this line anew, and not from a statement before this one on it.
    pub is_new_line: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// As the language prints it inside a list.
    pub text: String,
    pub type_name: &'static str,
    /// What [`Pause::parts`] takes, if it has any.
    pub parts: Option<usize>,
    /// Whether a condition takes it to be true.
    pub holds: bool,
}

type Named = Vec<(String, Value)>;

#[derive(Default)]
pub struct Watch {
    /// Each with the function that gives the variables of its file, and its own names and values by turns.
    frames: Vec<(Frame, Value, Vec<Value>)>,
    /// Whether the frames are those in which an error was raised.
    is_unwinding: bool,
    /// While the program is stopped, how many statements have run for the latest question.
    asked: Option<usize>,
}

/// A run that has stopped.
pub struct Pause<'a> {
    unit: &'a Unit,
    opened: Vec<Value>,
}

impl Unit {
    fn watch<T>(&self, work: impl FnOnce(&mut Watch) -> T) -> T {
        work(self.machine.watch.borrow_mut().get_or_insert_default())
    }

    pub(crate) async fn hook(
        &self,
        debugger: &dyn Debugger,
        mut values: Vec<Value>,
    ) -> Outcome<()> {
        let count_one = |count: &mut usize| std::mem::replace(count, *count + 1);
        match self.watch(|it| it.asked.as_mut().map(count_one)) {
            Some(MAX_STATEMENTS_ASKED..) => {
                return self.stop(Cause::Steps, "this takes too long to evaluate");
            }
            Some(_) => return Ok(()),
            None => {}
        }
        let hook = Hook::ALL[values[0].as_whole().unwrap_or(0) as usize];
        let depth = u32::MAX as usize - self.machine.calls_left.get().min(u32::MAX as usize);
        let locals = values.split_off(values.len().min(6));
        self.watch(|watch| {
            let kept =
                |frames: &[(Frame, _, _)], least| frames.partition_point(|it| it.0.depth < least);
            let was_unwinding = std::mem::replace(
                &mut watch.is_unwinding,
                !matches!(hook, Hook::Enter | Hook::Statement),
            );
            if !(was_unwinding && watch.is_unwinding) {
                watch
                    .frames
                    .truncate(kept(&watch.frames, depth + usize::from(hook != Hook::Enter)));
            }
            let [_, file, function, line, column, globals] = &values[..] else { return };
            let [line, column] = [line, column].map(|it| it.as_whole().unwrap_or(1) as usize);
            let before = watch.frames.pop_if(|it| it.0.depth == depth);
            let is_new_line = before.is_none_or(|(it, ..)| it.line != line || it.column >= column);
            let (function, file) = (function.as_text().into(), file.as_text().into());
            watch.frames.push((
                Frame { function, file, line, column, depth, is_new_line },
                globals.clone(),
                locals,
            ));
        });
        let pause = Pause { unit: self, opened: Vec::new() };
        self.watch(|it| it.asked = Some(0));
        match (hook, values.get(1).and_then(Value::data)) {
            (Hook::Statement, _) => debugger.before_statement(pause).await,
            (Hook::Uncaught, Some(Data::Failure(error))) => {
                debugger.before_failing(pause, error.clone()).await
            }
            _ => {}
        }
        self.watch(|it| it.asked = None);
        Ok(())
    }
}

impl Pause<'_> {
    pub fn frame_count(&self) -> usize {
        self.unit.watch(|it| it.frames.len())
    }

    /// The outermost has the index 0.
    pub fn frame(&self, index: usize) -> Option<Frame> {
        self.unit.watch(|it| it.frames.get(index).map(|it| it.0.clone()))
    }

    pub async fn locals(&mut self, frame: usize) -> Vec<Variable> {
        self.shown(self.local_values(frame)).await
    }

    pub async fn globals(&mut self, frame: usize) -> Vec<Variable> {
        self.shown(self.global_values(frame).await).await
    }

    pub async fn parts(&mut self, whole: usize) -> Vec<Variable> {
        let whole = self.opened.get(whole).cloned().unwrap_or_default();
        let numbered = || {
            (0..)
                .zip(whole.items().take(MAX_PARTS))
                .map(|(index, it): (usize, _)| (index.to_string(), it))
                .collect()
        };
        let mut parts =
            whole.entries(self.unit.keeps_order(), MemberFlags::default()).unwrap_or_else(numbered);
        parts.truncate(MAX_PARTS);
        self.shown(parts).await
    }

    /// Runs an input of a session, which `compile` makes for these names and types. It has copies of the variables.
    pub async fn evaluate(
        &mut self,
        frame: usize,
        compile: impl FnOnce(Vec<(String, String)>) -> Result<Arc<Module>, String>,
    ) -> Result<Variable, String> {
        let (unit, visible) =
            (self.unit, [self.global_values(frame).await, self.local_values(frame)].concat());
        let input = compile(
            visible.iter().map(|(name, it)| (name.clone(), it.type_for_input())).collect(),
        )?;
        let run = async {
            let mut record = Record::default();
            for (name, value) in visible {
                record.insert(&unit.string(&*name)?, value);
            }
            unit.call(
                &Unit::new(&unit.machine, &input).closure(0, [].into())?,
                &[unit.record(record)?],
            )
            .await
        };
        let value = self.asking(run).await?;
        Ok(self.variable(String::new(), value).await)
    }

    /// The program goes on as it would have, whatever comes of the work.
    async fn asking<T>(&self, work: impl Future<Output = Outcome<T>>) -> Result<T, String> {
        self.unit.watch(|it| it.asked = Some(0));
        work.await
            .map_err(|_| self.unit.machine.failure.take().map_or_else(String::new, |it| it.message))
    }

    fn local_values(&self, frame: usize) -> Named {
        self.unit.watch(|it| it.frames.get(frame).map(|it| named(&it.2)).unwrap_or_default())
    }

    async fn global_values(&self, frame: usize) -> Named {
        let Some(function) = self.unit.watch(|it| it.frames.get(frame).map(|it| it.1.clone()))
        else {
            return Vec::new();
        };
        let pairs = self.asking(async { self.unit.call(&function, &[]).await }).await;
        named(&Vec::from_iter(pairs.unwrap_or_default().items()))
    }

    async fn shown(&mut self, values: Named) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (name, value) in values {
            variables.push(self.variable(name, value).await);
        }
        variables
    }

    async fn variable(&mut self, name: String, value: Value) -> Variable {
        let (unit, type_name) = (self.unit, value.type_name());
        let mut text =
            match value.length().filter(|&count| value.is_compound() && count > LONGEST_SHOWN) {
                Some(count) => format!("{type_name}({count})"),
                None => self
                    .asking(unit.text(&value, Form::Inside))
                    .await
                    .map_or_else(|why| format!("<{why}>"), String::from),
            };
        if text.len() > LONGEST_SHOWN {
            text.replace_range(text.floor_char_boundary(LONGEST_SHOWN).., "…");
        }
        let holds = value.is_compound()
            || !matches!(value.tag(), Tag::Void | Tag::Null)
                && self.asking(unit.truth(&value)).await.unwrap_or(true);
        let parts = value.is_compound().then_some(self.opened.len());
        self.opened.extend(parts.map(|_| value));
        Variable { name, text, type_name, parts, holds }
    }
}

/// Of names and values by turns, those that are set. A later name hides an earlier one.
fn named(pairs: &[Value]) -> Named {
    let set = pairs.as_chunks().0.iter().filter(|[_, value]| value.is_set());
    let all: indexmap::IndexMap<String, Value> =
        set.map(|[name, value]| (name.as_text().into(), value.clone())).collect();
    all.into_iter().collect()
}
