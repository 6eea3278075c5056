//! The register machine.
//!
//! A task keeps its frames on the heap, so no call takes native stack, and a task can stop between
//! any two instructions. What an instruction or a built-in cannot do at once, since it must call the
//! program or wait, is a *job*: a future that leaves a [`Request`] and yields. The machine keeps
//! jobs on a stack beside the frames, and polls the last when it has the answer.

mod calls;
mod frames;
mod general;
mod handlers;
mod joining;
mod step;

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::bytecode::{Function, Instruction, Op, Register};
use crate::failure::{Left, Outcome, Unwind};
use crate::heap::Held;
use crate::machine::{DEFAULT_DEPTH, Machine, Unit};
use crate::value::{Data, Value};
pub use calls::release;
pub use handlers::handler_of;
pub use step::Handler;

pub type Job = Pin<Box<dyn Future<Output = Outcome>>>;

/// Why a job has yielded.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Request {
    /// It waits until its task is woken.
    #[default]
    Wait,
    /// It needs the result of the call in [`Machine::outgoing`].
    Call,
    /// The same, and an async function is to run its body.
    RunBody,
}

/// How far an instruction or a call has got.
pub enum Progress {
    Done(Value),
    Job(Job),
    /// The result of the call in [`Machine::outgoing`] is its own.
    Call,
    /// A frame has been pushed.
    Entered,
}

#[derive(Default)]
pub struct Task {
    pub stack: Vec<Value>,
    frames: Vec<Frame>,
    jobs: Vec<Suspended>,
    position: Position,
    returned: Value,
    /// How many frames there may be.
    pub max_calls: usize,
    held: Held,
}

/// Where the machine is. The pointers are valid as long as [`Machine::units`] keeps the unit, and
/// an instance drops its tasks before that.
#[derive(Clone, Copy, Default)]
struct Position {
    /// The instruction after the one that is being run.
    next: *const Instruction,
    unit: *const Unit,
    /// The index of the frame's first register in the stack.
    base: usize,
}

/// What a call returns to.
#[derive(Clone, Copy)]
struct Frame {
    next: *const Instruction,
    unit: *const Unit,
    /// From the caller's registers to the callee's.
    distance: Register,
    /// The register for the result, with any of the flags below in its low bits.
    result: u32,
}

/// The result goes to the last job, or with none, to whoever runs the task.
const TO_JOB: u32 = 1;
/// The result is the new object, which lies before the callee's registers.
const GIVES_OBJECT: u32 = 2;

struct Suspended {
    job: Job,
    /// The instruction that waits for it, if the job before it does not.
    origin: Option<Position>,
    /// The first register that is free for its calls.
    top: usize,
    _held: Held,
}

/// What a task is to do next.
pub enum State {
    Execute,
    /// Hand this to the last job.
    Answer(Outcome),
    Unwind,
}

impl Position {
    fn unit<'a>(self) -> &'a Unit {
        // SAFETY: see the type. It spares each call and return the counting of a reference.
        #[expect(unsafe_code)]
        unsafe {
            &*self.unit
        }
    }

    /// That of the instruction that is being run.
    fn index(self) -> usize {
        self.unit().module.index_of(self.next) - 1
    }
}

impl Task {
    /// With room for a frame of this size at the bottom.
    pub fn with_registers(count: usize) -> Self {
        Self { stack: vec![Value::Unset; count], ..Self::default() }
    }

    /// Starts on the file's own function, whose arguments are at the bottom of the stack. It needs no frame.
    #[inline(always)]
    pub fn begin_file(&mut self, unit: &Unit) -> State {
        self.execute_from(Position { next: unit.module.code.as_ptr(), unit, base: 0 })
    }

    /// Starts on a job. It leaves the registers below `top` alone.
    pub fn begin_job(&mut self, job: Job, top: usize) -> State {
        self.jobs.push(Suspended { job, origin: None, top, _held: Held::default() });
        State::Answer(Ok(Value::Void))
    }

    /// Runs until the task has its outcome, or waits.
    #[inline(never)]
    pub fn run(&mut self, home: &Unit, mut state: State) -> Poll<Outcome> {
        loop {
            state = match state {
                State::Execute => self.execute_from(self.position),
                State::Unwind => self.unwind(),
                State::Answer(outcome) if self.jobs.is_empty() => return Poll::Ready(outcome),
                State::Answer(outcome) => std::task::ready!(self.answer(home, outcome)),
            };
        }
    }

    /// Drops what a run that has ended early has left, and the room that a deep one has taken.
    pub fn reset(&mut self, kept: usize) {
        self.jobs.clear();
        self.frames = Vec::new();
        self.stack.truncate(kept);
        self.stack.shrink_to_fit();
        self.held = Held::default();
    }

    #[inline]
    pub fn has_no_jobs(&self) -> bool {
        self.jobs.is_empty()
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.frames.len() | self.jobs.len() | (self.stack.len() / calls::KEPT_REGISTERS) == 0
    }

    #[inline(always)]
    fn answer(&mut self, home: &Unit, outcome: Outcome) -> Poll<State> {
        let machine: &Machine = &home.machine;
        machine.answer.replace(outcome.ok()).unwrap_or_default().set(Value::Unset);
        machine.calls_left.set(self.max_calls.saturating_sub(self.frames.len()));
        let last = self.jobs.last_mut().expect("a job waits for the answer");
        let Poll::Ready(outcome) = last.job.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            let (request, top) = (machine.request.take(), last.top);
            return if request == Request::Wait {
                Poll::Pending
            } else {
                Poll::Ready(self.call_for_job(
                    Position { unit: machine.requester.get(), ..self.position }.unit(),
                    top,
                    request,
                ))
            };
        };
        let origin = self.jobs.pop().and_then(|it| it.origin);
        Poll::Ready(match origin {
            Some(origin) => {
                self.position = origin;
                self.proceed(outcome.map(Progress::Done))
            }
            None => State::Answer(outcome),
        })
    }

    #[inline(always)]
    fn finish_instruction(&mut self) -> State {
        let progress = self.general();
        self.proceed(progress)
    }

    /// The index in the stack of the first register that the present frame leaves free.
    fn top(&self) -> usize {
        self.position.base
            + self.position.unit().module.function_at(self.position.index()).frame_size
    }

    /// Goes on from the instruction at the position, which has got so far.
    #[inline(always)]
    fn proceed(&mut self, progress: Outcome<Progress>) -> State {
        let value = match progress {
            Ok(Progress::Done(value)) => value,
            Ok(Progress::Entered) => return State::Execute,
            Ok(Progress::Job(job)) => {
                return self
                    .suspend(self.position.unit(), job, Some(self.position), self.top())
                    .unwrap_or(State::Unwind);
            }
            Ok(Progress::Call) => return self.call_for_instruction(),
            Err(Unwind) => return State::Unwind,
        };
        let unit = self.position.unit();
        let instruction = &unit.module.code[self.position.index()];
        if !instruction.is_test() {
            if !matches!(instruction.op, Op::SetElement | Op::SetMember | Op::SetCell) {
                self.stack[self.position.base + instruction.a.index()].set(value);
            }
        } else if instruction.jumps_for(matches!(value, Value::True)) {
            self.position.next = self.position.next.wrapping_byte_offset(instruction.distance());
            if instruction.distance() < 0 && unit.spend(1).is_err() {
                return State::Unwind;
            }
        }
        State::Execute
    }

    fn suspend(
        &mut self,
        unit: &Unit,
        job: Job,
        origin: Option<Position>,
        top: usize,
    ) -> Outcome<State> {
        // Built-ins that call one another open no frames.
        if self.jobs.len() > 2 * self.frames.len() + DEFAULT_DEPTH as usize {
            return unit.fail("stack overflow");
        }
        let mut held = Held::default();
        unit.hold(&mut held, size_of_val(&*job))?;
        self.jobs.push(Suspended { job, origin, top, _held: held });
        Ok(State::Answer(Ok(Value::Void)))
    }

    /// Leaves frames until one catches the error, or a job is to hear of it.
    #[cold]
    fn unwind(&mut self) -> State {
        loop {
            let (unit, index, base) =
                (self.position.unit(), self.position.index(), self.position.base);
            unit.module.spans[index].into_iter().for_each(|span| unit.place_failure(span));
            let function: &Function = unit.module.function_at(index);
            if let Some(handler) = function.handlers.iter().find(|it| it.guarded.contains(&index))
                && let Ok(error) = unit.catch().and_then(|it| unit.new_value(Data::Failure(it)))
            {
                self.stack[base + handler.error.index()].set(error);
                self.position.next = unit.module.code.as_ptr().wrapping_add(handler.target);
                return State::Execute;
            }
            let Some(frame) = self.frames.pop() else { return State::Answer(Err(Unwind)) };
            let left = if function.name.is_empty() {
                Left::Import
            } else {
                Left::Call(function.name.clone())
            };
            unit.machine
                .failure
                .borrow_mut()
                .iter_mut()
                .for_each(|it| it.left = Some(left.clone()));
            release(&mut self.stack[base..base + function.frame_size]);
            if frame.result & TO_JOB != 0 {
                return State::Answer(Err(Unwind));
            }
            self.position = Position {
                next: frame.next,
                unit: frame.unit,
                base: base - frame.distance.index(),
            };
        }
    }
}
