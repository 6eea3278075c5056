//! When the program stops, and what it answers then.

use std::path::Path;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use langyard::internals;
use langyard::internals::debug::{Debugger, Frame, Pause, Variable};
use serde_json::{Value, json};

use super::launch::Language;
use super::{Adapter, THREAD, lock};
use crate::program;

pub struct Stepper {
    adapter: Arc<Adapter>,
    pub language: OnceLock<Language>,
    goal: Mutex<Goal>,
}

#[derive(Clone, Copy)]
enum Goal {
    Entry,
    Breakpoint,
    /// The next statement in a call that is less deep, or the next line in one up to the second depth.
    Step(usize, usize),
}

/// What a `variablesReference` stands for. It is one more than its index.
#[derive(Clone, Copy)]
enum Reference {
    Locals(usize),
    Globals(usize),
    Parts(usize),
}

struct Stop<'a> {
    stepper: &'a Stepper,
    pause: Pause<'a>,
    references: Vec<Reference>,
    /// Its code and its message.
    error: Option<(&'static str, String)>,
}

pub fn goes_on(command: &str) -> bool {
    matches!(command, "continue" | "next" | "stepIn" | "stepOut")
}

impl Stepper {
    pub fn new(adapter: Arc<Adapter>, stops_on_entry: bool) -> Self {
        let goal = if stops_on_entry { Goal::Entry } else { Goal::Breakpoint };
        Self { adapter, language: OnceLock::new(), goal: Mutex::new(goal) }
    }

    fn language(&self) -> &Language {
        self.language.get().expect("it is set before the program starts")
    }
}

impl Debugger for Stepper {
    fn before_statement<'a>(&'a self, pause: Pause<'a>) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(async move {
            let mut stop = Stop { stepper: self, pause, references: Vec::new(), error: None };
            if let Some(reason) = stop.reason().await {
                stop.serve(reason).await;
            }
        })
    }

    fn before_failing<'a>(
        &'a self,
        pause: Pause<'a>,
        error: Box<internals::Failure>,
    ) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(async move {
            let error = Some(self.language().wording.message(&error.message));
            if !self.adapter.passes_errors.load(Relaxed) {
                Stop { stepper: self, pause, references: Vec::new(), error }
                    .serve("exception")
                    .await;
            }
        })
    }
}

impl Stop<'_> {
    fn innermost(&self) -> usize {
        self.pause.frame_count().saturating_sub(1)
    }

    async fn reason(&mut self) -> Option<&'static str> {
        let (adapter, here, goal) =
            (&self.stepper.adapter, self.pause.frame(self.innermost())?, *lock(&self.stepper.goal));
        if matches!(goal, Goal::Entry) {
            return Some("entry");
        }
        let breakpoint = here
            .is_new_line
            .then(|| lock(&adapter.breakpoints).at(&here.file, here.line))
            .flatten();
        let is_hit = match breakpoint {
            Some(Some(condition)) => self.evaluate(self.innermost(), &condition).await.map_or_else(
                |why| {
                    adapter.client.output("console", &format!("{condition}: {why}\n"));
                    true
                },
                |it| it.holds,
            ),
            other => other.is_some(),
        };
        let is_there = matches!(goal, Goal::Step(from, deepest) if here.depth < from || here.depth <= deepest && here.is_new_line);
        let reasons = [
            (is_hit, "breakpoint"),
            (is_there, "step"),
            (adapter.wants_pause.swap(false, Relaxed), "pause"),
        ];
        reasons.into_iter().find(|it| it.0).map(|it| it.1)
    }

    async fn serve(&mut self, reason: &str) {
        let adapter = &*self.stepper.adapter;
        let mut body = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
        self.error.iter().for_each(|(_, message)| body["text"] = message.as_str().into());
        adapter.is_stopped.store(true, Relaxed);
        adapter.client.event("stopped", body);
        loop {
            let Ok(request) = lock(&adapter.questions).recv() else { return };
            let depth = self.pause.frame(self.innermost()).map_or(0, |it| it.depth);
            *lock(&self.stepper.goal) = match request.command.as_str() {
                "continue" => Goal::Breakpoint,
                "next" => Goal::Step(depth, depth),
                "stepIn" => Goal::Step(depth, usize::MAX),
                "stepOut" => Goal::Step(depth, 0),
                question => {
                    adapter
                        .client
                        .respond(&request, self.answer(question, &request.arguments).await);
                    continue;
                }
            };
            return adapter.client.respond(&request, Ok(json!({ "allThreadsContinued": true })));
        }
    }

    async fn answer(&mut self, question: &str, arguments: &Value) -> Result<Value, String> {
        let number = |key: &str| arguments[key].as_u64().map(|it| it as usize);
        // The id of a frame is one more than its index.
        let frame = number("frameId").map_or(self.innermost(), |id| id.saturating_sub(1));
        Ok(match question {
            "stackTrace" => {
                let (count, levels) =
                    (self.pause.frame_count(), number("levels").filter(|&it| it > 0));
                let wanted = (0..count)
                    .rev()
                    .skip(number("startFrame").unwrap_or(0))
                    .take(levels.unwrap_or(count));
                let frames =
                    wanted.filter_map(|index| Some(self.frame(index, &self.pause.frame(index)?)));
                json!({ "stackFrames": Vec::from_iter(frames), "totalFrames": count })
            }
            "scopes" => {
                let [locals, globals] =
                    [Reference::Locals(frame), Reference::Globals(frame)].map(|it| self.refer(it));
                json!({ "scopes": [
                    { "name": "Locals", "presentationHint": "locals", "variablesReference": locals, "expensive": false },
                    { "name": "Globals", "variablesReference": globals, "expensive": false },
                ] })
            }
            "variables" => {
                let reference = number("variablesReference")
                    .and_then(|it| self.references.get(it.checked_sub(1)?));
                let all = match *reference.ok_or("there are no such variables")? {
                    Reference::Locals(frame) => self.pause.locals(frame).await,
                    Reference::Globals(frame) => self.pause.globals(frame).await,
                    Reference::Parts(whole) => self.pause.parts(whole).await,
                };
                json!({ "variables": Vec::from_iter(all.into_iter().map(|it| self.shown(it, "value"))) })
            }
            "evaluate" => {
                let value = self
                    .evaluate(frame, arguments["expression"].as_str().unwrap_or_default())
                    .await?;
                self.shown(value, "result")
            }
            _ => {
                let (code, message) =
                    self.error.as_ref().ok_or("the program has not stopped at an error")?;
                json!({ "exceptionId": code, "description": message, "breakMode": "unhandled" })
            }
        })
    }

    async fn evaluate(&mut self, frame: usize, text: &str) -> Result<Variable, String> {
        let Language { grammar, host, wording } = self.stepper.language();
        let why = |error: langyard::Error| error.message().to_owned();
        // Under the name of the frame's file, it finds the preludes and the modules that that does.
        let file = self.pause.frame(frame).ok_or("there is no such frame")?.file;
        let input = program::fragment(grammar, &file, text).map_err(why)?;
        let compile = |names| internals::compile_input(host, &input, names).map_err(why);
        self.pause.evaluate(frame, compile).await.map_err(|why| wording.message(&why).1)
    }

    fn frame(&self, index: usize, Frame { function, file, line, column, .. }: &Frame) -> Value {
        let [down, right] = self.stepper.adapter.client.shifts();
        let path = std::path::absolute(file).unwrap_or_else(|_| file.into());
        let short = Path::new(file).file_name().map_or(file.into(), |it| it.to_string_lossy());
        let (name, source) = (
            if function.is_empty() { &*short } else { function },
            json!({ "name": short, "path": path.to_string_lossy() }),
        );
        json!({ "id": index + 1, "name": name, "source": source, "line": line - down, "column": column - right })
    }

    fn refer(&mut self, reference: Reference) -> usize {
        self.references.push(reference);
        self.references.len()
    }

    fn shown(
        &mut self,
        Variable { name, text, type_name, parts, .. }: Variable,
        key: &str,
    ) -> Value {
        let reference = parts.map_or(0, |whole| self.refer(Reference::Parts(whole)));
        let type_name = self.stepper.language().wording.phrase(type_name);
        let mut shown = json!({ key: text, "type": type_name, "variablesReference": reference });
        (key == "value").then(|| shown["name"] = name.into());
        shown
    }
}
