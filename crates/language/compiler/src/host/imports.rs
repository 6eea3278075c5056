//! What a module imports. All that takes values is handed to the interpreter's own built-ins.

use langyard_runtime::{Failure, Host, Port};
use wasmtime::{Caller, InstancePre, Linker, Memory, Module, format_err};

/// What an outlet gives in place of a size.
const STOP: i32 = -1;
const LATER: i32 = -2;

pub struct State {
    pub port: Port,
    pub memory: Option<Memory>,
    /// What the module is about to take.
    pub pending: Vec<u8>,
    /// Why the host has ended the run.
    pub stopped: Option<Box<Failure>>,
    /// The cause of its end, and the value or the report.
    pub finished: Option<(u32, Vec<u8>)>,
}

type Context<'a> = Caller<'a, State>;

impl State {
    pub fn new(port: Port) -> Self {
        Self { port, memory: None, pending: Vec::new(), stopped: None, finished: None }
    }

    pub fn unless_stopped<T>(
        &mut self,
        work: impl FnOnce(&Port) -> Result<T, Box<Failure>>,
    ) -> Option<T> {
        work(&self.port).map_err(|failure| self.stopped = Some(failure)).ok()
    }
}

/// Refuses a module that needs what the host does not give.
pub fn link(module: &Module, host: &Host) -> Result<InstancePre<State>, String> {
    let mut linker = Linker::new(module.engine());
    let unlinked = |error: wasmtime::Error| format!("{error:#}");
    plain(&mut linker).map_err(unlinked)?;
    for (group, name) in module.imports().map(|it| (it.module(), it.name())) {
        let (owner, own_name) = match (group, name) {
            ("langyard", "exit") | ("io" | "clock", _) if name != "deadline" => (Some(""), name),
            ("text", "upper" | "lower") => (Some("String"), name),
            // Only files of version 1 have it.
            ("text", "toFixed") => (Some("Float"), name),
            ("text", "toFloat") => (Some(""), "float"),
            ("json" | "fs" | "http", _) => (Some(group), name),
            ("host", _) => (None, name),
            ("builtin", _) => name.split_once('.').map_or((None, name), |it| (Some(it.0), it.1)),
            _ => continue,
        };
        let index = host
            .find(owner, own_name)
            .ok_or_else(|| format!("it needs `{group}.{name}`, which the host does not give"))?;
        if (group, name) != ("io", "print") {
            linker
                .func_wrap(group, name, move |context: Context<'_>, address, size, request| {
                    outlet(context, index, (address, size), request)
                })
                .map_err(unlinked)?;
        }
    }
    linker.instantiate_pre(module).map_err(unlinked)
}

fn bytes<'a>(
    context: &'a mut Context<'_>,
    (address, size): (u32, u32),
) -> wasmtime::Result<(&'a mut [u8], &'a mut State)> {
    let memory = context.data().memory.ok_or_else(|| format_err!("it has no memory"))?;
    let (all, state) = memory.data_and_store_mut(context);
    let part = all.get_mut(address as usize..).and_then(|rest| rest.get_mut(..size as usize));
    Ok((part.ok_or_else(|| format_err!("it points outside its memory"))?, state))
}

fn outlet(
    mut context: Context<'_>,
    index: usize,
    place: (u32, u32),
    request: u32,
) -> wasmtime::Result<i32> {
    let (arguments, state) = bytes(&mut context, place)?;
    Ok(match state.unless_stopped(|port| port.call(index, arguments, request)) {
        Some(Some(reply)) => {
            state.pending = reply;
            i32::try_from(state.pending.len())?
        }
        Some(None) => LATER,
        None => STOP,
    })
}

/// The imports that take numbers and bytes.
fn plain(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    linker.func_wrap("langyard", "refuel", |mut context: Context<'_>, steps: u64| {
        context.data_mut().unless_stopped(|port| port.refuel(steps)).unwrap_or(-1)
    })?;
    linker.func_wrap("langyard", "take", |mut context: Context<'_>, address: u32| {
        let pending = std::mem::take(&mut context.data_mut().pending);
        bytes(&mut context, (address, pending.len() as u32))
            .map(|(room, _)| room.copy_from_slice(&pending))
    })?;
    linker.func_wrap(
        "langyard",
        "finish",
        |mut context: Context<'_>, cause: u32, address: u32, size: u32| {
            bytes(&mut context, (address, size))
                .map(|(outcome, state)| state.finished = Some((cause, outcome.into())))
        },
    )?;
    linker.func_wrap("io", "print", |mut context: Context<'_>, address: u32, size: u32| {
        let (line, state) = bytes(&mut context, (address, size))?;
        Ok(u32::from(
            state.unless_stopped(|port| port.print(&String::from_utf8_lossy(line))).is_some(),
        ))
    })?;
    linker.func_wrap(
        "text",
        "fromFloat",
        |mut context: Context<'_>, number: f64, address: u32| {
            let text = number.to_string();
            bytes(&mut context, (address, text.len() as u32))?.0.copy_from_slice(text.as_bytes());
            Ok(text.len() as u32)
        },
    )?;
    linker.func_wrap("clock", "deadline", |context: Context<'_>, milliseconds: f64| {
        context.data().port.deadline(milliseconds)
    })?;
    linker.func_wrap("math", "remainder", |left: f64, right: f64| left % right)?;
    linker.func_wrap("math", "pow", f64::powf)?;
    linker.func_wrap("math", "sin", f64::sin)?.func_wrap("math", "cos", f64::cos)?.func_wrap(
        "math",
        "tan",
        f64::tan,
    )?;
    linker.func_wrap("math", "log", f64::ln)?.func_wrap("math", "random", fastrand::f64)?;
    Ok(())
}
