//! Runs a compiled module in wasmtime. `support/host.low` has the other side.

mod engine;
mod imports;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use corosensei::stack::DefaultStack;
use langyard_runtime::{Arguments, Bridge, Cause, Failure, Host, Limits, Port};
use langyard_syntax::{Source, Span};
use serde::de::DeserializeOwned;
use wasmtime::{InstancePre, Memory, Store, Trap, TypedFunc};

use crate::file::{self, Description};
use crate::support::constant::{self, RUN, THE_VALUE};
pub use engine::Cache;
use engine::STACK_BYTES;
use imports::State;

/// For the host's own functions, beyond that.
const HOST_STACK_BYTES: usize = 2 << 20;

/// Machine code that any thread can make instances of.
pub struct Program {
    ready: InstancePre<State>,
    host: Host,
    description: Description,
    sources: Vec<Arc<Source>>,
    /// For tests: whether each allocation leads to a collection.
    is_stressed: bool,
}

pub struct Instance {
    program: Arc<Program>,
    bridge: Bridge,
    limits: Limits,
    /// Whether the module has yet to be told them.
    are_limits_new: bool,
    /// It is made for the first run.
    running: Option<Running>,
    /// Only the pages that are touched take room.
    stack: Option<DefaultStack>,
    has_run: bool,
}

struct Running {
    store: Store<State>,
    limit: TypedFunc<(u32, i32, i64, u32, u32), ()>,
    begin: TypedFunc<(u32, u32, u32, u32), ()>,
    resume: TypedFunc<(u32, u32, f64), u32>,
    deadline: TypedFunc<(), f64>,
    is_set: TypedFunc<u32, u32>,
    has_run_out_of_memory: TypedFunc<(), u32>,
    formula: Option<Formula>,
}

/// The short way into a program that has no tasks.
struct Formula {
    run: TypedFunc<(u32, i64), u32>,
    memory: Memory,
    /// The address of its value, which the parameters follow.
    room: usize,
}

type Outcome<T> = Result<T, Box<Failure>>;

impl Program {
    /// Or why the bytes cannot be run.
    pub fn load(
        bytes: &[u8],
        host: &Host,
        cache: Option<&dyn Cache>,
        is_stressed: bool,
    ) -> Result<Self, String> {
        let description = file::describe(bytes)?;
        if !description.parameters.iter().eq(host.parameters.keys()) {
            let names = if description.parameters.is_empty() {
                "none".to_owned()
            } else {
                description.parameters.join(", ")
            };
            return Err(format!("it needs the parameters that it was compiled with: {names}"));
        }
        let module = engine::machine_code(bytes, cache)?;
        let used = module.imports().filter(|it| it.module() == "host").map(|it| it.name());
        if description.extension.is_none() && host.gives_extensions(used) {
            return Err("it was compiled for other types than this host gives".into());
        }
        let sources =
            description.files.iter().map(|it| Arc::new(Source::new(&it.name, &it.text))).collect();
        Ok(Self {
            ready: imports::link(&module, host)?,
            host: host.clone(),
            description,
            sources,
            is_stressed,
        })
    }

    pub fn name(&self) -> &str {
        self.sources.first().map_or("", |it| &it.name)
    }

    pub fn has_tail_calls(&self) -> bool {
        self.description.has_tail_calls
    }

    pub fn runs_main(&self) -> bool {
        self.description.runs_main
    }

    pub fn prints_value(&self) -> bool {
        self.description.prints_value
    }

    fn place(&self, site: i64) -> Option<(Arc<Source>, Span)> {
        let &[file, start, end] = self.description.sites.get(usize::try_from(site - 1).ok()?)?;
        let (source, span) =
            (self.sources.get(file as usize)?, Span::new(start as usize, end as usize));
        source.text.get(span.range()).map(|_| (source.clone(), span))
    }

    /// `report` is the message, the site, and the sites and names of the calls by turns.
    fn failure(
        &self,
        port: &Port,
        (cause, report): (u32, Vec<u8>),
        stopped: Option<Box<Failure>>,
    ) -> Outcome<Box<Failure>> {
        let (message, site, frames): (String, i64, Vec<serde_json::Value>) =
            port.decode_report(&report)?;
        let failure = match cause {
            constant::TOO_DEEP => port.too_deep(),
            constant::OUT_OF_MEMORY => port.out_of_memory(),
            _ => stopped.unwrap_or_else(|| Failure::new(Cause::Error, message)),
        };
        let frame = |[site, name]: &[serde_json::Value; 2]| {
            Some((self.place(site.as_i64()?)?, name.as_str()?.to_owned()))
        };
        Ok(failure.traced(self.place(site), frames.as_chunks().0.iter().filter_map(frame)))
    }
}

impl Instance {
    pub fn new(program: &Arc<Program>) -> Self {
        Self {
            program: program.clone(),
            bridge: Bridge::new(&program.host, program.description.decimal_input),
            limits: Limits::new(),
            are_limits_new: true,
            running: None,
            stack: None,
            has_run: false,
        }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        (self.limits, self.are_limits_new) = (limits, true);
        self.bridge.set_limits(limits);
    }

    pub fn run<T: DeserializeOwned>(&mut self, arguments: impl Arguments) -> Outcome<T> {
        self.start(arguments, form_for::<T>())
    }

    /// The program's value if it is an integer, and if that is wanted, its text.
    pub fn run_for_status(
        &mut self,
        arguments: impl Arguments,
        wants_text: bool,
    ) -> Outcome<(Option<i64>, Option<String>)> {
        self.start(arguments, if wants_text { constant::STATUS_AND_TEXT } else { constant::STATUS })
    }

    pub fn run_to_json(&mut self, arguments: impl Arguments) -> Outcome<String> {
        self.start(arguments, constant::AS_JSON)
    }

    pub fn call<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Outcome<T> {
        let index = self.variable(name)?;
        self.act((constant::CALL, index, form_for::<T>()), arguments)
    }

    pub fn get<T: DeserializeOwned>(&mut self, name: &str) -> Outcome<T> {
        let index = self.variable(name)?;
        self.act((constant::GET, index, form_for::<T>()), ())
    }

    fn start<T: DeserializeOwned>(&mut self, arguments: impl Arguments, form: u32) -> Outcome<T> {
        Failure::check_count(
            self.program.description.parameters.len(),
            arguments.argument_count(),
        )?;
        self.has_run = true;
        self.act((constant::RUN, 0, form), arguments)
    }

    fn variable(&mut self, name: &str) -> Outcome<u32> {
        if !self.has_run && self.program.description.parameters.is_empty() {
            self.act::<()>((constant::RUN_WITHOUT_MAIN, 0, constant::NOTHING), ())?;
            self.has_run = true;
        }
        let variables = &self.program.description.variables;
        let is_set = |&index: &u32| {
            self.running
                .as_mut()
                .is_some_and(|it| it.is_set.call(&mut it.store, index).is_ok_and(|it| it != 0))
        };
        variables
            .get(name)
            .copied()
            .filter(is_set)
            .ok_or_else(|| Failure::of_variable(name, variables.keys().map(String::as_str)))
    }

    fn act<T: DeserializeOwned>(
        &mut self,
        request: (u32, u32, u32),
        arguments: impl Arguments,
    ) -> Outcome<T> {
        let Self { program, bridge, limits, are_limits_new, running, stack, .. } = self;
        let stack = match stack {
            Some(stack) => stack,
            None => stack.insert(
                DefaultStack::new(STACK_BYTES + HOST_STACK_BYTES)
                    .map_err(|error| broken(&error.into()))?,
            ),
        };
        let work = |port: &Port| {
            let running = match running {
                Some(running) => running,
                None => {
                    running.insert(Running::new(program, port).map_err(|error| broken(&error))?)
                }
            };
            if std::mem::take(are_limits_new) {
                running.limit(limits, program.is_stressed).map_err(|error| broken(&error))?;
            }
            let Running { store, formula, .. } = running;
            let ((RUN, _, THE_VALUE), Some(Formula { run, memory, room })) = (request, formula)
            else {
                let encoded = port.encode(arguments, request.0 == RUN)?;
                let ended = running.drive(request, encoded);
                return running.outcome(ended, program);
            };
            let count = arguments.argument_count() as u32;
            let places = memory.data_mut(&mut *store)[*room + 16..].as_chunks_mut().0;
            let ended = match port.place(arguments, places)? {
                Some(encoded) => running.drive(request, encoded),
                None => match run.call(&mut *store, (count, port.first_fuel())) {
                    Ok(1) => {
                        return port.decode_plain(&memory.data(&*store)[*room..].as_chunks().0[0]);
                    }
                    other => other.map(drop),
                },
            };
            running.outcome(ended, program)
        };
        bridge.run(|port| corosensei::on_stack(stack, || work(port)))
    }
}

impl Running {
    fn new(program: &Program, port: &Port) -> wasmtime::Result<Self> {
        let mut store = Store::new(program.ready.module().engine(), State::new(port.clone()));
        let instance = program.ready.instantiate(&mut store)?;
        store.data_mut().memory = instance.get_memory(&mut store, "memory");
        let mut formula = || {
            let room = instance.get_typed_func::<(), u32>(&mut store, "formula_room").ok()?;
            let (room, memory) = (room.call(&mut store, ()).ok()? as usize, store.data().memory?);
            let run = instance.get_typed_func(&mut store, "run_formula").ok()?;
            (room + 16 <= memory.data_size(&store)).then_some(Formula { run, memory, room })
        };
        Ok(Self {
            formula: formula(),
            limit: instance.get_typed_func(&mut store, "limit")?,
            begin: instance.get_typed_func(&mut store, "begin")?,
            resume: instance.get_typed_func(&mut store, "resume")?,
            deadline: instance.get_typed_func(&mut store, "deadline")?,
            is_set: instance.get_typed_func(&mut store, "is_set")?,
            has_run_out_of_memory: instance.get_typed_func(&mut store, "has_run_out_of_memory")?,
            store,
        })
    }

    fn limit(&mut self, limits: &Limits, is_stressed: bool) -> wasmtime::Result<()> {
        let (depth, memory) = self.store.data().port.room(limits);
        let calls =
            depth.map_or_else(|calls| -(calls as i32), |limit| limit.min(i32::MAX as u32) as i32);
        let memory = memory.map_or(1 << 40, |it| it.min(1 << 40) as i64);
        // The program's own random numbers must be those that the interpreter would draw.
        let seed = RandomState::new().hash_one(0) as u32;
        let given = (constant::STACK_BYTES, calls, memory, seed, is_stressed.into());
        self.limit.call(&mut self.store, given)
    }

    fn outcome<T: DeserializeOwned>(
        &mut self,
        ended: wasmtime::Result<()>,
        program: &Program,
    ) -> Outcome<T> {
        let is_full = ended.is_err()
            && self.has_run_out_of_memory.call(&mut self.store, ()).is_ok_and(|it| it != 0);
        let State { port, stopped, finished, .. } = self.store.data_mut();
        match (ended, finished.take(), stopped.take()) {
            (Ok(()), Some((0, value)), _) => port.decode(&value),
            (Ok(()), Some(report), stopped) => Err(program.failure(port, report, stopped)?),
            (Ok(()), None, stopped) => Err(stopped.unwrap_or_else(|| port.out_of_memory())),
            (Err(_), ..) if is_full => Err(port.out_of_memory()),
            (Err(error), ..) => Err(broken(&error)),
        }
    }

    fn drive(
        &mut self,
        (action, index, form): (u32, u32, u32),
        arguments: Vec<u8>,
    ) -> wasmtime::Result<()> {
        let (store, size) = (&mut self.store, arguments.len() as u32);
        store.data_mut().pending = arguments;
        self.begin.call(&mut *store, (action, index, form, size))?;
        let mut news = (0, 0, 0.0);
        while self.resume.call(&mut *store, news)? == constant::WAITING {
            let deadline = self.deadline.call(&mut *store, ())?;
            let state = store.data_mut();
            let Some((request, reply, now)) = state.unless_stopped(|port| port.wait(deadline))
            else {
                break;
            };
            news = (request, reply.len() as u32, now);
            state.pending = reply;
        }
        Ok(())
    }
}

/// A host that asks for `()` does not care what the value is.
fn form_for<T: DeserializeOwned>() -> u32 {
    let is_unit = size_of::<T>() == 0 && T::deserialize(serde_json::Value::Null).is_ok();
    if is_unit { constant::NOTHING } else { constant::THE_VALUE }
}

fn broken(error: &wasmtime::Error) -> Box<Failure> {
    match error.downcast_ref() {
        Some(Trap::StackOverflow) => Failure::new(Cause::Error, "stack overflow"),
        _ => Failure::new(Cause::Usage, format!("the compiled program cannot go on: {error:#}")),
    }
}
